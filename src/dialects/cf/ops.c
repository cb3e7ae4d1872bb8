/* The cf and ub dialects. */
#include "dialects/dialect.h"

static bool parse_assert(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_resolve(p, op, 0, p->l->i1) && tj_expect(p, ',') &&
           tj_add_attr(p->l, op, "msg", tj_parse_untyped_attr(p)) && tj_parse_attr_dict(p, op);
}

/* As stock MLIR does, with puts and abort; but the message is not left in a buffer. */
static bool lower_assert(Lowerer *l, Operation *op)
{
    IrBuilder *b = &l->ir;
    if (!tj_check_operand(l, op, 0, l->i1))
        return false;
    Value message = tj_string_address(l, tj_require_attr(l, op, "msg"));
    Successor edges[] = {{.block = tj_ir_new_block(b)}, {.block = tj_ir_new_block(b)}};
    tj_ir_terminator(b, (Op){.code = OP_BRANCH, .aux = BRANCH_LIKELY, .a = op->operands.at[0].one},
                     edges, 2);
    tj_ir_begin_block(b, edges[1].block);
    tj_call_runtime(l, "puts", TY_VOID, &message, 1);
    tj_call_runtime(l, "fflush", TY_VOID, (Value[]){tj_i64(l, 0)}, 1);
    tj_call_runtime(l, "abort", TY_VOID, NULL, 0);
    tj_ir_trap(b);
    tj_ir_begin_block(b, edges[0].block);
    return true;
}

enum { BRANCHES = TRAIT_ENDS_BLOCK | TRAIT_SUCCESSORS };

const OpDef tj_cf_ops[] = {
    {"cf.br", tj_parse_br, tj_lower_br, VARIADIC, BRANCHES, 0},
    {"cf.cond_br", tj_parse_cond_br, tj_lower_cond_br, VARIADIC, BRANCHES, 0},
    {"cf.switch", tj_parse_switch, tj_lower_switch, VARIADIC, BRANCHES, 0},
    {"cf.assert", parse_assert, lower_assert, 1, 0, 0},
    {0},
};
