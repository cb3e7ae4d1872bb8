/* Rewrites a whole program with MLIR's own passes, no further than the reader needs. The answer is
 * MLIR text, with the place in the program that each of its ops comes from. */
#include "base/diag.h"
#include "gen/serve/bufferize.h"
#include "gen/serve/linalg.h"
#include "gen/serve/program.h"
#include "gen/serve/scalable.h"
#include "gen/serve/small_floats.h"
#include "gen/serve/tensors.h"
#include "gen/serve/translate.h"
#include "mlir/strict.h"

#include <mlir-c/Dialect/SparseTensor.h>
#include <stdlib.h>
#include <string.h>

/* Passes that run if the program has an op of one of the dialects, or such a type. */
typedef struct Stage {
    const char *ops;
    bool (*has_type)(MlirType type);
    const char *passes; /* or, from a `%` on, a transform script */
} Stage;

static bool is_sparse(MlirType type)
{
    MlirAttribute encoding =
        mlirTypeIsARankedTensor(type) ? mlirRankedTensorTypeGetEncoding(type) : (MlirAttribute){0};
    return !mlirAttributeIsNull(encoding) && mlirAttributeIsASparseTensorEncodingAttr(encoding);
}

static const Stage early_stages[] = {
    {"tosa.", NULL,
     "func.func(tosa-to-scf,tosa-to-linalg-named,tosa-to-linalg,"
     "tosa-to-arith{include-apply-rescale},tosa-to-tensor)"},
    /* What is left needs decomposing or static shapes first. */
    {"tosa.", NULL,
     "func.func(tosa-optional-decompositions,canonicalize,tosa-infer-shapes,"
     "tosa-make-broadcastable,tosa-to-linalg-named,tosa-to-linalg,"
     "tosa-to-arith{include-apply-rescale},tosa-to-tensor,canonicalize)"},
    {"quant.", NULL, "func.func(lower-quant-ops),strip-func-quant-types,canonicalize"},
    {"shape.", NULL,
     "func.func(shape-to-shape-lowering),convert-shape-to-std,convert-shape-constraints,"
     "canonicalize"},
    {"linalg.softmax", NULL,
     "%ops = transform.structured.match ops{[\"linalg.softmax\"]} in %root : (!op) -> !op "
     "%new = transform.structured.decompose_interface %ops : (!op) -> !op"},
    {"linalg.pack linalg.unpack", NULL,
     "%packs = transform.structured.match ops{[\"linalg.pack\"]} in %root"
     " : (!op) -> !transform.op<\"linalg.pack\"> "
     "%p:3 = transform.structured.lower_pack %packs {lowerPadLikeWithInsertSlice = false}"
     " : (!transform.op<\"linalg.pack\">) -> (!transform.op<\"tensor.pad\">,"
     " !transform.op<\"tensor.expand_shape\">, !transform.op<\"linalg.transpose\">) "
     "%unpacks = transform.structured.match ops{[\"linalg.unpack\"]} in %root"
     " : (!op) -> !transform.op<\"linalg.unpack\"> "
     "%u:4 = transform.structured.lower_unpack %unpacks {lowerUnpadLikeWithExtractSlice = false}"
     " : (!transform.op<\"linalg.unpack\">) -> (!transform.op<\"tensor.empty\">,"
     " !transform.op<\"linalg.transpose\">, !transform.op<\"tensor.collapse_shape\">,"
     " !transform.op<\"tensor.extract_slice\">)"},
};

static const Stage sparse_tensors = {
    "sparse_tensor.", is_sparse,
    "func.func(linalg-generalize-named-ops,linalg-fuse-elementwise-ops),"
    "convert-elementwise-to-linalg,pre-sparsification-rewrite,empty-tensor-to-alloc-tensor"};
static const Stage any_tensors = {
    "tensor. bufferization. ml_program.global", mlirTypeIsATensor,
    "convert-elementwise-to-linalg,convert-tensor-to-linalg,empty-tensor-to-alloc-tensor"};
/* The passes of MLIR's `sparsifier` that lower sparse tensors, without the hoisting from loops that
 * would make a fresh tensor shared. */
static const char sparse_lowering[] =
    "sparse-reinterpret-map,sparsification{enable-runtime-library=false},"
    "func.func(stage-sparse-ops),lower-sparse-ops-to-foreach{enable-runtime-library=false},"
    "sparse-reinterpret-map{scope=except-generic},func.func(lower-sparse-foreach-to-scf),"
    "sparse-tensor-codegen,sparse-buffer-rewrite";

static const Stage buffer_stages[] = {
    {"bufferization.dealloc", NULL, "bufferization-lower-deallocations"},
    {"bufferization.", NULL, "convert-bufferization-to-memref"},
    {"x86vector.", NULL, "convert-vector-to-llvm{enable-x86vector}"},
    {"arm_neon.2d.", NULL, "arm-neon-2d-to-intr"},
    {"async.", NULL,
     "async-func-to-async-runtime,async-to-async-runtime,async-runtime-ref-counting,"
     "async-runtime-ref-counting-opt,convert-async-to-llvm"},
};

