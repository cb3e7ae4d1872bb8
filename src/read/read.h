/* Reads MLIR text into a module, in one pass. This is all that the rest of the library needs. */
#ifndef TJ_READ_READ_H
#define TJ_READ_READ_H

#include "ir/module.h"
#include "read/type.h"
#include "store/store.h"

enum { TEXT_PADDING = 64 };

typedef struct Foreign Foreign;

/* An index of the dialects' tables by name, filled in as names are met. It says nothing about any
 * one text, so it may serve one after another. All zero is empty. */
enum { NUM_KNOWN_OPS = 128 };

typedef struct KnownOp {
    uint64_t first, second; /* the name's first sixteen characters */
    size_t length;
    const struct OpDef *def;
} KnownOp;

typedef struct KnownOps {
    KnownOp at[NUM_KNOWN_OPS];
} KnownOps;

typedef struct ReadOptions {
    const char *text;
    size_t length;
    bool is_padded;      /* TEXT_PADDING zero bytes follow the text; otherwise it is copied */
    bool has_fma;        /* the CPU that the code is for fuses multiply and add */
    bool needs_module;   /* the text must be one module op, with none implied around it */
    bool is_strict;      /* the text must be lowered, and in today's syntax */
    bool is_verified;    /* by MLIR, which printed it */
    Foreign *foreign;    /* for tj_read_foreign; may be NULL */
    KnownOps *known_ops; /* may be NULL */
} ReadOptions;

typedef struct ReadResult {
    uint32_t num_ops;
    /* The error is that the text cannot be taken op by op: real MLIR must rewrite it first. */
    bool needs_rewrite;
    bool is_final; /* the error is one that no rewriting would mend */
    /* By SymbolId: a function's TYPE_FUNCTION, else NULL. Later symbols have no entry. */
    TypeRef *symbol_types;
    uint32_t num_symbol_types;
    uint64_t expansion, data_bytes, largest_data_bytes; /* see limits.h */
} ReadResult;

/* `module` is fresh from tj_store_new_module. The result and its types live in the module's arena,
 * and nothing refers to `scratch` or the text afterwards. An error is in the module's Diag. */
bool tj_read(Module *module, Arena *scratch, const ReadOptions *options, ReadResult *result);

/* The defined function of this name: the outermost module's, or else the first in a nested one.
 * 0 if there is none. */
SymbolId tj_read_find_function(const Module *module, const char *name, size_t length);

#endif
