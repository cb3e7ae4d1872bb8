/* Starts the generator, asks it, and survives whatever becomes of it. */
#include "store/client.h"

#include "generator_version.h"
#include "store/folder.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { DEFAULT_TIMEOUT_SECONDS = 120, REPORT_EVERY_MS = 1000, EXEC_FAILED = 127 };

static const char generator_name[] = "mlir-tjit-gen";

/* One request and its answer. */
typedef struct Exchange {
    Client *client;
    const Question *question;
    int64_t deadline_ms;
    bool timed_out;
} Exchange;

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static double timeout_seconds(void)
{
    return tj_positive_setting("TJIT_GENERATOR_TIMEOUT", DEFAULT_TIMEOUT_SECONDS);
}

static bool is_in(const char *folder, size_t length, const char *below, const char *name,
                  char path[PATH_MAX])
{
    return snprintf(path, PATH_MAX, "%.*s/%s%s", (int)length, folder, below, name) < PATH_MAX &&
           access(path, X_OK) == 0;
}

static bool is_near(const char *file, const char *name, char path[PATH_MAX])
{
    /* From bin, from lib, and from lib/TRIPLE or the bin of a cross build. */
    static const char *const ways[] = {"", "../bin/", "../../bin/"};
    char real[PATH_MAX];
    if (!file || !strchr(file, '/') || !realpath(file, real))
        return false;
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        if (is_in(real, (size_t)(strrchr(real, '/') - real), ways[i], name, path))
            return true;
    return false;
}

bool tj_find_program(const char *name, char path[PATH_MAX])
{
    Dl_info library;
    if ((dladdr((void *)now_ms, &library) && is_near(library.dli_fname, name, path)) ||
        is_near("/proc/self/exe", name, path))
        return true;
    for (const char *at = secure_getenv("PATH"); at && *at; at += *at == ':') {
        size_t length = strcspn(at, ":");
        if (*at == '/' && is_in(at, length, "", name, path))
            return true;
        at += length;
    }
    return false;
}

