/* What a module holds beyond its code: thread-locals, exit handlers, and weak definitions. */
#include "expect.h"

#include <tjit.h>

#include <malloc.h>
#include <pthread.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 24 };

static const char thread_locals[] =
    "llvm.mlir.global thread_local @count(40 : i64) : i64\n"
    "llvm.mlir.global thread_local @block() : !llvm.array<16777216 x i8> {\n"
    "  %0 = llvm.mlir.zero : !llvm.array<16777216 x i8>\n"
    "  llvm.return %0 : !llvm.array<16777216 x i8>\n"
    "}\n"
    "llvm.func @bump() -> i64 {\n"
    "  %count = llvm.mlir.addressof @count : !llvm.ptr\n"
    "  %block = llvm.mlir.addressof @block : !llvm.ptr\n"
    "  %one = llvm.mlir.constant(1 : i64) : i64\n"
    "  %old = llvm.load %count : !llvm.ptr -> i64\n"
    "  %new = llvm.add %old, %one : i64\n"
    "  llvm.store %new, %count : i64, !llvm.ptr\n"
    "  llvm.store volatile %new, %block : i64, !llvm.ptr\n"
    "  llvm.return %new : i64\n"
    "}\n";

static const char exit_handler[] = "llvm.func @atexit(!llvm.ptr) -> i32\n"
                                   "llvm.func @note()\n"
                                   "llvm.func internal @handler() {\n"
                                   "  llvm.call @note() : () -> ()\n"
                                   "  llvm.return\n"
                                   "}\n"
                                   "llvm.func @run() -> i32 {\n"
                                   "  %0 = llvm.mlir.addressof @handler : !llvm.ptr\n"
                                   "  %1 = llvm.call @atexit(%0) : (!llvm.ptr) -> i32\n"
                                   "  llvm.return %1 : i32\n"
                                   "}\n";

static const char weak_hook[] = "llvm.func weak @hook() -> i32 {\n"
                                "  %0 = llvm.mlir.constant(1 : i32) : i32\n"
                                "  llvm.return %0 : i32\n"
                                "}\n"
                                "llvm.func @run() -> i32 {\n"
                                "  %0 = llvm.call @hook() : () -> i32\n"
                                "  llvm.return %0 : i32\n"
                                "}\n";

static tjit_context *context;
static tjit_level level;
static pthread_barrier_t step;
static int num_notes;

static tjit_module *compile(const char *text)
{
    tjit_module *module;
    tjit_compile_options options = {.size = sizeof options, .level = level};
    EXPECT(tjit_compile(context, text, strlen(text), &options, &module) == TJIT_OK);
    return module;
}

static int32_t run(const tjit_module *module)
{
    return ((int32_t (*)(void))tjit_module_lookup(module, "run"))();
}

static size_t allocated_bytes(void)
{
    struct mallinfo2 info = mallinfo2();
    return info.uordblks + info.hblkhd;
}

static void bump_own_copy(const tjit_module *module)
{
    EXPECT(((int64_t (*)(void))tjit_module_lookup(module, "bump"))() == 41);
    EXPECT(*(int64_t *)tjit_module_lookup(module, "count") == 41);
}

static void *outlive_module(void *module)
{
    bump_own_copy(module);
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    return NULL;
}

/* The module is never initialized, and is freed while a thread that used it still lives. */
static void test_thread_locals(void)
{
    tjit_module *module = compile(thread_locals);
    size_t before_bytes = allocated_bytes();
    pthread_t thread;
    bump_own_copy(module);
    EXPECT(pthread_create(&thread, NULL, outlive_module, module) == 0);
    pthread_barrier_wait(&step);
    EXPECT(allocated_bytes() >= before_bytes + 2 * (size_t)BLOCK_BYTES);
    tjit_module_free(module);
    EXPECT(allocated_bytes() < before_bytes + BLOCK_BYTES);
    pthread_barrier_wait(&step);
    pthread_join(thread, NULL);
}

static void note(void)
{
    num_notes++;
}

/* A handler left for the process's exit would call code that is gone. */
static void test_exit_handler(void)
{
    EXPECT(tjit_context_define(context, "note", note) == TJIT_OK);
    tjit_module *first = compile(exit_handler), *second = compile(exit_handler);
    num_notes = 0;
    EXPECT(run(first) == 0 && run(second) == 0 && run(second) == 0 && num_notes == 0);
    tjit_module_free(first);
    EXPECT(num_notes == 1);
    tjit_module_free(second);
    EXPECT(num_notes == 3);
}

static int32_t host_hook(void)
{
    return 2;
}

static void test_weak_definition(void)
{
    tjit_module *alone = compile(weak_hook);
    EXPECT(tjit_context_define(context, "hook", host_hook) == TJIT_OK);
    tjit_module *replaced = compile(weak_hook);
    EXPECT(run(alone) == 1 && run(replaced) == 2);
    tjit_module_free(alone);
    tjit_module_free(replaced);
}

int main(void)
{
    pthread_barrier_init(&step, NULL, 2);
    for (level = TJIT_O0; level <= TJIT_O3; level++) {
        EXPECT(tjit_context_create(NULL, &context) == TJIT_OK);
        test_thread_locals();
        test_exit_handler();
        test_weak_definition();
        tjit_context_free(context);
    }
    return 0;
}
