/* Replaces calls with the callee's body, which is already simplified. */
#include "opt/inline.h"

#include "opt/passes.h"

/* Costs are roughly instructions. Whatever is inlined is compiled again, so the limits are low, and
 * lowest for a callee that makes calls itself: it saves its registers either way. */
enum {
    CALL_COST = 4,
    TINY_COST = 9, /* no larger than the call, once the registers that it frees are counted */
    KNOWN_ARGUMENT_BONUS = 4,
    MAX_BONUS = 3 * KNOWN_ARGUMENT_BONUS,
    KNOWN_FUNCTION_BONUS = 150,
    MAX_RECURSIVE_COST = 24,
    EAGER_FACTOR = 2, /* at -O2 and above */
    MAX_COST = 1000,
    NEVER = 1 << 20,
    BASE_GROWTH = 1000,    /* a caller may grow by this much plus half its own size */
    MAX_FRAME_BYTES = 512, /* more could overflow the stack of a recursive caller */
    SMALL_SLOT_BYTES = 8,  /* these are mostly values by now */
    MAX_BY_VALUE_BYTES = 64,
    MAX_HOT_LOOP_BLOCKS = 48,
};

/* By whether the callee is a leaf, the call is its only one, and the call is in a loop. */
static const uint16_t limits[2][2][2] = {{{TINY_COST, 24}, {30, 150}}, {{20, 100}, {60, 300}}};
/* The same for a callee with a loop, which mostly outweighs the call. */
static const uint16_t limits_with_loop[2][2] = {{0, 20}, {30, 150}};

static uint32_t base_limit(const Graph *graph, SymbolId callee, bool is_hot)
{
    const Summary *summary = &graph->call_graph->summaries[callee];
    unsigned flags = graph->builder.module->symbols.at[callee].flags;
    bool is_only = summary->num_calls <= 1 && !summary->is_address_taken &&
                   (flags & (SYMBOL_PRIVATE | SYMBOL_KEEP)) == SYMBOL_PRIVATE;
    if (flags & SYMBOL_ALWAYS_INLINE)
        return MAX_COST;
    if (graph->level > 1)
        return limits[summary->is_leaf][is_only][is_hot] * EAGER_FACTOR;
    return summary->has_loop ? limits_with_loop[is_only][is_hot]
                             : limits[summary->is_leaf][is_only][is_hot];
}

static uint32_t op_cost(const Graph *graph, Value value)
{
    const Op *op = op_at(graph, value);
    if (op->code >= OP_ALLOCA && op->code <= OP_VA_LIST)
        return NEVER; /* these need a frame of their own */
    if (op->code == OP_INVOKE || op->code == OP_TAIL_CALL)
        return NEVER;
    if (op->code == OP_CALL)
        return CALL_COST + list_at(graph, op->b).count;
    if (op->code == OP_TABLE)
        return list_at(graph, op->c).count;
    return op->code != OP_TRUNC && op->code != OP_JUMP && op->code != OP_RETURN &&
           op->code != OP_ICMP;
}

