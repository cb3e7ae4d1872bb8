/* A host for stock's C API: host FILE LEVEL LIBRARY...
 *
 * It makes an engine for each part of the file, destroys the module and its context, and then obeys
 * the part's lines that start with "// do ":
 *
 *   register NAME            gives the module `triple` under that name
 *   initialize, dump FILE
 *   lookup NAME              says whether there is one
 *   direct NAME NUMBER       calls an (i64) -> i64 through its address
 *   packed NAME SIZE ARG...  prints SIZE bytes of the result in hexadecimal, or with `i64` a number
 *   invoke NAME SIZE ARG...  the same, through the C interface
 *
 * An argument is an i64, `x` and its bytes in hexadecimal, or `memref` for one of 1, 2 and 3. */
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

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORDS = 32, MAX_BYTES = 512, UNTOUCHED = 0xAA };

typedef union Cell {
    _Alignas(64) unsigned char bytes[MAX_BYTES];
    int64_t number;
    void *pointer;
} Cell;

static int64_t triple(int64_t x)
{
    return 3 * x;
}

static void read_argument(Cell *cell, const char *word)
{
    static int64_t numbers[] = {1, 2, 3};
    static struct {
        int64_t *allocated, *aligned, offset, size, stride;
    } memref = {numbers, numbers, 0, 3, 1};
    memset(cell, UNTOUCHED, sizeof *cell);
    if (strcmp(word, "memref") == 0)
        cell->pointer = &memref;
    else if (*word != 'x')
        cell->number = strtoll(word, NULL, 0);
    for (size_t i = 0; *word == 'x' && word[1 + 2 * i]; i++)
        cell->bytes[i] = strtol((char[]){word[1 + 2 * i], word[2 + 2 * i], 0}, NULL, 16);
}

static void print_result(const Cell *result, size_t size, bool is_number)
{
    if (is_number)
        printf("%ld", result->number);
    for (size_t i = 0; !is_number && i < size; i++)
        printf("%02x", result->bytes[i]);
    size_t end = size;
    while (end < MAX_BYTES && result->bytes[end] == UNTOUCHED)
        end++;
    puts(end == MAX_BYTES ? "" : " and more");
}

static void call(MlirExecutionEngine engine, char **words, int count)
{
    Cell cells[MAX_WORDS];
    void *addresses[MAX_WORDS];
    for (int i = 0; i < MAX_WORDS; i++) {
        read_argument(&cells[i], i + 3 < count ? words[i + 3] : "x");
        addresses[i] = &cells[i];
    }
    bool is_number = strcmp(words[2], "i64") == 0;
    size_t size = is_number ? sizeof(int64_t) : strtoul(words[2], NULL, 10);
    Cell *result = memset(&cells[count - 3], 0, size);

    MlirStringRef name = mlirStringRefCreateFromCString(words[1]);
    void *packed = *words[0] == 'p' ? mlirExecutionEngineLookupPacked(engine, name) : NULL;
    if (packed)
        ((void (*)(void **))packed)(addresses);
    bool is_called =
        *words[0] == 'p'
            ? packed != NULL
            : mlirLogicalResultIsSuccess(mlirExecutionEngineInvokePacked(engine, name, addresses));
    printf("%s: %s", words[1], is_called ? "" : "failed\n");
    if (is_called)
        print_result(result, size, is_number);
}

static void obey(MlirExecutionEngine engine, char *line)
{
    char *words[MAX_WORDS] = {NULL, "", "", ""};
    int count = 0;
    for (char *word = strtok(line, " "); word; word = strtok(NULL, " "))
        words[count++] = word;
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
        call(engine, words, count);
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
    static const char mark[] = "\n// do ";
    MlirExecutionEngine engine = create(text, argc, argv);
    if (mlirExecutionEngineIsNull(engine)) {
        puts("no engine");
        return;
    }
    for (char *at = strstr(text, mark); at; at = strstr(at + 1, mark)) {
        char *line = strndup(at + strlen(mark), strcspn(at + strlen(mark), "\n"));
        obey(engine, line);
        free(line);
    }
    mlirExecutionEngineDestroy(engine);
}

int main(int argc, char **argv)
{
    FILE *file = argc > 2 ? fopen(argv[1], "r") : NULL;
    char *text = NULL;
    if (!file || getdelim(&text, &(size_t){0}, '\0', file) < 0)
        return EXIT_FAILURE;
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (char *part = text, *end; part; part = end ? end + 1 : NULL) {
        if ((end = strstr(part, "\n// -----")))
            *end = '\0';
        run_part(part, argc, argv);
    }
    free(text);
    return fclose(file);
}
