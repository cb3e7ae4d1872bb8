/* Any op can be built from its generic form or its text, by the rules that text has. */
#include "building.h"

#include <stdbool.h>

#define NAMES(...)                                                                                 \
    (const char *[])                                                                               \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }
#define ATTRS(...) LIST(tjit_attr, __VA_ARGS__)
#define OPERANDS(...)                                                                              \
    .operands = (tjit_value[]){__VA_ARGS__},                                                       \
    .num_operands = sizeof((tjit_value[]){__VA_ARGS__}) / sizeof(tjit_value)
#define RESULTS(...)                                                                               \
    .result_types = (tjit_type[]){__VA_ARGS__},                                                    \
    .num_results = sizeof((tjit_type[]){__VA_ARGS__}) / sizeof(tjit_type)
#define OPERATION(name, ...)                                                                       \
    (&(tjit_operation){.size = sizeof(tjit_operation), .op = op(name), __VA_ARGS__})
#define BUILD(...) tjit_build_operation(b, OPERATION(__VA_ARGS__))

typedef int64_t (*Function)(int64_t);

static tjit_level level;
static tjit_module *module;
static int64_t counter;

static Function finish(void)
{
    tjit_module_free(module);
    tjit_compile_options options = {.size = sizeof options, .level = level};
    if (tjit_builder_compile(b, &options, &module))
        (void)fprintf(stderr, "%s\n", tjit_context_error(context)->message);
    EXPECT(module);
    tjit_builder_reset(b);
    return (Function)tjit_module_lookup(module, "f");
}

static void expect_error(tjit_status status, const char *words)
{
    tjit_module *none;
    tjit_status given = tjit_builder_compile(b, NULL, &none);
    const char *message = tjit_context_error(context)->message;
    if (given != status || !strstr(message, words))
        (void)fprintf(stderr, "wanted '%s', not status %d: %s\n", words, (int)given, message);
    EXPECT(given == status && strstr(message, words));
    tjit_builder_reset(b);
}

static tjit_attr one_attr(const char *name, tjit_attr value)
{
    return tjit_build_dictionary(b, &name, &value, 1);
}

static tjit_attr attr(const char *spelling)
{
    return tjit_build_attr(b, spelling);
}

/* Its arguments are a number and the product so far. */
static void build_factorial_region(void *user, tjit_builder *builder, size_t index,
                                   tjit_block entry)
{
    EXPECT(user == &counter && builder == b);
    tjit_value n = argument(entry, 0), product = argument(entry, 1);
    if (index == 0) {
        tjit_value goes_on = binary("arith.cmpi sgt", n, i64(1));
        BUILD("scf.condition", OPERANDS(goes_on, n, product));
    } else {
        tjit_value less = binary("arith.subi", n, i64(1)), more = binary("arith.muli", product, n);
        BUILD("scf.yield", OPERANDS(less, more));
    }
}

static void build_factorial(tjit_type stated)
{
    tjit_value n = begin_f(), one = i64(1);
    tjit_region regions[] = {{build_factorial_region, &counter, TYPES(I64, stated)},
                             {build_factorial_region, &counter, EMPTY}};
    BUILD("scf.while", OPERANDS(n, one), RESULTS(I64, I64), .regions = regions, .num_regions = 2);
    tjit_build_return(b, tjit_build_result(b, 1));
}

static void build_nothing(void *user, tjit_builder *builder, size_t index, tjit_block entry)
{
    (void)user, (void)builder, (void)index, (void)entry;
}

static void test_regions(void)
{
    build_factorial(I64);
    EXPECT(finish()(10) == 3628800);
    build_factorial(F64);
    expect_error(TJIT_ERR_INPUT, "f64");
    begin_f();
    BUILD("scf.execute_region", RESULTS(I64), .regions = &(tjit_region){.build = build_nothing},
          .num_regions = 1);
    expect_error(TJIT_ERR_INPUT, "scf.yield");
}

static void test_successors(void)
{
    tjit_value x = begin_f(), zero = i64(0);
    tjit_value is_negative = binary("arith.cmpi slt", x, zero),
               minus = binary("arith.subi", zero, x);
    tjit_block join = tjit_build_block(b, 0, TYPES(I64));
    BUILD("cf.cond_br", .attrs = one_attr("operandSegmentSizes", attr("array<i32: 1, 1, 1>")),
          OPERANDS(is_negative, minus, x), .successors = (tjit_block[]){join, join},
          .num_successors = 2);
    tjit_build_enter(b, join);
    tjit_build_return(b, argument(join, 0));
    Function magnitude = finish();
    EXPECT(magnitude(-5) == 5 && magnitude(7) == 7);
}

