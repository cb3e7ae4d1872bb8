/* tjit_module_locate, from a host's own signal handler. */
#include "expect.h"
#include "target/host.h"
#include "tjit.h"

#include <setjmp.h>
#include <signal.h>
#include <string.h>

static const char text[] = "func.func private @peek(%p: !llvm.ptr) -> i64 {\n"
                           "  %v = llvm.load %p : !llvm.ptr -> i64\n"
                           "  return %v : i64\n"
                           "}\n"
                           "func.func @f(%p: !llvm.ptr) -> i64 {\n"
                           "  %v = call @peek(%p) : (!llvm.ptr) -> i64\n"
                           "  return %v : i64\n"
                           "}\n";

static tjit_module *module;
static const tjit_code_place *volatile found;
static sigjmp_buf recovery;

static void on_fault(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    uintptr_t address = tj_host_program_counter(context);
    found = tjit_module_locate(module, (const void *)address);
    siglongjmp(recovery, 1);
}

static const tjit_code_place *fault(tjit_context *context, tjit_level level, uint64_t flags)
{
    tjit_compile_options options = {.size = sizeof options, .flags = flags, .level = level};
    tjit_module_free(module);
    EXPECT(tjit_compile(context, text, strlen(text), &options, &module) == TJIT_OK);
    int64_t (*f)(const void *) = tjit_module_lookup(module, "f");
    if (!sigsetjmp(recovery, 1))
        EXPECT(f(NULL) && !"reached");
    return found;
}

static uint32_t line_of(const tjit_code_place *place)
{
    return tjit_locate(text, strlen(text), place->offset).line;
}

int main(void)
{
    tjit_context *context;
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    EXPECT(sigaction(SIGSEGV, &action, NULL) == 0);
    EXPECT(tjit_context_create(NULL, &context) == TJIT_OK);

    const tjit_code_place *place = fault(context, TJIT_O0, TJIT_COMPILE_PLACES);
    EXPECT(place && strcmp(place->function, "peek") == 0 && !place->inlined && line_of(place) == 2);

    place = fault(context, TJIT_O1, TJIT_COMPILE_PLACES);
    EXPECT(place && strcmp(place->function, "f") == 0 && line_of(place) == 2);
    EXPECT(place->inlined && strcmp(place->inlined, "peek") == 0);
    EXPECT(place->start == tjit_module_lookup(module, "f"));

    const char *code = tjit_module_code(module);
    size_t size_bytes = tjit_module_stats(module)->code_bytes;
    EXPECT(tjit_module_locate(module, code + size_bytes - 1));
    EXPECT(!tjit_module_locate(module, code + size_bytes) && !tjit_module_locate(module, code - 1));
    EXPECT(!tjit_module_locate(NULL, code) && !tjit_module_code(NULL));

    EXPECT(!fault(context, TJIT_O1, 0));
    EXPECT(tjit_module_stats(module)->code_bytes == size_bytes);
    tjit_module_free(module);
    tjit_context_free(context);
    return 0;
}
