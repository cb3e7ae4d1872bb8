/* The three transforms of a Winograd convolution F(m, r). Each takes tiles x to T x T', for a fixed
 * matrix T: one product along the height, and one along the width. A side of size 1 is left alone.
 *
 * All data is seen here as *tiles*: [row, column, tile's row, tile's column, batch, channel]. */
#include "dialects/linalg/linalg.h"

#include "lower/floats/formula.h"

enum { NUM_SIDES = 2, IMAGE_RANK = 4, TILES_RANK = 6, MAX_SIDE = 6 };

typedef struct Matrix {
    uint8_t rows, columns, denominator;
    int8_t numerators[MAX_SIDE][MAX_SIDE];
} Matrix;

typedef struct Scheme {
    uint8_t m, r;
    uint8_t scale;      /* of the output, for each side */
    Matrix matrices[3]; /* G, B' and A', scaled as MLIR's decomposition has them */
} Scheme;

// clang-format off
static const Scheme schemes[] = {
    {2, 3, 1,
     {{4, 3, 2, {{-2, 0, 0}, {1, -1, 1}, {1, 1, 1}, {0, 0, 2}}},
      {4, 4, 1, {{-1, 0, 1, 0}, {0, -1, 1, 0}, {0, 1, 1, 0}, {0, -1, 0, 1}}},
      {2, 4, 1, {{1, 1, 1, 0}, {0, -1, 1, 1}}}}},
    {4, 3, 32,
     {{6, 3, 12, {{12, 0, 0}, {-4, 4, -4}, {-4, -4, -4}, {1, -2, 4}, {1, 2, 4}, {0, 0, 12}}},
      {6, 6, 16, {{4, 0, -5, 0, 1, 0}, {0, 4, -4, -1, 1, 0}, {0, -4, -4, 1, 1, 0},
                  {0, 4, -2, -4, 2, 0}, {0, -4, -2, 4, 2, 0}, {0, 4, 0, -5, 0, 1}}},
      {4, 6, 8, {{1, 2, 2, 1, 1, 0}, {0, -2, 2, -2, 2, 0}, {0, 2, 2, 4, 4, 0},
                 {0, -2, 2, -8, 8, 4}}}}},
    {2, 5, 16,
     {{6, 5, 60, {{60, 0, 0, 0, 0}, {10, -10, 10, -10, 10}, {-10, -10, -10, -10, -10},
                  {-16, 8, -4, 2, -1}, {1, 2, 4, 8, 16}, {0, 0, 0, 0, 60}}},
      {6, 6, 16, {{2, 3, -4, -3, 2, 0}, {0, 2, 1, -5, 2, 0}, {0, -2, -5, -1, 2, 0},
                  {0, 4, -2, -4, 2, 0}, {0, -2, -4, 2, 4, 0}, {0, 2, 3, -4, -3, 2}}},
      {2, 6, 2, {{1, 2, 2, 4, 2, 0}, {0, -2, 2, -2, 4, 1}}}}},
};
// clang-format on

typedef struct Transform {
    const Scheme *scheme;
    const Matrix *matrix;
    bool has_side[NUM_SIDES];
    View from, to; /* as tiles */
} Transform;

/* MLIR 20 and older had `m` and `r` in place of `fmr`. */
static const Scheme *find_scheme(Lowerer *l, const Operation *op)
{
    if (!(op->def->traits & TRAIT_OLDER)) {
        int index = tj_attr_enum(l, tj_require_attr(l, op, "fmr"), "F_2_3 F_4_3 F_2_5");
        return index < 0 ? NULL : &schemes[index];
    }
    int64_t m, r;
    if (!tj_attr_int(l, tj_require_attr(l, op, "m"), &m) ||
        !tj_attr_int(l, tj_require_attr(l, op, "r"), &r))
        return NULL;
    for (size_t i = 0; i < sizeof schemes / sizeof *schemes; i++)
        if (schemes[i].m == m && schemes[i].r == r)
            return &schemes[i];
    tj_refuse(l, "has no matrices for these 'm' and 'r'");
    return NULL;
}

