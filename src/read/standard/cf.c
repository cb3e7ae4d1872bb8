/* The cf and ub dialects. */
#include "read/core.h"

static bool parse_assert(Reader *r, Operation *op)
{
    return tj_parse_operand(r, op) && tj_resolve(r, op, 0, r->i1) && tj_expect(r, ',') &&
           tj_add_attr(r, op, "msg", tj_parse_untyped_attr(r)) && tj_parse_attr_dict(r, op);
}

/* As stock MLIR does, with puts and abort; but the message is not left in a buffer. */
static bool lower_assert(Reader *r, Operation *op)
{
    Builder *b = &r->builder;
    if (!tj_resolve(r, op, 0, r->i1))
        return false;
    Value message = tj_string_address(r, tj_require_attr(r, op, "msg"));
    Successor edges[] = {{.block = tj_build_new_block(b)}, {.block = tj_build_new_block(b)}};
    tj_build_terminator(
        b, (Op){.code = OP_BRANCH, .aux = BRANCH_LIKELY, .a = op->operands.at[0].one}, edges, 2);
    tj_build_begin_block(b, edges[1].block);
    tj_call_runtime(r, "puts", TY_VOID, &message, 1);
    tj_call_runtime(r, "fflush", TY_VOID, (Value[]){tj_i64(r, 0)}, 1);
    tj_call_runtime(r, "abort", TY_VOID, NULL, 0);
    tj_build_trap(b);
    tj_build_begin_block(b, edges[0].block);
    return true;
}

enum { BRANCHES = OP_ENDS_BLOCK | OP_HAS_SUCCESSORS };

const OpDef tj_cf_ops[] = {
    {"cf.br", tj_parse_br, tj_lower_br, VARIADIC, BRANCHES, 0},
    {"cf.cond_br", tj_parse_cond_br, tj_lower_cond_br, VARIADIC, BRANCHES, 0},
    {"cf.switch", tj_parse_switch, tj_lower_switch, VARIADIC, BRANCHES, 0},
    {"cf.assert", parse_assert, lower_assert, 1, 0, 0},
    {0},
};

static bool parse_poison(Reader *r, Operation *op)
{
    return tj_parse_attr_dict(r, op) && (*r->at != '<' || tj_skip_brackets(r)) &&
           tj_parse_result_only(r, op);
}

static bool parse_unreachable(Reader *r, Operation *op)
{
    return tj_parse_attr_dict(r, op);
}

static bool lower_unreachable(Reader *r, Operation *op)
{
    (void)op;
    tj_build_trap(&r->builder);
    return true;
}

const OpDef tj_ub_ops[] = {
    {"ub.poison", parse_poison, tj_lower_undef, 0, 0, 0},
    {"ub.unreachable", parse_unreachable, lower_unreachable, 0, OP_ENDS_BLOCK, 0},
    {0},
};
