/* How vectors lie in registers, and their single elements. */
#include "lower/vector/vector.h"
#include "mlir/hooks.h"

/* Straight-line code for anything longer would be out of all proportion to its text. */
enum { MAX_ELEMENTS = 1 << 16 };
enum { MAX_BLENDED_PARTS = 4 };

/* With no `reg`, rows are not packed. */
static Lanes lanes_in(TypeRef vector, Type reg)
{
    TypeRef element = vector->element;
    Lanes lanes = {.row_length = vector->rank ? (uint32_t)vector->shape[vector->rank - 1] : 1};
    lanes.num_rows = (uint32_t)vector->count / lanes.row_length;
    if (!reg || lanes.row_length == 1 || element->machine == TY_VOID ||
        element->machine == TY_V128) {
        lanes.bytes = (uint32_t)element->size_bytes;
        lanes.per_part = 1;
        lanes.parts_per_row = lanes.row_length * element->num_parts;
        return lanes;
    }
    lanes.type = element->machine == TY_I1 ? TY_I8 : (Type)element->machine;
    lanes.bytes = tj_type_bytes(lanes.type);
    lanes.reg = reg;
    lanes.per_part = tj_type_bytes(reg) / lanes.bytes;
    lanes.parts_per_row = (lanes.row_length - 1) / lanes.per_part + 1;
    return lanes;
}

Lanes tj_lanes(TypeRef vector)
{
    Type part = vector->num_parts ? vector->parts[0].type : TY_V128;
    return lanes_in(vector, tj_type_is_vector(part) ? part
                            : vector->is_scalable   ? TY_V128
                                                    : TY_VOID);
}

Row tj_packed_row(const TypedValue *vector, uint32_t index)
{
    Lanes lanes = tj_lanes(vector->type);
    return (Row){tj_parts(vector) + (size_t)index * lanes.parts_per_row, lanes.type,
                 lanes.row_length};
}

void tj_put_packed_row(Lowerer *l, Value *parts, uint32_t index, Row row)
{
    size_t count = tj_row_num_parts(tj_simd_of(l), row);
    for (size_t i = 0; i < count; i++)
        parts[index * count + i] = row.parts ? row.parts[i] : 0;
}

static void mark_half_vector(SourceType *type, Part *part, Lanes lanes)
{
    TypeRef element = type->element;
    if (lanes.row_length * lanes.bytes > BLOCK_BYTES / 2 || element->bits < 8 ||
        part->abi & PART_HALF)
        return;
    part->abi |= PART_HALF_VECTOR;
    uint32_t room_bytes = (lanes.row_length == 2 ? 2 : 4) * lanes.bytes;
    type->is_widened_in_calls = type->rank == 1 && lanes.type && tj_is_integer(element) &&
                                lanes.row_length <= 4 && room_bytes < BLOCK_BYTES / 2;
}

void tj_split_vector(Lowerer *l, SourceType *type)
{
    TypeRef element = type->element;
    type->is_native = false;
    if (!element->is_native || element->is_boxed || !element->num_parts || !type->count ||
        type->count > MAX_ELEMENTS || !tj_prepare_vectors(l))
        return;
    Lanes lanes = lanes_in(type, TY_V128);
    Type reg = tj_simd_register(l->module, (uint64_t)lanes.row_length * lanes.bytes);
    lanes = lanes_in(type, l->module->platform.vector_bytes ? reg : TY_VOID);
    uint32_t count = lanes.num_rows * lanes.parts_per_row;
    Part *parts = TJ_NEW(l->module->arena, Part, count);
    if (!parts)
        return;
    for (uint32_t i = 0; i < count; i++)
        parts[i] = lanes.type ? (Part){.type = (uint8_t)lanes.reg}
                              : element->parts[i % element->num_parts];
    if (count == 1 && l->module->target->has_half_vectors && !type->scalable)
        mark_half_vector(type, parts, lanes);
    type->is_widened_in_calls |= l->module->target->passes_in_words && !type->scalable;
    type->parts = parts;
    type->num_parts = count;
    type->machine = count == 1 ? parts[0].type : TY_VOID;
    type->is_native = true;
}

