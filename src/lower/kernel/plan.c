/* Chooses the tile and the blocks, from a nest's strides, its trips and the cost of its body. */
#include "lower/kernel/lanes.h"

enum {
    SHARED_COST = 6, /* from here on a body may have work that rows can share */
    USUAL_PIECES = 4,
    SMALL_SUMS = 4,
    MANY_ROWS = 32,
    /* The rows of a product whose inputs, for a block of the depth, stay in the second cache. */
    BLOCK_ROWS = 270,
    /* Rows that are read or written side by side: few enough streams to be prefetched. */
    STREAMS = 16,
};

static bool is_known(const LoopNest *nest, int loop)
{
    return tj_known_or(nest->l, nest->trips[loop], 0);
}

/* The last that fills a tile, or else the longest. */
static int choose_row_loop(const LoopNest *nest, LoopSet loops)
{
    int best = NO_LOOP;
    double most = 0;
    FOR_EACH_LOOP (loop, loops) {
        double trips = at_most(tj_count_trips(nest, tj_loop_bit(loop)), USUAL_PIECES);
        if (trips >= most) {
            best = loop;
            most = trips;
        }
    }
    return best;
}

static uint32_t pieces_within(const LoopNest *nest, const Plan *plan, uint32_t most)
{
    double trips = tj_count_trips(nest, tj_loop_bit(plan->lane_loop));
    return (uint32_t)at_most(most, (trips - 1) / plan->lanes + 1);
}

/* With sixteen registers, the CPU's tile leaves none for a product that is not fused into its sum.
 * The usual number of sums is then nearly as fast as one row more, and better if it fits exactly.
 */
static void plan_product_tile(const LoopNest *nest, Plan *plan)
{
    const Cpu *cpu = cpu_of(nest);
    plan->rows = cpu->tile_rows;
    plan->pieces = cpu->tile_vectors;
    plan->steps = 2;
    if (nest->body->cost <= 1 || cpu->num_registers[CLASS_VECTOR] > 2 * USUAL_SUMS)
        return;
    uint32_t most = USUAL_SUMS / plan->pieces;
    int64_t trips = tj_known_or(nest->l, nest->trips[plan->row_loop], INT64_MAX);
    most += plan->packs && (trips > MANY_ROWS || trips % most);
    plan->rows = plan->rows < most ? plan->rows : most;
}

static void plan_packed(const LoopNest *nest, Plan *plan)
{
    plan->packs = plan->halves_rows = true;
    plan->inner = tj_product_rows(nest, plan->lane_loop);
    plan->row_loop = choose_row_loop(nest, plan->inner);
    plan_product_tile(nest, plan);
    plan->inner_room = BLOCK_ROWS;
    plan->deep = nest->reduced;
    plan->depth_room = PANEL_BYTES / (plan->lanes * plan->pieces * tj_widest_bytes(nest));
    int64_t trips = tj_known_or(nest->l, nest->trips[plan->lane_loop], 1);
    if (trips % ((int64_t)plan->lanes * plan->pieces))
        plan->wrapped_loop = tj_wrapped_loop(nest, plan->lane_loop);
}

/* A long walk down the columns of a large matrix would defeat the prefetcher. Several loops of
 * unknown length are more likely a window. */
static void block_depth(const LoopNest *nest, Plan *plan)
{
    LoopSet first = tj_loop_bit(tj_first_loop(nest->reduced));
    double trips = tj_count_trips(nest, tj_loop_bit(plan->lane_loop));
    double bytes = tj_count_trips(nest, nest->reduced) * trips * tj_widest_bytes(nest);

    if (tj_count_trips(nest, first) > STREAMS &&
        (first == nest->reduced || is_known(nest, tj_first_loop(first))) &&
        (!is_known(nest, plan->lane_loop) ||
         (bytes > PANEL_BYTES && trips > plan->lanes * plan->pieces))) {
        plan->deep = first;
        plan->depth_room = STREAMS;
    }
}

/* Whether an input, such as a bias, is the same in each row. */
static bool rows_share_input(const LoopNest *nest, int lane, int row)
{
    for (uint32_t i = 0; i < nest->num_inputs; i++)
        if ((nest->arrays[i].loops & (tj_loop_bit(lane) | tj_loop_bit(row))) == tj_loop_bit(lane))
            return row != NO_LOOP;
    return false;
}

