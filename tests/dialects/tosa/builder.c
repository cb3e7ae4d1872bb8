// The builder takes tosa's ops, and quantized types.
// RUN: %cc -I%root/include %s %build/lib/libtjit.a -lm -o %t && %run %t | FileCheck %s
// REQUIRES: O1

// CHECK: 80 280
#include "../../unit/building.h"

static tjit_attr one(const char *name, const char *value)
{
    return tjit_build_dictionary(b, &name, (tjit_attr[]){tjit_build_attr(b, value)}, 1);
}

static tjit_value build(const char *name, tjit_attr attrs, const char *result, tjit_value operand)
{
    tjit_type result_type = type(result);
    tjit_operation operation = {.size = sizeof operation,
                                .op = op(name),
                                .attrs = attrs,
                                .operands = &operand,
                                .num_operands = 1,
                                .result_types = &result_type,
                                .num_results = 1};
    return tjit_build_operation(b, &operation);
}

int main(void)
{
    EXPECT(tjit_context_create(NULL, &context) == TJIT_OK);
    EXPECT(tjit_builder_create(context, &b) == TJIT_OK);
    tjit_value x = build("tensor.splat", NULL, "tensor<40xi64>", begin_f());
    x = build("tosa.cast", NULL, "tensor<40xf32>", x);
    x = build("quant.qcast", NULL, "tensor<40x!quant.uniform<i8<-7:7>:f32, 0.5>>", x);
    x = build("tosa.cast", NULL, "tensor<*xi64>", x);
    x = build("tosa.reduce_sum", one("axis", "0 : i32"), "tensor<1xi64>", x);
    x = build("tensor.collapse_shape", one("reassociation", "[]"), "tensor<i64>", x);
    tjit_build_return(b, build("tensor.extract", NULL, "i64", x));
    tjit_module *module;
    EXPECT(tjit_builder_compile(b, NULL, &module) == TJIT_OK);
    int64_t (*f)(int64_t) = tjit_module_lookup(module, "f");
    printf("%ld %ld\n", f(1), f(100));
    tjit_module_free(module);
    tjit_builder_free(b);
    tjit_context_free(context);
    return 0;
}
