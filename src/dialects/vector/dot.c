/* Contractions of narrow elements into 32 bits, by instructions that multiply a *group* of two or
 * four neighbouring lanes and add the products to one wide lane. So the operands are rearranged to
 * put each group of reduced points beside its sum. With groups of two, for a row of sums:
 *
 *     sums   |      s0     |      s1     | ...
 *     left   |  a0  |  a1  |  a0  |  a1  |
 *     right  | b00  | b10  | b01  | b11  |
 *
 * Integer sums wrap, so their order cannot show. The instructions for bf16 round in ways of their
 * own and flush subnormals, and are used only when the program allows that. */
#include "dialects/vector/contract.h"
#include "lower/floats/floats.h"

/* Past this many instructions, loops are the better way. */
enum { MAX_DOTS = 1024, SUM_BYTES = 4 };

typedef struct Element {
    Value part;
    uint32_t lane;
} Element;

/* An operand, as it was before any extension. */
typedef struct Factor {
    Type lane;
    bool is_signed;
    const Element *elements;
    const int64_t *strides; /* by dimension of the contraction */
    const int64_t *offsets; /* of each reduced point */
} Factor;

typedef struct Dot {
    Lowerer *l;
    Simd *s;
    const Contraction *c;
    Factor factors[2]; /* in the instruction's order */
    unsigned code;
    Type lane; /* of the instruction's factors */
    uint32_t group, num_points;
} Dot;

/* Where the elements that belong to some sums start in a factor. */
typedef struct Span {
    int64_t first, step;
    uint32_t length;
} Span;

/* Steps from a part to the one that it extends, if it does. */
static bool undo_extension(const Simd *s, Element *start, Type *lane, bool *is_signed)
{
    SimdOrigin origin = tj_simd_origin(s, start->part);
    unsigned code = origin.code;
    bool is_sext = code == SIMD_SEXT_LOW || code == SIMD_SEXT_HIGH || code == SIMD_SEXT4;
    bool is_zext = code == SIMD_ZEXT_LOW || code == SIMD_ZEXT_HIGH || code == SIMD_ZEXT4;
    unsigned times = code == SIMD_SEXT4 || code == SIMD_ZEXT4 ? 4 : 2;
    if (!(is_zext || (is_sext && *is_signed)) ||
        tj_type_bytes(origin.lane) * times != tj_type_bytes(*lane))
        return false;
    if (code == SIMD_SEXT_HIGH || code == SIMD_ZEXT_HIGH)
        start->lane += BLOCK_BYTES / tj_type_bytes(*lane);
    start->part = origin.inputs[0];
    *lane = origin.lane;
    *is_signed = is_sext;
    return true;
}

/* False unless all its parts come down to narrow lanes of one kind. */
static bool find_elements(Lowerer *l, const TypedValue *operand, Factor *factor)
{
    Lanes lanes = tj_lanes(operand->type);
    bool is_float = operand->type->element->kind == TYPE_FLOAT;
    Element *next = TJ_NEW(&l->local, Element, operand->type->count);
    factor->elements = next;
    for (uint32_t i = 0; next && i < operand->type->num_parts; i++) {
        Element start = {tj_parts(operand)[i], 0};
        Type lane = lanes.type;
        bool is_signed = true;
        while (!is_float && undo_extension(tj_simd_of(l), &start, &lane, &is_signed))
            continue;
        if (lane > TY_I16 || (i && (lane != factor->lane || is_signed != factor->is_signed)))
            return false;
        factor->lane = lane;
        factor->is_signed = is_signed;
        uint32_t left = lanes.row_length - i % lanes.parts_per_row * lanes.per_part;
        for (uint32_t k = 0; k < left && k < lanes.per_part; k++)
            *next++ = (Element){start.part, start.lane + k};
    }
    return next != NULL;
}

static bool find_factor(Dot *d, unsigned which, const TypedValue *operand)
{
    Factor *factor = &d->factors[which];
    if (!find_elements(d->l, operand, factor))
        return false;
    Dims reduced = tj_reduced_dims(d->c, which);
    int64_t *offsets = TJ_NEW(&d->l->local, int64_t, d->num_points);
    for (uint32_t point = 0; offsets && point < d->num_points; point++)
        offsets[point] = tj_dims_offset(&reduced, point);
    factor->offsets = offsets;
    factor->strides = d->c->strides[which];
    return offsets != NULL;
}

static bool try_instruction(Dot *d, unsigned code, Type lane, Type reg)
{
    d->code = code;
    d->lane = lane;
    d->group = SUM_BYTES / tj_type_bytes(lane);
    return tj_simd_has(d->s, code, lane, reg);
}

