/* Matrix products and convolutions. Padding and zero points are dealt with first, in copies, so
 * that each is a plain product that a kernel can tile. */
#include "dialects/tosa/tosa.h"

enum { NONE = -1 };

typedef struct Product {
    Input a, b;
    TypeRef sum; /* the type in which it accumulates */
    Number result;
} Product;

static TypedValue compute_product(Lowerer *l, const Step *step, const TypedValue *args)
{
    TypedValue a = tj_compute_conversion(l, step, args);
    TypedValue b = tj_convert_number(l, args[1], step->flags & STEP_SECOND_UNSIGNED, step->element);
    if (step->element->kind != TYPE_FLOAT)
        return tj_apply_int(l, INT_ADD, args[2], tj_apply_int(l, INT_MUL, a, b));
    return l->options->is_fast_math ? tj_multiply_add(l, a, b, args[2])
                                    : add(l, args[2], multiply(l, a, b));
}

/* A view, and its dimension that each loop moves along, or NONE. */
typedef struct Factor {
    const View *view;
    const int64_t *dims;
} Factor;

/* The two inputs, and then the sums that are added to. */
static bool accumulate(Lowerer *l, const Product *p, uint32_t num_loops, const Factor *factors)
{
    Value *trips = tj_new_values(l, num_loops);
    for (const Factor *factor = factors; factor < factors + 3; factor++)
        for (uint32_t k = 0; k < num_loops; k++)
            if (factor->dims[k] != NONE)
                trips[k] = factor->view->sizes[factor->dims[k]];
    Access operands[3];
    for (uint32_t i = 0; i < 3; i++) {
        View moved = tj_rearranged(l, factors[i].view, num_loops, factors[i].dims, trips);
        operands[i] = tj_access(&moved);
    }
    unsigned flags = tj_flag_if(p->a.is_unsigned, STEP_UNSIGNED) |
                     tj_flag_if(p->b.is_unsigned, STEP_SECOND_UNSIGNED);
    Body body = tj_step_body(l, (Step){compute_product, p->sum, 0, flags}, 2);
    body.reads_outputs = body.is_product = true;
    body.has_multiplicands = p->sum->bits >= p->a.view.element->bits;
    body.multiplicands[0].is_unsigned = p->a.is_unsigned;
    body.multiplicands[1].is_unsigned = p->b.is_unsigned;
    body.may_fuse = l->options->is_fast_math;
    body.is_order_free = p->sum->kind != TYPE_FLOAT || l->options->is_fast_math;
    body.fold = p->sum->kind == TYPE_FLOAT ? COMBINE_ADDF : COMBINE_ADDI;
    return !tj_failed(l->diag) && tj_run_structured(l, &(Structured){.num_loops = num_loops,
                                                                     .trips = trips,
                                                                     .num_inputs = 2,
                                                                     .num_outputs = 1,
                                                                     .operands = operands,
                                                                     .body = body});
}

static TypedValue compute_difference(Lowerer *l, const Step *step, const TypedValue *args)
{
    return tj_apply_int(l, INT_SUB, tj_compute_conversion(l, step, args), args[1]);
}

/* Subtracts the zero point that is operand `index`, and pads the result with zeros. */
static bool prepare(Lowerer *l, const Operation *op, uint32_t index, const Window *window,
                    Input *input)
{
    TypeRef element = input->view.element;
    TypedValue point;
    if (!tj_tosa_zero_point(l, op, index, element, &point))
        return false;
    bool shifts = element->kind != TYPE_FLOAT && !tj_is_number(l, point.one, 0);
    if (!shifts && !tj_is_padded(window))
        return true;
    if (shifts)
        element = element->bits < 16 ? l->i16 : element->bits < 32 ? l->i32 : l->i64;
    Input old = *input;
    View inside;
    if (!tj_surround(l, &old.view, window, tj_zero(l, element), &input->view, &inside))
        return false;
    if (!shifts)
        return tj_copy_view(l, &inside, &old.view);
    input->is_unsigned = false;
    Step step = {compute_difference, element, 0, tj_flag_if(old.is_unsigned, STEP_UNSIGNED)};
    View views[] = {old.view, tj_scalar_view(l, tj_int_cast(l, point, element, !old.is_unsigned))};
    return tj_map_into(l, tj_step_body(l, step, 2), &inside, views, 2);
}

