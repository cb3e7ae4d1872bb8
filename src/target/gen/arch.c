/* Finds the generator's descriptor of a target. */
#include "target/gen/arch.h"

#include <string.h>

#define ADDRESS(name) &tj_##name##_arch,

const Arch *tj_gen_arch(const char *target)
{
    static const Arch *const archs[] = {TJ_TARGETS(ADDRESS, ) NULL};
    const Arch *const *arch = archs;
    while (*arch && strcmp((*arch)->target->name, target) != 0)
        arch++;
    return *arch;
}
