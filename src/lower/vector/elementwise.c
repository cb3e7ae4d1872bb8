/* Ops that treat each element alike, from any dialect. One with a SIMD template is applied part by
 * part; any other has its scalar lowering applied to each element, so all of them work. */
#include "lower/floats/floats.h"
#include "lower/flow.h"
#include "lower/vector/vector.h"

enum { MAX_OPERANDS = 8, MAX_RESULTS = 2, MAX_UNROLLED = 32 };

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

/* Whether every lane of 64 bits is known to fit in 32. */
static bool has_narrow_lanes(const Lowerer *l, Value part)
{
    uint8_t bytes[PART_BYTES];
    static const uint8_t zeros[4];
    SimdOrigin origin = tj_simd_origin(l, part);
    if (origin.code == SIMD_ZEXT_LOW || origin.code == SIMD_ZEXT_HIGH)
        return origin.lane == TY_I32;
    if (origin.code == SIMD_INT + INT_LSHR || origin.code == SIMD_LSHR_ALL)
        return origin.lane == TY_I64 && tj_simd_is_constant(l, origin.args[1], bytes) &&
               bytes[0] >= 32 && bytes[8] >= 32;
    return tj_simd_is_constant(l, origin.code == SIMD_INT + INT_AND ? origin.args[1] : part,
                               bytes) &&
           !memcmp(bytes + 4, zeros, 4) && !memcmp(bytes + 12, zeros, 4);
}

/* A cheaper template for these operands, or else `code`. */
static unsigned specialize(Lowerer *l, unsigned code, Type lane, const Value *args)
{
    if (code == SIMD_INT + INT_MUL && lane == TY_I64 && has_narrow_lanes(l, args[0]) &&
        has_narrow_lanes(l, args[1]))
        return SIMD_MUL_HALVES;
    if (code < SIMD_INT + INT_SHL || code > SIMD_INT + INT_ASHR)
        return code;
    unsigned uniform = SIMD_SHL_ALL + (code - SIMD_INT - INT_SHL);
    return tj_simd_is_splat(l, args[1], lane) && tj_simd_has(l, uniform, lane) ? uniform : code;
}

/* Fills `parts` if the library has a template for each. */
static bool map_parts(Lowerer *l, unsigned code, Type lane, TypedValues args, Value *parts)
{
    for (uint32_t i = 0; i < args.at[0].type->num_parts; i++) {
        Value inputs[3] = {0};
        for (uint32_t k = 0; k < args.count; k++)
            inputs[k] = tj_parts(&args.at[k])[i];
        unsigned chosen = specialize(l, code, lane, inputs);
        if (!tj_simd_has(l, chosen, lane))
            return false;
        parts[i] = tj_simd(l, chosen, lane, inputs);
    }
    return true;
}

static bool simd_arithmetic(Lowerer *l, unsigned code, Type lane, TypedValues args,
                            TypedValue *result)
{
    Value *parts = lane ? tj_new_typed(l, result, args.at[0].type) : NULL;
    return parts && map_parts(l, code, lane, args, parts);
}

static bool simd_int(Lowerer *l, IntOp code, TypedValues args, TypedValue *result)
{
    uint32_t count = code >= INT_FSHL ? 3 : code >= INT_ABS ? 1 : 2;
    if (!have_one_type(args, count) || !tj_is_integer(args.at[0].type->element))
        return false;
    Type lane = tj_exact_lane(args.at[0].type);
    if (code >= INT_AND && code <= INT_XOR && tj_lanes(args.at[0].type).type)
        lane = TY_I64;
    return simd_arithmetic(l, SIMD_INT + code, lane, args, result);
}

