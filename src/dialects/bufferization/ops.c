/* The bufferization dialect: between tensors and memrefs. */
#include "dialects/tensor/tensor.h"
#include "lower/tensor/state.h"

/* `(%sizes) copy(%tensor) size_hint = %count : type` */
static bool parse_alloc_tensor(Parser *p, Operation *op)
{
    if (!tj_parse_operands_in(p, op, '(', p->l->index) || !tj_end_segment(p, op) ||
        (tj_eat_word(p, "copy") && !tj_parse_operands_in(p, op, '(', NULL)) ||
        !tj_end_segment(p, op))
        return false;
    uint32_t hint = op->operands.count;
    if (tj_eat_word(p, "size_hint") &&
        !(tj_expect(p, '=') && tj_parse_operand(p, op) && tj_resolve(p, op, hint, p->l->index)))
        return false;
    return tj_end_segment(p, op) && tj_parse_result_only(p, op) &&
           (!tj_segment(op, 1).count || tj_resolve(p, op, hint - 1, tj_result_type(p->l, op)));
}

/* A tensor is a value, so a copy of one is itself. */
static bool lower_alloc_tensor(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    if (op->segments.count != 3 || tj_segment(op, 1).count > 1 || tj_segment(op, 2).count > 1)
        return tj_op_error(l, "has the wrong groups of operands");
    if (tj_segment(op, 1).count)
        return (!tj_segment(op, 0).count || tj_op_error(l, "takes no sizes beside 'copy'")) &&
               (tj_is_tensor(type) || tj_check_tensor(l, type)) &&
               tj_check_operand(l, op, 0, type) && tj_result(l, op, op->operands.at[0]);
    const Value *sizes = tj_sizes_with(l, type, tj_segment(op, 0));
    if (!sizes)
        return false;
    View view = tj_undefined_view(l, type->element, type->rank, sizes);
    return tj_tensor_result(l, op, &view);
}

static bool lower_dealloc_tensor(Lowerer *l, Operation *op)
{
    return tj_is_tensor(op->operands.at->type) || tj_check_tensor(l, op->operands.at->type);
}

static bool check_pair(Lowerer *l, TypeRef tensor, TypeRef memref)
{
    if (!(tj_is_tensor(tensor) || tj_check_tensor(l, tensor)) || !tj_check_memref(l, memref) ||
        !tj_check_same_element(l, tensor, memref))
        return false;
    return (tj_is_ranked(tensor) == tj_is_ranked(memref) &&
            tj_may_have_same_shape(tensor, memref)) ||
           tj_op_error(l, "needs one shape in %s and %s", tj_type_text(l, tensor),
                       tj_type_text(l, memref));
}

/* Before MLIR 20 only the memref's type was written. */
static TypeRef tensor_like(Lowerer *l, TypeRef memref)
{
    if (!memref || !tj_check_memref(l, memref))
        return NULL;
    return memref->kind == TYPE_MEMREF
               ? tj_type_tensor(l, memref->element, memref->rank, memref->shape)
               : tj_type_intern(
                     l, &(SourceType){.kind = TYPE_UNRANKED_TENSOR, .element = memref->element});
}

static bool parse_to_tensor(Parser *p, Operation *op)
{
    TypeRef memref = tj_parse_operand(p, op) && tj_parse_flag(p, op, "restrict") &&
                             tj_parse_flag(p, op, "writable") && tj_parse_attr_dict(p, op)
                         ? tj_parse_colon_type(p)
                         : NULL;
    return tj_resolve(p, op, 0, memref) &&
           tj_add_result_type(p->l, op,
                              tj_eat_word(p, "to") ? tj_parse_type(p) : tensor_like(p->l, memref));
}

/* The tensor keeps its value when the memref is written to or freed, so it is a copy, unless the
 * program hands the memory over. */
