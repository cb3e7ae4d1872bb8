/* mlir-tjit: a template JIT compiler for MLIR.
 *
 * A context compiles modules, one call at a time; any number of contexts may work at once. Compiled
 * code may run on any thread. The library never aborts, exits or prints.
 *
 * Option structs begin with their size and grow only at the end. Zero means the default, and a
 * non-zero field or flag that this library does not know is refused. Their strings and arrays are
 * borrowed for the call. Structs that the library lends by address may also grow at the end. */
#ifndef TJIT_H
#define TJIT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TJIT_API __attribute__((visibility("default")))

typedef enum tjit_status {
    TJIT_OK = 0,
    TJIT_ERR_INPUT,       /* the program is not valid MLIR */
    TJIT_ERR_UNSUPPORTED, /* valid, but it cannot be compiled */
    TJIT_ERR_SYMBOL,      /* a name does not resolve */
    TJIT_ERR_GENERATOR,   /* a template is missing and the generator did not supply it */
    TJIT_ERR_STORE,       /* a template file is damaged or cannot be used */
    TJIT_ERR_RANGE,       /* a limit was passed */
    TJIT_ERR_MEMORY,
    TJIT_ERR_SYSTEM,   /* the operating system refused a request */
    TJIT_ERR_ARGUMENT, /* the caller broke a rule of this header */
    TJIT_ERR_INTERNAL  /* a bug in this library */
} tjit_status;

typedef struct tjit_context tjit_context;
typedef struct tjit_module tjit_module;

/* Constant strings, such as "0.1.0" and "x86_64". Any thread may ask. */
TJIT_API const char *tjit_version(void);
TJIT_API const char *tjit_host_target(void);

/* ---- Diagnostics ---- */

typedef enum tjit_severity {
    TJIT_SEVERITY_ERROR,
    TJIT_SEVERITY_WARNING,
    TJIT_SEVERITY_PROGRESS /* what a slow generator is doing; an empty message when it is done */
} tjit_severity;

typedef struct tjit_place {
    uint32_t line, column;   /* from 1, the column in bytes; both 0 for no place */
    uint32_t excerpt_column; /* where the column lies in the excerpt, from 1 */
    char excerpt[164];       /* the line, or the part of a long one around the column */
} tjit_place;

typedef struct tjit_diagnostic {
    tjit_severity severity;
    tjit_status status;
    const char *message;
    const char *file; /* tjit_compile_options.name; never NULL */
    tjit_place place;
} tjit_diagnostic;

/* The place of a byte of `text`, or no place if `offset` is past its end. Any thread may ask. */
TJIT_API tjit_place tjit_locate(const char *text, size_t length, size_t offset);

/* ---- Contexts ---- */

enum {
    /* An op that no store has may start mlir-tjit-gen, which makes its template and keeps it. */
    TJIT_CONTEXT_ALLOW_GENERATOR = 1
};

typedef struct tjit_context_options {
    size_t size; /* sizeof(tjit_context_options), as the caller compiled it */
    uint64_t flags;
    const char *target;    /* "x86_64" or "aarch64"; NULL: the host's */
    const char *cpu;       /* "x86-64", "x86-64-v3" or "generic"; NULL: the best that runs here */
    const char *store;     /* folder of generated templates; NULL: $TJIT_STORE, or else by XDG */
    const char *generator; /* NULL: $TJIT_GENERATOR, or else the one installed with the library */
    const char *const *packs; /* files made by `mlir-tjit-gen --pack` */
    size_t num_packs;
    const char *const *extensions; /* generator flags, such as "--load-dialect-plugin=FILE" */
    size_t num_extensions;
    /* Callbacks run on the calling thread and must not use the context. Either may be NULL.
     * `report` hears every diagnostic, which lasts for the call. `resolve` returns the address of a
     * symbol that a module needs, or NULL to let the search go on. */
    void (*report)(void *user, const tjit_diagnostic *diagnostic);
    void *(*resolve)(void *user, const char *name);
    void *user;
} tjit_context_options;

/* `options` may be NULL. On failure *out is NULL, and only `report` hears why.
 * Ownership: release *out with tjit_context_free(). */
TJIT_API tjit_status tjit_context_create(const tjit_context_options *options, tjit_context **out);

/* Runs the destroy hooks of loaded libraries. Modules outlive their context. NULL is fine. */
TJIT_API void tjit_context_free(tjit_context *context);

/* Why the context's latest call failed; its status is TJIT_OK if that did not. A context stays
 * usable after an error.
 * Ownership: the context's, until its next call. */
TJIT_API const tjit_diagnostic *tjit_context_error(const tjit_context *context);

/* A module's external symbols are sought in this order: those defined here, the `resolve` callback,
 * loaded libraries, the built-in support functions, and the process, with the C library and libm.
 * Both calls affect later modules only. A library's __mlir_execution_engine_init hook runs at once,
 * and the library is never unloaded. */
