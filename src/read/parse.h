/* The pieces of an op's custom syntax, and whole syntaxes that many ops share. */
#ifndef TJ_READ_PARSE_H
#define TJ_READ_PARSE_H

#include "read/attr.h"

TypeRef tj_parse_type(Reader *r);
/* Inside the `llvm` dialect's types and some of its ops, `!llvm.` may be left out. */
TypeRef tj_parse_llvm_type(Reader *r);

static inline TypeRef tj_parse_colon_type(Reader *r)
{
    return tj_expect(r, ':') ? tj_parse_type(r) : NULL;
}

/* These take NULL for a failed type, so that calls nest. */
static inline bool tj_add_result_type(Reader *r, Operation *op, TypeRef type)
{
    return type && TJ_PUSH(r->scratch, op->result_types, type);
}

/* `T`, or `(T, U)` with any number. */
bool tj_parse_result_types(Reader *r, Operation *op);
/* `T, U`: one or more. */
bool tj_parse_result_type_list(Reader *r, Operation *op);

/* Appends `%name` or `%name#k` to the operands. Its type must then be given by tj_resolve. */
bool tj_parse_operand(Reader *r, Operation *op);
/* `%a, %b`: any number. A comma that no `%` follows is left. */
bool tj_parse_operands(Reader *r, Operation *op);
/* `(%a, %b)` or `[%a, %b]`; each is resolved to `type` unless that is NULL. */
bool tj_parse_operands_in(Reader *r, Operation *op, char opener, TypeRef type);

bool tj_resolve_slowly(Reader *r, Operation *op, uint32_t index, TypeRef type);

/* States the type of operand `index`: checks it, or gives it to a value defined further on. */
static inline bool tj_resolve(Reader *r, Operation *op, uint32_t index, TypeRef type)
{
    return TJ_LIKELY(index < op->operands.count && type && op->operands.at[index].type == type) ||
           tj_resolve_slowly(r, op, index, type);
}

bool tj_resolve_from(Reader *r, Operation *op, uint32_t first, TypeRef type);
/* `T, U`: one for each operand from `first` on. */
bool tj_parse_operand_types(Reader *r, Operation *op, uint32_t first);
/* `(T, U) -> results`, for the operands from `first` on. */
bool tj_parse_function_type(Reader *r, Operation *op, uint32_t first);

/* Ends a group of operands, as `operandSegmentSizes` does in the generic form. */
static inline bool tj_end_segment(Reader *r, Operation *op)
{
    return TJ_PUSH(r->scratch, op->segments, op->operands.count);
}

/* `^name` or `^name(%a : T)`, whose arguments join the operands. */
bool tj_parse_successor(Reader *r, Operation *op);

/* `%name`, or with `is_typed` `%name: T`, for the next region; then an optional location. */
bool tj_parse_region_arg(Reader *r, Operation *op, bool is_typed);
/* Notes `{...}` and the arguments declared since the last region, and skips it. */
bool tj_parse_region(Reader *r, Operation *op);
/* The same for a region that ends the op, without the cost of skipping it. */
bool tj_parse_last_region(Reader *r, Operation *op);

/* `@name`, as the attribute `name`. */
bool tj_parse_symbol_attr(Reader *r, Operation *op, const char *name);
bool tj_skip_location(Reader *r); /* optional `loc(...)` */

/* Any of `overflow<..>`, `fastmath<..>`, `exact`, `nneg`, `disjoint` and a rounding mode, as the
 * attributes overflowFlags, fastmath, isExact, nonNeg, isDisjoint and roundingmode; then an
 * optional dictionary. */
bool tj_parse_modifiers(Reader *r, Operation *op);

/* Whole syntaxes, for OpDef.parse. Each takes modifiers both before and after the operands. */
bool tj_parse_same_type(Reader *r, Operation *op);      /* %a, %b : T       all are T, result too */
bool tj_parse_cast(Reader *r, Operation *op);           /* %a : T to U */
bool tj_parse_functional(Reader *r, Operation *op);     /* (%a, %b) : (T, U) -> V   () optional */
bool tj_parse_typed_operands(Reader *r, Operation *op); /* %a, %b : T, U    or nothing */
bool tj_parse_result_only(Reader *r, Operation *op);    /* : T */

#endif
