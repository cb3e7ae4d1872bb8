/* The grammar of MLIR's builtin attributes and locations. */
#include "read/loops/affine_map.h"
#include "read/verify/verify.h"

bool tj_verify_list(Reader *r, bool (*verify)(Reader *r), char closer)
{
    if (tj_eat(r, closer))
        return true;
    do {
        if (!verify(r))
            return false;
    } while (tj_eat(r, ','));
    return tj_expect(r, closer);
}

static bool verify_entries(Reader *r)
{
    NameMap names = {0};
    if (tj_eat(r, '}'))
        return true;
    do {
        const char *at = r->at;
        Text name;
        if (!tj_parse_attr_name(r, &name))
            return false;
        if (!name.length)
            return tj_error_at(r, at, "the name of an attribute cannot be empty");
        if (tj_map_find(&names, 0, name))
            return tj_error_at(r, at, "this dictionary has '%.*s' twice", (int)name.length,
                               name.at);
        if ((tj_eat(r, '=') && !tj_verify_attr_here(r)) ||
            (*r->at == ',' && !tj_map_add(&names, &r->local, 0, name, 1)))
            return false;
    } while (tj_eat(r, ','));
    return tj_expect(r, '}');
}

/* The number at the cursor, which has no type after it. */
static bool verify_literal(Reader *r, TypeRef type)
{
    uint8_t bytes[MAX_INTEGER_BITS / 8];
    if (!tj_is_integer(type) && type->kind != TYPE_FLOAT)
        return tj_error_at(r, r->at, "a number cannot have the type %s", tj_type_text(r, type));
    if (!type->is_native)
        return tj_parse_untyped_attr(r);
    return tj_parse_literal(r, type, bytes);
}

static bool verify_number(Reader *r)
{
    TypeRef type;
    Attr number = tj_parse_typed_attr(r, &type);
    const char *end = tj_enter_attr(r, number ? number : r->at);
    bool is_valid = number && verify_literal(r, type);
    r->at = end;
    return is_valid;
}

/* `array<i32: 1, 2>` */
static bool verify_array(Reader *r)
{
    const char *at = r->at;
    TypeRef type = tj_expect(r, '<') ? tj_parse_type(r) : NULL;
    if (!type)
        return false;
    if ((type->kind != TYPE_INTEGER && type->kind != TYPE_FLOAT) ||
        (type->bits % 8 && type->bits != 1))
        return tj_error_at(r, at, "an array cannot hold %s", tj_type_text(r, type));
    for (bool has_more = tj_eat(r, ':'); has_more; has_more = tj_eat(r, ',')) {
        if ((type->bits == 1) != tj_char_is(*r->at, CHAR_LETTER))
            return tj_expected(r, type->bits == 1 ? "true or false" : "a number");
        if (!verify_literal(r, type))
            return false;
    }
    return tj_expect(r, '>');
}

static bool verify_place_alias(Reader *r)
{
    Text name = tj_sigil_name_at(r->at);
    Attr meaning = tj_find_alias(r, name);
    if (meaning && tj_is_word(meaning, "loc"))
        return tj_parse_untyped_attr(r);
    if (meaning)
        return tj_expected(r, "a location");
    Verifier *verifier = tj_verifier(r);
    tj_advance(r, name.length);
    return verifier && TJ_PUSH(r->scratch, verifier->early_aliases, name.at);
}

static bool verify_place(Reader *r);

static bool verify_position(Reader *r)
{
    int64_t number;
    const char *start = r->at;
    return tj_parse_int(r, &number) &&
           ((uint64_t)number <= UINT32_MAX || tj_error_at(r, start, "expected a line or a column"));
}

/* `"file":1:2 to 3:4` or a part of it, `"name"` or `"name"(location)`. */
static bool verify_named_place(Reader *r)
{
    if (!tj_skip_string(r))
        return false;
    if (tj_eat(r, '('))
        return verify_place(r) && tj_expect(r, ')');
    for (unsigned i = 0; i < 2; i++)
        if (tj_eat(r, ':') && !verify_position(r))
            return false;
    return !tj_eat_word(r, "to") ||
           ((*r->at == ':' || verify_position(r)) && tj_expect(r, ':') && verify_position(r));
}

