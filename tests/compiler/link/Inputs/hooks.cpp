// A library that hands its symbols to the execution engine, under other names.
#include <cstdio>
#include <llvm/ADT/StringMap.h>

static int answer()
{
    return 42;
}

extern "C" void __mlir_execution_engine_init(llvm::StringMap<void *> &symbols)
{
    std::puts("init");
    symbols["removed"] = nullptr;
    symbols["renamed"] = reinterpret_cast<void *>(answer);
    symbols.erase("removed");
}

extern "C" void __mlir_execution_engine_destroy()
{
    std::puts("destroy");
    std::fflush(stdout);
}
