// A builder keeps the generator's socket and the store's folder from one call to the next.
// Meanwhile the host may close them, reuse their numbers, or fork.
// RUN: %cc -D_GNU_SOURCE -I%root/include %s %build/lib/libtjit.a -lm -o %t
// RUN: env TJIT_STORE=%t.store TJIT_GENERATOR=%host-build/bin/mlir-tjit-gen %run %t
// RUN: env TJIT_STORE=%t.store TJIT_GENERATOR=%host-build/bin/mlir-tjit-gen \
// RUN:   TJIT_GENERATOR_VERBOSE=1 %run %t
// REQUIRES: O1
#include "../../unit/descriptors.h"

static tjit_value value;

/* Each of these ops is a miss. */
static void apply(const char *spelling, const char *result)
{
    value = tjit_build_unary(b, op(spelling), type(result), value);
    print_to_standard_descriptors();
}

static void begin_module(void)
{
    start(TJIT_CONTEXT_ALLOW_GENERATOR);
    EXPECT(tjit_context_clear_store(context) == TJIT_OK);
    /* A look-up would end the generator. */
    op("complex.sqrt"), op("complex.abs"), op("arith.fptosi"), type("f16"), type("complex<f16>");
    value = tjit_build_unary(b, op("arith.sitofp"), type("f16"), begin_f());
    tjit_value zero = binary("arith.subf", value, value);
    value = tjit_build_op(b, op("complex.create"), type("complex<f16>"), VALUES(value, zero));
    apply("complex.sqrt", "complex<f16>");
}

static void end_module(void)
{
    tjit_module *module;
    apply("complex.abs", "f16");
    tjit_build_return(b, tjit_build_unary(b, op("arith.fptosi"), I64, value));
    EXPECT(tjit_builder_compile(b, NULL, &module) == TJIT_OK);
    EXPECT(((int64_t (*)(int64_t))tjit_module_lookup(module, "f"))(90) == 9);
    tjit_module_free(module);
    const tjit_store_info *info;
    EXPECT(tjit_context_store_info(context, &info) == TJIT_OK && info->num_records == 2);
    EXPECT(tjit_context_clear_store(context) == TJIT_OK);
    finish();
}

static void test_closed_standard_descriptors(void)
{
    close_standard_descriptors();
    begin_module();
    end_module();
}

static void test_taken_between_ops(void)
{
    begin_module();
    take_all_descriptors();
    end_module();
    expect_descriptors_untouched();
}

static void take_and_finish(void)
{
    take_all_descriptors();
    finish();
    expect_descriptors_untouched();
}

/* It has a generator of its own, which is its child until the module is compiled. */
static void ask_and_finish(void)
{
    apply("complex.abs", "f16");
    EXPECT(waitpid(-1, NULL, WNOHANG) == 0);
    finish();
}

static void test_fork_between_ops(void)
{
    begin_module();
    in_child(take_and_finish);
    in_child(ask_and_finish);
    end_module();
}

int main(void)
{
    in_child(test_closed_standard_descriptors);
    in_child(test_taken_between_ops);
    in_child(test_fork_between_ops);
    return 0;
}
