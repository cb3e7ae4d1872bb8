/* Finds the addresses of the symbols that a module uses and does not define. */
#ifndef TJ_EXEC_RESOLVE_H
#define TJ_EXEC_RESOLVE_H

#include "base/arena.h"
#include "exec/definitions.h"

typedef struct Library {
    const char *path;
    void *handle;          /* NULL while loading is put off */
    void (*destroy)(void); /* its hook; a library with hooks offers only what they define */
} Library;

/* Start one with its arena and the rest zero. */
typedef struct Resolver {
    Arena *arena;
    Definitions defined;
    Definitions
        found; /* in libraries or the process, as dlsym takes a lock that all threads share */
    TJ_ARRAY(Library) libraries;
    void *(*ask_host)(void *user, const char *name);
    void *user;
    bool has_loaded_unwinder; /* for a module that names one of its functions */
} Resolver;

bool tj_resolver_define(Resolver *resolver, const char *name, size_t length, uintptr_t address);
bool tj_resolver_add_library(Resolver *resolver, const char *path);
/* For a resolver that is never asked. */
bool tj_resolver_note_library(Resolver *resolver, const char *path);

/* Tries definitions, the host, libraries, built-in functions, the process, and last the libraries
 * whose loading was put off. 0 when none has it. `name` ends in a NUL. */
uintptr_t tj_resolver_find(Resolver *resolver, const char *name, size_t length);

/* What replaces a weak definition, or 0: the host's own, or with `is_unique` a loaded library's. */
uintptr_t tj_resolver_find_stronger(const Resolver *resolver, const char *name, size_t length,
                                    bool is_unique);
/* Drops its names, and runs the libraries' destroy hooks. They stay loaded, for code that outlives
 * the resolver. */
void tj_resolver_close(Resolver *resolver);

#endif
