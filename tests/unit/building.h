/* Shorthand for the builder's tests, which share one context and one builder. */
#ifndef TJ_TESTS_BUILDING_H
#define TJ_TESTS_BUILDING_H

#include "expect.h"
#include "tjit.h"

#include <string.h>

#define I1 TJIT_TYPE_I1
#define I32 TJIT_TYPE_I32
#define I64 TJIT_TYPE_I64
#define F64 TJIT_TYPE_F64
#define PTR TJIT_TYPE_POINTER
#define NONE TJIT_TYPE_NONE

/* Each is two arguments: an array and its length. */
#define LIST(Type, ...) (Type[]){__VA_ARGS__}, sizeof((Type[]){__VA_ARGS__}) / sizeof(Type)
#define TYPES(...) LIST(tjit_type, __VA_ARGS__)
#define VALUES(...) LIST(tjit_value, __VA_ARGS__)
#define EMPTY NULL, 0
#define TO(block, ...) ((tjit_edge){block, __VA_ARGS__})

static tjit_context *context;
static tjit_builder *b;

static inline tjit_op op(const char *spelling)
{
    tjit_op handle;
    EXPECT(tjit_context_op(context, spelling, &handle) == TJIT_OK);
    return handle;
}

static inline tjit_type type(const char *spelling)
{
    tjit_type handle;
    EXPECT(tjit_context_type(context, spelling, &handle) == TJIT_OK);
    return handle;
}

static inline tjit_value binary(const char *spelling, tjit_value left, tjit_value right)
{
    return tjit_build_binary(b, op(spelling), left, right);
}

static inline tjit_value i64(int64_t value)
{
    return tjit_build_int(b, I64, value);
}

static inline tjit_value argument(tjit_block block, size_t index)
{
    return tjit_build_argument(b, block, index);
}

static inline tjit_block begin(const char *name, tjit_type result, const tjit_type *params,
                               size_t count)
{
    return tjit_build_function(b, tjit_build_declare(b, name, 0, result, params, count));
}

/* Begins `i64 f(i64)` and gives its parameter. */
static inline tjit_value begin_f(void)
{
    return argument(begin("f", I64, TYPES(I64)), 0);
}

#endif
