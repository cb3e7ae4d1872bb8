/* Chooses the lane loop, by what each would cost. */
#include "lower/kernel/lanes.h"

enum { GUESSED_TRIPS = 64, SMALL_ITERATIONS = 2048, MAX_PACKED_INPUTS = 4 };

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

double tj_count_trips(const LoopNest *nest, LoopSet loops)
{
    double count = 1;
    FOR_EACH_LOOP (loop, loops)
        count *= (double)tj_known_or(nest->l, nest->trips[loop], GUESSED_TRIPS);
    return count;
}

bool tj_is_small_nest(const LoopNest *nest)
{
    FOR_EACH_LOOP (loop, nest->parallel | nest->reduced)
        if (!tj_known_or(nest->l, nest->trips[loop], 0))
            return false;
    return tj_count_trips(nest, nest->parallel | nest->reduced) < SMALL_ITERATIONS;
}

uint32_t tj_widest_bytes(const LoopNest *nest)
{
    uint64_t widest = 1;
    for (const Array *array = nest->arrays; array < nest->arrays + nest->num_arrays; array++)
        if (array->element->size_bytes > widest)
            widest = array->element->size_bytes;
    return (uint32_t)widest;
}

bool tj_has_layout(const LoopNest *nest, int loop, Layout layout)
{
    for (uint32_t i = 0; i < nest->num_arrays; i++)
        if (tj_layout(nest, &nest->arrays[i], loop) == layout)
            return true;
    return false;
}

uint32_t tj_count_lanes(const LoopNest *nest, int loop)
{
    uint32_t bytes = tj_widest_bytes(nest);
    if (bytes < 4 &&
        (nest->body->has_indices || is_heavy(nest) || tj_has_layout(nest, loop, SCATTERED)))
        bytes = 4;
    uint32_t lanes = nest->l->module->platform.vector_bytes / bytes;
    return lanes ? lanes : 1; /* with no vector registers, a tile is of scalars */
}

LoopSet tj_product_rows(const LoopNest *nest, int lane)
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
            tj_count_trips(nest, tj_loop_bit(loop)) >= MAX_SQUARE)
            return loop;
    return NO_LOOP;
}

/* Steps along the last reduced loop keep the order of the sums. */
static LoopSet may_cross(const LoopNest *nest)
{
    return nest->reduced ? tj_loop_bit(tj_last_loop(nest->reduced)) : nest->parallel;
}

int tj_first_crossing(const LoopNest *nest, int lane)
{
    for (uint32_t i = 0; i < nest->num_inputs; i++) {
        int loop = crossing_loop(nest, &nest->arrays[i], lane, may_cross(nest));
        if (loop != NO_LOOP)
            return loop;
    }
    return NO_LOOP;
}

int tj_wrapped_loop(const LoopNest *nest, int lane)
{
    int loop = tj_last_loop(tj_loops_like(nest, lane) & (tj_loop_bit(lane) - 1));
    const Value *strides = nest->arrays[nest->num_inputs].strides;
    return loop != NO_LOOP &&
                   tj_carries_on(nest->l, strides[loop], strides[lane], nest->trips[lane]) != NEVER
               ? loop
               : NO_LOOP;
}

bool tj_should_pack(const LoopNest *nest, int lane)
{
    double rows =
        tj_product_rows(nest, lane) ? tj_count_trips(nest, tj_product_rows(nest, lane)) : 0;
    bool is_irregular =
        tj_has_layout(nest, lane, SCATTERED) || tj_has_layout(nest, lane, ALTERNATE);
    if (tj_is_small_nest(nest) || 2 * rows <= cpu_of(nest)->tile_rows)
        return false;
    if (is_irregular || tj_wrapped_loop(nest, lane) != NO_LOOP)
        return true;
    double bytes = tj_count_trips(nest, nest->reduced | tj_loop_bit(lane)) * tj_widest_bytes(nest);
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
    bool packs = tj_should_pack(nest, lane);
    double trips = tj_count_trips(nest, tj_loop_bit(lane) |
                                            (packs ? tj_loop_bit(tj_wrapped_loop(nest, lane)) : 0));
    double lanes = tj_count_lanes(nest, lane);
    while (lanes > trips)
        lanes /= 2;
    double cost = nest->body->cost + 1;
    for (uint32_t i = 0; i < nest->num_arrays; i++) {
        double uses = i >= nest->num_inputs ? tj_count_trips(nest, nest->reduced)
                      : packs               ? tj_count_trips(nest, tj_product_rows(nest, lane))
                                            : 1;
        cost += access_cost(nest, i, lane, lanes) / at_most(uses, DEEP_BLOCK);
    }
    double spare = trips < 1e9 ? (double)(-(int64_t)trips & ((int64_t)lanes - 1)) : 0;
    return cost * (trips + spare) / trips / lanes;
}

int tj_choose_lane_loop(const LoopNest *nest)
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
