/* Reads affine maps, sets and subscripts, and turns them into IR or into a memref's strides. */
#include "read/loops/affine_map.h"

#include "read/verify/verify.h"

enum { MAX_INPUTS = 2 * MAX_RANK };

typedef struct Parser {
    Reader *r;
    Operation *op;
    const Text *names; /* of a map's inputs; NULL where expressions name values directly */
    uint32_t num_names, num_dims, first_operand;
    uint32_t dims_seen; /* how many times the expressions so far have named a dimension */
} Parser;

static bool parse_sum(Parser *p);

bool tj_affine_add_leaf(Reader *r, Operation *op, AffineCode code, int64_t number)
{
    if (!TJ_RESERVE(r->scratch, op->numbers, 2))
        return false;
    int64_t *leaf = op->numbers.at + op->numbers.count;
    op->numbers.count += 2;
    leaf[0] = code;
    leaf[1] = number;
    return true;
}

static bool parse_value(Parser *p)
{
    Reader *r = p->r;
    uint32_t position = p->op->operands.count;
    bool is_symbol = tj_eat_word(r, "symbol");
    p->dims_seen += !is_symbol;
    return (!is_symbol || tj_expect(r, '(')) && tj_parse_operand(r, p->op) &&
           tj_resolve(r, p->op, position, r->index) && (!is_symbol || tj_expect(r, ')')) &&
           tj_verify_affine_input(r, p->op->operands.at[position].one, is_symbol) &&
           tj_affine_add_leaf(r, p->op, AFFINE_OPERAND, position);
}

static bool parse_input(Parser *p)
{
    Text name = tj_word_at(p->r->at);
    for (uint32_t i = 0; i < p->num_names; i++) {
        if (p->names[i].length == name.length && !memcmp(p->names[i].at, name.at, name.length)) {
            tj_advance(p->r, name.length);
            p->dims_seen += i < p->num_dims;
            return tj_affine_add_leaf(p->r, p->op, AFFINE_OPERAND, p->first_operand + i);
        }
    }
    return tj_expected(p->r, "a number, or a dimension or symbol that the map declares");
}

static bool parse_factor(Parser *p)
{
    Reader *r = p->r;
    if (tj_char_is(*r->at, CHAR_DIGIT)) {
        int64_t number;
        return tj_parse_int(r, &number) && tj_affine_add_leaf(r, p->op, AFFINE_CONSTANT, number);
    }
    if (*r->at != '(' && *r->at != '-')
        return p->names ? parse_input(p) : parse_value(p);
    if (!tj_descend(r))
        return false;
    bool ok;
    if (tj_eat(r, '-'))
        ok = tj_affine_add_leaf(r, p->op, AFFINE_CONSTANT, 0) && parse_factor(p) &&
             tj_add_number(r, p->op, AFFINE_SUB);
    else
        ok = tj_expect(r, '(') && parse_sum(p) && tj_expect(r, ')');
    r->depth--;
    return ok;
}

static AffineCode eat_product_operator(Reader *r)
{
    if (tj_eat(r, '*'))
        return AFFINE_MUL;
    if (!tj_char_is(*r->at, CHAR_LETTER))
        return AFFINE_NONE;
    if (tj_eat_word(r, "floordiv"))
        return AFFINE_FLOOR_DIV;
    if (tj_eat_word(r, "ceildiv"))
        return AFFINE_CEIL_DIV;
    return tj_eat_word(r, "mod") ? AFFINE_MOD : AFFINE_NONE;
}

static bool parse_product(Parser *p)
{
    Reader *r = p->r;
    uint32_t before_left = p->dims_seen;
    if (!parse_factor(p))
        return false;
    for (AffineCode code; (code = eat_product_operator(r)) != AFFINE_NONE;) {
        const char *right = r->at;
        uint32_t before_right = p->dims_seen;
        if (!parse_factor(p) || !tj_add_number(r, p->op, code))
            return false;
        if (p->dims_seen != before_right && (code != AFFINE_MUL || before_right != before_left) &&
            tj_needs_verifying(r, right))
            return tj_error_at(r, right, "this is not affine; expected a number or a symbol");
    }
    return true;
}

