/* What lasts from one compilation to the next. */
#ifndef TJ_API_CONTEXT_H
#define TJ_API_CONTEXT_H

#include "debug/announce.h"
#include "exec/link.h"
#include "front/origins.h"
#include "front/read.h"
#include "stitch/stitch.h"
#include "target/targets.h"

struct tjit_context {
    Diag diag;
    Arena lasting;
    Arena module_arena, scratch; /* reset for each module, and kept warm */
    const Target *target;
    Store *store;
    FormCache *forms;
    KnownOps known_ops;
    MemoryPool pool;
    Resolver resolver;
    struct Handles *handles; /* for builders; NULL until one is needed */
    Unwinders unwinders;
    const struct Binding *binding; /* may be NULL */
    bool may_generate, wants_unwind_tables, is_fast_math, checks_bounds, fills_elided;
    uint64_t elided_seed;
    uint32_t num_threads;
    bool is_too_new; /* the CPU level that was asked for is more than this machine has */
    Allocator allocator;
    size_t code_limit_bytes;
    void (*report)(void *user, const tjit_diagnostic *diagnostic);
    void *user;
    tjit_diagnostic error;
    char error_file[256];
};

/* Every public call that can fail lies between these. `origins` may be NULL. */
void tj_context_begin_call(tjit_context *context);
tjit_status tj_context_end_call(tjit_context *context, Origins *origins);

/* For a program that has no text, where the location is the place. */
void tj_place_at_location(tjit_diagnostic *diagnostic, tjit_location location);

bool tj_context_add_library(tjit_context *context, const char *path);

void tj_context_warn(void *context, const char *message);

/* Copies an option struct of any version. `given` may be NULL. */
bool tj_copy_options(void *options, size_t size_bytes, const void *given, Diag *diag);

#endif
