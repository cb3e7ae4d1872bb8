/* Counts the library's requests for memory, and fails one of them. */
#ifndef TJ_LIBFUZZER_FAULTS_H
#define TJ_LIBFUZZER_FAULTS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Faults {
    bool is_counting;
    size_t num_requests;
    size_t failing;    /* the number of the request that fails, from 1; 0 for none */
    size_t num_failed; /* that one, and any that was too large */
    size_t used_bytes; /* by arenas */
} Faults;

extern _Thread_local Faults faults;

#endif
