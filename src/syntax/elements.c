/* Attributes that hold many numbers: dense, sparse, arrays and resources. */
#include "syntax/blobs.h"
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

/* Whether the program's text has a quote where a string of so many bytes would end. */
static bool has_hex_length(const Lowerer *l, const char *quote, uint64_t size_bytes)
{
    uintptr_t offset = (uintptr_t)quote - (uintptr_t)l->text,
              length = (uintptr_t)(l->end - l->text);
    return offset < length && size_bytes < length && 3 + 2 * size_bytes < length - offset &&
           quote[3 + 2 * size_bytes] == '"';
}

static bool decode_hex(Text hex, size_t header_bytes, uint8_t *bytes)
{
    uint8_t header[RESOURCE_HEADER_BYTES];
    return hex.at[0] == '0' && hex.at[1] == 'x' &&
           tj_decode_hex(hex.at + 2, header_bytes, header) &&
           tj_decode_hex(hex.at + 2 + 2 * header_bytes, hex.length / 2 - 1 - header_bytes, bytes);
}

/* The type says where the string should end, so the one pass that decodes it also proves that. */
static bool decode_at_once(Parser *p, const Elements *out, size_t header_bytes)
{
    uint64_t size_bytes = header_bytes + out->count * out->type->size_bytes;
    Text hex = {p->at + 1, 2 + 2 * size_bytes};
    if (out->type->bits == 1 || !has_hex_length(p->l, p->at, size_bytes) ||
        !decode_hex(hex, header_bytes, out->bytes))
        return false;
    tj_note_hex_end(p->l, p->at, hex.at + hex.length);
    tj_advance(p, hex.length + 2);
    return true;
}

static bool decode_aside(Parser *p, size_t header_bytes, Text *stored)
{
    const char *quote = p->at;
    Text hex;
    if (!tj_parse_string(p, &hex))
        return false;
    bool has_pairs = hex.length >= 2 + 2 * header_bytes && hex.length % 2 == 0;
    stored->length = has_pairs ? hex.length / 2 - 1 - header_bytes : 0;
    uint8_t *bytes = TJ_NEW(&p->l->local, uint8_t, stored->length);
    stored->at = (const char *)bytes;
    return bytes && ((has_pairs && decode_hex(hex, header_bytes, bytes)) ||
                     tj_error_at(p->l, quote, "expected \"0x\" and pairs of hexadecimal digits"));
}

static bool parse_hex(Parser *p, Elements *out, size_t header_bytes)
{
    Text stored = {(const char *)out->bytes, out->count * out->type->size_bytes};
    if (!decode_at_once(p, out, header_bytes) && !decode_aside(p, header_bytes, &stored))
        return false;
    out->filled = out->count;
    return tj_unpack_elements(stored, !header_bytes, out->type, out->count, out->bytes) ||
           wrong_count(p->l, out);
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

static bool parse_resource(Parser *p, Elements *out)
{
    const char *quote = tj_parse_resource(p);
    return quote ? parse_hex(TJ_PARSER_AT(p->l, quote), out, RESOURCE_HEADER_BYTES)
                 : tj_error_at(p->l, out->attr, "the file has no data for this resource");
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

const char *tj_text_hex_string(Lowerer *l, const char *at, uint64_t size_bytes)
{
    Parser *p = TJ_PARSER_AT(l, at);
    bool is_resource = tj_eat_word(p, "dense_resource");
    if (!(is_resource || tj_eat_word(p, "dense")) || !tj_eat(p, '<'))
        return NULL;
    const char *quote = is_resource ? tj_parse_resource(p) : p->at;
    size_bytes += is_resource ? RESOURCE_HEADER_BYTES : 0;
    return quote && *quote == '"' && has_hex_length(l, quote, size_bytes) ? quote : NULL;
}

bool tj_text_is_elided(Lowerer *l, const char *at)
{
    Parser *p = TJ_PARSER_AT(l, at);
    return tj_eat_word(p, "dense_resource") && tj_eat(p, '<') && !tj_parse_resource(p) &&
           !tj_failed(l->diag);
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
