/* From tensors and memrefs to views, and back. */
#include "lower/stop.h"
#include "lower/tensor/state.h"

Value tj_shared_constant(Lowerer *l, const void *bytes, size_t size_bytes)
{
    Tensors *t = tj_tensors(l);
    SymbolId symbol = t ? tj_map_find(&t->constants, 0, (Text){bytes, size_bytes}) : 0;
    if (t && !symbol && (symbol = tj_module_add_constant(l->module, bytes, size_bytes, 16)) &&
        !tj_failed(l->diag)) {
        Text kept = {(const char *)l->module->symbols.at[symbol].data->bytes, size_bytes};
        tj_map_add(&t->constants, l->scratch, 0, kept, symbol);
    }
    return tj_ir_symbol(&l->ir, symbol, 0);
}

Value tj_unowned_buffer(Lowerer *l)
{
    static const uint8_t header[BUFFER_HEADER_BYTES];
    return tj_shared_constant(l, header, sizeof header);
}

Value tj_elements_of(Lowerer *l, Value buffer)
{
    Value past = tj_offset_address(l, buffer, BUFFER_HEADER_BYTES + ELEMENTS_ALIGN_BYTES - 1);
    return tj_ir_binary(&l->ir, OP_AND, past, tj_i64(l, -ELEMENTS_ALIGN_BYTES));
}

Value tj_words(Lowerer *l, const Value *values, uint32_t count)
{
    int64_t known[2 * MAX_RANK] = {0};
    uint32_t num_known = 0;
    while (num_known < count && tj_is_const(l, values[num_known], &known[num_known]))
        num_known++;
    Tensors *t = tj_tensors(l);
    if (num_known == count || !t)
        return tj_shared_constant(l, known, (count ? count : 1) * sizeof *known);
    if (!t->words || t->num_words < count) {
        t->num_words = count;
        t->words = tj_frame_memory(l, count * sizeof *known, 8);
    }
    for (uint32_t i = 0; i < count; i++)
        tj_ir_store(&l->ir, values[i], t->words, 8L * i, 0);
    return t->words;
}

bool tj_check_tensor(Lowerer *l, TypeRef type)
{
    return type->kind == TYPE_TENSOR ||
           tj_op_error(l, "needs a ranked tensor, not %s", tj_type_text(l, type));
}

/* What its parts say, which for a tensor is dense. */
static View view_of_parts(Lowerer *l, const TypedValue *shaped)
{
    TypeRef type = shaped->type;
    Value *sizes = tj_new_values(l, type->rank), *strides = tj_new_values(l, type->rank);
    for (uint32_t i = 0; i < type->rank; i++) {
        sizes[i] = tj_memref_size(l, shaped, i);
        strides[i] = tj_memref_stride(l, shaped, i);
    }
    if (type->kind == TYPE_MEMREF)
        return (View){.element = type->element,
                      .rank = type->rank,
                      .address = tj_address_value(l, tj_memref_start(l, shaped)),
                      .sizes = sizes,
                      .strides = strides};
    View view = tj_row_major_view(l, type->element, type->rank, sizes);
    view.address = shaped->many[MEMREF_ALIGNED];
    view.buffer = shaped->many[TENSOR_BUFFER];
    tj_note(l, EVENT_VIEWS, view.buffer, view.address);
    return view;
}

const Value *tj_sizes_of(Lowerer *l, const TypedValue *shaped)
{
    const View *known = tj_known_view(l, shaped);
    if (known)
        return known->sizes;
    Value *sizes = tj_new_values(l, shaped->type->rank);
    for (uint32_t i = 0; tj_is_ranked(shaped->type) && i < shaped->type->rank; i++)
        sizes[i] = tj_memref_size(l, shaped, i);
    return sizes;
}

static bool find_view(Lowerer *l, const TypedValue *shaped, View *view)
{
    const View *known = tj_known_view(l, shaped);
    if (!known && shaped->type->kind == TYPE_UNRANKED_TENSOR)
        return tj_refuse(l, "needs to know the rank of %s; cast it with 'tensor.cast'",
                         tj_type_text(l, shaped->type));
    if (!known && !(tj_is_ranked(shaped->type) && shaped->type->is_native))
        return tj_op_error(l, "needs a ranked tensor or memref, not %s",
                           tj_type_text(l, shaped->type));
    *view = known ? *known : view_of_parts(l, shaped);
    return !tj_failed(l->diag);
}

bool tj_view(Lowerer *l, const TypedValue *shaped, View *view)
{
    if (!find_view(l, shaped, view))
        return false;
    tj_keep(l, view->buffer);
    return true;
}

