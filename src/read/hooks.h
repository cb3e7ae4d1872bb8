/* What the core asks of the parts of the reader that it does not know. */
#ifndef TJ_READ_HOOKS_H
#define TJ_READ_HOOKS_H

#include "read/reader.h"

/* Reads an op that has no row, or was declined. The cursor is at op->start, and `op` is empty but
 * for that, is_generic and num_named_results. Leaves the cursor after the op, before any location,
 * with a tj_result for each result. Outside a function r->function_type is NULL. */
bool tj_read_foreign(Reader *r, Operation *op);
/* Gives a new TYPE_FOREIGN its parts, size and is_native, if it can; else leaves it. */
void tj_split_foreign(Reader *r, SourceType *type);

/* The strides and offset of a memref whose layout is this `affine_map<...>`. `*is_identity` is set
 * for the plain layout. False, with no error, if it is not strided. */
bool tj_layout_strides(Reader *r, Attr map, uint32_t rank, const int64_t *shape, int64_t *strides,
                       int64_t *offset, bool *is_identity);

/* Gives a new vector type, whose shape, size and alignment are set, its parts (in the module's
 * arena), is_boxed and is_native. The functions below see only native vectors. */
void tj_split_vector(Reader *r, SourceType *type);
/* Not called for boxed vectors, which are copied as bytes. */
Val tj_load_vector(Reader *r, TypeRef type, Value address, int64_t offset, unsigned effects);
void tj_store_vector(Reader *r, Val value, Value address, int64_t offset, unsigned effects);
Val tj_vector_constant(Reader *r, Attr attr, TypeRef type);
/* Prints the elements as vector.print does, without the final punctuation. */
bool tj_print_vector(Reader *r, Val value);
/* An OP_ELEMENTWISE op with a vector among its operands or declared results. Its row's `lower`
 * takes the same op on scalars. */
bool tj_lower_elementwise(Reader *r, Operation *op);

/* Complete what the `llvm` dialect leaves open: just before a function is finished, and once the
 * whole text is read. */
bool tj_llvm_finish_function(Reader *r);
bool tj_llvm_finish_module(Reader *r);

/* From the core, for tj_print_vector. */
bool tj_print_scalar(Reader *r, Val value);

#endif
