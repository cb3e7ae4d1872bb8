/* Attributes that hold many numbers: dense, sparse, arrays and resources. */
#include "read/core.h"
#include "read/verify/verify.h"

#include <inttypes.h>

typedef struct Elements {
    TypeRef type;
    uint8_t *bytes;
    uint64_t count, filled;
    Attr attr;
} Elements;

static bool wrong_count(Reader *r, const Elements *out)
{
    return tj_error_at(r, out->attr, "expected %" PRIu64 " elements of %s", out->count,
                       tj_type_text(r, out->type));
}

static bool skip_type(Reader *r)
{
    return *r->at != ':' || tj_parse_colon_type(r);
}

/* A number; or a complex as `(1, 2)` or `[1, 2]`. */
static bool parse_element(Reader *r, Elements *out)
{
    TypeRef type = out->type;
    if (out->filled == out->count)
        return wrong_count(r, out);
    uint8_t *bytes = out->bytes + out->filled++ * type->size_bytes;
    if (type->kind != TYPE_COMPLEX)
        return tj_parse_literal(r, type, bytes);
    char closer = tj_eat(r, '[') ? ']' : ')';
    return (closer == ']' || tj_expect(r, '(')) && tj_parse_literal(r, type->element, bytes) &&
           skip_type(r) && tj_expect(r, ',') &&
           tj_parse_literal(r, type->element, bytes + type->element->size_bytes) && skip_type(r) &&
           tj_expect(r, closer);
}

static bool opens_list(const Reader *r, const Elements *out)
{
    if (*r->at != '[')
        return false;
    const char *next = tj_skip_space(r->at + 1);
    return out->type->kind != TYPE_COMPLEX || *next == '[' || *next == '(' || *next == ']';
}

static bool expect_further_item(Reader *r)
{
    return tj_expect(r, ',') && (*r->at != ']' || tj_expected(r, "an element"));
}

static bool parse_nested(Reader *r, Elements *out)
{
    size_t depth = 0;
    do {
        for (; opens_list(r, out); depth++)
            tj_advance(r, 1);
        if (*r->at != ']' && !(parse_element(r, out) && (!depth || skip_type(r))))
            return false;
        while (depth && tj_eat(r, ']'))
            depth--;
    } while (depth && expect_further_item(r));
    return !depth;
}

static void splat(Elements *out)
{
    size_t size_bytes = out->type->size_bytes;
    while (out->filled && out->filled < out->count) {
        size_t left = out->count - out->filled;
        size_t more = left < out->filled ? left : out->filled;
        memcpy(out->bytes + out->filled * size_bytes, out->bytes, more * size_bytes);
        out->filled += more;
    }
}

static uint8_t hex_byte(const char *digits, size_t index)
{
    return (uint8_t)(tj_hex_digit(digits[2 * index]) << 4 | tj_hex_digit(digits[2 * index + 1]));
}

/* MLIR stores an element in whole bytes without padding, but packs the i1 of `dense`. */
static bool decode_hex(Reader *r, Elements *out, const char *digits, size_t length, bool packs_bits)
{
    TypeRef scalar = out->type->kind == TYPE_COMPLEX ? out->type->element : out->type;
    size_t per_element = out->type == scalar ? 1 : 2;
    size_t stored_bytes = (scalar->bits + 7) / 8;
    if (packs_bits && out->type->bits == 1) {
        bool is_splat = length == 1 && (hex_byte(digits, 0) == 0 || hex_byte(digits, 0) == 255);
        if (!is_splat && length != (out->count + 7) / 8)
            return wrong_count(r, out);
        for (size_t i = 0; i < out->count; i++)
            out->bytes[i] = hex_byte(digits, is_splat ? 0 : i / 8) >> i % 8 & 1;
        out->filled = out->count;
        return true;
    }
    size_t element_bytes = stored_bytes * per_element;
    if (!stored_bytes || (length != element_bytes * out->count && length != element_bytes))
        return wrong_count(r, out);
    out->filled = out->count ? length / element_bytes : 0;
    uint8_t *to = out->bytes;
    for (size_t i = 0; i < out->filled * per_element; i++)
        for (size_t k = 0; k < scalar->size_bytes; k++)
            *to++ = k < stored_bytes ? hex_byte(digits, i * stored_bytes + k) : 0;
    splat(out);
    return true;
}

