/* Takes memref descriptors apart, puts them together, and finds elements through them. */
#include "read/memref/descriptor.h"

bool tj_check_ranked(Reader *r, TypeRef type)
{
    return type->kind == TYPE_MEMREF ||
           tj_op_error(r, "needs a ranked memref, not %s", tj_type_text(r, type));
}

bool tj_check_memref(Reader *r, TypeRef type)
{
    return type->kind == TYPE_MEMREF || type->kind == TYPE_UNRANKED ||
           tj_op_error(r, "needs a memref, not %s", tj_type_text(r, type));
}

bool tj_check_element(Reader *r, TypeRef memref, TypeRef element)
{
    return memref->element == element ||
           tj_op_error(r, "needs elements of type %s, but has %s", tj_type_text(r, element),
                       tj_type_text(r, memref));
}

bool tj_check_same_shape(Reader *r, TypeRef a, TypeRef b)
{
    bool ok = a->rank == b->rank;
    for (uint32_t i = 0; ok && i < a->rank; i++)
        ok = a->shape[i] == b->shape[i] || a->shape[i] == DYNAMIC || b->shape[i] == DYNAMIC;
    return ok || tj_op_error(r, "needs memrefs of one shape, not %s and %s", tj_type_text(r, a),
                             tj_type_text(r, b));
}

TypeRef tj_parse_memref_type(Reader *r, Operation *op, uint32_t index)
{
    TypeRef type = tj_parse_colon_type(r);
    return type && tj_check_ranked(r, type) && tj_resolve(r, op, index, type) ? type : NULL;
}

static Value known_or(Reader *r, int64_t known, Value dynamic)
{
    return known == DYNAMIC ? dynamic : tj_i64(r, known);
}

Value tj_memref_offset(Reader *r, const Val *memref)
{
    return known_or(r, memref->type->offset, memref->many[MEMREF_OFFSET]);
}

Value tj_memref_size(Reader *r, const Val *memref, uint32_t dim)
{
    return known_or(r, memref->type->shape[dim], memref->many[MEMREF_SIZES + dim]);
}

Value tj_memref_stride(Reader *r, const Val *memref, uint32_t dim)
{
    TypeRef type = memref->type;
    return known_or(r, type->strides[dim], memref->many[MEMREF_SIZES + type->rank + dim]);
}

Value tj_memref_pointer(Reader *r, const Val *memref, unsigned which)
{
    if (memref->type->kind == TYPE_MEMREF)
        return memref->many[which];
    return tj_build_load(&r->builder, TY_I64, memref->many[UNRANKED_DESCRIPTOR], 8 * (int64_t)which,
                         0);
}

void tj_memref_unpack(Reader *r, const Val *value, Memref *memref)
{
    memref->allocated = value->many[MEMREF_ALLOCATED];
    memref->aligned = value->many[MEMREF_ALIGNED];
    memref->offset = tj_memref_offset(r, value);
    for (uint32_t i = 0; i < value->type->rank; i++) {
        memref->sizes[i] = tj_memref_size(r, value, i);
        memref->strides[i] = tj_memref_stride(r, value, i);
    }
}

Val tj_memref_pack(Reader *r, TypeRef type, const Memref *memref)
{
    Value parts[MEMREF_SIZES + 2 * MAX_RANK];
    parts[MEMREF_ALLOCATED] = memref->allocated;
    parts[MEMREF_ALIGNED] = memref->aligned;
    parts[MEMREF_OFFSET] = known_or(r, type->offset, memref->offset);
    for (uint32_t i = 0; i < type->rank; i++) {
        parts[MEMREF_SIZES + i] = known_or(r, type->shape[i], memref->sizes[i]);
        parts[MEMREF_SIZES + type->rank + i] = known_or(r, type->strides[i], memref->strides[i]);
    }
    return tj_val_of_parts(r, type, parts);
}

