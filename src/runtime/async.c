/* The runtime of the `async` dialect, as mlir/ExecutionEngine/AsyncRuntime.h declares it.
 * Its functions take no context, so the queue of tasks is the process's. Workers are borrowed
 * from the pool as tasks come, and go back when none is left. */
#include "runtime/pool.h"
#include "runtime/support.h"
#include "runtime/threads.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

typedef void (*Resume)(void *handle);

typedef struct Task {
    struct Task *next;
    Resume resume;
    void *handle;
} Task;

typedef struct Queue {
    Task *first, *last;
} Queue;

/* A token, a value or a group. */
typedef struct Future {
    _Atomic int64_t references;
    pthread_mutex_t lock;
    pthread_cond_t is_ready;
    int64_t pending; /* it is ready at 0 */
    _Atomic int64_t next_rank;
    _Atomic bool has_error;
    bool owns_memref; /* its storage is a descriptor, whose memory ends with it */
    Queue waiting;
    _Alignas(64) char storage[]; /* of a value, which may be a vector */
} Future;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t is_idle;
    Queue tasks;
    int64_t num_workers, num_blocked; /* the second are among the first */
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER, .is_idle = PTHREAD_COND_INITIALIZER};

static _Thread_local bool is_worker;

/* The interface has no way to fail, so the program faults as it would after its own malloc. */
static void *allocate(size_t size_bytes)
{
    void *memory = aligned_alloc(_Alignof(Future), (size_bytes + 63) & ~(size_t)63);
    if (!memory)
        __builtin_trap();
    return memory;
}

static void enqueue(Queue *queue, void *handle, Resume resume)
{
    Task *task = allocate(sizeof *task);
    *task = (Task){NULL, resume, handle};
    *(queue->first ? &queue->last->next : &queue->first) = task;
    queue->last = task;
}

static int64_t most_workers(void)
{
    return tj_default_threads();
}

/* The child of a fork has neither the workers nor their tasks. */
static void forget_tasks(void)
{
    pthread_mutex_init(&pool.lock, NULL);
    pthread_cond_init(&pool.is_idle, NULL);
    pool.tasks = (Queue){0};
    pool.num_workers = is_worker;
    pool.num_blocked = 0;
}

static void prepare(void)
{
    pthread_atfork(NULL, NULL, forget_tasks);
}

static void work(void *data, int32_t number)
{
    (void)data, (void)number;
    bool was_worker = is_worker;
    is_worker = true;
    pthread_mutex_lock(&pool.lock);
    for (Task *task; (task = pool.tasks.first);) {
        pool.tasks.first = task->next;
        pthread_mutex_unlock(&pool.lock);
        task->resume(task->handle);
        free(task);
        pthread_mutex_lock(&pool.lock);
    }
    if (--pool.num_workers == 0)
        pthread_cond_broadcast(&pool.is_idle);
    pthread_mutex_unlock(&pool.lock);
    is_worker = was_worker;
}

/* Call it under the pool's lock, which it releases. */
static void staff_and_unlock(int64_t most)
{
    bool needs_worker = pool.tasks.first && pool.num_workers - pool.num_blocked < most;
    pool.num_workers += needs_worker;
    pthread_mutex_unlock(&pool.lock);
    if (needs_worker && !tj_pool_send(work))
        work(NULL, 0);
}

static void execute(void *handle, Resume resume)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
    int64_t most = most_workers();
    pthread_mutex_lock(&pool.lock);
    enqueue(&pool.tasks, handle, resume);
    staff_and_unlock(most);
}

/* A worker that waits may be waiting for a task in the queue, so another takes its place. */
static void count_blocked(int64_t change)
{
    int64_t most = most_workers();
    pthread_mutex_lock(&pool.lock);
    pool.num_blocked += change;
    staff_and_unlock(most);
}

