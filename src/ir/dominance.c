/* Few blocks define values that others use. Up to 64 of them get a bit each, and a block's set of
 * dominators is what all its predecessors' sets share: a tenth of the cost of the dominator tree.
 */
#include "ir/dominance.h"

#include "ir/cfg.h"

enum { MAX_SWEEPS = 6 }; /* blocks in the order of a compiler's output need two */

typedef struct Sets {
    uint64_t own;   /* its bit, if it has one */
    uint64_t above; /* the blocks that every path to it passes; all, while no path is known */
} Sets;

static bool assign_bits(Sets *sets, const BlockUse *uses, uint32_t count)
{
    uint64_t next = 1;
    for (const BlockUse *use = uses; use < uses + count; use++) {
        if (sets[use->definition].own)
            continue;
        if (!next)
            return false;
        sets[use->definition].own = next;
        next <<= 1;
    }
    return true;
}

/* Edges are in the order in which their blocks were ended. Returns whether a set shrank. */
static bool sweep(Sets *sets, const Function *function, const BlockId *sources)
{
    uint64_t lost = 0;
    for (uint32_t i = 0; i < function->num_edges; i++) {
        uint64_t passed = sets[sources[i]].above | sets[sources[i]].own;
        uint64_t *above = &sets[function->edges[i].target].above;
        lost |= *above & ~passed;
        *above &= passed;
    }
    return lost != 0;
}

/* NULL if that would take too many bits or sweeps. */
static const Sets *find_sets(const Function *function, const BlockUse *uses, uint32_t count,
                             Arena *arena)
{
    Sets *sets = TJ_NEW(arena, Sets, function->num_blocks);
    BlockId *sources = TJ_NEW_ZEROED(arena, BlockId, function->num_edges);
    if (!sets || !sources)
        return NULL;
    for (BlockId id = 0; id < function->num_blocks; id++) {
        sets[id] = (Sets){.above = id == ENTRY_BLOCK ? 0 : UINT64_MAX};
        for (uint32_t i = 0; id && i < function->blocks[id].num_edges; i++)
            sources[function->blocks[id].first_edge + i] = id;
    }
    if (!assign_bits(sets, uses, count))
        return NULL;
    for (unsigned i = 0; i < MAX_SWEEPS; i++)
        if (!sweep(sets, function, sources))
            return sets;
    return NULL;
}

static const BlockUse *find_by_tree(const Function *function, const BlockUse *uses, uint32_t count,
                                    Arena *arena)
{
    Cfg cfg;
    Dominators dominators;
    if (!tj_cfg_compute(&cfg, function, arena) ||
        !tj_dominators_compute(&dominators, &cfg, function, arena))
        return NULL;
    for (const BlockUse *use = uses; use < uses + count; use++)
        if (cfg.blocks[use->block].position != UNREACHABLE &&
            (cfg.blocks[use->definition].position == UNREACHABLE ||
             !tj_dominates(&dominators, use->definition, use->block)))
            return use;
    return NULL;
}

const BlockUse *tj_find_undominated(const Function *function, const BlockUse *uses, uint32_t count,
                                    Arena *arena)
{
    if (!count)
        return NULL;
    const Sets *sets = find_sets(function, uses, count, arena);
    if (!sets)
        return find_by_tree(function, uses, count, arena);
    for (const BlockUse *use = uses; use < uses + count; use++)
        if (!(sets[use->definition].own & (sets[use->block].above | sets[use->block].own)))
            return use;
    return NULL;
}
