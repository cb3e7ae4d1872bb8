/* Functions, calls and returns, passed as LLVM passes them: aggregates and memrefs part by part,
 * and results that do not fit in registers through a hidden address. */
#ifndef TJ_LOWER_CALL_H
#define TJ_LOWER_CALL_H

#include "mlir/lowerer.h"

/* From the rest of a walk of a parameter's dictionary. */
bool tj_decode_passing(Lowerer *l, AttrWalk *walk, Passing *passing);

/* Declares the function of an op in either form, and adds `flags` (SYMBOL_PRIVATE...) to it. */
SymbolId tj_declare_function(Lowerer *l, Operation *op, unsigned flags);
/* Notes how a generic one passes its arguments, for calls that come before it. */
bool tj_announce_function(Lowerer *l, Operation *op);
/* Reads region 0 as its body, if there is one and it is not empty. */
bool tj_define_function(Lowerer *l, Operation *op, SymbolId symbol);
bool tj_lower_return(Lowerer *l, Operation *op); /* for a TRAIT_ENDS_BLOCK row */

typedef struct Call {
    SymbolId symbol; /* from tj_use_symbol(r, name, NULL); its type is checked here */
    Value address;   /* when `symbol` is 0 */
    TypedValues args;
    TypeRef variadic; /* the callee's type if that is variadic, else NULL */
    Manner manner;    /* its effects are found here */
} Call;

/* Calls, and gives the op its results. Result types come from the op, and parameter attributes
 * from the op (op->passing or arg_attrs) and the callee's declaration. */
bool tj_lower_call(Lowerer *l, Operation *op, Call *call);

/* Calls a C function by tj_runtime_symbol, such as malloc. `result` may be TY_VOID. */
Value tj_call_runtime(Lowerer *l, const char *name, Type result, const Value *args, uint32_t count);

#endif
