/* Counts the trips of a loop whose counter moves towards its bound by a constant step. */
#include "opt/vectorize/plan.h"

#include "ir/fold.h"

#include <stdlib.h>

enum { MAX_STEP = 1 << 20 };

static bool is_inclusive(IntPredicate predicate)
{
    return predicate == ICMP_SLE || predicate == ICMP_SGE || predicate == ICMP_ULE ||
           predicate == ICMP_UGE;
}

static bool holds_below(IntPredicate predicate)
{
    return predicate == ICMP_SLT || predicate == ICMP_SLE || predicate == ICMP_ULT ||
           predicate == ICMP_ULE;
}

static uint64_t count_known_trips(const Plan *plan)
{
    const ExitTest *test = &plan->test;
    int64_t start;
    int64_t bound;
    if (!is_const(plan->graph, test->counter.start, &start) ||
        !is_const(plan->graph, test->bound, &bound) ||
        !tj_compare_ints(test->predicate, start, bound))
        return 0;
    uint64_t ahead = (uint64_t)bound - (uint64_t)start;
    uint64_t distance = tj_zero_extend(type_of(plan->graph, test->bound),
                                       (int64_t)(plan->step > 0 ? ahead : 0 - ahead));
    return (distance - !is_inclusive(test->predicate)) / (uint64_t)llabs(plan->step) + 1 +
           (test->tested == test->counter.param);
}

bool tj_plan_trips(Plan *plan)
{
    const ExitTest *test = &plan->test;
    if (!tj_find_latch_test(plan->graph, &plan->streams.shape, &plan->test) ||
        !is_const(plan->graph, test->counter.step, &plan->step) || !plan->step ||
        plan->step > MAX_STEP || plan->step < -MAX_STEP || test->predicate == ICMP_EQ ||
        (test->predicate != ICMP_NE && holds_below(test->predicate) != (plan->step > 0)))
        return false;
    plan->known_trips = count_known_trips(plan);
    return true;
}

/* Otherwise the counter might jump over its bound, or wrap, and go on. */
bool tj_trips_are_exact(const Plan *plan)
{
    IntPredicate predicate = plan->test.predicate;
    if (llabs(plan->step) == 1 && !is_inclusive(predicate))
        return true;
    return predicate >= ICMP_SLT && predicate <= ICMP_SGE &&
           op_at(plan->graph, plan->test.counter.next)->aux & WRAP_NO_SIGNED;
}

Value tj_put_trips(const Plan *plan, Value *is_valid)
{
    Graph *graph = plan->graph;
    const ExitTest *test = &plan->test;
    Value start = test->counter.start;
    *is_valid = tj_put_compare(graph, test->predicate, start, test->bound);
    Value trips = plan->step > 0 ? tj_put_binary(graph, OP_SUB, test->bound, start)
                                 : tj_put_binary(graph, OP_SUB, start, test->bound);
    trips = tj_put_unary(graph, OP_ZEXT, TY_I64, trips);
    int64_t more = test->tested == test->counter.param;
    if (llabs(plan->step) == 1)
        return tj_put_constant(graph, OP_ADD, trips, more + is_inclusive(test->predicate));
    trips = tj_put_constant(graph, OP_SUB, trips, !is_inclusive(test->predicate));
    trips = tj_put_constant(graph, OP_UDIV, trips, llabs(plan->step));
    return tj_put_constant(graph, OP_ADD, trips, more + 1);
}

Value tj_put_counter_after(Graph *graph, const Counter *counter, Value trips)
{
    trips = tj_put_unary(graph, OP_TRUNC, type_of(graph, counter->start), trips);
    return tj_put_binary(graph, OP_ADD, counter->start,
                         tj_put_binary(graph, OP_MUL, trips, counter->step));
}
