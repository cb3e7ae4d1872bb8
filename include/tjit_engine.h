// tjit::ExecutionEngine, which stands in for mlir::ExecutionEngine. The module need not be lowered,
// and a transformer is never run. docs/mlir-hosts.md says what each option means here.
// It lies wholly in headers; link libtjit, MLIRCAPIIR, MLIR and LLVM.
#ifndef TJIT_ENGINE_H
#define TJIT_ENGINE_H

#include "tjit_mlir/engine.h"

// A host may rely on all that stock's header includes.
#include <llvm/ExecutionEngine/ObjectCache.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/ExecutionEngine/SectionMemoryManager.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/Error.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <mlir/Support/LLVM.h>
#if LLVM_VERSION_MAJOR >= 21
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>
#endif

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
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
    // Refused, as there is no LLVM module.
    llvm::function_ref<std::unique_ptr<llvm::Module>(mlir::Operation *, llvm::LLVMContext &)>
        llvmModuleBuilder = nullptr;
    // Never run.
    llvm::function_ref<llvm::Error(llvm::Module *)> transformer = {};
    std::optional<llvm::CodeGenOptLevel> jitCodeGenOptLevel;
    llvm::ArrayRef<llvm::StringRef> sharedLibPaths = {};
    // Refused, as the library maps its own memory.
    llvm::SectionMemoryManager::MemoryMapper *sectionMemoryMapper = nullptr;
    bool enableObjectDump = false;
    bool enableGDBNotificationListener = true;
    // Off, unlike stock's, since its file outlives the process.
    bool enablePerfNotificationListener = false;

    // The rest are not in stock's.
    llvm::ArrayRef<std::pair<llvm::StringRef, void *>> symbols = {};
    tjit_level level = TJIT_LEVEL_DEFAULT; // if set, in place of jitCodeGenOptLevel
    bool allowGenerator = true;
};

// Any threads may call an engine at once. Its calls that return no llvm::Error print theirs, as
// stock's do.
class ExecutionEngine
{
  public:
    static constexpr const char *const kLibraryInitFnName = "__mlir_execution_engine_init";
    static constexpr const char *const kLibraryDestroyFnName = "__mlir_execution_engine_destroy";
    using LibraryInitFn = void (*)(llvm::StringMap<void *> &);
    using LibraryDestroyFn = void (*)();

    // `op` is a module; an mlir::ModuleOp converts to it. It may be destroyed after the call.
    static llvm::Expected<std::unique_ptr<ExecutionEngine>>
    create(mlir::Operation *op, const ExecutionEngineOptions &options = {},
           std::unique_ptr<llvm::TargetMachine> machine = nullptr)
    {
        return create(op ? mlirModuleFromOperation(MlirOperation{op}) : MlirModule{}, options,
                      std::move(machine));
    }

    static llvm::Expected<std::unique_ptr<ExecutionEngine>>
    create(MlirModule module, const ExecutionEngineOptions &options = {},
           std::unique_ptr<llvm::TargetMachine> machine = nullptr)
    {
        if (const char *reason = refusal(options, machine.get()))
            return llvm::createStringError(reason);
        tj_engine_settings settings = {cpuOf(machine.get()),
                                       levelOf(options),
                                       options.allowGenerator,
                                       options.enableObjectDump,
                                       options.enableGDBNotificationListener,
                                       options.enablePerfNotificationListener};
        tj_engine_error error;
        std::unique_ptr<ExecutionEngine> engine(
            new ExecutionEngine(tj_engine_new(&settings, &error)));
        if (!engine->core || !engine->take(module, options, &error))
            return llvm::createStringError(error.text);
        return engine;
    }

    ExecutionEngine(const ExecutionEngine &) = delete;
    ExecutionEngine &operator=(const ExecutionEngine &) = delete;

    ~ExecutionEngine()
    {
        tj_engine_free(core);
    }

    llvm::Expected<void *> lookup(llvm::StringRef name) const
    {
        tj_engine_error error;
        if (void *address = tj_engine_lookup(core, name.str().c_str(), &error))
            return address;
        return llvm::createStringError(error.text);
    }

    llvm::Expected<void (*)(void **)> lookupPacked(llvm::StringRef name) const
    {
        tj_engine_error error;
        if (tjit_packed_function packed = tj_engine_lookup_packed(core, name.str().c_str(), &error))
            return packed;
        return llvm::createStringError(error.text);
    }

    llvm::Error invokePacked(llvm::StringRef name, llvm::MutableArrayRef<void *> args = {})
    {
        tj_engine_error error;
        if (tj_engine_invoke(core, name.str().c_str(), args.data(), &error))
            return llvm::Error::success();
        return llvm::createStringError(error.text);
    }

    // Specialise it for a type that invoke() should pass as other than its address.
    template <typename T> struct Argument {
        static void pack(llvm::SmallVectorImpl<void *> &addresses, T &argument)
        {
            addresses.push_back(&argument);
        }
    };

    template <typename T> struct Result {
        Result(T &place) : value(place)
        {
        }
        T &value;
    };

