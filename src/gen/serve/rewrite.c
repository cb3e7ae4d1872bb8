/* Rewrites a whole program with MLIR's own passes, no further than the reader needs. The answer is
 * MLIR text, with the place in the program that each of its ops comes from. */
#include "base/diag.h"
#include "gen/serve/dense.h"
#include "gen/serve/program.h"
#include "gen/serve/scalable.h"
#include "gen/serve/small_floats.h"
#include "gen/serve/sparse.h"
#include "gen/serve/translate.h"
#include "mlir/strict.h"

#include <stdlib.h>
#include <string.h>

static bool has_ops(MlirModule module, const char *prefixes)
{
    return tj_has_op(mlirModuleGetOperation(module), prefixes);
}

static bool run_for(Session *session, MlirModule module, const char *ops, const char *passes)
{
    return !has_ops(module, ops) || tj_session_run(session, module, passes);
}

/* The passes of MLIR's `sparsifier` that lower sparse tensors, without the hoisting from loops that
 * would make a fresh tensor shared. They know only `linalg.generic`. */
static bool lower_sparse_tensors(Session *session, MlirModule module)
{
    static const char from_tosa[] =
        "func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor)";
    static const char preparation[] =
        "func.func(linalg-generalize-named-ops,linalg-fuse-elementwise-ops),"
        "convert-elementwise-to-linalg,pre-sparsification-rewrite,empty-tensor-to-alloc-tensor";
    static const char lowering[] =
        "sparse-reinterpret-map,sparsification{enable-runtime-library=false},"
        "func.func(stage-sparse-ops),lower-sparse-ops-to-foreach{enable-runtime-library=false},"
        "sparse-reinterpret-map{scope=except-generic},func.func(lower-sparse-foreach-to-scf),"
        "sparse-tensor-codegen,sparse-buffer-rewrite,sparse-storage-specifier-to-llvm";
    if (!has_ops(module, "sparse_tensor.") && !tj_has_sparse_tensors(module, ""))
        return true;
    if ((tj_has_sparse_tensors(module, "tosa.") && !tj_session_run(session, module, from_tosa)) ||
        !tj_session_run(session, module, preparation) || !tj_copy_for_sparse_passes(module) ||
        !tj_session_run(session, module, lowering))
        return false;
    tj_read_dense_tensors_directly(module);
    return true;
}

/* Leaves coroutines and OpenMP, in functions that have no dense op. */
static bool lower_tasks(Session *session, MlirModule module)
{
    bool has_async = has_ops(module, "async.");
    if (!has_async && !has_ops(module, "omp."))
        return true;
    /* A value that an outlined function gives may not be an affine op's dimension. */
    if (!run_for(session, module, "affine.", "lower-affine") ||
        (has_async && !tj_box_async_tensors(module)) || !tj_outline_dense_ops(module))
        return false;
    if (!has_async)
        return true;
    if (!tj_session_run(session, module,
                        "async-func-to-async-runtime,async-to-async-runtime,"
                        "async-runtime-ref-counting,async-runtime-ref-counting-opt"))
        return false;
    tj_unbox_async_tensors(module);
    return tj_session_run(session, module, "convert-async-to-llvm,reconcile-unrealized-casts");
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
    if (!run_for(
            session, *module, "shape.",
            "func.func(shape-to-shape-lowering),convert-shape-to-std,convert-shape-constraints,"
            "canonicalize") ||
        !lower_sparse_tensors(session, *module) ||
        !run_for(session, *module, "x86vector.", "convert-vector-to-llvm{enable-x86vector}") ||
        !run_for(session, *module, "arm_neon.2d.", "arm-neon-2d-to-intr") ||
        !lower_tasks(session, *module))
        return false;
    if (!to_llvm_dialect && !tj_needs_translation(*module))
        return true;
    MlirModule part = tj_split_off(*module, to_llvm_dialect);
    if (mlirModuleIsNull(part))
        return lower_to_llvm_dialect(session, module);
    bool ok = lower_to_llvm_dialect(session, &part);
    mlirBlockAppendOwnedOperation(mlirModuleGetBody(*module), mlirModuleGetOperation(part));
    return ok;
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
