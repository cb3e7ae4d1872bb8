/* The lowerings that dialects share. Start with mlir/operation.h. */
#ifndef TJ_LOWER_LOWER_H
#define TJ_LOWER_LOWER_H

// IWYU pragma: begin_exports
#include "lower/call.h"
#include "lower/hooks.h"
#include "lower/region.h"
#include "lower/scalar.h"
#include "lower/value.h"
#include "mlir/floats.h"
#include "mlir/type_table.h"
// IWYU pragma: end_exports

#define ROUNDING_MODES "to_nearest_even downward upward toward_zero to_nearest_away"

/* module.c. The first needs the fields of `l` from `module` to `checked_bytes`. */
bool tj_lowerer_init(Lowerer *l, Hindsight *hindsight);
bool tj_finish_module(Lowerer *l);
/* Sets those for a source that is not text: no address is a place, and all is checked. */
void tj_have_no_text(Lowerer *l);

/* op.c */
bool tj_check_operand(Lowerer *l, const Operation *op, uint32_t index, TypeRef type);

/* rules.c: an op that has just been lowered, if it is in a module, has TRAIT_RULES, or has a type
 * that is not ordinary for it. */
bool tj_verify_op(Lowerer *l, const Operation *op);
bool tj_verify_llvm_type(Lowerer *l, TypeRef type);
/* That LLVM has values of it, with a size. */
bool tj_llvm_check_sized(Lowerer *l, TypeRef type);
/* A cast of scalars that has a meaning, but that MLIR does not allow this op. */
bool tj_is_cast_forbidden(const OpDef *def, TypeRef from, TypeRef to);
bool tj_verify_all_vectors(Lowerer *l, const Operation *op);

/* affine_inputs.c. The first `num_dims` of a map's inputs are dimensions, and the rest symbols. */
bool tj_verify_affine_input(Lowerer *l, Value value, bool as_symbol);
bool tj_verify_affine_inputs(Lowerer *l, TypedValues inputs, uint32_t num_dims);
/* For an op like affine.apply, which takes any indices but gives dimensions only from dimensions.
 */
bool tj_verify_affine_results(Lowerer *l, const Operation *op, uint32_t num_dims);
bool tj_note_affine_input(Lowerer *l, Value value, bool is_symbol);

/* call.c */
bool tj_check_native(Lowerer *l, const Operation *op, TypeRef function);
bool tj_check_return(Lowerer *l, const Operation *op);

/* abi.c. `passing` is NULL, or has an entry for each input and then each result. */
bool tj_calls_init(Lowerer *l);
SignatureId tj_plain_signature(Lowerer *l, TypeRef type);
uint64_t tj_passing_hash(const Passing *passing, uint32_t count);
/* Starts building `symbol`. Returns its arguments, in Lowerer.local. */
TypedValue *tj_begin_function(Lowerer *l, SymbolId symbol, TypeRef type, const Passing *passing,
                              Convention convention);
bool tj_return(Lowerer *l, TypedValues values);
bool tj_end_function(Lowerer *l);
/* `type` has the types of `args`, and of the `results` to fill in. */
bool tj_call(Lowerer *l, Value callee, TypeRef type, const Passing *passing, const TypedValue *args,
             TypedValue *results, Manner *manner);
TypeRef tj_results_as_struct(Lowerer *l, TypeRef type);
/* The function type of these arguments and results. */
TypeRef tj_call_type(Lowerer *l, TypedValues args, const TypeRef *results, uint32_t num_results,
                     bool is_variadic);

/* tail_call.c: a call that is made in place of the return that follows it. */
typedef struct TailCall {
    Value call; /* 0 if there is none */
    Value end;  /* of the ops that receive its results */
    BlockId block;
    TypedValue result;
    bool is_required;
} TailCall;

/* Why the function being defined cannot leave by this call, or NULL. */
const char *tj_tail_call_obstacle(const Lowerer *l, TypeRef callee, SignatureId signature);
/* Ends the block with `tail` if nothing but the return of its result follows it. */
bool tj_make_tail_call(Lowerer *l, const TailCall *tail, TypedValues returned);

/* value.c: a scalar, or an aggregate of them, from its bytes in memory. */
TypedValue tj_typed_of_bytes(Lowerer *l, TypeRef type, const uint8_t *bytes);
/* Replaces the parts that the type fixes, in a value that is still being made. */
void tj_fix_parts(Lowerer *l, TypedValue *value);

/* box.c */
TypedValue tj_new_box(Lowerer *l, TypeRef type);
void tj_note_box_use(Lowerer *l, TypedValue box); /* by name */
/* For a use that has copied out all that it needs. */
void tj_end_box_use(Lowerer *l, TypedValue box);

/* wide.c: integers of more than 64 bits. `code` is at most INT_ASHR. */
TypedValue tj_wide_binary(Lowerer *l, IntOp code, TypedValue a, TypedValue b);
TypedValue tj_wide_unary(Lowerer *l, IntOp code, TypedValue a);
Value tj_wide_compare(Lowerer *l, IntPredicate predicate, TypedValue a, TypedValue b);
/* Part `index` of `a` extended without end, as an I64. */
Value tj_int_word(Lowerer *l, TypedValue a, uint32_t index, bool is_signed);
/* tj_int_binary, with WRAP_ flags. */
TypedValue tj_int_flagged(Lowerer *l, IntOp code, unsigned wrap, TypedValue a, TypedValue b);

#endif
