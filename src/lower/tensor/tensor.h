/* Tensors as values, and the views through which lowerings reach tensors and memrefs alike.
 *
 * A ranked tensor has the parts of a memref with no layout. Its `allocated` is its *buffer*, which
 * starts with a count of owners; see state.h. The planner finds where each buffer is last
 * used. So a lowering never frees or retains one, and keeps to three rules:
 *
 *   - Read a tensor only through tj_view, and write only to what tj_writable or tj_new_buffer gave.
 *   - These views are valid until the op ends, so ask for them outside any loop or guard of its
 * own. An op with no tensor among its types needs TRAIT_BUFFERS to make a buffer.
 *   - Give the result with tj_tensor_of, after all the writes.
 *
 * Sizes and strides are I64 values, which are constants wherever a type fixes them. */
#ifndef TJ_LOWER_TENSOR_TENSOR_H
#define TJ_LOWER_TENSOR_TENSOR_H

#include "lower/descriptor.h"

/* Strided elements. Its arrays last for the function, and are shared: make new ones to change it.
 */
typedef struct View {
    TypeRef element; /* each takes its size_bytes, so an i1 or an i4 has a byte */
    uint32_t rank;
    Value address;                /* of the first element */
    const Value *sizes, *strides; /* in elements; a stride may be 0 or negative */
    Value buffer;                 /* 0 for a memref */
    TypedValue splat;             /* what every element is, if that is known; else it has no type */
    const Value *row_major;       /* for tj_is_dense: the strides, if they were made so */
    bool is_undefined;            /* as from tensor.empty */
} View;

static inline bool tj_is_ranked(TypeRef type)
{
    return type->kind == TYPE_TENSOR || type->kind == TYPE_MEMREF;
}

/* ---- buffers.c ---- */

bool tj_check_tensor(Lowerer *l, TypeRef type); /* a ranked one */
/* Of a ranked tensor or memref. Unlike a view, it does not keep the tensor alive. */
const Value *tj_sizes_of(Lowerer *l, const TypedValue *shaped);

/* To read a ranked tensor or memref. An unranked tensor is an error; see tj_ranked_tensor. */
bool tj_view(Lowerer *l, const TypedValue *shaped, View *view);
/* The same of a tensor, in row-major order with no gaps. */
bool tj_dense_view(Lowerer *l, const TypedValue *tensor, View *view);
/* Dense, with unspecified elements. */
bool tj_new_buffer(Lowerer *l, TypeRef element, uint32_t rank, const Value *sizes, View *view);
/* To write a destination. A memref is itself. A tensor is itself if nothing else can see that, and
 * otherwise a new buffer, which gets the old elements only if `keeps_elements`. Either is dense. */
bool tj_writable(Lowerer *l, const TypedValue *destination, bool keeps_elements, View *view);

/* The tensor that a view of a buffer or a constant shows. Its sizes must agree with `type`, which
 * may be unranked. One that is not dense costs nothing until it is needed whole, since tj_view
 * gives the same view again. So a slice, transpose, broadcast or splat is only a new view. */
TypedValue tj_tensor_of(Lowerer *l, TypeRef type, const View *given);
/* Any tensor as the ranked `type`, whose rank and sizes must agree. */
TypedValue tj_ranked_tensor(Lowerer *l, const TypedValue *tensor, TypeRef type);

/* Whether the tensor may be memory that was handed over to be written to. A view would leave that
 * as it was. */
bool tj_may_be_lent(Lowerer *l, const TypedValue *tensor);
/* As tj_writable, for one element or a few, where the test for other owners is worth having inline.
 */
bool tj_writable_inline(Lowerer *l, const TypedValue *tensor, View *view);
/* As tj_view, but of a copy if that lets `destination` be written in place. */
bool tj_view_apart_from(Lowerer *l, const TypedValue *tensor, const TypedValue *destination,
                        View *view);

/* ---- unranked.c: these take ranked tensors too ---- */

Value tj_tensor_rank(Lowerer *l, const TypedValue *tensor);
/* The address of its sizes, as I64s, until the next call of this. */
Value tj_tensor_sizes(Lowerer *l, const TypedValue *tensor);
/* All its elements, as one dense row. */
bool tj_flat_view(Lowerer *l, const TypedValue *tensor, View *view);
/* The unranked tensor of `type` with the elements of a dense view. `sizes` is as above. */
TypedValue tj_unranked_tensor(Lowerer *l, TypeRef type, const View *dense, Value rank, Value sizes);

/* ---- views.c: none of these touches an element ---- */

Value *tj_new_values(Lowerer *l, uint32_t count); /* zeroed; never NULL, up to MAX_RANK */
/* The constant sizes of a type. An error unless it is ranked and static. */
const Value *tj_static_sizes(Lowerer *l, TypeRef type);
Value tj_num_elements(Lowerer *l, const View *view);
bool tj_is_dense(Lowerer *l, const View *view); /* provably */

View tj_splat_view(Lowerer *l, TypedValue element, uint32_t rank, const Value *sizes);
View tj_undefined_view(Lowerer *l, TypeRef element, uint32_t rank, const Value *sizes);
/* `steps` may be NULL for ones. */
View tj_slice(Lowerer *l, const View *view, const Value *offsets, const Value *sizes,
              const Value *steps);
/* Dimension k is the view's `dims[k]`, or where that is -1 a broadcast to `sizes[k]`. A dimension
 * that is left out stays at index 0. `sizes` may be NULL if there is no broadcast. */
View tj_rearranged(Lowerer *l, const View *view, uint32_t rank, const int64_t *dims,
                   const Value *sizes);
/* The same elements in row-major order, of a view that is dense, a splat or undefined. */
View tj_reshaped(Lowerer *l, const View *view, uint32_t rank, const Value *sizes);
/* With a strided layout, for lowerings that take only those. */
TypedValue tj_memref_of(Lowerer *l, const View *view);
Address tj_view_element(Lowerer *l, const View *view, const Value *indices);

/* ---- copy.c ---- */

/* The two have the same sizes, and do not overlap. `from` may be a splat, so this also fills. */
bool tj_copy_view(Lowerer *l, const View *to, const View *from);

/* ---- constants.c ---- */

/* Of dense, sparse or resource elements, whose type is the static tensor `type`. */
bool tj_constant_view(Lowerer *l, Attr elements, TypeRef type, View *view);

#endif
