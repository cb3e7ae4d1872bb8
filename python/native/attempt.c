/* An attempt is left by longjmp, over compiled frames alone. What those held is known because the
 * module allocates through the hooks here; see runtime/binding.h. */
#include "attempt.h"

#include "api/binding.h"
#include "runtime/share.h"

#include <search.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Landing {
    Attempt *attempt;
    jmp_buf place;
};

static _Thread_local Landing *current;

Landing *suspend_attempt(void)
{
    Landing *landing = current;
    current = NULL;
    return landing;
}

void resume_attempt(Landing *landing)
{
    current = landing;
}

Attempt *attempt_of(Landing *landing)
{
    return landing ? landing->attempt : NULL;
}

void abandon_attempt(void)
{
    if (!current)
        return;
    __atomic_store_n(&current->attempt->is_abandoned, true, __ATOMIC_RELAXED);
    longjmp(current->place, 1);
}

static bool is_abandoned(const Attempt *attempt)
{
    return __atomic_load_n(&attempt->is_abandoned, __ATOMIC_RELAXED);
}

static void run_until_abandoned(Attempt *attempt, tjit_packed_function function, void **arguments)
{
    Landing *outer = current;
    Landing landing;
    landing.attempt = attempt;
    current = &landing;
    if (!setjmp(landing.place))
        function(arguments);
    current = outer;
}

static void leave_alone(void *block)
{
    (void)block;
}

bool run_attempt(Attempt *attempt, const tjit_module *module, tjit_packed_function function,
                 void **arguments)
{
    uint64_t depth = tj_loaded_leave_sites(module, UINT64_MAX);
    run_until_abandoned(attempt, function, arguments);
    tdestroy(attempt->blocks, attempt->is_abandoned ? free : leave_alone);
    if (attempt->is_abandoned)
        tj_loaded_leave_sites(module, depth);
    return !attempt->is_abandoned;
}

static int compare_addresses(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

void add_block(Landing *landing, void *block)
{
    if (!landing || !block)
        return;
    pthread_mutex_lock(&landing->attempt->lock);
    tsearch(block, &landing->attempt->blocks, compare_addresses);
    pthread_mutex_unlock(&landing->attempt->lock);
}

static void take(void *block)
{
    add_block(current, block);
}

static void keep(void *block)
{
    Attempt *attempt = attempt_of(current);
    if (!attempt)
        return;
    pthread_mutex_lock(&attempt->lock);
    tdelete(block, &attempt->blocks, compare_addresses);
    pthread_mutex_unlock(&attempt->lock);
}

static void *allocate(size_t size_bytes)
{
    void *block = malloc(size_bytes);
    take(block);
    return block;
}

static void release(void *block)
{
    keep(block);
    free(block);
}

static void stop(const char *format, long a, long b)
{
    Attempt *attempt = attempt_of(current);
    if (!attempt || !format)
        return;
    pthread_mutex_lock(&attempt->lock);
    if (!attempt->message && asprintf(&attempt->message, format, a, b) < 0)
        attempt->message = NULL;
    pthread_mutex_unlock(&attempt->lock);
    abandon_attempt();
}

/* It is what a `cf.assert` becomes once it is lowered. */
static void stop_for_abort(void)
{
    stop("the program called abort", 0, 0);
    abort();
}

typedef struct SharedLoop {
    Attempt *attempt;
    RangeFunction part;
    void *frame;
} SharedLoop;

static void do_trips(void **arguments)
{
    const SharedLoop *loop = arguments[0];
    loop->part(loop->frame, *(uint64_t *)arguments[1], *(uint64_t *)arguments[2]);
}

static void attempt_trips(void *frame, uint64_t first, uint64_t end)
{
    const SharedLoop *loop = frame;
    if (!is_abandoned(loop->attempt))
        run_until_abandoned(loop->attempt, do_trips, (void *[]){frame, &first, &end});
}

/* Each thread leaves only its own piece, and the caller goes on leaving once they are all back. */
static void share(RangeFunction part, void *frame, uint64_t num_trips, uint64_t trip_work,
                  int64_t num_threads)
{
    SharedLoop loop = {attempt_of(current), part, frame};
    if (!loop.attempt) {
        tj_share(part, frame, num_trips, trip_work, num_threads);
        return;
    }
    tj_share(attempt_trips, &loop, num_trips, trip_work, num_threads);
    if (is_abandoned(loop.attempt))
        abandon_attempt();
}

void *find_hook(const char *name)
{
    static const struct {
        const char *name;
        void *address;
    } hooks[] = {{BINDING_STOP, (void *)stop},    {BINDING_MALLOC, (void *)allocate},
                 {BINDING_FREE, (void *)release}, {BINDING_TAKE, (void *)take},
                 {BINDING_KEEP, (void *)keep},    {"abort", (void *)stop_for_abort},
                 {SHARE_FUNCTION, (void *)share}};
    for (size_t i = 0; i < sizeof hooks / sizeof hooks[0]; i++)
        if (strcmp(name, hooks[i].name) == 0)
            return hooks[i].address;
    return NULL;
}
