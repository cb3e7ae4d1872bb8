/* Chooses the sizes of a sum's blocks. */
#include "lower/kernel/blocks.h"
#include "lower/kernel/lanes.h"

#include <stdlib.h>
#define TUNE(n, d) (getenv(n) ? atoi(getenv(n)) : (d))
#define WIDE_PANEL_BYTES (TUNE("T_PANEL", 128) << 10)
#define SUMS_BYTES (TUNE("T_SUMS", 12) << 10)
#define USUAL_DEPTH TUNE("T_DEPTH", 192)
#define MAX_COLUMNS TUNE("T_COLS", 384)
enum {
    DEEPEST = 768, /* a tile's rows then stay in the first cache */
    MIN_ROWS = 8,
    MIN_BLOCK = 256, /* sums that are worth the calls */
    MANY = 1 << 20,  /* trips that are not known */
};

static int64_t trips_of(const LoopNest *nest, int loop)
{
    return tj_known_or(nest->l, nest->trips[loop], MANY);
}

static bool are_known(const LoopNest *nest, LoopSet loops)
{
    FOR_EACH_LOOP (loop, loops)
        if (!tj_known_or(nest->l, nest->trips[loop], 0))
            return false;
    return true;
}

static int64_t round_up(int64_t n, int64_t unit)
{
    return (n + unit - 1) / unit * unit;
}

/* What a block costs beyond its iterations, which are done `unit` at a time. */
typedef struct Grain {
    int64_t unit, overhead;
} Grain;

/* Of a loop around `inside` iterations. A last block of another size needs kernels of its own. */
static int64_t best_size(int64_t trips, int64_t inside, int64_t room, Grain grain)
{
    int64_t best = 1;
    double least = 0;
    for (int64_t size = room / inside; size >= 1 && 3 * size >= room / inside; size--) {
        int64_t whole = trips / size, rest = trips % size;
        double cost =
            (double)whole * (double)(round_up(size * inside, grain.unit) + grain.overhead);
        if (rest)
            cost = 1.02 * (cost + (double)(round_up(rest * inside, grain.unit) + grain.overhead));
        if (!least || cost < least) {
            best = size;
            least = cost;
        }
    }
    return best;
}

/* Returns the iterations of a block, at most `room`. The loops around one that is cut go one trip
 * at a time, and so does one of unknown length around enough. */
static int64_t cut(const LoopNest *nest, Blocking *b, LoopSet loops, int64_t room, Grain grain)
{
    int64_t count = 1;
    for (int loop; loops; loops &= ~tj_loop_bit(loop)) {
        loop = tj_last_loop(loops);
        int64_t trips = trips_of(nest, loop);
        if (trips <= room / count) {
            count *= trips;
            continue;
        }
        bool is_single = count > 1 && !are_known(nest, tj_loop_bit(loop));
        b->sizes[loop] = is_single ? 1 : best_size(trips, count, room, grain);
        count *= b->sizes[loop];
        room = 0;
    }
    return count;
}

static int64_t element_bytes(const LoopNest *nest)
{
    return (int64_t)nest->arrays[nest->num_inputs].element->size_bytes;
}

static bool is_float_product(const LoopNest *nest)
{
    TypeRef element = nest->arrays[0].element;
    return nest->body->is_product && nest->num_inputs == 2 &&
           (element == nest->l->f32 || element == nest->l->f64) &&
           nest->arrays[1].element == element && nest->arrays[2].element == element;
}

/* A small input whose columns are one run is as good as a panel. */
static bool lies_well(const LoopNest *nest, const Blocking *b)
{
    const Array *input = &nest->arrays[b->packed];
    int64_t run = element_bytes(nest);
    for (LoopSet rest = b->columns; rest; rest &= ~tj_loop_bit(tj_last_loop(rest))) {
        if (tj_known_or(nest->l, input->strides[tj_last_loop(rest)], 0) != run)
            return false;
        run *= trips_of(nest, tj_last_loop(rest));
    }
    return (double)run * tj_count_trips(nest, b->depth) <= PANEL_BYTES;
}

