/* Shared by the files that write a function's code. */
#ifndef TJ_STITCH_EMIT_H
#define TJ_STITCH_EMIT_H

#include "stitch/cache.h"

/* Returns where the template's code was copied. A branch hole is left to the caller. */
uint8_t *tj_emit_template(Stitcher *s, const Insn *insn);

void tj_emit_entry(Stitcher *s);
void tj_emit_call(Stitcher *s, const Insn *insn);
void tj_emit_invoke(Stitcher *s, const Insn *insn);
void tj_emit_receive(Stitcher *s, const Insn *insn);
void tj_emit_tail_call(Stitcher *s, const Insn *insn);
void tj_emit_return(Stitcher *s, const Insn *insn);

void tj_emit_jump(Stitcher *s);
void tj_emit_branch(Stitcher *s, const Insn *insn);
void tj_emit_table(Stitcher *s, const Insn *insn);
void tj_emit_detours(Stitcher *s);

/* Moves that happen all at once. They go from Stitcher.first_move to the end of Stitcher.moves,
 * and do not change the cache. */
void tj_moves_emit(Stitcher *s, Move *moves, uint32_t count);

static inline void tj_moves_add(Stitcher *s, MoveEnd to, Value from)
{
    Register reg = s->values[from].reg;
    if (to.reg == NO_REGISTER || to.reg != reg)
        TJ_PUSH(s->arena, s->moves, (Move){.to = to, .from = {from, reg}});
}

static inline bool tj_moves_pending(const Stitcher *s)
{
    return s->moves.count != s->first_move;
}

static inline void tj_moves_flush(Stitcher *s)
{
    if (tj_moves_pending(s))
        tj_moves_emit(s, s->moves.at + s->first_move, s->moves.count - s->first_move);
    s->moves.count = s->first_move;
}

static inline RegisterSet tj_emit_allowed(const Stitcher *s, const Operand *operand)
{
    RegisterSet allowed = operand->allowed;
    return (allowed << FIRST_VECTOR_REGISTER | allowed) & tj_registers_for(s, operand->type);
}

static inline Register tj_emit_scratch(Stitcher *s, Type type)
{
    if (TJ_UNLIKELY(type == TY_MASK)) { /* unlike the others, a caller may expect it kept */
        s->touched |= REGISTER_BIT(s->glue->scalable->mask_scratch);
        return s->glue->scalable->mask_scratch;
    }
    if (TJ_UNLIKELY(type == TY_BITS))
        return s->wide->mask_scratch;
    return tj_type_is_vector_class(type) ? s->glue->vector_scratch : s->glue->scratch;
}

/* The register that holds a value, bringing it into one if need be. */
static inline Register tj_emit_in_register(Stitcher *s, Value value)
{
    const ValueState *state = &s->values[value];
    return state->reg != NO_REGISTER ? state->reg
                                     : tj_cache_bring(s, value, tj_registers_for(s, state->type));
}

#endif
