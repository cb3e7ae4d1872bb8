/* The pieces of an op's custom syntax, and whole syntaxes that many ops share. */
#ifndef TJ_SYNTAX_PARSE_H
#define TJ_SYNTAX_PARSE_H

#include "lower/affine.h"
#include "syntax/attr.h"
#include "syntax/names.h"

TypeRef tj_parse_type(Parser *p);
/* Inside the `llvm` dialect's types and some of its ops, `!llvm.` may be left out. */
TypeRef tj_parse_llvm_type(Parser *p);
/* `4x?x`, and with `scalable` also `[4]x`. `shape` has room for MAX_RANK. */
bool tj_parse_shape(Parser *p, int64_t *shape, uint32_t *rank, uint64_t *scalable);

static inline TypeRef tj_parse_colon_type(Parser *p)
{
    return tj_expect(p, ':') ? tj_parse_type(p) : NULL;
}

/* `T`, or `(T, U)` with any number. */
bool tj_parse_result_types(Parser *p, Operation *op);
/* `T, U`: one or more. */
bool tj_parse_result_type_list(Parser *p, Operation *op);

/* Appends `%name` or `%name#k` to the operands. Its type must then be given by tj_resolve. */
bool tj_parse_operand(Parser *p, Operation *op);
/* `%a, %b`: any number. A comma that no `%` follows is left. */
bool tj_parse_operands(Parser *p, Operation *op);
/* `(%a, %b)` or `[%a, %b]`; each is resolved to `type` unless that is NULL. */
bool tj_parse_operands_in(Parser *p, Operation *op, char opener, TypeRef type);

bool tj_resolve_slowly(Parser *p, Operation *op, uint32_t index, TypeRef type);

/* States the type of operand `index`: checks it, or gives it to a value defined further on. */
static inline bool tj_resolve(Parser *p, Operation *op, uint32_t index, TypeRef type)
{
    return TJ_LIKELY(index < op->operands.count && type && op->operands.at[index].type == type) ||
           tj_resolve_slowly(p, op, index, type);
}

bool tj_resolve_from(Parser *p, Operation *op, uint32_t first, TypeRef type);
/* `T, U`: one for each operand from `first` on. */
bool tj_parse_operand_types(Parser *p, Operation *op, uint32_t first);
/* `(T, U) -> results`, for the operands from `first` on. */
bool tj_parse_function_type(Parser *p, Operation *op, uint32_t first);

/* Ends a group of operands, as `operandSegmentSizes` does in the generic form. */
static inline bool tj_end_segment(Parser *p, Operation *op)
{
    return TJ_PUSH(p->l->scratch, op->segments, op->operands.count);
}

/* `^name` or `^name(%a : T)`, whose arguments join the operands. */
bool tj_parse_successor(Parser *p, Operation *op);

/* `%name`, or with `is_typed` `%name: T`, for the next region; then an optional location. */
bool tj_parse_region_arg(Parser *p, Operation *op, bool is_typed);
/* The region whose `{` is at `at`, with no arguments named before it. */
static inline Region tj_text_region(Parser *p, const char *at)
{
    return (Region){
        .read = p->read_region, .source = p, .at = at, .is_empty = *tj_skip_space(at + 1) == '}'};
}

/* Notes `{...}` and the arguments declared since the last region, and skips it. */
bool tj_parse_region(Parser *p, Operation *op);
/* The same for a region that ends the op, without the cost of skipping it. */
bool tj_parse_last_region(Parser *p, Operation *op);

/* `@name`, as the attribute `name`. */
bool tj_parse_symbol_attr(Parser *p, Operation *op, const char *name);
bool tj_skip_location(Parser *p); /* optional `loc(...)` */

/* Any of `overflow<..>`, `fastmath<..>`, `exact`, `nneg`, `disjoint` and a rounding mode, as the
 * attributes overflowFlags, fastmath, isExact, nonNeg, isDisjoint and roundingmode; then an
 * optional dictionary. */
bool tj_parse_modifiers(Parser *p, Operation *op);

/* Whole syntaxes, for OpDef.parse. Each takes modifiers both before and after the operands. */
bool tj_parse_same_type(Parser *p, Operation *op);      /* %a, %b : T       all are T, result too */
bool tj_parse_cast(Parser *p, Operation *op);           /* %a : T to U */
bool tj_parse_functional(Parser *p, Operation *op);     /* (%a, %b) : (T, U) -> V   () optional */
bool tj_parse_typed_operands(Parser *p, Operation *op); /* %a, %b : T, U    or nothing */
bool tj_parse_result_only(Parser *p, Operation *op);    /* : T */

/* `slt, %a, %b : T` and `"slt" %a, %b : T`. */
bool tj_parse_compare(Parser *p, Operation *op);
/* `%a, %b attr-dict : T, U SEPARATOR result`, where the separator is a word or an arrow. */
bool tj_parse_conversion(Parser *p, Operation *op, const char *separator);

/* A MixedList. `opener` is `[` or `(`. */
bool tj_parse_mixed_list(Parser *p, Operation *op, char opener);
/* `: memref<...>`, the ranked type of operand `index`. */
TypeRef tj_parse_memref_type(Parser *p, Operation *op, uint32_t index);
/* `, read, locality<3>, data attr-dict : type`, for operand 0. */
bool tj_parse_prefetch_hints(Parser *p, Operation *op);

/* affine.c */
/* Appends an expression over `%values` and `symbol(%values)`, which become operands. */
bool tj_parse_affine_expr(Parser *p, Operation *op);
/* `a, b` and the closer; the opener has been taken. */
bool tj_parse_affine_exprs(Parser *p, Operation *op, char closer, AffineCode joiner);

/* flow.c */
bool tj_parse_br(Parser *p, Operation *op);
bool tj_parse_cond_br(Parser *p, Operation *op);
bool tj_parse_switch(Parser *p, Operation *op);
bool tj_parse_arrow_types(Parser *p, Operation *op); /* optional `-> types` */
bool tj_parse_assignments(Parser *p, Operation *op); /* `(%argument = %operand, ...)` */
/* Optional `iter_args(...) -> types`. */
bool tj_parse_iter_args(Parser *p, Operation *op);
/* Gives the operands from `first` on the result types. */
bool tj_resolve_to_results(Parser *p, Operation *op, uint32_t first);
/* `(-> types)? region (else region)? attr-dict` */
bool tj_parse_choice(Parser *p, Operation *op);
bool tj_parse_positions(Parser *p, Operation *op); /* `(%i, %j)`, of a parallel loop */

/* function.c */
/* `@name(%a: T {attrs}, ...) -> (U {attrs})`, with or without argument names. Sets the attribute
 * sym_name, op->type, op->passing and the region's arguments. With `is_llvm` it takes `...` and
 * makes an `!llvm.func`. What follows, such as attributes and the body, is the caller's. */
bool tj_parse_signature(Parser *p, Operation *op, bool is_llvm);
/* `(T {attrs}, U) -> (V {attrs})`, for the operands from `first` on. Sets op->passing. */
bool tj_parse_call_type(Parser *p, Operation *op, uint32_t first);

#endif
