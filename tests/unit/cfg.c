/* Compares the order, loops and dominators of random graphs with their definitions. */
#include "ir/cfg.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_BLOCKS = 24, MAX_SUCCESSORS = 3, NUM_GRAPHS = 20000 };

typedef uint32_t BlockSet;

typedef struct Graph {
    Op ops[MAX_BLOCKS];
    Block blocks[MAX_BLOCKS];
    Edge edges[MAX_BLOCKS * MAX_SUCCESSORS];
    Function function;
    Cfg cfg;
    Dominators dominators;
} Graph;

static uint32_t random_below(uint64_t *state, uint32_t limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33) % limit;
}

static void make_graph(Graph *graph, uint64_t seed)
{
    static const uint8_t terminators[] = {OP_TRAP,   OP_JUMP,   OP_JUMP,   OP_JUMP,
                                          OP_BRANCH, OP_BRANCH, OP_BRANCH, OP_TABLE};
    uint32_t num_blocks = 2 + random_below(&seed, MAX_BLOCKS - 1);
    uint32_t num_edges = 0;
    for (BlockId block = 1; block < num_blocks; block++) {
        uint8_t code = num_blocks == 2 ? OP_TRAP : terminators[random_below(&seed, 8)];
        uint32_t count = code == OP_TRAP ? 0 : 1U + code - OP_JUMP;
        graph->ops[block] = (Op){.code = code, .aux = (uint8_t)random_below(&seed, 3)};
        graph->blocks[block] = (Block){block, block + 1, num_edges, count};
        while (count--) {
            bool is_next = block + 1 < num_blocks && random_below(&seed, 2);
            BlockId target = is_next ? block + 1 : 2 + random_below(&seed, num_blocks - 2);
            graph->edges[num_edges++] = (Edge){target, 0};
        }
    }
    graph->function = (Function){.ops = graph->ops,
                                 .blocks = graph->blocks,
                                 .edges = graph->edges,
                                 .num_blocks = num_blocks,
                                 .num_edges = num_edges};
}

static BlockSet successors(const Graph *graph, BlockSet from)
{
    BlockSet set = 0;
    for (BlockId block = 1; block < graph->function.num_blocks; block++)
        for (uint32_t i = 0; from >> block & 1 && i < graph->blocks[block].num_edges; i++)
            set |= 1U << graph->edges[graph->blocks[block].first_edge + i].target;
    return set;
}

static BlockSet reach(const Graph *graph, BlockSet from, BlockSet within)
{
    for (BlockSet before = 0; before != (from &= within); from |= successors(graph, from))
        before = from;
    return from;
}

static BlockSet loop_blocks(const Graph *graph, uint32_t loop)
{
    BlockSet set = 0;
    for (uint32_t i = graph->cfg.loops[loop].first; i < graph->cfg.loops[loop].end; i++)
        set |= 1U << graph->cfg.order[i];
    return set;
}

static bool dominators_hold(const Graph *graph)
{
    const Cfg *cfg = &graph->cfg;
    for (uint32_t i = 0; i < cfg->num_ordered; i++) {
        BlockId a = cfg->order[i];
        BlockSet avoiding = reach(graph, 1U << ENTRY_BLOCK, ~(1U << a));
        for (uint32_t k = 0; k < cfg->num_ordered; k++) {
            BlockId b = cfg->order[k];
            bool expected = !(avoiding >> b & 1);
            bool is_above_parent = k && !(avoiding >> graph->dominators.parent[b] & 1);
            if (tj_dominates(&graph->dominators, a, b) != expected || (expected && i > k) ||
                (a != b && expected != is_above_parent))
                return false;
        }
    }
    return true;
}

/* A loop is its header's strongly connected component in its parent less the parent's header. */
static bool loop_holds(const Graph *graph, uint32_t index, BlockSet reachable)
{
    const Cfg *cfg = &graph->cfg;
    const Loop *loop = &cfg->loops[index];
    BlockSet header = 1U << cfg->order[loop->first];
    BlockSet within =
        loop_blocks(graph, loop->parent) & ~(1U << cfg->order[cfg->loops[loop->parent].first]);
    BlockSet below = reach(graph, successors(graph, header), within);
    BlockSet component = 0;
    for (BlockId block = 1; block < MAX_BLOCKS; block++)
        if (below >> block & 1 && reach(graph, 1U << block, within) & header)
            component |= 1U << block;
    bool has_side_entry = successors(graph, reachable & ~component) & component & ~header;
    return component == loop_blocks(graph, index) && loop->is_irreducible == has_side_entry &&
           loop->parent < index && loop->depth == cfg->loops[loop->parent].depth + 1;
}

static bool edges_hold(const Graph *graph)
{
    const Cfg *cfg = &graph->cfg;
    uint32_t unmatched = 0;
    for (uint32_t i = 0; i < cfg->num_ordered; i++) {
        const CfgBlock *block = &cfg->blocks[cfg->order[i]];
        const Loop *loop = &cfg->loops[block->loop];
        unmatched += graph->blocks[cfg->order[i]].num_edges - block->num_preds;
        if (block->position != i || i < loop->first || i >= loop->end)
            return false;
        for (uint32_t k = 0; k < block->num_preds; k++) {
            BlockId pred = cfg->preds[block->first_pred + k];
            uint32_t from = cfg->blocks[pred].position;
            if (!(successors(graph, 1U << pred) >> cfg->order[i] & 1) ||
                (from >= i && (loop->first != i || from >= loop->end)))
                return false;
        }
    }
    return !unmatched;
}

static bool graph_holds(const Graph *graph)
{
    BlockSet reachable = reach(graph, 1U << ENTRY_BLOCK, ~0U);
    for (uint32_t loop = 1; loop < graph->cfg.num_loops; loop++)
        if (!loop_holds(graph, loop, reachable))
            return false;
    return loop_blocks(graph, 0) == reachable && edges_hold(graph) && dominators_hold(graph);
}

int main(void)
{
    Diag diag = {0};
    Arena arena = {.diag = &diag};
    int status = EXIT_SUCCESS;
    for (unsigned seed = 0; seed < NUM_GRAPHS && status == EXIT_SUCCESS; seed++) {
        Graph graph;
        make_graph(&graph, seed);
        if (!tj_cfg_compute(&graph.cfg, &graph.function, &arena) ||
            !tj_dominators_compute(&graph.dominators, &graph.cfg, &graph.function, &arena) ||
            !graph_holds(&graph)) {
            printf("graph %u is described wrongly\n", seed);
            status = EXIT_FAILURE;
        }
        tj_arena_reset(&arena);
    }
    tj_arena_free(&arena);
    return status;
}
