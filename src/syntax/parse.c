/* The pieces of custom syntax that dialects share. */
#include "lower/descriptor.h"
#include "syntax/check.h"

bool tj_parse_result_type_list(Parser *p, Operation *op)
{
    do {
        if (!tj_add_result_type(p->l, op, tj_parse_type(p)))
            return false;
    } while (tj_eat(p, ','));
    return true;
}

bool tj_parse_result_types(Parser *p, Operation *op)
{
    if (!tj_eat(p, '('))
        return tj_add_result_type(p->l, op, tj_parse_type(p));
    return tj_eat(p, ')') || (tj_parse_result_type_list(p, op) && tj_expect(p, ')'));
}

bool tj_parse_operands(Parser *p, Operation *op)
{
    while (*p->at == '%') {
        if (!tj_parse_operand(p, op))
            return false;
        const char *next = *p->at == ',' ? tj_skip_space(p->at + 1) : "";
        if (*next != '%')
            break;
        p->at = next;
    }
    return true;
}

bool tj_parse_operands_in(Parser *p, Operation *op, char opener, TypeRef type)
{
    uint32_t first = op->operands.count;
    return tj_expect(p, opener) && tj_parse_operands(p, op) &&
           tj_expect(p, opener == '(' ? ')' : ']') &&
           (!type || tj_resolve_from(p, op, first, type));
}

bool tj_resolve_from(Parser *p, Operation *op, uint32_t first, TypeRef type)
{
    for (uint32_t i = first; i < op->operands.count; i++)
        if (!tj_resolve(p, op, i, type))
            return false;
    return type != NULL;
}

bool tj_parse_operand_types(Parser *p, Operation *op, uint32_t first)
{
    for (uint32_t i = first; i < op->operands.count; i++) {
        if (i > first && !tj_eat(p, ','))
            return tj_expected(p, "',' and a type for each further operand");
        if (!tj_resolve(p, op, i, tj_parse_type(p)))
            return false;
    }
    return true;
}

/* The type may be an alias. */
static bool apply_function_type(Parser *p, Operation *op, uint32_t first, TypeRef type)
{
    if (!type || type->kind != TYPE_FUNCTION || first + type->num_inputs != op->operands.count)
        return tj_op_error(p->l, "needs a function type with an input for each operand");
    for (uint32_t i = 0; i < type->num_members; i++)
        if (!(i < type->num_inputs ? tj_resolve(p, op, first + i, type->members[i].type)
                                   : tj_add_result_type(p->l, op, type->members[i].type)))
            return false;
    return true;
}

bool tj_parse_function_type(Parser *p, Operation *op, uint32_t first)
{
    if (*p->at == '!')
        return apply_function_type(p, op, first, tj_parse_type(p));
    return tj_expect(p, '(') && tj_parse_operand_types(p, op, first) && tj_expect(p, ')') &&
           tj_expect_arrow(p) && tj_parse_result_types(p, op);
}

bool tj_parse_successor(Parser *p, Operation *op)
{
    OpSuccessor successor = {tj_parse_label(p, false), op->operands.count, 0};
    if (!successor.label)
        return false;
    if (tj_eat(p, '(') && !tj_eat(p, ')') &&
        !(tj_parse_operands(p, op) && tj_expect(p, ':') &&
          tj_parse_operand_types(p, op, successor.first_operand) && tj_expect(p, ')')))
        return false;
    successor.num_operands = op->operands.count - successor.first_operand;
    return TJ_PUSH(p->l->scratch, op->successors, successor);
}

bool tj_skip_location(Parser *p)
{
    if (*p->at != 'l' || !tj_eat_word(p, "loc"))
        return true;
    return tj_needs_verifying(p->l, p->at) ? tj_verify_location(p) : tj_skip_brackets(p);
}

bool tj_parse_region_arg(Parser *p, Operation *op, bool is_typed)
{
    RegionArg arg = {.name = p->at};
    if (*p->at != '%')
        return tj_expected(p, "an argument such as %name");
    arg.id = tj_parse_name(p);
    if (!arg.id)
        return false;
    if (is_typed)
        arg.type = tj_parse_colon_type(p);
    return (!is_typed || arg.type) && tj_skip_location(p) &&
           TJ_PUSH(p->l->scratch, op->region_args, arg);
}

bool tj_parse_last_region(Parser *p, Operation *op)
{
    const Region *last = op->regions.count ? &op->regions.at[op->regions.count - 1] : NULL;
    uint32_t first_arg = last ? last->first_arg + last->num_args : 0;
    if (*p->at != '{')
        return tj_expected_char(p, '{');
    Region region = tj_text_region(p, p->at);
    region.first_arg = first_arg;
    region.num_args = op->region_args.count - first_arg;
    region.first_value = p->l->ir.function.num_ops;
    return TJ_PUSH(p->l->scratch, op->regions, region);
}

