// Parses each part of a file with MLIR, compiles it in memory, and calls `f` on 10 through
// tjit::ExecutionEngine.
#include <cstdio>
#include <fstream>
#include <mlir-c/Dialect/Arith.h>
#include <mlir-c/Dialect/ControlFlow.h>
#include <mlir-c/Dialect/Func.h>
#include <mlir-c/Dialect/LLVM.h>
#include <mlir-c/Dialect/Linalg.h>
#include <mlir-c/Dialect/MemRef.h>
#include <mlir-c/Dialect/SCF.h>
#include <mlir-c/Dialect/Tensor.h>
#include <mlir-c/Dialect/Vector.h>
#include <sstream>
#include <tjit_engine.h>

static int64_t triple(int64_t x)
{
    return 3 * x;
}

static llvm::Error run(MlirModule module, int64_t &result)
{
    std::pair<llvm::StringRef, void *> symbols[] = {{"triple", (void *)triple}};
    tjit::ExecutionEngineOptions options;
    options.symbols = symbols;
    auto *op = static_cast<mlir::Operation *>(mlirModuleGetOperation(module).ptr);
    auto engine = tjit::ExecutionEngine::create(op, options);
    if (!engine)
        return engine.takeError();
    auto plain = (*engine)->lookup("f");
    if (plain) {
        result = ((int64_t (*)(int64_t))*plain)(10);
        return llvm::Error::success();
    }
    llvm::consumeError(plain.takeError());
    int64_t numbers[] = {1, 2, 3};
    struct {
        int64_t *allocated, *aligned, offset, size, stride;
    } memref = {numbers, numbers, 0, 3, 1};
    return (*engine)->invoke("g", &memref, int64_t{10}, tjit::ExecutionEngine::result(result));
}

int main(int, char **argv)
{
    MlirContext context = mlirContextCreateWithThreading(false);
    for (auto dialect : {mlirGetDialectHandle__arith__(), mlirGetDialectHandle__cf__(),
                         mlirGetDialectHandle__func__(), mlirGetDialectHandle__llvm__(),
                         mlirGetDialectHandle__memref__(), mlirGetDialectHandle__scf__(),
                         mlirGetDialectHandle__vector__(), mlirGetDialectHandle__tensor__(),
                         mlirGetDialectHandle__linalg__()})
        mlirDialectHandleRegisterDialect(dialect, context);
    std::string text = (std::ostringstream() << std::ifstream(argv[1]).rdbuf()).str();
    for (llvm::StringRef rest = text; !rest.empty();) {
        auto parts = rest.split("// -----");
        rest = parts.second;
        std::string part = parts.first.str();
        MlirModule module = mlirModuleCreateParse(context, {part.data(), part.size()});
        if (!module.ptr)
            return EXIT_FAILURE;
        int64_t result = 0;
        if (llvm::Error error = run(module, result))
            printf("error: %s\n", llvm::toString(std::move(error)).c_str());
        else
            printf("f: %ld\n", result);
    }
    return 0;
}
