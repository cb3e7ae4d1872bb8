/* Attributes that hold many numbers: dense, sparse, arrays and resources. */
#include "syntax/check.h"

#include <inttypes.h>

typedef struct Elements {
    TypeRef type;
    uint8_t *bytes;
    uint64_t count, filled;
    const char *attr;
} Elements;

static bool wrong_count(Lowerer *l, const Elements *out)
{
    return tj_error_at(l, out->attr, "expected %" PRIu64 " elements of %s", out->count,
                       tj_type_text(l, out->type));
}

static bool skip_type(Parser *p)
{
    return *p->at != ':' || tj_parse_colon_type(p);
}

/* A number; or a complex as `(1, 2)` or `[1, 2]`. */
static bool parse_element(Parser *p, Elements *out)
{
    TypeRef type = out->type;
    if (out->filled == out->count)
        return wrong_count(p->l, out);
    uint8_t *bytes = out->bytes + out->filled++ * type->size_bytes;
    if (type->kind != TYPE_COMPLEX)
        return tj_parse_literal(p, type, bytes);
    char closer = tj_eat(p, '[') ? ']' : ')';
    return (closer == ']' || tj_expect(p, '(')) && tj_parse_literal(p, type->element, bytes) &&
           skip_type(p) && tj_expect(p, ',') &&
           tj_parse_literal(p, type->element, bytes + type->element->size_bytes) && skip_type(p) &&
           tj_expect(p, closer);
}

static bool opens_list(const Parser *p, const Elements *out)
{
    if (*p->at != '[')
        return false;
    const char *next = tj_skip_space(p->at + 1);
    return out->type->kind != TYPE_COMPLEX || *next == '[' || *next == '(' || *next == ']';
}

static bool expect_further_item(Parser *p)
{
    return tj_expect(p, ',') && (*p->at != ']' || tj_expected(p, "an element"));
}

static bool parse_nested(Parser *p, Elements *out)
{
    size_t depth = 0;
    do {
        for (; opens_list(p, out); depth++)
            tj_advance(p, 1);
        if (*p->at != ']' && !(parse_element(p, out) && (!depth || skip_type(p))))
            return false;
        while (depth && tj_eat(p, ']'))
            depth--;
    } while (depth && expect_further_item(p));
    return !depth;
}

static uint8_t hex_byte(const char *digits, size_t index)
{
    return (uint8_t)(tj_hex_digit(digits[2 * index]) << 4 | tj_hex_digit(digits[2 * index + 1]));
}

/* Straight into place, where no element has padding. */
static bool decode_hex(Lowerer *l, Elements *out, const char *digits, size_t length,
                       bool packs_bits)
{
    bool is_exact = out->type->bits != 1 && length == out->count * out->type->size_bytes;
    uint8_t *stored = is_exact ? out->bytes : TJ_NEW(&l->local, uint8_t, length);
    if (!stored)
        return false;
    for (size_t i = 0; i < length; i++)
        stored[i] = hex_byte(digits, i);
    out->filled = out->count;
    return tj_unpack_elements((Text){(const char *)stored, length}, packs_bits, out->type,
                              out->count, out->bytes) ||
           wrong_count(l, out);
}

static bool parse_hex(Parser *p, Elements *out, size_t header_bytes)
{
    const char *quote = p->at;
    Text hex;
    if (!tj_parse_string(p, &hex))
        return false;
    bool is_hex = hex.length >= 2 + 2 * header_bytes && hex.length % 2 == 0 && hex.at[0] == '0' &&
                  hex.at[1] == 'x';
    for (size_t i = 2; is_hex && i < hex.length; i++)
        is_hex = tj_char_is(hex.at[i], CHAR_HEX);
    if (!is_hex)
        return tj_error_at(p->l, quote, "expected \"0x\" and pairs of hexadecimal digits");
    return decode_hex(p->l, out, hex.at + 2 + 2 * header_bytes, hex.length / 2 - 1 - header_bytes,
                      !header_bytes);
}

