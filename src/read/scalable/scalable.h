/* Scalable vectors, streaming mode and ZA state; docs/scalable-vectors.md has the whole picture.
 *
 * A vector with one scalable dimension is held in TY_SCALABLE parts, or in TY_MASK parts if it is
 * of i1. No template for them is built in: each op is asked of the store, for the function's mode.
 * A module with vectors of more dimensions, such as SME's tiles, is rewritten by MLIR first. */
#ifndef TJ_READ_SCALABLE_SCALABLE_H
#define TJ_READ_SCALABLE_SCALABLE_H

#include "read/foreign/spell.h"
#include "read/value.h"

enum { MAX_VSCALE = 16, MAX_SCALABLE_PARTS = 1024 };

/* modes.c */

/* Fails, naming the feature, unless the CPU has all of these FEATURE_ bits. */
bool tj_require_features(Reader *r, unsigned features);
/* The same for what scalable vectors need in the function being defined. */
bool tj_require_scalable(Reader *r);
/* Lets the stitcher move registers with SVE's instructions, if the CPU has them. */
void tj_prefer_scalable_moves(Reader *r);
/* Sets Symbol.mode from a function's attributes. */
bool tj_read_function_mode(Reader *r, const Operation *op, SymbolId symbol);
/* The Symbol.mode of the function being defined. */
unsigned tj_function_mode(const Reader *r);
bool tj_may_be_streaming(const Reader *r);

/* templates.c */

/* Whether an op that is spelled for the store is one for tj_read_scalable_op. */
bool tj_is_scalable_spelling(const Spelling *spelling);
bool tj_read_scalable_op(Spelling *spelling, Operation *op);
/* Applies the op that `text` spells, whose operands are %a0, %a1... Constants may come before it.
 * In the text, $0 to $9 are the operands' types, and $R is `result`, which may be NULL. */
Val tj_apply_text(Reader *r, TypeRef result, Vals args, const char *text);
#define TJ_APPLY(r, result, text, ...)                                                             \
    tj_apply_text(r, result,                                                                       \
                  (Vals){(Val[]){__VA_ARGS__}, sizeof(Val[]){__VA_ARGS__} / sizeof(Val)}, text)

/* values.c */

/* As tj_split_vector. */
void tj_split_scalable(Reader *r, SourceType *type);
/* `number` times the vector length in 128-bit granules, as an I64. */
Value tj_times_vscale(Reader *r, uint64_t number);
/* The size in memory of any type, in bytes. */
Value tj_size_of(Reader *r, TypeRef type);
/* `type` is a vector, or arrays of one. */
Val tj_scalable_splat(Reader *r, TypeRef type, Val element);
/* As tj_load and tj_store. */
Val tj_load_scalable(Reader *r, TypeRef type, Value address, unsigned effects);
void tj_store_scalable(Reader *r, Val value, Value address, unsigned effects);
/* An image, in the frame, has each part's whole register in turn. Kernels and calls take one where
 * they take a scalable value by address. */
Value tj_image_memory(Reader *r, TypeRef type);
Value tj_store_image(Reader *r, Val value);
Val tj_load_image(Reader *r, TypeRef type, Value address);

/* passing.c */

/* A function type with the address of an image for each value that finds no registers. NULL after
 * an error. */
TypeRef tj_scalable_passed_type(Reader *r, TypeRef function);
/* Turns values into the types of `function`'s members from `first` on, where an image's address
 * stands for a value or a value for an address. Returns a copy. */
Val *tj_scalable_pass(Reader *r, const Val *values, uint32_t count, TypeRef function,
                      uint32_t first);

/* ops.c, access.c and lanes.c */

/* Lowers an op that has a row, and a scalable type among its operands or declared results. */
bool tj_lower_scalable(Reader *r, Operation *op);
/* The first `count` lanes are true. It is a signed I64. */
Val tj_scalable_prefix_mask(Reader *r, TypeRef type, Value count);
bool tj_lower_scalable_access(Reader *r, Operation *op);
bool tj_lower_scalable_transfer(Reader *r, Operation *op);
bool tj_lower_scalable_gather(Reader *r, Operation *op);
bool tj_lower_scalable_reduction(Reader *r, Operation *op);
bool tj_lower_llvm_scalable_reduction(Reader *r, Operation *op);
/* An OP_ELEMENTWISE op with one result, by its scalar lowering. */
bool tj_lower_lane_by_lane(Reader *r, Operation *op);
bool tj_print_scalable(Reader *r, Val vector);

#endif
