/* Chooses templates for arithmetic, compares, selects and branches. */
#include "stitch/select.h"

static bool try_with(Stitcher *s, Choice *choice, Form form, Value a, Value b)
{
    if (!tj_choice_try(s, choice, form))
        return false;
    tj_choice_add(choice, a);
    if (b)
        tj_choice_add(choice, b);
    return true;
}

static bool try_constant_operand(Stitcher *s, Choice *choice, const Op *op, Type type)
{
    int64_t first;
    if (op->code == OP_SUB && tj_select_constant(s, op->a, &first) && !first)
        return try_with(s, choice, tj_form(FAMILY_NEG, type), op->b, 0);
    if (!tj_select_constant(s, op->b, &choice->immediate))
        return false;
    if (op->code == OP_XOR && choice->immediate == -1 &&
        try_with(s, choice, tj_form(FAMILY_NOT, type), op->a, 0))
        return true;
    return try_with(s, choice, tj_form(op->code, type) | FORM_IMMEDIATE, op->a, 0);
}

/* An add that also does the shift or multiply behind its second operand. */
static bool try_fused_add(Stitcher *s, Choice *choice, Type type, Value a, Value b)
{
    const Op *term = tj_select_fusible(s, b);
    unsigned scale_log2;
    if (tj_select_scaled(s, term, &scale_log2))
        return try_with(s, choice, tj_form(OP_ADD, type) | tj_form_scale(scale_log2), a, term->a);
    if (term->code != OP_MUL || !try_with(s, choice, tj_form(FAMILY_MADD, type), term->a, term->b))
        return false;
    tj_choice_add(choice, a);
    return true;
}

static bool try_memory_operand(Stitcher *s, Choice *choice, Value value, Value a, Value b)
{
    const Op *op = &s->ops[value];
    if (s->ops[b].code != OP_LOAD || a == b)
        return false;
    tj_choice_add(choice, a);
    if (tj_select_memory_operand(s, choice, tj_form(op->code, op->type) | FORM_MEMORY, b, value))
        return true;
    choice->num_inputs = 0;
    return false;
}

static bool ignores_upper_bits(Opcode code)
{
    return code == OP_ADD || code == OP_SUB || code == OP_MUL || code == OP_AND || code == OP_OR ||
           code == OP_XOR;
}

void tj_select_binary(Stitcher *s, Choice *choice, Value value)
{
    const Op *op = &s->ops[value];
    Type type = ignores_upper_bits(op->code) ? tj_select_widened(op->type) : op->type;
    bool commutes = tj_op_is(op, IS_COMMUTATIVE);
    if (try_constant_operand(s, choice, op, type))
        return;
    if (op->code == OP_ADD && (try_fused_add(s, choice, type, op->a, op->b) ||
                               try_fused_add(s, choice, type, op->b, op->a)))
        return;
    if (try_memory_operand(s, choice, value, op->a, op->b) ||
        (commutes && try_memory_operand(s, choice, value, op->b, op->a)))
        return;
    choice->form = tj_form(op->code, type);
    choice->commutes = commutes;
    try_with(s, choice, choice->form, op->a, op->b);
}

/* The inputs of `compare`, for a `form` that lacks only the predicate. */
static bool try_compare(Stitcher *s, Choice *choice, Form form, const Op *compare,
                        unsigned predicate)
{
    form |= tj_form_predicate(predicate);
    choice->form = form;
    if (tj_select_constant(s, compare->b, &choice->immediate)) {
        if (!choice->immediate && try_with(s, choice, form | FORM_ZERO, compare->a, 0))
            return true;
        if (try_with(s, choice, form | FORM_IMMEDIATE, compare->a, 0))
            return true;
    }
    return try_with(s, choice, form, compare->a, compare->b);
}

void tj_select_compare(Stitcher *s, Choice *choice, Value value)
{
    const Op *op = &s->ops[value];
    try_compare(s, choice, tj_form(op->code, s->ops[op->a].type), op, op->aux);
}

static bool is_compare(const Op *op)
{
    return op->code == OP_ICMP || op->code == OP_FCMP;
}

void tj_select_select(Stitcher *s, Choice *choice, Value value)
{
    const Op *op = &s->ops[value];
    const Op *compare = tj_select_nearby(s, op->a);
    Form form = tj_form(OP_SELECT, tj_select_widened(op->type));
    Form compared = (Form)s->ops[compare->a].type << FORM_COMPARED_SHIFT;
    if (!is_compare(compare) || !try_compare(s, choice, form | compared, compare, compare->aux)) {
        choice->form = form;
        try_with(s, choice, form, op->a, 0);
    }
    tj_choice_add(choice, op->b);
    tj_choice_add(choice, op->c);
}

/* (a & mask) == 0, and its opposite. */
static bool try_test(Stitcher *s, Choice *choice, const Op *compare, unsigned predicate)
{
    const Op *masked = tj_select_fusible(s, compare->a);
    int64_t zero;
    return masked->code == OP_AND && compare->code == OP_ICMP && predicate <= ICMP_NE &&
           tj_select_constant(s, compare->b, &zero) && !zero &&
           tj_select_constant(s, masked->b, &choice->immediate) &&
           try_with(s, choice,
                    tj_form(FAMILY_BRANCH_TEST, masked->type) | tj_form_predicate(predicate) |
                        FORM_IMMEDIATE,
                    masked->a, 0);
}

static bool try_compare_and_branch(Stitcher *s, Choice *choice, Value value, const Op *compare,
                                   unsigned predicate)
{
    Form form = tj_form(FAMILY_BRANCH, s->ops[compare->a].type);
    if (try_test(s, choice, compare, predicate))
        return true;
    if (!s->values[s->ops[value].a].next_use &&
        tj_select_constant(s, compare->b, &choice->immediate) &&
        tj_select_memory_operand(s, choice,
                                 form | tj_form_predicate(predicate) | FORM_MEMORY | FORM_IMMEDIATE,
                                 compare->a, value))
        return true;
    return try_compare(s, choice, form, compare, predicate);
}

/* Makes the template that is taken along edge 0, or along edge 1 if `commutes`. That is whichever
 * does not lead to the next block. */
void tj_select_branch(Stitcher *s, Choice *choice, Value value)
{
    const Op *compare = tj_select_nearby(s, s->ops[value].a);
    const Edge *edges = tj_stitch_edges(s, &s->blocks[s->position]);
    uint32_t first = tj_stitch_position(s, &edges[0]);
    uint32_t second = tj_stitch_position(s, &edges[1]);
    bool negates = first == s->position + 1 || (first > s->position && second <= s->position);
    choice->commutes = negates;
    if (is_compare(compare) &&
        try_compare_and_branch(s, choice, value, compare,
                               negates ? tj_predicate_negated(compare->code, compare->aux)
                                       : compare->aux))
        return;
    choice->form =
        tj_form(FAMILY_BRANCH, TY_I1) | tj_form_predicate(negates ? ICMP_EQ : ICMP_NE) | FORM_ZERO;
    try_with(s, choice, choice->form, s->ops[value].a, 0);
}