static bool check_kind(Lowerer *l, const Product *p, TypeRef type)
{
    return type->kind == p->result.type->kind ||
           tj_op_error(l, "cannot mix %s and %s", tj_type_text(l, type),
                       tj_type_text(l, p->result.type));
}

/* The zero points are the last two operands. */
static bool take_product(Lowerer *l, const Operation *op, int rank, const Window *window,
                         Product *p)
{
    Attr stated = tj_find_attr(op, "acc_type");
    if (!tj_tosa_input(l, op, 0, rank, &p->a) || !tj_tosa_input(l, op, 1, rank, &p->b) ||
        !tj_tosa_result_number(l, op, &p->result))
        return false;
    TypeRef type = stated ? tj_attr_as_type(l, stated) : p->result.type;
    Number sum;
    if (!type || !tj_number_of(l, type, &sum))
        return false;
    p->sum = sum.type;
    return check_kind(l, p, p->a.view.element) && check_kind(l, p, p->b.view.element) &&
           check_kind(l, p, p->sum) && prepare(l, op, op->operands.count - 2, window, &p->a) &&
           prepare(l, op, op->operands.count - 1, &(Window){0}, &p->b);
}

static bool lower_matmul(Lowerer *l, Operation *op)
{
    Product p;
    View sums;
    if (!take_product(l, op, 3, &(Window){0}, &p))
        return false;
    const View *a = &p.a.view, *b = &p.b.view;
    Value *sizes = tj_copy_of_sizes(l, a);
    sizes[0] = tj_tosa_agree(l, a->sizes[0], b->sizes[0]);
    sizes[2] = b->sizes[2];
    tj_tosa_agree(l, a->sizes[2], b->sizes[1]);
    Factor factors[] = {{a, (int64_t[]){0, 1, NONE, 2}},
                        {b, (int64_t[]){0, NONE, 2, 1}},
                        {&sums, (int64_t[]){0, 1, 2, NONE}}};
    return tj_tosa_new_result(l, op, p.sum, 3, sizes, &sums) &&
           tj_fill_view(l, &sums, tj_zero(l, p.sum)) && accumulate(l, &p, 4, factors) &&
           tj_tosa_give_sums(l, op, &sums);
}

/* Operand 2, which has a number for each of so many channels, or one for all. */
static bool take_bias(Lowerer *l, const Operation *op, const Product *p, Value channels,
                      Input *bias)
{
    if (!tj_tosa_input(l, op, 2, 1, bias) || !check_kind(l, p, bias->view.element))
        return false;
    Value count = bias->view.sizes[0];
    Value fits = tj_ir_binary(&l->ir, OP_OR, tj_has_value(l, count, 1),
                              tj_index_compare(l, ICMP_EQ, count, channels));
    tj_tosa_require(l, fits, "has %ld biases for %ld channels", count, channels);
    return true;
}

/* As in stock MLIR, the sums start from the bias. */
static bool convolve(Lowerer *l, Operation *op, uint32_t image_rank)
{
    Product p;
    Input bias;
    View sums;
    Window window = {.rank = image_rank};
    uint32_t last = image_rank + 1;
    if (!tj_read_window(l, op, true, &window) || !take_product(l, op, (int)last + 1, &window, &p))
        return false;
    const View *weights = &p.b.view;
    window.sizes = weights->sizes + 1;
    tj_tosa_agree(l, p.a.view.sizes[last], weights->sizes[last]);
    Value *sizes = tj_count_positions(l, &p.a.view, &window);
    sizes[last] = weights->sizes[0];
    if (!take_bias(l, op, &p, sizes[last], &bias) ||
        !tj_tosa_new_result(l, op, p.sum, last + 1, sizes, &sums))
        return false;
    /* The loops are the result's dimensions, the window's, and the input's channels. */
    uint32_t num_loops = 2 * last + 1;
    int64_t dims[3][2 * MAX_IMAGE_RANK + 3];
    for (int64_t k = 0; k < num_loops; k++) {
        dims[0][k] = k == last ? NONE : k == num_loops - 1 ? last : k;
        dims[1][k] = k < last ? NONE : k - last;
        dims[2][k] = k <= last ? k : NONE;
    }
    View windows = tj_windows_of(l, &p.a.view, &window, sizes);
    Step start = {tj_compute_conversion, p.sum, 0, tj_flag_if(bias.is_unsigned, STEP_UNSIGNED)};
    return tj_map_into(l, tj_step_body(l, start, 1), &sums, &bias.view, 1) &&
           accumulate(l, &p, num_loops,
                      (Factor[]){{&windows, dims[0]}, {weights, dims[1]}, {&sums, dims[2]}}) &&
           tj_tosa_give_sums(l, op, &sums);
}

