// A host's exception passes through compiled code and runs its cleanups, in one module after
// another at the same address.
// RUN: c-to-mlir --target=%target -DMODULE %s -o %t.mlir
// RUN: %cxx -I%root/include %s %build/lib/libtjit.a -lm -o %t
// RUN: %run %t %t.mlir | FileCheck %s
// CHECK-COUNT-12: caught 7 after 4 cleanups
// REQUIRES: O1
extern "C" void fail(int code);

#ifdef MODULE
struct Cleanup {
    int *count;
    ~Cleanup()
    {
        ++*count;
    }
};

extern "C" void descend(int depth, int *count)
{
    Cleanup cleanup{count};
    if (depth)
        descend(depth - 1, count);
    else
        fail(7);
}
#else
#include <tjit.h>

#include <cstdio>
#include <fstream>
#include <iterator>
#include <string>

extern "C" void fail(int code)
{
    throw code;
}

static void call(const tjit_module *module)
{
    int count = 0;
    try {
        reinterpret_cast<void (*)(int, int *)>(tjit_module_lookup(module, "descend"))(3, &count);
    } catch (int code) {
        std::printf("caught %d after %d cleanups\n", code, count);
    }
}

int main(int, char **argv)
{
    std::ifstream file(argv[1]);
    std::string text(std::istreambuf_iterator<char>(file), {});
    tjit_context *context;
    if (tjit_context_create(nullptr, &context) ||
        tjit_context_define(context, "fail", reinterpret_cast<void *>(fail)))
        return 1;
    const uint32_t flags[] = {0, TJIT_COMPILE_PROFILE, 0};
    for (uint32_t flag : flags)
        for (tjit_level level : {TJIT_O0, TJIT_O1, TJIT_O2, TJIT_O3}) {
            tjit_compile_options options{};
            options.size = sizeof options;
            options.level = level;
            options.flags = flag;
            tjit_module *module;
            if (tjit_compile(context, text.data(), text.size(), &options, &module))
                return 1;
            call(module);
            tjit_module_free(module);
        }
    tjit_context_free(context);
}
#endif
