// Threads with contexts of their own miss the same op at once, and fill one store between them.
// RUN: %cc -I%root/include %s %build/lib/libtjit.a -lm -o %t
// RUN: rm -rf %t.store
// RUN: env TJIT_STORE=%t.store TJIT_GENERATOR=%host-build/bin/mlir-tjit-gen %run %t
// REQUIRES: O1
#include "../../unit/expect.h"
#include "tjit.h"

#include <pthread.h>
#include <string.h>

enum { NUM_THREADS = 3 };

static const char text[] = "func.func @f(%n: i32) -> i32 {\n"
                           "  %x = arith.sitofp %n : i32 to f16\n"
                           "  %z = complex.create %x, %x : complex<f16>\n"
                           "  %size = complex.abs %z : complex<f16>\n"
                           "  %whole = arith.fptosi %size : f16 to i32\n"
                           "  return %whole : i32\n"
                           "}\n";

static void refuse_warnings(void *user, const tjit_diagnostic *diagnostic)
{
    (void)user;
    EXPECT(diagnostic->severity == TJIT_SEVERITY_PROGRESS);
}

/* Returns the number of misses. */
static void *compile_and_run(void *flags)
{
    tjit_context_options options = {
        .size = sizeof options, .flags = (uintptr_t)flags, .report = refuse_warnings};
    tjit_context *context;
    tjit_module *module;
    EXPECT(tjit_context_create(&options, &context) == TJIT_OK);
    EXPECT(tjit_compile(context, text, strlen(text), NULL, &module) == TJIT_OK);
    tjit_context_free(context);
    int (*f)(int) = tjit_module_lookup(module, "f");
    EXPECT(f(300) == 424);
    uintptr_t misses = tjit_module_stats(module)->misses;
    tjit_module_free(module);
    return (void *)misses;
}

static uintptr_t count_misses(uintptr_t flags)
{
    pthread_t threads[NUM_THREADS];
    uintptr_t total = 0;
    for (int i = 0; i < NUM_THREADS; i++)
        EXPECT(pthread_create(&threads[i], NULL, compile_and_run, (void *)flags) == 0);
    for (int i = 0; i < NUM_THREADS; i++) {
        void *misses;
        EXPECT(pthread_join(threads[i], &misses) == 0);
        total += (uintptr_t)misses;
    }
    return total;
}

int main(void)
{
    EXPECT(count_misses(TJIT_CONTEXT_ALLOW_GENERATOR) > 0);
    EXPECT(count_misses(0) == 0);
    return 0;
}
