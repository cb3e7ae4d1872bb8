/* The tensor ops that take or replace a slice. */
#include "dialects/tensor/tensor.h"
#include "lower/tensor/state.h"

typedef struct Slice {
    MixedList offsets, sizes, steps;
    int64_t kept[MAX_RANK]; /* the dimensions that the slice's own type has */
    uint32_t rank;
} Slice;

static bool parse_lists(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_parse_mixed_list(p, op, '[') &&
           tj_parse_mixed_list(p, op, '[') && tj_parse_mixed_list(p, op, '[');
}

/* As far as its numbers show. */
static bool stays_inside(const Slice *slice, uint32_t dim, int64_t limit)
{
    int64_t offset = slice->offsets.numbers[dim], size = slice->sizes.numbers[dim],
            step = slice->steps.numbers[dim];
    if ((offset < 0 && offset != DYNAMIC) || (size < 0 && size != DYNAMIC))
        return false;
    if (limit == DYNAMIC || offset == DYNAMIC || !size)
        return true;
    __int128 last = offset + ((__int128)size - 1) * step;
    return size == DYNAMIC ? offset <= limit
                           : offset < limit && (step == DYNAMIC || (last >= 0 && last < limit));
}

static bool take_slice(Lowerer *l, const Operation *op, uint32_t first, TypeRef whole, TypeRef part,
                       Slice *slice)
{
    MixedCursor cursor = {.operand = first};
    if (!tj_check_tensor(l, whole) || !tj_check_tensor(l, part) ||
        !tj_check_same_element(l, whole, part) ||
        !tj_take_mixed_list(l, op, "static_offsets", &cursor, &slice->offsets) ||
        !tj_take_mixed_list(l, op, "static_sizes", &cursor, &slice->sizes) ||
        !tj_take_mixed_list(l, op, "static_strides", &cursor, &slice->steps))
        return false;
    if (cursor.operand != op->operands.count)
        return tj_op_error(l, "has more operands than dynamic offsets, sizes and strides");
    if (slice->offsets.count != whole->rank || slice->sizes.count != whole->rank ||
        slice->steps.count != whole->rank)
        return tj_op_error(l, "needs %u offsets, sizes and strides", whole->rank);
    bool fits = true;
    slice->rank = 0;
    for (uint32_t i = 0; i < whole->rank; i++) {
        if (!stays_inside(slice, i, whole->shape[i]))
            return tj_op_error(l, "goes outside dimension %u of %s", i, tj_type_text(l, whole));
        if (slice->rank < part->rank && part->shape[slice->rank] == slice->sizes.numbers[i])
            slice->kept[slice->rank++] = i;
        else
            fits &= slice->sizes.numbers[i] == 1;
    }
    return (fits && slice->rank == part->rank) ||
           tj_op_error(l, "has sizes that are not those of %s", tj_type_text(l, part));
}

static View slice_of(Lowerer *l, const View *whole, const Slice *slice)
{
    for (uint32_t i = 0; i < whole->rank; i++)
        tj_check_run(l, slice->offsets.values[i], slice->sizes.values[i], slice->steps.values[i],
                     whole->sizes[i]);
    View view = tj_slice(l, whole, slice->offsets.values, slice->sizes.values, slice->steps.values);
    return slice->rank == whole->rank ? view
                                      : tj_rearranged(l, &view, slice->rank, slice->kept, NULL);
}

static bool parse_extract_slice(Parser *p, Operation *op)
{
    return parse_lists(p, op) && tj_parse_tensor_conversion(p, op, "to");
}

static bool lower_extract_slice(Lowerer *l, Operation *op)
{
    Slice slice;
    View view;
    if (!tj_require_operands(l, op, 1) ||
        !take_slice(l, op, 1, op->operands.at->type, tj_result_type(l, op), &slice) ||
        !tj_view(l, op->operands.at, &view))
        return false;
    view = slice_of(l, &view, &slice);
    return tj_tensor_result(l, op, &view);
}

static bool parse_update(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_expect_word(p, "into") && parse_lists(p, op) &&
           tj_parse_attr_dict(p, op) && tj_resolve(p, op, 0, tj_parse_colon_type(p)) &&
           tj_expect_word(p, "into") && tj_resolve(p, op, 1, tj_parse_type(p));
}

