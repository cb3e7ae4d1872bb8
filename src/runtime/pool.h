/* Threads that last from one job to the next, for kernels, parallel loops, OpenMP and `async`. Each
 * thread that gives jobs has a crew of its own, and one more for each job that it is itself in, so
 * that a number always means the same thread. A crew ends with the thread that it works for, or
 * when no module is left. */
#ifndef TJ_RUNTIME_POOL_H
#define TJ_RUNTIME_POOL_H

#include "runtime/worker.h"

typedef struct Crew Crew;

/* `size` counts the caller, and is lowered if threads cannot be started. A new thread has a stack
 * of `stack_bytes`, or for 0 the system's usual one. The result, even NULL, is for tj_pool_run. */
Crew *tj_pool_gather(int32_t *size, size_t stack_bytes);
/* Runs the job once for each number below `size`, with the caller as 0, and waits for them all. */
void tj_pool_run(Crew *crew, int32_t size, Job job, void *data);
/* The same, but a thread that has not begun when the caller is done never does. */
void tj_pool_offer(Crew *crew, int32_t size, Job job, void *data);
/* Has another thread run the job, with no data, and does not wait. False if there is none. */
bool tj_pool_send(Job job);

/* The size of a crew with which at most `most` threads would be at work on jobs. It is 1 for a
 * thread that is itself in one. */
int32_t tj_pool_spare(int32_t most);

/* Each module holds the pool. The last to let go ends its idle threads and waits for them, after
 * which this code may be unloaded. */
void tj_pool_hold(void);
void tj_pool_let_go(void);

/* Unlike a pthread_t, it is never given to a later thread. It is not 0. */
uint64_t tj_pool_thread_id(void);

/* For short changes to the process's lists. It is free in the child of a fork. */
void tj_pool_lock(void);
void tj_pool_unlock(void);

#endif
