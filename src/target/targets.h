/* Finds a target, or a CPU level of any target. */
#ifndef TJ_TARGET_TARGETS_H
#define TJ_TARGET_TARGETS_H

#include "target/target.h"

#define TJ_DECLARE_TARGET(name) extern const Target tj_##name##_target;
TJ_TARGETS(TJ_DECLARE_TARGET, )

/* It ends with NULL. */
extern const Target *const tj_targets[];

static inline const Target *tj_host_target(void)
{
    return &TJ_HOST(target);
}

/* Each gives NULL if there is none. */
const Target *tj_target_named(const char *name);
/* The one that may have scalable vectors. */
const Target *tj_scalable_target(void);
/* Counts through the levels of all targets. */
const Cpu *tj_nth_cpu(unsigned number);
const Cpu *tj_cpu_of_pack(const Pack *pack);

#endif
