/* Finds which values are live into and out of each block, in linear time and one word a set.
 *
 * A value that leaves its block gets a lane, a bit that is its own from its definition to the last
 * block where it may be live. When lanes run out, the value that is used least for its length stays
 * in memory, which needs no liveness. */
#include "stitch/liveness.h"

enum {
    LENGTH_BIAS = 16, /* added to every length, so that very short lives are told apart by use */
    FEW_LANES = 10
};

/* By position. */
typedef struct Changes {
    LaneSet defined, expired;
} Changes;

typedef struct Owners {
    const Global *globals[NUM_LANES];
    float densities[NUM_LANES];
    Lane end; /* of the lanes that are handed out */
} Owners;

/* Takes the lane of a value that deserves it less, if there is one. */
static Lane win_lane(Stitcher *s, const Owners *owners, Changes *changes, float density)
{
    Lane lane = NO_LANE;
    for (Lane other = NO_LANE + 1; other < owners->end; other++) {
        if (owners->densities[other] < density) {
            density = owners->densities[other];
            lane = other;
        }
    }
    if (lane) {
        const Global *loser = owners->globals[lane];
        changes[loser->last_position].expired ^= LANE_BIT(lane);
        s->lanes[loser->value] = NO_LANE;
        s->values[loser->value].flags ^= VALUE_LIVE_OUT | VALUE_IN_MEMORY;
    }
    return lane;
}

static void assign_lanes(Stitcher *s, Changes *changes)
{
    Owners owners;
    owners.end = s->options.few_registers ? FEW_LANES : CONSTANT_LANE;
    LaneSet free = LANE_BIT(owners.end) - LANE_BIT(NO_LANE + 1);
    uint32_t position = 0;
    for (uint32_t i = s->first_defined; i; i = s->globals.at[i].next_defined) {
        const Global *global = &s->globals.at[i];
        if (!global->last_position)
            continue;
        for (; position < global->def_position; position++)
            free |= changes[position].expired;
        float density = global->weight / (float)(global->last_position - position + LENGTH_BIAS);
        Lane lane = free ? tj_lowest_lane(free) : win_lane(s, &owners, changes, density);
        s->values[global->value].flags |= lane ? VALUE_LIVE_OUT : VALUE_IN_MEMORY;
        if (!lane)
            continue;
        free &= ~LANE_BIT(lane);
        owners.globals[lane] = global;
        owners.densities[lane] = density;
        s->lanes[global->value] = lane;
        changes[position].defined |= LANE_BIT(lane);
        changes[global->last_position].expired |= LANE_BIT(lane);
    }
}

/* An edge into the side of a loop also needs all that the loop's header does. */
static LaneSet live_along(const Stitcher *s, uint32_t from, uint32_t to)
{
    LaneSet live = s->blocks[to].live_in;
    for (const Loop *loop = &s->cfg.loops[s->blocks[to].loop]; loop->first > from;
         loop = &s->cfg.loops[loop->parent])
        live |= s->blocks[loop->first].live_in;
    return live;
}

/* Leaves out the back edges. */
static void flow_backwards(Stitcher *s, const Changes *changes)
{
    for (uint32_t position = s->cfg.num_ordered; position--;) {
        BlockState *block = &s->blocks[position];
        const Edge *edges = tj_stitch_edges(s, block);
        LaneSet live = 0;
        for (uint32_t i = 0; i < block->block->num_edges; i++) {
            uint32_t target = tj_stitch_position(s, &edges[i]);
            if (target > position)
                live |= live_along(s, position, target);
        }
        block->live_out = live;
        for (uint32_t i = block->first_read; i < block->end_read; i++)
            live |= LANE_BIT(s->lanes[s->reads.at[i].value]);
        block->live_in = live & ~(changes[position].defined | LANE_BIT(NO_LANE));
    }
}

static void charge_calls(Stitcher *s, const Sweep *sweep, const BlockState *block)
{
    for (LaneSet left = block->live_in & block->live_out; left; left &= left - 1) {
        Global *global = sweep->owners[tj_lowest_lane(left)];
        global->call_cost += block->frequency;
        s->values[global->value].flags |= VALUE_CROSSES_CALL;
    }
}

/* In SSA form, what is live into a loop's header is live all through the loop (Brandner and others,
 * "Computing liveness sets for SSA-form programs", 2011). */
static void flow_around_loops(Stitcher *s)
{
    Sweep sweep;
    tj_sweep_start(s, &sweep);
    for (uint32_t position = 1; position < s->cfg.num_ordered; position++) {
        BlockState *block = &s->blocks[position];
        const Loop *loop = &s->cfg.loops[block->loop];
        if (block->loop) {
            uint32_t above =
                loop->first == position ? s->cfg.loops[loop->parent].first : loop->first;
            block->live_in |= s->blocks[above].live_in;
            block->live_out |= s->blocks[loop->first].live_in;
        }
        if (block->has_calls) {
            tj_sweep_to(s, &sweep, position);
            charge_calls(s, &sweep, block);
        }
    }
}

void tj_stitch_find_liveness(Stitcher *s)
{
    if (s->cfg.num_ordered == 1)
        return;
    Changes *changes = TJ_NEW_ZEROED(s->arena, Changes, s->cfg.num_ordered);
    s->lanes = TJ_NEW_ZEROED(s->arena, Lane, s->function->num_ops);
    if (!changes || !s->lanes)
        return;
    if (s->options.no_register_cache) {
        for (uint32_t i = s->first_defined; i; i = s->globals.at[i].next_defined)
            s->values[s->globals.at[i].value].flags |= VALUE_IN_MEMORY;
        return;
    }
    assign_lanes(s, changes);
    flow_backwards(s, changes);
    flow_around_loops(s);
}
