/* Reductions along an axis, and pools, which reduce over windows. */
#include "dialects/tosa/tosa.h"

/* `of_floats` is as for tj_combiner_for. */
static Step folding_step(Lowerer *l, const Operation *op, Combiner of_floats, const Input *input,
                         TypeRef element)
{
    bool is_extremum = of_floats == COMBINE_MAXIMUMF || of_floats == COMBINE_MINIMUMF;
    return (Step){tj_compute_combination, element,
                  tj_combiner_for(of_floats, (Number){element, input->is_unsigned}),
                  tj_flag_if(input->is_unsigned, STEP_UNSIGNED) |
                      (is_extremum ? tj_tosa_nan_flag(l, op, element) : 0)};
}

/* Where NaNs are ignored it is a NaN, which is left only if there is nothing else. */
static TypedValue identity_of(Lowerer *l, const Step *step)
{
    Combiner without_nans = step->code == COMBINE_MAXIMUMF ? COMBINE_MAXNUMF : COMBINE_MINNUMF;
    return tj_combiner_identity(l, step->flags & STEP_IGNORES_NANS ? without_nans : step->code,
                                step->element);
}

/* `out` in the loops of `in`: it stays put along those that it lacks, from `first` on. */
static Access folded_access(Lowerer *l, const View *out, const View *in, uint32_t first)
{
    int64_t dims[MAX_RANK];
    uint32_t count = in->rank - out->rank;
    for (uint32_t k = 0; k < in->rank; k++)
        dims[k] = k < first ? (int64_t)k : k < first + count ? -1 : (int64_t)(k - count);
    View spread = tj_rearranged(l, out, in->rank, dims, in->sizes);
    return tj_access(&spread);
}

static bool fold(Lowerer *l, Step step, const View *out, const View *in, uint32_t first)
{
    bool rounds = step.code == COMBINE_ADDF || step.code == COMBINE_MULF;
    Body body = tj_step_body(l, step, 2);
    body.reads_outputs = true;
    body.fold = step.code;
    body.is_order_free = rounds ? l->options->is_fast_math : !(step.flags & STEP_IGNORES_NANS);
    Access operands[] = {tj_access(in), folded_access(l, out, in, first)};
    return tj_fill_view(l, out, identity_of(l, &step)) &&
           tj_run_structured(l, &(Structured){.num_loops = in->rank,
                                              .trips = in->sizes,
                                              .num_inputs = 1,
                                              .num_outputs = 1,
                                              .operands = operands,
                                              .body = body});
}

static Value *sizes_without(Lowerer *l, const View *view, uint32_t axis)
{
    Value *sizes = tj_copy_of_sizes(l, view);
    memmove(sizes + axis, sizes + axis + 1, (view->rank - axis - 1) * sizeof *sizes);
    return sizes;
}

/* The row's code is a Combiner. */
static bool lower_reduce(Lowerer *l, Operation *op)
{
    Input a;
    uint32_t axis;
    Combiner combiner = op->def->code;
    if (!tj_tosa_input(l, op, 0, ANY_RANK, &a) || !tj_tosa_axis(l, op, a.view.rank, &axis) ||
        (!tj_combiners[combiner].is_float && !tj_tosa_check_element(l, a.view.element, l->i1)))
        return false;
    TypeRef element = a.view.element;
    bool widens = combiner == COMBINE_ADDF && element == tj_type_float(l, FLOAT_BF16);
    Step step = folding_step(l, op, combiner, &a, widens ? l->f32 : element);
    Value *sizes = tj_copy_of_sizes(l, &a.view);
    sizes[axis] = tj_i64(l, 1);
    View out;
    Number result;
    if (!tj_tosa_result_number(l, op, &result) || !tj_tosa_check_element(l, result.type, element) ||
        !tj_tosa_new_result(l, op, step.element, a.view.rank, sizes, &out))
        return false;
    View rest = tj_reshaped(l, &out, out.rank - 1, sizes_without(l, &out, axis));
    return fold(l, step, &rest, &a.view, axis) && tj_tosa_give_sums(l, op, &out);
}

/* The outputs are the position and the greatest so far. The step's code is the axis. */
static bool build_argmax(Lowerer *l, const Body *body, const TypedValue *args, TypedValue *results)
{
    const Step *step = body->context;
    TypedValue a = args[0], best = args[2], wins;
    if (tj_holds_floats(a.type)) {
        TypedValue needed = step->flags & STEP_IGNORES_NANS ? a : best;
        wins = tj_apply_int(l, INT_AND, compare(l, a, FCMP_UGT, best),
                            compare(l, needed, FCMP_ORD, needed));
    } else {
        wins = tj_apply_compare(l, FAMILY_INT_COMPARE,
                                step->flags & STEP_UNSIGNED ? ICMP_UGT : ICMP_SGT, a, best);
    }
    TypedValue position = tj_apply_cast(l, CAST_SIGNED, args[3 + step->code], step->element);
    results[0] = choose(l, wins, position, args[1]);
    results[1] = choose(l, wins, a, best);
    return !tj_failed(l->diag);
}

