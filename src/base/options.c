#include "base/options.h"

#include <string.h>

/* Each row is the library's words, a zero byte, and the command's. */
static const char words[NUM_OPTIONS][144] = {
    [OPTION_PACKS] = "tjit_context_options.packs\0--templates",
    [OPTION_PASSES] = "tjit_context_options.extensions\0--pass-pipeline",
    [OPTION_STRICT] = "TJIT_COMPILE_STRICT\0--strict",
    [OPTION_STORE] = "tjit_context_options.store\0--store",
    [OPTION_GENERATOR] = "tjit_context_options.generator or TJIT_GENERATOR\0TJIT_GENERATOR",
    [OPTION_ENTRY] = "tjit_compile_options.entry\0-e",
    [OPTION_COMPILE_ONLY] = "TJIT_COMPILE_ONLY\0--compile-only",
    [OPTION_EXPLICIT_MODULE] = "TJIT_COMPILE_EXPLICIT_MODULE\0--no-implicit-module",
    [OPTION_CPU_IS] = "tjit_context_options.cpu = \0--cpu=",
    [OPTION_TARGET_IS] = "tjit_context_options.target = \0--target=",
    [OPTION_MAY_GENERATE] = "making it needs TJIT_CONTEXT_ALLOW_GENERATOR: compile once with that "
                            "flag\0--no-generate forbids making it: run once without that flag",
    [OPTION_SYMBOLS] = "give it to tjit_context_define, or its library to tjit_context_load_library"
                       "\0define it, or name its library in --shared-libs",
};

const char *tj_option(const Diag *diag, Option option)
{
    return words[option] + (diag->names_flags ? strlen(words[option]) + 1 : 0);
}
