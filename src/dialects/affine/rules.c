/* The rules of affine ops that their lowerings do not need. */
#include "dialects/dialect.h"

static bool verify_vector_access(Lowerer *l, const Operation *op)
{
    return (op->results.count ? op->results.at : op->operands.at)->type->rank ||
           tj_op_error(l, "needs a vector that has a dimension");
}

static bool verify_index_results(Lowerer *l, const Operation *op)
{
    return tj_verify_affine_results(l, op, op->operands.count);
}

static bool verify_basis(Lowerer *l, const Operation *op)
{
    Ints basis;
    if (!tj_take_numbers(l, op, "static_basis", &(MixedCursor){0}, &basis))
        return false;
    if (tj_num_dynamic(basis) + 1 != op->operands.count)
        return tj_op_error(l, "has more operands than dynamic sizes");
    for (uint32_t i = 0; i < basis.count; i++)
        if (basis.at[i] <= 0 && basis.at[i] != DYNAMIC)
            return tj_op_error(l, "needs a basis of positive sizes");
    return verify_index_results(l, op);
}

const OpRule tj_affine_rules[] = {
    {"affine.delinearize_index", verify_basis},
    {"affine.vector_", verify_vector_access},
    {"affine.linearize_index", verify_index_results},
    {0},
};
