/* Shared by the files that choose templates. Selection walks backwards, so a value with no use
 * yet is dead, or is needed only by the ops that have fused it. */
#ifndef TJ_STITCH_SELECT_H
#define TJ_STITCH_SELECT_H

#include "stitch/state.h"

/* An instruction being chosen. */
typedef struct Choice {
    const Stencil *stencil;
    Form form;
    int64_t immediate;
    int64_t displacement;
    Value inputs[4];
    uint8_t num_inputs;
    uint8_t base_use;
    bool far_base, commutes;
} Choice;

static inline void tj_choice_add(Choice *choice, Value input)
{
    choice->inputs[choice->num_inputs++] = input;
}

/* Takes the first template of `form` that accepts the choice's numbers, if there is one. */
static inline bool tj_choice_try(Stitcher *s, Choice *choice, Form form)
{
    for (const Stencil *stencil = tj_form_find(s->forms, form); stencil; stencil = stencil->next) {
        const Template *t = stencil->template;
        if ((!(form & FORM_IMMEDIATE) ||
             tj_form_accepts(s->target, t, HOLE_IMMEDIATE, choice->immediate)) &&
            (!choice->displacement ||
             tj_form_accepts(s->target, t, HOLE_DISPLACEMENT, choice->displacement))) {
            choice->stencil = stencil;
            choice->form = form;
            return true;
        }
    }
    return false;
}

/* The op, if it is in the block being selected and may be fused into a later one. Else a NOP. */
static inline const Op *tj_select_nearby(const Stitcher *s, Value value)
{
    const Block *block = s->blocks[s->position].block;
    return &s->ops[value >= block->first && value < block->end && !s->options.no_fused_forms ? value
                                                                                             : 0];
}

/* The same, when nothing after the op being selected needs its value. */
static inline const Op *tj_select_fusible(const Stitcher *s, Value value)
{
    return s->values[value].next_use ? s->ops : tj_select_nearby(s, value);
}

static inline bool tj_select_constant(const Stitcher *s, Value value, int64_t *bits)
{
    const Op *op = &s->ops[value];
    if (op->code != OP_CONST || !tj_type_is_int(op->type) || s->options.no_immediates)
        return false;
    *bits = tj_const_bits(op);
    return true;
}

/* Whether `value` is an index shifted left by 1 to 3. */
static inline bool tj_select_scaled(const Stitcher *s, const Op *op, unsigned *scale_log2)
{
    int64_t amount;
    if (op->code != OP_SHL || !tj_select_constant(s, op->b, &amount) || amount < 1 || amount > 3)
        return false;
    *scale_log2 = (unsigned)amount;
    return true;
}

/* The I32 that `value` extends by its sign, if that is best done by its user. Else 0. */
static inline Value tj_select_narrow_index(const Stitcher *s, Value value)
{
    const Op *op = &s->ops[value];
    bool suits =
        op->code == OP_SEXT && s->ops[op->a].type == TY_I32 && s->ops[op->a].code != OP_LOAD;
    return suits && tj_select_fusible(s, value) == op ? op->a : 0;
}

/* Narrow values share the 32-bit templates of ops whose low bits depend on low bits alone. */
static inline Type tj_select_widened(Type type)
{
    return type < TY_I32 ? TY_I32 : type;
}

/* The same for ops that leave a sign's bits as they find them. */
static inline Type tj_select_word(const Stitcher *s, Type type)
{
    return type <= TY_I32 ? s->word : type;
}

/* For a user that ignores the bits above an I32: the I64 that `value` truncates, if nothing later
 * needs that work done. Else `value`. */
static inline Value tj_select_low_bits(const Stitcher *s, Value value)
{
    const Op *op = &s->ops[value];
    return TJ_UNLIKELY(op->code == OP_FREEZE) && s->ops[op->a].type == TY_I64 &&
                   !s->values[value].next_use
               ? op->a
               : value;
}

/* Op.aux of an extension that has become an OP_TRUNC, so that it shares its operand's register. */
enum { TRUNC_WIDENS = 0x80 };

/* Whether an integer's register has zeros above its type. */
bool tj_select_is_zero_extended(const Stitcher *s, Value value);
/* For an OP_TRUNC, OP_SEXT, OP_ZEXT or OP_FREEZE. */
void tj_select_drop_conversion(const Stitcher *s, Op *op);

/* Each fills `choice` for the op that makes `value`. The stencil stays NULL if there is none. */
void tj_select_binary(Stitcher *s, Choice *choice, Value value);
void tj_select_compare(Stitcher *s, Choice *choice, Value value);
void tj_select_select(Stitcher *s, Choice *choice, Value value);
void tj_select_branch(Stitcher *s, Choice *choice, Value value);
void tj_select_extension(Stitcher *s, Choice *choice, Value value);
void tj_select_load(Stitcher *s, Choice *choice, Value value);
void tj_select_store(Stitcher *s, Choice *choice, Value value);

/* Tries `form` with the load that makes `operand` done by the instruction for `user` itself.
 * On success the address follows the choice's inputs. */
bool tj_select_memory_operand(Stitcher *s, Choice *choice, Form form, Value operand, Value user);

/* False, leaving `choice` as it was, if the template that the op names is best as it is. */
bool tj_select_named_form(Stitcher *s, Choice *choice, Value value);

/* A register's low half or first lane is that register, so a template can read it there. */
Value tj_select_whole(const Stitcher *s, Value value);

#endif
