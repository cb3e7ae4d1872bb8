/* Where a conditional branch reaches only a few pages, one whose label is further away goes to a
 * jump in an *island* among the code that follows it. The other branches stay as they are, and
 * nothing is stitched twice.
 *
 * The buffer's limit is lowered to where the oldest branch that waits would lose its reach, so
 * tj_code_reserve finds the place at no cost. If it is found too late, the branch falls short as on
 * any target. A label is 0 until its block is written. */
#include "stitch/code.h"

/* The rest of the reach is for one instruction's glue, and for the island itself. */
static uint32_t patience_bytes(const Stitcher *s)
{
    return 3U << (s->glue->branch_reach_log2 - 2);
}

static void wait_from(Stitcher *s, uint32_t index)
{
    s->first_waiting = index < s->fixups.count ? index + 1 : 0;
    s->limit = s->end;
    if (!s->first_waiting)
        return;
    size_t limit = (size_t)s->fixups.at[index].at + patience_bytes(s) + CODE_MARGIN_BYTES;
    if (limit < (size_t)(s->end - s->image->code))
        s->limit = s->image->code + limit;
}

void tj_islands_watch(Stitcher *s, uint32_t fixup)
{
    if (!s->first_waiting)
        wait_from(s, fixup);
}

static bool aim(const Stitcher *s, const Fixup *fixup, uint32_t destination)
{
    return s->target->hole_kinds[fixup->kind].patch(
        s->image->code + fixup->at, (int64_t)destination + fixup->addend, fixup->at);
}

static bool waits(const Stitcher *s, const Fixup *fixup)
{
    uint32_t label = s->labels[fixup->label];
    return !fixup->is_table_entry &&
           s->target->hole_kinds[fixup->kind].reach_log2 == s->glue->branch_reach_log2 &&
           !(label && aim(s, fixup, label));
}

static Fixup add_jump(Stitcher *s, uint32_t label)
{
    GlueHoles holes;
    s->at = s->glue->jump(s->at, &holes);
    return (Fixup){tj_code_offset(s, holes.hole[0].at), label, holes.hole[0].addend,
                   holes.hole[0].kind, false};
}

/* Once there is an island it takes younger branches too, so that islands are few. */
void tj_islands_place(Stitcher *s, size_t size_bytes, bool is_last)
{
    size_t horizon = tj_code_offset(s, s->at) + size_bytes;
    Fixup skip = {0};
    uint32_t index = s->first_waiting - 1;
    for (; index < s->fixups.count; index++) {
        Fixup *fixup = &s->fixups.at[index];
        if (!waits(s, fixup))
            continue;
        if (!is_last && fixup->at + patience_bytes(s) / (skip.at ? 2 : 1) > horizon)
            break;
        if (!is_last && !skip.at)
            skip = add_jump(s, 0);
        if (aim(s, fixup, tj_code_offset(s, s->at)))
            *fixup = add_jump(s, fixup->label);
    }
    if (skip.at)
        aim(s, &skip, tj_code_offset(s, s->at));
    wait_from(s, index);
}
