/* Parses without verifying, lists ops, names a module's target, and imports LLVM IR. */
#include "gen/serve/beyond_c.h"

#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMIRToLLVMTranslation.h>
#include <mlir/Target/LLVMIR/Import.h>

MlirModule tj_parse_unverified(MlirContext context, MlirStringRef source)
{
    const mlir::ParserConfig config(unwrap(context), /*verifyAfterParse=*/false);
    return wrap(mlir::parseSourceString<mlir::ModuleOp>(unwrap(source), config, PARSED_FILE_NAME)
                    .release());
}

void tj_visit_op_names(MlirContext context, MlirStringCallback visit, void *user)
{
    for (const mlir::RegisteredOperationName name : unwrap(context)->getRegisteredOperations())
        visit(wrap(name.getStringRef()), user);
}

void tj_set_target(MlirModule module, const char *triple)
{
    mlir::Operation *op = unwrap(module);
    op->setAttr("llvm.target_triple", mlir::StringAttr::get(op->getContext(), triple));
    op->setAttr("llvm.data_layout",
                mlir::StringAttr::get(op->getContext(), llvm::Triple(triple).computeDataLayout()));
}

MlirModule tj_import_llvm(MlirContext context, LLVMModuleRef module)
{
    mlir::registerLLVMDialectImport(*unwrap(context));
    unwrap(context)->getOrLoadDialect("dlti");
    return wrap(mlir::translateLLVMIRToModule(std::unique_ptr<llvm::Module>(llvm::unwrap(module)),
                                              unwrap(context), /*emitExpensiveWarnings=*/false,
                                              /*dropDICompositeTypeElements=*/true,
                                              /*loadAllDialects=*/false)
                    .release());
}
