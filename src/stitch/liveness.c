/* Finds which values are live into and out of each block, in linear time and one word a set.
 *
 * A value that leaves its block gets a track, a bit that is its own from its definition to the last
 * block where it may be live. When tracks run out, the value that is used least for its length
 * stays in memory, which needs no liveness. */
#include "stitch/liveness.h"

enum {
    LENGTH_BIAS = 16, /* added to every length, so that very short lives are told apart by use */
    FEW_TRACKS = 10
};

/* By position. */
typedef struct Changes {
    TrackSet defined, expired;
} Changes;

typedef struct Owners {
    const Global *globals[NUM_TRACKS];
    float densities[NUM_TRACKS];
    Track end; /* of the tracks that are handed out */
} Owners;

/* Takes the track of a value that deserves it less, if there is one. */
static Track win_track(Stitcher *s, const Owners *owners, Changes *changes, float density)
{
    Track track = NO_TRACK;
    for (Track other = NO_TRACK + 1; other < owners->end; other++) {
        if (owners->densities[other] < density) {
            density = owners->densities[other];
            track = other;
        }
    }
    if (track) {
        const Global *loser = owners->globals[track];
        changes[loser->last_position].expired ^= TRACK_BIT(track);
        s->tracks[loser->value] = NO_TRACK;
        s->values[loser->value].flags ^= VALUE_LIVE_OUT | VALUE_IN_MEMORY;
    }
    return track;
}

static void assign_tracks(Stitcher *s, Changes *changes)
{
    Owners owners;
    owners.end = s->options.few_registers ? FEW_TRACKS : CONSTANT_TRACK;
    TrackSet free = TRACK_BIT(owners.end) - TRACK_BIT(NO_TRACK + 1);
    uint32_t position = 0;
    for (uint32_t i = s->first_defined; i; i = s->globals.at[i].next_defined) {
        const Global *global = &s->globals.at[i];
        if (!global->last_position)
            continue;
        for (; position < global->def_position; position++)
            free |= changes[position].expired;
        float density = global->weight / (float)(global->last_position - position + LENGTH_BIAS);
        Track track = free ? tj_lowest_track(free) : win_track(s, &owners, changes, density);
        s->values[global->value].flags |= track ? VALUE_LIVE_OUT : VALUE_IN_MEMORY;
        if (!track)
            continue;
        free &= ~TRACK_BIT(track);
        owners.globals[track] = global;
        owners.densities[track] = density;
        s->tracks[global->value] = track;
        changes[position].defined |= TRACK_BIT(track);
        changes[global->last_position].expired |= TRACK_BIT(track);
    }
}

/* An edge into the side of a loop also needs all that the loop's header does. */
static TrackSet live_along(const Stitcher *s, uint32_t from, uint32_t to)
{
    TrackSet live = s->blocks[to].live_in;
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
        TrackSet live = 0;
        for (uint32_t i = 0; i < block->block->num_edges; i++) {
            uint32_t target = tj_stitch_position(s, &edges[i]);
            if (target > position)
                live |= live_along(s, position, target);
        }
        block->live_out = live;
        for (uint32_t i = block->first_read; i < block->end_read; i++)
            live |= TRACK_BIT(s->tracks[s->reads.at[i].value]);
        block->live_in = live & ~(changes[position].defined | TRACK_BIT(NO_TRACK));
    }
}

static void charge_calls(Stitcher *s, const Sweep *sweep, const BlockState *block)
{
    for (TrackSet left = block->live_in & block->live_out; left; left &= left - 1) {
        Global *global = sweep->owners[tj_lowest_track(left)];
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
    s->tracks = TJ_NEW_ZEROED(s->arena, Track, s->function->num_ops);
    if (!changes || !s->tracks)
        return;
    if (s->options.no_register_cache) {
        for (uint32_t i = s->first_defined; i; i = s->globals.at[i].next_defined)
            s->values[s->globals.at[i].value].flags |= VALUE_IN_MEMORY;
        return;
    }
    assign_tracks(s, changes);
    flow_backwards(s, changes);
    flow_around_loops(s);
}
