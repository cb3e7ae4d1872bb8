/* Turns two compares of one value with constants into one test of a range. */
#include "opt/simplify.h"

/* low <= subject <= high. Unsigned 64-bit ranges are cut off at INT64_MAX. */
typedef struct Range {
    Value subject;
    int64_t low, high;
    bool is_signed;
} Range;

/* Where an ordering compare with a constant is `truth`. False if it is none, or that is never so.
 */
static bool range_of(const Graph *graph, Value compare, bool truth, Range *range)
{
    int64_t bound;
    if (!is_with_const(graph, compare, OP_ICMP, &bound) || op_at(graph, compare)->aux <= ICMP_NE)
        return false;
    unsigned predicate = op_at(graph, compare)->aux;
    if (!truth)
        predicate = tj_predicate_negated(OP_ICMP, predicate);
    Value subject = operand(graph, compare, 0);
    Type type = type_of(graph, subject);
    bool is_signed = predicate < ICMP_ULT;
    int64_t max = (int64_t)(tj_zero_extend(type, -1) >> (is_signed || type == TY_I64));
    int64_t min = is_signed ? -max - 1 : 0;
    if (!is_signed)
        bound = (int64_t)tj_zero_extend(type, bound);
    if (bound <= min || bound >= max)
        return false;
    *range = (Range){subject, min, max, is_signed};
    switch (is_signed ? predicate : predicate - ICMP_ULT + ICMP_SLT) {
    case ICMP_SLT: range->high = bound - 1; break;
    case ICMP_SLE: range->high = bound; break;
    case ICMP_SGT: range->low = bound + 1; break;
    default: range->low = bound; break;
    }
    return true;
}

Value tj_join_compares(Graph *graph, Opcode code, Value a, Value b)
{
    Range first;
    Range second;
    bool is_and = code == OP_AND;
    if (!range_of(graph, a, is_and, &first) || !range_of(graph, b, is_and, &second) ||
        first.subject != second.subject || first.is_signed != second.is_signed)
        return 0;
    /* Each range reaches one end of the type. Only opposite ends are of interest. */
    if (first.low > second.low) {
        Range lower = second;
        second = first;
        first = lower;
    }
    if (first.low == second.low || first.high >= second.high || second.low > first.high)
        return 0;
    Value offset = tj_put_constant(graph, OP_SUB, first.subject, second.low);
    int64_t span = (int64_t)((uint64_t)first.high - (uint64_t)second.low);
    return tj_put_compare(graph, is_and ? ICMP_ULE : ICMP_UGT, offset,
                          tj_graph_const(graph, type_of(graph, offset), span));
}
