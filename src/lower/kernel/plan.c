/* Chooses how to tile a nest, from its strides, its trips and the cost of its body. Costs are
 * roughly in instructions. A small op gets a small tile, since compiling it costs more than it. */
#include "lower/kernel/tiles.h"
#include "target/cpu.h"

enum {
    GUESSED_TRIPS = 64,
    SMALL_ITERATIONS = 2048,
    LIGHT_COST = 12, /* a body above it is too long to write out many times */
    SHARED_COST = 6, /* from here on it may have work that rows can share */
    USUAL_PIECES = 4,
    USUAL_SUMS = 8, /* hide the latency of additions, and leave registers for inputs */
    SMALL_SUMS = 4,

    MANY_ROWS = 32,
    MAX_PACKED_INPUTS = 4,
    /* The rows of a product whose inputs, for a block of the depth, fill half the second cache. */
    BLOCK_ROWS = 270,
    /* Rows that are read or written side by side: few enough streams to be prefetched. */
    STREAMS = 16,
};

Layout tj_layout(const LoopNest *nest, const Array *array, int loop)
{
    int64_t bytes = (int64_t)array->element->size_bytes;
    if (!(array->loops & tj_loop_bit(loop)))
        return SAME;
    int64_t stride = array->lane_offsets ? 0 : tj_known_or(nest->l, array->strides[loop], 0);
    if (stride == bytes)
        return RUN;
    return stride == -bytes ? REVERSED : stride == 2 * bytes ? ALTERNATE : SCATTERED;
}

static double count_trips(const LoopNest *nest, LoopSet loops)
{
    double count = 1;
    FOR_EACH_LOOP (loop, loops)
        count *= (double)tj_known_or(nest->l, nest->trips[loop], GUESSED_TRIPS);
    return count;
}

static double at_most(double a, double b)
{
    return a < b ? a : b;
}

static const Cpu *cpu_of(const LoopNest *nest)
{
    return tj_cpu_of_templates(nest->l->module->cpu);
}

static bool is_small(const LoopNest *nest)
{
    FOR_EACH_LOOP (loop, nest->parallel | nest->reduced)
        if (!tj_known_or(nest->l, nest->trips[loop], 0))
            return false;
    return count_trips(nest, nest->parallel | nest->reduced) < SMALL_ITERATIONS;
}

static bool is_heavy(const LoopNest *nest)
{
    return nest->body->cost > LIGHT_COST;
}

static uint32_t widest_bytes(const LoopNest *nest)
{
    uint64_t widest = 1;
    for (const Array *array = nest->arrays; array < nest->arrays + nest->num_arrays; array++)
        if (array->element->size_bytes > widest)
            widest = array->element->size_bytes;
    return (uint32_t)widest;
}

static bool has_layout(const LoopNest *nest, int loop, Layout layout)
{
    for (uint32_t i = 0; i < nest->num_arrays; i++)
        if (tj_layout(nest, &nest->arrays[i], loop) == layout)
            return true;
    return false;
}

/* Gathers and indices are written out lane by lane, so narrow elements get no more lanes then. */
static uint32_t count_lanes(const LoopNest *nest, int loop)
{
    uint32_t bytes = widest_bytes(nest);
    if (bytes < 4 &&
        (nest->body->has_indices || is_heavy(nest) || has_layout(nest, loop, SCATTERED)))
        bytes = 4;
    return nest->l->module->platform.vector_bytes / bytes;
}

/* The parallel loops along which all that the lane loop loads serves again, if it is a product. */
static LoopSet rows_of(const LoopNest *nest, int lane)
{
    LoopSet moving = 0;
    for (uint32_t i = 0; i < nest->num_inputs; i++)
        if (nest->arrays[i].loops & tj_loop_bit(lane))
            moving |= nest->arrays[i].loops;
    bool is_product = moving & nest->reduced && !is_heavy(nest) && !nest->body->has_indices &&
                      nest->num_arrays == nest->num_inputs + 1 &&
                      nest->num_inputs <= MAX_PACKED_INPUTS;
    return is_product ? nest->parallel & ~moving : 0;
}