static bool choose_for_bytes(Dot *d, Type reg)
{
    Factor *f = d->factors;
    if (f[0].is_signed == f[1].is_signed)
        return try_instruction(d, f[0].is_signed ? SIMD_SDOT : SIMD_UDOT, TY_I8, reg);
    if (f[0].is_signed) {
        Factor first = f[0];
        f[0] = f[1];
        f[1] = first;
    }
    return try_instruction(d, SIMD_USDOT, TY_I8, reg) ||
           try_instruction(d, SIMD_USDOT_VEX, TY_I8, reg);
}

/* A byte of either kind also fits a signed I16. */
static bool choose_for_integers(Dot *d, Type reg)
{
    const Factor *f = d->factors;
    if (f[0].lane == TY_I8 && f[1].lane == TY_I8 && choose_for_bytes(d, reg))
        return true;
    return (f[0].is_signed || f[0].lane == TY_I8) && (f[1].is_signed || f[1].lane == TY_I8) &&
           (try_instruction(d, SIMD_SDOT, TY_I16, reg) ||
            try_instruction(d, SIMD_SDOT_VEX, TY_I16, reg) ||
            try_instruction(d, SIMD_MADD, TY_I16, reg));
}

static Row row_of(Simd *s, Type lane, const Element *elements, uint32_t length)
{
    Row row = {NULL, lane, length};
    Value *parts = elements ? tj_row_begin(s, &row) : NULL;
    uint32_t per_part = tj_row_lanes_per_part(s, row);
    for (uint32_t first = 0; parts && first < length; first += per_part) {
        Shuffle plan;
        tj_shuffle_begin(&plan, lane, tj_row_register(s, row));
        for (uint32_t i = first; i < length && i < first + per_part; i++)
            tj_shuffle_add(&plan, elements[i].part, elements[i].lane);
        *parts++ = tj_simd_shuffle(s, &plan);
    }
    return row;
}

/* For each sum of the span, `count` points from `point` on. Those past the last are zeros. */
static Row gather(Dot *d, const Factor *factor, Span span, uint32_t point, uint32_t count)
{
    Element *elements = TJ_NEW(&d->l->local, Element, (size_t)span.length * count);
    Value zeros = point + count > d->num_points ? tj_simd_const(d->s, TY_V128, 0) : 0;
    for (uint32_t i = 0; elements && i < span.length * count; i++) {
        uint32_t at = point + i % count;
        elements[i] =
            at < d->num_points
                ? factor->elements[span.first + i / count * span.step + factor->offsets[at]]
                : (Element){zeros, 0};
    }
    return row_of(d->s, factor->lane, elements, span.length * count);
}

/* Four rows of bytes interleave in two rounds of zips, where one shuffle would need four tables. */
static Row gather_by_pairs(Dot *d, const Factor *factor, Span span, uint32_t point)
{
    Row pairs[] = {gather(d, factor, span, point, 2), gather(d, factor, span, point + 2, 2)};
    uint32_t per_part = tj_row_lanes_per_part(d->s, pairs[0]) / 2;
    Element *elements = pairs[0].parts && pairs[1].parts
                            ? TJ_NEW(&d->l->local, Element, (size_t)2 * span.length)
                            : NULL;
    for (uint32_t i = 0; elements && i < 2 * span.length; i++)
        elements[i] = (Element){pairs[i % 2].parts[i / 2 / per_part], i / 2 % per_part};
    return row_of(d->s, TY_I16, elements, 2 * span.length);
}

static Row gather_for_instruction(Dot *d, const Factor *factor, Span span, uint32_t point,
                                  uint32_t count)
{
    if (count == 4 && d->lane == TY_I8 && span.step == 1 && span.length > 1)
        return gather_by_pairs(d, factor, span, point);
    return tj_row_convert(d->s, gather(d, factor, span, point, count), d->lane, factor->is_signed);
}

static uint32_t in_whole_groups(const Dot *d, uint32_t num_points)
{
    return (num_points + d->group - 1) / d->group * d->group;
}

/* One group for every sum of a row. The groups of a block share the work of gathering it. */
static Row repeat_group(Dot *d, const Factor *factor, Span span, uint32_t point)
{
    uint32_t per_block = BLOCK_BYTES / tj_type_bytes(d->lane);
    uint32_t first = point - point % per_block;
    uint32_t left = in_whole_groups(d, d->num_points - first);
    Row block = gather_for_instruction(d, factor, (Span){span.first, 0, 1}, first,
                                       left < per_block ? left : per_block);
    Row row = {NULL, TY_F32, span.length};
    Value *parts = block.parts ? tj_row_begin(d->s, &row) : NULL;
    if (!parts)
        return row;
    Value group = tj_simd_extract(d->s, TY_F32, block.parts[0], (point - first) / d->group);
    Value all = tj_simd_splat(d->s, TY_F32, tj_row_register(d->s, row), group);
    for (uint32_t i = 0; i < tj_row_num_parts(d->s, row); i++)
        parts[i] = all;
    return row;
}

