/* One walk of the dominator tree that folds ops, merges equal ones, follows memory from stores to
 * loads, and drops the parameters, edges and blocks that all this makes needless. */
#include "opt/simplify.h"

#include "base/hash.h"
#include "ir/fold.h"
#include "opt/alias.h"
#include "opt/passes.h"

enum { MIN_TABLE_LOG2 = 5, MAX_TABLE_LOG2 = 15 };

typedef struct Simplifier {
    Graph *graph;
    /* Pairs of entries by hash. It forgets on a collision, which only loses a chance. */
    Value *table;
    uint32_t table_mask;
    Value *memory_after; /* by block; 0 until it is visited */
    BlockId block;
    Value memory;
    Value unread_store; /* the last op of this block to touch memory, if that was a store */
    bool changed;
    bool has_outrun_flow; /* a value is now used where only the pruned graph lets it be */
} Simplifier;

static uint32_t hash_op(const Graph *graph, const Op *op)
{
    /* The sum makes operands commute. */
    uint64_t operands = (uint64_t)op->a * op->a + (uint64_t)op->b * op->b;
    if (op->code == OP_TEMPLATE) {
        List list = list_at(graph, op->b);
        operands = list.count ? list.at[0] : 0;
    }
    return (uint32_t)(tj_hash_mix(operands, (uint64_t)op->c << 32 | op->code << 24) >> 32);
}

static bool equal_lists(const Graph *graph, ListId a, ListId b)
{
    List first = list_at(graph, a);
    List second = list_at(graph, b);
    for (uint32_t i = 0; i < first.count; i++)
        if (first.at[i] != second.at[i])
            return false;
    return true;
}

static bool equal_ops(const Graph *graph, const Op *a, const Op *b)
{
    if (a->code != b->code || a->type != b->type || a->c != b->c)
        return false;
    if (a->code == OP_TEMPLATE)
        return equal_lists(graph, a->b, b->b);
    if ((a->code == OP_ICMP || a->code == OP_FCMP) && a->aux != b->aux)
        return false;
    return (a->a == b->a && a->b == b->b) ||
           (a->a == b->b && a->b == b->a && tj_op_is(a, IS_COMMUTATIVE));
}

/* The entry that holds an equal op which dominates this block; else a free one, holding 0. */
static inline Value *find_entry(const Simplifier *simplifier, Value value)
{
    const Graph *graph = simplifier->graph;
    const Op *op = op_at(graph, value);
    Value *pair = simplifier->table + (hash_op(graph, op) & simplifier->table_mask);
    for (unsigned i = 0; i < 2 && pair[i]; i++) {
        if (equal_ops(graph, op_at(graph, pair[i]), op)) {
            if (!dominates(graph, graph->nodes[pair[i]].block, simplifier->block))
                pair[i] = 0;
            return &pair[i];
        }
    }
    pair[1] = pair[0];
    pair[0] = 0;
    return pair;
}

static Value merge_equal(const Simplifier *simplifier, Value value)
{
    Graph *graph = simplifier->graph;
    if (!is_enabled(graph, PASS_CSE))
        return 0;
    Value *entry = find_entry(simplifier, value);
    if (!*entry) {
        *entry = value;
        return 0;
    }
    op_at(graph, *entry)->aux &= op_at(graph, value)->aux; /* flags hold only if both had them */
    return *entry;
}

static Value fold(Graph *graph, Value value)
{
    const Op *old = op_at(graph, value);
    if (old->code < OP_FNEG && !tj_may_fold_pair(&graph->builder, old->a, old->b))
        return 0;
    Op op = *old;
    Value simpler = tj_graph_fold(graph, &op);
    old = op_at(graph, value);
    if (simpler)
        return simpler;
    bool has_new_operands = op.a != old->a || op.b != old->b || op.c != old->c;
    *op_at(graph, value) = op;
    if (has_new_operands)
        visit_operands(graph, value, keep_operand, NULL);
    return 0;
}

static Value simplify_arithmetic(const Simplifier *simplifier, Value value)
{
    Graph *graph = simplifier->graph;
    if (is_enabled(graph, PASS_FOLD)) {
        Value simpler = fold(graph, value);
        if (!simpler)
            simpler = tj_simplify_algebra(graph, value);
        if (simpler)
            return simpler;
    }
    return merge_equal(simplifier, value);
}

static Value simplify_load(Simplifier *simplifier, Value load)
{
    Graph *graph = simplifier->graph;
    graph->nodes[load].mark = simplifier->memory;
    if (!is_enabled(graph, PASS_LOADS))
        return 0;
    Value known = tj_constant_load(graph, load);
    if (known)
        return known;
    Value *entry = find_entry(simplifier, load);
    known = tj_known_load(graph, load, *entry);
    if (!known) {
        *entry = load;
        simplifier->unread_store = 0;
    }
    return known;
}

static void note_store(Simplifier *simplifier, Value store)
{
    Graph *graph = simplifier->graph;
    Value last = simplifier->unread_store;
    if (last && is_enabled(graph, PASS_LOADS) && tj_same_address(graph, last, store) &&
        access_type(graph, last) == access_type(graph, store)) {
        unlink_op(graph, last);
        simplifier->memory = graph->nodes[last].mark;
        simplifier->changed = true;
    }
    graph->nodes[store].mark = simplifier->memory;
    simplifier->memory = simplifier->unread_store = store;
}

