/* Constant folding and identities, applied as ops are built. */
#ifndef TJ_IR_FOLD_H
#define TJ_IR_FOLD_H

#include "ir/build.h"

/* For an op from OP_ADD to OP_BITCAST: a value equal to it, or 0 if it must be built. It may
 * first rewrite `op` into its canonical form, which has a constant operand second. */
Value tj_fold(IrBuilder *builder, Op *op);

/* Both are sign-extended from their type. */
bool tj_compare_ints(IntPredicate predicate, int64_t a, int64_t b);

/* False if no op of these two operands folds, which is so for most. */
static inline bool tj_may_fold_pair(const IrBuilder *builder, Value a, Value b)
{
    return tj_ir_op(builder, b)->code == OP_CONST || tj_ir_op(builder, a)->code == OP_CONST ||
           a == b;
}

/* A power of two whose reciprocal is a normal number of either float type. */
bool tj_has_exact_reciprocal(double number);

#endif
