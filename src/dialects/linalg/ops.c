/* linalg.generic, the ops of its body, and the ops whose maps follow from a list of dimensions. */
#include "dialects/linalg/body.h"

static bool lower_generic(Lowerer *l, Operation *op)
{
    Linalg linalg;
    if (!op->segments.count)
        return tj_op_error(l, "needs the attribute 'operandSegmentSizes'");
    if (!tj_linalg_begin(l, op, 0, &linalg) ||
        !tj_linalg_set_maps(l, &linalg, tj_require_attr(l, op, "indexing_maps")))
        return false;
    /* They only promise what may be reordered, and a kernel finds that from the maps. */
    AttrWalk walk = tj_attr_walk(l, tj_require_attr(l, op, "iterator_types"));
    for (linalg.num_loops = 0; tj_attr_next(l, &walk); linalg.num_loops++)
        if (tj_attr_enum(l, walk.value, "parallel reduction window") < 0)
            return false;
    if (linalg.num_loops > MAX_RANK)
        return tj_refuse(l, "has more than %d loops", MAX_RANK);
    return !tj_failed(l->diag) && tj_linalg_lower(l, &linalg);
}

/* `0 : index` */
static bool parse_index(Parser *p, Operation *op)
{
    return tj_add_attr(p->l, op, "dim", tj_attr_here(p)) && tj_parse_int(p, &(int64_t){0}) &&
           tj_parse_result_only(p, op);
}

static bool lower_index(Lowerer *l, Operation *op)
{
    int64_t loop;
    TypedValue index;
    return tj_attr_int(l, tj_require_attr(l, op, "dim"), &loop) &&
           tj_linalg_index(l, loop, &index) && tj_result(l, op, index);
}

static bool lower_yield(Lowerer *l, Operation *op)
{
    if (l->region->terminator != tj_linalg_yield)
        return tj_op_error(l, "must end the body of a linalg op");
    return tj_lower_yield(l, op);
}

static bool begin_with_one_output(Lowerer *l, Operation *op, Linalg *linalg)
{
    if (!tj_linalg_begin(l, op, 1, linalg))
        return false;
    if (linalg->num_inputs + 1 != op->operands.count)
        return tj_op_error(l, "needs one output");
    linalg->num_loops = op->operands.at[linalg->num_inputs].type->rank;
    return true;
}

/* The inputs share one map, and the outputs another. */
static bool lower_with_maps(Lowerer *l, Linalg *linalg, const IndexingMap *of_inputs,
                            const IndexingMap *of_outputs)
{
    const Operation *op = linalg->op;
    for (uint32_t i = 0; i < op->operands.count; i++) {
        if (!tj_is_ranked(op->operands.at[i].type))
            return tj_op_error(l, "needs a tensor or memref as operand %u", i);
        linalg->maps[i] = i < linalg->num_inputs ? of_inputs : of_outputs;
    }
    return tj_linalg_lower(l, linalg);
}

static const IndexingMap *identity(Lowerer *l, const Linalg *linalg)
{
    return tj_linalg_map_of_loops(l, linalg->num_loops, linalg->num_loops, NULL);
}

bool tj_linalg_lower_map(Lowerer *l, Operation *op)
{
    Linalg linalg;
    if (!begin_with_one_output(l, op, &linalg))
        return false;
    linalg.omits_outputs = op->def->traits & TRAIT_OLDER;
    const IndexingMap *map = identity(l, &linalg);
    return lower_with_maps(l, &linalg, map, map);
}

/* The map to the loops that are not among the op's `dimensions`. */
static const IndexingMap *other_dimensions(Lowerer *l, const Linalg *linalg)
{
    Ints dims;
    uint64_t listed = 0;
    if (!tj_attr_ints(l, tj_require_attr(l, linalg->op, "dimensions"), &dims))
        return NULL;
    for (uint32_t i = 0; i < dims.count; i++) {
        if ((uint64_t)dims.at[i] >= linalg->num_loops || listed >> dims.at[i] & 1) {
            tj_op_error(l, "needs 'dimensions' that differ, and are below %u", linalg->num_loops);
            return NULL;
        }
        listed |= UINT64_C(1) << dims.at[i];
    }
    int64_t loops[MAX_RANK];
    uint32_t rank = 0;
    for (uint32_t loop = 0; loop < linalg->num_loops; loop++)
        if (!(listed >> loop & 1))
            loops[rank++] = loop;
    return tj_linalg_map_of_loops(l, linalg->num_loops, rank, loops);
}

static bool lower_reduce(Lowerer *l, Operation *op)
{
    Linalg linalg;
    if (!tj_linalg_begin(l, op, op->operands.count / 2, &linalg))
        return false;
    if (!linalg.num_inputs || 2 * linalg.num_inputs != op->operands.count)
        return tj_op_error(l, "needs inputs, and as many outputs");
    linalg.num_loops = tj_linalg_rank(op->operands.at->type);
    return lower_with_maps(l, &linalg, identity(l, &linalg), other_dimensions(l, &linalg));
}

static bool lower_as_copy(Lowerer *l, Linalg *linalg, const IndexingMap *of_input)
{
    static const NamedFormula copy = {.spelling = "%0"};
    if (!linalg->region.read)
        linalg->region = tj_linalg_formula_region(&copy);
    return lower_with_maps(l, linalg, of_input, identity(l, linalg));
}

static bool lower_transpose(Lowerer *l, Operation *op)
{
    Linalg linalg;
    Ints order;
    if (!begin_with_one_output(l, op, &linalg) ||
        !tj_attr_ints(l, tj_require_attr(l, op, "permutation"), &order))
        return false;
    uint32_t rank = linalg.num_loops;
    int64_t loops[MAX_RANK];
    if (order.count != rank || !tj_linalg_invert(order, rank, loops))
        return tj_op_error(l, "needs a permutation of %u dimensions", rank);
    return lower_as_copy(l, &linalg, tj_linalg_map_of_loops(l, rank, rank, loops));
}

static bool lower_broadcast(Lowerer *l, Operation *op)
{
    Linalg linalg;
    return begin_with_one_output(l, op, &linalg) &&
           lower_as_copy(l, &linalg, other_dimensions(l, &linalg));
}

const OpDef tj_linalg_ops[] = {
    {"linalg.generic", tj_linalg_parse_generic, lower_generic, VARIADIC, TRAIT_REGIONS, 0},
    {tj_linalg_yield, tj_parse_typed_operands, lower_yield, VARIADIC, TRAIT_ENDS_BLOCK, 0},
    {"linalg.index", parse_index, lower_index, 0, 0, 0},
    {"linalg.map", tj_linalg_parse_map, tj_linalg_lower_map, VARIADIC, TRAIT_REGIONS, 0},
    {"linalg.reduce", tj_linalg_parse_reduce, lower_reduce, VARIADIC, TRAIT_REGIONS, 0},
    {"linalg.transpose", tj_linalg_parse_transpose, lower_transpose, 2, TRAIT_REGIONS, 0},
    {"linalg.broadcast", tj_linalg_parse_broadcast, lower_broadcast, 2, TRAIT_REGIONS, 0},
    {0},
};