static void cut_product(const LoopNest *nest, Blocking *b, bool has_stages)
{
    const Cpu *cpu = cpu_of(nest);
    int64_t bytes = element_bytes(nest), line = LINE_BYTES / bytes;
    int64_t room = WIDE_PANEL_BYTES / bytes;
    double depth = tj_count_trips(nest, b->depth);
    int64_t wide = room / (depth <= 1.5 * USUAL_DEPTH ? (int64_t)depth : USUAL_DEPTH) - line;
    if (depth > 1.5 * USUAL_DEPTH)
        wide += wide / 2;
    int64_t strip = cpu->tile_vectors * nest->l->module->platform.vector_bytes / bytes;
    int64_t columns =
        cut(nest, b, b->columns, wide < MAX_COLUMNS ? wide : MAX_COLUMNS, (Grain){strip, 4});
    /* An odd number of lines spreads a strip over all the sets of a cache. */
    int64_t pitch = (round_up(columns, line) / line | 1) * line;
    int64_t deep = room / pitch < DEEPEST ? room / pitch : DEEPEST;
    b->cuts_depth = (double)cut(nest, b, b->depth, deep, (Grain){2, 6}) < depth;
    b->pitch = lies_well(nest, b) ? 0 : pitch;
    int64_t rows = SUMS_BYTES / bytes / columns;
    if (has_stages && !b->cuts_depth)
        cut(nest, b, b->rows, rows > cpu->tile_rows ? rows : cpu->tile_rows,
            (Grain){cpu->tile_rows, 1});
}

static bool choose_for_product(const LoopNest *nest, bool has_stages, Blocking *b)
{
    int lane = tj_last_loop(nest->parallel);
    b->rows = tj_product_rows(nest, lane);
    b->outer &= ~b->rows;
    b->columns = tj_loops_like(nest, lane);
    b->packed = !(nest->arrays[0].loops & tj_loop_bit(lane));
    LoopSet known = 0;
    for (int loop = lane; loop >= 0 && are_known(nest, b->columns & tj_loop_bit(loop)); loop--)
        known |= b->columns & tj_loop_bit(loop);
    if (tj_layout(nest, &nest->arrays[2], lane) != RUN || !are_known(nest, b->depth) ||
        tj_count_trips(nest, b->rows) < MIN_ROWS ||
        tj_count_trips(nest, known) < 2 * tj_count_lanes(nest, lane))
        return false;
    FOR_EACH_LOOP (loop, b->outer & ~b->columns)
        b->sizes[loop] = 1;
    cut_product(nest, b, has_stages);
    return true;
}

/* Any other sum gains only by meeting its start and its finish in the first cache. */
static bool choose_for_stages(const LoopNest *nest, Blocking *b)
{
    int lane = tj_last_loop(nest->parallel);
    Plan plan;
    int64_t room = SUMS_BYTES / element_bytes(nest);
    if (!are_known(nest, tj_loop_bit(lane)) || !tj_plan(nest, true, &plan) || plan.packs ||
        plan.deep || tj_count_trips(nest, b->outer) < 4.0 * (double)room)
        return false;
    return cut(nest, b, b->outer, room, (Grain){LINE_BYTES, MIN_BLOCK}) >= MIN_BLOCK;
}

bool tj_choose_blocks(const LoopNest *nest, bool has_stages, Blocking *blocking)
{
    Blocking whole = {.outer = nest->parallel, .depth = nest->reduced};
    if (!nest->parallel || !nest->reduced || tj_is_small_nest(nest) || nest->body->is_scalar)
        return false;
    *blocking = whole;
    if (is_float_product(nest) && choose_for_product(nest, has_stages, blocking))
        return true;
    *blocking = whole;
    return has_stages && choose_for_stages(nest, blocking);
}
