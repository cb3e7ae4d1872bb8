/* The memref ops that ask about a descriptor, or change only how much its type says. */
#include "read/loops/flow.h"
#include "read/memref/descriptor.h"

static bool index_result(Reader *r, Operation *op, Value value)
{
    return tj_result(r, op, tj_val(r->index, value));
}

static bool parse_dim(Reader *r, Operation *op)
{
    return tj_parse_attr_dict(r, op) && tj_parse_operand(r, op) && tj_expect(r, ',') &&
           tj_parse_operand(r, op) && tj_resolve(r, op, 1, r->index) &&
           tj_resolve(r, op, 0, tj_parse_colon_type(r));
}

static bool lower_dim(Reader *r, Operation *op)
{
    const Val *memref = &op->operands.at[0];
    if (!tj_check_memref(r, memref->type) || !tj_check_indices(r, tj_operands_from(op, 1)))
        return false;
    Value dim = op->operands.at[1].one;
    if (memref->type->kind == TYPE_UNRANKED) {
        Address sizes = {memref->many[UNRANKED_DESCRIPTOR], 8L * MEMREF_SIZES};
        Address at = tj_address_step(r, sizes, dim, tj_i64(r, 1), r->index);
        return tj_result(r, op, tj_load(r, r->index, at.base, at.offset, 0));
    }
    /* For a constant dimension all of this folds away. */
    Value size = memref->type->rank ? tj_memref_size(r, memref, 0) : tj_i64(r, 0);
    for (uint32_t i = 1; i < memref->type->rank; i++)
        size = tj_build_select(&r->builder, tj_index_compare(r, ICMP_EQ, dim, tj_i64(r, i)),
                               tj_memref_size(r, memref, i), size);
    return index_result(r, op, size);
}

static bool lower_rank(Reader *r, Operation *op)
{
    const Val *memref = &op->operands.at[0];
    if (!tj_check_memref(r, memref->type))
        return false;
    bool is_ranked = memref->type->kind == TYPE_MEMREF;
    return index_result(r, op,
                        is_ranked ? tj_i64(r, memref->type->rank) : memref->many[UNRANKED_RANK]);
}

static bool parse_extract(Reader *r, Operation *op)
{
    return tj_parse_operand(r, op) && tj_resolve(r, op, 0, tj_parse_colon_type(r)) &&
           tj_expect_arrow(r) && tj_parse_result_type_list(r, op) && tj_parse_attr_dict(r, op);
}

static bool lower_extract_pointer(Reader *r, Operation *op)
{
    return tj_check_memref(r, op->operands.at[0].type) &&
           index_result(r, op, tj_memref_pointer(r, &op->operands.at[0], MEMREF_ALIGNED));
}

static bool lower_extract_metadata(Reader *r, Operation *op)
{
    TypeRef type = op->operands.at[0].type;
    if (!tj_check_ranked(r, type))
        return false;
    TypeRef base = tj_result_type(r, op);
    if (base->kind != TYPE_MEMREF || base->rank || base->element != type->element)
        return tj_op_error(r, "needs a first result of rank 0 with the same element type");
    Memref memref;
    tj_memref_unpack(r, &op->operands.at[0], &memref);
    tj_result(r, op, tj_memref_pack(r, base, &memref));
    index_result(r, op, memref.offset);
    for (uint32_t i = 0; i < type->rank; i++)
        index_result(r, op, memref.sizes[i]);
    for (uint32_t i = 0; i < type->rank; i++)
        index_result(r, op, memref.strides[i]);
    return !tj_failed(r->diag);
}

static bool parse_assume_alignment(Reader *r, Operation *op)
{
    int64_t alignment;
    return tj_parse_operand(r, op) && tj_expect(r, ',') && tj_add_attr(r, op, "alignment", r->at) &&
           tj_parse_int(r, &alignment) && tj_parse_attr_dict(r, op) &&
           tj_parse_memref_type(r, op, 0);
}

/* Promises that this compiler has no use for. */
static bool lower_promise(Reader *r, Operation *op)
{
    for (uint32_t i = 0; i < op->operands.count; i++)
        if (!tj_check_memref(r, op->operands.at[i].type))
            return false;
    return tj_results(r, op, tj_operands_from(op, 0));
}

static Val to_unranked(Reader *r, const Val *source, TypeRef type)
{
    Value size_bytes = tj_i64(r, (int64_t)source->type->size_bytes);
    Value parts[] = {tj_i64(r, source->type->rank), tj_stack_memory(r, size_bytes, 8)};
    tj_store(r, *source, parts[UNRANKED_DESCRIPTOR], 0, 0);
    return tj_val_of_parts(r, type, parts);
}

/* Every memory space is the one address space, so memref.memory_space_cast is the same. */
static bool lower_cast(Reader *r, Operation *op)
{
    Val source = op->operands.at[0];
    TypeRef type = tj_result_type(r, op);
    if (!tj_check_memref(r, source.type) || !tj_check_memref(r, type) ||
        !tj_check_element(r, type, source.type->element))
        return false;
    if (type->kind == TYPE_UNRANKED)
        return tj_result(r, op,
                         source.type->kind == TYPE_UNRANKED ? tj_val_of_parts(r, type, source.many)
                                                            : to_unranked(r, &source, type));
    if (source.type->kind == TYPE_UNRANKED)
        source = tj_load(r, type, source.many[UNRANKED_DESCRIPTOR], 0, 0);
    if (tj_failed(r->diag) || !tj_check_same_shape(r, source.type, type))
        return false;
    Memref memref;
    tj_memref_unpack(r, &source, &memref);
    return tj_result(r, op, tj_memref_pack(r, type, &memref));
}

const OpDef tj_memref_query_ops[] = {
    {"memref.dim", parse_dim, lower_dim, 2, OP_HAS_RULES, 0},
    {"memref.rank", tj_parse_typed_operands, lower_rank, 1, 0, 0},
    {"memref.extract_aligned_pointer_as_index", parse_extract, lower_extract_pointer, 1, 0, 0},
    {"memref.extract_strided_metadata", parse_extract, lower_extract_metadata, 1, 0, 0},
    {"memref.assume_alignment", parse_assume_alignment, lower_promise, 1, OP_HAS_RULES, 0},
    {"memref.distinct_objects", tj_parse_typed_operands, lower_promise, VARIADIC, OP_HAS_RULES, 0},
    {"memref.cast", tj_parse_cast, lower_cast, 1, OP_HAS_RULES, 0},
    {"memref.memory_space_cast", tj_parse_cast, lower_cast, 1, OP_HAS_RULES, 0},
    {0},
};