bool tj_lower_to_tensor(Lowerer *l, Operation *op)
{
    const TypedValue *memref = op->operands.at;
    TypeRef type = tj_result_type(l, op);
    if (!check_pair(l, type, memref->type))
        return false;
    bool is_lent = tj_find_attr(op, "restrict") && tj_find_attr(op, "writable");
    View view;
    if (type->kind == TYPE_TENSOR && !is_lent)
        return tj_view(l, memref, &view) && tj_tensor_result(l, op, &view);
    for (uint32_t i = 0; i < type->rank; i++)
        if (type->shape[i] != DYNAMIC)
            tj_agree(l, tj_i64(l, type->shape[i]), tj_memref_size(l, memref, i), false);
    l->tensors->has_lent_memory = true;
    TypedValue tensor = tj_tensor_from_memref(l, type, memref, LOAN_TO_WRITE);
    tj_define_buffer(l, EVENT_MAKES, tensor.many[TENSOR_BUFFER]);
    return tj_result(l, op, tensor);
}

static bool parse_to_buffer(Parser *p, Operation *op)
{
    TypeRef first =
        tj_parse_operand(p, op) && tj_parse_flag(p, op, "read_only") && tj_parse_attr_dict(p, op)
            ? tj_parse_colon_type(p)
            : NULL;
    if (first && tj_eat_word(p, "to"))
        return tj_resolve(p, op, 0, first) && tj_add_result_type(p->l, op, tj_parse_type(p));
    return tj_resolve(p, op, 0, tensor_like(p->l, first)) && tj_add_result_type(p->l, op, first);
}

/* Whether row-major elements suit the layout, as far as the type shows. */
static bool suits_dense(TypeRef type)
{
    uint64_t stride = 1;
    bool is_known = true, suits = !type->offset || type->offset == DYNAMIC;
    for (uint32_t i = type->rank; i--;) {
        suits &= type->strides[i] == DYNAMIC || type->shape[i] == 1 ||
                 (is_known && type->strides[i] == (int64_t)stride);
        is_known &= type->shape[i] != DYNAMIC;
        stride *= (uint64_t)type->shape[i];
    }
    return suits;
}

static bool memref_of_dense(Lowerer *l, TypeRef type, const View *view, TypedValue *result)
{
    if (!suits_dense(type))
        return tj_refuse(
            l, "can give only a memref whose elements are in row-major order with no gaps");
    Memref memref = {.allocated = view->buffer, .aligned = view->address, .offset = tj_i64(l, 0)};
    for (uint32_t i = 0; i < type->rank; i++) {
        memref.sizes[i] = type->shape[i] == DYNAMIC
                              ? view->sizes[i]
                              : tj_agree(l, tj_i64(l, type->shape[i]), view->sizes[i], false);
        memref.strides[i] = view->strides[i];
    }
    *result = tj_memref_pack(l, type, &memref);
    return true;
}

/* Its descriptor is on the stack, as one from memref.cast is. */
static TypedValue unranked_memref_of(Lowerer *l, TypeRef type, const View *flat, Value rank,
                                     Value sizes)
{
    TypeRef boxed =
        tj_type_intern(l, &(SourceType){.kind = TYPE_UNRANKED_TENSOR, .element = type->element});
    if (!boxed)
        return tj_undef(l, type);
    Value bytes = tj_descriptor_bytes(l, rank), descriptor = tj_stack_memory(l, bytes, 8);
    Value from = tj_unranked_tensor(l, boxed, flat, rank, sizes).many[TENSOR_DESCRIPTOR];
    tj_call_runtime(l, "memcpy", TY_VOID, (Value[]){descriptor, from, bytes}, 3);
    return tj_typed_of_parts(l, type, (Value[]){rank, descriptor});
}

static bool copy_flat(Lowerer *l, const TypedValue *tensor, View *copy)
{
    View view;
    return tj_flat_view(l, tensor, &view) && tj_new_buffer(l, view.element, 1, view.sizes, copy) &&
           tj_copy_view(l, copy, &view);
}

