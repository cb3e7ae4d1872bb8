/* Builds structured control flow, and reads the syntax that scf and affine share. */
#include "lower/flow.h"

/* `first`, then `rest`. */
static TypedValue *prepend(Lowerer *l, TypedValue first, TypedValues rest)
{
    TypedValue *all = TJ_NEW(&l->local, TypedValue, rest.count + 1);
    if (!all)
        return NULL;
    all[0] = first;
    for (uint32_t i = 0; i < rest.count; i++)
        all[i + 1] = rest.at[i];
    return all;
}

static Value is_below_upper(Lowerer *l, const CountedLoop *loop, TypedValue position)
{
    return tj_int_compare(l, loop->is_unsigned ? ICMP_ULT : ICMP_SLT, position, loop->upper);
}

bool tj_begin_loop(Lowerer *l, CountedLoop *loop, TypedValues inits)
{
    IrBuilder *b = &l->ir;
    Value runs = is_below_upper(l, loop, loop->lower);
    int64_t known;
    loop->has_guard = !tj_is_const(l, runs, &known) || !known;
    loop->num_carried = inits.count;
    loop->body = tj_ir_new_block(b);
    loop->exit = tj_ir_new_block(b);
    loop->params = prepend(l, loop->lower, inits);
    if (!loop->params)
        return false;
    if (loop->has_guard) {
        BlockId preheader = tj_ir_new_block(b);
        tj_ir_branch(b, runs, tj_plain_edge(preheader), tj_edge(l, loop->exit, inits));
        tj_ir_begin_block(b, preheader);
    }
    tj_ir_jump(b, tj_edge(l, loop->body, (TypedValues){loop->params, inits.count + 1}));
    return tj_begin_block(l, loop->body, loop->params, inits.count + 1);
}

static TypedValue next_position(Lowerer *l, const CountedLoop *loop)
{
    TypedValue position = loop->params[0];
    int64_t step;
    Type machine = position.type->machine;
    if (machine < TY_I8 || tj_type_bits(machine) != position.type->bits)
        return tj_int_binary(l, INT_ADD, position, loop->step);
    /* A step of one cannot pass the upper bound, and nothing counts to the end of 64 bits. */
    unsigned wrap = 0;
    if (machine == TY_I64 || (tj_is_const(l, loop->step.one, &step) && step == 1))
        wrap = loop->is_unsigned ? WRAP_NO_UNSIGNED : WRAP_NO_SIGNED;
    position.one = tj_ir_flagged(&l->ir, OP_ADD, wrap, position.one, loop->step.one);
    return position;
}

bool tj_end_loop(Lowerer *l, const CountedLoop *loop, TypedValues *carried)
{
    IrBuilder *b = &l->ir;
    TypedValue *next = prepend(l, next_position(l, loop), *carried);
    if (!next)
        return false;
    Successor again = tj_edge(l, loop->body, (TypedValues){next, carried->count + 1});
    Successor leave = tj_plain_edge(loop->exit);
    if (loop->has_guard)
        leave = tj_edge(l, loop->exit, *carried);
    tj_ir_branch(b, is_below_upper(l, loop, next[0]), again, leave);
    carried->at = next + 1;
    return tj_begin_block(l, loop->exit, next + 1, loop->has_guard ? carried->count : 0);
}

Guard tj_begin_guard(Lowerer *l, Value condition, Value *values, uint32_t count)
{
    IrBuilder *b = &l->ir;
    BlockId guarded = tj_ir_new_block(b);
    Guard guard = {tj_ir_new_block(b), values, count};
    tj_ir_branch(b, condition, tj_plain_edge(guarded), (Successor){guard.join, count, values});
    tj_ir_begin_block(b, guarded);
    return guard;
}

Guard tj_begin_rare_guard(Lowerer *l, Value is_usual, Value *values, uint32_t count)
{
    IrBuilder *b = &l->ir;
    BlockId guarded = tj_ir_new_block(b);
    Guard guard = {tj_ir_new_block(b), values, count};
    Successor edges[] = {{guard.join, count, values}, tj_plain_edge(guarded)};
    tj_ir_terminator(b, (Op){.code = OP_BRANCH, .aux = BRANCH_LIKELY, .a = is_usual}, edges, 2);
    tj_ir_begin_block(b, guarded);
    return guard;
}

void tj_end_guard(Lowerer *l, Guard guard)
{
    IrBuilder *b = &l->ir;
    tj_ir_jump(b, (Successor){guard.join, guard.count, guard.values});
    tj_ir_begin_block(b, guard.join);
    for (uint32_t i = 0; i < guard.count; i++)
        guard.values[i] = tj_ir_param(b, tj_ir_type(b, guard.values[i]));
}

