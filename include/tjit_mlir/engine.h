/* What tjit_engine.h and libtjit-engine share: MLIR's execution engine, over tjit_mlir.h.
 *
 * A host may register symbols until it first needs the module's code, and may have destroyed the
 * module by then. So creating an engine only builds the module, and that first need compiles it.
 * Any threads may call an engine at once. A call that fails says why in its tj_engine_error. */
#ifndef TJIT_MLIR_ENGINE_H
#define TJIT_MLIR_ENGINE_H

#include "../tjit_mlir.h"

#include <errno.h>
#include <pthread.h>

#define TJ_ENGINE_PACKED "_mlir_"
#define TJ_ENGINE_C_INTERFACE "_mlir_ciface_"

typedef struct tj_engine_error {
    char text[1024];
} tj_engine_error;

typedef struct tj_engine_bytes {
    char *at;
    size_t length, capacity;
    bool is_cut; /* for want of memory */
} tj_engine_bytes;

typedef struct tj_engine_settings {
    const char *cpu;
    tjit_level level;
    bool may_generate, keeps_object, tells_gdb, tells_perf;
} tj_engine_settings;

typedef struct tj_engine {
    pthread_mutex_t lock; /* recursive, as a constructor may call the engine */
    tjit_context *context;
    tjit_compile_options options;
    /* Until it is compiled, the module is in the builder or, if that is NULL, in the bytecode. */
    tjit_builder *builder;
    tj_engine_bytes bytecode;
    tj_engine_bytes names; /* of the symbols that it defines, each with a zero byte */
    bool has_constructors, has_destructors, is_initialized, is_compiled;
    tjit_module *module; /* NULL if compiling failed, which is final */
    tj_engine_error failure;
    tj_engine_bytes object;
} tj_engine;

/* ---- Errors and bytes ---- */

static inline bool tj_engine_fail(tj_engine_error *error, const char *before, const char *name,
                                  const char *after)
{
    snprintf(error->text, sizeof error->text, "%s%s%s", before, name, after);
    return false;
}

static inline bool tj_engine_lack_memory(tj_engine_error *error)
{
    return tj_engine_fail(error, "out of memory", "", "");
}

static inline bool tj_engine_fail_as(tj_engine_error *error, const tjit_diagnostic *diagnostic)
{
    tjit_location at = diagnostic->location;
    if (!at.file)
        return tj_engine_fail(error, diagnostic->message, "", "");
    snprintf(error->text, sizeof error->text, "%s:%u:%u: %s", at.file, (unsigned)at.line,
             (unsigned)at.column, diagnostic->message);
    return false;
}

static inline bool tj_engine_check(const tj_engine *engine, tjit_status status,
                                   tj_engine_error *error)
{
    return status == TJIT_OK || tj_engine_fail_as(error, tjit_context_error(engine->context));
}

static inline void tj_engine_append(MlirStringRef piece, void *user)
{
    tj_engine_bytes *bytes = (tj_engine_bytes *)user;
    size_t length = bytes->length + piece.length;
    if (length > bytes->capacity && !bytes->is_cut) {
        char *grown = (char *)realloc(bytes->at, 2 * length);
        bytes->is_cut = !grown;
        bytes->at = grown ? grown : bytes->at;
        bytes->capacity = 2 * length;
    }
    if (bytes->is_cut || !piece.length)
        return;
    memcpy(bytes->at + bytes->length, piece.data, piece.length);
    bytes->length = length;
}

static inline void tj_engine_drop(tj_engine_bytes *bytes)
{
    free(bytes->at);
    memset(bytes, 0, sizeof *bytes);
}

/* ---- Creating ---- */

/* For LLVM's levels, 0 to 3. */
static inline tjit_level tj_engine_level(int number)
{
    return (tjit_level)(TJIT_O0 + number);
}

static inline void tj_engine_keep_object(void *user, tjit_dump kind, const void *bytes, size_t size)
{
    (void)kind;
    tj_engine_append(mlirStringRefCreate((const char *)bytes, size), user);
}

