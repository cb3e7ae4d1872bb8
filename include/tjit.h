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

/* Of this header; tjit_version() gives the library's. As one number, 1.2.3 is 10203. */
#define TJIT_VERSION_MAJOR 0
#define TJIT_VERSION_MINOR 1
#define TJIT_VERSION_PATCH 0
#define TJIT_VERSION_NUMBER                                                                        \
    (TJIT_VERSION_MAJOR * 10000 + TJIT_VERSION_MINOR * 100 + TJIT_VERSION_PATCH)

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

/* Where an op came from in its author's own source: the first position in its `loc(...)`, or what
 * tjit_build_location() gave. */
typedef struct tjit_location {
    const char *file; /* NULL for no location */
    uint32_t line, column;
} tjit_location;

/* Bytecode and built modules have no text. For them `file` and `place` repeat the location, and
 * `excerpt_column` is 0. */
typedef struct tjit_diagnostic {
    tjit_severity severity;
    tjit_status status;
    const char *message;
    const char *file; /* tjit_compile_options.name; never NULL */
    tjit_place place;
    tjit_location location;
} tjit_diagnostic;

/* The place of a byte of `text`, or no place if `offset` is past its end. Any thread may ask. */
TJIT_API tjit_place tjit_locate(const char *text, size_t length, size_t offset);

/* ---- Contexts ---- */

enum {
    /* An op that no store has may start mlir-tjit-gen, which makes its template and keeps it. */
    TJIT_CONTEXT_ALLOW_GENERATOR = 1,
    /* Nothing will be thrown through compiled code. In a process that has libgcc_s, this spares
     * each module its unwind table and a turn at that library's lock. */
    TJIT_CONTEXT_NO_UNWIND_TABLES = 2,
    /* Messages name the flags of the mlir-tjit command, and not this header's options. */
    TJIT_CONTEXT_NAME_FLAGS = 4,
    /* Compiled code checks each access and view of a memref or tensor. One that is out of bounds
     * prints its place and index on standard error, and ends the process with status 1. */
    TJIT_CONTEXT_CHECK_BOUNDS = 8,
    /* A `dense_resource` that has no data, such as `__elided__`, gets values from `elided_seed`. */
    TJIT_CONTEXT_FILL_ELIDED = 16
};

enum { TJIT_ALL_THREADS = -1 }; /* one for each CPU that the process may use */

typedef struct tjit_context_options {
    size_t size; /* sizeof(tjit_context_options), as the caller compiled it */
    uint64_t flags;
    const char *target;    /* "x86_64", "aarch64" or "riscv64"; NULL: the host's */
    const char *cpu;       /* as --cpu: "x86-64-v3", "generic+sve"; NULL: the best here */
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
    /* Both or neither. They replace malloc and free for the compiler's working memory, which comes
     * in pieces of 16 KB and more, aligned to 8, and is all released with the context and its
     * builders. NULL from `allocate` is TJIT_ERR_MEMORY, so it can keep a limit. */
    void *(*allocate)(void *user, size_t size_bytes);
    void (*release)(void *user, void *memory, size_t size_bytes);
    size_t code_limit_bytes; /* a module with more machine code is TJIT_ERR_RANGE */
    uint64_t elided_seed;
    /* How many threads, with the caller, may share a large kernel or a parallel loop: at most 1024,
     * or TJIT_ALL_THREADS. 0: $TJIT_THREADS, or else 1, with which they start no thread. */
    int64_t threads;
} tjit_context_options;

/* `options` may be NULL. On failure *out is NULL, and only `report` hears why.
 * Ownership: release *out with tjit_context_free(). */
TJIT_API tjit_status tjit_context_create(const tjit_context_options *options, tjit_context **out);

/* Runs the destroy hooks of loaded libraries. Modules outlive their context. NULL is fine. */
TJIT_API void tjit_context_free(tjit_context *context);

/* The CPU level that the context compiles for, as `cpu` names it.
 * Ownership: the context's. */
TJIT_API const char *tjit_context_cpu(const tjit_context *context);

/* Why the context's latest call failed; its status is TJIT_OK if that did not. A context stays
 * usable after an error.
 * Ownership: the context's, until its next call. */
