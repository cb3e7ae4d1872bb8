// Threads see their own thread-locals, and lose none of each other's atomic updates.
// RUN: %compare-c -O0 %s
// RUN: %compare-c -O2 %s
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

enum { NUM_THREADS = 4, NUM_STEPS = 20000 };

_Thread_local long own = 5;
_Thread_local _Alignas(64) const char *names[2] = {"initial", "value"};
atomic_long total, lowest;
atomic_uchar bytes;
atomic_ushort parity;
_Atomic double real;
atomic_flag lock = ATOMIC_FLAG_INIT;
int highest, guarded;
_Atomic(int *) published;

static void *work(void *argument)
{
    long id = (long)argument;
    for (int step = 0; step < NUM_STEPS; step++) {
        own += id;
        total += 3;
        atomic_fetch_sub_explicit(&bytes, 7, memory_order_relaxed);
        atomic_fetch_xor(&parity, (unsigned short)(step * id));
        real += 0.5;
        __atomic_fetch_max(&highest, step * (int)id, __ATOMIC_ACQ_REL);
        long seen = atomic_load_explicit(&lowest, memory_order_acquire);
        while (!atomic_compare_exchange_weak(&lowest, &seen, seen - 1))
            ;
        while (atomic_flag_test_and_set_explicit(&lock, memory_order_acquire))
            sched_yield();
        guarded++;
        atomic_flag_clear_explicit(&lock, memory_order_release);
    }
    names[0] = names[1];
    atomic_thread_fence(memory_order_seq_cst);
    published = &guarded;
    return (void *)(own + names[0][0] + (long)((uintptr_t)names % 64));
}

int main(void)
{
    pthread_t threads[NUM_THREADS];
    for (long id = 0; id < NUM_THREADS; id++)
        pthread_create(&threads[id], NULL, work, (void *)id);
    for (long id = 0; id < NUM_THREADS; id++) {
        void *result;
        pthread_join(threads[id], &result);
        printf("%ld\n", (long)result);
    }
    atomic_signal_fence(memory_order_seq_cst);
    printf("%ld %s %ld %ld %d %d\n", own, names[0], total, lowest, bytes, parity);
    printf("%g %d %d\n", real, highest, *published);
    printf("%d ", __atomic_fetch_nand(&highest, 0xff0, __ATOMIC_SEQ_CST));
    printf("%d\n", highest);
    return 0;
}
