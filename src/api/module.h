/* What remains of a compilation: the loaded code and a table of what it exports. */
#ifndef TJ_API_MODULE_H
#define TJ_API_MODULE_H

#include "api/callers.h"
#include "debug/announce.h"
#include "debug/places.h"
#include "exec/link.h"
#include "front/read.h"
#include "runtime/thread_local.h"

typedef struct Export {
    const char *name;
    void *address;
    ThreadLocal *thread_local; /* if it is in one; `address` is then the offset */
    SymbolId symbol;
    uint32_t shape; /* see linking.h */
    bool is_function, is_weak, is_hidden;
    uint8_t mode; /* Symbol.mode */
    tjit_function function;
    Signature signature; /* unplaced; for the packed caller */
    CallLayout call_layout;
    tjit_packed_function packed;
    Memory caller_memory;
    Announcement caller_announcement;
} Export;

typedef enum ModuleState { MODULE_LOADED, MODULE_INITIALIZED, MODULE_FINISHED } ModuleState;

/* One allocation holds this, its exports and its startup functions. */
struct tjit_module {
    _Atomic size_t num_holders; /* the host, names in contexts, and other modules */
    tjit_module **callees;      /* that it holds, once for each symbol */
    uint32_t num_callees;
    tjit_module *next_unheld;
    char *descriptions; /* what the `function`s of a saved module's exports point to */
    Memory memory;
    Pages *pages; /* of the data that is apart, unless that is lent */
    Announcement announcement;
    Places *places; /* NULL unless they were asked for */
    tjit_stats stats;
    struct Profile *profile;    /* in its data; NULL unless it can run and counts */
    ThreadLocal *thread_locals; /* in its data */
    uint32_t num_thread_locals;
    bool has_exit_handlers; /* it may register some, with its code's address as the handle */
    ModuleState state;
    bool is_runnable;
    uint32_t num_exports, num_buckets, num_constructors, num_destructors;
    Export *exports;
    uint32_t *buckets;          /* by hash of the name: 1 + an index into `exports`, or 0 */
    void (*free_globals)(void); /* its last destructor, if that may run again at any time */
    uintptr_t *startup;         /* the constructors, then the destructors */
};

/* `addresses` is from tj_link. The caller gives the result its memory. NULL after an error. */
tjit_module *tj_loaded_create(const Module *module, const ReadResult *read,
                              const uintptr_t *addresses, bool spells_all);
/* For a program that has no text for them to be in. */
void tj_loaded_forget_offsets(tjit_module *loaded);
/* Runs the code that some globals need for their initial values. */
void tj_loaded_finish_data(const tjit_module *loaded, const Module *module,
                           const uintptr_t *addresses);
/* Returns it. tjit_module_free() lets go. */
tjit_module *tj_loaded_hold(tjit_module *loaded);
/* The descriptor of a variable, or NULL if it is no thread-local. */
ThreadLocal *tj_loaded_thread_local(const tjit_module *loaded, const Module *module,
                                    SymbolId variable);
tjit_type tj_public_type(TypeRef type);
Export *tj_loaded_find(const tjit_module *loaded, const char *name);

#endif
