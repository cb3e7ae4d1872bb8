/* Attributes that hold numbers, as the bytes of memory. */
#include "mlir/data.h"
#include "mlir/floats.h"
#include "mlir/hooks.h"
#include "mlir/verify.h"

#include <inttypes.h>

enum { MAX_LIST_LENGTH = 1 << 24 };

static TypeRef scalar_of(TypeRef element)
{
    return element->kind == TYPE_COMPLEX ? element->element : element;
}

static uint64_t stored_bytes_of(TypeRef element)
{
    return (uint64_t)(scalar_of(element)->bits + 7) / 8 * (element->kind == TYPE_COMPLEX ? 2 : 1);
}

static void repeat_first(uint8_t *bytes, uint64_t size_bytes, uint64_t count)
{
    for (uint64_t filled = 1; filled < count;) {
        uint64_t more = count - filled < filled ? count - filled : filled;
        memcpy(bytes + filled * size_bytes, bytes, more * size_bytes);
        filled += more;
    }
}

static bool is_stored_once(Text stored, bool packs_bits, TypeRef element)
{
    if (packs_bits && element->bits == 1)
        return stored.length == 1 && (!*stored.at || *stored.at == (char)UINT8_MAX);
    return stored.length == stored_bytes_of(element);
}

static bool has_length(Text stored, bool packs_bits, TypeRef element, uint64_t count)
{
    uint64_t length = (count + 7) / 8;
    bool is_packed = packs_bits && element->bits == 1;
    return stored_bytes_of(element) &&
           (is_stored_once(stored, packs_bits, element) ||
            ((is_packed || !__builtin_mul_overflow(count, stored_bytes_of(element), &length)) &&
             stored.length == length));
}

bool tj_unpack_elements(Text stored, bool packs_bits, TypeRef element, uint64_t count,
                        uint8_t *bytes)
{
    if (!has_length(stored, packs_bits, element, count))
        return false;
    TypeRef scalar = scalar_of(element);
    uint64_t distinct = count && is_stored_once(stored, packs_bits, element) ? 1 : count;
    uint64_t length = stored_bytes_of(scalar);
    if (packs_bits && element->bits == 1) {
        for (uint64_t i = 0; i < distinct; i++)
            bytes[i] = stored.at[i / 8] >> i % 8 & 1;
    } else if (length == scalar->size_bytes) {
        if ((const char *)bytes != stored.at)
            memmove(bytes, stored.at, distinct * element->size_bytes);
    } else {
        memset(bytes, 0, distinct * element->size_bytes);
        for (uint64_t i = 0; i < distinct * (element == scalar ? 1 : 2); i++)
            memcpy(bytes + i * scalar->size_bytes, stored.at + i * length, length);
    }
    if (distinct == 1)
        repeat_first(bytes, element->size_bytes, count);
    return true;
}

TypeRef tj_static_shape(Lowerer *l, TypeRef shaped, Shape *shape)
{
    bool is_static =
        shaped->kind == TYPE_VECTOR || shaped->kind == TYPE_MEMREF || shaped->kind == TYPE_TENSOR;
    for (shape->rank = 0; is_static && shape->rank < shaped->rank; shape->rank++)
        is_static = (shape->sizes[shape->rank] = shaped->shape[shape->rank]) != DYNAMIC;
    if (!is_static)
        tj_error_at(l, NULL, "elements need a tensor or vector type with a static shape");
    return is_static ? shaped->element : NULL;
}

uint64_t tj_shape_count(const Shape *shape)
{
    uint64_t count = 1;
    for (uint32_t i = 0; i < shape->rank; i++)
        if (__builtin_mul_overflow(count, shape->sizes[i], &count))
            return UINT64_MAX;
    return count;
}

Attr tj_stored_attr(Lowerer *l, AttrKind kind, TypeRef type, Text stored, bool is_lasting)
{
    AttrRecord record = {.kind = kind,
                         .type = type,
                         .bytes = stored,
                         .element = type,
                         .num_elements = 1,
                         .is_lasting = is_lasting};
    if (kind == ATTR_ARRAY && stored_bytes_of(type)) {
        record.num_elements = stored.length / stored_bytes_of(type);
    } else if (kind == ATTR_DENSE || kind == ATTR_RESOURCE) {
        Shape shape;
        if (!(record.element = tj_static_shape(l, type, &shape)))
            return NULL;
        record.num_elements = tj_shape_count(&shape);
    }
    record.is_splat = (kind == ATTR_NUMBER || kind == ATTR_DENSE) &&
                      is_stored_once(stored, kind == ATTR_DENSE, record.element);
    if ((kind == ATTR_RESOURCE && !stored.at) ||
        has_length(stored, kind == ATTR_DENSE, record.element, record.num_elements))
        return tj_new_attr(l, record);
    tj_error_at(l, NULL, "%zu bytes are not the elements of %s", stored.length,
                tj_type_text(l, type));
    return NULL;
}

