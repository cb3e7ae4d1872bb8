/* Lists the values that are live into each block, by walking up from each read to the definition.
 * The work is the size of the answer. That can be quadratic, so past a budget the remaining values
 * live in memory, which needs no lists. Values that go far come last, the least used last of all.
 */
#include "stitch/homes.h"

enum { LIVES_PER_OP = 6, LIVES_FOR_FREE = 4096, FAR_BLOCKS = 64 };

/* What the walk needs of a block, by position, kept small. */
typedef struct Step {
    uint32_t live_in, live_out; /* the last global that was */
    uint32_t first_pred, end_pred;
    uint32_t first_live;
    float call_frequency;
} Step;

typedef struct Walk {
    Step *steps;
    uint32_t *preds; /* positions */
    size_t budget;   /* of entries in Stitcher.lives */
} Walk;

static bool prepare(const Stitcher *s, Walk *walk)
{
    const Cfg *cfg = &s->cfg;
    walk->steps = TJ_NEW(s->arena, Step, cfg->num_ordered);
    walk->preds = TJ_NEW(s->arena, uint32_t, s->function->num_edges);
    if (!walk->steps || !walk->preds)
        return false;
    for (uint32_t position = 0; position < cfg->num_ordered; position++) {
        const CfgBlock *shape = &cfg->blocks[cfg->order[position]];
        const BlockState *block = &s->blocks[position];
        Step *step = &walk->steps[position];
        *step = (Step){.first_pred = shape->first_pred,
                       .end_pred = shape->first_pred + shape->num_preds,
                       .call_frequency = block->num_calls ? block->frequency : 0};
        for (uint32_t i = step->first_pred; i < step->end_pred; i++)
            walk->preds[i] = cfg->blocks[cfg->preds[i]].position;
    }
    return true;
}

static inline uint32_t add_live(Live *lives, uint32_t count, Step *steps, Live live)
{
    live.next = steps[live.position].first_live;
    live.reg = NO_REGISTER;
    steps[live.position].first_live = count;
    lives[count] = live;
    return count + 1;
}

/* The new entries double as the work list. There is room for one in every block. */
static void walk_up(Stitcher *s, const Walk *walk, uint32_t index)
{
    Global *global = &s->globals.at[index];
    Value value = global->value;
    Step *steps = walk->steps;
    Live *lives = s->lives.at;
    uint32_t count = s->lives.count;
    float call_cost = 0;
    steps[global->def_position].live_out = index;
    for (const Read *read = s->reads.at + global->first_read; read != s->reads.at;
         read = s->reads.at + read->next) {
        steps[read->position].live_in = index;
        count = add_live(lives, count, steps, (Live){.value = value, .position = read->position});
    }
    for (uint32_t next = s->lives.count; next < count; next++) {
        const Step *step = &steps[lives[next].position];
        for (const uint32_t *pred = walk->preds + step->first_pred,
                            *end = walk->preds + step->end_pred;
             pred != end; pred++) {
            Step *above = &steps[*pred];
            if (above->live_out == index)
                continue;
            above->live_out = index;
            call_cost += above->call_frequency;
            if (above->live_in != index)
                count = add_live(lives, count, steps, (Live){.value = value, .position = *pred});
        }
    }
    for (Read *read = s->reads.at + global->first_read; read != s->reads.at;
         read = s->reads.at + read->next)
        read->is_live_out = steps[read->position].live_out == index;
    s->lives.count = count;
    global->call_cost += call_cost;
    s->values[value].flags |= VALUE_LIVE_OUT | (call_cost > 0 ? VALUE_CROSSES_CALL : 0);
}

static void add_global(Stitcher *s, const Walk *walk, uint32_t index)
{
    Global *global = &s->globals.at[index];
    ValueState *state = &s->values[global->value];
    if (!TJ_RESERVE(s->arena, s->lives, s->cfg.num_ordered))
        return;
    global->first_live = s->lives.count;
    if (global->def_position && s->ops[global->value].code == OP_PARAM)
        s->lives.count = add_live(
            s->lives.at, s->lives.count, walk->steps,
            (Live){.value = global->value, .position = global->def_position, .is_param = true});
    if (s->lives.count > walk->budget)
        state->flags |= VALUE_IN_MEMORY;
    else if (global->first_read)
        walk_up(s, walk, index);
    global->end_live = s->lives.count;
}

static bool goes_far(const Stitcher *s, const Global *global)
{
    for (uint32_t read = global->first_read; read; read = s->reads.at[read].next)
        if (s->reads.at[read].position - global->def_position > FAR_BLOCKS)
            return true;
    return false;
}

void tj_stitch_find_liveness(Stitcher *s)
{
    size_t budget = (size_t)s->function->num_ops * LIVES_PER_OP + LIVES_FOR_FREE;
    size_t most = (size_t)s->globals.count * s->cfg.num_ordered;
    Walk walk = {.budget = s->options.no_register_cache ? 0 : budget};
    TJ_ARRAY(Ranked) far = {0};
    if (s->cfg.num_ordered == 1 || !prepare(s, &walk) ||
        !TJ_RESERVE(s->arena, s->lives,
                    most < budget ? most
                                  : budget + s->globals.count + 2 * (size_t)s->cfg.num_ordered))
        return;
    s->lives.count = 1;
    for (uint32_t index = 1; index < s->globals.count; index++) {
        const Global *global = &s->globals.at[index];
        const ValueState *state = &s->values[global->value];
        if (!state->next_use || state->flags & VALUE_FLOATING)
            continue;
        if (most > budget && goes_far(s, global))
            TJ_PUSH(s->arena, far, tj_ranked(global->weight, index));
        else
            add_global(s, &walk, index);
    }
    tj_homes_sort_heaviest_first(far.at, far.count);
    for (uint32_t i = 0; i < far.count; i++)
        add_global(s, &walk, (uint32_t)far.at[i]);
    for (uint32_t position = 0; position < s->cfg.num_ordered; position++)
        s->blocks[position].first_live = walk.steps[position].first_live;
}