TJIT_API const tjit_diagnostic *tjit_context_error(const tjit_context *context);

/* A module's external symbols are sought in this order: those defined here, the `resolve` callback,
 * loaded libraries, the built-in support functions, and the process, with the C library and libm.
 * A module is bound once, as it is compiled or loaded, so these five calls affect later modules
 * only. A name may be defined again. A library's __mlir_execution_engine_init hook runs at once,
 * and the library is never unloaded; a context for another target only notes it, for saving. */
TJIT_API tjit_status tjit_context_define(tjit_context *context, const char *name, void *address);
TJIT_API tjit_status tjit_context_load_library(tjit_context *context, const char *path);
/* What that search gives for a name, or NULL. */
TJIT_API void *tjit_context_lookup(tjit_context *context, const char *name);

/* Initializes a module of any context, and defines the names of its public functions and globals.
 * A hidden one is left out, and a weak one takes no name that is defined already.
 * Ownership: those names, and each module that is bound to one, keep the module alive after
 * tjit_module_free(). */
TJIT_API tjit_status tjit_context_add_module(tjit_context *context, tjit_module *module);
/* These take away the names that still mean that module's symbols, or else one name, which must be
 * defined. An earlier definition does not come back. */
TJIT_API tjit_status tjit_context_remove_module(tjit_context *context, tjit_module *module);
TJIT_API tjit_status tjit_context_undefine(tjit_context *context, const char *name);

typedef struct tjit_store_info {
    const char *folder;                          /* empty if the environment names none */
    uint64_t version;                            /* of the answers that this library uses */
    uint64_t num_records, num_of_other_versions; /* sound ones, for any target */
    uint64_t num_damaged;
    uint64_t size_bytes, limit_bytes;
} tjit_store_info;

/* Reads the whole of the context's store. On failure *out is NULL.
 * Ownership: the context's, until its next call. */
TJIT_API tjit_status tjit_context_store_info(tjit_context *context, const tjit_store_info **out);
/* Removes the store's records and no other file. Modules, and other processes, are unharmed. */
TJIT_API tjit_status tjit_context_clear_store(tjit_context *context);

/* ---- Compiling ---- */

typedef enum tjit_level { TJIT_LEVEL_DEFAULT, TJIT_O0, TJIT_O1, TJIT_O2, TJIT_O3 } tjit_level;

enum {
    TJIT_TEXT_PADDING = 64,

    /* TJIT_TEXT_PADDING zero bytes follow the text, which saves copying it. */
    TJIT_COMPILE_PADDED = 1,
    /* The code will not run: it may be another target's, and its symbols need not resolve. */
    TJIT_COMPILE_ONLY = 2,
    /* As mlir-runner's --no-implicit-module: the text must be one module. */
    TJIT_COMPILE_EXPLICIT_MODULE = 4,
    /* Gives GDB the module's function names, frames and source lines. */
    TJIT_COMPILE_GDB = 8,
    /* Adds the module's functions to /tmp/perf-PID.map, where `perf` finds their names. */
    TJIT_COMPILE_PERF_MAP = 16,
    /* Keeps a table for tjit_module_locate(). The code is the same with and without it. */
    TJIT_COMPILE_PLACES = 32,
    /* For callers ahead of time: every tjit_function has its `spellings`, and the entry and each
     * function with a TJIT_TYPE_OTHER or several results gains `_mlir_NAME`, a
     * tjit_packed_function, if it can have one. */
    TJIT_COMPILE_INTERFACE = 64,
    /* The code counts and times its functions, loops and kernels, for tjit_module_profile(). */
    TJIT_COMPILE_PROFILE = 128,
    /* TJIT_DUMP_OBJECT is for the command's own linker, and not the system's: it has only the usual
     * sections, and finds thread-locals as loaded code does. */
    TJIT_COMPILE_PLAIN_OBJECT = 256,
    /* As for mlir-runner, every op must already be lowered, once any --pass-pipeline has run, and
     * the `entry` must be in the outermost module. */
    TJIT_COMPILE_STRICT = 512,
    /* The text stays readable and unchanged until the module is freed. Large constants in bytecode
     * are then used where they lie, and not copied. */
    TJIT_COMPILE_LENT = 1024,
    /* tjit_module_lookup_packed() takes any signature, and an object file has `_mlir_NAME` for
     * every public function, as with mlir::ExecutionEngine. */
    TJIT_COMPILE_PACKED = 2048
};

