/* The memref ops that ask about a descriptor, or change only how much its type says. */
#include "dialects/dialect.h"
#include "lower/bounds.h"

static bool index_result(Lowerer *l, Operation *op, Value value)
{
    return tj_result(l, op, tj_typed(l->index, value));
}

static bool parse_dim(Parser *p, Operation *op)
{
    return tj_parse_attr_dict(p, op) && tj_parse_operand(p, op) && tj_expect(p, ',') &&
           tj_parse_operand(p, op) && tj_resolve(p, op, 1, p->l->index) &&
           tj_resolve(p, op, 0, tj_parse_colon_type(p));
}

static bool lower_dim(Lowerer *l, Operation *op)
{
    const TypedValue *memref = &op->operands.at[0];
    if (!tj_check_memref(l, memref->type) || !tj_check_indices(l, tj_operands_from(op, 1)))
        return false;
    Value dim = op->operands.at[1].one;
    if (tj_checks_bounds(l))
        tj_stop_unless(l, tj_index_compare(l, ICMP_ULT, dim, tj_memref_rank(l, memref)),
                       "has the index %ld, out of bounds for the rank %ld", dim,
                       tj_memref_rank(l, memref));
    return index_result(l, op, tj_memref_dim(l, memref, dim));
}

static bool lower_rank(Lowerer *l, Operation *op)
{
    const TypedValue *memref = &op->operands.at[0];
    return tj_check_memref(l, memref->type) && index_result(l, op, tj_memref_rank(l, memref));
}

static bool parse_extract(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_resolve(p, op, 0, tj_parse_colon_type(p)) &&
           tj_expect_arrow(p) && tj_parse_result_type_list(p, op) && tj_parse_attr_dict(p, op);
}

static bool lower_extract_pointer(Lowerer *l, Operation *op)
{
    l->result->keeps_addresses = true;
    return tj_check_memref(l, op->operands.at[0].type) &&
           index_result(l, op, tj_memref_pointer(l, &op->operands.at[0], MEMREF_ALIGNED));
}

static bool lower_extract_metadata(Lowerer *l, Operation *op)
{
    TypeRef type = op->operands.at[0].type;
    if (!tj_check_ranked(l, type))
        return false;
    TypeRef base = tj_result_type(l, op);
    if (base->kind != TYPE_MEMREF || base->rank || base->element != type->element)
        return tj_op_error(l, "needs a first result of rank 0 with the same element type");
    Memref memref;
    tj_memref_unpack(l, &op->operands.at[0], &memref);
    tj_result(l, op, tj_memref_pack(l, base, &memref));
    index_result(l, op, memref.offset);
    for (uint32_t i = 0; i < type->rank; i++)
        index_result(l, op, memref.sizes[i]);
    for (uint32_t i = 0; i < type->rank; i++)
        index_result(l, op, memref.strides[i]);
    return !tj_failed(l->diag);
}

static bool parse_assume_alignment(Parser *p, Operation *op)
{
    int64_t alignment;
    return tj_parse_operand(p, op) && tj_expect(p, ',') &&
           tj_add_attr(p->l, op, "alignment", tj_attr_here(p)) && tj_parse_int(p, &alignment) &&
           tj_parse_attr_dict(p, op) && tj_parse_memref_type(p, op, 0);
}

/* Promises that this compiler has no use for. */
static bool lower_promise(Lowerer *l, Operation *op)
{
    for (uint32_t i = 0; i < op->operands.count; i++)
        if (!tj_check_memref(l, op->operands.at[i].type))
            return false;
    return tj_results(l, op, tj_operands_from(op, 0));
}

static bool lower_assume_alignment(Lowerer *l, Operation *op)
{
    int64_t bytes;
    if (!lower_promise(l, op))
        return false;
    if (tj_checks_bounds(l) && tj_attr_int(l, tj_require_attr(l, op, "alignment"), &bytes) &&
        bytes > 0) {
        Value excess =
            tj_ir_binary(&l->ir, OP_AND, tj_memref_pointer(l, op->operands.at, MEMREF_ALIGNED),
                         tj_i64(l, bytes - 1));
        tj_stop_unless(l, tj_index_compare(l, ICMP_EQ, excess, tj_i64(l, 0)),
                       "has an address that is %ld past a multiple of %ld", excess,
                       tj_i64(l, bytes));
    }
    return true;
}

