/* Stands in for LingoDB: compiles and runs each part of a file in turn, with one compiler. MLIR
 * keeps util's ops and types without knowing them, and the runtime is a few functions here. */
#include "lingodb/compiler.h"

#include <inttypes.h>
#include <mlir-c/BuiltinTypes.h>
#include <mlir-c/Dialect/Arith.h>
#include <mlir-c/Dialect/ControlFlow.h>
#include <mlir-c/Dialect/Func.h>
#include <mlir-c/Dialect/MemRef.h>
#include <mlir-c/Dialect/SCF.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef union String {
    __int128 bits;
    struct {
        uint32_t length;
        char bytes[12];
    };
    uintptr_t words[2];
} String;

static uint16_t masks[2048] = {[5] = 0x0104};

static void print(int64_t number)
{
    printf("%" PRId64 "\n", number);
}

static void print_bool(bool holds)
{
    puts(holds ? "true" : "false");
}

static void print_string(__int128 bits)
{
    String string = {bits};
    printf("'%.*s'\n", (int)string.length,
           string.length <= 12 ? string.bytes : (const char *)(string.words[1] >> 2));
}

static __int128 make_string(const char *bytes, uint32_t length)
{
    String string = {0};
    string.length = length;
    memcpy(string.bytes, bytes, length <= 12 ? length : 4);
    if (length > 12)
        string.words[1] = (uintptr_t)bytes << 2;
    return string.bits;
}

static uint64_t hash_string(__int128 bits)
{
    return 1000 + (String){bits}.length;
}

static int64_t apply(int64_t (*function)(int64_t), int64_t argument)
{
    return function(argument);
}

static void *resolve(const char *name)
{
    const struct {
        const char *name;
        void *address;
    } runtime[] = {{"print", print},
                   {"print_index", print},
                   {"print_bool", print_bool},
                   {"print_string", print_string},
                   {"apply", apply},
                   {"createVarLen32", make_string},
                   {"hashVarLenData", hash_string},
                   {"bloomMasks", masks}};
    for (size_t i = 0; i < sizeof runtime / sizeof *runtime; i++)
        if (strcmp(runtime[i].name, name) == 0)
            return runtime[i].address;
    return NULL;
}

static tjit_lingodb_kind inspect(MlirType type, MlirType *element)
{
    if (!mlirTypeIsAOpaque(type))
        return TJIT_LINGODB_OTHER;
    MlirStringRef text = mlirOpaqueTypeGetData(type);
    const char *open = memchr(text.data, '<', text.length);
    if (!open)
        return text.data[0] == 'v' ? TJIT_LINGODB_STRING : TJIT_LINGODB_OTHER;
    char *inner = strndup(open + 1, (size_t)(text.data + text.length - open - 2));
    *element = mlirTypeParseGet(mlirTypeGetContext(type), mlirStringRefCreateFromCString(inner));
    free(inner);
    return text.data[0] == 'r' ? TJIT_LINGODB_REF : TJIT_LINGODB_BUFFER;
}

static void run(tjit_lingodb_compiler *compiler, const char *text)
{
    MlirContext context = mlirContextCreateWithThreading(false);
    MlirDialectHandle dialects[] = {mlirGetDialectHandle__arith__(), mlirGetDialectHandle__cf__(),
                                    mlirGetDialectHandle__func__(), mlirGetDialectHandle__scf__(),
                                    mlirGetDialectHandle__memref__()};
    for (size_t i = 0; i < sizeof dialects / sizeof *dialects; i++)
        mlirDialectHandleRegisterDialect(dialects[i], context);
    mlirContextSetAllowUnregisteredDialects(context, true);
    MlirModule module = mlirModuleCreateParse(context, mlirStringRefCreateFromCString(text));
    if (!module.ptr)
        exit(EXIT_FAILURE);
    tjit_lingodb_query query = tjit_lingodb_compile(compiler, module);
    mlirModuleDestroy(module);
    if (!query.module)
        printf("error: %s\n", query.error);
    else if (tjit_module_stats(query.module)->misses || query.build_ms <= 0 ||
             query.compile_ms <= 0)
        exit(EXIT_FAILURE);
    else
        query.main();
    tjit_module_free(query.module);
    mlirContextDestroy(context);
}

/* Usage: host PACK < FILE */
int main(int argc, char **argv)
{
    char *text = NULL;
    size_t capacity = 0;
    if (argc != 2 || getdelim(&text, &capacity, '\0', stdin) < 0)
        return EXIT_FAILURE;
    tjit_lingodb_compiler *compiler =
        tjit_lingodb_create(&(tjit_lingodb_host){argv[1], inspect, resolve});
    for (char *part = text, *end; part; part = end) {
        if ((end = strstr(part, "\n// -----")))
            *end++ = '\0';
        run(compiler, part);
    }
    tjit_lingodb_free(compiler);
    free(text);
    return 0;
}