/* A function that a host may define by this name: void (const void *bytes, size_t size_bytes). The
 * program calls it once it has packed a copy of a large constant, on any thread. If the bytes are a
 * mapped file, the host may then drop their pages. They must stay readable and unchanged. */
#define TJIT_WEIGHTS_COPIED "__tjit_weights_copied"

typedef enum tjit_dump {
    TJIT_DUMP_IR = 1,     /* text: each function as read, and after each pass that changes it */
    TJIT_DUMP_ASM = 2,    /* text: instructions under their ops; the generator disassembles */
    TJIT_DUMP_OBJECT = 4, /* a relocatable ELF file */
    /* The module as it is before any of it has run, for tjit_load(). It has its places only with
     * TJIT_COMPILE_PLACES or _GDB. One that holds a host's address is TJIT_ERR_UNSUPPORTED. */
    TJIT_DUMP_SAVED = 8,
    /* The program, for a bug report: the text or bytecode that was given, or else text that
     * mlir-tjit runs as it would the built module. A builder needs tjit_builder_keep_text(). */
    TJIT_DUMP_MLIR = 16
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
 * Ownership: `text` is borrowed for the call, unless TJIT_COMPILE_LENT; release *out with
 * tjit_module_free(). */
TJIT_API tjit_status tjit_compile(tjit_context *context, const char *text, size_t length,
                                  const tjit_compile_options *options, tjit_module **out);

/* The first eight bytes of a saved module. */
#define TJIT_SAVED_MAGIC "\x89tjitmod"

/* Makes a module from what TJIT_DUMP_SAVED gave, in this or an earlier release. It loads the
 * libraries that the saving context had, and seeks each external symbol again by name. The bytes
 * hold machine code, so trust them as you would a library.
 *
 * Damage is TJIT_ERR_INPUT. Another format, another target or a later CPU level than the context's
 * is TJIT_ERR_UNSUPPORTED, and so are checks of bounds, a profile or places that are asked for and
 * were not saved. `entry` and TJIT_COMPILE_ONLY, _GDB, _PERF_MAP and _LENT mean what they do for
 * text. There are no `dumps`, and other options have no effect.
 * Ownership: as for tjit_compile(). */
TJIT_API tjit_status tjit_load(tjit_context *context, const void *bytes, size_t size_bytes,
                               const tjit_compile_options *options, tjit_module **out);

/* ---- Modules ----
 * Calls that take a const module may be made from several threads at once. */

/* Each runs the module's global constructors or destructors, the first time that it is called.
 * Destructors run only after constructors, and after the module's own `atexit` handlers. Globals
 * and thread-locals have their initial values without either call. */
TJIT_API void tjit_module_initialize(tjit_module *module);
TJIT_API void tjit_module_finalize(tjit_module *module);
/* The same as tjit_module_initialize(), for constructors that read the program's arguments, as
 * Rust's do. They may keep `argv`, which ends with NULL. */
TJIT_API void tjit_module_initialize_with(tjit_module *module, int argc, char **argv);

/* Finalizes the module and releases its code, which no thread may still be running. Any thread may
 * call it. NULL is fine. After tjit_context_add_module(), both wait until nothing else holds it. */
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
    TJIT_TYPE_POINTER,
    TJIT_TYPE_NONE,           /* for a builder: no result */
    TJIT_TYPE_MAX = INT32_MAX /* tjit_context_type() gives further types, below this */
} tjit_type;

enum {
    TJIT_FUNCTION_VARIADIC = 1,
    TJIT_FUNCTION_COPIES_STRUCTS = 2,  /* some pointer parameter is `byval` or `sret` */
    TJIT_FUNCTION_OTHER_CONVENTION = 4 /* `preserve_none`: C can call it only if it says so */
};