static bool parse_hex(Reader *r, Elements *out, size_t header_bytes)
{
    const char *quote = r->at;
    Text hex;
    if (!tj_parse_string(r, &hex))
        return false;
    bool is_hex = hex.length >= 2 + 2 * header_bytes && hex.length % 2 == 0 && hex.at[0] == '0' &&
                  hex.at[1] == 'x';
    for (size_t i = 2; is_hex && i < hex.length; i++)
        is_hex = tj_char_is(hex.at[i], CHAR_HEX);
    if (!is_hex)
        return tj_error_at(r, quote, "expected \"0x\" and pairs of hexadecimal digits");
    return decode_hex(r, out, hex.at + 2 + 2 * header_bytes, hex.length / 2 - 1 - header_bytes,
                      !header_bytes);
}

static bool parse_dense_body(Reader *r, Elements *out)
{
    if (*r->at == '"')
        return parse_hex(r, out, 0);
    if (*r->at == '>')
        return true;
    if (opens_list(r, out))
        return parse_nested(r, out);
    if (out->count && !parse_element(r, out))
        return false;
    splat(out);
    return true;
}

static bool parse_key(Reader *r, Text *key)
{
    if (*r->at == '"')
        return tj_parse_string(r, key);
    *key = tj_word_at(r->at);
    tj_advance(r, key->length);
    return key->length || tj_expected(r, "the name of a resource");
}

/* Walks `{-# section: { dialect: { key: "0x...", ... } } #-}` once, and notes each string. */
static bool index_resources(Reader *r)
{
    r->resources = TJ_NEW_ZEROED(r->scratch, NameMap, 1);
    const char *at = r->text;
    while (r->resources && (at = memmem(at, (size_t)(r->end - at), "{-#", 3))) {
        r->at = tj_skip_space(at + 3);
        while (*r->at == '"' || tj_char_is(*r->at, CHAR_LETTER)) {
            Text key;
            if (!parse_key(r, &key) || !tj_eat(r, ':'))
                break;
            key.at = tj_arena_copy(r->scratch, key.at, key.length);
            if (!key.at || (*r->at == '"' && !tj_map_find(r->resources, 0, key) &&
                            !tj_map_add(r->resources, r->scratch, 0, key, tj_source(r, r->at))))
                return false;
            if (!tj_eat(r, '{') && !tj_parse_untyped_attr(r))
                return false;
            while (tj_eat(r, '}') || tj_eat(r, ','))
                ;
        }
        at = r->at;
    }
    return !tj_failed(r->diag);
}

static bool parse_resource(Reader *r, Elements *out)
{
    enum { ALIGNMENT_BYTES = 4 };
    Text key;
    if (!parse_key(r, &key) || (!r->resources && !index_resources(r)))
        return false;
    uint32_t offset = tj_map_find(r->resources, 0, key);
    if (!offset)
        return tj_error_at(r, out->attr, "the file has no data for the resource '%.*s'",
                           (int)key.length, key.at);
    r->at = r->text + offset;
    return parse_hex(r, out, ALIGNMENT_BYTES);
}

/* The sizes in the `: tensor<2x3xf32>` of an attribute, which need not be a native type.
 * The custom form of memref.global leaves it out. */
static bool parse_sizes(Reader *r, Attr attr, int64_t *shape, uint32_t *rank)
{
    r->at = attr;
    if (!tj_parse_untyped_attr(r))
        return false;
    TypeRef shaped = r->op ? r->op->type : NULL;
    if (*r->at != ':' && shaped && shaped->kind == TYPE_MEMREF && *attr == 's') {
        *rank = shaped->rank;
        memcpy(shape, shaped->shape, *rank * sizeof *shape);
        return true;
    }
    if (!tj_expect(r, ':'))
        return false;
    const char *alias = *r->at == '!' ? tj_find_alias(r, tj_sigil_name_at(r->at)) : NULL;
    r->at = alias ? alias : r->at;
    tj_advance(r, tj_word_at(r->at).length);
    return tj_expect(r, '<') && tj_parse_shape(r, shape, rank, NULL);
}