Type tj_exact_lane(TypeRef vector)
{
    TypeRef element = vector->element;
    Type lane = tj_lanes(vector).type;
    bool is_exact = element->bits == tj_type_bits(lane) &&
                    (element->kind == TYPE_FLOAT) == (lane == TY_F32 || lane == TY_F64);
    return is_exact ? lane : TY_VOID;
}

TypeRef tj_native_vector(Lowerer *l, TypeRef element, uint32_t rank, const int64_t *shape)
{
    TypeRef type = tj_type_vector(l, element, rank, shape);
    if (type && !type->is_native) {
        tj_op_error(l, "needs a vector of 1 to %d elements, not %s", MAX_ELEMENTS,
                    tj_type_text(l, type));
        return NULL;
    }
    return type;
}

bool tj_check_integer(Lowerer *l, TypeRef type)
{
    return tj_is_integer(type) || tj_op_error(l, "needs an integer, not %s", tj_type_text(l, type));
}

bool tj_check_vector(Lowerer *l, TypeRef type)
{
    return type->kind == TYPE_VECTOR ||
           tj_op_error(l, "needs a vector, not %s", tj_type_text(l, type));
}

bool tj_check_row(Lowerer *l, TypeRef type)
{
    return (type->kind == TYPE_VECTOR && type->rank <= 1) ||
           tj_op_error(l, "needs a vector of one dimension, not %s", tj_type_text(l, type));
}

bool tj_same_shape(TypeRef a, TypeRef b)
{
    return a->kind == TYPE_VECTOR && b->kind == TYPE_VECTOR && a->rank == b->rank &&
           (!a->rank || memcmp(a->shape, b->shape, a->rank * sizeof *a->shape) == 0);
}

bool tj_check_type(Lowerer *l, TypeRef type, TypeRef wanted)
{
    return wanted && (type == wanted || tj_op_error(l, "needs %s, not %s", tj_type_text(l, wanted),
                                                    tj_type_text(l, type)));
}

bool tj_check_mask(Lowerer *l, TypeRef mask, TypeRef vector)
{
    return tj_check_vector(l, vector) && tj_check_type(l, mask, tj_type_like(l, vector, l->i1));
}

static Value to_lane(Lowerer *l, TypedValue element)
{
    if (element.type->machine != TY_I1 || tj_ir_op(&l->ir, element.one)->code == OP_UNDEF)
        return element.one;
    return tj_ir_unary(&l->ir, OP_SEXT, TY_I8, element.one);
}

static TypedValue from_lane(Lowerer *l, TypeRef element, Value lane)
{
    if (element->machine == TY_I1)
        lane = tj_ir_unary(&l->ir, OP_TRUNC, TY_I1, lane);
    return tj_typed(element, lane);
}

static uint32_t part_index(Lanes lanes, uint32_t index)
{
    return index / lanes.row_length * lanes.parts_per_row +
           index % lanes.row_length / lanes.per_part;
}

TypedValue tj_get_lane(Lowerer *l, TypedValue vector, uint32_t index)
{
    TypeRef element = vector.type->element;
    Lanes lanes = tj_lanes(vector.type);
    const Value *parts = tj_parts(&vector);
    if (!lanes.type)
        return tj_typed_of_parts(l, element, parts + (size_t)index * element->num_parts);
    return from_lane(l, element,
                     tj_simd_extract(tj_simd_of(l), lanes.type, parts[part_index(lanes, index)],
                                     index % lanes.row_length % lanes.per_part));
}

