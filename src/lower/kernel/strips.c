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
static Strip strip_of(uint32_t length, uint32_t lanes)
{
    while (lanes > length)
        lanes /= 2;
    Strip strip = tj_whole_strip(lanes, (length - 1) / lanes + 1);
    strip.firsts[strip.count - 1] = length - lanes;
    return strip;
}

static void write_known_strips(const Strips *s)
{
    const Plan *plan = s->plan;
    Stages stages;
    tj_plan_stages(s->nest, &stages, plan->lane_loop, plan->lanes * plan->pieces, false);
    while (tj_next_stage(&stages)) {
        Strip strip = strip_of(stages.size, plan->lanes);
        write_strip(s, *s->nest, &strip);
    }
}

/* Single vectors, of which the last moves back over lanes that are done. */
static void write_last_vectors(const Strips *s, Value first, Value end)
{
    Lowerer *l = s->nest->l;
    Strip strip = tj_whole_strip(s->plan->lanes, 1);
    Value lanes = tj_i64(l, strip.lanes);
    Walk walk;
    if (!tj_begin_walk(s->nest, &walk, s->plan->lane_loop, first, end, lanes))
        return;
    Value beyond = tj_index_sub(l, tj_index_add(l, walk.position, lanes), end);
    strip.num_done = tj_greatest(l, beyond, tj_i64(l, 0));
    LoopNest moved = *s->nest;
    tj_move(&moved, s->plan->lane_loop, tj_index_sub(l, tj_i64(l, 0), strip.num_done));
    write_strip(s, moved, &strip);
    tj_end_walk(&walk);
}

static void write_run_of_strips(const Strips *s, Strip strip, Value end)
{
    Lowerer *l = s->nest->l;
    Walk walk;
    if (!tj_begin_walk(s->nest, &walk, s->plan->lane_loop, tj_i64(l, 0), end,
                       tj_i64(l, (int64_t)strip.lanes * strip.count)))
        return;
    write_strip(s, *s->nest, &strip);
    tj_end_walk(&walk);
}

static void write_unknown_strips(const Strips *s)
{
    Lowerer *l = s->nest->l;
    const Plan *plan = s->plan;
    Value trips = s->nest->trips[plan->lane_loop];
    Value width = tj_i64(l, (int64_t)plan->lanes * plan->pieces);
    Branches branches;
    if (tj_begin_then(l, &branches, tj_index_compare(l, ICMP_SGE, trips, tj_i64(l, plan->lanes)))) {
        Value done = tj_index_sub(l, trips, tj_ir_binary(&l->ir, OP_UREM, trips, width));
        write_run_of_strips(s, tj_whole_strip(plan->lanes, plan->pieces), done);
        write_last_vectors(s, done, trips);
    }
    if (tj_begin_else(l, &branches))
        write_run_of_strips(s, tj_whole_strip(1, 1), trips);
    tj_end_branches(l, &branches);
}

static void write_strips(const Strips *s)
{
    bool is_known = tj_known_or(s->nest->l, s->nest->trips[s->plan->lane_loop], 0);
    (is_known ? write_known_strips : write_unknown_strips)(s);
}

/* Inputs that stay put along one row are read before it, so that what the body makes of them alone
 * can be hoisted. */
static void write_row(Strips s)
{
    LoopNest row = *s.nest;
    LoopSet inside = row.reduced | tj_loop_bit(s.plan->lane_loop);
    for (uint32_t i = 0; s.rows == 1 && i < row.num_inputs; i++) {
        Array *input = &row.arrays[i];
        if (!(input->loops & inside))
            input->scalar = tj_load_lanes(&row, input, row.at.addresses[i], s.plan->lane_loop, 1);
    }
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
    tj_plan_rows(s->nest, plan, &rows);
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
        tj_prepare_panels(nest, plan, &s.panels);
    Walks outer;
    Walks depth;
    tj_begin_walks(nest, &outer,
                   nest->parallel & ~plan->inner & ~tj_loop_bit(plan->row_loop) &
                       ~tj_loop_bit(lane));
    tj_begin_blocks(nest, &depth, plan->deep, plan->depth_room, MAX_SQUARE);
    write_block(&s);
    tj_end_walks(&depth);
    tj_end_walks(&outer);
}