/* The loop, among `loops`, along which an input lies that the lane loop would gather. */
static int crossing_loop(const LoopNest *nest, const Array *input, int lane, LoopSet loops)
{
    if (tj_layout(nest, input, lane) != SCATTERED || is_heavy(nest))
        return NO_LOOP;
    FOR_EACH_LOOP (loop, loops)
        if (tj_layout(nest, input, loop) == RUN &&
            count_trips(nest, tj_loop_bit(loop)) >= MAX_SQUARE)
            return loop;
    return NO_LOOP;
}

/* Steps along the last reduced loop keep the order of the sums. */
static LoopSet may_cross(const LoopNest *nest)
{
    return nest->reduced ? tj_loop_bit(tj_last_loop(nest->reduced)) : nest->parallel;
}

static int first_crossing(const LoopNest *nest, int lane)
{
    for (uint32_t i = 0; i < nest->num_inputs; i++) {
        int loop = crossing_loop(nest, &nest->arrays[i], lane, may_cross(nest));
        if (loop != NO_LOOP)
            return loop;
    }
    return NO_LOOP;
}

static int wrapped_loop(const LoopNest *nest, int lane)
{
    int loop = tj_last_loop(tj_loops_like(nest, lane) & (tj_loop_bit(lane) - 1));
    const Value *strides = nest->arrays[nest->num_inputs].strides;
    return loop != NO_LOOP &&
                   tj_carries_on(nest->l, strides[loop], strides[lane], nest->trips[lane]) != NEVER
               ? loop
               : NO_LOOP;
}

/* Whether copies of the inputs would pay: not for a few rows, nor if they lie well as they are. */
static bool should_pack(const LoopNest *nest, int lane)
{
    double rows = rows_of(nest, lane) ? count_trips(nest, rows_of(nest, lane)) : 0;
    bool is_irregular = has_layout(nest, lane, SCATTERED) || has_layout(nest, lane, ALTERNATE);
    if (is_small(nest) || 2 * rows <= cpu_of(nest)->tile_rows)
        return false;
    if (is_irregular || wrapped_loop(nest, lane) != NO_LOOP)
        return true;
    double bytes = count_trips(nest, nest->reduced | tj_loop_bit(lane)) * widest_bytes(nest);
    bool is_known = tj_known_or(nest->l, nest->trips[lane], 0) &&
                    tj_known_or(nest->l, nest->trips[tj_last_loop(nest->reduced)], 0);
    return rows > cpu_of(nest)->tile_rows && (!is_known || bytes > PANEL_BYTES);
}

static double access_cost(const LoopNest *nest, uint32_t index, int lane, double lanes)
{
    const Array *array = &nest->arrays[index];
    bool is_input = index < nest->num_inputs;
    switch (tj_layout(nest, array, lane)) {
    case SAME: return 0.5;
    case RUN: return 1;
    case REVERSED: return 2;
    case ALTERNATE: return is_input ? 4 : 3 * lanes;
    default:
        if (is_input && crossing_loop(nest, array, lane, may_cross(nest)) != NO_LOOP)
            return 5;
        return (is_input ? 2 : 3) * lanes;
    }
}

/* For each iteration, with vectors along this loop. */
static double cost_along(const LoopNest *nest, int lane)
{
    enum { DEEP_BLOCK = 256 };
    bool packs = should_pack(nest, lane);
    double trips =
        count_trips(nest, tj_loop_bit(lane) | (packs ? tj_loop_bit(wrapped_loop(nest, lane)) : 0));
    double lanes = count_lanes(nest, lane);
    while (lanes > trips)
        lanes /= 2;
    double cost = nest->body->cost + 1;
    for (uint32_t i = 0; i < nest->num_arrays; i++) {
        double uses = i >= nest->num_inputs ? count_trips(nest, nest->reduced)
                      : packs               ? count_trips(nest, rows_of(nest, lane))
                                            : 1;
        cost += access_cost(nest, i, lane, lanes) / at_most(uses, DEEP_BLOCK);
    }
    double spare = trips < 1e9 ? (double)(-(int64_t)trips & ((int64_t)lanes - 1)) : 0;
    return cost * (trips + spare) / trips / lanes;
}

/* The loop along which the outputs lie gives way only to a much better one. */
static int choose_lane_loop(const LoopNest *nest)
{
    int last = tj_last_loop(nest->parallel);
    if (nest->parallel == tj_loop_bit(last))
        return last;
    int best = last;
    double least = 0.7 * cost_along(nest, last);
    FOR_EACH_LOOP (loop, nest->parallel & ~tj_loop_bit(last)) {
        double cost = cost_along(nest, loop);
        if (cost < least) {
            best = loop;
            least = cost;
        }
    }
    return best;
}