/* Whether a window moves along the lanes. */
static bool slides_along(const LoopNest *nest, int lane)
{
    for (uint32_t i = 0; i < nest->num_inputs; i++)
        if (nest->arrays[i].loops & tj_loop_bit(lane) &&
            tj_layout(nest, &nest->arrays[i], tj_last_loop(nest->reduced)) == RUN)
            return true;
    return false;
}

/* A second vector hides the latency of the sum, but at unknown strides its offsets take too many
 * registers. */
static void plan_gathering(const LoopNest *nest, Plan *plan, double shared_rows)
{
    int lane = plan->lane_loop;
    int crossing = tj_first_crossing(nest, lane);
    plan->rows = (uint32_t)at_most(shared_rows, USUAL_PIECES);
    if (crossing == NO_LOOP)
        return;
    plan->steps = plan->square = tj_square_side(tj_widest_bytes(nest));
    if (plan->rows == 1 && !tj_is_small_nest(nest) && is_known(nest, lane) &&
        is_known(nest, crossing) && plan->lanes < STREAMS)
        plan->pieces = 2;
}

/* As many vectors as there may be sums, unless rows can share what they load, or are short. */
static void plan_sums(const LoopNest *nest, Plan *plan, bool has_rows)
{
    int lane = plan->lane_loop;
    bool is_small = tj_is_small_nest(nest);
    uint32_t sums = (is_small ? SMALL_SUMS : USUAL_SUMS) / (nest->num_arrays - nest->num_inputs);
    uint32_t most = sums;
    if (has_rows && rows_share_input(nest, lane, plan->row_loop))
        most = is_small ? 2 : USUAL_PIECES;
    if (has_rows && !is_known(nest, lane) && slides_along(nest, lane))
        most = 2;
    plan->pieces = pieces_within(nest, plan, most < sums ? most : sums);
    plan->rows = sums / plan->pieces;
    plan->steps = is_small ? 1 : 2;
}

static void plan_reduction(const LoopNest *nest, Plan *plan, bool has_few_rows)
{
    int lane = plan->lane_loop;
    LoopSet shared = tj_product_rows(nest, lane);
    plan->row_loop = choose_row_loop(nest, shared ? shared : nest->parallel & ~tj_loop_bit(lane));
    double rows = has_few_rows ? 2 : tj_count_trips(nest, tj_loop_bit(plan->row_loop));
    if (tj_has_layout(nest, lane, SCATTERED)) {
        plan_gathering(nest, plan, shared ? rows : 1);
        return;
    }
    if (shared && rows > 2 && !tj_is_small_nest(nest))
        plan_product_tile(nest, plan);
    else
        plan_sums(nest, plan, rows > 1);
    block_depth(nest, plan);
}

/* Whether each store of most rows would touch two cache lines, which costs a light body more than
 * narrower vectors do. */
static bool splits_lines(const LoopNest *nest, const Plan *plan, int row)
{
    const Array *output = &nest->arrays[nest->num_inputs];
    return plan->lanes * output->element->size_bytes == LINE_BYTES &&
           tj_known_or(nest->l, output->strides[row], 0) % (LINE_BYTES / 2);
}

static void plan_map(const LoopNest *nest, Plan *plan)
{
    int lane = plan->lane_loop;
    int crossing = tj_first_crossing(nest, lane);
    int row = tj_last_loop(nest->parallel & ~tj_loop_bit(lane));
    if (crossing != NO_LOOP) {
        plan->row_loop = crossing;
        plan->rows = plan->square = tj_square_side(tj_widest_bytes(nest));
        plan->pieces = tj_is_small_nest(nest) ? 1 : 2;
        plan->inner = tj_loop_bit(crossing);
        plan->inner_room = STREAMS;
    } else if (tj_has_layout(nest, lane, SCATTERED) || tj_is_small_nest(nest)) {
        plan->pieces = 1;
    } else if (nest->body->cost >= SHARED_COST && rows_share_input(nest, lane, row)) {
        plan->row_loop = row;
        plan->rows = USUAL_PIECES;
    } else {
        plan->pieces = nest->body->has_indices ? 2 : USUAL_PIECES;
        plan->lanes /= rows_share_input(nest, lane, row) && splits_lines(nest, plan, row) ? 2 : 1;
    }
}

