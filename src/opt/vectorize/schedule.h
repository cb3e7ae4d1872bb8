/* The stages that stand before a scalar loop, each narrower than the last. */
#ifndef TJ_OPT_VECTORIZE_SCHEDULE_H
#define TJ_OPT_VECTORIZE_SCHEDULE_H

#include "opt/vectorize/stage.h"

enum { MAX_STAGES = 4 };

typedef struct Schedule {
    StageShape stages[MAX_STAGES];
    unsigned count;       /* 0 if no two trips can run together */
    unsigned least_trips; /* for which any stage runs */
} Schedule;

Schedule tj_schedule(const Plan *plan);
/* Whether a stage that has been built is faster than the scalar loop. */
bool tj_stage_pays(const Stage *stage);

#endif
