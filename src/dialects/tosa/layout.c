/* Constants, and the ops that only move elements. Those that can be are views. */
#include "dialects/tosa/tosa.h"
#include "lower/tensor/state.h"
#include "mlir/held_types.h"

/* Far past any memory, and too small for a sum of a few to wrap. */
#define MAX_SIZE ((int64_t)1 << 48)

enum { INFERRED = -1 }; /* as a size */

/* A quantized result has elements of its storage type. */
static bool lower_const(Lowerer *l, Operation *op)
{
    Attr values = tj_require_attr(l, op, "values");
    TypeRef type = tj_attr_type(l, values);
    Number number;
    View view;
    if (!type || !tj_check_tensor(l, type) || !tj_number_of(l, type->element, &number) ||
        !tj_constant_view(l, values, type, &view))
        return false;
    view = tj_retyped(view, number.type);
    return tj_tosa_give(l, op, &view);
}

static bool lower_identity(Lowerer *l, Operation *op)
{
    Input a;
    if (tj_is_tensor(op->operands.at->type) && op->operands.at->type == tj_result_type(l, op))
        return tj_result(l, op, op->operands.at[0]);
    return tj_tosa_input(l, op, 0, ANY_RANK, &a) && tj_tosa_give(l, op, &a.view);
}

/* Replaces the one size that is INFERRED, and checks that they make `count` elements. */
static void complete_sizes(Lowerer *l, Value *sizes, uint32_t rank, Value count)
{
    IrBuilder *b = &l->ir;
    TypedValue product = tj_typed(l->i64, tj_i64(l, 1));
    Value num_inferred = tj_i64(l, 0);
    for (uint32_t k = 0; k < rank; k++) {
        Value is_inferred = tj_has_value(l, sizes[k], INFERRED), wraps;
        TypedValue factor = tj_typed(l->i64, tj_ir_select(b, is_inferred, tj_i64(l, 1), sizes[k]));
        tj_tosa_require_within(l, sizes[k], INFERRED, MAX_SIZE, "cannot give a size of %ld");
        product = tj_int_overflow(l, INT_MUL, true, product, factor, &wraps);
        product.one = tj_ir_select(b, wraps, tj_i64(l, INT64_MAX), product.one);
        num_inferred = tj_index_add(l, num_inferred, tj_ir_unary(b, OP_ZEXT, TY_I64, is_inferred));
    }
    tj_tosa_require_within(l, num_inferred, 0, 1, "can infer one size, not %ld");
    Value rest = tj_i64(l, 1);
    if (!tj_is_number(l, num_inferred, 0)) {
        Value quotient = tj_ir_binary(b, OP_UDIV, count, with(l, product, INT_SMAX, 1).one);
        rest = tj_ir_select(b, tj_has_value(l, num_inferred, 0), rest, quotient);
    }
    tj_tosa_require(l, tj_index_compare(l, ICMP_EQ, tj_index_mul(l, product.one, rest), count),
                    "cannot put %ld elements in a shape whose stated sizes make %ld", count,
                    product.one);
    for (uint32_t k = 0; k < rank; k++)
        sizes[k] = tj_ir_select(b, tj_has_value(l, sizes[k], INFERRED), rest, sizes[k]);
}

/* The first operand, of any rank, as a view that tj_reshaped takes. */
static bool take_in_order(Lowerer *l, const Operation *op, View *view)
{
    const TypedValue *tensor = op->operands.at;
    const View *known = tj_known_view(l, tensor);
    Number number;
    if (!tj_is_tensor(tensor->type))
        return tj_check_tensor(l, tensor->type);
    bool is_repeated = known && (known->splat.type || known->is_undefined);
    if (!tj_number_of(l, tensor->type->element, &number) ||
        !(is_repeated ? tj_view : tj_flat_view)(l, tensor, view))
        return false;
    *view = tj_retyped(*view, number.type);
    return true;
}

/* The rank of an op whose second operand is a shape with `each` numbers for a dimension. */
static int rank_by_shape(const Operation *op, uint32_t each)
{
    TypeRef shape = op->operands.at[1].type;
    return tj_is_shape(shape) && op->operands.at->type->kind != TYPE_TENSOR
               ? (int)(shape->num_parts / each)
               : ANY_RANK;
}

