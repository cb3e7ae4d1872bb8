/* Scalable values: their parts, constants, and their two forms in memory. */
#include "lower/lower.h"
#include "lower/scalable/scalable.h"
#include "mlir/hooks.h"

enum { GRANULE_BITS = 128, MASK_LANES = 16, MAX_LANES = 1024 };

/* How many elements one register has for each granule, as in the generator's scalable.c. If they
 * do not fill it they are spread out, each in the low bits of its share. */
static unsigned lanes_per_part(TypeRef vector)
{
    unsigned bits = vector->element->bits;
    unsigned lanes = bits == 1 ? 1 : 2;
    while (lanes < vector->count && lanes < MASK_LANES && 2 * lanes * bits <= GRANULE_BITS)
        lanes *= 2;
    return lanes;
}

void tj_split_scalable(Lowerer *l, SourceType *type)
{
    TypeRef element = type->element;
    if (type->rank != 1 || !type->count || type->count > MAX_LANES || element->bits > 64 ||
        (element->kind == TYPE_FLOAT && element->format > FLOAT_F64))
        return;
    uint32_t count = ((uint32_t)type->count + lanes_per_part(type) - 1) / lanes_per_part(type);
    Part *parts = TJ_NEW(l->module->arena, Part, count);
    if (!parts)
        return;
    for (uint32_t i = 0; i < count; i++)
        parts[i] = (Part){.type = element->bits == 1 ? TY_MASK : TY_SCALABLE};
    type->parts = parts;
    type->num_parts = count;
    type->align_bytes = type->align_bytes > 16 ? 16 : type->align_bytes;
    type->is_native = true;
}

Value tj_times_vscale(Lowerer *l, uint64_t number)
{
    if (!number)
        return tj_i64(l, 0);
    TypedValue vscale = tj_apply_text(l, l->index, (TypedValues){0}, "%r:1 = vector.vscale");
    return tj_ir_binary(&l->ir, OP_MUL, vscale.one, tj_i64(l, (int64_t)number));
}

Value tj_size_of(Lowerer *l, TypeRef type)
{
    return type->is_scalable ? tj_times_vscale(l, type->size_bytes)
                             : tj_i64(l, (int64_t)type->size_bytes);
}

static Value constant_part(Lowerer *l, TypeRef vector, int64_t bits)
{
    if (vector->element->bits == 1)
        return tj_ir_const(&l->ir, TY_MASK, -(bits & 1));
    uint64_t pattern = (uint64_t)bits & UINT64_MAX >> (64 - vector->element->bits);
    for (unsigned width = GRANULE_BITS / lanes_per_part(vector); width < 64; width *= 2)
        pattern |= pattern << width;
    return tj_ir_const(&l->ir, TY_SCALABLE, (int64_t)pattern);
}

TypedValue tj_scalable_splat(Lowerer *l, TypeRef type, TypedValue element)
{
    TypeRef vector = type;
    while (vector->kind == TYPE_ARRAY)
        vector = vector->element;
    int64_t bits;
    Value part;
    if (tj_is_const(l, element.one, &bits)) {
        part = constant_part(l, vector, bits);
    } else {
        int64_t lanes = lanes_per_part(vector);
        TypeRef one = tj_type_scalable_vector(l, element.type, 1, &lanes, 1);
        part = one ? TJ_APPLY(l, one, "%r:1 = vector.broadcast %a0 : $0 to $R", element).one : 0;
    }
    TypedValue value;
    Value *parts = tj_new_typed(l, &value, type);
    for (uint32_t i = 0; parts && i < type->num_parts; i++)
        parts[i] = part;
    return value;
}

static Value scaled_address(Lowerer *l, Value address, uint64_t offset_bytes)
{
    return tj_ir_binary(&l->ir, OP_ADD, address, tj_times_vscale(l, offset_bytes));
}

static bool check_sized(Lowerer *l, TypeRef type)
{
    for (uint32_t i = 0; i < type->num_members; i++)
        if (type->members[i].type != type->members[0].type)
            return tj_op_error(l, "cannot keep %s in memory", tj_type_text(l, type));
    return true;
}

static uint64_t num_members(TypeRef aggregate)
{
    return aggregate->kind == TYPE_ARRAY ? aggregate->count : aggregate->num_members;
}