static int spawn(Client *client, char *const *arguments, int socket)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    /* Its diagnostics come as answers. Anything else that it prints would spoil the program's. */
    error = posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    if (!error && (!secure_getenv("TJIT_GENERATOR_VERBOSE") || fcntl(STDERR_FILENO, F_GETFD) < 0))
        error = posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (!error)
        error = posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    if (!error)
        error = posix_spawn(&client->pid, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* Returns an errno value. */
static int start_at(Client *client, const char *path)
{
    const StoreOptions *options = client->options;
    char version[24];
    snprintf(version, sizeof version, "%016" PRIx64, (uint64_t)GENERATOR_VERSION);
    const char *fixed[] = {path, "--serve", version, client->flavour->target, client->flavour->cpu};
    size_t num_fixed = sizeof fixed / sizeof *fixed;
    int ends[2];
    /* A socket, since writing to a broken pipe would raise SIGPIPE in the caller's process. */
    if (access(path, X_OK) != 0 || !tj_fd_socket_pair(ends))
        return errno;
    const char **arguments =
        (const char **)calloc(num_fixed + options->num_extensions + 1, sizeof *arguments);
    int error = ENOMEM;
    if (arguments) {
        for (size_t i = 0; i < num_fixed + options->num_extensions; i++)
            arguments[i] = i < num_fixed ? fixed[i] : options->extensions[i - num_fixed];
        error = spawn(client, (char *const *)arguments, ends[1]);
    }
    free((void *)arguments);
    close(ends[1]);
    client->parent = getpid();
    client->socket = ends[0];
    client->socket_id = tj_file_id(ends[0]);
    if (error) {
        close(ends[0]);
        client->pid = 0;
    }
    return error;
}

const char *tj_generator_path(const StoreOptions *options, char found[PATH_MAX])
{
    const char *named = options->generator ? options->generator : secure_getenv("TJIT_GENERATOR");
    if (named && *named)
        return named;
    return tj_find_program(generator_name, found) ? found : NULL;
}

static bool start(Client *client, const Question *question, Diag *diag)
{
    char found[PATH_MAX];
    const char *path = tj_generator_path(client->options, found);
    int error = path ? start_at(client, path) : ENOENT;
    if (error)
        return tj_fail(diag, TJIT_ERR_GENERATOR, question->source,
                       "%s needs the generator, but '%s' cannot be started (%s): install it beside "
                       "mlir-tjit, name it in %s, or load a pack with %s",
                       question->what, path ? path : generator_name, strerror(error),
                       tj_option(diag, OPTION_GENERATOR), tj_option(diag, OPTION_PACKS));
    client->next_report_ms = now_ms() + REPORT_EVERY_MS;
    return true;
}

/* Returns how it ended, as waitpid does. One that has died already keeps its own status. */
static int stop(Client *client)
{
    int status = 0;
    /* Where SIGCHLD is ignored it may be gone, and its number another process's. */
    if (waitpid(client->pid, &status, WNOHANG) == 0) {
        kill(client->pid, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(client->pid, &status, 0));
    }
    tj_fd_close_kept(client->socket, client->socket_id);
    client->pid = 0;
    if (client->has_reported)
        client->options->progress(client->options->user, NULL);
    client->has_reported = false;
    return status;
}

void tj_client_stop(Client *client)
{
    if (client->pid)
        stop(client);
}

static bool wait_until_ready(Exchange *exchange, short events)
{
    Client *client = exchange->client;
    for (;;) {
        int64_t now = now_ms();
        exchange->timed_out = now >= exchange->deadline_ms;
        if (exchange->timed_out)
            return false;
        if (now >= client->next_report_ms) {
            client->next_report_ms = now + REPORT_EVERY_MS;
            client->has_reported = client->options->progress != NULL;
            if (client->has_reported)
                client->options->progress(client->options->user, exchange->question->what);
        }
        int64_t until = client->next_report_ms < exchange->deadline_ms ? client->next_report_ms
                                                                       : exchange->deadline_ms;
        struct pollfd wanted = {.fd = client->socket, .events = events};
        int ready = poll(&wanted, 1, (int)(until - now));
        if (ready > 0 || (ready < 0 && errno != EINTR))
            return ready > 0;
    }
}

static bool transfer(Exchange *exchange, short direction, char *bytes, size_t size_bytes)
{
    int socket = exchange->client->socket;
    while (size_bytes) {
        if (!wait_until_ready(exchange, direction))
            return false;
        ssize_t moved = direction == POLLIN
                            ? recv(socket, bytes, size_bytes, MSG_DONTWAIT)
                            : send(socket, bytes, size_bytes, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (moved < 0 && (errno == EINTR || errno == EAGAIN))
            continue;
        if (moved <= 0)
            return false;
        bytes += moved;
        size_bytes -= (size_t)moved;
    }
    return true;
}

static Record *give_up(Exchange *exchange, Diag *diag)
{
    int status = stop(exchange->client);
    char how[96] = "gave an answer that makes no sense";
    if (exchange->timed_out)
        snprintf(how, sizeof how, "gave no answer in %g s (TJIT_GENERATOR_TIMEOUT)",
                 timeout_seconds());
    else if (WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL)
        snprintf(how, sizeof how, "crashed (%s)", strsignal(WTERMSIG(status)));
    else if (WIFEXITED(status) && WEXITSTATUS(status) == EXEC_FAILED)
        snprintf(how, sizeof how, "could not load, perhaps for want of MLIR's libraries,");
    else if (WIFEXITED(status))
        snprintf(how, sizeof how, "ended with status %d", WEXITSTATUS(status));
    tj_fail(diag, TJIT_ERR_GENERATOR, exchange->question->source,
            "the generator %s on %s; set TJIT_GENERATOR_VERBOSE=1 to see what it prints", how,
            exchange->question->what);
    return NULL;
}

Record *tj_client_ask(Client *client, const Question *question, Diag *diag)
{
    /* Between a builder's calls, the host may have forked or closed the socket. */
    if (client->pid &&
        (client->parent != getpid() || !tj_fd_holds(client->socket, client->socket_id)))
        stop(client);
    if (!client->pid && !start(client, question, diag))
        return NULL;
    Exchange exchange = {client, question, now_ms() + (int64_t)(timeout_seconds() * 1000), false};
    Request request = {question->key_bytes, question->detail_bytes};
    Answer head;
    if (!transfer(&exchange, POLLOUT, (char *)&request, sizeof request) ||
        !transfer(&exchange, POLLOUT, (char *)question->key, question->key_bytes) ||
        !transfer(&exchange, POLLOUT, (char *)question->detail, question->detail_bytes) ||
        !transfer(&exchange, POLLIN, (char *)&head, sizeof head) ||
        tj_answer_size(&head) != head.size_bytes)
        return give_up(&exchange, diag);

    Record sizes = {.answer_bytes = head.size_bytes, .key_bytes = question->key_bytes};
    Record *record = calloc(1, tj_record_size(&sizes));
    if (!record) {
        stop(client);
        tj_fail(diag, TJIT_ERR_MEMORY, question->source, "out of memory");
        return NULL;
    }
    *record = sizes;
    Answer *answer = (Answer *)(record + 1);
    *answer = head;
    memcpy((char *)answer + head.size_bytes, question->key, question->key_bytes);
    if (!transfer(&exchange, POLLIN, (char *)(answer + 1), head.size_bytes - sizeof head)) {
        free(record);
        return give_up(&exchange, diag);
    }
    if (head.kind == ANSWER_FAILED) /* the generator may end after such an answer */
        stop(client);
    return record;
}
