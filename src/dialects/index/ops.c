/* The index dialect, whose syntax leaves out the one type that it has. */
#include "dialects/dialect.h"

static bool parse_binary(Parser *p, Operation *op)
{
    return tj_parse_operands(p, op) && tj_resolve_from(p, op, 0, p->l->index) &&
           tj_parse_attr_dict(p, op);
}

static bool lower_binary(Lowerer *l, Operation *op)
{
    return tj_check_operands(l, op, TYPE_INDEX) && tj_lower_int(l, op);
}

static bool parse_compare(Parser *p, Operation *op)
{
    if (!tj_add_attr(p->l, op, "pred", tj_attr_here(p)))
        return false;
    tj_advance(p, tj_word_at(p->at).length);
    return tj_parse_operands_in(p, op, '(', p->l->index) && tj_parse_attr_dict(p, op);
}

static bool lower_compare(Lowerer *l, Operation *op)
{
    return tj_check_operands(l, op, TYPE_INDEX) &&
           tj_add_attr(l, op, "predicate", tj_require_attr(l, op, "pred")) &&
           tj_lower_int_compare(l, op);
}

/* OpDef.code is 1 for a boolean. */
static bool parse_constant(Parser *p, Operation *op)
{
    return tj_parse_attr_dict(p, op) && tj_add_attr(p->l, op, "value", tj_parse_untyped_attr(p));
}

static bool lower_constant(Lowerer *l, Operation *op)
{
    TypeRef type = op->def->code ? l->i1 : l->index;
    return tj_result(l, op, tj_constant(l, tj_require_attr(l, op, "value"), type));
}

static bool lower_size(Lowerer *l, Operation *op)
{
    return tj_result(l, op, tj_int_const(l, l->index, l->index->bits));
}

static bool parse_size(Parser *p, Operation *op)
{
    return tj_parse_attr_dict(p, op);
}

#define BINARY(name, code) {"index." name, parse_binary, lower_binary, 2, 0, code}

const OpDef tj_index_ops[] = {
    {"index.constant", parse_constant, lower_constant, 0, 0, 0},
    {"index.bool.constant", parse_constant, lower_constant, 0, 0, 1},
    {"index.sizeof", parse_size, lower_size, 0, 0, 0},
    {"index.cmp", parse_compare, lower_compare, 2, 0, 0},
    {"index.casts", tj_parse_cast, tj_lower_index_cast, 1, 0, CAST_SIGNED},
    {"index.castu", tj_parse_cast, tj_lower_index_cast, 1, 0, CAST_UNSIGNED},
    BINARY("add", INT_ADD),
    BINARY("sub", INT_SUB),
    BINARY("mul", INT_MUL),
    BINARY("divs", INT_SDIV),
    BINARY("divu", INT_UDIV),
    BINARY("ceildivs", INT_CEIL_SDIV),
    BINARY("ceildivu", INT_CEIL_UDIV),
    BINARY("floordivs", INT_FLOOR_SDIV),
    BINARY("rems", INT_SREM),
    BINARY("remu", INT_UREM),
    BINARY("maxs", INT_SMAX),
    BINARY("maxu", INT_UMAX),
    BINARY("mins", INT_SMIN),
    BINARY("minu", INT_UMIN),
    BINARY("shl", INT_SHL),
    BINARY("shrs", INT_ASHR),
    BINARY("shru", INT_LSHR),
    BINARY("and", INT_AND),
    BINARY("or", INT_OR),
    BINARY("xor", INT_XOR),
    {0},
};
