/* What functions share: symbols, signatures and the templates that ops name.
 * Everything here lives in the module's arena. */
#ifndef TJ_IR_MODULE_H
#define TJ_IR_MODULE_H

#include "base/bytes.h"
#include "ir/ir.h"
#include "ir/signature.h"
#include "template/pack.h"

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
    SYMBOL_PRIVATE = 1,  /* internal linkage: local in an object file */
    SYMBOL_OPTIONAL = 2, /* an external that may be absent, and is then null */
    SYMBOL_READ_ONLY = 4,
    SYMBOL_NO_INLINE = 8,
    SYMBOL_ALWAYS_INLINE = 16,
    SYMBOL_COLD = 32,
    SYMBOL_KEEP = 64,  /* the caller may look it up, so it stays even if private and unused */
    SYMBOL_WEAK = 128, /* a definition that gives way to another of the same name */
    SYMBOL_EQUIVALENT =
        256,             /* with that: any other means the same, so passes may rely on this one */
    SYMBOL_HIDDEN = 512, /* not exported from a shared library */
    SYMBOL_THREAD_LOCAL = 1024, /* its data is what each thread's copy starts as */
    SYMBOL_BORROWED = 2048,     /* a weak copy of what a library defines */
    SYMBOL_COMMON = 4096,       /* weak zeros, of which the largest counts */
    SYMBOL_PROTECTED = 8192,    /* a shared library keeps to its own */
    SYMBOL_STAND_IN =
        16384, /* an alias for another module's symbol, whatever that turns out to be */
    SYMBOL_SECTION_END = 32768, /* `__start_NAME` or `__stop_NAME` */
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
    /* `bytes` outlive the module, so loaded code uses them there, at any distance. They may then
     * be less aligned than `align_bytes`, though never less than the program has asked. */
    bool is_apart;
} Data;

