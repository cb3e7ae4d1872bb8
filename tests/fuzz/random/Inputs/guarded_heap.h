/* A heap that notices misuse. Link with --wrap for malloc and its kin. A misuse that does not fault
 * is printed, and ends the process. */
#ifndef TJ_TESTS_GUARDED_HEAP_H
#define TJ_TESTS_GUARDED_HEAP_H

#include <stddef.h>

/* Only between these do allocations come from it. */
void begin_guarding(void);
void end_guarding(void);
void expect_no_leak(void);

/* Writable pages that end at one that faults. */
void *guarded_pages(size_t size_bytes);

#endif