static bool wrong_elements(Lowerer *l, TypeRef element, uint64_t count)
{
    return tj_error_at(l, NULL, "expected %" PRIu64 " elements of %s", count,
                       tj_type_text(l, element));
}

static bool is_negative(TypeRef type, const uint8_t *bytes)
{
    return type->bits > 1 && type->signedness != UNSIGNED &&
           bytes[(type->bits - 1) / 8] >> (type->bits - 1) % 8 & 1;
}

/* As if the number had been written with the other type, which it must fit. */
static bool convert_integer(TypeRef from, const uint8_t *in, TypeRef to, uint8_t *out)
{
    bool sign = is_negative(from, in), fits = true;
    memset(out, 0, to->size_bytes);
    for (uint32_t bit = 0; bit < from->bits || bit < to->bits; bit++) {
        bool is_set = bit < from->bits ? in[bit / 8] >> bit % 8 & 1 : sign;
        if (bit < to->bits)
            out[bit / 8] |= (uint8_t)(is_set << bit % 8);
        fits &= bit + sign < to->bits || is_set == sign;
    }
    return fits;
}

static bool convert(TypeRef from, const uint8_t *in, TypeRef to, uint8_t *out)
{
    if (tj_is_integer(from) && tj_is_integer(to))
        return convert_integer(from, in, to, out);
    if (from->kind != TYPE_FLOAT || to->kind != TYPE_FLOAT || from->format > FLOAT_F64 ||
        to->format == FLOAT_OTHER)
        return false;
    tj_encode_float(to->format, tj_decode_float(from->format, in), out);
    return true;
}

static bool holds_alike(TypeRef a, TypeRef b)
{
    return a == b || (tj_is_integer(a) && tj_is_integer(b) && a->bits == b->bits);
}

static bool numbers_as_bytes(Lowerer *l, const AttrRecord *record, TypeRef element, uint64_t count,
                             uint8_t *bytes)
{
    TypeRef stored = record->element;
    bool packs_bits = record->kind == ATTR_DENSE;
    if (!stored->is_native || (!record->is_splat && record->num_elements != count))
        return wrong_elements(l, element, count);
    if (holds_alike(stored, element))
        return tj_unpack_elements(record->bytes, packs_bits, element, count, bytes) ||
               wrong_elements(l, element, count);
    uint64_t distinct = count && is_stored_once(record->bytes, packs_bits, stored) ? 1 : count;
    uint8_t *own = TJ_NEW(&l->local, uint8_t, distinct * stored->size_bytes);
    bool fits = own && tj_unpack_elements(record->bytes, packs_bits, stored, distinct, own);
    for (uint64_t i = 0; fits && i < distinct; i++)
        fits =
            convert(stored, own + i * stored->size_bytes, element, bytes + i * element->size_bytes);
    if (!fits)
        return wrong_elements(l, element, count);
    if (distinct == 1)
        repeat_first(bytes, element->size_bytes, count);
    return true;
}

/* Each item is as many elements as any other. A complex may be a list of its two parts. */
static bool list_as_bytes(Lowerer *l, const AttrRecord *list, TypeRef element, uint64_t count,
                          uint8_t *bytes)
{
    if (element->kind == TYPE_COMPLEX && count == 1 && list->count == 2)
        return list_as_bytes(l, list, element->element, 2, bytes);
    if (list->count ? count % list->count : count)
        return wrong_elements(l, element, count);
    uint64_t each = list->count ? count / list->count : 0;
    for (uint32_t i = 0; i < list->count; i++) {
        if (each != 1 && tj_attr_kind(list->items[i].value) == ATTR_NUMBER)
            return wrong_elements(l, element, count);
        if (!tj_attr_bytes(l, list->items[i].value, element, each,
                           bytes + i * each * element->size_bytes))
            return false;
    }
    return true;
}

static bool record_as_bytes(Lowerer *l, const AttrRecord *record, TypeRef element, uint64_t count,
                            uint8_t *bytes)
{
    switch (record->kind) {
    case ATTR_NUMBER:
    case ATTR_ARRAY:
    case ATTR_DENSE:
    case ATTR_RESOURCE: return numbers_as_bytes(l, record, element, count, bytes);
    case ATTR_LIST: return list_as_bytes(l, record, element, count, bytes);
    case ATTR_STRING:
        if (element->bits != 8 || record->bytes.length != count)
            break;
        memcpy(bytes, record->bytes.at, count);
        return true;
    default: break;
    }
    return wrong_elements(l, element, count);
}