static bool parse_sum(Parser *p)
{
    Reader *r = p->r;
    if (!parse_product(p))
        return false;
    while (*r->at == '+' || *r->at == '-') {
        AffineCode code = *r->at == '+' ? AFFINE_ADD : AFFINE_SUB;
        tj_advance(r, 1);
        if (!parse_product(p) || !tj_add_number(r, p->op, code))
            return false;
    }
    return true;
}

static bool parse_constraint(Parser *p)
{
    Reader *r = p->r;
    if (!parse_sum(p))
        return false;
    AffineCode code = AFFINE_EQUAL;
    if (tj_eat(r, '>'))
        code = AFFINE_AT_LEAST;
    else if (tj_eat(r, '<'))
        code = AFFINE_AT_MOST;
    else if (!tj_eat(r, '='))
        return tj_expected(r, "`==`, `>=` or `<=`");
    return tj_expect(r, '=') && parse_sum(p) && tj_add_number(r, p->op, code);
}

/* The items up to and including `closer`. Constraints are those joined by AFFINE_BOTH. */
static bool parse_list(Parser *p, char closer, AffineCode joiner, uint32_t *count)
{
    Reader *r = p->r;
    *count = 0;
    if (*r->at == closer && joiner != AFFINE_MIN && joiner != AFFINE_MAX)
        return tj_eat(r, closer);
    do {
        if (!(joiner == AFFINE_BOTH ? parse_constraint(p) : parse_sum(p)))
            return false;
        if ((*count)++ && joiner != AFFINE_NONE && !tj_add_number(r, p->op, joiner))
            return false;
    } while (tj_eat(r, ','));
    return tj_expect(r, closer);
}

bool tj_parse_affine_expr(Reader *r, Operation *op)
{
    return parse_sum(&(Parser){.r = r, .op = op});
}

bool tj_parse_affine_exprs(Reader *r, Operation *op, char closer, AffineCode joiner)
{
    uint32_t count;
    return parse_list(&(Parser){.r = r, .op = op}, closer, joiner, &count);
}

static bool parse_names(Reader *r, char closer, Text *names, uint32_t *count)
{
    if (tj_eat(r, closer))
        return true;
    do {
        Text name = tj_word_at(r->at);
        if (!name.length)
            return tj_expected(r, "the name of a dimension or symbol");
        if (*count == MAX_INPUTS)
            return tj_needs_rewrite(r, r->at, "an affine map with so many inputs");
        for (uint32_t i = 0; i < *count; i++)
            if (names[i].length == name.length && !memcmp(names[i].at, name.at, name.length))
                return tj_error_at(r, r->at, "the map already has this name");
        names[(*count)++] = name;
        tj_advance(r, name.length);
    } while (tj_eat(r, ','));
    return tj_expect(r, closer);
}

static bool parse_map_or_set(Reader *r, Operation *op, uint32_t first, AffineCode joiner,
                             AffineShape *shape)
{
    bool is_set = joiner == AFFINE_BOTH;
    Text names[MAX_INPUTS];
    *shape = (AffineShape){0};
    bool is_bare = !is_set && *r->at == '('; /* as in memref.transpose */
    if (!is_bare &&
        (!tj_expect_word(r, is_set ? "affine_set" : "affine_map") || !tj_expect(r, '<')))
        return false;
    if (!tj_expect(r, '(') || !parse_names(r, ')', names, &shape->num_inputs))
        return false;
    shape->num_dims = shape->num_inputs;
    if (tj_eat(r, '[') && !parse_names(r, ']', names, &shape->num_inputs))
        return false;
    Parser parser = {r, op, names, shape->num_inputs, shape->num_dims, first, 0};
    return (is_set ? tj_expect(r, ':') : tj_expect_arrow(r)) && tj_expect(r, '(') &&
           parse_list(&parser, ')', joiner, &shape->num_results) && (is_bare || tj_expect(r, '>'));
}

bool tj_affine_add_map(Reader *r, Operation *op, Attr map, uint32_t first, AffineCode joiner,
                       AffineShape *shape)
{
    if (!map)
        return false;
    const char *saved = tj_enter_attr(r, map);
    bool ok = parse_map_or_set(r, op, first, joiner, shape);
    r->at = saved;
    return ok;
}

