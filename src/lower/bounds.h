/* The checks of ReadOptions.checks_bounds on memrefs. Call them only under that option, and only
 * with operands that the op's lowering has accepted. */
#ifndef TJ_LOWER_BOUNDS_H
#define TJ_LOWER_BOUNDS_H

#include "lower/descriptor.h"
#include "lower/stop.h"

static inline bool tj_checks_bounds(const Lowerer *l)
{
    return TJ_UNLIKELY(l->options->checks_bounds);
}

/* bounds.c */

void tj_check_subscripts(Lowerer *l, const TypedValue *memref, TypedValues indices);
Value tj_memref_count(Lowerer *l, const TypedValue *memref); /* of a ranked one's elements */
/* That the view, whose offset counts from the start of `whole`, has no element beyond its last. */
void tj_check_within(Lowerer *l, const Memref *view, uint32_t rank, const TypedValue *whole);
/* That a ranked memref has what `type` fixes. */
void tj_check_fits_type(Lowerer *l, const TypedValue *memref, TypeRef type);
/* Either may be unranked. */
bool tj_check_same_sizes(Lowerer *l, const TypedValue *a, const TypedValue *b);
/* That dimensions [first, end) are one run of elements, `stride` apart. */
void tj_check_contiguous(Lowerer *l, const Memref *memref, uint32_t first, uint32_t end,
                         Value stride);

/* vector/bounds.c */

/* The elements that a vector op reaches: a tile, from the element at `indices` on. */
typedef struct Footprint {
    const TypedValue *memref;
    TypedValues indices;
    TypeRef tile;
    uint32_t rank;        /* the tile's, or 0 if it is one element */
    const uint32_t *dims; /* the memref's for each of the tile's; NULL for its last ones */
    uint64_t clipped;     /* bit k: what lies past the memref's dimension k is left out */
    /* As in a LaneAccess. With `positions`, those two are rows. */
    const TypedValue *mask, *positions;
    bool is_compressed;
} Footprint;

bool tj_check_footprint(Lowerer *l, const Footprint *footprint);

#endif
