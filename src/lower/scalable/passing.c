/* Scalable arguments go in z0 to z7 and p0 to p3. One that does not fit whole is copied, and its
 * address goes instead (AAPCS64, "Parameter passing rules", C.7 and C.8). */
#include "lower/lower.h"
#include "lower/scalable/scalable.h"

enum { ARGUMENT_REGISTERS = 8, ARGUMENT_MASKS = 4 };

typedef struct Taken {
    uint32_t general, vectors, masks;
} Taken;

static Taken plus(Taken taken, TypeRef type)
{
    for (uint32_t i = 0; i < type->num_parts; i++) {
        Part part = type->parts[i];
        if (part.type == TY_MASK)
            taken.masks++;
        else if (tj_type_is_int(part.type) && !(part.abi & (PART_HALF | PART_HALF_VECTOR)))
            taken.general++;
        else
            taken.vectors++;
    }
    return taken;
}

static bool push_inputs(Lowerer *l, TypeRef function)
{
    Taken taken = {0};
    for (uint32_t i = 0; i < function->num_inputs; i++) {
        TypeRef type = function->members[i].type;
        Taken after = plus(taken, type);
        if (type->is_scalable &&
            (after.vectors > ARGUMENT_REGISTERS || after.masks > ARGUMENT_MASKS))
            type = l->ptr;
        else
            taken = after;
        if (taken.vectors > ARGUMENT_REGISTERS)
            taken.vectors = ARGUMENT_REGISTERS;
        if (!tj_push_member(l, type))
            return false;
    }
    return true;
}

/* An image is then an array of bytes, which is boxed and so returned through an address. */
static bool push_results(Lowerer *l, TypeRef function)
{
    Taken taken = {0};
    bool fits = true;
    for (uint32_t i = 0; i < tj_num_results(function); i++) {
        taken = plus(taken, tj_function_result(function, i));
        fits &= !tj_function_result(function, i)->is_boxed;
    }
    fits &= taken.general <= ARGUMENT_REGISTERS && taken.vectors <= ARGUMENT_REGISTERS &&
            taken.masks <= ARGUMENT_MASKS;
    for (uint32_t i = 0; i < tj_num_results(function); i++) {
        TypeRef type = tj_function_result(function, i);
        if (type->is_scalable && !fits)
            type = tj_type_array(l, l->i8, (uint64_t)type->num_parts * tj_type_bytes(TY_SCALABLE));
        if (!tj_push_member(l, type))
            return false;
    }
    return true;
}

TypeRef tj_scalable_passed_type(Lowerer *l, TypeRef function)
{
    if (function->is_variadic) {
        tj_unsupported(l, "cannot pass a scalable vector to or from a variadic function");
        return NULL;
    }
    /* A locally streaming function has its arguments before it enters that mode. */
    tj_prefer_scalable_moves(l);
    uint32_t base = l->types->stack.count;
    SourceType key = {
        .kind = TYPE_FUNCTION, .is_llvm = function->is_llvm, .num_inputs = function->num_inputs};
    return tj_require_scalable(l) && push_inputs(l, function) && push_results(l, function)
               ? tj_type_of_members(l, key, base)
               : NULL;
}

TypedValue *tj_scalable_pass(Lowerer *l, const TypedValue *values, uint32_t count, TypeRef function,
                             uint32_t first)
{
    TypedValue *passed = TJ_NEW(&l->local, TypedValue, count);
    for (uint32_t i = 0; passed && i < count; i++) {
        TypeRef type = function->members[first + i].type;
        passed[i] = values[i].type == type ? values[i]
                    : type->is_scalable    ? tj_load_image(l, type, values[i].one)
                                           : tj_typed(type, tj_store_image(l, values[i]));
    }
    return tj_failed(l->diag) ? NULL : passed;
}