static bool covers_all(const Slice *slice, TypeRef whole)
{
    for (uint32_t i = 0; i < whole->rank; i++)
        if (whole->shape[i] == DYNAMIC || slice->sizes.numbers[i] != whole->shape[i] ||
            slice->steps.numbers[i] != 1)
            return false;
    return true;
}

/* Replaces `*destination`. */
static bool update(Lowerer *l, const Operation *op, TypedValue *destination)
{
    const TypedValue *source = op->operands.at;
    Slice slice;
    View from, whole;
    if (!take_slice(l, op, 2, destination->type, source->type, &slice) ||
        !tj_view_apart_from(l, source, destination, &from) ||
        !(covers_all(&slice, destination->type) ? tj_writable(l, destination, false, &whole)
                                                : tj_writable_inline(l, destination, &whole)))
        return false;
    View to = slice_of(l, &whole, &slice);
    for (uint32_t i = 0; i < to.rank; i++)
        tj_agree(l, to.sizes[i], from.sizes[i], false);
    if (!tj_copy_view(l, &to, &from))
        return false;
    *destination = tj_tensor_of(l, destination->type, &whole);
    return true;
}

static bool lower_insert_slice(Lowerer *l, Operation *op)
{
    if (!tj_require_operands(l, op, 2))
        return false;
    TypedValue result = op->operands.at[1];
    return update(l, op, &result) && tj_result(l, op, result);
}

/* The body sees its outputs in a buffer with no owners. One that a call has just made is not that.
 */
static bool may_show_output(Lowerer *l, const View *view)
{
    const Op *maker = tj_ir_op(&l->ir, view->buffer);
    const Op *callee = tj_ir_op(&l->ir, maker->code == OP_CALL ? maker->a : 0);
    const SymbolId *helpers = l->tensors->helpers;
    return !view->splat.type && !view->is_undefined &&
           !(callee->code == OP_SYMBOL &&
             (callee->b == helpers[HELPER_NEW] || callee->b == helpers[HELPER_OWN]));
}

/* Each source is read as it was before any of the trip's updates. */
static bool plan_update(Lowerer *l, const Operation *op, SharedOutputs *outputs, uint32_t index)
{
    const TypedValue *source = op->operands.at;
    Slice slice;
    View from;
    if (!take_slice(l, op, 2, outputs->arguments.at[index].type, source->type, &slice) ||
        !tj_view(l, source, &from))
        return false;
    SliceUpdate planned = {slice_of(l, &outputs->in_place[index], &slice), from};
    for (uint32_t i = 0; i < from.rank; i++)
        tj_agree(l, planned.to.sizes[i], from.sizes[i], false);
    if (may_show_output(l, &from) &&
        !(tj_new_buffer(l, from.element, from.rank, from.sizes, &planned.from) &&
          tj_copy_view(l, &planned.from, &from)))
        return false;
    return TJ_PUSH(&l->local, outputs->updates, planned);
}

static bool lower_parallel_insert_slice(Lowerer *l, Operation *op)
{
    SharedOutputs *outputs = tj_shared_outputs(l);
    if (!outputs)
        return tj_op_error(l, "must be directly in 'scf.forall.in_parallel'");
    if (!tj_require_operands(l, op, 2) || !tj_check_tensor(l, op->operands.at[1].type))
        return false;
    for (uint32_t i = 0; i < outputs->arguments.count; i++)
        if (outputs->arguments.at[i].many == op->operands.at[1].many)
            return outputs->in_place ? plan_update(l, op, outputs, i)
                                     : update(l, op, &outputs->updated[i]);
    return tj_op_error(l, "can update only one of its loop's 'shared_outs'");
}

const OpDef tj_tensor_slice_ops[] = {
    {"tensor.extract_slice", parse_extract_slice, lower_extract_slice, VARIADIC, 0, 0},
    {"tensor.insert_slice", parse_update, lower_insert_slice, VARIADIC, 0, 0},
    {"tensor.parallel_insert_slice", parse_update, lower_parallel_insert_slice, VARIADIC, 0, 0},
    {0},
};
