/* The llvm dialect's ops that move and reduce a vector's elements in registers. */
#include "lower/vector/vector.h"
#include "dialects/dialect.h"

/* `[%position : T] attr-dict : vector` for the vector that is operand 0. */
static TypeRef parse_position(Parser *p, Operation *op)
{
    uint32_t position = op->operands.count;
    if (!tj_expect(p, '[') || !tj_parse_operand(p, op) ||
        !tj_resolve(p, op, position, tj_parse_colon_type(p)) || !tj_expect(p, ']') ||
        !tj_parse_attr_dict(p, op))
        return NULL;
    TypeRef type = tj_parse_colon_type(p);
    return type && tj_check_row(p->l, type) && tj_resolve(p, op, 0, type) ? type : NULL;
}

/* `%inserted, %into`, which the generic form has the other way round. */
static bool parse_reversed_pair(Parser *p, Operation *op)
{
    if (!tj_parse_operand(p, op) || !tj_expect(p, ',') || !tj_parse_operand(p, op))
        return false;
    TypedValue inserted = op->operands.at[0];
    op->operands.at[0] = op->operands.at[1];
    op->operands.at[1] = inserted;
    return true;
}

static bool parse_extract_element(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && parse_position(p, op);
}

static bool parse_insert_element(Parser *p, Operation *op)
{
    TypeRef type = parse_reversed_pair(p, op) ? parse_position(p, op) : NULL;
    return type && tj_resolve(p, op, 1, type->element);
}

/* The last operand, as a position in operand 0; 0 after an error. */
static Value find_position(Lowerer *l, const Operation *op)
{
    TypeRef type = op->operands.at[0].type;
    TypedValue position = op->operands.at[op->operands.count - 1];
    if (!tj_check_row(l, type) || !tj_check_integer(l, position.type))
        return 0;
    return tj_clamp_position(l, tj_int_cast(l, position, l->i64, false).one, (int64_t)type->count);
}

static bool lower_extract_element(Lowerer *l, Operation *op)
{
    TypedValue vector = op->operands.at[0];
    Value position = find_position(l, op);
    int64_t known;
    if (!position)
        return false;
    if (tj_is_const(l, position, &known))
        return tj_result(l, op, tj_get_lane(l, vector, (uint32_t)known));
    return tj_result(l, op, tj_get_spilled(l, vector.type, tj_spill(l, vector), position));
}

static bool lower_insert_element(Lowerer *l, Operation *op)
{
    TypedValue vector = op->operands.at[0];
    TypedValue element = op->operands.at[1];
    Value position = find_position(l, op);
    return position && tj_check_type(l, element.type, vector.type->element) &&
           tj_result(l, op, tj_set_lane_at(l, vector, position, element));
}

static bool parse_shuffle(Parser *p, Operation *op)
{
    return tj_parse_operands(p, op) && tj_add_attr(p->l, op, "mask", tj_parse_untyped_attr(p)) &&
           tj_parse_attr_dict(p, op) && tj_resolve_from(p, op, 0, tj_parse_colon_type(p)) &&
           (!tj_eat(p, ',') || tj_resolve(p, op, 1, tj_parse_type(p))); /* as MLIR 15 wrote it */
}

static bool parse_place(Parser *p, Operation *op)
{
    int64_t position;
    return tj_expect(p, '[') && tj_add_attr(p->l, op, "pos", tj_attr_here(p)) &&
           tj_parse_int(p, &position) && tj_expect(p, ']') && tj_parse_attr_dict(p, op);
}

static bool find_place(Lowerer *l, const Operation *op, TypeRef piece, TypeRef whole,
                       int64_t *first)
{
    if (!tj_check_row(l, piece) || !tj_check_row(l, whole) ||
        !tj_check_type(l, piece->element, whole->element) ||
        !tj_attr_int(l, tj_require_attr(l, op, "pos"), first))
        return false;
    return (*first >= 0 && (uint64_t)*first + piece->count <= whole->count) ||
           tj_op_error(l, "has a position outside %s", tj_type_text(l, whole));
}

static bool parse_insert_vector(Parser *p, Operation *op)
{
    return parse_reversed_pair(p, op) && parse_place(p, op) &&
           tj_resolve(p, op, 1, tj_parse_colon_type(p)) && tj_expect_word(p, "into") &&
           tj_resolve(p, op, 0, tj_parse_type(p));
}

static bool lower_insert_vector(Lowerer *l, Operation *op)
{
    const TypedValue *args = op->operands.at;
    int64_t first;
    return find_place(l, op, args[1].type, args[0].type, &first) &&
           tj_result(l, op, tj_place_run(l, args[0], args[1], first));
}

