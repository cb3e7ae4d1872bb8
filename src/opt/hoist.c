/* Moves ops whose operands do not change in a loop to its preheader. Each one holds a register for
 * the whole loop, so where registers are scarce only those that save real work are moved. */
#include "opt/alias.h"
#include "opt/loops.h"
#include "opt/passes.h"

enum {
    MAX_STORES = 8,
    MAX_LEVELS = 4,
    SMALL_LOOP_OPS = 80,
};

/* Of a loop with those inside it. */
typedef struct Facts {
    BlockId preheader;
    uint32_t size;
    /* The span, in the dominator tree's preorder, of the blocks that end a trip. */
    uint32_t first_end, last_end;
    uint32_t first_target, last_target; /* the span of the positions that its edges lead to */
    bool has_call, is_clobbered;
    uint32_t num_stores;
    Value stores[MAX_STORES];
} Facts;

static void widen(uint32_t *first, uint32_t *last, uint32_t number)
{
    *first = number < *first ? number : *first;
    *last = number > *last ? number : *last;
}

static void add_store(Facts *facts, Value store)
{
    if (facts->num_stores == MAX_STORES)
        facts->is_clobbered = true;
    else
        facts->stores[facts->num_stores++] = store;
}

static void describe_block(const Graph *graph, Facts *facts, BlockId block)
{
    const Loop *loop = loop_around(graph, block);
    FOR_EACH_OP (graph, block, value) {
        const Op *op = op_at(graph, value);
        facts->size++;
        facts->has_call |= is_call_in_body(op);
        if (clobbers_memory(op))
            facts->is_clobbered = true;
        else if (op->code == OP_STORE)
            add_store(facts, value);
    }
    for (uint32_t i = 0; i < block_at(graph, block)->num_edges; i++) {
        uint32_t position = graph->flow.cfg.blocks[edges_of(graph, block)[i].target].position;
        widen(&facts->first_target, &facts->last_target, position);
        if (position <= loop->first || position >= loop->end)
            widen(&facts->first_end, &facts->last_end, graph->flow.dominators.enter[block]);
    }
}

static void add_inner(Facts *facts, const Loop *loop, const Facts *inner)
{
    facts->size += inner->size;
    facts->has_call |= inner->has_call;
    facts->is_clobbered |= inner->is_clobbered;
    for (uint32_t i = 0; i < inner->num_stores; i++)
        add_store(facts, inner->stores[i]);
    widen(&facts->first_target, &facts->last_target, inner->first_target);
    widen(&facts->first_target, &facts->last_target, inner->last_target);
    if (inner->first_target <= loop->first || inner->last_target >= loop->end) {
        widen(&facts->first_end, &facts->last_end, inner->first_end);
        widen(&facts->first_end, &facts->last_end, inner->last_end);
    }
}

static void describe_loops(const Graph *graph, Facts *facts)
{
    const Cfg *cfg = &graph->flow.cfg;
    for (uint32_t loop = 0; loop < cfg->num_loops; loop++)
        facts[loop] = (Facts){.preheader = loop ? tj_loop_shape(graph, loop).preheader : 0,
                              .first_end = UINT32_MAX,
                              .first_target = UINT32_MAX};
    for (uint32_t i = 0; i < cfg->num_ordered; i++)
        if (cfg->blocks[cfg->order[i]].loop)
            describe_block(graph, &facts[cfg->blocks[cfg->order[i]].loop], cfg->order[i]);
    for (uint32_t loop = cfg->num_loops; --loop;) {
        uint32_t parent = cfg->loops[loop].parent;
        add_inner(&facts[parent], &cfg->loops[parent], &facts[loop]);
    }
}

static bool runs_each_trip(const Graph *graph, const Facts *facts, BlockId block)
{
    return graph->flow.dominators.enter[block] <= facts->first_end &&
           facts->last_end < graph->flow.dominators.exit[block];
}

static bool has_invariant_operands(const Graph *graph, const Loop *loop, Value value)
{
    const Op *op = op_at(graph, value);
    for (unsigned i = 0; i < tj_opcodes[op->code].num_values; i++)
        if (!is_invariant(graph, loop, operand(graph, value, i)))
            return false;
    List list = list_at(graph, tj_op_is(op, HAS_LIST) ? op->b : 0);
    for (uint32_t i = 0; i < list.count; i++)
        if (!is_invariant(graph, loop, resolve(graph, list.at[i])))
            return false;
    return true;
}

static bool is_overwritten(const Graph *graph, const Facts *facts, Value load)
{
    for (uint32_t i = 0; i < facts->num_stores; i++)
        if (tj_may_alias(graph, load, facts->stores[i]))
            return true;
    return facts->is_clobbered;
}

static bool is_costly(const Op *op)
{
    return (op->code >= OP_SDIV && op->code <= OP_UREM) || op->code == OP_FDIV ||
           op->code == OP_CALL;
}

static bool should_hoist(const Graph *graph, const Facts *facts, Value value)
{
    const Op *op = op_at(graph, value);
    bool is_sure = runs_each_trip(graph, facts, graph->nodes[value].block);
    if (facts->has_call ? !(is_costly(op) && is_sure)
                        : !is_sure && (facts->size > SMALL_LOOP_OPS || is_costly(op)))
        return false;
    if (op->code == OP_LOAD)
        return (is_sure || tj_cannot_fault(graph, value)) && !is_overwritten(graph, facts, value);
    if (op->effects & EFFECT_READS)
        return false;
    return !(op->effects & EFFECT_TRAPS) || (is_sure && !facts->is_clobbered);
}

static bool hoist(Graph *graph, const Facts *facts, Value value)
{
    const Op *op = op_at(graph, value);
    if (op->effects & EFFECT_KEPT || op->code == OP_RESULT)
        return false;
    unsigned level = 0;
    for (; level < MAX_LEVELS; level++) {
        uint32_t loop = graph->flow.cfg.blocks[graph->nodes[value].block].loop;
        if (!facts[loop].preheader ||
            !has_invariant_operands(graph, &graph->flow.cfg.loops[loop], value) ||
            has_more_results(graph, value) || !should_hoist(graph, &facts[loop], value))
            break;
        move_before(graph, value, terminator_of(graph, facts[loop].preheader));
    }
    return level > 0;
}

bool tj_opt_hoist(Graph *graph)
{
    if (!tj_prepare_loops(graph))
        return false;
    const Cfg *cfg = &graph->flow.cfg;
    Facts *facts = TJ_NEW(&graph->scratch, Facts, cfg->num_loops);
    if (!facts)
        return false;
    describe_loops(graph, facts);
    bool changed = false;
    for (uint32_t i = 0; i < cfg->num_ordered; i++) {
        if (!cfg->blocks[cfg->order[i]].loop)
            continue;
        FOR_EACH_OP (graph, cfg->order[i], value)
            changed |= hoist(graph, facts, value);
    }
    return changed;
}
