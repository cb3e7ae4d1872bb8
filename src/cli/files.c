/* Reads files whole, and replaces them by renaming, so that a failure leaves the old one. */
#include "cli/files.h"

#include "base/fd.h"
#include "cli/report.h"
#include "cli/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* A pipe may never end. */
static void check_length(const Input *input, size_t length)
{
    if (length > INT32_MAX)
        fail("'%s' is larger than 2 GiB; save it in a file that can be mapped", input->name);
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
    int file = tj_fd_raise(open(folder ? folder : "/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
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

static void read_whole(Input *input, int file, const struct stat *status)
{
    enum { PROMPT_BYTES = 128 << 20 };
    if (S_ISREG(status->st_mode))
        check_length(input, (size_t)status->st_size);
    size_t capacity = S_ISREG(status->st_mode) ? (size_t)status->st_size + 1 : 1 << 16;
    input->text = resize(NULL, capacity + TJIT_TEXT_PADDING);
    read_up_to(input, &capacity, file, S_ISFIFO(status->st_mode) ? PROMPT_BYTES : SIZE_MAX);
    if (S_ISFIFO(status->st_mode) && input->length >= PROMPT_BYTES) {
        read_through_file(input, &capacity, file);
        read_up_to(input, &capacity, file, SIZE_MAX);
    }
    memset(input->text + input->length, 0, TJIT_TEXT_PADDING);
}

/* The file goes over zero pages, which give the padding if its last page has no room for that. */
static bool map_whole(Input *input, int file, const struct stat *status, int access)
{
    enum { MIN_MAPPED_BYTES = 256 << 10 }; /* less is faster to read */
    size_t length = (size_t)status->st_size;
    if (!S_ISREG(status->st_mode) || length < MIN_MAPPED_BYTES || lseek(file, 0, SEEK_CUR) != 0)
        return false;
    char *text = mmap(NULL, length + TJIT_TEXT_PADDING, PROT_READ,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (text == MAP_FAILED)
        return false;
    if (mmap(text, length, access, MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, file, 0) ==
        MAP_FAILED) {
        munmap(text, length + TJIT_TEXT_PADDING);
        return false;
    }
    lseek(file, 0, SEEK_END); /* as if it had been read, should it be standard input */
    input->text = text;
    input->length = length;
    input->is_mapped = true;
    return true;
}

/* `access` is PROT_NONE for a file that must not be mapped. */
static Input take_input(const char *path, int access)
{
    bool is_stdin = strcmp(path, "-") == 0;
    Input input = {.name = is_stdin ? "<stdin>" : path};
    int file = is_stdin ? STDIN_FILENO : tj_fd_raise(open(path, O_RDONLY | O_CLOEXEC));
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        fail("cannot open '%s': %s", input.name, strerror(errno));
    input.is_named_file = !is_stdin && S_ISREG(status.st_mode);
    if (access == PROT_NONE || !map_whole(&input, file, &status, access))
        read_whole(&input, file, &status);
    if (!is_stdin)
        close(file);
    return input;
}

Input read_input(const char *path)
{
    return take_input(path, PROT_NONE);
}

Input map_input(const char *path, bool is_writable)
{
    Input input = take_input(path, is_writable ? PROT_READ | PROT_WRITE : PROT_READ);
    keep_forever(input.text);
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

static int folder_length(const char *path)
{
    return (int)(basename(path) - path);
}

/* The descriptor that a link such as /proc/self/fd/1 stands for, or -1. */
static int descriptor_behind(const char *link, const struct stat *status)
{
    struct stat proc;
    struct stat file;
    int fd = (int)strtol(basename(link), NULL, 10);
    bool is_ours = stat("/proc/self", &proc) == 0 && status->st_dev == proc.st_dev &&
                   stat(link, &file) == 0 && tj_fd_holds(fd, (FileId){file.st_dev, file.st_ino});
    return is_ours ? fd : -1;
}

/* Gives the path that the links lead to, which need not exist. Returns the descriptor that it
 * stands for, or -1. */
static int follow_links(const char *path, char **destination)
{
    enum { MAX_LINKS = 40 }; /* Linux's own limit, past which stat fails */
    *destination = format_text("%s", path);
    struct stat status;
    for (int i = 0; i < MAX_LINKS; i++) {
        char *link = *destination;
        char target[PATH_MAX] = "";
        if (lstat(link, &status) != 0 || readlink(link, target, sizeof target - 1) < 0)
            break;
        int fd = descriptor_behind(link, &status);
        if (fd >= 0)
            return fd;
        *destination =
            format_text("%.*s%s", *target == '/' ? 0 : folder_length(link), link, target);
        free(link);
    }
    return -1;
}

bool is_stream(const char *path)
{
    char *destination;
    int fd = follow_links(path, &destination);
    free(destination);
    struct stat status;
    return fd >= 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

/* The name is short, since the destination's may be as long as a name can be. */
static int open_temporary(Draft *draft, mode_t mode)
{
    for (unsigned attempt = 0;; attempt++) {
        char *name = format_text("%.*stjit-%d-%u.tmp", folder_length(draft->destination),
                                 draft->destination, getpid(), attempt);
        int file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (file >= 0) {
            draft->temporary = name;
            return tj_fd_raise(file);
        }
        free(name);
        if (errno != EEXIST)
            return -1;
    }
}

static void copy_access_list(int file, const char *from)
{
    static const char name[] = "system.posix_acl_access";
    char *list = resize(NULL, XATTR_SIZE_MAX);
    ssize_t size_bytes = getxattr(from, name, list, XATTR_SIZE_MAX);
    if (size_bytes < 0 || fsetxattr(file, name, list, (size_t)size_bytes, 0) != 0)
        fremovexattr(file, name); /* the folder's default */
    free(list);
}

/* Where the owner or the group cannot be kept, nobody gains by that. A file system without modes
 * leaves the file as it made it. */
static void copy_permissions(int file, const Draft *draft, const struct stat *old)
{
    mode_t mode = old->st_mode & ACCESSPERMS;
    if (fchown(file, old->st_uid, old->st_gid) == 0)
        mode = old->st_mode & ALLPERMS;
    else if (fchown(file, (uid_t)-1, old->st_gid) != 0)
        mode &= ~S_IRWXG | (mode & S_IRWXO) << 3;
    /* A new program has none of the old one's privileges, and runs for those who may read it. */
    if (draft->is_executable)
        mode = (mode & ACCESSPERMS) | (mode & S_IXUSR ? 0 : (mode & 0444) >> 2);
    copy_access_list(file, draft->destination);
    fchmod(file, mode);
}

/* A device or a pipe cannot be replaced, and a symbolic link should not be. Nor should the file
 * behind /dev/stdout, to which more may be written. */
static int open_draft(Draft *draft, struct stat *old)
{
    int fd = follow_links(draft->path, &draft->destination);
    if (fd >= 0)
        return fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (stat(draft->path, old) != 0)
        return errno == ENOENT ? open_temporary(draft, draft->is_executable ? 0777 : 0666) : -1;
    if (!S_ISREG(old->st_mode))
        return tj_fd_raise(open(draft->path, O_WRONLY | O_CLOEXEC | O_NOCTTY));
    return open_temporary(draft, 0600);
}

static bool write_draft(Draft *draft)
{
    struct stat old = {0};
    int file = open_draft(draft, &old);
    if (file < 0 || !write_all(file, draft->bytes, draft->size_bytes))
        return false;
    if (S_ISREG(old.st_mode))
        copy_permissions(file, draft, &old);
    return close(file) == 0;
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
    start_writing();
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
    stop_writing();
}
