#include "runtime/threads.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sysinfo.h>

enum { NOT_YET_KNOWN = -1 };

static _Atomic int32_t limit, machine_limit; /* each 0 for none */

static int32_t at_most(int32_t count, int64_t most)
{
    return most > 0 && most < count ? (int32_t)most : count;
}

int32_t tj_num_cpus(void)
{
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) == 0)
        return at_most(MAX_THREADS, CPU_COUNT(&cpus));
    return at_most(MAX_THREADS, get_nprocs());
}

/* A container may have the time of fewer CPUs than it can see. 0 if there is no such quota. */
static int64_t cpu_quota(void)
{
    char line[64] = "", *end;
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    if (!file)
        return 0;
    bool has_line = fgets(line, sizeof line, file);
    fclose(file);
    int64_t quota = strtoll(line, &end, 10), period = strtoll(end, NULL, 10);
    return has_line && quota > 0 && period > 0 ? (quota - 1) / period + 1 : 0;
}

int32_t tj_usable_cpus(void)
{
    return at_most(tj_num_cpus(), cpu_quota());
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
    limit = count;
}

void tj_fit_threads_to_machine(void)
{
    machine_limit = NOT_YET_KNOWN;
}

static int32_t asked_threads(void)
{
    int32_t count = limit;
    return count ? count : tj_threads_variable();
}

int32_t tj_default_threads(void)
{
    int32_t count = asked_threads();
    return count > 0 ? count : tj_num_cpus();
}

int32_t tj_allowed_threads(int32_t wanted)
{
    if (machine_limit == NOT_YET_KNOWN) {
        int32_t count = asked_threads();
        machine_limit = count > 0 ? count : tj_usable_cpus();
    }
    return at_most(wanted, limit ? limit : machine_limit);
}
