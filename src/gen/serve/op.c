/* Answers for one op with its template, and for one type with what it lowers to.
 * A template's text is `(inputs) -> (results)`: the types that it takes, and the op's own results.
 */
#include "gen/serve/session.h"
#include "gen/serve/small_floats.h"

#include <stdlib.h>

/* These mean something only in their own function's frame, or with the ops around them. */
static const char bound_to_frame[] =
    "memref.alloca llvm.alloca llvm.intr.stack llvm.intr.va llvm.va_arg llvm.intr.eh. "
    "llvm.intr.lifetime llvm.landingpad builtin.unrealized_conversion_cast";

bool tj_isolate(Session *session, MlirStringRef spelling, Buffer *source, Isolated *out)
{
    *out = (Isolated){0};
    tj_buffer_print(source, "func.func @op%.*s\nfunc.return }", (int)spelling.length - 1,
                    spelling.data);
    out->module = tj_parse_unverified(session->context, tj_ref(source->at));
    if (mlirModuleIsNull(out->module))
        return false;
    out->function = tj_find_symbol_op(out->module, "op");
    out->op = mlirBlockGetFirstOperation(tj_op_body(out->function));
    /* Constants that are a part of an op's key come before it. */
    while (tj_op_is_any(out->op, "llvm.mlir.constant llvm.mlir.zero") &&
           !tj_op_is_any(mlirOperationGetNextInBlock(out->op), "func.return"))
        out->op = mlirOperationGetNextInBlock(out->op);
    MlirOperation next = mlirOperationGetNextInBlock(out->op);
    if (mlirOperationIsNull(next) || !mlirOperationIsNull(mlirOperationGetNextInBlock(next)))
        return tj_session_fail(session, "it is not clear where the op ends");
    return true;
}

bool tj_return_results(const Isolated *isolated)
{
    MlirType nothing =
        mlirTypeParseGet(mlirModuleGetContext(isolated->module), tj_ref("!llvm.void"));
    bool is_void =
        mlirOperationGetNumResults(isolated->op) == 1 &&
        mlirTypeEqual(mlirValueGetType(mlirOperationGetResult(isolated->op, 0)), nothing);
    Buffer results = is_void ? (Buffer){0} : tj_results_of(isolated->op);
    mlirOperationSetOperands(mlirOperationGetNextInBlock(isolated->op),
                             (intptr_t)BUFFER_COUNT(results, MlirValue),
                             BUFFER_ITEMS(results, MlirValue));
    MlirType type = tj_function_type_of(mlirModuleGetContext(isolated->module),
                                        tj_arguments_of(tj_op_body(isolated->function)), results);
    tj_op_set_attr(isolated->function, "function_type", mlirTypeAttrGet(type));
    return mlirOperationVerify(mlirModuleGetOperation(isolated->module));
}

/* Each template would have a copy of its own, where the program means one. */
static bool has_mutable_global(MlirModule module)
{
    Buffer globals =
        tj_collect_ops(mlirModuleGetOperation(module), "memref.global llvm.mlir.global");
    bool found = false;
    for (size_t i = 0; i < BUFFER_COUNT(globals, MlirOperation); i++)
        found |=
            mlirAttributeIsNull(tj_op_attr(BUFFER_ITEMS(globals, MlirOperation)[i], "constant"));
    tj_buffer_free(&globals);
    return found;
}

static bool make_template(Session *session, MlirModule module)
{
    GenerateOptions options = tj_session_options(session);
    PackWriter writer = {.cpu = session->cpu};
    tj_gen_templates(module, &options, &writer);
    Pack *pack = tj_pack_writer_finish(&writer);
    const PackEntry *entry = tj_pack_entry(pack, "op", 2);
    if (entry)
        tj_buffer_add(&session->templates, tj_pack_payload(entry), entry->payload_bytes);
    free(pack);
    return entry != NULL;
}

static bool compile(Session *session, const Isolated *isolated)
{
    if (tj_op_is_any(isolated->op, bound_to_frame))
        return tj_session_fail_at(session, isolated->op, "cannot be compiled on its own");
    if (!tj_return_results(isolated))
        return false;
    mlirAttributePrint(tj_op_attr(isolated->function, "function_type"), tj_buffer_add_mlir,
                       &session->text);
    if (!tj_session_apply_extensions(session, isolated->module) ||
        (session->definitions.size && !tj_session_run(session, isolated->module, "symbol-dce")))
        return false;
    if (has_mutable_global(isolated->module))
        return tj_session_fail(session, "the op's lowering has global state");
    if (tj_computes_on_small_floats(mlirModuleGetOperation(isolated->module)))
        return tj_session_fail(session, "stock MLIR cannot compute rightly on its small floats");
    return make_template(session, isolated->module);
}

AnswerKind tj_answer_op(Session *session)
{
    Buffer source = {0};
    Isolated isolated;
    bool ok =
        tj_isolate(session, session->subject, &source, &isolated) && compile(session, &isolated);
    if (!mlirModuleIsNull(isolated.module))
        mlirModuleDestroy(isolated.module);
    tj_buffer_free(&source);
    return ok ? ANSWER_TEMPLATE : ANSWER_DECLINED;
}

/* The type of the only argument of `@op`; a null type if it has become several. */
static MlirType argument_type(MlirModule module)
{
    MlirOperation function = tj_find_symbol_op(module, "op");
    if (mlirOperationIsNull(function) || mlirBlockGetNumArguments(tj_op_body(function)) != 1)
        return (MlirType){0};
    return mlirValueGetType(mlirBlockGetArgument(tj_op_body(function), 0));
}

/* A type lowers to whatever a function's argument of that type becomes. */
static bool lower_type(Session *session, MlirModule module)
{
    MlirType original = argument_type(module);
    if (mlirTypeIsNull(original) || !tj_session_apply_extensions(session, module))
        return false;
    if (mlirTypeEqual(argument_type(module), original) && !tj_session_lower(session, module))
        return false;
    MlirType lowered = argument_type(module);
    if (mlirTypeIsNull(lowered) || mlirTypeEqual(lowered, original))
        return tj_session_fail(session, "the type does not lower to one other type");
    mlirTypePrint(lowered, tj_buffer_add_mlir, &session->text);
    return true;
}

AnswerKind tj_answer_type(Session *session)
{
    Buffer source = {0};
    tj_buffer_print(&source, "!t = %s\nfunc.func @op(%%a: !t) -> !t { return %%a : !t }",
                    session->subject.data);
    MlirModule module = tj_parse_unverified(session->context, tj_ref(source.at));
    tj_buffer_free(&source);
    if (mlirModuleIsNull(module))
        return ANSWER_DECLINED;
    bool ok = lower_type(session, module);
    mlirModuleDestroy(module);
    return ok ? ANSWER_TEXT : ANSWER_DECLINED;
}
