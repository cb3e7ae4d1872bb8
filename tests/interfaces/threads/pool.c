// ThreadSanitizer finds no race in the pool, as all its users run at once.
// REQUIRES: native, O1
// RUN: %cc -fsanitize=thread -O1 -g -D_GNU_SOURCE -I%root/src %s %root/src/runtime/pool.c \
// RUN:   %root/src/runtime/worker.c %root/src/runtime/share.c %root/src/runtime/threads.c \
// RUN:   %root/src/runtime/async.c -o %t
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=ThreadSanitizer
// CHECK: done
#include "runtime/pool.h"
#include "../../unit/expect.h"
#include "runtime/share.h"
#include "runtime/support.h"

#include <string.h>
#include <unistd.h>

enum { NUM_CELLS = 300, NUM_ROUNDS = 300, NUM_HOSTS = 3, TEAM_SIZE = 3, NUM_TASKS = 8 };

typedef struct Cells {
    int at[NUM_CELLS];
    pthread_t owner;
} Cells;

static _Atomic int num_helped;

static void add_one(void *frame, uint64_t first, uint64_t end)
{
    Cells *cells = frame;
    num_helped += !pthread_equal(cells->owner, pthread_self());
    if (first == 0)
        usleep(20); /* so that others take part, even on one core */
    while (first < end)
        cells->at[first++]++;
}

static void add_alone(void *frame, uint64_t first, uint64_t end)
{
    EXPECT(pthread_equal(((Cells *)frame)->owner, pthread_self()));
    EXPECT(first == 0 && end == NUM_CELLS);
    add_one(frame, first, end);
}

/* Work that is shared from inside a job stays on its thread. */
static void share_within(void *counts, int32_t number)
{
    Cells cells = {.owner = pthread_self()};
    tj_share(add_alone, &cells, NUM_CELLS, MAX_WORK, 16);
    ((int *)counts)[number] += cells.at[NUM_CELLS - 1];
}

static void run_team(void)
{
    int counts[TEAM_SIZE] = {0};
    int32_t size = TEAM_SIZE;
    Crew *crew = tj_pool_gather(&size, 0);
    tj_pool_run(crew, size, share_within, counts);
    for (int i = 0; i < TEAM_SIZE; i++)
        EXPECT(counts[i] == 1);
}

static void run_task(void *count)
{
    share_within(count, 0);
}

static void run_tasks(void)
{
    const SupportSymbol *execute = tj_support_async;
    while (strcmp(execute->name, "mlirAsyncRuntimeExecute") != 0)
        execute++;
    int counts[NUM_TASKS] = {0};
    for (int i = 0; i < NUM_TASKS; i++)
        ((void (*)(void *, void (*)(void *)))execute->function)(&counts[i], run_task);
    tj_support_wait_for_tasks();
    for (int i = 0; i < NUM_TASKS; i++)
        EXPECT(counts[i] == 1);
}

static void *be_host(void *unused)
{
    for (int round = 1; round <= NUM_ROUNDS; round++) {
        Cells cells = {.owner = pthread_self()};
        tj_share(add_one, &cells, round, round % 3 ? MAX_WORK : 1000, 2 + round % 9);
        for (int i = 0; i < NUM_CELLS; i++)
            EXPECT(cells.at[i] == (i < round));
        if (round % 30 == 0)
            run_team();
        if (round % 50 == 0)
            run_tasks();
        if (round % 100 == 0)
            usleep(2000); /* the workers fall asleep */
    }
    return unused;
}

int main(void)
{
    for (int life = 0; life < 2; life++) {
        pthread_t hosts[NUM_HOSTS];
        tj_pool_hold();
        for (int i = 0; i < NUM_HOSTS; i++)
            EXPECT(pthread_create(&hosts[i], NULL, be_host, NULL) == 0);
        be_host(NULL);
        for (int i = 0; i < NUM_HOSTS; i++)
            pthread_join(hosts[i], NULL);
        tj_pool_let_go();
        EXPECT(tj_pool_spare(4) == 4);
    }
    EXPECT(num_helped > 0);
    puts("done");
}
