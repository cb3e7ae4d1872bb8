/* The grammar of MLIR's builtin attributes and locations. */
#include "lower/affine.h"
#include "syntax/check.h"

bool tj_verify_list(Parser *p, bool (*verify)(Parser *), char closer)
{
    if (tj_eat(p, closer))
        return true;
    do {
        if (!verify(p))
            return false;
    } while (tj_eat(p, ','));
    return tj_expect(p, closer);
}

static bool verify_entries(Parser *p)
{
    NameMap names = {0};
    if (tj_eat(p, '}'))
        return true;
    do {
        const char *at = p->at;
        Text name;
        if (!tj_parse_attr_name(p, &name))
            return false;
        if (!name.length)
            return tj_error_at(p->l, at, "the name of an attribute cannot be empty");
        if (tj_map_find(&names, 0, name))
            return tj_error_at(p->l, at, "this dictionary has '%.*s' twice", (int)name.length,
                               name.at);
        if ((tj_eat(p, '=') && !tj_verify_attr_here(p)) ||
            (*p->at == ',' && !tj_map_add(&names, &p->l->local, 0, name, 1)))
            return false;
    } while (tj_eat(p, ','));
    return tj_expect(p, '}');
}

/* The number at the cursor, which has no type after it. */
static bool verify_literal(Parser *p, TypeRef type)
{
    uint8_t bytes[MAX_INTEGER_BITS / 8];
    if (!tj_is_integer(type) && type->kind != TYPE_FLOAT)
        return tj_error_at(p->l, p->at, "a number cannot have the type %s",
                           tj_type_text(p->l, type));
    if (!type->is_native)
        return tj_parse_untyped_attr(p);
    return tj_parse_literal(p, type, bytes);
}

static bool verify_number(Parser *p)
{
    TypeRef type;
    Attr number = tj_parse_typed_attr(p, &type);
    return number && verify_literal(TJ_PARSER_AT(p->l, tj_attr_text(number)), type);
}

/* `array<i32: 1, 2>` */
static bool verify_array(Parser *p)
{
    const char *at = p->at;
    TypeRef type = tj_expect(p, '<') ? tj_parse_type(p) : NULL;
    if (!type)
        return false;
    if ((type->kind != TYPE_INTEGER && type->kind != TYPE_FLOAT) ||
        (type->bits % 8 && type->bits != 1))
        return tj_error_at(p->l, at, "an array cannot hold %s", tj_type_text(p->l, type));
    for (bool has_more = tj_eat(p, ':'); has_more; has_more = tj_eat(p, ',')) {
        if ((type->bits == 1) != tj_char_is(*p->at, CHAR_LETTER))
            return tj_expected(p, type->bits == 1 ? "true or false" : "a number");
        if (!verify_literal(p, type))
            return false;
    }
    return tj_expect(p, '>');
}

static bool verify_place_alias(Parser *p)
{
    Text name = tj_sigil_name_at(p->at);
    const char *meaning = tj_find_alias(p->l, name);
    if (meaning && tj_is_word(meaning, "loc"))
        return tj_parse_untyped_attr(p);
    if (meaning)
        return tj_expected(p, "a location");
    Verifier *verifier = tj_verifier(p->l);
    tj_advance(p, name.length);
    return verifier && TJ_PUSH(p->l->scratch, verifier->early_aliases, name.at);
}

static bool verify_place(Parser *p);

static bool verify_position(Parser *p)
{
    int64_t number;
    const char *start = p->at;
    return tj_parse_int(p, &number) && ((uint64_t)number <= UINT32_MAX ||
                                        tj_error_at(p->l, start, "expected a line or a column"));
}

/* `"file":1:2 to 3:4` or a part of it, `"name"` or `"name"(location)`. */
static bool verify_named_place(Parser *p)
{
    if (!tj_skip_string(p))
        return false;
    if (tj_eat(p, '('))
        return verify_place(p) && tj_expect(p, ')');
    for (unsigned i = 0; i < 2; i++)
        if (tj_eat(p, ':') && !verify_position(p))
            return false;
    return !tj_eat_word(p, "to") ||
           ((*p->at == ':' || verify_position(p)) && tj_expect(p, ':') && verify_position(p));
}

static bool verify_compound_place(Parser *p)
{
    switch (tj_eat_one_of(p, "unknown callsite fused")) {
    case 0: return true;
    case 1:
        return tj_expect(p, '(') && verify_place(p) && tj_expect_word(p, "at") && verify_place(p) &&
               tj_expect(p, ')');
    case 2:
        return (!tj_eat(p, '<') || (tj_verify_attr_here(p) && tj_expect(p, '>'))) &&
               tj_expect(p, '[') && tj_verify_list(p, verify_place, ']');
    default: return tj_expected(p, "a location");
    }
}