void tj_support_wait_for_tasks(void)
{
    pthread_mutex_lock(&pool.lock);
    while (pool.num_workers)
        pthread_cond_wait(&pool.is_idle, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}

static Future *create(int64_t references, int64_t pending, int64_t storage_bytes)
{
    Future *future = allocate(sizeof *future + (size_t)storage_bytes);
    *future = (Future){.references = references,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .is_ready = PTHREAD_COND_INITIALIZER,
                       .pending = pending};
    return future;
}

/* The second reference is the producer's, until it completes the value. */
static Future *create_value(int64_t size_bytes)
{
    return create(2, 1, size_bytes);
}

static Future *create_token(void)
{
    return create_value(0);
}

static Future *create_group(int64_t size)
{
    return create(1, size, 0);
}

static void add_references(Future *future, int64_t count)
{
    future->references += count;
}

static void drop_references(Future *future, int64_t count)
{
    if ((future->references -= count) != 0)
        return;
    if (future->owns_memref)
        free(*(void **)future->storage);
    free(future);
}

/* For a tensor, which the generator has made a memref. */
static void own_memref(Future *value)
{
    value->owns_memref = true;
}

static void complete_member(void *handle);

/* Counts one of the things that it waits for, and gives up the caller's reference. */
static void complete(Future *future)
{
    Task *task = NULL;
    pthread_mutex_lock(&future->lock);
    if (--future->pending == 0) {
        task = future->waiting.first;
        pthread_cond_broadcast(&future->is_ready);
    }
    pthread_mutex_unlock(&future->lock);
    for (Task *next; task; task = next) {
        next = task->next;
        /* A task that ran here could wait for what this one has yet to complete. */
        if (is_worker && task->resume != complete_member)
            execute(task->handle, task->resume);
        else
            task->resume(task->handle);
        free(task);
    }
    drop_references(future, 1);
}

static void complete_with_error(Future *future)
{
    future->has_error = true;
    complete(future);
}

static bool has_error(Future *future)
{
    return future->has_error;
}

static void await(Future *future)
{
    pthread_mutex_lock(&future->lock);
    bool blocks_worker = is_worker && future->pending > 0;
    if (blocks_worker) {
        pthread_mutex_unlock(&future->lock);
        count_blocked(1);
        pthread_mutex_lock(&future->lock);
    }
    while (future->pending > 0)
        pthread_cond_wait(&future->is_ready, &future->lock);
    pthread_mutex_unlock(&future->lock);
    if (blocks_worker)
        count_blocked(-1);
}

static void await_and_execute(Future *future, void *handle, Resume resume)
{
    pthread_mutex_lock(&future->lock);
    bool is_ready = future->pending <= 0;
    if (!is_ready)
        enqueue(&future->waiting, handle, resume);
    pthread_mutex_unlock(&future->lock);
    if (is_ready)
        resume(handle);
}

typedef struct Membership {
    Future *token, *group;
} Membership;

static void complete_member(void *handle)
{
    Membership *member = handle;
    (member->token->has_error ? complete_with_error : complete)(member->group);
    free(member);
}

static int64_t add_to_group(Future *token, Future *group)
{
    Membership *member = allocate(sizeof *member);
    *member = (Membership){token, group};
    int64_t rank = group->next_rank++;
    add_references(group, 1);
    await_and_execute(token, member, complete_member);
    return rank;
}

static char *storage_of(Future *value)
{
    return value->storage;
}

static void print_thread(void)
{
    printf("Current thread id: %lu\n", (unsigned long)pthread_self());
    fflush(stdout);
}

#define ASYNC(name, function) TJ_SUPPORT("mlirAsyncRuntime" name, function)

const SupportSymbol tj_support_async[] = {
    ASYNC("AddRef", add_references),
    ASYNC("DropRef", drop_references),
    ASYNC("CreateToken", create_token),
    ASYNC("CreateValue", create_value),
    ASYNC("CreateGroup", create_group),
    ASYNC("AddTokenToGroup", add_to_group),
    ASYNC("EmplaceToken", complete),
    ASYNC("EmplaceValue", complete),
    ASYNC("SetTokenError", complete_with_error),
    ASYNC("SetValueError", complete_with_error),
    ASYNC("IsTokenError", has_error),
    ASYNC("IsValueError", has_error),
    ASYNC("IsGroupError", has_error),
    ASYNC("AwaitToken", await),
    ASYNC("AwaitValue", await),
    ASYNC("AwaitAllInGroup", await),
    ASYNC("AwaitTokenAndExecute", await_and_execute),
    ASYNC("AwaitValueAndExecute", await_and_execute),
    ASYNC("AwaitAllInGroupAndExecute", await_and_execute),
    ASYNC("GetValueStorage", storage_of),
    ASYNC("Execute", execute),
    ASYNC("PrintCurrentThreadId", print_thread),
    TJ_SUPPORT("mlirAsyncRuntimGetNumWorkerThreads", most_workers), /* MLIR's spelling */
    TJ_SUPPORT("tjitAsyncValueOwnsMemref", own_memref),
    {0},
};
