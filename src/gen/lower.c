/* Lowers single ops to the llvm dialect with MLIR's own passes, in the order of the usual pipeline
 * for mlir-runner, so that a template computes what that would. Only arith-expand comes later: its
 * maximumf does not order -0 before +0. */
#include "gen/generate.h"

#include <mlir-c/Pass.h>
#include <mlir-c/RegisterEverything.h>

static const char stock_passes[] = "convert-linalg-to-loops,"
                                   "scf-forall-to-for,"
                                   "expand-realloc,"
                                   "memref-expand,"
                                   "func.func(lower-vector-mask,lower-vector-multi-reduction),"
                                   "convert-vector-to-scf,"
                                   "expand-strided-metadata,"
                                   "lower-affine,"
                                   "convert-scf-to-cf,"
                                   "convert-complex-to-standard,"
                                   "convert-vector-to-llvm,"
                                   "convert-math-to-llvm,"
                                   "convert-math-to-libm,"
                                   "convert-math-to-funcs,"
                                   "convert-to-llvm{filter-dialects=arith},"
                                   "arith-expand,"
                                   "convert-to-llvm,"
                                   "reconcile-unrealized-casts";

MlirContext tj_gen_context_create(void)
{
    MlirDialectRegistry registry = mlirDialectRegistryCreate();
    mlirRegisterAllDialects(registry);
    mlirRegisterAllPasses();
    MlirContext context = mlirContextCreateWithRegistry(registry, false);
    mlirDialectRegistryDestroy(registry);
    mlirRegisterAllLLVMTranslations(context);
    return context;
}

bool tj_gen_lower(MlirModule module, const GenerateOptions *options)
{
    MlirPassManager manager = mlirPassManagerCreate(mlirModuleGetContext(module));
    bool has_own = options->pipeline && *options->pipeline;
    Buffer passes = {0};
    Buffer error = {0};
    tj_buffer_print(&passes, "builtin.module(%s%s%s)", has_own ? options->pipeline : "",
                    has_own ? "," : "", stock_passes);
    bool ok = mlirLogicalResultIsSuccess(mlirParsePassPipeline(
        mlirPassManagerGetAsOpPassManager(manager), mlirStringRefCreate(passes.at, passes.size),
        tj_buffer_add_mlir, &error));
    if (!ok && options->on_error)
        options->on_error(options->user, NULL, error.at);
    mlirPassManagerEnableVerifier(manager, has_own);
    ok = ok && mlirLogicalResultIsSuccess(
                   mlirPassManagerRunOnOp(manager, mlirModuleGetOperation(module)));
    mlirPassManagerDestroy(manager);
    tj_buffer_free(&passes);
    tj_buffer_free(&error);
    return ok;
}
