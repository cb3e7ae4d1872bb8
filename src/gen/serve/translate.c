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

bool tj_pass_through_llvm_ir(Session *session, MlirModule *module)
{
    if (!check_flat(session, *module))
        return false;
    /* What the program says of its target goes on to the reader, as in any other program. */
    static const char *const claims[] = {"llvm.target_triple", "llvm.data_layout", "dlti.dl_spec"};
    MlirAttribute values[COUNT_OF(claims)];
    for (size_t i = 0; i < COUNT_OF(claims); i++)
        values[i] = tj_op_attr(mlirModuleGetOperation(*module), claims[i]);
    MlirModule imported = translate(session, *module);
    if (mlirModuleIsNull(imported))
        return tj_session_fail(session, "MLIR cannot translate the program's coroutines or OpenMP");
    for (size_t i = 0; i < COUNT_OF(claims); i++)
        if (!mlirAttributeIsNull(values[i]))
            tj_op_set_attr(mlirModuleGetOperation(imported), claims[i], values[i]);
    mlirModuleDestroy(*module);
    *module = imported;
    return true;
}
