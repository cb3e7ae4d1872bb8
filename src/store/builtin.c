/* Hands out the packs that templates/packs.S embeds. */
#include "store/builtin.h"

#include <string.h>

typedef struct Embedded {
    const char *name;
    const Pack *pack;
} Embedded;

/* It ends with an empty one. */
extern const Embedded tj_embedded_packs[];

const Pack *tj_builtin_pack(const Cpu *cpu)
{
    const Embedded *embedded = tj_embedded_packs;
    while (embedded->name && strcmp(embedded->name, tj_cpu_of_templates(cpu)->library) != 0)
        embedded++;
    return embedded->pack;
}
