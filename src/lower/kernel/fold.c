/* The scheme for a reduction whose order is free, and whose inputs lie along it. Each lane has a
 * partial result, and they are *folded* into the output at the end. */
#include "lower/floats/formula.h"
#include "lower/kernel/tiles.h"

/* Whether taking an operand twice would change the result. */
static bool counts_repeats(Combiner fold)
{
    return fold == COMBINE_ADDF || fold == COMBINE_ADDI || fold == COMBINE_MULF ||
           fold == COMBINE_MULI || fold == COMBINE_XOR;
}

/* Where the output itself will do, it is better than an infinity or a NaN, which flags may forbid.
 */
static TypedValue start_of(Lowerer *l, Combiner fold, TypedValue old)
{
    if (!counts_repeats(fold))
        return old;
    return fold == COMBINE_ADDF ? tj_float_const(l, old.type, -0.0)
                                : tj_combiner_identity(l, fold, old.type);
}

/* Less than a vector is left, so one moves back over lanes that are done. */
static void write_tail(LoopNest *nest, const Plan *plan, Value done)
{
    Lowerer *l = nest->l;
    Strip strip = tj_whole_strip(l, plan->lanes, 1);
    Value trips = nest->trips[plan->lane_loop];
    Value lanes = tj_i64(l, plan->lanes);
    Walk once;
    if (!tj_begin_walk(nest, &once, plan->lane_loop, done, trips, lanes))
        return;
    Point at = nest->at;
    Value back = tj_index_sub(l, tj_index_sub(l, trips, lanes), done);
    tj_move(nest, plan->lane_loop, back);
    TypedValue old = nest->sums.at[0];
    tj_write_step(nest, plan, &strip);
    TypedValue *sums = tj_arena_copy(&l->local, nest->sums.at, nest->sums.count * sizeof *sums);
    TypeRef mask = tj_row_type(l, l->i1, plan->lanes);
    if (!tj_failed(l->diag) && counts_repeats(nest->body->fold)) {
        sums[0] =
            choose(l, tj_prefix_mask(l, mask, tj_index_sub(l, tj_i64(l, 0), back)), old, sums[0]);
        nest->sums.at = sums;
    }
    nest->at = at;
    tj_end_walk(&once);
}

static void write_lane_loop(LoopNest *nest, const Plan *plan)
{
    uint32_t width = plan->lanes * plan->pieces;
    int64_t rest = tj_known_or(nest->l, nest->trips[plan->lane_loop], plan->lanes) % width;
    Stages stages = {.nest = nest,
                     .loop = plan->lane_loop,
                     .sizes = {width, (uint32_t)(rest - rest % plan->lanes)},
                     .done = tj_i64(nest->l, 0)};
    while (tj_next_stage(&stages)) {
        Strip strip = tj_whole_strip(nest->l, plan->lanes, stages.size / plan->lanes);
        tj_write_step(nest, plan, &strip);
    }
    write_tail(nest, plan, stages.done);
}

static void write_output(LoopNest *nest, const Plan *plan)
{
    Lowerer *l = nest->l;
    Combiner fold = nest->body->fold;
    Address home = nest->at.addresses[nest->num_inputs];
    TypedValue old = tj_load(l, nest->arrays[nest->num_inputs].element, home.base, home.offset, 0);
    TypedValue sums[MAX_PIECES] = {tj_spread(l, start_of(l, fold, old), plan->lanes)};
    for (uint32_t i = 1; i < plan->pieces; i++)
        sums[i] = sums[0];
    nest->sums = (TypedValues){sums, plan->pieces};
    Walks outer;
    tj_begin_walks(nest, &outer, nest->reduced & ~tj_loop_bit(plan->lane_loop));
    write_lane_loop(nest, plan);
    tj_end_walks(&outer);
    memmove(sums, nest->sums.at, plan->pieces * sizeof *sums);
    nest->sums = (TypedValues){0};
    for (uint32_t half = plan->pieces / 2; half; half /= 2)
        for (uint32_t i = 0; i < half && !tj_failed(l->diag); i++)
            sums[i] = tj_apply_combiner(l, fold, sums[i], sums[i + half]);
    if (tj_failed(l->diag))
        return;
    TypedValue result =
        tj_reduce(l, fold, counts_repeats(fold) ? &old : NULL, sums[0], REDUCE_IN_ANY_ORDER);
    tj_store(l, result, home.base, home.offset, 0);
}

void tj_write_fold(LoopNest *nest, const Plan *plan)
{
    int lane = plan->lane_loop;
    tj_merge_loops(nest, nest->reduced & (tj_loop_bit(lane) - 1), lane);
    Walks outer;
    tj_begin_walks(nest, &outer, nest->parallel);
    write_output(nest, plan);
    tj_end_walks(&outer);
}
