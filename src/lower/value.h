/* Values of any native type: making them, taking them apart, and moving them to and from memory. */
#ifndef TJ_LOWER_VALUE_H
#define TJ_LOWER_VALUE_H

#include "mlir/lowerer.h"

/* Starts `value` with this type and returns its parts to fill in; NULL when out of memory. */
Value *tj_new_typed(Lowerer *l, TypedValue *value, TypeRef type);
TypedValue tj_typed_of_parts(Lowerer *l, TypeRef type, const Value *parts); /* copies them */

TypedValue tj_undef(Lowerer *l, TypeRef type);
TypedValue tj_zero(Lowerer *l, TypeRef type);
/* From an attribute: an integer, float, complex or vector; or an array or struct of them. */
TypedValue tj_constant(Lowerer *l, Attr attr, TypeRef type);
TypedValue tj_select(Lowerer *l, Value condition, TypedValue if_true, TypedValue if_false);

/* Member or element `index`, which must exist, of a struct, complex or array. */
TypedValue tj_extract(Lowerer *l, TypedValue whole, uint64_t index);
/* A lowering must not use `whole` afterwards. */
TypedValue tj_insert(Lowerer *l, TypedValue whole, uint64_t index, TypedValue member);
/* The same at any depth of a boxed aggregate. */
TypedValue tj_insert_in_box(Lowerer *l, TypedValue box, uint64_t offset_bytes, TypedValue member);

/* In LLVM's layout. `effects` is 0, or EFFECT_ORDERED for volatile. */
TypedValue tj_load(Lowerer *l, TypeRef type, Value address, int64_t offset, unsigned effects);
void tj_store(Lowerer *l, TypedValue value, Value address, int64_t offset, unsigned effects);

/* Frame memory for the whole call, at any alignment. */
Value tj_frame_memory(Lowerer *l, uint64_t size_bytes, uint32_t align_bytes);
/* Inline when short, else by the C library. The ranges must not overlap, unless they are equal. */
void tj_copy_bytes(Lowerer *l, Value to, Value from, uint64_t size_bytes);

static inline Value tj_i64(Lowerer *l, int64_t value)
{
    return tj_ir_const(&l->ir, TY_I64, value);
}

static inline Value tj_offset_address(Lowerer *l, Value address, int64_t offset)
{
    return offset ? tj_ir_binary(&l->ir, OP_ADD, address, tj_i64(l, offset)) : address;
}

/* Whether a machine value is a known integer, sign-extended. */
static inline bool tj_is_const(const Lowerer *l, Value value, int64_t *bits)
{
    const Op *op = tj_ir_op(&l->ir, value);
    *bits = tj_const_bits(op);
    return op->code == OP_CONST;
}

/* vector/. These see only native vectors. The first two are not called for boxed ones, which are
 * copied as bytes. */
TypedValue tj_load_vector(Lowerer *l, TypeRef type, Value address, int64_t offset,
                          unsigned effects);
void tj_store_vector(Lowerer *l, TypedValue value, Value address, int64_t offset, unsigned effects);
TypedValue tj_vector_constant(Lowerer *l, Attr attr, TypeRef type);
/* Prints the elements as vector.print does, without the final punctuation. */
bool tj_print_vector(Lowerer *l, TypedValue value);
/* A TRAIT_ELEMENTWISE op with a vector among its operands or declared results. Its row's `lower`
 * takes the same op on scalars. */
bool tj_lower_elementwise(Lowerer *l, Operation *op);

#endif
