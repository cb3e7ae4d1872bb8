#include "lower/flow.h"

/* From all the lower bounds, then the upper bounds, then the steps. */
bool tj_plan_nest(Lowerer *l, Nest *nest, const TypedValue *bounds, uint32_t depth)
{
    nest->depth = depth;
    nest->loops = TJ_NEW(&l->local, CountedLoop, depth);
    for (uint32_t i = 0; nest->loops && i < depth; i++)
        nest->loops[i] =
            tj_index_loop(l, bounds[i].one, bounds[depth + i].one, bounds[2 * depth + i].one);
    return nest->loops != NULL;
}

/* Begins every loop and reads the body, whose terminator finds the nest as its context. */
bool tj_read_nest_body(Lowerer *l, Operation *op, Nest *nest, const char *terminator,
                       TypedValues *yielded)
{
    TypedValue *positions = TJ_NEW(&l->local, TypedValue, nest->depth + nest->carried.count);
    if (!positions)
        return false;
    for (uint32_t i = 0; i < nest->depth; i++) {
        if (!tj_begin_loop(l, &nest->loops[i], nest->carried))
            return false;
        positions[i] = nest->loops[i].params[0];
        nest->carried = tj_loop_carried(&nest->loops[i]);
    }
    uint32_t count = nest->depth;
    for (uint32_t i = 0; nest->shows_carried && i < nest->carried.count; i++)
        positions[count++] = nest->carried.at[i];
    RegionCall body = {.args = {positions, count},
                       .terminator = terminator,
                       .may_omit_yield = true,
                       .num_dimensions = nest->is_affine ? nest->depth : 0,
                       .context = nest};
    if (!tj_read_allocation_scope(l, op, &body, true))
        return false;
    *yielded = body.yielded;
    return tj_check_against_results(l, op, body.yielded, "reduced values");
}

bool tj_end_nest(Lowerer *l, Operation *op, const Nest *nest, TypedValues next)
{
    for (uint32_t i = nest->depth; i--;)
        if (!tj_end_loop(l, &nest->loops[i], &next))
            return false;
    return tj_results(l, op, next);
}

bool tj_unequal_bounds(Lowerer *l)
{
    return tj_op_error(l, "needs a lower bound, an upper bound and a step for each dimension");
}
