/* A builder's locations in errors, code places and profiles; and text's, when things go wrong. */
#include "building.h"

#include <stdbool.h>

static bool is_at(tjit_location location, const char *file, uint32_t line)
{
    return location.file && strcmp(location.file, file) == 0 && location.line == line &&
           location.column == 9;
}

static void expect_error_at(const tjit_diagnostic *error, const char *file, uint32_t line)
{
    EXPECT(error->status != TJIT_OK && is_at(error->location, file, line));
    EXPECT(strcmp(error->file, file) == 0 && error->place.line == line && error->place.column == 9);
    EXPECT(!error->place.excerpt_column && !error->place.excerpt[0]);
}

static tjit_module *compile(uint64_t flags)
{
    tjit_module *module;
    tjit_builder_compile(
        b, &(tjit_compile_options){.size = sizeof(tjit_compile_options), .flags = flags}, &module);
    return module;
}

static void test_errors(void)
{
    tjit_builder_reset(b);
    tjit_value x = begin_f();
    tjit_build_location(b, "query.sql", 42, 9);
    binary("arith.addi", x, tjit_build_int(b, I32, 1));
    tjit_build_location(b, "later.sql", 1, 1);
    expect_error_at(tjit_builder_error(b), "query.sql", 42);
    EXPECT(!compile(0));
    expect_error_at(tjit_context_error(context), "query.sql", 42);

    tjit_builder_reset(b);
    EXPECT(!tjit_builder_error(b)->location.file && !tjit_builder_error(b)->place.line);
    tjit_build_location(b, "link.sql", 7, 9);
    tjit_symbol absent = tjit_build_declare(b, "absent_function", 0, I64, EMPTY);
    begin_f();
    tjit_build_return(b, tjit_build_call(b, tjit_build_address(b, absent), I64, EMPTY));
    EXPECT(!compile(0));
    expect_error_at(tjit_builder_error(b), "link.sql", 7);
    tjit_builder_reset(b);
    expect_error_at(tjit_context_error(context), "link.sql", 7);
}

/* One location serves both functions. */
static void test_code_places(void)
{
    tjit_builder_reset(b);
    tjit_build_location(b, "query.sql", 42, 9);
    tjit_symbol peek = tjit_build_declare(b, "peek", TJIT_SYMBOL_PRIVATE, I64, TYPES(PTR));
    tjit_build_return(b, tjit_build_load(b, I64, argument(tjit_build_function(b, peek), 0), 0));
    tjit_value p = argument(begin("f", I64, TYPES(PTR)), 0);
    tjit_build_return(b, tjit_build_call(b, tjit_build_address(b, peek), I64, VALUES(p)));
    tjit_module *module = compile(TJIT_COMPILE_PLACES | TJIT_COMPILE_GDB);
    tjit_builder_reset(b);
    EXPECT(module && tjit_module_function(module, "f")->offset == SIZE_MAX);
    bool has_load = false;
    for (size_t at = 0; at < tjit_module_stats(module)->code_bytes; at++) {
        const tjit_code_place *place =
            tjit_module_locate(module, (const char *)tjit_module_code(module) + at);
        EXPECT(!place || (place->offset == SIZE_MAX && is_at(place->location, "query.sql", 42)));
        has_load |= place && place->inlined && strcmp(place->inlined, "peek") == 0;
    }
    EXPECT(has_load);
    tjit_module_free(module);
}

static void describe_site(void *text, const tjit_site *site)
{
    EXPECT(site->line == site->location.line && site->column == site->location.column);
    char *end = strchr(text, 0);
    snprintf(end, 64, "%s:%u:%u ", site->name, site->line, (unsigned)site->trips);
}

static void count_by_branches(tjit_value limit)
{
    tjit_block body = tjit_build_block(b, 0, TYPES(I64));
    tjit_block after = tjit_build_block(b, 0, EMPTY);
    tjit_build_jump(b, TO(body, VALUES(i64(0))));
    tjit_build_enter(b, body);
    tjit_value next = binary("arith.addi", argument(body, 0), i64(1));
    tjit_build_branch(b, binary("arith.cmpi slt", next, limit), TO(body, VALUES(next)),
                      TO(after, EMPTY));
    tjit_build_enter(b, after);
}

