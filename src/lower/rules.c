/* Finds an op's rule, and has those of arithmetic. A rule runs after the lowering, which has
 * checked the numbers of operands and results. */
#include "lower/vector/vector.h"

bool tj_verify_llvm_type(Lowerer *l, TypeRef type)
{
    return type->is_llvm_compatible || !tj_checks_types(l) ||
           tj_op_error(l, "takes only types that LLVM has, not %s", tj_type_text(l, type));
}

bool tj_llvm_check_sized(Lowerer *l, TypeRef type)
{
    return (type->is_native && type->kind != TYPE_FUNCTION && type->kind != TYPE_NONE) ||
           tj_op_error(l, "needs a type whose size is known, not %s", tj_type_text(l, type));
}

static bool verify_llvm_value(Lowerer *l, TypeRef type)
{
    return type->kind == TYPE_FUNCTION ? tj_llvm_check_sized(l, type)
                                       : tj_verify_llvm_type(l, type);
}

static TypeRef type_at(const Operation *op, uint32_t index)
{
    return index < op->operands.count ? op->operands.at[index].type
                                      : op->results.at[index - op->operands.count].type;
}

static uint32_t num_types(const Operation *op)
{
    return op->operands.count + op->results.count;
}

bool tj_verify_all_vectors(Lowerer *l, const Operation *op)
{
    for (uint32_t i = 1; i < num_types(op); i++)
        if ((type_at(op, i)->kind == TYPE_VECTOR) != (type_at(op, 0)->kind == TYPE_VECTOR))
            return tj_op_error(l, "cannot mix vectors and scalars");
    return true;
}

bool tj_is_cast_forbidden(const OpDef *def, TypeRef from, TypeRef to)
{
    bool from_pointer = from->kind == TYPE_POINTER;
    bool to_pointer = to->kind == TYPE_POINTER;
    if (def->code == CAST_SIGNED || def->code == CAST_UNSIGNED) {
        if (!tj_is_llvm_op(def))
            return from_pointer || to_pointer || from->signedness || to->signedness;
        return from_pointer != (strcmp(def->name, "llvm.inttoptr") != 0) ||
               to_pointer != !tj_is_op_among(def, "llvm.ptrto");
    }
    return from->kind == TYPE_INDEX || to->kind == TYPE_INDEX || from->signedness ||
           to->signedness || from_pointer != to_pointer ||
           (from_pointer && (!tj_is_llvm_op(def) || from != to));
}

static TypeRef element_of(TypeRef type)
{
    return type->kind == TYPE_VECTOR ? type->element : type;
}

/* Whole vectors are cast without the scalar lowering, which asks the same of scalars. */
static bool verify_cast(Lowerer *l, const Operation *op)
{
    TypeRef from = type_at(op, 0);
    TypeRef to = type_at(op, 1);
    bool may_reshape = op->def->code == CAST_BITS && tj_is_llvm_op(op->def) &&
                       element_of(from)->kind != TYPE_POINTER;
    bool keeps_shape = from->kind == TYPE_VECTOR
                           ? to->kind == TYPE_VECTOR && tj_same_shape(from, to)
                           : to->kind != TYPE_VECTOR;
    bool is_allowed = op->def->code <= CAST_ZEXT || l->is_lenient ||
                      !tj_is_cast_forbidden(op->def, element_of(from), element_of(to));
    return (is_allowed && (keeps_shape || may_reshape)) ||
           tj_op_error(l, "cannot cast %s to %s", tj_type_text(l, from), tj_type_text(l, to));
}

static OpCheck *find_rule(const OpDef *def)
{
    Family family = tj_family(def);
    OpCheck *own = family == FAMILY_CAST ? verify_cast : tj_find_rule(def);
    bool is_lane_by_lane = family && family != FAMILY_SELECT && family != FAMILY_MULTIPLY_ADD;
    return !own && is_lane_by_lane ? tj_verify_all_vectors : own;
}

bool tj_verify_op(Lowerer *l, const Operation *op)
{
    if (!tj_needs_verifying(l, op->start))
        return true;
    Verifier *verifier = tj_verifier(l);
    if (!verifier)
        return false;
    if (verifier->open_comdat)
        return tj_verify_selector(l, op);
    for (uint32_t i = 0; tj_is_llvm_op(op->def) && !l->is_lenient && i < num_types(op); i++)
        if (!verify_llvm_value(l, type_at(op, i)))
            return false;
    KnownRow *known = tj_known_row(verifier, op->def);
    if (!known->has_rule)
        known->rule = find_rule(op->def);
    known->has_rule = true;
    return !known->rule || known->rule(l, op);
}
