/* Names and their addresses. The table is on the heap, so that a host which keeps defining names
 * and taking them away does not grow. */
#ifndef TJ_EXEC_DEFINITIONS_H
#define TJ_EXEC_DEFINITIONS_H

#include "base/diag.h"

typedef struct Definition {
    char *name; /* NULL in an empty entry */
    size_t length;
    uintptr_t address;
    tjit_module *owner; /* that the address is in; NULL for the host's */
} Definition;

/* All zero is empty. */
typedef struct Definitions {
    Definition *at;
    uint32_t count, capacity;
    void (*let_go)(tjit_module *owner); /* told as each definition that has one goes */
} Definitions;

/* NULL if it has none. An entry stays put until the table next gains or loses a name. */
Definition *tj_definition(const Definitions *table, const char *name, size_t length);
/* Finds it, or adds it with no address. NULL after an error. */
Definition *tj_definition_entry(Definitions *table, const char *name, size_t length, Diag *diag);
/* Takes over a hold on the `owner`. */
void tj_definition_set(const Definitions *table, Definition *entry, uintptr_t address,
                       tjit_module *owner);
void tj_definition_remove(Definitions *table, Definition *entry);
void tj_definitions_clear(Definitions *table);

#endif
