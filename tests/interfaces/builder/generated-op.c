// An op that is not built in is generated once, and one that MLIR refuses gets MLIR's message.
// RUN: %cc -I%root/include %s %build/lib/libtjit.a -lm -o %t
// RUN: rm -rf %t.store
// RUN: env TJIT_STORE=%t.store TJIT_GENERATOR=%host-build/bin/mlir-tjit-gen %run %t | FileCheck %s
// REQUIRES: O1

// CHECK: 4 424, misses: 1
// CHECK-NEXT: 4 424, misses: 0
// CHECK-NEXT: @f, op 3: {{.*}}'memref.dma_wait' op requires zero results
#include "../../unit/building.h"

static void try(const char *spelling)
{
    tjit_module *module;
    tjit_builder_reset(b);
    tjit_value x = begin_f();
    x = tjit_build_unary(b, op("arith.sitofp"), type("f16"), x);
    x = tjit_build_op(b, op("complex.create"), type("complex<f16>"), (tjit_value[]){x, x}, 2);
    x = tjit_build_unary(b, op(spelling), type("f16"), x);
    tjit_build_return(b, tjit_build_unary(b, op("arith.fptosi"), I64, x));
    if (tjit_builder_compile(b, NULL, &module) != TJIT_OK) {
        puts(tjit_builder_error(b)->message);
        return;
    }
    int64_t (*f)(int64_t) = tjit_module_lookup(module, "f");
    printf("%ld %ld, misses: %lu\n", f(-3), f(300), tjit_module_stats(module)->misses);
    tjit_module_free(module);
}

int main(void)
{
    tjit_context_options options = {.size = sizeof options, .flags = TJIT_CONTEXT_ALLOW_GENERATOR};
    EXPECT(tjit_context_create(&options, &context) == TJIT_OK);
    EXPECT(tjit_builder_create(context, &b) == TJIT_OK);
    for (int i = 0; i < 2; i++)
        try("complex.abs");
    try("memref.dma_wait");
    tjit_builder_free(b);
    tjit_context_free(context);
    return 0;
}
