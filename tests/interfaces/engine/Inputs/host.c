/* A host for stock's C API: host FILE LEVEL LIBRARY...
 *
 * It makes an engine for each part of the file, destroys the module and its context, and then obeys
 * the part's lines that start with "// do ":
 *
 *   register NAME            gives the module `triple` under that name
 *   initialize, dump FILE
 *   lookup NAME              says whether there is one
 *   direct NAME NUMBER       calls an (i64) -> i64 through its address
 *   packed, invoke           make a call of script.h; the second through the C interface */
#include "script.h"

#include <mlir-c/Dialect/Arith.h>
#include <mlir-c/Dialect/ControlFlow.h>
#include <mlir-c/Dialect/Func.h>
#include <mlir-c/Dialect/LLVM.h>
#include <mlir-c/Dialect/Linalg.h>
#include <mlir-c/Dialect/MemRef.h>
#include <mlir-c/Dialect/SCF.h>
#include <mlir-c/Dialect/SparseTensor.h>
#include <mlir-c/Dialect/Tensor.h>
#include <mlir-c/Dialect/Vector.h>
#include <mlir-c/ExecutionEngine.h>

static int64_t triple(int64_t x)
{
    return 3 * x;
}

static bool call_packed(void *engine, const char *name, void **arguments)
{
    void *packed = mlirExecutionEngineLookupPacked((MlirExecutionEngine){engine},
                                                   mlirStringRefCreateFromCString(name));
    if (packed)
        ((void (*)(void **))packed)(arguments);
    return packed != NULL;
}

static bool invoke(void *engine, const char *name, void **arguments)
{
    return mlirLogicalResultIsSuccess(mlirExecutionEngineInvokePacked(
        (MlirExecutionEngine){engine}, mlirStringRefCreateFromCString(name), arguments));
}

static void obey(void *address, char **words, int count)
{
    MlirExecutionEngine engine = {address};
    MlirStringRef name = mlirStringRefCreateFromCString(words[1]);
    if (strcmp(words[0], "register") == 0) {
        mlirExecutionEngineRegisterSymbol(engine, name, (void *)triple);
    } else if (strcmp(words[0], "initialize") == 0) {
        mlirExecutionEngineInitialize(engine);
    } else if (strcmp(words[0], "dump") == 0) {
        mlirExecutionEngineDumpToObjectFile(engine, name);
    } else if (strcmp(words[0], "lookup") == 0) {
        printf("%s: %s\n", words[1], mlirExecutionEngineLookup(engine, name) ? "found" : "absent");
    } else if (strcmp(words[0], "direct") == 0) {
        int64_t (*function)(int64_t) =
            (int64_t (*)(int64_t))mlirExecutionEngineLookup(engine, name);
        printf("%s: %ld\n", words[1], function(strtoll(words[2], NULL, 10)));
    } else {
        print_call(strcmp(words[0], "packed") == 0 ? call_packed : invoke, address, words, count);
    }
}

static MlirExecutionEngine create(const char *text, int argc, char **argv)
{
    MlirContext context = mlirContextCreateWithThreading(false);
    MlirDialectHandle dialects[] = {
        mlirGetDialectHandle__arith__(),  mlirGetDialectHandle__cf__(),
        mlirGetDialectHandle__func__(),   mlirGetDialectHandle__llvm__(),
        mlirGetDialectHandle__memref__(), mlirGetDialectHandle__scf__(),
        mlirGetDialectHandle__vector__(), mlirGetDialectHandle__tensor__(),
        mlirGetDialectHandle__linalg__(), mlirGetDialectHandle__sparse_tensor__()};
    for (size_t i = 0; i < sizeof dialects / sizeof *dialects; i++)
        mlirDialectHandleRegisterDialect(dialects[i], context);
    mlirContextSetAllowUnregisteredDialects(context, true);
    MlirModule module = mlirModuleCreateParse(context, mlirStringRefCreateFromCString(text));
    if (mlirModuleIsNull(module))
        exit(EXIT_FAILURE);
    MlirStringRef libraries[MAX_WORDS];
    for (int i = 3; i < argc; i++)
        libraries[i - 3] = mlirStringRefCreateFromCString(argv[i]);
    MlirExecutionEngine engine = mlirExecutionEngineCreate(module, (int)strtol(argv[2], NULL, 10),
                                                           argc - 3, libraries, true, true);
    mlirModuleDestroy(module);
    mlirContextDestroy(context);
    return engine;
}

static void run_part(char *text, int argc, char **argv)
{
    MlirExecutionEngine engine = create(text, argc, argv);
    if (mlirExecutionEngineIsNull(engine)) {
        puts("no engine");
        return;
    }
    follow_script(text, obey, engine.ptr);
    mlirExecutionEngineDestroy(engine);
}

int main(int argc, char **argv)
{
    char *text = read_text(argv[1]);
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (char *part = text, *end; part; part = end ? end + 1 : NULL) {
        if ((end = strstr(part, "\n// -----")))
            *end = '\0';
        run_part(part, argc, argv);
    }
    free(text);
    return 0;
}
