/* Relates the loops of two nodes through a buffer that both reach. */
#ifndef TJ_LOWER_PLAN_SPACES_H
#define TJ_LOWER_PLAN_SPACES_H

#include "lower/plan/plan.h"

/* Loops, and how each moves through that buffer. */
typedef struct Space {
    uint32_t num_loops;
    const Value *trips, *strides;
} Space;

static inline Space tj_space_of(const Structured *s, uint32_t operand)
{
    return (Space){s->num_loops, s->trips, s->operands[operand].strides};
}

bool tj_same_strides(const Plan *p, Space a, const Value *strides);
/* No two points reach one element. */
bool tj_is_one_to_one(const Plan *p, Space space);
/* Some loop does not move, and the others are one to one. */
bool tj_is_reduction(const Plan *p, Space space);
/* Whether `a` has as many points as `b`, which must be known. With `only_moving`, a loop that does
 * not move through the buffer does not count. */
bool tj_same_count(const Plan *p, Space a, Space b, bool only_moving);
/* Whether an output writes every element that `earlier`, which has one output, wrote. */
bool tj_covers(const Plan *p, const Structured *s, uint32_t output, const Structured *earlier);

/* Gives accesses over the loops of `from`, which is one to one, strides over those of `to`: each
 * point of `to` becomes the point of `from` that has the same element. False, having changed
 * nothing, if strides cannot say that. */
bool tj_translate(const Plan *p, Space from, Space to, Access *accesses, uint32_t count);

#endif
