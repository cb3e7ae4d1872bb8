/* Gives values one register for all the joins that they are live into, the most used first.
 * Two values interfere only if they meet at a join. Hot loops are planned afterwards, apart. */
#include "stitch/homes.h"

enum { MAX_HOT_LOOP_JOINS = 64, SMALL_SORT = 48 };

/* A register that must be saved and restored has to spare about as much. */
#define WORTH_SAVING 1.5F

/* The joins outside hot loops, side by side, since each value visits those of its life twice. */
typedef struct Join {
    TrackSet live_in;
    RegisterSet planned;
} Join;

typedef struct Joins {
    Join *at;
    uint32_t *before; /* by position, and one past the last: how many come earlier */
} Joins;

static void sort_few(Ranked *items, uint32_t count)
{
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

/* A stable pass of a radix sort, by one byte. */
static void distribute(Ranked *to, const Ranked *from, uint32_t count, unsigned shift)
{
    uint32_t places[UINT8_MAX + 1] = {0};
    for (uint32_t i = 0; i < count; i++)
        places[(uint8_t)(from[i] >> shift)]++;
    for (uint32_t byte = 0, left = count; byte <= UINT8_MAX; byte++)
        places[byte] = left -= places[byte];
    for (uint32_t i = 0; i < count; i++)
        to[places[(uint8_t)(from[i] >> shift)]++] = from[i];
}

/* Many are sorted by the top 16 bits of their weights alone, which is to within 1%. */
void tj_homes_sort_heaviest_first(Ranked *items, uint32_t count, Arena *arena)
{
    Ranked *between = count > SMALL_SORT ? TJ_NEW(arena, Ranked, count) : NULL;
    if (between) {
        distribute(between, items, count, 48);
        distribute(items, between, count, 56);
    } else if (count <= SMALL_SORT) {
        sort_few(items, count);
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
        bool has_calls = false;
        for (uint32_t position = loop->first; position < loop->end; position++) {
            num_joins += s->blocks[position].is_join;
            has_calls |= s->blocks[position].has_calls;
        }
        if (has_calls || num_joins > MAX_HOT_LOOP_JOINS || loop->is_irreducible ||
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

static bool list_joins(const Stitcher *s, Joins *joins)
{
    joins->at = TJ_NEW(s->arena, Join, s->cfg.num_ordered);
    joins->before = TJ_NEW(s->arena, uint32_t, s->cfg.num_ordered + 1);
    if (!joins->at || !joins->before)
        return false;
    uint32_t count = 0;
    for (uint32_t position = 0; position < s->cfg.num_ordered; position++) {
        joins->before[position] = count;
        if (is_planned_here(&s->blocks[position]))
            joins->at[count++] = (Join){.live_in = s->blocks[position].live_in};
    }
    joins->before[s->cfg.num_ordered] = count;
    return true;
}

/* The join that a parameter belongs to, if it is planned here. */
static Join *own_join(const Stitcher *s, const Joins *joins, const Global *global)
{
    bool has_one = s->values[global->value].flags & VALUE_PASSED &&
                   is_planned_here(&s->blocks[global->def_position]);
    return has_one ? &joins->at[joins->before[global->def_position]] : NULL;
}

static bool may_meet_join(const Stitcher *s, const Joins *joins, const Global *global)
{
    return !(s->values[global->value].flags & VALUE_IN_MEMORY) &&
           (joins->before[global->last_position + 1] > joins->before[global->def_position + 1] ||
            own_join(s, joins, global));
}

static void settle_home(Stitcher *s, uint32_t index, RegisterSet taken)
{
    Global *global = &s->globals.at[index];
    ValueState *state = &s->values[global->value];
    bool is_brief = !global->last_position && !s->blocks[global->def_position].loop;
    taken |= s->glue->temporaries & ~(is_brief ? tj_register_set(state->home) : 0);
    state->home = global->home =
        choose_home(s, index, s->allocatable & tj_registers_for(s, state->type) & ~taken);
    RegisterSet bit = tj_register_set(global->home);
    s->touched |= bit;
    if (bit)
        tj_homes_web(s, index)->web_home = global->home;
    global->keeps_slot = !bit || (!(bit & tj_stitch_preserved(s, state->type)) &&
                                  global->call_cost > s->blocks[global->def_position].frequency);
}

static void plan_value(Stitcher *s, const Joins *joins, uint32_t index)
{
    Global *global = &s->globals.at[index];
    TrackSet track = TRACK_BIT(s->tracks[global->value]);
    Join *first = joins->at + joins->before[global->def_position + 1];
    Join *end = joins->at + joins->before[global->last_position + 1];
    Join *own = own_join(s, joins, global);
    RegisterSet taken = own ? own->planned : 0;
    TrackSet met = 0;
    for (const Join *join = first; join < end; join++) {
        taken |= join->live_in & track ? join->planned : 0;
        met |= join->live_in;
    }
    if (!own && !(met & track))
        return;
    settle_home(s, index, taken);
    RegisterSet bit = tj_register_set(global->home);
    if (own) {
        own->planned |= bit;
        global->param_home = global->home;
    }
    for (Join *join = first; bit && join < end; join++)
        join->planned |= join->live_in & track ? bit : 0;
}

static void list_residents(Stitcher *s, const Sweep *sweep, BlockState *block)
{
    if (!TJ_RESERVE(s->arena, s->residents, NUM_REGISTERS))
        return;
    Resident *resident = s->residents.at + s->residents.count;
    for (TrackSet left = block->live_in; left; left &= left - 1) {
        const Global *global = sweep->owners[tj_lowest_track(left)];
        *resident = (Resident){global->value, global->home, !global->keeps_slot};
        resident += global->home != NO_REGISTER;
    }
    block->first_resident = s->residents.count;
    block->end_resident = s->residents.count = (uint32_t)(resident - s->residents.at);
}

static void apply_plans(Stitcher *s, const Joins *joins, const LoopScratch *scratch)
{
    Sweep sweep;
    tj_sweep_start(s, &sweep);
    for (uint32_t position = 1; position < s->cfg.num_ordered; position++) {
        BlockState *block = &s->blocks[position];
        if (block->in_hot_loop) {
            tj_homes_plan_hot_loop(s, &s->cfg.loops[block->loop], &sweep, scratch);
            position = s->cfg.loops[block->loop].end - 1;
        } else if (block->is_join) {
            tj_sweep_to(s, &sweep, position);
            list_residents(s, &sweep, block);
            block->planned = joins->at[joins->before[position]].planned;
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
    Candidate *candidates = TJ_NEW(s->arena, Candidate, s->globals.count);
    if (!order || !candidates || s->cfg.num_ordered == 1)
        return;
    settle_hot_loops(s);
    join_webs(s);
    prefer_incoming_registers(s);
    Joins joins;
    if (!list_joins(s, &joins))
        return;
    uint32_t count = 0;
    for (uint32_t i = s->first_defined; i; i = s->globals.at[i].next_defined)
        if (may_meet_join(s, &joins, &s->globals.at[i]))
            order[count++] = tj_ranked(s->globals.at[i].weight, i);
    tj_homes_sort_heaviest_first(order, count, s->arena);
    for (uint32_t i = 0; i < count; i++)
        plan_value(s, &joins, (uint32_t)order[i]);
    apply_plans(s, &joins, &(LoopScratch){candidates, order});
    inherit_web_homes(s);
    spread_plans(s);
    tj_homes_share_slots(s);
}
