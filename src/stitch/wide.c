/* Chooses the glue and registers of a function with wide vectors, and finds where it must clean up
 * after them. A loop of calls that follows a vectorised one should not pay on every trip. */
#include "stitch/wide.h"

#include "stitch/code.h"

static void use_wide_glue(Stitcher *s)
{
    const WideGlue *wide = s->wide = s->target->glue->wide;
    bool has_widest = s->types & (1 << TY_V512 | 1 << TY_BITS);
    s->wide_glue = *s->target->glue;
    wide->adapt(&s->wide_glue);
    s->wide_glue.allocatable |= has_widest ? wide->masks | wide->widest : 0;
    tj_stitch_use_glue(s, &s->wide_glue, 0);
    s->allocatable |= s->wide_glue.allocatable & wide->masks;
    for (Type type = TY_VOID; type < NUM_TYPES; type++)
        s->classes[type] &= type == TY_V512 ? ~(RegisterSet)0 : ~(wide->masks | wide->widest);
    s->classes[TY_BITS] = wide->masks;
}

static bool is_wide(const Stitcher *s, Value value)
{
    return tj_type_is_wide(s->ops[value].type);
}

static bool touches_wide(const Stitcher *s, const BlockState *block)
{
    for (Value value = block->block->first; value < block->block->end; value++)
        if (is_wide(s, value) && !(s->values[value].flags & VALUE_FLOATING))
            return true;
    for (const Insn *insn = s->insns + block->last_insn; insn <= s->insns + block->first_insn;
         insn++)
        for (uint32_t i = 0; i < insn->num_uses; i++)
            if (is_wide(s, s->uses[insn->first_use + i].value))
                return true;
    for (uint32_t i = 0; i < block->block->num_edges; i++) {
        List args = tj_list(s->function, tj_stitch_edges(s, block)[i].args);
        for (uint32_t k = 0; k < args.count; k++)
            if (is_wide(s, args.at[k]))
                return true;
    }
    return false;
}

/* A value that only passes through a block may be reloaded there. */
static void mark_blocks_in_use(Stitcher *s)
{
    uint32_t next = s->first_defined;
    uint32_t live_until = 0;
    for (uint32_t position = 0; position < s->cfg.num_ordered; position++) {
        for (; next && s->globals.at[next].def_position == position;
             next = s->globals.at[next].next_defined) {
            const Global *global = &s->globals.at[next];
            if (is_wide(s, global->value) && global->last_position >= live_until)
                live_until = global->last_position + 1;
        }
        if (position < live_until || touches_wide(s, &s->blocks[position]))
            s->blocks[position].upper_halves = UPPER_IN_USE;
    }
}

static void spread_dirt(Stitcher *s)
{
    BlockState **stack = TJ_NEW(s->arena, BlockState *, s->cfg.num_ordered);
    uint32_t count = 0;
    for (uint32_t position = 0; stack && position < s->cfg.num_ordered; position++)
        if (s->blocks[position].upper_halves)
            stack[count++] = &s->blocks[position];
    while (count) {
        const BlockState *block = stack[--count];
        if (block->upper_halves == UPPER_DIRTY_AT_ENTRY && block->has_calls)
            continue;
        for (uint32_t i = 0; i < block->block->num_edges; i++) {
            BlockState *next = &s->blocks[tj_stitch_position(s, tj_stitch_edges(s, block) + i)];
            if (next->upper_halves == UPPER_CLEAN)
                (stack[count++] = next)->upper_halves = UPPER_DIRTY_AT_ENTRY;
        }
    }
}

void tj_wide_prepare(Stitcher *s)
{
    use_wide_glue(s);
    mark_blocks_in_use(s);
    spread_dirt(s);
}

void tj_wide_leave(Stitcher *s, const AbiValue *passed, uint32_t count)
{
    uint8_t *state = &s->blocks[s->position].upper_halves;
    if (*state == UPPER_CLEAN)
        return;
    for (uint32_t i = 0; i < count; i++)
        if (tj_type_is_wide(passed[i].type) && passed[i].reg != NO_REGISTER)
            return;
    s->at = s->wide->clean(s->at);
    if (*state == UPPER_DIRTY_AT_ENTRY)
        *state = UPPER_CLEAN;
}

void tj_wide_repeat(Stitcher *s, const Op *constant, Register reg)
{
    GlueHoles holes;
    s->at = s->wide->repeat(s->at, constant->type, reg, &holes);
    tj_code_relocate(s, &holes, tj_code_pool(s, tj_const_bits(constant)), 0, false);
}
