/* Gives the values of a web one spill slot where their lives do not meet, so that passing a spilled
 * value to a spilled parameter moves nothing. In SSA form two lives meet only if one value is live
 * where the other is defined. */
#include "stitch/homes.h"

static bool has_spilled_param(const Stitcher *s)
{
    for (uint32_t i = s->first_defined; i; i = s->globals.at[i].next_defined) {
        const Global *global = &s->globals.at[i];
        if (global->param_home == NO_REGISTER && global->def_position &&
            s->values[global->value].flags & VALUE_PASSED)
            return true;
    }
    return false;
}

/* Nothing tells where a value in memory is live, and an argument may have its caller's slot. */
static bool may_share(const Stitcher *s, const Global *global)
{
    unsigned flags = s->values[global->value].flags;
    return !(flags & VALUE_IN_MEMORY) && (global->def_position || !(flags & VALUE_PASSED));
}

/* By global. */
typedef struct Sharing {
    uint32_t web_slot; /* of a web's first: the owner of the slot that its values try for */
    uint32_t busy_at;  /* of an owner: the last position where its slot is in use, plus one */
} Sharing;

static void mark_live_slots(const Stitcher *s, Sweep *sweep, Sharing *sharing, uint32_t position)
{
    tj_sweep_to(s, sweep, position);
    for (TrackSet left = s->blocks[position].live_in & ~TRACK_BIT(CONSTANT_TRACK); left;
         left &= left - 1)
        sharing[sweep->owners[tj_lowest_track(left)]->slot_owner].busy_at = position + 1;
}

void tj_homes_share_slots(Stitcher *s)
{
    if (s->returns_twice || !has_spilled_param(s))
        return;
    Sharing *sharing = TJ_NEW_ZEROED(s->arena, Sharing, s->globals.count);
    Sweep sweep;
    tj_sweep_start(s, &sweep);
    uint32_t marked = 0;
    for (uint32_t i = s->first_defined; sharing && i; i = s->globals.at[i].next_defined) {
        Global *global = &s->globals.at[i];
        if (!may_share(s, global))
            continue;
        uint32_t *web_slot = &sharing[tj_homes_web(s, i)->web].web_slot;
        if (*web_slot && marked != global->def_position) {
            marked = global->def_position;
            mark_live_slots(s, &sweep, sharing, marked);
        }
        if (*web_slot && sharing[*web_slot].busy_at != global->def_position + 1)
            global->slot_owner = *web_slot;
        else if (!*web_slot || s->values[global->value].flags & VALUE_PASSED)
            *web_slot = i;
        sharing[global->slot_owner].busy_at = global->def_position + 1;
    }
}
