/* Who owns large constants and the tensors in globals, and for how long. */
#include "expect.h"

#include <tjit.h>

#include <malloc.h>
#include <stdbool.h>
#include <string.h>

enum { COUNT = 1 << 16 };

static int32_t numbers[COUNT];
static tjit_context *context;

static void fill_numbers(void)
{
    for (int32_t i = 0; i < COUNT; i++)
        numbers[i] = 3 * i;
}

static tjit_module *compile(const char *text)
{
    tjit_module *module;
    if (tjit_compile(context, text, strlen(text), NULL, &module) != TJIT_OK)
        fprintf(stderr, "%s\n", tjit_context_error(context)->message);
    EXPECT(module);
    return module;
}

static size_t mapped_bytes(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    EXPECT(maps);
    size_t total = 0;
    for (char line[4096], *end; fgets(line, sizeof line, maps);) {
        size_t start = strtoul(line, &end, 16);
        total += strtoul(end + 1, NULL, 16) - start;
    }
    fclose(maps);
    return total;
}

/* The caller frees it. */
static char *text_of_numbers(const char *ending)
{
    char *text = malloc(2 * sizeof numbers + 256);
    EXPECT(text);
    char *at = stpcpy(text, "memref.global constant @w : memref<65536xi32> = dense<\"0x");
    for (size_t i = 0; i < COUNT * sizeof(int32_t); i++)
        at += sprintf(at, "%02X", ((const uint8_t *)numbers)[i]);
    stpcpy(stpcpy(at, "\">\n"), ending);
    return text;
}

static void decoded_weights_last_as_long_as_the_module(void)
{
    char *text = text_of_numbers(""), *faulty = text_of_numbers("memref.global");
    tjit_module *kept = compile(text), *none;
    size_t before = 0;
    for (int i = 0; i < 50; i++) {
        EXPECT(tjit_compile(context, faulty, strlen(faulty), NULL, &none) == TJIT_ERR_INPUT);
        tjit_module_free(compile(text));
        before = i == 1 ? mapped_bytes() : before;
    }
    EXPECT(mapped_bytes() < before + 8 * sizeof numbers);
    memset(text, 0, strlen(text));
    free(text);
    free(faulty);
    EXPECT(memcmp(tjit_module_lookup(kept, "w"), numbers, sizeof numbers) == 0);
    tjit_module_free(kept);
}

static tjit_module *build_global(bool is_lent, bool is_constant)
{
    tjit_builder *b;
    tjit_module *module;
    EXPECT(tjit_builder_create(context, &b) == TJIT_OK);
    const char *names[] = {"sym_name", "type", "initial_value", "constant"};
    tjit_attr values[] = {tjit_build_string_attr(b, "w", 1),
                          tjit_build_type_attr(b, tjit_build_type(b, "memref<65536xi32>")),
                          (is_lent ? tjit_build_lent_attr : tjit_build_data_attr)(
                              b, TJIT_DATA_RESOURCE, tjit_build_type(b, "tensor<65536xi32>"),
                              numbers, sizeof numbers),
                          tjit_build_attr(b, "unit")};
    tjit_operation op = {.size = sizeof op,
                         .attrs = tjit_build_dictionary(b, names, values, 3 + is_constant)};
    EXPECT(tjit_context_op(context, "memref.global", &op.op) == TJIT_OK);
    tjit_build_operation(b, &op);
    EXPECT(tjit_builder_compile(b, NULL, &module) == TJIT_OK);
    tjit_builder_free(b);
    return module;
}

static void only_lent_constants_stay_in_place(void)
{
    for (int i = 0; i < 4; i++) {
        bool is_lent = i & 1, is_constant = i & 2;
        tjit_module *module = build_global(is_lent, is_constant);
        const int32_t *found = tjit_module_lookup(module, "w");
        EXPECT((found == numbers) == (is_lent && is_constant));
        EXPECT(memcmp(found, numbers, sizeof numbers) == 0);
        tjit_module_free(module);
    }
}

static const char globals[] =
    "ml_program.global private mutable @kept : tensor<?xi32>\n"
    "ml_program.global private @given(#ml_program.extern : tensor<65536xi32>) : tensor<?xi32>\n"
    "ml_program.global private mutable @calls(#ml_program.extern<i32>) : i32\n"
    "ml_program.global public mutable @pair(dense<[1, 2]> : tensor<2xi32>) : tensor<2xi32>\n"
    "func.func @keep(%t: tensor<?xi32>) {\n"
    "  ml_program.global_store @kept = %t : tensor<?xi32>\n"
    "  %n = ml_program.global_load @calls : i32\n"
    "  %more = arith.addi %n, %n : i32\n"
    "  ml_program.global_store @calls = %more : i32\n"
    "  return\n"
    "}\n"
    "func.func @sum(%i: index) -> i32 {\n"
    "  %kept = ml_program.global_load @kept : tensor<?xi32>\n"
    "  %given = ml_program.global_load_const @given : tensor<?xi32>\n"
    "  %a = tensor.extract %kept[%i] : tensor<?xi32>\n"
    "  %b = tensor.extract %given[%i] : tensor<?xi32>\n"
    "  %sum = arith.addi %a, %b : i32\n"
    "  return %sum : i32\n"
    "}\n";

typedef void Keep(int32_t *allocated, int32_t *aligned, int64_t offset, int64_t size,
                  int64_t stride);

static size_t heap_bytes(void)
{
    struct mallinfo2 info = mallinfo2();
    return info.uordblks + info.hblkhd;
}

static void a_global_owns_what_is_stored(bool is_initialized)
{
    static int32_t calls;
    calls = 1;
    EXPECT(tjit_context_define(context, "given", numbers) == TJIT_OK);
    EXPECT(tjit_context_define(context, "calls", &calls) == TJIT_OK);
    tjit_module *module = compile(globals);
    if (is_initialized)
        tjit_module_initialize(module);
    size_t before = heap_bytes();
    for (int i = 0; i < 10; i++)
        ((Keep *)tjit_module_lookup(module, "keep"))(NULL, numbers, 0, COUNT, 1);
    numbers[5] = 1000;
    EXPECT(((int32_t (*)(int64_t))tjit_module_lookup(module, "sum"))(5) == 15 + 1000);
    EXPECT(calls == 1024 && ((int32_t *)tjit_module_lookup(module, "pair"))[1] == 2);
    EXPECT(heap_bytes() < before + 2 * sizeof numbers);
    tjit_module_free(module);
    EXPECT(heap_bytes() < before + sizeof numbers / 2);
    fill_numbers();
}

int main(void)
{
    fill_numbers();
    EXPECT(tjit_context_create(NULL, &context) == TJIT_OK);
    decoded_weights_last_as_long_as_the_module();
    only_lent_constants_stay_in_place();
    a_global_owns_what_is_stored(false);
    a_global_owns_what_is_stored(true);
    tjit_context_free(context);
    return 0;
}
