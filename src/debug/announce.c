/* The protocols: libgcc's __register_frame and libunwind's kin of it, "JIT Compilation Interface"
 * in GDB's manual, and Linux's tools/perf/Documentation/jit-interface.txt. */
#include "debug/announce.h"

#include "base/fd.h"
#include "object/unwind.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct DebuggerEntry {
    DebuggerEntry *next, *previous;
    const void *file;
    uint64_t size_bytes;
};

enum { DEBUGGER_REGISTER = 1, DEBUGGER_UNREGISTER = 2 };

/* The debugger finds these two by name, and only if they are global. They are weak so as to share
 * with another JIT in the same program. */
#define FOR_DEBUGGER __attribute__((weak, visibility("default")))

// NOLINTBEGIN(bugprone-reserved-identifier, misc-use-internal-linkage)
FOR_DEBUGGER volatile struct {
    uint32_t version, action;
    DebuggerEntry *changed, *first;
} __jit_debug_descriptor = {.version = 1};

FOR_DEBUGGER void __jit_debug_register_code(void);
void __jit_debug_register_code(void)
{
    __asm__ volatile("" ::: "memory");
}
// NOLINTEND(bugprone-reserved-identifier, misc-use-internal-linkage)

static pthread_mutex_t debugger_lock = PTHREAD_MUTEX_INITIALIZER;

static const struct {
    char library[16], add[36], remove[40];
} unwinder_names[NUM_UNWINDERS] = {{"libgcc_s.so.1", "__register_frame", "__deregister_frame"},
                                   {"libunwind.so.1", "__unw_add_dynamic_eh_frame_section",
                                    "__unw_remove_dynamic_eh_frame_section"}};

static int note_unwinder(struct dl_phdr_info *library, size_t size_bytes, void *are_loaded)
{
    (void)size_bytes;
    for (size_t i = 0; i < NUM_UNWINDERS; i++)
        ((bool *)are_loaded)[i] |= strstr(library->dlpi_name, unwinder_names[i].library) != NULL;
    return 0;
}

/* Even with RTLD_NOLOAD, dlopen searches the disk for a library that is not loaded. */
void tj_find_unwinders(Unwinders *unwinders)
{
    bool are_loaded[NUM_UNWINDERS] = {0};
    dl_iterate_phdr(note_unwinder, are_loaded);
    for (size_t i = 0; i < NUM_UNWINDERS; i++) {
        void *library = are_loaded[i] && !unwinders->add[i]
                            ? dlopen(unwinder_names[i].library, RTLD_LAZY | RTLD_NOLOAD)
                            : NULL;
        if (library &&
            (unwinders->remove[i] = (void (*)(void *))dlsym(library, unwinder_names[i].remove)))
            unwinders->add[i] = (void (*)(void *))dlsym(library, unwinder_names[i].add);
    }
}

/* A heap block of zeros with `bytes` copied in at `offset`, and `spare_bytes` after them. */
static void *keep(Bytes bytes, size_t offset, size_t spare_bytes, Diag *diag)
{
    uint8_t *block = tj_failed(diag) ? NULL : calloc(1, offset + bytes.count + spare_bytes);
    if (block)
        memcpy(block + offset, bytes.at, bytes.count);
    else
        tj_fail(diag, TJIT_ERR_MEMORY, TJ_NO_SOURCE, "out of memory");
    return block;
}

bool tj_announce_to_unwinders(Announcement *announcement, const Unwinders *unwinders,
                              const LoadedCode *code, Arena *scratch)
{
    for (size_t i = 0; i < NUM_UNWINDERS; i++) {
        if (!unwinders->add[i])
            continue;
        if (!announcement->unwind_table)
            announcement->unwind_table = keep(
                tj_unwind_table(code->module, code->image, code->address, code->addresses, scratch),
                0, sizeof(uint32_t), scratch->diag);
        if (!announcement->unwind_table)
            return false;
        announcement->remove_table[i] = unwinders->remove[i];
        unwinders->add[i](announcement->unwind_table);
    }
    return true;
}

static void tell_debugger(uint32_t action, DebuggerEntry *entry)
{
    __jit_debug_descriptor.action = action;
    __jit_debug_descriptor.changed = entry;
    __jit_debug_register_code();
}

bool tj_announce_to_debugger(Announcement *announcement, const LoadedCode *code, Arena *scratch)
{
    Bytes file = tj_symbol_file(code, scratch);
    DebuggerEntry *entry = keep(file, sizeof *entry, 0, scratch->diag);
    if (!entry)
        return false;
    pthread_mutex_lock(&debugger_lock);
    *entry = (DebuggerEntry){
        .next = __jit_debug_descriptor.first, .file = entry + 1, .size_bytes = file.count};
    if (entry->next)
        entry->next->previous = entry;
    __jit_debug_descriptor.first = entry;
    tell_debugger(DEBUGGER_REGISTER, entry);
    pthread_mutex_unlock(&debugger_lock);
    announcement->debugger_entry = entry;
    return true;
}

static void withdraw_from_debugger(DebuggerEntry *entry)
{
    pthread_mutex_lock(&debugger_lock);
    if (entry->next)
        entry->next->previous = entry->previous;
    if (entry->previous)
        entry->previous->next = entry->next;
    else
        __jit_debug_descriptor.first = entry->next;
    tell_debugger(DEBUGGER_UNREGISTER, entry);
    pthread_mutex_unlock(&debugger_lock);
    free(entry);
}

/* `perf` looks in this one place. Others can write there, so a link is not followed. */
bool tj_announce_to_perf(const LoadedCode *code)
{
    char path[32];
    (void)snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    int file =
        tj_fd_raise(open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0600));
    bool is_written = file >= 0;
    for (SymbolId id = 1; is_written && id < code->module->symbols.count; id++) {
        const Symbol *symbol = &code->module->symbols.at[id];
        if (tj_symbol_has_code(symbol))
            is_written =
                dprintf(file, "%" PRIxPTR " %x %.*s\n", code->address + symbol->code_offset,
                        symbol->code_bytes, (int)strcspn(symbol->name, "\n"), symbol->name) > 0;
    }
    if (!is_written)
        tj_fail(code->module->diag, TJIT_ERR_SYSTEM, TJ_NO_SOURCE, "cannot write %s: %m", path);
    if (file >= 0)
        close(file);
    return is_written;
}

void tj_withdraw(Announcement *announcement)
{
    for (size_t i = 0; i < NUM_UNWINDERS; i++)
        if (announcement->remove_table[i])
            announcement->remove_table[i](announcement->unwind_table);
    free(announcement->unwind_table);
    if (announcement->debugger_entry)
        withdraw_from_debugger(announcement->debugger_entry);
    *announcement = (Announcement){0};
}