bool tj_parse_region(Parser *p, Operation *op)
{
    return tj_parse_last_region(p, op) && tj_skip_region(p);
}

bool tj_parse_symbol_attr(Parser *p, Operation *op, const char *name)
{
    if (*p->at != '@')
        return tj_expected(p, "a symbol such as @name");
    return tj_add_attr(p->l, op, name, tj_parse_untyped_attr(p));
}

#define BIT(code) (1U << (code))

/* Whether the op is one of these integer ops or casts. */
static bool is_among(const OpDef *def, unsigned int_ops, unsigned casts)
{
    unsigned wanted = tj_family(def) == FAMILY_INT    ? int_ops
                      : tj_family(def) == FAMILY_CAST ? casts
                                                      : 0;
    return def->code < 32 && wanted >> def->code & 1;
}

static bool takes_fast_math(const OpDef *def)
{
    if (tj_family(def) == FAMILY_CAST)
        return def->code == CAST_FPTRUNC || def->code == CAST_FPEXT;
    return tj_family(def) != FAMILY_INT && tj_family(def) != FAMILY_INT_COMPARE &&
           !(def->traits & TRAIT_NO_FAST_MATH);
}

static bool parse_overflow(Parser *p, Operation *op)
{
    return tj_add_attr(p->l, op, "overflowFlags", tj_attr_here(p)) &&
           (tj_eat_text(p, "<nsw>") || tj_eat_text(p, "<nuw>") || tj_eat_text(p, "<nsw, nuw>") ||
            tj_verify_body(p, "arith.overflow"));
}

static bool parse_fast_math(Parser *p, Operation *op)
{
    return tj_add_attr(p->l, op, "fastmath", tj_attr_here(p)) &&
           (tj_eat_text(p, "<fast>") || tj_eat_text(p, "<contract>") ||
            tj_verify_body(p, "arith.fastmath"));
}

/* Takes `word`, unless the op has its attribute `name` already. */
static inline bool eat_modifier(Parser *p, const Operation *op, const char *word, const char *name)
{
    return tj_is_word(p->at, word) && !tj_find_attr(op, name) && tj_eat_word(p, word);
}

/* A word that the op does not take is left, and so is a syntax error. */
static bool parse_keyword_modifiers(Parser *p, Operation *op)
{
    const unsigned wrapping = BIT(INT_ADD) | BIT(INT_SUB) | BIT(INT_MUL) | BIT(INT_SHL);
    const unsigned lossy = BIT(INT_SDIV) | BIT(INT_UDIV) | BIT(INT_LSHR) | BIT(INT_ASHR);
    const OpDef *def = op->def;
    bool is_llvm = tj_is_llvm_op(def);
    for (bool is_read = true; is_read;) {
        const char *at = p->at;
        if (!tj_char_is(*at, CHAR_LETTER))
            return true;
        if (is_among(def, wrapping, BIT(CAST_TRUNC)) &&
            eat_modifier(p, op, "overflow", "overflowFlags"))
            is_read = parse_overflow(p, op);
        else if (!is_llvm && takes_fast_math(def) && eat_modifier(p, op, "fastmath", "fastmath"))
            is_read = parse_fast_math(p, op);
        else if (is_among(def, lossy, 0) && eat_modifier(p, op, "exact", "isExact"))
            is_read = tj_add_attr(p->l, op, "isExact", UNIT_ATTR);
        else if (is_llvm && is_among(def, 0, BIT(CAST_ZEXT) | BIT(CAST_UITOFP)) &&
                 eat_modifier(p, op, "nneg", "nonNeg"))
            is_read = tj_add_attr(p->l, op, "nonNeg", UNIT_ATTR);
        else if (is_llvm && is_among(def, BIT(INT_OR), 0) &&
                 eat_modifier(p, op, "disjoint", "isDisjoint"))
            is_read = tj_add_attr(p->l, op, "isDisjoint", UNIT_ATTR);
        else if (!is_llvm && is_among(def, 0, BIT(CAST_FPTRUNC)) &&
                 !tj_find_attr(op, "roundingmode") && tj_eat_one_of(p, ROUNDING_MODES) >= 0)
            is_read = tj_add_attr(p->l, op, "roundingmode", tj_text_attr(at));
        else
            return true;
    }
    return false;
}

bool tj_parse_modifiers(Parser *p, Operation *op)
{
    return (!tj_char_is(*p->at, CHAR_LETTER) || parse_keyword_modifiers(p, op)) &&
           tj_parse_attr_dict(p, op);
}