void tj_inline_summarize(Graph *graph, Summary *summary)
{
    SymbolId symbol = graph->symbol;
    const Module *module = graph->builder.module;
    const Function *function = &graph->builder.function;
    uint64_t frame_bytes = 0;
    for (uint32_t i = 0; i < function->num_slots; i++)
        if (function->slots[i].size_bytes > SMALL_SLOT_BYTES)
            frame_bytes += function->slots[i].size_bytes;
    Reachable reachable;
    summary->cost = 0;
    if (module->symbols.at[symbol].flags & SYMBOL_NO_INLINE ||
        !tj_symbol_is_settled(&module->symbols.at[symbol]) || frame_bytes > MAX_FRAME_BYTES ||
        module->signatures.at[function->signature].is_variadic ||
        !tj_find_reachable(graph, &reachable))
        return;
    summary->is_leaf = summary->cannot_throw = true;
    uint32_t limit = base_limit(graph, symbol, true) + KNOWN_FUNCTION_BONUS;
    uint64_t cost = 1;
    bool calls_others = false;
    for (uint32_t i = 0; i < reachable.count && cost <= limit; i++) {
        Value last = terminator_of(graph, reachable.blocks[i]);
        FOR_EACH_OP (graph, reachable.blocks[i], value) {
            cost += op_cost(graph, value);
            summary->cannot_throw &= op_at(graph, value)->code != OP_CALL;
            if (op_at(graph, value)->code != OP_CALL || op_at(graph, last)->code == OP_TRAP)
                continue;
            summary->is_leaf = false;
            const Op *callee = op_at(graph, operand(graph, value, 0));
            summary->calls_indirectly |= callee->code != OP_SYMBOL;
            calls_others |= callee->code != OP_SYMBOL || callee->b != symbol;
        }
        cost += op_cost(graph, last);
    }
    /* The loops of a function that no call would take need not wait. */
    bool may_be_hot = summary->may_be_hot || !summary->has_loop || !summary->num_calls;
    if (!summary->calls_indirectly)
        limit = base_limit(graph, symbol, may_be_hot) + MAX_BONUS;
    summary->cost = cost <= limit ? (uint32_t)cost : 0;
    summary->is_small_recursion = !summary->is_leaf && !calls_others && cost <= MAX_RECURSIVE_COST;
}

/* C lets a call disagree with the definition. */
static bool signatures_agree(const Signature *call, const Signature *callee)
{
    if (call->num_params != callee->num_params || call->num_results != callee->num_results)
        return false;
    for (uint32_t i = 0; i < call->num_params; i++) {
        const AbiValue *a = &call->params[i];
        const AbiValue *b = &callee->params[i];
        if (a->type != b->type || a->flags != b->flags || a->size_bytes != b->size_bytes ||
            a->size_bytes > MAX_BY_VALUE_BYTES || a->align_log2 > 4)
            return false;
    }
    for (uint32_t i = 0; i < call->num_results; i++)
        if (call->results[i].type != callee->results[i].type)
            return false;
    return true;
}

static bool is_function(const Graph *graph, const Op *op)
{
    return op->code == OP_SYMBOL &&
           graph->builder.module->symbols.at[op->b].kind == SYMBOL_FUNCTION;
}

/* A stale flow is good enough for a guess. */
static bool is_in_small_loop(const Graph *graph, BlockId block)
{
    if (block >= graph->flow.num_blocks)
        return false;
    const Loop *loop = loop_around(graph, block);
    return loop->depth && loop->end - loop->first <= MAX_HOT_LOOP_BLOCKS;
}

static uint32_t cost_limit(const Graph *graph, Value call, SymbolId callee)
{
    const Summary *summary = &graph->call_graph->summaries[callee];
    unsigned flags = graph->builder.module->symbols.at[callee].flags;
    BlockId block = graph->nodes[call].block;
    if (flags & SYMBOL_ALWAYS_INLINE)
        return MAX_COST;
    if (flags & SYMBOL_COLD || op_at(graph, terminator_of(graph, block))->code == OP_TRAP)
        return TINY_COST;
    if (summary->is_small_recursion)
        return graph->symbol == callee ? MAX_RECURSIVE_COST : 0;
    bool is_hot = is_in_small_loop(graph, block);
    uint32_t limit = base_limit(graph, callee, is_hot);
    uint32_t bonus = 0;
    List args = list_at(graph, op_at(graph, call)->b);
    for (uint32_t i = 0; i < args.count; i++) {
        const Op *arg = op_at(graph, resolve(graph, args.at[i]));
        if (is_function(graph, arg) && summary->calls_indirectly)
            return limit + KNOWN_FUNCTION_BONUS;
        if (tj_op_is(arg, IS_FLOATING) && bonus < MAX_BONUS)
            bonus += KNOWN_ARGUMENT_BONUS;
    }
    return limit && (summary->is_leaf || is_hot) ? limit + bonus : limit;
}

