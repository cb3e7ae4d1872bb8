#include "lower/parallel/parallel.h"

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

/* The first with trips enough for the threads to end together, or else the longest. */
static uint32_t choose_shared_loop(const Lowerer *l, const Nest *nest)
{
    enum { TRIPS_PER_THREAD = 4 };
    uint32_t best = 0;
    int64_t num_threads = l->options->num_threads, most = 0;
    for (uint32_t i = 0; i < nest->depth; i++) {
        const CountedLoop *loop = &nest->loops[i];
        int64_t lower, upper, step, reach;
        if (!tj_is_const(l, loop->lower.one, &lower) || !tj_is_const(l, loop->upper.one, &upper) ||
            !tj_is_const(l, loop->step.one, &step) ||
            __builtin_sub_overflow(upper, lower, &reach) || reach <= 0 || step <= 0)
            return i;
        int64_t trips = (reach - 1) / step + 1;
        if (trips % num_threads == 0 || trips >= TRIPS_PER_THREAD * num_threads)
            return i;
        if (trips > most) {
            best = i;
            most = trips;
        }
    }
    return best;
}

/* Begins every loop and reads the body, whose terminator finds the nest as its context. */
bool tj_read_nest_body(Lowerer *l, Operation *op, Nest *nest, const char *terminator,
                       TypedValues *yielded)
{
    TypedValue *positions =
        TJ_NEW(&l->local, TypedValue, nest->depth + nest->carried.count + nest->shown.count);
    if (!positions)
        return false;
    uint32_t mark = 0;
    uint32_t shared =
        tj_has_threads(l) && !nest->carried.count ? choose_shared_loop(l, nest) : nest->depth;
    for (uint32_t i = 0; i < nest->depth; i++) {
        if (!tj_begin_loop(l, &nest->loops[i], nest->carried))
            return false;
        if (i == shared)
            mark = tj_begin_parallel(l, &nest->loops[i]);
        positions[i] = nest->loops[i].params[0];
        nest->carried = tj_loop_carried(&nest->loops[i]);
    }
    uint32_t count = nest->depth;
    TypedValues shown = nest->shows_carried ? nest->carried : nest->shown;
    for (uint32_t i = 0; i < shown.count; i++)
        positions[count++] = shown.at[i];
    RegionCall body = {.args = {positions, count},
                       .terminator = terminator,
                       .may_omit_yield = true,
                       .num_dimensions = nest->is_affine ? nest->depth : 0,
                       .context = nest};
    if (!tj_read_allocation_scope(l, op, &body, true))
        return false;
    tj_end_parallel(l, mark);
    *yielded = body.yielded;
    return nest->outputs || tj_check_against_results(l, op, body.yielded, "reduced values");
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
