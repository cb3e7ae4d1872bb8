/* Copies a function into a graph, and a graph back into a function. */
#include "opt/graph.h"

#include <string.h>

static void copy_items(void *to, const void *from, size_t count, size_t item_bytes)
{
    if (count)
        memcpy(to, from, count * item_bytes);
}

/* How much each kind of id grows when a function is appended. */
typedef struct Shift {
    uint32_t ops, blocks, edges, lists, slots;
} Shift;

static ListId shift_list(const Graph *graph, ListId id, const Shift *shift)
{
    if (!id)
        return 0;
    List list = list_at(graph, id + shift->lists);
    for (uint32_t i = 0; i < list.count; i++)
        list.at[i] += shift->ops;
    return id + shift->lists;
}

static void shift_ids(Graph *graph, const Shift *shift)
{
    Function *function = &graph->builder.function;
    for (Op *op = function->ops + shift->ops + 1; op < function->ops + function->num_ops; op++) {
        for (unsigned i = 0; i < tj_opcodes[op->code].num_values; i++)
            op->in[i] += shift->ops;
        if (tj_op_is(op, HAS_LIST))
            op->b = shift_list(graph, op->b, shift);
        else if (op->code == OP_SLOT)
            op->b += shift->slots;
        else if (op->code == OP_TABLE)
            op->c += shift->lists;
    }
    for (Edge *edge = edge_at(graph, shift->edges); edge < edge_at(graph, function->num_edges);
         edge++)
        *edge = (Edge){edge->target + shift->blocks, shift_list(graph, edge->args, shift)};
}

static void link_block(Graph *graph, BlockId id, Block block)
{
    const Op *ops = graph->builder.function.ops;
    Node *nodes = graph->nodes;
    Value value = block.first;
    for (; ops[value].code == OP_PARAM; value++)
        nodes[value].block = id;
    uint32_t num_params = value - block.first;
    ListId params = num_params ? tj_graph_list(graph, 0, num_params) : 0;
    for (uint32_t i = 0; params && i < num_params; i++)
        list_at(graph, params).at[i] = block.first + i;
    Value prev = block.end - 1;
    for (size_t i = value; i < block.end; i++) {
        if (ops[i].code < OP_PARAM)
            continue;
        nodes[prev].next = (Value)i;
        nodes[i].prev = prev;
        nodes[i].block = id;
        prev = (Value)i;
    }
    block.first = params;
    *block_at(graph, id) = block;
}

bool tj_graph_append(Graph *graph, const Function *function, Placement *placement)
{
    Function *own = &graph->builder.function;
    if (!tj_graph_reserve(graph, function))
        return false;
    Shift shift = {own->num_ops - 1, own->num_blocks - 1, own->num_edges, own->num_list_words - 1,
                   own->num_slots};
    *placement = (Placement){shift.ops, shift.blocks};
    copy_items(own->ops + own->num_ops, function->ops + 1, function->num_ops - 1, sizeof(Op));
    copy_items(own->sources + own->num_ops, function->sources + 1, function->num_ops - 1, 4);
    copy_items(own->lists + own->num_list_words, function->lists + 1, function->num_list_words - 1,
               4);
    copy_items(own->edges + own->num_edges, function->edges, function->num_edges, sizeof(Edge));
    if (function->num_slots)
        memcpy(own->slots + own->num_slots, function->slots, function->num_slots * sizeof(Slot));
    memset(graph->nodes + own->num_ops, 0, (function->num_ops - 1) * sizeof(Node));
    own->num_ops += function->num_ops - 1;
    own->num_blocks += function->num_blocks - 1;
    own->num_edges += function->num_edges;
    own->num_list_words += function->num_list_words - 1;
    own->num_slots += function->num_slots;
    if (shift.ops)
        shift_ids(graph, &shift);
    for (BlockId id = ENTRY_BLOCK; id < function->num_blocks; id++) {
        Block block = function->blocks[id];
        *block_at(graph, id + shift.blocks) = (Block){0};
        if (block.first != block.end)
            link_block(graph, id + shift.blocks,
                       (Block){block.first + shift.ops, block.end + shift.ops,
                               block.first_edge + shift.edges, block.num_edges});
    }
    const Op *ops = own->ops;
    for (Value value = shift.ops + 1, end = own->num_ops; value < end; value++) {
        if (ops[value].code < OP_CONST || ops[value].code > OP_SLOT)
            continue;
        Value shared = tj_ir_share(&graph->builder, value);
        if (shared != value)
            make_alias(graph, value, shared);
    }
    graph->flow_state = FLOW_STALE;
    return !graph_failed(graph);
}

bool tj_graph_load(Graph *graph, const Function *function)
{
    Function *own = &graph->builder.function;
    Placement placement;
    own->num_ops = own->num_blocks = own->num_list_words = 1;
    own->num_edges = own->num_slots = 0;
    own->signature = function->signature;
    graph->nodes[0] = (Node){0};
    graph->flow.num_blocks = 0;
    graph->is_simplified = graph->has_final_loops = false;
    graph->has_new_callees = graph->has_new_cells = false;
    return tj_graph_append(graph, function, &placement);
}

/* Writes each block after its dominators, so that a value is numbered before it is used. */
typedef struct Writer {
    Graph *graph;
    Function out;
    Value *numbers;
    const BlockId *block_numbers;
    uint32_t *slot_numbers; /* plus one */
} Writer;

static inline Value write_op(Writer *writer, Op op, Value original)
{
    Value value = writer->out.num_ops++;
    writer->out.ops[value] = op;
    writer->out.sources[value] = source_of(writer->graph, original);
    return value;
}

