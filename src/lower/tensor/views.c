/* The arithmetic of views. */
#include "lower/tensor/state.h"

Value *tj_new_values(Lowerer *l, uint32_t count)
{
    Value *values = TJ_NEW_ZEROED(&l->local, Value, count);
    return values || count > 2 * MAX_RANK ? values : l->spare_values;
}

const Value *tj_static_sizes(Lowerer *l, TypeRef type)
{
    Value *sizes = tj_new_values(l, type->rank);
    bool is_static = tj_is_ranked(type);
    for (uint32_t i = 0; i < type->rank; i++) {
        is_static &= type->shape[i] != DYNAMIC;
        sizes[i] = tj_i64(l, type->shape[i]);
    }
    if (!is_static)
        tj_op_error(l, "needs a static shape, not %s", tj_type_text(l, type));
    return sizes;
}

Value tj_num_elements(Lowerer *l, const View *view)
{
    Value count = tj_i64(l, 1);
    for (uint32_t i = 0; i < view->rank; i++)
        count = tj_index_mul(l, count, view->sizes[i]);
    return count;
}

static Value saturating_product(Lowerer *l, Value a, Value b)
{
    int64_t left, right;
    uint64_t product;
    if (tj_is_const(l, a, &left) && tj_is_const(l, b, &right))
        return tj_i64(l, __builtin_mul_overflow((uint64_t)left, (uint64_t)right, &product)
                             ? -1
                             : (int64_t)product);
    Value wraps;
    TypedValue low =
        tj_int_overflow(l, INT_MUL, false, tj_typed(l->i64, a), tj_typed(l->i64, b), &wraps);
    return tj_ir_select(&l->ir, wraps, tj_i64(l, -1), low.one);
}

Value tj_view_bytes(Lowerer *l, const View *view)
{
    Value bytes = tj_i64(l, (int64_t)view->element->size_bytes);
    int64_t known;
    for (unsigned round = 0; round < 2; round++) /* the constants first, so that they fold */
        for (uint32_t i = 0; i < view->rank; i++)
            if (tj_is_const(l, view->sizes[i], &known) == !round)
                bytes = saturating_product(l, bytes, view->sizes[i]);
    return bytes;
}

static bool is_number(const Lowerer *l, Value value, int64_t number)
{
    int64_t known;
    return tj_is_const(l, value, &known) && known == number;
}

static bool is_same(const Lowerer *l, Value a, Value b)
{
    int64_t known;
    return a == b || (tj_is_const(l, a, &known) && is_number(l, b, known));
}

/* Without building anything. */
static bool is_product(const Lowerer *l, Value product, Value a, Value b)
{
    int64_t left, right;
    if (tj_is_const(l, a, &left) && tj_is_const(l, b, &right))
        return is_number(l, product, (int64_t)((uint64_t)left * (uint64_t)right));
    if (is_number(l, a, 1))
        return product == b;
    const Op *op = tj_ir_op(&l->ir, product);
    if (op->code == OP_SHL && tj_is_const(l, op->b, &right) && right > 0 && right < 62)
        return (op->a == a && is_number(l, b, 1L << right)) ||
               (op->a == b && is_number(l, a, 1L << right));
    return op->code == OP_MUL && ((is_same(l, op->a, a) && is_same(l, op->b, b)) ||
                                  (is_same(l, op->a, b) && is_same(l, op->b, a)));
}

bool tj_is_dense(Lowerer *l, const View *view)
{
    if (view->row_major == view->strides && view->sizes == view->strides + view->rank)
        return true;
    Value stride = tj_i64(l, 1), size = stride;
    for (uint32_t i = view->rank; i--;) {
        if (is_number(l, view->sizes[i], 1))
            continue;
        if (!is_product(l, view->strides[i], stride, size))
            return false;
        stride = view->strides[i];
        size = view->sizes[i];
    }
    return true;
}

View tj_row_major_view(Lowerer *l, TypeRef element, uint32_t rank, const Value *sizes)
{
    Value *strides = tj_new_values(l, 2 * rank), *own_sizes = strides + rank;
    for (uint32_t i = rank; i--;) {
        own_sizes[i] = sizes[i];
        strides[i] = i + 1 == rank ? tj_i64(l, 1) : tj_index_mul(l, strides[i + 1], sizes[i + 1]);
    }
    return (View){.element = element,
                  .rank = rank,
                  .sizes = own_sizes,
                  .strides = strides,
                  .row_major = strides};
}

