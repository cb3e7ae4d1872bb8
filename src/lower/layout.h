/* Memrefs whose layout is an affine map that is not strided, which we call *mapped*.
 *
 * The map takes an element's indices to its place in a row-major array, just large enough for each
 * of the map's results. A descriptor has the memref's own sizes, strides that mean nothing, and
 * then the map's symbols. */
#ifndef TJ_LOWER_LAYOUT_H
#define TJ_LOWER_LAYOUT_H

#include "lower/descriptor.h"

/* Fails unless the op's lowering can take the mapped memrefs among its operands and results. */
bool tj_admit_mapped(Lowerer *l, const Operation *op);

/* Of the element at these indices, counted in elements. */
Value tj_mapped_position(Lowerer *l, const TypedValue *memref, TypedValues indices);

/* How many symbols an allocation of this type takes. */
uint32_t tj_num_layout_symbols(TypeRef type);
/* For an allocation with any layout: sets the offset and strides from the sizes and symbols, and
 * returns the positions that the elements lie between. */
IndexRange tj_apply_layout(Lowerer *l, Memref *memref, TypeRef type, const Value *symbols);

#endif
