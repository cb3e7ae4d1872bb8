// The library's option reaches a builder's ops, whose place is the host's location.
// RUN: %cc %s -I%root/include %build/lib/libtjit.a -lm -o %t
// RUN: ended-by %run %t | FileCheck %s
// CHECK: {{^}}30{{$}}
// CHECK-NEXT: {{^}}query.sql:42:9: error: 'memref.load' has the index 3, out of bounds for the size 3{{$}}
// CHECK-NEXT: ended by status 1
#include "tjit.h"

#include <stdio.h>

typedef int32_t Peek(int32_t *, int32_t *, int64_t offset, int64_t size, int64_t stride, int64_t i);

int main(void)
{
    tjit_context *context;
    tjit_builder *b;
    tjit_module *module;
    tjit_context_options options = {.size = sizeof options, .flags = TJIT_CONTEXT_CHECK_BOUNDS};
    if (tjit_context_create(&options, &context) || tjit_builder_create(context, &b))
        return 2;
    tjit_op load;
    tjit_context_op(context, "memref.load", &load);
    tjit_type params[] = {tjit_build_type(b, "memref<?xi32>"), tjit_build_type(b, "index")};
    tjit_block entry =
        tjit_build_function(b, tjit_build_declare(b, "peek", 0, TJIT_TYPE_I32, params, 2));
    tjit_value operands[] = {tjit_build_argument(b, entry, 0), tjit_build_argument(b, entry, 1)};
    tjit_build_location(b, "query.sql", 42, 9);
    tjit_build_return(b, tjit_build_op(b, load, TJIT_TYPE_I32, operands, 2));
    if (tjit_builder_compile(b, NULL, &module))
        return 3;
    Peek *peek = (Peek *)tjit_module_lookup(module, "peek");
    int32_t numbers[] = {10, 20, 30, 40};
    for (int64_t i = 2;; i++)
        printf("%d\n", peek(numbers, numbers, 0, 3, 1, i));
}
