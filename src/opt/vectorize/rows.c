/* Turns steps into rows, each in the narrowest lanes that give the right bits. */
#include "opt/vectorize/stage.h"

enum { MAX_DEPTH = 128 };

// NOLINTBEGIN(misc-no-recursion): at most MAX_DEPTH rows deep

static const Step *input_of(const Stage *stage, const Step *step, unsigned index)
{
    return &stage->plan->steps[step->in[index]];
}

static unsigned num_inputs(const Step *step)
{
    return step->in[2] ? 3 : step->in[1] ? 2 : 1;
}

static Type wider(Type a, Type b)
{
    return a > b ? a : b;
}

static Row or_none(const Stage *stage, Row row, Type lane)
{
    return row.parts ? row : no_row(stage, lane);
}

static Row compare_rows(Stage *stage, unsigned predicate, Row a, Row b)
{
    Opcode family = tj_type_is_int(a.lane) ? OP_ICMP : OP_FCMP;
    return or_none(stage, tj_mask_compare(stage->simd, family, predicate, a, b), mask_lane(a.lane));
}

Row tj_row_apply(Stage *stage, unsigned code, const Row *inputs, unsigned count)
{
    Simd *s = stage->simd;
    Row row = {NULL, inputs[0].lane, inputs[0].length};
    for (unsigned k = 0; k < count; k++)
        if (!inputs[k].parts)
            return row;
    if ((code == SIMD_GREATER || code == SIMD_LESSER) && count == 2 &&
        !tj_simd_has(s, code, row.lane, tj_row_register(s, row))) {
        Row holds =
            compare_rows(stage, code == SIMD_GREATER ? FCMP_OGT : FCMP_OLT, inputs[0], inputs[1]);
        return tj_row_select(s, holds, inputs[0], inputs[1]);
    }
    Value *parts = tj_row_begin(s, &row);
    for (uint32_t i = 0; parts && i < tj_row_num_parts(s, row); i++) {
        Value operands[MAX_INPUTS] = {0};
        for (unsigned k = 0; k < count; k++)
            operands[k] = inputs[k].parts[i];
        parts[i] = tj_simd_lanewise(s, code, row.lane, operands);
        if (!parts[i])
            return (Row){NULL, row.lane, row.length};
    }
    return row;
}

static Value put_scalar_op(Graph *graph, Value model, const Value *inputs)
{
    Op op = *op_at(graph, model);
    if (op.code == OP_TEMPLATE)
        return tj_put_template(graph, op.c, inputs);
    for (unsigned k = 0; k < tj_opcodes[op.code].num_values && k < MAX_INPUTS; k++)
        op.in[k] = inputs[k];
    op.aux &= tj_type_is_int(op.type) ? 0 : UINT8_MAX; /* an idle lane may well wrap */
    return tj_put(graph, op);
}

/* The last resort, which pays only if much else in the loop has a vector form. */
static Row lane_by_lane(Stage *stage, const Step *step)
{
    Simd *s = stage->simd;
    Row inputs[MAX_INPUTS];
    Value scalars[MAX_LANES];
    unsigned count = num_inputs(step);
    for (unsigned k = 0; k < count; k++) {
        inputs[k] = tj_row_of(stage, step->in[k], input_of(stage, step, k)->type);
        if (!step->value || !inputs[k].parts)
            return no_row(stage, step->type);
    }
    for (unsigned i = 0; i < stage->shape.lanes; i++) {
        Value operands[MAX_INPUTS] = {0};
        for (unsigned k = 0; k < count; k++)
            operands[k] = tj_row_extract(s, inputs[k], i);
        scalars[i] = put_scalar_op(stage->graph, step->value, operands);
    }
    stage->cost += stage->shape.lanes;
    return tj_row_of_lanes(s, step->type, scalars, stage->shape.lanes);
}

/* A wider lane is asked for only where the value fits the row's. */
static Row resize(Stage *stage, Row row, LaneRange range, Type lane)
{
    Simd *s = stage->simd;
    if (row.parts && row.lane > lane)
        return or_none(stage, tj_row_narrow(s, row, lane, range), lane);
    return or_none(stage, row.parts ? tj_row_convert(s, row, lane, range.min < 0) : row, lane);
}

static LaneRange range_of_inputs(const Stage *stage, const Step *step)
{
    LaneRange range = input_of(stage, step, 0)->range;
    return step->in[1] ? tj_range_hull(range, input_of(stage, step, 1)->range) : range;
}

