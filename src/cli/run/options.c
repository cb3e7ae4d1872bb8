/* As for the command's other flags: one dash or two, and a value after `=` or in the next word. */
#include "cli/run/options.h"

#include "cli/files.h"
#include "cli/report.h"
#include "cli/run/data.h"
#include "runtime/threads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct RunFlag {
    const char *name;
    const char *value; /* in brackets if it may be left out */
    void (*take)(RunOptions *options, const char *value);
    const char *help;
} RunFlag;

void append(Strings *strings, const char *text)
{
    strings->at = resize((void *)strings->at, (strings->count + 1) * sizeof *strings->at);
    strings->at[strings->count++] = text;
}

static void append_each(Strings *strings, const char *value, size_t (*first_length)(const char *))
{
    do {
        size_t length = first_length(value);
        append(strings, format_text("%.*s", (int)length, value));
        value += length;
    } while (*value++);
}

static void take_input(RunOptions *options, const char *value)
{
    append_each(&options->inputs, value, first_data_length);
}

static void take_expect(RunOptions *options, const char *value)
{
    append_each(&options->expected, value, first_data_length);
}

static void take_output(RunOptions *options, const char *value)
{
    if (value)
        append_each(&options->outputs, value, first_output_length);
    else
        options->prints_all = true;
}

static double parse_tolerance(const char *value)
{
    char *end;
    double tolerance = strtod(value, &end);
    if (!*value || *end || !(tolerance >= 0))
        fail("'%s' is not a tolerance; give a number of 0 or more, such as 1e-5", value);
    return tolerance;
}

static void take_atol(RunOptions *options, const char *value)
{
    options->atol = parse_tolerance(value);
}

static void take_rtol(RunOptions *options, const char *value)
{
    options->rtol = parse_tolerance(value);
}

static void take_benchmark(RunOptions *options, const char *value)
{
    enum { MAX_RUNS = 100000000 };
    char *end = NULL;
    options->has_benchmark = true;
    options->num_runs = value ? strtol(value, &end, 10) : 0;
    if (value && (*end || options->num_runs < 1 || options->num_runs > MAX_RUNS))
        fail("'--benchmark=%s': give a count from 1 to %d", value, MAX_RUNS);
}

static void take_profile(RunOptions *options, const char *value)
{
    if (value && !has_suffix(value, ".json") && !has_suffix(value, ".csv"))
        fail("'--profile=%s': name a .json or .csv file, or none for a table", value);
    options->profile = value ? value : "";
}

static void take_threads(RunOptions *options, const char *value)
{
    options->num_threads = tj_parse_threads(value);
    if (options->num_threads < 0)
        fail("'--threads=%s': give a count from 1 to %d", value, MAX_THREADS);
}

void settle_threads(RunOptions *options)
{
    if (!options->num_threads && (options->num_threads = tj_threads_variable()) < 0)
        fail(BAD_THREADS_VARIABLE);
    tj_limit_threads(options->num_threads);
    tj_fit_threads_to_machine();
}

// clang-format off
static const RunFlag table[] = {
    {"input", "=DATA", take_input, "the next parameter: FILE.npy, or a spec such as 4x8xf32=1.5"},
    {"output", "[=FILE.npy]", take_output, "write the next output, or print them all"},
    {"expect", "=DATA", take_expect, "fail unless the next output is close to this"},
    {"atol", "=X", take_atol, "the absolute tolerance of --expect"},
    {"rtol", "=X", take_rtol, "the relative tolerance of --expect"},
    {"benchmark", "[=N]", take_benchmark, "warm up, then time N calls"},
    {"profile", "[=FILE]", take_profile, "time each function, loop and kernel; FILE is .json or .csv"},
    {"threads", "=N", take_threads, "for large kernels and parallel loops (default: $TJIT_THREADS, or every CPU)"},
    {0},
};
// clang-format on

void show_run_flags(void)
{
    for (const RunFlag *flag = table; flag->name; flag++)
        printf("  --%s%-*s%s\n", flag->name, 26 - (int)strlen(flag->name), flag->value, flag->help);
}

void offer_run_flags(Nearest *nearest)
{
    for (const RunFlag *flag = table; flag->name; flag++)
        tj_nearest_offer(nearest, flag->name, strlen(flag->name));
}

void fail_unknown_flag(const char *word, const Nearest *nearest)
{
    fail("unknown flag '%s'; did you mean '%s%.*s'? See --help", word,
         nearest->name_length > 2 ? "--" : "-", (int)nearest->name_length, nearest->name);
}

int take_run_flag(RunOptions *options, char **words)
{
    if (words[0][0] != '-')
        return 0;
    const char *name = words[0] + (words[0][1] == '-' ? 2 : 1);
    size_t length = strcspn(name, "=");
    const RunFlag *flag = table;
    while (flag->name && (strlen(flag->name) != length || memcmp(flag->name, name, length) != 0))
        flag++;
    if (!flag->name)
        return 0;
    const char *value = name[length] ? name + length + 1 : NULL;
    bool takes_next =
        !value && (*flag->value == '=' || (flag->take == take_output && words[1] &&
                                           *words[1] != '-' && has_suffix(words[1], ".npy")));
    if (takes_next && !words[1])
        fail("'%s' needs a value: %s%s", words[0], words[0], flag->value);
    flag->take(options, takes_next ? words[1] : value);
    for (int i = 0; i <= takes_next; i++)
        append(&options->words, words[i]);
    return 1 + takes_next;
}