bool tj_affine_add_set(Reader *r, Operation *op, Attr set, AffineShape *shape)
{
    if (!tj_affine_add_map(r, op, set, 0, AFFINE_BOTH, shape))
        return false;
    if (shape->num_results)
        return true;
    const int64_t always[] = {AFFINE_CONSTANT, 0, AFFINE_CONSTANT, 0, AFFINE_EQUAL};
    for (size_t i = 0; i < sizeof always / sizeof *always; i++)
        if (!tj_add_number(r, op, always[i]))
            return false;
    return true;
}

static Value divide(Reader *r, AffineCode code, Value a, Value divisor)
{
    if (code == AFFINE_MOD)
        return tj_index_mod(r, a, divisor);
    return (code == AFFINE_FLOOR_DIV ? tj_index_floor_div : tj_index_ceil_div)(r, a, divisor);
}

Value tj_affine_apply(Reader *r, AffineCode code, Value a, Value b)
{
    Builder *builder = &r->builder;
    switch (code) {
    case AFFINE_ADD: return tj_index_add(r, a, b);
    case AFFINE_SUB: return tj_index_sub(r, a, b);
    case AFFINE_MUL: return tj_index_mul(r, a, b);
    case AFFINE_MIN: return tj_build_select(builder, tj_index_compare(r, ICMP_SLT, a, b), a, b);
    case AFFINE_MAX: return tj_build_select(builder, tj_index_compare(r, ICMP_SGT, a, b), a, b);
    case AFFINE_EQUAL: return tj_index_compare(r, ICMP_EQ, a, b);
    case AFFINE_AT_LEAST: return tj_index_compare(r, ICMP_SGE, a, b);
    case AFFINE_AT_MOST: return tj_index_compare(r, ICMP_SLE, a, b);
    case AFFINE_BOTH: return tj_build_binary(builder, OP_AND, a, b);
    default: return divide(r, code, a, b);
    }
}

bool tj_affine_run(Reader *r, const Operation *op, Vals *values)
{
    Val *stack = TJ_NEW(&r->local, Val, op->numbers.count / 2);
    if (!stack)
        return false;
    uint32_t depth = 0;
    for (uint32_t i = 0; i < op->numbers.count; i++) {
        AffineCode code = (AffineCode)op->numbers.at[i];
        if (code == AFFINE_CONSTANT) {
            stack[depth++] = tj_val(r->index, tj_i64(r, op->numbers.at[++i]));
        } else if (code == AFFINE_OPERAND) {
            uint32_t position = (uint32_t)op->numbers.at[++i];
            if (TJ_UNLIKELY(position >= op->operands.count))
                return tj_require_operands(r, op, position + 1);
            if (TJ_UNLIKELY(op->operands.at[position].type != r->index))
                return tj_check_indices(r, (Vals){op->operands.at + position, 1});
            stack[depth++] = op->operands.at[position];
        } else {
            depth--;
            Value value = tj_affine_apply(r, code, stack[depth - 1].one, stack[depth].one);
            stack[depth - 1] = tj_val(code >= AFFINE_EQUAL ? r->i1 : r->index, value);
        }
    }
    *values = (Vals){stack, depth};
    return true;
}

bool tj_attr_permutation(Reader *r, Attr map, uint32_t num_dims, Ints *dims)
{
    Operation program = {0};
    AffineShape shape;
    if (!tj_affine_add_map(r, &program, map, 0, AFFINE_NONE, &shape))
        return false;
    bool ok = shape.num_dims == num_dims && shape.num_inputs == num_dims &&
              program.numbers.count == 2 * shape.num_results;
    int64_t *at = program.numbers.at;
    uint64_t seen = 0;
    for (size_t i = 0; ok && i < shape.num_results; i++) {
        bool is_dim = at[2 * i] == AFFINE_OPERAND;
        int64_t number = at[2 * i + 1];
        ok = is_dim ? !(seen >> number & 1) : number == 0;
        seen |= is_dim ? UINT64_C(1) << number : 0;
        at[i] = is_dim ? number : -1;
    }
    *dims = (Ints){at, shape.num_results};
    return ok || tj_op_error(r, "needs a map that permutes %u dimensions", num_dims);
}

