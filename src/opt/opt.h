/* The passes of -O1 and above. */
#ifndef TJ_OPT_OPT_H
#define TJ_OPT_OPT_H

#include "ir/module.h"

typedef struct OptOptions {
    unsigned level;
    uint32_t disabled; /* a bit for each pass, from tj_opt_pass_bit */
    /* Called with each function after each pass, when not NULL. */
    void (*observe)(void *user, const char *pass, SymbolId symbol, const Function *function);
    void *user;
} OptOptions;

/* 0 when no pass has that name. */
uint32_t tj_opt_pass_bit(const char *name, size_t length);

/* Replaces the module's functions with equivalent ones. Resets `scratch`. */
bool tj_optimize(Module *module, Arena *scratch, const OptOptions *options);

#endif
