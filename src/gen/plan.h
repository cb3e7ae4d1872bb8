/* Searches for the pinning of operands that gives the best inline template. */
#ifndef TJ_GEN_PLAN_H
#define TJ_GEN_PLAN_H

#include "gen/compile.h"

enum { MAX_PLANS = 8 };

typedef struct PlanSearch {
    const Subject *subject;
    int64_t numbers[2];
    Trial *trials[MAX_PLANS];
    unsigned num_trials, num_judged;
    Trial *best; /* its draft is finished, unless the subject has numbers */
    unsigned best_cost;
    const char *error; /* why there is no best */
} PlanSearch;

/* Both add to `queue` what they want compiled. Judge after each compilation, until the queue
 * stays empty. */
void tj_plan_start(const Compiler *compiler, PlanSearch *search, Buffer *queue);
void tj_plan_judge(const Compiler *compiler, PlanSearch *search, Buffer *queue);
void tj_plan_free(PlanSearch *search);

#endif
