/* Replaces a branch around a little arithmetic with selects, which cannot be mispredicted. */
#include "opt/passes.h"

#include <string.h>

enum { MAX_ARM_OPS = 2, MAX_SELECTS = 2 };

/* One way from a branch to the join: the branch's own edge, or a block and its jump. */
typedef struct Arm {
    BlockId block;
    uint32_t edge;
} Arm;

static bool is_cheap(const Op *op)
{
    return op->code >= OP_ADD && op->code <= OP_BITCAST && !op->effects && op->code != OP_FDIV &&
           (op->code < OP_SDIV || op->code > OP_UREM);
}

/* Runs before the branch what both of its sides begin with, such as the load in `c ? *p : *p + 1`.
 */
static bool hoist_common(Graph *graph, const Reachable *reachable, BlockId block)
{
    BlockId left = edges_of(graph, block)[0].target;
    BlockId right = edges_of(graph, block)[1].target;
    bool changed = false;
    while (reachable->num_incoming[left] == 1 && reachable->num_incoming[right] == 1) {
        Value a = first_op(graph, left);
        Value b = first_op(graph, right);
        Op *op = op_at(graph, a);
        if (op->code != op_at(graph, b)->code || op->code < OP_ADD || op->code > OP_LOAD ||
            op->code == OP_ICMP || op->code == OP_FCMP)
            break;
        visit_operands(graph, a, keep_operand, NULL);
        visit_operands(graph, b, keep_operand, NULL);
        if (memcmp(op, op_at(graph, b), sizeof *op) != 0)
            break;
        move_before(graph, a, terminator_of(graph, block));
        replace_op(graph, b, a);
        changed = true;
    }
    return changed;
}

static Arm find_arm(const Graph *graph, const Reachable *reachable, uint32_t edge)
{
    BlockId block = edge_at(graph, edge)->target;
    Arm direct = {0, edge};
    if (reachable->num_incoming[block] != 1 || params_of(graph, block).count ||
        op_at(graph, terminator_of(graph, block))->code != OP_JUMP)
        return direct;
    unsigned count = 0;
    FOR_EACH_OP (graph, block, value) {
        const Op *op = op_at(graph, value);
        count += op->code != OP_TRUNC;
        if (count > MAX_ARM_OPS || !is_cheap(op))
            return direct;
    }
    return (Arm){block, block_at(graph, block)->first_edge};
}

/* A select of floats is cheap only beside a compare of floats. */
static bool are_selects_cheap(const Graph *graph, const Arm *arms, Value condition)
{
    unsigned count = 0;
    for (uint32_t i = 0; i < list_at(graph, edge_at(graph, arms[0].edge)->args).count; i++) {
        Value arg = argument(graph, arms[0].edge, i);
        Type type = type_of(graph, arg);
        if (arg == argument(graph, arms[1].edge, i))
            continue;
        if (++count > MAX_SELECTS || type >= TY_V128 ||
            (!tj_type_is_int(type) && op_at(graph, condition)->code != OP_FCMP))
            return false;
    }
    return true;
}

static bool convert(Graph *graph, const Reachable *reachable, BlockId block)
{
    Value last = terminator_of(graph, block);
    if (op_at(graph, last)->aux != BRANCH_UNKNOWN)
        return false;
    uint32_t first_edge = block_at(graph, block)->first_edge;
    Arm arms[] = {find_arm(graph, reachable, first_edge),
                  find_arm(graph, reachable, first_edge + 1)};
    Edge join = *edge_at(graph, arms[0].edge);
    Value condition = operand(graph, last, 0);
    if (join.target != edge_at(graph, arms[1].edge)->target ||
        !are_selects_cheap(graph, arms, condition))
        return false;
    for (unsigned i = 0; i < 2; i++) {
        FOR_EACH_OP (graph, arms[i].block, value)
            move_before(graph, value, last);
        *block_at(graph, arms[i].block) = (Block){0};
    }
    graph->cursor = last;
    for (uint32_t i = 0; i < list_at(graph, join.args).count; i++) {
        Op op = {.code = OP_SELECT,
                 .a = condition,
                 .b = argument(graph, arms[0].edge, i),
                 .c = argument(graph, arms[1].edge, i)};
        op.type = type_of(graph, op.b);
        Value chosen = tj_put(graph, op);
        list_at(graph, join.args).at[i] = chosen;
    }
    tj_graph_take_edge(graph, block, 0);
    *edges_of(graph, block) = join;
    reachable->num_incoming[join.target]--;
    graph->flow_state = FLOW_STALE;
    return true;
}

bool tj_opt_select(Graph *graph)
{
    Reachable reachable;
    bool changed = false;
    if (!tj_find_reachable(graph, &reachable))
        return false;
    /* Inner branches come first, so that what they leave can be an arm of an outer one. */
    for (uint32_t i = reachable.count; i--;) {
        BlockId block = reachable.blocks[i];
        if (op_at(graph, terminator_of(graph, block))->code != OP_BRANCH)
            continue;
        changed |= hoist_common(graph, &reachable, block);
        changed |= convert(graph, &reachable, block);
    }
    return changed;
}