/* With an owner of its own, since a loan may never end. */
static bool share(Lowerer *l, const TypedValue *tensor, View *view)
{
    if (!tj_dense_view(l, tensor, view))
        return false;
    tj_note(l, EVENT_ALIASES, view->buffer, 0);
    view->buffer =
        tj_define_buffer(l, EVENT_SHARES, tj_call_helper(l, HELPER_RETAIN, &view->buffer));
    return true;
}

/* A binding frees each memref that it is given, so it must not get a buffer with other owners. */
static bool may_reach_binding(const Lowerer *l)
{
    TypeRef function = l->options->binding ? l->function_type : NULL;
    for (uint32_t i = 0; function && i < tj_num_results(function); i++)
        if (tj_function_result(function, i)->kind == TYPE_MEMREF ||
            tj_function_result(function, i)->kind == TYPE_UNRANKED)
            return true;
    return false;
}

/* Unless the memref is only read, no tensor may share its memory. */
bool tj_lower_to_buffer(Lowerer *l, Operation *op)
{
    const TypedValue *tensor = op->operands.at;
    TypeRef type = tj_result_type(l, op);
    TypedValue memref;
    View view;
    if (!check_pair(l, tensor->type, type))
        return false;
    if (type->kind == TYPE_UNRANKED) {
        if (!copy_flat(l, tensor, &view))
            return false;
        memref = unranked_memref_of(l, type, &view, tj_tensor_rank(l, tensor),
                                    tj_tensor_sizes(l, tensor));
        /* So that the search for escapes sees the descriptor hold it. */
        tj_ir_store(&l->ir, view.buffer, tj_frame_memory(l, 8, 8), 0, 0);
    } else if (!(tj_find_attr(op, "read_only") && !may_reach_binding(l)
                     ? share(l, tensor, &view)
                     : tj_writable(l, tensor, true, &view)) ||
               !memref_of_dense(l, type, &view, &memref)) {
        return false;
    }
    tj_lend(l, view.buffer);
    return tj_result(l, op, memref);
}

static bool parse_materialize(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_expect_word(p, "in") && tj_parse_flag(p, op, "restrict") &&
           tj_parse_flag(p, op, "writable") && tj_parse_operand(p, op) &&
           tj_parse_attr_dict(p, op) && tj_expect(p, ':') && tj_parse_function_type(p, op, 0);
}

static bool materialize_unranked(Lowerer *l, Operation *op)
{
    const TypedValue *source = op->operands.at, *destination = source + 1;
    if (tj_is_tensor(destination->type))
        return tj_result(l, op, tj_typed_of_parts(l, destination->type, source->many));
    TypeRef type =
        tj_type_intern(l, &(SourceType){.kind = TYPE_UNRANKED, .element = source->type->element});
    if (!type)
        return false;
    TypedValue from = tj_tensor_as_memref(l, type, source);
    tj_keep(l, source->many[TENSOR_BUFFER]);
    return tj_copy_memref(l, &from, destination);
}

static bool lower_materialize(Lowerer *l, Operation *op)
{
    const TypedValue *source = op->operands.at, *destination = source + 1;
    bool is_tensor = tj_is_tensor(destination->type);
    if (!(tj_is_tensor(source->type) || tj_check_tensor(l, source->type)) ||
        !(is_tensor || tj_check_memref(l, destination->type)) ||
        !tj_check_same_element(l, source->type, destination->type))
        return false;
    if (tj_is_ranked(source->type) != tj_is_ranked(destination->type) ||
        !tj_may_have_same_shape(source->type, destination->type))
        return tj_op_error(l, "needs a source and a destination of one shape");
    if (is_tensor == (tj_find_attr(op, "writable") != NULL) ||
        (is_tensor && tj_find_attr(op, "restrict")))
        return tj_op_error(l, "needs 'writable' for a memref, and takes no flag for a tensor");
    if (!tj_is_ranked(source->type))
        return materialize_unranked(l, op);
    /* A memref may be the very memory that a tensor was lent, and dense elements can move within
     * it. */
    View from, to;
    if (!(is_tensor ? tj_view_apart_from(l, source, destination, &from)
                    : tj_dense_view(l, source, &from)) ||
        !tj_writable(l, destination, false, &to))
        return false;
    for (uint32_t i = 0; i < to.rank; i++)
        tj_agree(l, to.sizes[i], from.sizes[i], false);
    if (!is_tensor && tj_is_dense(l, &to)) {
        tj_call_runtime(l, "memmove", TY_VOID,
                        (Value[]){to.address, from.address, tj_view_bytes(l, &to)}, 3);
        return true;
    }
    return tj_copy_view(l, &to, &from) &&
           (!is_tensor || tj_result(l, op, tj_tensor_of(l, destination->type, &to)));
}