typedef struct Symbol {
    const char *name; /* NUL-terminated; empty when anonymous */
    uint32_t name_length;
    uint16_t flags;
    uint8_t kind; /* SymbolKind */
    uint8_t mode;
    uint8_t align_log2;   /* of a function */
    bool is_kernel;       /* a function that stands for each op that calls it */
    bool is_tiled;        /* a function whose loops are as they should be, so passes only tidy it */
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

static inline bool tj_symbol_is_apart(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_DATA && symbol->data->is_apart;
}

/* Whether what the module holds for the symbol is what it will mean. */
static inline bool tj_symbol_is_settled(const Symbol *symbol)
{
    return (symbol->flags & (SYMBOL_WEAK | SYMBOL_EQUIVALENT)) != SYMBOL_WEAK;
}

typedef uint32_t PadId; /* index into Exceptions.pads; 0 is none */

/* Which exceptions stop at an invoke. Its clauses are tried in order. A positive one counts from 1
 * in Exceptions.types, a negative one from -1 in Exceptions.filters, and 0 is a clean-up. */
typedef struct LandingPad {
    SymbolId personality; /* data that holds the address of the function that reads the clauses */
    uint32_t num_clauses;
    const int32_t *clauses;
} LandingPad;

typedef struct Exceptions {
    TJ_ARRAY(LandingPad) pads;
    TJ_ARRAY(SymbolId) types; /* 0 stands for any */
    Bytes filters;            /* lists of types, each in LEB128 and ended by 0 */
} Exceptions;

/* A function gets its thread's copy of `variable` by calling `accessor` with the address of the
 * variable's descriptor. Those are in Module.thread_descriptors, in the same order. */
typedef struct ThreadLocalUse {
    SymbolId variable, accessor;
} ThreadLocalUse;

/* The external whose address tells the C library which module an exit handler belongs to. */
#define MODULE_HANDLE "__dso_handle"

/* A function to call at the start or the end. A linker sorts those of all objects by priority. */
enum { PRIORITY_INITIALIZER = -2, PRIORITY_BEFORE_ALL = -1, DEFAULT_PRIORITY = 65535 };
typedef struct StartupCall {
    SymbolId function;
    int32_t priority;
} StartupCall;

/* A template that an op names, and what the module keeps for it. */
typedef struct TemplateUse {
    const Template *template;
    const char *key;
    SymbolId kernel;       /* for a kernel */
    SignatureId signature; /* for a kernel */
    SymbolId data;         /* its read-only data, once some code needs that */
    uint32_t form;         /* the stitcher's name for it, once it has one */
    uint8_t simd_op, lane; /* what it does, if src/simd asked for it */
} TemplateUse;

typedef struct IdTable {
    uint32_t *ids;
    uint32_t capacity; /* a power of two, or 0 */
} IdTable;

typedef struct Module Module;

/* All that the IR needs of the machine that it is built for. */
typedef struct Platform {
    const char *name;
    const Pack *library;   /* the built-in templates */
    unsigned features;     /* FEATURE_ bits that code may use without being asked to */
    unsigned vector_bytes; /* of its widest vector */
    /* Gives each value its register or its offset on the stack. False after an error. */
    bool (*place)(Module *module, Signature *signature);
} Platform;

struct Module {
    Arena *arena;
    Diag *diag;
    Platform platform;
    /* For the phases around the IR, which itself never looks inside them. */
    const struct Target *target;
    const struct Cpu *cpu;
    struct Store *store;
    unsigned features; /* the FEATURE_ bits that its code needs */
    TJ_ARRAY(Symbol) symbols;
    TJ_ARRAY(Signature) signatures;
    TJ_ARRAY(TemplateUse) templates;                 /* entry 0 is unused */
    TJ_ARRAY(StartupCall) constructors, destructors; /* each in the order to call them */
    uint32_t num_initializers; /* the first constructors, which only complete the module's data */
    Exceptions exceptions;
    TJ_ARRAY(ThreadLocalUse) thread_locals;
    SymbolId thread_descriptors;
    TJ_ARRAY(SymbolId) sections; /* each holds the globals of the section that it is named after */
    bool has_vectors;            /* some function may have ops from src/simd */
    bool has_own_library;        /* `malloc`, `memcpy` and their like may not be the C library's */
    IdTable symbols_by_name, templates_by_address;
};

/* Makes it empty, keeping only its arena and what it is built for. */
bool tj_module_reset(Module *module);

/* Functions that return an id return 0 after an error; entry 0 is always safe to read. */
SymbolId tj_module_find_symbol(const Module *module, const char *name, size_t length);
/* Finds the symbol, or adds it as an external. */
SymbolId tj_module_symbol(Module *module, const char *name, size_t length, uint32_t source);
/* Adds an external that no look-up by name finds; the name is for people and the linker. */
SymbolId tj_module_add_symbol(Module *module, const char *name, size_t length, uint32_t source);
/* Private read-only data that is all zero but for these addresses, which are copied. */
SymbolId tj_module_add_addresses(Module *module, size_t size_bytes, const DataAddress *addresses,
                                 uint32_t count);
/* Follows all aliases, adding their offsets to `offset`. 0 if they lead in a circle. */
SymbolId tj_module_aliasee(const Module *module, SymbolId symbol, int64_t *offset);
/* The same, as far as no other definition can make a difference. */
SymbolId tj_module_final_symbol(const Module *module, SymbolId symbol, int32_t *offset);
/* Anonymous read-only data. Only the second copies the bytes. */
SymbolId tj_module_add_data(Module *module, Data contents);
SymbolId tj_module_add_constant(Module *module, const void *bytes, size_t size_bytes,
                                uint32_t align_bytes);

/* Copies the signature and places its values by its convention. The results must fit
 * in registers (Target.results_fit): larger ones go through an ABI_RESULT_ADDRESS parameter. */
SignatureId tj_module_add_signature(Module *module, const Signature *signature);

/* The template's index in Module.templates. `key` is copied. */
uint32_t tj_module_use_template(Module *module, const Template *template, const char *key,
                                size_t key_length);

#endif
