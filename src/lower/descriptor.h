/* Memref descriptors as scalar values, and the addresses of their elements.
 * Whatever a memref's type fixes is read from the type, so it folds wherever the value came from.
 */
#ifndef TJ_LOWER_DESCRIPTOR_H
#define TJ_LOWER_DESCRIPTOR_H

#include "lower/index.h"

/* The parts of a ranked memref, which are also the 8-byte words of its descriptor in memory. */
enum { MEMREF_ALLOCATED, MEMREF_ALIGNED, MEMREF_OFFSET, MEMREF_SIZES /* then the strides */ };
enum { UNRANKED_RANK, UNRANKED_DESCRIPTOR };

typedef struct Memref {
    Value allocated, aligned, offset;
    Value sizes[MAX_RANK], strides[MAX_RANK];
    const Value *symbols; /* only of one that is mapped */
} Memref;

bool tj_check_ranked(Lowerer *l, TypeRef type);
bool tj_check_memref(Lowerer *l, TypeRef type); /* ranked or not */
bool tj_check_element(Lowerer *l, TypeRef memref, TypeRef element);
/* Two ranked types, whose sizes must agree wherever both are static. */
bool tj_check_same_shape(Lowerer *l, TypeRef a, TypeRef b);

/* Of a ranked memref. */
Value tj_memref_offset(Lowerer *l, const TypedValue *memref);
Value tj_memref_size(Lowerer *l, const TypedValue *memref, uint32_t dim);
Value tj_memref_stride(Lowerer *l, const TypedValue *memref, uint32_t dim);

static inline const Value *tj_memref_symbols(const TypedValue *mapped)
{
    return mapped->many + MEMREF_SIZES + 2 * (size_t)mapped->type->rank;
}

/* Of any memref. The second is a dimension's size. */
Value tj_memref_rank(Lowerer *l, const TypedValue *memref);
Value tj_memref_dim(Lowerer *l, const TypedValue *memref, Value dim);
/* MEMREF_ALLOCATED or MEMREF_ALIGNED, of any memref. */
Value tj_memref_pointer(Lowerer *l, const TypedValue *memref, unsigned which);

void tj_memref_unpack(Lowerer *l, const TypedValue *value, Memref *memref);
TypedValue tj_memref_pack(Lowerer *l, TypeRef type, const Memref *memref);
/* Sets the sizes from the type, with `dynamic` for each `?`. */
bool tj_memref_set_sizes(Lowerer *l, Memref *memref, TypeRef type, TypedValues dynamic);
/* Sets a zero offset and row-major strides. Returns the number of elements. */
Value tj_memref_set_row_major(Lowerer *l, Memref *memref, uint32_t rank);

/* A range of I64s, with both its ends. */
typedef struct IndexRange {
    Value lowest, highest;
} IndexRange;

Value tj_last_index(Lowerer *l, Value size); /* 0 if there is none */
/* The positions of the elements, with the offset, as if no size were below 1. */
IndexRange tj_memref_span(Lowerer *l, const Memref *memref, uint32_t rank);

Value tj_descriptor_bytes(Lowerer *l, Value rank);

typedef struct Address {
    Value base;
    int64_t offset;
} Address;

/* Moves by `index * stride` elements. */
Address tj_address_step(Lowerer *l, Address address, Value index, Value stride, TypeRef element);
Address tj_memref_start(Lowerer *l, const TypedValue *memref);
/* Checks that `memref` is ranked and that there is an index for each dimension. */
bool tj_element_address(Lowerer *l, const TypedValue *memref, TypedValues indices,
                        Address *address);

static inline Value tj_address_value(Lowerer *l, Address address)
{
    return tj_offset_address(l, address.base, address.offset);
}

/* Memory that lasts as memref.alloca's does. */
Value tj_stack_memory(Lowerer *l, Value size_bytes, uint32_t align_bytes);

bool tj_prefetch(Lowerer *l, const Operation *op, Address address);

#endif
