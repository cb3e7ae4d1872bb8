/* One thread of the pool, and how a job is handed to it. Only one other thread, its *leader*, may
 * use a worker at a time. */
#ifndef TJ_RUNTIME_WORKER_H
#define TJ_RUNTIME_WORKER_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

enum { CACHE_LINE_BYTES = 64 };

typedef void (*Job)(void *data, int32_t number);

typedef struct Worker {
    _Alignas(CACHE_LINE_BYTES) _Atomic uint32_t state;
    _Atomic uint32_t worker_sleeps, leader_sleeps; /* futexes */
    int32_t number;
    Job job; /* NULL ends the thread */
    void *data;
    struct Worker *next;
    pthread_t thread;
} Worker;

/* NULL if there can be no more. Its stack has `stack_bytes`, or for 0 the system's usual size. */
Worker *tj_worker_start(int32_t number, size_t stack_bytes);
/* Waits for the thread, which runs the program's destructors. The caller frees the record. */
void tj_worker_end(Worker *worker);

bool tj_is_worker(void); /* the calling thread */

/* The worker must be idle, as it is after either of the next two. */
void tj_worker_offer(Worker *worker, Job job, void *data);
/* Returns once it has done the job. */
void tj_worker_wait(Worker *worker);
/* The same if it has begun the job, which otherwise it never will. */
void tj_worker_withdraw(Worker *worker);

#endif