static bool check_types(Lowerer *l, const Operation *op, Transform *t)
{
    unsigned code = op->def->code;
    TypeRef in = op->operands.at[0].type, out = op->operands.at[1].type;
    uint32_t in_rank = code == OF_OUTPUT ? TILES_RANK : IMAGE_RANK;
    uint32_t out_rank = code == OF_INPUT ? TILES_RANK : IMAGE_RANK;
    if (!tj_check_tensor(l, in) || !tj_check_tensor(l, out))
        return false;
    if (in->rank != in_rank || out->rank != out_rank || in->element != out->element ||
        in->element->kind != TYPE_FLOAT)
        return tj_op_error(l, "needs tensors of ranks %u and %u, and one float type", in_rank,
                           out_rank);
    const int64_t *sides = code == OF_OUTPUT ? in->shape : out->shape;
    int whole = t->scheme->m + t->scheme->r - 1;
    for (uint32_t side = 0; side < NUM_SIDES; side++) {
        t->has_side[side] = sides[side] != 1;
        if (sides[side] != 1 && sides[side] != whole && sides[side] != DYNAMIC)
            return tj_op_error(l, "needs tiles whose sides are 1 or %d", whole);
    }
    return true;
}

/* An NHWC image, whose tiles have these sides, and are counted as in `like`. */
static View image_in_tiles(Lowerer *l, const Transform *t, const View *image, uint32_t length,
                           const View *like)
{
    View view = tj_rearranged(l, image, TILES_RANK, (int64_t[]){1, 2, 1, 2, 0, 3}, NULL);
    Value *sizes = tj_new_values(l, TILES_RANK), *strides = tj_new_values(l, TILES_RANK);
    memcpy(sizes, view.sizes, TILES_RANK * sizeof *sizes);
    memcpy(strides, view.strides, TILES_RANK * sizeof *strides);
    for (uint32_t side = 0; side < NUM_SIDES; side++) {
        int64_t step = t->has_side[side] ? t->scheme->m : 1;
        sizes[side] = tj_i64(l, t->has_side[side] ? length : 1);
        sizes[NUM_SIDES + side] = like->sizes[NUM_SIDES + side];
        strides[NUM_SIDES + side] = tj_ir_scaled(&l->ir, strides[side], step);
        Value last = tj_index_sub(l, sizes[NUM_SIDES + side], tj_i64(l, 1));
        Value reach = tj_index_add(l, tj_ir_scaled(&l->ir, last, step), sizes[side]);
        tj_linalg_require(l, tj_index_compare(l, ICMP_SLE, reach, view.sizes[side]), false,
                          "has tiles that cover %ld of a dimension whose size is %ld", reach,
                          view.sizes[side]);
    }
    view.sizes = sizes;
    view.strides = strides;
    return view;
}

static void see_as_tiles(Lowerer *l, unsigned code, Transform *t, const View *in, const View *out)
{
    t->from = *in;
    t->to = *out;
    if (code == OF_INPUT) {
        t->from = image_in_tiles(l, t, in, t->matrix->columns, out);
    } else if (code == OF_OUTPUT) {
        t->to = image_in_tiles(l, t, out, t->matrix->rows, in);
    } else {
        Value one = tj_i64(l, 1);
        const Value ones[TILES_RANK] = {one, one, one, one, one, one};
        t->from = tj_rearranged(l, in, TILES_RANK, (int64_t[]){1, 2, -1, -1, 3, 0}, ones);
        t->to = tj_rearranged(l, out, TILES_RANK, (int64_t[]){0, 1, -1, -1, 2, 3}, ones);
    }
    for (uint32_t dim = 0; dim < TILES_RANK; dim++) {
        bool is_changed = dim < NUM_SIDES && t->has_side[dim];
        tj_agree(l, t->from.sizes[dim],
                 is_changed ? tj_i64(l, t->matrix->columns) : t->to.sizes[dim], false);
        if (is_changed)
            tj_agree(l, t->to.sizes[dim], tj_i64(l, t->matrix->rows), false);
    }
}

static bool build_product(Lowerer *l, const Body *body, const TypedValue *args, TypedValue *results)
{
    (void)body;
    *results = add(l, args[2], multiply(l, args[0], args[1]));
    return !tj_failed(l->diag);
}

static bool add_products(Lowerer *l, uint32_t num_loops, const Value *trips, const Access *operands)
{
    Body body = {.build = build_product, .cost = 2, .reads_outputs = true, .is_product = true};
    return tj_run_structured(l, &(Structured){.num_loops = num_loops,
                                              .trips = trips,
                                              .num_inputs = 2,
                                              .num_outputs = 1,
                                              .operands = operands,
                                              .body = body});
}

