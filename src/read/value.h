/* Values of any native type: making them, taking them apart, and moving them to and from memory. */
#ifndef TJ_READ_VALUE_H
#define TJ_READ_VALUE_H

#include "read/reader.h"

/* Starts `value` with this type and returns its parts to fill in; NULL when out of memory. */
Value *tj_new_val(Reader *r, Val *value, TypeRef type);
Val tj_val_of_parts(Reader *r, TypeRef type, const Value *parts); /* copies them */

Val tj_undef(Reader *r, TypeRef type);
Val tj_zero(Reader *r, TypeRef type);
/* From an attribute: an integer, float, complex or vector; or an array or struct of them. */
Val tj_constant(Reader *r, Attr attr, TypeRef type);
Val tj_select(Reader *r, Value condition, Val if_true, Val if_false);

/* Member or element `index`, which must exist, of a struct, complex or array. */
Val tj_extract(Reader *r, Val whole, uint64_t index);
/* A lowering must not use `whole` afterwards. */
Val tj_insert(Reader *r, Val whole, uint64_t index, Val member);
/* The same at any depth of a boxed aggregate. */
Val tj_insert_in_box(Reader *r, Val box, uint64_t offset_bytes, Val member);

/* In LLVM's layout. `effects` is 0, or EFFECT_ORDERED for volatile. */
Val tj_load(Reader *r, TypeRef type, Value address, int64_t offset, unsigned effects);
void tj_store(Reader *r, Val value, Value address, int64_t offset, unsigned effects);

/* Frame memory for the whole call, at any alignment. */
Value tj_frame_memory(Reader *r, uint64_t size_bytes, uint32_t align_bytes);
/* Inline when short, else by the C library. The ranges must not overlap, unless they are equal. */
void tj_copy_bytes(Reader *r, Value to, Value from, uint64_t size_bytes);

static inline Value tj_i64(Reader *r, int64_t value)
{
    return tj_build_const(&r->builder, TY_I64, value);
}

static inline Value tj_offset_address(Reader *r, Value address, int64_t offset)
{
    return offset ? tj_build_binary(&r->builder, OP_ADD, address, tj_i64(r, offset)) : address;
}

/* Whether a machine value is a known integer, sign-extended. */
static inline bool tj_is_const(const Reader *r, Value value, int64_t *bits)
{
    const Op *op = tj_build_op(&r->builder, value);
    *bits = tj_const_bits(op);
    return op->code == OP_CONST;
}

#endif
