/* Types. Most are spelled and then parsed, so that they meet the same rules as in text. */
#include "front/bytecode/decoder.h"
#include "syntax/attr.h"

/* The codes of BuiltinDialectBytecode.td. */
typedef enum TypeCode {
    INTEGER,
    INDEX,
    FUNCTION,
    BF16,
    F16,
    F32,
    F64,
    F80,
    F128,
    COMPLEX,
    MEMREF,
    MEMREF_IN_SPACE,
    NONE,
    TENSOR,
    ENCODED_TENSOR,
    TUPLE,
    UNRANKED_MEMREF,
    UNRANKED_MEMREF_IN_SPACE,
    UNRANKED_TENSOR,
    VECTOR,
    SCALABLE_VECTOR,
} TypeCode;

typedef struct Speller {
    Decoder *d;
    Stream *s;
    Chars text;
} Speller;

static bool add(Speller *t, const char *text)
{
    return tj_append_string(&t->d->l->local, &t->text, text);
}

static bool add_number(Speller *t, int64_t number)
{
    return tj_append_integer(&t->d->l->local, &t->text, number);
}

static bool add_type(Speller *t)
{
    enum { MAX_SPELLING_BYTES = 1 << 20 };
    TypeRef type = tj_take_type(t->d, t->s);
    return type && tj_append_type(&t->d->l->local, &t->text, type) &&
           (t->text.count <= MAX_SPELLING_BYTES ||
            tj_past_limit(t->d->l, "a type's spelling is longer than a million characters"));
}

static bool add_attr(Speller *t, Attr attr)
{
    return attr && add(t, ", ") &&
           (tj_append_attr(t->d->l, &t->text, attr) ||
            tj_needs_rewrite(t->d->l, NULL, "a type with such an attribute"));
}

/* The sizes, and then the element type. `scalable` has a byte for each of the first sizes. */
static bool add_shape(Speller *t, const char *keyword, Text scalable)
{
    bool ok = add(t, keyword);
    for (uint32_t i = 0, rank = tj_take_count(t->s); ok && i < rank; i++) {
        int64_t size = tj_take_signed(t->s);
        bool is_scalable = i < scalable.length && scalable.at[i];
        ok = add(t, is_scalable ? "[" : "") &&
             (size == DYNAMIC ? add(t, "?") : add_number(t, size)) &&
             add(t, is_scalable ? "]x" : "x");
    }
    return ok && add_type(t);
}

static bool add_members(Speller *t)
{
    bool ok = add(t, "tuple<");
    for (uint32_t i = 0, count = tj_take_count(t->s); ok && i < count; i++)
        ok = add(t, i ? ", " : "") && add_type(t);
    return ok;
}

/* All but its `>`. An attribute that ends the spelling is stored first. */
static bool spell_compound(Speller *t, uint64_t code)
{
    const Text fixed = {"", 0};
    bool has_last =
        code == MEMREF_IN_SPACE || code == ENCODED_TENSOR || code == UNRANKED_MEMREF_IN_SPACE;
    Attr last = has_last ? tj_take_attr(t->d, t->s) : NULL;
    bool ok = !has_last || last;
    switch (code) {
    case COMPLEX: return add(t, "complex<") && add_type(t);
    case TUPLE: return add_members(t);
    case VECTOR: return add_shape(t, "vector<", fixed);
    case SCALABLE_VECTOR: return add_shape(t, "vector<", tj_take_bytes(t->s, tj_take_number(t->s)));
    case UNRANKED_TENSOR: return add(t, "tensor<*x") && add_type(t);
    case MEMREF:
    case MEMREF_IN_SPACE:
        ok = ok && add_shape(t, "memref<", fixed) && add_attr(t, tj_take_attr(t->d, t->s));
        break;
    case TENSOR:
    case ENCODED_TENSOR: ok = ok && add_shape(t, "tensor<", fixed); break;
    case UNRANKED_MEMREF:
    case UNRANKED_MEMREF_IN_SPACE: ok = ok && add(t, "memref<*x") && add_type(t); break;
    default: return tj_decoder_damaged(t->d, t->s, "a type's kind");
    }
    return ok && (!last || add_attr(t, last));
}

static bool spell_integer(Speller *t)
{
    static const char prefixes[][3] = {"i", "si", "ui", "?"};
    uint64_t number = tj_take_number(t->s);
    return add(t, prefixes[number & 3]) && add_number(t, (int64_t)(number >> 2));
}

static TypeRef decode_function(Decoder *d, Stream *s)
{
    Lowerer *l = d->l;
    uint32_t base = l->types->stack.count;
    SourceType key = {.kind = TYPE_FUNCTION, .num_inputs = tj_take_count(s)};
    for (uint32_t i = 0; i < key.num_inputs; i++)
        if (!tj_push_member(l, tj_take_type(d, s)))
            return NULL;
    for (uint32_t count = tj_take_count(s); count--;)
        if (!tj_push_member(l, tj_take_type(d, s)))
            return NULL;
    return tj_type_of_members(l, key, base);
}

static TypeRef decode_builtin(Decoder *d, Stream *s)
{
    static const FloatFormat formats[] = {FLOAT_BF16, FLOAT_F16, FLOAT_F32,
                                          FLOAT_F64,  FLOAT_F80, FLOAT_F128};
    uint64_t code = tj_take_number(s);
    if (code >= BF16 && code <= F128)
        return tj_type_float(d->l, formats[code - BF16]);
    if (code == INDEX || code == NONE)
        return code == INDEX ? d->l->index : d->l->none;
    if (code == FUNCTION)
        return decode_function(d, s);
    Speller t = {d, s, {0}};
    bool is_spelled =
        code == INTEGER ? spell_integer(&t) : spell_compound(&t, code) && add(&t, ">");
    return is_spelled && !s->is_cut && tj_charge(d, t.text.count)
               ? tj_spelled_type(d->l, (Text){t.text.at, t.text.count})
               : NULL;
}

TypeRef tj_decode_type(Decoder *d, const Stream *s, uint64_t index)
{
    Lowerer *l = d->l;
    if (index >= d->file.num_types || s->is_cut) {
        tj_decoder_damaged(d, s, "a type's number");
        return NULL;
    }
    uint32_t entry = d->file.num_attrs + (uint32_t)index;
    Stream own = tj_entry_stream(&d->file, entry);
    TypeRef type = NULL;
    if (tj_failed(l->diag) || !tj_descend(l, NULL))
        return NULL;
    if (d->file.encodings[entry] == ENCODED_TEXT)
        type = tj_spelled_type(
            l, (Text){(const char *)own.at, strnlen((const char *)own.at, tj_bytes_left(&own))});
    else if (d->file.encodings[entry] == ENCODED_BUILTIN)
        type = decode_builtin(d, &own);
    else if (d->file.encodings[entry] == ENCODED_QUANT)
        type = tj_decode_quantized(d, &own);
    else
        tj_needs_rewrite(l, NULL, "a type in its dialect's own encoding");
    l->depth--;
    if (own.is_cut)
        tj_decoder_damaged(d, &own, "a type");
    return d->types[index] = own.is_cut ? NULL : type;
}
