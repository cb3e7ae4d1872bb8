/* The translation folds offsets and sizes to numbers, so it must have the target's data layout. */
#include "gen/serve/translate.h"

#include "target/gen/arch.h"

#include <llvm-c/Core.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <mlir-c/Target/LLVMIR.h>

bool tj_needs_translation(MlirModule module)
{
    return tj_has_op(mlirModuleGetOperation(module), "llvm.intr.coro. omp.");
}

static bool split_coroutines(LLVMModuleRef ir)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error =
        LLVMRunPasses(ir, "coro-early,cgscc(coro-split),coro-cleanup,globaldce", NULL, options);
    LLVMDisposePassBuilderOptions(options);
    if (error)
        LLVMConsumeError(error);
    return !error;
}

/* A null module after an error. */
static MlirModule translate(const Session *session, MlirModule module)
{
    tj_set_target(module, tj_gen_arch(session->cpu->target)->triple);
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef ir = mlirTranslateModuleToLLVMIR(mlirModuleGetOperation(module), context);
    MlirModule imported = {0};
    if (ir && split_coroutines(ir))
        imported = tj_import_llvm(session->context, ir);
    LLVMContextDispose(context);
    return imported;
}

/* The translation would leave out what a nested module holds. */
static bool check_flat(Session *session, MlirModule module)
{
    Buffer ops = tj_collect_ops(mlirModuleGetOperation(module), "llvm.func llvm.mlir.global");
    bool is_flat = true;
    for (size_t i = 0; is_flat && i < BUFFER_COUNT(ops, MlirOperation); i++) {
        MlirOperation op = BUFFER_ITEMS(ops, MlirOperation)[i];
        if (!mlirBlockEqual(mlirOperationGetBlock(op), mlirModuleGetBody(module)))
            is_flat = tj_session_fail_at(
                session, mlirOperationGetParentOperation(op),
                "cannot be nested in a program with coroutines or OpenMP: move its ops out");
    }
    tj_buffer_free(&ops);
    return is_flat;
}

/* A resource may stand in for weights that the generator never sees, so its global is translated as
 * a variable with no value. Returns copies of those globals, an array of MlirOperation. */
static Buffer hide_resources(MlirModule module)
{
    Buffer ops = tj_collect_ops(mlirModuleGetOperation(module), "llvm.mlir.global"), hidden = {0};
    for (size_t i = 0; i < BUFFER_COUNT(ops, MlirOperation); i++) {
        MlirOperation op = BUFFER_ITEMS(ops, MlirOperation)[i];
        MlirAttribute value = tj_op_attr(op, "value");
        if (mlirAttributeIsNull(value) || !mlirAttributeIsADenseResourceElements(value))
            continue;
        MlirOperation copy = mlirOperationClone(op);
        tj_buffer_add(&hidden, &copy, sizeof copy);
        tj_op_set_attr(op, "value", mlirAttributeGetNull());
        tj_op_set_attr(op, "constant", mlirAttributeGetNull());
    }
    tj_buffer_free(&ops);
    return hidden;
}

/* `module` may be null. Frees `hidden`. */
static void restore_resources(MlirModule module, Buffer hidden)
{
    MlirSymbolTable table = mlirModuleIsNull(module)
                                ? (MlirSymbolTable){0}
                                : mlirSymbolTableCreate(mlirModuleGetOperation(module));
    for (size_t i = 0; i < BUFFER_COUNT(hidden, MlirOperation); i++) {
        MlirOperation global = BUFFER_ITEMS(hidden, MlirOperation)[i];
        MlirStringRef name = mlirStringAttrGetValue(tj_op_attr(global, "sym_name"));
        MlirOperation bare = table.ptr ? mlirSymbolTableLookup(table, name) : (MlirOperation){0};
        if (bare.ptr)
            mlirBlockInsertOwnedOperationBefore(mlirModuleGetBody(module), bare, global);
        mlirOperationDestroy(bare.ptr ? bare : global);
    }
    mlirSymbolTableDestroy(table);
    tj_buffer_free(&hidden);
}

bool tj_pass_through_llvm_ir(Session *session, MlirModule *module)
{
    if (!check_flat(session, *module))
        return false;
    /* What the program says of its target goes on to the reader, as in any other program. */
    static const char *const claims[] = {"llvm.target_triple", "llvm.data_layout", "dlti.dl_spec"};
    MlirAttribute values[COUNT_OF(claims)];
    for (size_t i = 0; i < COUNT_OF(claims); i++)
        values[i] = tj_op_attr(mlirModuleGetOperation(*module), claims[i]);
    Buffer hidden = hide_resources(*module);
    MlirModule imported = translate(session, *module);
    restore_resources(imported, hidden);
    if (mlirModuleIsNull(imported))
        return tj_session_fail(session, "MLIR cannot translate the program's coroutines or OpenMP");
    for (size_t i = 0; i < COUNT_OF(claims); i++)
        if (!mlirAttributeIsNull(values[i]))
            tj_op_set_attr(mlirModuleGetOperation(imported), claims[i], values[i]);
    mlirModuleDestroy(*module);
    *module = imported;
    return true;
}
