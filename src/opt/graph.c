/* Edits a graph, and keeps what is known of its control flow. */
#include "opt/graph.h"

#include "ir/fold.h"

#include <string.h>

enum { MAX_CONSTANTS_OF_A_FOLD = 4 };

#define RESERVE(graph, array, count, capacity, more)                                               \
    (TJ_LIKELY((size_t)(graph)->builder.function.count + (more) <= (graph)->builder.capacity) ||   \
     tj_array_grow((graph)->builder.scratch, (void *)&(graph)->builder.function.array,             \
                   (graph)->builder.function.count, &(graph)->builder.capacity,                    \
                   (size_t)(graph)->builder.function.count + (more),                               \
                   sizeof *(graph)->builder.function.array))

static bool grow_ops(Graph *graph, size_t wanted)
{
    IrBuilder *builder = &graph->builder;
    Function *function = &builder->function;
    uint32_t capacities[] = {graph->node_capacity, graph->node_capacity, graph->node_capacity};
    uint32_t count = function->num_ops;
    wanted += wanted / 2;
    if (!tj_array_grow(builder->scratch, (void *)&function->ops, count, &capacities[0], wanted,
                       sizeof(Op)) ||
        !tj_array_grow(builder->scratch, (void *)&function->sources, count, &capacities[1], wanted,
                       sizeof(uint32_t)) ||
        !tj_array_grow(builder->scratch, (void *)&graph->nodes, count, &capacities[2], wanted,
                       sizeof(Node)))
        return false;
    graph->node_capacity = builder->op_capacity = capacities[0];
    return true;
}

static inline bool reserve_ops(Graph *graph, size_t more)
{
    size_t wanted = graph->builder.function.num_ops + more;
    return TJ_LIKELY(wanted <= graph->node_capacity) || grow_ops(graph, wanted);
}

bool tj_graph_reserve(Graph *graph, const Function *more)
{
    return reserve_ops(graph, more->num_ops) &&
           RESERVE(graph, blocks, num_blocks, block_capacity, more->num_blocks) &&
           RESERVE(graph, edges, num_edges, edge_capacity, more->num_edges) &&
           RESERVE(graph, lists, num_list_words, list_capacity, more->num_list_words) &&
           RESERVE(graph, slots, num_slots, slot_capacity, more->num_slots);
}

bool tj_graph_init(Graph *graph, Module *module, Arena *arena)
{
    graph->scratch = graph->flow_memory = (Arena){.diag = module->diag};
    if (!tj_ir_init(&graph->builder, module, arena))
        return false;
    graph->node_capacity = graph->builder.op_capacity;
    graph->nodes = TJ_NEW(arena, Node, graph->node_capacity);
    return graph->nodes != NULL;
}

void tj_graph_free(Graph *graph)
{
    tj_arena_free(&graph->scratch);
    tj_arena_free(&graph->flow_memory);
}

bool tj_graph_flow(Graph *graph, FlowState needed)
{
    if (graph->flow_state <= needed || graph_failed(graph))
        return !graph_failed(graph);
    const Function *function = &graph->builder.function;
    Flow *flow = &graph->flow;
    Arena *arena = &graph->flow_memory;
    tj_arena_reset(arena);
    if (graph->flow_state == FLOW_STALE)
        graph->reachable.count = 0;
    flow->preorder = TJ_NEW(arena, BlockId, function->num_blocks);
    flow->incoming = TJ_NEW(arena, Incoming, function->num_edges);
    uint32_t *filled = TJ_NEW_ZEROED(arena, uint32_t, function->num_blocks);
    if (graph_failed(graph) || !tj_cfg_compute(&flow->cfg, function, arena) ||
        !tj_dominators_compute(&flow->dominators, &flow->cfg, function, arena))
        return false;
    for (uint32_t i = 0; i < flow->cfg.num_ordered; i++) {
        BlockId id = flow->cfg.order[i];
        const Block *block = &function->blocks[id];
        flow->preorder[flow->dominators.enter[id]] = id;
        for (uint32_t edge = block->first_edge; edge < block->first_edge + block->num_edges;
             edge++) {
            BlockId target = function->edges[edge].target;
            flow->incoming[flow->cfg.blocks[target].first_pred + filled[target]++] =
                (Incoming){id, edge};
        }
    }
    flow->num_blocks = function->num_blocks;
    graph->flow_state = FLOW_EXACT;
    return true;
}

