/* The custom syntax of the ops that have `ins` and `outs`. */
#include "dialects/linalg/linalg.h"

static bool parse_group(Parser *p, Operation *op, const char *keyword)
{
    uint32_t first = op->operands.count;
    if (tj_eat_word(p, keyword) &&
        !(tj_expect(p, '(') && tj_parse_operands(p, op) &&
          (op->operands.count == first ||
           (tj_expect(p, ':') && tj_parse_operand_types(p, op, first))) &&
          tj_expect(p, ')')))
        return false;
    return tj_end_segment(p, op);
}

static bool parse_groups(Parser *p, Operation *op)
{
    return (!tj_eat(p, '<') || (tj_parse_dictionary(p, op) && tj_expect(p, '>'))) &&
           tj_parse_attr_dict(p, op) && parse_group(p, op, "ins") && parse_group(p, op, "outs");
}

bool tj_linalg_parse_operands(Parser *p, Operation *op)
{
    return parse_groups(p, op) && tj_parse_attr_dict(p, op) && tj_parse_arrow_types(p, op);
}

/* Optional `name = attribute` */
static bool parse_named_attr(Parser *p, Operation *op, const char *name)
{
    if (!tj_eat_word(p, name))
        return true;
    Attr attr = tj_expect(p, '=') ? tj_parse_untyped_attr(p) : NULL;
    return tj_add_attr(p->l, op, name, attr) && tj_verify_named(p->l, name, attr);
}

bool tj_linalg_parse_named(Parser *p, Operation *op)
{
    return parse_named_attr(p, op, "kind") && parse_named_attr(p, op, "indexing_maps") &&
           tj_linalg_parse_operands(p, op);
}

static bool parse_traits(Parser *p, Operation *op)
{
    if (*p->at != '#')
        return tj_parse_dictionary(p, op);
    const char *at = p->at;
    Attr traits = tj_parse_untyped_attr(p);
    if (traits && tj_attr_kind(traits) != ATTR_DICTIONARY)
        return tj_error_at(p->l, at, "expected a dictionary");
    return traits && tj_parse_dictionary(TJ_PARSER_AT(p->l, tj_attr_text(traits)), op);
}

bool tj_linalg_parse_generic(Parser *p, Operation *op)
{
    return parse_traits(p, op) && parse_groups(p, op) &&
           (!tj_eat_word(p, "attrs") || (tj_expect(p, '=') && tj_parse_dictionary(p, op))) &&
           tj_parse_region(p, op) && tj_parse_arrow_types(p, op);
}

bool tj_linalg_parse_parameter(Parser *p, Operation *op, const char *name)
{
    if (!tj_expect_word(p, name) || !tj_expect(p, '(') ||
        !tj_add_attr(p->l, op, name, tj_attr_here(p)))
        return false;
    Text word = tj_word_at(p->at);
    if (word.length)
        tj_advance(p, word.length);
    return (word.length || tj_parse_int(p, &(int64_t){0})) && tj_expect(p, ')');
}

bool tj_linalg_parse_ints(Parser *p, Operation *op, const char *name)
{
    return tj_expect_word(p, name) && tj_expect(p, '=') &&
           (*p->at == '[' || tj_expected_char(p, '[')) &&
           tj_add_attr(p->l, op, name, tj_parse_untyped_attr(p));
}

/* The syntax of an op whose results are those of its outputs that are tensors. */
static bool parse_inferred(Parser *p, Operation *op, const char *ints)
{
    if (!parse_groups(p, op) || (ints && !tj_linalg_parse_ints(p, op, ints)))
        return false;
    TypedValues outputs = tj_segment(op, 1);
    for (uint32_t i = 0; i < outputs.count; i++)
        if (outputs.at[i].type->kind == TYPE_TENSOR &&
            !tj_add_result_type(p->l, op, outputs.at[i].type))
            return false;
    return tj_parse_attr_dict(p, op);
}

/* `arith.addf {attributes} }` */
static bool parse_payload(Parser *p, Operation *op)
{
    Lowerer *l = p->l;
    Text name = tj_word_at(p->at);
    Operation *payload = name.length ? tj_new_operation(&l->local) : NULL;
    if (!payload)
        return tj_expected(p, "the name of an op");
    payload->def = tj_find_row(name);
    payload->start = name.at;
    payload->is_generic = true;
    if (payload->def && payload->def->traits & (TRAIT_ENDS_BLOCK | TRAIT_IN_MODULE | TRAIT_REGIONS))
        return tj_expected(p, "an op that computes a value");
    tj_advance(p, name.length);
    l->op = payload->def ? payload : op;
    bool is_read = tj_parse_attr_dict(p, payload) && tj_verify_required(l, payload);
    l->op = op;
    return is_read && tj_expect(p, '}') &&
           TJ_PUSH(l->scratch, op->regions, tj_linalg_payload_region(payload));
}

static bool parse_with_body(Parser *p, Operation *op, const char *ints)
{
    if (tj_eat(p, '{'))
        return parse_payload(p, op) && parse_inferred(p, op, ints);
    if (!parse_inferred(p, op, ints) || !tj_expect(p, '('))
        return false;
    while (!tj_eat(p, ')'))
        if ((op->region_args.count && !tj_expect(p, ',')) || !tj_parse_region_arg(p, op, true))
            return false;
    return tj_parse_last_region(p, op);
}

bool tj_linalg_parse_map(Parser *p, Operation *op)
{
    return parse_with_body(p, op, NULL);
}

bool tj_linalg_parse_reduce(Parser *p, Operation *op)
{
    return parse_with_body(p, op, "dimensions");
}

bool tj_linalg_parse_transpose(Parser *p, Operation *op)
{
    return parse_inferred(p, op, "permutation");
}

bool tj_linalg_parse_broadcast(Parser *p, Operation *op)
{
    return parse_inferred(p, op, "dimensions");
}
