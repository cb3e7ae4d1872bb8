/* Idle crews are on one list, and a crew at work is on none: it is its leader's alone. The list is
 * a stack, so a leader that nests jobs finds the same crew at each depth. */
#include "runtime/pool.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { NO_LEADER = 0 }; /* of a crew of one, for tj_pool_send */

struct Crew {
    Crew *next;
    uint64_t leader;
    size_t stack_bytes;
    Job errand;      /* from tj_pool_send */
    Worker *workers; /* by number, from 1 */
};

static struct {
    pthread_mutex_t lock;
    pthread_once_t once;
    Crew *idle;
    pthread_key_t leader_key; /* only its destructor matters */
    bool has_key;
    _Atomic bool is_used;
    _Atomic uint64_t num_holders, last_thread_id;
    _Atomic int32_t num_busy; /* threads at work on jobs, with their leaders */
    _Atomic int32_t num_errands;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER, .once = PTHREAD_ONCE_INIT};

static _Thread_local int32_t num_led; /* this thread's part of `num_busy` */

static bool is_in_job(void)
{
    return num_led || tj_is_worker();
}

uint64_t tj_pool_thread_id(void)
{
    static _Thread_local uint64_t id;
    if (!id)
        id = ++pool.last_thread_id;
    return id;
}

static void lock_for_fork(void)
{
    pthread_mutex_lock(&pool.lock);
}

void tj_pool_unlock(void)
{
    pthread_mutex_unlock(&pool.lock);
}

static void free_crew(Crew *crew)
{
    for (Worker *worker; (worker = crew->workers); free(worker))
        crew->workers = worker->next;
    free(crew);
}

/* The child of a fork has none of the threads. */
static void forget_crews(void)
{
    for (Crew *crew; (crew = pool.idle); free_crew(crew))
        pool.idle = crew->next;
    pool.num_busy = num_led;
    pool.num_errands = 0;
    tj_pool_unlock();
}

static void prepare(void)
{
    pthread_atfork(lock_for_fork, tj_pool_unlock, forget_crews);
    pool.is_used = true;
}

void tj_pool_lock(void)
{
    pthread_once(&pool.once, prepare);
    pthread_mutex_lock(&pool.lock);
}

/* Not under the lock: a thread that ends runs the program's destructors. */
static void end_crew(Crew *crew)
{
    for (Worker *worker = crew->workers; worker; worker = worker->next)
        tj_worker_end(worker);
    free_crew(crew);
}

/* With any stacks, if `stack_bytes` is NULL. */
static Crew *take_idle_crew(uint64_t leader, const size_t *stack_bytes)
{
    tj_pool_lock();
    Crew **link = &pool.idle;
    while (*link &&
           ((*link)->leader != leader || (stack_bytes && (*link)->stack_bytes != *stack_bytes)))
        link = &(*link)->next;
    Crew *crew = *link;
    if (crew)
        *link = crew->next;
    tj_pool_unlock();
    return crew;
}

static void end_own_crews(void *unused)
{
    (void)unused;
    for (Crew *crew; (crew = take_idle_crew(tj_pool_thread_id(), NULL));)
        end_crew(crew);
}

static void make_idle(Crew *crew)
{
    tj_pool_lock();
    crew->leader = tj_pool_thread_id();
    crew->next = pool.idle;
    pool.idle = crew;
    pool.has_key = pool.has_key || pthread_key_create(&pool.leader_key, end_own_crews) == 0;
    if (pool.has_key)
        pthread_setspecific(pool.leader_key, &pool);
    tj_pool_unlock();
}

static Crew *gather(uint64_t leader, int32_t *size, size_t stack_bytes)
{
    Crew *crew = *size > 1 ? take_idle_crew(leader, &stack_bytes) : NULL;
    if (!crew && *size > 1 && (crew = calloc(1, sizeof *crew)))
        crew->stack_bytes = stack_bytes;
    int32_t count = 1;
    for (Worker **link = crew ? &crew->workers : NULL; link && count < *size; count++) {
        if (!*link && !(*link = tj_worker_start(count, stack_bytes)))
            break;
        link = &(*link)->next;
    }
    *size = count;
    return crew;
}

Crew *tj_pool_gather(int32_t *size, size_t stack_bytes)
{
    return gather(tj_pool_thread_id(), size, stack_bytes);
}

static void run(Crew *crew, int32_t size, Job job, void *data, void (*finish)(Worker *))
{
    Worker *first = crew ? crew->workers : NULL;
    int32_t num_new = size > 1 ? size - is_in_job() : 0;
    num_led += num_new;
    pool.num_busy += num_new;
    for (Worker *worker = first; worker && worker->number < size; worker = worker->next)
        tj_worker_offer(worker, job, data);
    job(data, 0);
    for (Worker *worker = first; worker && worker->number < size; worker = worker->next)
        finish(worker);
    pool.num_busy -= num_new;
    num_led -= num_new;
    if (crew)
        make_idle(crew);
}

void tj_pool_run(Crew *crew, int32_t size, Job job, void *data)
{
    run(crew, size, job, data, tj_worker_wait);
}

void tj_pool_offer(Crew *crew, int32_t size, Job job, void *data)
{
    run(crew, size, job, data, tj_worker_withdraw);
}

static void run_errand(void *handle, int32_t number)
{
    Crew *crew = handle;
    crew->errand(NULL, number);
    tj_pool_lock();
    crew->next = pool.idle;
    pool.idle = crew;
    pool.num_busy--;
    pool.num_errands--;
    tj_pool_unlock();
}

bool tj_pool_send(Job job)
{
    int32_t size = 2;
    Crew *crew = gather(NO_LEADER, &size, 0);
    if (size < 2) {
        free(crew);
        return false;
    }
    tj_worker_wait(crew->workers); /* it joins the idle ones just before it is idle */
    crew->errand = job;
    pool.num_busy++;
    pool.num_errands++;
    tj_worker_offer(crew->workers, run_errand, crew);
    return true;
}

int32_t tj_pool_spare(int32_t most)
{
    int32_t spare = most - pool.num_busy;
    return spare < 1 || is_in_job() ? 1 : spare;
}

void tj_pool_hold(void)
{
    pool.num_holders++;
}

void tj_pool_let_go(void)
{
    if (--pool.num_holders || !pool.is_used)
        return;
    while (pool.num_errands && !pool.num_holders && !tj_is_worker())
        sched_yield(); /* with no module left, they are on their way back */
    Crew *ending = NULL;
    tj_pool_lock();
    /* Another thread may have made a module since, and given its threads something to keep. */
    if (!pool.num_holders) {
        ending = pool.idle;
        pool.idle = NULL;
        if (pool.has_key)
            pthread_key_delete(pool.leader_key);
        pool.has_key = false;
    }
    tj_pool_unlock();
    for (Crew *crew; (crew = ending); end_crew(crew))
        ending = crew->next;
}