static void add_products(Dot *d, Value *sums, uint32_t num_parts, const Row *rows)
{
    for (uint32_t i = 0; rows[0].parts && rows[1].parts && i < num_parts; i++) {
        Type reg = tj_simd_type(d->s, sums[i]);
        Value inputs[] = {sums[i], rows[0].parts[i], rows[1].parts[i]};
        if (d->code == SIMD_MADD)
            inputs[1] = tj_simd(d->s, SIMD_MADD, TY_I16, reg, inputs + 1);
        sums[i] = d->code == SIMD_MADD ? tj_simd(d->s, SIMD_ADD, TY_I32, reg, inputs)
                                       : tj_simd(d->s, d->code, d->lane, reg, inputs);
    }
}

static Span span_of_row(const Dot *d, const Factor *factor, TypeRef type, uint32_t row)
{
    const int64_t *dims = d->c->result_dims.at;
    uint32_t last = type->rank - 1;
    Span span = {0, factor->strides[dims[last]], (uint32_t)type->shape[last]};
    for (uint32_t i = last; i--; row /= (uint32_t)type->shape[i])
        span.first += row % type->shape[i] * factor->strides[dims[i]];
    return span;
}

static void add_group(Dot *d, TypeRef type, Value *sums, uint32_t point)
{
    Lanes lanes = tj_lanes(type);
    Row rows[2] = {0};
    int64_t firsts[2] = {-1, -1}; /* of those; a matrix product's right factor never moves */
    for (uint32_t row = 0; row < lanes.num_rows; row++, sums += lanes.parts_per_row) {
        for (unsigned k = 0; k < 2; k++) {
            const Factor *factor = &d->factors[k];
            Span span = span_of_row(d, factor, type, row);
            if (span.first != firsts[k])
                rows[k] = span.step ? gather_for_instruction(d, factor, span, point, d->group)
                                    : repeat_group(d, factor, span, point);
            firsts[k] = span.first;
        }
        add_products(d, sums, lanes.parts_per_row, rows);
    }
}

/* The instruction that multiplies two rows by two rows, or 0. It does twice the work of a dot, but
 * the sums must go into squares and out again, which pays from its second step on. */
static unsigned square_instruction(const Dot *d, TypeRef type)
{
    unsigned code = d->code == SIMD_SDOT    ? SIMD_SMMLA
                    : d->code == SIMD_UDOT  ? SIMD_UMMLA
                    : d->code == SIMD_USDOT ? SIMD_USMMLA
                                            : SIMD_BFMMLA;
    const int64_t *dims = d->c->result_dims.at;
    const Factor *f = d->factors;
    bool suits = (code != SIMD_BFMMLA || d->code == SIMD_BFDOT) && type->rank == 2 &&
                 type->shape[0] % 2 == 0 && type->shape[1] % 4 == 0 && !f[0].strides[dims[1]] &&
                 !f[1].strides[dims[0]] && f[0].offsets[1] == 1 && f[1].offsets[1] == 1 &&
                 d->num_points % (2 * d->group) == 0 && d->num_points > 2 * d->group;
    return suits && tj_simd_has(d->s, code, d->lane, tj_lanes(type).reg) ? code : 0;
}

/* From two parts of neighbouring rows to two squares, or back. */
static void swap_halves(Simd *s, Value *upper, Value *lower)
{
    Value pair[] = {*upper, *lower};
    *upper = tj_simd(s, SIMD_ZIP_LOW, TY_I64, TY_V128, pair);
    *lower = tj_simd(s, SIMD_ZIP_HIGH, TY_I64, TY_V128, pair);
}

static Value add_square(Dot *d, unsigned code, Value square, int64_t row, int64_t column)
{
    int64_t down = d->factors[0].strides[d->c->result_dims.at[0]];
    int64_t across = d->factors[1].strides[d->c->result_dims.at[1]];
    for (uint32_t point = 0; point < d->num_points; point += 2 * d->group) {
        Row a = gather(d, &d->factors[0], (Span){row * down, down, 2}, point, 2 * d->group);
        Row b = gather(d, &d->factors[1], (Span){column * across, across, 2}, point, 2 * d->group);
        if (a.parts && b.parts)
            square = tj_simd(d->s, code, d->lane, TY_V128, (Value[]){square, *a.parts, *b.parts});
    }
    return square;
}

static void add_squares(Dot *d, unsigned code, TypeRef type, Value *sums)
{
    int64_t per_row = tj_lanes(type).parts_per_row;
    for (int64_t row = 0; row < type->shape[0]; row += 2) {
        for (int64_t i = 0; i < per_row; i++) {
            Value *upper = &sums[row * per_row + i];
            Value *lower = upper + per_row;
            swap_halves(d->s, upper, lower);
            *upper = add_square(d, code, *upper, row, 4 * i);
            *lower = add_square(d, code, *lower, row, 4 * i + 2);
            swap_halves(d->s, upper, lower);
        }
    }
}

