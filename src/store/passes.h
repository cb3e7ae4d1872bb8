/* The user's --pass-pipeline flags, as the store must know them. */
#ifndef TJ_STORE_PASSES_H
#define TJ_STORE_PASSES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum PassScope {
    PASSES_NONE,
    PASSES_ON_MODULE, /* they change the program, so they are part of its key */
    PASSES_ON_OPS,    /* they lower a plug-in's dialect, and are part of that extension */
} PassScope;

typedef struct Passes {
    PassScope scope;
    char *flags; /* with PASSES_ON_MODULE, each one and its NUL; from malloc */
    size_t flags_bytes;
} Passes;

bool tj_is_passes_flag(const char *flag);
bool tj_is_dialect_flag(const char *flag); /* it loads a plug-in's dialect, or definitions of ops */
/* `extensions` are as in StoreOptions. False if memory runs out. */
bool tj_passes_collect(Passes *passes, const char *const *extensions, size_t count);

/* Both change `digest` for each file, so that an edit of one changes it again. The second takes
 * any word of a pipeline, such as a transform library's path, for a file or a folder of them. */
uint64_t tj_digest_file(uint64_t digest, int folder, const char *path);
uint64_t tj_digest_files_of_passes(uint64_t digest, const char *flag);

#endif
