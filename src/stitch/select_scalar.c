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

/* What `value` extends, if a mask clears every bit that the extension made. Else `value`. */
static Value before_extension(const Stitcher *s, Value value, int64_t mask)
{
    const Op *op = tj_select_fusible(s, value);
    bool is_extension = op->code == OP_ZEXT || op->code == OP_SEXT;
    return is_extension && !((uint64_t)mask >> tj_type_bits(s->ops[op->a].type)) ? op->a : value;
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
    Value a = op->code == OP_AND ? before_extension(s, op->a, choice->immediate) : op->a;
    return try_with(s, choice, tj_form(op->code, type) | FORM_IMMEDIATE, a, 0);
}

static bool try_scaled_add(Stitcher *s, Choice *choice, Type type, Value a, Value index,
                           unsigned scale_log2)
{
    Form form = tj_form(OP_ADD, type) | tj_form_scale(scale_log2);
    Value narrow = tj_select_narrow_index(s, index);
    return (narrow && try_with(s, choice, form | FORM_SEXT, a, narrow)) ||
           (scale_log2 && try_with(s, choice, form, a, index));
}

/* Does the shift behind `b` too. A narrow value's upper bits must not come down. */
static bool try_shifted(Stitcher *s, Choice *choice, Form form, Value a, const Op *shift)
{
    return shift->code >= OP_SHL && shift->code <= OP_ASHR && shift->type >= TY_I32 &&
           tj_select_constant(s, shift->b, &choice->immediate) &&
           try_with(s, choice, form | tj_form_shift(shift->code), a, shift->a);
}

/* An op that also does the shift, extension or multiply behind its second operand. */
static bool try_fused(Stitcher *s, Choice *choice, Opcode code, Type type, Value a, Value b)
{
    const Op *term = tj_select_fusible(s, b);
    unsigned scale_log2;
    if (code != OP_ADD)
        return try_shifted(s, choice, tj_form(code, type), a, term);
    if (tj_select_scaled(s, term, &scale_log2))
        return try_scaled_add(s, choice, type, a, term->a, scale_log2);
    if (term->code == OP_SEXT)
        return try_scaled_add(s, choice, type, a, b, 0);
    if (term->code != OP_MUL)
        return try_shifted(s, choice, tj_form(code, type), a, term);
    if (!try_with(s, choice, tj_form(FAMILY_MADD, type), term->a, term->b))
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
    Op direct;
    if (TJ_UNLIKELY(s->word != TY_I32) && op->code >= OP_AND && op->code <= OP_XOR) {
        type = tj_select_word(s, type);
    } else if (TJ_UNLIKELY(s->word != TY_I32)) {
        direct = *op;
        direct.a = tj_select_low_bits(s, op->a);
        direct.b = tj_select_low_bits(s, op->b);
        op = &direct;
    }
    bool commutes = tj_op_is(op, IS_COMMUTATIVE);
    if (try_constant_operand(s, choice, op, type))
        return;
    if (ignores_upper_bits(op->code) &&
        (try_fused(s, choice, op->code, type, op->a, op->b) ||
         (commutes && try_fused(s, choice, op->code, type, op->b, op->a))))
        return;
    if (try_memory_operand(s, choice, value, op->a, op->b) ||
        (commutes && try_memory_operand(s, choice, value, op->b, op->a)))
        return;
    choice->form = tj_form(op->code, type);
    choice->commutes = commutes;
    try_with(s, choice, choice->form, op->a, op->b);
}

/* Narrow compares extend their operands on some targets, which is needless if that is done.
 * A constant's register is extended by its sign. */
static Type compared_type(const Stitcher *s, const Op *compare)
{
    Type type = s->ops[compare->a].type;
    int64_t number;
    bool widens =
        (type == TY_I8 || type == TY_I16) &&
        (compare->aux <= ICMP_NE || compare->aux >= ICMP_ULT) &&
        tj_select_is_zero_extended(s, compare->a) &&
        (tj_select_constant(s, compare->b, &number) ? number >= 0
                                                    : tj_select_is_zero_extended(s, compare->b));
    return widens || type == TY_I32 ? s->word : type;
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
    try_compare(s, choice, tj_form(op->code, compared_type(s, op)), op, op->aux);
}

static bool is_compare(const Op *op)
{
    return op->code == OP_ICMP || op->code == OP_FCMP;
}

/* Whether an I1's register is 0 or 1, where that spares an instruction that masks it. */
// NOLINTNEXTLINE(misc-no-recursion): at most `depth` deep
static bool is_whole_bool(const Stitcher *s, Value value, unsigned depth)
{
    const Op *op = &s->ops[value];
    if (s->word == TY_I32 || is_compare(op))
        return s->word != TY_I32;
    if (!depth || op->code < OP_AND || op->code > OP_XOR)
        return false;
    return is_whole_bool(s, op->a, depth - 1)
               ? op->code == OP_AND || is_whole_bool(s, op->b, depth - 1)
               : op->code == OP_AND && is_whole_bool(s, op->b, depth - 1);
}

enum { BOOL_DEPTH = 3 };

void tj_select_select(Stitcher *s, Choice *choice, Value value)
{
    const Op *op = &s->ops[value];
    const Op *compare = tj_select_nearby(s, op->a);
    Form form = tj_form(OP_SELECT, tj_select_word(s, op->type));
    Form compared =
        is_compare(compare) ? (Form)compared_type(s, compare) << FORM_COMPARED_SHIFT : 0;
    if (!compared || !try_compare(s, choice, form | compared, compare, compare->aux)) {
        if (is_whole_bool(s, op->a, BOOL_DEPTH))
            form |= (Form)TY_I64 << FORM_COMPARED_SHIFT | tj_form_predicate(ICMP_NE) | FORM_ZERO;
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
                    tj_form(FAMILY_BRANCH_TEST, masked->type == TY_I32 ? s->word : masked->type) |
                        tj_form_predicate(predicate) | FORM_IMMEDIATE,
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
    return try_compare(s, choice, tj_form(FAMILY_BRANCH, compared_type(s, compare)), compare,
                       predicate);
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
    Type type = is_whole_bool(s, s->ops[value].a, BOOL_DEPTH) ? TY_I64 : TY_I1;
    choice->form =
        tj_form(FAMILY_BRANCH, type) | tj_form_predicate(negates ? ICMP_EQ : ICMP_NE) | FORM_ZERO;
    try_with(s, choice, choice->form, s->ops[value].a, 0);
}
