/* Programs that are built without text compute what C does, at each level. */
#include "building.h"

static tjit_level level;
static tjit_module *module;

/* Compiles what has been built, in place of the module before, and gives its `f`. */
static void *finish(void)
{
    tjit_module_free(module);
    tjit_compile_options options = {.size = sizeof options, .level = level};
    if (tjit_builder_compile(b, &options, &module) != TJIT_OK)
        fprintf(stderr, "%s\n", tjit_context_error(context)->message);
    EXPECT(module && tjit_builder_error(b)->status == TJIT_OK);
    tjit_builder_reset(b);
    return tjit_module_lookup(module, "f");
}

typedef int64_t Unary(int64_t);

static void test_arithmetic(void)
{
    tjit_block entry = begin("f", F64, TYPES(I32, F64));
    tjit_value wide = tjit_build_unary(b, op("arith.extsi"), I64, argument(entry, 0));
    tjit_value x =
        tjit_build_unary(b, op("arith.sitofp"), F64, binary("arith.muli", wide, i64(-3)));
    tjit_value root = tjit_build_unary(b, op("math.sqrt"), NONE, argument(entry, 1));
    tjit_value is_less = binary("arith.cmpf olt", x, root);
    tjit_value least = tjit_build_op(b, op("arith.select"), NONE, VALUES(is_less, x, root));
    tjit_build_return(b, binary("arith.addf", least, tjit_build_float(b, F64, 0.5)));
    double (*f)(int32_t, double) = finish();
    EXPECT(f(2, 16) == -5.5 && f(-2, 16) == 4.5);
    const tjit_function *function = tjit_module_function(module, "f");
    EXPECT(function->num_params == 2 && function->params[0] == I32 && function->results[0] == F64);
    EXPECT(tjit_module_stats(module)->ops == 8);
}

static void test_overflow(void)
{
    tjit_block entry = begin("f", I1, TYPES(I64, I64, PTR));
    tjit_value pair =
        binary("llvm.intr.smul.with.overflow", argument(entry, 0), argument(entry, 1));
    tjit_value both = binary("arith.mului_extended", argument(entry, 0), argument(entry, 1));
    tjit_build_store(b, tjit_build_member(b, pair, 0), argument(entry, 2), 0);
    tjit_build_store(b, tjit_build_member(b, both, 1), argument(entry, 2), 8);
    tjit_build_return(b, tjit_build_member(b, pair, 1));
    uint8_t (*f)(int64_t, int64_t, int64_t *) = finish();
    int64_t out[2];
    EXPECT(f(-6, 7, out) == 0 && out[0] == -42 && out[1] == 6);
    EXPECT(f(INT64_MAX, 4, out) == 1 && out[0] == -4 && out[1] == 1);
}

/* The arguments swap, so they must move all at once. */
static void test_blocks(void)
{
    tjit_value n = begin_f();
    tjit_block loop = tjit_build_block(b, 0, TYPES(I64, I64, I64));
    tjit_block done = tjit_build_block(b, TJIT_BLOCK_COLD, EMPTY);
    tjit_build_block(b, 0, TYPES(F64)); /* never used */
    tjit_build_jump(b, TO(loop, VALUES(n, i64(0), i64(1))));
    tjit_build_enter(b, loop);
    tjit_value left = binary("arith.subi", argument(loop, 0), i64(1));
    tjit_value next = binary("arith.addi", argument(loop, 1), argument(loop, 2));
    tjit_build_branch(b, binary("arith.cmpi slt", left, i64(0)), TO(done, EMPTY),
                      TO(loop, VALUES(left, argument(loop, 2), next)));
    tjit_build_enter(b, done);
    tjit_build_return(b, argument(loop, 1));
    Unary *f = finish();
    EXPECT(f(0) == 0 && f(10) == 55 && f(50) == 12586269025);
}

static void test_switch(void)
{
    tjit_value x = tjit_build_unary(b, op("arith.trunci"), TJIT_TYPE_I8, begin_f());
    tjit_block done = tjit_build_block(b, 0, TYPES(I64));
    tjit_value squares[20];
    tjit_case cases[20];
    for (int64_t i = 0; i < 20; i++) {
        squares[i] = i64(i * i);
        cases[i] = (tjit_case){i, {done, &squares[i], 1}};
    }
    cases[18].value = 3;
    cases[19].value = 255;
    tjit_build_switch(b, x, TO(done, VALUES(i64(-1))), cases, 20);
    tjit_build_enter(b, done);
    tjit_build_return(b, argument(done, 0));
    Unary *f = finish();
    EXPECT(f(3) == 9 && f(256 + 17) == 289 && f(18) == -1 && f(-1) == 361 && f(-2) == -1);
}

