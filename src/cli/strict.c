/* Tests written for mlir-runner match these messages whole, so they carry no place or advice. */
#include "cli/strict.h"

#include "cli/run/entry.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static noreturn void refuse(const char *message)
{
    fprintf(stderr, "Error: %s\n", message);
    exit(EXIT_FAILURE);
}

const char *strict_result_type(const char *asked)
{
    static const char *const types[] = {"f32", "i32", "i64", "void"};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (!asked || strcmp(asked, types[i]) == 0)
            return types[i];
    refuse("unsupported function type");
}

void check_strict_entry(const tjit_function *function, const char *result_type)
{
    bool is_void = strcmp(result_type, "void") == 0;
    if (function->num_params)
        refuse("JIT can't invoke a main function expecting arguments");
    if (is_void && function->num_results)
        refuse("expected void function");
    if (!is_void && !returns_only(function, result_type))
        refuse(format_text("only single %s function result supported", result_type));
}

void check_strict_diagnostic(const tjit_diagnostic *diagnostic)
{
    static const char not_found[] = "entry point not found";
    if (strncmp(diagnostic->message, not_found, strlen(not_found)) == 0)
        refuse(not_found);
}
