/* The CPU levels that templates are made for. */
#ifndef TJ_STORE_CPU_H
#define TJ_STORE_CPU_H

#include "store/pack.h"

typedef struct Cpu {
    const char *target, *name; /* the name is LLVM's */
    CpuLevel level;
    bool (*runs_here)(void); /* NULL for a target's baseline */
} Cpu;

/* Each target's levels, best first. The table ends with `{0}`. */
extern const Cpu tj_cpus[];

/* The one of this name, or with NULL the best that is safe here. NULL if there is none. */
const Cpu *tj_cpu(const char *target, const char *name);

#endif
