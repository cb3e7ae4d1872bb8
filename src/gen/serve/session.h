/* What the handlers of requests share: MLIR with the user's dialects, and the reply being made. */
#ifndef TJ_GEN_SERVE_SESSION_H
#define TJ_GEN_SERVE_SESSION_H

#include "gen/generate.h"
#include "gen/serve/beyond_c.h"
#include "gen/serve/ops.h"
#include "store/answer.h"

typedef struct Session {
    MlirContext context;
    const Cpu *cpu;
    Buffer pipeline;    /* the user's passes that lower a plug-in's dialect */
    Buffer definitions; /* MlirModule: the user's files that define ops */

    /* The request in hand. */
    MlirStringRef subject; /* the key after its first word */
    MlirStringRef detail;
    unsigned features; /* FEATURE_ bits that the template is made with */
    Scalable scalable;
    const char *first_passes; /* run before the stock ones; or NULL */
    Buffer templates, places, text, labels;
    Buffer error;                      /* the first one */
    unsigned error_line, error_column; /* in the text last parsed; 0 when not known */
    uint32_t error_source;
    Option error_option; /* as in Answer */
} Session;

/* Takes the flags of StoreOptions.extensions. */
bool tj_session_open(Session *session, const Cpu *cpu, int argc, char **argv);
/* Records an error unless there is one. Returns false. */
__attribute__((format(printf, 2, 3))) bool tj_session_fail(Session *session, const char *format,
                                                           ...);
bool tj_session_fail_at(Session *session, MlirOperation op, const char *reason);
/* The same, for a reason that an option's name completes. */
bool tj_session_fail_naming(Session *session, MlirOperation op, const char *reason, Option option);
void tj_session_forget_error(Session *session);

/* Adds the value of a --pass-pipeline to a list for tj_session_run. */
void tj_append_passes(Buffer *passes, const char *pipeline);
bool tj_session_check_passes(Session *session, const Buffer *passes);
/* `passes` is as between the brackets of `builtin.module(...)`. */
bool tj_session_run(Session *session, MlirModule module, const char *passes);
/* `steps` are ops of the transform dialect on `%root`; `!op` is the type of any handle. */
bool tj_session_transform(Session *session, MlirModule module, const char *steps);
/* Replaces the ops of the user's dialects, by their definitions and then by the user's passes. */
bool tj_session_apply_extensions(Session *session, MlirModule module);
/* For gen/generate.h, with errors going to the session. */
GenerateOptions tj_session_options(Session *session);
/* An op that has no translation to LLVM IR, or a null one. */
MlirOperation tj_find_unlowered_op(MlirModule module);
/* Lowers to the llvm dialect, and fails at the first op that is left. */
bool tj_session_lower(Session *session, MlirModule module);

/* Turns each op that a user's function defines into a call of that function. */
bool tj_expand_definitions(Session *session, MlirModule module);

/* An op alone in a function `@op`, whose arguments are its operands. */
typedef struct Isolated {
    MlirModule module;
    MlirOperation function, op;
} Isolated;

/* From `(%a0: T, ...) { OP }`. The source is kept in `source`, and is not verified yet. */
bool tj_isolate(Session *session, MlirStringRef spelling, Buffer *source, Isolated *out);
/* Makes the function return the op's results, and verifies it. */
bool tj_return_results(const Isolated *isolated);

/* The handlers. */
AnswerKind tj_answer_op(Session *session);
AnswerKind tj_answer_machine_op(Session *session);
AnswerKind tj_answer_recipe(Session *session);
AnswerKind tj_answer_type(Session *session);
AnswerKind tj_answer_module(Session *session);
AnswerKind tj_answer_llvm_module(Session *session);

#endif
