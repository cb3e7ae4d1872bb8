/* libtjit-engine: the functions of mlir-c/ExecutionEngine.h, to link in place of stock's. It calls
 * the rest of MLIR's C API, which the host brings.
 *
 * That interface has no place for a reason. Creating reports one through the module's context. The
 * later calls may outlive that, so they print what stock's print: why the code cannot be had. */
#include "tjit_mlir/engine.h"

#include <mlir-c/Diagnostics.h>
#include <mlir-c/ExecutionEngine.h>

/* `prefix` and then `string`, which need not end in a zero byte. The caller frees it. */
static char *joined(const char *prefix, MlirStringRef string, tj_engine_error *error)
{
    char *text;
    if (asprintf(&text, "%s%.*s", prefix, (int)string.length, string.length ? string.data : "") >=
        0)
        return text;
    tj_engine_lack_memory(error);
    return NULL;
}

static void print(const char *what, const tj_engine_error *error)
{
    fprintf(stderr, "tjit: %s: %s\n", what, error->text);
}

/* Asking for a name that the module lacks is no fault. */
static void explain_absence(tj_engine *engine)
{
    pthread_mutex_lock(&engine->lock);
    if (engine->is_compiled && !engine->module)
        print("cannot compile the module", &engine->failure);
    pthread_mutex_unlock(&engine->lock);
}

static bool load_libraries(tj_engine *engine, const MlirStringRef *paths, int count,
                           tj_engine_error *error)
{
    bool is_loaded = true;
    for (int i = 0; is_loaded && i < count; i++) {
        char *path = joined("", paths[i], error);
        is_loaded = path && tj_engine_load_library(engine, path, error);
        free(path);
    }
    return is_loaded;
}

MlirExecutionEngine mlirExecutionEngineCreate(MlirModule op, int optLevel, int numPaths,
                                              const MlirStringRef *sharedLibPaths,
                                              bool enableObjectDump, bool enablePIC)
{
    (void)enablePIC; /* all code is */
    tj_engine_error error;
    tj_engine *engine = NULL;
    if (optLevel < 0 || optLevel > 3)
        tj_engine_fail(&error, "optLevel must be from 0 to 3", "", "");
    else
        engine = tj_engine_new(&(tj_engine_settings){.level = tj_engine_level(optLevel),
                                                     .may_generate = true,
                                                     .keeps_object = enableObjectDump,
                                                     .tells_gdb = true},
                               &error);
    if (engine && load_libraries(engine, sharedLibPaths, numPaths, &error) &&
        tj_engine_take(engine, op, &error))
        return (MlirExecutionEngine){engine};
    tj_engine_free(engine);
    if (op.ptr)
        mlirEmitError(mlirOperationGetLocation(mlirModuleGetOperation(op)), error.text);
    return (MlirExecutionEngine){NULL};
}

void mlirExecutionEngineInitialize(MlirExecutionEngine jit)
{
    tj_engine_error error;
    if (!tj_engine_initialize(jit.ptr, &error))
        print("cannot initialize the module", &error);
}

void mlirExecutionEngineDestroy(MlirExecutionEngine jit)
{
    tj_engine_free(jit.ptr);
}

MlirLogicalResult mlirExecutionEngineInvokePacked(MlirExecutionEngine jit, MlirStringRef name,
                                                  void **arguments)
{
    tj_engine_error error;
    char *wrapper = joined(TJ_ENGINE_C_INTERFACE, name, &error);
    bool is_called = wrapper && tj_engine_invoke(jit.ptr, wrapper, arguments, &error);
    free(wrapper);
    if (is_called)
        return mlirLogicalResultSuccess();
    explain_absence(jit.ptr);
    return mlirLogicalResultFailure();
}

static void *look_up(tj_engine *engine, const char *prefix, MlirStringRef name)
{
    tj_engine_error error;
    char *whole = joined(prefix, name, &error);
    void *address = whole ? tj_engine_lookup(engine, whole, &error) : NULL;
    free(whole);
    if (!address)
        explain_absence(engine);
    return address;
}

void *mlirExecutionEngineLookupPacked(MlirExecutionEngine jit, MlirStringRef name)
{
    return look_up(jit.ptr, TJ_ENGINE_PACKED, name);
}

void *mlirExecutionEngineLookup(MlirExecutionEngine jit, MlirStringRef name)
{
    return look_up(jit.ptr, "", name);
}

void mlirExecutionEngineRegisterSymbol(MlirExecutionEngine jit, MlirStringRef name, void *sym)
{
    tj_engine_error error;
    char *whole = joined("", name, &error);
    if (!whole || !tj_engine_define(jit.ptr, whole, sym, &error))
        print("cannot register a symbol", &error);
    free(whole);
}

void mlirExecutionEngineDumpToObjectFile(MlirExecutionEngine jit, MlirStringRef fileName)
{
    tj_engine_error error;
    char *path = joined("", fileName, &error);
    if (!path || !tj_engine_dump(jit.ptr, path, &error))
        print("cannot dump the object file", &error);
    free(path);
}