/* A body means the same only where the vector length and ZA state are the same. */
static bool modes_agree(const Graph *graph, SymbolId callee)
{
    const Symbol *symbols = graph->builder.module->symbols.at;
    unsigned inner = symbols[callee].mode;
    unsigned outer = symbols[graph->symbol].mode;
    if (!inner)
        return outer == 0 || outer == MODE_SCALABLE || graph->call_graph->summaries[callee].is_leaf;
    if (outer & MODE_LOCALLY_STREAMING)
        outer |= MODE_STREAMING;
    if (outer & MODE_NEW_ZA)
        outer |= MODE_SHARES_ZA;
    unsigned streaming = MODE_STREAMING | MODE_COMPATIBLE;
    return !(inner & (MODE_LOCALLY_STREAMING | MODE_NEW_ZA | ~outer)) &&
           !((inner ^ outer) &
             (graph->call_graph->summaries[callee].is_leaf ? streaming
                                                           : streaming | MODE_SHARES_ZA));
}

/* The cost of inlining `call`, or 0 if it should stay. */
static uint32_t weigh(const Graph *graph, Value call)
{
    const Module *module = graph->builder.module;
    const Op *target = op_at(graph, operand(graph, call, 0));
    if (target->code != OP_SYMBOL || target->c || target->b >= graph->call_graph->num_symbols)
        return 0;
    uint32_t cost = graph->call_graph->summaries[target->b].cost;
    if (!cost || cost > cost_limit(graph, call, target->b) ||
        (TJ_UNLIKELY(module->features) && !modes_agree(graph, target->b)))
        return 0;
    const Signature *signatures = module->signatures.at;
    SignatureId own = module->symbols.at[target->b].function->signature;
    return signatures_agree(&signatures[op_at(graph, call)->c], &signatures[own]) ? cost : 0;
}

static Value copy_by_value(Graph *graph, Value address, uint32_t size_bytes)
{
    Value copy = tj_graph_add_slot(graph, size_bytes, 16);
    for (uint32_t at = 0, size = 8; at < size_bytes; at += size) {
        while (size > size_bytes - at)
            size /= 2;
        tj_put_store(graph, tj_put_load(graph, int_type(size), address, at), copy, at);
    }
    return copy;
}

static void pass_arguments(Graph *graph, Value call, BlockId entry)
{
    const Signature *signature = &graph->builder.module->signatures.at[op_at(graph, call)->c];
    graph->cursor = call;
    for (uint32_t i = 0; i < signature->num_params; i++) {
        Value arg = list_at(graph, op_at(graph, call)->b).at[i];
        if (signature->params[i].flags & ABI_BY_VALUE)
            arg = copy_by_value(graph, arg, signature->params[i].size_bytes);
        const Op *passed = op_at(graph, resolve(graph, arg));
        graph->has_new_callees |= is_function(graph, passed);
        graph->has_new_cells |= passed->code == OP_SLOT;
        make_alias(graph, params_of(graph, entry).at[i], arg);
    }
    block_at(graph, entry)->first = 0;
}

static void replace_results(Graph *graph, Value call, ListId values)
{
    List list = list_at(graph, values);
    for (uint32_t i = 1; i < list.count; i++)
        replace_op(graph, graph->nodes[call].next, list.at[i]);
    replace_op(graph, call, list.count ? list.at[0] : 0);
}

static void inline_straight_line(Graph *graph, Value call, BlockId entry)
{
    FOR_EACH_OP (graph, entry, value)
        move_before(graph, value, call);
    replace_results(graph, call, op_at(graph, terminator_of(graph, entry))->b);
    block_at(graph, entry)->end = 0;
}

