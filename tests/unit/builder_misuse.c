/* Each misuse of a builder gives a status and a message, and leaves the builder usable. */
#include "building.h"

static void expect_working(void)
{
    tjit_module *module;
    tjit_builder_reset(b);
    tjit_value x = begin_f();
    tjit_build_return(b, binary("arith.addi", x, i64(1)));
    EXPECT(tjit_builder_compile(b, NULL, &module) == TJIT_OK);
    EXPECT(((int64_t (*)(int64_t))tjit_module_lookup(module, "f"))(41) == 42);
    tjit_module_free(module);
}

static void expect_error(int line, tjit_status status, const char *words)
{
    tjit_module *module;
    tjit_status given = tjit_builder_compile(b, NULL, &module);
    const char *message = tjit_context_error(context)->message;
    if (given != status || !strstr(message, words)) {
        fprintf(stderr, "%s:%d: status %d: %s\n", __FILE__, line, given, message);
        exit(EXIT_FAILURE);
    }
    EXPECT(!module && !tjit_context_error(context)->place.line);
    EXPECT(tjit_builder_error(b)->status == status);
    EXPECT(strcmp(tjit_builder_error(b)->message, message) == 0);
    expect_working();
    tjit_builder_reset(b);
}

#define FAILS(status, words) expect_error(__LINE__, TJIT_ERR_##status, words)
/* The statement runs in a fresh `f`, whose parameter is `x`. */
#define IN_F(statement, status, words)                                                             \
    (x = begin_f(), statement, expect_error(__LINE__, TJIT_ERR_##status, words))

static tjit_value x;

static tjit_value yes(void)
{
    return binary("arith.cmpi sgt", x, i64(0));
}

static tjit_value half(void)
{
    return tjit_build_float(b, F64, 0.5);
}

static tjit_block block(void)
{
    return tjit_build_block(b, 0, EMPTY);
}

static void test_types(void)
{
    IN_F(binary("arith.addi", x, half()), INPUT,
         "@f, op 1: 'arith.addi' takes operands of one type, not i64 and f64");
    IN_F(binary("arith.addf", x, x), INPUT, "takes floats, not i64");
    IN_F(binary("arith.cmpf olt", x, x), INPUT, "takes floats, not i64");
    IN_F(tjit_build_unary(b, op("arith.addi"), NONE, x), INPUT, "takes 2 operands, not 1");
    IN_F(tjit_build_unary(b, op("arith.extsi"), I32, x), INPUT, "cannot cast i64 to i32");
    IN_F(tjit_build_unary(b, op("arith.trunci"), NONE, x), INPUT, "cannot cast i64 to none");
    IN_F(tjit_build_op(b, op("arith.addi"), F64, VALUES(x, x)), INPUT, "gives i64");
    IN_F(tjit_build_op(b, op("arith.select"), NONE, VALUES(x, x, x)), INPUT, "i1");
    IN_F(tjit_build_load(b, I64, x, 0), INPUT, "an address must be !llvm.ptr, not i64");
    IN_F(tjit_build_store(b, x, x, 0), INPUT, "an address must be");
    IN_F(tjit_build_load(b, NONE, tjit_build_slot(b, 8, 8), 0), INPUT, "of type none");
    IN_F(tjit_build_load(b, type("tensor<2xf32>"), tjit_build_slot(b, 8, 8), 0), UNSUPPORTED,
         "tensor<2xf32>");
    IN_F(tjit_build_element(b, tjit_build_slot(b, 8, 8), half(), 1), INPUT, "an index must be");
    IN_F(tjit_build_int(b, F64, 1), INPUT, "an integer constant cannot be f64");
    IN_F(tjit_build_float(b, I64, 1), INPUT, "a float constant must be");
    IN_F(tjit_build_member(b, x, 0), INPUT, "i64 has no member 0");
    IN_F(tjit_build_member(b, binary("arith.addui_extended", x, x), 2), INPUT, "no member 2");
    IN_F(tjit_build_return(b, half()), INPUT, "the returned value must be i64, not f64");
    IN_F(tjit_build_return(b, NULL), INPUT, "must return a value");
    IN_F(tjit_build_if(b, x), INPUT, "a condition must be i1, not i64");
    IN_F(tjit_build_branch(b, x, TO(block(), EMPTY), TO(block(), EMPTY)), INPUT, "a condition");
    IN_F(tjit_build_switch(b, half(), TO(block(), EMPTY), EMPTY), INPUT, "a selector must be");
    IN_F(tjit_build_jump(b, TO(block(), VALUES(x))), INPUT, "block arguments must be 0, not 1");
    IN_F(tjit_build_jump(b, TO(tjit_build_block(b, 0, TYPES(F64)), VALUES(x))), INPUT,
         "number 0 of the block arguments must be f64, not i64");
}

static void test_blocks(void)
{
    IN_F(yes(), INPUT, "the last block needs a terminator");
    IN_F(begin("g", NONE, EMPTY), INPUT, "@f, op 0: the last block needs a terminator");
    IN_F(tjit_build_enter(b, block()), INPUT, "the block before needs a terminator");
    IN_F((tjit_build_return(b, x), yes()), INPUT, "already has its terminator");
    IN_F(tjit_build_jump(b, TO(block(), EMPTY)), INPUT, "a block that is never entered");
    IN_F(argument(tjit_build_block(b, 0, TYPES(I64)), 0), ARGUMENT, "until it is entered");
    IN_F(tjit_build_block(b, 2, EMPTY), ARGUMENT, "unknown block flag");
    argument(begin("f", NONE, EMPTY), 0);
    FAILS(ARGUMENT, "no argument 0");
    tjit_block entry = begin("f", NONE, EMPTY);
    tjit_build_jump(b, TO(entry, EMPTY));
    FAILS(INPUT, "must lead to a block from tjit_build_block()");
    entry = begin("f", NONE, EMPTY);
    tjit_build_unreachable(b);
    tjit_build_enter(b, entry);
    FAILS(INPUT, "entered twice");
}

static void test_dominance(void)
{
    x = begin_f();
    tjit_block left = block();
    tjit_block join = block();
    tjit_build_branch(b, yes(), TO(left, EMPTY), TO(join, EMPTY));
    tjit_build_enter(b, left);
    tjit_value sum = binary("arith.addi", x, x);
    tjit_build_jump(b, TO(join, EMPTY));
    tjit_build_enter(b, join);
    tjit_build_return(b, binary("arith.muli", sum, sum));
    FAILS(INPUT, "@f, op 5: a value does not dominate this use");

    x = begin_f();
    tjit_value counter = argument(tjit_build_for(b, i64(0), x, i64(1), EMPTY), 0);
    tjit_build_end(b, EMPTY);
    tjit_build_return(b, counter);
    FAILS(INPUT, "does not dominate");

    x = begin_f();
    tjit_block before = block();
    tjit_block inside = block();
    tjit_build_branch(b, yes(), TO(before, EMPTY), TO(inside, EMPTY));
    tjit_build_enter(b, before);
    tjit_build_for(b, i64(0), x, i64(1), EMPTY);
    tjit_build_jump(b, TO(inside, EMPTY));
    tjit_build_enter(b, inside);
    tjit_build_end(b, EMPTY);
    tjit_build_return(b, x);
    FAILS(INPUT, "does not dominate");
}

static void test_regions(void)
{
    IN_F((tjit_build_if(b, yes()), tjit_build_return(b, x)), INPUT, "still open");
    IN_F(tjit_build_end(b, EMPTY), ARGUMENT, "no loop or choice to end");
    IN_F((tjit_build_for(b, x, x, x, EMPTY), tjit_build_else(b, EMPTY)), ARGUMENT,
         "needs a tjit_build_if()");
    IN_F((tjit_build_if(b, yes()), tjit_build_end(b, VALUES(x))), INPUT, "needs tjit_build_else()");
    IN_F(
        (tjit_build_if(b, yes()), tjit_build_else(b, VALUES(x)), tjit_build_end(b, VALUES(half()))),
        INPUT, "yielded values must be i64, not f64");
    IN_F((tjit_build_for(b, x, x, x, VALUES(x)), tjit_build_end(b, EMPTY)), INPUT,
         "yielded values must be 1, not 0");
    IN_F((tjit_build_if(b, yes()), tjit_build_return(b, x), tjit_build_else(b, VALUES(x))), INPUT,
         "after its terminator");
    IN_F(tjit_build_for(b, half(), x, x, EMPTY), INPUT, "counts in integers");
    IN_F(tjit_build_for(b, x, half(), x, EMPTY), INPUT, "the upper bound must be i64");
    IN_F(tjit_build_for(b, x, x, i64(0), EMPTY), INPUT, "the step must be positive");
}

static void test_symbols(void)
{
    IN_F(tjit_build_declare(b, "f", 0, NONE, EMPTY), INPUT, "@f is already declared");
    IN_F(tjit_build_declare(b, NULL, 0, NONE, EMPTY), ARGUMENT, "needs a name");
    IN_F(tjit_build_declare(b, "g", TJIT_SYMBOL_READ_ONLY, NONE, EMPTY), ARGUMENT, "a flag");
    IN_F(tjit_build_global(b, "g", 0, NULL, 8, 3), ARGUMENT, "a power of two");
    IN_F(tjit_build_slot(b, 8, 32), ARGUMENT, "a slot's alignment");
    IN_F(tjit_build_slot(b, SIZE_MAX, 8), RANGE, "of stack");
    IN_F(tjit_build_call(b, tjit_build_address(b, tjit_build_global(b, "g", 0, NULL, 8, 8)), NONE,
                         EMPTY),
         INPUT, "@g is not a function");
    tjit_symbol absent = tjit_build_declare(b, "absent", 0, I64, EMPTY);
    IN_F(tjit_build_call(b, tjit_build_address(b, absent), I64, VALUES(x)), INPUT,
         "@absent is used as (i64) -> i64, but declared as () -> i64");
    absent = tjit_build_declare(b, "absent", 0, I64, EMPTY);
    IN_F(tjit_build_return(b, tjit_build_call(b, tjit_build_address(b, absent), I64, EMPTY)),
         SYMBOL, "absent");
    tjit_symbol twice = tjit_build_declare(b, "g", 0, NONE, EMPTY);
    tjit_build_function(b, twice);
    tjit_build_return(b, NULL);
    tjit_build_function(b, twice);
    FAILS(INPUT, "@g is already defined");
    tjit_build_global(b, "huge", 0, "", SIZE_MAX / 2, 1);
    FAILS(MEMORY, "out of memory");
}

static void test_handles(void)
{
    tjit_symbol g = tjit_build_declare(b, "g", 0, NONE, TYPES(I64));
    tjit_value stale = argument(tjit_build_function(b, g), 0);
    tjit_block old = block();
    tjit_build_return(b, NULL);
    IN_F(tjit_build_return(b, stale), ARGUMENT, "a value belongs to another function");
    IN_F(tjit_build_jump(b, TO(old, EMPTY)), ARGUMENT, "a block belongs to another function");
    IN_F(tjit_build_address(b, g), ARGUMENT, "a symbol belongs to another module");
    IN_F(binary("arith.addi", x, NULL), ARGUMENT, "a value is NULL");
    IN_F(tjit_build_enter(b, NULL), ARGUMENT, "a block is NULL");
    IN_F(tjit_build_binary(b, NULL, x, x), ARGUMENT, "an op is NULL");
    IN_F(tjit_build_op(b, op("arith.addi"), NONE, NULL, 2), ARGUMENT, "of 2 items is NULL");
    IN_F(tjit_build_op(b, op("arith.addi"), NONE, &x, SIZE_MAX), RANGE, "more than");
    IN_F(tjit_build_int(b, TJIT_TYPE_OTHER, 0), ARGUMENT, "0 is not a type");
    IN_F(tjit_build_int(b, 5000, 0), ARGUMENT, "5000 is not a type");
    tjit_build_function(b, NULL);
    FAILS(ARGUMENT, "a symbol is NULL");

    tjit_context *elsewhere;
    tjit_builder *other;
    tjit_op add;
    EXPECT(tjit_context_create(NULL, &elsewhere) == TJIT_OK);
    EXPECT(tjit_context_op(elsewhere, "arith.addi", &add) == TJIT_OK);
    IN_F(tjit_build_binary(b, add, x, x), ARGUMENT, "an op belongs to another context");
    tjit_context_free(elsewhere);
    EXPECT(tjit_builder_create(context, &other) == TJIT_OK);
    tjit_build_function(other, tjit_build_declare(other, "g", 0, NONE, EMPTY));
    IN_F(tjit_build_return(b, tjit_build_int(other, I64, 0)), ARGUMENT, "another function");
    tjit_builder_free(other);
}

static void test_order_of_calls(void)
{
    EXPECT(!i64(0) && tjit_builder_error(b)->status == TJIT_ERR_ARGUMENT);
    EXPECT(!begin_f()); /* the first error sticks */
    FAILS(ARGUMENT, "no function is being built");
    expect_working();
    EXPECT(!begin_f());
    FAILS(ARGUMENT, "has been compiled");
    expect_working();
    EXPECT(!i64(0));
    FAILS(ARGUMENT, "has been compiled");
    expect_working();
    FAILS(ARGUMENT, "has been compiled");

    tjit_module *module;
    EXPECT(tjit_builder_compile(b, NULL, NULL) == TJIT_ERR_ARGUMENT);
    tjit_builder_reset(b);
    EXPECT(tjit_builder_compile(NULL, NULL, &module) == TJIT_ERR_ARGUMENT);
    EXPECT(tjit_builder_create(context, NULL) == TJIT_ERR_ARGUMENT);
    EXPECT(!tjit_build_int(NULL, I64, 0) && !tjit_build_binary(NULL, NULL, NULL, NULL));
    EXPECT(!tjit_builder_error(NULL) && !tjit_build_end(NULL, EMPTY));
}

static void test_spellings(void)
{
    static const char *const invalid[] = {
        "", "addi", "arith.cmpi olt", "arith.addi slt", "llvm.load {a = ", "a.b {} c"};
    static const char *const structural[] = {"scf.for", "cf.br", "func.func"};
    tjit_op handle;
    tjit_type found;
    for (size_t i = 0; i < sizeof invalid / sizeof *invalid; i++)
        EXPECT(tjit_context_op(context, invalid[i], &handle) == TJIT_ERR_INPUT && !handle);
    for (size_t i = 0; i < sizeof structural / sizeof *structural; i++)
        IN_F(tjit_build_unary(b, op(structural[i]), I64, x), UNSUPPORTED, "tjit_build_operation");
    IN_F(binary("arith.cmpi", x, x), INPUT, "'predicate'");
    EXPECT(tjit_context_op(context, NULL, &handle) == TJIT_ERR_ARGUMENT);
    EXPECT(tjit_context_type(context, "vector<4x", &found) == TJIT_ERR_INPUT);
    EXPECT(tjit_context_type(context, "i8 i8", &found) == TJIT_ERR_INPUT);
    EXPECT(tjit_context_type(context, "i8", NULL) == TJIT_ERR_ARGUMENT);
    IN_F(tjit_build_unary(b, op("arith.misspelt"), I64, x), INPUT, "unknown op 'arith.misspelt'");
    IN_F(tjit_build_unary(b, op("demo.absent"), I64, x), GENERATOR, "'demo.absent'");
}

int main(void)
{
    EXPECT(tjit_context_create(NULL, &context) == TJIT_OK);
    EXPECT(tjit_builder_create(context, &b) == TJIT_OK);
    test_types();
    test_blocks();
    test_dominance();
    test_regions();
    test_symbols();
    test_handles();
    test_order_of_calls();
    test_spellings();
    tjit_builder_free(b);
    tjit_context_free(context);
    return 0;
}
