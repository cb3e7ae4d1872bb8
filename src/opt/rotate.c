/* Moves a loop's test from its top to its bottom, by copying the header into the preheader. A trip
 * then takes one branch, and the body is sure to run once it is entered, which hoisting needs.
 * The header's values gain a second definition; they pass through slots, which `promote` removes.
 */
#include "opt/loops.h"
#include "opt/passes.h"

enum { MAX_HEADER_OPS = 16, MAX_LOOP_BLOCKS = 64 };

typedef struct Rotator {
    Graph *graph;
    BlockId *preheaders;  /* by header, of the loops to rotate */
    Value *slots;         /* by value, of those that are used outside their header */
    BlockId block;        /* being searched for such uses */
    TJ_ARRAY(Value) uses; /* by one op */
} Rotator;

static bool leaves_loop(const Graph *graph, const Loop *loop, BlockId block)
{
    const Edge *edges = edges_of(graph, block);
    return op_at(graph, terminator_of(graph, block))->code == OP_BRANCH &&
           loop_has(graph, loop, edges[0].target) != loop_has(graph, loop, edges[1].target);
}

static bool should_rotate(const Graph *graph, const LoopShape *shape)
{
    if (!shape->preheader || shape->loop->end - shape->loop->first > MAX_LOOP_BLOCKS ||
        !leaves_loop(graph, shape->loop, shape->header))
        return false;
    for (uint32_t i = 1; i < num_incoming(graph, shape->header); i++)
        if (incoming_of(graph, shape->header)[i].from == shape->header)
            return false;
    if (shape->latch && leaves_loop(graph, shape->loop, shape->latch))
        return false;
    unsigned count = 0;
    FOR_EACH_OP (graph, shape->header, value)
        if (++count > MAX_HEADER_OPS || tj_type_is_scalable(type_of(graph, value)))
            return false;
    /* No load or store has a scalable type, so such a value cannot pass through a slot. */
    List params = params_of(graph, shape->header);
    for (uint32_t i = 0; i < params.count; i++)
        if (tj_type_is_scalable(type_of(graph, params.at[i])))
            return false;
    /* Early on, rotating is nearly free, and the calls may yet be inlined. */
    return !graph->is_simplified || !tj_loop_has_call(graph, shape->loop);
}

static bool is_outside_use(const Rotator *rotator, Value value)
{
    BlockId home = rotator->graph->nodes[value].block;
    return rotator->preheaders[home] && home != rotator->block;
}

static inline Value collect_use(void *user, Value value)
{
    Rotator *rotator = user;
    if (TJ_UNLIKELY(is_outside_use(rotator, value)))
        (void)TJ_PUSH(&rotator->graph->scratch, rotator->uses, value);
    return value;
}

static Value redirect_use(void *user, Value value)
{
    const Rotator *rotator = user;
    return is_outside_use(rotator, value) ? rotator->graph->nodes[value].mark : value;
}

/* Leaves each load in Node.mark of the value that it stands for. */
static void load_uses(Rotator *rotator, Value user)
{
    Graph *graph = rotator->graph;

    graph->cursor = user;
    for (; rotator->uses.count; rotator->uses.count--) {
        Value value = rotator->uses.at[rotator->uses.count - 1];
        Type type = type_of(graph, value);
        Type stored = type == TY_I1 ? TY_I8 : type;
        if (!rotator->slots[value])
            rotator->slots[value] =
                tj_graph_add_slot(graph, tj_type_bytes(type), tj_type_bytes(type));
        Value load = tj_put_load(graph, stored, rotator->slots[value], 0);
        load = tj_put_unary(graph, OP_TRUNC, type, load);
        graph->nodes[value].mark = load;
    }
}

static void demote_uses(Rotator *rotator, BlockId block)
{
    Graph *graph = rotator->graph;
    rotator->block = block;
    FOR_EACH_OP (graph, block, value) {
        visit_operands(graph, value, collect_use, rotator);
        if (rotator->uses.count) {
            load_uses(rotator, value);
            visit_operands(graph, value, redirect_use, rotator);
        }
    }
    visit_exit(graph, block, collect_use, rotator);
    if (rotator->uses.count) {
        load_uses(rotator, terminator_of(graph, block));
        visit_exit(graph, block, redirect_use, rotator);
    }
}

static void store_if_used(const Rotator *rotator, Value value, Value num_old_ops)
{
    Graph *graph = rotator->graph;
    if (value >= num_old_ops || !rotator->slots[value])
        return;
    bool is_bit = type_of(graph, value) == TY_I1;
    tj_put_store(graph, is_bit ? tj_put_unary(graph, OP_ZEXT, TY_I8, value) : value,
                 rotator->slots[value], 0);
}

static void rotate(const Rotator *rotator, BlockId header, Value num_old_ops)
{
    Graph *graph = rotator->graph;
    BlockId preheader = rotator->preheaders[header];
    graph->cursor = terminator_of(graph, header);
    for (uint32_t i = 0; i < params_of(graph, header).count; i++) {
        Value param = params_of(graph, header).at[i];
        graph->nodes[param].mark = argument(graph, block_at(graph, preheader)->first_edge, i);
        store_if_used(rotator, param, num_old_ops);
    }
    FOR_EACH_OP (graph, header, value)
        store_if_used(rotator, value, num_old_ops);
    graph->cursor = terminator_of(graph, preheader);
    tj_graph_copy_body(graph, header);
    Op branch = *op_at(graph, terminator_of(graph, header));
    branch.a = tj_graph_copied(graph, header, branch.a);
    if (!tj_graph_set_terminator(graph, preheader, branch, 2))
        return;
    for (unsigned i = 0; i < 2; i++) {
        Edge edge = edges_of(graph, header)[i];
        edge.args = tj_graph_copy_list(graph, header, edge.args);
        edges_of(graph, preheader)[i] = edge;
    }
    bool is_second = !loop_has(graph, loop_around(graph, header), edges_of(graph, header)->target);
    tj_graph_split_edge(graph, block_at(graph, preheader)->first_edge + is_second,
                        source_of(graph, graph->cursor)); /* the new preheader */
}

bool tj_opt_rotate(Graph *graph)
{
    if (!tj_graph_flow(graph, FLOW_EXACT) || graph->flow.cfg.num_loops == 1)
        return false;
    const Cfg *cfg = &graph->flow.cfg;
    Value num_old_ops = graph->builder.function.num_ops;
    Rotator rotator = {.graph = graph,
                       .preheaders =
                           TJ_NEW_ZEROED(&graph->scratch, BlockId, graph->flow.num_blocks),
                       .slots = TJ_NEW_ZEROED(&graph->scratch, Value, num_old_ops)};
    if (graph_failed(graph))
        return false;
    uint32_t scan_until = 0;
    for (uint32_t i = 0; i < cfg->num_ordered; i++) {
        BlockId block = graph->flow.preorder[i];
        if (is_header(graph, block)) {
            LoopShape shape = tj_loop_shape(graph, cfg->blocks[block].loop);
            rotator.preheaders[block] = should_rotate(graph, &shape) ? shape.preheader : 0;
        }
        if (i < scan_until)
            demote_uses(&rotator, block);
        else if (rotator.preheaders[block])
            scan_until = graph->flow.dominators.exit[block];
    }
    if (!scan_until)
        return false;
    for (uint32_t loop = 1; loop < cfg->num_loops; loop++)
        if (rotator.preheaders[cfg->order[cfg->loops[loop].first]])
            rotate(&rotator, cfg->order[cfg->loops[loop].first], num_old_ops);
    graph->has_new_cells = true;
    return true;
}