/* The last that fills a tile, or else the longest. */
static int choose_row_loop(const LoopNest *nest, LoopSet loops)
{
    int best = NO_LOOP;
    double most = 0;
    FOR_EACH_LOOP (loop, loops) {
        double trips = at_most(count_trips(nest, tj_loop_bit(loop)), USUAL_PIECES);
        if (trips >= most) {
            best = loop;
            most = trips;
        }
    }
    return best;
}

static uint32_t pieces_within(const LoopNest *nest, const Plan *plan, uint32_t most)
{
    double trips = count_trips(nest, tj_loop_bit(plan->lane_loop));
    return (uint32_t)at_most(most, (trips - 1) / plan->lanes + 1);
}

/* With sixteen registers, the CPU's tile leaves none for a product that is not fused into its sum.
 * Two steps of one row fewer again are nearly as fast, and leave fewer rows over. */
static void plan_product_tile(const LoopNest *nest, Plan *plan)
{
    const Cpu *cpu = cpu_of(nest);
    plan->rows = cpu->tile_rows;
    plan->pieces = cpu->tile_vectors;
    if (nest->body->cost > 1 && cpu->num_registers[CLASS_VECTOR] <= 2 * USUAL_SUMS) {
        bool has_many_rows = plan->packs && count_trips(nest, tj_loop_bit(plan->row_loop)) > MANY_ROWS;
        uint32_t most = USUAL_SUMS / plan->pieces + has_many_rows;
        plan->rows = plan->rows < most ? plan->rows : most;
    }
    plan->steps = plan->rows * plan->pieces > USUAL_SUMS ? 1 : 2;
}

static void plan_packed(const LoopNest *nest, Plan *plan)
{
    plan->packs = true;
    plan->inner = rows_of(nest, plan->lane_loop);
    plan->row_loop = choose_row_loop(nest, plan->inner);
    plan_product_tile(nest, plan);
    plan->inner_room = BLOCK_ROWS;
    plan->deep = nest->reduced;
    plan->depth_room = PANEL_BYTES / (plan->lanes * plan->pieces * widest_bytes(nest));
    int64_t trips = tj_known_or(nest->l, nest->trips[plan->lane_loop], 1);
    if (trips % ((int64_t)plan->lanes * plan->pieces))
        plan->wrapped_loop = wrapped_loop(nest, plan->lane_loop);
}

