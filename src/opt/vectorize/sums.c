/* Keeps a reduction's partial results in lanes, a row for each copy of the body, and joins them
 * afterwards. Conditions are kept as lanes of all ones or all zeros. */
#include "opt/vectorize/stage.h"

static const Param *param_at(const Stage *stage, uint32_t index)
{
    return &stage->plan->params[index];
}

static Type type_of_param(const Stage *stage, const Param *param)
{
    return stage->plan->steps[param->step].type;
}

static Type term_lane(const Param *param)
{
    return param->fold == SIMD_DISTANCES ? TY_I8 : TY_I16;
}

/* In a row that does not fill its register, the lanes past the end would be added in too. */
static bool is_folded(Stage *stage, const Param *param)
{
    Row terms = no_row(stage, term_lane(param));
    return param->fold && terms.length * tj_type_bytes(terms.lane) >= BLOCK_BYTES &&
           tj_simd_has(stage->simd, param->fold, terms.lane, tj_row_register(stage->simd, terms));
}

static Row shape_of(Stage *stage, const Param *param)
{
    Type type = type_of_param(stage, param);
    if (!is_folded(stage, param))
        return no_row(stage, type == TY_I1 ? condition_lane(stage->plan) : type);
    return param->fold == SIMD_DISTANCES ? (Row){NULL, TY_I64, stage->shape.lanes / 8}
                                         : (Row){NULL, type, stage->shape.lanes / 2};
}

/* What changes no result, or 0 if the op may meet its start any number of times. */
static Value identity_of(Graph *graph, unsigned code, Type type)
{
    switch (code) {
    case SIMD_ADD:
    case SIMD_XOR: return tj_graph_const(graph, type, 0);
    case SIMD_MUL: return tj_graph_const(graph, type, 1);
    case SIMD_ADDF: /* -0 */
        return tj_graph_const(graph, type, type == TY_F32 ? INT32_MIN : INT64_MIN);
    case SIMD_MULF:
        return tj_graph_const(graph, type, type == TY_F32 ? 0x3F800000 : 0x3FF0000000000000);
    default: return 0;
    }
}

void tj_begin_sum(Stage *stage, uint32_t index, Value start)
{
    const Param *param = param_at(stage, index);
    Row shape = shape_of(stage, param);
    Value lane = identity_of(stage->graph, param->code, shape.lane);
    if (!lane && type_of_param(stage, param) == TY_I1)
        lane = tj_put_unary(stage->graph, OP_SEXT, shape.lane,
                            tj_put_unary(stage->graph, OP_TRUNC, TY_I1, start));
    lane = lane ? lane : start;
    Row row = tj_row_splat(stage->simd, shape.lane, lane, shape.length);
    for (unsigned copy = 0; copy < stage->shape.copies; copy++)
        tj_begin_carrying(stage, &stage->sums[index][copy], row);
}

void tj_enter_sum(Stage *stage, uint32_t index)
{
    const Param *param = param_at(stage, index);
    Row sum = stage->sums[index][stage->copy].row;
    if (!is_folded(stage, param))
        stage->rows[param->step][size_index(sum.lane)] =
            type_of_param(stage, param) == TY_I1 ? tj_mask_from_ones(stage->simd, sum) : sum;
}

static Row splat_number(Stage *stage, Type lane, int64_t number)
{
    return tj_stage_splat(stage, lane, tj_graph_const(stage->graph, lane, number));
}

static Row where_active(Stage *stage, Row row, Row otherwise)
{
    return stage->shape.is_masked
               ? tj_row_select(stage->simd, tj_stage_active(stage, 0, mask_lane(row.lane)), row,
                               otherwise)
               : row;
}

static Row folded_terms(Stage *stage, const Param *param, Type sum_lane)
{
    Type lane = term_lane(param);
    bool is_product = param->fold == SIMD_MADD;
    Row inputs[2];
    for (unsigned k = 0; k < 2; k++)
        inputs[k] = param->terms[k] ? where_active(stage, tj_row_of(stage, param->terms[k], lane),
                                                   splat_number(stage, lane, 0))
                                    : splat_number(stage, lane, is_product);
    Row row = tj_row_apply(stage, param->fold, inputs, 2);
    if (!is_product)
        return (Row){row.parts, TY_I64, row.length / 8};
    return tj_row_convert(stage->simd, (Row){row.parts, TY_I32, row.length / 2}, sum_lane, true);
}

void tj_advance_sum(Stage *stage, uint32_t index)
{
    const Param *param = param_at(stage, index);
    Row *sum = &stage->sums[index][stage->copy].row;
    if (is_folded(stage, param))
        *sum = apply_to_pair(stage, SIMD_ADD, *sum, folded_terms(stage, param, sum->lane));
    else if (type_of_param(stage, param) == TY_I1)
        *sum = where_active(
            stage, tj_mask_to_ones(stage->simd, tj_mask_of(stage, param->next, sum->lane)), *sum);
    else
        *sum = where_active(stage, tj_row_of(stage, param->next, sum->lane), *sum);
}

static Value join_lanes(Stage *stage, unsigned code, Row *rows)
{
    Simd *s = stage->simd;
    for (unsigned half = stage->shape.copies / 2; half; half /= 2)
        for (unsigned i = 0; i < half; i++)
            rows[i] = apply_to_pair(stage, code, rows[i], rows[i + half]);
    Row row = rows[0];
    while (row.parts && row.length > 1) {
        Row low = tj_row_half(s, row, false);
        row = apply_to_pair(stage, code, low, tj_row_half(s, row, true));
    }
    stage->is_stuck |= !row.parts;
    return row.parts ? tj_row_extract(s, row, 0) : 0;
}

Value tj_end_sum(Stage *stage, uint32_t index, Value start)
{
    static const uint8_t with_start[NUM_SIMD_OPS] = {[SIMD_ADD] = OP_ADD,   [SIMD_XOR] = OP_XOR,
                                                     [SIMD_MUL] = OP_MUL,   [SIMD_ADDF] = OP_FADD,
                                                     [SIMD_MULF] = OP_FMUL, [SIMD_SELECT] = OP_XOR};
    Graph *graph = stage->graph;
    unsigned code = param_at(stage, index)->code;
    Row rows[MAX_COPIES] = {0};
    /* A flag's lane has its start or one other value, so all that differ do so in the same bits. */
    for (unsigned copy = 0; copy < stage->shape.copies; copy++) {
        Row row = stage->sums[index][copy].row;
        rows[copy] = code == SIMD_SELECT ? apply_to_pair(stage, SIMD_XOR, row,
                                                         tj_stage_splat(stage, row.lane, start))
                                         : row;
    }
    Value result = join_lanes(stage, code == SIMD_SELECT ? SIMD_OR : code, rows);
    if (!result)
        return 0;
    Type type = type_of_param(stage, param_at(stage, index));
    if (tj_type_is_int(type))
        result = tj_put_unary(graph, OP_ZEXT, type_of(graph, start),
                              tj_put_unary(graph, OP_TRUNC, type, result));
    return with_start[code] ? tj_put_binary(graph, with_start[code], start, result) : result;
}