static bool parse_dense_body(Parser *p, Elements *out)
{
    if (*p->at == '"')
        return parse_hex(p, out, 0);
    if (*p->at == '>')
        return true;
    if (opens_list(p, out))
        return parse_nested(p, out);
    if (out->count && !parse_element(p, out))
        return false;
    size_t size_bytes = out->type->size_bytes;
    for (; out->filled < out->count; out->filled++)
        memcpy(out->bytes + out->filled * size_bytes, out->bytes, size_bytes);
    return true;
}

static bool parse_key(Parser *p, Text *key)
{
    if (*p->at == '"')
        return tj_parse_string(p, key);
    *key = tj_word_at(p->at);
    tj_advance(p, key->length);
    return key->length || tj_expected(p, "the name of a resource");
}

/* Walks `{-# section: { dialect: { key: "0x...", ... } } #-}` once, and notes each string. */
static bool index_resources(Parser *p)
{
    p->l->resources = TJ_NEW_ZEROED(p->l->scratch, NameMap, 1);
    const char *at = p->l->text;
    while (p->l->resources && (at = memmem(at, (size_t)(p->l->end - at), "{-#", 3))) {
        p->at = tj_skip_space(at + 3);
        while (*p->at == '"' || tj_char_is(*p->at, CHAR_LETTER)) {
            Text key;
            if (!parse_key(p, &key) || !tj_eat(p, ':'))
                break;
            key.at = tj_arena_copy(p->l->scratch, key.at, key.length);
            if (!key.at ||
                (*p->at == '"' && !tj_map_find(p->l->resources, 0, key) &&
                 !tj_map_add(p->l->resources, p->l->scratch, 0, key, tj_source(p->l, p->at))))
                return false;
            if (!tj_eat(p, '{') && !tj_parse_untyped_attr(p))
                return false;
            while (tj_eat(p, '}') || tj_eat(p, ','))
                ;
        }
        at = p->at;
    }
    return !tj_failed(p->l->diag);
}

static bool parse_resource(Parser *p, Elements *out)
{
    enum { ALIGNMENT_BYTES = 4 };
    Text key;
    if (!parse_key(p, &key) || (!p->l->resources && !index_resources(p)))
        return false;
    uint32_t offset = tj_map_find(p->l->resources, 0, key);
    if (!offset)
        return tj_error_at(p->l, out->attr, "the file has no data for the resource '%.*s'",
                           (int)key.length, key.at);
    p->at = p->l->text + offset;
    return parse_hex(p, out, ALIGNMENT_BYTES);
}

/* The sizes in the `: tensor<2x3xf32>` of an attribute, which need not be a native type.
 * The custom form of memref.global leaves it out. */
static bool parse_sizes(Parser *p, const char *attr, int64_t *shape, uint32_t *rank)
{
    p->at = attr;
    if (!tj_parse_untyped_attr(p))
        return false;
    TypeRef shaped = p->l->op ? p->l->op->type : NULL;
    if (*p->at != ':' && shaped && shaped->kind == TYPE_MEMREF && *attr == 's') {
        *rank = shaped->rank;
        memcpy(shape, shaped->shape, *rank * sizeof *shape);
        return true;
    }
    if (!tj_expect(p, ':'))
        return false;
    const char *alias = *p->at == '!' ? tj_find_alias(p->l, tj_sigil_name_at(p->at)) : NULL;
    p->at = alias ? alias : p->at;
    tj_advance(p, tj_word_at(p->at).length);
    return tj_expect(p, '<') && tj_parse_shape(p, shape, rank, NULL);
}