/* With every size, stride and offset as the descriptor has it. */
static bool check_unranked_cast(Lowerer *l, const TypedValue *source, TypeRef type)
{
    int64_t unknown[MAX_RANK];
    for (uint32_t i = 0; i < type->rank; i++)
        unknown[i] = DYNAMIC;
    TypeRef any = tj_type_memref(l, type->element, type->rank, unknown, unknown, DYNAMIC, 0);
    if (!any)
        return false;
    tj_stop_unless_equal(l, "has ranks that disagree: %ld and %ld", source->many[UNRANKED_RANK],
                         tj_i64(l, type->rank));
    TypedValue actual = tj_load(l, any, source->many[UNRANKED_DESCRIPTOR], 0, 0);
    tj_check_fits_type(l, &actual, type);
    return true;
}

static TypedValue to_unranked(Lowerer *l, const TypedValue *source, TypeRef type)
{
    Value size_bytes = tj_i64(l, (int64_t)source->type->size_bytes);
    Value parts[] = {tj_i64(l, source->type->rank), tj_stack_memory(l, size_bytes, 8)};
    tj_store(l, *source, parts[UNRANKED_DESCRIPTOR], 0, 0);
    return tj_typed_of_parts(l, type, parts);
}

/* Every memory space is the one address space, so memref.memory_space_cast is the same. */
static bool lower_cast(Lowerer *l, Operation *op)
{
    TypedValue source = op->operands.at[0];
    TypeRef type = tj_result_type(l, op);
    if (!tj_check_memref(l, source.type) || !tj_check_memref(l, type) ||
        !tj_check_element(l, type, source.type->element))
        return false;
    if ((type->is_mapped || source.type->is_mapped) && !tj_same_map(type->map, source.type->map))
        return tj_unsupported(l, "cannot change a layout that is not strided");
    if (type->kind == TYPE_UNRANKED)
        return tj_result(l, op,
                         source.type->kind == TYPE_UNRANKED
                             ? tj_typed_of_parts(l, type, source.many)
                             : to_unranked(l, &source, type));
    if (source.type->kind == TYPE_UNRANKED) {
        if (tj_checks_bounds(l) && !check_unranked_cast(l, &source, type))
            return false;
        source = tj_load(l, type, source.many[UNRANKED_DESCRIPTOR], 0, 0);
    }
    if (tj_failed(l->diag) || !tj_check_same_shape(l, source.type, type))
        return false;
    if (tj_checks_bounds(l) && op->operands.at[0].type->kind == TYPE_MEMREF)
        tj_check_fits_type(l, &source, type);
    Memref memref;
    tj_memref_unpack(l, &source, &memref);
    return tj_result(l, op, tj_memref_pack(l, type, &memref));
}

const OpDef tj_memref_query_ops[] = {
    {"memref.dim", parse_dim, lower_dim, 2, TRAIT_RULES, 0},
    {"memref.rank", tj_parse_typed_operands, lower_rank, 1, 0, 0},
    {"memref.extract_aligned_pointer_as_index", parse_extract, lower_extract_pointer, 1, 0, 0},
    {"memref.extract_strided_metadata", parse_extract, lower_extract_metadata, 1, 0, 0},
    {"memref.assume_alignment", parse_assume_alignment, lower_assume_alignment, 1, TRAIT_RULES, 0},
    {"memref.distinct_objects", tj_parse_typed_operands, lower_promise, VARIADIC, TRAIT_RULES, 0},
    {"memref.cast", tj_parse_cast, lower_cast, 1, TRAIT_RULES, 0},
    {"memref.memory_space_cast", tj_parse_cast, lower_cast, 1, TRAIT_RULES, 0},
    {0},
};
