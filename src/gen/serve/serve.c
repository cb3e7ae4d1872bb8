/* Reads requests from the runtime and writes the answers, until the socket is closed. */
#include "gen/serve/serve.h"

#include "base/diag.h"
#include "gen/serve/scalable.h"
#include "generator_version.h"
#include "target/targets.h"

#include <errno.h>
#include <llvm-c/ErrorHandling.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/* A key's first word chooses its row. An op is spelled `(%a0: T, ...) { %r:N = OP }`. */
static const struct {
    const char *word;
    AnswerKind (*answer)(Session *session);
} handlers[] = {
    {"op ", tj_answer_op},                 /* an op: its template */
    {MACHINE_KEY, tj_answer_machine_op},   /* the same with the features that it needs, or a name */
    {"sve ", tj_answer_sve},               /* the template of an op on scalable vectors, */
    {"streaming ", tj_answer_streaming},   /* in streaming mode, */
    {"compatible ", tj_answer_compatible}, /* or in either mode */
    {"recipe ", tj_answer_recipe},         /* an op with its regions left out: what it lowers to */
    {"type ", tj_answer_type},             /* a type of the user's: what it lowers to */
    {TENSOR_MODULE_KEY, tj_answer_module},
    {LLVM_TENSOR_MODULE_KEY, tj_answer_llvm_module},
    {MODULE_KEY, tj_answer_module},           /* a program: the same in ops that the reader takes */
    {LLVM_MODULE_KEY, tj_answer_llvm_module}, /* a program: the same in the llvm dialect */
};

static bool receive(void *bytes, size_t size_bytes)
{
    for (char *at = bytes; size_bytes;) {
        ssize_t got = TEMP_FAILURE_RETRY(read(STDIN_FILENO, at, size_bytes));
        if (got <= 0)
            return false;
        at += got;
        size_bytes -= (size_t)got;
    }
    return true;
}

/* `head` has its kind, and for an error its source and option. */
static void reply(Answer head, const Buffer *templates, const Buffer *places, MlirStringRef text,
                  const Buffer *labels)
{
    size_t gap_bytes = labels->size ? ANSWER_PADDING : 0;
    head.template_bytes = (uint32_t)templates->size;
    head.num_places = (uint32_t)BUFFER_COUNT(*places, Place);
    head.text_bytes = (uint32_t)(text.length + gap_bytes + labels->size);
    head.size_bytes = (uint32_t)tj_answer_size(&head);
    Buffer out = {0};
    tj_buffer_add(&out, &head, sizeof head);
    tj_buffer_add(&out, templates->at, templates->size);
    tj_buffer_add(&out, places->at, places->size);
    tj_buffer_add(&out, text.data, text.length);
    tj_buffer_add(&out, NULL, gap_bytes);
    tj_buffer_add(&out, labels->at, labels->size);
    tj_buffer_add(&out, NULL, tj_answer_size(&head) - out.size);
    for (size_t at = 0; at < out.size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(STDIN_FILENO, out.at + at, out.size - at));
        if (written < 0)
            _exit(EXIT_FAILURE);
        at += (size_t)written;
    }
    tj_buffer_free(&out);
}

static void refuse(Answer head, const char *reason, const Buffer *labels)
{
    const Buffer none = {0};
    reason = reason ? reason : "MLIR gives no reason";
    reply(head, &none, &none, mlirStringRefCreate(reason, strcspn(reason, "\n")), labels);
}

static void give_up(const char *reason)
{
    refuse((Answer){.kind = ANSWER_FAILED, .source = TJ_NO_SOURCE}, reason, &(Buffer){0});
}

static void report_fatal_error(const char *reason)
{
    give_up(reason);
    _exit(EXIT_FAILURE);
}

static AnswerKind dispatch(Session *session, MlirStringRef key)
{
    for (size_t i = 0; i < COUNT_OF(handlers); i++) {
        size_t length = strlen(handlers[i].word);
        if (length <= key.length && memcmp(key.data, handlers[i].word, length) == 0) {
            session->subject = mlirStringRefCreate(key.data + length, key.length - length);
            return handlers[i].answer(session);
        }
    }
    tj_session_fail(session, "the request is of no known kind");
    return ANSWER_FAILED;
}

static void answer(Session *session, MlirStringRef key)
{
    tj_session_forget_error(session);
    AnswerKind kind = dispatch(session, key);
    if (kind < ANSWER_DECLINED)
        reply((Answer){.kind = kind, .source = TJ_NO_SOURCE}, &session->templates, &session->places,
              mlirStringRefCreate(session->text.at, session->text.size), &session->labels);
    else
        refuse((Answer){.kind = kind,
                        .option = session->error_option,
                        .source = session->error_source},
               session->error.at, &session->labels);
    tj_buffer_free(&session->templates);
    tj_buffer_free(&session->places);
    tj_buffer_free(&session->text);
    tj_buffer_free(&session->labels);
}

static bool start(Session *session, int argc, char **argv)
{
    const Target *target = tj_target_named(argv[1]);
    const Cpu *cpu = target ? tj_cpu(target->cpus, argv[2]) : NULL;
    if (!cpu || strtoull(argv[0], NULL, 16) != GENERATOR_VERSION)
        return tj_session_fail(session, "mlir-tjit-gen is from another build than the runtime: "
                                        "install the two together, or set TJIT_GENERATOR");
    return tj_session_open(session, cpu, argc - 3, argv + 3);
}

int tj_serve(int argc, char **argv)
{
    if (argc < 3) {
        fputs("mlir-tjit-gen: error: --serve is for the runtime's use\n", stderr);
        return EXIT_FAILURE;
    }
    /* If the runtime is killed, a pass that hangs must not go on for ever. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    LLVMInstallFatalErrorHandler(report_fatal_error);
    static Session session;
    bool is_ready = start(&session, argc, argv);
    for (Request request; receive(&request, sizeof request);) {
        Buffer key = {0};
        Buffer detail = {0};
        if (!receive(tj_buffer_add(&key, NULL, request.key_bytes), request.key_bytes) ||
            !receive(tj_buffer_add(&detail, NULL, request.detail_bytes), request.detail_bytes))
            return EXIT_FAILURE;
        session.detail = mlirStringRefCreate(detail.at, detail.size);
        if (is_ready)
            answer(&session, mlirStringRefCreate(key.at, key.size));
        else
            give_up(session.error.at);
        tj_buffer_free(&key);
        tj_buffer_free(&detail);
    }
    return EXIT_SUCCESS;
}
