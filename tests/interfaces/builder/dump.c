// The command runs a built module's text, whatever its names and strings hold.
// RUN: %cc -I%root/include %s %build/lib/libtjit.a -lm -o %t
// RUN: %run %t %t.mlir > %t.built
// RUN: FileCheck %s < %t.built
// RUN: mlir-tjit %t.mlir --entry-point-result=i64 -- 0 | sort > %t.read
// RUN: sort %t.built | diff - %t.read
// RUN: ended-by mlir-tjit %t.mlir -- 8 | FileCheck %s --check-prefix=FAULT

// CHECK: {{^}}") } // $v %0 \00
// CHECK: {{^}}32640{{$}}
// FAULT: a "file" ${{.*}}:7:3: note: from here
#include "../../unit/building.h"

static const char *const names[] = {"\") }\n// x", "%0", "$v$", "a b\\", "\xff\t",
                                    "0",           "n0", "@",   "llvm.x"};

static void write_text(void *file, tjit_dump kind, const void *bytes, size_t size_bytes)
{
    EXPECT(kind == TJIT_DUMP_MLIR && fwrite(bytes, size_bytes, 1, file) == 1);
}

/* Each calls the one before, and the first gives its argument back. */
static tjit_symbol build_chain(void)
{
    tjit_symbol last = NULL;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        tjit_symbol next = tjit_build_declare(b, names[i], TJIT_SYMBOL_NO_INLINE, I64, TYPES(I64));
        tjit_build_location(b, names[i], 1, 1);
        tjit_value x = argument(tjit_build_function(b, next), 0);
        tjit_build_return(b, last ? tjit_build_call(b, tjit_build_address(b, last), I64, VALUES(x))
                                  : x);
        last = next;
    }
    return last;
}

static tjit_value sum_every_byte(void)
{
    uint8_t bytes[256];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)i;
    tjit_symbol all = tjit_build_global(b, "\"all\"", TJIT_SYMBOL_PRIVATE, bytes, sizeof bytes, 1);
    tjit_block body = tjit_build_for(b, i64(0), i64(sizeof bytes), i64(1), VALUES(i64(0)));
    tjit_value at = tjit_build_element(b, tjit_build_address(b, all), argument(body, 0), 1);
    tjit_value byte =
        tjit_build_unary(b, op("arith.extui"), I64, tjit_build_load(b, TJIT_TYPE_I8, at, 0));
    return argument(tjit_build_end(b, VALUES(binary("arith.addi", argument(body, 1), byte))), 0);
}

static void print_hostile_string(void)
{
    static const char string[] = "\") } // $v %0 \\00\n";
    const char *keys[] = {"stringLiteral", "a.\"key\" = }"};
    tjit_attr values[] = {tjit_build_string_attr(b, string, strlen(string)),
                          tjit_build_string_attr(b, "\0\n", 2)};
    tjit_build_operation(b, &(tjit_operation){.size = sizeof(tjit_operation),
                                              .op = op("vector.print"),
                                              .attrs = tjit_build_dictionary(b, keys, values, 2)});
}

/* The text's own names are those that the dump gives to other values. */
static tjit_value pass_through_text(tjit_value x)
{
    return tjit_build_text(b,
                           "%1 = scf.execute_region -> i64 { // %0 }\n"
                           "  %2 = arith.ori %0, %0 {a.note = \"%0\"} : i64\n"
                           "  scf.yield %2 : i64\n"
                           "} // the end",
                           (const char *[]){"%0"}, VALUES(x));
}

static void build(void)
{
    tjit_symbol chain = build_chain();
    tjit_value address = argument(begin("main", I64, TYPES(I64)), 0);
    tjit_build_location(b, "a \"file\" $.", 7, 3);
    tjit_build_if(b, binary("arith.cmpi ne", address, i64(0)));
    tjit_build_return(
        b, tjit_build_load(b, I64, tjit_build_unary(b, op("llvm.inttoptr"), PTR, address), 0));
    tjit_build_end(b, EMPTY);
    print_hostile_string();
    tjit_value sum = pass_through_text(sum_every_byte());
    tjit_build_return(b, tjit_build_call(b, tjit_build_address(b, chain), I64, VALUES(sum)));
}

int main(int argc, char **argv)
{
    tjit_module *module;
    EXPECT(argc == 2 && tjit_context_create(NULL, &context) == TJIT_OK);
    EXPECT(tjit_builder_create(context, &b) == TJIT_OK);
    tjit_compile_options options = {.size = sizeof options,
                                    .dumps = TJIT_DUMP_MLIR,
                                    .dump = write_text,
                                    .user = fopen(argv[1], "we")};
    build();
    EXPECT(tjit_builder_compile(b, &options, &module) == TJIT_ERR_ARGUMENT);
    EXPECT(strstr(tjit_builder_error(b)->message, "needs tjit_builder_keep_text()"));
    tjit_builder_keep_text(b, 1);
    build();
    EXPECT(tjit_builder_compile(b, &options, &module) == TJIT_OK && fclose(options.user) == 0);
    printf("%ld\n", ((int64_t (*)(int64_t))tjit_module_lookup(module, "main"))(0));
    tjit_module_free(module);
    tjit_builder_free(b);
    tjit_context_free(context);
    return 0;
}
