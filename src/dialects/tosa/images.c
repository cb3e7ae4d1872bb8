/* Resizing and Fourier transforms. */
#include "dialects/tosa/tosa.h"

#include <math.h>

/* Along one dimension, position p of the result is at (p * step + offset) / unit in the input. */
typedef struct Sampling {
    Value unit, step, offset, size;
} Sampling;

typedef struct Neighbours {
    Value at[2];
    TypedValue weights[2];
} Neighbours;

static Value clamped(Lowerer *l, const Sampling *s, Value index)
{
    TypedValue last = tj_typed(l->i64, tj_index_sub(l, s->size, tj_i64(l, 1)));
    return tj_int_binary(l, INT_SMIN, with(l, tj_typed(l->i64, index), INT_SMAX, 0), last).one;
}

static Value place_of(Lowerer *l, const Sampling *s, Value position)
{
    return tj_index_add(l, tj_index_mul(l, position, s->step), s->offset);
}

static Value nearest(Lowerer *l, const Sampling *s, Value position)
{
    Value two = tj_i64(l, 2);
    Value halves = tj_index_add(l, tj_index_mul(l, place_of(l, s, position), two), s->unit);
    return clamped(l, s, tj_index_floor_div(l, halves, tj_index_mul(l, s->unit, two)));
}

/* Before the first element both neighbours are that one. The remainder is then negative, as stock
 * MLIR's is, which changes only how floats round. */
static Neighbours neighbours(Lowerer *l, const Sampling *s, Value position, TypeRef weight)
{
    Value place = place_of(l, s, position);
    Value before = tj_index_floor_div(l, place, s->unit);
    Neighbours n = {
        .at = {clamped(l, s, before), clamped(l, s, tj_index_add(l, before, tj_i64(l, 1)))}};
    TypedValue part = tj_typed(l->i64, tj_ir_binary(&l->ir, OP_SREM, place, s->unit));
    part = tj_convert_number(l, part, false, weight);
    TypedValue unit = tj_convert_number(l, tj_typed(l->i64, s->unit), false, weight);
    bool is_float = weight->kind == TYPE_FLOAT;
    n.weights[1] = is_float ? binary(l, FP_DIV, part, unit) : part;
    n.weights[0] = is_float ? subtract(l, real(l, part, 1), n.weights[1])
                            : tj_int_binary(l, INT_SUB, unit, part);
    return n;
}

static TypedValue blend(Lowerer *l, TypedValue a, TypedValue b, const TypedValue *weights)
{
    Number number = {tj_element_type(a.type), false};
    Combiner product = tj_combiner_for(COMBINE_MULF, number);
    a = tj_apply_combiner(l, product, a, weights[0]);
    return tj_apply_combiner(l, tj_combiner_for(COMBINE_ADDF, number), a,
                             tj_apply_combiner(l, product, b, weights[1]));
}

/* Four corners, then the weights of the rows and those of the columns. Bit k of the code says that
 * the input's dimension k has one float, which is taken as it is. */
static TypedValue compute_bilinear(Lowerer *l, const Step *step, const TypedValue *args)
{
    TypedValue corners[4], rows[2];
    for (unsigned i = 0; i < 4; i++)
        corners[i] = tj_convert_number(l, args[i], step->flags & STEP_UNSIGNED,
                                       tj_element_type(args[4].type));
    for (size_t i = 0; i < 2; i++)
        rows[i] = step->code & 2 ? corners[2 * i]
                                 : blend(l, corners[2 * i], corners[2 * i + 1], args + 6);
    return tj_convert_number(l, step->code & 1 ? rows[0] : blend(l, rows[0], rows[1], args + 4),
                             false, step->element);
}

static bool interpolate(Lowerer *l, const View *pixel, const Input *image,
                        const Sampling *samplings, const Value *at)
{
    Step step = {compute_bilinear, pixel->element, 0,
                 tj_flag_if(image->is_unsigned, STEP_UNSIGNED)};
    bool is_float = pixel->element->kind == TYPE_FLOAT;
    TypeRef weight = is_float && pixel->element->bits < 16 ? l->f32 : pixel->element;
    Neighbours around[2];
    for (unsigned k = 0; k < 2; k++) {
        around[k] = neighbours(l, &samplings[k], at[k + 1], weight);
        step.code |= tj_flag_if(is_float && tj_is_number(l, samplings[k].size, 1), 1 << k);
    }
    View views[8];
    for (unsigned i = 0; i < 4; i++) {
        views[i] = tj_inner_view(l, &image->view, 3,
                                 (Value[]){at[0], around[0].at[i / 2], around[1].at[i % 2]});
        views[i].sizes = pixel->sizes;
        views[4 + i] = tj_scalar_view(l, around[i / 2].weights[i % 2]);
    }
    return tj_map_into(l, tj_step_body(l, step, 9), pixel, views, 8);
}