/* The program frees it, as it does what memref.alloc gives. */
static bool lower_clone(Lowerer *l, Operation *op)
{
    const TypedValue *source = op->operands.at;
    TypeRef type = tj_result_type(l, op);
    if (!tj_check_memref(l, source->type) || !tj_check_memref(l, type) ||
        !tj_check_same_element(l, source->type, type))
        return false;
    if (source->type->kind != type->kind || !tj_may_have_same_shape(source->type, type))
        return tj_wrong_result(l, op);
    TypeRef tensor_type = tensor_like(l, type);
    if (!tensor_type)
        return false;
    TypedValue clone;
    View from, to;
    if (type->kind == TYPE_UNRANKED) {
        TypedValue tensor = tj_tensor_from_memref(l, tensor_type, source, LOAN_NONE);
        tj_define_buffer(l, EVENT_MAKES, tensor.many[TENSOR_BUFFER]);
        if (!tj_flat_view(l, &tensor, &to))
            return false;
        clone = unranked_memref_of(l, type, &to, tj_tensor_rank(l, &tensor),
                                   tj_tensor_sizes(l, &tensor));
    } else if (!tj_view(l, source, &from) ||
               !tj_new_buffer(l, from.element, from.rank, from.sizes, &to) ||
               !tj_copy_view(l, &to, &from) || !memref_of_dense(l, type, &to, &clone)) {
        return false;
    }
    tj_note(l, EVENT_ESCAPES, to.buffer, 0);
    return tj_result(l, op, clone);
}

static bool parse_typed_list(Parser *p, Operation *op)
{
    uint32_t first = op->operands.count;
    return tj_expect(p, '(') && tj_parse_operands(p, op) && tj_expect(p, ':') &&
           tj_parse_operand_types(p, op, first) && tj_expect(p, ')');
}

/* `(%memrefs : types) if (%conditions) retain (%others : types)` */
static bool parse_dealloc(Parser *p, Operation *op)
{
    bool has_memrefs = *p->at == '(';
    return (!has_memrefs || parse_typed_list(p, op)) && tj_end_segment(p, op) &&
           (!has_memrefs ||
            (tj_expect_word(p, "if") && tj_parse_operands_in(p, op, '(', p->l->i1))) &&
           tj_end_segment(p, op) && (!tj_eat_word(p, "retain") || parse_typed_list(p, op)) &&
           tj_end_segment(p, op) && tj_parse_attr_dict(p, op);
}

/* The memrefs' addresses in the frame, with 0 for each whose condition fails. */
static Value list_addresses(Lowerer *l, TypedValues memrefs, const TypedValue *conditions)
{
    Value list = tj_frame_memory(l, 8 * (memrefs.count + 1UL), 8);
    for (uint32_t i = 0; i < memrefs.count; i++) {
        Value address = tj_memref_pointer(l, &memrefs.at[i], MEMREF_ALIGNED);
        if (conditions)
            address = tj_ir_select(&l->ir, conditions[i].one, address, tj_i64(l, 0));
        tj_ir_store(&l->ir, address, list, 8L * i, 0);
    }
    return list;
}

