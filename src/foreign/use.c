/* Passes values to a generated template and takes its results, as docs/templates.md lays down:
 * in registers if every type is a scalar or a vector of one register, and otherwise all by address.
 */
#include "foreign/foreign.h"
#include "lower/features.h"
#include "lower/scalable/scalable.h"
#include "lower/vector/vector.h"

enum { VECTOR_BYTES = 16 };

typedef TJ_ARRAY(Value) Values;

static TypeRef lowered(TypeRef type)
{
    return type->kind == TYPE_FOREIGN ? type->element : type;
}

/* A template has a short vector as it lies in memory, which is not always how the reader has it. */
static bool goes_through_memory(TypeRef type)
{
    return type->kind == TYPE_VECTOR && !type->is_scalable &&
           (!tj_type_is_vector(type->machine) ||
            type->element->bits != 8 * type->element->size_bytes);
}

static Value room_for(Lowerer *l, TypeRef type)
{
    if (type->is_scalable)
        return tj_image_memory(l, type);
    uint64_t size_bytes = type->size_bytes < VECTOR_BYTES ? VECTOR_BYTES : type->size_bytes;
    return tj_frame_memory(l, size_bytes, type->align_bytes < 16 ? 16 : type->align_bytes);
}

/* Whether `operand` has the vector in a mask register, as it would be beside a V512. */
static bool is_in_bits(TypeRef type, const Operand *operand)
{
    return operand->type == TY_BITS && type->kind == TYPE_VECTOR && type->rank == 1 &&
           type->element->bits == 1 && type->count >= 8 && MAX_VECTOR_BYTES % type->count == 0;
}

static Type lane_beside(TypeRef mask)
{
    return tj_int_lane(MAX_VECTOR_BYTES / (unsigned)mask->count);
}

static bool pass(Lowerer *l, TypedValue value, const Template *t, Values *args)
{
    bool by_address = t->by_address;
    value.type = lowered(value.type);
    if (args->count < t->num_inputs && is_in_bits(value.type, &t->operands[args->count])) {
        Row mask = tj_mask_of_row(l, &value, 0, lane_beside(value.type));
        return mask.parts && TJ_PUSH(&l->local, *args, mask.parts[0]);
    }
    if (by_address && value.type->is_scalable)
        return TJ_PUSH(&l->local, *args, tj_store_image(l, value));
    if (by_address || goes_through_memory(value.type)) {
        Value address = room_for(l, value.type);
        tj_store(l, value, address, 0, 0);
        Value arg = by_address ? address : tj_ir_load(&l->ir, TY_V128, address, 0, 0);
        return TJ_PUSH(&l->local, *args, arg);
    }
    for (uint32_t i = 0; i < value.type->num_parts; i++)
        if (!TJ_PUSH(&l->local, *args, tj_parts(&value)[i]))
            return false;
    return true;
}

static bool takes(const Lowerer *l, const Template *t, Values args)
{
    for (uint32_t i = 0; i < args.count && i < t->num_inputs; i++)
        if (tj_ir_type(&l->ir, args.at[i]) != t->operands[i].type)
            return false;
    return args.count == t->num_inputs;
}

static bool gives(const Template *t, TypeRef function)
{
    const Operand *result = t->operands + t->num_inputs;
    const Operand *end = result + t->num_results;
    for (uint32_t i = 0; i < tj_num_results(function); i++) {
        TypeRef type = lowered(tj_function_result(function, i));
        if (result != end && is_in_bits(type, result)) {
            result++;
            continue;
        }
        bool is_image = goes_through_memory(type);
        for (uint32_t k = 0; k < (is_image ? 1 : type->num_parts); k++, result++)
            if (result == end || result->type != (is_image ? TY_V128 : type->parts[k].type))
                return false;
    }
    return result == end;
}

static TypedValue receive_bits(Lowerer *l, TypeRef type, Value bits)
{
    TypedValue value;
    Value *parts = tj_new_typed(l, &value, type);
    Row mask = {NULL, lane_beside(type), (uint32_t)type->count};
    Value *kept = tj_row_begin(tj_simd_of(l), &mask);
    if (parts && kept) {
        *kept = bits;
        tj_put_mask(l, parts, 0, mask);
    }
    return value;
}

/* Takes the next results of a template, from `*next` on. */
static TypedValue receive(Lowerer *l, TypeRef type, Value *next)
{
    if (goes_through_memory(type) && tj_ir_type(&l->ir, *next) == TY_BITS)
        return receive_bits(l, type, (*next)++);
    if (goes_through_memory(type)) {
        Value address = room_for(l, type);
        tj_ir_store(&l->ir, (*next)++, address, 0, 0);
        return tj_load(l, type, address, 0, 0);
    }
    TypedValue value;
    Value *parts = tj_new_typed(l, &value, type);
    for (uint32_t i = 0; parts && i < type->num_parts; i++)
        parts[i] = (*next)++;
    return value;
}

static TypedValue load_result(Lowerer *l, TypeRef type, Value address)
{
    return type->is_scalable ? tj_load_image(l, type, address) : tj_load(l, type, address, 0, 0);
}

bool tj_use_template(const Spelling *spelling, Operation *op, const Template *t, TypeRef function)
{
    Lowerer *l = spelling->l;
    if (!tj_require_features(l, t->features))
        return false;
    if (function->kind != TYPE_FUNCTION)
        return tj_rewrite_for(l, op);
    bool by_address = t->by_address;
    Values args = {0};
    for (uint32_t i = 0; i < spelling->operands.count; i++)
        if (!pass(l, spelling->operands.at[i], t, &args))
            return false;
    uint32_t first_result = args.count;
    for (uint32_t i = 0; i < tj_num_results(function); i++) {
        TypeRef type = tj_function_result(function, i);
        if (!type->is_native || tj_is_tensor(type))
            return tj_rewrite_for(l, op);
        if (by_address && !TJ_PUSH(&l->local, args, room_for(l, type)))
            return false;
    }
    if (!takes(l, t, args) || !(by_address || gives(t, function)))
        return tj_rewrite_for(l, op);

    const char *name = tj_quoted_op_name(l, op);
    uint32_t use = tj_module_use_template(l->module, t, name + 1, strlen(name) - 2);
    Value next = tj_ir_template(&l->ir, use, args.at);
    for (uint32_t i = 0; i < tj_num_results(function) && !tj_failed(l->diag); i++) {
        TypeRef type = tj_function_result(function, i);
        TypedValue result = by_address ? load_result(l, lowered(type), args.at[first_result + i])
                                       : receive(l, lowered(type), &next);
        result.type = type;
        tj_result(l, op, result);
    }
    return !tj_failed(l->diag);
}