static View repeated(Lowerer *l, View view, uint32_t rank, const Value *sizes)
{
    Value *zeros = tj_new_values(l, rank), *own_sizes = tj_new_values(l, rank);
    for (uint32_t i = 0; i < rank; i++) {
        zeros[i] = tj_i64(l, 0);
        own_sizes[i] = sizes[i];
    }
    view.rank = rank;
    view.sizes = own_sizes;
    view.strides = zeros;
    return view;
}

View tj_splat_view(Lowerer *l, TypedValue element, uint32_t rank, const Value *sizes)
{
    TypeRef type = element.type;
    View view = {.element = type, .buffer = tj_unowned_buffer(l), .splat = element};
    int64_t bits;
    if (type->bits && type->bits <= 64 && tj_is_const(l, element.one, &bits)) {
        uint64_t stored = (uint64_t)bits & UINT64_MAX >> (64 - type->bits);
        view.address = tj_shared_constant(l, &stored, sizeof stored);
    } else {
        /* Only a copy of the tensor can cross an edge to where this runs again. */
        view.address = tj_frame_memory(l, type->size_bytes, 16);
        tj_store(l, element, view.address, 0, 0);
    }
    return repeated(l, view, rank, sizes);
}

View tj_undefined_view(Lowerer *l, TypeRef element, uint32_t rank, const Value *sizes)
{
    View view = {.element = element, .buffer = tj_unowned_buffer(l), .is_undefined = true};
    view.address = element->size_bytes <= BUFFER_HEADER_BYTES
                       ? view.buffer
                       : tj_frame_memory(l, element->size_bytes, 16);
    return repeated(l, view, rank, sizes);
}

TypedValue tj_memref_of(Lowerer *l, const View *view)
{
    int64_t shape[MAX_RANK], strides[MAX_RANK];
    Memref memref = {.allocated = view->address, .aligned = view->address, .offset = tj_i64(l, 0)};
    for (uint32_t i = 0; i < view->rank; i++) {
        if (!tj_is_const(l, memref.sizes[i] = view->sizes[i], &shape[i]))
            shape[i] = DYNAMIC;
        if (!tj_is_const(l, memref.strides[i] = view->strides[i], &strides[i]))
            strides[i] = DYNAMIC;
    }
    TypeRef type = tj_type_memref(l, view->element, view->rank, shape, strides, 0, 0);
    return type ? tj_memref_pack(l, type, &memref) : tj_undef(l, l->index);
}

Address tj_view_element(Lowerer *l, const View *view, const Value *indices)
{
    Address address = {view->address, 0};
    for (uint32_t i = 0; i < view->rank; i++)
        if (!is_number(l, view->strides[i], 0))
            address = tj_address_step(l, address, indices[i], view->strides[i], view->element);
    return address;
}

View tj_slice(Lowerer *l, const View *view, const Value *offsets, const Value *sizes,
              const Value *steps)
{
    View slice = *view;
    Value *strides = tj_new_values(l, view->rank), *own_sizes = tj_new_values(l, view->rank);
    for (uint32_t i = 0; i < view->rank; i++) {
        own_sizes[i] = sizes[i];
        strides[i] = steps ? tj_index_mul(l, view->strides[i], steps[i]) : view->strides[i];
    }
    slice.address = tj_address_value(l, tj_view_element(l, view, offsets));
    slice.sizes = own_sizes;
    slice.strides = strides;
    return slice;
}

View tj_rearranged(Lowerer *l, const View *view, uint32_t rank, const int64_t *dims,
                   const Value *sizes)
{
    View result = *view;
    Value *strides = tj_new_values(l, rank), *own_sizes = tj_new_values(l, rank);
    for (uint32_t i = 0; i < rank; i++) {
        own_sizes[i] = dims[i] < 0 ? sizes[i] : view->sizes[dims[i]];
        strides[i] = dims[i] < 0 ? tj_i64(l, 0) : view->strides[dims[i]];
    }
    result.rank = rank;
    result.sizes = own_sizes;
    result.strides = strides;
    return result;
}

View tj_reshaped(Lowerer *l, const View *view, uint32_t rank, const Value *sizes)
{
    if (view->splat.type || view->is_undefined)
        return repeated(l, *view, rank, sizes);
    View result = tj_row_major_view(l, view->element, rank, sizes);
    result.address = view->address;
    result.buffer = view->buffer;
    return result;
}
