/* The cf and ub dialects. */
#include "dialects/dialect.h"
#include "lower/stop.h"

static bool parse_assert(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_resolve(p, op, 0, p->l->i1) && tj_expect(p, ',') &&
           tj_add_attr(p->l, op, "msg", tj_parse_untyped_attr(p)) && tj_parse_attr_dict(p, op);
}

static bool assert_by_check(Lowerer *l, const Operation *op)
{
    Text message;
    Chars format = {0};
    if (!tj_attr_string(l, tj_require_attr(l, op, "msg"), &message))
        return false;
    tj_append_string(&l->local, &format, "failed: ");
    tj_append_as_format(&l->local, &format, message);
    tj_append(&l->local, &format, (Text){"", 1});
    tj_stop_unless(l, op->operands.at[0].one, format.at, 0, 0);
    return !tj_failed(l->diag);
}

/* As stock MLIR does, with puts and abort; but the message is not left in a buffer. */
static bool lower_assert(Lowerer *l, Operation *op)
{
    IrBuilder *b = &l->ir;
    if (!tj_check_operand(l, op, 0, l->i1))
        return false;
    if (l->options->binding)
        return assert_by_check(l, op);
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
