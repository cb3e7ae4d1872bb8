/* Finds the generator's descriptor of a target. */
#include "target/gen/arch.h"

#include <capstone/capstone.h>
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

bool tj_gen_open_capstone(const Arch *arch, size_t *capstone)
{
    *capstone = 0;
    return arch->capstone_arch == NO_CAPSTONE ||
           cs_open((cs_arch)arch->capstone_arch, (cs_mode)arch->capstone_mode, capstone) ==
               CS_ERR_OK;
}
