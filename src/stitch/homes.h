/* Shared by the two planners of homes. */
#ifndef TJ_STITCH_HOMES_H
#define TJ_STITCH_HOMES_H

#include "stitch/liveness.h"

/* An index with a weight, as one integer that sorts by the weight. */
typedef uint64_t Ranked;

static inline Ranked tj_ranked(float weight, uint32_t index)
{
    union {
        float weight;
        uint32_t bits; /* a positive float's bits order as it does */
    } key = {weight};
    return (Ranked)key.bits << 32 | index;
}

void tj_homes_sort_heaviest_first(Ranked *items, uint32_t count, Arena *arena);
/* The first of a global's web of parameters and arguments, which all want one register. */
Global *tj_homes_web(Stitcher *s, uint32_t global);

void tj_homes_share_slots(Stitcher *s);

/* A value that may get a register in one hot loop. */
typedef struct Candidate {
    Global *global;
    uint64_t joins;     /* a bit for each of the loop's joins that it is live into */
    uint64_t web_joins; /* of the first in a web: those of all its values in the loop */
    float weight;
    Register reg;
    bool is_inside; /* defined in the loop */
    bool is_dirty;
} Candidate;

/* Room for every global, which each loop uses in turn. */
typedef struct LoopScratch {
    Candidate *candidates;
    Ranked *order;
} LoopScratch;

/* Takes the sweep through the loop. */
void tj_homes_plan_hot_loop(Stitcher *s, const Loop *loop, Sweep *sweep,
                            const LoopScratch *scratch);

/* Narrows `set` to `wanted`, unless that leaves nothing. */
static inline RegisterSet tj_prefer(RegisterSet set, RegisterSet wanted)
{
    return set & wanted ? set & wanted : set;
}

#endif