/* The llvm dialect has no `index`, nor signed or unsigned integers. */
static TypeRef in_llvm(Lowerer *l, TypeRef vector)
{
    TypeRef element = tj_is_integer(vector->element)
                          ? tj_type_integer(l, vector->element->bits, SIGNLESS)
                          : vector->element;
    TypeRef type = element ? tj_type_like(l, vector, element) : NULL;
    return type ? type : vector;
}

TypedValue tj_load_scalable(Lowerer *l, TypeRef type, Value address, unsigned effects)
{
    if (type->kind == TYPE_VECTOR) {
        TypedValue value =
            TJ_APPLY(l, in_llvm(l, type),
                     effects ? "%r:1 = llvm.load volatile %a0 {alignment = 1} : $0 -> $R"
                             : "%r:1 = llvm.load %a0 {alignment = 1} : $0 -> $R",
                     tj_typed(l->ptr, address));
        value.type = type;
        return value;
    }
    TypedValue whole = tj_undef(l, type);
    for (uint64_t i = 0; i < num_members(type) && (i || check_sized(l, type)); i++) {
        TypeRef member = type->kind == TYPE_ARRAY ? type->element : type->members[0].type;
        Value at = scaled_address(l, address, i * member->size_bytes);
        whole = tj_insert(l, whole, i, tj_load_scalable(l, member, at, effects));
    }
    return whole;
}

void tj_store_scalable(Lowerer *l, TypedValue value, Value address, unsigned effects)
{
    if (value.type->kind == TYPE_VECTOR) {
        value.type = in_llvm(l, value.type);
        TJ_APPLY(l, NULL,
                 effects ? "llvm.store volatile %a0, %a1 {alignment = 1} : $0, $1"
                         : "llvm.store %a0, %a1 {alignment = 1} : $0, $1",
                 value, tj_typed(l->ptr, address));
        return;
    }
    for (uint64_t i = 0; i < num_members(value.type) && (i || check_sized(l, value.type)); i++) {
        TypedValue member = tj_extract(l, value, i);
        tj_store_scalable(l, member, scaled_address(l, address, i * member.type->size_bytes),
                          effects);
    }
}

/* A type whose one part is a whole register of this kind. */
static TypeRef register_type(Lowerer *l, Type part)
{
    if (tj_type_is_scalable(part)) {
        TypeRef type = tj_type_scalable_vector(l, part == TY_MASK ? l->i1 : l->i8, 1,
                                               (int64_t[]){MASK_LANES}, 1);
        return type ? type : l->i8;
    }
    TypeRef types[] = {[TY_I1] = l->i1,   [TY_I8] = l->i8,
                       [TY_I16] = l->i16, [TY_I32] = l->i32,
                       [TY_I64] = l->i64, [TY_F32] = l->f32,
                       [TY_F64] = l->f64, [TY_V128] = tj_type_float(l, FLOAT_F128)};
    return types[part];
}

static uint64_t granule_bytes(Type part)
{
    return (part == TY_MASK ? MASK_LANES : GRANULE_BITS) / 8;
}

Value tj_image_memory(Lowerer *l, TypeRef type)
{
    return tj_frame_memory(l, (uint64_t)type->num_parts * tj_type_bytes(TY_SCALABLE), 16);
}

Value tj_store_image(Lowerer *l, TypedValue value)
{
    Value address = tj_image_memory(l, value.type);
    uint64_t offset_bytes = 0;
    for (uint32_t i = 0; i < value.type->num_parts; i++) {
        Type part = value.type->parts[i].type;
        tj_store(l, tj_typed(register_type(l, part), tj_parts(&value)[i]),
                 scaled_address(l, address, offset_bytes), 0, 0);
        offset_bytes += granule_bytes(part);
    }
    return address;
}

TypedValue tj_load_image(Lowerer *l, TypeRef type, Value address)
{
    TypedValue value;
    Value *parts = tj_new_typed(l, &value, type);
    uint64_t offset_bytes = 0;
    for (uint32_t i = 0; parts && i < type->num_parts; i++) {
        Type part = type->parts[i].type;
        parts[i] =
            tj_load(l, register_type(l, part), scaled_address(l, address, offset_bytes), 0, 0).one;
        offset_bytes += granule_bytes(part);
    }
    return value;
}