static Value write_floating(Writer *writer, Value value)
{
    Op op = *op_at(writer->graph, value);
    if (op.code == OP_SLOT) {
        uint32_t *number = &writer->slot_numbers[op.b];
        if (!*number) {
            writer->out.slots[writer->out.num_slots] = writer->graph->builder.function.slots[op.b];
            *number = ++writer->out.num_slots;
        }
        op.b = *number - 1;
    }
    return writer->numbers[value] = write_op(writer, op, value);
}

TJ_APART static Value number_anew(Writer *writer, Value value)
{
    value = resolve(writer->graph, value);
    return writer->numbers[value] ? writer->numbers[value] : write_floating(writer, value);
}

/* An alias has no number of its own. */
static inline Value number_of(Writer *writer, Value value)
{
    return TJ_LIKELY(writer->numbers[value]) ? writer->numbers[value] : number_anew(writer, value);
}

static inline ListId write_list(Writer *writer, ListId id, bool holds_values)
{
    List list = list_at(writer->graph, id);
    if (!list.count)
        return 0;
    ListId copy = writer->out.num_list_words;
    writer->out.num_list_words += list.count + 1;
    uint32_t *words = writer->out.lists + copy;
    *words++ = list.count;
    for (size_t i = 0; i < list.count; i++)
        words[i] = holds_values ? number_of(writer, list.at[i]) : list.at[i];
    return copy;
}

static inline void write_placed(Writer *writer, Value value)
{
    const Op *op = op_at(writer->graph, value);
    const OpcodeInfo *info = &tj_opcodes[op->code];
    Value a = info->num_values > 0 ? number_of(writer, op->a) : op->a;
    Value b = info->num_values > 1 ? number_of(writer, op->b) : op->b;
    Value c = TJ_UNLIKELY(info->num_values > 2) ? number_of(writer, op->c) : op->c;
    if (info->traits & HAS_LIST)
        b = write_list(writer, b, true);
    else if (TJ_UNLIKELY(op->code == OP_TABLE))
        c = write_list(writer, c, false);
    Op *copy = &writer->out.ops[writer->numbers[value] = write_op(writer, *op, value)];
    copy->a = a;
    copy->b = b;
    copy->c = c;
}

static void write_edges(Writer *writer, BlockId id)
{
    const Edge *edge = edges_of(writer->graph, id);
    for (const Edge *end = edge + block_at(writer->graph, id)->num_edges; edge != end; edge++)
        writer->out.edges[writer->out.num_edges++] =
            (Edge){writer->block_numbers[edge->target], write_list(writer, edge->args, true)};
}

static void write_block(Writer *writer, BlockId id, Block *block)
{
    const Graph *graph = writer->graph;
    List params = params_of(graph, id);
    *block = (Block){writer->out.num_ops, 0, writer->out.num_edges, block_at(graph, id)->num_edges};
    for (uint32_t i = 0; i < params.count; i++)
        writer->numbers[params.at[i]] = write_op(writer, *op_at(graph, params.at[i]), params.at[i]);
    Value last = terminator_of(graph, id);
    Value value = last;
    do {
        value = graph->nodes[value].next;
        if (value == last)
            write_edges(writer, id);
        write_placed(writer, value);
    } while (value != last);
    block->end = writer->out.num_ops;
}

static void *keep(Arena *arena, void *old, uint32_t old_count, const void *items, uint32_t count,
                  size_t item_bytes)
{
    if (count > old_count)
        return tj_arena_copy(arena, items, count * item_bytes);
    copy_items(old, items, count, item_bytes);
    return old;
}

bool tj_graph_store(Graph *graph, Function *function, Arena *arena)
{
    Reachable reachable;
    if (!tj_find_reachable(graph, &reachable))
        return false;
    /* The counts are not needed here. */
    BlockId *block_numbers = reachable.num_incoming;
    graph->reachable.count = 0;
    for (uint32_t i = 0; i < reachable.count; i++)
        block_numbers[reachable.blocks[i]] = i + ENTRY_BLOCK;
    const Function *own = &graph->builder.function;

    Arena *scratch = &graph->scratch;
    Writer writer = {.graph = graph,
                     .block_numbers = block_numbers,
                     .numbers = TJ_NEW_ZEROED(scratch, Value, own->num_ops),
                     .slot_numbers = TJ_NEW_ZEROED(scratch, uint32_t, own->num_slots),
                     .out = {.ops = TJ_NEW(scratch, Op, own->num_ops),
                             .sources = TJ_NEW(scratch, uint32_t, own->num_ops),
                             .blocks = TJ_NEW(scratch, Block, reachable.count + 1),
                             .edges = TJ_NEW(scratch, Edge, own->num_edges),
                             .lists = TJ_NEW(scratch, uint32_t, own->num_list_words),
                             .slots = TJ_NEW(scratch, Slot, own->num_slots),
                             .num_blocks = reachable.count + 1,
                             .num_list_words = 1,
                             .signature = own->signature}};
    if (graph_failed(graph))
        return false;
    Function *out = &writer.out;
    write_op(&writer, own->ops[0], 0);
    out->blocks[0] = (Block){0};
    out->lists[0] = 0;
    for (uint32_t i = 0; i < reachable.count; i++)
        write_block(&writer, reachable.blocks[i], &out->blocks[i + ENTRY_BLOCK]);
#define KEEP(array, count)                                                                         \
    out->array =                                                                                   \
        keep(arena, function->array, function->count, out->array, out->count, sizeof *out->array)
    KEEP(ops, num_ops);
    KEEP(sources, num_ops);
    KEEP(blocks, num_blocks);
    KEEP(edges, num_edges);
    KEEP(lists, num_list_words);
    KEEP(slots, num_slots);
#undef KEEP
    *function = *out;
    return !graph_failed(graph);
}