static bool copy_to_new_buffer(Lowerer *l, View from, bool keeps_elements, View *view)
{
    return tj_new_buffer(l, from.element, from.rank, from.sizes, view) &&
           (!keeps_elements || tj_copy_view(l, view, &from));
}

bool tj_view_apart_from(Lowerer *l, const TypedValue *tensor, const TypedValue *destination,
                        View *view)
{
    if (!find_view(l, tensor, view))
        return false;
    Value buffer = view->buffer;
    if (buffer != destination->many[TENSOR_BUFFER] || tj_ir_op(&l->ir, buffer)->code == OP_SYMBOL) {
        tj_keep(l, buffer);
        return true;
    }
    if (!copy_to_new_buffer(l, *view, true, view))
        return false;
    tj_note(l, EVENT_USES, buffer, 0);
    return true;
}

bool tj_dense_view(Lowerer *l, const TypedValue *tensor, View *view)
{
    if (tensor->type->kind != TYPE_TENSOR)
        return tj_view(l, tensor, view) &&
               (tj_is_dense(l, view) || copy_to_new_buffer(l, *view, true, view));
    *view = view_of_parts(l, tensor);
    tj_keep(l, view->buffer);
    return !tj_failed(l->diag);
}

bool tj_new_buffer(Lowerer *l, TypeRef element, uint32_t rank, const Value *sizes, View *view)
{
    *view = tj_row_major_view(l, element, rank, sizes);
    Value bytes = tj_view_bytes(l, view);
    view->buffer = tj_define_buffer(l, EVENT_MAKES, tj_call_helper(l, HELPER_NEW, &bytes));
    view->address = tj_elements_of(l, view->buffer);
    return !tj_failed(l->diag);
}

static Value dense_bytes(Lowerer *l, const View *view)
{
    return tj_index_mul(l, tj_num_elements(l, view), tj_i64(l, (int64_t)view->element->size_bytes));
}

static void own_by_call(Lowerer *l, View *view, bool keeps_elements)
{
    Value bytes = dense_bytes(l, view);
    Value args[] = {view->buffer, view->address, bytes, keeps_elements ? bytes : tj_i64(l, 0)};
    Value buffer = tj_call_helper(l, HELPER_OWN, args);
    view->address = tj_ir_select(&l->ir, tj_index_compare(l, ICMP_EQ, buffer, view->buffer),
                                 view->address, tj_elements_of(l, buffer));
    view->buffer = buffer;
    if (l->ir.block && !tj_failed(l->diag))
        TJ_PUSH(l->scratch, l->tensors->takeovers,
                (Takeover){l->tensors->events.count - 1, buffer, view->address});
}

static void own_inline(Lowerer *l, View *view)
{
    Value owners = tj_ir_load(&l->ir, TY_I64, view->buffer, BUFFER_OWNERS, 0);
    Value is_sole = tj_index_compare(l, ICMP_EQ, owners, tj_i64(l, 1));
    tj_note(l, EVENT_ASKS, view->buffer, is_sole);
    Value changed[] = {view->buffer, view->address};
    Guard is_shared = tj_begin_rare_guard(l, is_sole, changed, 2);
    Value bytes = dense_bytes(l, view);
    changed[0] =
        tj_call_helper(l, HELPER_COPY, (Value[]){view->buffer, view->address, bytes, bytes});
    changed[1] = tj_elements_of(l, changed[0]);
    tj_end_guard(l, is_shared);
    view->buffer = changed[0];
    view->address = changed[1];
}

static bool make_writable(Lowerer *l, const TypedValue *destination, bool keeps_elements,
                          bool is_inline, View *view)
{
    if (!find_view(l, destination, view))
        return false;
    if (!view->buffer)
        return true;
    if (tj_known_view(l, destination) || tj_ir_op(&l->ir, view->buffer)->code == OP_SYMBOL) {
        if (keeps_elements)
            tj_keep(l, view->buffer);
        return copy_to_new_buffer(l, *view, keeps_elements, view);
    }
    tj_note(l, EVENT_TAKES, view->buffer, 0);
    if (is_inline)
        own_inline(l, view);
    else
        own_by_call(l, view, keeps_elements);
    tj_define_buffer(l, EVENT_MAKES, view->buffer);
    tj_note(l, EVENT_VIEWS, view->buffer, view->address);
    return !tj_failed(l->diag);
}

bool tj_writable(Lowerer *l, const TypedValue *destination, bool keeps_elements, View *view)
{
    return make_writable(l, destination, keeps_elements, false, view);
}