static void test_typed_attrs(void)
{
    tjit_value x = begin_f();
    tjit_type vector = tjit_build_type(b, "vector<3xi64>");
    const int64_t lanes[] = {100, 200, 300}, position = 2;
    const double half = 0.5;
    tjit_attr dense = tjit_build_data_attr(b, TJIT_DATA_DENSE, vector, lanes, sizeof lanes);
    tjit_attr array = tjit_build_data_attr(b, TJIT_DATA_ARRAY, I64, &position, sizeof position);
    tjit_attr number = tjit_build_data_attr(b, TJIT_DATA_NUMBER, F64, &half, sizeof half);
    tjit_value all = BUILD("arith.constant", one_attr("value", dense), RESULTS(vector));
    tjit_value lane =
        BUILD("vector.extract", one_attr("static_position", array), OPERANDS(all), RESULTS(I64));
    tjit_value factor = BUILD("arith.constant", one_attr("value", number), RESULTS(F64));
    tjit_value scaled =
        binary("arith.mulf", tjit_build_unary(b, op("arith.sitofp"), F64, x), factor);
    tjit_value sum =
        binary("arith.addi", lane, tjit_build_unary(b, op("arith.fptosi"), I64, scaled));
    tjit_value minus_seven =
        BUILD("arith.constant", one_attr("value", tjit_build_int_attr(b, I64, -7)), RESULTS(I64));
    tjit_build_return(b, binary("arith.addi", sum, minus_seven));
    EXPECT(finish()(40) == 313);

    tjit_build_data_attr(b, TJIT_DATA_DENSE, type("vector<4xi64>"), lanes, sizeof lanes);
    expect_error(TJIT_ERR_INPUT, "24 bytes are not the elements of vector<4xi64>");
    x = begin_f();
    BUILD("arith.cmpi", one_attr("predicate", tjit_build_string_attr(b, "eq", 2)), OPERANDS(x, x),
          RESULTS(I1));
    expect_error(TJIT_ERR_INPUT, "needs 'predicate' to be");
}

/* Adds x to the host's counter, and then swaps a 7 in it for 100. */
static void test_atomics_on_external_data(void)
{
    tjit_value x = begin_f(), seven = i64(7), hundred = i64(100);
    tjit_value address = tjit_build_address(b, tjit_build_external(b, "counter"));
    tjit_value before = BUILD("llvm.atomicrmw add seq_cst", OPERANDS(address, x), RESULTS(I64));
    BUILD("llvm.cmpxchg acq_rel monotonic", OPERANDS(address, seven, hundred),
          RESULTS(tjit_build_struct_type(b, TYPES(I64, I1))));
    tjit_build_return(b, before);
    Function add = finish();
    counter = 1;
    EXPECT(add(2) == 1 && counter == 3);
    EXPECT(add(4) == 3 && counter == 100);
    tjit_op none;
    EXPECT(tjit_context_op(context, "llvm.atomicrmw plus seq_cst", &none) == TJIT_ERR_INPUT);
}

/* The block that uses 3x comes before the one that defines it. */
static void build_forward(bool is_resolved, bool is_bypassed)
{
    tjit_value x = begin_f();
    tjit_block use = tjit_build_block(b, 0, EMPTY), define = tjit_build_block(b, 0, EMPTY);
    tjit_build_branch(b, binary("arith.cmpi eq", x, i64(0)), TO(is_bypassed ? use : define, EMPTY),
                      TO(define, EMPTY));
    tjit_build_enter(b, use);
    tjit_value early = tjit_build_forward(b, I64);
    tjit_build_return(b, binary("arith.addi", early, i64(1)));
    tjit_build_enter(b, define);
    tjit_value triple = binary("arith.muli", x, i64(3));
    if (is_resolved)
        tjit_build_resolve(b, early, triple);
    tjit_build_jump(b, TO(use, EMPTY));
}

static void test_forward_values(void)
{
    build_forward(true, false);
    EXPECT(finish()(5) == 16);
    build_forward(false, false);
    expect_error(TJIT_ERR_INPUT, "is never resolved");
    build_forward(true, true);
    expect_error(TJIT_ERR_INPUT, "does not dominate");
}

static void test_text(void)
{
    tjit_value x = begin_f(), zero = i64(0), one = i64(1);
    tjit_build_text(b,
                    "scf.for %i = %c#0 to %n step %c#1 iter_args(%a = %c#0, %b = %c#1)"
                    "    -> (i64, i64) : i64 {"
                    "  %sum = arith.addi %a, %b : i64"
                    "  scf.yield %b, %sum : i64, i64"
                    "}",
                    NAMES("%n", "%c", "%c"), VALUES(x, zero, one));
    tjit_build_return(b, tjit_build_result(b, 1));
    EXPECT(finish()(10) == 89);
    x = begin_f();
    tjit_build_text(b, "arith.addi %x, %y : i64", NAMES("%x"), VALUES(x));
    expect_error(TJIT_ERR_INPUT, "%y");
    begin_f();
    tjit_build_text(b, "cf.br ^nowhere", NULL, EMPTY);
    expect_error(TJIT_ERR_INPUT, "has no blocks to branch to");
}

/* Clears the first word of its own copy, and returns the second. */
static void build_callee(void *user, tjit_builder *builder, size_t index, tjit_block entry)
{
    (void)user, (void)index;
    tjit_build_store(builder, i64(0), argument(entry, 0), 0);
    tjit_value second = tjit_build_load(builder, I64, argument(entry, 0), 8);
    BUILD("llvm.return", OPERANDS(second));
}

