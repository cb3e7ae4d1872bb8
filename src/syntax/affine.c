/* Reads affine maps, sets and subscripts into the postfix form of lower/affine.h. */
#include "lower/affine.h"
#include "syntax/parse.h"

enum { MAX_INPUTS = 2 * MAX_RANK };

typedef struct Expressions {
    Parser *p;
    Operation *op;
    const Text *names; /* of a map's inputs; NULL where expressions name values directly */
    uint32_t num_names, num_dims, first_operand;
    uint32_t dims_seen; /* how many times the expressions so far have named a dimension */
} Expressions;

static bool parse_sum(Expressions *e);

static bool parse_value(Expressions *e)
{
    Parser *p = e->p;
    uint32_t position = e->op->operands.count;
    bool is_symbol = tj_eat_word(p, "symbol");
    e->dims_seen += !is_symbol;
    return (!is_symbol || tj_expect(p, '(')) && tj_parse_operand(p, e->op) &&
           tj_resolve(p, e->op, position, p->l->index) && (!is_symbol || tj_expect(p, ')')) &&
           tj_verify_affine_input(p->l, e->op->operands.at[position].one, is_symbol) &&
           tj_affine_add_leaf(p->l, e->op, AFFINE_OPERAND, position);
}

static bool parse_input(Expressions *e)
{
    Text name = tj_word_at(e->p->at);
    for (uint32_t i = 0; i < e->num_names; i++) {
        if (e->names[i].length == name.length && !memcmp(e->names[i].at, name.at, name.length)) {
            tj_advance(e->p, name.length);
            e->dims_seen += i < e->num_dims;
            return tj_affine_add_leaf(e->p->l, e->op, AFFINE_OPERAND, e->first_operand + i);
        }
    }
    return tj_expected(e->p, "a number, or a dimension or symbol that the map declares");
}

static bool parse_factor(Expressions *e)
{
    Parser *p = e->p;
    if (tj_char_is(*p->at, CHAR_DIGIT)) {
        int64_t number;
        return tj_parse_int(p, &number) && tj_affine_add_leaf(p->l, e->op, AFFINE_CONSTANT, number);
    }
    if (*p->at != '(' && *p->at != '-')
        return e->names ? parse_input(e) : parse_value(e);
    if (!tj_descend(p->l, p->at))
        return false;
    bool ok;
    if (tj_eat(p, '-'))
        ok = tj_affine_add_leaf(p->l, e->op, AFFINE_CONSTANT, 0) && parse_factor(e) &&
             tj_add_number(p->l, e->op, AFFINE_SUB);
    else
        ok = tj_expect(p, '(') && parse_sum(e) && tj_expect(p, ')');
    p->l->depth--;
    return ok;
}

static AffineCode eat_product_operator(Parser *p)
{
    if (tj_eat(p, '*'))
        return AFFINE_MUL;
    if (!tj_char_is(*p->at, CHAR_LETTER))
        return AFFINE_NONE;
    if (tj_eat_word(p, "floordiv"))
        return AFFINE_FLOOR_DIV;
    if (tj_eat_word(p, "ceildiv"))
        return AFFINE_CEIL_DIV;
    return tj_eat_word(p, "mod") ? AFFINE_MOD : AFFINE_NONE;
}

static bool parse_product(Expressions *e)
{
    Parser *p = e->p;
    uint32_t before_left = e->dims_seen;
    if (!parse_factor(e))
        return false;
    for (AffineCode code; (code = eat_product_operator(p)) != AFFINE_NONE;) {
        const char *right = p->at;
        uint32_t before_right = e->dims_seen;
        if (!parse_factor(e) || !tj_add_number(p->l, e->op, code))
            return false;
        if (e->dims_seen != before_right && (code != AFFINE_MUL || before_right != before_left) &&
            tj_needs_verifying(p->l, right))
            return tj_error_at(p->l, right, "this is not affine; expected a number or a symbol");
    }
    return true;
}

