/* Forks, has the child answer, and reads what it made through a pipe:
 *
 *   Report | template | its text, or else the error
 */
#include "gen/serve/attempt.h"

#include <errno.h>
#include <llvm-c/ErrorHandling.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct Report {
    size_t template_bytes, text_bytes;
    Option error_option;
} Report;

static FILE *to_parent; /* LLVM passes its handler nothing but the reason */

static _Noreturn void report(const Buffer *template, const char *text, Option error_option)
{
    Report head = {template->size, strlen(text), error_option};
    (void)fwrite(&head, sizeof head, 1, to_parent);
    if (template->size)
        (void)fwrite(template->at, template->size, 1, to_parent);
    (void)fputs(text, to_parent);
    _exit(fflush(to_parent) != 0);
}

static void report_fatal_error(const char *reason)
{
    bool lacks_instruction = strstr(reason, "Cannot select") || strstr(reason, "Do not know how");
    report(&(Buffer){0},
           lacks_instruction ? "LLVM has no instruction for it with these operands" : reason,
           OPTION_NONE);
}

static _Noreturn void be_child(Session *session, Attempt attempt, int fd)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    to_parent = fdopen(fd, "w");
    if (!to_parent)
        _exit(EXIT_FAILURE);
    LLVMResetFatalErrorHandler();
    LLVMInstallFatalErrorHandler(report_fatal_error);

    static Cpu cpu;
    Buffer names = {0};
    cpu = *attempt.cpu;
    tj_buffer_print(&names, "%s%s%s", cpu.features, *cpu.features && attempt.other_names ? " " : "",
                    attempt.other_names ? attempt.other_names : "");
    cpu.features = names.at;
    session->cpu = &cpu;
    session->features = attempt.features;
    if (tj_answer_op(session) != ANSWER_TEMPLATE)
        report(&(Buffer){0}, session->error.size ? session->error.at : "MLIR gives no reason",
               session->error_option);
    if (((const Template *)session->templates.at)->features & ~attempt.features)
        report(&(Buffer){0}, "it has an instruction that the CPU lacks", OPTION_NONE);
    report(&session->templates, session->text.at, OPTION_NONE);
}

/* An attempt that never ran says nothing of the op, and no answer may rest on it. */
static _Noreturn void give_up(void)
{
    perror("mlir-tjit-gen: error: cannot try an op in a process of its own");
    _exit(EXIT_FAILURE);
}

static Buffer run_child(Session *session, Attempt attempt)
{
    int ends[2];
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        give_up();
    if (!child)
        be_child(session, attempt, ends[1]);
    close(ends[1]);
    Buffer bytes = {0};
    char chunk[4096];
    for (ssize_t got; (got = TEMP_FAILURE_RETRY(read(ends[0], chunk, sizeof chunk))) > 0;)
        tj_buffer_add(&bytes, chunk, (size_t)got);
    close(ends[0]);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
        give_up();
    return bytes;
}

bool tj_attempt(Session *session, Attempt attempt)
{
    tj_session_forget_error(session);
    tj_buffer_free(&session->templates);
    tj_buffer_free(&session->text);
    Buffer bytes = run_child(session, attempt);
    const Report *head = (const Report *)bytes.at;
    if (bytes.size >= sizeof *head &&
        bytes.size == sizeof *head + head->template_bytes + head->text_bytes) {
        const char *template = bytes.at + sizeof *head;
        tj_buffer_add(&session->templates, template, head->template_bytes);
        tj_buffer_add(head->template_bytes ? &session->text : &session->error,
                      template + head->template_bytes, head->text_bytes);
        session->error_option = head->error_option;
    }
    tj_buffer_free(&bytes);
    return session->templates.size != 0;
}
