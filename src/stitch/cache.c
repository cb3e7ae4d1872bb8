/* Spills, reloads and the choice of what to evict. */
#include "stitch/cache.h"

#include "stitch/wide.h"

static unsigned slot_size_class(Type type)
{
    return type > TY_F64 ? type - TY_F64 : 0;
}

/* Only values that stay within a block take free slots: a global's may be in use anywhere. */
static int32_t slot_of(Stitcher *s, Value value)
{
    ValueState *state = &s->values[value];
    if (state->global)
        state = &s->values[tj_stitch_slot_owner(s, value)->value];
    if (state->slot)
        return state->slot;
    unsigned size = slot_size_class(state->type);
    if (!state->global && s->free_slots[size].count)
        state->slot = s->free_slots[size].at[--s->free_slots[size].count];
    else if (tj_type_is_wide(state->type))
        state->slot = tj_stitch_aligned_space(s, tj_type_bytes(state->type));
    else
        state->slot = size ? tj_stitch_frame_space(s, tj_type_bytes(state->type), 16)
                           : tj_stitch_frame_space(s, 8, 8);
    return state->slot;
}

SlotAddress tj_cache_slot_address(Stitcher *s, Value value)
{
    int32_t slot = slot_of(s, value);
    return TJ_UNLIKELY(tj_type_is_wide(s->values[value].type)) && slot >= ALIGNED_SLOTS
               ? (SlotAddress){s->glue->stack_pointer, slot - ALIGNED_SLOTS}
               : (SlotAddress){s->glue->frame_pointer, slot};
}

/* After a longjmp, code runs again that expects its slots as they were. */
void tj_cache_recycle_slot(Stitcher *s, ValueState *state)
{
    if (!s->returns_twice)
        TJ_PUSH(s->arena, s->free_slots[slot_size_class(state->type)], state->slot);
    state->slot = 0;
}

static bool may_be_far(const Stitcher *s, const Symbol *symbol)
{
    return symbol->kind == SYMBOL_EXTERNAL || symbol->flags & SYMBOL_WEAK ||
           tj_symbol_is_apart(symbol) ||
           (s->has_far_data && (symbol->kind == SYMBOL_DATA || symbol->kind == SYMBOL_ALIAS));
}

static void make_symbol_address(Stitcher *s, Register reg, const Op *op)
{
    int32_t offset = (int32_t)op->c;
    SymbolId symbol = tj_module_final_symbol(s->module, op->b, &offset);
    bool is_far = may_be_far(s, &s->module->symbols.at[symbol]);
    /* A long offset could put the sum out of a relative address's reach. */
    int32_t addend = is_far || offset != offset % (1 << 24) ? 0 : offset;
    GlueHoles holes;
    s->at = (is_far ? s->glue->symbol_load : s->glue->symbol_address)(s->at, reg, &holes);
    tj_code_relocate(s, &holes, symbol, addend, is_far);
    if (offset != addend)
        s->at = s->glue->address(s->at, reg, reg, offset);
}

static void make_slot_address(Stitcher *s, Register reg, const Op *op)
{
    int64_t offset = tj_stitch_slot_offset(s, op);
    int32_t rest = offset == (int32_t)offset ? 0 : (int32_t)op->c;
    s->at = s->glue->address(s->at, reg, s->glue->frame_pointer, (int32_t)(offset - rest));
    if (rest)
        s->at = s->glue->address(s->at, reg, reg, rest);
}

static void load_vector(Stitcher *s, Register reg, const Op *op)
{
    if (s->wide && !may_be_far(s, &s->module->symbols.at[op->b])) {
        GlueHoles holes;
        s->at = s->wide->load_symbol(s->at, op->type, reg, &holes);
        tj_code_relocate(s, &holes, op->b, (int32_t)op->c, false);
        return;
    }
    make_symbol_address(s, s->glue->scratch, op);
    s->at = s->glue->load(s->at, op->type, reg, s->glue->scratch, 0);
}

static void make_or_load(Stitcher *s, Register reg, const Op *constant)
{
    int64_t bits = tj_const_bits(constant);
    uint8_t *start = s->at;
    s->at = s->glue->constant(start, constant->type, reg, bits);
    if (s->at - start <= s->glue->max_constant_bytes || s->has_far_data)
        return;
    GlueHoles holes;
    s->at = s->glue->symbol_load(start, reg, &holes);
    tj_code_relocate(s, &holes, tj_code_pool(s, bits), 0, false);
}

