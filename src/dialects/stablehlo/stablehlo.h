/* The ops that StableHLO's own lowering to linalg leaves as they are. MLIR has no definitions of
 * them, so each lowering checks all that it relies on. */
#ifndef TJ_DIALECTS_STABLEHLO_STABLEHLO_H
#define TJ_DIALECTS_STABLEHLO_STABLEHLO_H

#include "dialects/tensor/tensor.h"
#include "lower/tensor/state.h"

#define STABLEHLO_RETURN "stablehlo.return"

/* ---- elements.c ---- */

TypedValue tj_stablehlo_load(Lowerer *l, const View *view, const Value *indices);
void tj_stablehlo_store(Lowerer *l, TypedValue element, const View *view, const Value *indices);
/* Of one or more ranked tensors, which must have one shape. NULL after an error. */
View *tj_stablehlo_views(Lowerer *l, TypedValues tensors, bool are_written);
bool tj_stablehlo_results(Lowerer *l, Operation *op, const View *views);

/* These serve inside an op's loops, so they end their own uses. */

/* Reads a region, which must return `count` values. */
bool tj_stablehlo_read(Lowerer *l, Operation *op, uint32_t index, RegionCall *call, uint32_t count);
/* The element of a tensor of rank 0, which must be of that type. */
bool tj_stablehlo_scalar(Lowerer *l, const TypedValue *tensor, TypeRef element, TypedValue *scalar);
/* Reads region 0 as a function of scalars. `results` comes with their types. */
bool tj_stablehlo_apply(Lowerer *l, Operation *op, TypedValues args, TypedValue *results,
                        uint32_t num_results);

#endif