static TypedValue contract_into_vector(Dot *d, TypedValue start)
{
    TypedValue result;
    Value *sums = tj_new_typed(d->l, &result, start.type);
    if (!sums)
        return start;
    tj_put_row(sums, 0, start);
    unsigned square = square_instruction(d, start.type);
    if (square)
        add_squares(d, square, start.type, sums);
    for (uint32_t point = 0; !square && point < d->num_points; point += d->group)
        add_group(d, start.type, sums, point);
    return result;
}

/* Each group has a lane, and the lanes are summed at the end. */
static TypedValue contract_into_scalar(Dot *d, TypedValue start)
{
    uint32_t count = in_whole_groups(d, d->num_points);
    TypeRef type = tj_row_type(d->l, start.type, count / d->group);
    TypedValue lanes;
    Value *sums = type ? tj_new_typed(d->l, &lanes, type) : NULL;
    if (!sums)
        return start;
    for (uint32_t i = 0; i < type->num_parts; i++) /* -0 is what adds nothing to a float */
        sums[i] = tj_simd_splat(d->s, TY_I32, tj_lanes(type).reg,
                                tj_simd_const(d->s, TY_I32, d->code == SIMD_BFDOT ? INT32_MIN : 0));
    Row rows[] = {gather_for_instruction(d, &d->factors[0], (Span){0, 0, 1}, 0, count),
                  gather_for_instruction(d, &d->factors[1], (Span){0, 0, 1}, 0, count)};
    add_products(d, sums, type->num_parts, rows);
    return tj_reduce(d->l, d->c->combiner, &start, lanes, REDUCE_IN_ANY_ORDER);
}

static bool is_packed_integer(TypeRef vector)
{
    Type lane = tj_exact_lane(vector);
    return lane >= TY_I8 && lane <= TY_I32;
}

static bool is_packed_bf16(TypeRef vector)
{
    return vector->element->kind == TYPE_FLOAT && vector->element->format == FLOAT_BF16 &&
           tj_lanes(vector).type == TY_I16;
}

static bool may_round_freely(Lowerer *l, const Operation *op)
{
    return l->options->is_fast_math ||
           (tj_fast_math(l, op) == (FLOAT_REASSOCIATE | FLOAT_CONTRACT) &&
            tj_liberties(l, op) & MAY_APPROXIMATE);
}

/* A zero that filled a group of floats would turn a sum of -0 into +0. */
static bool has_suitable_types(Lowerer *l, const Operation *op, const Contraction *c)
{
    TypeRef left = op->operands.at[LEFT].type;
    TypeRef right = op->operands.at[RIGHT].type;
    TypeRef sums = op->operands.at[ACCUMULATOR].type;
    Type lane = sums->kind == TYPE_VECTOR ? tj_exact_lane(sums) : (Type)sums->machine;
    if (c->combiner == COMBINE_ADDF)
        return lane == TY_F32 && is_packed_bf16(left) && is_packed_bf16(right) &&
               tj_num_reduced_points(c) % 2 == 0 && may_round_freely(l, op);
    return c->combiner == COMBINE_ADDI &&
           (sums->kind == TYPE_VECTOR ? lane == TY_I32 : sums == l->i32) &&
           is_packed_integer(left) && is_packed_integer(right);
}

bool tj_contract_by_dots(Lowerer *l, const Operation *op, const Contraction *c, TypedValue *result)
{
    const TypedValue *args = op->operands.at;
    TypeRef type = args[ACCUMULATOR].type;
    bool is_scalar = type->kind != TYPE_VECTOR;
    int64_t num_points = tj_num_reduced_points(c);
    if (c->is_masked || !has_suitable_types(l, op, c) || num_points < (is_scalar ? 8 : 2) ||
        num_points / 2 > MAX_DOTS / type->num_parts)
        return false;
    Dot d = {.l = l, .s = tj_simd_of(l), .c = c, .num_points = (uint32_t)num_points};
    /* An instruction that exists for the widest register exists for all. */
    Type reg = is_scalar ? tj_simd_register(l->module, MAX_VECTOR_BYTES) : tj_lanes(type).reg;
    if (!find_factor(&d, LEFT, &args[LEFT]) || !find_factor(&d, RIGHT, &args[RIGHT]) ||
        !(c->combiner == COMBINE_ADDF ? try_instruction(&d, SIMD_BFDOT, TY_I16, reg)
                                      : choose_for_integers(&d, reg)))
        return false;
    *result = is_scalar ? contract_into_scalar(&d, args[ACCUMULATOR])
                        : contract_into_vector(&d, args[ACCUMULATOR]);
    return true;
}
