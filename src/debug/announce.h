/* Tells the process's unwinder, a debugger and `perf` about loaded code, and takes that back. */
#ifndef TJ_DEBUG_ANNOUNCE_H
#define TJ_DEBUG_ANNOUNCE_H

#include "debug/symbol_file.h"

/* libgcc's and LLVM's, which the runtime does not link. Those that the process lacks are NULL. */
enum { NUM_UNWINDERS = 2 };
typedef struct Unwinders {
    void (*add[NUM_UNWINDERS])(void *table);
    void (*remove[NUM_UNWINDERS])(void *table);
} Unwinders;

typedef struct DebuggerEntry DebuggerEntry;

/* All zero is nothing announced. */
typedef struct Announcement {
    void *unwind_table;
    void (*remove_table[NUM_UNWINDERS])(void *table);
    DebuggerEntry *debugger_entry;
} Announcement;

/* Adds those that are missing, and now loaded. */
void tj_find_unwinders(Unwinders *unwinders);
bool tj_announce_to_unwinders(Announcement *announcement, const Unwinders *unwinders,
                              const LoadedCode *code, Arena *scratch);
bool tj_announce_to_debugger(Announcement *announcement, const LoadedCode *code, Arena *scratch);
bool tj_announce_to_perf(const LoadedCode *code);
/* Call it before the code goes. Any thread may. */
void tj_withdraw(Announcement *announcement);

#endif