Value tj_graph_add(Graph *graph, Op op, uint32_t source)
{
    if (!reserve_ops(graph, 1))
        return 0;
    graph->builder.source = source;
    Value value = tj_ir_raw(&graph->builder, op);
    graph->nodes[value] = (Node){0};
    return value;
}

Value tj_graph_floating(Graph *graph, Op op)
{
    Value value = tj_graph_add(graph, op, TJ_NO_SOURCE);
    if (!value)
        return 0;
    Value shared = tj_ir_share(&graph->builder, value);
    graph->builder.function.num_ops -= shared != value;
    return shared;
}

Value tj_graph_const(Graph *graph, Type type, int64_t bits)
{
    uint64_t word = (uint64_t)(tj_type_is_int(type) ? tj_sign_extend(type, bits) : bits);
    if (type == TY_F32)
        word = (uint32_t)word;
    return tj_graph_floating(
        graph,
        (Op){.code = OP_CONST, .type = type, .b = (uint32_t)word, .c = (uint32_t)(word >> 32)});
}

Value tj_graph_fold(Graph *graph, Op *op)
{
    if (op->code >= OP_ADD && op->code < OP_FNEG &&
        !tj_may_fold_pair(&graph->builder, op->a, op->b))
        return 0;
    if (op->code < OP_ADD || op->code > OP_BITCAST || graph_failed(graph) ||
        !reserve_ops(graph, MAX_CONSTANTS_OF_A_FOLD))
        return 0;
    Value first_new = graph->builder.function.num_ops;
    Value folded = tj_fold(&graph->builder, op);
    for (; first_new < graph->builder.function.num_ops; first_new++)
        graph->nodes[first_new] = (Node){0};
    return resolve(graph, folded);
}

ListId tj_graph_list(Graph *graph, ListId start, uint32_t count)
{
    if (!count || !RESERVE(graph, lists, num_list_words, list_capacity, (size_t)count + 1))
        return 0;
    Function *function = &graph->builder.function;
    ListId id = function->num_list_words;
    List old = list_at(graph, start);
    function->num_list_words += count + 1;
    function->lists[id] = count;
    for (uint32_t i = 0; i < count; i++)
        function->lists[id + 1 + i] = i < old.count ? old.at[i] : 0;
    return id;
}

static ListId list_with(Graph *graph, ListId start, Value last)
{
    uint32_t count = list_at(graph, start).count;
    ListId id = tj_graph_list(graph, start, count + 1);
    if (id)
        list_at(graph, id).at[count] = last;
    return id;
}

Value tj_put(Graph *graph, Op op)
{
    for (unsigned i = 0; i < tj_opcodes[op.code].num_values; i++)
        op.in[i] = resolve(graph, op.in[i]);
    Value value = tj_graph_fold(graph, &op);
    if (value || graph_failed(graph))
        return value;
    value = tj_graph_add(graph, op, source_of(graph, graph->cursor));
    link_before(graph, value, graph->cursor);
    return value;
}

Value tj_put_binary(Graph *graph, Opcode code, Value a, Value b)
{
    return tj_put(graph, (Op){.code = code,
                              .type = type_of(graph, a),
                              .effects = tj_opcodes[code].effects,
                              .a = a,
                              .b = b});
}

Value tj_put_constant(Graph *graph, Opcode code, Value a, int64_t constant)
{
    return tj_put_binary(graph, code, a, tj_graph_const(graph, type_of(graph, a), constant));
}

Value tj_put_unary(Graph *graph, Opcode code, Type type, Value a)
{
    return tj_put(graph, (Op){.code = code, .type = type, .a = a});
}

Value tj_put_freeze(Graph *graph, Value a)
{
    return tj_put(graph, (Op){.code = OP_FREEZE, .type = type_of(graph, a), .a = a});
}

Value tj_put_compare(Graph *graph, IntPredicate predicate, Value a, Value b)
{
    return tj_put(graph, (Op){.code = OP_ICMP, .type = TY_I1, .aux = predicate, .a = a, .b = b});
}

