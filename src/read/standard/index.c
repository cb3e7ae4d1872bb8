/* The index dialect, whose syntax leaves out the one type that it has. */
#include "read/core.h"

static bool parse_binary(Reader *r, Operation *op)
{
    return tj_parse_operands(r, op) && tj_resolve_from(r, op, 0, r->index) &&
           tj_parse_attr_dict(r, op);
}

static bool lower_binary(Reader *r, Operation *op)
{
    return tj_check_operands(r, op, TYPE_INDEX) && tj_lower_int(r, op);
}

static bool parse_compare(Reader *r, Operation *op)
{
    if (!tj_add_attr(r, op, "pred", r->at))
        return false;
    tj_advance(r, tj_word_at(r->at).length);
    return tj_parse_operands_in(r, op, '(', r->index) && tj_parse_attr_dict(r, op);
}

static bool lower_compare(Reader *r, Operation *op)
{
    return tj_check_operands(r, op, TYPE_INDEX) &&
           tj_add_attr(r, op, "predicate", tj_require_attr(r, op, "pred")) &&
           tj_lower_int_compare(r, op);
}

/* OpDef.code is 1 for a boolean. */
static bool parse_constant(Reader *r, Operation *op)
{
    return tj_parse_attr_dict(r, op) && tj_add_attr(r, op, "value", tj_parse_untyped_attr(r));
}

static bool lower_constant(Reader *r, Operation *op)
{
    TypeRef type = op->def->code ? r->i1 : r->index;
    return tj_result(r, op, tj_constant(r, tj_require_attr(r, op, "value"), type));
}

static bool lower_size(Reader *r, Operation *op)
{
    return tj_result(r, op, tj_int_const(r, r->index, r->index->bits));
}

static bool parse_size(Reader *r, Operation *op)
{
    return tj_parse_attr_dict(r, op);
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
