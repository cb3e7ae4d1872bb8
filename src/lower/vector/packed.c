/* Elementwise ops that the CPU can do on whole registers. */
#include "lower/floats/floats.h"
#include "lower/vector/vector.h"

static const uint8_t int_ops[INT_FSHR + 1] = {
    [INT_ADD] = SIMD_ADD,
    [INT_SUB] = SIMD_SUB,
    [INT_MUL] = SIMD_MUL,
    [INT_AND] = SIMD_AND,
    [INT_OR] = SIMD_OR,
    [INT_XOR] = SIMD_XOR,
    [INT_SHL] = SIMD_SHL,
    [INT_LSHR] = SIMD_LSHR,
    [INT_ASHR] = SIMD_ASHR,
    [INT_SMULH] = SIMD_SMULH,
    [INT_UMULH] = SIMD_UMULH,
    [INT_SMIN] = SIMD_SMIN,
    [INT_SMAX] = SIMD_SMAX,
    [INT_UMIN] = SIMD_UMIN,
    [INT_UMAX] = SIMD_UMAX,
    [INT_SADD_SAT] = SIMD_SADD_SAT,
    [INT_UADD_SAT] = SIMD_UADD_SAT,
    [INT_SSUB_SAT] = SIMD_SSUB_SAT,
    [INT_USUB_SAT] = SIMD_USUB_SAT,
    [INT_ABS] = SIMD_ABS,
    [INT_CTPOP] = SIMD_CTPOP,
    [INT_CTLZ] = SIMD_CTLZ,
    [INT_CTTZ] = SIMD_CTTZ,
    [INT_BSWAP] = SIMD_BSWAP,
    [INT_BITREVERSE] = SIMD_BITREVERSE,
    [INT_SDIV] = SIMD_SDIV,
    [INT_UDIV] = SIMD_UDIV,
    [INT_SREM] = SIMD_SREM,
    [INT_UREM] = SIMD_UREM,
    [INT_FSHL] = SIMD_FSHL,
    [INT_FSHR] = SIMD_FSHR,
};

static const uint8_t float_ops[NUM_FLOAT_OPS] = {
    [FP_ADD] = SIMD_ADDF,
    [FP_SUB] = SIMD_SUBF,
    [FP_MUL] = SIMD_MULF,
    [FP_DIV] = SIMD_DIVF,
    [FP_NEG] = SIMD_NEGF,
    [FP_ABS] = SIMD_ABSF,
    [FP_COPYSIGN] = SIMD_COPYSIGN,
    [FP_FMA] = SIMD_FMA,
    [FP_MINIMUM] = SIMD_MINIMUMF,
    [FP_MAXIMUM] = SIMD_MAXIMUMF,
    [FP_MINNUM] = SIMD_MINNUMF,
    [FP_MAXNUM] = SIMD_MAXNUMF,
    [FP_SQRT] = SIMD_SQRT,
    [FP_RSQRT] = SIMD_RSQRT,
    [FP_CEIL] = SIMD_CEIL,
    [FP_FLOOR] = SIMD_FLOOR,
    [FP_TRUNC] = SIMD_TRUNC,
    [FP_ROUND] = SIMD_ROUND,
    [FP_ROUNDEVEN] = SIMD_ROUNDEVEN,
    [FP_RINT] = SIMD_RINT,
    [FP_NEARBYINT] = SIMD_NEARBYINT,
};

static bool is_vector(TypeRef type)
{
    return type->kind == TYPE_VECTOR;
}

static bool have_one_type(TypedValues args, uint32_t count)
{
    for (uint32_t i = 0; i < args.count; i++)
        if (args.at[i].type != args.at[0].type)
            return false;
    return args.count == count && is_vector(args.at[0].type);
}

static bool simd_arithmetic(Lowerer *l, unsigned code, Type lane, TypedValues args,
                            TypedValue *result)
{
    Value *parts = code && lane ? tj_new_typed(l, result, args.at[0].type) : NULL;
    for (uint32_t i = 0; parts && i < result->type->num_parts; i++) {
        Value inputs[3] = {0};
        for (uint32_t k = 0; k < args.count; k++)
            inputs[k] = tj_parts(&args.at[k])[i];
        if (!(parts[i] = tj_simd_lanewise(tj_simd_of(l), code, lane, inputs)))
            return false;
    }
    return parts != NULL;
}

static bool simd_int(Lowerer *l, IntOp code, TypedValues args, TypedValue *result)
{
    uint32_t count = code >= INT_FSHL ? 3 : code >= INT_ABS ? 1 : 2;
    if (!have_one_type(args, count) || !tj_is_integer(args.at[0].type->element))
        return false;
    TypeRef type = args.at[0].type;
    bool is_bitwise = code >= INT_AND && code <= INT_XOR;
    Type lane = is_bitwise ? tj_lanes(type).type : tj_exact_lane(type);
    if (lane && type->element->bits == 1 && tj_combine_masks(l, int_ops[code], args.at, result))
        return true;
    return simd_arithmetic(l, int_ops[code], lane, args, result);
}

bool tj_has_half_arithmetic(Lowerer *l, FloatOp code, TypeRef vector)
{
    TypeRef element = vector->element;
    return element->kind == TYPE_FLOAT && element->format == FLOAT_F16 &&
           float_ops[code] >= SIMD_ADDF && float_ops[code] <= SIMD_DIVF && tj_lanes(vector).type &&
           tj_simd_has(tj_simd_of(l), float_ops[code], TY_I16, tj_lanes(vector).reg);
}

