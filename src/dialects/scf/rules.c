/* The rules of scf ops that their lowerings do not need. */
#include "dialects/dialect.h"

#include <inttypes.h>

static bool verify_parallel(Lowerer *l, const Operation *op)
{
    TypedValues steps = tj_segment(op, 2);
    int64_t step;
    for (uint32_t i = 0; i < steps.count; i++)
        if (tj_is_const(l, steps.at[i].one, &step) && step <= 0)
            return tj_op_error(l, "needs positive steps");
    return true;
}

static bool verify_cases(Lowerer *l, const Operation *op)
{
    Ints cases = {op->numbers.at, op->numbers.count};
    if (op->is_generic && !tj_attr_ints(l, tj_find_attr(op, "cases"), &cases))
        return false;
    NameMap seen = {0};
    for (uint32_t i = 0; i < cases.count; i++) {
        Text bytes = {(const char *)&cases.at[i], sizeof *cases.at};
        if (tj_map_find(&seen, 0, bytes))
            return tj_op_error(l, "has the case %" PRId64 " twice", cases.at[i]);
        if (!tj_map_add(&seen, &l->local, 0, bytes, 1))
            return false;
        if (tj_region_is_empty(op, i + op->is_generic))
            return tj_op_error(l, "needs 'scf.yield' in the case %" PRId64, cases.at[i]);
    }
    return true;
}

const OpRule tj_scf_rules[] = {
    {"scf.parallel", verify_parallel},
    {"scf.index_switch", verify_cases},
    {0},
};
