/* Searches the list of targets. */
#include "target/targets.h"

#include <string.h>

#define ADDRESS(name) &tj_##name##_target,
const Target *const tj_targets[] = {TJ_TARGETS(ADDRESS, ) NULL};

const Target *tj_target_named(const char *name)
{
    const Target *const *target = tj_targets;
    while (*target && strcmp((*target)->name, name) != 0)
        target++;
    return *target;
}

const Target *tj_scalable_target(void)
{
    const Target *const *target = tj_targets;
    while (*target && !(*target)->cpus->scalable_features)
        target++;
    return *target;
}

const HoleKind *tj_kind_of_relocation(const Target *target, uint32_t relocation)
{
    for (const HoleKind *kind = target->hole_kinds;
         kind < target->hole_kinds + target->num_hole_kinds; kind++)
        if (kind->elf_relocation == relocation || kind->elf_slot_relocation == relocation)
            return kind;
    return NULL;
}

const Cpu *tj_nth_cpu(unsigned number)
{
    for (const Target *const *target = tj_targets; *target; target++) {
        const CpuFamily *family = (*target)->cpus;
        for (const Cpu *cpu = family->levels; cpu < family->levels + family->num_levels; cpu++)
            if (!cpu->base && number-- == 0)
                return cpu;
    }
    return NULL;
}

const Cpu *tj_cpu_of_pack(const Pack *pack)
{
    const Cpu *cpu;
    for (unsigned i = 0; (cpu = tj_nth_cpu(i)); i++)
        if (cpu->pack_level == pack->level)
            break;
    return cpu;
}
