/* The linalg ops of MLIR 18 to 21 that have since been moved, merged or changed. */
#include "dialects/linalg/linalg.h"
#include "dialects/older/older.h"

#define PRODUCT(cast) "%2 %0 %2 " cast " %1 %2 " cast " mul add"

/* By OpDef.code. */
static const NamedOp products[] = {
    {3, "c,a;c,b;a,b;", PRODUCT("cast")},
    {3, "a,c;b,c;a,b;", PRODUCT("cast")},
    {3, "a,d,b;a,d,c;a,b,c;", PRODUCT("cast_signed")},
    {3, "a,b,d;a,c,d;a,b,c;", PRODUCT("cast_signed")},
    {3, "a,c;c,b;a,b;", PRODUCT("cast_unsigned")},
};

static bool lower_product(Lowerer *l, Operation *op)
{
    return tj_linalg_lower_named(l, op, &products[op->def->code], 0);
}

/* OpDef.code is 1 for two inputs. With no `fun` it is the first of its kind, `exp` or `add`. */
static bool lower_elementwise(Lowerer *l, Operation *op)
{
    static const NamedOp kinds[] = {{2, "", "%0 %1 cast function"},
                                    {3, "", "%0 %2 cast %1 %2 cast function"}};
    bool is_binary = op->def->code;
    Attr attr = tj_find_attr(op, "fun");
    int function = attr ? tj_attr_enum(l, attr, is_binary ? BINARY_FUNCTIONS : UNARY_FUNCTIONS) : 0;
    return function >= 0 && tj_linalg_lower_named(l, op, &kinds[is_binary],
                                                  function + is_binary * FIRST_BINARY_FUNCTION);
}

/* `m(4) r(3) ins(...) outs(...) -> type` */
static bool parse_winograd(Parser *p, Operation *op)
{
    return tj_parse_attr_dict(p, op) && tj_linalg_parse_parameter(p, op, "m") &&
           tj_linalg_parse_parameter(p, op, "r") && tj_linalg_parse_operands(p, op);
}

#define WINOGRAD(name, code)                                                                       \
    {"linalg.winograd_" name "_transform",                                                         \
     parse_winograd,                                                                               \
     tj_linalg_lower_winograd,                                                                     \
     2,                                                                                            \
     TRAIT_OLDER,                                                                                  \
     code}
#define NAMED(name, lower, code)                                                                   \
    {"linalg." name, tj_linalg_parse_named, lower, VARIADIC, TRAIT_REGIONS | TRAIT_OLDER, code}

const OpDef tj_older_linalg_ops[] = {
    NAMED("matmul_transpose_a", lower_product, 0),
    NAMED("matmul_transpose_b", lower_product, 1),
    NAMED("batch_matmul_transpose_a", lower_product, 2),
    NAMED("batch_matmul_transpose_b", lower_product, 3),
    NAMED("matmul_unsigned", lower_product, 4),
    NAMED("elemwise_unary", lower_elementwise, 0),
    NAMED("elemwise_binary", lower_elementwise, 1),
    {"linalg.map", tj_linalg_parse_map, tj_linalg_lower_map, VARIADIC, TRAIT_REGIONS | TRAIT_OLDER,
     0},
    WINOGRAD("filter", OF_FILTER),
    WINOGRAD("input", OF_INPUT),
    WINOGRAD("output", OF_OUTPUT),
    {"tensor.pack", tj_linalg_parse_pack, tj_linalg_lower_pack, VARIADIC, TRAIT_OLDER, 0},
    {"tensor.unpack", tj_linalg_parse_pack, tj_linalg_lower_pack, VARIADIC, TRAIT_OLDER, UNPACKS},
    {0},
};
