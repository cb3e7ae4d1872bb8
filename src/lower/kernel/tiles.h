/* The schemes that take vectors. Their words, for a matrix product:
 *
 *                   a strip, of two pieces
 *                 |<--------------------->|
 *       rows   -  +-----------+-----------+- - - -  the lane loop
 *       of a   |  | sums      | sums      |
 *       tile   -  +-----------+-----------+         depth: the reduced loops
 *
 * Each lane is an output of its own and runs the reduced loops in their order, so the bits are
 * those of plain loops. Every loop must have a trip, and the iterations must be independent. */
#ifndef TJ_LOWER_KERNEL_TILES_H
#define TJ_LOWER_KERNEL_TILES_H

#include "lower/kernel/nest.h"

enum {
    MAX_LANES = 64,
    MAX_SQUARE = 4,
    USUAL_SUMS = 8,         /* hide the latency of additions, and leave registers for inputs */
    PANEL_BYTES = 20 << 10, /* leave room in a first cache of 32 KiB */
};

typedef struct Plan {
    int lane_loop, row_loop;
    uint32_t lanes, pieces, rows; /* of a whole tile */
    uint32_t steps;               /* along the last reduced loop, in each of its trips */
    /* If not 0, inputs that lie along the last reduced loop, or with none the row loop, are
     * transposed in squares of this side. */
    uint32_t square;
    LoopSet inner;                  /* parallel loops that run inside each strip */
    int64_t inner_room, depth_room; /* the iterations of a block of those, and of `deep` */
    LoopSet deep;                   /* reduced loops that are taken in blocks */
    bool packs;                     /* inputs that the lane loop moves are copied to panels */
    bool halves_rows;               /* of which there are not known to be whole tiles */
    bool prefetches;                /* the last input is not for the body, but to be prefetched */
    bool folds;                     /* the lane loop is a reduced one */
    int wrapped_loop; /* carries on the lane loop in the output but not in the inputs; or NO_LOOP */
} Plan;

/* Vectors side by side. The last may lie partly over its neighbour, and then repeats its results.
 */
typedef struct Strip {
    uint32_t lanes, count; /* one lane is a scalar */
    Value last;            /* where the last starts, along the lane loop */
} Strip;

/* A square's row fills 128 bits, or has four elements. */
static inline uint32_t tj_square_side(uint64_t element_bytes)
{
    return element_bytes == 8 ? 2 : MAX_SQUARE;
}

/* ---- lanes.c and plan.c ---- */

/* How an array lies along a loop. */
typedef enum Layout { SAME, RUN, REVERSED, ALTERNATE, SCATTERED } Layout;

Layout tj_layout(const LoopNest *nest, const Array *array, int loop);
/* False if vectors cannot take the op. Unless `may_pack`, a product is taken to have few rows. */
bool tj_plan(const LoopNest *nest, bool may_pack, Plan *plan);
/* For tj_write_product_block. False if the block has but one column. */
bool tj_plan_product_block(const LoopNest *nest, Plan *plan);

/* ---- shape.c ---- */

enum { MAX_TILE_PIECES = 4 };

typedef struct TileShape {
    uint32_t rows, pieces;
} TileShape;

/* For a product of so many rows by vectors, whose spread input has rows so far apart. */
TileShape tj_choose_tile(const Lowerer *l, const Body *body, double rows, double vectors,
                         int64_t row_bytes);

/* ---- access.c: none of these touches memory beyond its first and last elements ---- */

bool tj_has_vectors_of(TypeRef element);
TypedValue tj_spread(Lowerer *l, TypedValue scalar, uint32_t lanes);
TypedValue tj_load_lanes(const LoopNest *nest, const Array *array, Address at, int loop,
                         uint32_t lanes);
void tj_store_lanes(const LoopNest *nest, const Array *array, Address at, int loop,
                    TypedValue value);
/* What `count` loads would give, each an element further on. `count` divides `lanes`. */
void tj_load_transposed(const LoopNest *nest, const Array *array, Address at, int loop,
                        uint32_t lanes, TypedValue *vectors, uint32_t count);

/* ---- tile.c ---- */

static inline Strip tj_whole_strip(Lowerer *l, uint32_t lanes, uint32_t count)
{
    return (Strip){lanes, count, tj_i64(l, (int64_t)(count - 1) * lanes)};
}

/* Applies the body once to each piece, and so changes the first of the nest's sums. */
void tj_write_step(LoopNest *nest, const Plan *plan, const Strip *strip);
void tj_write_tile(LoopNest *nest, const Plan *plan, const Strip *strip, uint32_t rows);
/* The tiles at an edge of the lane loop are not worth a size for each number of rows. */
void tj_plan_rows(LoopNest *nest, const Plan *plan, Stages *stages, bool is_edge);
/* All the tiles of the plan's inner loops. */
void tj_write_tiles(LoopNest *nest, const Plan *plan, const Strip *strip);

/* ---- panel.c ---- */

typedef struct Panels {
    Value memory[MAX_ARRAYS]; /* 0 for an input that is not copied */
    /* If not 0, the lane loop wraps after so many trips, and does not itself move those inputs. */
    Value row_length;
    Value across[MAX_ARRAYS]; /* their strides within a row */
} Panels;

/* Joins the plan's wrapped loop to its lane loop, too. */
void tj_prepare_panels(LoopNest *nest, const Plan *plan, Panels *panels);
/* Copies a strip's inputs, and changes the nest to read the copies. */
void tj_pack_panels(LoopNest *nest, const Plan *plan, const Panels *panels, const Strip *strip);

/* ---- strips.c and fold.c: each leaves the nest changed ---- */

void tj_write_strips(LoopNest *nest, const Plan *plan);
/* The lane loop must have a vector's worth of trips. */
void tj_write_fold(LoopNest *nest, const Plan *plan);

#endif