static bool verify_compound_place(Reader *r)
{
    switch (tj_eat_one_of(r, "unknown callsite fused")) {
    case 0: return true;
    case 1:
        return tj_expect(r, '(') && verify_place(r) && tj_expect_word(r, "at") && verify_place(r) &&
               tj_expect(r, ')');
    case 2:
        return (!tj_eat(r, '<') || (tj_verify_attr_here(r) && tj_expect(r, '>'))) &&
               tj_expect(r, '[') && tj_verify_list(r, verify_place, ']');
    default: return tj_expected(r, "a location");
    }
}

static bool is_alias(Attr attr)
{
    Text name = tj_sigil_name_at(attr);
    return !memchr(name.at, '.', name.length) && name.at[name.length] != '<';
}

static bool verify_place(Reader *r)
{
    if (*r->at == '#')
        return is_alias(r->at) ? verify_place_alias(r) : tj_verify_dialect_attr(r);
    if (!tj_descend(r))
        return false;
    bool is_valid = *r->at == '"' ? verify_named_place(r) : verify_compound_place(r);
    r->depth--;
    return is_valid;
}

bool tj_verify_location(Reader *r)
{
    return tj_expect(r, '(') && verify_place(r) && tj_expect(r, ')');
}

bool tj_verify_end(Reader *r)
{
    for (uint32_t i = 0; r->verifier && i < r->verifier->early_aliases.count; i++) {
        Text name = tj_sigil_name_at(r->verifier->early_aliases.at[i]);
        Attr meaning = tj_find_alias(r, name);
        if (!meaning || !tj_is_word(meaning, "loc"))
            return tj_error_at(r, name.at, "the alias %.*s is not defined as a location",
                               (int)name.length, name.at);
    }
    return true;
}

static bool verify_affine(Reader *r, Attr attr, bool is_set)
{
    AffineShape shape;
    Operation program = {0};
    return tj_affine_add_map(r, &program, attr, 0, is_set ? AFFINE_BOTH : AFFINE_NONE, &shape) &&
           tj_skip_brackets(r);
}

static bool verify_stride(Reader *r)
{
    int64_t number;
    return tj_eat(r, '?') || tj_parse_int(r, &number);
}

static bool verify_strided(Reader *r)
{
    return tj_expect(r, '<') && tj_expect(r, '[') && tj_verify_list(r, verify_stride, ']') &&
           (!tj_eat(r, ',') ||
            (tj_expect_word(r, "offset") && tj_expect(r, ':') && verify_stride(r))) &&
           tj_expect(r, '>');
}

static bool verify_by_keyword(Reader *r)
{
    Attr attr = r->at;
    switch (
        tj_eat_one_of(r, "array loc affine_map affine_set strided dense dense_resource sparse")) {
    case -1: return *r->at == '<' ? tj_expected(r, "an attribute") : tj_parse_attr(r) != NULL;
    case 0: return verify_array(r);
    case 1: return tj_verify_location(r);
    case 2: return verify_affine(r, attr, false);
    case 3: return verify_affine(r, attr, true);
    case 4: return verify_strided(r);
    default: r->at = attr; return tj_verify_elements_here(r, NULL) != NULL;
    }
}

static bool verify_by_first_char(Reader *r)
{
    Text string;
    switch (*r->at) {
    case '[': return tj_expect(r, '[') && tj_verify_list(r, tj_verify_attr_here, ']');
    case '{': return tj_expect(r, '{') && verify_entries(r);
    case '"': return tj_parse_string(r, &string) && (*r->at != ':' || tj_parse_colon_type(r));
    case '#':
        if (is_alias(r->at))
            return tj_parse_untyped_attr(r);
        return tj_verify_dialect_attr(r) && (*r->at != ':' || tj_parse_colon_type(r));
    case '-':
    case '0' ... '9': return verify_number(r);
    default: return verify_by_keyword(r);
    }
}

bool tj_verify_attr_here(Reader *r)
{
    if (!tj_descend(r))
        return false;
    bool is_valid = verify_by_first_char(r);
    r->depth--;
    return is_valid;
}

bool tj_verify_attr(Reader *r, Attr attr)
{
    if (!tj_needs_verifying(r, attr))
        return true;
    const char *saved = tj_enter_attr(r, attr);
    bool is_valid = tj_verify_attr_here(r);
    r->at = saved;
    return is_valid;
}