static void build_early_call(bool is_announced)
{
    tjit_attr by_value =
        one_attr("llvm.byval", tjit_build_type_attr(b, type("!llvm.array<4 x i64>")));
    tjit_attr attrs = tjit_build_dictionary(b, NAMES("sym_name", "function_type", "arg_attrs"),
                                            ATTRS(tjit_build_string_attr(b, "g", 1),
                                                  attr("!llvm.func<i64 (ptr)>"),
                                                  tjit_build_list_attr(b, ATTRS(by_value))));
    const tjit_operation *callee = OPERATION(
        "llvm.func", attrs, .regions = &(tjit_region){.build = build_callee}, .num_regions = 1);
    if (is_announced)
        tjit_build_announce(b, callee);
    tjit_value x = begin_f(), slot = tjit_build_slot(b, 32, 8);
    tjit_build_store(b, x, slot, 0);
    tjit_build_store(b, i64(1000), slot, 8);
    tjit_value second =
        tjit_build_text(b, "llvm.call @g(%p) : (!llvm.ptr) -> i64", NAMES("%p"), VALUES(slot));
    tjit_build_return(b, binary("arith.addi", second, tjit_build_load(b, I64, slot, 0)));
    tjit_build_operation(b, callee);
}

static void test_announce(void)
{
    build_early_call(true);
    EXPECT(finish()(23) == 1023);
    build_early_call(false);
    expect_error(TJIT_ERR_UNSUPPORTED, "tjit_build_announce()");
}

/* Takes four of eight elements. */
static void build_subview(int64_t offset, const char *result)
{
    tjit_value x = begin_f();
    tjit_value whole = tjit_build_text(b, "memref.alloca() : memref<8xi64>", NULL, EMPTY);
    tjit_attr attrs = tjit_build_dictionary(
        b, NAMES("operandSegmentSizes", "static_offsets", "static_sizes", "static_strides"),
        ATTRS(attr("array<i32: 1, 0, 0, 0>"),
              tjit_build_data_attr(b, TJIT_DATA_ARRAY, I64, &offset, sizeof offset),
              attr("array<i64: 4>"), attr("array<i64: 1>")));
    tjit_build_location(b, "host.c", 12, 3);
    tjit_value view = BUILD("memref.subview", attrs, OPERANDS(whole), RESULTS(type(result)));
    tjit_value own =
        tjit_build_unary(b, op("arith.index_cast"), I64, tjit_build_member(b, view, 2));
    tjit_build_return(b, binary("arith.addi", x, own));
}

static void test_subview(void)
{
    build_subview(4, "memref<4xi64, strided<[1], offset: 4>>");
    EXPECT(finish()(10) == 14);
    build_subview(5, "memref<4xi64, strided<[1], offset: 5>>");
    EXPECT(tjit_builder_error(b)->location.line == 12);
    expect_error(TJIT_ERR_INPUT, "goes past the end of dimension 0");
}

/* It makes `*user`, a constant, which outlives the region. */
static void build_scaled_sum(void *user, tjit_builder *builder, size_t index, tjit_block entry)
{
    (void)builder, (void)index;
    tjit_value three = *(tjit_value *)user = i64(3);
    tjit_value term = binary("arith.muli", argument(entry, 0), three);
    BUILD("linalg.yield", OPERANDS(binary("arith.addi", argument(entry, 1), term)));
}

static void test_linalg(void)
{
    tjit_value x = begin_f(), three = NULL;
    tjit_type row = type("tensor<50xi64>"), total = type("tensor<i64>");
    tjit_value empty = BUILD("tensor.empty", RESULTS(row));
    tjit_value filled = BUILD("linalg.fill", OPERANDS(x, empty), RESULTS(row));
    tjit_value start = BUILD("tensor.from_elements", OPERANDS(x), RESULTS(total));
    tjit_value sum = BUILD("linalg.reduce", .attrs = one_attr("dimensions", attr("array<i64: 0>")),
                           OPERANDS(filled, start), RESULTS(total),
                           .regions = &(tjit_region){.build = build_scaled_sum, .user = &three},
                           .num_regions = 1);
    tjit_value element = BUILD("tensor.extract", OPERANDS(sum), RESULTS(I64));
    tjit_build_return(b, binary("arith.addi", element, three));
    EXPECT(finish()(2) == 2 + 50 * 2 * 3 + 3);
}

int main(void)
{
    EXPECT(tjit_context_create(NULL, &context) == TJIT_OK);
    EXPECT(tjit_context_define(context, "counter", &counter) == TJIT_OK);
    EXPECT(tjit_builder_create(context, &b) == TJIT_OK);
    for (level = TJIT_O0; level <= TJIT_O2; level++) {
        test_regions();
        test_successors();
        test_typed_attrs();
        test_atomics_on_external_data();
        test_forward_values();
        test_text();
        test_announce();
        test_subview();
        test_linalg();
    }
    tjit_module_free(module);
    tjit_builder_free(b);
    tjit_context_free(context);
    return 0;
}
