/* The sequential ops of the scf dialect. */
#include "read/loops/flow.h"

static const char yield[] = "scf.yield";

static bool parse_for(Reader *r, Operation *op)
{
    if (tj_eat_word(r, "unsigned") && !tj_add_attr(r, op, "unsignedCmp", tj_unit_attr))
        return false;
    if (!tj_parse_region_arg(r, op, false) || !tj_expect(r, '=') || !tj_parse_operand(r, op) ||
        !tj_expect_word(r, "to") || !tj_parse_operand(r, op) || !tj_expect_word(r, "step") ||
        !tj_parse_operand(r, op) || !tj_parse_iter_args(r, op))
        return false;
    TypeRef type = tj_eat(r, ':') ? tj_parse_type(r) : r->index;
    return tj_resolve(r, op, 0, type) && tj_resolve(r, op, 1, type) && tj_resolve(r, op, 2, type) &&
           tj_parse_last_region(r, op);
}

static bool lower_for(Reader *r, Operation *op)
{
    if (!tj_require_operands(r, op, 3))
        return false;
    const Val *bounds = op->operands.at;
    TypeRef type = bounds[0].type;
    if (!tj_is_integer(type) || type->signedness != SIGNLESS || bounds[1].type != type ||
        bounds[2].type != type)
        return tj_op_error(r, "needs bounds and a step of one integer type");
    Loop loop = {.lower = bounds[0],
                 .upper = bounds[1],
                 .step = bounds[2],
                 .is_unsigned = tj_find_attr(op, "unsignedCmp") != NULL};
    return tj_lower_loop(r, op, &loop, tj_operands_from(op, 3), yield);
}

static bool parse_if(Reader *r, Operation *op)
{
    return tj_parse_operand(r, op) && tj_resolve(r, op, 0, r->i1) && tj_parse_choice(r, op);
}

static bool check_condition(Reader *r, const Operation *op)
{
    return tj_require_operands(r, op, 1) &&
           tj_check_types(r, (Vals){op->operands.at, 1}, &r->i1, 1, "conditions");
}

static bool lower_if(Reader *r, Operation *op)
{
    return check_condition(r, op) && tj_lower_choice(r, op, op->operands.at[0].one, yield);
}

static bool parse_while(Reader *r, Operation *op)
{
    return (*r->at != '(' || tj_parse_assignments(r, op)) && tj_expect(r, ':') &&
           tj_parse_function_type(r, op, 0) && tj_parse_region(r, op) && tj_expect_word(r, "do") &&
           tj_parse_region(r, op) && tj_parse_attr_dict_with_keyword(r, op);
}

static bool lower_while(Reader *r, Operation *op)
{
    Builder *b = &r->builder;
    uint32_t count = op->operands.count;
    Val *params = TJ_NEW(&r->local, Val, count);
    TypeRef *types = TJ_NEW(&r->local, TypeRef, count);
    if (!params || !types)
        return false;
    for (uint32_t i = 0; i < count; i++)
        params[i].type = types[i] = op->operands.at[i].type;

    BlockId head = tj_build_new_block(b);
    tj_build_jump(b, tj_edge(r, head, tj_operands_from(op, 0)));
    RegionCall before = {.args = {params, count}, .terminator = "scf.condition"};
    if (!tj_begin_block(r, head, params, count) || !tj_read_region(r, op, 0, &before))
        return false;

    Vals passed = {before.yielded.at + 1, before.yielded.count - 1};
    BlockId body = tj_build_new_block(b);
    BlockId exit = tj_build_new_block(b);
    tj_build_branch(b, before.yielded.at[0].one, tj_plain_edge(body), tj_plain_edge(exit));
    tj_build_begin_block(b, body);
    RegionCall after = {.args = passed, .terminator = yield};
    if (!tj_check_against_results(r, op, passed, "values passed on by scf.condition") ||
        !tj_read_region(r, op, 1, &after) ||
        !tj_check_types(r, after.yielded, types, count, "yielded values"))
        return false;
    tj_build_jump(b, tj_edge(r, head, after.yielded));
    tj_build_begin_block(b, exit);
    return tj_results(r, op, passed);
}

