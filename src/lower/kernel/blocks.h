/* A large sum, taken in *blocks* that stay in the caches. Each step is a kernel of its own:
 *
 *     for each block of the outer loops        for each block of the outer loops
 *       copy an input to the panel               start
 *       for each block of the rows               for each block of the depth, in order
 *         start, sum, finish                       copy an input to the panel, and sum
 *                                                finish
 *
 * The first is for a depth of one block, and keeps unfinished sums on the stack. Only a product has
 * rows, blocks of its depth, or a panel. Its *columns* are the outer loops that move just one
 * input, and lie end to end in the panel, however they lay in that input. */
#ifndef TJ_LOWER_KERNEL_BLOCKS_H
#define TJ_LOWER_KERNEL_BLOCKS_H

#include "lower/kernel/nest.h"

enum { LINE_BYTES = 64 };

typedef struct Blocking {
    LoopSet rows, outer, depth;
    LoopSet columns;          /* none unless it is a product */
    int64_t sizes[MAX_LOOPS]; /* 0 for a loop that is not cut */
    int64_t pitch;            /* of the panel, in elements; 0 if there is none */
    uint32_t packed;          /* the input that the columns move */
    uint32_t cuts_depth;
} Blocking;

/* cuts.c. Its loops are those of the nest, in the nest's order. False if blocks would not pay. */
bool tj_choose_blocks(const LoopNest *nest, bool has_stages, Blocking *blocking);

/* blocks.c. False if it has done nothing. */
bool tj_emit_in_blocks(Lowerer *l, const Structured *structured);

/* stages.c */
bool tj_emit_start(Lowerer *l, const Structured *structured);
bool tj_emit_finish(Lowerer *l, const Structured *structured);

#endif