TypedValue tj_set_lane(Lowerer *l, TypedValue vector, uint32_t index, TypedValue element)
{
    Lanes lanes = tj_lanes(vector.type);
    TypedValue result;
    Value *parts = tj_new_typed(l, &result, vector.type);
    if (!parts)
        return vector;
    memcpy(parts, tj_parts(&vector), vector.type->num_parts * sizeof *parts);
    if (!lanes.type) {
        tj_put_row(parts, index, element);
        return result;
    }
    Value *part = &parts[part_index(lanes, index)];
    *part = tj_simd_insert(tj_simd_of(l), lanes.type, *part,
                           index % lanes.row_length % lanes.per_part, to_lane(l, element));
    return result;
}

TypedValue tj_vector_of(Lowerer *l, TypeRef type, const TypedValue *elements)
{
    Lanes lanes = tj_lanes(type);
    TypedValue result;
    Value *parts = tj_new_typed(l, &result, type);
    if (!parts)
        return tj_undef(l, type);
    Value scalars[MAX_VECTOR_BYTES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < type->count; i++) {
        if (!lanes.type) {
            tj_put_row(parts, i, elements[i].type ? elements[i] : tj_undef(l, type->element));
            continue;
        }
        scalars[count++] = elements[i].type ? to_lane(l, elements[i]) : 0;
        if (count == lanes.per_part || (i + 1) % lanes.row_length == 0) {
            *parts++ = tj_simd_of_lanes(tj_simd_of(l), lanes.type, lanes.reg, scalars, count);
            count = 0;
        }
    }
    return result;
}

TypedValue tj_splat(Lowerer *l, TypeRef type, TypedValue element)
{
    Lanes lanes = tj_lanes(type);
    TypedValue result;
    Value *parts = tj_new_typed(l, &result, type);
    if (!parts)
        return tj_undef(l, type);
    Value part =
        lanes.type ? tj_simd_splat(tj_simd_of(l), lanes.type, lanes.reg, to_lane(l, element)) : 0;
    for (uint32_t i = 0; i < type->num_parts; i++)
        parts[i] = lanes.type ? part : tj_parts(&element)[i % element.type->num_parts];
    return result;
}

TypedValue tj_step_vector(Lowerer *l, TypeRef type)
{
    TypedValue *elements = TJ_NEW(&l->local, TypedValue, type->count);
    if (!elements)
        return tj_undef(l, type);
    for (uint32_t i = 0; i < type->count; i++)
        elements[i] = tj_int_const(l, type->element, i);
    return tj_vector_of(l, type, elements);
}

bool tj_is_constant_vector(Lowerer *l, TypedValue vector)
{
    uint8_t bytes[MAX_VECTOR_BYTES];
    for (uint32_t i = 0; i < vector.type->num_parts; i++)
        if (!tj_simd_is_constant(tj_simd_of(l), tj_parts(&vector)[i], bytes))
            return false;
    return true;
}

TypedValue tj_get_row(Lowerer *l, TypedValue vector, TypeRef type, uint32_t row)
{
    return tj_typed_of_parts(l, type, tj_parts(&vector) + (size_t)row * type->num_parts);
}

void tj_put_row(Value *parts, uint32_t row, TypedValue value)
{
    size_t count = value.type->num_parts;
    memcpy(parts + row * count, tj_parts(&value), count * sizeof *parts);
}

/* An element from its bytes, of which there are as many as it has in memory. */
static TypedValue constant_element(Lowerer *l, TypeRef type, const uint8_t *bytes)
{
    TypedValue element;
    Value *parts = tj_new_typed(l, &element, type);
    if (!parts)
        return tj_undef(l, type);
    if (type->machine == TY_V128) {
        parts[0] = tj_simd_constant(tj_simd_of(l), TY_V128, bytes);
        return element;
    }
    for (size_t i = 0; i < type->num_parts; i++) {
        int64_t bits = 0;
        memcpy(&bits, bytes + 8 * i, type->size_bytes < 8 ? type->size_bytes : 8);
        parts[i] = tj_ir_const(&l->ir, (Type)type->parts[i].type, bits);
    }
    return element;
}

