/* Explicit tasks. Each runs as soon as it is made, as OpenMP allows. So every earlier task has
 * finished: dependences are met, and there is never anything to wait for. */
#include "runtime/openmp.h"

#include <stdlib.h>

/* From kmp_tasking_flags_t. */
enum { TASK_FINAL = 2, TASK_HAS_DESTRUCTORS = 8 };

typedef struct Task Task;
typedef int32_t (*TaskRoutine)(int32_t id, Task *task);

/* The start of kmp_task_t. The compiler puts the task's private variables after it. */
struct Task {
    void *shared;
    TaskRoutine run;
    int32_t next_part;
    TaskRoutine destroy_privates;
};

/* It lies just before the task. */
typedef struct Record {
    _Alignas(64) Settings settings;
    Settings *suspended; /* those of the task that this one interrupts */
    int32_t flags;
    bool has_more_parts;
} Record;

static Record *record_of(Task *task)
{
    return (Record *)task - 1;
}

static Task *create_task(Location *at, int32_t id, int32_t flags, size_t task_bytes,
                         size_t shared_bytes, TaskRoutine run)
{
    (void)at, (void)id;
    task_bytes = (task_bytes + 15) & ~(size_t)15;
    Record *record = tj_openmp_allocate(sizeof *record + task_bytes + shared_bytes);
    record->settings = *tj_openmp_self()->settings;
    record->settings.is_final |= (flags & TASK_FINAL) != 0;
    record->flags = flags;
    Task *task = (Task *)(record + 1);
    task->shared = (char *)task + task_bytes;
    task->run = run;
    return task;
}

static void begin_task(Location *at, int32_t id, Task *task)
{
    (void)at, (void)id;
    Member *self = tj_openmp_self();
    record_of(task)->suspended = self->settings;
    self->settings = &record_of(task)->settings;
}

static void complete_task(Location *at, int32_t id, Task *task)
{
    (void)at;
    Record *record = record_of(task);
    while (record->has_more_parts) {
        record->has_more_parts = false;
        task->run(id, task);
    }
    if (record->flags & TASK_HAS_DESTRUCTORS)
        task->destroy_privates(id, task);
    tj_openmp_self()->settings = record->suspended;
    free(record);
}

/* Clang cuts an untied task into parts, each of which submits the task again and returns. */
static int32_t submit_task(Location *at, int32_t id, Task *task)
{
    Record *record = record_of(task);
    record->has_more_parts = true;
    if (!record->suspended) {
        begin_task(at, id, task);
        complete_task(at, id, task);
    }
    return 0;
}

const SupportSymbol tj_support_openmp_task[] = {
    KMPC("omp_task_alloc", create_task),
    KMPC("omp_task", submit_task),
    KMPC("omp_task_with_deps", submit_task),
    KMPC("omp_task_begin_if0", begin_task),
    KMPC("omp_task_complete_if0", complete_task),
    KMPC("omp_wait_deps", tj_openmp_nothing),
    KMPC("omp_taskwait_deps_51", tj_openmp_nothing),
    KMPC("omp_taskwait", tj_openmp_nothing),
    KMPC("omp_taskyield", tj_openmp_nothing),
    KMPC("taskgroup", tj_openmp_nothing),
    KMPC("end_taskgroup", tj_openmp_nothing),
    {0},
};
