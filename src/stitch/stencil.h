/* A template as the stitcher's hot paths want it, worked out once for each context. */
#ifndef TJ_STITCH_STENCIL_H
#define TJ_STITCH_STENCIL_H

#include "base/arena.h"
#include "target/target.h"
#include "template/template.h"

enum { MAX_PLAIN_INPUTS = 3, PLAIN_CODE_BYTES = 16 };

/* Where a register goes in the first eight bytes. Multiplying by a one at the foot of each field
 * patches all of them at once: (number & 7) * low ^ (number >> 3) * high. */
typedef struct Fields {
    uint64_t low, high;
} Fields;

typedef struct Stencil {
    const Template *template;
    const struct Stencil *next; /* as Template.has_next */
    const Hole *holes, *end_of_holes;
    /* Most templates are plain: short, with at most one result, no scratch or fixed register, and
     * every register field in the first eight bytes. The rest of this is only for those. */
    uint8_t shape; /* 0 unless plain; see TJ_STENCIL_SHAPE */
    uint64_t code[2];
    Fields fields[MAX_PLAIN_INPUTS + 1];
} Stencil;

#define TJ_STENCIL_SHAPE(num_inputs, num_results) ((num_inputs) * 2 + (num_results))

/* Covers the templates that follow `t` too. NULL if memory runs out. */
const Stencil *tj_stencil_create(const Template *t, Arena *arena);

static inline uint64_t tj_stencil_register_bits(const Fields *fields, Register reg)
{
    return (reg & 7U) * fields->low ^ (reg >> 3 & 3U) * fields->high;
}

#endif
