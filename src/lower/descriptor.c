/* Takes memref descriptors apart, puts them together, and finds elements through them. */
#include "lower/descriptor.h"

#include "lower/affine.h"
#include "lower/layout.h"
#include "lower/stop.h"

bool tj_check_ranked(Lowerer *l, TypeRef type)
{
    return type->kind == TYPE_MEMREF ||
           tj_op_error(l, "needs a ranked memref, not %s", tj_type_text(l, type));
}

bool tj_check_memref(Lowerer *l, TypeRef type)
{
    return type->kind == TYPE_MEMREF || type->kind == TYPE_UNRANKED ||
           tj_op_error(l, "needs a memref, not %s", tj_type_text(l, type));
}

bool tj_check_element(Lowerer *l, TypeRef memref, TypeRef element)
{
    return memref->element == element ||
           tj_op_error(l, "needs elements of type %s, but has %s", tj_type_text(l, element),
                       tj_type_text(l, memref));
}

bool tj_check_same_shape(Lowerer *l, TypeRef a, TypeRef b)
{
    bool ok = a->rank == b->rank;
    for (uint32_t i = 0; ok && i < a->rank; i++)
        ok = a->shape[i] == b->shape[i] || a->shape[i] == DYNAMIC || b->shape[i] == DYNAMIC;
    return ok || tj_op_error(l, "needs memrefs of one shape, not %s and %s", tj_type_text(l, a),
                             tj_type_text(l, b));
}

static Value known_or(Lowerer *l, int64_t known, Value dynamic)
{
    return known == DYNAMIC ? dynamic : tj_i64(l, known);
}

Value tj_memref_offset(Lowerer *l, const TypedValue *memref)
{
    return known_or(l, memref->type->offset, memref->many[MEMREF_OFFSET]);
}

Value tj_memref_size(Lowerer *l, const TypedValue *memref, uint32_t dim)
{
    return known_or(l, memref->type->shape[dim], memref->many[MEMREF_SIZES + dim]);
}

Value tj_memref_stride(Lowerer *l, const TypedValue *memref, uint32_t dim)
{
    TypeRef type = memref->type;
    return known_or(l, type->strides[dim], memref->many[MEMREF_SIZES + type->rank + dim]);
}

Value tj_memref_rank(Lowerer *l, const TypedValue *memref)
{
    return memref->type->kind == TYPE_MEMREF ? tj_i64(l, memref->type->rank)
                                             : memref->many[UNRANKED_RANK];
}

Value tj_memref_dim(Lowerer *l, const TypedValue *memref, Value dim)
{
    if (memref->type->kind == TYPE_UNRANKED) {
        Address sizes = {memref->many[UNRANKED_DESCRIPTOR], 8L * MEMREF_SIZES};
        Address at = tj_address_step(l, sizes, dim, tj_i64(l, 1), l->index);
        return tj_load(l, l->index, at.base, at.offset, 0).one;
    }
    /* For a constant dimension all of this folds away. */
    Value size = memref->type->rank ? tj_memref_size(l, memref, 0) : tj_i64(l, 0);
    for (uint32_t i = 1; i < memref->type->rank; i++)
        size = tj_ir_select(&l->ir, tj_index_compare(l, ICMP_EQ, dim, tj_i64(l, i)),
                            tj_memref_size(l, memref, i), size);
    return size;
}

Value tj_memref_pointer(Lowerer *l, const TypedValue *memref, unsigned which)
{
    if (memref->type->kind == TYPE_MEMREF)
        return memref->many[which];
    return tj_ir_load(&l->ir, TY_I64, memref->many[UNRANKED_DESCRIPTOR], 8 * (int64_t)which, 0);
}

void tj_memref_unpack(Lowerer *l, const TypedValue *value, Memref *memref)
{
    memref->allocated = value->many[MEMREF_ALLOCATED];
    memref->aligned = value->many[MEMREF_ALIGNED];
    memref->offset = tj_memref_offset(l, value);
    memref->symbols = tj_memref_symbols(value);
    for (uint32_t i = 0; i < value->type->rank; i++) {
        memref->sizes[i] = tj_memref_size(l, value, i);
        memref->strides[i] = tj_memref_stride(l, value, i);
    }
}

TypedValue tj_memref_pack(Lowerer *l, TypeRef type, const Memref *memref)
{
    TypedValue packed;
    Value *parts = tj_new_typed(l, &packed, type);
    if (!parts)
        return packed;
    parts[MEMREF_ALLOCATED] = memref->allocated;
    parts[MEMREF_ALIGNED] = memref->aligned;
    parts[MEMREF_OFFSET] = known_or(l, type->offset, memref->offset);
    for (uint32_t i = 0; i < type->rank; i++) {
        parts[MEMREF_SIZES + i] = known_or(l, type->shape[i], memref->sizes[i]);
        parts[MEMREF_SIZES + type->rank + i] = known_or(l, type->strides[i], memref->strides[i]);
    }
    for (uint32_t i = 0; type->is_mapped && i < type->map->num_symbols; i++)
        parts[MEMREF_SIZES + 2 * type->rank + i] = memref->symbols[i];
    return packed;
}

