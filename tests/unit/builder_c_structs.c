/* Built code takes and returns structs as C does: in registers, in pieces, and in memory. */
#include "building.h"

#include <stdbool.h>

typedef struct Mixed {
    int32_t a, b;
    void *c;
} Mixed;
typedef struct Floats {
    float a, b, c;
} Floats;
typedef struct Split {
    int8_t a;
    float b;
    double c;
} Split;
typedef struct Odd {
    int8_t a, b, c;
} Odd;
typedef struct Doubles {
    double a, b, c;
} Doubles;
typedef struct Large {
    int64_t a, b;
    int16_t c;
} Large;

/* `f(n..., x, y, z)` returns `host(n..., z, y, x)`. The integers leave too few registers for all
 * three structs. */
static void *build_relay(tjit_type record, void *host, bool is_direct, tjit_level level,
                         tjit_module **module)
{
    const tjit_type params[] = {I64, I64, I64, record, record, record, I32};
    enum { COUNT = sizeof params / sizeof *params };
    tjit_symbol f = tjit_build_declare(b, "f", TJIT_SYMBOL_C_STRUCTS, record, params, COUNT);
    tjit_symbol callee =
        is_direct ? tjit_build_declare(b, "host", TJIT_SYMBOL_C_STRUCTS, record, params, COUNT) : 0;
    tjit_block entry = tjit_build_function(b, f);
    tjit_value arguments[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        arguments[i] = argument(entry, i == 3 ? 5 : i == 5 ? 3 : i);
    EXPECT(tjit_context_define(context, "host", host) == TJIT_OK);
    tjit_build_return(
        b, is_direct ? tjit_build_call(b, tjit_build_address(b, callee), record, arguments, COUNT)
                     : tjit_build_c_call(b, tjit_build_pointer(b, host), record, arguments, COUNT));
    tjit_compile_options options = {.size = sizeof options, .level = level};
    EXPECT(tjit_builder_compile(b, &options, module) == TJIT_OK);
    tjit_builder_reset(b);
    return tjit_module_lookup(*module, "f");
}

#define DEFINE_TEST(Record, third, ...)                                                            \
    static Record pick_##Record(int64_t i, int64_t j, int64_t k, Record x, Record y, Record z,     \
                                int32_t last)                                                      \
    {                                                                                              \
        EXPECT(i == 1 && j == 2 && k == 3 && last == 4);                                           \
        return (Record){x.a, y.b, z.c};                                                            \
    }                                                                                              \
    static void test_##Record(bool is_direct, tjit_level level)                                    \
    {                                                                                              \
        tjit_module *module;                                                                       \
        __typeof__(pick_##Record) *f = build_relay(tjit_build_struct_type(b, TYPES(__VA_ARGS__)),  \
                                                   pick_##Record, is_direct, level, &module);      \
        Record got = f(1, 2, 3, (Record){5, 6, third}, (Record){7, 8, 0}, (Record){9, 10, 0}, 4);  \
        EXPECT(got.a == 9 && got.b == 8 && got.c == (third));                                      \
        tjit_module_free(module);                                                                  \
    }

DEFINE_TEST(Mixed, &context, I32, I32, PTR)
DEFINE_TEST(Floats, 0.5F, TJIT_TYPE_F32, TJIT_TYPE_F32, TJIT_TYPE_F32)
DEFINE_TEST(Split, 0.25, TJIT_TYPE_I8, TJIT_TYPE_F32, F64)
DEFINE_TEST(Odd, -3, TJIT_TYPE_I8, TJIT_TYPE_I8, TJIT_TYPE_I8)
DEFINE_TEST(Doubles, 0.75, F64, F64, F64)
DEFINE_TEST(Large, -300, I64, I64, TJIT_TYPE_I16)

int main(void)
{
    EXPECT(tjit_context_create(NULL, &context) == TJIT_OK);
    EXPECT(tjit_builder_create(context, &b) == TJIT_OK);
    for (tjit_level level = TJIT_O0; level <= TJIT_O3; level++)
        for (int is_direct = 0; is_direct < 2; is_direct++) {
            test_Mixed(is_direct, level);
            test_Floats(is_direct, level);
            test_Split(is_direct, level);
            test_Odd(is_direct, level);
            test_Doubles(is_direct, level);
            test_Large(is_direct, level);
        }
    tjit_builder_free(b);
    tjit_context_free(context);
    return 0;
}
