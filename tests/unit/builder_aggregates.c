/* The builder's own types have C's layout, and values are put together and taken apart. */
#include "building.h"

typedef struct Inner {
    int8_t flag;
    double ratio;
} Inner;

typedef struct Outer {
    int32_t key;
    Inner inner;
    __int128 wide;
    int8_t last;
} Outer;

static tjit_level level;
static tjit_module *module;

static void *finish(void)
{
    tjit_module_free(module);
    tjit_compile_options options = {.size = sizeof options, .level = level};
    EXPECT(tjit_builder_compile(b, &options, &module) == TJIT_OK);
    tjit_builder_reset(b);
    return tjit_module_lookup(module, "f");
}

static void test_layout_and_members(void)
{
    tjit_type inner = tjit_build_struct_type(b, TYPES(TJIT_TYPE_I8, F64));
    tjit_type outer = tjit_build_struct_type(b, TYPES(I32, inner, type("i128"), TJIT_TYPE_I8));
    EXPECT(tjit_builder_size_of(b, outer) == sizeof(Outer));
    EXPECT(tjit_builder_align_of(b, outer) == _Alignof(Outer));
    EXPECT(tjit_builder_offset_of(b, outer, 2) == offsetof(Outer, wide));
    EXPECT(tjit_builder_size_of(b, tjit_build_struct_type(b, EMPTY)) == 0);

    tjit_value at = argument(begin("f", NONE, TYPES(PTR)), 0);
    tjit_value old = tjit_build_load(b, outer, at, 0);
    tjit_value wide = tjit_build_member(b, old, 2);
    tjit_value swapped = tjit_build_aggregate(
        b, type("i128"), VALUES(tjit_build_member(b, wide, 1), tjit_build_member(b, wide, 0)));
    tjit_value fresh =
        tjit_build_aggregate(b, outer,
                             VALUES(tjit_build_int(b, I32, 7), tjit_build_member(b, old, 1),
                                    swapped, tjit_build_undefined(b, TJIT_TYPE_I8)));
    tjit_build_store(b, fresh, at, sizeof(Outer));
    tjit_build_return(b, NULL);
    Outer rows[2] = {{1, {2, 0.5}, (__int128)3 << 64 | 4, 5}};
    ((void (*)(Outer *))finish())(rows);
    EXPECT(rows[1].key == 7 && rows[1].inner.flag == 2 && rows[1].inner.ratio == 0.5);
    EXPECT(rows[1].wide == ((__int128)4 << 64 | 3));
}

/* So many members that the value lies in the frame. */
static void test_large_struct(void)
{
    enum { COUNT = 100 };
    tjit_type types[COUNT];
    tjit_value members[COUNT];
    tjit_value x = begin_f();
    for (int i = 0; i < COUNT; i++) {
        types[i] = I64;
        members[i] = binary("arith.muli", x, i64(i));
    }
    tjit_value whole =
        tjit_build_aggregate(b, tjit_build_struct_type(b, types, COUNT), members, COUNT);
    tjit_build_return(
        b, binary("arith.subi", tjit_build_member(b, whole, 99), tjit_build_member(b, whole, 9)));
    EXPECT(((int64_t (*)(int64_t))finish())(2) == 180);
}

static void test_memref_and_tuple(void)
{
    tjit_value at = argument(begin("f", I64, TYPES(PTR)), 0);
    tjit_value one = tjit_build_int(b, type("index"), 1);
    tjit_value two = tjit_build_int(b, type("index"), 2);
    tjit_value memref = tjit_build_aggregate(b, type("memref<?xi64, strided<[?], offset: ?>>"),
                                             VALUES(at, at, one, two, two));
    tjit_value x = tjit_build_op(b, op("memref.load"), I64, VALUES(memref, one));
    tjit_value y = tjit_build_load(b, I64, tjit_build_member(b, memref, 1), 0);
    tjit_value both = tjit_build_op(b, op("arith.mului_extended"),
                                    tjit_build_tuple_type(b, TYPES(I64, I64)), VALUES(x, y));
    tjit_build_return(b, tjit_build_member(b, both, 0));
    EXPECT(((int64_t (*)(int64_t *))finish())((int64_t[]){2, 3, 5, 7}) == 14);
}

static void expect_error(tjit_status status, const char *words)
{
    EXPECT(tjit_builder_error(b)->status == status &&
           strstr(tjit_builder_error(b)->message, words));
    tjit_builder_reset(b);
}

static void test_errors(void)
{
    tjit_type pair = tjit_build_struct_type(b, TYPES(I64, F64));
    tjit_value x = begin_f();
    tjit_build_aggregate(b, pair, VALUES(x, x));
    expect_error(TJIT_ERR_INPUT, "a member must be f64, not i64");
    tjit_build_struct_type(b, TYPES(I64, F64));
    EXPECT(tjit_builder_size_of(b, pair) == 0);
    expect_error(TJIT_ERR_ARGUMENT, "is not a type");
    x = begin_f();
    tjit_build_aggregate(b, type("i128"), VALUES(x));
    expect_error(TJIT_ERR_INPUT, "i128 is not made of 1 members");
    tjit_builder_offset_of(b, I64, 0);
    expect_error(TJIT_ERR_INPUT, "i64 has no member 0");
    EXPECT(tjit_build_struct_type(b, TYPES(NONE)) == TJIT_TYPE_OTHER);
    expect_error(TJIT_ERR_INPUT, "cannot build a value of type none");
    tjit_builder_fail(b, TJIT_ERR_UNSUPPORTED, "100%s the host's");
    tjit_builder_fail(b, TJIT_ERR_INPUT, "second");
    expect_error(TJIT_ERR_UNSUPPORTED, "100%s the host's");
    tjit_builder_fail(b, TJIT_OK, "none");
    expect_error(TJIT_ERR_ARGUMENT, "needs an error's status");
}

int main(void)
{
    EXPECT(tjit_context_create(NULL, &context) == TJIT_OK);
    EXPECT(tjit_builder_create(context, &b) == TJIT_OK);
    for (level = TJIT_O0; level <= TJIT_O1; level++) {
        test_layout_and_members();
        test_large_struct();
        test_memref_and_tuple();
    }
    test_errors();
    tjit_module_free(module);
    tjit_builder_free(b);
    tjit_context_free(context);
    return 0;
}
