/* How the threads of a team wait for one another, and keep out of one another's way. */
#include "runtime/openmp.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

static Team *team(void)
{
    return tj_openmp_self()->team;
}

static void barrier(void)
{
    if (team()->size > 1)
        pthread_barrier_wait(&team()->barrier);
}

static void fence(void)
{
    atomic_thread_fence(memory_order_seq_cst);
}

static int32_t is_masked(Location *at, int32_t id, int32_t filter)
{
    (void)at, (void)id;
    return tj_openmp_self()->number == filter;
}

static int32_t is_primary(void)
{
    return tj_openmp_self()->number == 0;
}

static int32_t is_first_to_arrive(void)
{
    uint64_t before = tj_openmp_self()->num_singles++;
    return atomic_compare_exchange_strong(&team()->num_singles, &before, before + 1);
}

static void copy_private(Location *at, int32_t id, size_t size_bytes, void *data,
                         void (*copy)(void *to, void *from), int32_t is_source)
{
    (void)at, (void)id, (void)size_bytes;
    if (is_source)
        team()->copy_source = data;
    barrier();
    if (!is_source)
        copy(data, team()->copy_source);
    barrier();
}

/* 1 tells the caller to combine its own values with plain loads and stores. */
static int32_t begin_reduction(void)
{
    if (team()->size > 1)
        pthread_mutex_lock(&team()->lock);
    return 1;
}

static void end_reduction(void)
{
    if (team()->size > 1)
        pthread_mutex_unlock(&team()->lock);
}

static void end_reduction_and_wait(void)
{
    end_reduction();
    barrier();
}

/* It lies in an omp_lock_t, or in the zeroed memory that names a critical section. */
typedef _Atomic int32_t Lock;

static void unset_lock(Lock *lock)
{
    atomic_store_explicit(lock, 0, memory_order_release);
}

static int32_t test_lock(Lock *lock)
{
    return !atomic_exchange_explicit(lock, 1, memory_order_acquire);
}

static void set_lock(Lock *lock)
{
    while (!test_lock(lock))
        sched_yield();
}

static void enter_critical(Location *at, int32_t id, Lock *lock)
{
    (void)at, (void)id;
    set_lock(lock);
}

static void leave_critical(Location *at, int32_t id, Lock *lock)
{
    (void)at, (void)id;
    unset_lock(lock);
}

/* An omp_nest_lock_t has room only for its address. It belongs to a task, not to a thread. */
typedef struct NestLock {
    Lock lock;
    int32_t depth;
    const Settings *_Atomic owner;
} NestLock;

static void init_nest_lock(NestLock **handle)
{
    *handle = tj_openmp_allocate(sizeof **handle);
}

static void destroy_nest_lock(NestLock **handle)
{
    free(*handle);
}

static int32_t test_nest_lock(NestLock **handle)
{
    NestLock *nest = *handle;
    const Settings *task = tj_openmp_self()->settings;
    if (nest->owner != task && !test_lock(&nest->lock))
        return 0;
    nest->owner = task;
    return ++nest->depth;
}

static void set_nest_lock(NestLock **handle)
{
    while (!test_nest_lock(handle))
        sched_yield();
}

static void unset_nest_lock(NestLock **handle)
{
    NestLock *nest = *handle;
    if (--nest->depth)
        return;
    nest->owner = NULL;
    unset_lock(&nest->lock);
}

const SupportSymbol tj_support_openmp_sync[] = {
    KMPC("barrier", barrier),
    KMPC("flush", fence),
    KMPC("master", is_primary),
    KMPC("end_master", tj_openmp_nothing),
    KMPC("masked", is_masked),
    KMPC("end_masked", tj_openmp_nothing),
    KMPC("single", is_first_to_arrive),
    KMPC("end_single", tj_openmp_nothing),
    KMPC("copyprivate", copy_private),
    KMPC("reduce", begin_reduction),
    KMPC("reduce_nowait", begin_reduction),
    KMPC("end_reduce", end_reduction_and_wait),
    KMPC("end_reduce_nowait", end_reduction),
    KMPC("critical", enter_critical),
    KMPC("critical_with_hint", enter_critical),
    KMPC("end_critical", leave_critical),
    OMP("init_lock", unset_lock),
    OMP("init_lock_with_hint", unset_lock),
    OMP("destroy_lock", tj_openmp_nothing),
    OMP("set_lock", set_lock),
    OMP("test_lock", test_lock),
    OMP("unset_lock", unset_lock),
    OMP("init_nest_lock", init_nest_lock),
    OMP("init_nest_lock_with_hint", init_nest_lock),
    OMP("destroy_nest_lock", destroy_nest_lock),
    OMP("set_nest_lock", set_nest_lock),
    OMP("test_nest_lock", test_nest_lock),
    OMP("unset_nest_lock", unset_nest_lock),
    {0},
};
