/* The rules of vector ops that their lowerings do not need. */
#include "dialects/dialect.h"

static bool verify_constant_mask(Lowerer *l, const Operation *op)
{
    TypeRef type = op->results.at->type;
    Ints sizes = {op->numbers.at, op->numbers.count};
    Attr attr = tj_find_attr(op, "mask_dim_sizes");
    if (attr && !tj_attr_ints(l, attr, &sizes))
        return false;
    uint32_t num_empty = 0;
    for (uint32_t i = 0; i < sizes.count; i++) {
        if ((uint64_t)sizes.at[i] > (i < type->rank ? (uint64_t)type->shape[i] : 1))
            return tj_op_error(l, "has a size outside %s", tj_type_text(l, type));
        num_empty += !sizes.at[i];
    }
    return !num_empty || num_empty == sizes.count ||
           tj_op_error(l, "needs every size to be 0 if one is");
}

static bool verify_strided_slice(Lowerer *l, const Operation *op)
{
    Ints offsets, strides;
    Ints sizes = {0};
    bool inserts = op->operands.count == 2;
    if (!tj_attr_ints(l, tj_require_attr(l, op, "offsets"), &offsets) ||
        !tj_attr_ints(l, tj_require_attr(l, op, "strides"), &strides) ||
        (!inserts && !tj_attr_ints(l, tj_require_attr(l, op, "sizes"), &sizes)))
        return false;
    TypeRef source = op->operands.at->type;
    TypeRef result = op->results.at->type;
    if (inserts ? strides.count != source->rank || offsets.count != result->rank
                : strides.count != offsets.count || sizes.count != offsets.count ||
                      result->rank != source->rank)
        return tj_op_error(l, "has lists whose lengths do not fit its vectors");
    for (uint32_t i = 0; i < strides.count; i++)
        if (strides.at[i] != 1)
            return tj_op_error(l, "takes only strides of 1");
    for (uint32_t i = 0; !inserts && i < result->rank; i++)
        if (result->shape[i] != (i < sizes.count ? sizes.at[i] : source->shape[i]))
            return tj_op_error(l, "does not give a result of type %s", tj_type_text(l, result));
    return true;
}

static bool verify_step(Lowerer *l, const Operation *op)
{
    TypeRef type = op->results.at->type;
    return (type->element == l->index && type->rank == 1) ||
           tj_op_error(l, "gives a row of 'index' values, not %s", tj_type_text(l, type));
}

static bool verify_position(Lowerer *l, const Operation *op)
{
    bool extracts = strcmp(op->def->name, "vector.extract") == 0;
    TypeRef part = extracts ? op->results.at->type : op->operands.at->type;
    return part->kind != TYPE_VECTOR || part->rank ||
           tj_op_error(l, "needs a scalar, not %s", tj_type_text(l, part));
}

static bool verify_bitcast(Lowerer *l, const Operation *op)
{
    return op->operands.at->type->rank == op->results.at->type->rank ||
           tj_op_error(l, "cannot change the rank");
}

static bool verify_contiguous(Lowerer *l, const Operation *op)
{
    bool stores = !op->results.count;
    TypeRef vector = stores ? op->operands.at->type : op->results.at->type;
    TypeRef memref = op->operands.at[stores].type;
    return (vector->count == 1 && !vector->is_scalable) || !memref->rank ||
           memref->strides[memref->rank - 1] == 1 ||
           tj_op_error(l, "needs a memref whose last stride is 1, not %s", tj_type_text(l, memref));
}

static bool verify_transfer(Lowerer *l, const Operation *op)
{
    bool writes = op->def->code;
    TypeRef vector = writes ? op->operands.at->type : op->results.at->type;
    uint32_t rank = vector->rank - op->operands.at[writes].type->element->rank;
    Attr attr = tj_find_attr(op, "in_bounds");
    return !attr || tj_attr_length(l, attr) == rank ||
           tj_op_error(l, "needs %u entries in 'in_bounds'", rank);
}

static bool verify_contraction(Lowerer *l, const Operation *op)
{
    AttrWalk walk = tj_attr_walk(l, tj_find_attr(op, "iterator_types"));
    while (tj_attr_next(l, &walk))
        if (tj_attr_enum(l, walk.value, "parallel reduction"))
            return true;
    return tj_op_error(l, "needs a dimension to reduce");
}

static bool verify_print(Lowerer *l, const Operation *op)
{
    Attr punctuation = tj_find_attr(op, "punctuation");
    bool prints_more =
        op->operands.count ||
        (punctuation && tj_attr_enum(l, punctuation, "newline no_punctuation comma open close"));
    return !prints_more || !tj_find_attr(op, "stringLiteral") ||
           tj_op_error(l, "takes no operand or punctuation beside a string");
}

const OpRule tj_vector_rules[] = {
    {"vector.step", verify_step},
    {"vector.constant_mask", verify_constant_mask},
    {"vector.extract_strided_slice", verify_strided_slice},
    {"vector.insert_strided_slice", verify_strided_slice},
    {"vector.extract", verify_position},
    {"vector.insert", verify_position},
    {"vector.bitcast", verify_bitcast},
    {"vector.load", verify_contiguous},
    {"vector.store", verify_contiguous},
    {"vector.transfer_", verify_transfer},
    {"vector.contract", verify_contraction},
    {"vector.print", verify_print},
    {0},
};
