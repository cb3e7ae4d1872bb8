/* Calls of compiled code that can be left early, at a failed check or a callback's exception. */
#ifndef TJ_PYTHON_ATTEMPT_H
#define TJ_PYTHON_ATTEMPT_H

#include "tjit.h"

#include <pthread.h>
#include <stdbool.h>

/* Starts as zeros. */
typedef struct Attempt {
    pthread_mutex_t lock; /* against the threads that share a loop */
    void *blocks;         /* a tree of what the call has allocated and not freed */
    bool is_abandoned;
    char *message; /* of the first check that failed; the caller frees it */
} Attempt;

typedef struct Landing Landing; /* where this thread goes if its attempt is abandoned */

/* False if it was abandoned, and its blocks have then been freed. */
bool run_attempt(Attempt *attempt, const tjit_module *module, tjit_packed_function function,
                 void **arguments);

/* Code that is not compiled goes between these, so that nothing jumps over it. The first gives NULL
 * on a thread that is in no attempt. */
Landing *suspend_attempt(void);
void resume_attempt(Landing *landing);
Attempt *attempt_of(Landing *landing);

/* Both do nothing on a thread that is in no attempt. */
void abandon_attempt(void);
void add_block(Landing *landing, void *block);

/* The address of a symbol that compiled code must find here, or NULL. */
void *find_hook(const char *name);

#endif