/* The narrowest lane in which the inputs are whole enough for the low bits of the result. */
static Type lane_for_inputs(const Stage *stage, const Step *step)
{
    LaneRange first = input_of(stage, step, 0)->range;
    LaneRange amount = input_of(stage, step, 1)->range;
    switch (step->code) {
    case SIMD_ADD:
    case SIMD_SUB:
    case SIMD_AND:
    case SIMD_OR:
    case SIMD_XOR: return TY_I8;
    case SIMD_MUL: return TY_I16; /* bytes are slow to multiply, and to shift */
    case SIMD_AVERAGE:
    case SIMD_SMIN:
    case SIMD_SMAX:
    case SIMD_UMIN:
    case SIMD_UMAX: return tj_range_lane(range_of_inputs(stage, step));
    case SIMD_SDIV:
    case SIMD_UDIV:
    case SIMD_SREM:
    case SIMD_UREM:
        return range_of_inputs(stage, step).min < 0
                   ? step->type
                   : wider(TY_I16, tj_range_lane(range_of_inputs(stage, step)));
    case SIMD_ABS: return tj_range_lane(tj_range_hull(first, (LaneRange){-1, -1}));
    case SIMD_SHL:
    case SIMD_LSHR:
    case SIMD_ASHR:
        if (amount.min < 0 || amount.max >= 32 || (step->code == SIMD_LSHR && first.min < 0))
            return step->type;
        return wider(amount.max < 16 ? TY_I16 : TY_I32,
                     step->code == SIMD_SHL ? TY_I8 : tj_range_lane(first));
    default: return step->type;
    }
}

/* In a narrow lane, the top bit of a positive number may be set. */
static unsigned code_in_lane(const Stage *stage, const Step *step, Type lane)
{
    if (step->code == SIMD_ASHR && input_of(stage, step, 0)->range.min >= 0)
        return SIMD_LSHR;
    if ((step->code == SIMD_SDIV || step->code == SIMD_SREM) &&
        range_of_inputs(stage, step).min >= 0)
        return step->code == SIMD_SDIV ? SIMD_UDIV : SIMD_UREM;
    if ((step->code == SIMD_SMIN || step->code == SIMD_SMAX) &&
        !fits_signed(range_of_inputs(stage, step), lane))
        return step->code + SIMD_UMIN - SIMD_SMIN;
    return step->code;
}

static Row apply_in_lane(Stage *stage, const Step *step, unsigned code, Type lane)
{
    Row inputs[MAX_INPUTS];
    for (unsigned k = 0; k < num_inputs(step); k++)
        inputs[k] = tj_row_of(stage, step->in[k], lane);
    return tj_row_apply(stage, code, inputs, num_inputs(step));
}

/* Of factors that fit in half of `lane`, where the CPU does that faster. */
static Row multiply_halves(Stage *stage, const Step *step, Type lane)
{
    Simd *s = stage->simd;
    LaneRange range = range_of_inputs(stage, step);
    Type half = lane - 1;
    bool is_signed = fits_signed(range, half);
    Row ask = no_row(stage, half);
    if (lane == TY_I8 || tj_range_lane(range) > half)
        return no_row(stage, lane);
    if (step->floor <= half && tj_row_multiply_long(s, ask, ask, is_signed).lane) {
        Row a = tj_row_of(stage, step->in[0], half);
        return tj_row_multiply_long(s, a, tj_row_of(stage, step->in[1], half), is_signed);
    }
    unsigned code = range.min < 0 ? SIMD_SMUL_HALVES : SIMD_MUL_HALVES;
    return tj_simd_has(s, code, lane, tj_row_register(s, no_row(stage, lane)))
               ? apply_in_lane(stage, step, code, lane)
               : no_row(stage, lane);
}

static bool is_constant(const Step *step, int64_t number)
{
    return tj_type_is_int(step->type) && step->range.min == number && step->range.max == number;
}

static bool is_extended_condition(const Stage *stage, const Step *step, int64_t if_true)
{
    return step->kind == STEP_SELECT && is_constant(input_of(stage, step, 1), if_true) &&
           is_constant(input_of(stage, step, 2), 0);
}

static Row ones_of(Stage *stage, const Step *extended, Type lane)
{
    return tj_mask_to_ones(stage->simd, tj_mask_of(stage, extended->in[0], lane));
}