/* Moves what follows the call to a new block, whose parameters are the results. */
static BlockId split_at(Graph *graph, Value call)
{
    BlockId block = graph->nodes[call].block;
    Value last = terminator_of(graph, block);
    const Signature *signature = &graph->builder.module->signatures.at[op_at(graph, call)->c];
    BlockId rest = tj_graph_add_block(graph, *op_at(graph, last), 0, source_of(graph, last));
    for (uint32_t i = 0; i < signature->num_results; i++)
        tj_graph_add_param(graph, rest, signature->results[i].type);
    if (graph_failed(graph))
        return 0;
    block_at(graph, rest)->first_edge = block_at(graph, block)->first_edge;
    block_at(graph, rest)->num_edges = block_at(graph, block)->num_edges;
    Value before = graph->nodes[call].prev;
    replace_results(graph, call, block_at(graph, rest)->first);
    while (graph->nodes[before].next != last)
        move_before(graph, graph->nodes[before].next, terminator_of(graph, rest));
    graph->builder.function.sources[last] = source_of(graph, call);
    return rest;
}

static void set_jump(Graph *graph, BlockId block, Edge edge)
{
    if (tj_graph_set_terminator(graph, block, (Op){.code = OP_JUMP}, 1))
        *edges_of(graph, block) = edge;
}

static void inline_call(Graph *graph, Value call)
{
    SymbolId symbol = op_at(graph, operand(graph, call, 0))->b;
    const Function *callee = graph->builder.module->symbols.at[symbol].function;
    FlowState flow_state = graph->flow_state;
    Placement placement;
    if (!tj_graph_append(graph, callee, &placement))
        return;
    BlockId block = graph->nodes[call].block;
    BlockId entry = placement.blocks + ENTRY_BLOCK;
    pass_arguments(graph, call, entry);
    if (op_at(graph, terminator_of(graph, entry))->code == OP_RETURN) {
        inline_straight_line(graph, call, entry);
        graph->flow_state = flow_state;
        return;
    }
    BlockId rest = split_at(graph, call);
    set_jump(graph, block, (Edge){entry, 0});
    for (BlockId inner = entry; inner < rest; inner++) {
        const Op *last = op_at(graph, terminator_of(graph, inner));
        if (last->code == OP_RETURN)
            set_jump(graph, inner, (Edge){rest, last->b});
    }
}

/* Makes an ordinary call of an invoke that is to be inlined, and so cannot throw. */
static bool demote_invoke(Graph *graph, BlockId block)
{
    Value invoke = terminator_of(graph, block);
    if (op_at(graph, invoke)->code != OP_INVOKE || !weigh(graph, invoke) ||
        !graph->call_graph->summaries[op_at(graph, operand(graph, invoke, 0))->b].cannot_throw)
        return false;
    Op *receive = op_at(graph, first_op(graph, edges_of(graph, block)->target));
    receive->code = OP_CALL;
    receive->a = op_at(graph, invoke)->a;
    receive->b = op_at(graph, invoke)->b;
    tj_graph_take_edge(graph, block, 0);
    graph->flow_state = FLOW_STALE;
    return true;
}

static bool demote_invokes(Graph *graph, const Reachable *reachable)
{
    bool changed = false;
    for (uint32_t i = 0; i < reachable->count; i++)
        changed |= demote_invoke(graph, reachable->blocks[i]);
    return changed;
}

bool tj_opt_inline(Graph *graph)
{
    Reachable reachable;
    if (!tj_find_reachable(graph, &reachable) ||
        (graph->builder.module->exceptions.pads.count && demote_invokes(graph, &reachable) &&
         !tj_find_reachable(graph, &reachable)))
        return false;
    graph->has_new_callees = false;
    TJ_ARRAY(Value) calls = {0};
    uint64_t budget = (uint64_t)BASE_GROWTH + graph->builder.function.num_ops / 2;
    for (uint32_t i = 0; i < reachable.count; i++) {
        FOR_EACH_OP (graph, reachable.blocks[i], value) {
            uint32_t cost = op_at(graph, value)->code == OP_CALL ? weigh(graph, value) : 0;
            if (!cost || (cost > TINY_COST && cost > budget))
                continue;
            budget -= cost > TINY_COST ? cost : 0;
            (void)TJ_PUSH(&graph->scratch, calls, value);
        }
    }
    /* Last first, so that splitting a block moves each op once. */
    for (uint32_t i = calls.count; i-- && !graph_failed(graph);)
        inline_call(graph, calls.at[i]);
    return calls.count > 0;
}