/* A long walk down the columns of a large matrix would defeat the prefetcher. */
static void block_depth(const LoopNest *nest, Plan *plan)
{
    LoopSet first = tj_loop_bit(tj_first_loop(nest->reduced));
    double trips = count_trips(nest, tj_loop_bit(plan->lane_loop));
    double bytes = count_trips(nest, nest->reduced) * trips * widest_bytes(nest);
    bool is_known = tj_known_or(nest->l, nest->trips[plan->lane_loop], 0);
    if (count_trips(nest, first) > STREAMS &&
        (first == nest->reduced || tj_known_or(nest->l, nest->trips[tj_first_loop(first)], 0)) &&
        (!is_known || (bytes > PANEL_BYTES && trips > plan->lanes * plan->pieces))) {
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

static void plan_reduction(const LoopNest *nest, Plan *plan, bool has_few_rows)
{
    int lane = plan->lane_loop;
    LoopSet shared = rows_of(nest, lane);
    uint32_t sums = is_small(nest) ? SMALL_SUMS : USUAL_SUMS;
    sums /= nest->num_arrays - nest->num_inputs;
    plan->row_loop = choose_row_loop(nest, shared ? shared : nest->parallel & ~tj_loop_bit(lane));
    double rows = has_few_rows ? 2 : count_trips(nest, tj_loop_bit(plan->row_loop));
    if (has_layout(nest, lane, SCATTERED)) {
        if (first_crossing(nest, lane) != NO_LOOP)
            plan->steps = plan->square = tj_square_side(widest_bytes(nest));
        plan->rows = shared ? (uint32_t)at_most(rows, USUAL_PIECES) : 1;
        if (plan->square && plan->rows == 1 && !is_small(nest) &&
            tj_known_or(nest->l, nest->trips[lane], 0) &&
            tj_known_or(nest->l, nest->trips[tj_last_loop(nest->reduced)], 0))
            plan->pieces = 2;
        return;
    }
    if (shared && rows > 2 && !is_small(nest)) {
        plan_product_tile(nest, plan);
    } else {
        bool shares = rows > 1 && rows_share_input(nest, lane, plan->row_loop);
        uint32_t most = !shares ? sums : is_small(nest) ? 2 : USUAL_PIECES;
        /* The rows of an image may well be short. */
        if (!tj_known_or(nest->l, nest->trips[lane], 0) && rows > 1 && slides_along(nest, lane))
            most = 2;
        plan->pieces = pieces_within(nest, plan, most < sums ? most : sums);
        plan->rows = sums / plan->pieces;
        plan->steps = is_small(nest) ? 1 : 2;
    }
    block_depth(nest, plan);
}

static void plan_map(const LoopNest *nest, Plan *plan)
{
    int lane = plan->lane_loop;
    int crossing = first_crossing(nest, lane);
    int row = tj_last_loop(nest->parallel & ~tj_loop_bit(lane));
    if (crossing != NO_LOOP) {
        plan->row_loop = crossing;
        plan->rows = plan->square = tj_square_side(widest_bytes(nest));
        plan->pieces = is_small(nest) ? 1 : 2;
        plan->inner = tj_loop_bit(crossing);
        plan->inner_room = STREAMS;
    } else if (has_layout(nest, lane, SCATTERED) || is_small(nest)) {
        plan->pieces = 1;
    } else if (nest->body->cost >= SHARED_COST && rows_share_input(nest, lane, row)) {
        plan->row_loop = row;
        plan->rows = USUAL_PIECES;
    } else {
        plan->pieces = nest->body->has_indices ? 2 : USUAL_PIECES;
    }
}

/* Folding pays only where the best parallel loop would gather, or would leave most lanes idle. */
static bool plan_fold(const LoopNest *nest, Plan *plan, bool may_pack)
{
    int lane = plan->lane_loop;
    if (!nest->body->is_order_free || nest->num_arrays != nest->num_inputs + 1)
        return false;
    if (lane != NO_LOOP && ((may_pack && should_pack(nest, lane)) ||
                            (!has_layout(nest, lane, SCATTERED) &&
                             2 * count_trips(nest, tj_loop_bit(lane)) > count_lanes(nest, lane))))
        return false;
    int best = NO_LOOP;
    FOR_EACH_LOOP (loop, nest->reduced)
        if (!has_layout(nest, loop, SCATTERED) &&
            count_trips(nest, tj_loop_bit(loop)) >= 2 * count_lanes(nest, loop))
            best = loop;
    if (best == NO_LOOP)
        return false;
    plan->folds = true;
    plan->lane_loop = best;
    plan->lanes = count_lanes(nest, best);
    double vectors = count_trips(nest, tj_loop_bit(best)) / plan->lanes;
    /* More partial results hide more latency, but each must be folded in. */
    while (!is_heavy(nest) && !is_small(nest) && plan->pieces < USUAL_PIECES &&
           vectors >= 4.0 * plan->pieces)
        plan->pieces *= 2;
    return true;
}

bool tj_plan(const LoopNest *nest, bool may_pack, Plan *plan)
{
    if (nest->body->is_scalar)
        return false;
    for (uint32_t i = 0; i < nest->num_arrays; i++)
        if (!tj_has_vectors_of(nest->arrays[i].element))
            return false;
    *plan = (Plan){.lane_loop = choose_lane_loop(nest),
                   .row_loop = NO_LOOP,
                   .wrapped_loop = NO_LOOP,
                   .pieces = 1,
                   .rows = 1,
                   .steps = 1};
    if (plan_fold(nest, plan, may_pack))
        return true;
    if (plan->lane_loop == NO_LOOP)
        return false;
    plan->lanes = count_lanes(nest, plan->lane_loop);
    if (may_pack && should_pack(nest, plan->lane_loop))
        plan_packed(nest, plan);
    else if (nest->reduced && !is_heavy(nest))
        plan_reduction(nest, plan, !may_pack);
    else if (!is_heavy(nest))
        plan_map(nest, plan);
    if (plan->rows == 1 && !plan->inner)
        plan->row_loop = NO_LOOP;
    return true;
}
