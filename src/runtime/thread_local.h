/* Thread-local globals of code that the dynamic linker has not loaded, and that so has no room in a
 * thread's own block. A thread gets its copy of each on first use. */
#ifndef TJ_RUNTIME_THREAD_LOCAL_H
#define TJ_RUNTIME_THREAD_LOCAL_H

#include <stddef.h>
#include <stdint.h>

#define THREAD_ACCESSOR "__tjit_thread_local"
#define THREAD_DESCRIPTORS "tjit.thread_locals"

/* One global's descriptor, in its module's data. With neither an alignment nor a name it stands for
 * another module's, which is its `image`. */
typedef struct ThreadLocal {
    uint32_t index; /* in every thread's table; 0 until some thread needs it */
    uint32_t align_bytes;
    uint64_t size_bytes;
    void *image;      /* what a copy starts as; NULL for zeros */
    const char *name; /* of a library's variable, for which `image` is what linking found */
} ThreadLocal;

/* The calling thread's copy; NULL when out of memory. */
void *tj_thread_local(ThreadLocal *variable);
/* Frees every thread's copies. */
void tj_release_thread_locals(ThreadLocal *variables, size_t count);

/* Runs the exit handlers of the module with this handle, and the calling thread's destructors of
 * its thread-local objects. Those of other threads are forgotten. */
void tj_run_exit_handlers(void *handle);

#endif
