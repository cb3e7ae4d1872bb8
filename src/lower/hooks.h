/* What the shared lowerings ask of the layers above them. */
#ifndef TJ_LOWER_HOOKS_H
#define TJ_LOWER_HOOKS_H

#include "mlir/verify.h"

/* dialects/ */
/* The rule of the op's own dialect, or NULL. */
OpCheck *tj_find_rule(const OpDef *def);
/* An op in a comdat. */
bool tj_verify_selector(Lowerer *l, const Operation *op);
/* Complete what the `llvm` dialect leaves open: just before a function is finished, and once the
 * whole module is read. */
bool tj_llvm_finish_function(Lowerer *l);
bool tj_llvm_finish_module(Lowerer *l);
/* As vector.print does, without the final punctuation. */
bool tj_print_scalar(Lowerer *l, TypedValue value);

/* Whether `llvm.intr.fmuladd` is one rounding in the current function. */
bool tj_fuses_multiply_add(Lowerer *l);

#endif
