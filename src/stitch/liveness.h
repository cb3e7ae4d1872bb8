/* Tells whose each track is, on a walk through the blocks from first to last. */
#ifndef TJ_STITCH_LIVENESS_H
#define TJ_STITCH_LIVENESS_H

#include "stitch/state.h"

typedef struct Sweep {
    Global *owners[NUM_TRACKS];
    uint32_t next; /* the first global that is not yet defined */
} Sweep;

static inline void tj_sweep_start(const Stitcher *s, Sweep *sweep)
{
    sweep->next = s->first_defined;
}

static inline void tj_sweep_to(const Stitcher *s, Sweep *sweep, uint32_t position)
{
    while (sweep->next && s->globals.at[sweep->next].def_position <= position) {
        Global *global = &s->globals.at[sweep->next];
        sweep->owners[s->tracks[global->value]] = global;
        sweep->next = global->next_defined;
    }
}

static inline Track tj_lowest_track(TrackSet tracks)
{
    return (Track)__builtin_ctzll(tracks);
}

#endif
