/* Keeps in a register what one trip stores and the next loads: a sum that is kept in memory, or the
 * a[i - 1] of a recurrence. The store stays, so other loads may alias it; the wait for it goes.
 * Where none can, a sum is stored only once, after the loop. */
#include "opt/alias.h"

#include "opt/passes.h"
#include "opt/streams.h"

enum { MAX_CARRIED = 6 };

/* Within one trip. */
static bool may_overlap(const Graph *graph, const StreamAccess *a, const StreamAccess *b)
{
    if (a->stream != b->stream || a->stream == NO_STREAM)
        return tj_may_alias(graph, a->op, b->op);
    return a->offset - b->offset < tj_type_bytes(access_type(graph, b->op)) &&
           b->offset - a->offset < tj_type_bytes(access_type(graph, a->op));
}

/* Nothing may write the place after `store` in one trip, or before `load` in the next. Accesses are
 * listed so that none can follow a later one within a trip. */
static bool is_undisturbed(const Graph *graph, const Streams *streams, const StreamAccess *load,
                           const StreamAccess *store)
{
    const StreamAccess *end = streams->accesses + streams->num_accesses;
    for (const StreamAccess *other = streams->accesses; other < end; other++)
        if (op_at(graph, other->op)->code == OP_STORE &&
            ((other < load && may_overlap(graph, other, load)) ||
             (other > store && may_overlap(graph, other, store))))
            return false;
    return true;
}

static const StreamAccess *find_store(const Graph *graph, const Streams *streams,
                                      const StreamAccess *load)
{
    int64_t stride;
    if (load->stream == NO_STREAM || op_at(graph, load->op)->code != OP_LOAD ||
        graph->nodes[load->op].block != streams->shape.header ||
        !tj_stream_stride(graph, &streams->at[load->stream], &stride))
        return NULL;
    for (uint32_t i = streams->num_accesses; i--;) {
        const StreamAccess *store = &streams->accesses[i];
        if (store->stream == load->stream && store->offset == load->offset + stride &&
            op_at(graph, store->op)->code == OP_STORE)
            return access_type(graph, store->op) == type_of(graph, load->op) &&
                           !puns_pointer(op_at(graph, load->op), op_at(graph, store->op)) &&
                           dominates(graph, graph->nodes[store->op].block, streams->shape.latch) &&
                           is_undisturbed(graph, streams, load, store)
                       ? store
                       : NULL;
    }
    return NULL;
}

bool tj_carry_loads(Graph *graph, const Streams *streams)
{
    const LoopShape *shape = &streams->shape;
    unsigned count = 0;
    if (streams->has_other_effects || !shape->latch)
        return false;
    for (uint32_t i = 0; i < streams->num_accesses && count < MAX_CARRIED; i++) {
        const StreamAccess *load = &streams->accesses[i];
        const StreamAccess *store = find_store(graph, streams, load);
        if (!store)
            continue;
        Type type = type_of(graph, load->op);
        graph->cursor = terminator_of(graph, shape->preheader);
        Value address = tj_put_first_address(graph, &streams->at[load->stream]);
        tj_graph_add_argument(graph, shape->entry_edge,
                              tj_put_load(graph, type, address, (uint32_t)load->offset));
        tj_graph_add_argument(graph, shape->back_edge, operand(graph, store->op, 1));
        replace_op(graph, load->op, tj_graph_add_param(graph, shape->header, type));
        count++;
    }
    return count > 0;
}

static bool has_one_exit(const Graph *graph, const LoopShape *shape)
{
    uint32_t num_exits = 0;
    for (uint32_t i = shape->loop->first; i < shape->loop->end; i++) {
        BlockId block = graph->flow.cfg.order[i];
        for (uint32_t k = 0; k < block_at(graph, block)->num_edges; k++) {
            bool leaves = !loop_has(graph, shape->loop, edges_of(graph, block)[k].target);
            num_exits += leaves;
            if (leaves && block != shape->latch)
                return false;
        }
    }
    return num_exits == 1 && op_at(graph, terminator_of(graph, shape->latch))->code == OP_BRANCH;
}

static bool stores_to_fixed_place(const Graph *graph, const Streams *streams,
                                  const StreamAccess *access)
{
    return op_at(graph, access->op)->code == OP_STORE && access->stream != NO_STREAM &&
           !streams->at[access->stream].moving.value;
}

/* Whether every trip stores to one place, which nothing else in the loop touches. */
static bool is_private(const Graph *graph, const Streams *streams, const StreamAccess *store)
{
    if (!stores_to_fixed_place(graph, streams, store) ||
        !dominates(graph, graph->nodes[store->op].block, streams->shape.latch))
        return false;
    for (uint32_t i = 0; i < streams->num_accesses; i++) {
        const StreamAccess *other = &streams->accesses[i];
        if (other == store || !is_linked(graph, other->op))
            continue;
        if (other->stream == store->stream
                ? may_overlap(graph, other, store)
                : !tj_distinct_objects(graph, operand(graph, other->op, 0),
                                       operand(graph, store->op, 0)))
            return false;
    }
    return true;
}

static bool carry_sums(Graph *graph, const Streams *streams)
{
    const LoopShape *shape = &streams->shape;
    bool has_sum = false;
    for (uint32_t i = 0; i < streams->num_accesses; i++)
        has_sum |= stores_to_fixed_place(graph, streams, &streams->accesses[i]);
    if (!has_sum || streams->has_other_effects || !shape->latch || !has_one_exit(graph, shape))
        return false;
    bool changed = tj_carry_loads(graph, streams);
    uint32_t first_edge = block_at(graph, shape->latch)->first_edge;
    uint32_t exit_edge = first_edge + (shape->back_edge == first_edge);
    BlockId after = 0;
    for (uint32_t i = 0; i < streams->num_accesses; i++) {
        Value store = streams->accesses[i].op;
        if (!is_private(graph, streams, &streams->accesses[i]))
            continue;
        after = after ? after : tj_graph_split_edge(graph, exit_edge, source_of(graph, store));
        move_before(graph, store, terminator_of(graph, after));
    }
    return changed || after;
}

bool tj_opt_carry(Graph *graph)
{
    return tj_for_each_streams(graph, carry_sums);
}
