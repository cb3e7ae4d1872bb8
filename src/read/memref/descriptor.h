/* Memref descriptors as scalar values, and the addresses of their elements.
 * Whatever a memref's type fixes is read from the type, so it folds wherever the value came from.
 */
#ifndef TJ_READ_MEMREF_DESCRIPTOR_H
#define TJ_READ_MEMREF_DESCRIPTOR_H

#include "read/loops/index.h"

/* The parts of a ranked memref, which are also the 8-byte words of its descriptor in memory. */
enum { MEMREF_ALLOCATED, MEMREF_ALIGNED, MEMREF_OFFSET, MEMREF_SIZES /* then the strides */ };
enum { UNRANKED_RANK, UNRANKED_DESCRIPTOR };

typedef struct Memref {
    Value allocated, aligned, offset;
    Value sizes[MAX_RANK], strides[MAX_RANK];
} Memref;

bool tj_check_ranked(Reader *r, TypeRef type);
bool tj_check_memref(Reader *r, TypeRef type); /* ranked or not */
bool tj_check_element(Reader *r, TypeRef memref, TypeRef element);
/* Two ranked types, whose sizes must agree wherever both are static. */
bool tj_check_same_shape(Reader *r, TypeRef a, TypeRef b);
/* `: memref<...>`, the ranked type of operand `index`. */
TypeRef tj_parse_memref_type(Reader *r, Operation *op, uint32_t index);

/* Of a ranked memref. */
Value tj_memref_offset(Reader *r, const Val *memref);
Value tj_memref_size(Reader *r, const Val *memref, uint32_t dim);
Value tj_memref_stride(Reader *r, const Val *memref, uint32_t dim);
/* MEMREF_ALLOCATED or MEMREF_ALIGNED, of any memref. */
Value tj_memref_pointer(Reader *r, const Val *memref, unsigned which);

void tj_memref_unpack(Reader *r, const Val *value, Memref *memref);
Val tj_memref_pack(Reader *r, TypeRef type, const Memref *memref);
/* Sets the sizes from the type, with `dynamic` for each `?`. */
bool tj_memref_set_sizes(Reader *r, Memref *memref, TypeRef type, Vals dynamic);
/* Sets a zero offset and row-major strides. Returns the number of elements. */
Value tj_memref_set_row_major(Reader *r, Memref *memref, uint32_t rank);

Value tj_descriptor_bytes(Reader *r, Value rank);

typedef struct Address {
    Value base;
    int64_t offset;
} Address;

/* Moves by `index * stride` elements. */
Address tj_address_step(Reader *r, Address address, Value index, Value stride, TypeRef element);
Address tj_memref_start(Reader *r, const Val *memref);
/* Checks that `memref` is ranked and that there is an index for each dimension. */
bool tj_element_address(Reader *r, const Val *memref, Vals indices, Address *address);

static inline Value tj_address_value(Reader *r, Address address)
{
    return tj_offset_address(r, address.base, address.offset);
}

/* Memory that lasts as memref.alloca's does. */
Value tj_stack_memory(Reader *r, Value size_bytes, uint32_t align_bytes);

/* `, read, locality<3>, data attr-dict : type`, for operand 0. */
bool tj_parse_prefetch_hints(Reader *r, Operation *op);
bool tj_prefetch(Reader *r, const Operation *op, Address address);

#endif
