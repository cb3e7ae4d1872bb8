/* The start of an executable, which runs its entry point as the command does. */
#include "cli/run/entry.h"
#include "cli/run/profile.h"
#include "cli/runner/load.h"
#include "cli/streams.h"
#include "runtime/profile.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The program may end by calling exit, so what must happen afterwards is found here. */
static struct {
    RunOptions options;
    tjit_function function;
    Entry entry;
    pid_t process;
} session;

static tjit_diagnostic locate_entry(void)
{
    return (tjit_diagnostic){.file = loaded_address(manifest.source_name), .place = manifest.place};
}

static tjit_function describe_entry(void)
{
    size_t count = (size_t)manifest.num_params + manifest.num_results;
    const uint8_t *types = loaded_address(manifest.types);
    const char **spellings = (const char **)allocate_data(count * sizeof(char *));
    const char *text = loaded_address(manifest.spellings);
    for (size_t i = 0; i < count; i++, text += strlen(text) + 1)
        spellings[i] = text;
    return (tjit_function){.params = types,
                           .results = types + manifest.num_params,
                           .num_params = manifest.num_params,
                           .num_results = manifest.num_results,
                           .spellings = spellings};
}

static noreturn void show_help(const char *name)
{
    const tjit_function *function = &session.function;
    start_writing();
    printf("usage: %s [flags] [--] [ARGS]\n\nIt calls @%s.\n", name, session.entry.name);
    for (uint32_t i = 0; i < function->num_params + function->num_results; i++)
        printf("  %-10s%s\n", i < function->num_params ? "takes" : "returns",
               function->spellings[i]);
    putchar('\n');
    show_run_flags();
    finish_writing(stdout, "the help");
    exit(EXIT_SUCCESS);
}

static noreturn void refuse_flag(const char *word)
{
    Nearest nearest = {.word = word + 2, .length = strcspn(word + 2, "=")};
    offer_run_flags(&nearest);
    tj_nearest_offer(&nearest, "help", strlen("help"));
    fail_unknown_flag(word, &nearest);
}

/* Moves ARGS to the front of `argv`. Any word that is not a flag is one, such as -1. */
static int take_flags(RunOptions *options, int argc, char **argv)
{
    int count = 1;
    bool has_flags = true;
    for (int i = 1, num_taken; i < argc; i += num_taken ? num_taken : 1) {
        num_taken = has_flags ? take_run_flag(options, argv + i) : 0;
        if (num_taken)
            continue;
        if (!has_flags || strncmp(argv[i], "--", 2) != 0)
            argv[count++] = argv[i];
        else if (!argv[i][2])
            has_flags = false;
        else if (strcmp(argv[i], "--help") == 0)
            show_help(argv[0]);
        else
            refuse_flag(argv[i]);
    }
    argv[count] = NULL;
    return count;
}

static void visit_profile(void *profile, tjit_site_visitor visit, void *user)
{
    tj_profile_visit(profile, visit, user);
}

static void end_session(void)
{
    finalize_program();
    if (manifest.profile && getpid() == session.process)
        report_profile(session.options.profile, loaded_address(manifest.source_name), visit_profile,
                       loaded_address(manifest.profile));
}

int main(int argc, char **argv)
{
    RunOptions *options = &session.options;
    Entry *entry = &session.entry;
    session.function = describe_entry();
    *entry = (Entry){.name = loaded_address(manifest.entry),
                     .program_name = argv[0],
                     .asked_result = loaded_address(manifest.asked_result),
                     .function = &session.function,
                     .locate = locate_entry,
                     .options = options,
                     .call = (tjit_packed_function)loaded_address(manifest.call)};
    check_entry(entry);
    *options = DEFAULT_RUN_OPTIONS;
    options->profile = loaded_address(manifest.profile_file);
    options->arguments = argv;
    options->num_arguments = (entry->takes_argv ? argc : take_flags(options, argc, argv)) - 1;
    if (options->profile && !manifest.profile)
        fail("this program has no counters; compile it again with --profile");
    settle_threads(options);
    prepare_entry(entry);
    session.process = getpid();
    atexit(end_session);
    initialize_program(options->num_arguments + 1, argv);
    call_entry(entry);
    if (!entry->result_is_status)
        finalize_program();
    return conclude_entry(entry);
}
