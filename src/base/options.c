#include "base/options.h"

static const struct {
    char library[96], command[96];
} words[NUM_OPTIONS] = {
    [OPTION_PACKS] = {"tjit_context_options.packs", "--templates"},
    [OPTION_PASSES] = {"tjit_context_options.extensions", "--pass-pipeline"},
    [OPTION_STRICT] = {"TJIT_COMPILE_STRICT", "--strict"},
    [OPTION_STORE] = {"tjit_context_options.store", "--store"},
    [OPTION_GENERATOR] = {"tjit_context_options.generator or TJIT_GENERATOR", "TJIT_GENERATOR"},
    [OPTION_ENTRY] = {"tjit_compile_options.entry", "-e"},
    [OPTION_COMPILE_ONLY] = {"TJIT_COMPILE_ONLY", "--compile-only"},
    [OPTION_EXPLICIT_MODULE] = {"TJIT_COMPILE_EXPLICIT_MODULE", "--no-implicit-module"},
    [OPTION_CPU_IS] = {"tjit_context_options.cpu = ", "--cpu="},
    [OPTION_TARGET_IS] = {"tjit_context_options.target = ", "--target="},
    [OPTION_MAY_GENERATE] =
        {"making it needs TJIT_CONTEXT_ALLOW_GENERATOR: compile once with that flag",
         "--no-generate forbids making it: run once without that flag"},
    [OPTION_SYMBOLS] =
        {"give it to tjit_context_define, or its library to tjit_context_load_library",
         "define it, or name its library in --shared-libs"},
    [OPTION_FILL_ELIDED] = {"TJIT_CONTEXT_FILL_ELIDED", "--fill-elided"},
    [OPTION_CHECK_BOUNDS] = {"TJIT_CONTEXT_CHECK_BOUNDS", "--check"},
    [OPTION_PROFILE] = {"TJIT_COMPILE_PROFILE", "--profile"},
    [OPTION_PLACES] = {"TJIT_COMPILE_PLACES", "-o"},
};

const char *tj_option(const Diag *diag, Option option)
{
    return diag->names_flags ? words[option].command : words[option].library;
}
