/* Calls the program's entry point as its signature and the flags ask. */
#ifndef TJ_CLI_ENTRY_H
#define TJ_CLI_ENTRY_H

#include "flags.h"
#include "report.h"

typedef struct Entry {
    const tjit_function *function;
    tjit_packed_function call;
    void **arguments; /* for `call`; the last is the results' address */
    bool result_is_status;
} Entry;

/* Exits if the signature does not suit the flags and arguments. Runs none of the program. */
void prepare_entry(Entry *entry, tjit_context *context, tjit_module *module, const Flags *flags,
                   const Input *input);

/* After the call: prints the results, and returns the exit status. */
int conclude_entry(const Entry *entry);

#endif
