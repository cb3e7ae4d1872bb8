/* The llvm dialect's ops that move and reduce a vector's elements in registers. */
#include "read/vector/vector.h"

/* `[%position : T] attr-dict : vector` for the vector that is operand 0. */
static TypeRef parse_position(Reader *r, Operation *op)
{
    uint32_t position = op->operands.count;
    if (!tj_expect(r, '[') || !tj_parse_operand(r, op) ||
        !tj_resolve(r, op, position, tj_parse_colon_type(r)) || !tj_expect(r, ']') ||
        !tj_parse_attr_dict(r, op))
        return NULL;
    TypeRef type = tj_parse_colon_type(r);
    return type && tj_check_row(r, type) && tj_resolve(r, op, 0, type) ? type : NULL;
}

/* `%inserted, %into`, which the generic form has the other way round. */
static bool parse_reversed_pair(Reader *r, Operation *op)
{
    if (!tj_parse_operand(r, op) || !tj_expect(r, ',') || !tj_parse_operand(r, op))
        return false;
    Val inserted = op->operands.at[0];
    op->operands.at[0] = op->operands.at[1];
    op->operands.at[1] = inserted;
    return true;
}

static bool parse_extract_element(Reader *r, Operation *op)
{
    return tj_parse_operand(r, op) && parse_position(r, op);
}

static bool parse_insert_element(Reader *r, Operation *op)
{
    TypeRef type = parse_reversed_pair(r, op) ? parse_position(r, op) : NULL;
    return type && tj_resolve(r, op, 1, type->element);
}

/* The last operand, as a position in operand 0; 0 after an error. */
static Value find_position(Reader *r, const Operation *op)
{
    TypeRef type = op->operands.at[0].type;
    Val position = op->operands.at[op->operands.count - 1];
    if (!tj_check_row(r, type) || !tj_check_integer(r, position.type))
        return 0;
    return tj_clamp_position(r, tj_int_cast(r, position, r->i64, false).one, (int64_t)type->count);
}

static bool lower_extract_element(Reader *r, Operation *op)
{
    Val vector = op->operands.at[0];
    Value position = find_position(r, op);
    int64_t known;
    if (!position)
        return false;
    if (tj_is_const(r, position, &known))
        return tj_result(r, op, tj_get_lane(r, vector, (uint32_t)known));
    return tj_result(r, op, tj_get_spilled(r, vector.type, tj_spill(r, vector), position));
}

static bool lower_insert_element(Reader *r, Operation *op)
{
    Val vector = op->operands.at[0];
    Val element = op->operands.at[1];
    Value position = find_position(r, op);
    return position && tj_check_type(r, element.type, vector.type->element) &&
           tj_result(r, op, tj_set_lane_at(r, vector, position, element));
}

static bool parse_shuffle(Reader *r, Operation *op)
{
    return tj_parse_operands(r, op) && tj_add_attr(r, op, "mask", tj_parse_untyped_attr(r)) &&
           tj_parse_attr_dict(r, op) && tj_resolve_from(r, op, 0, tj_parse_colon_type(r)) &&
           (!tj_eat(r, ',') || tj_resolve(r, op, 1, tj_parse_type(r))); /* as MLIR 15 wrote it */
}

static bool parse_place(Reader *r, Operation *op)
{
    int64_t position;
    return tj_expect(r, '[') && tj_add_attr(r, op, "pos", r->at) && tj_parse_int(r, &position) &&
           tj_expect(r, ']') && tj_parse_attr_dict(r, op);
}

static bool find_place(Reader *r, const Operation *op, TypeRef piece, TypeRef whole, int64_t *first)
{
    if (!tj_check_row(r, piece) || !tj_check_row(r, whole) ||
        !tj_check_type(r, piece->element, whole->element) ||
        !tj_attr_int(r, tj_require_attr(r, op, "pos"), first))
        return false;
    return (*first >= 0 && (uint64_t)*first + piece->count <= whole->count) ||
           tj_op_error(r, "has a position outside %s", tj_type_text(r, whole));
}

static bool parse_insert_vector(Reader *r, Operation *op)
{
    return parse_reversed_pair(r, op) && parse_place(r, op) &&
           tj_resolve(r, op, 1, tj_parse_colon_type(r)) && tj_expect_word(r, "into") &&
           tj_resolve(r, op, 0, tj_parse_type(r));
}

static bool lower_insert_vector(Reader *r, Operation *op)
{
    const Val *args = op->operands.at;
    int64_t first;
    return find_place(r, op, args[1].type, args[0].type, &first) &&
           tj_result(r, op, tj_place_run(r, args[0], args[1], first));
}

static bool parse_extract_vector(Reader *r, Operation *op)
{
    return tj_parse_operand(r, op) && parse_place(r, op) &&
           tj_add_result_type(r, op, tj_parse_colon_type(r)) && tj_expect_word(r, "from") &&
           tj_resolve(r, op, 0, tj_parse_type(r));
}