bool tj_check_against_results(Lowerer *l, const Operation *op, TypedValues values, const char *what)
{
    return tj_check_types(l, values, op->result_types.at, op->result_types.count, what);
}

bool tj_results(Lowerer *l, Operation *op, TypedValues values)
{
    for (uint32_t i = 0; i < values.count; i++)
        if (!tj_result(l, op, values.at[i]))
            return false;
    return true;
}

static bool has_new_memref(TypedValues values, Value first)
{
    for (const TypedValue *value = values.at; value < values.at + values.count; value++)
        if ((value->type->kind == TYPE_MEMREF || value->type->kind == TYPE_UNRANKED) &&
            value->many[1] > first)
            return true;
    return false;
}

bool tj_read_allocation_scope(Lowerer *l, Operation *op, RegionCall *body, bool is_loop)
{
    IrBuilder *b = &l->ir;
    uint32_t num_scoped = l->num_scoped_allocas;
    uint32_t num_lasting = l->num_lasting_allocas;
    Value saved = tj_ir_raw(b, (Op){.code = OP_NOP});
    if (!saved || !tj_read_region(l, op, 0, body))
        return false;
    bool has_lasting = l->num_lasting_allocas != num_lasting;
    if (TJ_LIKELY(l->num_scoped_allocas == num_scoped && !has_lasting) ||
        (is_loop && (has_lasting || has_new_memref(body->yielded, saved))))
        return true;
    b->function.ops[saved] = (Op){.code = OP_STACK_SAVE, .type = TY_I64, .effects = EFFECT_ORDERED};
    tj_ir_raw(b, (Op){.code = OP_STACK_RESTORE, .effects = EFFECT_ORDERED, .a = saved});
    l->num_scoped_allocas = num_scoped;
    l->num_lasting_allocas = num_lasting;
    return true;
}

bool tj_lower_loop(Lowerer *l, Operation *op, CountedLoop *loop, TypedValues inits,
                   const char *terminator)
{
    if (!tj_check_against_results(l, op, inits, "initial values") || !tj_begin_loop(l, loop, inits))
        return false;
    RegionCall body = {.args = {loop->params, inits.count + 1},
                       .terminator = terminator,
                       .may_omit_yield = true,
                       .num_dimensions = loop->is_affine};
    return tj_read_allocation_scope(l, op, &body, true) &&
           tj_check_against_results(l, op, body.yielded, "yielded values") &&
           tj_end_loop(l, loop, &body.yielded) && tj_results(l, op, body.yielded);
}

bool tj_lower_arm(Lowerer *l, Operation *op, uint32_t region, const char *terminator, BlockId join)
{
    RegionCall arm = {.terminator = terminator, .may_omit_yield = true};
    if (!tj_read_region(l, op, region, &arm) ||
        !tj_check_against_results(l, op, arm.yielded, "yielded values"))
        return false;
    tj_ir_jump(&l->ir, tj_edge(l, join, arm.yielded));
    return true;
}

bool tj_join_arms(Lowerer *l, Operation *op, BlockId join)
{
    for (uint32_t i = 0; i < op->result_types.count; i++)
        if (!tj_result(l, op, (TypedValue){.type = op->result_types.at[i]}))
            return false;
    return tj_begin_block(l, join, op->results.at, op->results.count);
}

bool tj_lower_choice(Lowerer *l, Operation *op, Value condition, const char *terminator)
{
    IrBuilder *b = &l->ir;
    bool has_else = !tj_region_is_empty(op, 1);
    if (op->is_generic && op->regions.count != 2)
        return tj_op_error(l, "needs 2 regions, of which the second may be empty");
    if (!has_else && op->result_types.count)
        return tj_op_error(l, "has results, so it needs an `else` region");
    BlockId then = tj_ir_new_block(b);
    BlockId otherwise = tj_ir_new_block(b);
    BlockId join = has_else ? tj_ir_new_block(b) : otherwise;
    tj_ir_branch(b, condition, tj_plain_edge(then), tj_plain_edge(otherwise));
    tj_ir_begin_block(b, then);
    if (!tj_lower_arm(l, op, 0, terminator, join))
        return false;
    if (has_else) {
        tj_ir_begin_block(b, otherwise);
        if (!tj_lower_arm(l, op, 1, terminator, join))
            return false;
    }
    return tj_join_arms(l, op, join);
}
