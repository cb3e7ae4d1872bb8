// Packed calls take every signature on each target, with the results that c-api.test has from
// stock.
// RUN: %cc -I%root/include %s %build/lib/libtjit.a -lm -o %t
// RUN: %run %t %S/Inputs/packed.mlir | FileCheck %S/Inputs/packed.mlir --match-full-lines
#include "Inputs/script.h"

#include <tjit.h>

static tjit_context *context;

static bool call(void *module, const char *name, void **arguments)
{
    tjit_packed_function packed;
    if (tjit_module_lookup_packed(module, context, name, &packed) == TJIT_OK)
        packed(arguments);
    return packed != NULL;
}

static void obey(void *module, char **words, int count)
{
    print_call(call, module, words, count);
}

int main(int argc, char **argv)
{
    char *text = read_text(argv[argc - 1]);
    const char *level = getenv("TEST_LEVEL");
    tjit_compile_options options = {.size = sizeof options,
                                    .flags = TJIT_COMPILE_PACKED,
                                    .level = level ? TJIT_O0 + level[2] - '0' : TJIT_O1};
    tjit_module *module;
    if (tjit_context_create(NULL, &context) != TJIT_OK)
        return EXIT_FAILURE;
    if (tjit_compile(context, text, strlen(text), &options, &module) == TJIT_OK)
        follow_script(text, obey, module);
    else
        puts(tjit_context_error(context)->message);
    return 0;
}
