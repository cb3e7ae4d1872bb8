/* Looks a name up in each table of built-in functions. */
#include "runtime/support.h"

#include <string.h>

uintptr_t tj_support_find(const char *name, size_t length)
{
    static const SupportSymbol *const tables[] = {
        tj_support_runner,        tj_support_helpers,         tj_support_memref,
        tj_support_narrow_floats, tj_support_random,          tj_support_async,
        tj_support_openmp_team,   tj_support_openmp_settings, tj_support_openmp_loop,
        tj_support_openmp_sync,   tj_support_openmp_task,     tj_support_openmp_private,
        tj_support_profile,       tj_support_vector_length,   tj_support_thread_local,
        tj_support_share};
    for (size_t i = 0; i < sizeof tables / sizeof tables[0]; i++)
        for (const SupportSymbol *symbol = tables[i]; symbol->name; symbol++)
            if (symbol->length == length && memcmp(symbol->name, name, length) == 0)
                return (uintptr_t)symbol->function;
    return 0;
}
