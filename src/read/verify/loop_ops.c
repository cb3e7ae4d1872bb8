/* The rules of scf and affine ops that their lowerings do not need. */
#include "read/loops/index.h"
#include "read/verify/verify.h"

#include <inttypes.h>

static bool verify_parallel(Reader *r, const Operation *op)
{
    Vals steps = tj_segment(op, 2);
    int64_t step;
    for (uint32_t i = 0; i < steps.count; i++)
        if (tj_is_const(r, steps.at[i].one, &step) && step <= 0)
            return tj_op_error(r, "needs positive steps");
    return true;
}

static bool verify_cases(Reader *r, const Operation *op)
{
    Ints cases = {op->numbers.at, op->numbers.count};
    if (op->is_generic && !tj_attr_ints(r, tj_find_attr(op, "cases"), &cases))
        return false;
    NameMap seen = {0};
    for (uint32_t i = 0; i < cases.count; i++) {
        Text bytes = {(const char *)&cases.at[i], sizeof *cases.at};
        if (tj_map_find(&seen, 0, bytes))
            return tj_op_error(r, "has the case %" PRId64 " twice", cases.at[i]);
        if (!tj_map_add(&seen, &r->local, 0, bytes, 1))
            return false;
        if (tj_region_is_empty(op, i + op->is_generic))
            return tj_op_error(r, "needs 'scf.yield' in the case %" PRId64, cases.at[i]);
    }
    return true;
}

static bool verify_vector_access(Reader *r, const Operation *op)
{
    return (op->results.count ? op->results.at : op->operands.at)->type->rank ||
           tj_op_error(r, "needs a vector that has a dimension");
}

static bool verify_index_results(Reader *r, const Operation *op)
{
    return tj_verify_affine_results(r, op, op->operands.count);
}

static bool verify_basis(Reader *r, const Operation *op)
{
    Ints basis;
    if (!tj_take_numbers(r, op, "static_basis", &(MixedCursor){0}, &basis))
        return false;
    if (tj_num_dynamic(basis) + 1 != op->operands.count)
        return tj_op_error(r, "has more operands than dynamic sizes");
    for (uint32_t i = 0; i < basis.count; i++)
        if (basis.at[i] <= 0 && basis.at[i] != DYNAMIC)
            return tj_op_error(r, "needs a basis of positive sizes");
    return verify_index_results(r, op);
}

const OpRule tj_loop_rules[] = {
    {"scf.parallel", verify_parallel},
    {"scf.index_switch", verify_cases},
    {"affine.delinearize_index", verify_basis},
    {"affine.vector_", verify_vector_access},
    {"affine.linearize_index", verify_index_results},
    {0},
};
