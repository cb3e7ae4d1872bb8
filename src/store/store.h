/* Finds templates by key, for one target and CPU level: first in the built-in library, then in
 * the caller's packs and the user's folder. What none of them has, the generator makes. */
#ifndef TJ_STORE_STORE_H
#define TJ_STORE_STORE_H

#include "base/diag.h"
#include "ir/module.h"
#include "store/answer.h"
#include "store/passes.h"
#include "target/target.h"

typedef struct Store Store;

/* Strings and arrays are copied. Zero means the default. */
typedef struct StoreOptions {
    const Target *target;
    /* One of the target's levels, with any features, as "generic+sve". NULL: the best that this CPU
     * runs, or the baseline of another target. */
    const char *cpu;
    const char *folder;    /* NULL: $TJIT_STORE, or else under $XDG_CACHE_HOME or ~/.cache */
    const char *generator; /* NULL: $TJIT_GENERATOR, or else near the running code or on PATH */
    bool no_generate;
    const char *const *packs; /* made by `mlir-tjit-gen --pack`, or MLIR that defines ops */
    size_t num_packs;
    /* Flags of the generator that add dialects: "--load-dialect-plugin=FILE",
     * "--load-pass-plugin=FILE", "--pass-pipeline=PASSES" and "--templates=FILE.mlir". */
    const char *const *extensions;
    size_t num_extensions;
    /* `warn` hears of a fault that was overcome. `progress` hears what is being generated, each
     * second once that has taken a second, and then NULL. Either may be NULL. */
    void (*warn)(void *user, const char *message);
    void (*progress)(void *user, const char *what);
    void *user;
} StoreOptions;

/* Touches no file but the packs. NULL after an error. `diag` is not kept. */
Store *tj_store_open(const StoreOptions *options, Diag *diag);
void tj_store_close(Store *store);

/* Makes `module` an empty one for the store's target and CPU level. */
bool tj_store_new_module(Store *store, Module *module, Arena *arena);

const Pack *tj_store_library(const Store *store); /* the built-in one */
/* The first template of `key` in the built-in library, or NULL. It lasts as long as the store.
 * Starts no generator. */
const Template *tj_store_find(Store *store, const char *key, size_t length);

/* A request for the generator; see answer.h. */
typedef struct Question {
    const char *key, *detail;
    uint32_t key_bytes, detail_bytes;
    const char *what; /* for messages, such as "'linalg.matmul'" */
    uint32_t source;
    bool is_transient; /* the answer is needed only until tj_store_end_module */
    bool only_if_kept; /* a miss gives NULL and no error */
} Question;

/* The answer, from wherever it is kept or else from the generator; NULL after an error. Unless it
 * is transient or an error, it lasts as long as the store. */
const Answer *tj_store_ask(Store *store, const Question *question, Diag *diag);

/* Of the folder. The description is NULL after an error, and lasts until the next call. */
const tjit_store_info *tj_store_describe(Store *store, Diag *diag);
bool tj_store_clear(Store *store, Diag *diag);

/* The generator that a miss would start; NULL after an error. It lasts until the next call. */
const char *tj_store_generator_path(Store *store, Diag *diag);
bool tj_store_can_generate(Store *store); /* whether a miss would find one, and may start it */
const Cpu *tj_store_cpu(const Store *store);
unsigned tj_store_features(const Store *store); /* FEATURE_ bits that an op may ask for */
const Passes *tj_store_passes(const Store *store);
/* Whether it was given a pack, definitions or a plug-in, which may hold ops of the user's. */
bool tj_store_may_define_ops(const Store *store);
/* How many times the store has been asked since it was opened, and how many the generator has. */
uint32_t tj_store_questions(const Store *store);
uint32_t tj_store_misses(const Store *store);
/* Ends the generator, if it runs. Call it once a module is read, before its code runs. */
void tj_store_end_module(Store *store);

#endif