static TypedValue packed_constant(Lowerer *l, TypeRef type, const uint8_t *elements)
{
    Lanes lanes = tj_lanes(type);
    size_t row_bytes = (size_t)lanes.row_length * lanes.bytes;
    uint8_t *image = tj_arena_zeroed(&l->local, (size_t)type->num_parts * tj_type_bytes(lanes.reg));
    TypedValue result;
    Value *parts = image ? tj_new_typed(l, &result, type) : NULL;
    if (!parts)
        return tj_undef(l, type);
    for (size_t row = 0; row < lanes.num_rows; row++) {
        uint8_t *at = image + row * lanes.parts_per_row * tj_type_bytes(lanes.reg);
        memcpy(at, elements + row * row_bytes, row_bytes);
        for (size_t i = 0; type->element->machine == TY_I1 && i < row_bytes; i++)
            at[i] = at[i] ? UINT8_MAX : 0;
    }
    tj_simd_constants(tj_simd_of(l), lanes.reg, image, type->num_parts, parts);
    return result;
}

TypedValue tj_vector_constant(Lowerer *l, Attr attr, TypeRef type)
{
    TypeRef element = type->element;
    uint64_t count = tj_attr_is_splat(attr) ? 1 : type->count;
    uint8_t *bytes = tj_arena_zeroed(&l->local, count * element->size_bytes);
    if (!bytes || !tj_attr_bytes(l, attr, element, count, bytes))
        return tj_undef(l, type);
    if (count == 1)
        return tj_splat(l, type, constant_element(l, element, bytes));
    if (tj_lanes(type).type)
        return packed_constant(l, type, bytes);
    TypedValue *elements = TJ_NEW(&l->local, TypedValue, count);
    for (size_t i = 0; elements && i < count; i++)
        elements[i] = constant_element(l, element, bytes + i * element->size_bytes);
    return elements ? tj_vector_of(l, type, elements) : tj_undef(l, type);
}

static int64_t spilled_row_bytes(TypeRef type)
{
    Lanes lanes = tj_lanes(type);
    return lanes.type ? (int64_t)lanes.parts_per_row * tj_type_bytes(lanes.reg)
                      : (int64_t)lanes.row_length * lanes.bytes;
}

Value tj_spill_memory(Lowerer *l, TypeRef type)
{
    return tj_frame_memory(l, (uint64_t)spilled_row_bytes(type) * tj_lanes(type).num_rows, 16);
}

void tj_spill_at(Lowerer *l, TypedValue vector, Value address)
{
    Lanes lanes = tj_lanes(vector.type);
    for (int64_t i = 0; lanes.type && i < vector.type->num_parts; i++)
        tj_ir_store(&l->ir, tj_parts(&vector)[i], address, i * tj_type_bytes(lanes.reg), 0);
    for (uint32_t i = 0; !lanes.type && i < vector.type->count; i++)
        tj_store(l, tj_get_lane(l, vector, i), address, (int64_t)i * lanes.bytes, 0);
}

Value tj_spill(Lowerer *l, TypedValue vector)
{
    Value address = tj_spill_memory(l, vector.type);
    tj_spill_at(l, vector, address);
    return address;
}

TypedValue tj_unspill(Lowerer *l, TypeRef type, Value address)
{
    Lanes lanes = tj_lanes(type);
    TypedValue result;
    Value *parts = tj_new_typed(l, &result, type);
    if (!parts)
        return tj_undef(l, type);
    for (int64_t i = 0; lanes.type && i < type->num_parts; i++)
        parts[i] = tj_ir_load(&l->ir, lanes.reg, address, i * tj_type_bytes(lanes.reg), 0);
    for (uint32_t i = 0; !lanes.type && i < type->count; i++)
        tj_put_row(parts, i, tj_load(l, type->element, address, (int64_t)i * lanes.bytes, 0));
    return result;
}

