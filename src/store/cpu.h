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

/* LLVM's name for the lowest of some FEATURE_ bits. */
const char *tj_feature_name(unsigned features);

/* The FEATURE_ bits that a name such as "generic+sve+sme" gives. For NULL they are this machine's,
 * or all that another target may have. False if the name has one that the target lacks. */
bool tj_cpu_features(const char *target, const char *name, unsigned *features);

enum { MAX_FEATURES_TEXT = 80 };

/* The opposite: writes "+sve+sme", in at most MAX_FEATURES_TEXT bytes. */
void tj_spell_features(char *text, unsigned features);
/* Those of `features` that this machine lacks. */
unsigned tj_missing_features(unsigned features);

/* The one of this name, or with NULL the best that is safe here. NULL if there is none.
 * Features after the name are passed over. */
const Cpu *tj_cpu(const char *target, const char *name);

#endif