Value tj_put_load(Graph *graph, Type type, Value address, uint32_t offset)
{
    uint8_t effects = tj_opcodes[OP_LOAD].effects;
    return tj_put(
        graph, (Op){.code = OP_LOAD, .type = type, .effects = effects, .a = address, .c = offset});
}

void tj_put_store(Graph *graph, Value value, Value address, uint32_t offset)
{
    uint8_t effects = tj_opcodes[OP_STORE].effects;
    tj_put(graph,
           (Op){.code = OP_STORE, .effects = effects, .a = address, .b = value, .c = offset});
}

bool tj_graph_set_terminator(Graph *graph, BlockId id, Op terminator, uint32_t num_edges)
{
    if (!id || !RESERVE(graph, edges, num_edges, edge_capacity, num_edges))
        return false;
    Function *function = &graph->builder.function;
    Block *block = block_at(graph, id);
    terminator.effects = EFFECT_ORDERED;
    *op_at(graph, terminator_of(graph, id)) = terminator;
    block->first_edge = function->num_edges;
    block->num_edges = num_edges;
    memset(edges_of(graph, id), 0, num_edges * sizeof(Edge));
    function->num_edges += num_edges;
    graph->flow_state = FLOW_STALE;
    return true;
}

BlockId tj_graph_add_block(Graph *graph, Op terminator, uint32_t num_edges, uint32_t source)
{
    Value last = tj_graph_add(graph, terminator, source);
    BlockId id = last ? tj_ir_new_block(&graph->builder) : 0;
    if (!id)
        return 0;
    graph->nodes[last] = (Node){.prev = last, .next = last, .block = id};
    block_at(graph, id)->end = last + 1;
    return tj_graph_set_terminator(graph, id, terminator, num_edges) ? id : 0;
}

Value tj_graph_add_param(Graph *graph, BlockId block, Type type)
{
    uint32_t source = source_of(graph, terminator_of(graph, block));
    Value param = block ? tj_graph_add(graph, (Op){.code = OP_PARAM, .type = type}, source) : 0;
    if (!param)
        return 0;
    graph->nodes[param].block = block;
    ListId params = list_with(graph, block_at(graph, block)->first, param);
    block_at(graph, block)->first = params;
    return param;
}

BlockId tj_graph_split_edge(Graph *graph, uint32_t edge, uint32_t source)
{
    BlockId block = tj_graph_add_block(graph, (Op){.code = OP_JUMP}, 1, source);
    if (block) {
        *edges_of(graph, block) = *edge_at(graph, edge);
        *edge_at(graph, edge) = (Edge){block, 0};
    }
    return block;
}

Value tj_graph_copied(const Graph *graph, BlockId block, Value value)
{
    value = resolve(graph, value);
    return graph->nodes[value].block == block ? graph->nodes[value].mark : value;
}

ListId tj_graph_copy_list(Graph *graph, BlockId block, ListId list)
{
    ListId id = tj_graph_list(graph, list, list_at(graph, list).count);
    List copy = list_at(graph, id);
    for (uint32_t i = 0; i < copy.count; i++)
        copy.at[i] = tj_graph_copied(graph, block, copy.at[i]);
    return id;
}

void tj_graph_copy_body(Graph *graph, BlockId block)
{
    FOR_EACH_OP (graph, block, value) {
        Op op = *op_at(graph, value);
        for (unsigned i = 0; i < tj_opcodes[op.code].num_values; i++)
            op.in[i] = tj_graph_copied(graph, block, op.in[i]);
        if (tj_op_is(&op, HAS_LIST))
            op.b = tj_graph_copy_list(graph, block, op.b);
        Value first_new = graph->builder.function.num_ops;
        Value copy = tj_put(graph, op);
        if (copy >= first_new)
            graph->builder.function.sources[copy] = source_of(graph, value);
        graph->nodes[value].mark = copy;
    }
}

Value tj_graph_add_slot(Graph *graph, uint32_t size_bytes, uint32_t align_bytes)
{
    Function *function = &graph->builder.function;
    if (!RESERVE(graph, slots, num_slots, slot_capacity, 1))
        return 0;
    function->slots[function->num_slots] = (Slot){size_bytes, align_bytes};
    return tj_graph_floating(graph,
                             (Op){.code = OP_SLOT, .type = TY_I64, .b = function->num_slots++});
}

