/* Symbols as the program names them: scoped by module, and usable before their definition. */
#ifndef TJ_MLIR_SYMBOL_H
#define TJ_MLIR_SYMBOL_H

#include "mlir/lowerer.h"

/* SymbolInfo.uses. The first two are of those in text that is checked. */
enum { USED_IN_LLVM = 1, USED_OUTSIDE_LLVM = 2, USED_IN_FIRST_SPACE = 4, USED_AS_VALUE = 8 };

/* What the reader knows of a symbol, beyond Module.symbols. */
typedef struct SymbolInfo {
    TypeRef type;           /* from its declaration; before that, what the first use expects */
    const Passing *passing; /* of a function: each parameter's, then each result's; NULL if plain */
    void *data;             /* for the dialect that declares it */
    uint32_t scope;
    uint64_t early_passing; /* a hash of how calls before its declaration passed arguments */
    uint32_t first_use;     /* its offset in the text */
    SymbolId inner;         /* of a function with tensors; see lower/tensor/boundary.c */
    uint32_t address_space; /* of a global */
    uint8_t uses;
    uint8_t convention; /* of a function */
    bool is_declared, is_used, has_body;
    bool is_llvm;         /* that dialect declares it */
    bool is_hosts;        /* a call of the builder declares it, for any dialect */
    bool is_called_early; /* before its declaration */
    bool is_callback;     /* a binding supplies it */
    bool returns_twice;
} SymbolInfo;

/* These take `@name`, `@"name"` or `"name"`, and return 0 after an error. */

/* A use. It is an error, at the module's end, if nothing declares it. If `type` is not NULL, the
 * declaration must have that type. */
SymbolId tj_use_symbol(Lowerer *l, Attr name, TypeRef type);
/* A declaration or definition; a second is an error. The caller fills in Module.symbols. */
SymbolId tj_declare_symbol(Lowerer *l, Attr name, TypeRef type);

/* Valid until the next symbol is added. `symbol` is from one of the above, or 0. */
SymbolInfo *tj_symbol_info(Lowerer *l, SymbolId symbol);

/* The address of a function that a lowering calls, such as "malloc": the program's own if it has
 * one of that name, else the C library's or the runner's. */
Value tj_runtime_symbol(Lowerer *l, const char *name);

/* The defined function of this name: the outermost module's, or else the first in a nested one. 0
 * if there is none. */
SymbolId tj_find_function(const Module *module, const char *name, size_t length);

bool tj_symbols_init(Lowerer *l, Hindsight *hindsight);
Hindsight *tj_hindsight(Lowerer *l);
/* Returns the outer scope, for tj_leave_module. */
uint32_t tj_enter_module(Lowerer *l);
void tj_leave_module(Lowerer *l, uint32_t outer);
uint32_t tj_symbol_scope(const Lowerer *l);
bool tj_has_nested_modules(const Lowerer *l);
/* Finds or adds it in the current module. */
SymbolId tj_symbol_named(Lowerer *l, Text name, uint32_t source);
uint32_t tj_num_symbol_infos(const Lowerer *l); /* later symbols have none yet */
/* Checks that the symbol has this type, now or when it is declared. */
bool tj_expect_symbol_type(Lowerer *l, SymbolId symbol, TypeRef type);

/* linkage.c */
bool tj_link_modules(Lowerer *l);

#endif