static bool lower_reshape(Lowerer *l, Operation *op)
{
    View elements = {0};
    TypeRef shape = op->operands.at[1].type;
    uint32_t rank = tj_is_shape(shape) ? shape->num_parts : tj_result_type(l, op)->rank;
    Value *sizes = tj_tosa_shape(l, op, 1, rank);
    if (!sizes || !take_in_order(l, op, &elements))
        return false;
    for (uint32_t k = 0; k < rank; k++)
        if (tj_is_number(l, sizes[k], INFERRED) && tj_tosa_stated_size(op, rank, k) != DYNAMIC)
            sizes[k] = tj_i64(l, tj_tosa_stated_size(op, rank, k));
    complete_sizes(l, sizes, rank, tj_num_elements(l, &elements));
    View out = tj_reshaped(l, &elements, rank, sizes);
    return tj_tosa_give(l, op, &out);
}

static bool lower_slice(Lowerer *l, Operation *op)
{
    Input a;
    if (!tj_tosa_input(l, op, 0, rank_by_shape(op, 1), &a))
        return false;
    Value *starts = tj_tosa_shape(l, op, 1, a.view.rank);
    Value *sizes = tj_tosa_shape(l, op, 2, a.view.rank);
    if (!starts || !sizes)
        return false;
    for (uint32_t k = 0; k < a.view.rank; k++) {
        Value whole = a.view.sizes[k];
        tj_tosa_require(l, tj_index_compare(l, ICMP_ULE, starts[k], whole),
                        "cannot start at %ld in a size of %ld", starts[k], whole);
        Value rest = tj_index_sub(l, whole, starts[k]);
        sizes[k] = tj_ir_select(&l->ir, tj_has_value(l, sizes[k], INFERRED), rest, sizes[k]);
        tj_tosa_require(l, tj_index_compare(l, ICMP_ULE, sizes[k], rest),
                        "cannot take %ld elements where %ld are left", sizes[k], rest);
    }
    View out = tj_slice(l, &a.view, starts, sizes, NULL);
    return tj_tosa_give(l, op, &out);
}

static bool lower_transpose(Lowerer *l, Operation *op)
{
    Input a;
    Ints order;
    if (!tj_attr_ints(l, tj_require_attr(l, op, "perms"), &order) ||
        !tj_tosa_input(l, op, 0, order.count > MAX_RANK ? MAX_RANK : (int)order.count, &a))
        return false;
    uint64_t seen = 0;
    for (uint32_t k = 0; k < order.count; k++) {
        if ((uint64_t)order.at[k] >= order.count || seen >> order.at[k] & 1)
            return tj_op_error(l, "needs each dimension once in 'perms'");
        seen |= (uint64_t)1 << order.at[k];
    }
    View out = tj_rearranged(l, &a.view, order.count, order.at, NULL);
    return tj_tosa_give(l, op, &out);
}

static Value *repeated(Lowerer *l, int64_t number, uint32_t count)
{
    Value *values = tj_new_values(l, count);
    for (uint32_t k = 0; k < count; k++)
        values[k] = tj_i64(l, number);
    return values;
}

static bool lower_reverse(Lowerer *l, Operation *op)
{
    Input a;
    uint32_t axis;
    if (!tj_tosa_input(l, op, 0, ANY_RANK, &a) || !tj_tosa_axis(l, op, a.view.rank, &axis))
        return false;
    Value *offsets = repeated(l, 0, a.view.rank), *steps = repeated(l, 1, a.view.rank);
    steps[axis] = tj_i64(l, -1);
    offsets[axis] = tj_index_add(l, a.view.sizes[axis], steps[axis]);
    View out = tj_slice(l, &a.view, offsets, a.view.sizes, steps);
    return tj_tosa_give(l, op, &out);
}