static void drop_items(const Graph *graph, ListId id, List params)
{
    List list = list_at(graph, id);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list.count; i++)
        if (op_at(graph, params.at[i])->code == OP_PARAM)
            list.at[kept++] = list.at[i];
    graph->builder.function.lists[id] = kept;
}

void tj_graph_drop_params(Graph *graph, BlockId block)
{
    List params = params_of(graph, block);
    for (uint32_t i = 0; i < num_incoming(graph, block); i++)
        if (is_present(graph, incoming_of(graph, block)[i]))
            drop_items(graph, edge_at(graph, incoming_of(graph, block)[i].edge)->args, params);
    drop_items(graph, block_at(graph, block)->first, params);
}

BlockId tj_graph_add_join(Graph *graph, BlockId target, uint32_t source)
{
    BlockId block = tj_graph_add_block(graph, (Op){.code = OP_JUMP}, 1, source);
    uint32_t count = params_of(graph, target).count;
    ListId params = tj_graph_list(graph, 0, count);
    for (uint32_t i = 0; params && i < count; i++) {
        Value param = tj_graph_add(graph, *op_at(graph, params_of(graph, target).at[i]), source);
        graph->nodes[param].block = param ? block : 0;
        list_at(graph, params).at[i] = param;
    }
    ListId args = tj_graph_list(graph, params, count);
    if (graph_failed(graph))
        return 0;
    block_at(graph, block)->first = params;
    *edges_of(graph, block) = (Edge){target, args};
    return block;
}

void tj_graph_add_argument(Graph *graph, uint32_t edge, Value value)
{
    ListId args = list_with(graph, edge_at(graph, edge)->args, value);
    edge_at(graph, edge)->args = args;
}

void tj_graph_take_edge(Graph *graph, BlockId id, uint32_t index)
{
    Block *block = block_at(graph, id);
    block->first_edge += index;
    block->num_edges = 1;
    *op_at(graph, terminator_of(graph, id)) = (Op){.code = OP_JUMP, .effects = EFFECT_ORDERED};
    graph->reachable.count = 0;
    if (graph->flow_state == FLOW_EXACT)
        graph->flow_state = FLOW_PRUNED;
}

Value tj_put_template(Graph *graph, uint32_t use, const Value *inputs)
{
    const Template *template = graph->builder.module->templates.at[use].template;
    ListId list = template ? tj_graph_list(graph, 0, template->num_inputs) : 0;
    if (!list)
        return 0;
    memcpy(list_at(graph, list).at, inputs, template->num_inputs * sizeof(Value));
    Type type = template->num_results ? template->operands[template->num_inputs].type : TY_VOID;
    return tj_put(
        graph,
        (Op){.code = OP_TEMPLATE, .type = type, .effects = template->effects, .b = list, .c = use});
}

static bool search_blocks(Graph *graph)
{
    const Function *function = &graph->builder.function;
    Reachable *reachable = &graph->reachable;
    if (function->num_blocks > graph->reachable_capacity &&
        !tj_array_grow(graph->builder.scratch, (void *)&reachable->blocks, 0,
                       &graph->reachable_capacity, function->num_blocks, 2 * sizeof(uint32_t)))
        return false;
    BlockId *end = reachable->blocks;
    uint32_t *num_incoming = reachable->num_incoming = end + function->num_blocks;
    memset(num_incoming, 0, function->num_blocks * sizeof *num_incoming);
    *end++ = ENTRY_BLOCK;
    for (const BlockId *id = reachable->blocks; id != end; id++) {
        const Edge *edge = edges_of(graph, *id);
        for (const Edge *last = edge + block_at(graph, *id)->num_edges; edge != last; edge++) {
            BlockId target = edge->target;
            *end = target; /* there is room, since block 0 is never reached */
            end += !num_incoming[target]++;
        }
    }
    reachable->count = (uint32_t)(end - reachable->blocks);
    if (graph->flow_state == FLOW_STALE)
        graph->flow_state = FLOW_REACHED;
    return true;
}

bool tj_find_reachable(Graph *graph, Reachable *reachable)
{
    bool is_known = graph->reachable.count && graph->flow_state != FLOW_STALE;
    if (graph_failed(graph) || !(is_known || search_blocks(graph)))
        return false;
    *reachable = graph->reachable;
    return true;
}
