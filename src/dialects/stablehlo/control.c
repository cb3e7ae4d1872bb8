/* Loops, choices and barriers. */
#include "dialects/stablehlo/stablehlo.h"

/* `(%x = %a, ...) : T, ... attributes {...} cond {...} do {...}`. Both regions have the names. */
static bool parse_while(Parser *p, Operation *op)
{
    if (!tj_parse_assignments(p, op) ||
        (op->operands.count && !(tj_expect(p, ':') && tj_parse_operand_types(p, op, 0))) ||
        !tj_parse_attr_dict_with_keyword(p, op) || !tj_expect_word(p, "cond") ||
        !tj_parse_region(p, op))
        return false;
    for (uint32_t i = 0; i < op->operands.count; i++) {
        RegionArg arg = op->region_args.at[i];
        if (!TJ_PUSH(p->l->scratch, op->region_args, arg) ||
            !tj_add_result_type(p->l, op, op->operands.at[i].type))
            return false;
    }
    return tj_expect_word(p, "do") && tj_parse_last_region(p, op);
}

static bool lower_while(Lowerer *l, Operation *op)
{
    IrBuilder *b = &l->ir;
    TypedValues inits = tj_operands_from(op, 0);
    TypedValue *params = TJ_NEW(&l->local, TypedValue, inits.count), holds = {0};
    if (!params || !tj_check_against_results(l, op, inits, "initial values"))
        return false;
    if (op->regions.count != 2)
        return tj_op_error(l, "needs 2 regions");
    for (uint32_t i = 0; i < inits.count; i++)
        params[i].type = inits.at[i].type;

    BlockId head = tj_ir_new_block(b), trip = tj_ir_new_block(b), exit = tj_ir_new_block(b);
    RegionCall condition = {.args = {params, inits.count}}, body = condition;
    tj_ir_jump(b, tj_edge(l, head, inits));
    if (!tj_begin_block(l, head, params, inits.count) ||
        !tj_stablehlo_read(l, op, 0, &condition, 1) ||
        !tj_stablehlo_scalar(l, condition.yielded.at, l->i1, &holds))
        return false;
    tj_ir_branch(b, holds.one, tj_plain_edge(trip), tj_plain_edge(exit));
    tj_ir_begin_block(b, trip);
    if (!tj_stablehlo_read(l, op, 1, &body, inits.count) ||
        !tj_check_against_results(l, op, body.yielded, "returned values"))
        return false;
    tj_ir_jump(b, tj_edge(l, head, body.yielded));
    tj_ir_begin_block(b, exit);
    return tj_results(l, op, body.args);
}

static bool lower_if(Lowerer *l, Operation *op)
{
    TypedValue holds = {0};
    return tj_stablehlo_scalar(l, op->operands.at, l->i1, &holds) &&
           tj_lower_choice(l, op, holds.one, STABLEHLO_RETURN);
}

/* An index that is out of range takes the last region. */
static bool lower_case(Lowerer *l, Operation *op)
{
    IrBuilder *b = &l->ir;
    uint32_t count = op->regions.count;
    SwitchCase *cases = TJ_NEW(&l->local, SwitchCase, count);
    Successor *arms = TJ_NEW(&l->local, Successor, count);
    TypedValue index = {0};
    if (!count)
        return tj_op_error(l, "needs a region");
    if (!cases || !arms || !tj_stablehlo_scalar(l, op->operands.at, l->i32, &index))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        arms[i] = tj_plain_edge(tj_ir_new_block(b));
        cases[i] = (SwitchCase){i, i + 1};
    }
    tj_ir_switch(b, index.one, cases, count - 1, arms, count);

    BlockId join = tj_ir_new_block(b);
    for (uint32_t i = 0; i < count; i++) {
        tj_ir_begin_block(b, arms[(i + 1) % count].block);
        if (!tj_lower_arm(l, op, i, STABLEHLO_RETURN, join))
            return false;
    }
    return tj_join_arms(l, op, join);
}

static bool parse_barrier(Parser *p, Operation *op)
{
    if (!tj_parse_attr_dict(p, op) ||
        !(tj_eat(p, '(') ? tj_expect(p, ')') : tj_parse_typed_operands(p, op)))
        return false;
    for (uint32_t i = 0; i < op->operands.count; i++)
        if (!tj_add_result_type(p->l, op, op->operands.at[i].type))
            return false;
    return true;
}

/* It only asks that work not be moved across it, which changes no result. */
static bool lower_barrier(Lowerer *l, Operation *op)
{
    TypedValues operands = tj_operands_from(op, 0);
    return tj_check_against_results(l, op, operands, "operands") && tj_results(l, op, operands);
}

const OpDef tj_stablehlo_control_ops[] = {
    {"stablehlo.while", parse_while, lower_while, VARIADIC, TRAIT_REGIONS, 0},
    {"stablehlo.if", NULL, lower_if, 1, TRAIT_REGIONS, 0},
    {"stablehlo.case", NULL, lower_case, 1, TRAIT_REGIONS, 0},
    {"stablehlo.optimization_barrier", parse_barrier, lower_barrier, VARIADIC, 0, 0},
    {STABLEHLO_RETURN, tj_parse_typed_operands, tj_lower_yield, VARIADIC, TRAIT_ENDS_BLOCK, 0},
    {0},
};