static bool lower_convolution(Lowerer *l, Operation *op)
{
    return tj_require_attr(l, op, "acc_type") && convolve(l, op, op->def->code);
}

bool tj_lower_fully_connected(Lowerer *l, Operation *op)
{
    return convolve(l, op, 0);
}

static TypedValue compute_biased(Lowerer *l, const Step *step, const TypedValue *args)
{
    TypedValue bias =
        tj_convert_number(l, args[1], step->flags & STEP_SECOND_UNSIGNED, step->element);
    return tj_compute_combination(l, step, (TypedValue[]){args[0], bias});
}

static bool give_with_bias(Lowerer *l, Operation *op, const Product *p, const View *sums)
{
    Input bias;
    View out;
    if (!take_bias(l, op, p, sums->sizes[3], &bias) ||
        !tj_tosa_new_result(l, op, p->result.type, 4, tj_copy_of_sizes(l, sums), &out))
        return false;
    Step step = {compute_biased, p->result.type, tj_combiner_for(COMBINE_ADDF, p->result),
                 tj_flag_if(bias.is_unsigned, STEP_SECOND_UNSIGNED)};
    View whole = *sums;
    whole.sizes = out.sizes;
    return tj_map_into(l, tj_step_body(l, step, 2), &out, (View[]){whole, bias.view}, 2) &&
           tj_tosa_give(l, op, &out);
}

static bool lower_depthwise(Lowerer *l, Operation *op)
{
    Product p;
    View sums;
    Window window = {.rank = 2};
    if (!tj_require_attr(l, op, "acc_type") || !tj_read_window(l, op, true, &window) ||
        !take_product(l, op, 4, &window, &p))
        return false;
    const View *weights = &p.b.view;
    window.sizes = weights->sizes;
    Value *positions = tj_count_positions(l, &p.a.view, &window);
    Value *sizes = tj_new_values(l, 5);
    memcpy(sizes, positions, 3 * sizeof *sizes);
    sizes[3] = tj_tosa_agree(l, positions[3], weights->sizes[2]);
    sizes[4] = weights->sizes[3];
    positions[3] = tj_index_mul(l, sizes[3], sizes[4]);
    if (tj_failed(l->diag) || !tj_new_buffer(l, p.sum, 5, sizes, &sums))
        return false;
    View windows = tj_windows_of(l, &p.a.view, &window, sizes);
    View merged = tj_reshaped(l, &sums, 4, positions);
    Factor factors[] = {{&windows, (int64_t[]){0, 1, 2, 3, NONE, 4, 5}},
                        {weights, (int64_t[]){NONE, NONE, NONE, 2, 3, 0, 1}},
                        {&sums, (int64_t[]){0, 1, 2, 3, 4, NONE, NONE}}};
    return tj_fill_view(l, &sums, tj_zero(l, p.sum)) && accumulate(l, &p, 7, factors) &&
           give_with_bias(l, op, &p, &merged);
}