static bool parse_condition(Reader *r, Operation *op)
{
    return tj_expect(r, '(') && tj_parse_operand(r, op) && tj_resolve(r, op, 0, r->i1) &&
           tj_expect(r, ')') && tj_parse_attr_dict(r, op) && tj_parse_operands(r, op) &&
           (op->operands.count == 1 || (tj_expect(r, ':') && tj_parse_operand_types(r, op, 1)));
}

static bool lower_condition(Reader *r, Operation *op)
{
    return check_condition(r, op) && tj_lower_yield(r, op);
}

/* The default region comes last here and first in the generic form. */
static bool parse_index_switch(Reader *r, Operation *op)
{
    if (!tj_parse_operand(r, op) || !tj_resolve(r, op, 0, r->index) || !tj_parse_attr_dict(r, op) ||
        (tj_eat_text(r, "->") && !tj_parse_result_type_list(r, op)))
        return false;
    while (tj_eat_word(r, "case")) {
        int64_t value;
        if (!tj_parse_int(r, &value) || !tj_add_number(r, op, value) || !tj_parse_region(r, op))
            return false;
    }
    return tj_expect_word(r, "default") && tj_parse_region(r, op);
}

static bool lower_index_switch(Reader *r, Operation *op)
{
    Builder *b = &r->builder;
    Ints values = {op->numbers.at, op->numbers.count};
    if (!tj_check_indices(r, tj_operands_from(op, 0)) ||
        (op->is_generic && !tj_attr_ints(r, tj_require_attr(r, op, "cases"), &values)))
        return false;
    uint32_t num_arms = values.count + 1;
    if (op->regions.count != num_arms)
        return tj_op_error(r, "has %u cases, so it needs %u regions", values.count, num_arms);
    SwitchCase *cases = TJ_NEW(&r->local, SwitchCase, values.count);
    Successor *arms = TJ_NEW(&r->local, Successor, num_arms);
    if (!cases || !arms)
        return false;
    for (uint32_t i = 0; i < num_arms; i++)
        arms[i] = tj_plain_edge(tj_build_new_block(b));
    for (uint32_t i = 0; i < values.count; i++)
        cases[i] = (SwitchCase){values.at[i], i + 1};
    tj_build_switch(b, op->operands.at[0].one, cases, values.count, arms, num_arms);

    BlockId join = tj_build_new_block(b);
    for (uint32_t i = 0; i < num_arms; i++) {
        tj_build_begin_block(b, arms[op->is_generic ? i : (i + 1) % num_arms].block);
        if (!tj_lower_arm(r, op, i, yield, join))
            return false;
    }
    return tj_join_arms(r, op, join);
}

static bool parse_execute_region(Reader *r, Operation *op)
{
    if (!tj_parse_arrow_types(r, op))
        return false;
    tj_eat_word(r, "no_inline");
    return tj_parse_last_region(r, op);
}

static bool lower_execute_region(Reader *r, Operation *op)
{
    RegionCall body = {.terminator = yield, .may_have_blocks = true};
    return tj_read_region(r, op, 0, &body) &&
           tj_check_against_results(r, op, body.yielded, "yielded values") &&
           tj_results(r, op, body.yielded);
}

const OpDef tj_scf_ops[] = {
    {"scf.for", parse_for, lower_for, VARIADIC, OP_HAS_REGIONS, 0},
    {"scf.if", parse_if, lower_if, 1, OP_HAS_REGIONS, 0},
    {"scf.while", parse_while, lower_while, VARIADIC, OP_HAS_REGIONS, 0},
    {"scf.condition", parse_condition, lower_condition, VARIADIC, OP_ENDS_BLOCK, 0},
    {"scf.index_switch", parse_index_switch, lower_index_switch, 1, OP_HAS_REGIONS | OP_HAS_RULES,
     0},
    {"scf.execute_region", parse_execute_region, lower_execute_region, 0, OP_HAS_REGIONS, 0},
    {yield, tj_parse_typed_operands, tj_lower_yield, VARIADIC, OP_ENDS_BLOCK, 0},
    {0},
};
