// mlir::ExecutionEngine in its fastest setting.
#include "stock.h"

#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <mlir/ExecutionEngine/ExecutionEngine.h>

struct Stock {
    std::unique_ptr<llvm::TargetMachine> machine;
    std::unique_ptr<mlir::ExecutionEngine> engine;
};

Stock *stock_create()
{
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    auto host = llvm::orc::JITTargetMachineBuilder::detectHost();
    if (!host)
        return nullptr;
    auto machine = host->setCodeGenOptLevel(llvm::CodeGenOptLevel::None).createTargetMachine();
    return machine ? new Stock{std::move(*machine), nullptr} : nullptr;
}

void *stock_compile(Stock *stock, MlirModule module, const char *name)
{
    mlir::ExecutionEngineOptions options;
    options.jitCodeGenOptLevel = llvm::CodeGenOptLevel::None;
    options.enableGDBNotificationListener = options.enablePerfNotificationListener = false;
    auto *op = static_cast<mlir::Operation *>(mlirModuleGetOperation(module).ptr);
    auto engine = mlir::ExecutionEngine::create(op, options, std::move(stock->machine));
    if (!engine)
        return nullptr;
    stock->engine = std::move(*engine);
    auto address = stock->engine->lookup(name);
    return address ? *address : nullptr;
}

void stock_free(Stock *stock)
{
    delete stock;
}
