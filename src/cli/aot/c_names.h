/* The identifiers of a header: each is allowed in C and C++, and is given out once. */
#ifndef TJ_CLI_AOT_C_NAMES_H
#define TJ_CLI_AOT_C_NAMES_H

#include <stdbool.h>

#define C_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define C_DIGITS "0123456789"

/* The symbol with `_` for each byte that C does not allow, after `mlir_` if the languages have a
 * use for that word. In new memory. */
char *c_spelling(const char *symbol);
/* Whether compilers take a function of this name for the C library's, and may not call it. */
bool is_library_function(const char *name);

/* Starts as zero. It owns the strings. */
typedef struct Names {
    void *tree;
} Names;

/* False if the name was taken before. */
bool take_name(Names *names, const char *name);
/* Takes the first that is free of NAME, NAME_2, NAME_3 and so on. */
__attribute__((format(printf, 2, 3))) const char *take_name_like(Names *names, const char *format,
                                                                 ...);
void free_names(Names *names);

#endif
