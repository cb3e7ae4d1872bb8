/* OpenMP's settings: their first values, from the environment, and the calls that change them for
 * the current task. A variable whose value is not valid counts as unset. */
#include "runtime/openmp.h"
#include "runtime/threads.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

enum { SUPPORTED_LEVELS = INT32_MAX };
#define MONOTONIC_BIT 0x80000000U /* of omp_sched_t */

static Environment environment;

static const char *variable(const char *name)
{
    const char *text = getenv(name);
    return text ? text : "";
}

/* Passes white space, and then the word if it is there, in either case. */
static bool take_word(const char **text, const char *word)
{
    while (isspace((unsigned char)**text))
        ++*text;
    bool is_there = strncasecmp(*text, word, strlen(word)) == 0;
    *text += is_there ? strlen(word) : 0;
    return is_there;
}

static bool is_at_end(const char *text)
{
    return take_word(&text, "") && !*text;
}

/* Negative if there is none. */
static int32_t take_number(const char **text)
{
    char *end;
    long number = strtol(*text, &end, 10);
    bool is_there = end != *text && number >= 0;
    *text = end;
    return !is_there ? -1 : number < INT32_MAX ? (int32_t)number : INT32_MAX;
}

static int32_t read_number(const char *name, int32_t least, int32_t otherwise)
{
    const char *text = variable(name);
    int32_t number = take_number(&text);
    return number >= least && is_at_end(text) ? number : otherwise;
}

static bool read_flag(const char *name, bool otherwise)
{
    const char *text = variable(name);
    return take_word(&text, otherwise ? "false" : "true") && is_at_end(text) ? !otherwise
                                                                             : otherwise;
}

/* SIZE[,SIZE...] */
static void read_team_sizes(int32_t *sizes)
{
    const char *text = variable("OMP_NUM_THREADS");
    int32_t size;
    int level = 0;
    do {
        size = take_number(&text);
        if (level < MAX_LISTED_LEVELS)
            sizes[level++] = size;
    } while (size > 0 && take_word(&text, ","));
    if (size <= 0 || !is_at_end(text))
        memset(sizes, 0, MAX_LISTED_LEVELS * sizeof *sizes);
}

/* [MODIFIER:]KIND[,CHUNK] */
static Schedule read_schedule(void)
{
    static const char kinds[][8] = {[SCHEDULE_STATIC] = "static", "dynamic", "guided", "auto"};
    const char *text = variable("OMP_SCHEDULE");
    Schedule schedule = {SCHEDULE_STATIC, take_word(&text, "monotonic"), 0};
    bool is_valid = true;
    if (schedule.is_monotonic || take_word(&text, "nonmonotonic"))
        is_valid = take_word(&text, ":");
    while (schedule.kind <= SCHEDULE_AUTO && !take_word(&text, kinds[schedule.kind]))
        schedule.kind++;
    if (take_word(&text, ",") && (schedule.chunk = take_number(&text)) <= 0)
        is_valid = false;
    is_valid = is_valid && schedule.kind <= SCHEDULE_AUTO && is_at_end(text);
    return is_valid ? schedule : (Schedule){.kind = SCHEDULE_STATIC};
}

/* SIZE[B|K|M|G], in K by default. */
static size_t read_stack_bytes(void)
{
    static const char units[][2] = {"b", "k", "m", "g"};
    const char *text = variable("OMP_STACKSIZE");
    int32_t size = take_number(&text);
    unsigned unit = 0;
    while (unit < 4 && !take_word(&text, units[unit]))
        unit++;
    return size > 0 && is_at_end(text) ? (size_t)size << 10 * (unit < 4 ? unit : 1) : 0;
}

static void read_environment(void)
{
    read_team_sizes(environment.num_threads);
    bool is_nested = read_flag("OMP_NESTED", environment.num_threads[1] != 0);
    environment.settings = (Settings){
        .num_threads = tj_default_threads(),
        .max_active_levels =
            read_number("OMP_MAX_ACTIVE_LEVELS", 0, is_nested ? SUPPORTED_LEVELS : 1),
        .is_dynamic = read_flag("OMP_DYNAMIC", false),
        .schedule = read_schedule(),
    };
    environment.thread_limit = read_number("OMP_THREAD_LIMIT", 1, INT32_MAX);
    environment.stack_bytes = read_stack_bytes();
}

const Environment *tj_openmp_environment(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
    return &environment;
}

static Settings *settings(void)
{
    return tj_openmp_self()->settings;
}

static int32_t get_threads(void)
{
    return settings()->num_threads;
}

static void set_threads(int32_t size)
{
    settings()->num_threads = size > 0 ? size : 1;
}

static int32_t get_dynamic(void)
{
    return settings()->is_dynamic;
}

static void set_dynamic(int32_t is_dynamic)
{
    settings()->is_dynamic = is_dynamic;
}

static int32_t get_levels(void)
{
    return settings()->max_active_levels;
}

static void set_levels(int32_t levels)
{
    if (levels >= 0)
        settings()->max_active_levels = levels;
}

static int32_t supported_levels(void)
{
    return SUPPORTED_LEVELS;
}

static int32_t get_nested(void)
{
    return get_levels() > 1 && get_levels() > tj_openmp_self()->team->active_level;
}

static void set_nested(int32_t is_nested)
{
    if (is_nested || get_levels() > 1)
        set_levels(is_nested ? SUPPORTED_LEVELS : 1);
}

static void get_schedule(uint32_t *kind, int32_t *chunk)
{
    const Schedule *schedule = &settings()->schedule;
    *kind = schedule->kind | (schedule->is_monotonic ? MONOTONIC_BIT : 0);
    *chunk = schedule->chunk ? (int32_t)schedule->chunk : schedule->kind != SCHEDULE_STATIC;
}

static void set_schedule(uint32_t bits, int32_t chunk)
{
    uint32_t kind = bits & ~MONOTONIC_BIT;
    if (kind >= SCHEDULE_STATIC && kind <= SCHEDULE_AUTO)
        settings()->schedule = (Schedule){kind, bits != kind, chunk > 0 ? chunk : 0};
}

static int32_t thread_limit(void)
{
    return tj_openmp_environment()->thread_limit;
}

static int32_t in_final(void)
{
    return settings()->is_final;
}

static double ask_clock(int (*ask)(clockid_t, struct timespec *))
{
    struct timespec time;
    ask(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static double wall_time(void)
{
    return ask_clock(clock_gettime);
}

static double wall_tick(void)
{
    return ask_clock(clock_getres);
}

const SupportSymbol tj_support_openmp_settings[] = {
    OMP("get_max_threads", get_threads),
    OMP("set_num_threads", set_threads),
    OMP("get_dynamic", get_dynamic),
    OMP("set_dynamic", set_dynamic),
    OMP("get_max_active_levels", get_levels),
    OMP("set_max_active_levels", set_levels),
    OMP("get_supported_active_levels", supported_levels),
    OMP("get_nested", get_nested),
    OMP("set_nested", set_nested),
    OMP("get_schedule", get_schedule),
    OMP("set_schedule", set_schedule),
    OMP("get_thread_limit", thread_limit),
    OMP("in_final", in_final),
    OMP("get_num_procs", tj_num_cpus),
    OMP("get_wtime", wall_time),
    OMP("get_wtick", wall_tick),
    {0},
};