static bool simd_float(Lowerer *l, FloatOp code, TypedValues args, TypedValue *result)
{
    static const uint8_t counts[] = {
#define X(code, name, num_operands) num_operands,
        TJ_FLOAT_OPS(X)
#undef X
    };
    return have_one_type(args, counts[code]) &&
           simd_arithmetic(l, SIMD_FLOAT + code, tj_exact_lane(args.at[0].type), args, result);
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

/* The library has "greater" but not "less". */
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
    if (predicate < 0)
        return false;
    unsigned family = kind == OP_ICMP ? SIMD_ICMP : SIMD_FCMP;
    unsigned code = family + (unsigned)predicate;
    TypedValue swapped[] = {args.at[1], args.at[0]};
    if (!tj_simd_has(l, code, lane)) {
        code = family + tj_predicate_swapped(kind, (unsigned)predicate);
        args.at = swapped;
    }
    TypeRef mask = tj_type_like(l, type, l->i1);
    Value *parts = TJ_NEW(&l->local, Value, type->num_parts);
    if (!mask || !parts || !map_parts(l, code, lane, args, parts))
        return false;
    *result = tj_narrow_mask(l, mask, parts, type);
    return true;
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
    const Value *masks = tj_widen_mask(l, condition, type);
    Value *parts = masks ? tj_new_typed(l, result, type) : NULL;
    for (uint32_t i = 0; parts && i < type->num_parts; i++)
        parts[i] = tj_simd(l, SIMD_SELECT, TY_I64,
                           (Value[]){masks[i], tj_parts(&args.at[1])[i], tj_parts(&args.at[2])[i]});
    return parts != NULL;
}

