/* The moves along an edge, and where they go: after the branch, before it, or in a detour. */
#include "stitch/emit_edge.h"

static bool is_dirty(const Stitcher *s, Register reg)
{
    return (s->dirty & tj_register_set(reg)) != 0;
}

static bool is_live_into(const Stitcher *s, const BlockState *target, Register reg)
{
    return target->live_in >> s->tracks[s->owner[reg]] & 1;
}

static void hand_over(Stitcher *s, BlockState *target)
{
    if (!TJ_RESERVE(s->arena, s->residents, NUM_REGISTERS))
        return;
    target->first_resident = s->residents.count;
    for (RegisterSet left = s->occupied; left; left &= left - 1) {
        Register reg = tj_lowest_register(left);
        if (is_live_into(s, target, reg))
            s->residents.at[s->residents.count++] =
                (Resident){s->owner[reg], reg, is_dirty(s, reg)};
    }
    target->end_resident = s->residents.count;
}

/* The same for the very next block, which needs no record. */
static void hand_over_in_place(Stitcher *s, const BlockState *target)
{
    const BlockState *block = &s->blocks[s->position];
    s->is_cache_inherited = true;
    if (block->live_out == target->live_in && !block->passes_args)
        return;
    for (RegisterSet left = s->occupied; left; left &= left - 1) {
        Register reg = tj_lowest_register(left);
        s->values[s->owner[reg]].next_use = 0;
        if (!is_live_into(s, target, reg))
            tj_cache_forget(s, reg);
    }
}

static void pass_arguments(Stitcher *s, const Edge *edge, Value param)
{
    List args = tj_list(s->function, edge->args);
    for (uint32_t i = 0; i < args.count; i++, param++) {
        Value from = tj_stitch_resolve(s, args.at[i]);
        if (!(s->values[param].flags & VALUE_PASSED) || s->ops[from].code == OP_UNDEF)
            continue;
        Register home = s->globals.at[s->values[param].global].param_home;
        if (home != NO_REGISTER || is_dirty(s, s->values[from].reg) ||
            tj_stitch_slot_owner(s, from) != tj_stitch_slot_owner(s, param))
            tj_moves_add(s, (MoveEnd){param, home}, from);
    }
}

/* What the join does not expect in a register alone must be in its slot. */
static void move_residents_home(Stitcher *s, const BlockState *target)
{
    RegisterSet unsaved = s->dirty;
    for (const Resident *resident = s->residents.at + target->first_resident,
                        *end = s->residents.at + target->end_resident;
         resident != end; resident++) {
        Register reg = s->values[resident->value].reg;
        if (TJ_UNLIKELY(reg != resident->reg)) {
            tj_moves_add(s, (MoveEnd){.reg = resident->reg}, resident->value);
            if (reg == NO_REGISTER)
                continue;
        }
        unsaved &= ~((RegisterSet)resident->is_dirty << reg);
    }
    for (; unsaved; unsaved &= unsaved - 1) {
        Register reg = tj_lowest_register(unsaved);
        if (is_live_into(s, target, reg))
            tj_moves_add(s, (MoveEnd){s->owner[reg], NO_REGISTER}, s->owner[reg]);
    }
}

uint32_t tj_edge_collect(Stitcher *s, const Edge *edge)
{
    uint32_t position = tj_stitch_position(s, edge);
    BlockState *target = &s->blocks[position];
    if (target->is_join) {
        move_residents_home(s, target);
        pass_arguments(s, edge, target->block->first);
    } else {
        hand_over(s, target);
    }
    return position;
}

void tj_edge_follow(Stitcher *s, const Edge *edge)
{
    uint32_t position = tj_stitch_position(s, edge);
    bool falls_through = position == s->position + 1;
    if (falls_through && !s->blocks[position].is_join) {
        hand_over_in_place(s, &s->blocks[position]);
        return;
    }
    tj_edge_collect(s, edge);
    tj_moves_flush(s);
    if (!falls_through)
        tj_code_jump(s, position);
}

uint32_t tj_edge_label(Stitcher *s, uint32_t position, Value op)
{
    if (!tj_moves_pending(s))
        return position;
    TJ_PUSH(s->arena, s->detours,
            (Detour){s->first_move, s->moves.count - s->first_move, position, op});
    s->first_move = s->moves.count;
    return s->cfg.num_ordered + s->detours.count - 1;
}

/* The registers that the pending moves overwrite. False if a value would be lost. */
static bool find_overwritten(const Stitcher *s, RegisterSet *overwritten)
{
    RegisterSet copied = 0;
    *overwritten = 0;
    for (uint32_t i = s->first_move; i < s->moves.count; i++) {
        const Move *move = &s->moves.at[i];
        if (move->to.reg == NO_REGISTER && move->to.value != move->from.value)
            return false;
        *overwritten |= tj_register_set(move->to.reg);
        copied |= move->to.reg == NO_REGISTER ? 0 : tj_register_set(move->from.reg);
    }
    return !(*overwritten & s->occupied & ~copied);
}

bool tj_edge_move_now(Stitcher *s)
{
    RegisterSet overwritten;
    if (!find_overwritten(s, &overwritten))
        return false;
    const Move *first = s->moves.at + s->first_move;
    const Move *end = s->moves.at + s->moves.count;
    RegisterSet dirty = s->dirty;
    tj_moves_flush(s);
    s->touched |= overwritten;
    for (RegisterSet left = overwritten & s->occupied; left; left &= left - 1)
        tj_cache_forget(s, tj_lowest_register(left));
    for (const Move *move = first; move != end; move++)
        if (move->to.reg != NO_REGISTER && tj_register_set(move->from.reg) & overwritten &&
            s->values[move->from.value].reg == NO_REGISTER)
            tj_cache_own(s, move->to.reg, move->from.value, dirty >> move->from.reg & 1);
    return true;
}

void tj_emit_detours(Stitcher *s)
{
    for (uint32_t i = 0; i < s->detours.count; i++) {
        const Detour *detour = &s->detours.at[i];
        tj_code_mark(s, detour->op, "edge");
        s->labels[s->cfg.num_ordered + i] = tj_code_offset(s, s->at);
        tj_moves_emit(s, s->moves.at + detour->first_move, detour->num_moves);
        tj_code_jump(s, detour->position);
    }
}
