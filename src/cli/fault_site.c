/* The host's frames are passed with libgcc's unwinder, which is linked statically so that it needs
 * no heap. A kernel has no unwind table, so its caller is sought on the stack. */
#include "cli/fault_site.h"

#include <string.h>
#include <unwind.h>

enum { LARGEST_KERNEL_FRAME_BYTES = 1 << 20 };

#ifdef __x86_64__
enum { CALL_BYTES = 5 };

uintptr_t stack_pointer(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

static uintptr_t program_counter(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

/* Right just after a call. */
static uintptr_t return_address(const ucontext_t *context)
{
    return *(const uintptr_t *)stack_pointer(context);
}

/* 0 unless the instruction is a direct call. */
static uintptr_t target_of(uintptr_t call)
{
    int32_t distance;
    memcpy(&distance, (const void *)(call + 1), sizeof distance);
    return *(const uint8_t *)call == 0xe8 ? call + CALL_BYTES + (uintptr_t)distance : 0;
}
#else
enum { CALL_BYTES = 4 };

uintptr_t stack_pointer(const ucontext_t *context)
{
    return context->uc_mcontext.sp;
}

static uintptr_t program_counter(const ucontext_t *context)
{
    return context->uc_mcontext.pc;
}

static uintptr_t return_address(const ucontext_t *context)
{
    return context->uc_mcontext.regs[30];
}

static uintptr_t target_of(uintptr_t call)
{
    uint32_t word;
    memcpy(&word, (const void *)call, sizeof word);
    return word >> 26 == 0x25 ? call + (uintptr_t)((int32_t)(word << 6) >> 4) : 0; /* bl */
}
#endif

typedef struct Search {
    CodeRange code;
    volatile FaultSite *site;
    uintptr_t nearest_entry;
} Search;

static bool note_site(const Search *search, uintptr_t address)
{
    bool is_inside = address - search->code.start < search->code.size_bytes;
    if (is_inside)
        search->site->at = address - search->code.start;
    return is_inside;
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *search)
{
    return note_site(search, _Unwind_GetIP(frame) - 1) ? _URC_END_OF_STACK : _URC_NO_REASON;
}

/* Of all entry points, the site's own is the last one before it. */
static void consider_caller(Search *search, uintptr_t returns_to)
{
    size_t call = returns_to - CALL_BYTES - search->code.start;
    if (call >= search->code.size_bytes || search->code.size_bytes - call < CALL_BYTES)
        return;
    uintptr_t entry = target_of(search->code.start + call);
    if (entry > search->nearest_entry && entry <= search->code.start + search->site->at) {
        search->nearest_entry = entry;
        search->site->caller = call;
    }
}

__attribute__((no_sanitize("address"))) void find_fault_site(volatile FaultSite *site,
                                                             CodeRange code,
                                                             const siginfo_t *signal,
                                                             const ucontext_t *context)
{
    Search search = {code, site, 0};
    site->is_in_host = !note_site(&search, program_counter(context));
    if (site->is_in_host && (uintptr_t)signal->si_addr == program_counter(context) &&
        (signal->si_signo == SIGSEGV || signal->si_signo == SIGBUS)) {
        site->is_in_host = false; /* a call through a bad pointer */
        note_site(&search, return_address(context) - 1);
    } else if (site->is_in_host) {
        _Unwind_Backtrace(visit_frame, &search);
    }
    if (site->at == NO_SITE)
        return;
    consider_caller(&search, return_address(context));
    const uintptr_t *stack = (const uintptr_t *)stack_pointer(context);
    for (size_t i = 0; i < LARGEST_KERNEL_FRAME_BYTES / sizeof *stack; i++)
        consider_caller(&search, stack[i]);
}
