/* The custom syntax that most of tosa's ops share. */
#include "dialects/tosa/tosa.h"

static bool parse_types(Parser *p, Operation *op)
{
    return tj_expect(p, ':') && tj_parse_function_type(p, op, 0);
}

bool tj_parse_tosa(Parser *p, Operation *op)
{
    return tj_parse_operands(p, op) && tj_parse_attr_dict(p, op) && parse_types(p, op);
}

static Attr parse_value(Parser *p, Text name)
{
    Attr value = tj_attr_here(p);
    if (tj_char_is(*p->at, CHAR_LETTER) &&
        tj_word_index(name, "nan_mode rounding_mode mode block_size") >= 0) {
        tj_advance(p, tj_word_at(p->at).length);
        return value;
    }
    value = tj_parse_attr(p);
    return value && (!tj_needs_verifying(p->l, value) ||
                     (tj_verify_attr(p->l, value) && tj_verify_entry(p->l, name, value)))
               ? value
               : NULL;
}

static bool parse_entries(Parser *p, Operation *op)
{
    NameMap names = {0};
    do {
        const char *at = p->at;
        Text name;
        if (!tj_parse_attr_name(p, &name))
            return false;
        if (tj_map_find(&names, 0, name))
            return tj_error_at(p->l, at, "this dictionary has '%.*s' twice", (int)name.length,
                               name.at);
        Attr value = tj_eat(p, '=') ? parse_value(p, name) : UNIT_ATTR;
        if (!value || !tj_map_add(&names, &p->l->local, 0, name, 1) ||
            !TJ_PUSH(p->l->scratch, op->attrs, (NamedAttr){name.at, name.length, value}))
            return false;
    } while (tj_eat(p, ','));
    return tj_expect(p, '}');
}

bool tj_parse_tosa_with_enums(Parser *p, Operation *op)
{
    return tj_parse_operands(p, op) &&
           (!tj_eat(p, '{') || tj_eat(p, '}') || parse_entries(p, op)) && parse_types(p, op);
}
