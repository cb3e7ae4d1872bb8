/* OpenMP's threads last as long as any module does, and a module's private copies go with it. */
#include "expect.h"

#include <tjit.h>

#include <pthread.h>
#include <string.h>

/* What the omp dialect becomes: thread 1 marks itself, and counts in its copy of a global. */
static const char source[] =
    "llvm.mlir.global internal @count(0 : i32) : i32\n"
    "llvm.mlir.global internal @cache(0 : i64) : i64\n"
    "llvm.func @omp_set_num_threads(i32)\n"
    "llvm.func @__kmpc_fork_call(!llvm.ptr, i32, !llvm.ptr, ...)\n"
    "llvm.func @__kmpc_threadprivate_cached(!llvm.ptr, i32, !llvm.ptr, i64, !llvm.ptr)\n"
    "    -> !llvm.ptr\n"
    "llvm.func @visit(i32, !llvm.ptr)\n"
    "llvm.func @body(%id: !llvm.ptr, %number: !llvm.ptr) {\n"
    "  %n = llvm.load %number : !llvm.ptr -> i32\n"
    "  %count = llvm.mlir.addressof @count : !llvm.ptr\n"
    "  %cache = llvm.mlir.addressof @cache : !llvm.ptr\n"
    "  %size = llvm.mlir.constant(4 : i64) : i64\n"
    "  %mine = llvm.call @__kmpc_threadprivate_cached(%id, %n, %count, %size, %cache)\n"
    "      : (!llvm.ptr, i32, !llvm.ptr, i64, !llvm.ptr) -> !llvm.ptr\n"
    "  llvm.call @visit(%n, %mine) : (i32, !llvm.ptr) -> ()\n"
    "  llvm.return\n"
    "}\n"
    "llvm.func @run() {\n"
    "  %zero = llvm.mlir.constant(0 : i32) : i32\n"
    "  %two = llvm.mlir.constant(2 : i32) : i32\n"
    "  %body = llvm.mlir.addressof @body : !llvm.ptr\n"
    "  llvm.call @omp_set_num_threads(%two) : (i32) -> ()\n"
    "  llvm.call @__kmpc_fork_call(%body, %zero, %body)\n"
    "      vararg(!llvm.func<void (ptr, i32, ptr, ...)>) : (!llvm.ptr, i32, !llvm.ptr) -> ()\n"
    "  llvm.return\n"
    "}\n";

static pthread_key_t key;
static int num_ended, last_count;

static void count_end(void *unused)
{
    (void)unused;
    num_ended++;
}

static void visit(int32_t number, int32_t *count)
{
    if (number == 0)
        return;
    last_count = ++*count;
    pthread_setspecific(key, &key);
}

static tjit_module *compile(void)
{
    tjit_context *context;
    tjit_module *module;
    EXPECT(tjit_context_create(NULL, &context) == TJIT_OK);
    EXPECT(tjit_context_define(context, "visit", (void *)visit) == TJIT_OK);
    EXPECT(tjit_compile(context, source, strlen(source), NULL, &module) == TJIT_OK);
    tjit_context_free(context);
    return module;
}

static int run(const tjit_module *module)
{
    ((void (*)(void))tjit_module_lookup(module, "run"))();
    return last_count;
}

int main(void)
{
    EXPECT(pthread_key_create(&key, count_end) == 0);
    for (int round = 0; round < 2; round++) {
        tjit_module *lasting = compile();
        for (int i = 1; i <= 20; i++) {
            tjit_module *brief = compile(); /* most likely where the last one was */
            EXPECT(run(brief) == 1);
            EXPECT(run(lasting) == i);
            tjit_module_free(brief);
        }
        EXPECT(num_ended == round);
        tjit_module_free(lasting);
        EXPECT(num_ended == round + 1);
    }
}
