/* What compiled code and a *binding*, such as the Python package, agree on. A binding learns of
 * types only at run time, and its process must outlive a failed check. All of this goes by the
 * names of symbols, so it holds for a saved module too. Those rely on it: give a change new names.
 */
#ifndef TJ_RUNTIME_BINDING_H
#define TJ_RUNTIME_BINDING_H

#include <stddef.h>

typedef struct Binding {
    const char *const *callbacks; /* declared functions that BINDING_CALL stands in for */
    size_t num_callbacks;
} Binding;

/* The module's data: a line for each public function and callback, and then a zero. A line is a
 * name and its types, each with a role before it and a zero after it. */
#define BINDING_INTERFACE "__tjit_interface"

enum {
    ROLE_FUNCTION = 'f',
    ROLE_CALLBACK = 'c',
    ROLE_PARAMETER = 'p',       /* a scalar, or a memref that may be written to */
    ROLE_READ_MEMREF = 'm',     /* one that is only read */
    ROLE_TENSOR = 't',          /* which must not change during the call */
    ROLE_WRITABLE_TENSOR = 'w', /* which only the function may change */
    ROLE_RESULT = 'r',
};

/* The binding defines the rest. */

/* Before a callback's name, a symbol whose address is its handle. */
#define BINDING_HANDLE_PREFIX "__tjit_callback."
/* (handle, words). The arguments and then the results each start at the next 64-bit word. A memref
 * is its descriptor, and one that is a result is from malloc. */
#define BINDING_CALL "__tjit_call_back"

/* (format, a, b) for a failed check. It may jump out of the compiled code. If it returns, as it
 * must for a null format, the process ends as usual. */
#define BINDING_STOP "__tjit_stop"

/* In place of malloc and free, if no address can outlast a call but as a result. Whatever a call
 * has allocated may then be freed after a jump. */
#define BINDING_MALLOC "__tjit_malloc"
#define BINDING_FREE "__tjit_free"
/* (block), for memory that the module keeps between calls: the call has it now, or has it no more.
 */
#define BINDING_TAKE "__tjit_take"
#define BINDING_KEEP "__tjit_keep"

#endif
