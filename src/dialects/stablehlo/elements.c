/* Elements of tensors, and regions that take them as tensors of rank 0. */
#include "dialects/stablehlo/stablehlo.h"

TypedValue tj_stablehlo_load(Lowerer *l, const View *view, const Value *indices)
{
    if (view->splat.type)
        return view->splat;
    Address at = tj_view_element(l, view, indices);
    return tj_load(l, view->element, at.base, at.offset, 0);
}

void tj_stablehlo_store(Lowerer *l, TypedValue element, const View *view, const Value *indices)
{
    Address at = tj_view_element(l, view, indices);
    tj_store(l, element, at.base, at.offset, 0);
}

View *tj_stablehlo_views(Lowerer *l, TypedValues tensors, bool are_written)
{
    View *views = TJ_NEW(&l->local, View, tensors.count);
    for (uint32_t i = 0; views && i < tensors.count; i++) {
        const TypedValue *tensor = &tensors.at[i];
        if (!tj_check_tensor(l, tensor->type) ||
            !(are_written ? tj_writable(l, tensor, true, &views[i])
                          : tj_view(l, tensor, &views[i])))
            return NULL;
        if (!tj_may_have_same_shape(tensor->type, tensors.at->type)) {
            tj_op_error(l, "needs tensors of one shape, not %s and %s",
                        tj_type_text(l, tensors.at->type), tj_type_text(l, tensor->type));
            return NULL;
        }
        for (uint32_t dim = 0; dim < views->rank; dim++)
            tj_agree(l, views->sizes[dim], views[i].sizes[dim], false);
    }
    return tj_failed(l->diag) ? NULL : views;
}

bool tj_stablehlo_results(Lowerer *l, Operation *op, const View *views)
{
    for (uint32_t i = 0; i < op->result_types.count; i++)
        if (!tj_result(l, op, tj_tensor_of(l, op->result_types.at[i], &views[i])))
            return false;
    return true;
}

bool tj_stablehlo_scalar(Lowerer *l, const TypedValue *tensor, TypeRef element, TypedValue *scalar)
{
    TypeRef type = tensor->type;
    if (type->kind != TYPE_TENSOR || type->rank || type->element != element)
        return tj_op_error(l, "needs a tensor<%s>, not %s", tj_type_text(l, element),
                           tj_type_text(l, type));
    uint32_t first_use = tj_num_in_use(l);
    View view;
    if (!tj_view(l, tensor, &view))
        return false;
    *scalar = tj_stablehlo_load(l, &view, NULL);
    tj_end_uses(l, first_use);
    return !tj_failed(l->diag);
}

bool tj_stablehlo_read(Lowerer *l, Operation *op, uint32_t index, RegionCall *call, uint32_t count)
{
    call->terminator = STABLEHLO_RETURN;
    return tj_read_region(l, op, index, call) &&
           (call->yielded.count == count ||
            tj_op_error(l, "needs region %u to return %u values, not %u", index, count,
                        call->yielded.count));
}

bool tj_stablehlo_apply(Lowerer *l, Operation *op, TypedValues args, TypedValue *results,
                        uint32_t num_results)
{
    uint32_t first_use = tj_num_in_use(l);
    TypedValue *tensors = TJ_NEW(&l->local, TypedValue, args.count);
    for (uint32_t i = 0; tensors && i < args.count; i++) {
        TypeRef type = tj_type_tensor(l, args.at[i].type, 0, NULL);
        View view = tj_splat_view(l, args.at[i], 0, tj_new_values(l, 0));
        if (tj_failed(l->diag))
            return false;
        tensors[i] = tj_tensor_of(l, type, &view);
    }
    tj_end_uses(l, first_use);
    RegionCall call = {.args = {tensors, args.count}};
    if (tj_failed(l->diag) || !tj_stablehlo_read(l, op, 0, &call, num_results))
        return false;
    for (uint32_t i = 0; i < num_results; i++)
        if (!tj_stablehlo_scalar(l, &call.yielded.at[i], results[i].type, &results[i]))
            return false;
    return true;
}
