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

bool tj_has_vector_operand(const Operation *op)
{
    for (uint32_t i = 0; i < op->operands.count; i++)
        if (is_vector(op->operands.at[i].type))
            return true;
    return false;
}

bool tj_lower_each_element(Lowerer *l, Operation *op)
{
    TypeRef shape = common_shape(l, op);
    return shape && map_elements(l, op, shape, shape->count <= MAX_UNROLLED);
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
    if (!(is_constant && unrolls) && tj_lower_packed(l, op, &result))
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