/* Returns the result's size. MLIR lets an input of size 1 become any size that the type states. */
static Value resized(Lowerer *l, const Sampling *s, Value border, int64_t stated)
{
    tj_tosa_require_within(l, s->size, 1, INT32_MAX, "cannot resize an image of size %ld");
    tj_tosa_require_within(l, s->unit, 1, INT32_MAX / 2, "cannot have %ld in its scale");
    tj_tosa_require_within(l, s->step, 1, INT32_MAX / 2, "cannot have %ld in its scale");
    tj_tosa_require_within(l, s->offset, INT32_MIN, INT32_MAX, "cannot have an offset of %ld");
    tj_tosa_require_within(l, border, INT32_MIN, INT32_MAX, "cannot have a border of %ld");
    if (stated != DYNAMIC && tj_is_number(l, s->size, 1))
        return tj_i64(l, stated);
    Value one = tj_i64(l, 1);
    Value span = tj_index_mul(l, tj_index_sub(l, s->size, one), s->unit);
    span = tj_index_add(l, span, tj_index_sub(l, border, s->offset));
    Value size = tj_index_add(l, tj_index_floor_div(l, span, s->step), one);
    tj_tosa_require_within(l, size, 1, INT64_MAX, "would give a size of %ld");
    return size;
}

static bool lower_resize(Lowerer *l, Operation *op)
{
    Input image;
    Number result;
    int is_bilinear = tj_attr_enum(l, tj_require_attr(l, op, "mode"), "NEAREST_NEIGHBOR BILINEAR");
    const Value *scale = tj_tosa_shape(l, op, 1, 4);
    const Value *offset = tj_tosa_shape(l, op, 2, 2), *border = tj_tosa_shape(l, op, 3, 2);
    if (is_bilinear < 0 || !scale || !offset || !border || !tj_tosa_input(l, op, 0, 4, &image) ||
        !tj_tosa_result_number(l, op, &result))
        return false;
    Sampling samplings[2];
    Value *sizes = tj_copy_of_sizes(l, &image.view);
    for (size_t k = 0; k < 2; k++) {
        samplings[k] = (Sampling){scale[2 * k], scale[2 * k + 1], offset[k], sizes[k + 1]};
        sizes[k + 1] = resized(l, &samplings[k], border[k], tj_tosa_stated_size(op, 4, k + 1));
    }
    bool widens = is_bilinear && result.type->kind == TYPE_INTEGER &&
                  image.view.element->kind == TYPE_INTEGER;
    View out;
    Grid grid;
    if (!tj_tosa_new_result(l, op, widens ? result.type : image.view.element, 4, sizes, &out) ||
        !tj_begin_grid(l, &grid, 3, sizes))
        return false;
    View pixel = tj_inner_view(l, &out, 3, grid.at);
    if (is_bilinear)
        return interpolate(l, &pixel, &image, samplings, grid.at) && tj_end_grid(l, &grid) &&
               tj_tosa_give(l, op, &out);
    Value row = nearest(l, &samplings[0], grid.at[1]);
    View source = tj_inner_view(l, &image.view, 3,
                                (Value[]){grid.at[0], row, nearest(l, &samplings[1], grid.at[2])});
    return tj_copy_view(l, &pixel, &source) && tj_end_grid(l, &grid) && tj_tosa_give(l, op, &out);
}

typedef enum Transform { FORWARD, INVERSE, OF_REALS } Transform;

/* The arguments of a transform's body. The last four are loops, as is the batch before them. */
enum { REAL, IMAGINARY, HEIGHT, WIDTH, REAL_SUM, IMAGINARY_SUM, BATCH, OUT_Y, OUT_X, IN_Y, IN_X };

