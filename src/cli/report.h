/* The command's messages, on standard error. */
#ifndef TJ_CLI_REPORT_H
#define TJ_CLI_REPORT_H

#include "tjit.h"

#include <stdnoreturn.h>

/* Followed by TJIT_TEXT_PADDING zero bytes. */
typedef struct Input {
    const char *name;
    char *text;
    size_t length;
} Input;

void report(const tjit_diagnostic *diagnostic);

__attribute__((format(printf, 1, 2))) void warn(const char *format, ...);
__attribute__((format(printf, 1, 2))) noreturn void fail(const char *format, ...);
__attribute__((format(printf, 3, 4))) noreturn void fail_at(const Input *input, size_t offset,
                                                            const char *format, ...);

/* As realloc, but it exits when memory runs out. */
void *resize(void *memory, size_t size_bytes);

#endif