bool tj_memref_set_sizes(Lowerer *l, Memref *memref, TypeRef type, TypedValues dynamic)
{
    uint32_t num_dynamic = 0;
    for (uint32_t i = 0; i < type->rank; i++)
        num_dynamic += type->shape[i] == DYNAMIC;
    if (num_dynamic != dynamic.count)
        return tj_op_error(l, "has %u sizes, but %s needs %u", dynamic.count, tj_type_text(l, type),
                           num_dynamic);
    const TypedValue *next = dynamic.at;
    for (uint32_t i = 0; i < type->rank; i++)
        memref->sizes[i] = type->shape[i] == DYNAMIC ? next++->one : tj_i64(l, type->shape[i]);
    if (!tj_check_indices(l, dynamic))
        return false;
    for (uint32_t i = 0; i < dynamic.count; i++)
        tj_check_size(l, dynamic.at[i].one);
    return true;
}

Value tj_memref_set_row_major(Lowerer *l, Memref *memref, uint32_t rank)
{
    Value count = tj_i64(l, 1);
    memref->offset = tj_i64(l, 0);
    for (uint32_t i = rank; i--;) {
        memref->strides[i] = count;
        count = tj_index_mul(l, count, memref->sizes[i]);
    }
    return count;
}

Value tj_last_index(Lowerer *l, Value size)
{
    return tj_affine_apply(l, AFFINE_MAX, tj_index_sub(l, size, tj_i64(l, 1)), tj_i64(l, 0));
}

IndexRange tj_memref_span(Lowerer *l, const Memref *memref, uint32_t rank)
{
    IndexRange span = {memref->offset, memref->offset};
    Value zero = tj_i64(l, 0);
    for (uint32_t i = 0; i < rank; i++) {
        Value reach = tj_index_mul(l, tj_last_index(l, memref->sizes[i]), memref->strides[i]);
        span.lowest = tj_index_add(l, span.lowest, tj_affine_apply(l, AFFINE_MIN, reach, zero));
        span.highest = tj_index_add(l, span.highest, tj_affine_apply(l, AFFINE_MAX, reach, zero));
    }
    return span;
}

Value tj_descriptor_bytes(Lowerer *l, Value rank)
{
    return tj_index_add(l, tj_index_mul(l, rank, tj_i64(l, 16)), tj_i64(l, 8L * MEMREF_SIZES));
}

/* Splits `index` into a constant and the rest, which is 0 if there is none. Neighbours such as
 * `a[i + 1]` and `a[i - 1]` then share one base. */
static int64_t take_constant(const Lowerer *l, Value *index)
{
    int64_t constant;
    if (tj_is_const(l, *index, &constant)) {
        *index = 0;
        return constant;
    }
    const Op *op = tj_ir_op(&l->ir, *index);
    if ((op->code != OP_ADD && op->code != OP_SUB) || !tj_is_const(l, op->b, &constant) ||
        constant != (int16_t)constant)
        return 0;
    *index = op->a;
    return op->code == OP_ADD ? constant : -constant;
}

static inline Address step_by_bytes(Lowerer *l, Address address, Value index, uint64_t scale)
{
    uint64_t constant = (uint64_t)take_constant(l, &index);
    address.offset = (int64_t)((uint64_t)address.offset + constant * scale);
    if (index)
        address.base = tj_index_add(l, address.base, tj_ir_scaled(&l->ir, index, (int64_t)scale));
    return address;
}

Address tj_address_step(Lowerer *l, Address address, Value index, Value stride, TypeRef element)
{
    int64_t known_stride;
    if (tj_is_const(l, stride, &known_stride))
        return step_by_bytes(l, address, index, element->size_bytes * (uint64_t)known_stride);
    return step_by_bytes(l, address, tj_index_mul(l, index, stride), element->size_bytes);
}

Address tj_memref_start(Lowerer *l, const TypedValue *memref)
{
    Address start = {memref->many[MEMREF_ALIGNED], 0};
    if (memref->type->offset == 0)
        return start;
    return tj_address_step(l, start, tj_memref_offset(l, memref), tj_i64(l, 1),
                           memref->type->element);
}

bool tj_element_address(Lowerer *l, const TypedValue *memref, TypedValues indices, Address *address)
{
    TypeRef type = memref->type;
    if (!tj_check_ranked(l, type) || !tj_check_indices(l, indices))
        return false;
    if (indices.count != type->rank)
        return tj_op_error(l, "has %u indices, but %s needs %u", indices.count,
                           tj_type_text(l, type), type->rank);
    *address = tj_memref_start(l, memref);
    if (TJ_UNLIKELY(type->is_mapped)) {
        *address = step_by_bytes(l, *address, tj_mapped_position(l, memref, indices),
                                 type->element->size_bytes);
        return true;
    }
    /* Outermost first, so that each partial sum is invariant in the loops inside it. */
    for (uint32_t i = 0; i < type->rank; i++)
        *address = type->strides[i] == DYNAMIC
                       ? tj_address_step(l, *address, indices.at[i].one,
                                         tj_memref_stride(l, memref, i), type->element)
                       : step_by_bytes(l, *address, indices.at[i].one,
                                       type->element->size_bytes * (uint64_t)type->strides[i]);
    return true;
}