static bool parse_operands_to_colon(Parser *p, Operation *op)
{
    return (*p->at == '%' || tj_parse_modifiers(p, op)) && tj_parse_operands(p, op) &&
           (*p->at == ':' || tj_parse_modifiers(p, op)) && tj_expect(p, ':');
}

bool tj_parse_same_type(Parser *p, Operation *op)
{
    TypeRef type = parse_operands_to_colon(p, op) ? tj_parse_type(p) : NULL;
    return tj_resolve_from(p, op, 0, type) && tj_add_result_type(p->l, op, type);
}

bool tj_parse_cast(Parser *p, Operation *op)
{
    return parse_operands_to_colon(p, op) && tj_parse_operand_types(p, op, 0) &&
           tj_expect_word(p, "to") && tj_add_result_type(p->l, op, tj_parse_type(p));
}

bool tj_parse_functional(Parser *p, Operation *op)
{
    return tj_parse_modifiers(p, op) &&
           (*p->at == '(' ? tj_parse_operands_in(p, op, '(', NULL) : tj_parse_operands(p, op)) &&
           tj_parse_modifiers(p, op) && tj_expect(p, ':') && tj_parse_function_type(p, op, 0);
}

bool tj_parse_typed_operands(Parser *p, Operation *op)
{
    if (!tj_parse_attr_dict(p, op))
        return false;
    return *p->at != '%' || (parse_operands_to_colon(p, op) && tj_parse_operand_types(p, op, 0));
}

bool tj_parse_result_only(Parser *p, Operation *op)
{
    return tj_parse_attr_dict(p, op) && tj_add_result_type(p->l, op, tj_parse_colon_type(p));
}

bool tj_parse_compare(Parser *p, Operation *op)
{
    const char *predicate = p->at;
    Text word = tj_word_at(predicate + (*predicate == '"'));
    if (*predicate != '"' && tj_is_llvm_op(op->def))
        return tj_expected(p, "a predicate in quotes");
    if (!word.length || (*predicate == '"' && word.at[word.length] != '"'))
        return tj_expected(p, "a predicate");
    tj_advance(p, word.length + (*predicate == '"' ? 2 : 0));
    if (!tj_is_llvm_op(op->def) && !tj_expect(p, ','))
        return false;
    if (!tj_add_attr(p->l, op, "predicate", tj_text_attr(predicate)) || !tj_parse_same_type(p, op))
        return false;
    op->result_types.at[0] = tj_type_like(p->l, op->result_types.at[0], p->l->i1);
    return op->result_types.at[0] != NULL;
}

static bool parse_mixed_item(Parser *p, Operation *op)
{
    int64_t number = DYNAMIC;
    if (*p->at != '%')
        return tj_parse_int(p, &number) && tj_add_number(p->l, op, number);
    return tj_parse_operand(p, op) && tj_resolve(p, op, op->operands.count - 1, p->l->index) &&
           tj_add_number(p->l, op, number);
}

bool tj_parse_mixed_list(Parser *p, Operation *op, char opener)
{
    char closer = opener == '[' ? ']' : ')';
    uint32_t header = op->numbers.count;
    if (!tj_expect(p, opener) || !tj_add_number(p->l, op, 0))
        return false;
    if (tj_eat(p, closer))
        return true;
    do {
        if (!parse_mixed_item(p, op))
            return false;
        op->numbers.at[header]++;
    } while (tj_eat(p, ','));
    return tj_expect(p, closer);
}

TypeRef tj_parse_memref_type(Parser *p, Operation *op, uint32_t index)
{
    TypeRef type = tj_parse_colon_type(p);
    return type && tj_check_ranked(p->l, type) && tj_resolve(p, op, index, type) ? type : NULL;
}

bool tj_parse_prefetch_hints(Parser *p, Operation *op)
{
    if (!tj_expect(p, ','))
        return false;
    bool is_write = tj_eat_word(p, "write");
    int64_t locality;
    return (is_write || tj_expect_word(p, "read")) && tj_expect(p, ',') &&
           tj_expect_word(p, "locality") && tj_expect(p, '<') &&
           tj_add_attr(p->l, op, "localityHint", tj_attr_here(p)) && tj_parse_int(p, &locality) &&
           tj_expect(p, '>') && tj_expect(p, ',') &&
           (tj_eat_word(p, "instr") || tj_expect_word(p, "data")) && tj_parse_attr_dict(p, op) &&
           tj_parse_memref_type(p, op, 0);
}

bool tj_parse_conversion(Parser *p, Operation *op, const char *separator)
{
    return tj_parse_operands(p, op) && tj_parse_attr_dict(p, op) && tj_expect(p, ':') &&
           tj_parse_operand_types(p, op, 0) &&
           (*separator == '-' ? tj_expect_arrow(p) : tj_expect_word(p, separator)) &&
           tj_add_result_type(p->l, op, tj_parse_type(p));
}
