/* The syntax of branches, loops and choices that several dialects share. */
#include "lower/index.h"
#include "syntax/parse.h"

bool tj_parse_br(Parser *p, Operation *op)
{
    return tj_parse_successor(p, op) && tj_parse_attr_dict(p, op);
}

bool tj_parse_cond_br(Parser *p, Operation *op)
{
    if (!tj_parse_operand(p, op) || !tj_resolve(p, op, 0, p->l->i1))
        return false;
    if (tj_eat_word(p, "weights") &&
        !(tj_expect(p, '(') && tj_add_attr(p->l, op, "branch_weights", tj_parse_attr(p)) &&
          tj_expect(p, ')')))
        return false;
    return tj_expect(p, ',') && tj_parse_successor(p, op) && tj_expect(p, ',') &&
           tj_parse_successor(p, op) && tj_parse_attr_dict(p, op);
}

/* Each case is kept as the address of its number, which may be of any width. */
static bool parse_case(Parser *p, Operation *op)
{
    return TJ_PUSH(p->l->scratch, op->numbers, (intptr_t)p->at) && tj_parse_untyped_attr(p) &&
           tj_expect(p, ':') && tj_parse_successor(p, op);
}

/* cf: `%x : T, [default: ^a, 1: ^b]`. llvm: `%x : T, ^a [1: ^b]`. */
bool tj_parse_switch(Parser *p, Operation *op)
{
    if (!tj_parse_operand(p, op) || !tj_resolve(p, op, 0, tj_parse_colon_type(p)) ||
        !tj_expect(p, ','))
        return false;
    bool has_more;
    if (!tj_is_llvm_op(op->def)) {
        if (!tj_expect(p, '[') || !tj_expect_word(p, "default") || !tj_expect(p, ':') ||
            !tj_parse_successor(p, op))
            return false;
        has_more = tj_eat(p, ',');
    } else {
        if (!tj_parse_successor(p, op) || !tj_expect(p, '['))
            return false;
        has_more = *p->at != ']';
    }
    for (; has_more; has_more = tj_eat(p, ','))
        if (!parse_case(p, op))
            return false;
    return tj_expect(p, ']') && tj_parse_attr_dict(p, op);
}

bool tj_parse_arrow_types(Parser *p, Operation *op)
{
    return !tj_eat_text(p, "->") || tj_parse_result_types(p, op);
}

bool tj_parse_assignments(Parser *p, Operation *op)
{
    if (!tj_expect(p, '('))
        return false;
    if (tj_eat(p, ')'))
        return true;
    do {
        if (!tj_parse_region_arg(p, op, false) || !tj_expect(p, '=') || !tj_parse_operand(p, op))
            return false;
    } while (tj_eat(p, ','));
    return tj_expect(p, ')');
}

bool tj_resolve_to_results(Parser *p, Operation *op, uint32_t first)
{
    if (op->operands.count - first != op->result_types.count)
        return tj_op_error(p->l, "has %u initial values but %u results", op->operands.count - first,
                           op->result_types.count);
    for (uint32_t i = 0; i < op->result_types.count; i++)
        if (!tj_resolve(p, op, first + i, op->result_types.at[i]))
            return false;
    return true;
}

bool tj_parse_iter_args(Parser *p, Operation *op)
{
    uint32_t first = op->operands.count;
    return !tj_eat_word(p, "iter_args") ||
           (tj_parse_assignments(p, op) && tj_expect_arrow(p) && tj_parse_result_types(p, op) &&
            tj_resolve_to_results(p, op, first));
}

bool tj_parse_choice(Parser *p, Operation *op)
{
    return tj_parse_arrow_types(p, op) && tj_parse_region(p, op) &&
           (!tj_eat_word(p, "else") || tj_parse_region(p, op)) && tj_parse_attr_dict(p, op);
}

/* `(%i, %j)` */
bool tj_parse_positions(Parser *p, Operation *op)
{
    if (!tj_expect(p, '('))
        return false;
    while (*p->at == '%') {
        if (!tj_parse_region_arg(p, op, false))
            return false;
        if (!tj_eat(p, ','))
            break;
    }
    return tj_expect(p, ')');
}
