/* A slot is cut wherever an access begins or ends. A wider access, such as a struct's copy or a
 * union's other member, is then put together from the cells with shifts. */
#include "opt/slots.h"

enum { MAX_SLOT_BYTES = 256, MAX_CELL_BYTES = 16, ESCAPED = UINT32_MAX };

/* One entry for each byte of a slot, and one for its end. */
typedef struct Byte {
    uint32_t cell : 31; /* plus one, of the cell that starts here */
    uint32_t is_cut : 1;
} Byte;

typedef struct Finder {
    Graph *graph;
    Cells *cells;
    uint32_t *first_byte; /* by slot; ESCAPED if it stays in memory */
    Byte *bytes;
    TJ_ARRAY(Value) accesses;
} Finder;

typedef struct Extent {
    uint32_t slot, offset;
    Type type;
} Extent;

static Extent extent_of(const Graph *graph, Value access)
{
    const Op *op = op_at(graph, access);
    const Op *address = op_at(graph, op->a);
    return (Extent){address->b, address->c + op->c,
                    op->code == OP_LOAD ? op->type : type_of(graph, op->b)};
}

static Value note_escape(void *user, Value value)
{
    Finder *finder = user;
    const Op *op = op_at(finder->graph, value);
    if (op->code == OP_SLOT)
        finder->first_byte[op->b] = ESCAPED;
    return value;
}

static void note_access(Finder *finder, Value value)
{
    Graph *graph = finder->graph;
    Op *op = op_at(graph, value);
    op->a = resolve(graph, op->a);
    if (op->code == OP_STORE)
        op->b = note_escape(finder, resolve(graph, op->b));
    if (op_at(graph, op->a)->code != OP_SLOT)
        return;
    Extent extent = extent_of(graph, value);
    uint32_t first = finder->first_byte[extent.slot];
    uint64_t end = (uint64_t)extent.offset + tj_type_bytes(extent.type);
    if (first == ESCAPED || op->effects & EFFECT_ORDERED ||
        end > graph->builder.function.slots[extent.slot].size_bytes) {
        finder->first_byte[extent.slot] = ESCAPED;
        return;
    }
    finder->bytes[first + extent.offset].is_cut = finder->bytes[first + end].is_cut = true;
    (void)TJ_PUSH(&graph->scratch, finder->accesses, value);
}

static void scan(Finder *finder)
{
    Graph *graph = finder->graph;
    for (uint32_t i = 0; i < graph->flow.cfg.num_ordered; i++) {
        BlockId block = graph->flow.preorder[i];
        FOR_EACH_OP (graph, block, value) {
            Opcode code = op_at(graph, value)->code;
            if (code == OP_LOAD || code == OP_STORE)
                note_access(finder, value);
            else
                visit_operands(graph, value, note_escape, finder);
        }
        visit_exit(graph, block, note_escape, finder);
    }
}

/* Up to the next cut, rounded down to a power of two. */
static unsigned cell_bytes(const Byte *start)
{
    unsigned size = 1;
    while (size < MAX_CELL_BYTES && !start[size].is_cut)
        size++;
    return 1U << (31 - __builtin_clz(size));
}

/* Vectors are not taken apart, so one that spans cells keeps its slot in memory. */
static void reject_split_vectors(Finder *finder)
{
    for (uint32_t i = 0; i < finder->accesses.count; i++) {
        Extent extent = extent_of(finder->graph, finder->accesses.at[i]);
        uint32_t *first = &finder->first_byte[extent.slot];
        if (extent.type == TY_V128 && *first != ESCAPED &&
            cell_bytes(&finder->bytes[*first + extent.offset]) != MAX_CELL_BYTES)
            *first = ESCAPED;
    }
}

static void add_access(Finder *finder, Value access, Byte *start, Type type)
{
    Cells *cells = finder->cells;
    Arena *scratch = &finder->graph->scratch;
    if (!access || (!start->cell && !TJ_PUSH(scratch, cells->types, type)))
        return;
    if (!start->cell)
        start->cell = cells->types.count;
    /* What is ever read as a float probably is one; integers also serve for copying. */
    if (type > cells->types.at[start->cell - 1])
        cells->types.at[start->cell - 1] = type;
    (void)TJ_PUSH(scratch, cells->accesses, (Access){access, start->cell - 1});
}

static void split_access(Finder *finder, Value access, Byte *start, Type type)
{
    Graph *graph = finder->graph;
    Op op = *op_at(graph, access);
    unsigned total = tj_type_bytes(type);
    Type wide = int_type(total);
    graph->cursor = access;
    Value whole = op.code == OP_STORE ? tj_put_unary(graph, OP_BITCAST, wide, op.b)
                                      : tj_graph_const(graph, wide, 0);
    for (unsigned at = 0, size; at < total; at += size) {
        size = cell_bytes(start + at);
        Type narrow = int_type(size);
        int64_t shift = (int64_t)at * 8;
        if (op.code == OP_STORE) {
            Value part = tj_put_constant(graph, OP_LSHR, whole, shift);
            tj_put_store(graph, tj_put_unary(graph, OP_TRUNC, narrow, part), op.a, op.c + at);
            add_access(finder, graph->nodes[access].prev, start + at, narrow);
        } else {
            Value part = tj_put_load(graph, narrow, op.a, op.c + at);
            add_access(finder, part, start + at, narrow);
            part = tj_put_constant(graph, OP_SHL, tj_put_unary(graph, OP_ZEXT, wide, part), shift);
            whole = tj_put_binary(graph, OP_OR, whole, part);
        }
    }
    replace_op(graph, access,
               op.code == OP_LOAD ? tj_put_unary(graph, OP_BITCAST, type, whole) : 0);
}

bool tj_find_cells(Graph *graph, Cells *cells)
{
    const Function *function = &graph->builder.function;
    Finder finder = {.graph = graph,
                     .cells = cells,
                     .first_byte = TJ_NEW(&graph->scratch, uint32_t, function->num_slots)};
    if (!finder.first_byte)
        return false;
    uint32_t num_bytes = 0;
    for (uint32_t slot = 0; slot < function->num_slots; slot++) {
        uint32_t size = function->slots[slot].size_bytes;
        bool fits = size <= MAX_SLOT_BYTES && num_bytes < INT32_MAX;
        finder.first_byte[slot] = fits ? num_bytes : ESCAPED;
        num_bytes += fits ? size + 1 : 0;
    }
    finder.bytes = TJ_NEW_ZEROED(&graph->scratch, Byte, num_bytes);
    if (!num_bytes || !finder.bytes)
        return false;
    scan(&finder);
    reject_split_vectors(&finder);
    if (!TJ_RESERVE(&graph->scratch, cells->accesses, finder.accesses.count))
        return false;
    for (uint32_t i = 0; i < finder.accesses.count; i++) {
        Value access = finder.accesses.at[i];
        Extent extent = extent_of(graph, access);
        if (finder.first_byte[extent.slot] == ESCAPED)
            continue;
        Byte *start = &finder.bytes[finder.first_byte[extent.slot] + extent.offset];
        if (cell_bytes(start) == tj_type_bytes(extent.type))
            add_access(&finder, access, start, extent.type);
        else
            split_access(&finder, access, start, extent.type);
    }
    return !graph_failed(graph);
}
