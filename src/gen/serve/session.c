/* Loads the user's dialects, runs passes, and keeps the first error. */
#include "gen/serve/session.h"

#include "base/diag.h"
#include "gen/expand.h"
#include "gen/serve/suggest.h"
#include "mlir/strict.h"

#include <dlfcn.h>
#include <errno.h>
#include <mlir-c/Diagnostics.h>
#include <mlir-c/Pass.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* DialectPluginLibraryInfo and PassPluginLibraryInfo of mlir/Tools/Plugins, which are plain C. */
typedef struct PluginInfo {
    uint32_t api_version;
    const char *name, *version;
    union {
        void (*register_dialects)(void *registry);
        void (*register_passes)(void);
    };
} PluginInfo;

enum { PLUGIN_API_VERSION = 1 };

bool tj_session_fail(Session *session, const char *format, ...)
{
    if (session->error.size)
        return false;
    char message[sizeof((Diag *)0)->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    tj_buffer_print(&session->error, "%s", message);
    return false;
}

bool tj_session_fail_at(Session *session, MlirOperation op, const char *reason)
{
    if (!session->error.size)
        tj_location_place(mlirOperationGetLocation(op), &session->error_line,
                          &session->error_column);
    MlirStringRef name = tj_op_name(op);
    return tj_session_fail(session, "'%.*s' %s", (int)name.length, name.data, reason);
}

bool tj_session_fail_naming(Session *session, MlirOperation op, const char *reason, Option option)
{
    if (!session->error.size)
        session->error_option = option;
    return tj_session_fail_at(session, op, reason);
}

void tj_session_forget_error(Session *session)
{
    tj_buffer_free(&session->error);
    session->error_line = session->error_column = 0;
    session->error_source = TJ_NO_SOURCE;
    session->error_option = OPTION_NONE;
}

static MlirLogicalResult note_diagnostic(MlirDiagnostic diagnostic, void *user)
{
    Session *session = user;
    if (mlirDiagnosticGetSeverity(diagnostic) == MlirDiagnosticError && !session->error.size) {
        mlirDiagnosticPrint(diagnostic, tj_buffer_add_mlir, &session->error);
        tj_suggest_op(session->context, &session->error);
        tj_location_place(mlirDiagnosticGetLocation(diagnostic), &session->error_line,
                          &session->error_column);
    }
    return mlirLogicalResultSuccess();
}

static bool open_plugin(Session *session, const char *path, const char *entry, PluginInfo *info)
{
    /* Without a slash, dlopen would not look in the current folder. */
    Buffer file = {0};
    tj_buffer_print(&file, "%s%s", strchr(path, '/') ? "" : "./", path);
    void *library = dlopen(file.at, RTLD_LAZY | RTLD_GLOBAL);
    tj_buffer_free(&file);
    if (!library)
        return tj_session_fail(session, "cannot load the plug-in: %s", dlerror());
    PluginInfo (*describe)(void) = (PluginInfo (*)(void))dlsym(library, entry);
    if (!describe)
        return tj_session_fail(session, "the plug-in '%s' does not define %s", path, entry);
    *info = describe();
    return info->api_version == PLUGIN_API_VERSION ||
           tj_session_fail(session, "the plug-in '%s' is for another version of MLIR", path);
}

static bool load_dialect_plugin(Session *session, const char *path)
{
    PluginInfo info;
    if (!open_plugin(session, path, "mlirGetDialectPluginInfo", &info))
        return false;
    MlirDialectRegistry registry = mlirDialectRegistryCreate();
    info.register_dialects(registry.ptr);
    mlirContextAppendDialectRegistry(session->context, registry);
    mlirDialectRegistryDestroy(registry);
    return true;
}

static bool load_pass_plugin(Session *session, const char *path)
{
    PluginInfo info;
    if (!open_plugin(session, path, "mlirGetPassPluginInfo", &info))
        return false;
    info.register_passes();
    return true;
}

static const char *skip_space(const char *at)
{
    return at + strspn(at, " \t\r\n");
}

/* mlir-opt wants the passes inside `builtin.module(...)` or `any(...)`; here that is optional. If
 * it were left on, they would run only on what is nested in the module. */
static MlirStringRef strip_anchor(const char *pipeline)
{
    const char *name = skip_space(pipeline);
    MlirStringRef anchor = mlirStringRefCreate(name, strcspn(name, "( \t\r\n"));
    const char *open = skip_space(name + anchor.length);
    const char *close = strrchr(open, ')');
    bool is_anchor = mlirStringRefEqual(anchor, tj_ref("builtin.module")) ||
                     mlirStringRefEqual(anchor, tj_ref("any"));
    if (!is_anchor || *open != '(' || !close || *skip_space(close + 1))
        return tj_ref(name);
    const char *first = skip_space(open + 1);
    return mlirStringRefCreate(first, (size_t)(close - first));
}

void tj_append_passes(Buffer *passes, const char *pipeline)
{
    MlirStringRef more = strip_anchor(pipeline);
    if (more.length)
        tj_buffer_print(passes, "%s%.*s", passes->size ? "," : "", (int)more.length, more.data);
    /* The runtime shows one line of an error, which may quote these. */
    for (char *at = passes->at; at && (at = strchr(at, '\n'));)
        *at = ' ';
}

static bool add_passes(Session *session, const char *pipeline)
{
    tj_append_passes(&session->pipeline, pipeline);
    return true;
}

static bool load_definitions(Session *session, const char *path)
{
    Buffer text = {0};
    if (!tj_gen_read_file(path, &text))
        return tj_session_fail(session, "cannot read '%s': %s", path, strerror(errno));
    mlirContextSetAllowUnregisteredDialects(session->context, true);
    Buffer reason = {0};
    MlirModule module = tj_gen_parse_source(session->context, path, text.at, session->cpu, &reason);
    if (mlirModuleIsNull(module))
        tj_session_fail(session, "%s", reason.at);
    else
        tj_buffer_add(&session->definitions, &module, sizeof module);
    tj_buffer_free(&reason);
    tj_buffer_free(&text);
    return !mlirModuleIsNull(module);
}

static MlirPassManager create_manager(const Session *session)
{
    return mlirPassManagerCreateOnOperation(session->context, tj_ref("builtin.module"));
}

static bool parse_passes(Session *session, MlirPassManager manager, const char *passes)
{
    Buffer reason = {0};
    bool ok = mlirLogicalResultIsSuccess(mlirOpPassManagerAddPipeline(
        mlirPassManagerGetAsOpPassManager(manager), tj_ref(passes), tj_buffer_add_mlir, &reason));
    if (!ok) {
        const char *message = reason.at ? reason.at : "";
        const char *after = strstr(message, "error: ");
        message = after ? after + strlen("error: ") : message;
        tj_session_fail(session, "the pass pipeline '%.200s' is not valid: %.*s", passes,
                        (int)strcspn(message, "\n"), message);
    }
    tj_buffer_free(&reason);
    return ok;
}

bool tj_session_check_passes(Session *session, const Buffer *passes)
{
    MlirPassManager manager = create_manager(session);
    bool is_valid = !passes->size || parse_passes(session, manager, passes->at);
    mlirPassManagerDestroy(manager);
    return is_valid;
}

bool tj_session_open(Session *session, const Cpu *cpu, int argc, char **argv)
{
    /* In this order, since a definition may use a plug-in's dialect. */
    static const struct {
        const char *flag;
        bool (*take)(Session *session, const char *value);
    } extensions[] = {
        {"--load-dialect-plugin=", load_dialect_plugin},
        {"--load-pass-plugin=", load_pass_plugin},
        {PASSES_FLAG, add_passes},
        {"--templates=", load_definitions},
    };
    session->cpu = cpu;
    session->context = tj_gen_context_create();
    mlirContextAttachDiagnosticHandler(session->context, note_diagnostic, session, NULL);
    for (size_t k = 0; k < COUNT_OF(extensions); k++) {
        size_t length = strlen(extensions[k].flag);
        for (int i = 0; i < argc; i++)
            if (strncmp(argv[i], extensions[k].flag, length) == 0 &&
                !extensions[k].take(session, argv[i] + length))
                return false;
    }
    return tj_session_check_passes(session, &session->pipeline);
}

bool tj_session_run(Session *session, MlirModule module, const char *passes)
{
    MlirPassManager manager = create_manager(session);
    bool ok = parse_passes(session, manager, passes);
    if (ok &&
        mlirLogicalResultIsFailure(mlirPassManagerRunOnOp(manager, mlirModuleGetOperation(module))))
        ok = tj_session_fail(session, "the passes '%s' failed", passes);
    mlirPassManagerDestroy(manager);
    return ok;
}

bool tj_session_transform(Session *session, MlirModule module, const char *steps)
{
    Buffer text = {0};
    tj_buffer_print(
        &text,
        "!op = !transform.any_op module attributes {transform.with_named_sequence} {"
        "transform.named_sequence @__transform_main(%%root: !op) { %s transform.yield }}",
        steps);
    MlirOperation script = mlirOperationCreateParse(session->context, tj_ref(text.at), tj_ref(""));
    tj_buffer_free(&text);
    if (mlirOperationIsNull(script))
        return false;
    mlirBlockAppendOwnedOperation(mlirModuleGetBody(module), script);
    bool ok = tj_session_run(session, module, "transform-interpreter");
    mlirOperationDestroy(script);
    return ok;
}

bool tj_session_apply_extensions(Session *session, MlirModule module)
{
    return tj_expand_definitions(session, module) &&
           (!session->pipeline.size || tj_session_run(session, module, session->pipeline.at));
}

static void note_lowering_error(void *user, const char *key, const char *reason)
{
    (void)key;
    tj_session_fail(user, "%s", reason);
}

GenerateOptions tj_session_options(Session *session)
{
    return (GenerateOptions){.cpu = session->cpu,
                             .features = session->features,
                             .scalable = session->scalable,
                             .pipeline = session->first_passes,
                             .on_error = note_lowering_error,
                             .user = session};
}

MlirOperation tj_find_unlowered_op(MlirModule module)
{
    Buffer ops = tj_collect_ops(mlirModuleGetOperation(module), NULL);
    /* A cast is left only because some other op is, which makes the better message. */
    MlirOperation left = {0};
    for (size_t i = 0; i < BUFFER_COUNT(ops, MlirOperation); i++) {
        MlirOperation op = BUFFER_ITEMS(ops, MlirOperation)[i];
        if (!tj_op_is_any(op, LOWERED_OPS) &&
            (mlirOperationIsNull(left) ||
             (tj_op_is_any(left, "builtin.") && !tj_op_is_any(op, "builtin."))))
            left = op;
    }
    tj_buffer_free(&ops);
    return left;
}

bool tj_session_lower(Session *session, MlirModule module)
{
    GenerateOptions options = tj_session_options(session);
    bool ok = tj_gen_lower(module, &options);
    MlirOperation left = tj_find_unlowered_op(module);
    if (mlirOperationIsNull(left))
        return ok;
    if (!session->error_line)
        tj_session_forget_error(session);
    return tj_session_fail_naming(session, left,
                                  "cannot be lowered by MLIR's own passes: lower it first, or name "
                                  "its passes with ",
                                  OPTION_PASSES);
}
