/* Lists the values that are live into each block, by walking up from each read to the definition.
 * The work is the size of the answer. That can be quadratic, so past a budget the remaining values
 * live in memory, which needs no lists. */
#include "stitch/state.h"

enum { LIVES_PER_OP = 24, LIVES_FOR_FREE = 4096 };

Live *tj_stitch_add_live(Stitcher *s, Value value, uint32_t position)
{
    BlockState *block = &s->blocks[position];
    if (!TJ_PUSH(s->arena, s->lives,
                 (Live){.value = value,
                        .position = position,
                        .next = block->first_live,
                        .reg = NO_REGISTER}))
        return s->lives.at;
    block->first_live = s->lives.count - 1;
    return &s->lives.at[block->first_live];
}

static void mark_live_in(Stitcher *s, uint32_t index, uint32_t position)
{
    if (s->blocks[position].live_in_stamp == index)
        return;
    s->blocks[position].live_in_stamp = index;
    tj_stitch_add_live(s, s->globals.at[index].value, position);
}

static void mark_live_out(Stitcher *s, uint32_t index, uint32_t position)
{
    Global *global = &s->globals.at[index];
    BlockState *block = &s->blocks[position];
    if (position == global->def_position || block->live_out_stamp == index)
        return;
    block->live_out_stamp = index;
    if (block->num_calls) {
        global->call_cost += block->frequency;
        s->values[global->value].flags |= VALUE_CROSSES_CALL;
    }
    mark_live_in(s, index, position);
}

/* The new entries double as the work list. */
static void walk_up(Stitcher *s, uint32_t index)
{
    uint32_t next = s->lives.count;
    for (uint32_t read = s->globals.at[index].first_read; read; read = s->reads.at[read].next)
        mark_live_in(s, index, s->reads.at[read].position);
    for (; next < s->lives.count; next++) {
        const CfgBlock *shape = &s->cfg.blocks[s->cfg.order[s->lives.at[next].position]];
        for (uint32_t i = 0; i < shape->num_preds; i++)
            mark_live_out(s, index, s->cfg.blocks[s->cfg.preds[shape->first_pred + i]].position);
    }
}

void tj_stitch_find_liveness(Stitcher *s)
{
    if (!TJ_PUSH(s->arena, s->lives, (Live){0}))
        return;
    size_t budget = s->options.no_register_cache
                        ? 0
                        : (size_t)s->function->num_ops * LIVES_PER_OP + LIVES_FOR_FREE;
    for (uint32_t index = 1; index < s->globals.count; index++) {
        Global *global = &s->globals.at[index];
        ValueState *state = &s->values[global->value];
        global->first_live = s->lives.count;
        if (state->next_use && !(state->flags & VALUE_FLOATING)) {
            if (global->def_position && s->ops[global->value].code == OP_PARAM)
                tj_stitch_add_live(s, global->value, global->def_position)->is_param = true;
            if (s->lives.count <= budget)
                walk_up(s, index);
            else
                state->flags |= VALUE_IN_MEMORY;
        }
        global->end_live = s->lives.count;
    }
}
