/* A slot is cut wherever an access begins or ends. A wider access, such as a struct's copy or a
 * union's other member, is then put together from the cells with shifts. */
#include "opt/slots.h"

enum {
    MAX_SLOT_BYTES = 256,
    MAX_TOTAL_BYTES = 1 << 23,
    MAX_CELL_BYTES = MAX_VECTOR_BYTES,
    MAX_COPY_ROUNDS = 3,
    ESCAPED = UINT32_MAX
};

/* One entry for each byte of a slot, and one for its end. */
typedef struct Byte {
    uint32_t cell : 24; /* plus one, of the cell that starts here */
    uint32_t size : 7;  /* of that cell */
    uint32_t is_cut : 1;
} Byte;

typedef struct Finder {
    Graph *graph;
    Cells *cells;
    uint32_t *first_byte; /* by slot; ESCAPED if it stays in memory */
    Byte *bytes;
    bool *is_used; /* by value */
    Value *accesses;
    uint32_t num_accesses;
    TJ_ARRAY(Value) copies;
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
    Finder *finder = user;
    const Op *op = op_at(finder->graph, value);
    finder->is_used[value] = true;
    if (TJ_UNLIKELY(op->code == OP_SLOT))
        finder->first_byte[op->b] = ESCAPED;
    return value;
}

/* A store of what the op before it loads: how the reader copies 16 bytes of a struct. */
static inline bool is_vector_copy(const Graph *graph, Value store)
{
    const Op *op = op_at(graph, store);
    const Op *source = op_at(graph, op->b);
    return source->type == TY_V128 && source->code == OP_LOAD &&
           graph->nodes[store].prev == op->b && !((op->effects | source->effects) & EFFECT_ORDERED);
}

static inline void note_stored(Finder *finder, Value store)
{
    Graph *graph = finder->graph;
    Op *op = op_at(graph, store);
    visit_field(graph, &op->b, op->b, keep_operand, NULL);
    if (TJ_UNLIKELY(is_vector_copy(graph, store)))
        (void)TJ_PUSH(&graph->scratch, finder->copies, store);
    else
        note_use(finder, op->b);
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
            visit_field(graph, &op->a, op->a, keep_operand, NULL);
            if (op->code == OP_STORE)
                note_stored(finder, value);
            finder->accesses[count] = value;
            count += op_at(graph, op->a)->code == OP_SLOT;
        }
        visit_exit(graph, block, note_use, finder);
    }
    finder->num_accesses = count;
}

/* One past the last slot, unless the access is of one that can still become cells. */
static uint32_t slot_of(const Finder *finder, Value access)
{
    const Op *address = op_at(finder->graph, op_at(finder->graph, access)->a);
    bool is_candidate = address->code == OP_SLOT && finder->first_byte[address->b] != ESCAPED;
    return is_candidate ? address->b : finder->graph->builder.function.num_slots;
}

static void halve_copy(Graph *graph, Value store)
{
    Op to = *op_at(graph, store);
    Op from = *op_at(graph, to.b);
    graph->cursor = store;
    Value low = tj_put_load(graph, TY_I64, from.a, from.c);
    Value high = tj_put_load(graph, TY_I64, from.a, from.c + 8);
    tj_put_store(graph, low, to.a, to.c);
    tj_put_store(graph, high, to.a, to.c + 8);
    unlink_op(graph, to.b);
    unlink_op(graph, store);
}

/* Copies to or from a slot that holds scalars are done as integers, which can be taken apart. */
static bool halve_copies(Finder *finder)
{
    Graph *graph = finder->graph;
    uint32_t no_slot = graph->builder.function.num_slots;
    bool *has_scalars = TJ_NEW_ZEROED(&graph->scratch, bool, no_slot + 1);
    bool changed = false;
    for (uint32_t i = 0; has_scalars && i < finder->num_accesses; i++)
        has_scalars[slot_of(finder, finder->accesses[i])] |=
            !tj_type_is_vector(extent_of(graph, finder->accesses[i]).type);
    for (unsigned round = 0; has_scalars && round < MAX_COPY_ROUNDS; round++) {
        for (uint32_t i = 0; i < finder->copies.count; i++) {
            Value store = finder->copies.at[i];
            Value load = op_at(graph, store)->b;
            uint32_t to = slot_of(finder, store);
            uint32_t from = slot_of(finder, load);
            has_scalars[no_slot] = false;
            if (!is_linked(graph, store) || finder->is_used[load] ||
                !(has_scalars[to] || has_scalars[from]) ||
                (int32_t)op_at(graph, store)->c > INT32_MAX - 8 ||
                (int32_t)op_at(graph, load)->c > INT32_MAX - 8)
                continue;
            halve_copy(graph, store);
            changed = has_scalars[to] = has_scalars[from] = true;
        }
    }
    return changed;
}

static bool survey(Finder *finder)
{
    Graph *graph = finder->graph;
    uint32_t num_ops = graph->builder.function.num_ops;
    finder->is_used = TJ_NEW_ZEROED(&graph->scratch, bool, num_ops);
    finder->accesses = TJ_NEW(&graph->scratch, Value, num_ops);
    finder->copies.count = 0;
    if (graph_failed(graph))
        return false;
    scan(finder);
    return true;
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
        has_vectors |= tj_type_is_vector(extent.type);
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
        if (tj_type_is_vector(extent.type) && *first != ESCAPED &&
            cell_bytes(&finder->bytes[*first + extent.offset]) != tj_type_bytes(extent.type))
            *first = ESCAPED;
    }
}

static inline void add_access(Finder *finder, Value access, Byte *start, Type type)
{
    Cells *cells = finder->cells;
    Arena *scratch = &finder->graph->scratch;
    if (!access)
        return;
    if (!start->cell) {
        if (!TJ_PUSH(scratch, cells->types, type))
            return;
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
    if (!num_bytes || !survey(&finder) ||
        (finder.copies.count && halve_copies(&finder) && !survey(&finder)))
        return false;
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
