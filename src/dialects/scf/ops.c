/* The sequential ops of the scf dialect. */
#include "dialects/dialect.h"

static const char yield[] = "scf.yield";

static bool parse_for(Parser *p, Operation *op)
{
    if (tj_eat_word(p, "unsigned") && !tj_add_attr(p->l, op, "unsignedCmp", UNIT_ATTR))
        return false;
    if (!tj_parse_region_arg(p, op, false) || !tj_expect(p, '=') || !tj_parse_operand(p, op) ||
        !tj_expect_word(p, "to") || !tj_parse_operand(p, op) || !tj_expect_word(p, "step") ||
        !tj_parse_operand(p, op) || !tj_parse_iter_args(p, op))
        return false;
    TypeRef type = tj_eat(p, ':') ? tj_parse_type(p) : p->l->index;
    return tj_resolve(p, op, 0, type) && tj_resolve(p, op, 1, type) && tj_resolve(p, op, 2, type) &&
           tj_parse_last_region(p, op);
}

static bool lower_for(Lowerer *l, Operation *op)
{
    if (!tj_require_operands(l, op, 3))
        return false;
    const TypedValue *bounds = op->operands.at;
    TypeRef type = bounds[0].type;
    if (!tj_is_integer(type) || type->signedness != SIGNLESS || bounds[1].type != type ||
        bounds[2].type != type)
        return tj_op_error(l, "needs bounds and a step of one integer type");
    CountedLoop loop = {.lower = bounds[0],
                        .upper = bounds[1],
                        .step = bounds[2],
                        .is_unsigned = tj_find_attr(op, "unsignedCmp") != NULL};
    return tj_lower_loop(l, op, &loop, tj_operands_from(op, 3), yield);
}

static bool parse_if(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_resolve(p, op, 0, p->l->i1) && tj_parse_choice(p, op);
}

static bool check_condition(Lowerer *l, const Operation *op)
{
    return tj_require_operands(l, op, 1) &&
           tj_check_types(l, (TypedValues){op->operands.at, 1}, &l->i1, 1, "conditions");
}

static bool lower_if(Lowerer *l, Operation *op)
{
    return check_condition(l, op) && tj_lower_choice(l, op, op->operands.at[0].one, yield);
}

static bool parse_while(Parser *p, Operation *op)
{
    return (*p->at != '(' || tj_parse_assignments(p, op)) && tj_expect(p, ':') &&
           tj_parse_function_type(p, op, 0) && tj_parse_region(p, op) && tj_expect_word(p, "do") &&
           tj_parse_region(p, op) && tj_parse_attr_dict_with_keyword(p, op);
}

static bool lower_while(Lowerer *l, Operation *op)
{
    IrBuilder *b = &l->ir;
    uint32_t count = op->operands.count;
    TypedValue *params = TJ_NEW(&l->local, TypedValue, count);
    TypeRef *types = TJ_NEW(&l->local, TypeRef, count);
    if (!params || !types)
        return false;
    for (uint32_t i = 0; i < count; i++)
        params[i].type = types[i] = op->operands.at[i].type;

    BlockId head = tj_ir_new_block(b);
    tj_ir_jump(b, tj_edge(l, head, tj_operands_from(op, 0)));
    RegionCall before = {.args = {params, count}, .terminator = "scf.condition"};
    if (!tj_begin_block(l, head, params, count) || !tj_read_region(l, op, 0, &before))
        return false;

    TypedValues passed = {before.yielded.at + 1, before.yielded.count - 1};
    BlockId body = tj_ir_new_block(b);
    BlockId exit = tj_ir_new_block(b);
    tj_ir_branch(b, before.yielded.at[0].one, tj_plain_edge(body), tj_plain_edge(exit));
    tj_ir_begin_block(b, body);
    RegionCall after = {.args = passed, .terminator = yield};
    if (!tj_check_against_results(l, op, passed, "values passed on by scf.condition") ||
        !tj_read_region(l, op, 1, &after) ||
        !tj_check_types(l, after.yielded, types, count, "yielded values"))
        return false;
    tj_ir_jump(b, tj_edge(l, head, after.yielded));
    tj_ir_begin_block(b, exit);
    return tj_results(l, op, passed);
}