bool tj_may_be_lent(Lowerer *l, const TypedValue *tensor)
{
    return l->tensors->has_lent_memory && !tj_known_view(l, tensor);
}

bool tj_writable_inline(Lowerer *l, const TypedValue *tensor, View *view)
{
    return make_writable(l, tensor, true, true, view);
}

/* The view with the sizes that the type fixes, which must be its own. */
static bool fit_type(Lowerer *l, TypeRef type, View *view)
{
    if (!tj_is_tensor(type) || !type->is_native ||
        type->element->size_bytes != view->element->size_bytes ||
        (type->kind == TYPE_TENSOR && type->rank != view->rank))
        return tj_op_error(l, "does not give a result of type %s", tj_type_text(l, type));
    if (view->splat.type && view->splat.type != type->element)
        view->splat = tj_load(l, type->element, view->address, 0, 0);
    view->element = type->element;
    if (type->kind != TYPE_TENSOR)
        return true;
    Value *sizes = tj_new_values(l, view->rank);
    for (uint32_t i = 0; i < view->rank; i++)
        sizes[i] = type->shape[i] == DYNAMIC
                       ? view->sizes[i]
                       : tj_agree(l, tj_i64(l, type->shape[i]), view->sizes[i], false);
    view->sizes = sizes;
    return !tj_failed(l->diag);
}

static TypedValue ranked_of(Lowerer *l, TypeRef type, const View *view, bool is_dense)
{
    View dense = tj_row_major_view(l, view->element, view->rank, view->sizes);
    Memref memref = {.allocated = view->buffer, .aligned = view->address, .offset = tj_i64(l, 0)};
    memcpy(memref.sizes, dense.sizes, view->rank * sizeof(Value));
    memcpy(memref.strides, dense.strides, view->rank * sizeof(Value));
    TypedValue tensor = tj_memref_pack(l, type, &memref);
    if (!is_dense)
        tj_defer(l, &tensor, view, &dense);
    return tensor;
}

TypedValue tj_tensor_of(Lowerer *l, TypeRef type, const View *given)
{
    View view = *given;
    bool is_repeated = view.splat.type || view.is_undefined;
    bool is_dense = !is_repeated && tj_is_dense(l, &view);
    if (!fit_type(l, type, &view))
        return tj_undef(l, type);
    if (!view.buffer && !(is_dense = copy_to_new_buffer(l, view, true, &view)))
        return tj_undef(l, type);
    if (type->kind == TYPE_TENSOR)
        return ranked_of(l, type, &view, is_dense);
    int64_t shape[MAX_RANK];
    for (uint32_t i = 0; i < view.rank; i++)
        shape[i] = DYNAMIC;
    TypeRef ranked_type = tj_type_tensor(l, view.element, view.rank, shape);
    if (!ranked_type)
        return tj_undef(l, type);
    TypedValue ranked = ranked_of(l, ranked_type, &view, is_dense);
    Value rank = tj_i64(l, view.rank);
    Value args[] = {ranked.many[TENSOR_BUFFER], ranked.many[MEMREF_ALIGNED], rank,
                    tj_words(l, view.sizes, view.rank)};
    TypedValue tensor = tj_typed_of_parts(l, type, (Value[]){0, rank, 0});
    tj_defer_box(l, &tensor, &view, args);
    return tensor;
}

TypedValue tj_select_tensor(Lowerer *l, Value condition, TypedValue if_true, TypedValue if_false)
{
    int64_t known;
    if (tj_is_const(l, condition, &known))
        return known ? if_true : if_false;
    TypedValue chosen;
    Value *parts = tj_new_typed(l, &chosen, if_true.type);
    if (!parts)
        return chosen;
    for (uint32_t i = 0; i < chosen.type->num_parts; i++)
        parts[i] = tj_ir_select(&l->ir, condition, if_true.many[i], if_false.many[i]);
    if (if_true.many[TENSOR_BUFFER] == if_false.many[TENSOR_BUFFER])
        return chosen;
    parts[TENSOR_BUFFER] = tj_call_helper(l, HELPER_RETAIN, &parts[TENSOR_BUFFER]);
    tj_share_tensors(l, (TypedValues){&chosen, 1});
    for (unsigned i = 0; i < 2; i++) {
        Value buffer = (i ? if_false : if_true).many[TENSOR_BUFFER];
        tj_note(l, EVENT_ALIASES, buffer, 0);
        tj_note(l, EVENT_USES, buffer, 0);
    }
    return chosen;
}