static bool lower_argmax(Lowerer *l, Operation *op)
{
    Input a;
    Number result;
    uint32_t axis;
    View positions, best;
    if (!tj_tosa_input(l, op, 0, ANY_RANK, &a) || !tj_tosa_axis(l, op, a.view.rank, &axis) ||
        !tj_tosa_result_number(l, op, &result))
        return false;
    if (result.type->kind != TYPE_INTEGER)
        return tj_op_error(l, "gives integers, not %s", tj_type_text(l, result.type));
    Step greatest = folding_step(l, op, COMBINE_MAXIMUMF, &a, a.view.element);
    Value *sizes = sizes_without(l, &a.view, axis);
    if (!tj_tosa_new_result(l, op, result.type, a.view.rank - 1, sizes, &positions) ||
        !tj_new_buffer(l, a.view.element, positions.rank, sizes, &best) ||
        !tj_fill_view(l, &positions, tj_zero(l, result.type)) ||
        !tj_fill_view(l, &best, identity_of(l, &greatest)))
        return false;
    Body body = tj_step_body(l, (Step){NULL, result.type, axis, greatest.flags}, 6);
    body.build = build_argmax;
    body.reads_outputs = body.has_indices = true;
    Access operands[] = {tj_access(&a.view), folded_access(l, &positions, &a.view, axis),
                         folded_access(l, &best, &a.view, axis)};
    return !tj_failed(l->diag) &&
           tj_run_structured(l, &(Structured){.num_loops = a.view.rank,
                                              .trips = a.view.sizes,
                                              .num_inputs = 1,
                                              .num_outputs = 2,
                                              .operands = operands,
                                              .body = body}) &&
           tj_tosa_give(l, op, &positions);
}

/* Padding is smaller than the window, so no window is empty. */
static bool read_pool(Lowerer *l, const Operation *op, Window *window)
{
    const int64_t *kernel = tj_tosa_numbers(l, op, "kernel", 2, 1);
    Value *sizes = tj_new_values(l, 2);
    *window = (Window){.rank = 2, .sizes = sizes};
    if (!kernel || !tj_read_window(l, op, false, window))
        return false;
    for (uint32_t i = 0; i < 4; i++) {
        sizes[i / 2] = tj_i64(l, kernel[i / 2]);
        if (window->pad[i] >= kernel[i / 2])
            return tj_op_error(l, "needs padding that is smaller than its kernel");
    }
    return true;
}

static bool pool(Lowerer *l, const Operation *op, const View *image, const Window *window,
                 Step step, TypedValue padding, View *out)
{
    View whole = *image, inside;
    if (tj_is_padded(window) && !(tj_surround(l, image, window, padding, &whole, &inside) &&
                                  tj_copy_view(l, &inside, image)))
        return false;
    Value *sizes = tj_count_positions(l, &whole, window);
    if (!tj_tosa_new_result(l, op, step.element, 4, sizes, out))
        return false;
    View windows = tj_windows_of(l, &whole, window, sizes);
    return fold(l, step, out, &windows, 4);
}

static bool lower_max_pool(Lowerer *l, Operation *op)
{
    Input a;
    Window window;
    View out;
    if (!tj_tosa_input(l, op, 0, 4, &a) || !read_pool(l, op, &window))
        return false;
    Step step = folding_step(l, op, COMBINE_MAXIMUMF, &a, a.view.element);
    return pool(l, op, &a.view, &window, step, identity_of(l, &step), &out) &&
           tj_tosa_give(l, op, &out);
}

/* After the sum come the count as a float; or what the zero points added to it, the multiplier and
 * shift that divide by the count, and the result's zero point. */
static TypedValue compute_mean(Lowerer *l, const Step *step, const TypedValue *args)
{
    if (step->element->kind == TYPE_FLOAT)
        return tj_convert_number(l, binary(l, FP_DIV, args[0], args[1]), false, step->element);
    TypedValue mean =
        tj_scale(l, tj_apply_int(l, INT_SUB, args[0], args[1]), args[2], args[3], false);
    mean = tj_convert_number(l, mean, false, tj_element_type(args[4].type));
    return tj_saturate(l, tj_apply_int(l, INT_ADD, mean, args[4]),
                       (Number){step->element, step->flags & STEP_UNSIGNED});
}

typedef struct Mean {
    Step step;
    TypedValue before, after; /* the zero points, as wide as the sums */
} Mean;

