/* Parallel regions: forms a team, gives each thread its place in it, and says what that is. */
#include "runtime/openmp.h"
#include "runtime/pool.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* MLIR passes a region's variables in one struct, and Clang passes each by itself. */
enum { FEW_SHARED = 4, MAX_SHARED = 256 };

typedef struct Region {
    Team team;
    void (*body)(void);
    void **shared;
    int32_t num_shared;
} Region;

/* A team of one, which needs no call to stay in. */
typedef struct Solo {
    Member member;
    Team team;
} Solo;

/* The entry points take no context, so each thread knows its own place. */
static _Thread_local Member *current;

static void take_place(Member *member, Team *team, int32_t number, const Settings *inherited)
{
    *member = (Member){.team = team, .number = number, .implicit_task = *inherited};
    member->settings = &member->implicit_task;
    member->settings->is_final = false;
    const int32_t *listed = tj_openmp_environment()->num_threads;
    if (team->level < MAX_LISTED_LEVELS && listed[team->level])
        member->settings->num_threads = listed[team->level];
    current = member;
}

Member *tj_openmp_self(void)
{
    static _Thread_local Solo initial;
    static _Thread_local _Atomic int32_t num_workers;
    if (!current) {
        initial.team = (Team){.size = 1, .num_workers = &num_workers};
        take_place(&initial.member, &initial.team, 0, &tj_openmp_environment()->settings);
    }
    return current;
}

/* The interface has no way to fail, so the program faults as it would after its own malloc. */
void *tj_openmp_allocate(size_t size_bytes)
{
    void *memory;
    if (posix_memalign(&memory, 64, size_bytes) != 0)
        __builtin_trap();
    return memset(memory, 0, size_bytes);
}

int32_t tj_openmp_nothing(void)
{
    return 0;
}

static Team team_within(Member *parent, int32_t size)
{
    return (Team){.parent = parent,
                  .size = size,
                  .level = parent->team->level + 1,
                  .active_level = parent->team->active_level + (size > 1),
                  .num_workers = parent->team->num_workers,
                  .lock = PTHREAD_MUTEX_INITIALIZER,
                  .turn_changed = PTHREAD_COND_INITIALIZER};
}

#define NEXT_4(a) (a)[0], (a)[1], (a)[2], (a)[3]
#define NEXT_16(a) NEXT_4(a), NEXT_4((a) + 4), NEXT_4((a) + 8), NEXT_4((a) + 12)
#define NEXT_64(a) NEXT_16(a), NEXT_16((a) + 16), NEXT_16((a) + 32), NEXT_16((a) + 48)
#define NEXT_256(a) NEXT_64(a), NEXT_64((a) + 64), NEXT_64((a) + 128), NEXT_64((a) + 192)

/* On every target, pointers go the same way to a variadic function as to any other, and a function
 * ignores arguments beyond its own. */
static void call_body(const Region *region, int32_t number)
{
    void (*body)(int32_t *, int32_t *, ...) = (void (*)(int32_t *, int32_t *, ...))region->body;
    void **shared = region->shared;
    if (region->num_shared <= FEW_SHARED)
        body(&number, &number, NEXT_4(shared));
    else
        body(&number, &number, NEXT_256(shared));
}

static void run_member(void *handle, int32_t number)
{
    Region *region = handle;
    Member *outer = current;
    Member member;
    take_place(&member, &region->team, number, region->team.parent->settings);
    call_body(region, number);
    current = outer;
}

/* Counts the new team's workers as busy. The rule is that of section 10.1.1. */
static int32_t claim_threads(Member *parent)
{
    int32_t wanted = parent->next_size > 0 ? parent->next_size : parent->settings->num_threads;
    parent->next_size = 0;
    if (parent->team->active_level >= parent->settings->max_active_levels)
        return 1;
    int32_t busy = *parent->team->num_workers;
    int32_t size;
    do {
        int32_t available = tj_openmp_environment()->thread_limit - busy;
        size = wanted < available ? wanted : available;
    } while (!atomic_compare_exchange_weak(parent->team->num_workers, &busy, busy + size - 1));
    return size;
}

