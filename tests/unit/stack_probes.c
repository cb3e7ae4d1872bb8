/* However a function takes more stack than there is, it faults in the guard page and writes nothing
 * beyond:  | someone else's memory | guard page | stack | */
#include "expect.h"
#include "tjit.h"

#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { STACK_BYTES = 64 << 10, BEYOND_BYTES = 512 << 10, FILLING = 0x5a };

/* Each takes %1$zu bytes, or as many as its parameter says, and writes only the lowest. */
static const char *const programs[] = {
    "llvm.func @f(%%n: i64, %%p: !llvm.ptr) {\n"
    "  %%size = llvm.mlir.constant(%1$zu : i64) : i64\n"
    "  %%frame = llvm.alloca %%size x i8 : (i64) -> !llvm.ptr\n"
    "  llvm.store volatile %%n, %%frame : i64, !llvm.ptr\n"
    "  llvm.return\n"
    "}",
    "llvm.func @f(%%n: i64, %%p: !llvm.ptr) { // %1$zu\n"
    "  %%frame = llvm.alloca %%n x i8 : (i64) -> !llvm.ptr\n"
    "  llvm.store volatile %%n, %%frame : i64, !llvm.ptr\n"
    "  llvm.return\n"
    "}",
    "llvm.func @f(%%n: i64, %%p: !llvm.ptr) {\n"
    "  %%one = llvm.mlir.constant(1 : i64) : i64\n"
    "  %%frame = llvm.alloca %%one x !llvm.array<%1$zu x i8> {alignment = 16384}\n"
    "    : (i64) -> !llvm.ptr\n"
    "  llvm.store volatile %%n, %%frame : i64, !llvm.ptr\n"
    "  llvm.return\n"
    "}",
    "llvm.func @getpid(!llvm.ptr {llvm.byval = !llvm.array<%1$zu x i8>})\n"
    "llvm.func @f(%%n: i64, %%p: !llvm.ptr) {\n"
    "  llvm.call @getpid(%%p) : (!llvm.ptr {llvm.byval = !llvm.array<%1$zu x i8>}) -> ()\n"
    "  llvm.return\n"
    "}",
};

static void (*function)(size_t size_bytes, const void *source);
static size_t wanted_bytes;
static uint8_t *volatile fault_address;
static sigjmp_buf recovery;

static void on_fault(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    fault_address = info->si_addr;
    siglongjmp(recovery, 1);
}

static void call_function(void)
{
    static uint8_t source[BEYOND_BYTES];
    function(wanted_bytes, source);
}

/* The address that faulted, or NULL. */
static uint8_t *run_on(uint8_t *stack)
{
    static ucontext_t outside, inside;
    EXPECT(getcontext(&inside) == 0);
    inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    inside.uc_link = &outside;
    makecontext(&inside, call_function, 0);
    fault_address = NULL;
    if (!sigsetjmp(recovery, 1))
        EXPECT(swapcontext(&outside, &inside) == 0);
    return fault_address;
}

static void check(tjit_context *context, const char *program, tjit_level level, uint8_t *beyond)
{
    char text[1024];
    size_t length = (size_t)snprintf(text, sizeof text, program, wanted_bytes);
    tjit_compile_options options = {.size = sizeof options, .level = level};
    tjit_module *module;
    EXPECT(tjit_compile(context, text, length, &options, &module) == TJIT_OK);
    function = tjit_module_lookup(module, "f");
    uint8_t *guard = beyond + BEYOND_BYTES;
    uint8_t *stack = guard + getpagesize();
    uint8_t *address = run_on(stack);
    EXPECT(wanted_bytes < STACK_BYTES ? !address : address >= guard && address < stack);
    EXPECT(beyond[0] == FILLING && memcmp(beyond, beyond + 1, BEYOND_BYTES - 1) == 0);
    tjit_module_free(module);
}

int main(void)
{
    static uint8_t handler_stack[256 << 10];
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    EXPECT(!sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL));
    EXPECT(sigaction(SIGSEGV, &action, NULL) == 0);
    size_t page_bytes = (size_t)getpagesize();
    uint8_t *beyond = mmap(NULL, BEYOND_BYTES + page_bytes + STACK_BYTES, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(beyond != MAP_FAILED && mprotect(beyond + BEYOND_BYTES, page_bytes, PROT_NONE) == 0);
    memset(beyond, FILLING, BEYOND_BYTES);

    tjit_context *context;
    EXPECT(tjit_context_create(NULL, &context) == TJIT_OK);
    static const size_t sizes[] = {5000, STACK_BYTES + 16, STACK_BYTES + 4200, 100000, 400008};
    for (size_t i = 0; i < sizeof programs / sizeof *programs; i++) {
        for (size_t k = 0; k < sizeof sizes / sizeof *sizes; k++) {
            wanted_bytes = sizes[k];
            check(context, programs[i], TJIT_O0, beyond);
            check(context, programs[i], TJIT_O1, beyond);
        }
    }
    tjit_context_free(context);
    return 0;
}