static bool parse_sparse(Reader *r, Elements *out)
{
    int64_t shape[MAX_RANK];
    uint32_t rank = 0;
    Ints indices = {0};
    size_t size_bytes = out->type->size_bytes;
    memset(out->bytes, 0, out->count * size_bytes);
    out->filled = out->count;
    if (*r->at == '>')
        return true;
    if (!tj_attr_ints(r, r->at, &indices) || !tj_parse_untyped_attr(r) || !tj_expect(r, ','))
        return false;
    const char *list = r->at;
    if (!parse_sizes(r, out->attr, shape, &rank))
        return false;
    bool is_splat = indices.count == 1; /* one number stands for every coordinate */
    Elements values = {.type = out->type, .attr = list};
    values.count = is_splat || !rank ? 1 : indices.count / rank;
    values.bytes = tj_arena_alloc(&r->local, values.count * size_bytes);
    r->at = list;
    if (!values.bytes || !parse_dense_body(r, &values))
        return false;
    if (values.filled != values.count)
        return wrong_count(r, &values);
    for (size_t i = 0; i < values.count; i++) {
        uint64_t at = 0;
        for (uint32_t k = 0; k < rank; k++) {
            int64_t index = indices.at[is_splat ? 0 : i * rank + k];
            if (index < 0 || index >= shape[k])
                return tj_error_at(r, out->attr, "a sparse index is outside the shape");
            at = at * (uint64_t)shape[k] + (uint64_t)index;
        }
        if (at >= out->count)
            return wrong_count(r, out);
        memcpy(out->bytes + at * size_bytes, values.bytes + i * size_bytes, size_bytes);
    }
    return true;
}

static bool parse_array_body(Reader *r, Elements *out)
{
    if (!tj_parse_type(r))
        return false;
    for (bool has_more = tj_eat(r, ':'); has_more; has_more = tj_eat(r, ','))
        if (!parse_element(r, out))
            return false;
    return true;
}

static bool parse_elements(Reader *r, Elements *out)
{
    if (*r->at == '"') {
        Text string;
        if (!tj_parse_string(r, &string))
            return false;
        if (out->type->bits != 8 || string.length != out->count)
            return wrong_count(r, out);
        memcpy(out->bytes, string.at, string.length);
        out->filled = out->count;
        return true;
    }
    switch (*r->at > '9' ? tj_eat_one_of(r, "dense array dense_resource sparse") : -1) {
    case 0: return tj_expect(r, '<') && parse_dense_body(r, out);
    case 1: return tj_expect(r, '<') && parse_array_body(r, out);
    case 2: return tj_expect(r, '<') && parse_resource(r, out);
    case 3: return tj_expect(r, '<') && parse_sparse(r, out);
    default: return parse_dense_body(r, out);
    }
}

/* A row's lanes lie bit after bit, with padding only after the last. */
static bool vector_bytes(Reader *r, Attr attr, TypeRef vector, uint64_t count, uint8_t *bytes)
{
    TypeRef lane = vector->element;
    uint64_t length = vector->rank ? (uint64_t)vector->shape[vector->rank - 1] : 1;
    uint64_t row_bytes = vector->size_bytes / (vector->count / length);
    uint64_t num_lanes = count * vector->count;
    uint8_t *lanes = TJ_NEW(&r->local, uint8_t, num_lanes * lane->size_bytes);
    if (!lanes || !tj_attr_bytes(r, attr, lane, num_lanes, lanes))
        return false;
    memset(bytes, 0, count * vector->size_bytes);
    for (uint64_t i = 0; i < num_lanes; i++, lanes += lane->size_bytes) {
        uint8_t *row = bytes + i / length * row_bytes;
        uint64_t first_bit = i % length * lane->bits;
        if (lane->bits % 8 == 0)
            memcpy(row + first_bit / 8, lanes, lane->bits / 8);
        for (uint32_t bit = 0; lane->bits % 8 && bit < lane->bits; bit++)
            row[(first_bit + bit) / 8] |= (lanes[bit / 8] >> bit % 8 & 1) << (first_bit + bit) % 8;
    }
    return true;
}