static Value is_listed(Lowerer *l, Value address, Value list, uint32_t count)
{
    TypedValue found = tj_typed(l->i1, tj_ir_const(&l->ir, TY_I1, 0));
    TypedValues carried = {&found, 1};
    CountedLoop loop = tj_counting_loop(l, tj_i64(l, count));
    if (!count || !tj_begin_loop(l, &loop, carried))
        return found.one;
    Value item = tj_ir_load(
        &l->ir, TY_I64, tj_index_add(l, list, tj_ir_scaled(&l->ir, loop.params[0].one, 8)), 0, 0);
    found.one = tj_ir_binary(&l->ir, OP_OR, loop.params[1].one,
                             tj_index_compare(l, ICMP_EQ, item, address));
    return tj_end_loop(l, &loop, &carried) ? carried.at->one : 0;
}

/* Frees each memref whose condition holds, once, unless it is retained. A result says whether that
 * spared the retained one. */
static bool lower_dealloc(Lowerer *l, Operation *op)
{
    TypedValues memrefs = tj_segment(op, 0), conditions = tj_segment(op, 1),
                retained = tj_segment(op, 2);
    if (op->segments.count != 3 || conditions.count != memrefs.count)
        return tj_op_error(l, "needs a condition for each memref");
    for (uint32_t i = 0; i < op->operands.count; i++)
        if (!(i - memrefs.count < conditions.count ? tj_check_operand(l, op, i, l->i1)
                                                   : tj_check_memref(l, op->operands.at[i].type)))
            return false;
    Value freed = list_addresses(l, memrefs, conditions.at),
          spared = list_addresses(l, retained, NULL);
    for (uint32_t i = 0; i < retained.count; i++)
        tj_result(
            l, op,
            tj_typed(l->i1, is_listed(l, tj_memref_pointer(l, &retained.at[i], MEMREF_ALIGNED),
                                      freed, memrefs.count)));
    for (uint32_t i = 0; i < memrefs.count; i++) {
        Value address = tj_memref_pointer(l, &memrefs.at[i], MEMREF_ALIGNED);
        Value is_repeated = is_listed(l, address, freed, i);
        Value stays =
            tj_ir_binary(&l->ir, OP_OR, is_repeated, is_listed(l, address, spared, retained.count));
        Guard frees = tj_begin_guard(
            l, tj_ir_select(&l->ir, stays, tj_ir_const(&l->ir, TY_I1, 0), conditions.at[i].one),
            NULL, 0);
        tj_call_runtime(l, "free", TY_VOID,
                        (Value[]){tj_memref_pointer(l, &memrefs.at[i], MEMREF_ALLOCATED)}, 1);
        tj_end_guard(l, frees);
    }
    return !tj_failed(l->diag);
}

const OpDef tj_bufferization_ops[] = {
    {"bufferization.alloc_tensor", parse_alloc_tensor, lower_alloc_tensor, VARIADIC, 0, 0},
    {"bufferization.dealloc_tensor", tj_parse_typed_operands, lower_dealloc_tensor, 1, 0, 0},
    {"bufferization.to_tensor", parse_to_tensor, tj_lower_to_tensor, 1, 0, 0},
    {"bufferization.to_buffer", parse_to_buffer, tj_lower_to_buffer, 1, 0, 0},
    {"bufferization.to_memref", parse_to_buffer, tj_lower_to_buffer, 1, TRAIT_OLDER,
     0}, /* until MLIR 21 */
    {"bufferization.materialize_in_destination", parse_materialize, lower_materialize, 2, 0, 0},
    {"bufferization.clone", tj_parse_cast, lower_clone, 1, TRAIT_BUFFERS | TRAIT_NO_FAST_MATH, 0},
    {"bufferization.dealloc", parse_dealloc, lower_dealloc, VARIADIC, 0, 0},
    {0},
};
