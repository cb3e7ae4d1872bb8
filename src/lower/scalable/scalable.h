/* Scalable vectors, streaming mode and ZA state; docs/vectors.md says what is supported.
 *
 * A vector with one scalable dimension is held in TY_SCALABLE parts, or in TY_MASK parts if it is
 * of i1. No template for them is built in: each op is asked of the store, for the function's mode.
 * A module with vectors of more dimensions, such as SME's tiles, is rewritten by MLIR first. */
#ifndef TJ_LOWER_SCALABLE_SCALABLE_H
#define TJ_LOWER_SCALABLE_SCALABLE_H

#include "lower/lower.h"

enum { MAX_VSCALE = 16 };

/* modes.c */

/* These take FEATURE_SVE or FEATURE_SME, on any target. The second fails, naming the feature. */
bool tj_has_scalable_feature(const Lowerer *l, unsigned feature);
bool tj_require_scalable_feature(Lowerer *l, unsigned feature);
/* The same for what scalable vectors need in the function being defined. */
bool tj_require_scalable(Lowerer *l);
/* Lets the stitcher move registers with SVE's instructions, if the CPU has them. */
void tj_prefer_scalable_moves(Lowerer *l);
/* Sets Symbol.mode from a function's attributes. */
bool tj_read_function_mode(Lowerer *l, const Operation *op, SymbolId symbol);
/* The Symbol.mode of the function being defined. */
unsigned tj_function_mode(const Lowerer *l);
bool tj_may_be_streaming(const Lowerer *l);

/* foreign/scalable.c */

/* Applies the op that `text` spells, whose operands are %a0, %a1... Constants may come before it.
 * In the text, $0 to $9 are the operands' types, and $R is `result`, which may be NULL. */
TypedValue tj_apply_text(Lowerer *l, TypeRef result, TypedValues args, const char *text);
#define TJ_APPLY(l, result, text, ...)                                                             \
    tj_apply_text(l, result,                                                                       \
                  (TypedValues){(TypedValue[]){__VA_ARGS__},                                       \
                                sizeof(TypedValue[]){__VA_ARGS__} / sizeof(TypedValue)},           \
                  text)

/* values.c */

/* `number` times the vector length in 128-bit granules, as an I64. */
Value tj_times_vscale(Lowerer *l, uint64_t number);
/* The size in memory of any type, in bytes. */
Value tj_size_of(Lowerer *l, TypeRef type);
/* `type` is a vector, or arrays of one. */
TypedValue tj_scalable_splat(Lowerer *l, TypeRef type, TypedValue element);
/* As tj_load and tj_store. */
TypedValue tj_load_scalable(Lowerer *l, TypeRef type, Value address, unsigned effects);
void tj_store_scalable(Lowerer *l, TypedValue value, Value address, unsigned effects);
/* An image, in the frame, has each part's whole register in turn. Kernels and calls take one where
 * they take a scalable value by address. */
Value tj_image_memory(Lowerer *l, TypeRef type);
Value tj_store_image(Lowerer *l, TypedValue value);
TypedValue tj_load_image(Lowerer *l, TypeRef type, Value address);

/* passing.c */

/* A function type with the address of an image for each value that finds no registers. NULL after
 * an error. */
TypeRef tj_scalable_passed_type(Lowerer *l, TypeRef function);
/* Turns values into the types of `function`'s members from `first` on, where an image's address
 * stands for a value or a value for an address. Returns a copy. */
TypedValue *tj_scalable_pass(Lowerer *l, const TypedValue *values, uint32_t count, TypeRef function,
                             uint32_t first);

/* ops.c, access.c and lanes.c */

/* Lowers an op that has a row, and a scalable type among its operands or declared results. */
bool tj_lower_scalable(Lowerer *l, Operation *op);
/* The first `count` lanes are true. It is a signed I64. */
TypedValue tj_scalable_prefix_mask(Lowerer *l, TypeRef type, Value count);
bool tj_lower_scalable_access(Lowerer *l, Operation *op);
bool tj_lower_scalable_transfer(Lowerer *l, Operation *op);
bool tj_lower_scalable_gather(Lowerer *l, Operation *op);
bool tj_lower_scalable_reduction(Lowerer *l, Operation *op);
bool tj_lower_llvm_scalable_reduction(Lowerer *l, Operation *op);
/* A TRAIT_ELEMENTWISE op with one result, by its scalar lowering. */
bool tj_lower_lane_by_lane(Lowerer *l, Operation *op);
bool tj_print_scalable(Lowerer *l, TypedValue vector);

#endif
