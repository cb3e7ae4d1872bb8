/* Turns the cells of slots into SSA values: parameters go on the iterated dominance frontier of a
 * cell's stores (Cytron and others), and one walk of the dominator tree renames the accesses.
 * Parameters that nothing uses are left for `dead`. */
#include "opt/passes.h"
#include "opt/slots.h"

/* Frontiers can be quadratic. Past this many entries an edge, cells that need them stay put. */
enum { MAX_FRONTIER_PER_EDGE = 64 };

/* An item of a chain. Chains are named by index in Promoter.links plus one. */
typedef struct Link {
    uint32_t item, next;
} Link;

typedef struct Cell {
    BlockId top;          /* its first store dominates every access; else the entry block */
    uint32_t stores;      /* a chain of blocks */
    uint32_t definitions; /* the top of its stack in Promoter.definitions */
    bool is_read, is_kept;
    bool holds_others; /* something is stored there that is not a pointer */
} Cell;

typedef struct Definition {
    Value value;
    uint32_t exit; /* where the subtree of its block ends */
    uint32_t below;
} Definition;

typedef struct BlockState {
    uint32_t frontier; /* a chain of blocks */
    uint32_t cells;    /* a chain of those that get a parameter here */
    uint32_t num_cells;
    uint32_t queued, placed; /* the last cell, plus one, for which it was */
} BlockState;

typedef struct Promoter {
    Graph *graph;
    Cells found;
    Cell *cells;
    BlockState *blocks;
    BlockId *work;
    bool has_frontiers, is_over_budget;
    TJ_ARRAY(Link) links;
    TJ_ARRAY(Definition) definitions;
} Promoter;

static Link link_at(const Promoter *promoter, uint32_t chain)
{
    return promoter->links.at[chain - 1];
}

/* Returns false if `item` was the last one added. */
static inline bool add_link(Promoter *promoter, uint32_t *chain, uint32_t item)
{
    if (*chain && link_at(promoter, *chain).item == item)
        return false;
    if (!TJ_PUSH(&promoter->graph->scratch, promoter->links, (Link){item, *chain}))
        return false;
    *chain = promoter->links.count;
    return true;
}

static void describe_cells(Promoter *promoter)
{
    const Graph *graph = promoter->graph;
    for (uint32_t i = 0; i < promoter->found.accesses.count; i++) {
        Access access = promoter->found.accesses.at[i];
        Cell *cell = &promoter->cells[access.cell];
        BlockId block = graph->nodes[access.op].block;
        bool is_store = op_at(graph, access.op)->code == OP_STORE;
        if (!cell->top && is_store)
            cell->top = block;
        else if (!cell->top || !dominates(graph, cell->top, block))
            cell->top = ENTRY_BLOCK;
        cell->holds_others |= is_store && !(op_at(graph, access.op)->aux & ACCESS_POINTER);
        if (is_store)
            add_link(promoter, &cell->stores, block);
        else
            cell->is_read = true;
    }
}

static void find_frontiers(Promoter *promoter)
{
    const Graph *graph = promoter->graph;
    const BlockId *parent = graph->flow.dominators.parent;
    size_t budget =
        promoter->links.count + (size_t)graph->builder.function.num_edges * MAX_FRONTIER_PER_EDGE;
    promoter->has_frontiers = true;
    for (uint32_t i = 1; i < graph->flow.cfg.num_ordered && !promoter->is_over_budget; i++) {
        BlockId join = graph->flow.cfg.order[i];
        for (uint32_t k = 0; k < num_incoming(graph, join); k++) {
            BlockId block = incoming_of(graph, join)[k].from;
            while (block != parent[join] &&
                   add_link(promoter, &promoter->blocks[block].frontier, join))
                block = parent[block];
        }
        promoter->is_over_budget = promoter->links.count > budget;
    }
}

static void place_params(Promoter *promoter, uint32_t index)
{
    Cell *cell = &promoter->cells[index];
    uint32_t depth = 0;
    for (uint32_t chain = cell->stores; chain; chain = link_at(promoter, chain).next) {
        BlockId block = link_at(promoter, chain).item;
        promoter->blocks[block].queued = index + 1;
        if (block != cell->top)
            promoter->work[depth++] = block;
    }
    if (depth && !promoter->has_frontiers)
        find_frontiers(promoter);
    cell->is_kept = depth && promoter->is_over_budget;
    while (depth && !cell->is_kept) {
        uint32_t chain = promoter->blocks[promoter->work[--depth]].frontier;
        for (; chain; chain = link_at(promoter, chain).next) {
            BlockId join = link_at(promoter, chain).item;
            BlockState *state = &promoter->blocks[join];
            if (state->placed == index + 1 || join == cell->top ||
                !dominates(promoter->graph, cell->top, join))
                continue;
            state->placed = index + 1;
            state->num_cells += add_link(promoter, &state->cells, index);
            if (state->queued != index + 1)
                promoter->work[depth++] = join;
        }
    }
}

/* `now` is the current block's place in the preorder. Definitions that it has passed are dropped.
 */
static const Definition *reaching(Promoter *promoter, Cell *cell, uint32_t now)
{
    while (promoter->definitions.at[cell->definitions].exit <= now)
        cell->definitions = promoter->definitions.at[cell->definitions].below;
    return &promoter->definitions.at[cell->definitions];
}