    template <typename T> struct Argument<Result<T>> {
        static void pack(llvm::SmallVectorImpl<void *> &addresses, Result<T> &argument)
        {
            addresses.push_back(&argument.value);
        }
    };

    template <typename T> static Result<T> result(T &place)
    {
        return place;
    }

    // Calls a function that has `llvm.emit_c_interface`: invoke("f", 42, result(out)).
    template <typename... Args> llvm::Error invoke(llvm::StringRef name, Args... args)
    {
        llvm::SmallVector<void *> addresses;
        (Argument<Args>::pack(addresses, args), ...);
        return invokePacked(TJ_ENGINE_C_INTERFACE + name.str(), addresses);
    }

    // For a host that also makes LLVM IR of its own.
    static void setupTargetTripleAndDataLayout(llvm::Module *module, llvm::TargetMachine *machine)
    {
#if LLVM_VERSION_MAJOR >= 21
        module->setTargetTriple(machine->getTargetTriple());
#else
        module->setTargetTriple(machine->getTargetTriple().str());
#endif
        module->setDataLayout(machine->createDataLayout());
    }

    void dumpToObjectFile(llvm::StringRef path)
    {
        tj_engine_error error;
        if (!tj_engine_dump(core, path.str().c_str(), &error))
            print("cannot dump the object file", error.text);
    }

    // They count if they come before the first call that needs the module's code.
    void
    registerSymbols(llvm::function_ref<llvm::orc::SymbolMap(llvm::orc::MangleAndInterner)> list)
    {
        std::call_once(hasSession, [this] { session = newSession(); });
        const llvm::DataLayout layout("e-m:e"); // ELF, whose names are as written
        tj_engine_error error;
        for (const auto &[name, symbol] : list(llvm::orc::MangleAndInterner(*session, layout)))
            if (!tj_engine_define(core, (*name).str().c_str(), symbol.getAddress().toPtr<void *>(),
                                  &error))
                print("cannot register '" + *name + "'", error.text);
    }

    // Runs the global constructors, once.
    void initialize()
    {
        tj_engine_error error;
        if (!tj_engine_initialize(core, &error))
            print("cannot initialize the module", error.text);
    }

  private:
    explicit ExecutionEngine(tj_engine *made) : core(made)
    {
    }

    static const char *refusal(const ExecutionEngineOptions &options,
                               const llvm::TargetMachine *machine)
    {
        if (options.llvmModuleBuilder)
            return "tjit makes no LLVM module; leave llvmModuleBuilder unset";
        if (options.sectionMemoryMapper)
            return "tjit maps its own memory; leave sectionMemoryMapper unset";
        if (machine &&
            machine->getTargetTriple().getArch() != llvm::Triple(tjit_host_target()).getArch())
            return "the TargetMachine must be for this machine's architecture";
        return nullptr;
    }

    static tjit_level levelOf(const ExecutionEngineOptions &options)
    {
        if (options.level != TJIT_LEVEL_DEFAULT || !options.jitCodeGenOptLevel)
            return options.level;
        return tj_engine_level(static_cast<int>(*options.jitCodeGenOptLevel));
    }

    // The best level that the machine has; null for all that this one has.
    static const char *cpuOf(const llvm::TargetMachine *machine)
    {
        if (!machine || machine->getTargetCPU() == llvm::sys::getHostCPUName())
            return nullptr;
        if (!machine->getTargetTriple().isX86())
            return "generic";
        const llvm::MCSubtargetInfo *cpu = machine->getMCSubtargetInfo();
        if (!cpu->checkFeatures("+avx2,+fma,+f16c,+bmi,+bmi2,+lzcnt,+movbe,+popcnt"))
            return "x86-64";
        return cpu->checkFeatures("+avx512f,+avx512bw,+avx512cd,+avx512dq,+avx512vl") ? "x86-64-v4"
                                                                                      : "x86-64-v3";
    }

    bool take(MlirModule module, const ExecutionEngineOptions &options, tj_engine_error *error)
    {
        for (llvm::StringRef path : options.sharedLibPaths)
            if (!tj_engine_load_library(core, path.str().c_str(), error))
                return false;
        for (const auto &[name, address] : options.symbols)
            if (!tj_engine_define(core, name.str().c_str(), address, error))
                return false;
        return tj_engine_take(core, module, error);
    }

    // It only interns the names of registerSymbols(), which a host may keep as long as the engine.
    static std::shared_ptr<llvm::orc::ExecutionSession> newSession()
    {
        auto process = llvm::cantFail(llvm::orc::SelfExecutorProcessControl::Create());
        return {new llvm::orc::ExecutionSession(std::move(process)),
                [](llvm::orc::ExecutionSession *ended) {
                    llvm::consumeError(ended->endSession());
                    delete ended;
                }};
    }

    static void print(const llvm::Twine &what, const char *why)
    {
        llvm::errs() << "tjit: " << what << ": " << why << "\n";
    }

    tj_engine *core;
    std::once_flag hasSession;
    std::shared_ptr<llvm::orc::ExecutionSession> session;
};

} // namespace tjit

#endif
