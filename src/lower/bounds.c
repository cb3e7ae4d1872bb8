/* Checks a memref's subscripts and views at run time. */
#include "lower/bounds.h"

#include "lower/flow.h"

void tj_check_subscripts(Lowerer *l, const TypedValue *memref, TypedValues indices)
{
    for (uint32_t i = 0; i < indices.count; i++)
        tj_check_index(l, indices.at[i].one, tj_memref_size(l, memref, i));
}

Value tj_memref_count(Lowerer *l, const TypedValue *memref)
{
    Value count = tj_i64(l, 1);
    for (uint32_t i = 0; i < memref->type->rank; i++)
        count = tj_index_mul(l, count, tj_memref_size(l, memref, i));
    return count;
}

void tj_check_within(Lowerer *l, const Memref *view, uint32_t rank, const TypedValue *whole)
{
    Value has_elements = tj_ir_const(&l->ir, TY_I1, 1);
    for (uint32_t i = 0; i < rank; i++)
        has_elements = tj_ir_binary(&l->ir, OP_AND, has_elements,
                                    tj_index_compare(l, ICMP_NE, view->sizes[i], tj_i64(l, 0)));
    Guard guard = tj_begin_guard(l, has_elements, NULL, 0);
    IndexRange span = tj_memref_span(l, view, rank);
    Value count = tj_memref_count(l, whole);
    tj_check_index(l, span.lowest, count);
    tj_check_index(l, span.highest, count);
    tj_end_guard(l, guard);
}

/* The stride of a dimension with at most one element means nothing. */
static void check_stride(Lowerer *l, Value size, Value stride, Value wanted)
{
    Value holds = tj_ir_binary(&l->ir, OP_OR, tj_index_compare(l, ICMP_SLE, size, tj_i64(l, 1)),
                               tj_index_compare(l, ICMP_EQ, stride, wanted));
    tj_stop_unless(l, holds, "has the stride %ld, but needs %ld", stride, wanted);
}

void tj_check_fits_type(Lowerer *l, const TypedValue *memref, TypeRef type)
{
    for (uint32_t i = 0; i < type->rank; i++)
        if (type->shape[i] != DYNAMIC)
            tj_agree(l, tj_memref_size(l, memref, i), tj_i64(l, type->shape[i]), false);
    Guard has_elements = tj_begin_guard(
        l, tj_index_compare(l, ICMP_NE, tj_memref_count(l, memref), tj_i64(l, 0)), NULL, 0);
    if (type->offset != DYNAMIC)
        tj_stop_unless_equal(l, "has the offset %ld, but needs %ld", tj_memref_offset(l, memref),
                             tj_i64(l, type->offset));
    Value row_major = tj_i64(l, 1);
    for (uint32_t i = type->rank; i--;) {
        Value size = tj_memref_size(l, memref, i);
        if (!type->has_layout || type->strides[i] != DYNAMIC)
            check_stride(l, size, tj_memref_stride(l, memref, i),
                         type->has_layout ? tj_i64(l, type->strides[i]) : row_major);
        row_major = tj_index_mul(l, row_major, size);
    }
    tj_end_guard(l, has_elements);
}

bool tj_check_same_sizes(Lowerer *l, const TypedValue *a, const TypedValue *b)
{
    tj_stop_unless_equal(l, "has ranks that disagree: %ld and %ld", tj_memref_rank(l, a),
                         tj_memref_rank(l, b));
    const TypedValue *ranked = a->type->kind == TYPE_MEMREF ? a : b;
    if (ranked->type->kind == TYPE_MEMREF) {
        for (uint32_t i = 0; i < ranked->type->rank; i++)
            tj_agree(l, tj_memref_dim(l, a, tj_i64(l, i)), tj_memref_dim(l, b, tj_i64(l, i)),
                     false);
        return true;
    }
    CountedLoop loop = tj_counting_loop(l, tj_memref_rank(l, a));
    TypedValues none = {0};
    if (!tj_begin_loop(l, &loop, none))
        return false;
    Value dim = loop.params[0].one;
    tj_agree(l, tj_memref_dim(l, a, dim), tj_memref_dim(l, b, dim), false);
    return tj_end_loop(l, &loop, &none);
}

void tj_check_contiguous(Lowerer *l, const Memref *memref, uint32_t first, uint32_t end,
                         Value stride)
{
    Value count = tj_i64(l, 1);
    for (uint32_t i = first; i < end; i++)
        count = tj_index_mul(l, count, memref->sizes[i]);
    Guard has_elements =
        tj_begin_guard(l, tj_index_compare(l, ICMP_NE, count, tj_i64(l, 0)), NULL, 0);
    for (uint32_t i = end; i-- > first; stride = tj_index_mul(l, stride, memref->sizes[i]))
        check_stride(l, memref->sizes[i], memref->strides[i], stride);
    tj_end_guard(l, has_elements);
}
