/* tj_find_undominated on random graphs, against the definition: a block dominates another if no
 * path avoids it. Some graphs have too many definitions, or too odd an order, for the bit sets. */
#include "ir/dominance.h"

#include <stdio.h>

enum { MAX_BLOCKS = 100, NUM_GRAPHS = 300 };

typedef struct Case {
    Function function;
    Block blocks[MAX_BLOCKS];
    Edge edges[2 * MAX_BLOCKS];
    Op ops[2];
    uint64_t seed;
} Case;

static uint32_t below(Case *c, uint32_t limit)
{
    c->seed = c->seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(c->seed >> 33) % limit;
}

/* Mostly a chain, so that there are long paths. */
static void make_graph(Case *c)
{
    uint32_t count = 3 + below(c, MAX_BLOCKS - 2);
    bool is_backwards = below(c, 4) == 0;
    c->ops[1] = (Op){.code = OP_JUMP};
    c->function =
        (Function){.ops = c->ops, .blocks = c->blocks, .edges = c->edges, .num_blocks = count};
    for (uint32_t i = 1; i < count; i++) {
        BlockId id = is_backwards ? count - i : i;
        c->blocks[id] = (Block){1, 2, c->function.num_edges, below(c, 40) ? 1 + !below(c, 6) : 0};
        for (uint32_t k = 0; k < c->blocks[id].num_edges; k++)
            c->edges[c->function.num_edges++] =
                (Edge){!k && id + 1 < count ? id + 1 : 2 + below(c, count - 2), 0};
    }
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_BLOCKS deep
static void visit(const Case *c, BlockId id, BlockId avoided, bool *is_seen)
{
    if (id == avoided || is_seen[id])
        return;
    is_seen[id] = true;
    for (uint32_t k = 0; k < c->blocks[id].num_edges; k++)
        visit(c, c->edges[c->blocks[id].first_edge + k].target, avoided, is_seen);
}

static bool is_valid(const Case *c, BlockUse use)
{
    bool is_seen[MAX_BLOCKS] = {0};
    visit(c, ENTRY_BLOCK, use.definition, is_seen);
    return !is_seen[use.block];
}

/* A valid use for each block that has one, and then any. */
static bool check(Case *c, Arena *arena, unsigned *num_invalid)
{
    BlockUse uses[MAX_BLOCKS];
    uint32_t num_blocks = c->function.num_blocks;
    uint32_t count = 0;
    for (BlockId id = 1; id + 1 < num_blocks; id++) {
        uses[count] = (BlockUse){id, below(c, 4) ? id + 1 : 1 + below(c, num_blocks - 1), NULL};
        count += is_valid(c, uses[count]);
    }
    uses[count] = (BlockUse){below(c, num_blocks), 1 + below(c, num_blocks - 1), NULL};
    const BlockUse *expected = is_valid(c, uses[count]) ? NULL : &uses[count];
    *num_invalid += expected != NULL;
    tj_arena_reset(arena);
    return tj_find_undominated(&c->function, uses, count + 1, arena) == expected;
}

int main(void)
{
    Diag diag = {0};
    Arena arena = {.diag = &diag};
    Case c = {0};
    unsigned num_invalid = 0;
    unsigned num_wrong = 0;
    for (unsigned graph = 0; graph < NUM_GRAPHS; graph++) {
        make_graph(&c);
        for (unsigned i = 0; i < 4; i++)
            num_wrong += !check(&c, &arena, &num_invalid);
    }
    tj_arena_free(&arena);
    printf("%u wrong; %u had a use to find\n", num_wrong, num_invalid);
    return num_wrong || !num_invalid;
}