static bool store_matrix(Lowerer *l, const Matrix *matrix, TypeRef element, View *view)
{
    Value *sizes = tj_new_values(l, 2);
    sizes[0] = tj_i64(l, matrix->rows);
    sizes[1] = tj_i64(l, matrix->columns);
    if (!tj_new_buffer(l, element, 2, sizes, view))
        return false;
    int64_t offset = 0;
    for (uint32_t row = 0; row < matrix->rows; row++)
        for (uint32_t column = 0; column < matrix->columns; column++) {
            double number = (double)matrix->numerators[row][column] / matrix->denominator;
            tj_store(l, tj_float_const(l, element, number), view->address, offset, 0);
            offset += (int64_t)element->size_bytes;
        }
    return true;
}

/* Adds the product along one side to `sum`. The last loop is the product's. */
static bool multiply_side(Lowerer *l, const View *matrix, uint32_t side, const View *tiles,
                          const View *sum)
{
    Value *trips = tj_new_values(l, TILES_RANK + 1);
    Value *strides[3];
    memcpy(trips, sum->sizes, TILES_RANK * sizeof *trips);
    trips[TILES_RANK] = matrix->sizes[1];
    Access operands[] = {tj_access(matrix), tj_access(tiles), tj_access(sum)};
    for (uint32_t i = 0; i < 3; i++) {
        strides[i] = tj_new_values(l, TILES_RANK + 1);
        for (uint32_t loop = 0; loop <= TILES_RANK; loop++)
            strides[i][loop] = i && loop < TILES_RANK ? operands[i].strides[loop] : tj_i64(l, 0);
        operands[i].strides = strides[i];
    }
    strides[0][side] = matrix->strides[0];
    strides[0][TILES_RANK] = matrix->strides[1];
    strides[1][side] = tj_i64(l, 0);
    strides[1][TILES_RANK] = tiles->strides[side];
    return add_products(l, TILES_RANK + 1, trips, operands);
}

static bool new_zeros(Lowerer *l, const View *like, uint32_t side, Value length, View *view)
{
    Value *sizes = tj_new_values(l, TILES_RANK);
    memcpy(sizes, like->sizes, TILES_RANK * sizeof *sizes);
    sizes[side] = length;
    View zeros = tj_splat_view(l, tj_zero(l, like->element), TILES_RANK, sizes);
    return tj_new_buffer(l, like->element, TILES_RANK, sizes, view) &&
           tj_copy_view(l, view, &zeros);
}

/* Only the output's transform adds to its destination. */
static bool transform(Lowerer *l, unsigned code, const Transform *t)
{
    View matrix, product, tiles = t->from;
    double scale = 1;
    if (!store_matrix(l, t->matrix, tiles.element, &matrix))
        return false;
    for (uint32_t side = 0; side < NUM_SIDES; side++) {
        if (!t->has_side[side])
            continue;
        if (code == OF_OUTPUT && t->scheme->scale == 1 && (side || !t->has_side[1]))
            return multiply_side(l, &matrix, side, &tiles, &t->to);
        if (!new_zeros(l, &tiles, side, matrix.sizes[0], &product) ||
            !multiply_side(l, &matrix, side, &tiles, &product))
            return false;
        tiles = product;
        scale *= t->scheme->scale;
    }
    if (code != OF_OUTPUT)
        return tj_copy_view(l, &t->to, &tiles);
    Access operands[] = {tj_scalar_access(tj_float_const(l, tiles.element, scale)),
                         tj_access(&tiles), tj_access(&t->to)};
    return add_products(l, TILES_RANK, t->to.sizes, operands);
}

bool tj_linalg_lower_winograd(Lowerer *l, Operation *op)
{
    unsigned code = op->def->code;
    Transform t = {.scheme = find_scheme(l, op)};
    View in, out;
    if (!t.scheme || !check_types(l, op, &t) || !tj_dense_view(l, &op->operands.at[0], &in) ||
        !tj_writable(l, &op->operands.at[1], code == OF_OUTPUT, &out))
        return false;
    t.matrix = &t.scheme->matrices[code];
    see_as_tiles(l, code, &t, &in, &out);
    return transform(l, code, &t) &&
           tj_result(l, op, tj_tensor_of(l, op->operands.at[1].type, &out));
}

static bool parse_winograd(Parser *p, Operation *op)
{
    return tj_parse_attr_dict(p, op) && tj_linalg_parse_parameter(p, op, "fmr") &&
           tj_linalg_parse_operands(p, op);
}

#define ROW(name, code)                                                                            \
    {"linalg.winograd_" name "_transform", parse_winograd, tj_linalg_lower_winograd, 2, 0, code}

const OpDef tj_linalg_winograd_ops[] = {
    ROW("filter", OF_FILTER),
    ROW("input", OF_INPUT),
    ROW("output", OF_OUTPUT),
    {0},
};
