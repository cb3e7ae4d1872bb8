/* Chooses a product's tile: as many sums as the registers hold, in the shape that wastes least at
 * the edges and loads least for each step. */
#include "lower/kernel/lanes.h"
#include "simd/simd.h"

enum {
    MAX_ROWS = 14,
    /* Rows this far apart fall in so few sets of the first cache that only some fit. */
    CONFLICT_BYTES = 2048,
    MAX_CONFLICTING_ROWS = 8,
    MAX_UNKNOWN_ROWS = 6, /* each takes a general register */
};

static double whole_parts(double count, double size)
{
    return (double)(int64_t)((count - 0.001) / size) + 1;
}

/* Besides the sums: the vectors of a step, a spread element, any that the body needs, and one that
 * the stitcher keeps. */
static uint32_t most_rows(const Lowerer *l, const Body *body, uint32_t pieces, int64_t row_bytes)
{
    uint32_t temporaries = body->cost > 2 ? 5 : body->cost > 1;
    uint32_t rows =
        (l->module->cpu->num_registers[CLASS_VECTOR] - pieces - 2 - temporaries) / pieces;
    uint32_t most = row_bytes == DYNAMIC              ? MAX_UNKNOWN_ROWS
                    : row_bytes % CONFLICT_BYTES == 0 ? MAX_CONFLICTING_ROWS
                                                      : MAX_ROWS;
    return rows < most ? rows : most;
}

/* Of one step of all the tiles in a strip, in multiplications. Fewer than the usual sums wait for
 * each other, and a strip's vectors come from further away than the spread elements do. */
static double strip_cost(const Lowerer *l, double rows, double num_tiles, double pieces)
{
    /* CPUs with wide registers spread an element as they load it. The others need a shuffle. */
    double spreading = l->module->platform.vector_bytes > BLOCK_BYTES ? 1.0 / 3 : 2;
    double sums = rows / num_tiles * pieces;
    return num_tiles * ((sums > USUAL_SUMS ? sums : USUAL_SUMS) + pieces + 1) + rows * spreading;
}

TileShape tj_choose_tile(const Lowerer *l, const Body *body, double rows, double vectors,
                         int64_t row_bytes)
{
    TileShape best = {1, 1};
    double least = 0;
    vectors = whole_parts(vectors, 1);
    for (uint32_t pieces = 1; pieces <= MAX_TILE_PIECES && pieces <= vectors; pieces++) {
        double num_tiles = whole_parts(rows, most_rows(l, body, pieces, row_bytes));
        double num_whole = whole_parts(vectors, pieces) - 1;
        double cost = num_whole * strip_cost(l, rows, num_tiles, pieces) +
                      strip_cost(l, rows, num_tiles, vectors - num_whole * pieces);
        cost *= vectors == (num_whole + 1) * pieces ? 1 : 1.03; /* for more code */
        if (!least || cost < least) {
            best = (TileShape){(uint32_t)whole_parts(rows, num_tiles), pieces};
            least = cost;
        }
    }
    return best;
}
