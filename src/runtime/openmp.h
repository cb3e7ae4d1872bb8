/* The part of LLVM's OpenMP runtime that the `omp` dialect and Clang call on a CPU, for when no
 * libomp is named. The meaning is that of OpenMP 5.2, and the signatures are libomp's. What is not
 * here stays an unresolved symbol, and so is refused. */
#ifndef TJ_RUNTIME_OPENMP_H
#define TJ_RUNTIME_OPENMP_H

#include "runtime/support.h"

#include <pthread.h>
#include <stdbool.h>

#define KMPC(name, function) TJ_SUPPORT("__kmpc_" name, function)
#define OMP(name, function) TJ_SUPPORT("omp_" name, function)

/* Most entry points start with a source location and a thread's id. Neither is needed. */
typedef struct Location Location;

/* As omp_sched_t numbers them. */
typedef enum ScheduleKind {
    SCHEDULE_STATIC = 1,
    SCHEDULE_DYNAMIC,
    SCHEDULE_GUIDED,
    SCHEDULE_AUTO,
} ScheduleKind;

typedef struct Schedule {
    ScheduleKind kind;
    bool is_monotonic; /* only to be read back: every schedule here is */
    int64_t chunk;     /* 0 if none was given */
} Schedule;

/* The internal control variables of which each task has a copy. */
typedef struct Settings {
    int32_t num_threads, max_active_levels;
    bool is_dynamic, is_final;
    Schedule schedule;
} Settings;

enum { MAX_LISTED_LEVELS = 64 };

/* What the OMP_ variables said when the process first used OpenMP. */
typedef struct Environment {
    Settings settings;
    int32_t num_threads[MAX_LISTED_LEVELS]; /* for the tasks at each level, or 0 */
    int32_t thread_limit;
    size_t stack_bytes;
} Environment;

/* What the threads of a team share of one loop. Those of a team are linked in order, since after
 * `nowait` one thread may be any number of loops ahead of another. */
typedef struct Progress {
    struct Progress *next;
    int32_t num_passed;         /* threads that have gone on to the next */
    _Atomic uint64_t num_dealt; /* iterations */
    _Atomic uint64_t turn;      /* the iteration whose ordered region may run */
} Progress;

/* Iterations `lower + k * step`, for k below `count`. Wrapping makes every width work alike. */
typedef struct SharedLoop {
    uint64_t lower, step, count;
    ScheduleKind kind;
    uint64_t chunk;
    uint64_t next, skip; /* this thread's share, if the schedule is static */
    bool is_ordered;
    uint64_t current; /* the iteration that this thread is in, if it is ordered */
} SharedLoop;

typedef struct Team {
    struct Member *parent; /* that started the region; NULL outside any */
    int32_t size, level, active_level;
    _Atomic int32_t *num_workers; /* at work for the thread that started the outermost region */
    /* A team of one uses none of the rest. */
    pthread_mutex_t lock;
    pthread_cond_t turn_changed;
    pthread_barrier_t barrier;
    Progress *progress; /* the oldest that a thread may still use */
    _Atomic uint64_t num_singles;
    void *copy_source;
} Team;

/* A thread's place in a team. */
typedef struct Member {
    Team *team;
    int32_t number;
    int32_t next_size;  /* from a num_threads clause, or 0 */
    Settings *settings; /* of the task that it is running; the address stands for that task */
    Settings implicit_task;
    uint64_t num_singles;
    SharedLoop loop;
    Progress *progress;
} Member;

/* The calling thread's, in the innermost region. */
Member *tj_openmp_self(void);
const Environment *tj_openmp_environment(void);
/* Zeroed, and aligned for any vector. */
void *tj_openmp_allocate(size_t size_bytes);
/* For an entry point that has nothing to do, whatever its signature. It returns 0. */
int32_t tj_openmp_nothing(void);

#endif