static bool divide(Lowerer *l, const Mean *mean, const View *out, const View *sums, Value count)
{
    TypedValue divisor = tj_typed(l->i64, count);
    Body body = tj_step_body(l, mean->step, 12);
    View views[5] = {*sums};
    if (sums->element->kind == TYPE_FLOAT) {
        views[1] = tj_scalar_view(l, tj_int_to_float(l, divisor, sums->element, true));
        return tj_map_into(l, body, out, views, 2);
    }
    TypedValue zeros = tj_int_unary(l, INT_CTLZ, with(l, divisor, INT_SUB, 1));
    TypedValue log2 = tj_int_binary(l, INT_SUB, integer(l, zeros, 64), zeros);
    TypedValue dividend = tj_int_binary(l, INT_SHL, integer(l, log2, (1 << 30) + 1), log2);
    views[1] = tj_scalar_view(
        l, tj_int_binary(l, INT_MUL, mean->before, tj_int_cast(l, divisor, sums->element, true)));
    views[2] = tj_scalar_view(
        l, tj_int_cast(l, tj_int_binary(l, INT_UDIV, dividend, divisor), l->i32, false));
    views[3] = tj_scalar_view(l, tj_int_cast(l, with(l, log2, INT_ADD, 30), l->i8, false));
    views[4] = tj_scalar_view(l, mean->after);
    return tj_map_into(l, body, out, views, 5);
}

/* How much of the window at `position` is inside the image, along its dimension `k`. */
static Value overlap(Lowerer *l, const View *image, const Window *window, size_t k, Value position)
{
    Value moved = tj_index_mul(l, position, tj_i64(l, window->stride[k]));
    TypedValue first = tj_typed(l->i64, tj_index_sub(l, moved, tj_i64(l, window->pad[2 * k])));
    TypedValue end = tj_typed(l->i64, tj_index_add(l, first.one, window->sizes[k]));
    end = tj_int_binary(l, INT_SMIN, end, tj_typed(l->i64, image->sizes[k + 1]));
    return with(l, tj_int_binary(l, INT_SUB, end, with(l, first, INT_SMAX, 0)), INT_SMAX, 1).one;
}

/* Padding is not counted, so each position has a divisor of its own. */
static bool divide_each(Lowerer *l, const Mean *mean, const View *out, const View *sums,
                        const View *image, const Window *window)
{
    Grid grid;
    if (!tj_begin_grid(l, &grid, 3, out->sizes))
        return false;
    View means = tj_inner_view(l, out, 3, grid.at), channels = tj_inner_view(l, sums, 3, grid.at);
    Value rows = overlap(l, image, window, 0, grid.at[1]);
    Value count = tj_index_mul(l, rows, overlap(l, image, window, 1, grid.at[2]));
    return divide(l, mean, &means, &channels, count) && tj_end_grid(l, &grid);
}

static bool lower_average_pool(Lowerer *l, Operation *op)
{
    Input a;
    Window window;
    Mean mean;
    Number sum;
    TypeRef stated = tj_attr_as_type(l, tj_require_attr(l, op, "acc_type"));
    if (!stated || !tj_number_of(l, stated, &sum) || !tj_tosa_input(l, op, 0, 4, &a) ||
        !read_pool(l, op, &window) || !tj_tosa_zero_point(l, op, 1, a.view.element, &mean.before) ||
        !tj_tosa_zero_point(l, op, 2, a.view.element, &mean.after))
        return false;
    TypeRef element = a.view.element;
    if (sum.type->kind != element->kind || sum.type->bits < element->bits)
        return tj_op_error(l, "cannot sum %s in %s", tj_type_text(l, element),
                           tj_type_text(l, stated));
    mean.step = (Step){compute_mean, element, 0, tj_flag_if(a.is_unsigned, STEP_UNSIGNED)};
    mean.before = tj_convert_number(l, mean.before, a.is_unsigned, sum.type);
    mean.after = tj_convert_number(l, mean.after, a.is_unsigned, sum.type);
    View sums, out;
    Step step = folding_step(l, op, COMBINE_ADDF, &a, sum.type);
    if (!pool(l, op, &a.view, &window, step, tj_zero(l, element), &sums))
        return false;
    out = sums;
    return (element == sum.type || tj_new_buffer(l, element, 4, sums.sizes, &out)) &&
           (tj_is_padded(&window) ? divide_each(l, &mean, &out, &sums, &a.view, &window)
                                  : divide(l, &mean, &out, &sums,
                                           tj_index_mul(l, window.sizes[0], window.sizes[1]))) &&
           tj_tosa_give(l, op, &out);
}

const OpDef tj_tosa_reduction_ops[] = {
    {"tosa.reduce_sum", tj_parse_tosa, lower_reduce, 1, 0, COMBINE_ADDF},
    {"tosa.reduce_product", tj_parse_tosa, lower_reduce, 1, 0, COMBINE_MULF},
    {"tosa.reduce_max", tj_parse_tosa_with_enums, lower_reduce, 1, 0, COMBINE_MAXIMUMF},
    {"tosa.reduce_min", tj_parse_tosa_with_enums, lower_reduce, 1, 0, COMBINE_MINIMUMF},
    {"tosa.reduce_all", tj_parse_tosa, lower_reduce, 1, 0, COMBINE_AND},
    {"tosa.reduce_any", tj_parse_tosa, lower_reduce, 1, 0, COMBINE_OR},
    {"tosa.argmax", tj_parse_tosa_with_enums, lower_argmax, 1, 0, 0},
    {"tosa.max_pool2d", tj_parse_tosa_with_enums, lower_max_pool, 1, 0, 0},
    {"tosa.avg_pool2d", tj_parse_tosa, lower_average_pool, 3, 0, 0},
    {0},
};