static void test_loop_and_choice(void)
{
    tjit_block entry = begin("f", I64, TYPES(PTR, I32));
    tjit_block body = tjit_build_for(b, tjit_build_int(b, I32, 0), argument(entry, 1),
                                     tjit_build_int(b, I32, 1), VALUES(i64(100)));
    tjit_value at = tjit_build_element(b, argument(entry, 0), argument(body, 0), 8);
    tjit_value x = tjit_build_load(b, I64, at, 0);
    tjit_build_if(b, binary("arith.cmpi eq", x, i64(0)));
    tjit_build_return(b, i64(-1));
    tjit_build_end(b, EMPTY);
    tjit_build_if(b, binary("arith.cmpi sgt", x, i64(0)));
    tjit_build_else(b, VALUES(binary("arith.addi", argument(body, 1), x)));
    tjit_build_store(b, i64(0), at, 0);
    tjit_block joined = tjit_build_end(b, VALUES(argument(body, 1)));
    tjit_build_return(b, argument(tjit_build_end(b, VALUES(argument(joined, 0))), 0));
    int64_t (*f)(int64_t *, int32_t) = finish();
    int64_t numbers[] = {5, -2, 7};
    EXPECT(f(numbers, 0) == 100 && f(numbers, 3) == 112 && numbers[1] == 0 && f(numbers, 3) == -1);
}

static void test_regions_that_return(void)
{
    tjit_value n = begin_f();
    tjit_block body = tjit_build_for(b, i64(5), n, i64(1), VALUES(n));
    tjit_build_return(b, argument(body, 0));
    tjit_value result = argument(tjit_build_end(b, EMPTY), 0);
    tjit_build_if(b, binary("arith.cmpi slt", n, i64(0)));
    tjit_build_return(b, i64(-1));
    tjit_build_else(b, EMPTY);
    tjit_build_return(b, argument(tjit_build_end(b, VALUES(result)), 0));
    Unary *f = finish();
    EXPECT(f(9) == 5 && f(3) == 3 && f(-7) == -1);
}

static int64_t add_if(int32_t flag, int64_t *sum, double amount)
{
    EXPECT(flag == 0 || flag == 1);
    return *sum += flag ? (int64_t)amount : 0;
}

static void test_calls(void)
{
    tjit_symbol odd = tjit_build_declare(b, "odd", TJIT_SYMBOL_PRIVATE, I1, TYPES(I64));
    tjit_symbol named = tjit_build_declare(b, "add_if", 0, I64, TYPES(I1, PTR, F64));
    tjit_value x = begin_f();
    tjit_value slot = tjit_build_slot(b, 8, 8);
    tjit_build_store(b, x, slot, 0);
    tjit_value flag = tjit_build_call(b, tjit_build_address(b, odd), I1, VALUES(x));
    tjit_value args[] = {flag, slot, tjit_build_float(b, F64, 100)};
    tjit_build_call(b, tjit_build_pointer(b, (void *)add_if), NONE, args, 3);
    tjit_build_return(b, tjit_build_call(b, tjit_build_address(b, named), I64, args, 3));
    x = argument(tjit_build_function(b, odd), 0);
    tjit_build_return(b, tjit_build_unary(b, op("arith.trunci"), I1, x));
    Unary *f = finish();
    EXPECT(f(7) == 207 && f(6) == 6 && !tjit_module_lookup(module, "odd"));
}

