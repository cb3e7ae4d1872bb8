/* Vectors in LLVM's memory layout: an array of rows, each padded to a power of two, in which
 * elements follow one another bit by bit. Bit casts follow from that layout. */
#include "lower/vector/vector.h"

/* An offset may be any number, so this wraps. */
static int64_t past(Address at, int64_t bytes)
{
    return (int64_t)((uint64_t)at.offset + (uint64_t)bytes);
}

bool tj_is_array_like(TypeRef vector)
{
    return vector->element->bits == 8 * vector->element->size_bytes;
}

/* Elements whose width is not whole bytes move in groups of eight, as one integer. */
typedef struct Group {
    TypeRef bits, whole; /* integers as wide as one element, and as the group's bytes */
    uint32_t first, count;
    int64_t offset;
} Group;

static bool next_group(Lowerer *l, TypeRef type, Group *group)
{
    Lanes lanes = tj_lanes(type);
    uint32_t bits = type->element->bits;
    uint32_t limit = bits % 8 ? 8 : 1;
    group->first += group->count;
    uint32_t column = group->first % lanes.row_length;
    group->count = lanes.row_length - column < limit ? lanes.row_length - column : limit;
    group->offset =
        (int64_t)(group->first / lanes.row_length * (type->size_bytes / lanes.num_rows) +
                  (uint64_t)column * bits / 8);
    group->bits = tj_type_integer(l, bits, SIGNLESS);
    group->whole = tj_type_integer(l, (group->count * bits + 7) / 8 * 8, SIGNLESS);
    if (group->whole && !group->whole->is_native)
        return tj_op_error(l, "cannot move %s to or from memory", tj_type_text(l, type));
    return group->first < type->count && group->bits && group->whole;
}

static TypedValue load_elements(Lowerer *l, TypeRef type, Address at, unsigned effects)
{
    TypeRef element = type->element;
    TypedValue *elements = TJ_NEW_ZEROED(&l->local, TypedValue, type->count);
    if (!elements)
        return tj_undef(l, type);
    for (Group group = {0}; next_group(l, type, &group);) {
        if (element->bits % 8 == 0) {
            elements[group.first] = tj_load(l, element, at.base, past(at, group.offset), effects);
            continue;
        }
        TypedValue whole = tj_load(l, group.whole, at.base, past(at, group.offset), effects);
        for (uint32_t i = 0; i < group.count; i++) {
            TypedValue shift = tj_int_const(l, group.whole, (int64_t)i * element->bits);
            TypedValue bits =
                tj_int_cast(l, tj_int_binary(l, INT_LSHR, whole, shift), group.bits, false);
            elements[group.first + i] = tj_bitcast(l, bits, element);
        }
    }
    return tj_vector_of(l, type, elements);
}

static void store_elements(Lowerer *l, TypedValue value, Address at, unsigned effects)
{
    uint32_t width = value.type->element->bits;
    for (Group group = {0}; next_group(l, value.type, &group);) {
        TypedValue whole = width % 8 ? tj_zero(l, group.whole) : tj_get_lane(l, value, group.first);
        for (uint32_t i = 0; width % 8 && i < group.count; i++) {
            TypedValue bits = tj_bitcast(l, tj_get_lane(l, value, group.first + i), group.bits);
            TypedValue shift = tj_int_const(l, group.whole, (int64_t)i * width);
            bits = tj_int_binary(l, INT_SHL, tj_int_cast(l, bits, group.whole, false), shift);
            whole = tj_int_binary(l, INT_OR, whole, bits);
        }
        tj_store(l, whole, at.base, past(at, group.offset), effects);
    }
}

static bool has_memory_image(TypeRef type)
{
    return tj_lanes(type).type && tj_is_array_like(type);
}

/* Where part `index` lies, and how many bytes of its row start there. */
static uint32_t locate_part(Lowerer *l, TypeRef type, Lanes lanes, uint32_t index, Address *at)
{
    uint32_t done = index % lanes.parts_per_row * tj_type_bytes(lanes.reg);
    at->offset = past(
        *at, (int64_t)(index / lanes.parts_per_row * (type->size_bytes / lanes.num_rows) + done));
    if (at->offset < INT32_MIN || at->offset > INT32_MAX - MAX_VECTOR_BYTES)
        *at = (Address){tj_address_value(l, *at), 0};
    return lanes.row_length * lanes.bytes - done;
}

