/* Index arithmetic, and the lists of indices that scf, affine, memref and vector ops share. */
#ifndef TJ_LOWER_INDEX_H
#define TJ_LOWER_INDEX_H

#include "lower/lower.h"

/* Sizes, subscripts and addresses do not wrap, which lets the passes rearrange them. */
static inline Value tj_index_add(Lowerer *l, Value a, Value b)
{
    return tj_ir_flagged(&l->ir, OP_ADD, WRAP_NO_SIGNED, a, b);
}

static inline Value tj_index_sub(Lowerer *l, Value a, Value b)
{
    return tj_ir_flagged(&l->ir, OP_SUB, WRAP_NO_SIGNED, a, b);
}

static inline Value tj_index_mul(Lowerer *l, Value a, Value b)
{
    return tj_ir_flagged(&l->ir, OP_MUL, WRAP_NO_SIGNED, a, b);
}

static inline Value tj_index_compare(Lowerer *l, IntPredicate predicate, Value a, Value b)
{
    return tj_ir_compare(&l->ir, OP_ICMP, predicate, a, b);
}

/* The divisor is positive. */
Value tj_index_floor_div(Lowerer *l, Value a, Value divisor);
Value tj_index_ceil_div(Lowerer *l, Value a, Value divisor);
Value tj_index_mod(Lowerer *l, Value a, Value divisor);

bool tj_check_indices(Lowerer *l, TypedValues values);
/* Fails unless the op has at least `count` operands. */
bool tj_require_operands(Lowerer *l, const Operation *op, uint32_t count);

static inline bool tj_add_number(Lowerer *l, Operation *op, int64_t number)
{
    return TJ_PUSH(l->scratch, op->numbers, number);
}

/* A list such as `[%a, 4]`. The generic form has its numbers in an attribute, with DYNAMIC for
 * each operand; the custom form leaves a count and the same numbers in op->numbers. */
typedef struct MixedList {
    const int64_t *numbers;
    Value *values;
    uint32_t count;
} MixedList;

/* Where an op's next list starts. */
typedef struct MixedCursor {
    uint32_t operand, number;
} MixedCursor;

/* Only the numbers of the next list. */
bool tj_take_numbers(Lowerer *l, const Operation *op, const char *attr, MixedCursor *cursor,
                     Ints *numbers);
bool tj_take_mixed_list(Lowerer *l, const Operation *op, const char *attr, MixedCursor *cursor,
                        MixedList *list);

static inline uint32_t tj_num_dynamic(Ints numbers)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < numbers.count; i++)
        count += numbers.at[i] == DYNAMIC;
    return count;
}

#endif