typedef struct tjit_function {
    const uint8_t *params, *results; /* each a tjit_type */
    uint32_t num_params, num_results;
    size_t offset; /* of its definition in the text; past its end if not known, or no text */
    /* The type of each parameter and then each result, as MLIR spells it: "index", or
     * "memref<4x?xf32, strided<[?, 1], offset: ?>>". A tensor is the memref that it became. NULL
     * unless this is the `entry`, or the module has TJIT_COMPILE_INTERFACE or is saved. */
    const char *const *spellings;
    uint32_t flags; /* TJIT_FUNCTION_ bits */
} tjit_function;

/* NULL unless `name` is a function that tjit_module_lookup() finds.
 * Ownership: the module's. */
TJIT_API const tjit_function *tjit_module_function(const tjit_module *module, const char *name);

/* Takes the address of each argument and then, if there are results, of a C struct of them.
 * A memref is an argument for each 64-bit word of its descriptor: the allocated and the aligned
 * pointer, the offset, the sizes and the strides; or, unranked, the rank and the address of those.
 * As a result it is a struct of the same words. */
typedef void (*tjit_packed_function)(void **arguments);

/* Compiles a caller for a function, as mlir::ExecutionEngine's lookupPacked gives one. Of the
 * types that are TJIT_TYPE_OTHER it takes memrefs, f16, bf16 and complex numbers; with
 * TJIT_COMPILE_PACKED, all that are not scalable, laid out as by LLVM. Any context for the host
 * will do.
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

typedef enum tjit_site_kind { TJIT_SITE_FUNCTION, TJIT_SITE_LOOP, TJIT_SITE_KERNEL } tjit_site_kind;

/* A function, loop or kernel of a profile, summed over all threads. */
typedef struct tjit_site {
    tjit_site_kind kind;
    uint32_t depth;        /* 0 for a function; else 1 more than the site that it is written in */
    const char *name;      /* the function's, or the op's */
    const char *function;  /* that it is written in */
    uint32_t line, column; /* as in tjit_diagnostic.place */
    uint64_t calls, trips;
    uint64_t total_ticks, own_ticks; /* with and without the sites that it reached */
    tjit_location location;
} tjit_site;

typedef void (*tjit_site_visitor)(void *user, const tjit_site *site);

/* Visits each function, and after it the sites in it, with the counts so far; none unless the
 * module has TJIT_COMPILE_PROFILE. No other thread may be in the module's code.
 * Ownership: a site lasts for the visit, and its strings as long as the module. */
TJIT_API void tjit_module_profile(tjit_module *module, tjit_site_visitor visit, void *user);

/* The local symbol that holds those counts, in an object file. */
#define TJIT_PROFILE_SYMBOL "__tjit_profile"

/* The start of the module's `code_bytes` of code. It and the next call are async-signal-safe. */
TJIT_API const void *tjit_module_code(const tjit_module *module);

typedef struct tjit_code_place {
    const void *start;      /* of the function or kernel whose code it is */
    const char *function;   /* its name; NULL for a kernel, which functions call for a heavy op */
    const char *inlined;    /* the function that the op was written in, if that is another */
    size_t offset;          /* in the text, of the op or else the function; SIZE_MAX if not known */
    tjit_location location; /* of the same; all that bytecode or a built module has */
} tjit_code_place;

/* Where an instruction came from; for a call, pass its return address less one. NULL if the address
 * is not in the module's code, or the module lacks TJIT_COMPILE_PLACES. To pay nothing until a
 * fault, compile the same text again then, with that flag, and ask about the same offset from
 * tjit_module_code().
 * Ownership: the module's. */
TJIT_API const tjit_code_place *tjit_module_locate(const tjit_module *module, const void *address);

/* ---- Building without text ----
 * A builder makes one module at a time, a function after another and each block from start to end.
 *
 * The first error sticks: later calls do nothing and return NULL, and tjit_builder_compile()
 * returns that error, so there is no need to check each call. An invalid program is TJIT_ERR_INPUT;
 * a handle or a call that is out of place is TJIT_ERR_ARGUMENT.
 *
 * Handles are never freed or dereferenced. An op or a type lasts as long as its context, a symbol
 * or an attribute until the builder is reset, and a block or a value until its function ends.
 * Strings and arrays are borrowed for the call. Threads: a call on a builder counts as a call on
 * its context. */