/* Each place in the window adds a product to every stride-th sum, from `origin` on. */
static bool spread(Lowerer *l, const Product *p, const View *sums, const Value *origin,
                   const int64_t *stride)
{
    Grid grid;
    if (!tj_begin_grid(l, &grid, 2, p->b.view.sizes + 1))
        return false;
    Value *offsets = tj_new_values(l, 4), *steps = tj_new_values(l, 4);
    Value *sizes = tj_copy_of_sizes(l, sums);
    for (uint32_t k = 0; k < 4; k++) {
        bool is_image = k == 1 || k == 2;
        offsets[k] = is_image ? tj_index_add(l, origin[k], grid.at[k - 1]) : origin[k];
        steps[k] = tj_i64(l, is_image ? stride[k - 1] : 1);
        sizes[k] = is_image ? p->a.view.sizes[k] : sizes[k];
    }
    View reached = tj_slice(l, sums, offsets, sizes, steps);
    View by_place = tj_rearranged(l, &p->b.view, 4, (int64_t[]){1, 2, 0, 3}, NULL);
    View weights = tj_inner_view(l, &by_place, 2, grid.at);
    Factor factors[] = {{&p->a.view, (int64_t[]){0, 1, 2, NONE, 3}},
                        {&weights, (int64_t[]){NONE, NONE, NONE, 0, 1}},
                        {&reached, (int64_t[]){0, 1, 2, 3, NONE}}};
    return accumulate(l, p, 5, factors) && tj_end_grid(l, &grid);
}

static int64_t positive_part(int64_t number)
{
    return number > 0 ? number : 0;
}

/* The sums have room for all that is spread. Negative padding then crops them. */
static bool lower_transposed(Lowerer *l, Operation *op)
{
    Product p;
    const int64_t *pad = tj_tosa_numbers(l, op, "out_pad", 4, -INT32_MAX);
    const int64_t *stride = tj_tosa_numbers(l, op, "stride", 2, 1);
    if (!pad || !stride || !tj_require_attr(l, op, "acc_type") ||
        !take_product(l, op, 4, &(Window){0}, &p))
        return false;
    tj_tosa_agree(l, p.a.view.sizes[3], p.b.view.sizes[3]);
    Value *room = tj_copy_of_sizes(l, &p.a.view), *kept = tj_copy_of_sizes(l, &p.a.view);
    Value *origin = tj_new_values(l, 4), *crop = tj_new_values(l, 4);
    origin[0] = origin[3] = crop[0] = crop[3] = tj_i64(l, 0);
    room[3] = kept[3] = p.b.view.sizes[0];
    for (uint32_t k = 1; k < 3; k++, pad += 2) {
        tj_tosa_require_within(l, room[k], 1, INT32_MAX, "cannot have an image of size %ld");
        Value moves =
            tj_index_mul(l, tj_index_sub(l, room[k], tj_i64(l, 1)), tj_i64(l, stride[k - 1]));
        Value span = tj_index_add(l, moves, p.b.view.sizes[k]);
        origin[k] = tj_i64(l, positive_part(pad[0]));
        crop[k] = tj_i64(l, positive_part(-pad[0]));
        room[k] = tj_index_add(l, span, tj_i64(l, positive_part(pad[0]) + positive_part(pad[1])));
        kept[k] = tj_index_add(l, span, tj_i64(l, pad[0] + pad[1]));
        tj_tosa_require_within(l, kept[k], 1, INT64_MAX, "would give a size of %ld");
    }
    View sums;
    if (tj_failed(l->diag) || !tj_new_buffer(l, p.sum, 4, room, &sums) ||
        !tj_fill_view(l, &sums, tj_zero(l, p.sum)) || !spread(l, &p, &sums, origin, stride))
        return false;
    View cropped = tj_slice(l, &sums, crop, kept, NULL);
    return give_with_bias(l, op, &p, &cropped);
}

const OpDef tj_tosa_product_ops[] = {
    {"tosa.matmul", tj_parse_tosa, lower_matmul, 4, 0, 0},
    {"tosa.conv2d", tj_parse_tosa, lower_convolution, 5, 0, 2},
    {"tosa.conv3d", tj_parse_tosa, lower_convolution, 5, 0, 3},
    {"tosa.depthwise_conv2d", tj_parse_tosa, lower_depthwise, 5, 0, 0},
    {"tosa.transpose_conv2d", tj_parse_tosa, lower_transposed, 5, 0, 0},
    {0},
};