static inline void tj_engine_hear(void *user, const tjit_diagnostic *diagnostic)
{
    if (diagnostic->severity == TJIT_SEVERITY_ERROR && !((tj_engine *)user)->context)
        tj_engine_fail_as(&((tj_engine *)user)->failure, diagnostic);
}

/* Frees the module, with its destructors, and then runs the libraries' destroy hooks. */
static inline void tj_engine_free(tj_engine *engine)
{
    if (!engine)
        return;
    tjit_module_free(engine->module);
    tjit_builder_free(engine->builder);
    tjit_context_free(engine->context);
    free(engine->bytecode.at);
    free(engine->names.at);
    free(engine->object.at);
    pthread_mutex_destroy(&engine->lock);
    free(engine);
}

static inline tj_engine *tj_engine_new(const tj_engine_settings *settings, tj_engine_error *error)
{
    tj_engine *engine = (tj_engine *)calloc(1, sizeof *engine);
    tj_engine_lack_memory(engine ? &engine->failure : error);
    if (!engine)
        return NULL;
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&engine->lock, &kind);
    pthread_mutexattr_destroy(&kind);

    engine->options.size = sizeof engine->options;
    engine->options.flags = TJIT_COMPILE_PACKED | (settings->tells_gdb ? TJIT_COMPILE_GDB : 0) |
                            (settings->tells_perf ? TJIT_COMPILE_PERF_MAP : 0);
    engine->options.level = settings->level;
    engine->options.dumps = settings->keeps_object ? TJIT_DUMP_OBJECT : 0;
    engine->options.dump = tj_engine_keep_object;
    engine->options.user = &engine->object;

    tjit_context_options options;
    memset(&options, 0, sizeof options);
    options.size = sizeof options;
    options.flags = settings->may_generate ? TJIT_CONTEXT_ALLOW_GENERATOR : 0;
    options.cpu = settings->cpu;
    options.report = tj_engine_hear;
    options.user = engine;
    tjit_context *context;
    if (tjit_context_create(&options, &context) == TJIT_OK) {
        engine->context = context;
        return engine;
    }
    *error = engine->failure;
    tj_engine_free(engine);
    return NULL;
}

static inline bool tj_engine_load_library(tj_engine *engine, const char *path,
                                          tj_engine_error *error)
{
    return tj_engine_check(engine, tjit_context_load_library(engine->context, path), error);
}

static inline bool tj_engine_is(MlirOperation op, const char *name)
{
    return mlirStringRefEqual(tj_mlir_name(op), tj_mlir_string(name));
}

static inline MlirWalkResult tj_engine_note_symbol(MlirOperation op, void *user)
{
    tj_engine *engine = (tj_engine *)user;
    if (tj_engine_is(op, "builtin.module"))
        return MlirWalkResultAdvance;
    engine->has_constructors |= tj_engine_is(op, "llvm.mlir.global_ctors");
    engine->has_destructors |= tj_engine_is(op, "llvm.mlir.global_dtors");
    bool is_declaration = (tj_engine_is(op, "llvm.func") || tj_engine_is(op, "func.func")) &&
                          mlirOperationGetNumRegions(op) &&
                          !mlirRegionGetFirstBlock(mlirOperationGetRegion(op, 0)).ptr;
    MlirAttribute name = mlirOperationGetAttributeByName(op, tj_mlir_string("sym_name"));
    if (name.ptr && mlirAttributeIsAString(name) && !is_declaration) {
        tj_engine_append(mlirStringAttrGetValue(name), &engine->names);
        tj_engine_append(mlirStringRefCreate("", 1), &engine->names);
    }
    return MlirWalkResultSkip;
}