typedef struct tjit_builder tjit_builder;
typedef const struct tjit_op_handle *tjit_op;
typedef const struct tjit_symbol_handle *tjit_symbol;
typedef const struct tjit_block_handle *tjit_block;
typedef const struct tjit_value_handle *tjit_value;
typedef const struct tjit_attr_handle *tjit_attr;

/* Any op, by its name in MLIR. Then may come the cases of its enums, in the order that MLIR
 * declares them, and attributes of its generic form: "arith.addi", "arith.cmpi slt", "llvm.load
 * {volatile_}", "llvm.atomicrmw add seq_cst", "llvm.cmpxchg acq_rel monotonic", "llvm.store
 * release". One spelling always gives one handle. */
TJIT_API tjit_status tjit_context_op(tjit_context *context, const char *spelling, tjit_op *out);
/* Whether it needs no template from the store. */
TJIT_API int tjit_op_is_built_in(tjit_op op);
/* The names of a built-in op's own attributes, one for each index, and then NULL. Hints that have
 * no effect, such as `tbaa`, are left out. */
TJIT_API const char *tjit_op_attr_name(tjit_op op, size_t index);
/* Any type, as MLIR spells it: "index", "i128", "vector<4xf32>", "!llvm.struct<(i64, f64)>". */
TJIT_API tjit_status tjit_context_type(tjit_context *context, const char *spelling, tjit_type *out);

/* A context may have several builders, and may compile text while they are at work.
 * Ownership: release *out with tjit_builder_free(), before its context. NULL is fine. */
TJIT_API tjit_status tjit_builder_create(tjit_context *context, tjit_builder **out);
TJIT_API void tjit_builder_free(tjit_builder *builder);

/* Starts a new module, at any point, and forgets any error. It keeps the builder's memory warm, so
 * it is faster than a new builder. */
TJIT_API void tjit_builder_reset(tjit_builder *builder);

/* Resets the builder. While `keeps` is not 0, each module's text is written as it is built, for
 * TJIT_DUMP_MLIR. */
TJIT_API void tjit_builder_keep_text(tjit_builder *builder, int keeps);

/* The first error since the builder was made or reset; its status is TJIT_OK if there is none.
 * Ownership: the builder's, until its next call. */
TJIT_API const tjit_diagnostic *tjit_builder_error(tjit_builder *builder);

/* Makes the host's own error the builder's, unless it has one already. `message` is copied. */
TJIT_API void tjit_builder_fail(tjit_builder *builder, tjit_status status, const char *message);

/* Types that last until the builder is reset, so that a context need not keep one for each layout
 * that a host meets. A struct is laid out as in C; a tuple states an op's several results. After an
 * error they give TJIT_TYPE_OTHER. */
TJIT_API tjit_type tjit_build_struct_type(tjit_builder *builder, const tjit_type *members,
                                          size_t count);
TJIT_API tjit_type tjit_build_tuple_type(tjit_builder *builder, const tjit_type *members,
                                         size_t count);
TJIT_API tjit_type tjit_build_function_type(tjit_builder *builder, const tjit_type *params,
                                            size_t num_params, const tjit_type *results,
                                            size_t num_results);
/* As tjit_context_type(). */
TJIT_API tjit_type tjit_build_type(tjit_builder *builder, const char *spelling);
/* In bytes, on the context's target; 0 after an error. A size includes the padding at the end. */
TJIT_API size_t tjit_builder_size_of(tjit_builder *builder, tjit_type type);
TJIT_API size_t tjit_builder_align_of(tjit_builder *builder, tjit_type type);
TJIT_API size_t tjit_builder_offset_of(tjit_builder *builder, tjit_type type, size_t index);

/* As tjit_compile(). Whatever the outcome, the builder must be reset before it builds again. */
TJIT_API tjit_status tjit_builder_compile(tjit_builder *builder,
                                          const tjit_compile_options *options, tjit_module **out);

