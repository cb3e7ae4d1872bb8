/* Tells the process's unwinder, a debugger and `perf` about loaded code, and takes that back. */
#ifndef TJ_DEBUG_ANNOUNCE_H
#define TJ_DEBUG_ANNOUNCE_H

#include "debug/symbol_file.h"

/* libgcc's, which the runtime does not link. Both are NULL when the process has none. */
typedef struct Unwinder {
    void (*add)(void *table);
    void (*remove)(void *table);
} Unwinder;

typedef struct DebuggerEntry DebuggerEntry;

/* All zero is nothing announced. */
typedef struct Announcement {
    void *unwind_table;
    void (*remove_table)(void *table);
    DebuggerEntry *debugger_entry;
} Announcement;

Unwinder tj_find_unwinder(void);

bool tj_announce_to_unwinder(Announcement *announcement, const Unwinder *unwinder,
                             const LoadedCode *code, Arena *scratch);
bool tj_announce_to_debugger(Announcement *announcement, const LoadedCode *code, Arena *scratch);
bool tj_announce_to_perf(const LoadedCode *code);
/* Call it before the code goes. Any thread may. */
void tj_withdraw(Announcement *announcement);

#endif
