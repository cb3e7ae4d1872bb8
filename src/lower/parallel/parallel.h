/* Loops whose trips may run on several threads. Each is lowered as any counted loop, and *marked*.
 * Once the module has been read, and so every callee is known:
 *
 *     survey.c    finds whether a marked loop has an effect whose order could be seen
 *     work.c      estimates the work of a trip
 *     outline.c   copies the loop to a function, a *part*, that does a range of its trips
 *     dispatch.c  has the runtime share those out, if there is work enough; else the loop itself
 * runs
 *
 * With one thread nothing is marked. */
#ifndef TJ_LOWER_PARALLEL_PARALLEL_H
#define TJ_LOWER_PARALLEL_PARALLEL_H

#include "lower/flow.h"
#include "runtime/share.h"

static inline bool tj_has_threads(const Lowerer *l)
{
    return l->options->num_threads > 1;
}

/* Around the body of a program's loop that carries nothing. The first takes one that has just
 * begun, and its result, even 0, is for the second. */
uint32_t tj_begin_parallel(Lowerer *l, const CountedLoop *loop);
void tj_end_parallel(Lowerer *l, uint32_t number);
/* Whether an op of the function being read lies in such a body, so each thread needs its own. */
bool tj_is_in_parallel(const Lowerer *l, Value op);

/* For a loop over a kernel's chunks that has just begun. With no work it keeps its order. */
void tj_mark_chunks(Lowerer *l, const CountedLoop *loop, Value trip_work);
/* The kernels that are called by the ops from `first` on do so much together. */
void tj_note_kernel_work(Lowerer *l, Value first, double work);
/* Of two I64s, each taken as unsigned; at most MAX_WORK. */
Value tj_work_product(Lowerer *l, Value a, Value b);

bool tj_share_loops(Lowerer *l); /* at the end of a module whose Lowerer.sharing is set */

#endif
