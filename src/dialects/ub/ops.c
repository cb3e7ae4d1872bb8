/* The ub dialect: poison, and code that is never reached. */
#include "dialects/dialect.h"

static bool parse_poison(Parser *p, Operation *op)
{
    return tj_parse_attr_dict(p, op) && (*p->at != '<' || tj_skip_brackets(p)) &&
           tj_parse_result_only(p, op);
}

static bool parse_unreachable(Parser *p, Operation *op)
{
    return tj_parse_attr_dict(p, op);
}

static bool lower_unreachable(Lowerer *l, Operation *op)
{
    (void)op;
    tj_ir_trap(&l->ir);
    return true;
}

const OpDef tj_ub_ops[] = {
    {"ub.poison", parse_poison, tj_lower_undef, 0, 0, 0},
    {"ub.unreachable", parse_unreachable, lower_unreachable, 0, TRAIT_ENDS_BLOCK, 0},
    {0},
};