/* A copy of a broadcast, in which each dimension is two: which tile, and where in it. */
static bool lower_tile(Lowerer *l, Operation *op)
{
    Input a;
    Value *multiples = tj_tosa_input(l, op, 0, rank_by_shape(op, 1), &a)
                           ? tj_tosa_shape(l, op, 1, a.view.rank)
                           : NULL;
    if (!multiples)
        return false;
    uint32_t rank = a.view.rank;
    Value *split = tj_new_values(l, 2 * rank), *sizes = tj_new_values(l, rank);
    int64_t dims[MAX_RANK];
    for (size_t k = 0; k < rank; k++) {
        int64_t stated = tj_tosa_stated_size(op, rank, k), size;
        if (tj_is_number(l, multiples[k], INFERRED) && stated != DYNAMIC &&
            tj_is_const(l, a.view.sizes[k], &size) && size > 0)
            multiples[k] = tj_i64(l, stated / size);
        tj_tosa_require_within(l, multiples[k], 0, INT32_MAX, "cannot repeat a tensor %ld times");
        split[2 * k] = multiples[k];
        split[2 * k + 1] = a.view.sizes[k];
        sizes[k] = tj_index_mul(l, multiples[k], a.view.sizes[k]);
        dims[2 * k] = -1;
        dims[2 * k + 1] = (int64_t)k;
    }
    View tiles = tj_rearranged(l, &a.view, 2 * rank, dims, split), out;
    if (tj_failed(l->diag) || !tj_new_buffer(l, a.view.element, 2 * rank, split, &out) ||
        !tj_copy_view(l, &out, &tiles))
        return false;
    out = tj_reshaped(l, &out, rank, sizes);
    return tj_tosa_give(l, op, &out);
}

static bool lower_pad(Lowerer *l, Operation *op)
{
    Input a;
    TypedValue fill;
    Value *pads = tj_tosa_input(l, op, 0, rank_by_shape(op, 2), &a)
                      ? tj_tosa_shape(l, op, 1, 2 * a.view.rank)
                      : NULL;
    if (!pads || !tj_tosa_scalar(l, op, 2, a.view.element, &fill))
        return false;
    Value *offsets = tj_new_values(l, a.view.rank), *sizes = tj_copy_of_sizes(l, &a.view);
    for (uint32_t i = 0; i < 2 * a.view.rank; i++) {
        tj_tosa_require_within(l, pads[i], 0, MAX_SIZE, "cannot pad by %ld");
        sizes[i / 2] = tj_index_add(l, sizes[i / 2], pads[i]);
        offsets[i / 2] = pads[i & ~1U];
    }
    View out;
    if (!tj_tosa_new_result(l, op, fill.type, a.view.rank, sizes, &out))
        return false;
    View inside = tj_slice(l, &out, offsets, a.view.sizes, NULL);
    return tj_fill_view(l, &out, fill) && tj_copy_view(l, &inside, &a.view) &&
           tj_tosa_give(l, op, &out);
}

static bool lower_concat(Lowerer *l, Operation *op)
{
    Input *pieces = TJ_NEW(&l->local, Input, op->operands.count);
    uint32_t axis;
    if (!pieces || !tj_require_operands(l, op, 1) || !tj_tosa_input(l, op, 0, ANY_RANK, pieces) ||
        !tj_tosa_axis(l, op, pieces->view.rank, &axis))
        return false;
    View out = pieces->view;
    Value *sizes = tj_copy_of_sizes(l, &out);
    for (uint32_t i = 1; i < op->operands.count; i++) {
        if (!tj_tosa_input(l, op, i, tj_is_open(l, op) ? ANY_RANK : (int)out.rank, &pieces[i]) ||
            !tj_tosa_check_element(l, pieces[i].view.element, out.element))
            return false;
        for (uint32_t k = 0; k < out.rank; k++)
            sizes[k] =
                (k == axis ? tj_index_add : tj_tosa_agree)(l, sizes[k], pieces[i].view.sizes[k]);
    }
    if (!tj_tosa_new_result(l, op, out.element, out.rank, sizes, &out))
        return false;
    Value *offsets = repeated(l, 0, out.rank);
    for (const Input *piece = pieces; piece < pieces + op->operands.count; piece++) {
        View place = tj_slice(l, &out, offsets, piece->view.sizes, NULL);
        if (!tj_copy_view(l, &place, &piece->view))
            return false;
        offsets[axis] = tj_index_add(l, offsets[axis], piece->view.sizes[axis]);
    }
    return tj_tosa_give(l, op, &out);
}

