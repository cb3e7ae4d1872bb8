/* Orders blocks and finds loops: a depth-first search, then Havlak's collapsing of loops from the
 * inside out, then a stable placement that makes each loop's blocks adjacent. */
#include "ir/cfg.h"

typedef struct Node {
    uint32_t enter, exit; /* its subtree's span in the search; `enter` is 0 until it is seen */
    uint32_t first_edge, edges_left;
    uint32_t flip;         /* 1 if its second successor is the likely one */
    BlockId link;          /* its parent during the search; then the next block of a work list */
    BlockId header;        /* of the innermost loop that it is in and does not head */
    BlockId merged;        /* union-find: towards the outermost header found so far, or 0 */
    uint32_t size;         /* of a header: the blocks of its loop; otherwise 0 */
    uint32_t side_entries; /* of a header: a chain in Search.entries */
} Node;

/* An edge that enters a loop elsewhere than at its header. */
typedef struct SideEntry {
    BlockId from;
    uint32_t next;
} SideEntry;

typedef struct Search {
    Cfg *cfg;
    const Function *function;
    Arena *arena;
    Node *nodes;
    BlockId *postorder;
    TJ_ARRAY(SideEntry) entries;
} Search;

/* Done apart from the search, where each of these loads would wait for the one before. */
static void describe_blocks(const Function *function, Node *nodes)
{
    nodes[0] = (Node){0};
    for (BlockId id = ENTRY_BLOCK; id < function->num_blocks; id++) {
        const Block *block = &function->blocks[id];
        const Op *last = &function->ops[block->num_edges == 2 ? block->end - 1 : 0];
        nodes[id] = (Node){.first_edge = block->first_edge,
                           .edges_left = block->num_edges,
                           .flip = (last->code == OP_BRANCH) & (last->aux == BRANCH_UNLIKELY)};
    }
}

static void enter_block(Node *node, BlockId parent, uint32_t time)
{
    node->enter = time;
    node->exit = UINT32_MAX;
    node->link = parent;
}

/* The successor that is searched last comes first in the order. */
static BlockId next_successor(const Function *function, Node *node)
{
    return function->edges[node->first_edge + (--node->edges_left ^ node->flip)].target;
}

/* Counts the blocks, their predecessors and the loops. */
static void search_depth_first(Search *search)
{
    Cfg *cfg = search->cfg;
    uint32_t time = 1;
    enter_block(&search->nodes[ENTRY_BLOCK], 0, time);
    for (BlockId block = ENTRY_BLOCK; block;) {
        Node *node = &search->nodes[block];
        if (!node->edges_left) {
            node->exit = time;
            search->postorder[cfg->num_ordered++] = block;
            block = node->link;
            continue;
        }
        BlockId target = next_successor(search->function, node);
        Node *next = &search->nodes[target];
        cfg->blocks[target].num_preds++;
        if (!next->enter) {
            enter_block(next, block, ++time);
            block = target;
        } else if (next->exit == UINT32_MAX && !next->size) {
            next->size = 1;
            cfg->num_loops++;
        }
    }
}

static void list_predecessors(const Search *search)
{
    Cfg *cfg = search->cfg;
    uint32_t total = 0;
    for (BlockId block = 0; block < search->function->num_blocks; block++) {
        total += cfg->blocks[block].num_preds;
        cfg->blocks[block].first_pred = total;
        cfg->blocks[block].position = UNREACHABLE;
    }
    for (uint32_t i = 0; i < cfg->num_ordered; i++) {
        const Block *block = &search->function->blocks[search->postorder[i]];
        const Edge *edges = search->function->edges + block->first_edge;
        for (uint32_t k = 0; k < block->num_edges; k++)
            cfg->preds[--cfg->blocks[edges[k].target].first_pred] = search->postorder[i];
    }
}

static BlockId outermost(Node *nodes, BlockId block)
{
    while (nodes[block].merged) {
        BlockId above = nodes[block].merged;
        if (nodes[above].merged)
            above = nodes[block].merged = nodes[above].merged;
        block = above;
    }
    return block;
}

static bool is_below(const Node *node, const Node *ancestor)
{
    return node->enter >= ancestor->enter && node->enter <= ancestor->exit;
}

/* `from` leads into the loop of `header`: it joins the loop and the work list, or is a way in. */
static bool absorb(Search *search, BlockId header, BlockId from, BlockId *work)
{
    Node *head = &search->nodes[header];
    BlockId block = outermost(search->nodes, from);
    Node *node = &search->nodes[block];
    if (block == header)
        return true;
    if (TJ_UNLIKELY(!is_below(node, head))) {
        if (!TJ_PUSH(search->arena, search->entries, (SideEntry){block, head->side_entries}))
            return false;
        head->side_entries = search->entries.count;
        return true;
    }
    node->header = node->merged = header;
    head->size += node->size ? node->size : 1;
    node->link = *work;
    *work = block;
    return true;
}