static bool lower_extract_vector(Reader *r, Operation *op)
{
    TypeRef type = tj_result_type(r, op);
    int64_t first;
    return find_place(r, op, type, op->operands.at[0].type, &first) &&
           tj_result(r, op, tj_pick_run(r, type, op->operands.at[0], first));
}

static bool lower_deinterleave(Reader *r, Operation *op)
{
    Val source = op->operands.at[0];
    TypeRef type = tj_result_type(r, op);
    if (type->kind != TYPE_STRUCT || type->num_members != 2 ||
        type->members[0].type != type->members[1].type)
        return tj_op_error(r, "needs a result that is a struct of two like vectors");
    TypeRef half = type->members[0].type;
    if (!tj_check_doubled(r, half, source.type))
        return false;
    Val pair = tj_insert(r, tj_undef(r, type), 0, tj_deinterleave(r, half, source, 0));
    return tj_result(r, op, tj_insert(r, pair, 1, tj_deinterleave(r, half, source, 1)));
}

/* The row's code is a Combiner. Sums and products of floats have a start before the vector. */
static bool lower_reduce(Reader *r, Operation *op)
{
    const Val *start = op->operands.count == 2 ? op->operands.at : NULL;
    Val row = op->operands.at[op->operands.count - 1];
    if (!tj_check_row(r, row.type) || !tj_check_combiner(r, op->def->code, row.type->element) ||
        (start && !tj_check_type(r, start->type, row.type->element)))
        return false;
    bool may_reassociate = tj_fast_math(r, op) & FLOAT_REASSOCIATE;
    return tj_result(r, op, tj_reduce(r, op->def->code, start, row, may_reassociate));
}

static bool parse_lane_mask(Reader *r, Operation *op)
{
    return tj_parse_operands(r, op) && tj_parse_attr_dict(r, op) && tj_expect(r, ':') &&
           tj_parse_operand_types(r, op, 0) && tj_expect_word(r, "to") &&
           tj_add_result_type(r, op, tj_parse_type(r));
}

/* Element i is `base + i < limit`, without wrapping. */
static bool lower_lane_mask(Reader *r, Operation *op)
{
    TypeRef type = tj_result_type(r, op);
    Val base = op->operands.at[0];
    Val limit = op->operands.at[1];
    if (!tj_check_mask(r, type, type) || !tj_check_integer(r, base.type) ||
        !tj_check_type(r, limit.type, base.type))
        return false;
    Val count = tj_int_binary(r, INT_USUB_SAT, limit, base);
    if (count.type->bits < 64)
        count = tj_int_cast(r, count, r->i64, false);
    count = tj_int_binary(r, INT_UMIN, count, tj_int_const(r, count.type, (int64_t)type->count));
    return tj_result(r, op, tj_prefix_mask(r, type, tj_int_cast(r, count, r->i64, false).one));
}

#define REDUCE(name, num_operands, combiner)                                                       \
    {"llvm.intr.vector.reduce." name, tj_parse_functional, lower_reduce, num_operands, 0, combiner}

const OpDef tj_llvm_vector_ops[] = {
    {"llvm.extractelement", parse_extract_element, lower_extract_element, 2, 0, 0},
    {"llvm.insertelement", parse_insert_element, lower_insert_element, 3, 0, 0},
    {"llvm.shufflevector", parse_shuffle, tj_lower_shuffle, 2, 0, 0},
    {"llvm.intr.vector.insert", parse_insert_vector, lower_insert_vector, 2, 0, 0},
    {"llvm.intr.vector.extract", parse_extract_vector, lower_extract_vector, 1, 0, 0},
    {"llvm.intr.vector.interleave2", tj_parse_functional, tj_lower_interleave, 2, 0, 0},
    {"llvm.intr.vector.deinterleave2", tj_parse_functional, lower_deinterleave, 1, 0, 0},
    {"llvm.intr.stepvector", tj_parse_result_only, tj_lower_step, 0, 0, 0},
    {"llvm.intr.get.active.lane.mask", parse_lane_mask, lower_lane_mask, 2, 0, 0},
    REDUCE("add", 1, COMBINE_ADDI),
    REDUCE("mul", 1, COMBINE_MULI),
    REDUCE("and", 1, COMBINE_AND),
    REDUCE("or", 1, COMBINE_OR),
    REDUCE("xor", 1, COMBINE_XOR),
    REDUCE("smax", 1, COMBINE_MAXS),
    REDUCE("smin", 1, COMBINE_MINS),
    REDUCE("umax", 1, COMBINE_MAXU),
    REDUCE("umin", 1, COMBINE_MINU),
    REDUCE("fadd", 2, COMBINE_ADDF),
    REDUCE("fmul", 2, COMBINE_MULF),
    REDUCE("fmax", 1, COMBINE_MAXNUMF),
    REDUCE("fmin", 1, COMBINE_MINNUMF),
    REDUCE("fmaximum", 1, COMBINE_MAXIMUMF),
    REDUCE("fminimum", 1, COMBINE_MINIMUMF),
    {0},
};
