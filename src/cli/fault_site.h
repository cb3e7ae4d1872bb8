/* From inside a signal handler, finds where in the compiled code a fault came from. */
#ifndef TJ_CLI_FAULT_SITE_H
#define TJ_CLI_FAULT_SITE_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct CodeRange {
    uintptr_t start;
    size_t size_bytes;
} CodeRange;

#define NO_SITE SIZE_MAX

/* Offsets into the code, or NO_SITE. */
typedef struct FaultSite {
    size_t at;       /* the instruction that faulted, or the call that led to it */
    size_t caller;   /* the direct call on the stack that most likely entered the code at `at` */
    bool is_in_host; /* the fault was in something that `at` calls */
} FaultSite;

/* Reads a stack that may be damaged, so it may fault itself; what it has found by then holds. */
void find_fault_site(volatile FaultSite *site, CodeRange code, const siginfo_t *signal,
                     const ucontext_t *context);

#endif
