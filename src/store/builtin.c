/* Hands out the packs that templates/packs.S embeds. */
#include "store/builtin.h"

extern const Pack tj_builtin_x86_64, tj_builtin_x86_64_v3, tj_builtin_aarch64;

const Pack *tj_builtin_pack(CpuLevel level)
{
    if (level == CPU_AARCH64)
        return &tj_builtin_aarch64;
    return level == CPU_X86_64_V3 ? &tj_builtin_x86_64_v3 : &tj_builtin_x86_64;
}
