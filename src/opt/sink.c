/* Puts ops where the stitcher, which moves none, does best with them. A branch or select gets a
 * compare in its own block, so that the two fuse. A parameter's increment waits for its first use,
 * since it can take over the parameter's register once the old value is dead. */
#include "opt/passes.h"

enum { MAX_WAITING = 4 };

typedef struct Sinker {
    Graph *graph;
    Value waiting[MAX_WAITING];
    unsigned num_waiting;
    Value user;
    bool changed;
} Sinker;

static void localize_compare(Sinker *sinker, Value user)
{
    Graph *graph = sinker->graph;
    Value condition = operand(graph, user, 0);
    Op op = *op_at(graph, condition);
    if ((op.code != OP_ICMP && op.code != OP_FCMP) ||
        graph->nodes[condition].block == graph->nodes[user].block)
        return;
    Value copy = tj_graph_add(graph, op, source_of(graph, condition));
    link_before(graph, copy, user);
    op_at(graph, user)->a = copy;
    sinker->changed = true;
}

static void place(Sinker *sinker, unsigned index)
{
    Value value = sinker->waiting[index];
    sinker->changed |= sinker->graph->nodes[value].next != sinker->user;
    move_before(sinker->graph, value, sinker->user);
    sinker->waiting[index] = sinker->waiting[--sinker->num_waiting];
}

static inline Value place_if_waiting(void *user, Value value)
{
    Sinker *sinker = user;
    for (unsigned i = 0; i < sinker->num_waiting; i++)
        if (sinker->waiting[i] == value)
            place(sinker, i);
    return value;
}

static bool is_increment(const Graph *graph, Value value)
{
    int64_t step;
    return is_with_const(graph, value, OP_ADD, &step) &&
           op_at(graph, operand(graph, value, 0))->code == OP_PARAM;
}

static void sink_in_block(Sinker *sinker, BlockId block)
{
    Graph *graph = sinker->graph;
    FOR_EACH_OP (graph, block, value) {
        sinker->user = value;
        if (sinker->num_waiting)
            visit_operands(graph, value, place_if_waiting, sinker);
        if (op_at(graph, value)->code == OP_SELECT)
            localize_compare(sinker, value);
        else if (sinker->num_waiting < MAX_WAITING && is_increment(graph, value))
            sinker->waiting[sinker->num_waiting++] = value;
    }
    sinker->user = terminator_of(graph, block);
    while (sinker->num_waiting)
        place(sinker, 0);
    if (op_at(graph, sinker->user)->code == OP_BRANCH)
        localize_compare(sinker, sinker->user);
}

bool tj_opt_sink(Graph *graph)
{
    Sinker sinker = {.graph = graph};
    Reachable reachable;
    if (!tj_find_reachable(graph, &reachable))
        return false;
    for (uint32_t i = 0; i < reachable.count; i++)
        sink_in_block(&sinker, reachable.blocks[i]);
    return sinker.changed;
}