static bool take_indices(Lowerer *l, const Operation *op, const View *table, Input *indices)
{
    if (!tj_tosa_input(l, op, 1, 2, indices))
        return false;
    tj_tosa_agree(l, table->sizes[0], indices->view.sizes[0]);
    return indices->view.element->kind == TYPE_INTEGER ||
           tj_op_error(l, "takes integers as indices, not %s",
                       tj_type_text(l, indices->view.element));
}

/* Between row w of `listed` and the row of `table` that index w names, in each batch. */
static bool move_rows(Lowerer *l, const View *table, const Input *indices, const View *listed,
                      bool scatters)
{
    Grid grid;
    if (tj_failed(l->diag) || !tj_begin_grid(l, &grid, 2, indices->view.sizes))
        return false;
    TypedValue index = tj_tosa_element(l, &indices->view, grid.at);
    Value row = tj_int_cast(l, index, l->i64, !indices->is_unsigned).one;
    tj_stop_unless(l, tj_index_compare(l, ICMP_ULT, row, table->sizes[1]), OUT_OF_BOUNDS, row,
                   table->sizes[1]);
    View rows[] = {tj_inner_view(l, listed, 2, grid.at),
                   tj_inner_view(l, table, 2, (Value[]){grid.at[0], row})};
    return tj_copy_view(l, &rows[scatters], &rows[!scatters]) && tj_end_grid(l, &grid);
}

static bool lower_gather(Lowerer *l, Operation *op)
{
    Input table, indices;
    View out;
    if (!tj_tosa_input(l, op, 0, 3, &table) || !take_indices(l, op, &table.view, &indices))
        return false;
    Value *sizes = tj_copy_of_sizes(l, &table.view);
    sizes[1] = indices.view.sizes[1];
    return tj_tosa_new_result(l, op, table.view.element, 3, sizes, &out) &&
           move_rows(l, &table.view, &indices, &out, false) && tj_tosa_give(l, op, &out);
}

static bool lower_scatter(Lowerer *l, Operation *op)
{
    Input indices, rows;
    TypedValue table;
    Number number;
    View out;
    if (!tj_tosa_input(l, op, 2, 3, &rows) || !tj_tosa_ranked(l, op, 0, 3, &table) ||
        !tj_number_of(l, table.type->element, &number) ||
        !tj_tosa_check_element(l, rows.view.element, number.type) ||
        !tj_writable(l, &table, true, &out) || !take_indices(l, op, &out, &indices))
        return false;
    out = tj_retyped(out, number.type);
    tj_tosa_agree(l, rows.view.sizes[0], out.sizes[0]);
    tj_tosa_agree(l, rows.view.sizes[1], indices.view.sizes[1]);
    tj_tosa_agree(l, rows.view.sizes[2], out.sizes[2]);
    return move_rows(l, &out, &indices, &rows.view, true) && tj_tosa_give(l, op, &out);
}

const OpDef tj_tosa_layout_ops[] = {
    {"tosa.const", NULL, lower_const, 0, 0, 0},
    {"tosa.reshape", tj_parse_tosa, lower_reshape, 2, 0, 0},
    {"tosa.transpose", tj_parse_tosa, lower_transpose, 1, 0, 0},
    {"tosa.slice", tj_parse_tosa, lower_slice, 3, 0, 0},
    {"tosa.identity", tj_parse_tosa, lower_identity, 1, 0, 0},
    {"tosa.reverse", tj_parse_tosa, lower_reverse, 1, 0, 0},
    {"tosa.tile", tj_parse_tosa, lower_tile, 2, 0, 0},
    {"tosa.pad", tj_parse_tosa, lower_pad, 3, 0, 0},
    {"tosa.concat", tj_parse_tosa, lower_concat, VARIADIC, 0, 0},
    {"tosa.gather", tj_parse_tosa, lower_gather, 2, 0, 0},
    {"tosa.scatter", tj_parse_tosa, lower_scatter, 3, 0, 0},
    {0},
};
