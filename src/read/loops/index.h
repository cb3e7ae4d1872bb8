/* Index arithmetic, and the lists of indices that scf, affine, memref and vector ops share. */
#ifndef TJ_READ_LOOPS_INDEX_H
#define TJ_READ_LOOPS_INDEX_H

#include "read/dialect.h"

/* Sizes, subscripts and addresses do not wrap, which lets the passes rearrange them. */
static inline Value tj_index_add(Reader *r, Value a, Value b)
{
    return tj_build_flagged(&r->builder, OP_ADD, WRAP_NO_SIGNED, a, b);
}

static inline Value tj_index_sub(Reader *r, Value a, Value b)
{
    return tj_build_flagged(&r->builder, OP_SUB, WRAP_NO_SIGNED, a, b);
}

static inline Value tj_index_mul(Reader *r, Value a, Value b)
{
    return tj_build_flagged(&r->builder, OP_MUL, WRAP_NO_SIGNED, a, b);
}

static inline Value tj_index_compare(Reader *r, IntPredicate predicate, Value a, Value b)
{
    return tj_build_compare(&r->builder, OP_ICMP, predicate, a, b);
}

/* The divisor is positive. */
Value tj_index_floor_div(Reader *r, Value a, Value divisor);
Value tj_index_ceil_div(Reader *r, Value a, Value divisor);
Value tj_index_mod(Reader *r, Value a, Value divisor);

bool tj_check_indices(Reader *r, Vals values);
/* Fails unless the op has at least `count` operands. */
bool tj_require_operands(Reader *r, const Operation *op, uint32_t count);

static inline bool tj_add_number(Reader *r, Operation *op, int64_t number)
{
    return TJ_PUSH(r->scratch, op->numbers, number);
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

/* `opener` is `[` or `(`. */
bool tj_parse_mixed_list(Reader *r, Operation *op, char opener);
/* Only the numbers of the next list. */
bool tj_take_numbers(Reader *r, const Operation *op, const char *attr, MixedCursor *cursor,
                     Ints *numbers);
bool tj_take_mixed_list(Reader *r, const Operation *op, const char *attr, MixedCursor *cursor,
                        MixedList *list);

#endif