/* Layouts. A linear form is a coefficient for each dimension and then a constant; whatever depends
 * on a symbol is DYNAMIC. */

static int64_t combine_coefficients(AffineCode code, int64_t a, int64_t b)
{
    if (code == AFFINE_MUL && (a == 0 || b == 0))
        return 0;
    if (a == DYNAMIC || b == DYNAMIC)
        return DYNAMIC;
    if (code == AFFINE_MUL)
        return (int64_t)((uint64_t)a * (uint64_t)b);
    return (int64_t)(code == AFFINE_ADD ? (uint64_t)a + (uint64_t)b : (uint64_t)a - (uint64_t)b);
}

static bool has_no_dims(const int64_t *form, uint32_t rank)
{
    for (uint32_t i = 0; i < rank; i++)
        if (form[i])
            return false;
    return true;
}

/* Leaves the result in `a`. False if it is not linear. */
static bool combine_forms(AffineCode code, int64_t *a, const int64_t *b, uint32_t rank)
{
    if (code == AFFINE_ADD || code == AFFINE_SUB) {
        for (uint32_t i = 0; i <= rank; i++)
            a[i] = combine_coefficients(code, a[i], b[i]);
        return true;
    }
    bool is_a_scale = has_no_dims(a, rank);
    if (code != AFFINE_MUL || (!is_a_scale && !has_no_dims(b, rank)))
        return false;
    int64_t scale = is_a_scale ? a[rank] : b[rank];
    for (uint32_t i = 0; i <= rank; i++)
        a[i] = combine_coefficients(code, is_a_scale ? b[i] : a[i], scale);
    return true;
}

/* NULL if the program's one expression is not linear. */
static const int64_t *linear_form(Reader *r, const Operation *program, uint32_t rank)
{
    size_t width = (size_t)rank + 1;
    int64_t *stack = TJ_NEW(&r->local, int64_t, program->numbers.count / 2 * width);
    int64_t *top = stack;
    for (uint32_t i = 0; stack && i < program->numbers.count; i++) {
        AffineCode code = (AffineCode)program->numbers.at[i];
        if (code > AFFINE_OPERAND) {
            top -= width;
            if (!combine_forms(code, top - width, top, rank))
                return NULL;
            continue;
        }
        int64_t number = program->numbers.at[++i];
        memset(top, 0, width * sizeof *top);
        if (code == AFFINE_OPERAND && number < rank)
            top[number] = 1;
        else
            top[rank] = code == AFFINE_CONSTANT ? number : DYNAMIC;
        top += width;
    }
    return stack;
}

static bool is_identity_map(const Operation *program, uint32_t rank)
{
    if (program->numbers.count != 2 * rank)
        return false;
    for (size_t i = 0; i < rank; i++)
        if (program->numbers.at[2 * i] != AFFINE_OPERAND ||
            program->numbers.at[2 * i + 1] != (int64_t)i)
            return false;
    return true;
}

bool tj_layout_strides(Reader *r, Attr map, uint32_t rank, const int64_t *shape, int64_t *strides,
                       int64_t *offset, bool *is_identity)
{
    Operation program = {0};
    AffineShape map_shape;
    if (!tj_affine_add_map(r, &program, map, 0, AFFINE_NONE, &map_shape))
        return false;
    if (map_shape.num_dims != rank)
        return tj_error_at(r, map, "the layout has %u dimensions, but the memref has %u",
                           map_shape.num_dims, rank);
    *is_identity = is_identity_map(&program, rank);
    if (*is_identity) {
        int64_t stride = 1;
        for (uint32_t i = rank; i--; stride = combine_coefficients(AFFINE_MUL, stride, shape[i]))
            strides[i] = stride;
        *offset = 0;
        return true;
    }
    const int64_t *form = map_shape.num_results == 1 ? linear_form(r, &program, rank) : NULL;
    if (!form)
        return false;
    memcpy(strides, form, rank * sizeof *strides);
    *offset = form[rank];
    return true;
}
