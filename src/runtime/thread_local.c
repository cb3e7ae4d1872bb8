/* A thread's table has no destructor, since the program's own may still need it after any that we
 * could register. It is freed by another thread, once the kernel no longer knows its owner. */
#include "runtime/thread_local.h"

#include "base/system.h"
#include "runtime/support.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MALLOC_ALIGN_BYTES = 16 };

typedef struct Copy {
    void *address;
    void *block; /* to free; NULL for a library's variable */
} Copy;

typedef struct Thread {
    Copy *copies; /* by ThreadLocal.index */
    uint32_t num_copies;
    pid_t id;
    struct Thread *next;
} Thread;

static _Thread_local Thread *self;

/* The lock guards these, and any change to a table. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Thread *threads;
static size_t num_threads, num_at_last_sweep;
static uint32_t num_indexes = 1;
static uint32_t *spare_indexes; /* with room for all */
static uint32_t num_spare_indexes;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

static void resume_in_child(void)
{
    if (self)
        self->id = tj_gettid();
    drop_lock();
}

static void prepare_for_forks(void)
{
    pthread_atfork(take_lock, drop_lock, resume_in_child);
}

static void free_ended_threads(void)
{
    pid_t process = getpid();
    for (Thread **link = &threads; *link;) {
        Thread *thread = *link;
        if (thread == self || syscall(SYS_tgkill, process, thread->id, 0) == 0 || errno != ESRCH) {
            link = &thread->next;
            continue;
        }
        *link = thread->next;
        num_threads--;
        for (uint32_t i = 0; i < thread->num_copies; i++)
            free(thread->copies[i].block);
        free(thread->copies);
        free(thread);
    }
    num_at_last_sweep = num_threads;
}

static bool add_thread(void)
{
    if (num_threads >= 2 * num_at_last_sweep)
        free_ended_threads();
    self = malloc(sizeof *self);
    if (!self)
        return false;
    *self = (Thread){.id = tj_gettid(), .next = threads};
    threads = self;
    num_threads++;
    return true;
}

static bool give_index(ThreadLocal *variable)
{
    if (!num_spare_indexes) {
        uint32_t *grown = reallocarray(spare_indexes, 2 * (size_t)num_indexes, sizeof *grown);
        if (!grown)
            return false;
        spare_indexes = grown;
        for (uint32_t index = 2 * num_indexes; index-- > num_indexes;)
            spare_indexes[num_spare_indexes++] = index;
        num_indexes *= 2;
    }
    __atomic_store_n(&variable->index, spare_indexes[--num_spare_indexes], __ATOMIC_RELAXED);
    return true;
}

static bool grow_table(void)
{
    Copy *grown = reallocarray(self->copies, num_indexes, sizeof *grown);
    if (!grown)
        return false;
    memset(grown + self->num_copies, 0, (num_indexes - self->num_copies) * sizeof *grown);
    self->copies = grown;
    self->num_copies = num_indexes;
    return true;
}

/* `dlsym` gives the calling thread's copy of a library's variable. */
static Copy make_copy(const ThreadLocal *variable)
{
    if (variable->name) {
        void *address = dlsym(RTLD_DEFAULT, variable->name);
        return (Copy){address ? address : variable->image, NULL};
    }
    if (!variable->align_bytes)
        return (Copy){tj_thread_local(variable->image), NULL};
    size_t slack_bytes = variable->align_bytes > MALLOC_ALIGN_BYTES ? variable->align_bytes : 1;
    char *block = calloc(1, variable->size_bytes + slack_bytes);
    if (!block)
        return (Copy){0};
    char *address = block + (0 - (uintptr_t)block) % variable->align_bytes;
    if (variable->image)
        memcpy(address, variable->image, variable->size_bytes);
    return (Copy){address, block};
}

/* The program does not know that it makes a call, so `errno` is kept. */
__attribute__((noinline)) static void *add_copy(ThreadLocal *variable)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int error = errno;
    pthread_once(&once, prepare_for_forks);
    Copy copy = make_copy(variable);
    take_lock();
    bool has_room = (self || add_thread()) && (variable->index || give_index(variable)) &&
                    (variable->index < self->num_copies || grow_table());
    if (has_room)
        self->copies[variable->index] = copy;
    drop_lock();
    if (!has_room)
        free(copy.block);
    errno = error;
    return has_room ? copy.address : NULL;
}

void *tj_thread_local(ThreadLocal *variable)
{
    const Thread *thread = self;
    uint32_t index = __atomic_load_n(&variable->index, __ATOMIC_RELAXED);
    void *address = thread && index < thread->num_copies ? thread->copies[index].address : NULL;
    return address ? address : add_copy(variable);
}

void tj_release_thread_locals(ThreadLocal *variables, size_t count)
{
    take_lock();
    free_ended_threads();
    for (ThreadLocal *variable = variables; variable < variables + count; variable++) {
        uint32_t index = variable->index;
        if (!index)
            continue;
        for (Thread *thread = threads; thread; thread = thread->next) {
            if (index < thread->num_copies) {
                free(thread->copies[index].block);
                thread->copies[index] = (Copy){0};
            }
        }
        spare_indexes[num_spare_indexes++] = index;
        variable->index = 0;
    }
    drop_lock();
}

/* The C library cannot forget a thread's destructor, so it is given one that can be emptied. */
typedef struct Destructor {
    void (*destroy)(void *object);
    void *object, *handle;
    pthread_t thread;
    struct Destructor *next, **link;
} Destructor;

static Destructor *destructors; /* latest first */

extern int at_thread_exit(void (*)(void *), void *, void *) __asm__("__cxa_thread_atexit_impl");
extern void finalize_handle(void *) __asm__("__cxa_finalize");

static void run_destructor(void *argument)
{
    Destructor *destructor = argument;
    take_lock();
    Destructor taken = *destructor;
    *taken.link = taken.next;
    if (taken.next)
        taken.next->link = taken.link;
    drop_lock();
    free(destructor);
    if (taken.destroy)
        taken.destroy(taken.object);
}

static int add_destructor(void (*destroy)(void *), void *object, void *handle)
{
    Destructor *destructor = malloc(sizeof *destructor);
    if (!destructor)
        return -1;
    take_lock();
    *destructor = (Destructor){destroy, object, handle, pthread_self(), destructors, &destructors};
    if (destructors)
        destructors->link = &destructor->next;
    destructors = destructor;
    drop_lock();
    return at_thread_exit(run_destructor, destructor, &lock);
}

/* The calling thread's own stay in the list while the lock is dropped, since it cannot end. */
void tj_run_exit_handlers(void *handle)
{
    take_lock();
    for (Destructor *destructor = destructors; destructor; destructor = destructor->next) {
        void (*destroy)(void *) = destructor->destroy;
        if (destructor->handle != handle || !destroy)
            continue;
        destructor->destroy = NULL;
        if (pthread_equal(destructor->thread, pthread_self())) {
            drop_lock();
            destroy(destructor->object);
            take_lock();
        }
    }
    drop_lock();
    finalize_handle(handle);
}

const SupportSymbol tj_support_thread_local[] = {
    TJ_SUPPORT(THREAD_ACCESSOR, tj_thread_local),
    TJ_SUPPORT("__cxa_thread_atexit", add_destructor),
    TJ_SUPPORT("__cxa_thread_atexit_impl", add_destructor),
    {0}};