/* A row's lanes lie bit after bit, with padding only after the last. */
static bool vector_bytes(Lowerer *l, Attr attr, TypeRef vector, uint64_t count, uint8_t *bytes)
{
    TypeRef lane = vector->element;
    uint64_t length = vector->rank ? (uint64_t)vector->shape[vector->rank - 1] : 1;
    uint64_t row_bytes = vector->size_bytes / (vector->count / length);
    uint64_t num_lanes = count * vector->count;
    uint8_t *lanes = TJ_NEW(&l->local, uint8_t, num_lanes * lane->size_bytes);
    if (!lanes || !tj_attr_bytes(l, attr, lane, num_lanes, lanes))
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

static bool has_elements(Attr attr)
{
    char first = *tj_attr_text(attr);
    if (first && first != 'd' && first != 's')
        return false;
    AttrKind kind = tj_attr_kind(attr);
    return kind == ATTR_DENSE || kind == ATTR_RESOURCE || kind == ATTR_SPARSE;
}

/* The element type that a dense, sparse or resource attribute states. */
static TypeRef stated_elements(Lowerer *l, Attr attr, TypeRef memref, Shape *shape)
{
    const AttrRecord *record = tj_attr_record(attr);
    if (!record)
        return tj_text_elements_type(l, tj_attr_text(attr), memref, shape);
    TypeRef element = tj_static_shape(l, record->type, shape);
    if (!element || !memref ||
        (shape->rank == memref->rank &&
         (!shape->rank ||
          memcmp(shape->sizes, memref->shape, shape->rank * sizeof *shape->sizes) == 0)))
        return element;
    tj_error_at(l, attr, "these elements do not have the shape of their type");
    return NULL;
}

bool tj_verify_element_count(Lowerer *l, Attr attr, uint64_t wanted)
{
    Shape shape;
    return !tj_needs_verifying(l, attr) ||
           (((has_elements(attr) && stated_elements(l, attr, NULL, &shape)) &&
             tj_shape_count(&shape) == wanted) ||
            tj_error_at(l, attr, "expected %" PRIu64 " elements", wanted));
}

bool tj_verify_elements(Lowerer *l, Attr attr, TypeRef element)
{
    if (!tj_needs_verifying(l, attr) || !l->op || !l->op->def)
        return true;
    TypeRef whole = l->op->type;
    Shape shape;
    TypeRef stated =
        stated_elements(l, attr, whole && whole->kind == TYPE_MEMREF ? whole : NULL, &shape);
    bool may_convert =
        tj_is_llvm_op(l->op->def) && !l->op->successors.count && stated && tj_is_integer(stated);
    return stated && (stated == element || (may_convert && tj_is_integer(element)) ||
                      tj_error_at(l, attr, "expected elements of %s, not %s",
                                  tj_type_text(l, element), tj_type_text(l, stated)));
}

static bool make_up(Lowerer *l, Attr attr, TypeRef element, uint64_t count, uint8_t *bytes)
{
    TypeRef whole = l->op ? l->op->type : NULL;
    Shape shape;
    return tj_allow_elided(l, attr) &&
           stated_elements(l, attr, whole && whole->kind == TYPE_MEMREF ? whole : NULL, &shape) &&
           (tj_shape_count(&shape) == count || wrong_elements(l, element, count)) &&
           tj_elided_bytes(l, &shape, element, count, bytes);
}

bool tj_attr_bytes(Lowerer *l, Attr attr, TypeRef element, uint64_t count, uint8_t *bytes)
{
    if (!tj_attr_is_present(l, attr))
        return false;
    if (element->kind == TYPE_VECTOR && element->is_native)
        return vector_bytes(l, attr, element, count, bytes);
    if (has_elements(attr)) {
        if (!(attr = tj_resolve_stand_in(l, attr)) || !tj_verify_elements(l, attr, element))
            return false;
        if (tj_is_elided(l, attr))
            return make_up(l, attr, element, count, bytes);
    }
    const AttrRecord *record = tj_attr_record(attr);
    return record ? record_as_bytes(l, record, element, count, bytes)
                  : tj_text_bytes(l, tj_attr_text(attr), element, count, bytes);
}

const uint8_t *tj_attr_bytes_in_place(Lowerer *l, Attr attr, TypeRef element, uint64_t count)
{
    const AttrRecord *record = tj_attr_record(attr);
    if (!record || !has_elements(attr) || element->bits == 1 ||
        stored_bytes_of(element) != element->size_bytes || record->element != element ||
        record->bytes.length != count * element->size_bytes ||
        !tj_verify_elements(l, attr, element))
        return NULL;
    return (const uint8_t *)record->bytes.at;
}

bool tj_attr_is_splat(Attr attr)
{
    const AttrRecord *record = tj_attr_record(attr);
    return record ? record->is_splat : attr && tj_text_is_splat(tj_attr_text(attr));
}

bool tj_attr_is_zero_splat(Attr attr)
{
    const AttrRecord *record = tj_attr_record(attr);
    if (!record) {
        const char *text = tj_attr_text(attr);
        return strncmp(text, "dense<0", strlen("dense<0")) == 0 &&
               text[strlen("dense<") + strspn(text + strlen("dense<"), "0.e+")] == '>';
    }
    bool is_zero = record->is_splat && record->kind == ATTR_DENSE;
    for (size_t i = 0; is_zero && i < record->bytes.length; i++)
        is_zero = !record->bytes.at[i];
    return is_zero;
}

/* `array<i32: ...>` or `array<i64: ...>`, which ops have for their indices and sizes. */
static bool array_ints(Lowerer *l, const AttrRecord *array, Ints *ints)
{
    int64_t *words = TJ_NEW(&l->local, int64_t, array->num_elements);
    if (!words)
        return false;
    *ints = (Ints){words, (uint32_t)array->num_elements};
    if (array->type == l->i64)
        memcpy(words, array->bytes.at, ints->count * sizeof *words);
    for (uint32_t i = 0; array->type == l->i32 && i < ints->count; i++) {
        int32_t word;
        memcpy(&word, array->bytes.at + i * sizeof word, sizeof word);
        words[i] = word;
    }
    return true;
}

/* A splat or a hexadecimal string says how many only through its type. */
static bool stored_ints(Lowerer *l, Attr attr, Ints *ints)
{
    const AttrRecord *record = tj_attr_record(attr);
    Shape shape;
    TypeRef element = record ? record->element : stated_elements(l, attr, NULL, &shape);
    if (!element || !tj_is_integer(element) || element->num_parts != 1)
        return tj_error_at(l, attr, "expected integers of at most 64 bits");
    uint64_t count = record ? record->num_elements : tj_shape_count(&shape);
    if (count > MAX_LIST_LENGTH)
        return tj_past_limit(l, "a list has more than 16 million integers");
    /* They are widened in place, from the last. */
    int64_t *words = TJ_NEW(&l->local, int64_t, count);
    if (!words || !tj_attr_bytes(l, attr, element, count, (uint8_t *)words))
        return false;
    unsigned unused = element->bits == 1 ? 0 : 64 - element->bits;
    for (uint64_t i = count; i--;) {
        uint64_t word = 0;
        memcpy(&word, (uint8_t *)words + i * element->size_bytes, element->size_bytes);
        words[i] = (int64_t)(word << unused) >> unused;
    }
    *ints = (Ints){words, (uint32_t)count};
    return true;
}

typedef TJ_ARRAY(int64_t) IntArray;

static bool flatten(Lowerer *l, Attr attr, IntArray *ints)
{
    int64_t number;
    if (tj_attr_kind(attr) != ATTR_LIST)
        return tj_attr_int(l, attr, &number) && TJ_PUSH(&l->local, *ints, number);
    for (AttrWalk walk = tj_attr_walk(l, attr); tj_attr_next(l, &walk);)
        if (ints->count > MAX_LIST_LENGTH
                ? !tj_past_limit(l, "a list has more than 16 million integers")
                : !flatten(l, walk.value, ints))
            return false;
    return true;
}

bool tj_attr_ints(Lowerer *l, Attr attr, Ints *ints)
{
    const AttrRecord *record = tj_attr_record(attr);
    *ints = (Ints){0};
    if (!tj_attr_is_present(l, attr))
        return false;
    if (record && record->kind == ATTR_ARRAY && (record->type == l->i32 || record->type == l->i64))
        return array_ints(l, record, ints);
    if (record ? record->kind == ATTR_ARRAY || record->kind == ATTR_DENSE
               : tj_is_word(tj_attr_text(attr), "dense"))
        return stored_ints(l, attr, ints);
    if (!record)
        return tj_text_ints(l, tj_attr_text(attr), ints);
    IntArray list = {0};
    bool is_read = flatten(l, attr, &list);
    *ints = (Ints){list.at, list.count};
    return is_read;
}
