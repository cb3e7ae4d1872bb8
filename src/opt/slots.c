/* A slot is cut wherever an access begins or ends. A wider access, such as a struct's copy or a
 * union's other member, is then put together from the cells with shifts. */
#include "opt/slots.h"

enum { MAX_SLOT_BYTES = 256, MAX_TOTAL_BYTES = 1 << 25, MAX_CELL_BYTES = 16, ESCAPED = UINT32_MAX };

/* One entry for each byte of a slot, and one for its end. */
typedef struct Byte {
    uint32_t cell : 26; /* plus one, of the cell that starts here */
    uint32_t size : 5;  /* of that cell */
    uint32_t is_cut : 1;
} Byte;

typedef struct Finder {
    Graph *graph;
    Cells *cells;
    uint32_t *first_byte; /* by slot; ESCAPED if it stays in memory */
    Byte *bytes;
    uint8_t *is_used; /* by value */
    Value *accesses;
    uint32_t num_accesses;
} Finder;

typedef struct Extent {
    uint32_t slot, offset;
    Type type;
} Extent;

static inline Extent extent_of(const Graph *graph, Value access)
{
    const Op *op = op_at(graph, access);
    const Op *address = op_at(graph, op->a);
    /* A store has no type, and a load no second operand. */
    return (Extent){address->b, address->c + op->c, op->type | type_of(graph, op->b)};
}

static inline Value note_use(void *user, Value value)
{
    ((Finder *)user)->is_used[value] = true;
    return value;
}

/* Lists the loads and stores of slots, and notes every use of a value but as their address. */
static void scan(Finder *finder)
{
    Graph *graph = finder->graph;
    uint32_t count = 0;
    for (uint32_t i = 0; i < graph->flow.cfg.num_ordered; i++) {
        BlockId block = graph->flow.preorder[i];
        FOR_EACH_OP (graph, block, value) {
            Op *op = op_at(graph, value);
            if (op->code != OP_LOAD && op->code != OP_STORE) {
                visit_operands(graph, value, note_use, finder);
                continue;
            }
            op->a = resolve(graph, op->a);
            op->b = note_use(finder, resolve(graph, op->b)); /* 0 in a load */
            finder->accesses[count] = value;
            count += op_at(graph, op->a)->code == OP_SLOT;
        }
        visit_exit(graph, block, note_use, finder);
    }
    finder->num_accesses = count;
}

static void find_escapes(Finder *finder)
{
    const Function *function = &finder->graph->builder.function;
    for (Value value = 1; value < function->num_ops; value++)
        if ((function->ops[value].code == OP_SLOT) & finder->is_used[value])
            finder->first_byte[function->ops[value].b] = ESCAPED;
}

/* Returns whether any access moves a vector. */
static bool make_cuts(Finder *finder)
{
    const Graph *graph = finder->graph;
    bool has_vectors = false;
    for (uint32_t i = 0; i < finder->num_accesses; i++) {
        Extent extent = extent_of(graph, finder->accesses[i]);
        uint32_t first = finder->first_byte[extent.slot];
        uint64_t end = (uint64_t)extent.offset + tj_type_bytes(extent.type);
        if (first == ESCAPED || op_at(graph, finder->accesses[i])->effects & EFFECT_ORDERED ||
            end > graph->builder.function.slots[extent.slot].size_bytes)
            finder->first_byte[extent.slot] = ESCAPED;
        else
            finder->bytes[first + extent.offset].is_cut = finder->bytes[first + end].is_cut = true;
        has_vectors |= extent.type == TY_V128;
    }
    return has_vectors;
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
    for (uint32_t i = 0; i < finder->num_accesses; i++) {
        Extent extent = extent_of(finder->graph, finder->accesses[i]);
        uint32_t *first = &finder->first_byte[extent.slot];
        if (extent.type == TY_V128 && *first != ESCAPED &&
            cell_bytes(&finder->bytes[*first + extent.offset]) != MAX_CELL_BYTES)
            *first = ESCAPED;
    }
}

static inline void add_access(Finder *finder, Value access, Byte *start, Type type)
{
    Cells *cells = finder->cells;
    Arena *scratch = &finder->graph->scratch;
    if (!access || (!start->cell && !TJ_PUSH(scratch, cells->types, type)))
        return;
    if (!start->cell) {
        start->cell = cells->types.count;
        start->size = tj_type_bytes(type);
    }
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
        bool fits = size <= MAX_SLOT_BYTES && num_bytes < MAX_TOTAL_BYTES;
        finder.first_byte[slot] = fits ? num_bytes : ESCAPED;
        num_bytes += fits ? size + 1 : 0;
    }
    finder.bytes = TJ_NEW_ZEROED(&graph->scratch, Byte, num_bytes);
    finder.is_used = TJ_NEW_ZEROED(&graph->scratch, uint8_t, function->num_ops);
    finder.accesses = TJ_NEW(&graph->scratch, Value, function->num_ops);
    if (!num_bytes || graph_failed(graph))
        return false;
    scan(&finder);
    find_escapes(&finder);
    if (make_cuts(&finder))
        reject_split_vectors(&finder);
    if (!TJ_RESERVE(&graph->scratch, cells->accesses, finder.num_accesses))
        return false;
    for (uint32_t i = 0; i < finder.num_accesses; i++) {
        Value access = finder.accesses[i];
        Extent extent = extent_of(graph, access);
        if (finder.first_byte[extent.slot] == ESCAPED)
            continue;
        Byte *start = &finder.bytes[finder.first_byte[extent.slot] + extent.offset];
        if ((start->cell ? start->size : cell_bytes(start)) == tj_type_bytes(extent.type))
            add_access(&finder, access, start, extent.type);
        else
            split_access(&finder, access, start, extent.type);
    }
    return !graph_failed(graph);
}
