/* Tensors whose rank only the running program knows. */
#include "lower/stop.h"
#include "lower/tensor/state.h"

Value tj_tensor_rank(Lowerer *l, const TypedValue *tensor)
{
    return tensor->type->kind == TYPE_TENSOR ? tj_i64(l, tensor->type->rank)
                                             : tensor->many[TENSOR_RANK];
}

Value tj_tensor_sizes(Lowerer *l, const TypedValue *tensor)
{
    const View *known = tj_known_view(l, tensor);
    if (known || tensor->type->kind == TYPE_TENSOR)
        return tj_words(l, tj_sizes_of(l, tensor), known ? known->rank : tensor->type->rank);
    tj_keep(l, tensor->many[TENSOR_BUFFER]);
    return tj_offset_address(l, tensor->many[TENSOR_DESCRIPTOR], 8L * MEMREF_SIZES);
}

static Value descriptor_word(Lowerer *l, const TypedValue *tensor, int64_t word)
{
    return tj_ir_load(&l->ir, TY_I64, tensor->many[TENSOR_DESCRIPTOR], 8 * word, 0);
}

/* The elements in its box, of which the view is a further owner. */
static View unbox(Lowerer *l, const TypedValue *tensor, uint32_t rank, const Value *sizes)
{
    View view = tj_row_major_view(l, tensor->type->element, rank, sizes);
    view.address = descriptor_word(l, tensor, MEMREF_ALIGNED);
    Value held = descriptor_word(l, tensor, MEMREF_ALLOCATED);
    view.buffer = tj_define_buffer(l, EVENT_SHARES, tj_call_helper(l, HELPER_RETAIN, &held));
    tj_keep(l, tensor->many[TENSOR_BUFFER]);
    return view;
}

bool tj_flat_view(Lowerer *l, const TypedValue *tensor, View *view)
{
    if (tensor->type->kind == TYPE_UNRANKED_TENSOR && !tj_known_view(l, tensor)) {
        Value args[] = {tj_tensor_rank(l, tensor), tj_tensor_sizes(l, tensor)};
        *view = unbox(l, tensor, 1, (Value[]){tj_call_helper(l, HELPER_COUNT, args)});
        return !tj_failed(l->diag);
    }
    if (!tj_dense_view(l, tensor, view))
        return false;
    *view = tj_reshaped(l, view, 1, (Value[]){tj_num_elements(l, view)});
    return true;
}

TypedValue tj_unranked_tensor(Lowerer *l, TypeRef type, const View *dense, Value rank, Value sizes)
{
    Value box =
        tj_call_helper(l, HELPER_BOX, (Value[]){dense->buffer, dense->address, rank, sizes});
    tj_note(l, EVENT_ALIASES, dense->buffer, 0);
    tj_define_buffer(l, EVENT_MAKES, box);
    return tj_typed_of_parts(l, type, (Value[]){box, rank, tj_elements_of(l, box)});
}

TypedValue tj_ranked_tensor(Lowerer *l, const TypedValue *tensor, TypeRef type)
{
    const View *known = tj_known_view(l, tensor);
    View view;
    if (tensor->type->kind != TYPE_UNRANKED_TENSOR || (known && known->rank == type->rank))
        return tj_view(l, tensor, &view) ? tj_tensor_of(l, type, &view) : tj_undef(l, type);
    Value rank = tensor->many[TENSOR_RANK], wanted = tj_i64(l, type->rank);
    tj_stop_unless(l, tj_index_compare(l, ICMP_EQ, rank, wanted),
                   "has a tensor of rank %ld, not %ld", rank, wanted);
    Value *sizes = tj_new_values(l, type->rank);
    for (uint32_t i = 0; i < type->rank; i++)
        sizes[i] = descriptor_word(l, tensor, MEMREF_SIZES + i);
    view = unbox(l, tensor, type->rank, sizes);
    return tj_tensor_of(l, type, &view);
}