static void expect_profile(const char *file, const char *expected)
{
    tjit_builder_reset(b);
    tjit_build_location(b, file, 1, 9);
    tjit_value x = begin_f();
    tjit_build_location(b, file, 2, 9);
    tjit_build_for(b, i64(0), x, i64(1), EMPTY);
    tjit_build_for(b, i64(0), x, i64(1), EMPTY);
    tjit_build_location(b, file, 3, 9);
    tjit_build_end(b, EMPTY);
    tjit_build_end(b, EMPTY);
    count_by_branches(x);
    count_by_branches(x);
    tjit_build_return(b, x);
    tjit_module *module = compile(TJIT_COMPILE_PROFILE);
    EXPECT(module && ((int64_t (*)(int64_t))tjit_module_lookup(module, "f"))(3) == 3);
    char sites[1024] = "";
    tjit_module_profile(module, describe_site, sites);
    EXPECT(strcmp(sites, expected) == 0);
    tjit_module_free(module);
}

static void test_op_that_loops(void)
{
    tjit_builder_reset(b);
    tjit_type view = type("memref<?xf32, strided<[2]>>");
    tjit_block entry = begin("f", NONE, TYPES(view, view));
    tjit_build_op(b, op("memref.copy"), NONE, VALUES(argument(entry, 0), argument(entry, 1)));
    tjit_build_return(b, NULL);
    tjit_module *module = compile(TJIT_COMPILE_PROFILE);
    char sites[1024] = "";
    tjit_module_profile(module, describe_site, sites);
    EXPECT(strcmp(sites, "f:0:0 memref.copy:0:0 ") == 0);
    tjit_module_free(module);
}

/* Each copy has no byte to spare, so a sanitizer sees a read past its end. */
static void test_cut_text(void)
{
    static const char text[] = "#a = loc(\"a\\22.sql\":1:9) func.func @f(%x: i32) {\n"
                               "%y = arith.addi %x, %z : i32 loc(fused<\"x\">[#b, #a]) return }\n"
                               "#b = loc(callsite(\"n\"(\"b.sql\":2:9) at #a))";
    for (size_t length = 1; length < sizeof text; length++) {
        tjit_module *module;
        char *copy = memcpy(malloc(length), text, length);
        tjit_compile(context, copy, length, NULL, &module);
        tjit_module_free(module);
        free(copy);
    }
    const tjit_diagnostic *error = tjit_context_error(context);
    EXPECT(is_at(error->location, "b.sql", 2) && strcmp(error->file, "<text>") == 0);
    EXPECT(error->place.line == 2 && error->place.excerpt_column);
}

static void *allocate(void *num_left, size_t size_bytes)
{
    return (*(long *)num_left)-- ? malloc(size_bytes) : NULL;
}

static void release(void *user, void *memory, size_t size_bytes)
{
    (void)user, (void)size_bytes;
    free(memory);
}

static void expect_own_file(void *user, const tjit_site *site)
{
    (void)user;
    EXPECT(is_at(site->location, site->name, 1));
}

/* A failed allocation is an error, and never a module that lacks its locations. */
static void test_no_memory(void)
{
    enum { NUM_FUNCTIONS = 2000 };
    static char text[NUM_FUNCTIONS * 100];
    size_t length = 0;
    for (int i = 0; i < NUM_FUNCTIONS; i++)
        length += (size_t)snprintf(
            text + length, 100, "#l%d = loc(\"f%d\":1:9) func.func @f%d() { return } loc(#l%d)\n",
            i, i, i, i);
    tjit_compile_options options = {.size = sizeof options,
                                    .flags = TJIT_COMPILE_PROFILE | TJIT_COMPILE_PLACES |
                                             TJIT_COMPILE_GDB};
    for (long limit = 0, num_left = -1; num_left < 0; limit++) {
        tjit_context_options settings = {
            .size = sizeof settings, .allocate = allocate, .release = release, .user = &num_left};
        tjit_context *limited;
        tjit_module *module = NULL;
        num_left = limit;
        tjit_status status = tjit_context_create(&settings, &limited);
        if (status == TJIT_OK)
            status = tjit_compile(limited, text, length, &options, &module);
        EXPECT(status == (num_left < 0 ? TJIT_ERR_MEMORY : TJIT_OK));
        tjit_module_profile(module, expect_own_file, NULL);
        tjit_module_free(module);
        tjit_context_free(limited);
    }
}

int main(void)
{
    EXPECT(tjit_context_create(NULL, &context) == TJIT_OK);
    EXPECT(tjit_builder_create(context, &b) == TJIT_OK);
    test_errors();
    test_code_places();
    expect_profile("query.sql", "f:1:0 scf.for:2:3 scf.for:2:9 loop:3:3 loop:3:3 ");
    expect_profile(NULL, "f:0:0 scf.for:0:3 scf.for:0:9 loop:0:3 loop:0:3 ");
    test_op_that_loops();
    test_cut_text();
    test_no_memory();
    tjit_builder_free(b);
    tjit_context_free(context);
    return 0;
}
