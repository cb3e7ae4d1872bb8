/* The library takes none of the host's standard descriptors, and never writes to or closes one
 * that has become the host's. tests/interfaces/builder/host-descriptors.c does the same with a
 * generator. */
#include "descriptors.h"

static void compile_and_run(int64_t number)
{
    tjit_builder_reset(b);
    tjit_value x = begin_f();
    tjit_build_return(b, binary("arith.addi", x, i64(number)));
    tjit_module *module;
    EXPECT(tjit_builder_compile(b, NULL, &module) == TJIT_OK);
    print_to_standard_descriptors();
    EXPECT(((int64_t (*)(int64_t))tjit_module_lookup(module, "f"))(1) == number + 1);
    tjit_module_free(module);
}

static void test_closed_standard_descriptors(void)
{
    close_standard_descriptors();
    start(0);
    for (int i = 0; i < 5000; i++) /* enough to fill the pool's file */
        compile_and_run(i);
    finish();
}

static void test_taken_before_compiling(void)
{
    start(0);
    compile_and_run(1);
    take_all_descriptors();
    compile_and_run(2);
    finish();
    expect_descriptors_untouched();
}

static void test_taken_before_freeing(void)
{
    start(0);
    compile_and_run(1);
    take_all_descriptors();
    finish();
    expect_descriptors_untouched();
}

static void take_and_compile(void)
{
    take_all_descriptors();
    compile_and_run(2);
    finish();
    expect_descriptors_untouched();
}

static void test_taken_after_fork(void)
{
    start(0);
    compile_and_run(1);
    in_child(take_and_compile);
    compile_and_run(3);
    finish();
}

static void test_none_is_left_open(void)
{
    closefrom(FIRST_TAKEN);
    start(0);
    compile_and_run(1);
    finish();
    for (int fd = FIRST_TAKEN; fd < END_TAKEN; fd++)
        EXPECT(!is_open(fd));
}

int main(void)
{
    in_child(test_closed_standard_descriptors);
    in_child(test_taken_before_compiling);
    in_child(test_taken_before_freeing);
    in_child(test_taken_after_fork);
    in_child(test_none_is_left_open);
    return 0;
}