bool tj_attr_bytes(Reader *r, Attr attr, TypeRef element, uint64_t count, uint8_t *bytes)
{
    if (!tj_attr_is_present(r, attr))
        return false;
    if (element->kind == TYPE_VECTOR && element->is_native)
        return vector_bytes(r, attr, element, count, bytes);
    if ((*attr == 'd' || *attr == 's') && !tj_verify_elements(r, attr, element))
        return false;
    Elements out = {.type = element, .count = count, .attr = attr};
    out.bytes = bytes;
    const char *saved = tj_enter_attr(r, attr);
    bool is_read = parse_elements(r, &out) && (out.filled == count || wrong_count(r, &out));
    r->at = saved;
    return is_read;
}

bool tj_attr_is_splat(Attr attr)
{
    if (!attr)
        return false;
    if (tj_is_word(attr, "dense")) {
        attr = tj_skip_space(attr + strlen("dense"));
        attr = *attr == '<' ? tj_skip_space(attr + 1) : attr;
    }
    return *attr == '(' || *attr == '-' || tj_char_is(*attr, CHAR_DIGIT) ||
           tj_is_word(attr, "true") || tj_is_word(attr, "false");
}

typedef TJ_ARRAY(int64_t) IntArray;

static bool parse_int_list(Reader *r, IntArray *ints, bool is_bare)
{
    size_t depth = 0;
    do {
        while (tj_eat(r, '['))
            depth++;
        int64_t value = *r->at == 't';
        if (*r->at != ']' && !((tj_eat_one_of(r, "false true") >= 0 || tj_parse_int(r, &value)) &&
                               (!depth || skip_type(r)) && TJ_PUSH(&r->local, *ints, value)))
            return false;
        while (depth && tj_eat(r, ']'))
            depth--;
    } while (depth ? expect_further_item(r) : is_bare && tj_eat(r, ','));
    return !depth;
}

/* A splat or a hexadecimal string says how many only through its type. */
static bool parse_dense_ints(Reader *r, Attr attr, IntArray *ints)
{
    int64_t shape[MAX_RANK];
    uint32_t rank = 0;
    uint64_t count = 1;
    TypeRef element = parse_sizes(r, attr, shape, &rank) ? tj_parse_type(r) : NULL;
    if (!element || !tj_is_integer(element) || element->num_parts != 1)
        return tj_error_at(r, attr, "expected integers of at most 64 bits");
    for (uint32_t i = 0; i < rank; i++)
        if (__builtin_mul_overflow(count, shape[i], &count) || count > 1 << 24)
            return tj_past_limit(r, "a list has more than 16 million integers");
    uint8_t *bytes = tj_arena_alloc(&r->local, count * element->size_bytes);
    if (!bytes || !TJ_RESERVE(&r->local, *ints, count) ||
        !tj_attr_bytes(r, attr, element, count, bytes))
        return false;
    unsigned unused = element->bits == 1 ? 0 : 64 - element->bits;
    for (; ints->count < count; ints->count++) {
        uint64_t word = 0;
        memcpy(&word, bytes + ints->count * element->size_bytes, element->size_bytes);
        ints->at[ints->count] = (int64_t)(word << unused) >> unused;
    }
    return true;
}

bool tj_attr_ints(Reader *r, Attr attr, Ints *ints)
{
    IntArray list = {0};
    *ints = (Ints){0};
    if (!tj_attr_is_present(r, attr))
        return false;
    const char *saved = tj_enter_attr(r, attr);
    bool is_read;
    if (tj_eat_word(r, "array"))
        is_read = tj_expect(r, '<') && tj_parse_type(r) &&
                  (!tj_eat(r, ':') || parse_int_list(r, &list, true));
    else if (tj_is_word(attr, "dense"))
        is_read = parse_dense_ints(r, attr, &list);
    else
        is_read = parse_int_list(r, &list, false);
    r->at = saved;
    *ints = (Ints){list.at, list.count};
    return is_read;
}