static bool is_alias(const char *attr)
{
    Text name = tj_sigil_name_at(attr);
    return !memchr(name.at, '.', name.length) && name.at[name.length] != '<';
}

static bool verify_place(Parser *p)
{
    if (*p->at == '#')
        return is_alias(p->at) ? verify_place_alias(p) : tj_verify_dialect_attr(p);
    if (!tj_descend(p->l, p->at))
        return false;
    bool is_valid = *p->at == '"' ? verify_named_place(p) : verify_compound_place(p);
    p->l->depth--;
    return is_valid;
}

bool tj_verify_location(Parser *p)
{
    return tj_expect(p, '(') && verify_place(p) && tj_expect(p, ')');
}

bool tj_verify_end(Lowerer *l)
{
    for (uint32_t i = 0; l->verifier && i < l->verifier->early_aliases.count; i++) {
        Text name = tj_sigil_name_at(l->verifier->early_aliases.at[i]);
        const char *meaning = tj_find_alias(l, name);
        if (!meaning || !tj_is_word(meaning, "loc"))
            return tj_error_at(l, name.at, "the alias %.*s is not defined as a location",
                               (int)name.length, name.at);
    }
    return true;
}

static bool verify_affine(Parser *p, const char *attr, bool is_set)
{
    AffineShape shape;
    Operation program = {0};
    return tj_affine_add_map(p->l, &program, tj_text_attr(attr), 0,
                             is_set ? AFFINE_BOTH : AFFINE_NONE, &shape) &&
           tj_skip_brackets(p);
}

static bool verify_stride(Parser *p)
{
    int64_t number;
    return tj_eat(p, '?') || tj_parse_int(p, &number);
}

static bool verify_strided(Parser *p)
{
    return tj_expect(p, '<') && tj_expect(p, '[') && tj_verify_list(p, verify_stride, ']') &&
           (!tj_eat(p, ',') ||
            (tj_expect_word(p, "offset") && tj_expect(p, ':') && verify_stride(p))) &&
           tj_expect(p, '>');
}

static bool verify_by_keyword(Parser *p)
{
    const char *attr = p->at;
    switch (
        tj_eat_one_of(p, "array loc affine_map affine_set strided dense dense_resource sparse")) {
    case -1: return *p->at == '<' ? tj_expected(p, "an attribute") : tj_parse_attr(p) != NULL;
    case 0: return verify_array(p);
    case 1: return tj_verify_location(p);
    case 2: return verify_affine(p, attr, false);
    case 3: return verify_affine(p, attr, true);
    case 4: return verify_strided(p);
    default: p->at = attr; return tj_verify_elements_here(p, NULL, &(Shape){.rank = 0}) != NULL;
    }
}

static bool verify_by_first_char(Parser *p)
{
    Text string;
    switch (*p->at) {
    case '[': return tj_expect(p, '[') && tj_verify_list(p, tj_verify_attr_here, ']');
    case '{': return tj_expect(p, '{') && verify_entries(p);
    case '"': return tj_parse_string(p, &string) && (*p->at != ':' || tj_parse_colon_type(p));
    case '#':
        if (is_alias(p->at))
            return tj_parse_untyped_attr(p);
        return tj_verify_dialect_attr(p) && (*p->at != ':' || tj_parse_colon_type(p));
    case '-':
    case '0' ... '9': return verify_number(p);
    default: return verify_by_keyword(p);
    }
}

bool tj_verify_attr_here(Parser *p)
{
    if (!tj_descend(p->l, p->at))
        return false;
    bool is_valid = verify_by_first_char(p);
    p->l->depth--;
    return is_valid;
}

bool tj_text_verify(Lowerer *l, const char *at)
{
    return tj_verify_attr_here(TJ_PARSER_AT(l, at));
}

TJ_APART static bool verify_anew(Lowerer *l, Passed *entry, Passed dictionary)
{
    if (!tj_text_verify(l, dictionary.at) || !tj_verify_entries(l, tj_text_attr(dictionary.at)))
        return false;
    *entry = dictionary;
    return true;
}

bool tj_verify_dictionary(Lowerer *l, const char *start, const char *end)
{
    enum { MAX_REMEMBERED_BYTES = 1 << 14 }; /* more is weights, which a check only skips */
    size_t length = (size_t)(end - start);
    if (length <= 2 || !tj_needs_verifying(l, start) || !l->op || !l->op->def)
        return true;
    Verifier *verifier = tj_verifier(l);
    if (!verifier)
        return false;
    Passed dictionary = {start, l->op->def, length};
    if (TJ_UNLIKELY(length > MAX_REMEMBERED_BYTES))
        return verify_anew(l, &(Passed){0}, dictionary);
    Passed *entry = tj_unless_passed(verifier, &dictionary);
    return TJ_LIKELY(!entry) || verify_anew(l, entry, dictionary);
}