static void test_globals_and_variadic_calls(void)
{
    tjit_symbol format = tjit_build_global(b, "format", TJIT_SYMBOL_PRIVATE | TJIT_SYMBOL_READ_ONLY,
                                           "%ld %.1f", 9, 1);
    tjit_symbol text = tjit_build_global(b, "text", 0, NULL, 32, 64);
    tjit_symbol print =
        tjit_build_declare(b, "snprintf", TJIT_SYMBOL_VARIADIC, I32, TYPES(PTR, I64, PTR));
    tjit_value x = argument(begin("f", NONE, TYPES(I64)), 0);
    tjit_build_call(b, tjit_build_address(b, print), I32,
                    VALUES(tjit_build_address(b, text), i64(32), tjit_build_address(b, format), x,
                           tjit_build_float(b, F64, 2.5)));
    tjit_build_return(b, NULL);
    ((void (*)(int64_t))finish())(-42);
    const char *printed = tjit_module_lookup(module, "text");
    EXPECT(strcmp(printed, "-42 2.5") == 0 && (uintptr_t)printed % 64 == 0);
}

static void test_further_types_and_attributes(void)
{
    EXPECT(op("arith.addi") == op("arith.addi") && type("i128") == type("i128"));
    tjit_value p = argument(begin("f", I64, TYPES(PTR)), 0);
    tjit_value lanes = tjit_build_load(b, type("vector<4xi32>"), p, 0);
    tjit_value squares = binary("arith.muli", lanes, lanes);
    tjit_value is_grown = binary("arith.cmpi sgt", squares, lanes);
    tjit_build_store(
        b, tjit_build_op(b, op("arith.select"), NONE, VALUES(is_grown, squares, lanes)), p, 0);
    tjit_value sum =
        tjit_build_unary(b, op("vector.reduction {kind = #vector.kind<add>}"), I32, squares);
    tjit_value wide = tjit_build_unary(b, op("arith.extsi"), type("i128"), sum);
    wide = binary("arith.shli", wide, tjit_build_int(b, type("i128"), 70));
    wide = binary("arith.shrui", wide, tjit_build_int(b, type("i128"), 69));
    tjit_build_return(b, tjit_build_unary(b, op("arith.trunci"), I64, wide));
    int32_t numbers[] = {1, 2, -3, 4};
    EXPECT(((int64_t (*)(int32_t *))finish())(numbers) == 60 && numbers[2] == 9);
}

static void test_work_in_between(void)
{
    static const char text[] = "func.func @g() { return }";
    tjit_value x = begin_f();
    x = binary("arith.addi", x, i64(1));
    tjit_module *other;
    EXPECT(tjit_compile(context, text, strlen(text), NULL, &other) == TJIT_OK);
    tjit_module_free(other);
    EXPECT(tjit_compile(context, text, 9, NULL, &other) == TJIT_ERR_INPUT);
    tjit_build_return(b, binary("arith.muli", x, x));
    EXPECT(((Unary *)finish())(4) == 25);
}

static void count_dump(void *user, tjit_dump kind, const void *bytes, size_t size_bytes)
{
    EXPECT(kind == TJIT_DUMP_IR && bytes);
    *(size_t *)user += size_bytes;
}

static void test_options(void)
{
    size_t dumped_bytes = 0;
    tjit_compile_options options = {.size = sizeof options,
                                    .entry = "f",
                                    .dumps = TJIT_DUMP_IR,
                                    .dump = count_dump,
                                    .user = &dumped_bytes};
    tjit_build_function(b, tjit_build_declare(b, "f", TJIT_SYMBOL_PRIVATE, I64, EMPTY));
    tjit_build_return(b, i64(7));
    tjit_module *built;
    EXPECT(tjit_builder_compile(b, &options, &built) == TJIT_OK && dumped_bytes);
    tjit_builder_reset(b);
    tjit_packed_function packed;
    int64_t result = 0;
    EXPECT(tjit_module_lookup_packed(built, context, "f", &packed) == TJIT_OK);
    packed((void *[]){&result});
    EXPECT(result == 7);
    tjit_module_free(built);
}

int main(void)
{
    EXPECT(tjit_context_create(NULL, &context) == TJIT_OK);
    EXPECT(tjit_context_define(context, "add_if", (void *)add_if) == TJIT_OK);
    EXPECT(tjit_builder_create(context, &b) == TJIT_OK);
    for (level = TJIT_O0; level <= TJIT_O2; level++) {
        test_arithmetic();
        test_overflow();
        test_blocks();
        test_switch();
        test_loop_and_choice();
        test_regions_that_return();
        test_calls();
        test_globals_and_variadic_calls();
        test_further_types_and_attributes();
        test_work_in_between();
    }
    test_options();
    tjit_module_free(module);
    tjit_builder_free(b);
    tjit_context_free(context);
    return 0;
}