enum {
    TJIT_SYMBOL_PRIVATE = 1,   /* cannot be looked up, and is dropped if nothing needs it */
    TJIT_SYMBOL_VARIADIC = 2,  /* of a function */
    TJIT_SYMBOL_NO_INLINE = 4, /* of a function */
    TJIT_SYMBOL_READ_ONLY = 8, /* of a global */
    TJIT_SYMBOL_C_STRUCTS = 16 /* of a function: it takes and returns structs as C does */
};

/* A function, which is external unless tjit_build_function() gives it a body. An i1 is passed as
 * C's bool; widen an i8 or an i16 to i32 before passing it to C. Without TJIT_SYMBOL_C_STRUCTS a
 * struct is passed as MLIR passes it, member by member, which is not how C does. */
TJIT_API tjit_symbol tjit_build_declare(tjit_builder *builder, const char *name, uint32_t flags,
                                        tjit_type result, const tjit_type *params, size_t count);
/* Memory that lasts as long as the module, and starts as a copy of `bytes` or, if NULL, as zero. */
TJIT_API tjit_symbol tjit_build_global(tjit_builder *builder, const char *name, uint32_t flags,
                                       const void *bytes, size_t size_bytes, size_t align_bytes);

/* Data outside the module, which is resolved by name as an external function is. */
TJIT_API tjit_symbol tjit_build_external(tjit_builder *builder, const char *name);

/* Where what is built from now on comes from, in the host's own source. It shows in errors, in
 * tjit_module_locate(), in profiles and in GDB. A `file` of NULL is nowhere. */
TJIT_API void tjit_build_location(tjit_builder *builder, const char *file, uint32_t line,
                                  uint32_t column);

/* Ends the function before, and enters the entry block of this one, whose arguments are its
 * parameters. */
TJIT_API tjit_block tjit_build_function(tjit_builder *builder, tjit_symbol function);

enum { TJIT_BLOCK_COLD = 1 /* branches to it are rarely taken */ };

/* A block with arguments of these types. One that an edge leads to must be entered, once, after
 * the block before has its terminator. Its arguments exist from then on. */
TJIT_API tjit_block tjit_build_block(tjit_builder *builder, uint32_t flags, const tjit_type *types,
                                     size_t count);
TJIT_API void tjit_build_enter(tjit_builder *builder, tjit_block block);
TJIT_API tjit_value tjit_build_argument(tjit_builder *builder, tjit_block block, size_t index);

/* These belong to no block, and may be used anywhere in their function: constants, an address in
 * the host, a symbol's address, and the address of stack memory that lasts for the whole call. */
TJIT_API tjit_value tjit_build_int(tjit_builder *builder, tjit_type type, int64_t value);
TJIT_API tjit_value tjit_build_float(tjit_builder *builder, tjit_type type, double value);
TJIT_API tjit_value tjit_build_pointer(tjit_builder *builder, const void *address);
TJIT_API tjit_value tjit_build_address(tjit_builder *builder, tjit_symbol symbol);
TJIT_API tjit_value tjit_build_slot(tjit_builder *builder, size_t size_bytes, size_t align_bytes);

/* An op with no regions or successors, in a function.
 * `result` may be TJIT_TYPE_NONE where a built-in op's operands decide it. An op without results
 * gives NULL. Several results are stated as a tuple type, and come as the members of one value. */
TJIT_API tjit_value tjit_build_op(tjit_builder *builder, tjit_op op, tjit_type result,
                                  const tjit_value *operands, size_t count);
/* Short for tjit_build_op(). */
TJIT_API tjit_value tjit_build_unary(tjit_builder *builder, tjit_op op, tjit_type result,
                                     tjit_value operand);
TJIT_API tjit_value tjit_build_binary(tjit_builder *builder, tjit_op op, tjit_value left,
                                      tjit_value right);
/* Of a struct, an array or several results, such as the sum (0) and the overflow flag (1).
 * The members of an i128, i192... are its i64 words, lowest first. Those of a ranked memref are its
 * allocated and aligned pointers, and then its offset, sizes and strides, each an `index`. */
