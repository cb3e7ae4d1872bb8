/* The named ops. Most rows come from MLIR's own definitions, through cmake/linalg-table. */
#include "dialects/linalg/linalg.h"

#define PRODUCT "%2 %0 %2 cast %1 %2 cast mul add"

/* X(name, operands, maps, formula), for the ops that MLIR defines in C++. */
#define PRODUCTS(X)                                                                                \
    X(matmul, 3, "a,c;c,b;a,b;", PRODUCT)                                                          \
    X(batch_matmul, 3, "a,b,d;a,d,c;a,b,c;", PRODUCT)                                              \
    X(batch_reduce_matmul, 3, "a,b,d;a,d,c;b,c;", PRODUCT)                                         \
    X(contract, 3, "", PRODUCT)

enum {
#define X(name, count, maps, formula) NAMED_##name,
#include "linalg_table.inc"
    PRODUCTS(X)
#undef X
};

static const NamedOp named_ops[] = {
#define X(name, count, maps, formula) {count, maps, formula},
#include "linalg_table.inc"
    PRODUCTS(X)
#undef X
};

static bool begin_named(Lowerer *l, Operation *op, uint32_t num_operands, Linalg *linalg)
{
    if (!tj_linalg_begin(l, op, 1, linalg))
        return false;
    return (op->operands.count == num_operands && linalg->num_inputs + 1 == num_operands) ||
           tj_op_error(l, "takes %u input%s and one output", num_operands - 1,
                       num_operands == 2 ? "" : "s");
}

static bool set_default_maps(Lowerer *l, Linalg *linalg, const char *spelling)
{
    const Operation *op = linalg->op;
    if (*spelling) {
        if (!tj_linalg_spelled_maps(l, op, spelling, linalg->maps))
            return false;
        linalg->num_loops = linalg->maps[0]->num_loops;
        return true;
    }
    uint32_t rank = linalg->num_loops = op->operands.at[linalg->num_inputs].type->rank;
    const IndexingMap *identity = tj_linalg_map_of_loops(l, rank, rank, NULL);
    for (uint32_t i = 0; i < op->operands.count; i++)
        linalg->maps[i] = tj_linalg_rank(op->operands.at[i].type)
                              ? identity
                              : tj_linalg_map_of_loops(l, rank, 0, NULL);
    return !tj_failed(l->diag);
}

/* A region that the op has brought is what counts. */
static bool lower_with_formula(Lowerer *l, Linalg *linalg, const char *spelling, int function)
{
    Attr cast = tj_find_attr(linalg->op, "cast");
    int kind =
        cast && strstr(spelling, "cast") ? tj_attr_enum(l, cast, "cast_signed cast_unsigned") : 0;
    NamedFormula formula = {spelling, kind == 1, function};
    Linalg whole = *linalg;
    if (!whole.region.read)
        whole.region = tj_linalg_formula_region(&formula);
    return kind >= 0 && tj_linalg_lower(l, &whole);
}

bool tj_linalg_lower_named(Lowerer *l, Operation *op, const NamedOp *named, int function)
{
    Linalg linalg;
    return begin_named(l, op, named->num_operands, &linalg) &&
           set_default_maps(l, &linalg, named->maps) &&
           lower_with_formula(l, &linalg, named->formula, function);
}

static bool lower_named(Lowerer *l, Operation *op)
{
    /* Until MLIR 22 a fill cast its value, which changes nothing for one that is valid now. */
    unsigned code = op->def->code == NAMED_fill ? NAMED_copy : op->def->code;
    if (op->def->code == NAMED_fill && op->operands.count && tj_linalg_rank(op->operands.at->type))
        return tj_op_error(l, "needs a scalar as its input");
    return tj_linalg_lower_named(l, op, &named_ops[code], 0);
}

static bool check_product_maps(Lowerer *l, const Linalg *linalg, uint32_t num_loops)
{
    if (num_loops && linalg->num_loops != num_loops)
        return tj_op_error(l, "needs indexing maps of %u dimensions", num_loops);
    for (uint32_t i = 0; i < linalg->op->operands.count; i++) {
        const IndexingMap *map = linalg->maps[i];
        bool has_only_loops = map->is_projection;
        for (uint32_t dim = 0; dim < map->rank; dim++)
            has_only_loops &= map->loops[dim] != NO_LOOP;
        if (!has_only_loops)
            return tj_op_error(l, "needs indexing maps that only pick and permute dimensions");
    }
    return true;
}

static bool lower_product(Lowerer *l, Operation *op)
{
    unsigned code = op->def->code;
    Attr maps = (code == NAMED_contract ? tj_require_attr(l, op, "indexing_maps")
                                        : tj_find_attr(op, "indexing_maps"));
    if (!maps)
        return !tj_failed(l->diag) && lower_named(l, op);
    Linalg linalg;
    uint32_t num_loops = code == NAMED_contract ? 0 : code == NAMED_matmul ? 3 : 4;
    return begin_named(l, op, 3, &linalg) && tj_linalg_set_maps(l, &linalg, maps) &&
           check_product_maps(l, &linalg, num_loops) && lower_with_formula(l, &linalg, PRODUCT, 0);
}

static bool lower_elementwise(Lowerer *l, Operation *op)
{
    static const char *const formulas[] = {"%0 function", "%0 %1 function", "%0 %1 %2 function"};
    int function = tj_attr_enum(l, tj_require_attr(l, op, "kind"), ALL_FUNCTIONS);
    uint32_t arity = 1 + (function >= FIRST_BINARY_FUNCTION) + (function == SELECT_FUNCTION);
    Attr maps = tj_find_attr(op, "indexing_maps");
    Linalg linalg;
    return function >= 0 && begin_named(l, op, arity + 1, &linalg) &&
           (tj_attr_length(l, maps) ? tj_linalg_set_maps(l, &linalg, maps)
                                    : set_default_maps(l, &linalg, "")) &&
           lower_with_formula(l, &linalg, formulas[arity - 1], function);
}

#define ROW(name, lower, code)                                                                     \
    {"linalg." name, tj_linalg_parse_named, lower, VARIADIC, TRAIT_REGIONS, code},

const OpDef tj_linalg_named_ops[] = {
#define X(name, count, maps, formula) ROW(#name, lower_product, NAMED_##name)
    PRODUCTS(X)
#undef X
#define X(name, count, maps, formula) ROW(#name, lower_named, NAMED_##name)
#include "linalg_table.inc"
#undef X
        ROW("elementwise", lower_elementwise, 0){0},
};
