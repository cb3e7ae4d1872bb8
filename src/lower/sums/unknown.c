/* A product whose width is not known has one kernel for all sizes, with small blocks. If it turns
 * out to be large, its columns are first taken in panels of a fixed width, as far as those go. */
#include "lower/kernel/threads.h"
#include "lower/sums/sum.h"

enum { MIN_ROWS = 48, MIN_DEPTH = 256 };

static Value has_at_least(const Sum *sum, LoopSet loops, int64_t count)
{
    Lowerer *l = sum->l;
    Value product = tj_i64(l, 1);
    FOR_EACH_LOOP (loop, loops)
        product = tj_index_mul(l, product, tj_least(l, sum->trips[loop], tj_i64(l, count)));
    return tj_index_compare(l, ICMP_SGE, product, tj_i64(l, count));
}

/* The op's own loop that is the sum's lane loop; or -1. */
static int find_lane_loop(const Sum *sum, const Roles *roles, const Structured *s)
{
    for (uint32_t loop = 0; loop < s->num_loops; loop++)
        if (s->trips[loop] == sum->trips[roles->lane] &&
            tj_known_or(sum->l, s->operands[s->num_inputs].strides[loop], 0) == 1)
            return (int)loop;
    return -1;
}

static bool suits(const Sum *sum, const Roles *roles)
{
    const Access *packed = &sum->operands[roles->packed];
    return roles->columns == tj_loop_bit(roles->lane) && !tj_are_known(sum, roles->columns) &&
           __builtin_popcount(sum->depth) == 1 && __builtin_popcount(roles->rows) <= 2 &&
           sum->num_loops < MAX_LOOPS &&
           (tj_stride_of(sum, packed, roles->lane) == 1 ||
            tj_stride_of(sum, packed, tj_last_loop(sum->depth)) == 1);
}

void tj_emit_wide_part(Sum *sum, Structured *s)
{
    Lowerer *l = sum->l;
    Roles roles;
    LoopNest nest;
    int own =
        tj_find_roles(sum, &roles) && suits(sum, &roles) ? find_lane_loop(sum, &roles, s) : -1;
    if (own < 0 || !tj_open_nest(l, s, &nest))
        return;
    Value is_large = tj_both(l, has_at_least(sum, roles.rows, MIN_ROWS),
                             has_at_least(sum, sum->depth, MIN_DEPTH));
    if (!tj_known_or(l, is_large, true))
        return;
    int64_t width = MIN_PANEL_LINES * LINE_BYTES / tj_bytes_of(tj_sums_of(sum));
    Value all = sum->trips[roles.lane];
    Value whole = tj_ir_binary(&l->ir, OP_AND, all, tj_i64(l, -width));
    is_large = tj_both(l, is_large, tj_is_independent(&nest, s->may_overlap));
    Value taken = sum->trips[roles.lane] = tj_ir_select(&l->ir, is_large, whole, tj_i64(l, 0));
    tj_split_loop(sum, roles.lane, width);
    sum->has_depth = true;
    Blocking blocking;
    if (!tj_choose_blocks(sum, &blocking) || !blocking.roles.columns)
        return;
    Guard has_any = tj_begin_guard(l, tj_index_compare(l, ICMP_NE, taken, tj_i64(l, 0)), NULL, 0);
    tj_emit_in_blocks(sum, &blocking);
    tj_end_guard(l, has_any);
    if (tj_move_op(l, s, (uint32_t)own, taken))
        *s = tj_with_trips(l, *s, (uint32_t)own, tj_index_sub(l, all, taken));
}
