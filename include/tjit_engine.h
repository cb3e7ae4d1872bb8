// tjit::ExecutionEngine, which stands in for mlir::ExecutionEngine. The module need not be lowered.
// It lies wholly in this header; link libtjit, MLIRCAPIIR, MLIR and LLVM.
#ifndef TJIT_ENGINE_H
#define TJIT_ENGINE_H

#include "tjit_mlir.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>
#include <memory>
#include <string>
#include <utility>

namespace mlir
{
class Operation;
}

namespace tjit
{

// Its arrays are borrowed for create().
struct ExecutionEngineOptions {
    llvm::ArrayRef<llvm::StringRef> sharedLibPaths;
    // In place of registerSymbols(), which would come too late: create() compiles at once.
    llvm::ArrayRef<std::pair<llvm::StringRef, void *>> symbols;
    tjit_level level = TJIT_LEVEL_DEFAULT;
    bool allowGenerator = false;
};

// One thread at a time may call an engine; the functions that it gives run on any.
class ExecutionEngine
{
  public:
    // `op` is a module; an mlir::ModuleOp converts to it.
    static llvm::Expected<std::unique_ptr<ExecutionEngine>>
    create(mlir::Operation *op, const ExecutionEngineOptions &options = {})
    {
        return create(op ? mlirModuleFromOperation(MlirOperation{op}) : MlirModule{}, options);
    }

    static llvm::Expected<std::unique_ptr<ExecutionEngine>>
    create(MlirModule module, const ExecutionEngineOptions &options = {})
    {
        std::unique_ptr<ExecutionEngine> engine(new ExecutionEngine);
        tjit_context_options settings = {};
        settings.size = sizeof settings;
        settings.flags = options.allowGenerator ? TJIT_CONTEXT_ALLOW_GENERATOR : 0;
        if (!module.ptr)
            return llvm::createStringError("the op to compile must be a module");
        if (tjit_context_create(&settings, &engine->context) != TJIT_OK)
            return llvm::createStringError("cannot create a tjit context");
        if (!engine->compile(module, options))
            return engine->error();
        return engine;
    }

    ExecutionEngine(const ExecutionEngine &) = delete;
    ExecutionEngine &operator=(const ExecutionEngine &) = delete;

    ~ExecutionEngine()
    {
        tjit_module_free(compiled);
        tjit_context_free(context);
    }

    // Runs the global constructors, once.
    void initialize()
    {
        tjit_module_initialize(compiled);
    }

    llvm::Expected<void *> lookup(llvm::StringRef name) const
    {
        if (void *address = tjit_module_lookup(compiled, name.str().c_str()))
            return address;
        return llvm::createStringError("the module has no public symbol '" + name + "'");
    }

    llvm::Expected<void (*)(void **)> lookupPacked(llvm::StringRef name) const
    {
        tjit_packed_function packed;
        if (tjit_module_lookup_packed(compiled, context, name.str().c_str(), &packed) != TJIT_OK)
            return error();
        return packed;
    }

    llvm::Error invokePacked(llvm::StringRef name, llvm::MutableArrayRef<void *> args = {})
    {
        initialize();
        auto packed = lookupPacked(name);
        if (!packed)
            return packed.takeError();
        (*packed)(args.data());
        return llvm::Error::success();
    }

    template <typename T> struct Result {
        T &value;
    };

    template <typename T> static Result<T> result(T &value)
    {
        return {value};
    }

    // Calls a function that has `llvm.emit_c_interface`: invoke("f", 42, result(out)).
    template <typename... Args> llvm::Error invoke(llvm::StringRef name, Args... args)
    {
        void *addresses[] = {addressOf(args)..., nullptr};
        return invokePacked("_mlir_ciface_" + name.str(), addresses);
    }

  private:
    ExecutionEngine() = default;

    bool compile(MlirModule module, const ExecutionEngineOptions &options)
    {
        for (llvm::StringRef path : options.sharedLibPaths)
            if (tjit_context_load_library(context, path.str().c_str()) != TJIT_OK)
                return false;
        for (const auto &symbol : options.symbols)
            if (tjit_context_define(context, symbol.first.str().c_str(), symbol.second) != TJIT_OK)
                return false;
        tjit_compile_options settings = {};
        settings.size = sizeof settings;
        settings.level = options.level;
        return tjit_compile_mlir(context, module, &settings, &compiled) == TJIT_OK;
    }

    llvm::Error error() const
    {
        const tjit_diagnostic *failure = tjit_context_error(context);
        return llvm::createStringError(failure->status ? failure->message : "out of memory");
    }

    template <typename T> static void *addressOf(T &value)
    {
        return &value;
    }

    template <typename T> static void *addressOf(Result<T> &result)
    {
        return &result.value;
    }

    tjit_context *context = nullptr;
    tjit_module *compiled = nullptr;
};

} // namespace tjit

#endif