static void run_region(Region *region)
{
    Member *parent = tj_openmp_self();
    int32_t claimed = claim_threads(parent);
    int32_t size = claimed;
    Crew *crew = tj_pool_gather(&size, tj_openmp_environment()->stack_bytes);
    region->team = team_within(parent, size);
    pthread_barrier_init(&region->team.barrier, NULL, (unsigned)size);
    tj_pool_run(crew, size, run_member, region);
    pthread_barrier_destroy(&region->team.barrier);
    free(region->team.progress);
    *parent->team->num_workers -= claimed - 1;
}

static void fork_call(Location *at, int32_t num_shared, void (*body)(void), ...)
{
    (void)at;
    if (num_shared > MAX_SHARED) {
        fputs("error: a parallel region shares more than 256 variables; load libomp.so as a "
              "library of the program\n",
              stderr);
        __builtin_trap();
    }
    void *shared[MAX_SHARED] = {0};
    va_list arguments;
    va_start(arguments, body);
    for (int32_t i = 0; i < num_shared; i++)
        shared[i] = va_arg(arguments, void *);
    va_end(arguments);
    run_region(&(Region){.body = body, .shared = shared, .num_shared = num_shared});
}

static void fork_call_if(Location *at, int32_t num_shared, void (*body)(void), int32_t condition,
                         void *shared)
{
    if (!condition)
        tj_openmp_self()->next_size = 1;
    fork_call(at, num_shared != 0, body, shared);
}

static void push_threads(Location *at, int32_t id, int32_t size)
{
    (void)at, (void)id;
    tj_openmp_self()->next_size = size;
}

static void enter_solo_region(void)
{
    Member *parent = tj_openmp_self();
    parent->next_size = 0;
    Solo *solo = tj_openmp_allocate(sizeof *solo);
    solo->team = team_within(parent, 1);
    take_place(&solo->member, &solo->team, 0, parent->settings);
}

static void leave_solo_region(void)
{
    Solo *solo = (Solo *)current;
    current = solo->team.parent;
    free(solo);
}

static int32_t thread_number(void)
{
    return tj_openmp_self()->number;
}

static int32_t team_size(void)
{
    return tj_openmp_self()->team->size;
}

static int32_t level(void)
{
    return tj_openmp_self()->team->level;
}

static int32_t active_level(void)
{
    return tj_openmp_self()->team->active_level;
}

static int32_t in_parallel(void)
{
    return active_level() > 0;
}

static const Member *ancestor(int32_t at_level)
{
    const Member *member = tj_openmp_self();
    while (member && member->team->level != at_level)
        member = member->team->parent;
    return member;
}

static int32_t ancestor_number(int32_t at_level)
{
    const Member *member = ancestor(at_level);
    return member ? member->number : -1;
}

static int32_t ancestor_team_size(int32_t at_level)
{
    const Member *member = ancestor(at_level);
    return member ? member->team->size : -1;
}

const SupportSymbol tj_support_openmp_team[] = {
    KMPC("global_thread_num", thread_number),
    KMPC("push_num_threads", push_threads),
    KMPC("push_proc_bind", tj_openmp_nothing), /* as OpenMP asks when threads are not bound */
    KMPC("fork_call", fork_call),
    KMPC("fork_call_if", fork_call_if),
    KMPC("serialized_parallel", enter_solo_region),
    KMPC("end_serialized_parallel", leave_solo_region),
    OMP("get_thread_num", thread_number),
    OMP("get_num_threads", team_size),
    OMP("get_level", level),
    OMP("get_active_level", active_level),
    OMP("in_parallel", in_parallel),
    OMP("get_ancestor_thread_num", ancestor_number),
    OMP("get_team_size", ancestor_team_size),
    {0},
};