/* A mask's lanes are -1 already, so it counts by being subtracted. */
static Row add_condition(Stage *stage, const Step *step, Type lane)
{
    Row count = tj_row_of(stage, step->in[0], lane);
    return apply_to_pair(stage, SIMD_SUB, count, ones_of(stage, input_of(stage, step, 1), lane));
}

/* The lane to compute in, when `wanted` is asked for. */
static Type working_lane(const Step *step, Type wanted)
{
    Type whole = tj_range_lane(step->range);
    return wider(step->floor, whole < wanted ? whole : wanted);
}

static Row of_lanewise(Stage *stage, StepId id, Type wanted)
{
    const Step *step = &stage->plan->steps[id];
    Type lane = step->type;
    unsigned code = step->code;
    if (code == SIMD_MUL && tj_step_slope(stage->plan, step))
        return tj_stage_counter(stage, id, wanted);
    if (tj_type_is_int(lane)) {
        lane = wider(working_lane(step, wanted), lane_for_inputs(stage, step));
        lane = lane < step->type ? lane : step->type;
        code = code_in_lane(stage, step, lane);
    }
    if (lane != wanted)
        return resize(stage, tj_row_of(stage, id, lane), step->range, wanted);
    if (code == SIMD_ADD && is_extended_condition(stage, input_of(stage, step, 1), 1))
        return add_condition(stage, step, lane);
    Row row = code == SIMD_MUL ? multiply_halves(stage, step, lane) : no_row(stage, lane);
    row = row.parts ? row : apply_in_lane(stage, step, code, lane);
    return row.parts ? row : lane_by_lane(stage, step);
}

static Row of_select(Stage *stage, StepId id, Type wanted)
{
    const Step *step = &stage->plan->steps[id];
    Type lane = tj_type_is_int(wanted) ? working_lane(step, wanted) : wanted;
    if (lane != wanted)
        return resize(stage, tj_row_of(stage, id, lane), step->range, wanted);
    if (is_extended_condition(stage, step, -1))
        return ones_of(stage, step, lane);
    Row mask = tj_mask_of(stage, step->in[0], mask_lane(lane));
    Row if_true = tj_row_of(stage, step->in[1], lane);
    return tj_row_select(stage->simd, mask, if_true, tj_row_of(stage, step->in[2], lane));
}

static Row of_int_conversion(Stage *stage, const Step *step, Type wanted)
{
    const Step *from = input_of(stage, step, 0);
    if (wanted <= from->type)
        return tj_row_of(stage, step->in[0], wanted);
    return resize(stage, tj_row_of(stage, step->in[0], from->type), step->range, wanted);
}

static Row of_conversion(Stage *stage, const Step *step, Type wanted)
{
    const Step *from = input_of(stage, step, 0);
    Type lane = from->type;
    bool is_signed = step->code;
    if (tj_type_is_int(lane) && tj_type_is_int(wanted))
        return of_int_conversion(stage, step, wanted);
    if (lane == TY_I64 && (is_signed || from->range.min >= 0) &&
        tj_range_lane(from->range) < lane) {
        lane = TY_I32;
        is_signed = fits_signed(from->range, lane);
    }
    Row row =
        tj_row_convert(stage->simd, tj_row_of(stage, step->in[0], lane), step->type, is_signed);
    return row.parts ? row : lane_by_lane(stage, step);
}

static Row of_halves(Stage *stage, const Step *step)
{
    Row row = step->type == TY_F32
                  ? tj_row_from_halves(stage->simd, tj_row_of(stage, step->in[0], TY_I16))
                  : tj_row_to_halves(stage->simd, tj_row_of(stage, step->in[0], TY_F32));
    return or_none(stage, row, step->type);
}

static Row of_fixed(Stage *stage, Value scalar, Type lane)
{
    if (type_of(stage->graph, scalar) != lane)
        scalar = tj_simd_put(stage->simd, (Op){.code = OP_TRUNC, .type = lane, .a = scalar});
    return tj_stage_splat(stage, lane, scalar);
}