static void define(Promoter *promoter, uint32_t index, Value value, BlockId block)
{
    Cell *cell = &promoter->cells[index];
    Definition definition = {value, promoter->graph->flow.dominators.exit[block],
                             cell->definitions};
    if (TJ_PUSH(&promoter->graph->scratch, promoter->definitions, definition))
        cell->definitions = promoter->definitions.count - 1;
}

static inline Value current_value(Promoter *promoter, uint32_t index, Type type, uint32_t now)
{
    Graph *graph = promoter->graph;
    Value value = reaching(promoter, &promoter->cells[index], now)->value;
    if (!value)
        return tj_graph_floating(graph, (Op){.code = OP_UNDEF, .type = type});
    return type_of(graph, value) == type ? value : tj_put_unary(graph, OP_BITCAST, type, value);
}

static void add_params(Promoter *promoter, BlockId block)
{
    Graph *graph = promoter->graph;
    const BlockState *state = &promoter->blocks[block];
    uint32_t count = params_of(graph, block).count;
    ListId params = tj_graph_list(graph, block_at(graph, block)->first, count + state->num_cells);
    if (!params)
        return;
    block_at(graph, block)->first = params;
    for (uint32_t chain = state->cells; chain; chain = link_at(promoter, chain).next) {
        uint32_t index = link_at(promoter, chain).item;
        Op op = {.code = OP_PARAM, .type = promoter->found.types.at[index]};
        Value param = tj_graph_add(graph, op, source_of(graph, first_op(graph, block)));
        graph->nodes[param].block = param ? block : 0;
        list_at(graph, params).at[count++] = param;
        define(promoter, index, param, block);
    }
}

static void add_arguments(Promoter *promoter, uint32_t edge, uint32_t now)
{
    Graph *graph = promoter->graph;
    const BlockState *state = &promoter->blocks[edge_at(graph, edge)->target];
    if (!state->num_cells)
        return;
    uint32_t count = list_at(graph, edge_at(graph, edge)->args).count;
    ListId args = tj_graph_list(graph, edge_at(graph, edge)->args, count + state->num_cells);
    edge_at(graph, edge)->args = args;
    for (uint32_t chain = state->cells; args && chain; chain = link_at(promoter, chain).next) {
        uint32_t index = link_at(promoter, chain).item;
        Value value = current_value(promoter, index, promoter->found.types.at[index], now);
        list_at(graph, args).at[count++] = value;
    }
}

static void rename_access(Promoter *promoter, Access access, BlockId block, uint32_t now)
{
    Graph *graph = promoter->graph;
    const Op *op = op_at(graph, access.op);
    if (promoter->cells[access.cell].is_kept)
        return;
    if (op->code == OP_STORE) {
        Value stored = resolve(graph, op->b);
        graph->has_new_cells |= op_at(graph, stored)->code == OP_SLOT;
        define(promoter, access.cell, stored, block);
        unlink_op(graph, access.op);
    } else {
        graph->cursor = access.op;
        bool is_pun = op->aux & ACCESS_POINTER && promoter->cells[access.cell].holds_others;
        Value value = current_value(promoter, access.cell, op->type, now);
        replace_op(graph, access.op, is_pun ? tj_put_freeze(graph, value) : value);
    }
}

static void rename_all(Promoter *promoter)
{
    Graph *graph = promoter->graph;
    const Access *access = promoter->found.accesses.at;
    const Access *end = access + promoter->found.accesses.count;
    for (uint32_t now = 0; now < graph->flow.cfg.num_ordered && !graph_failed(graph); now++) {
        BlockId block = graph->flow.preorder[now];
        if (promoter->blocks[block].num_cells)
            add_params(promoter, block);
        for (; access < end && graph->nodes[access->op].block == block; access++)
            rename_access(promoter, *access, block, now);
        graph->cursor = terminator_of(graph, block);
        for (uint32_t i = 0; i < block_at(graph, block)->num_edges; i++)
            add_arguments(promoter, block_at(graph, block)->first_edge + i, now);
    }
}

bool tj_opt_promote(Graph *graph)
{
    Promoter promoter = {.graph = graph};
    Arena *scratch = &graph->scratch;
    graph->has_new_cells = false;
    if (!graph->builder.function.num_slots || !tj_graph_flow(graph, FLOW_EXACT) ||
        !tj_find_cells(graph, &promoter.found) || !promoter.found.accesses.count)
        return false;
    uint32_t num_cells = promoter.found.types.count;
    promoter.cells = TJ_NEW_ZEROED(scratch, Cell, num_cells);
    promoter.blocks = TJ_NEW_ZEROED(scratch, BlockState, graph->builder.function.num_blocks);
    promoter.work = TJ_NEW(scratch, BlockId, graph->flow.cfg.num_ordered);
    if (graph_failed(graph) ||
        !TJ_RESERVE(scratch, promoter.definitions, promoter.found.accesses.count) ||
        !TJ_RESERVE(scratch, promoter.links, promoter.found.accesses.count))
        return false;
    promoter.definitions.at[promoter.definitions.count++] = (Definition){.exit = UINT32_MAX};
    describe_cells(&promoter);
    for (uint32_t index = 0; index < num_cells; index++)
        if (promoter.cells[index].is_read)
            place_params(&promoter, index);
    rename_all(&promoter);
    return true;
}