/* It is compiled once now, for its errors; the store then has what the generator made of it. */
static inline bool tj_engine_keep_bytecode(tj_engine *engine, MlirModule module,
                                           tj_engine_error *error)
{
    tjit_builder_free(engine->builder);
    engine->builder = NULL;
    tj_mlir_write_bytecode(module, tj_engine_append, &engine->bytecode);
    if (engine->bytecode.is_cut)
        return tj_engine_lack_memory(error);
    tjit_compile_options options;
    memset(&options, 0, sizeof options);
    options.size = sizeof options;
    options.flags = TJIT_COMPILE_ONLY;
    options.level = TJIT_O0;
    tjit_module *trial;
    tjit_status status = tjit_compile(engine->context, engine->bytecode.at, engine->bytecode.length,
                                      &options, &trial);
    tjit_module_free(trial);
    return tj_engine_check(engine, status, error);
}

/* Call it once, before any of the calls below. It keeps nothing of MLIR's. */
static inline bool tj_engine_take(tj_engine *engine, MlirModule module, tj_engine_error *error)
{
    if (!module.ptr)
        return tj_engine_fail(error, "the op to compile must be a module", "", "");
    mlirOperationWalk(mlirModuleGetOperation(module), tj_engine_note_symbol, engine,
                      MlirWalkPreOrder);
    if (engine->names.is_cut)
        return tj_engine_lack_memory(error);
    if (!tj_engine_check(engine, tjit_builder_create(engine->context, &engine->builder), error))
        return false;
    tjit_status status = tj_mlir_build_module(engine->context, engine->builder, module, NULL,
                                              !(engine->options.flags & TJIT_COMPILE_GDB));
    if (tj_mlir_may_be_rewritten(module, status))
        return tj_engine_keep_bytecode(engine, module, error);
    return status == TJIT_OK || tj_engine_fail_as(error, tjit_builder_error(engine->builder));
}

/* ---- With the lock held ---- */

/* The library's advice names its own calls. */
static inline void tj_engine_reword(tj_engine_error *error)
{
    char *advice = strstr(error->text, "; give it to tjit_context_define");
    if (advice)
        snprintf(advice, (size_t)(error->text + sizeof error->text - advice),
                 "; register it before the first look-up, or name its shared library");
}

static inline bool tj_engine_compile(tj_engine *engine, tj_engine_error *error)
{
    if (!engine->is_compiled) {
        engine->is_compiled = true;
        tjit_status status =
            engine->builder
                ? tjit_builder_compile(engine->builder, &engine->options, &engine->module)
                : tjit_compile(engine->context, engine->bytecode.at, engine->bytecode.length,
                               &engine->options, &engine->module);
        if (!tj_engine_check(engine, status, &engine->failure))
            tj_engine_reword(&engine->failure);
        tjit_builder_free(engine->builder);
        engine->builder = NULL;
        tj_engine_drop(&engine->bytecode);
        tj_engine_drop(&engine->names);
    }
    /* Destructors that undo no constructor run without initialize, as stock's do. */
    if (engine->is_initialized || (engine->has_destructors && !engine->has_constructors))
        tjit_module_initialize(engine->module);
    if (!engine->module)
        *error = engine->failure;
    return engine->module != NULL;
}

