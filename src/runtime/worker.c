/* Each side spins for a while before it sleeps, since a network's next kernel comes within
 * microseconds, and waking a thread takes tens of them. */
#include "runtime/worker.h"

#include "target/host.h"

#include <linux/futex.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { IDLE, OFFERED, TAKEN }; /* Worker.state */

enum { PAUSES_PER_ROUND = 32, EAGER_NS = 5000, SPIN_NS = 300000 };

static _Thread_local bool is_worker;

bool tj_is_worker(void)
{
    return is_worker;
}

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* With `yields`, a thread that has work to do on this core soon gets it. */
static bool spin_until(const Worker *worker, uint32_t state, bool yields)
{
    for (uint64_t start = 0;;) {
        for (int i = 0; i < PAUSES_PER_ROUND; i++) {
            if (worker->state == state)
                return true;
            tj_host_pause();
        }
        uint64_t now = now_ns();
        start = start ? start : now;
        if (now - start > SPIN_NS)
            return false;
        if (yields && now - start > EAGER_NS)
            sched_yield();
    }
}

/* Whoever is woken spins again, even if the offer is gone, and so is there for the next. */
static void wait_until(Worker *worker, uint32_t state, _Atomic uint32_t *sleeps, bool yields)
{
    while (!spin_until(worker, state, yields)) {
        *sleeps = true;
        if (worker->state != state)
            syscall(SYS_futex, sleeps, FUTEX_WAIT_PRIVATE, true, NULL, NULL, 0);
        *sleeps = false;
    }
}

static void announce(Worker *worker, uint32_t state, _Atomic uint32_t *sleeps)
{
    worker->state = state;
    if (*sleeps && atomic_exchange(sleeps, false))
        syscall(SYS_futex, sleeps, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

static bool settle_offer(Worker *worker, uint32_t state)
{
    uint32_t offered = OFFERED;
    return atomic_compare_exchange_strong(&worker->state, &offered, state);
}

static void *work(void *handle)
{
    is_worker = true;
    for (Worker *worker = handle;;) {
        wait_until(worker, OFFERED, &worker->worker_sleeps, true);
        if (!settle_offer(worker, TAKEN))
            continue;
        if (!worker->job)
            return NULL;
        worker->job(worker->data, worker->number);
        announce(worker, IDLE, &worker->leader_sleeps);
    }
}

Worker *tj_worker_start(int32_t number, size_t stack_bytes)
{
    Worker *worker = aligned_alloc(_Alignof(Worker), sizeof *worker);
    if (!worker)
        return NULL;
    *worker = (Worker){.number = number};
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

void tj_worker_end(Worker *worker)
{
    tj_worker_wait(worker);
    tj_worker_offer(worker, NULL, NULL);
    pthread_join(worker->thread, NULL);
}

void tj_worker_offer(Worker *worker, Job job, void *data)
{
    worker->job = job;
    worker->data = data;
    announce(worker, OFFERED, &worker->worker_sleeps);
}

void tj_worker_wait(Worker *worker)
{
    wait_until(worker, IDLE, &worker->leader_sleeps, true);
}

/* The worker is about to finish. To yield could give the core away for milliseconds. */
void tj_worker_withdraw(Worker *worker)
{
    if (!settle_offer(worker, IDLE))
        wait_until(worker, IDLE, &worker->leader_sleeps, false);
}