TJIT_API tjit_value tjit_build_member(tjit_builder *builder, tjit_value whole, size_t index);
/* The reverse: a value of such a type from all its members. */
TJIT_API tjit_value tjit_build_aggregate(tjit_builder *builder, tjit_type type,
                                         const tjit_value *members, size_t count);
/* A value whose bits may be anything. */
TJIT_API tjit_value tjit_build_undefined(tjit_builder *builder, tjit_type type);

/* Offsets and strides are in bytes, and any alignment will do. tjit_build_element() gives
 * `address + index * stride`, for a signed index of any integer type. */
TJIT_API tjit_value tjit_build_load(tjit_builder *builder, tjit_type type, tjit_value address,
                                    int64_t offset);
TJIT_API void tjit_build_store(tjit_builder *builder, tjit_value value, tjit_value address,
                               int64_t offset);
TJIT_API tjit_value tjit_build_element(tjit_builder *builder, tjit_value address, tjit_value index,
                                       int64_t stride);

/* Calls any pointer. A call of tjit_build_address() is direct, and is checked against the
 * declaration and follows it; only such a call may be variadic. Any other passes scalars and
 * vectors as C does, but a struct as MLIR does, member by member. */
TJIT_API tjit_value tjit_build_call(tjit_builder *builder, tjit_value callee, tjit_type result,
                                    const tjit_value *arguments, size_t count);
/* The same, for a callee that takes and returns structs and complex numbers as C does. */
TJIT_API tjit_value tjit_build_c_call(tjit_builder *builder, tjit_value callee, tjit_type result,
                                      const tjit_value *arguments, size_t count);

typedef struct tjit_edge {
    tjit_block block;
    const tjit_value *arguments;
    size_t num_arguments;
} tjit_edge;

typedef struct tjit_case {
    int64_t value;
    tjit_edge edge;
} tjit_case;

/* Terminators. Of two cases with one value the first wins. A function without a result returns
 * NULL. */
TJIT_API void tjit_build_jump(tjit_builder *builder, tjit_edge edge);
TJIT_API void tjit_build_branch(tjit_builder *builder, tjit_value condition, tjit_edge if_true,
                                tjit_edge if_false);
TJIT_API void tjit_build_switch(tjit_builder *builder, tjit_value selector, tjit_edge otherwise,
                                const tjit_case *cases, size_t count);
TJIT_API void tjit_build_return(tjit_builder *builder, tjit_value value);
TJIT_API void tjit_build_unreachable(tjit_builder *builder);

/* Structured control flow, as scf.for and scf.if. Each enters a region, which nests and may have
 * blocks and terminators of its own. tjit_build_else() and tjit_build_end() yield `values` from
 * the innermost, or nothing if its last block has a terminator.
 *
 * A loop counts from `lower` while below `upper`, signed, by a positive `step`. It returns its
 * body, whose arguments are the counter and the carried values; every path to its end must pass
 * through that block. tjit_build_end() enters and returns the block after the loop or the choice,
 * whose arguments are its results. */
TJIT_API tjit_block tjit_build_for(tjit_builder *builder, tjit_value lower, tjit_value upper,
                                   tjit_value step, const tjit_value *carried, size_t count);
TJIT_API void tjit_build_if(tjit_builder *builder, tjit_value condition);
TJIT_API void tjit_build_else(tjit_builder *builder, const tjit_value *values, size_t count);
TJIT_API tjit_block tjit_build_end(tjit_builder *builder, const tjit_value *values, size_t count);

/* ---- Any op, as its generic form gives it ---- */

/* Any attribute, as MLIR spells it: "unit", "1.5 : f32", "affine_map<(i) -> (i + 1)>". */
TJIT_API tjit_attr tjit_build_attr(tjit_builder *builder, const char *spelling);
TJIT_API tjit_attr tjit_build_int_attr(tjit_builder *builder, tjit_type type, int64_t value);
TJIT_API tjit_attr tjit_build_string_attr(tjit_builder *builder, const char *string, size_t length);
TJIT_API tjit_attr tjit_build_symbol_attr(tjit_builder *builder, const char *name, size_t length);
TJIT_API tjit_attr tjit_build_type_attr(tjit_builder *builder, tjit_type type);
TJIT_API tjit_attr tjit_build_list_attr(tjit_builder *builder, const tjit_attr *items,
                                        size_t count);
