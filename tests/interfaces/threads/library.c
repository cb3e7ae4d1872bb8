// The library starts threads only if it is asked to and has work for them. They serve several
// callers and the child of a fork, round as their caller does, and end with the last module.
// QEMU has threads of its own, and cannot start one in such a child.
// REQUIRES: native
// RUN: %cc %s %S/Inputs/count.c -I%root/include %build/lib/libtjit.a -lm -o %t && %t
#include "../../unit/expect.h"
#include "tjit.h"

#include <fenv.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGE = 1 << 21 };

static const char source[] = "func.func @thirds(%m: memref<?xf32>, %x: f32) {\n"
                             "  %zero = arith.constant 0 : index\n"
                             "  %count = memref.dim %m, %zero : memref<?xf32>\n"
                             "  scf.forall (%i) in (%count) {\n"
                             "    %old = memref.load %m[%i] : memref<?xf32>\n"
                             "    %new = arith.divf %old, %x : f32\n"
                             "    memref.store %new, %m[%i] : memref<?xf32>\n"
                             "  }\n"
                             "  return\n"
                             "}\n";

typedef void Thirds(float *, float *, int64_t offset, int64_t size, int64_t stride, float x);

int count_threads(void);

/* One that has been joined may be listed a moment longer. */
static void expect_threads(int count)
{
    for (int i = 0; i < 5000 && count_threads() != count; i++)
        usleep(1000);
    EXPECT(count_threads() == count);
}

static tjit_module *compile(int64_t threads)
{
    tjit_context *context;
    tjit_module *module;
    tjit_context_options options = {.size = sizeof options, .threads = threads};
    if (tjit_context_create(&options, &context) != TJIT_OK)
        return NULL;
    EXPECT(tjit_compile(context, source, strlen(source), NULL, &module) == TJIT_OK);
    tjit_context_free(context);
    return module;
}

static void run(tjit_module *module, int count)
{
    volatile float three = 3;
    float *data = malloc(count * sizeof *data), third = 1 / three;
    for (int i = 0; i < count; i++)
        data[i] = 1;
    ((Thirds *)tjit_module_lookup(module, "thirds"))(data, data, 0, count, 1, three);
    for (int i = 0; i < count; i++)
        EXPECT(data[i] == third);
    free(data);
}

static void *run_often(void *module)
{
    for (int i = 0; i < 4; i++)
        run(module, LARGE + i);
    return NULL;
}

static void run_in_child(tjit_module *module)
{
    int status;
    if (!fork()) {
        run(module, LARGE);
        expect_threads(3);
        tjit_module_free(module);
        _exit(0);
    }
    EXPECT(wait(&status) > 0 && status == 0);
}

static void expect_to_use(int64_t asked, int used)
{
    tjit_module *module = compile(asked);
    run(module, LARGE);
    expect_threads(used);
    tjit_module_free(module);
    expect_threads(1);
}

int main(void)
{
    unsetenv("TJIT_THREADS");
    EXPECT(!compile(-2) && !compile(1025));
    tjit_module *module = compile(3);
    run(module, 100);
    run(module, 20000);
    expect_threads(1);
    run(module, LARGE);
    expect_threads(3);

    fesetround(FE_DOWNWARD);
    run_often(module);
    fesetround(FE_TONEAREST);
    run_in_child(module);
    pthread_t others[2];
    for (int i = 0; i < 2; i++)
        EXPECT(pthread_create(&others[i], NULL, run_often, module) == 0);
    run_often(module);
    for (int i = 0; i < 2; i++)
        pthread_join(others[i], NULL);
    expect_threads(3);
    tjit_module_free(module);

    expect_to_use(0, 1);
    setenv("TJIT_THREADS", "4", 1);
    expect_to_use(0, 4);
    expect_to_use(2, 2);
    setenv("TJIT_THREADS", "many", 1);
    EXPECT(!compile(0));
}
