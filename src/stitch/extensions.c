/* Drops the conversions that have nothing to do: freezes, and extensions whose bits a template has
 * already cleared.
 *
 * Where Target.extends_words, an I32 gets its sign's bits from whatever makes it. Extending one by
 * its sign then costs nothing, and truncating to one does. An OP_FREEZE that is left stands for
 * that work. */
#include "stitch/select.h"

/* The opcodes whose I32 templates return an i64. */
static bool clears_upper_half(Opcode code)
{
    return code == OP_ADD || code == OP_SUB || code == OP_MUL ||
           (code >= OP_AND && code <= OP_ASHR);
}

static bool has_no_sign(const Stitcher *s, const Op *op)
{
    int64_t number;
    return (op->code == OP_AND && tj_select_constant(s, op->b, &number) && number >= 0) ||
           (op->code == OP_LSHR && tj_select_constant(s, op->b, &number) && number > 0);
}

static bool is_extended_word(const Stitcher *s, const Op *op)
{
    return op->type == TY_I32 && s->word == TY_I64;
}

bool tj_select_is_zero_extended(const Stitcher *s, Value value)
{
    const Op *op = &s->ops[value];
    if (TJ_UNLIKELY(is_extended_word(s, op)) && op->code != OP_ZEXT && op->code != OP_TRUNC)
        return has_no_sign(s, op);
    switch (op->code) {
    case OP_LOAD:
    case OP_ICMP:
    case OP_FCMP:
    case OP_ZEXT: return true;
    case OP_TRUNC: return op->aux == TRUNC_WIDENS;
    default: return op->type == TY_I32 && clears_upper_half(op->code);
    }
}

/* No form looks through a truncation, so its operand is made once and has one value. Only an
 * undefined one is never made at all. */
static void drop_freeze(const Stitcher *s, Op *op)
{
    const Op *source = op;
    while (source->code == OP_TRUNC || source->code == OP_FREEZE)
        source = &s->ops[source->a];
    if (source->code == OP_UNDEF)
        *op = (Op){.code = OP_CONST, .type = op->type};
    else if (!is_extended_word(s, op))
        op->code = OP_TRUNC;
}

void tj_select_drop_conversion(const Stitcher *s, Op *op)
{
    if (op->code == OP_FREEZE) {
        drop_freeze(s, op);
    } else if (op->code == OP_TRUNC) {
        if (is_extended_word(s, op) && s->ops[op->a].type == TY_I64)
            op->code = OP_FREEZE;
    } else if (op->code == OP_SEXT && is_extended_word(s, &s->ops[op->a])) {
        op->code = OP_TRUNC;
    } else if (!s->options.no_fused_forms && tj_select_is_zero_extended(s, op->a) &&
               (op->code == OP_ZEXT || has_no_sign(s, &s->ops[op->a]))) {
        op->code = OP_TRUNC;
        op->aux = TRUNC_WIDENS;
    }
}