static bool parse_extract_vector(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && parse_place(p, op) &&
           tj_add_result_type(p->l, op, tj_parse_colon_type(p)) && tj_expect_word(p, "from") &&
           tj_resolve(p, op, 0, tj_parse_type(p));
}

static bool lower_extract_vector(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    int64_t first;
    return find_place(l, op, type, op->operands.at[0].type, &first) &&
           tj_result(l, op, tj_pick_run(l, type, op->operands.at[0], first));
}

static bool lower_deinterleave(Lowerer *l, Operation *op)
{
    TypedValue source = op->operands.at[0];
    TypeRef type = tj_result_type(l, op);
    if (type->kind != TYPE_STRUCT || type->num_members != 2 ||
        type->members[0].type != type->members[1].type)
        return tj_op_error(l, "needs a result that is a struct of two like vectors");
    TypeRef half = type->members[0].type;
    if (!tj_check_doubled(l, half, source.type))
        return false;
    TypedValue pair = tj_insert(l, tj_undef(l, type), 0, tj_deinterleave(l, half, source, 0));
    return tj_result(l, op, tj_insert(l, pair, 1, tj_deinterleave(l, half, source, 1)));
}

/* The row's code is a Combiner. Sums and products of floats have a start before the vector. */
static bool lower_reduce(Lowerer *l, Operation *op)
{
    const TypedValue *start = op->operands.count == 2 ? op->operands.at : NULL;
    TypedValue row = op->operands.at[op->operands.count - 1];
    if (!tj_check_row(l, row.type) || !tj_check_combiner(l, op->def->code, row.type->element) ||
        (start && !tj_check_type(l, start->type, row.type->element)))
        return false;
    return tj_result(l, op, tj_reduce(l, op->def->code, start, row, tj_reduction_flags(l, op)));
}

static bool parse_lane_mask(Parser *p, Operation *op)
{
    return tj_parse_operands(p, op) && tj_parse_attr_dict(p, op) && tj_expect(p, ':') &&
           tj_parse_operand_types(p, op, 0) && tj_expect_word(p, "to") &&
           tj_add_result_type(p->l, op, tj_parse_type(p));
}

/* Element i is `base + i < limit`, without wrapping. */
static bool lower_lane_mask(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    TypedValue base = op->operands.at[0];
    TypedValue limit = op->operands.at[1];
    if (!tj_check_mask(l, type, type) || !tj_check_integer(l, base.type) ||
        !tj_check_type(l, limit.type, base.type))
        return false;
    TypedValue count = tj_int_binary(l, INT_USUB_SAT, limit, base);
    if (count.type->bits < 64)
        count = tj_int_cast(l, count, l->i64, false);
    count = tj_int_binary(l, INT_UMIN, count, tj_int_const(l, count.type, (int64_t)type->count));
    return tj_result(l, op, tj_prefix_mask(l, type, tj_int_cast(l, count, l->i64, false).one));
}

#define REDUCE(name, num_operands, combiner)                                                       \
    {"llvm.intr.vector.reduce." name,                                                              \
     tj_parse_functional,                                                                          \
     lower_reduce,                                                                                 \
     num_operands,                                                                                 \
     TRAIT_LLVM,                                                                                   \
     combiner}

const OpDef tj_llvm_vector_ops[] = {
    {"llvm.extractelement", parse_extract_element, lower_extract_element, 2, TRAIT_LLVM, 0},
    {"llvm.insertelement", parse_insert_element, lower_insert_element, 3, TRAIT_LLVM, 0},
    {"llvm.shufflevector", parse_shuffle, tj_lower_shuffle, 2, TRAIT_LLVM, 0},
    {"llvm.intr.vector.insert", parse_insert_vector, lower_insert_vector, 2, TRAIT_LLVM, 0},
    {"llvm.intr.vector.extract", parse_extract_vector, lower_extract_vector, 1, TRAIT_LLVM, 0},
    {"llvm.intr.vector.interleave2", tj_parse_functional, tj_lower_interleave, 2, TRAIT_LLVM, 0},
    {"llvm.intr.vector.deinterleave2", tj_parse_functional, lower_deinterleave, 1, TRAIT_LLVM, 0},
    {"llvm.intr.stepvector", tj_parse_result_only, tj_lower_step, 0, TRAIT_LLVM, 0},
    {"llvm.intr.get.active.lane.mask", parse_lane_mask, lower_lane_mask, 2, TRAIT_LLVM, 0},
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
