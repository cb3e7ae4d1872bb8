/* Runs a program for the other target: makes its executable in memory, and starts QEMU on it. */
#include "base/fd.h"
#include "cli/aot/emit.h"
#include "cli/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns a descriptor that QEMU inherits. */
static int make_executable(const CompiledProgram *program)
{
    Draft draft;
    start_draft(&draft, NULL, true);
    link_program(program, draft.stream);
    close_draft(&draft);
    int file = tj_fd_memory_file("mlir-tjit");
    if (file < 0 || fcntl(file, F_SETFD, 0) != 0 || !write_all(file, draft.bytes, draft.size_bytes))
        fail("cannot make a file in memory for QEMU: %s; use -o", strerror(errno));
    free(draft.bytes);
    return file;
}

/* Where Debian's cross packages put the C library, unless the user or the system has one. */
static void find_c_library(const Target *target)
{
    char *prefix = format_text("/usr/%s-linux-gnu", target->name);
    char *interpreter = format_text("%s%s", prefix, target->linking->interpreter);
    if (!getenv("QEMU_LD_PREFIX") && access(target->linking->interpreter, F_OK) != 0) {
        if (access(interpreter, F_OK) != 0)
            fail("there is no C library for %s in %s; install libc6-%s-cross, or set "
                 "QEMU_LD_PREFIX",
                 target->name, prefix, target->linking->debian_name);
        setenv("QEMU_LD_PREFIX", prefix, true);
    }
    free(interpreter);
    free(prefix);
}

static noreturn void start_emulator(const CompiledProgram *program, int file)
{
    const Entry *entry = program->entry;
    const RunOptions *options = entry->options;
    Strings words = {0};
    append(&words, format_text("qemu-%s", program->target->name));
    append(&words, "-0");
    append(&words, entry->program_name);
    append(&words, format_text("/proc/self/fd/%d", file));
    for (size_t i = 0; !entry->takes_argv && i <= options->words.count; i++)
        append(&words, i < options->words.count ? options->words.at[i] : "--");
    for (int i = 1; i <= options->num_arguments; i++)
        append(&words, options->arguments[i]);
    append(&words, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execvp(words.at[0], (char *const *)words.at);
    complain("cannot start %s: %s; install qemu-user, or add --compile-only or -o", words.at[0],
             strerror(errno));
    _exit(EXIT_FAILURE);
}

int emulate_program(const CompiledProgram *program)
{
    const RunOptions *options = program->entry->options;
    if (program->entry->takes_argv && wants_data(options))
        fail("'@%s' takes argc and argv, so under QEMU it can have no --input, --output, --expect "
             "or --benchmark",
             program->entry->name);
    int file = make_executable(program);
    find_c_library(program->target);
    pid_t child = fork();
    if (!child)
        start_emulator(program, file);
    int status;
    while (child < 0 || waitpid(child, &status, 0) < 0)
        if (child < 0 || errno != EINTR)
            fail("cannot run QEMU: %s", strerror(errno));
    if (WIFSIGNALED(status)) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}
