/* The flags that choose a CPU. */
#ifndef TJ_CLI_CPU_H
#define TJ_CLI_CPU_H

#include "flags.h"

/* Folds --mattr into `flags->cpu`. */
void settle_cpu(Flags *flags);
/* For --help. */
void show_cpus(void);

#endif