static bool try_simd(Lowerer *l, const Operation *op, TypedValue *result)
{
    unsigned code = op->def->code;
    TypedValues args = tj_operands_from(op, 0);
    switch (tj_family(op->def)) {
    case FAMILY_INT: return simd_int(l, code, args, result);
    case FAMILY_FLOAT: return simd_float(l, code, args, result);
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

/* The op on scalars, which is lowered once for each element. */
typedef struct ScalarOp {
    Operation op;
    TypedValue operands[MAX_OPERANDS];
    TypeRef result_types[MAX_RESULTS];
    bool gives_pair; /* its one result is a struct, as from llvm.intr.sadd.with.overflow */
} ScalarOp;

static TypeRef element_of(TypeRef type)
{
    return is_vector(type) ? type->element : type;
}

static bool begin_scalar_op(Lowerer *l, const Operation *op, ScalarOp *scalar)
{
    scalar->op = *op;
    scalar->op.operands.at = scalar->operands;
    scalar->op.operands.capacity = op->operands.count;
    scalar->op.result_types.at = scalar->result_types;
    scalar->op.result_types.capacity = op->result_types.count;
    scalar->op.results.at = NULL;
    scalar->op.results.capacity = 0;
    for (uint32_t i = 0; i < op->operands.count; i++)
        scalar->operands[i] = op->operands.at[i];
    for (uint32_t i = 0; i < op->result_types.count; i++)
        scalar->result_types[i] = element_of(op->result_types.at[i]);
    TypeRef first = tj_result_type(l, op);
    scalar->gives_pair = first->kind == TYPE_STRUCT && first->num_members == 2;
    if (!scalar->gives_pair)
        return true;
    TypeRef members[] = {element_of(first->members[0].type), element_of(first->members[1].type)};
    scalar->result_types[0] = tj_type_struct(l, members, 2, false);
    return scalar->result_types[0] != NULL;
}

/* Returns how many results it gave, or 0 after an error. */
static uint32_t lower_scalar_op(Lowerer *l, ScalarOp *scalar, TypedValue *results)
{
    Operation *op = &scalar->op;
    op->results.count = 0;
    if (!op->def->lower(l, op) || tj_failed(l->diag))
        return 0;
    if (scalar->gives_pair && !tj_check_types(l, (TypedValues){op->results.at, op->results.count},
                                              scalar->result_types, 1, "results"))
        return 0;
    uint32_t count = scalar->gives_pair ? 2 : op->results.count;
    for (uint32_t k = 0; k < count && k < MAX_RESULTS; k++) {
        results[k] = scalar->gives_pair ? tj_extract(l, op->results.at[0], k) : op->results.at[k];
        TypeKind kind = results[k].type->kind;
        if (kind != TYPE_INTEGER && kind != TYPE_INDEX && kind != TYPE_FLOAT &&
            kind != TYPE_POINTER)
            count = 0;
    }
    if (count == 0 || count > MAX_RESULTS)
        return tj_op_error(l, "does not apply to vectors");
    return count;
}

static uint32_t map_unrolled(Lowerer *l, const Operation *op, ScalarOp *scalar, TypeRef shape,
                             TypedValue *results)
{
    size_t length = shape->count;
    TypedValue *elements = TJ_NEW(&l->local, TypedValue, MAX_RESULTS * length);
    uint32_t count = 0;
    for (uint32_t i = 0; elements && i < length; i++) {
        for (uint32_t k = 0; k < op->operands.count; k++)
            if (is_vector(op->operands.at[k].type))
                scalar->operands[k] = tj_get_lane(l, op->operands.at[k], i);
        if (!(count = lower_scalar_op(l, scalar, results)))
            return 0;
        for (uint32_t k = 0; k < count; k++)
            elements[k * length + i] = results[k];
    }
    for (uint32_t k = 0; k < count; k++) {
        TypeRef type = tj_type_like(l, shape, results[k].type);
        if (!type)
            return 0;
        results[k] = tj_vector_of(l, type, elements + k * length);
    }
    return count;
}

/* The same as a loop over copies in the frame, so that the code stays small. */
static uint32_t map_in_loop(Lowerer *l, const Operation *op, ScalarOp *scalar, TypeRef shape,
                            TypedValue *results)
{
    Value inputs[MAX_OPERANDS] = {0};
    for (uint32_t k = 0; k < op->operands.count; k++)
        if (is_vector(op->operands.at[k].type))
            inputs[k] = tj_spill(l, op->operands.at[k]);
    Lanes lanes = tj_lanes(shape);
    CountedLoop rows = tj_counting_loop(l, tj_i64(l, lanes.num_rows));
    CountedLoop columns = tj_counting_loop(l, tj_i64(l, lanes.row_length));
    TypedValues none = {0};
    if (!tj_begin_loop(l, &rows, none) || !tj_begin_loop(l, &columns, none))
        return 0;
    Value row = rows.params[0].one;
    Value column = columns.params[0].one;
    for (uint32_t k = 0; k < op->operands.count; k++) {
        TypeRef type = op->operands.at[k].type;
        if (is_vector(type))
            scalar->operands[k] =
                tj_get_spilled(l, type, tj_spilled_row(l, type, inputs[k], row), column);
    }
    uint32_t count = lower_scalar_op(l, scalar, results);
    TypeRef types[MAX_RESULTS];
    Value outputs[MAX_RESULTS];
    for (uint32_t k = 0; k < count; k++) {
        if (!(types[k] = tj_type_like(l, shape, results[k].type)))
            return 0;
        outputs[k] = tj_spill_memory(l, types[k]);
        tj_set_spilled(l, types[k], tj_spilled_row(l, types[k], outputs[k], row), column,
                       results[k]);
    }
    if (!tj_end_loop(l, &columns, &none) || !tj_end_loop(l, &rows, &none))
        return 0;
    for (uint32_t k = 0; k < count; k++)
        results[k] = tj_unspill(l, types[k], outputs[k]);
    return count;
}

static bool map_elements(Lowerer *l, Operation *op, TypeRef shape, bool unrolls)
{
    ScalarOp scalar;
    TypedValue results[MAX_RESULTS];
    if (op->operands.count > MAX_OPERANDS || op->result_types.count > MAX_RESULTS)
        return tj_decline(l);
    if (!begin_scalar_op(l, op, &scalar))
        return false;
    uint32_t count = (unrolls ? map_unrolled : map_in_loop)(l, op, &scalar, shape, results);
    if (!count || !scalar.gives_pair)
        return count && tj_results(l, op, (TypedValues){results, count});
    TypeRef pair = tj_result_type(l, op);
    return tj_check_type(l, results[0].type, pair->members[0].type) &&
           tj_check_type(l, results[1].type, pair->members[1].type) &&
           tj_result(l, op,
                     tj_insert(l, tj_insert(l, tj_undef(l, pair), 0, results[0]), 1, results[1]));
}

static uint64_t width_in_bits(TypeRef type)
{
    return is_vector(type) ? type->count * type->element->bits : type->bits;
}

static bool lower_bitcast(Lowerer *l, Operation *op)
{
    TypeRef from = op->operands.at[0].type;
    TypeRef to = tj_result_type(l, op);
    if (width_in_bits(from) != width_in_bits(to) ||
        ((from->rank > 1 || to->rank > 1) && !tj_same_shape(from, to)))
        return tj_op_error(l, "cannot cast the bits of %s to %s", tj_type_text(l, from),
                           tj_type_text(l, to));
    return tj_result(l, op, tj_bitcast_vector(l, op->operands.at[0], to));
}

/* The shape that all the op's vectors must share; NULL after an error. */
static TypeRef common_shape(Lowerer *l, const Operation *op)
{
    TypeRef shape = NULL;
    for (uint32_t i = 0; i < op->operands.count + op->result_types.count; i++) {
        TypeRef type = i < op->operands.count ? op->operands.at[i].type
                                              : op->result_types.at[i - op->operands.count];
        if (!is_vector(type))
            continue;
        if (shape && !tj_same_shape(shape, type)) {
            tj_op_error(l, "needs vectors of one shape, not %s and %s", tj_type_text(l, shape),
                        tj_type_text(l, type));
            return NULL;
        }
        shape = type;
    }
    return shape;
}

bool tj_lower_elementwise(Lowerer *l, Operation *op)
{
    if (tj_family(op->def) == FAMILY_CAST && op->def->code == CAST_BITS)
        return lower_bitcast(l, op);
    TypeRef shape = common_shape(l, op);
    if (!shape)
        return false;
    /* Element by element, the scalar layer folds constants. */
    bool is_constant = true;
    for (uint32_t i = 0; is_constant && i < op->operands.count; i++)
        is_constant = tj_is_constant_vector(l, op->operands.at[i]);
    bool unrolls = shape->count <= MAX_UNROLLED;
    if (!(is_constant && unrolls) && tj_has_formula(l, op))
        return tj_lower_by_formula(l, op);
    TypedValue result;
    if (!(is_constant && unrolls) && try_simd(l, op, &result))
        return tj_result(l, op, result);
    return !tj_failed(l->diag) && map_elements(l, op, shape, unrolls);
}

TypedValue tj_apply_row(Lowerer *l, const OpDef *row, TypeRef type, TypedValues args)
{
    OpDef def = {.name = "", .lower = row->lower, .traits = tj_family(row), .code = row->code};
    TypedValue operands[MAX_OPERANDS];
    TypedValue result;
    memcpy(operands, args.at, args.count * sizeof *operands);
    Operation op = {.def = &def,
                    .start = l->op->start,
                    .operands = {operands, args.count, args.count},
                    .result_types = {&type, 1, 1},
                    .results = {&result, 0, 1}};
    bool ok = is_vector(type) ? tj_lower_elementwise(l, &op) : def.lower(l, &op);
    return ok && tj_check_type(l, result.type, type) ? result : tj_undef(l, type);
}

TypedValue tj_apply(Lowerer *l, Family family, unsigned code, TypeRef type, TypedValues args)
{
    OpDef row = {.traits = family, .code = (uint16_t)code};
    row.lower = family == FAMILY_INT      ? tj_lower_int
                : family == FAMILY_FLOAT  ? tj_lower_float
                : family == FAMILY_CAST   ? tj_lower_cast
                : family == FAMILY_SELECT ? tj_lower_select
                                          : tj_lower_fmuladd;
    return tj_apply_row(l, &row, type, args);
}

TypedValue tj_apply_int(Lowerer *l, IntOp code, TypedValue a, TypedValue b)
{
    return tj_apply(l, FAMILY_INT, code, a.type, (TypedValues){(TypedValue[]){a, b}, 2});
}

TypedValue tj_apply_select(Lowerer *l, TypedValue mask, TypedValue if_true, TypedValue if_false)
{
    return tj_apply(l, FAMILY_SELECT, 0, if_true.type,
                    (TypedValues){(TypedValue[]){mask, if_true, if_false}, 3});
}

TypedValue tj_apply_combiner(Lowerer *l, Combiner combiner, TypedValue a, TypedValue b)
{
    CombinerInfo info = tj_combiners[combiner];
    return tj_apply(l, info.is_float ? FAMILY_FLOAT : FAMILY_INT, info.code, a.type,
                    (TypedValues){(TypedValue[]){a, b}, 2});
}

TypedValue tj_multiply_add(Lowerer *l, TypedValue a, TypedValue b, TypedValue addend)
{
    return tj_apply(l, FAMILY_MULTIPLY_ADD, 0, a.type,
                    (TypedValues){(TypedValue[]){a, b, addend}, 3});
}
