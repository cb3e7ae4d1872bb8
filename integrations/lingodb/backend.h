// The back end as LingoDB sees it, and the only file that needs LingoDB's headers. The source that
// chooses its back ends includes this one; docs/lingodb.md says how.
#ifndef TJIT_LINGODB_BACKEND_H
#define TJIT_LINGODB_BACKEND_H

#include "compiler.h"

#include <chrono>
#include <lingodb/catalog/FunctionCatalogEntry.h>
#include <lingodb/compiler/Dialect/util/FunctionHelper.h>
#include <lingodb/compiler/Dialect/util/UtilTypes.h>
#include <lingodb/execution/Backend.h>
#include <llvm/ADT/StringMap.h>
#include <memory>
#include <mlir/CAPI/IR.h>
#include <mutex>

namespace tjit
{

class LingoDBBackend : public lingodb::execution::ExecutionBackend
{
  public:
    bool isLLVMBased() const override
    {
        return false;
    }

    // LingoDB's timing printers know a fixed set of names, so these are its baseline mode's.
    void execute(mlir::ModuleOp &module, lingodb::runtime::ExecutionContext *) override
    {
        tjit_lingodb_query query = compile(wrap(module));
        std::unique_ptr<tjit_module, void (*)(tjit_module *)> code(query.module, tjit_module_free);
        if (!code) {
            error.emit() << "tjit: " << query.error;
            return;
        }
        auto start = std::chrono::steady_clock::now();
        query.main();
        std::chrono::duration<double, std::milli> run = std::chrono::steady_clock::now() - start;
        timing["baselineLowering"] = query.build_ms;
        timing["baselineCodeGen"] = query.compile_ms;
        timing["executionTime"] = run.count();
    }

  private:
    static tjit_lingodb_kind inspect(MlirType type, MlirType *element)
    {
        namespace util = lingodb::compiler::dialect::util;
        if (auto ref = mlir::dyn_cast<util::RefType>(unwrap(type))) {
            *element = wrap(ref.getElementType());
            return TJIT_LINGODB_REF;
        }
        if (auto buffer = mlir::dyn_cast<util::BufferType>(unwrap(type))) {
            *element = wrap(buffer.getT());
            return TJIT_LINGODB_BUFFER;
        }
        return mlir::isa<util::VarLen32Type>(unwrap(type)) ? TJIT_LINGODB_STRING
                                                           : TJIT_LINGODB_OTHER;
    }

    static void *resolve(const char *name)
    {
        static const llvm::StringMap<void *> runtime = [] {
            llvm::StringMap<void *> all;
            auto add = [&](const std::string &symbol, void *address) { all[symbol] = address; };
            lingodb::compiler::dialect::util::FunctionHelper::visitAllFunctions(add);
            lingodb::execution::visitBareFunctions(add);
            return all;
        }();
        // A user's functions may be replaced between queries, and the old code stays loaded.
        void *found = runtime.lookup(name);
        if (!found)
            lingodb::catalog::visitUDFFunctions([&](const std::string &symbol, void *address) {
                if (symbol == name)
                    found = address;
            });
        return found;
    }

    // LingoDB makes a back end for each query, so the warm compiler is the process's.
    static tjit_lingodb_query compile(MlirModule module)
    {
        static const tjit_lingodb_host host = {TJIT_LINGODB_PACK, inspect, resolve};
        static tjit_lingodb_compiler *const compiler = tjit_lingodb_create(&host);
        static std::mutex mutex;
        std::lock_guard<std::mutex> turn(mutex);
        return tjit_lingodb_compile(compiler, module);
    }
};

inline std::unique_ptr<lingodb::execution::ExecutionBackend> createLingoDBBackend()
{
    return std::make_unique<LingoDBBackend>();
}

} // namespace tjit

#endif
