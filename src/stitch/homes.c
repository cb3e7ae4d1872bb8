/* Gives values one register for all the joins that they are live into, the most used first.
 * Two values interfere only if they meet at a join. Hot loops are planned afterwards, apart. */
#include "stitch/homes.h"

#include <stdlib.h>

enum { MAX_HOT_LOOP_JOINS = 64, SMALL_SORT = 128 };

/* A register that must be saved and restored has to spare about as much. */
#define WORTH_SAVING 1.5F

static int heavier_first(const void *left, const void *right)
{
    Ranked a = *(const Ranked *)left;
    Ranked b = *(const Ranked *)right;
    return (a < b) - (a > b);
}

void tj_homes_sort_heaviest_first(Ranked *items, uint32_t count)
{
    if (count > SMALL_SORT) {
        qsort(items, count, sizeof *items, heavier_first);
        return;
    }
    for (uint32_t gap = count > 16 ? 13 : 1; gap; gap /= 3) { /* Shell's sort */
        for (uint32_t i = gap; i < count; i++) {
            Ranked item = items[i];
            uint32_t k = i;
            for (; k >= gap && items[k - gap] < item; k -= gap)
                items[k] = items[k - gap];
            items[k] = item;
        }
    }
}

Global *tj_homes_web(Stitcher *s, uint32_t global)
{
    Global *globals = s->globals.at;
    while (globals[global].web != global)
        global = globals[global].web = globals[globals[global].web].web;
    return &globals[global];
}

static void join_webs(Stitcher *s)
{
    for (uint32_t position = 0; position < s->cfg.num_ordered; position++) {
        const BlockState *block = &s->blocks[position];
        const Edge *edges = tj_stitch_edges(s, block);
        for (uint32_t i = 0; i < block->block->num_edges; i++) {
            List args = tj_list(s->function, edges[i].args);
            const ValueState *params = s->values + s->function->blocks[edges[i].target].first;
            for (uint32_t k = 0; k < args.count; k++) {
                const ValueState *arg = &s->values[tj_stitch_resolve(s, args.at[k])];
                if (arg->global && params[k].next_use && !(arg->flags & VALUE_FLOATING))
                    tj_homes_web(s, arg->global)->web = tj_homes_web(s, params[k].global)->web;
            }
        }
    }
}

static void settle_hot_loops(Stitcher *s)
{
    for (const Loop *loop = s->cfg.loops + 1; loop < s->cfg.loops + s->cfg.num_loops; loop++) {
        if (!loop->is_innermost)
            continue;
        uint32_t num_joins = 0;
        uint32_t num_calls = 0;
        for (uint32_t position = loop->first; position < loop->end; position++) {
            num_joins += s->blocks[position].is_join;
            num_calls += s->blocks[position].num_calls;
        }
        if (num_calls || num_joins > MAX_HOT_LOOP_JOINS || loop->is_irreducible ||
            s->options.no_register_cache)
            for (uint32_t position = loop->first; position < loop->end; position++)
                s->blocks[position].in_hot_loop = false;
    }
}

static bool is_planned_here(const BlockState *block)
{
    return block->is_join && !block->in_hot_loop;
}

static Register choose_home(Stitcher *s, uint32_t index, RegisterSet free)
{
    const Global *global = &s->globals.at[index];
    const ValueState *state = &s->values[global->value];
    RegisterSet preserved = tj_stitch_preserved(s, state->type);
    if (global->weight < WORTH_SAVING && global->call_cost < WORTH_SAVING)
        free &= ~s->glue->callee_saved | s->touched;
    if (global->call_cost * 2 >= global->weight)
        free &= preserved;
    if (!free)
        return NO_REGISTER;
    if (global->call_cost > 0)
        free = tj_prefer(free, preserved);
    free = tj_prefer(free, tj_register_set(tj_homes_web(s, index)->web_home));
    free = tj_prefer(free, tj_register_set(state->home));
    free = tj_prefer(free, ~s->glue->callee_saved);
    return tj_highest_register(tj_prefer(free, s->touched));
}

static void plan_value(Stitcher *s, uint32_t index)
{
    Global *global = &s->globals.at[index];
    ValueState *state = &s->values[global->value];
    Live *first = s->lives.at + global->first_live;
    Live *end = s->lives.at + global->end_live;
    bool is_brief = end - first == 1 && !s->blocks[first->position].loop;
    RegisterSet taken = s->glue->temporaries & ~(is_brief ? tj_register_set(state->home) : 0);
    bool meets_join = false;
    for (const Live *live = first; live < end; live++) {
        const BlockState *block = &s->blocks[live->position];
        taken |= block->planned;
        meets_join |= is_planned_here(block);
    }
    if (!meets_join)
        return;
    Register home = choose_home(s, index, s->allocatable & tj_registers_for(state->type) & ~taken);
    RegisterSet bit = tj_register_set(home);
    state->home = home;
    s->touched |= bit;
    if (bit)
        tj_homes_web(s, index)->web_home = home;
    global->keeps_slot = !bit || (!(bit & tj_stitch_preserved(s, state->type)) &&
                                  global->call_cost > s->blocks[global->def_position].frequency);
    for (Live *live = first; bit && live < end; live++) {
        BlockState *block = &s->blocks[live->position];
        if (is_planned_here(block)) {
            block->planned |= bit;
            live->reg = home;
            live->is_dirty = live->is_param || !global->keeps_slot;
        }
    }
}

static void prefer_incoming_registers(Stitcher *s)
{
    const Signature *signature = &s->module->signatures.at[s->function->signature];
    for (uint32_t i = 0; i < signature->num_params; i++)
        s->values[s->blocks[0].block->first + i].home = signature->params[i].reg;
}

/* Lets a block that is no join know the homes that lie ahead of it. */
static void spread_plans(Stitcher *s)
{
    for (uint32_t position = s->cfg.num_ordered; position--;) {
        BlockState *block = &s->blocks[position];
        const Edge *edges = tj_stitch_edges(s, block);
        for (uint32_t i = 0; i < block->block->num_edges && !block->is_join; i++)
            block->planned |= s->blocks[tj_stitch_position(s, &edges[i])].planned;
    }
}

/* A value that meets no join itself can still be made where its parameter will be. */
static void inherit_web_homes(Stitcher *s)
{
    for (uint32_t index = 1; index < s->globals.count; index++) {
        ValueState *state = &s->values[s->globals.at[index].value];
        if (state->home == NO_REGISTER && !s->globals.at[index].keeps_slot)
            state->home = tj_homes_web(s, index)->web_home;
    }
}

void tj_stitch_plan_homes(Stitcher *s)
{
    Ranked *order = TJ_NEW(s->arena, Ranked, s->globals.count);
    if (!order || s->cfg.num_ordered == 1)
        return;
    settle_hot_loops(s);
    join_webs(s);
    prefer_incoming_registers(s);
    uint32_t count = 0;
    for (uint32_t index = 1; index < s->globals.count; index++) {
        const Global *global = &s->globals.at[index];
        if (global->first_live != global->end_live &&
            !(s->values[global->value].flags & VALUE_IN_MEMORY))
            order[count++] = tj_ranked(global->weight, index);
    }
    tj_homes_sort_heaviest_first(order, count);
    for (uint32_t i = 0; i < count; i++)
        plan_value(s, (uint32_t)order[i]);
    tj_homes_plan_hot_loops(s);
    inherit_web_homes(s);
    spread_plans(s);
}
