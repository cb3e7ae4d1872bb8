/* Lays the blocks out, and guesses how often each runs for each call of the function. */
#include "stitch/state.h"

#define LOOP_TRIPS 8.0F
#define RARELY 0.0625F
#define MAX_FREQUENCY 1e12F

static bool leaves_loop(const Stitcher *s, const BlockState *block, const Edge *edge)
{
    const Loop *loop = &s->cfg.loops[block->loop];
    uint32_t position = tj_stitch_position(s, edge);
    return position < loop->first || position >= loop->end;
}

static bool ends_in_trap(const Stitcher *s, const Edge *edge)
{
    return s->ops[s->function->blocks[edge->target].end - 1].code == OP_TRAP;
}

static float chance_of_first_edge(const Stitcher *s, const BlockState *block, const Edge *edges)
{
    if (s->ops[block->block->end - 1].code == OP_INVOKE)
        return 1 - RARELY * RARELY;
    unsigned hint = s->ops[block->block->end - 1].aux;
    if (hint != BRANCH_UNKNOWN)
        return hint == BRANCH_LIKELY ? 1 - RARELY : RARELY;
    if (ends_in_trap(s, &edges[0]) != ends_in_trap(s, &edges[1]))
        return ends_in_trap(s, &edges[0]) ? RARELY * RARELY : 1 - RARELY * RARELY;
    if (leaves_loop(s, block, &edges[0]) != leaves_loop(s, block, &edges[1]))
        return leaves_loop(s, block, &edges[0]) ? 1 / LOOP_TRIPS : 1 - 1 / LOOP_TRIPS;
    return 0.5F;
}

static void pass_frequency_on(Stitcher *s, uint32_t position)
{
    BlockState *block = &s->blocks[position];
    if (block->loop && s->cfg.loops[block->loop].first == position &&
        block->frequency < MAX_FREQUENCY)
        block->frequency *= LOOP_TRIPS;
    const Edge *edges = tj_stitch_edges(s, block);
    uint32_t num_edges = block->block->num_edges;
    float chance = num_edges == 2 ? chance_of_first_edge(s, block, edges)
                                  : 1 / (float)(num_edges + !num_edges);
    for (uint32_t i = 0; i < num_edges; i++) {
        uint32_t target = tj_stitch_position(s, &edges[i]);
        if (target > position)
            s->blocks[target].frequency +=
                block->frequency * (num_edges == 2 && i ? 1 - chance : chance);
    }
}

/* Half of the blocks in C from clang -O0 only jump on. Last edge first, so that most chains have
 * been shortened by the time that they are met. */
static void skip_empty_blocks(const Function *function)
{
    for (Edge *edge = function->edges + function->num_edges; edge-- != function->edges;) {
        const Block *target = &function->blocks[edge->target];
        if (target->end != target->first + 1 || function->ops[target->first].code != OP_JUMP)
            continue;
        const Edge *onward = &function->edges[target->first_edge];
        if (!onward->args)
            edge->target = onward->target;
    }
}

bool tj_stitch_order_blocks(Stitcher *s)
{
    if (s->function->num_edges)
        skip_empty_blocks(s->function);
    if (!tj_cfg_compute(&s->cfg, s->function, s->arena))
        return false;
    s->blocks = TJ_NEW(s->arena, BlockState, s->cfg.num_ordered);
    if (!s->blocks)
        return false;
    for (uint32_t position = 0; position < s->cfg.num_ordered; position++) {
        BlockId id = s->cfg.order[position];
        const Block *block = &s->function->blocks[id];
        const CfgBlock *shape = &s->cfg.blocks[id];
        bool has_params = position && s->ops[block->first].code == OP_PARAM;
        s->blocks[position] = (BlockState){
            .block = block, .loop = shape->loop, .is_join = shape->num_preds > 1 || has_params};
    }
    s->blocks[0].frequency = 1;
    for (uint32_t position = 0; position < s->cfg.num_ordered; position++)
        pass_frequency_on(s, position);
    return true;
}
