/* The part of LLVM's OpenMP runtime that the `omp` dialect calls on a CPU, for when no libomp is
 * named. A parallel region has real threads. Where OpenMP leaves a choice it takes the simplest:
 * chunks go round in turn, the first thread runs `single` and ordered loops, a task runs at once,
 * and a nested region has one thread. The signatures are from openmp/runtime/src/kmp.h. */
#include "support/support.h"

#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

enum { MAX_THREADS = 256, MAX_SHARED = 32 };

/* From `enum sched_type`. */
enum { STATIC_CHUNKED = 33, FIRST_ORDERED = 65, LAST_ORDERED = 71, WITHOUT_MODIFIERS = 0xffff };

typedef struct Location Location;

typedef struct Team {
    void (*body)(void);
    void *shared[MAX_SHARED];
    int32_t size;
    pthread_mutex_t lock; /* held while the team is formed, and for a reduction */
    pthread_barrier_t barrier;
    void *copy_source;
} Team;

/* Iterations `lower + k * step`, for k below `count`. Wrapping makes every width work alike. */
typedef struct Loop {
    uint64_t lower, step, count;
    uint64_t next, chunk, skip; /* this thread's share */
} Loop;

typedef struct Member {
    Team *team;
    int32_t number;
    pthread_t thread;
    Loop loop;
} Member;

/* The entry points take no context, so each thread knows its own place. */
static _Thread_local Member *current;
static _Thread_local Member alone;
static _Thread_local int32_t default_size, next_size;

static Member *self(void)
{
    return current ? current : &alone;
}

static int32_t thread_number(void)
{
    return self()->number;
}

static int32_t team_size(void)
{
    return self()->team ? self()->team->size : 1;
}

static int32_t in_parallel(void)
{
    return team_size() > 1;
}

static int32_t is_first_thread(void)
{
    return thread_number() == 0;
}

static int32_t is_masked(Location *at, int32_t id, int32_t filter)
{
    (void)at, (void)id;
    return thread_number() == filter;
}

static int32_t nothing(void)
{
    return 0;
}

static int32_t max_threads(void)
{
    const char *setting = getenv("OMP_NUM_THREADS");
    int64_t size = default_size > 0 ? default_size : setting ? strtol(setting, NULL, 10) : 0;
    size = size > 0 ? size : tj_support_num_cpus();
    return size < MAX_THREADS ? (int32_t)size : MAX_THREADS;
}

static void set_threads(int32_t size)
{
    default_size = size;
}

static void push_threads(Location *at, int32_t id, int32_t size)
{
    (void)at, (void)id;
    next_size = size < MAX_THREADS ? size : MAX_THREADS;
}

#define EIGHT_POINTERS void *, void *, void *, void *, void *, void *, void *, void *
#define EIGHT_OF(a) (a)[0], (a)[1], (a)[2], (a)[3], (a)[4], (a)[5], (a)[6], (a)[7]

/* On both targets a function ignores arguments beyond its own. */
typedef void (*Body)(int32_t *, int32_t *, EIGHT_POINTERS, EIGHT_POINTERS, EIGHT_POINTERS,
                     EIGHT_POINTERS);

static void *run_member(void *handle)
{
    Member *outer = current;
    current = handle;
    Team *team = current->team;
    pthread_mutex_lock(&team->lock);
    pthread_mutex_unlock(&team->lock);
    int32_t number = current->number;
    void **shared = team->shared;
    ((Body)team->body)(&number, &number, EIGHT_OF(shared), EIGHT_OF(shared + 8),
                       EIGHT_OF(shared + 16), EIGHT_OF(shared + 24));
    current = outer;
    return NULL;
}

/* The team has as many threads as could be started. */
static void run_team(Team *team)
{
    int32_t wanted = in_parallel() ? 1 : next_size > 0 ? next_size : max_threads();
    next_size = 0;
    Member members[wanted];
    pthread_mutex_init(&team->lock, NULL);
    pthread_mutex_lock(&team->lock);
    for (team->size = 0; team->size < wanted; team->size++) {
        Member *member = &members[team->size];
        *member = (Member){.team = team, .number = team->size};
        if (team->size && pthread_create(&member->thread, NULL, run_member, member) != 0)
            break;
    }
    pthread_barrier_init(&team->barrier, NULL, (unsigned)team->size);
    pthread_mutex_unlock(&team->lock);
    run_member(&members[0]);
    for (int32_t i = 1; i < team->size; i++)
        pthread_join(members[i].thread, NULL);
    pthread_barrier_destroy(&team->barrier);
}

