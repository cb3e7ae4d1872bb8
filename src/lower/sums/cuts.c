/* Chooses the sizes of a sum's blocks. */
#include "lower/kernel/lanes.h"
#include "lower/sums/sum.h"

enum {
    SUMS_BYTES = 16 << 10,   /* that are finished together, in the first cache */
    STRIP_BYTES = 256 << 10, /* the next strip must fit the second cache too */
    SMALL_BYTES = 256 << 10, /* of strips that stay there all together */
    BLOCK_ROWS = 1024,       /* that share a panel */
    CACHED_ROWS = 256,       /* that meet one strip after another */
    PANEL_VECTORS = 8192,    /* at most half of the second cache, which grows with the registers */
    MIN_ROWS = 6,            /* that repay a panel */
    MIN_BLOCK = 256,         /* sums that are worth the calls */
};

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
            (double)whole * (double)(tj_round_up(size * inside, grain.unit) + grain.overhead);
        if (rest)
            cost =
                1.02 * (cost + (double)(tj_round_up(rest * inside, grain.unit) + grain.overhead));
        if (!least || cost < least) {
            best = size;
            least = cost;
        }
    }
    return best;
}

/* Returns the iterations of a block, at most `room`. The loops around one that is cut go one trip
 * at a time, and so does one of unknown length around others. */
static int64_t cut(const Sum *sum, int64_t *sizes, LoopSet loops, int64_t room, Grain grain)
{
    int64_t count = 1;
    for (int loop; loops; loops &= ~tj_loop_bit(loop)) {
        loop = tj_last_loop(loops);
        int64_t trips = tj_trips_of(sum, loop);
        if (trips <= room / count) {
            count *= trips;
            continue;
        }
        bool is_single = count > 1 && !tj_are_known(sum, tj_loop_bit(loop));
        sizes[loop] = is_single ? 1 : best_size(trips, count, room, grain);
        count *= sizes[loop];
        room = 0;
    }
    return count;
}

/* The trips of the last of some loops, and of those before it that carry it on in an operand. */
static double count_run(const Sum *sum, const Access *access, LoopSet loops)
{
    double count = 1;
    int64_t next = loops ? tj_stride_of(sum, access, tj_last_loop(loops)) : 0;
    for (int loop; loops; loops &= ~tj_loop_bit(loop)) {
        loop = tj_last_loop(loops);
        if (tj_stride_of(sum, access, loop) != next)
            break;
        count *= (double)tj_trips_of(sum, loop);
        if (next == DYNAMIC || __builtin_mul_overflow(next, tj_trips_of(sum, loop), &next))
            break;
    }
    return count;
}

static TileShape tile_for(const Sum *sum, const Roles *roles, double columns)
{
    const Access *spread = &sum->operands[!roles->packed];
    int64_t stride = roles->rows ? tj_stride_of(sum, spread, tj_last_loop(roles->rows)) : 0;
    return tj_choose_tile(sum->l, &sum->parts.body, count_run(sum, spread, roles->rows),
                          columns / (double)tj_lanes_of(sum),
                          stride == DYNAMIC ? DYNAMIC : stride * tj_bytes_of(spread));
}

int64_t tj_strip_width(const Sum *sum, const Roles *roles)
{
    return tile_for(sum, roles, tj_count_points(sum, roles->columns)).pieces * tj_lanes_of(sum);
}

/* Whether a tile would read the packed input from end to end, as weights.c leaves it. */
static bool lies_in_strips(const Sum *sum, const Roles *roles)
{
    const Access *input = &sum->operands[roles->packed];
    int64_t width = tj_trips_of(sum, roles->lane), lanes = tj_lanes_of(sum);
    int64_t pitch = tj_stride_of(sum, input, tj_last_loop(sum->depth));
    return input->element == tj_sums_of(sum)->element &&
           tj_stride_of(sum, input, roles->lane) == 1 && pitch >= width &&
           pitch <= MAX_TILE_PIECES * lanes && tj_are_known(sum, roles->columns) &&
           count_run(sum, input, sum->depth) == tj_count_points(sum, sum->depth) &&
           (roles->columns == tj_loop_bit(roles->lane) ||
            (__builtin_popcount(roles->columns) == 2 && width % lanes == 0 &&
             tj_stride_of(sum, input, tj_first_loop(roles->columns)) > pitch));
}

/* A small input whose columns are one run is as good as a panel. */
static bool lies_well(const Sum *sum, const Roles *roles)
{
    const Access *input = &sum->operands[roles->packed];
    double columns = tj_count_points(sum, roles->columns);
    return input->element == tj_sums_of(sum)->element &&
           tj_stride_of(sum, input, roles->lane) == 1 &&
           count_run(sum, input, roles->columns) == columns &&
           columns * tj_count_points(sum, sum->depth) * (double)tj_bytes_of(input) <= PANEL_BYTES;
}

static void cut_depth(const Sum *sum, Blocking *b, int64_t room)
{
    b->cuts_depth = (double)cut(sum, b->sizes, sum->depth, room, (Grain){2, 12}) <
                    tj_count_points(sum, sum->depth);
}

/* Returns the columns of a block. Strips that all stay in the cache are taken side by side, so that
 * the rows are passed over once. */
