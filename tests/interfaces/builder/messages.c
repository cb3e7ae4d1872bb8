// The library's errors name its options, or on request the command's flags, and never alter a name.
// RUN: %cc -I%root/include %s %build/lib/libtjit.a -lm -o %t
// RUN: rm -rf %t.store
// RUN: env TJIT_STORE=%t.store TJIT_GENERATOR=%host-build/bin/mlir-tjit-gen %run %t | FileCheck %s
// REQUIRES: O1
#include "../../unit/building.h"

static void try(uint64_t context_flags, tjit_compile_options options, const char *text)
{
    for (int is_command = 0; is_command < 2; is_command++) {
        tjit_module *module;
        tjit_context_options settings = {.size = sizeof settings,
                                         .flags = context_flags |
                                                  (is_command ? TJIT_CONTEXT_NAME_FLAGS : 0)};
        options.size = sizeof options;
        EXPECT(tjit_context_create(&settings, &context) == TJIT_OK);
        EXPECT(tjit_compile(context, text, strlen(text), &options, &module) != TJIT_OK);
        puts(tjit_context_error(context)->message);
        tjit_context_free(context);
    }
}

static void try_building(const char *name)
{
    tjit_value x = (tjit_builder_reset(b), begin_f());
    tjit_build_unary(b, op(name), I64, x);
    puts(tjit_builder_error(b)->message);
}

int main(void)
{
    const tjit_compile_options plain = {0};
    // CHECK: symbol '--shared-libs'; give it to tjit_context_define, or its library to tjit_context_load_library
    // CHECK-NEXT: symbol '--shared-libs'; define it, or name its library in --shared-libs
    try(0, plain,
        "llvm.func @\"--shared-libs\"()\n"
        "llvm.func @f() { llvm.call @\"--shared-libs\"() : () -> ()\n llvm.return }");
    // CHECK-NEXT: needs TJIT_CONTEXT_ALLOW_GENERATOR: {{.*}} with tjit_context_options.packs
    // CHECK-NEXT: --no-generate forbids {{.*}} with --templates
    try(0, plain, "func.func @f() { %s = shape.const_size 1\n return }");
    // CHECK-NEXT: '@tjit_compile_options.entry', or name another with tjit_compile_options.entry
    // CHECK-NEXT: '@tjit_compile_options.entry', or name another with -e
    try(0, (tjit_compile_options){.entry = "tjit_compile_options.entry"}, "");
    // CHECK-NEXT: demanded by TJIT_COMPILE_STRICT
    // CHECK-NEXT: demanded by --strict
    try(0, (tjit_compile_options){.flags = TJIT_COMPILE_STRICT}, "func.func private @f()");
    // CHECK-NEXT: leave out TJIT_COMPILE_EXPLICIT_MODULE
    // CHECK-NEXT: leave out --no-implicit-module
    try(0, (tjit_compile_options){.flags = TJIT_COMPILE_EXPLICIT_MODULE}, "llvm.func @f()");
    // CHECK-NEXT: name its passes with tjit_context_options.extensions
    // CHECK-NEXT: name its passes with --pass-pipeline
    try(TJIT_CONTEXT_ALLOW_GENERATOR, plain, "func.func @f() { emitc.verbatim \"x\"\n return }");

    EXPECT(tjit_context_create(NULL, &context) == TJIT_OK);
    EXPECT(tjit_builder_create(context, &b) == TJIT_OK);
    // CHECK-NEXT: @f, op 1: unknown op 'arith.addl'; did you mean 'arith.addf' or 'arith.addi'?
    try_building("arith.addl");
    // CHECK-NEXT: unknown op 'airth.addi'; did you mean 'arith.addi'?
    try_building("airth.addi");
    // CHECK-NEXT: unknown op 'scf.fro'; did you mean 'scf.for'?
    try_building("scf.fro");
    // CHECK-NEXT: 'demo.addi' is not in the template store, and making it needs TJIT_CONTEXT_ALLOW_GENERATOR
    try_building("demo.addi");
    tjit_builder_free(b);
    tjit_context_free(context);
    return 0;
}