bool tj_memref_set_sizes(Reader *r, Memref *memref, TypeRef type, Vals dynamic)
{
    uint32_t num_dynamic = 0;
    for (uint32_t i = 0; i < type->rank; i++)
        num_dynamic += type->shape[i] == DYNAMIC;
    if (num_dynamic != dynamic.count)
        return tj_op_error(r, "has %u sizes, but %s needs %u", dynamic.count, tj_type_text(r, type),
                           num_dynamic);
    const Val *next = dynamic.at;
    for (uint32_t i = 0; i < type->rank; i++)
        memref->sizes[i] = type->shape[i] == DYNAMIC ? next++->one : tj_i64(r, type->shape[i]);
    return tj_check_indices(r, dynamic);
}

Value tj_memref_set_row_major(Reader *r, Memref *memref, uint32_t rank)
{
    Value count = tj_i64(r, 1);
    memref->offset = tj_i64(r, 0);
    for (uint32_t i = rank; i--;) {
        memref->strides[i] = count;
        count = tj_index_mul(r, count, memref->sizes[i]);
    }
    return count;
}

Value tj_descriptor_bytes(Reader *r, Value rank)
{
    return tj_index_add(r, tj_index_mul(r, rank, tj_i64(r, 16)), tj_i64(r, 8L * MEMREF_SIZES));
}

/* Splits `index` into a constant and the rest, which is 0 if there is none. Neighbours such as
 * `a[i + 1]` and `a[i - 1]` then share one base. */
static int64_t take_constant(const Reader *r, Value *index)
{
    int64_t constant;
    if (tj_is_const(r, *index, &constant)) {
        *index = 0;
        return constant;
    }
    const Op *op = tj_build_op(&r->builder, *index);
    if ((op->code != OP_ADD && op->code != OP_SUB) || !tj_is_const(r, op->b, &constant) ||
        constant != (int16_t)constant)
        return 0;
    *index = op->a;
    return op->code == OP_ADD ? constant : -constant;
}

static inline Address step_by_bytes(Reader *r, Address address, Value index, uint64_t scale)
{
    uint64_t constant = (uint64_t)take_constant(r, &index);
    address.offset = (int64_t)((uint64_t)address.offset + constant * scale);
    if (index)
        address.base =
            tj_index_add(r, address.base, tj_build_scaled(&r->builder, index, (int64_t)scale));
    return address;
}

Address tj_address_step(Reader *r, Address address, Value index, Value stride, TypeRef element)
{
    int64_t known_stride;
    if (tj_is_const(r, stride, &known_stride))
        return step_by_bytes(r, address, index, element->size_bytes * (uint64_t)known_stride);
    return step_by_bytes(r, address, tj_index_mul(r, index, stride), element->size_bytes);
}

Address tj_memref_start(Reader *r, const Val *memref)
{
    Address start = {memref->many[MEMREF_ALIGNED], 0};
    if (memref->type->offset == 0)
        return start;
    return tj_address_step(r, start, tj_memref_offset(r, memref), tj_i64(r, 1),
                           memref->type->element);
}

bool tj_element_address(Reader *r, const Val *memref, Vals indices, Address *address)
{
    TypeRef type = memref->type;
    if (!tj_check_ranked(r, type) || !tj_check_indices(r, indices))
        return false;
    if (indices.count != type->rank)
        return tj_op_error(r, "has %u indices, but %s needs %u", indices.count,
                           tj_type_text(r, type), type->rank);
    /* Outermost first, so that each partial sum is invariant in the loops inside it. */
    *address = tj_memref_start(r, memref);
    for (uint32_t i = 0; i < type->rank; i++)
        *address = type->strides[i] == DYNAMIC
                       ? tj_address_step(r, *address, indices.at[i].one,
                                         tj_memref_stride(r, memref, i), type->element)
                       : step_by_bytes(r, *address, indices.at[i].one,
                                       type->element->size_bytes * (uint64_t)type->strides[i]);
    return true;
}
