/* Walks a nest's parallel loops down to its tiles, in one of two orders:
 *
 *     for each of the other parallel loops          for each of the other parallel loops
 *       for each block of the depth, in order         for each block of the depth, in order
 *         for each tile's rows                          for each block of the inner loops
 *           for each strip                                for each strip: pack it, perhaps
 *             the tile                                      for each tile of the block
 *
 * The first streams through memory. The second is for products and transposes, which come back to
 * what a strip has brought into the cache. */
#include "lower/kernel/tiles.h"

typedef struct Strips {
    LoopNest *nest;
    const Plan *plan;
    Panels panels;
    uint32_t rows; /* of the present tiles, in the first order */
} Strips;

/* `nest` is a copy, to change at will. */
static void write_strip(const Strips *s, LoopNest nest, const Strip *strip)
{
    if (s->plan->packs)
        tj_pack_panels(&nest, s->plan, &s->panels, strip);
    if (s->plan->inner)
        tj_write_tiles(&nest, s->plan, strip);
    else
        tj_write_tile(&nest, s->plan, strip, s->rows);
}

/* Whole registers, or halves and so on, of which the last moves back to end on the last lane. */
static Strip strip_of(Lowerer *l, uint32_t length, uint32_t lanes)
{
    while (lanes > length)
        lanes /= 2;
    return (Strip){lanes, (length - 1) / lanes + 1, tj_i64(l, length - lanes)};
}

static void write_known_strips(const Strips *s)
{
    const Plan *plan = s->plan;
    Stages stages;
    tj_plan_stages(s->nest, &stages, plan->lane_loop, plan->lanes * plan->pieces, false);
    while (tj_next_stage(&stages)) {
        Strip strip = strip_of(s->nest->l, stages.size, plan->lanes);
        write_strip(s, *s->nest, &strip);
    }
}

static void write_run(const Strips *s, uint32_t lanes, uint32_t count, Value first, Value end)
{
    Lowerer *l = s->nest->l;
    Strip strip = tj_whole_strip(l, lanes, count);
    Walk walk;
    if (!tj_begin_walk(s->nest, &walk, s->plan->lane_loop, first, end,
                       tj_i64(l, (int64_t)lanes * count)))
        return;
    write_strip(s, *s->nest, &strip);
    tj_end_walk(&walk);
}

/* Two vectors that cover the lane loop from `first` on. */
static void write_pair(const Strips *s, uint32_t lanes, Value first)
{
    Lowerer *l = s->nest->l;
    Value length = tj_index_sub(l, s->nest->trips[s->plan->lane_loop], first);
    LoopNest moved = *s->nest;
    tj_move(&moved, s->plan->lane_loop, first);
    write_strip(s, moved, &(Strip){lanes, 2, tj_index_sub(l, length, tj_i64(l, lanes))});
}

static Value remainder_of(Lowerer *l, Value number, uint32_t divisor)
{
    return tj_ir_binary(&l->ir, OP_UREM, number, tj_i64(l, divisor));
}

/* Whole strips, then single vectors, and then a pair for any lanes that fill no vector. */
static void write_long_row(const Strips *s, Value trips)
{
    Lowerer *l = s->nest->l;
    const Plan *plan = s->plan;
    Value zero = tj_i64(l, 0);
    Value odd = remainder_of(l, trips, plan->lanes);
    Value is_odd = tj_index_compare(l, ICMP_NE, odd, zero);
    Value paired = tj_ir_select(&l->ir, is_odd, tj_index_add(l, odd, tj_i64(l, plan->lanes)), zero);
    Value end = tj_index_sub(l, trips, paired);
    Value done = zero;
    if (plan->pieces > 1) {
        done = tj_index_sub(l, end, remainder_of(l, end, plan->lanes * plan->pieces));
        write_run(s, plan->lanes, plan->pieces, zero, done);
    }
    write_run(s, plan->lanes, 1, done, end);
    Guard guard = tj_begin_guard(l, is_odd, NULL, 0);
    write_pair(s, plan->lanes, end);
    tj_end_guard(l, guard);
}

