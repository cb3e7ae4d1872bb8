/* Leads an edge past a block that only jumps, or that branches in a way which the edge's constant
 * arguments decide, as the joins of && and || do. Loop headers are never passed, so loops keep
 * their one entry. */
#include "opt/passes.h"

enum { MAX_OPS_PASSED = 3, MAX_HOPS = 4, BOTH_EDGES = 3 };

typedef struct Threader {
    Graph *graph;
    /* By block: a bit for each of its edges that may be reached without running it. */
    uint8_t *passable;
    BlockId user; /* while looking for uses */
} Threader;

static bool has_constant_argument(const Graph *graph, BlockId block)
{
    for (uint32_t i = 0; i < num_incoming(graph, block); i++)
        for (uint32_t k = 0; k < params_of(graph, block).count; k++)
            if (op_at(graph, argument(graph, incoming_of(graph, block)[i].edge, k))->code ==
                OP_CONST)
                return true;
    return false;
}

static bool is_candidate(const Graph *graph, BlockId block)
{
    Value last = terminator_of(graph, block);
    Opcode code = op_at(graph, last)->code;
    if (code == OP_JUMP) {
        /* Until the loop passes are done, they would only put a preheader back. */
        BlockId target = edges_of(graph, block)->target;
        return first_op(graph, block) == last && block != ENTRY_BLOCK && !is_header(graph, block) &&
               (graph->has_final_loops || !is_header(graph, target) ||
                dominates(graph, target, block));
    }
    if (code != OP_BRANCH || !params_of(graph, block).count || block == ENTRY_BLOCK ||
        is_header(graph, block))
        return false;
    unsigned count = 0;
    FOR_EACH_OP (graph, block, value) {
        const Op *op = op_at(graph, value);
        if (++count > MAX_OPS_PASSED || op->code < OP_ADD || op->code > OP_BITCAST)
            return false;
    }
    return has_constant_argument(graph, block);
}

/* A value used elsewhere still reaches that use if only the other edge of its block is passed. */
static inline Value note_use(void *user, Value value)
{
    const Threader *threader = user;
    const Graph *graph = threader->graph;
    BlockId home = graph->nodes[value].block;
    if (!threader->passable[home] || home == threader->user)
        return value;
    unsigned blocked = BOTH_EDGES;
    for (uint32_t i = 0; i < block_at(graph, home)->num_edges; i++) {
        BlockId target = edges_of(graph, home)[i].target;
        if (num_incoming(graph, target) == 1 && dominates(graph, target, threader->user))
            blocked = 1U << i;
    }
    threader->passable[home] &= ~blocked;
    return value;
}

/* Uses are sought only below a candidate with parameters, and only while it is still one. */
static void find_passable(Threader *threader, BlockId *watched)
{
    Graph *graph = threader->graph;
    uint32_t count = 0;
    for (uint32_t i = 0; i < graph->flow.cfg.num_ordered; i++) {
        BlockId block = threader->user = graph->flow.preorder[i];
        while (count && (!threader->passable[watched[count - 1]] ||
                         graph->flow.dominators.exit[watched[count - 1]] <= i))
            count--;
        if (count) {
            FOR_EACH_OP (graph, block, value)
                visit_operands(graph, value, note_use, threader);
            visit_exit(graph, block, note_use, threader);
        }
        if (!is_candidate(graph, block))
            continue;
        threader->passable[block] = (1U << block_at(graph, block)->num_edges) - 1;
        if (params_of(graph, block).count)
            watched[count++] = block;
    }
}

/* Runs the target of `edge` on its arguments, leaving each result in Node.mark. Returns the edge
 * that it takes, or -1 if that is not known. */
static int evaluate(Graph *graph, uint32_t edge)
{
    BlockId block = edge_at(graph, edge)->target;
    List params = params_of(graph, block);
    for (uint32_t i = 0; i < params.count; i++)
        graph->nodes[params.at[i]].mark = argument(graph, edge, i);
    FOR_EACH_OP (graph, block, value) {
        Op op = *op_at(graph, value);
        for (unsigned i = 0; i < tj_opcodes[op.code].num_values; i++)
            op.in[i] = tj_graph_copied(graph, block, op.in[i]);
        Value result = tj_graph_fold(graph, &op);
        if (!result)
            return -1;
        graph->nodes[value].mark = result;
    }
    const Op *last = op_at(graph, terminator_of(graph, block));
    if (last->code == OP_JUMP)
        return 0;
    const Op *condition = op_at(graph, tj_graph_copied(graph, block, last->a));
    return condition->code == OP_CONST ? !condition->b : -1;
}

static bool thread_edge(const Threader *threader, uint32_t edge)
{
    Graph *graph = threader->graph;
    unsigned hops = 0;
    for (; hops < MAX_HOPS; hops++) {
        BlockId block = edge_at(graph, edge)->target;
        int taken = threader->passable[block] ? evaluate(graph, edge) : -1;
        if (taken < 0 || !(threader->passable[block] >> taken & 1))
            break;
        Edge next = edges_of(graph, block)[taken];
        *edge_at(graph, edge) = (Edge){next.target, tj_graph_copy_list(graph, block, next.args)};
    }
    return hops > 0;
}

bool tj_opt_thread(Graph *graph)
{
    Threader threader = {
        .graph = graph,
        .passable = TJ_NEW_ZEROED(&graph->scratch, uint8_t, graph->builder.function.num_blocks)};
    BlockId *watched = TJ_NEW(&graph->scratch, BlockId, graph->builder.function.num_blocks);
    if (!tj_graph_flow(graph, FLOW_PRUNED))
        return false;
    find_passable(&threader, watched);
    bool changed = false;
    for (uint32_t i = graph->flow.cfg.num_ordered; i-- && !graph_failed(graph);) {
        Block block = *block_at(graph, graph->flow.cfg.order[i]);
        for (uint32_t k = 0; k < block.num_edges; k++)
            changed |= threader.passable[edge_at(graph, block.first_edge + k)->target] &&
                       thread_edge(&threader, block.first_edge + k);
    }
    if (changed)
        graph->flow_state = FLOW_STALE;
    return changed;
}