TJIT_API tjit_attr tjit_build_dictionary(tjit_builder *builder, const char *const *names,
                                         const tjit_attr *values, size_t count);

typedef enum tjit_data_kind {
    TJIT_DATA_NUMBER, /* an integer or a float of `type` */
    TJIT_DATA_ARRAY,  /* `array<type: ...>` */
    TJIT_DATA_DENSE, /* `dense<...> : type`, from all its elements or from one; those of i1 are bits
                      */
    TJIT_DATA_RESOURCE /* `dense_resource<...> : type`, from all its elements */
} tjit_data_kind;

/* Numbers by their bits. Each takes whole bytes, little-endian, with no padding: ten for an f80. */
TJIT_API tjit_attr tjit_build_data_attr(tjit_builder *builder, tjit_data_kind kind, tjit_type type,
                                        const void *bytes, size_t size_bytes);
/* The same with no copy.
 * Ownership: `bytes` stay readable and unchanged until the builder is reset or freed, and the
 * module that it compiles is freed. */
TJIT_API tjit_attr tjit_build_lent_attr(tjit_builder *builder, tjit_data_kind kind, tjit_type type,
                                        const void *bytes, size_t size_bytes);

/* `build` makes the region's ops, with any of the builder's calls but reset and free. It may be
 * called more than once, or never. `entry` is the first block, which is already entered; in a
 * module's region it is NULL. Regions nest up to 1,024 deep. */
typedef struct tjit_region {
    void (*build)(void *user, tjit_builder *builder, size_t index,
                  tjit_block entry); /* NULL: empty */
    void *user;
    const tjit_type *argument_types; /* to be checked; NULL takes whatever the op passes */
    size_t num_arguments;
} tjit_region;

enum {
    /* Its types are the host's choice, as in the calls above: a pointer may stand for an integer or
     * a function, and the `llvm` dialect mixes with any other. */
    TJIT_OPERATION_HOST_TYPES = 1
};

typedef struct tjit_operation {
    size_t size; /* sizeof(tjit_operation), as the caller compiled it */
    uint64_t flags;
    tjit_op op;
    tjit_attr attrs; /* from tjit_build_dictionary(), or NULL; one that is used again is not checked
                        again */
    const tjit_value *operands;
    size_t num_operands;
    const tjit_type *result_types;
    size_t num_results;
    const tjit_block *successors; /* their arguments are among the operands */
    size_t num_successors;
    const tjit_region *regions;
    size_t num_regions;
} tjit_operation;

/* Builds it by the rules that text has, and returns its first result, or NULL if it has none. A
 * function, a global or a module may be built outside any function. A `builtin.module` that is in
 * no other adds its ops to the builder's own. */
TJIT_API tjit_value tjit_build_operation(tjit_builder *builder, const tjit_operation *operation);
/* The same for the text of one op of the current function, in any syntax and with its regions, but
 * with no successors. It may use `values` by `names`, such as "%x". A name that is given twice in a
 * row is used as `%x#0` and `%x#1`. */
TJIT_API tjit_value tjit_build_text(tjit_builder *builder, const char *text,
                                    const char *const *names, const tjit_value *values,
                                    size_t count);
/* Of the latest of these two calls to return. */
TJIT_API tjit_value tjit_build_result(tjit_builder *builder, size_t index);

/* For a function that is called before it is built, and whose attributes, such as `llvm.byval`,
 * change how it is called. Only `op` and `attrs` count. */
TJIT_API void tjit_build_announce(tjit_builder *builder, const tjit_operation *function);

/* A value for the current block's ops, which stands for one that a later block defines. */
TJIT_API tjit_value tjit_build_forward(tjit_builder *builder, tjit_type type);
TJIT_API void tjit_build_resolve(tjit_builder *builder, tjit_value forward, tjit_value value);

#ifdef __cplusplus
}
#endif

#endif