static bool collapse_loop(Search *search, BlockId header)
{
    const Cfg *cfg = search->cfg;
    const Node *nodes = search->nodes;
    BlockId work = 0;
    bool ok = true;
    const BlockId *preds = cfg->preds + cfg->blocks[header].first_pred;
    for (uint32_t i = 0; i < cfg->blocks[header].num_preds; i++)
        if (is_below(&nodes[preds[i]], &nodes[header]))
            ok &= absorb(search, header, preds[i], &work);
    while (work) {
        BlockId block = work;
        work = nodes[block].link;
        preds = cfg->preds + cfg->blocks[block].first_pred;
        for (uint32_t i = 0; i < cfg->blocks[block].num_preds; i++)
            ok &= absorb(search, header, preds[i], &work);
        for (uint32_t i = nodes[block].side_entries; i; i = search->entries.at[i - 1].next)
            ok &= absorb(search, header, search->entries.at[i - 1].from, &work);
    }
    return ok;
}

static bool ends_in_trap(const Function *function, BlockId id)
{
    const Block *block = &function->blocks[id];
    return !block->num_edges && id != ENTRY_BLOCK &&
           (!block->end || function->ops[block->end - 1].code == OP_TRAP);
}

/* Takes blocks in reverse postorder. Loop.end is where a loop's next block goes. */
static void place_blocks(const Search *search)
{
    Cfg *cfg = search->cfg;
    uint32_t num_loops = 1;
    uint32_t late = cfg->num_ordered;
    cfg->loops[0] = (Loop){.is_innermost = true};
    for (uint32_t i = cfg->num_ordered; i--;) {
        BlockId block = search->postorder[i];
        const Node *node = &search->nodes[block];
        uint32_t loop = cfg->blocks[node->header].loop;
        if (node->size) {
            Loop *parent = &cfg->loops[loop];
            cfg->loops[num_loops] = (Loop){.first = parent->end,
                                           .end = parent->end,
                                           .parent = loop,
                                           .depth = parent->depth + 1,
                                           .is_innermost = true,
                                           .is_irreducible = node->side_entries != 0};
            parent->end += node->size;
            parent->is_innermost = false;
            loop = num_loops++;
        }
        uint32_t position = ends_in_trap(search->function, block) ? --late : cfg->loops[loop].end++;
        cfg->order[position] = block;
        cfg->blocks[block].position = position;
        cfg->blocks[block].loop = loop;
    }
    cfg->loops[0].end = cfg->num_ordered;
}

static bool describe_single_block(Cfg *cfg, Arena *arena)
{
    struct Single {
        CfgBlock blocks[2];
        Loop loop;
        BlockId order;
    } *single = TJ_NEW(arena, struct Single, 1);
    if (!single)
        return false;
    *single = (struct Single){
        {{.position = UNREACHABLE}, {0}}, {.end = 1, .is_innermost = true}, ENTRY_BLOCK};
    *cfg = (Cfg){&single->order, 1, single->blocks, &single->order, &single->loop, 1};
    return true;
}

bool tj_cfg_compute(Cfg *cfg, const Function *function, Arena *arena)
{
    uint32_t num_blocks = function->num_blocks;
    if (num_blocks == ENTRY_BLOCK + 1)
        return describe_single_block(cfg, arena);
    *cfg = (Cfg){.order = TJ_NEW(arena, BlockId, num_blocks),
                 .blocks = TJ_NEW_ZEROED(arena, CfgBlock, num_blocks),
                 .preds = TJ_NEW(arena, BlockId, function->num_edges),
                 .num_loops = 1};
    Search search = {.cfg = cfg,
                     .function = function,
                     .arena = arena,
                     .nodes = TJ_NEW(arena, Node, num_blocks),
                     .postorder = TJ_NEW(arena, BlockId, num_blocks)};
    if (!cfg->order || !cfg->blocks || !cfg->preds || !search.nodes || !search.postorder)
        return false;
    describe_blocks(function, search.nodes);
    search_depth_first(&search);
    list_predecessors(&search);
    for (uint32_t i = 0; cfg->num_loops > 1 && i < cfg->num_ordered; i++)
        if (search.nodes[search.postorder[i]].size && !collapse_loop(&search, search.postorder[i]))
            return false;
    cfg->loops = TJ_NEW(arena, Loop, cfg->num_loops);
    if (!cfg->loops)
        return false;
    place_blocks(&search);
    return true;
}
