/* Functions that compiled programs may call without naming a library. They act for the program,
 * so unlike the rest of the library some of them print. */
#ifndef TJ_RUNTIME_SUPPORT_H
#define TJ_RUNTIME_SUPPORT_H

#include <stddef.h>
#include <stdint.h>

typedef void (*SupportFunction)(void);

/* A table of these ends with an empty one. */
typedef struct SupportSymbol {
    const char *name;
    size_t length;
    SupportFunction function;
} SupportSymbol;

#define TJ_SUPPORT(name, function) {name, sizeof(name) - 1, (SupportFunction)(function)}

extern const SupportSymbol tj_support_helpers[], tj_support_runner[], tj_support_random[],
    tj_support_memref[], tj_support_narrow_floats[], tj_support_async[], tj_support_vector_length[],
    tj_support_profile[], tj_support_thread_local[], tj_support_share[];
extern const SupportSymbol tj_support_openmp_team[], tj_support_openmp_settings[],
    tj_support_openmp_loop[], tj_support_openmp_sync[], tj_support_openmp_task[],
    tj_support_openmp_private[];

/* The address of the function with that name, or 0. */
uintptr_t tj_support_find(const char *name, size_t length);

/* Returns once no task of the `async` dialect is queued or running. */
void tj_support_wait_for_tasks(void);
/* Those that OpenMP has made of `threadprivate` globals in this range. */
void tj_support_free_private_copies(const void *globals, size_t size_bytes);

float tj_support_from_f16(uint16_t bits);
uint16_t tj_support_to_f16(double value);
float tj_support_from_bf16(uint16_t bits);

#endif