static void fork_call(Location *at, int32_t num_shared, void (*body)(void), ...)
{
    (void)at;
    if (num_shared > MAX_SHARED)
        __builtin_trap();
    Team team = {.body = body};
    va_list arguments;
    va_start(arguments, body);
    for (int32_t i = 0; i < num_shared; i++)
        team.shared[i] = va_arg(arguments, void *);
    va_end(arguments);
    run_team(&team);
}

static void fork_call_if(Location *at, int32_t num_shared, void (*body)(void), int32_t condition,
                         void *shared)
{
    if (!condition)
        next_size = 1;
    fork_call(at, num_shared != 0, body, shared);
}

static void barrier(void)
{
    if (in_parallel())
        pthread_barrier_wait(&self()->team->barrier);
}

static void fence(void)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

static void enter_critical(Location *at, int32_t id, int32_t *lock)
{
    (void)at, (void)id;
    while (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE))
        sched_yield();
}

static void leave_critical(Location *at, int32_t id, int32_t *lock)
{
    (void)at, (void)id;
    __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
}

/* 1 tells the caller to combine its own values with plain loads and stores. */
static int32_t begin_reduction(void)
{
    if (in_parallel())
        pthread_mutex_lock(&self()->team->lock);
    return 1;
}

static void end_reduction(void)
{
    if (in_parallel())
        pthread_mutex_unlock(&self()->team->lock);
}

static void end_reduction_and_wait(void)
{
    end_reduction();
    barrier();
}

static void copy_private(Location *at, int32_t id, size_t size_bytes, void *data,
                         void (*copy)(void *to, void *from), int32_t is_source)
{
    (void)at, (void)id, (void)size_bytes;
    if (!in_parallel())
        return;
    if (is_source)
        self()->team->copy_source = data;
    barrier();
    if (!is_source)
        copy(data, self()->team->copy_source);
    barrier();
}

/* `upper` is included. With no chunk size, each thread gets one block. */
static Loop share_loop(int32_t schedule, __int128 lower, __int128 upper, int64_t step,
                       int64_t chunk)
{
    __int128 span = step > 0 ? upper - lower : lower - upper;
    Loop loop = {.lower = (uint64_t)lower, .step = (uint64_t)step};
    loop.count = span < 0 ? 0 : (uint64_t)span / (step > 0 ? loop.step : 0 - loop.step) + 1;
    uint64_t size = (uint64_t)team_size();
    uint64_t number = (uint64_t)thread_number();
    schedule &= WITHOUT_MODIFIERS;
    if (schedule >= FIRST_ORDERED && schedule <= LAST_ORDERED) {
        loop.next = number ? loop.count : 0;
        loop.chunk = loop.skip = loop.count;
    } else if (chunk > 0) {
        loop.chunk = (uint64_t)chunk;
        loop.next = number * loop.chunk;
        loop.skip = size * loop.chunk;
    } else {
        uint64_t extra = loop.count % size;
        loop.chunk = loop.count / size + (number < extra);
        loop.next = loop.count / size * number + (number < extra ? number : extra);
        loop.skip = loop.count;
    }
    return loop;
}

static int32_t has_last_iteration(const Loop *loop)
{
    return loop->next < loop->count && (loop->count - 1 - loop->next) % loop->skip < loop->chunk;
}

#define LOOP_FUNCTIONS(width, Index, Step)                                                         \
    static void static_init_##width(Location *at, int32_t id, int32_t schedule, int32_t *is_last,  \
                                    Index(*lower), Index(*upper), Step(*stride), Step step,        \
                                    Step chunk)                                                    \
    {                                                                                              \
        (void)at, (void)id;                                                                        \
        bool is_chunked = (schedule & WITHOUT_MODIFIERS) == STATIC_CHUNKED;                        \
        Loop loop = share_loop(0, *lower, *upper, step, !is_chunked ? 0 : chunk < 1 ? 1 : chunk);  \
        *is_last = has_last_iteration(&loop);                                                      \
        *stride = (Step)(loop.skip * loop.step);                                                   \
        if (!loop.count)                                                                           \
            return;                                                                                \
        *lower = (Index)(loop.lower + loop.next * loop.step);                                      \
        *upper = (Index)(loop.lower + (loop.next + loop.chunk - 1) * loop.step);                   \
    }                                                                                              \
    static void dispatch_init_##width(Location *at, int32_t id, int32_t schedule, Index lower,     \
                                      Index upper, Step step, Step chunk)                          \
    {                                                                                              \
        (void)at, (void)id;                                                                        \
        self()->loop = share_loop(schedule, lower, upper, step, chunk);                            \
    }                                                                                              \
    static int32_t dispatch_next_##width(Location *at, int32_t id, int32_t *is_last,               \
                                         Index(*lower), Index(*upper), Step(*step))                \
    {                                                                                              \
        (void)at, (void)id;                                                                        \
        Loop *loop = &self()->loop;                                                                \
        if (loop->next >= loop->count)                                                             \
            return 0;                                                                              \
        uint64_t left = loop->count - loop->next;                                                  \
        uint64_t taken = left < loop->chunk ? left : loop->chunk;                                  \
        *is_last = taken == left;                                                                  \
        *lower = (Index)(loop->lower + loop->next * loop->step);                                   \
        *upper = (Index)(loop->lower + (loop->next + taken - 1) * loop->step);                     \
        *step = (Step)loop->step;                                                                  \
        loop->next += loop->skip < left ? loop->skip : left;                                       \
        return 1;                                                                                  \
    }

