/* The function through which compiled code shares the trips of a loop among threads. */
#ifndef TJ_RUNTIME_SHARE_H
#define TJ_RUNTIME_SHARE_H

#include <stdint.h>

#define SHARE_FUNCTION "__tjit_share"

/* *Work* is counted in simple instructions, of which a core does about 4,000 in a microsecond. */
enum {
    MIN_SHARED_WORK = 48000, /* less gains nothing from a second thread */
    MAX_WORK = 1 << 30,      /* of one trip: more makes no difference */
};

/* Does the trips from `first` up to `end`. */
typedef void (*RangeFunction)(void *frame, uint64_t first, uint64_t end);

/* Returns once each trip has been done, on one of at most `num_threads` threads. */
void tj_share(RangeFunction part, void *frame, uint64_t num_trips, uint64_t trip_work,
              int64_t num_threads);

#endif