static int64_t cut_strips(const Sum *sum, Blocking *b, TileShape tile)
{
    const Roles *roles = &b->roles;
    int64_t bytes = tj_bytes_of(tj_sums_of(sum)), width = tj_trips_of(sum, roles->lane);
    double all = tj_count_points(sum, roles->columns | sum->depth) * (double)bytes;
    cut_depth(sum, b, STRIP_BYTES / (width * bytes));
    int64_t room = all <= SMALL_BYTES ? SUMS_BYTES / (tile.rows * bytes) : 0;
    int64_t columns =
        cut(sum, b->sizes, roles->columns, room > width ? room : width, (Grain){1, 8});
    if (all > SMALL_BYTES && roles->columns != tj_loop_bit(roles->lane))
        b->tile_rows = tile.rows;
    if ((double)columns < tj_count_points(sum, roles->columns) || b->cuts_depth)
        cut(sum, b->sizes, roles->rows, CACHED_ROWS, (Grain){tile.rows, 4});
    return columns;
}

/* Deep rather than wide, since each block of the depth passes over the sums again. */
static int64_t cut_panels(const Sum *sum, Blocking *b, TileShape tile)
{
    int64_t bytes = tj_bytes_of(tj_sums_of(sum)), line = LINE_BYTES / bytes;
    int64_t room = PANEL_VECTORS * tj_lanes_of(sum), most = SUMS_BYTES / (tile.rows * bytes);
    int64_t wide = (int64_t)((double)room / tj_count_points(sum, sum->depth));
    wide = wide > MIN_PANEL_LINES * line ? wide : MIN_PANEL_LINES * line;
    int64_t columns = cut(sum, b->sizes, b->roles.columns, wide < most ? wide : most,
                          (Grain){tile.pieces * tj_lanes_of(sum), 4});
    cut_depth(sum, b, room / tj_round_up(columns, line));
    /* An odd number of lines spreads a strip over all the sets of a cache. */
    int64_t lines = tj_round_up(columns, line) / line;
    b->pitch =
        lies_well(sum, &b->roles) ? 0 : (lines | (columns > tile.pieces * tj_lanes_of(sum))) * line;
    if (b->cuts_depth || (double)columns < tj_count_points(sum, b->roles.columns))
        cut(sum, b->sizes, b->roles.rows, BLOCK_ROWS, (Grain){tile.rows, 16});
    return columns;
}

static bool has_stages(const Sum *sum)
{
    return sum->parts.num_last || (sum->parts.has_start && !tj_start_of(sum)->scalar.type);
}

static bool suits_panels(const Sum *sum, const Roles *roles)
{
    TypeRef element = sum->operands[roles->packed].element, sums = tj_sums_of(sum)->element;
    LoopSet known = 0;
    for (int loop = roles->lane; loop >= 0 && tj_are_known(sum, roles->columns & tj_loop_bit(loop));
         loop--)
        known |= roles->columns & tj_loop_bit(loop);
    return (element == sums || sum->parts.body.takes_wide_inputs) &&
           tj_count_points(sum, roles->rows) >= MIN_ROWS &&
           2 * tj_count_points(sum, known) > (double)tj_lanes_of(sum);
}

static bool choose_for_product(const Sum *sum, Blocking *b)
{
    const Roles *roles = &b->roles;
    if (sum->parts.num_inputs != 2 || !(sum->has_depth || tj_are_known(sum, sum->depth)) ||
        sum->operands[!roles->packed].element != tj_sums_of(sum)->element)
        return false;
    bool has_strips = lies_in_strips(sum, roles);
    if (!has_strips && !suits_panels(sum, roles))
        return false;
    TileShape tile = tile_for(
        sum, roles, tj_count_points(sum, has_strips ? tj_loop_bit(roles->lane) : roles->columns));
    FOR_EACH_LOOP (loop, sum->parallel & ~roles->columns & ~roles->rows)
        b->sizes[loop] = 1;
    int64_t columns = has_strips ? cut_strips(sum, b, tile) : cut_panels(sum, b, tile);
    Sum block = *sum;
    FOR_EACH_LOOP (loop, roles->rows)
        block.trips[loop] = b->sizes[loop] ? tj_i64(sum->l, b->sizes[loop]) : sum->trips[loop];
    int64_t rows = SUMS_BYTES / tj_bytes_of(tj_sums_of(sum)) / columns;
    if (has_stages(sum) || (has_strips && columns > tj_trips_of(sum, roles->lane)))
        cut(&block, b->group, roles->rows, rows > tile.rows ? rows : tile.rows,
            (Grain){tile.rows, 1});
    return true;
}

/* Any other sum gains only by meeting its start and its finish in the first cache. */
static bool choose_for_stages(const Sum *sum, Blocking *b)
{
    int64_t room = SUMS_BYTES / tj_bytes_of(tj_sums_of(sum));
    Structured s = tj_sum_as_op(sum);
    LoopNest nest;
    Plan plan;
    if (!s.operands || !tj_are_known(sum, tj_loop_bit(tj_last_loop(sum->parallel))) ||
        !tj_open_nest(sum->l, &s, &nest) || !tj_plan(&nest, true, &plan) || plan.packs || plan.deep)
        return false;
    return cut(sum, b->sizes, sum->parallel, room, (Grain){LINE_BYTES, MIN_BLOCK}) >= MIN_BLOCK;
}

bool tj_choose_blocks(const Sum *sum, Blocking *blocking)
{
    *blocking = (Blocking){0};
    if (tj_find_roles(sum, &blocking->roles) && choose_for_product(sum, blocking))
        return true;
    *blocking = (Blocking){0};
    return (sum->parts.has_start || sum->parts.num_last) && choose_for_stages(sum, blocking);
}
