/* The command's messages, on standard error. */
#ifndef TJ_CLI_REPORT_H
#define TJ_CLI_REPORT_H

#include "tjit.h"

#include <stdnoreturn.h>

void report(const tjit_diagnostic *diagnostic);

__attribute__((format(printf, 1, 2))) void warn(const char *format, ...);
/* An error after which the command goes on. */
__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);
__attribute__((format(printf, 1, 2))) noreturn void fail(const char *format, ...);
__attribute__((format(printf, 2, 3))) noreturn void fail_at(tjit_diagnostic where,
                                                            const char *format, ...);

/* As realloc, but it exits when memory runs out. */
void *resize(void *memory, size_t size_bytes);
/* In new memory. */
__attribute__((format(printf, 1, 2))) char *format_text(const char *format, ...);
/* Marks memory from malloc as needed until the end, so that a leak checker passes over it. */
void keep_forever(void *memory);

#endif
