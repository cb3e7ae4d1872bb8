/* Walks the blocks forwards and writes their instructions. */
#include "stitch/emit.h"

#include "stitch/modes.h"

#include <string.h>

static inline void place(Stitcher *s, const BlockState *block, Value value, Register reg)
{
    s->owner[reg] = value;
    s->values[value].reg = reg;
    if (block->is_join)
        s->values[value].home = reg;
}

static void load_entry_state(Stitcher *s, const BlockState *block)
{
    ValueState *values = s->values;
    for (RegisterSet left = s->occupied; left; left &= left - 1)
        values[s->owner[tj_lowest_register(left)]].reg = NO_REGISTER;
    RegisterSet occupied = 0;
    RegisterSet dirty = 0;
    for (Value param = block->block->first; block->is_join && tj_stitch_is_param(s, param);
         param++) {
        Register reg = s->globals.at[values[param].global].param_home;
        if (reg != NO_REGISTER) {
            place(s, block, param, reg);
            dirty = occupied |= REGISTER_BIT(reg);
        }
    }
    for (uint32_t i = block->first_resident; i < block->end_resident; i++) {
        Resident resident = s->residents.at[i];
        place(s, block, resident.value, resident.reg);
        values[resident.value].next_use = 0;
        occupied |= REGISTER_BIT(resident.reg);
        dirty |= (RegisterSet)resident.is_dirty << resident.reg;
    }
    s->occupied = occupied;
    s->dirty = dirty;
}

static void load_reads(Stitcher *s, const BlockState *block)
{
    TrackSet live_out = block->live_out;
    for (const Read *read = s->reads.at + block->first_read, *end = s->reads.at + block->end_read;
         read != end; read++) {
        ValueState *state = &s->values[read->value];
        state->next_use = read->first_use;
        state->flags = (uint8_t)((state->flags & ~VALUE_LIVE_OUT) |
                                 (live_out >> s->tracks[read->value] & 1) * VALUE_LIVE_OUT);
    }
}

/* Steers the block's values towards the homes at its successors. */
static void look_ahead(Stitcher *s, const Edge *edge)
{
    const BlockState *target = &s->blocks[tj_stitch_position(s, edge)];
    bool is_back_edge = target <= &s->blocks[s->position];
    List args = tj_list(s->function, edge->args);
    s->avoid |= target->planned;
    for (uint32_t i = 0; i < args.count; i++) {
        ValueState *arg = &s->values[tj_stitch_resolve(s, args.at[i])];
        if (is_back_edge || arg->home == NO_REGISTER)
            arg->home = s->values[target->block->first + i].home;
    }
}

static void emit_stack_op(Stitcher *s, const Insn *insn)
{
    const Glue *glue = s->glue;
    Opcode code = s->ops[insn->op].code;
    if (insn->num_uses) {
        const Use *use = &s->uses[insn->first_use];
        Register reg = tj_emit_in_register(s, use->value);
        s->at = code == OP_ALLOCA ? glue->lower_stack(s->at, reg)
                                  : glue->address(s->at, glue->stack_pointer, reg, 0);
        if (code == OP_ALLOCA && s->frame.align_bytes)
            s->at = glue->align_stack(s->at, s->frame.align_bytes);
        tj_cache_pass(s, use);
    }
    if (code == OP_STACK_RESTORE)
        return;
    Register result = tj_cache_take(s, &s->values[insn->op], tj_registers_for(s, TY_I64));
    s->at = glue->address(s->at, result,
                          code == OP_VA_LIST || code == OP_FRAME ? glue->frame_pointer
                                                                 : glue->stack_pointer,
                          code == OP_VA_LIST ? s->varargs_offset : 0);
    tj_cache_define(s, result, insn->op);
}

static void emit_glue(Stitcher *s, const Insn *insn)
{
    Opcode code = s->ops[insn->op].code;
    tj_code_reserve(s, 0);
    tj_code_mark(s, insn->op, tj_opcodes[code].name);
    switch (code) {
    case OP_CALL: tj_emit_call(s, insn); break;
    case OP_INVOKE: tj_emit_invoke(s, insn); break;
    case OP_RECEIVE: tj_emit_receive(s, insn); break;
    case OP_TAIL_CALL: tj_emit_tail_call(s, insn); break;
    case OP_JUMP: tj_emit_jump(s); break;
    case OP_TABLE: tj_emit_table(s, insn); break;
    case OP_RETURN: tj_emit_return(s, insn); break;
    case OP_TRAP: s->at = s->glue->trap(s->at); break;
    default: emit_stack_op(s, insn); break;
    }
}

/* What few functions need between two instructions. */
static void make_ready(Stitcher *s, const Insn *next)
{
    while (s->options.no_register_cache && s->occupied)
        tj_cache_evict(s, tj_lowest_register(s->occupied));
    if (s->modes)
        tj_modes_step(s, next);
}

/* The padding runs each time that the loop is entered, so much of it is not worth while. */
static void align_loop(Stitcher *s)
{
    unsigned align_bytes = s->glue->loop_align_bytes;
    bool is_near = tj_code_offset(s, s->at) % align_bytes >= align_bytes / 2;
    tj_code_align(s, is_near ? align_bytes : align_bytes / 2);
}

static void emit_block(Stitcher *s, const BlockState *block)
{
    tj_code_reserve(s, 0);
    if (block->in_hot_loop && s->cfg.loops[block->loop].first == s->position)
        align_loop(s);
    s->labels[s->position] = tj_code_offset(s, s->at);
    if (!s->is_cache_inherited)
        load_entry_state(s, block);
    s->is_cache_inherited = false;
    load_reads(s, block);
    s->avoid = 0;
    for (uint32_t i = 0; i < block->block->num_edges; i++)
        look_ahead(s, tj_stitch_edges(s, block) + i);
    for (uint32_t i = block->last_insn; block->loop && i <= block->first_insn; i++)
        if (s->insns[i].template)
            tj_stitch_pass_home_back(s, &s->insns[i]);
    if (!s->position)
        tj_emit_entry(s);
    if (TJ_UNLIKELY(s->modes))
        tj_modes_begin_block(s);
    const bool is_unusual = s->options.no_register_cache || s->modes;
    const Insn *terminator = s->insns + block->last_insn;
    for (const Insn *insn = s->insns + block->first_insn; insn != terminator; insn--) {
        if (insn->template)
            tj_emit_template(s, insn);
        else
            emit_glue(s, insn);
        if (TJ_UNLIKELY(is_unusual))
            make_ready(s, insn - 1);
    }
    if (terminator->template)
        tj_emit_branch(s, terminator);
    else
        emit_glue(s, terminator);
}

void tj_stitch_emit_blocks(Stitcher *s)
{
    /* At most one detour for each edge. */
    size_t num_labels = (size_t)s->cfg.num_ordered + s->function->num_edges;
    s->labels = TJ_NEW(s->arena, uint32_t, num_labels);
    if (!s->labels || !TJ_RESERVE(s->arena, s->fixups, s->function->num_edges))
        return;
    if (s->glue->branch_reach_log2)
        memset(s->labels, 0, num_labels * sizeof *s->labels);
    for (s->position = 0; s->position < s->cfg.num_ordered; s->position++)
        emit_block(s, &s->blocks[s->position]);
    if (TJ_UNLIKELY(s->modes))
        tj_modes_begin_detours(s);
    tj_emit_detours(s);
    if (TJ_UNLIKELY(s->first_waiting) && tj_code_reserve(s, 0) && s->first_waiting)
        tj_islands_place(s, 0, true);
}