Value tj_spilled_row(Lowerer *l, TypeRef type, Value address, Value row)
{
    return tj_index_add(l, address, tj_index_mul(l, row, tj_i64(l, spilled_row_bytes(type))));
}

static Value spilled_address(Lowerer *l, Lanes lanes, Value row_address, Value index)
{
    return tj_index_add(l, row_address, tj_index_mul(l, index, tj_i64(l, lanes.bytes)));
}

TypedValue tj_get_spilled(Lowerer *l, TypeRef type, Value row_address, Value index)
{
    Lanes lanes = tj_lanes(type);
    Value address = spilled_address(l, lanes, row_address, index);
    if (!lanes.type)
        return tj_load(l, type->element, address, 0, 0);
    return from_lane(l, type->element, tj_ir_load(&l->ir, lanes.type, address, 0, 0));
}

void tj_set_spilled(Lowerer *l, TypeRef type, Value row_address, Value index, TypedValue element)
{
    Lanes lanes = tj_lanes(type);
    Value address = spilled_address(l, lanes, row_address, index);
    if (!lanes.type)
        tj_store(l, element, address, 0, 0);
    else if (element.type->machine == TY_I1)
        tj_ir_store(&l->ir, tj_ir_unary(&l->ir, OP_SEXT, TY_I8, element.one), address, 0, 0);
    else
        tj_ir_store(&l->ir, element.one, address, 0, 0);
}

/* Blends the element into each part. Through memory, the load would wait for the narrower store. */
static TypedValue blend_lane(Lowerer *l, TypedValue row, Value position, TypedValue element)
{
    Simd *s = tj_simd_of(l);
    Lanes lanes = tj_lanes(row.type);
    TypedValue result;
    Value *parts = tj_new_typed(l, &result, row.type);
    if (!parts)
        return row;
    /* The baseline cannot compare lanes of 64 bits, so each half is compared. */
    Type lane = tj_int_lane(lanes.bytes < 4 ? lanes.bytes : 4);
    size_t lane_bytes = tj_type_bytes(lane);
    Value wanted = tj_simd_splat(s, lane, lanes.reg, tj_ir_unary(&l->ir, OP_TRUNC, lane, position));
    Value filled = tj_simd_splat(s, lanes.type, lanes.reg, to_lane(l, element));
    for (uint32_t i = 0; i < lanes.parts_per_row; i++) {
        uint8_t positions[MAX_VECTOR_BYTES] = {0};
        for (size_t at = 0; at < tj_type_bytes(lanes.reg); at += lane_bytes)
            positions[at] = (uint8_t)((size_t)i * lanes.per_part + at / lanes.bytes);
        Value mask = tj_simd(s, SIMD_ICMP + ICMP_EQ, lane, lanes.reg,
                             (Value[]){wanted, tj_simd_constant(s, lanes.reg, positions)});
        parts[i] = tj_simd_select(s, lane, mask, filled, tj_parts(&row)[i]);
    }
    return result;
}

TypedValue tj_set_lane_at(Lowerer *l, TypedValue row, Value position, TypedValue element)
{
    int64_t known;
    if (tj_is_const(l, position, &known))
        return tj_set_lane(l, row, (uint32_t)known, element);
    if (tj_lanes(row.type).type && row.type->num_parts <= MAX_BLENDED_PARTS)
        return blend_lane(l, row, position, element);
    Value memory = tj_spill(l, row);
    tj_set_spilled(l, row.type, memory, position, element);
    return tj_unspill(l, row.type, memory);
}

Value tj_clamp_position(Lowerer *l, Value position, int64_t length)
{
    if ((length & (length - 1)) == 0)
        return tj_ir_binary(&l->ir, OP_AND, position, tj_i64(l, length - 1));
    return tj_ir_select(&l->ir, tj_index_compare(l, ICMP_ULT, position, tj_i64(l, length)),
                        position, tj_i64(l, 0));
}
