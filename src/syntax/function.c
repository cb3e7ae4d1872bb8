/* The signatures of functions and the types of calls, for func and llvm alike. */
#include "lower/lower.h"
#include "syntax/check.h"

/* `type` is NULL in a call, whose attributes MLIR does not check against types. */
static bool parse_passing(Parser *p, Operation *op, TypeRef type, bool is_result)
{
    Passing passing = {0};
    if (*p->at == '{' && !tj_eat_text(p, "{llvm.noundef}")) {
        AttrWalk walk = tj_text_walk(p->l, p->at);
        if (!tj_decode_passing(p->l, &walk, &passing) ||
            !tj_verify_dictionary(p->l, p->at, walk.at + 1))
            return false;
        Text dictionary = {p->at, (size_t)(walk.at + 1 - p->at)};
        if (type && !tj_verify_parameter(p->l, dictionary, type, is_result))
            return false;
        p->at = tj_skip_space(walk.at + 1);
    }
    return TJ_PUSH(p->l->scratch, op->passing, passing);
}

static bool parse_parameter(Parser *p, Operation *op)
{
    RegionArg arg = {.name = *p->at == '%' ? p->at : NULL};
    if (op->passing.count && (arg.name != NULL) != (op->region_args.count != 0))
        return tj_error_at(p->l, p->at, "name either every argument of a function or none");
    arg.id = arg.name ? tj_parse_name(p) : 0;
    if (arg.name && !(arg.id && tj_expect(p, ':')))
        return false;
    arg.type = tj_parse_type(p);
    return tj_push_member(p->l, arg.type) && parse_passing(p, op, arg.type, false) &&
           tj_skip_location(p) && (!arg.name || TJ_PUSH(p->l->scratch, op->region_args, arg));
}

/* After the arrow: `T` or `(T {attrs}, U)`. */
static bool parse_results(Parser *p, Operation *op)
{
    if (!tj_eat(p, '('))
        return tj_add_result_type(p->l, op, tj_parse_type(p)) &&
               TJ_PUSH(p->l->scratch, op->passing, (Passing){0});
    if (tj_eat(p, ')'))
        return true;
    do {
        TypeRef type = tj_parse_type(p);
        if (!tj_add_result_type(p->l, op, type) ||
            !parse_passing(p, op, p->l->region ? NULL : type, true))
            return false;
    } while (tj_eat(p, ','));
    return tj_expect(p, ')');
}

bool tj_parse_signature(Parser *p, Operation *op, bool is_llvm)
{
    SourceType key = {.kind = TYPE_FUNCTION, .is_llvm = is_llvm};
    uint32_t base = p->l->types->stack.count;
    if (!tj_parse_symbol_attr(p, op, "sym_name") || !tj_expect(p, '('))
        return false;
    for (bool has_more = *p->at != ')'; has_more; has_more = !key.is_variadic && tj_eat(p, ',')) {
        key.is_variadic = is_llvm && tj_eat_text(p, "...");
        if (!key.is_variadic && !parse_parameter(p, op))
            return false;
    }
    key.num_inputs = op->passing.count;
    if (!tj_expect(p, ')') || (tj_eat_text(p, "->") && !parse_results(p, op)))
        return false;
    for (uint32_t i = 0; i < op->result_types.count; i++)
        if (!(is_llvm && op->result_types.at[i]->kind == TYPE_NONE) &&
            !tj_push_member(p->l, op->result_types.at[i]))
            return false;
    op->result_types.count = 0;
    op->type = tj_type_of_members(p->l, key, base);
    return op->type != NULL;
}

bool tj_parse_call_type(Parser *p, Operation *op, uint32_t first)
{
    if (*p->at != '(')
        return tj_parse_function_type(p, op, first);
    tj_advance(p, 1);
    for (uint32_t i = first; i < op->operands.count; i++) {
        if (i > first && !tj_eat(p, ','))
            return tj_expected(p, "',' and a type for each further argument");
        if (!tj_resolve(p, op, i, tj_parse_type(p)) || !parse_passing(p, op, NULL, false))
            return false;
    }
    return tj_expect(p, ')') && tj_expect_arrow(p) && parse_results(p, op);
}
