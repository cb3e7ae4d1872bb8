/* A store's writer is killed, or finds the disk full or read-only, at each of its steps in turn.
 * The next reader must find the record whole or absent. A script stands in for the generator. */
#include "expect.h"
#include "store/store.h"
#include "target/targets.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KILLED = -1, WRITE_BYTES = 40 };

static const char text[] = "the answer";
static int steps_left = -1; /* the fault strikes at 0 */
static int fault;           /* an errno value, or KILLED */

static bool strikes(void)
{
    if (steps_left < 0 || steps_left--)
        return false;
    if (fault == KILLED)
        (void)raise(SIGKILL);
    errno = fault;
    return true;
}

/* These take the place of the C library's. */
#define REPLACE(Result, name, ...)                                                                 \
    Result faulty_##name(__VA_ARGS__) __asm__(#name);                                              \
    Result faulty_##name(__VA_ARGS__)

REPLACE(int, openat, int folder, const char *name, int flags, mode_t mode)
{
    return flags & O_CREAT && strikes() ? -1 : (int)syscall(SYS_openat, folder, name, flags, mode);
}

REPLACE(ssize_t, write, int file, const void *bytes, size_t size)
{
    return strikes() ? -1
                     : syscall(SYS_write, file, bytes, size < WRITE_BYTES ? size : WRITE_BYTES);
}

/* Some file systems report a full disk only here. */
REPLACE(int, close, int file)
{
    bool was_written = (fcntl(file, F_GETFL) & O_ACCMODE) == O_WRONLY;
    return syscall(SYS_close, file) || (was_written && strikes()) ? -1 : 0;
}

REPLACE(int, renameat, int folder, const char *from, int other, const char *to)
{
    bool fails = strikes() || syscall(SYS_renameat2, folder, from, other, to, 0);
    return fails || (fault == KILLED && strikes()) ? -1 : 0;
}

static void write_generator(void)
{
    Answer answer = {.kind = ANSWER_TEXT, .text_bytes = sizeof text - 1};
    char body[2 * ANSWER_PADDING] = "";
    answer.size_bytes = (uint32_t)tj_answer_size(&answer);
    memcpy(body, text, sizeof text);
    FILE *file = fopen("answer", "w");
    EXPECT(file && fwrite(&answer, sizeof answer, 1, file) &&
           fwrite(body, answer.size_bytes - sizeof answer, 1, file) && !fclose(file));
    file = fopen("generator", "w");
    EXPECT(file && fputs("#!/bin/sh\ncat answer >&0\nexec cat >/dev/null\n", file) >= 0 &&
           !fclose(file) && !chmod("generator", S_IRWXU));
}

typedef struct Run {
    unsigned misses, warnings;
} Run;

static void note_warning(void *run, const char *message)
{
    ((Run *)run)->warnings++;
    EXPECT(strstr(message, "cannot write") && strstr(message, strerror(fault)));
}

static Run ask(void)
{
    Run run = {0};
    Diag diag = {0};
    StoreOptions options = {.target = &tj_x86_64_target,
                            .folder = "store",
                            .generator = "./generator",
                            .warn = note_warning,
                            .user = &run};
    Store *store = tj_store_open(&options, &diag);
    EXPECT(store);
    const Answer *answer =
        tj_store_ask(store, &(Question){.key = "key", .key_bytes = 3, .what = "it"}, &diag);
    EXPECT(answer && strcmp(tj_answer_text(answer), text) == 0);
    run.misses = tj_store_misses(store);
    tj_store_close(store);
    return run;
}

static unsigned count_files(void)
{
    DIR *listing = opendir("store");
    unsigned count = 0;
    EXPECT(listing);
    for (const struct dirent *entry; (entry = readdir(listing));)
        count += *entry->d_name != '.';
    EXPECT(closedir(listing) == 0);
    return count;
}

static void clear(void)
{
    tjit_context *context;
    const tjit_store_info *info;
    tjit_context_options options = {.size = sizeof options, .store = "store"};
    EXPECT(tjit_context_create(&options, &context) == TJIT_OK);
    EXPECT(tjit_context_store_info(context, &info) == TJIT_OK);
    EXPECT(info->num_records == 1 && info->num_damaged == 0 && info->size_bytes > sizeof text);
    EXPECT(tjit_context_clear_store(context) == TJIT_OK && count_files() == 0);
    tjit_context_free(context);
}

/* False once the writer has fewer steps than that. */
static bool survive(int step)
{
    pid_t writer = fork();
    if (!writer) {
        steps_left = step;
        Run run = ask();
        bool was_struck = steps_left < 0;
        EXPECT(run.warnings == was_struck && count_files() == !was_struck);
        _exit(was_struck ? 2 : 0);
    }
    int status = 0;
    EXPECT(waitpid(writer, &status, 0) == writer);
    EXPECT(!status || (fault == KILLED ? WTERMSIG(status) == SIGKILL : WEXITSTATUS(status) == 2));
    EXPECT(ask().warnings == 0 && ask().misses == 0);
    clear();
    return status;
}

int main(void)
{
    static const int faults[] = {KILLED, ENOSPC, EROFS};
    char folder[] = "/tmp/tjit-store-XXXXXX";
    EXPECT(mkdtemp(folder) && chdir(folder) == 0);
    write_generator();
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        int step = 0;
        for (fault = faults[i]; survive(step);)
            step++;
        EXPECT(step >= 7);
    }
    EXPECT(!unlink("answer") && !unlink("generator") && !rmdir("store") && !rmdir(folder));
    return 0;
}