static bool parse_sparse(Parser *p, Elements *out)
{
    int64_t shape[MAX_RANK];
    uint32_t rank = 0;
    Ints indices = {0};
    size_t size_bytes = out->type->size_bytes;
    memset(out->bytes, 0, out->count * size_bytes);
    out->filled = out->count;
    if (*p->at == '>')
        return true;
    if (!tj_text_ints(p->l, p->at, &indices) || !tj_parse_untyped_attr(p) || !tj_expect(p, ','))
        return false;
    const char *list = p->at;
    if (!parse_sizes(p, out->attr, shape, &rank))
        return false;
    bool is_splat = indices.count == 1; /* one number stands for every coordinate */
    Elements values = {.type = out->type, .attr = list};
    values.count = is_splat || !rank ? 1 : indices.count / rank;
    values.bytes = tj_arena_alloc(&p->l->local, values.count * size_bytes);
    p->at = list;
    if (!values.bytes || !parse_dense_body(p, &values))
        return false;
    if (values.filled != values.count)
        return wrong_count(p->l, &values);
    for (size_t i = 0; i < values.count; i++) {
        uint64_t at = 0;
        for (uint32_t k = 0; k < rank; k++) {
            int64_t index = indices.at[is_splat ? 0 : i * rank + k];
            if (index < 0 || index >= shape[k])
                return tj_error_at(p->l, out->attr, "a sparse index is outside the shape");
            at = at * (uint64_t)shape[k] + (uint64_t)index;
        }
        if (at >= out->count)
            return wrong_count(p->l, out);
        memcpy(out->bytes + at * size_bytes, values.bytes + i * size_bytes, size_bytes);
    }
    return true;
}

static bool parse_array_body(Parser *p, Elements *out)
{
    if (!tj_parse_type(p))
        return false;
    for (bool has_more = tj_eat(p, ':'); has_more; has_more = tj_eat(p, ','))
        if (!parse_element(p, out))
            return false;
    return true;
}

static bool parse_elements(Parser *p, Elements *out)
{
    if (*p->at == '"') {
        Text string;
        if (!tj_parse_string(p, &string))
            return false;
        if (out->type->bits != 8 || string.length != out->count)
            return wrong_count(p->l, out);
        memcpy(out->bytes, string.at, string.length);
        out->filled = out->count;
        return true;
    }
    switch (*p->at > '9' ? tj_eat_one_of(p, "dense array dense_resource sparse") : -1) {
    case 0: return tj_expect(p, '<') && parse_dense_body(p, out);
    case 1: return tj_expect(p, '<') && parse_array_body(p, out);
    case 2: return tj_expect(p, '<') && parse_resource(p, out);
    case 3: return tj_expect(p, '<') && parse_sparse(p, out);
    default: return parse_dense_body(p, out);
    }
}

bool tj_text_bytes(Lowerer *l, const char *at, TypeRef element, uint64_t count, uint8_t *bytes)
{
    Elements out = {.type = element, .count = count, .attr = at};
    out.bytes = bytes;
    return parse_elements(TJ_PARSER_AT(l, at), &out) &&
           (out.filled == count || wrong_count(l, &out));
}

bool tj_text_is_splat(const char *at)
{
    if (tj_is_word(at, "dense")) {
        at = tj_skip_space(at + strlen("dense"));
        at = *at == '<' ? tj_skip_space(at + 1) : at;
    }
    return *at == '(' || *at == '-' || tj_char_is(*at, CHAR_DIGIT) || tj_is_word(at, "true") ||
           tj_is_word(at, "false");
}

typedef TJ_ARRAY(int64_t) IntArray;

static bool parse_int_list(Parser *p, IntArray *ints, bool is_bare)
{
    size_t depth = 0;
    do {
        while (tj_eat(p, '['))
            depth++;
        int64_t value = *p->at == 't';
        if (*p->at != ']' && !((tj_eat_one_of(p, "false true") >= 0 || tj_parse_int(p, &value)) &&
                               (!depth || skip_type(p)) && TJ_PUSH(&p->l->local, *ints, value)))
            return false;
        while (depth && tj_eat(p, ']'))
            depth--;
    } while (depth ? expect_further_item(p) : is_bare && tj_eat(p, ','));
    return !depth;
}

bool tj_text_ints(Lowerer *l, const char *at, Ints *ints)
{
    IntArray list = {0};
    Parser *p = TJ_PARSER_AT(l, at);
    bool is_read = tj_eat_word(p, "array") ? tj_expect(p, '<') && tj_parse_type(p) &&
                                                 (!tj_eat(p, ':') || parse_int_list(p, &list, true))
                                           : parse_int_list(p, &list, false);
    *ints = (Ints){list.at, list.count};
    return is_read;
}

TypeRef tj_text_array_type(Lowerer *l, const char *at)
{
    Parser *p = TJ_PARSER_AT(l, at);
    return tj_expect_word(p, "array") && tj_expect(p, '<') ? tj_parse_type(p) : NULL;
}
