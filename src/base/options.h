/* How a message names a setting: as the library's option, or as the command's flag. */
#ifndef TJ_BASE_OPTIONS_H
#define TJ_BASE_OPTIONS_H

#include "base/diag.h"

/* Stored answers hold these numbers, so add only at the end. */
typedef enum Option {
    OPTION_NONE,
    OPTION_PACKS,
    OPTION_PASSES,
    OPTION_STRICT,
    OPTION_STORE,
    OPTION_GENERATOR,
    OPTION_ENTRY,
    OPTION_COMPILE_ONLY,
    OPTION_EXPLICIT_MODULE,
    OPTION_CPU_IS, /* a value follows these two */
    OPTION_TARGET_IS,
    OPTION_MAY_GENERATE, /* these two are whole clauses */
    OPTION_SYMBOLS,
    OPTION_FILL_ELIDED,
    OPTION_CHECK_BOUNDS,
    OPTION_PROFILE,
    OPTION_PLACES,
    NUM_OPTIONS
} Option;

/* Words for a `%s` in a message to `diag`. */
const char *tj_option(const Diag *diag, Option option);

#endif