/* Folding pays only where the best parallel loop would gather, or would leave most lanes idle. */
static bool plan_fold(const LoopNest *nest, Plan *plan, bool may_pack)
{
    int lane = plan->lane_loop;
    if (!nest->body->is_order_free || nest->num_arrays != nest->num_inputs + 1 ||
        !nest->l->module->platform.vector_bytes)
        return false;
    if (lane != NO_LOOP &&
        ((may_pack && tj_should_pack(nest, lane)) ||
         (!tj_has_layout(nest, lane, SCATTERED) &&
          2 * tj_count_trips(nest, tj_loop_bit(lane)) > tj_count_lanes(nest, lane))))
        return false;
    int best = NO_LOOP;
    FOR_EACH_LOOP (loop, nest->reduced)
        if (!tj_has_layout(nest, loop, SCATTERED) &&
            tj_count_trips(nest, tj_loop_bit(loop)) >= 2 * tj_count_lanes(nest, loop))
            best = loop;
    if (best == NO_LOOP)
        return false;
    plan->folds = true;
    plan->lane_loop = best;
    plan->lanes = tj_count_lanes(nest, best);
    double vectors = tj_count_trips(nest, tj_loop_bit(best)) / plan->lanes;
    /* More partial results hide more latency, but each must be folded in. */
    while (!is_heavy(nest) && !tj_is_small_nest(nest) && plan->pieces < USUAL_PIECES &&
           vectors >= 4.0 * plan->pieces)
        plan->pieces *= 2;
    return true;
}

bool tj_plan_product_block(const LoopNest *nest, Plan *plan)
{
    int lane = tj_last_loop(nest->parallel);
    uint32_t packed = !(nest->arrays[0].loops & tj_loop_bit(lane));
    const Array *spread = &nest->arrays[!packed];
    if (lane == NO_LOOP || spread->loops & tj_loop_bit(lane) ||
        tj_layout(nest, &nest->arrays[packed], lane) != RUN)
        return false;
    int row = choose_row_loop(nest, nest->parallel & ~nest->arrays[packed].loops);
    uint32_t lanes = nest->l->module->platform.vector_bytes / tj_widest_bytes(nest);
    TileShape tile =
        tj_choose_tile(nest->l, nest->body, tj_count_trips(nest, tj_loop_bit(row)),
                       tj_count_trips(nest, tj_loop_bit(lane)) / lanes,
                       row == NO_LOOP ? 0 : tj_known_or(nest->l, spread->strides[row], DYNAMIC));
    *plan = (Plan){.lane_loop = lane,
                   .row_loop = row,
                   .lanes = lanes,
                   .pieces = tile.pieces,
                   .rows = tile.rows,
                   .steps = 2,
                   .halves_rows = true,
                   .prefetches = nest->num_inputs > 2,
                   .wrapped_loop = NO_LOOP};
    return true;
}

bool tj_plan(const LoopNest *nest, bool may_pack, Plan *plan)
{
    if (nest->body->is_scalar)
        return false;
    for (uint32_t i = 0; i < nest->num_arrays; i++)
        if (!tj_has_vectors_of(nest->arrays[i].element))
            return false;
    *plan = (Plan){.lane_loop = tj_choose_lane_loop(nest),
                   .row_loop = NO_LOOP,
                   .wrapped_loop = NO_LOOP,
                   .pieces = 1,
                   .rows = 1,
                   .steps = 1};
    if (plan_fold(nest, plan, may_pack))
        return true;
    if (plan->lane_loop == NO_LOOP)
        return false;
    plan->lanes = tj_count_lanes(nest, plan->lane_loop);
    if (may_pack && tj_should_pack(nest, plan->lane_loop))
        plan_packed(nest, plan);
    else if (nest->reduced && !is_heavy(nest))
        plan_reduction(nest, plan, !may_pack);
    else if (!is_heavy(nest))
        plan_map(nest, plan);
    if (plan->rows == 1 && !plan->inner)
        plan->row_loop = NO_LOOP;
    return true;
}