/* Returns what replaces the op; the op itself if it was changed or removed; or 0 to go on. */
static Value simplify_op(Simplifier *simplifier, Value value)
{
    Graph *graph = simplifier->graph;
    visit_operands(graph, value, keep_operand, NULL);
    Op op = *op_at(graph, value);
    graph->cursor = value;
    if (op.code >= OP_ADD && op.code <= OP_BITCAST)
        return simplify_arithmetic(simplifier, value);
    bool is_access = op.code == OP_LOAD || op.code == OP_STORE;
    if (is_enabled(graph, PASS_FOLD) &&
        (is_access ? tj_simplify_address(graph, value)
                   : op.code == OP_CALL && tj_expand_library_call(graph, value)))
        return value;
    if (clobbers_memory(&op)) {
        simplifier->memory = value;
        simplifier->unread_store = 0;
    } else if (op.code == OP_LOAD) {
        return simplify_load(simplifier, value);
    } else if (op.code == OP_STORE) {
        note_store(simplifier, value);
    } else if (op.effects & EFFECT_READS) {
        simplifier->unread_store = 0;
    } else if (op.code == OP_TEMPLATE && !has_more_results(graph, value)) {
        return merge_equal(simplifier, value);
    }
    return 0;
}

static void simplify_body(Simplifier *simplifier)
{
    Graph *graph = simplifier->graph;
    Value last = terminator_of(graph, simplifier->block);
    for (Value value = graph->nodes[last].next; value != last && !graph_failed(graph);) {
        Value before = graph->nodes[value].prev;
        Value simpler = simplify_op(simplifier, value);
        if (simpler && simpler != value)
            replace_op(graph, value, simpler);
        simplifier->changed |= simpler != 0;
        value = graph->nodes[simpler ? before : value].next;
    }
}

/* The one value that a parameter can have, or 0. */
static Value only_argument(const Graph *graph, BlockId block, uint32_t index)
{
    Value param = params_of(graph, block).at[index];
    Value only = 0;
    Value undefined = 0;
    for (uint32_t i = 0; i < num_incoming(graph, block); i++) {
        Incoming incoming = incoming_of(graph, block)[i];
        Value arg = is_present(graph, incoming) ? argument(graph, incoming.edge, index) : param;
        if (op_at(graph, arg)->code == OP_UNDEF)
            undefined = arg;
        else if (arg != param && only && arg != only)
            return 0;
        else if (arg != param)
            only = arg;
    }
    if (!only)
        return undefined;
    BlockId home = graph->nodes[only].block;
    return !undefined || !home || (home != block && dominates(graph, home, block)) ? only : 0;
}

static void simplify_params(Simplifier *simplifier)
{
    Graph *graph = simplifier->graph;
    List params = params_of(graph, simplifier->block);
    bool any = false;
    for (uint32_t i = 0; i < params.count; i++) {
        Value only = only_argument(graph, simplifier->block, i);
        if (!only)
            continue;
        make_alias(graph, params.at[i], only);
        BlockId home = graph->nodes[only].block;
        simplifier->has_outrun_flow |= home && !dominates(graph, home, simplifier->block);
        any = true;
    }
    if (any)
        tj_graph_drop_params(graph, simplifier->block);
    simplifier->changed |= any;
}

/* Finds the state of memory at the start of the block. Returns false if nothing leads there. */
static bool enter_block(Simplifier *simplifier, BlockId block)
{
    const Graph *graph = simplifier->graph;
    Value unknown = terminator_of(graph, block);
    simplifier->block = block;
    simplifier->unread_store = 0;
    simplifier->memory = unknown;
    if (block == ENTRY_BLOCK)
        return true;
    if (!terminator_of(graph, graph->flow.dominators.parent[block]))
        return false;
    /* An irreducible loop may still be entered from the side, which comes later. */
    if (is_header(graph, block) && loop_around(graph, block)->is_irreducible)
        return true;
    bool is_reached = false;
    Value common = 0;
    for (uint32_t i = 0; i < num_incoming(graph, block); i++) {
        Incoming incoming = incoming_of(graph, block)[i];
        if (!is_present(graph, incoming))
            continue;
        Value memory = simplifier->memory_after[incoming.from];
        is_reached |= memory != 0;
        common = memory && (!common || common == memory) ? memory : unknown;
    }
    simplifier->memory = common;
    if (is_reached)
        simplify_params(simplifier);
    return is_reached;
}

bool tj_opt_simplify(Graph *graph)
{
    if (!tj_graph_flow(graph, FLOW_EXACT))
        return false;
    const Function *function = &graph->builder.function;
    uint32_t entries = 1 << MIN_TABLE_LOG2;
    while (entries < function->num_ops && entries < 1 << MAX_TABLE_LOG2)
        entries *= 2;
    Simplifier simplifier = {.graph = graph,
                             .table = TJ_NEW_ZEROED(&graph->scratch, Value, entries),
                             .table_mask = entries - 2,
                             .memory_after =
                                 TJ_NEW_ZEROED(&graph->scratch, Value, function->num_blocks)};
    for (uint32_t i = 0; i < graph->flow.cfg.num_ordered && !graph_failed(graph); i++) {
        BlockId block = graph->flow.preorder[i];
        if (!enter_block(&simplifier, block)) {
            *block_at(graph, block) = (Block){0};
            continue;
        }
        simplify_body(&simplifier);
        simplifier.memory_after[block] = simplifier.memory;
        simplifier.changed |= is_enabled(graph, PASS_FOLD) && tj_simplify_exit(graph, block);
    }
    if (simplifier.has_outrun_flow)
        graph->flow_state = FLOW_STALE;
    return simplifier.changed;
}
