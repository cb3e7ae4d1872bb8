/* Tensors that are known as views. Each has an op kept for its buffer, which becomes a call only if
 * ownership.c finds that something needs the tensor whole. */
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

void tj_defer(Lowerer *l, TypedValue *tensor, const View *view, const Value *box_args)
{
    Tensors *t = tj_tensors(l);
    if (tj_failed(l->diag))
        return;
    Deferred deferred = {.parts = tensor->many, .view = *view, .is_box = box_args != NULL};
    if (box_args)
        memcpy(deferred.args, box_args, sizeof deferred.args);
    else if (view->is_undefined)
        deferred.args[0] = tj_view_bytes(l, view);
    deferred.slot = tj_ir_raw(&l->ir, (Op){.code = OP_FREEZE, .type = TY_I64, .a = tj_i64(l, 0)});
    tj_define_buffer(l, EVENT_MAKES, deferred.slot);
    tj_keep(l, box_args ? box_args[0] : view->buffer);
    Value *parts = (Value *)tensor->many;
    parts[TENSOR_BUFFER] = deferred.slot;
    parts[box_args ? TENSOR_DESCRIPTOR : MEMREF_ALIGNED] = tj_elements_of(l, deferred.slot);
    if (TJ_PUSH(l->scratch, t->deferred, deferred))
        tj_map_add(&t->deferred_numbers, &l->local, deferred.slot, nameless, t->deferred.count);
}

static SymbolId copier_for(Lowerer *l, Copier copier)
{
    Tensors *t = l->tensors;
    uint32_t scope = copier.element->id * 2 + copier.is_splat;
    Text key = {(const char *)copier.numbers, sizeof(int64_t) * 2 * copier.rank};
    if ((copier.symbol = tj_map_find(&t->copier_symbols, scope, key)))
        return copier.symbol;
    copier.numbers = tj_arena_copy(l->scratch, key.at, key.length);
    key.at = (const char *)copier.numbers;
    copier.symbol = tj_new_private_function(l, "tensor.dense_copy");
    return key.at && copier.symbol && TJ_PUSH(l->scratch, t->copiers, copier) &&
                   tj_map_add(&t->copier_symbols, l->scratch, scope, key, copier.symbol)
               ? copier.symbol
               : 0;
}

void tj_materialize(Lowerer *l, const Deferred *deferred)
{
    const View *view = &deferred->view;
    l->ir.source = l->ir.function.sources[deferred->slot];
    if (deferred->is_box || view->is_undefined) {
        tj_put_helper_call(l, deferred->slot, deferred->is_box ? HELPER_BOX : HELPER_NEW,
                           deferred->args);
        return;
    }
    int64_t numbers[2 * MAX_RANK];
    Value args[1 + 2 * MAX_RANK] = {view->address};
    uint32_t count = 1;
    for (uint32_t i = 0; i < 2 * view->rank; i++) {
        Value value = i < view->rank ? view->sizes[i] : view->strides[i - view->rank];
        if (tj_is_const(l, value, &numbers[i]) && numbers[i] != DYNAMIC)
            continue;
        numbers[i] = DYNAMIC;
        args[count++] = value;
    }
    Copier copier = {0, view->element, view->rank, view->splat.type != NULL, numbers};
    tj_put_call(l, deferred->slot, copier_for(l, copier), args, count, true);
}

static bool define_copier(Lowerer *l, Copier copier)
{
    uint32_t rank = copier.rank;
    uint32_t count = 1 + tj_num_dynamic((Ints){(int64_t *)copier.numbers, 2 * rank});
    const Value *params = tj_begin_private_function(l, copier.symbol, count, true);
    Value *values = TJ_NEW(&l->local, Value, 2 * rank);
    if (!params || !values)
        return false;
    View from = {.element = copier.element,
                 .rank = rank,
                 .address = *params++,
                 .sizes = values,
                 .strides = values + rank};
    for (uint32_t i = 0; i < 2 * rank; i++)
        values[i] = copier.numbers[i] == DYNAMIC ? *params++ : tj_i64(l, copier.numbers[i]);
    if (copier.is_splat)
        from.splat = tj_load(l, copier.element, from.address, 0, 0);
    View to = tj_row_major_view(l, copier.element, rank, values);
    Value buffer = tj_call_helper(l, HELPER_NEW, (Value[]){tj_view_bytes(l, &to)});
    to.address = tj_elements_of(l, buffer);
    return tj_copy_view(l, &to, &from) && tj_end_private_function(l, buffer);
}

bool tj_define_copiers(Lowerer *l)
{
    Tensors *t = l->tensors;
    while (t->copiers.count)
        if (!define_copier(l, t->copiers.at[--t->copiers.count]))
            return false;
    return true;
}