TypedValue tj_load_vector(Lowerer *l, TypeRef type, Value address, int64_t offset, unsigned effects)
{
    if (!has_memory_image(type))
        return load_elements(l, type, (Address){address, offset}, effects);
    Lanes lanes = tj_lanes(type);
    TypedValue result;
    Value *parts = tj_new_typed(l, &result, type);
    if (!parts)
        return tj_undef(l, type);
    for (uint32_t i = 0; i < type->num_parts; i++) {
        Address at = {address, offset};
        uint32_t bytes = locate_part(l, type, lanes, i, &at);
        parts[i] =
            tj_simd_load(tj_simd_of(l), lanes.reg, at.base, (int32_t)at.offset, bytes, effects);
    }
    return result;
}

void tj_store_vector(Lowerer *l, TypedValue value, Value address, int64_t offset, unsigned effects)
{
    if (!has_memory_image(value.type)) {
        store_elements(l, value, (Address){address, offset}, effects);
        return;
    }
    Lanes lanes = tj_lanes(value.type);
    for (uint32_t i = 0; i < value.type->num_parts; i++) {
        Address at = {address, offset};
        uint32_t bytes = locate_part(l, value.type, lanes, i, &at);
        tj_simd_store(tj_simd_of(l), tj_parts(&value)[i], at.base, (int32_t)at.offset, bytes,
                      effects);
    }
}

/* The element of a scalar, or of a vector that has only one; else NULL. */
static TypeRef lone_element(TypeRef type)
{
    return type->kind != TYPE_VECTOR ? type : type->count == 1 ? type->element : NULL;
}

static bool fills_lane(TypeRef scalar)
{
    return scalar->machine >= TY_I8 && scalar->machine <= TY_F64 &&
           scalar->bits == tj_type_bits(scalar->machine);
}

/* Of two vectors with as many bits. */
static bool have_same_parts(TypeRef a, TypeRef b)
{
    return tj_same_shape(a, b) ? tj_lanes(a).type && tj_lanes(b).type
                               : has_memory_image(a) && has_memory_image(b);
}

/* The casts that need no memory. False if this is not one. */
static bool cast_in_registers(Lowerer *l, TypedValue source, TypeRef type, TypedValue *result)
{
    TypeRef from = lone_element(source.type);
    TypeRef to = lone_element(type);
    TypedValue scalar;
    if (from && to)
        scalar = tj_bitcast(l, tj_typed_of_parts(l, from, tj_parts(&source)), to);
    else if (to && to->kind == TYPE_INTEGER && to->bits <= 64 && source.type->element == l->i1)
        scalar = tj_int_cast(l, tj_typed(l->i64, tj_mask_bits(l, source)), to, false);
    else if (to && fills_lane(to) && has_memory_image(source.type))
        scalar = tj_typed(to, tj_simd_extract(tj_simd_of(l), (Type)to->machine, source.one, 0));
    else if (from && fills_lane(from) && has_memory_image(type))
        scalar = tj_typed(
            type, tj_simd_of_lanes(tj_simd_of(l), (Type)from->machine, TY_V128, &source.one, 1));
    else if (!from && !to && have_same_parts(source.type, type))
        scalar = source;
    else
        return false;
    *result = tj_typed_of_parts(l, type, tj_parts(&scalar));
    return true;
}

TypedValue tj_bitcast_vector(Lowerer *l, TypedValue source, TypeRef type)
{
    TypedValue result;
    if (cast_in_registers(l, source, type, &result))
        return result;
    uint64_t from_bytes = source.type->size_bytes;
    Value memory =
        tj_frame_memory(l, from_bytes > type->size_bytes ? from_bytes : type->size_bytes, 16);
    tj_store(l, source, memory, 0, 0);
    return tj_load(l, type, memory, 0, 0);
}
