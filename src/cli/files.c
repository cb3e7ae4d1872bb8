/* Reads files whole, and replaces them by renaming, so that a failure leaves the old one. */
#include "cli/files.h"

#include "cli/report.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The library has the same limit, but would see the text only once it was all in memory. */
static void check_length(const Input *input, size_t length)
{
    if (length > INT32_MAX)
        fail("'%s' is larger than 2 GiB", input->name);
}

static size_t read_some(const Input *input, int file, char *to, size_t room_bytes)
{
    ssize_t got;
    do
        got = read(file, to, room_bytes);
    while (got < 0 && errno == EINTR);
    if (got < 0)
        fail("cannot read '%s': %s", input->name, strerror(errno));
    return (size_t)got;
}

/* Appends until the end of `file`, or until the text has `most_bytes`. */
static void read_up_to(Input *input, size_t *capacity, int file, size_t most_bytes)
{
    for (size_t got = 1; got && input->length < most_bytes; input->length += got) {
        if (input->length == *capacity)
            input->text = resize(input->text, (*capacity *= 2) + TJIT_TEXT_PADDING);
        got = read_some(input, file, input->text + input->length, *capacity - input->length);
        check_length(input, input->length + got);
    }
}

/* Passes the rest of a pipe through a file, so that one which never ends cannot take 2 GiB of
 * memory. What the file has no room for stays in the pipe. */
static void read_through_file(Input *input, size_t *capacity, int pipe)
{
    enum { STEP_BYTES = 1 << 20 };
    const char *folder = getenv("TMPDIR");
    int file = open(folder ? folder : "/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (file < 0)
        return;
    void (*handler)(int) = signal(SIGXFSZ, SIG_IGN);
    size_t length = input->length;
    for (ssize_t moved; (moved = splice(pipe, NULL, file, NULL, STEP_BYTES, 0)) > 0;)
        check_length(input, length += (size_t)moved);
    signal(SIGXFSZ, handler);
    lseek(file, 0, SEEK_SET);
    read_up_to(input, capacity, file, SIZE_MAX);
    close(file);
}

Input read_input(const char *path)
{
    enum { PROMPT_BYTES = 128 << 20 };
    bool is_stdin = strcmp(path, "-") == 0;
    Input input = {.name = is_stdin ? "<stdin>" : path};
    int file = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        fail("cannot open '%s': %s", input.name, strerror(errno));
    if (S_ISREG(status.st_mode))
        check_length(&input, (size_t)status.st_size);
    size_t capacity = S_ISREG(status.st_mode) ? (size_t)status.st_size + 1 : 1 << 16;
    input.text = resize(NULL, capacity + TJIT_TEXT_PADDING);
    read_up_to(&input, &capacity, file, S_ISFIFO(status.st_mode) ? PROMPT_BYTES : SIZE_MAX);
    if (S_ISFIFO(status.st_mode) && input.length >= PROMPT_BYTES) {
        read_through_file(&input, &capacity, file);
        read_up_to(&input, &capacity, file, SIZE_MAX);
    }
    memset(input.text + input.length, 0, TJIT_TEXT_PADDING);
    if (!is_stdin)
        close(file);
    return input;
}

bool has_suffix(const char *path, const char *suffix)
{
    return strlen(path) >= strlen(suffix) &&
           strcmp(path + strlen(path) - strlen(suffix), suffix) == 0;
}

void start_draft(Draft *draft, const char *path, bool is_executable)
{
    *draft = (Draft){.path = path, .is_executable = is_executable};
    draft->stream = open_memstream(&draft->bytes, &draft->size_bytes);
    if (!draft->stream)
        fail("out of memory");
}

void close_draft(Draft *draft)
{
    if (draft->stream && (ferror(draft->stream) || fclose(draft->stream) != 0))
        fail("out of memory");
    draft->stream = NULL;
}

bool write_all(int file, const char *bytes, size_t size_bytes)
{
    for (const char *end = bytes + size_bytes; bytes < end;) {
        ssize_t written = write(file, bytes, (size_t)(end - bytes));
        if (written < 0 && errno != EINTR)
            return false;
        bytes += written > 0 ? written : 0;
    }
    return true;
}

/* A device or a pipe cannot be replaced, and a symbolic link should not be. */
static int open_draft(Draft *draft)
{
    struct stat status;
    if (stat(draft->path, &status) == 0 && !S_ISREG(status.st_mode))
        return open(draft->path, O_WRONLY | O_CLOEXEC);
    char *real = realpath(draft->path, NULL);
    draft->destination = real ? real : format_text("%s", draft->path);
    for (unsigned attempt = 0;; attempt++) {
        char *name = format_text("%s.%d-%u.tmp", draft->destination, getpid(), attempt);
        int file =
            open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, draft->is_executable ? 0777 : 0666);
        if (file >= 0)
            draft->temporary = name;
        if (file >= 0 || errno != EEXIST)
            return file;
        free(name);
    }
}

static bool write_draft(Draft *draft)
{
    int file = open_draft(draft);
    return file >= 0 && write_all(file, draft->bytes, draft->size_bytes) && close(file) == 0;
}

static noreturn void give_up(const Draft *drafts, size_t count, const Draft *failed)
{
    int error = errno;
    for (size_t i = 0; i < count; i++)
        if (drafts[i].temporary)
            unlink(drafts[i].temporary);
    fail("cannot write '%s': %s", failed->path, strerror(error));
}

void publish_drafts(Draft *drafts, size_t count)
{
    /* Passing a limit on file size should be an error like a full disk, which is cleaned up. */
    void (*handler)(int) = signal(SIGXFSZ, SIG_IGN);
    for (Draft *draft = drafts; draft < drafts + count; draft++)
        close_draft(draft);
    for (Draft *draft = drafts; draft < drafts + count; draft++)
        if (!write_draft(draft))
            give_up(drafts, count, draft);
    for (Draft *draft = drafts; draft < drafts + count; draft++)
        if (draft->temporary && rename(draft->temporary, draft->destination) != 0)
            give_up(drafts, count, draft);
    for (Draft *draft = drafts; draft < drafts + count; draft++) {
        free(draft->bytes);
        free(draft->destination);
        free(draft->temporary);
    }
    signal(SIGXFSZ, handler);
}
