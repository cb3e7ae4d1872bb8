/* The flags that say how to run a program. An executable takes them as the command does. */
#ifndef TJ_CLI_RUN_OPTIONS_H
#define TJ_CLI_RUN_OPTIONS_H

#include "base/nearest.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdnoreturn.h>

typedef struct Strings {
    const char **at;
    size_t count;
} Strings;

void append(Strings *strings, const char *text);

typedef struct RunOptions {
    Strings inputs, outputs, expected;
    Strings words;     /* all of these flags, as typed */
    double atol, rtol; /* negative: by the element's type */
    bool prints_all;   /* --output with no file */
    bool has_benchmark;
    const char *profile; /* a file, "" for a table, or NULL for none */
    long num_runs;       /* 0: as many as fit a short time */
    int num_threads;     /* 0 unless it was asked for */
    /* The program's arguments, after one spare entry for its name. They end with NULL. */
    char **arguments;
    int num_arguments;
} RunOptions;

#define DEFAULT_RUN_OPTIONS ((RunOptions){.atol = -1, .rtol = -1})

/* Returns how many words it took, or 0 if the first is not one of these flags. */
int take_run_flag(RunOptions *options, char **words);
/* Takes $TJIT_THREADS if there was no flag, and holds the process to either. */
void settle_threads(RunOptions *options);
void show_run_flags(void);
void offer_run_flags(Nearest *nearest);
noreturn void fail_unknown_flag(const char *word, const Nearest *nearest);

/* Whether any flag was given that means nothing unless the program runs. */
static inline bool wants_data(const RunOptions *options)
{
    return options->inputs.count || options->outputs.count || options->expected.count ||
           options->prints_all || options->has_benchmark;
}

#endif
