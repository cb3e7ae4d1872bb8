/* What the files of the tensor dialect share, also with scf.forall and bufferization. */
#ifndef TJ_DIALECTS_TENSOR_TENSOR_H
#define TJ_DIALECTS_TENSOR_TENSOR_H

#include "dialects/dialect.h"
#include "lower/stop.h"
#include "lower/tensor/tensor.h"

typedef struct SliceUpdate {
    View to, from;
} SliceUpdate;

/* The context of the region of `scf.forall.in_parallel`. The loop either carries its outputs, or
 * has made them writable before it starts, so that threads may share it. */
typedef struct SharedOutputs {
    TypedValues arguments; /* of the loop's body */
    TypedValue *updated;   /* what each has become, if they are carried */
    const View *in_place;  /* or else where each is, and what is to be written at the trip's end */
    TJ_ARRAY(SliceUpdate) updates;
} SharedOutputs;

SharedOutputs *tj_shared_outputs(const Lowerer *l); /* NULL in any other region */

/* An optional word, as a unit attribute. */
bool tj_parse_flag(Parser *p, Operation *op, const char *name);
/* `attr-dict : source KEYWORD result` */
bool tj_parse_tensor_conversion(Parser *p, Operation *op, const char *keyword);
/* The sizes of a ranked type, with `dynamic` for each `?`. NULL after an error. */
const Value *tj_sizes_with(Lowerer *l, TypeRef type, TypedValues dynamic);
bool tj_wrong_result(Lowerer *l, const Operation *op);
bool tj_check_same_element(Lowerer *l, TypeRef a, TypeRef b);
/* Whether two shaped types could have one shape. */
bool tj_may_have_same_shape(TypeRef a, TypeRef b);

/* The size that a result's type gives, if it gives one, which must be `size`. */
Value tj_declared_size(Lowerer *l, TypeRef type, uint32_t dim, Value size, bool is_static);
Value *tj_zeros(Lowerer *l, uint32_t count);
bool tj_copy_into(Lowerer *l, const View *whole, const Value *offsets, const View *part);

static inline bool tj_tensor_result(Lowerer *l, Operation *op, const View *view)
{
    return tj_result(l, op, tj_tensor_of(l, tj_result_type(l, op), view));
}

/* Loops over some sizes, the first outermost. */
typedef struct IndexNest {
    uint32_t depth;
    CountedLoop *loops;
    Value *indices;
    TypedValue *typed; /* the same */
} IndexNest;

bool tj_begin_index_nest(Lowerer *l, IndexNest *nest, uint32_t depth, const Value *sizes);
bool tj_end_index_nest(Lowerer *l, const IndexNest *nest);
/* Reads the op's region, which yields the element at the nest's indices. */
bool tj_read_element(Lowerer *l, Operation *op, const IndexNest *nest, TypeRef type,
                     TypedValue *element);

/* For casts of one operand, which the builtin dialect has too. The first trusts the elements'
 * sizes. */
bool tj_retype_tensor(Lowerer *l, Operation *op);
bool tj_lower_to_tensor(Lowerer *l, Operation *op);
bool tj_lower_to_buffer(Lowerer *l, Operation *op);

#endif
