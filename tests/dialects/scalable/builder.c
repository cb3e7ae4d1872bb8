// The builder takes ops on scalable vectors where the CPU has them, and else names the feature.
// RUN: %cc -I%root/include %s %build/lib/libtjit.a -lm -o %t
// DEFINE: %{run} = env TJIT_GENERATOR=%host-build/bin/mlir-tjit-gen qemu-aarch64 -cpu
// RUN: %{run} max,sve-default-vector-length=32 %t | FileCheck %s
// RUN: %{run} cortex-a57 %t | FileCheck %s --check-prefix=ABSENT
// REQUIRES: qemu, O1

// Four lanes of 5 * 5.
// CHECK: {{^}}100{{$}}
// ABSENT: 'vector.broadcast' needs the CPU feature 'sve'
#include "../../unit/building.h"

int main(void)
{
    tjit_context_options options = {.size = sizeof options, .flags = TJIT_CONTEXT_ALLOW_GENERATOR};
    EXPECT(tjit_context_create(&options, &context) == TJIT_OK);
    EXPECT(tjit_builder_create(context, &b) == TJIT_OK);
    tjit_type vector = type("vector<[2]xi64>");
    tjit_value x = begin_f();
    x = tjit_build_unary(b, op("vector.broadcast"), vector, x);
    x = tjit_build_op(b, op("arith.muli"), vector, (tjit_value[]){x, x}, 2);
    tjit_build_return(b, tjit_build_unary(b, op("llvm.intr.vector.reduce.add"), I64, x));
    tjit_module *module = NULL;
    if (tjit_builder_compile(b, NULL, &module) == TJIT_OK) {
        int64_t (*f)(int64_t) = tjit_module_lookup(module, "f");
        printf("%ld\n", f(5));
    } else {
        puts(tjit_builder_error(b)->message);
    }
    tjit_module_free(module);
    tjit_builder_free(b);
    tjit_context_free(context);
    return 0;
}
