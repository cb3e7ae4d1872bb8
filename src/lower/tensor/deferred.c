/* Tensors that are known as views. Each has an op kept for its buffer, which becomes a call only if
 * the planner finds that something needs the tensor whole. */
#include "lower/tensor/state.h"

static const Text nameless = {"", 0};

const View *tj_known_view(Lowerer *l, const TypedValue *tensor)
{
    const Tensors *t = l->tensors;
    uint32_t number = t && tj_is_tensor(tensor->type) && tensor->type->is_native
                          ? tj_map_find(&t->deferred_numbers, tensor->many[TENSOR_BUFFER], nameless)
                          : 0;
    const Deferred *deferred = number ? &t->deferred.at[number - 1] : NULL;
    return deferred && deferred->parts == tensor->many ? &deferred->view : NULL;
}

/* Returns the address of the buffer's elements. */
static Value defer(Lowerer *l, TypedValue *tensor, Deferred deferred, Value needed)
{
    Tensors *t = tj_tensors(l);
    deferred.parts = tensor->many;
    deferred.slot = tj_ir_raw(&l->ir, (Op){.code = OP_FREEZE, .type = TY_I64, .a = tj_i64(l, 0)});
    Value address = deferred.whole.address = tj_elements_of(l, deferred.slot);
    if (tj_failed(l->diag))
        return 0;
    if (!deferred.is_box && !deferred.view.is_undefined)
        deferred.copy_slot = tj_new_slot(l);
    tj_define_buffer(l, EVENT_MAKES, deferred.slot);
    tj_keep(l, needed);
    ((Value *)tensor->many)[TENSOR_BUFFER] = deferred.slot;
    if (TJ_PUSH(l->scratch, t->deferred, deferred))
        tj_map_add(&t->deferred_numbers, &l->local, deferred.slot, nameless, t->deferred.count);
    return address;
}

void tj_defer(Lowerer *l, TypedValue *tensor, const View *view, const View *whole)
{
    Deferred deferred = {.view = *view,
                         .args = {tj_view_bytes(l, view)},
                         .whole = *whole,
                         .block = l->ir.block,
                         .def = l->op->def};
    Value address = defer(l, tensor, deferred, view->buffer);
    if (address)
        ((Value *)tensor->many)[MEMREF_ALIGNED] = address;
}

void tj_defer_box(Lowerer *l, TypedValue *tensor, const View *view, const Value *box_args)
{
    Deferred deferred = {.view = *view, .is_box = true};
    memcpy(deferred.args, box_args, sizeof deferred.args);
    Value address = defer(l, tensor, deferred, box_args[0]);
    if (address)
        ((Value *)tensor->many)[TENSOR_DESCRIPTOR] = address;
}
