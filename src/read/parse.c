/* The pieces of custom syntax that dialects share. */
#include "read/core.h"
#include "read/verify/verify.h"

bool tj_parse_result_type_list(Reader *r, Operation *op)
{
    do {
        if (!tj_add_result_type(r, op, tj_parse_type(r)))
            return false;
    } while (tj_eat(r, ','));
    return true;
}

bool tj_parse_result_types(Reader *r, Operation *op)
{
    if (!tj_eat(r, '('))
        return tj_add_result_type(r, op, tj_parse_type(r));
    return tj_eat(r, ')') || (tj_parse_result_type_list(r, op) && tj_expect(r, ')'));
}

bool tj_parse_operands(Reader *r, Operation *op)
{
    while (*r->at == '%') {
        if (!tj_parse_operand(r, op))
            return false;
        const char *next = *r->at == ',' ? tj_skip_space(r->at + 1) : "";
        if (*next != '%')
            break;
        r->at = next;
    }
    return true;
}

bool tj_parse_operands_in(Reader *r, Operation *op, char opener, TypeRef type)
{
    uint32_t first = op->operands.count;
    return tj_expect(r, opener) && tj_parse_operands(r, op) &&
           tj_expect(r, opener == '(' ? ')' : ']') &&
           (!type || tj_resolve_from(r, op, first, type));
}

bool tj_resolve_from(Reader *r, Operation *op, uint32_t first, TypeRef type)
{
    for (uint32_t i = first; i < op->operands.count; i++)
        if (!tj_resolve(r, op, i, type))
            return false;
    return type != NULL;
}

bool tj_parse_operand_types(Reader *r, Operation *op, uint32_t first)
{
    for (uint32_t i = first; i < op->operands.count; i++) {
        if (i > first && !tj_eat(r, ','))
            return tj_expected(r, "',' and a type for each further operand");
        if (!tj_resolve(r, op, i, tj_parse_type(r)))
            return false;
    }
    return true;
}

/* The type may be an alias. */
static bool apply_function_type(Reader *r, Operation *op, uint32_t first, TypeRef type)
{
    if (!type || type->kind != TYPE_FUNCTION || first + type->num_inputs != op->operands.count)
        return tj_op_error(r, "needs a function type with an input for each operand");
    for (uint32_t i = 0; i < type->num_members; i++)
        if (!(i < type->num_inputs ? tj_resolve(r, op, first + i, type->members[i].type)
                                   : tj_add_result_type(r, op, type->members[i].type)))
            return false;
    return true;
}

bool tj_parse_function_type(Reader *r, Operation *op, uint32_t first)
{
    if (*r->at == '!')
        return apply_function_type(r, op, first, tj_parse_type(r));
    return tj_expect(r, '(') && tj_parse_operand_types(r, op, first) && tj_expect(r, ')') &&
           tj_expect_arrow(r) && tj_parse_result_types(r, op);
}

bool tj_parse_successor(Reader *r, Operation *op)
{
    OpSuccessor successor = {tj_parse_label(r, false), op->operands.count, 0};
    if (!successor.label)
        return false;
    if (tj_eat(r, '(') && !tj_eat(r, ')') &&
        !(tj_parse_operands(r, op) && tj_expect(r, ':') &&
          tj_parse_operand_types(r, op, successor.first_operand) && tj_expect(r, ')')))
        return false;
    successor.num_operands = op->operands.count - successor.first_operand;
    return TJ_PUSH(r->scratch, op->successors, successor);
}

bool tj_skip_location(Reader *r)
{
    if (*r->at != 'l' || !tj_eat_word(r, "loc"))
        return true;
    return tj_needs_verifying(r, r->at) ? tj_verify_location(r) : tj_skip_brackets(r);
}

bool tj_parse_region_arg(Reader *r, Operation *op, bool is_typed)
{
    RegionArg arg = {.name = r->at};
    if (*r->at != '%')
        return tj_expected(r, "an argument such as %name");
    arg.id = tj_parse_name(r);
    if (!arg.id)
        return false;
    if (is_typed)
        arg.type = tj_parse_colon_type(r);
    return (!is_typed || arg.type) && tj_skip_location(r) &&
           TJ_PUSH(r->scratch, op->region_args, arg);
}

bool tj_parse_last_region(Reader *r, Operation *op)
{
    const Region *last = op->regions.count ? &op->regions.at[op->regions.count - 1] : NULL;
    uint32_t first_arg = last ? last->first_arg + last->num_args : 0;
    Region region = {r->at, first_arg, op->region_args.count - first_arg,
                     r->builder.function.num_ops};
    return *r->at == '{' ? TJ_PUSH(r->scratch, op->regions, region) : tj_expected_char(r, '{');
}

bool tj_parse_region(Reader *r, Operation *op)
{
    return tj_parse_last_region(r, op) && tj_skip_region(r);
}

bool tj_parse_symbol_attr(Reader *r, Operation *op, const char *name)
{
    if (*r->at != '@')
        return tj_expected(r, "a symbol such as @name");
    return tj_add_attr(r, op, name, tj_parse_untyped_attr(r));
}

#define BIT(code) (1U << (code))

/* Whether the op is one of these integer ops or casts. */
static bool is_among(const OpDef *def, unsigned int_ops, unsigned casts)
{
    unsigned wanted = def->lower == tj_lower_int    ? int_ops
                      : def->lower == tj_lower_cast ? casts
                                                    : 0;
    return def->code < 32 && wanted >> def->code & 1;
}