LOOP_FUNCTIONS(4, int32_t, int32_t)
LOOP_FUNCTIONS(4u, uint32_t, int32_t)
LOOP_FUNCTIONS(8, int64_t, int64_t)
LOOP_FUNCTIONS(8u, uint64_t, int64_t)

/* The start of kmp_task_t. */
typedef struct Task {
    void *shared;
    int32_t (*run)(int32_t id, struct Task *task);
} Task;

static Task *create_task(Location *at, int32_t id, int32_t flags, size_t task_bytes,
                         size_t shared_bytes, int32_t (*run)(int32_t, Task *))
{
    (void)at, (void)id, (void)flags;
    task_bytes = (task_bytes + 15) & ~(size_t)15;
    Task *task = calloc(1, task_bytes + shared_bytes);
    if (!task)
        __builtin_trap();
    *task = (Task){(char *)task + task_bytes, run};
    return task;
}

static void free_task(Location *at, int32_t id, Task *task)
{
    (void)at, (void)id;
    free(task);
}

/* Every earlier task has finished, so its dependences are met. */
static int32_t run_task(Location *at, int32_t id, Task *task)
{
    task->run(id, task);
    free_task(at, id, task);
    return 0;
}

static double wall_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#define KMPC(name, function) TJ_SUPPORT("__kmpc_" name, function)
#define LOOP_ROWS(width)                                                                           \
    KMPC("for_static_init_" #width, static_init_##width),                                          \
        KMPC("dispatch_init_" #width, dispatch_init_##width),                                      \
        KMPC("dispatch_next_" #width, dispatch_next_##width),                                      \
        KMPC("dispatch_fini_" #width, nothing)

const SupportSymbol tj_support_openmp[] = {
    KMPC("global_thread_num", thread_number),
    KMPC("push_num_threads", push_threads),
    KMPC("push_proc_bind", nothing),
    KMPC("fork_call", fork_call),
    KMPC("fork_call_if", fork_call_if),
    KMPC("barrier", barrier),
    KMPC("flush", fence),
    KMPC("master", is_first_thread),
    KMPC("end_master", nothing),
    KMPC("masked", is_masked),
    KMPC("end_masked", nothing),
    KMPC("single", is_first_thread),
    KMPC("end_single", nothing),
    KMPC("copyprivate", copy_private),
    KMPC("critical", enter_critical),
    KMPC("critical_with_hint", enter_critical),
    KMPC("end_critical", leave_critical),
    KMPC("ordered", nothing),
    KMPC("end_ordered", nothing),
    KMPC("reduce", begin_reduction),
    KMPC("reduce_nowait", begin_reduction),
    KMPC("end_reduce", end_reduction_and_wait),
    KMPC("end_reduce_nowait", end_reduction),
    LOOP_ROWS(4),
    LOOP_ROWS(4u),
    LOOP_ROWS(8),
    LOOP_ROWS(8u),
    KMPC("for_static_fini", nothing),
    KMPC("dispatch_deinit", nothing),
    KMPC("omp_task_alloc", create_task),
    KMPC("omp_task", run_task),
    KMPC("omp_task_with_deps", run_task),
    KMPC("omp_task_begin_if0", nothing),
    KMPC("omp_task_complete_if0", free_task),
    KMPC("omp_wait_deps", nothing),
    KMPC("omp_taskwait", nothing),
    KMPC("omp_taskyield", nothing),
    KMPC("taskgroup", nothing),
    KMPC("end_taskgroup", nothing),
    TJ_SUPPORT("omp_get_thread_num", thread_number),
    TJ_SUPPORT("omp_get_num_threads", team_size),
    TJ_SUPPORT("omp_get_max_threads", max_threads),
    TJ_SUPPORT("omp_set_num_threads", set_threads),
    TJ_SUPPORT("omp_get_num_procs", tj_support_num_cpus),
    TJ_SUPPORT("omp_in_parallel", in_parallel),
    TJ_SUPPORT("omp_get_wtime", wall_time),
    {0},
};
