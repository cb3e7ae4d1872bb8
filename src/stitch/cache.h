/* The register cache: which value each register holds, and whether its slot has it too. */
#ifndef TJ_STITCH_CACHE_H
#define TJ_STITCH_CACHE_H

#include "stitch/code.h"

typedef struct SlotAddress {
    Register base;
    int32_t offset;
} SlotAddress;

SlotAddress tj_cache_slot_address(Stitcher *s, Value value);
void tj_cache_recycle_slot(Stitcher *s, ValueState *state);
/* Copies a value that is in no register, or whose register does not matter, into `reg`. */
void tj_cache_fetch(Stitcher *s, Register reg, Value value);
/* Stores a register into a value's slot. */
void tj_cache_store(Stitcher *s, Value value, Register reg);
/* Moves the value in `from` to the empty register `to`. */
void tj_cache_transfer(Stitcher *s, Register to, Register from);
/* Empties a register, storing its value first if the slot lacks it. */
void tj_cache_evict(Stitcher *s, Register reg);
/* Empties the register among `allowed` that is needed last. */
Register tj_cache_make_room(Stitcher *s, RegisterSet allowed);
/* Empties a register, into a free one of `refuge` if there is one. */
void tj_cache_vacate(Stitcher *s, Register reg, RegisterSet refuge);
/* Brings a value into one of `allowed` that is empty or can be emptied. */
Register tj_cache_bring(Stitcher *s, Value value, RegisterSet allowed);

/* General registers are spilled whole, since a truncated value shares its operand's slot. */
static inline Type tj_spill_type(Type type)
{
    return tj_type_is_vector_class(type) ? type : TY_I64;
}

static inline RegisterSet tj_cache_free(const Stitcher *s)
{
    return s->allocatable & ~s->occupied;
}

static inline void tj_cache_own(Stitcher *s, Register reg, Value value, bool is_dirty)
{
    s->owner[reg] = value;
    s->values[value].reg = reg;
    s->occupied |= REGISTER_BIT(reg);
    s->touched |= REGISTER_BIT(reg);
    s->dirty |= (RegisterSet)is_dirty << reg;
}

static inline void tj_cache_forget(Stitcher *s, Register reg)
{
    s->values[s->owner[reg]].reg = NO_REGISTER;
    s->occupied &= ~REGISTER_BIT(reg);
    s->dirty &= ~REGISTER_BIT(reg);
}

/* The best of some free registers for a value. */
static inline Register tj_cache_pick(const Stitcher *s, const ValueState *state, RegisterSet free)
{
    RegisterSet callee_saved = s->glue->callee_saved;
    RegisterSet best = free & tj_register_set(state->home);
    if (TJ_UNLIKELY(state->flags & VALUE_CROSSES_CALL) && !(state->flags & VALUE_FLOATING) &&
        !(state->global && best)) {
        bool is_rare = s->blocks[s->position].frequency < 1;
        RegisterSet kept = free & tj_stitch_preserved(s, state->type) & ~s->avoid;
        best = kept & s->touched || is_rare ? kept & s->touched : kept;
    }
    if (!best)
        best = free & ~(callee_saved | s->avoid);
    if (!best)
        best = free & s->touched & ~s->avoid;
    if (!best)
        best = free & ~s->avoid;
    return tj_lowest_register(best ? best : free);
}

/* An empty register among `allowed`, which is of the value's class. */
static inline Register tj_cache_take(Stitcher *s, const ValueState *state, RegisterSet allowed)
{
    RegisterSet free = tj_cache_free(s) & allowed;
    return TJ_LIKELY(free) ? tj_cache_pick(s, state, free) : tj_cache_make_room(s, allowed);
}

static inline bool tj_cache_is_last_use(const Stitcher *s, Value value, uint32_t next)
{
    return !next && !(s->values[value].flags & VALUE_LIVE_OUT);
}

static inline void tj_cache_release(Stitcher *s, Value value)
{
    ValueState *state = &s->values[value];
    if (state->reg != NO_REGISTER)
        tj_cache_forget(s, state->reg);
    if (TJ_UNLIKELY(state->slot) && !state->global)
        tj_cache_recycle_slot(s, state);
}

/* Passes a use, and releases the value if that was its last. */
static inline void tj_cache_pass(Stitcher *s, const Use *use)
{
    s->values[use->value].next_use = use->next;
    if (tj_cache_is_last_use(s, use->value, use->next))
        tj_cache_release(s, use->value);
}

/* An empty register has received a new value. */
static inline void tj_cache_define(Stitcher *s, Register reg, Value value)
{
    const ValueState *state = &s->values[value];
    s->touched |= REGISTER_BIT(reg);
    if (!state->next_use)
        return;
    bool in_memory = state->flags & VALUE_IN_MEMORY;
    tj_cache_own(s, reg, value, !in_memory);
    if (TJ_UNLIKELY(in_memory))
        tj_cache_store(s, value, reg);
}

#endif