static bool any_has_type(Buffer values, bool (*has_type)(MlirType))
{
    bool found = false;
    for (size_t i = 0; i < BUFFER_COUNT(values, MlirValue); i++)
        found |= has_type(mlirValueGetType(BUFFER_ITEMS(values, MlirValue)[i]));
    tj_buffer_free(&values);
    return found;
}

static bool uses_type(MlirOperation op, bool (*has_type)(MlirType))
{
    bool found = any_has_type(tj_results_of(op), has_type);
    if (!tj_op_is_named(op, "func.func"))
        return found;
    MlirType type = mlirTypeAttrGetValue(tj_op_attr(op, "function_type"));
    for (intptr_t i = 0; i < mlirFunctionTypeGetNumInputs(type); i++)
        found |= has_type(mlirFunctionTypeGetInput(type, i));
    for (intptr_t i = 0; i < mlirFunctionTypeGetNumResults(type); i++)
        found |= has_type(mlirFunctionTypeGetResult(type, i));
    return found;
}

static bool is_needed(const Stage *stage, MlirModule module)
{
    Buffer ops = tj_collect_ops(mlirModuleGetOperation(module), NULL);
    bool found = false;
    for (size_t i = 0; !found && i < BUFFER_COUNT(ops, MlirOperation); i++) {
        MlirOperation op = BUFFER_ITEMS(ops, MlirOperation)[i];
        found = tj_op_is_any(op, stage->ops) || (stage->has_type && uses_type(op, stage->has_type));
    }
    tj_buffer_free(&ops);
    return found;
}

static bool run_stages(Session *session, MlirModule module, const Stage *stages, size_t count)
{
    for (const Stage *stage = stages; stage < stages + count; stage++)
        if (is_needed(stage, module) &&
            !(*stage->passes == '%' ? tj_session_transform : tj_session_run)(session, module,
                                                                             stage->passes))
            return false;
    return true;
}

static bool lower_tensors(Session *session, MlirModule module)
{
    if (is_needed(&sparse_tensors, module))
        return tj_session_run(session, module, sparse_tensors.passes) &&
               tj_copy_shared_tensors(module) && tj_session_run(session, module, sparse_lowering) &&
               tj_bufferize(module, true) &&
               tj_session_run(session, module, "sparse-storage-specifier-to-llvm");
    return !is_needed(&any_tensors, module) ||
           (tj_session_run(session, module, any_tensors.passes) && tj_copy_shared_tensors(module) &&
            tj_bufferize(module, false));
}

/* A schedule says how to compile the program, and is no part of it. */
static void drop_transform_scripts(MlirModule module)
{
    Buffer ops = tj_collect_ops(mlirModuleGetOperation(module), "transform.");
    for (size_t i = 0; i < BUFFER_COUNT(ops, MlirOperation); i++) {
        MlirOperation op = BUFFER_ITEMS(ops, MlirOperation)[i];
        if (tj_op_is_named(mlirOperationGetParentOperation(op), "builtin.module") &&
            !mlirOperationGetNumResults(op))
            mlirOperationDestroy(op);
    }
    tj_buffer_free(&ops);
}

/* What a program's key holds; see answer.h. */
typedef struct Order {
    Buffer passes;
    bool is_strict;
    Buffer source; /* a copy, since bytecode's resources must be aligned */
} Order;

static Order read_order(MlirStringRef subject)
{
    Order order = {0};
    const char *at = subject.data;
    for (; *at; at += strlen(at) + 1) {
        if (strcmp(at, STRICT_FLAG) == 0)
            order.is_strict = true;
        else
            tj_append_passes(&order.passes, at + strlen(PASSES_FLAG));
    }
    at++;
    tj_buffer_add(&order.source, at, subject.length - (size_t)(at - subject.data));
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (strncmp(order.source.at, byte_order_mark, strlen(byte_order_mark)) == 0)
        memset(order.source.at, ' ', strlen(byte_order_mark));
    return order;
}

static bool obey_user(Session *session, MlirModule module, const Order *order)
{
    if (!tj_session_apply_extensions(session, module) ||
        (order->passes.size && !tj_session_run(session, module, order->passes.at)))
        return false;
    MlirOperation left = order->is_strict ? tj_find_unlowered_op(module) : (MlirOperation){0};
    return mlirOperationIsNull(left) ||
           tj_session_fail_naming(session, left, NOT_LOWERED, OPTION_STRICT);
}

static bool lower_to_llvm_dialect(Session *session, MlirModule *module)
{
    Buffer hidden = tj_hide_small_float_ops(*module);
    bool ok = tj_needs_translation(*module)
                  ? tj_session_lower(session, *module) && tj_pass_through_llvm_ir(session, module)
                  : tj_lower_scalable_ops(session, *module) && tj_session_lower(session, *module);
    tj_restore_small_float_ops(*module, hidden);
    return ok;
}