static bool takes_fast_math(const OpDef *def)
{
    if (def->lower == tj_lower_cast)
        return def->code == CAST_FPTRUNC || def->code == CAST_FPEXT;
    return def->lower != tj_lower_int && def->lower != tj_lower_int_compare &&
           (*def->name != 'c' || !tj_is_op_among(def, "complex.eq complex.neq complex.bitcast"));
}

static bool parse_overflow(Reader *r, Operation *op)
{
    return tj_add_attr(r, op, "overflowFlags", r->at) &&
           (tj_eat_text(r, "<nsw>") || tj_eat_text(r, "<nuw>") || tj_eat_text(r, "<nsw, nuw>") ||
            tj_verify_body(r, "arith.overflow"));
}

static bool parse_fast_math(Reader *r, Operation *op)
{
    return tj_add_attr(r, op, "fastmath", r->at) &&
           (tj_eat_text(r, "<fast>") || tj_eat_text(r, "<contract>") ||
            tj_verify_body(r, "arith.fastmath"));
}

/* Takes `word`, unless the op has its attribute `name` already. */
static inline bool eat_modifier(Reader *r, const Operation *op, const char *word, const char *name)
{
    return tj_is_word(r->at, word) && !tj_find_attr(op, name) && tj_eat_word(r, word);
}

/* A word that the op does not take is left, and so is a syntax error. */
static bool parse_keyword_modifiers(Reader *r, Operation *op)
{
    const unsigned wrapping = BIT(INT_ADD) | BIT(INT_SUB) | BIT(INT_MUL) | BIT(INT_SHL);
    const unsigned lossy = BIT(INT_SDIV) | BIT(INT_UDIV) | BIT(INT_LSHR) | BIT(INT_ASHR);
    const OpDef *def = op->def;
    bool is_llvm = tj_is_llvm_op(def);
    for (bool is_read = true; is_read;) {
        const char *at = r->at;
        if (!tj_char_is(*at, CHAR_LETTER))
            return true;
        if (is_among(def, wrapping, BIT(CAST_TRUNC)) &&
            eat_modifier(r, op, "overflow", "overflowFlags"))
            is_read = parse_overflow(r, op);
        else if (!is_llvm && takes_fast_math(def) && eat_modifier(r, op, "fastmath", "fastmath"))
            is_read = parse_fast_math(r, op);
        else if (is_among(def, lossy, 0) && eat_modifier(r, op, "exact", "isExact"))
            is_read = tj_add_attr(r, op, "isExact", tj_unit_attr);
        else if (is_llvm && is_among(def, 0, BIT(CAST_ZEXT) | BIT(CAST_UITOFP)) &&
                 eat_modifier(r, op, "nneg", "nonNeg"))
            is_read = tj_add_attr(r, op, "nonNeg", tj_unit_attr);
        else if (is_llvm && is_among(def, BIT(INT_OR), 0) &&
                 eat_modifier(r, op, "disjoint", "isDisjoint"))
            is_read = tj_add_attr(r, op, "isDisjoint", tj_unit_attr);
        else if (!is_llvm && is_among(def, 0, BIT(CAST_FPTRUNC)) &&
                 !tj_find_attr(op, "roundingmode") && tj_eat_one_of(r, ROUNDING_MODES) >= 0)
            is_read = tj_add_attr(r, op, "roundingmode", at);
        else
            return true;
    }
    return false;
}

bool tj_parse_modifiers(Reader *r, Operation *op)
{
    return (!tj_char_is(*r->at, CHAR_LETTER) || parse_keyword_modifiers(r, op)) &&
           tj_parse_attr_dict(r, op);
}

static bool parse_operands_to_colon(Reader *r, Operation *op)
{
    return (*r->at == '%' || tj_parse_modifiers(r, op)) && tj_parse_operands(r, op) &&
           (*r->at == ':' || tj_parse_modifiers(r, op)) && tj_expect(r, ':');
}

bool tj_parse_same_type(Reader *r, Operation *op)
{
    TypeRef type = parse_operands_to_colon(r, op) ? tj_parse_type(r) : NULL;
    return tj_resolve_from(r, op, 0, type) && tj_add_result_type(r, op, type);
}

bool tj_parse_cast(Reader *r, Operation *op)
{
    return parse_operands_to_colon(r, op) && tj_parse_operand_types(r, op, 0) &&
           tj_expect_word(r, "to") && tj_add_result_type(r, op, tj_parse_type(r));
}

bool tj_parse_functional(Reader *r, Operation *op)
{
    return tj_parse_modifiers(r, op) &&
           (*r->at == '(' ? tj_parse_operands_in(r, op, '(', NULL) : tj_parse_operands(r, op)) &&
           tj_parse_modifiers(r, op) && tj_expect(r, ':') && tj_parse_function_type(r, op, 0);
}

bool tj_parse_typed_operands(Reader *r, Operation *op)
{
    if (!tj_parse_attr_dict(r, op))
        return false;
    return *r->at != '%' || (parse_operands_to_colon(r, op) && tj_parse_operand_types(r, op, 0));
}

bool tj_parse_result_only(Reader *r, Operation *op)
{
    return tj_parse_attr_dict(r, op) && tj_add_result_type(r, op, tj_parse_colon_type(r));
}