TJIT_API tjit_status tjit_context_define(tjit_context *context, const char *name, void *address);
TJIT_API tjit_status tjit_context_load_library(tjit_context *context, const char *path);

/* ---- Compiling ---- */

typedef enum tjit_level { TJIT_LEVEL_DEFAULT, TJIT_O0, TJIT_O1, TJIT_O2, TJIT_O3 } tjit_level;

enum {
    TJIT_TEXT_PADDING = 64,

    /* TJIT_TEXT_PADDING zero bytes follow the text, which saves copying it. */
    TJIT_COMPILE_PADDED = 1,
    /* The code will not run: it may be another target's, and its symbols need not resolve. */
    TJIT_COMPILE_ONLY = 2,
    /* As mlir-runner's --no-implicit-module: the text must be one module. */
    TJIT_COMPILE_EXPLICIT_MODULE = 4
};

typedef enum tjit_dump {
    TJIT_DUMP_IR = 1,    /* text: each function as read, and after each pass that changes it */
    TJIT_DUMP_ASM = 2,   /* text: instructions under their ops; the generator disassembles */
    TJIT_DUMP_OBJECT = 4 /* a relocatable ELF file */
} tjit_dump;

typedef struct tjit_compile_options {
    size_t size; /* sizeof(tjit_compile_options), as the caller compiled it */
    uint64_t flags;
    const char *name;  /* of the text, for diagnostics */
    const char *entry; /* a function that must be defined, and can be looked up even if private */
    tjit_level level;  /* the default is TJIT_O1 */
    uint32_t dumps;    /* tjit_dump bits; each kind reaches `dump` in pieces, in order */
    void (*dump)(void *user, tjit_dump kind, const void *bytes, size_t size_bytes);
    void *user;
    /* For measurement: passes and stitcher features to switch off, by name, between commas. */
    const char *disable;
} tjit_compile_options;

/* Compiles `length` bytes of MLIR, and runs none of it. `options` may be NULL. On failure *out is
 * NULL.
 * Ownership: `text` is borrowed for the call; release *out with tjit_module_free(). */
TJIT_API tjit_status tjit_compile(tjit_context *context, const char *text, size_t length,
                                  const tjit_compile_options *options, tjit_module **out);

/* ---- Modules ----
 * Calls that take a const module may be made from several threads at once. */

/* Each runs the module's global constructors or destructors, the first time that it is called.
 * Destructors run only after constructors. */
TJIT_API void tjit_module_initialize(tjit_module *module);
TJIT_API void tjit_module_finalize(tjit_module *module);

/* Finalizes the module and releases its code, which no thread may still be running. Any thread may
 * call it. NULL is fine. */
TJIT_API void tjit_module_free(tjit_module *module);

/* The address of a public function or global, or NULL. Functions follow the C calling convention,
 * with arguments as MLIR's lowering to LLVM passes them. */
TJIT_API void *tjit_module_lookup(const tjit_module *module, const char *name);

/* TJIT_TYPE_I64 is also `index`. An i1 lies in a byte. */
typedef enum tjit_type {
    TJIT_TYPE_OTHER,
    TJIT_TYPE_I1,
    TJIT_TYPE_I8,
    TJIT_TYPE_I16,
    TJIT_TYPE_I32,
    TJIT_TYPE_I64,
    TJIT_TYPE_F32,
    TJIT_TYPE_F64,
    TJIT_TYPE_POINTER
} tjit_type;

typedef struct tjit_function {
    const uint8_t *params, *results; /* each a tjit_type */
    uint32_t num_params, num_results;
    size_t offset; /* of its definition in the text; past its end if that is not known */
} tjit_function;

/* NULL unless `name` is a function that tjit_module_lookup() finds.
 * Ownership: the module's. */
TJIT_API const tjit_function *tjit_module_function(const tjit_module *module, const char *name);

/* Takes the address of each argument and then, if there are results, of a C struct of them. */
typedef void (*tjit_packed_function)(void **arguments);

/* Compiles a caller for a function with no TJIT_TYPE_OTHER, as mlir::ExecutionEngine's
 * lookupPacked gives one. Any context for the host will do.
 * Ownership: *out lasts as long as the module. */
TJIT_API tjit_status tjit_module_lookup_packed(tjit_module *module, tjit_context *context,
                                               const char *name, tjit_packed_function *out);

typedef struct tjit_stats {
    uint64_t ops;
    uint64_t read_ns;    /* text to IR, with any generation */
    uint64_t compile_ns; /* IR to callable code: passes, stitching, linking and mapping */
    uint64_t code_bytes;
    uint64_t misses;    /* answers that had to come from the generator */
    uint64_t rewritten; /* 1 if real MLIR had to rewrite the whole module first */
} tjit_stats;

/* Ownership: the module's. */
TJIT_API const tjit_stats *tjit_module_stats(const tjit_module *module);

#ifdef __cplusplus
}
#endif

#endif
