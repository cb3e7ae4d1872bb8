/* Where an op came from, for errors, faults, profiles and debuggers. */
#ifndef TJ_BASE_ORIGIN_H
#define TJ_BASE_ORIGIN_H

#include <stddef.h>
#include <stdint.h>

/* As a source of ops gives it. The strings do not end with a zero byte. */
typedef struct Origin {
    const char *op; /* its name; empty if that is not known */
    size_t op_length;
    const char *file; /* that its location names; empty if it has none */
    size_t file_length;
    uint32_t line, column;
} Origin;

#endif
