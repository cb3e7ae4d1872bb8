/* Counts for a profiled module. Each thread has its own counters, and a stack of the sites that it
 * is in. The ticks between two probes, less what a probe costs, go to the innermost of those. */
#include "runtime/profile.h"

#include "runtime/support.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

typedef struct Counters {
    uint64_t calls, trips, total_ticks, own_ticks;
    uint64_t num_active; /* only the outermost of a recursion adds to the total */
    uint64_t entered_at;
} Counters;

typedef struct ThreadProfile {
    struct ThreadProfile *next;
    pthread_t owner;
    uint64_t last_ticks, probe_ticks;
    uint64_t clock; /* the sum of its own ticks */
    uint64_t debt;  /* what probes have cost, and no interval has yet paid */
    uint32_t *stack;
    size_t depth, capacity;
    Counters counters[]; /* by site */
} ThreadProfile;

static uint64_t *enter(Profile *profile, uint64_t site, uint64_t ticks);
static void leave(Profile *profile, uint64_t site, uint64_t ticks);

/* Times empty visits to the first site, and keeps the round that was least disturbed. */
static void calibrate(Profile *profile, ThreadProfile *thread)
{
    enum { NUM_ROUNDS = 16, NUM_VISITS = 32 };
    uint64_t *(*volatile call_enter)(Profile *, uint64_t, uint64_t) = enter;
    void (*volatile call_leave)(Profile *, uint64_t, uint64_t) = leave;
    uint64_t least = UINT64_MAX;
    for (int round = 0; round < NUM_ROUNDS; round++) {
        uint64_t start = profile->read_ticks();
        for (int i = 0; i < NUM_VISITS; i++) {
            call_enter(profile, 0, profile->read_ticks());
            call_leave(profile, 0, profile->read_ticks());
        }
        uint64_t ticks = profile->read_ticks() - start;
        least = ticks < least ? ticks : least;
    }
    thread->probe_ticks = least / (2 * NUM_VISITS);
    thread->counters[0] = (Counters){0};
}

static ThreadProfile *find_thread(Profile *profile)
{
    ThreadProfile *thread = __atomic_load_n(&profile->threads, __ATOMIC_ACQUIRE);
    while (thread && !pthread_equal(thread->owner, pthread_self()))
        thread = thread->next;
    return thread;
}

__attribute__((cold, noinline)) static ThreadProfile *add_thread(Profile *profile)
{
    ThreadProfile *thread = calloc(1, sizeof *thread + profile->num_sites * sizeof(Counters));
    if (!thread)
        return NULL;
    thread->owner = pthread_self();
    while (!__atomic_compare_exchange_n(&profile->threads, &thread->next, thread, true,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
    }
    calibrate(profile, thread);
    return thread;
}

__attribute__((cold, noinline)) static bool grow_stack(ThreadProfile *thread)
{
    size_t capacity = 2 * thread->capacity + 256;
    uint32_t *stack = realloc(thread->stack, capacity * sizeof *stack);
    if (stack) {
        thread->stack = stack;
        thread->capacity = capacity;
    }
    return stack != NULL;
}

/* A counter may tick more slowly than probes come. So a short interval leaves a debt, within a
 * bound, where cutting it off at zero would count the long ones alone. */
static inline void advance(ThreadProfile *thread, uint64_t ticks)
{
    uint64_t elapsed = ticks > thread->last_ticks ? ticks - thread->last_ticks : 0;
    uint64_t owed = thread->debt + thread->probe_ticks;
    uint64_t paid = elapsed < owed ? elapsed : owed;
    thread->debt = owed - paid < thread->probe_ticks ? owed - paid : thread->probe_ticks;
    thread->last_ticks = ticks;
    if (thread->depth) {
        thread->clock += elapsed - paid;
        thread->counters[thread->stack[thread->depth - 1]].own_ticks += elapsed - paid;
    }
}

static uint64_t *enter(Profile *profile, uint64_t site, uint64_t ticks)
{
    ThreadProfile *thread = find_thread(profile);
    if (!thread && (thread = add_thread(profile)))
        ticks = profile->read_ticks();
    if (!thread || (thread->depth == thread->capacity && !grow_stack(thread)))
        return &profile->spare_trips;
    advance(thread, ticks);
    thread->stack[thread->depth++] = (uint32_t)site % PROFILE_RESUMED;
    Counters *counters = &thread->counters[site % PROFILE_RESUMED];
    counters->calls += site < PROFILE_RESUMED;
    if (!counters->num_active++)
        counters->entered_at = thread->clock;
    return &counters->trips;
}

static Counters *leave_innermost(ThreadProfile *thread)
{
    Counters *left = &thread->counters[thread->stack[--thread->depth]];
    if (!--left->num_active)
        left->total_ticks += thread->clock - left->entered_at;
    return left;
}

/* Also leaves whatever is inside the site: inner loops, or functions that longjmp has passed. */
static void leave(Profile *profile, uint64_t site, uint64_t ticks)
{
    ThreadProfile *thread = find_thread(profile);
    site %= PROFILE_RESUMED;
    if (!thread || !thread->counters[site].num_active)
        return;
    advance(thread, ticks);
    for (Counters *left = NULL; left != &thread->counters[site] && thread->depth;)
        left = leave_innermost(thread);
}

uint64_t tj_profile_unwind(Profile *profile, uint64_t depth, uint64_t ticks)
{
    ThreadProfile *thread = find_thread(profile);
    if (!thread)
        return 0;
    advance(thread, ticks);
    while (thread->depth > depth)
        leave_innermost(thread);
    return thread->depth;
}

void tj_profile_visit(Profile *profile, tjit_site_visitor visit, void *user)
{
    const char *names = (const char *)(profile->sites + profile->num_sites);
    ThreadProfile *own = find_thread(profile);
    if (own) /* the program may be calling exit, and so be in some sites still */
        advance(own, profile->read_ticks());
    for (uint64_t i = 0; i < profile->num_sites; i++) {
        const ProfileSite *known = &profile->sites[i];
        tjit_site site = {.kind = known->kind,
                          .name = names + known->name,
                          .function = names + known->function,
                          .line = known->line,
                          .column = known->column,
                          .depth = known->depth};
        if (known->file_line)
            site.location =
                (tjit_location){names + known->file, known->file_line, known->file_column};
        for (const ThreadProfile *thread = __atomic_load_n(&profile->threads, __ATOMIC_ACQUIRE);
             thread; thread = thread->next) {
            const Counters *counters = &thread->counters[i];
            site.calls += counters->calls;
            site.trips += counters->trips;
            site.own_ticks += counters->own_ticks;
            site.total_ticks += counters->total_ticks +
                                (counters->num_active ? thread->clock - counters->entered_at : 0);
        }
        visit(user, &site);
    }
}

void tj_profile_release(Profile *profile)
{
    while (profile && profile->threads) {
        ThreadProfile *thread = profile->threads;
        profile->threads = thread->next;
        free(thread->stack);
        free(thread);
    }
}

const SupportSymbol tj_support_profile[] = {
    TJ_SUPPORT(PROFILE_ENTER, enter),
    TJ_SUPPORT(PROFILE_LEAVE, leave),
    TJ_SUPPORT(PROFILE_UNWIND, tj_profile_unwind),
    {0},
};
