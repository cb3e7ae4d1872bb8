/* Decides branches, from constants and from the branches that lead to them. */
#include "opt/simplify.h"

enum { MAX_DOMINATORS_ASKED = 4, UNDECIDED = -1 };

/* The outcomes for which a predicate holds: less, equal and greater are bits 0 to 2. */
static unsigned outcomes(IntPredicate predicate)
{
    static const uint8_t masks[NUM_ICMP] = {2, 5, 1, 3, 4, 6, 1, 3, 4, 6};
    return masks[predicate];
}

/* Whether `asked` is true or false, given that `known` is `truth`. */
static int implied(const Graph *graph, Value known, bool truth, Value asked)
{
    const Op *fact = op_at(graph, known);
    const Op *question = op_at(graph, asked);
    if (known == asked)
        return truth;
    if (fact->code != OP_ICMP || question->code != OP_ICMP || fact->a != question->a ||
        fact->b != question->b)
        return UNDECIDED;
    if (fact->aux > ICMP_NE && question->aux > ICMP_NE &&
        (fact->aux >= ICMP_ULT) != (question->aux >= ICMP_ULT))
        return UNDECIDED;
    unsigned possible = truth ? outcomes(fact->aux) : 7 & ~outcomes(fact->aux);
    unsigned holding = possible & outcomes(question->aux);
    if (holding == possible)
        return true;
    return holding ? UNDECIDED : false;
}

static int decide(const Graph *graph, BlockId block, Value condition)
{
    const Op *op = op_at(graph, condition);
    if (op->code == OP_CONST || op->code == OP_UNDEF)
        return op->b != 0;
    for (unsigned i = 0; i < MAX_DOMINATORS_ASKED && block != ENTRY_BLOCK; i++) {
        BlockId parent = graph->flow.dominators.parent[block];
        const Op *last = op_at(graph, terminator_of(graph, parent));
        if (last->code == OP_BRANCH && num_incoming(graph, block) == 1) {
            int truth =
                implied(graph, last->a, edges_of(graph, parent)->target == block, condition);
            if (truth != UNDECIDED)
                return truth;
        }
        block = parent;
    }
    return UNDECIDED;
}

bool tj_simplify_exit(Graph *graph, BlockId block)
{
    Op *last = op_at(graph, terminator_of(graph, block));
    if (last->code != OP_BRANCH && last->code != OP_TABLE)
        return false;
    last->a = resolve(graph, last->a);
    int64_t edge = UNDECIDED;
    int64_t index;
    if (last->code == OP_BRANCH) {
        int truth = decide(graph, block, last->a);
        edge = truth == UNDECIDED ? UNDECIDED : !truth;
    } else if (is_const(graph, last->a, &index) &&
               (uint64_t)index < list_at(graph, last->c).count) {
        edge = list_at(graph, last->c).at[index];
    }
    if (edge != UNDECIDED)
        tj_graph_take_edge(graph, block, (uint32_t)edge);
    return edge != UNDECIDED;
}