static bool parse_sum(Expressions *e)
{
    Parser *p = e->p;
    if (!parse_product(e))
        return false;
    while (*p->at == '+' || *p->at == '-') {
        AffineCode code = *p->at == '+' ? AFFINE_ADD : AFFINE_SUB;
        tj_advance(p, 1);
        if (!parse_product(e) || !tj_add_number(p->l, e->op, code))
            return false;
    }
    return true;
}

static bool parse_constraint(Expressions *e)
{
    Parser *p = e->p;
    if (!parse_sum(e))
        return false;
    AffineCode code = AFFINE_EQUAL;
    if (tj_eat(p, '>'))
        code = AFFINE_AT_LEAST;
    else if (tj_eat(p, '<'))
        code = AFFINE_AT_MOST;
    else if (!tj_eat(p, '='))
        return tj_expected(p, "`==`, `>=` or `<=`");
    return tj_expect(p, '=') && parse_sum(e) && tj_add_number(p->l, e->op, code);
}

/* The items up to and including `closer`. Constraints are those joined by AFFINE_BOTH. */
static bool parse_list(Expressions *e, char closer, AffineCode joiner, uint32_t *count)
{
    Parser *p = e->p;
    *count = 0;
    if (*p->at == closer && joiner != AFFINE_MIN && joiner != AFFINE_MAX)
        return tj_eat(p, closer);
    do {
        if (!(joiner == AFFINE_BOTH ? parse_constraint(e) : parse_sum(e)))
            return false;
        if ((*count)++ && joiner != AFFINE_NONE && !tj_add_number(p->l, e->op, joiner))
            return false;
    } while (tj_eat(p, ','));
    return tj_expect(p, closer);
}

bool tj_parse_affine_expr(Parser *p, Operation *op)
{
    return parse_sum(&(Expressions){.p = p, .op = op});
}

bool tj_parse_affine_exprs(Parser *p, Operation *op, char closer, AffineCode joiner)
{
    uint32_t count;
    return parse_list(&(Expressions){.p = p, .op = op}, closer, joiner, &count);
}

static bool parse_names(Parser *p, char closer, Text *names, uint32_t *count)
{
    if (tj_eat(p, closer))
        return true;
    do {
        Text name = tj_word_at(p->at);
        if (!name.length)
            return tj_expected(p, "the name of a dimension or symbol");
        if (*count == MAX_INPUTS)
            return tj_needs_rewrite(p->l, p->at, "an affine map with so many inputs");
        for (uint32_t i = 0; i < *count; i++)
            if (names[i].length == name.length && !memcmp(names[i].at, name.at, name.length))
                return tj_error_at(p->l, p->at, "the map already has this name");
        names[(*count)++] = name;
        tj_advance(p, name.length);
    } while (tj_eat(p, ','));
    return tj_expect(p, closer);
}

static bool parse_map_or_set(Parser *p, Operation *op, uint32_t first, AffineCode joiner,
                             AffineShape *shape)
{
    bool is_set = joiner == AFFINE_BOTH;
    Text names[MAX_INPUTS];
    *shape = (AffineShape){0};
    bool is_bare = !is_set && *p->at == '('; /* as in memref.transpose */
    if (!is_bare &&
        (!tj_expect_word(p, is_set ? "affine_set" : "affine_map") || !tj_expect(p, '<')))
        return false;
    if (!tj_expect(p, '(') || !parse_names(p, ')', names, &shape->num_inputs))
        return false;
    shape->num_dims = shape->num_inputs;
    if (tj_eat(p, '[') && !parse_names(p, ']', names, &shape->num_inputs))
        return false;
    Expressions parser = {p, op, names, shape->num_inputs, shape->num_dims, first, 0};
    return (is_set ? tj_expect(p, ':') : tj_expect_arrow(p)) && tj_expect(p, '(') &&
           parse_list(&parser, ')', joiner, &shape->num_results) && (is_bare || tj_expect(p, '>'));
}

bool tj_affine_add_map(Lowerer *l, Operation *op, Attr map, uint32_t first, AffineCode joiner,
                       AffineShape *shape)
{
    return map && parse_map_or_set(TJ_PARSER_AT(l, tj_attr_text(map)), op, first, joiner, shape);
}
