/* Idle crews are on one list, and a crew at work is on none: it is its leader's alone. The list is
 * a stack, so a leader that nests jobs finds the same crew at each depth. */
#include "runtime/pool.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

typedef struct Worker {
    struct Worker *next;
    pthread_t thread;
    sem_t start, done;
    int32_t number;
    Job job; /* NULL ends the thread */
    void *data;
} Worker;

struct Crew {
    Crew *next;
    uint64_t leader;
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
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER, .once = PTHREAD_ONCE_INIT};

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

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        ; /* a signal came */
}

static void *work(void *handle)
{
    Worker *worker = handle;
    for (wait_for(&worker->start); worker->job; wait_for(&worker->start)) {
        worker->job(worker->data, worker->number);
        sem_post(&worker->done);
    }
    return NULL;
}

static Worker *start_worker(int32_t number, size_t stack_bytes)
{
    Worker *worker = calloc(1, sizeof *worker);
    if (!worker)
        return NULL;
    worker->number = number;
    sem_init(&worker->start, 0, 0);
    sem_init(&worker->done, 0, 0);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (stack_bytes)
        pthread_attr_setstacksize(&attributes, stack_bytes);
    int error = pthread_create(&worker->thread, &attributes, work, worker);
    pthread_attr_destroy(&attributes);
    if (!error)
        return worker;
    free(worker);
    return NULL;
}

/* Not under the lock: a thread that ends runs the program's destructors. */
static void end_crew(Crew *crew)
{
    for (Worker *worker = crew->workers; worker; worker = worker->next) {
        worker->job = NULL;
        sem_post(&worker->start);
        pthread_join(worker->thread, NULL);
    }
    free_crew(crew);
}

static Crew *take_idle_crew(uint64_t leader)
{
    tj_pool_lock();
    Crew **link = &pool.idle;
    while (*link && (*link)->leader != leader)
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
    for (Crew *crew; (crew = take_idle_crew(tj_pool_thread_id()));)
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

Crew *tj_pool_gather(int32_t *size, size_t stack_bytes)
{
    Crew *crew = *size > 1 ? take_idle_crew(tj_pool_thread_id()) : NULL;
    if (!crew && *size > 1)
        crew = calloc(1, sizeof *crew);
    int32_t count = 1;
    for (Worker **link = crew ? &crew->workers : NULL; link && count < *size; count++) {
        if (!*link && !(*link = start_worker(count, stack_bytes)))
            break;
        link = &(*link)->next;
    }
    *size = count;
    return crew;
}

void tj_pool_run(Crew *crew, int32_t size, Job job, void *data)
{
    Worker *first = crew ? crew->workers : NULL;
    for (Worker *worker = first; worker && worker->number < size; worker = worker->next) {
        worker->job = job;
        worker->data = data;
        sem_post(&worker->start);
    }
    job(data, 0);
    for (Worker *worker = first; worker && worker->number < size; worker = worker->next)
        wait_for(&worker->done);
    if (crew)
        make_idle(crew);
}

void tj_pool_hold(void)
{
    pool.num_holders++;
}

void tj_pool_let_go(void)
{
    if (--pool.num_holders || !pool.is_used)
        return;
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
