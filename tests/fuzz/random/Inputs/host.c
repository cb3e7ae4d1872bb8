/* Calls random tensor programs as a host of the library does, on a guarded heap.
 *
 *     host FILE LEVEL[+check] FUNCTION:ELEMENT...
 *
 * For each it prints a line: what the program observed, and a digest of each of its results. */
#include "guarded_heap.h"
#include "tjit.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { NUM_ARGUMENTS = 2, NUM_RESULTS = 2, ARGUMENT_PAGES_BYTES = 64 << 10 };

typedef struct Row {
    char *allocated, *aligned;
    int64_t offset, size, stride;
} Row;

typedef void Program(Row *results, int64_t one, const Row *first, const Row *second);

static void observe(int64_t number)
{
    printf("%" PRId64 " ", number);
}

static size_t bytes_of(const char *element)
{
    return strtoul(element + 1, NULL, 10) / 8;
}

/* The program cannot write to it, or read past its end. */
static Row make_argument(char *pages, const char *element, int64_t size, int64_t stride)
{
    size_t bytes = bytes_of(element);
    char *start = pages + ARGUMENT_PAGES_BYTES - (size_t)((size - 1) * stride + 1) * bytes;
    mprotect(pages, ARGUMENT_PAGES_BYTES, PROT_READ | PROT_WRITE);
    for (int64_t i = 0; i < size; i++) {
        int64_t integer = size + i;
        float single = (float)integer;
        double wide = (double)integer;
        const void *number = *element == 'i' ? &integer : bytes == 4 ? &single : (void *)&wide;
        memcpy(start + (size_t)(i * stride) * bytes, number, bytes);
    }
    mprotect(pages, ARGUMENT_PAGES_BYTES, PROT_READ);
    return (Row){start, start, 0, size, stride};
}

/* A result is the host's own, to write to and to free. */
static void take_result(const Row *row, size_t bytes)
{
    uint64_t digest = (uint64_t)row->size;
    for (int64_t i = 0; i < row->size; i++) {
        char *at = row->aligned + (row->offset + i * row->stride) * (int64_t)bytes;
        uint64_t word = 0;
        memcpy((char *)(&word + 1) - bytes, at, bytes);
        digest = digest * 31 + (uint64_t)((int64_t)word >> (64 - 8 * bytes));
        memset(at, -1, bytes);
    }
    observe((int64_t)digest);
    free(row->allocated);
}

static void run(const tjit_module *module, const char *word, char *const *pages)
{
    const char *element = strchr(word, ':') + 1;
    char name[64];
    snprintf(name, sizeof name, "_mlir_ciface_%.*s", (int)(element - 1 - word), word);
    Program *program = (Program *)tjit_module_lookup(module, name);
    Row arguments[] = {make_argument(pages[0], element, 12, 1),
                       make_argument(pages[1], element, 6, 2)};
    Row results[NUM_RESULTS];
    begin_guarding();
    program(results, 1, &arguments[0], &arguments[1]);
    for (int i = 0; i < NUM_RESULTS; i++)
        take_result(&results[i], bytes_of(element));
    end_guarding();
    puts("end");
    fflush(stdout);
}

static void report(void *user, const tjit_diagnostic *diagnostic)
{
    (void)user;
    printf("line %u: %s\n", diagnostic->place.line, diagnostic->message);
}

static tjit_module *compile(const char *path, const char *setting)
{
    char *text = NULL;
    FILE *file = fopen(path, "r");
    ssize_t length = file ? getdelim(&text, &(size_t){0}, 0, file) : -1;
    tjit_context_options options = {.size = sizeof options,
                                    .flags = strchr(setting, '+') ? TJIT_CONTEXT_CHECK_BOUNDS : 0,
                                    .store = "/nonexistent",
                                    .report = report};
    tjit_compile_options how = {.size = sizeof how, .level = TJIT_O0 + (*setting - '0')};
    tjit_context *context;
    tjit_module *module;
    if (length < 0 || tjit_context_create(&options, &context) ||
        tjit_context_define(context, "observe", (void *)observe) ||
        tjit_context_define(context, "malloc", (void *)malloc) ||
        tjit_context_define(context, "free", (void *)free) ||
        tjit_compile(context, text, (size_t)length, &how, &module))
        exit(EXIT_FAILURE);
    return module;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return EXIT_FAILURE;
    tjit_module *module = compile(argv[1], argv[2]);
    char *pages[NUM_ARGUMENTS] = {guarded_pages(ARGUMENT_PAGES_BYTES),
                                  guarded_pages(ARGUMENT_PAGES_BYTES)};
    for (int i = 3; i < argc; i++)
        run(module, argv[i], pages);
    tjit_module_free(module); /* it keeps memory from one call to the next */
    expect_no_leak();
    return EXIT_SUCCESS;
}