static bool simd_halves(Lowerer *l, unsigned code, TypedValues args, TypedValue *result)
{
    TypeRef type = args.at[0].type;
    Value *parts = tj_new_typed(l, result, type);
    for (uint32_t i = 0; parts && i < type->num_parts; i++)
        parts[i] = tj_simd(tj_simd_of(l), code, TY_I16, tj_lanes(type).reg,
                           (Value[]){tj_parts(&args.at[0])[i], tj_parts(&args.at[1])[i]});
    return parts != NULL;
}

static bool simd_float(Lowerer *l, FloatOp code, TypedValues args, TypedValue *result)
{
    static const uint8_t counts[] = {
#define X(code, name, num_operands) num_operands,
        TJ_FLOAT_OPS(X)
#undef X
    };
    if (!have_one_type(args, counts[code]))
        return false;
    return tj_has_half_arithmetic(l, code, args.at[0].type)
               ? simd_halves(l, float_ops[code], args, result)
               : simd_arithmetic(l, float_ops[code], tj_exact_lane(args.at[0].type), args, result);
}

/* Which zero they give is open, so with no NaN to pass over they are a compare and a select. */
static bool simd_extreme(Lowerer *l, const Operation *op, TypedValues args, TypedValue *result)
{
    unsigned code = op->def->code;
    return (code == FP_MAXNUM || code == FP_MINNUM) && have_one_type(args, 2) &&
           tj_liberties(l, op) & MAY_IGNORE_NANS &&
           simd_arithmetic(l, code == FP_MAXNUM ? SIMD_GREATER : SIMD_LESSER,
                           tj_exact_lane(args.at[0].type), args, result);
}

static bool simd_multiply_add(Lowerer *l, TypedValues args, TypedValue *result)
{
    if (tj_fuses_multiply_add(l))
        return simd_float(l, FP_FMA, args, result);
    TypedValue sum[2];
    if (!have_one_type(args, 3) || !simd_float(l, FP_MUL, (TypedValues){args.at, 2}, &sum[0]))
        return false;
    sum[1] = args.at[2];
    return simd_float(l, FP_ADD, (TypedValues){sum, 2}, result);
}

static bool simd_compare(Lowerer *l, const Operation *op, Opcode kind, TypedValue *result)
{
    TypedValues args = tj_operands_from(op, 0);
    if (!have_one_type(args, 2))
        return false;
    TypeRef type = args.at[0].type;
    Type lane = tj_exact_lane(type);
    if (!lane || tj_type_is_int(lane) != (kind == OP_ICMP))
        return false;
    int predicate = tj_attr_enum(l, tj_require_attr(l, op, "predicate"),
                                 kind == OP_ICMP ? "eq ne slt sle sgt sge ult ule ugt uge"
                                                 : "false oeq ogt oge olt ole one ord ueq ugt uge "
                                                   "ult ule une uno true");
    TypeRef mask = predicate < 0 ? NULL : tj_type_like(l, type, l->i1);
    Value *parts = mask ? tj_new_typed(l, result, mask) : NULL;
    for (uint32_t i = 0, count = tj_lanes(type).num_rows; parts && i < count; i++) {
        Row row = tj_mask_compare(tj_simd_of(l), kind, (unsigned)predicate,
                                  tj_packed_row(&args.at[0], i), tj_packed_row(&args.at[1], i));
        if (!row.lane)
            return false;
        tj_put_mask(l, parts, i, row);
    }
    return parts != NULL;
}

static bool simd_select(Lowerer *l, TypedValues args, TypedValue *result)
{
    if (args.count != 3 || !have_one_type((TypedValues){args.at + 1, 2}, 2))
        return false;
    TypedValue condition = args.at[0];
    TypeRef type = args.at[1].type;
    if (condition.type == l->i1) {
        *result = tj_select(l, condition.one, args.at[1], args.at[2]);
        return true;
    }
    if (!is_vector(condition.type) || condition.type->element != l->i1 || !tj_lanes(type).type)
        return false;
    Lanes lanes = tj_lanes(type);
    Value *parts = tj_new_typed(l, result, type);
    for (uint32_t i = 0; parts && i < lanes.num_rows; i++)
        tj_put_packed_row(l, parts, i,
                          tj_row_select(tj_simd_of(l), tj_mask_of_row(l, &condition, i, lanes.type),
                                        tj_packed_row(&args.at[1], i),
                                        tj_packed_row(&args.at[2], i)));
    return parts != NULL;
}

bool tj_lower_packed(Lowerer *l, const Operation *op, TypedValue *result)
{
    unsigned code = op->def->code;
    TypedValues args = tj_operands_from(op, 0);
    switch (tj_family(op->def)) {
    case FAMILY_INT: return simd_int(l, code, args, result);
    case FAMILY_FLOAT:
        return simd_extreme(l, op, args, result) || simd_float(l, code, args, result);
    case FAMILY_INT_COMPARE: return simd_compare(l, op, OP_ICMP, result);
    case FAMILY_FLOAT_COMPARE: return simd_compare(l, op, OP_FCMP, result);
    case FAMILY_SELECT: return simd_select(l, args, result);
    case FAMILY_CAST:
        return have_one_type(args, 1) && is_vector(tj_result_type(l, op)) &&
               !tj_find_attr(op, "roundingmode") &&
               tj_simd_cast(l, code, args.at[0], tj_result_type(l, op), result);
    case FAMILY_MULTIPLY_ADD: return simd_multiply_add(l, args, result);
    default: return false;
    }
}
