/* Functions, calls and returns, passed as LLVM passes them: aggregates and memrefs part by part,
 * and results that do not fit in registers through a hidden address. */
#ifndef TJ_READ_CALL_H
#define TJ_READ_CALL_H

#include "read/reader.h"

/* `@name(%a: T {attrs}, ...) -> (U {attrs})`, with or without argument names. Sets the attribute
 * sym_name, op->type, op->passing and the region's arguments. With `is_llvm` it takes `...` and
 * makes an `!llvm.func`. What follows, such as attributes and the body, is the caller's. */
bool tj_parse_signature(Reader *r, Operation *op, bool is_llvm);

/* Declares the function of an op in either form, and adds `flags` (SYMBOL_PRIVATE...) to it. */
SymbolId tj_declare_function(Reader *r, Operation *op, unsigned flags);
/* Reads region 0 as its body, if there is one and it is not empty. */
bool tj_define_function(Reader *r, Operation *op, SymbolId symbol);
bool tj_lower_return(Reader *r, Operation *op); /* for an OP_ENDS_BLOCK row */

/* `(T {attrs}, U) -> (V {attrs})`, for the operands from `first` on. Sets op->passing. */
bool tj_parse_call_type(Reader *r, Operation *op, uint32_t first);

typedef struct Call {
    SymbolId symbol; /* from tj_use_symbol(r, name, NULL); its type is checked here */
    Value address;   /* when `symbol` is 0 */
    Vals args;
    TypeRef variadic; /* the callee's type if that is variadic, else NULL */
    Manner manner;    /* its effects are found here */
} Call;

/* Calls, and gives the op its results. Result types come from the op, and parameter attributes
 * from the op (op->passing or arg_attrs) and the callee's declaration. */
bool tj_lower_call(Reader *r, Operation *op, Call *call);

/* Calls a C function by tj_runtime_symbol, such as malloc. `result` may be TY_VOID. */
Value tj_call_runtime(Reader *r, const char *name, Type result, const Value *args, uint32_t count);

#endif