/* For a row of under twice `lanes`, or of any length if that is the plan's. Only a reduction is
 * worth code for every width, and a product with so few columns is seldom packed. */
static void write_unknown_strips(const Strips *s, uint32_t lanes)
{
    Lowerer *l = s->nest->l;
    Value trips = s->nest->trips[s->plan->lane_loop];
    uint32_t least = s->plan->packs ? s->plan->lanes : s->nest->reduced ? 2 : s->plan->lanes / 2;
    if (lanes == 1 || lanes < least) {
        write_run(s, 1, 1, tj_i64(l, 0), trips);
        return;
    }
    Branches branches;
    if (tj_begin_then(l, &branches, tj_index_compare(l, ICMP_SGE, trips, tj_i64(l, lanes)))) {
        if (lanes == s->plan->lanes)
            write_long_row(s, trips);
        else
            write_pair(s, lanes, tj_i64(l, 0));
    }
    if (tj_begin_else(l, &branches))
        write_unknown_strips(s, lanes / 2);
    tj_end_branches(l, &branches);
}

static void write_strips(const Strips *s)
{
    if (tj_known_or(s->nest->l, s->nest->trips[s->plan->lane_loop], 0))
        write_known_strips(s);
    else
        write_unknown_strips(s, s->plan->lanes);
}

/* Inputs that stay put in the loops `inside` are read before them, so that what the body makes of
 * them alone can be hoisted. */
static void read_early(LoopNest *nest, const Plan *plan, LoopSet inside)
{
    for (uint32_t i = 0; i < nest->num_inputs; i++) {
        Array *input = &nest->arrays[i];
        if (!(input->loops & inside) && !plan->prefetches)
            input->scalar = tj_load_lanes(nest, input, nest->at.addresses[i], plan->lane_loop, 1);
    }
}

static void write_row(Strips s)
{
    LoopNest row = *s.nest;
    if (s.rows == 1)
        read_early(&row, s.plan, row.reduced | tj_loop_bit(s.plan->lane_loop));
    s.nest = &row;
    write_strips(&s);
}

static void write_block(Strips *s)
{
    const Plan *plan = s->plan;
    if (plan->inner) {
        Walks blocks;
        tj_begin_blocks(s->nest, &blocks, plan->inner, plan->inner_room,
                        plan->packs ? 1 : plan->rows);
        write_strips(s);
        tj_end_walks(&blocks);
        return;
    }
    Stages rows;
    tj_plan_rows(s->nest, plan, &rows, false);
    while (tj_next_stage(&rows)) {
        s->rows = rows.size;
        write_row(*s);
    }
}

void tj_write_strips(LoopNest *nest, const Plan *plan)
{
    Strips s = {.nest = nest, .plan = plan};
    int lane = plan->lane_loop;
    LoopSet taken = plan->inner | tj_loop_bit(plan->row_loop) | tj_loop_bit(plan->wrapped_loop);
    tj_merge_loops(nest, tj_loops_like(nest, lane) & (tj_loop_bit(lane) - 1) & ~taken, lane);
    if (plan->packs)
        tj_merge_loops(nest, plan->inner & (tj_loop_bit(plan->row_loop) - 1), plan->row_loop);
    if (plan->packs)
        tj_prepare_panels(nest, plan, &s.panels);
    LoopSet outer =
        nest->parallel & ~plan->inner & ~tj_loop_bit(plan->row_loop) & ~tj_loop_bit(lane);
    LoopSet last = tj_loop_bit(tj_last_loop(outer));
    Walks far;
    Walks near;
    Walks depth;
    tj_begin_walks(nest, &far, outer & ~last);
    if (!nest->reduced)
        read_early(nest, plan, ~(outer & ~last));
    tj_begin_walks(nest, &near, last);
    tj_begin_blocks(nest, &depth, plan->deep, plan->depth_room, MAX_SQUARE);
    write_block(&s);
    tj_end_walks(&depth);
    tj_end_walks(&near);
    tj_end_walks(&far);
}