static inline const char *tj_engine_after(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

/* Asking for any other name must leave the host free to register symbols. */
static inline bool tj_engine_may_define(const tj_engine *engine, const char *name)
{
    const tj_engine_bytes *names = &engine->names;
    for (size_t at = 0; at < names->length; at += strlen(names->at + at) + 1)
        if (strcmp(names->at + at, name) == 0)
            return true;
    const char *wrapped = tj_engine_after(name, TJ_ENGINE_C_INTERFACE);
    return engine->is_compiled || (wrapped && tj_engine_may_define(engine, wrapped));
}

static inline void *tj_engine_find_packed(tj_engine *engine, const char *name,
                                          tj_engine_error *error)
{
    tjit_packed_function packed = NULL;
    if (!tj_engine_may_define(engine, name))
        tj_engine_fail(error, "the module has no public function '", name, "'");
    else if (tj_engine_compile(engine, error))
        tj_engine_check(engine,
                        tjit_module_lookup_packed(engine->module, engine->context, name, &packed),
                        error);
    return (void *)packed;
}

static inline void *tj_engine_find(tj_engine *engine, const char *name, tj_engine_error *error)
{
    tj_engine_fail(error, "the module has no public symbol '", name, "'");
    if (tj_engine_may_define(engine, name) && !tj_engine_compile(engine, error))
        return NULL;
    void *address = tjit_module_lookup(engine->module, name);
    const char *callee = tj_engine_after(name, TJ_ENGINE_PACKED);
    if (!address)
        address = tjit_context_lookup(engine->context, name);
    if (!address && callee && tj_engine_may_define(engine, callee) &&
        tj_engine_compile(engine, error) && tjit_module_function(engine->module, callee))
        address = tj_engine_find_packed(engine, callee, error);
    return address;
}

static inline bool tj_engine_write_object(tj_engine *engine, const char *path,
                                          tj_engine_error *error)
{
    if (!engine->options.dumps)
        return tj_engine_fail(error, "the engine was created without enableObjectDump", "", "");
    if (!tj_engine_compile(engine, error))
        return false;
    if (engine->object.is_cut)
        return tj_engine_lack_memory(error);
    bool is_output = strcmp(path, "-") == 0;
    FILE *file = is_output ? stdout : fopen(path, "wbe");
    bool is_written = file && fwrite(engine->object.at, engine->object.length, 1, file) == 1;
    is_written = file && (is_output ? fflush(file) : fclose(file)) == 0 && is_written;
    return is_written || tj_engine_fail(error, path, ": ", strerror(errno));
}

/* ---- Calls ---- */

static inline bool tj_engine_define(tj_engine *engine, const char *name, void *address,
                                    tj_engine_error *error)
{
    pthread_mutex_lock(&engine->lock);
    bool is_defined =
        tj_engine_check(engine, tjit_context_define(engine->context, name, address), error);
    pthread_mutex_unlock(&engine->lock);
    return is_defined;
}

/* A module with neither constructors nor destructors need not be compiled yet. */
static inline bool tj_engine_initialize(tj_engine *engine, tj_engine_error *error)
{
    pthread_mutex_lock(&engine->lock);
    engine->is_initialized = true;
    bool needs_code = engine->has_constructors || engine->has_destructors || engine->module;
    bool is_done = !needs_code || tj_engine_compile(engine, error);
    pthread_mutex_unlock(&engine->lock);
    return is_done;
}

/* As stock's, it also finds packed callers by name, and whatever the module could link to. */
static inline void *tj_engine_lookup(tj_engine *engine, const char *name, tj_engine_error *error)
{
    pthread_mutex_lock(&engine->lock);
    void *address = tj_engine_find(engine, name, error);
    pthread_mutex_unlock(&engine->lock);
    return address;
}

static inline tjit_packed_function tj_engine_lookup_packed(tj_engine *engine, const char *name,
                                                           tj_engine_error *error)
{
    pthread_mutex_lock(&engine->lock);
    void *address = tj_engine_find_packed(engine, name, error);
    pthread_mutex_unlock(&engine->lock);
    return (tjit_packed_function)address;
}

static inline bool tj_engine_invoke(tj_engine *engine, const char *name, void **arguments,
                                    tj_engine_error *error)
{
    tjit_packed_function packed =
        tj_engine_initialize(engine, error) ? tj_engine_lookup_packed(engine, name, error) : NULL;
    if (packed)
        packed(arguments);
    return packed != NULL;
}

static inline bool tj_engine_dump(tj_engine *engine, const char *path, tj_engine_error *error)
{
    pthread_mutex_lock(&engine->lock);
    bool is_written = tj_engine_write_object(engine, path, error);
    pthread_mutex_unlock(&engine->lock);
    return is_written;
}

#endif