static bool parse_condition(Parser *p, Operation *op)
{
    return tj_expect(p, '(') && tj_parse_operand(p, op) && tj_resolve(p, op, 0, p->l->i1) &&
           tj_expect(p, ')') && tj_parse_attr_dict(p, op) && tj_parse_operands(p, op) &&
           (op->operands.count == 1 || (tj_expect(p, ':') && tj_parse_operand_types(p, op, 1)));
}

static bool lower_condition(Lowerer *l, Operation *op)
{
    return check_condition(l, op) && tj_lower_yield(l, op);
}

/* The default region comes last here and first in the generic form. */
static bool parse_index_switch(Parser *p, Operation *op)
{
    if (!tj_parse_operand(p, op) || !tj_resolve(p, op, 0, p->l->index) ||
        !tj_parse_attr_dict(p, op) || (tj_eat_text(p, "->") && !tj_parse_result_type_list(p, op)))
        return false;
    while (tj_eat_word(p, "case")) {
        int64_t value;
        if (!tj_parse_int(p, &value) || !tj_add_number(p->l, op, value) || !tj_parse_region(p, op))
            return false;
    }
    return tj_expect_word(p, "default") && tj_parse_region(p, op);
}

static bool lower_index_switch(Lowerer *l, Operation *op)
{
    IrBuilder *b = &l->ir;
    Ints values = {op->numbers.at, op->numbers.count};
    if (!tj_check_indices(l, tj_operands_from(op, 0)) ||
        (op->is_generic && !tj_attr_ints(l, tj_require_attr(l, op, "cases"), &values)))
        return false;
    uint32_t num_arms = values.count + 1;
    if (op->regions.count != num_arms)
        return tj_op_error(l, "has %u cases, so it needs %u regions", values.count, num_arms);
    SwitchCase *cases = TJ_NEW(&l->local, SwitchCase, values.count);
    Successor *arms = TJ_NEW(&l->local, Successor, num_arms);
    if (!cases || !arms)
        return false;
    for (uint32_t i = 0; i < num_arms; i++)
        arms[i] = tj_plain_edge(tj_ir_new_block(b));
    for (uint32_t i = 0; i < values.count; i++)
        cases[i] = (SwitchCase){values.at[i], i + 1};
    tj_ir_switch(b, op->operands.at[0].one, cases, values.count, arms, num_arms);

    BlockId join = tj_ir_new_block(b);
    for (uint32_t i = 0; i < num_arms; i++) {
        tj_ir_begin_block(b, arms[op->is_generic ? i : (i + 1) % num_arms].block);
        if (!tj_lower_arm(l, op, i, yield, join))
            return false;
    }
    return tj_join_arms(l, op, join);
}

static bool parse_execute_region(Parser *p, Operation *op)
{
    if (!tj_parse_arrow_types(p, op))
        return false;
    tj_eat_word(p, "no_inline");
    return tj_parse_last_region(p, op);
}

static bool lower_execute_region(Lowerer *l, Operation *op)
{
    RegionCall body = {.terminator = yield, .may_have_blocks = true};
    return tj_read_region(l, op, 0, &body) &&
           tj_check_against_results(l, op, body.yielded, "yielded values") &&
           tj_results(l, op, body.yielded);
}

const OpDef tj_scf_ops[] = {
    {"scf.for", parse_for, lower_for, VARIADIC, TRAIT_REGIONS, 0},
    {"scf.if", parse_if, lower_if, 1, TRAIT_REGIONS, 0},
    {"scf.while", parse_while, lower_while, VARIADIC, TRAIT_REGIONS, 0},
    {"scf.condition", parse_condition, lower_condition, VARIADIC, TRAIT_ENDS_BLOCK, 0},
    {"scf.index_switch", parse_index_switch, lower_index_switch, 1, TRAIT_REGIONS | TRAIT_RULES, 0},
    {"scf.execute_region", parse_execute_region, lower_execute_region, 0, TRAIT_REGIONS, 0},
    {yield, tj_parse_typed_operands, tj_lower_yield, VARIADIC, TRAIT_ENDS_BLOCK, 0},
    {0},
};