/* The sum of the specification, term by term. The step's code is a Transform. */
static bool build_transform(Lowerer *l, const Body *body, const TypedValue *args,
                            TypedValue *results)
{
    const Step *step = body->context;
    TypedValue turns[2];
    Value halves = tj_i64(l, 0); /* 0 if the angle is a multiple of pi, for each dimension */
    for (unsigned k = 0; k < 2; k++) {
        Value last = tj_index_sub(l, args[HEIGHT + k].one, tj_i64(l, 1));
        Value phase = tj_ir_binary(&l->ir, OP_AND,
                                   tj_index_mul(l, args[OUT_Y + k].one, args[IN_Y + k].one), last);
        halves = tj_ir_binary(&l->ir, OP_OR, halves,
                              tj_ir_binary(&l->ir, OP_AND, tj_index_add(l, phase, phase), last));
        turns[k] =
            binary(l, FP_DIV, tj_int_to_float(l, tj_typed(l->i64, phase), step->element, true),
                   tj_int_to_float(l, args[HEIGHT + k], step->element, true));
    }
    TypedValue angle =
        times(l, add(l, turns[0], turns[1]), step->code == INVERSE ? -2 * M_PI : 2 * M_PI);
    TypedValue cosine = unary(l, FP_COS, angle), sine = unary(l, FP_SIN, angle);
    TypedValue along = multiply(l, args[REAL], cosine), across = multiply(l, args[REAL], sine);
    if (step->code == OF_REALS) {
        results[1] = tj_select(l, tj_has_value(l, halves, 0), args[IMAGINARY_SUM],
                               subtract(l, args[IMAGINARY_SUM], across));
    } else {
        along = add(l, along, multiply(l, args[IMAGINARY], sine));
        results[1] =
            add(l, args[IMAGINARY_SUM], subtract(l, multiply(l, args[IMAGINARY], cosine), across));
    }
    results[0] = add(l, args[REAL_SUM], along);
    return !tj_failed(l->diag);
}

static bool transform(Lowerer *l, Transform code, const Input *parts, const View *sums)
{
    const Value *sizes = parts->view.sizes;
    Value *trips = tj_new_values(l, 5);
    memcpy(trips, sums->sizes, 3 * sizeof *trips);
    memcpy(trips + 3, sizes + 1, 2 * sizeof *trips);
    Access operands[BATCH];
    for (unsigned i = 0; i < 2; i++) {
        View in = tj_rearranged(l, &parts[i].view, 5, (int64_t[]){0, -1, -1, 1, 2}, trips);
        View out = tj_rearranged(l, &sums[i], 5, (int64_t[]){0, 1, 2, -1, -1}, trips);
        operands[REAL + i] = tj_access(&in);
        operands[HEIGHT + i] = tj_scalar_access(tj_typed(l->i64, sizes[i + 1]));
        operands[REAL_SUM + i] = tj_access(&out);
        if (!tj_fill_view(l, &sums[i], tj_zero(l, sums->element)))
            return false;
    }
    Body body = tj_step_body(l, (Step){.element = sums->element, .code = code}, 3 * LIBRARY_COST);
    body.build = build_transform;
    body.has_indices = body.reads_outputs = body.is_scalar = true;
    return !tj_failed(l->diag) && tj_run_structured(l, &(Structured){.num_loops = 5,
                                                                     .trips = trips,
                                                                     .num_inputs = REAL_SUM,
                                                                     .num_outputs = 2,
                                                                     .operands = operands,
                                                                     .body = body});
}

static bool lower_transform(Lowerer *l, Operation *op)
{
    Transform code = op->def->code == OF_REALS
                         ? OF_REALS
                         : tj_attr_is_true(l, tj_require_attr(l, op, "inverse"));
    Input parts[2];
    if (!tj_tosa_input(l, op, 0, 3, &parts[0]) ||
        !tj_tosa_input(l, op, code != OF_REALS, 3, &parts[1]) ||
        !tj_tosa_check_element(l, parts[1].view.element, parts[0].view.element))
        return false;
    TypeRef element = parts->view.element;
    if (element->kind != TYPE_FLOAT)
        return tj_op_error(l, "takes floats, not %s", tj_type_text(l, element));
    Value *sizes = tj_new_values(l, 3);
    for (unsigned k = 0; k < 3; k++) {
        Value size = sizes[k] = tj_tosa_agree(l, parts[0].view.sizes[k], parts[1].view.sizes[k]);
        Value below = tj_index_sub(l, size, tj_i64(l, 1));
        if (k)
            tj_tosa_require(
                l, tj_index_compare(l, ICMP_UGT, tj_ir_binary(&l->ir, OP_XOR, size, below), below),
                "needs sizes that are powers of two, not %ld", size, size);
    }
    if (code == OF_REALS)
        sizes[2] = tj_index_add(l, tj_index_floor_div(l, sizes[2], tj_i64(l, 2)), tj_i64(l, 1));
    View sums[2];
    return tj_tosa_new_result(l, op, element, 3, sizes, &sums[0]) &&
           tj_new_buffer(l, element, 3, sizes, &sums[1]) && transform(l, code, parts, sums) &&
           tj_tosa_give(l, op, &sums[0]) && tj_tosa_give(l, op, &sums[1]);
}

const OpDef tj_tosa_image_ops[] = {
    {"tosa.resize", tj_parse_tosa_with_enums, lower_resize, 4, 0, 0},
    {"tosa.fft2d", tj_parse_tosa, lower_transform, 2, 0, FORWARD},
    {"tosa.rfft2d", tj_parse_tosa, lower_transform, 1, 0, OF_REALS},
    {0},
};