/* It may give the step's own type, though `lane` is narrower. */
static Row build_row(Stage *stage, StepId id, Type lane)
{
    const Step *step = &stage->plan->steps[id];
    switch (step->kind) {
    case STEP_FIXED: return of_fixed(stage, step->value, lane);
    case STEP_COUNTER: return tj_stage_counter(stage, id, lane);
    case STEP_LANEWISE: return of_lanewise(stage, id, lane);
    case STEP_SELECT: return of_select(stage, id, lane);
    case STEP_CONVERT:
        if (lane == step->type || tj_type_is_int(input_of(stage, step, 0)->type))
            return of_conversion(stage, step, lane);
        break;
    default: break;
    }
    if (lane != step->type)
        return tj_row_of(stage, id, step->type);
    switch (step->kind) {
    case STEP_LOAD: return tj_stage_load(stage, step);
    case STEP_HALVES: return of_halves(stage, step);
    case STEP_BITCAST:
        return (Row){tj_row_of(stage, step->in[0], input_of(stage, step, 0)->type).parts, lane,
                     stage->shape.lanes};
    default: return lane_by_lane(stage, step);
    }
}

Row tj_row_of(Stage *stage, StepId id, Type lane)
{
    Row *known = &stage->rows[id][size_index(lane)];
    if (known->lane || stage->depth == MAX_DEPTH)
        return or_none(stage, *known, lane);
    stage->depth++;
    Row row = or_none(stage, build_row(stage, id, lane), lane);
    stage->depth--;
    return *known = row.lane == lane ? row : resize(stage, row, stage->plan->steps[id].range, lane);
}

static Type compared_lane(const Stage *stage, const Step *compare)
{
    const Step *a = input_of(stage, compare, 0);
    if (!tj_type_is_int(a->type))
        return a->type;
    return wider(tj_range_lane(range_of_inputs(stage, compare)),
                 wider(a->floor, input_of(stage, compare, 1)->floor));
}

/* Sign extension keeps both orders. Among positive numbers they agree, and signed is cheaper. */
static unsigned predicate_in_lane(const Stage *stage, const Step *compare, Type lane)
{
    LaneRange range = range_of_inputs(stage, compare);
    if (!tj_type_is_int(lane) || range.min < 0 || compare->code < ICMP_SLT)
        return compare->code;
    unsigned order = (compare->code - ICMP_SLT) % (ICMP_ULT - ICMP_SLT);
    return order + (fits_signed(range, lane) ? ICMP_SLT : ICMP_ULT);
}

/* That of the first compare under a condition, or `otherwise` if there is none. */
static Type natural_lane(const Stage *stage, const Step *step, Type otherwise)
{
    if (step->chain)
        return condition_lane(stage->plan);
    while (step->kind == STEP_NOT || step->kind == STEP_LANEWISE)
        step = input_of(stage, step, step->in[1] && input_of(stage, step, 0)->kind == STEP_FIXED);
    return step->kind == STEP_COMPARE ? mask_lane(compared_lane(stage, step)) : otherwise;
}

static Row fixed_mask(Stage *stage, Value condition, Type lane)
{
    Value ones = tj_simd_put(stage->simd, (Op){.code = OP_SEXT, .type = lane, .a = condition});
    return tj_mask_from_ones(stage->simd, tj_stage_splat(stage, lane, ones));
}

static Row build_mask(Stage *stage, const Step *step, Type lane)
{
    if (step->kind == STEP_FIXED)
        return fixed_mask(stage, step->value, lane);
    if (step->kind == STEP_COMPARE) {
        lane = compared_lane(stage, step);
        Row a = tj_row_of(stage, step->in[0], lane);
        Row b = tj_row_of(stage, step->in[1], lane);
        return compare_rows(stage, predicate_in_lane(stage, step, lane), a, b);
    }
    Row a = tj_mask_of(stage, step->in[0], lane);
    if (step->kind == STEP_NOT)
        return tj_mask_bitwise(stage->simd, SIMD_XOR, a,
                               fixed_mask(stage, tj_graph_const(stage->graph, TY_I1, -1), lane));
    return tj_mask_bitwise(stage->simd, step->code, a, tj_mask_of(stage, step->in[1], lane));
}

Row tj_mask_of(Stage *stage, StepId id, Type lane)
{
    const Step *step = &stage->plan->steps[id];
    Row *known = &stage->rows[id][size_index(lane)];
    if (known->lane || stage->depth == MAX_DEPTH)
        return or_none(stage, *known, lane);
    stage->depth++;
    Type natural = natural_lane(stage, step, lane);
    Row mask = natural == lane ? build_mask(stage, step, lane)
                               : tj_mask_resize(stage->simd, tj_mask_of(stage, id, natural), lane);
    stage->depth--;
    return *known = or_none(stage, mask, lane);
}

// NOLINTEND(misc-no-recursion)