static bool lower(Session *session, MlirModule *module, bool to_llvm_dialect)
{
    drop_transform_scripts(*module);
    tj_restate_for_bufferization(*module);
    bool has_tensors = is_needed(&(Stage){"tensor.", mlirTypeIsATensor, NULL}, *module);
    if (!run_stages(session, *module, early_stages, COUNT_OF(early_stages)) ||
        !lower_tensors(session, *module) ||
        !run_stages(session, *module, buffer_stages, COUNT_OF(buffer_stages)))
        return false;
    if (has_tensors)
        tj_free_temporaries(*module);
    return to_llvm_dialect || tj_needs_translation(*module)
               ? lower_to_llvm_dialect(session, module)
               : tj_linalg_expand_small(session, *module);
}

/* An array of uint32_t: where each line starts. */
static Buffer index_lines(MlirStringRef text)
{
    Buffer lines = {0};
    for (uint32_t at = 0; at <= text.length; at++)
        if (!at || text.data[at - 1] == '\n')
            tj_buffer_add(&lines, &at, sizeof at);
    return lines;
}

static uint32_t offset_of(const Buffer *lines, unsigned line, unsigned column)
{
    if (!line || !column || line > BUFFER_COUNT(*lines, uint32_t))
        return TJ_NO_SOURCE;
    return BUFFER_ITEMS(*lines, uint32_t)[line - 1] + column - 1;
}

static uint32_t offset_of_op(const Buffer *lines, MlirOperation op, bool at_line_start)
{
    unsigned line;
    unsigned column;
    if (!tj_location_place(mlirOperationGetLocation(op), &line, &column))
        return TJ_NO_SOURCE;
    return offset_of(lines, line, at_line_start ? 1 : column);
}

static int compare_places(const void *left, const void *right)
{
    const Place *a = left;
    const Place *b = right;
    if (a->rewritten != b->rewritten)
        return a->rewritten < b->rewritten ? -1 : 1;
    return (a->original > b->original) - (a->original < b->original);
}

/* Reads the text back, which puts each op's place in it beside its place in the program. */
static void find_places(Session *session, MlirModule module, const Buffer *program_lines)
{
    MlirStringRef text = mlirStringRefCreate(session->text.at, session->text.size);
    MlirModule printed = tj_parse_unverified(session->context, text);
    if (mlirModuleIsNull(printed))
        return;
    Buffer lines = index_lines(text);
    Buffer before = tj_collect_ops(mlirModuleGetOperation(module), NULL);
    Buffer after = tj_collect_ops(mlirModuleGetOperation(printed), NULL);
    for (size_t i = 0; before.size == after.size && i < BUFFER_COUNT(after, MlirOperation); i++) {
        Place place = {offset_of_op(&lines, BUFFER_ITEMS(after, MlirOperation)[i], true),
                       offset_of_op(program_lines, BUFFER_ITEMS(before, MlirOperation)[i], false)};
        if (place.rewritten != TJ_NO_SOURCE && place.original != TJ_NO_SOURCE)
            tj_buffer_add(&session->places, &place, sizeof place);
    }
    if (session->places.size)
        qsort(session->places.at, BUFFER_COUNT(session->places, Place), sizeof(Place),
              compare_places);
    tj_buffer_free(&lines);
    tj_buffer_free(&before);
    tj_buffer_free(&after);
    mlirModuleDestroy(printed);
}

static AnswerKind rewrite(Session *session, const Order *order, bool to_llvm_dialect)
{
    MlirStringRef program = mlirStringRefCreate(order->source.at, order->source.size);
    Buffer *labels = &session->labels;
    MlirModule module = tj_parse_program(session->context, program, tj_buffer_add_mlir, labels);
    Buffer lines =
        index_lines(labels->size ? mlirStringRefCreate(labels->at, labels->size) : program);
    AnswerKind kind = ANSWER_INVALID;
    if (!mlirModuleIsNull(module) && mlirOperationVerify(mlirModuleGetOperation(module))) {
        bool ok = obey_user(session, module, order) && lower(session, &module, to_llvm_dialect);
        kind = ok ? ANSWER_TEXT : ANSWER_FAILED;
    }
    if (kind == ANSWER_TEXT) {
        tj_print_op(mlirModuleGetOperation(module), false, &session->text);
        find_places(session, module, &lines);
    }
    session->error_source = offset_of(&lines, session->error_line, session->error_column);
    if (!mlirModuleIsNull(module))
        mlirModuleDestroy(module);
    tj_buffer_free(&lines);
    return kind;
}

static AnswerKind answer(Session *session, bool to_llvm_dialect)
{
    Order order = read_order(session->subject);
    AnswerKind kind = tj_session_check_passes(session, &order.passes)
                          ? rewrite(session, &order, to_llvm_dialect)
                          : ANSWER_FAILED;
    tj_buffer_free(&order.passes);
    tj_buffer_free(&order.source);
    return kind;
}

AnswerKind tj_answer_module(Session *session)
{
    return answer(session, false);
}

AnswerKind tj_answer_llvm_module(Session *session)
{
    return answer(session, true);
}
