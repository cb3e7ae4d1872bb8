/* The host's frames are passed with libgcc's unwinder, which is linked statically so that it needs
 * no heap. A kernel has no unwind table, so its caller is sought on the stack. */
#include "cli/fault_site.h"

#include "target/host.h"

#include <unwind.h>

enum { LARGEST_KERNEL_FRAME_BYTES = 1 << 20 };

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
    size_t call = returns_to - HOST_CALL_BYTES - search->code.start;
    if (call >= search->code.size_bytes || search->code.size_bytes - call < HOST_CALL_BYTES)
        return;
    uintptr_t entry = tj_host_callee(search->code.start + call);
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
    site->is_in_host = !note_site(&search, tj_host_program_counter(context));
    if (site->is_in_host && (uintptr_t)signal->si_addr == tj_host_program_counter(context) &&
        (signal->si_signo == SIGSEGV || signal->si_signo == SIGBUS)) {
        site->is_in_host = false; /* a call through a bad pointer */
        note_site(&search, tj_host_return_address(context) - 1);
    } else if (site->is_in_host) {
        _Unwind_Backtrace(visit_frame, &search);
        if (site->at == NO_SITE) /* a C library may have no unwind tables */
            note_site(&search, tj_host_return_address(context) - 1);
    }
    if (site->at == NO_SITE)
        return;
    consider_caller(&search, tj_host_return_address(context));
    const uintptr_t *stack = (const uintptr_t *)tj_host_stack_pointer(context);
    for (size_t i = 0; i < LARGEST_KERNEL_FRAME_BYTES / sizeof *stack; i++)
        consider_caller(&search, stack[i]);
}