void tj_cache_fetch(Stitcher *s, Register reg, Value value)
{
    const Op *op = &s->ops[value];
    switch (op->code) {
    case OP_CONST:
        if (TJ_UNLIKELY(s->wide) && tj_type_is_vector(op->type) && tj_const_bits(op))
            tj_wide_repeat(s, op, reg);
        else if (TJ_UNLIKELY(s->glue->max_constant_bytes))
            make_or_load(s, reg, op);
        else
            s->at = s->glue->constant(s->at, op->type, reg, tj_const_bits(op));
        break;
    case OP_VECTOR: load_vector(s, reg, op); break;
    case OP_SYMBOL: make_symbol_address(s, reg, op); break;
    case OP_SLOT: make_slot_address(s, reg, op); break;
    case OP_UNDEF: break;
    default: {
        SlotAddress slot = tj_cache_slot_address(s, value);
        s->at = s->glue->load(s->at, tj_spill_type(op->type), reg, slot.base, slot.offset);
    }
    }
}

void tj_cache_store(Stitcher *s, Value value, Register reg)
{
    SlotAddress slot = tj_cache_slot_address(s, value);
    s->at =
        s->glue->store(s->at, tj_spill_type(s->values[value].type), reg, slot.base, slot.offset);
}

void tj_cache_evict(Stitcher *s, Register reg)
{
    if (s->dirty & REGISTER_BIT(reg))
        tj_cache_store(s, s->owner[reg], reg);
    tj_cache_forget(s, reg);
}

/* Of values that the block does not use again, one that needs no store goes first. */
static uint64_t urgency(const Stitcher *s, Register reg)
{
    const ValueState *state = &s->values[s->owner[reg]];
    uint32_t next_use =
        state->next_use < s->blocks[s->position].last_insn - 1 ? 0 : state->next_use;
    return (uint64_t)next_use << 2 | (s->dirty >> reg & 1) << 1 | (state->home == reg);
}

Register tj_cache_make_room(Stitcher *s, RegisterSet allowed)
{
    RegisterSet held = allowed & s->occupied;
    if (!held) {
        /* A template can want more than there are with few_registers, or if it is damaged. */
        RegisterSet spare = allowed & s->glue->allocatable;
        if (!spare)
            tj_fail(s->module->diag, TJIT_ERR_STORE, TJ_NO_SOURCE,
                    "a template needs more registers than %s has", s->target->name);
        return spare ? tj_lowest_register(spare) : s->glue->scratch;
    }
    Register victim = tj_lowest_register(held);
    uint64_t least = urgency(s, victim);
    while (held &= held - 1) {
        uint64_t need = urgency(s, tj_lowest_register(held));
        if (need < least) {
            least = need;
            victim = tj_lowest_register(held);
        }
    }
    tj_cache_evict(s, victim);
    return victim;
}

void tj_cache_transfer(Stitcher *s, Register to, Register from)
{
    Value value = s->owner[from];
    bool is_dirty = s->dirty >> from & 1;
    s->at = s->glue->move(s->at, s->values[value].type, to, from);
    tj_cache_forget(s, from);
    tj_cache_own(s, to, value, is_dirty);
}

void tj_cache_vacate(Stitcher *s, Register reg, RegisterSet refuge)
{
    const ValueState *state = &s->values[s->owner[reg]];
    RegisterSet free = tj_cache_free(s) & refuge & tj_registers_for(s, state->type);
    if (free)
        tj_cache_transfer(s, tj_cache_pick(s, state, free), reg);
    else
        tj_cache_evict(s, reg);
}

Register tj_cache_bring(Stitcher *s, Value value, RegisterSet allowed)
{
    const ValueState *state = &s->values[value];
    Register reg = tj_cache_take(s, state, allowed);
    if (value == FRAME) {
        s->at = s->glue->move(s->at, TY_I64, reg, state->reg);
        s->touched |= REGISTER_BIT(reg);
    } else if (state->reg != NO_REGISTER) {
        tj_cache_transfer(s, reg, state->reg);
    } else {
        tj_cache_fetch(s, reg, value);
        tj_cache_own(s, reg, value, false);
    }
    return reg;
}
