// A host for stock's engine, in the manner of MLIR's Toy tutorial: toy FILE OBJECT
#include <mlir/ExecutionEngine/ExecutionEngine.h>
#include <mlir/ExecutionEngine/OptUtils.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Export.h>

#include <llvm/Support/TargetSelect.h>

#include <thread>

struct Span {
    int64_t from, to;
};

// It passes as two arguments.
template <> struct mlir::ExecutionEngine::Argument<Span> {
    static void pack(llvm::SmallVectorImpl<void *> &addresses, Span &span)
    {
        addresses.append({&span.from, &span.to});
    }
};

template <typename T> static auto check(T outcome)
{
    return llvm::ExitOnError()(std::move(outcome));
}

static void show(double number)
{
    printf("shown: %g\n", number);
}

static std::unique_ptr<llvm::TargetMachine> machineFor(const char *cpu)
{
    auto builder = check(llvm::orc::JITTargetMachineBuilder::detectHost());
    if (cpu)
        builder.setCPU(cpu).setFeatures("");
    return check(builder.createTargetMachine());
}

static void printTriple(mlir::ModuleOp module)
{
    llvm::LLVMContext context;
    auto translated = mlir::translateModuleToLLVMIR(module, context);
    mlir::ExecutionEngine::setupTargetTripleAndDataLayout(translated.get(),
                                                          machineFor(nullptr).get());
    printf("triple: %s\n", translated->getTargetTriple().str().c_str());
}

static void run(mlir::ModuleOp module, const char *object, const char *cpu)
{
    auto passes = mlir::makeOptimizingTransformer(3, 0, nullptr);
    mlir::ExecutionEngineOptions options;
    options.transformer = passes;
    options.jitCodeGenOptLevel = llvm::CodeGenOptLevel::Aggressive;
    options.enableObjectDump = true;
    options.enableGDBNotificationListener = true;
    options.enablePerfNotificationListener = false;
    auto engine = check(mlir::ExecutionEngine::create(module, options, machineFor(cpu)));
    engine->registerSymbols([](llvm::orc::MangleAndInterner intern) {
        llvm::orc::SymbolMap symbols;
        symbols[intern("show")] = {llvm::orc::ExecutorAddr::fromPtr(show),
                                   llvm::JITSymbolFlags::Exported};
        return symbols;
    });
    engine->initialize();

    // Two threads race to be the first that needs the code.
    int64_t sums[2] = {};
    std::thread other(
        [&] { check(engine->invoke("sum", Span{0, 10}, mlir::ExecutionEngine::result(sums[0]))); });
    check(engine->invoke("sum", Span{5, 8}, mlir::ExecutionEngine::Result<int64_t>(sums[1])));
    other.join();
    printf("sums: %ld %ld\n", sums[0], sums[1]);

    check(engine->invokePacked("main"));
    check(engine->lookupPacked("main"))(nullptr);
    reinterpret_cast<void (*)()>(check(engine->lookup("main")))();
    printf("absent: %d\n", llvm::errorToBool(engine->invokePacked("absent")));
    engine->dumpToObjectFile(object);
}

#ifdef TJIT_ENGINE_H
static void tryOwnOptions(mlir::ModuleOp module)
{
    std::pair<llvm::StringRef, void *> symbols[] = {{"show", (void *)show}};
    auto transformer = [](llvm::Module *) { return llvm::createStringError("it was run"); };
    auto builder = [](mlir::Operation *, llvm::LLVMContext &) { return nullptr; };
    mlir::ExecutionEngineOptions options;
    options.symbols = symbols;
    options.level = TJIT_O0;
    options.transformer = transformer;
    auto engine = check(mlir::ExecutionEngine::create(module, options));
    check(engine->invokePacked("main"));
    engine->dumpToObjectFile("never.o");
    options.llvmModuleBuilder = builder;
    puts(llvm::toString(mlir::ExecutionEngine::create(module, options).takeError()).c_str());
    puts(llvm::toString(mlir::ExecutionEngine::create(&module.front()).takeError()).c_str());
}
#endif

int main(int, char **argv)
{
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    mlir::MLIRContext context;
    mlir::registerBuiltinDialectTranslation(context);
    mlir::registerLLVMDialectTranslation(context);
    auto module = mlir::parseSourceFile<mlir::ModuleOp>(argv[1], &context);
    if (!module)
        return EXIT_FAILURE;
    printTriple(*module);
    run(*module, argv[2], nullptr);
    run(*module, argv[2], "generic");
#ifdef TJIT_ENGINE_H
    tryOwnOptions(*module);
#endif
    return 0;
}
