#include "runtime/threads.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { BY_MACHINE = -1 }; /* a limit that is found once it is needed */

static _Atomic int32_t limit;

int32_t tj_num_cpus(void)
{
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) == 0)
        return CPU_COUNT(&cpus);
    long count = sysconf(_SC_NPROCESSORS_ONLN); /* there are more than a set holds */
    return count > 1 ? (int32_t)count : 1;
}

int32_t tj_usable_cpus(void)
{
    int32_t count = tj_num_cpus();
    return count < MAX_THREADS ? count : MAX_THREADS;
}

int32_t tj_parse_threads(const char *text)
{
    char *end;
    long count = strtol(text, &end, 10);
    return *end || count < 1 || count > MAX_THREADS ? -1 : (int32_t)count;
}

int32_t tj_threads_variable(void)
{
    const char *text = getenv("TJIT_THREADS");
    return text && *text ? tj_parse_threads(text) : 0;
}

void tj_limit_threads(int32_t count)
{
    if (count)
        limit = count;
}

void tj_fit_threads_to_machine(void)
{
    limit = BY_MACHINE;
}

int32_t tj_default_threads(void)
{
    int32_t count = limit;
    if (count <= 0)
        count = tj_threads_variable();
    return count > 0 ? count : tj_usable_cpus();
}

int32_t tj_allowed_threads(int32_t wanted)
{
    int32_t most = limit;
    if (most == BY_MACHINE)
        limit = most = tj_default_threads();
    return most && most < wanted ? most : wanted;
}
