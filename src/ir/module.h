/* What functions share: symbols, signatures and the templates that ops name.
 * Everything here lives in the module's arena. */
#ifndef TJ_IR_MODULE_H
#define TJ_IR_MODULE_H

#include "base/arena.h"
#include "ir/ir.h"
#include "store/store.h"
#include "target/target.h"

typedef uint32_t SymbolId;    /* index into Module.symbols; 0 is none */
typedef uint32_t SignatureId; /* index into Module.signatures; 0 is none */

typedef enum SymbolKind {
    SYMBOL_EXTERNAL, /* not defined here: the linker finds it, if anything uses it */
    SYMBOL_FUNCTION,
    SYMBOL_DATA,
    SYMBOL_KERNEL, /* a kernel template, which the stitcher copies once */
    SYMBOL_ALIAS,
} SymbolKind;

enum {
    SYMBOL_PRIVATE = 1, /* internal linkage: local in an object file */
    SYMBOL_WEAK = 2,    /* an external that may be absent, and is then null */
    SYMBOL_READ_ONLY = 4,
    SYMBOL_NO_INLINE = 8,
    SYMBOL_ALWAYS_INLINE = 16,
    SYMBOL_COLD = 32,
    SYMBOL_KEEP = 64, /* the caller may look it up, so it stays even if private and unused */
};

/* Symbol.mode: how a function stands to streaming mode and ZA state. */
enum {
    MODE_STREAMING = 1,         /* it is called in streaming mode */
    MODE_COMPATIBLE = 2,        /* it is called in either mode, and stays in it */
    MODE_LOCALLY_STREAMING = 4, /* it enters streaming mode itself */
    MODE_SHARES_ZA = 8,
    MODE_NEW_ZA = 16,
    MODE_SCALABLE = 32, /* its body depends on the vector length */
};

/* Eight bytes of a data symbol that hold an address. */
typedef struct DataAddress {
    uint64_t offset;
    SymbolId symbol;
    int64_t addend;
} DataAddress;

typedef struct Data {
    const uint8_t *bytes; /* NULL when all are zero */
    uint64_t size_bytes;
    uint32_t align_bytes;
    uint32_t num_addresses;
    const DataAddress *addresses;
} Data;

typedef struct Symbol {
    const char *name; /* NUL-terminated; empty when anonymous */
    uint32_t name_length;
    uint8_t kind; /* SymbolKind */
    uint8_t flags;
    uint8_t mode;
    uint32_t source;      /* its definition, or else its first mention */
    uint32_t code_offset; /* of a function or kernel; set by the stitcher */
    uint32_t code_bytes;  /* 0 if it was left out */
    union {
        Function *function; /* NULL once a pass has dropped it */
        Data *data;
        const Template *kernel;
        struct {
            SymbolId symbol;
            int32_t offset;
        } alias;
    };
} Symbol;

/* A template that an op names, and what the module keeps for it. */
typedef struct TemplateUse {
    const Template *template;
    const char *key;
    SymbolId kernel;       /* for a kernel */
    SignatureId signature; /* for a kernel */
    SymbolId data;         /* its read-only data, once some code needs that */
} TemplateUse;

typedef struct IdTable {
    uint32_t *ids;
    uint32_t capacity; /* a power of two, or 0 */
} IdTable;

typedef struct Module {
    Arena *arena;
    Diag *diag;
    const Target *target;
    Store *store;
    unsigned features; /* the FEATURE_ bits that its code needs */
    TJ_ARRAY(Symbol) symbols;
    TJ_ARRAY(Signature) signatures;
    TJ_ARRAY(TemplateUse) templates;              /* entry 0 is unused */
    TJ_ARRAY(SymbolId) constructors, destructors; /* each in the order to call them */
    IdTable symbols_by_name, templates_by_address;
} Module;

/* Functions that return an id return 0 after an error; entry 0 is always safe to read. */
bool tj_module_init(Module *module, Arena *arena, const Target *target, Store *store);

SymbolId tj_module_find_symbol(const Module *module, const char *name, size_t length);
/* Finds the symbol, or adds it as an external. */
SymbolId tj_module_symbol(Module *module, const char *name, size_t length, uint32_t source);
/* Adds an external that no look-up by name finds; the name is for people and the linker. */
SymbolId tj_module_add_symbol(Module *module, const char *name, size_t length, uint32_t source);
/* Anonymous read-only data. `bytes` is copied. */
SymbolId tj_module_add_constant(Module *module, const void *bytes, size_t size_bytes,
                                uint32_t align_bytes);

/* Copies the signature and places its values by the target's C convention. The results must fit
 * in registers (Target.results_fit): larger ones go through an ABI_RESULT_ADDRESS parameter. */
SignatureId tj_module_add_signature(Module *module, const Signature *signature);

/* The template's index in Module.templates. `key` is copied. */
uint32_t tj_module_use_template(Module *module, const Template *template, const char *key,
                                size_t key_length);

#endif
