/* Cuts the functions of LLVM's object file into drafts. */
#ifndef TJ_GEN_OBJECT_H
#define TJ_GEN_OBJECT_H

#include "gen/compile.h"

/* Gives each trial's draft its code, the constants that it reads, and a hole for each relocation.
 * `object` comes straight from LLVM and is trusted. */
void tj_gen_read_object(const Arch *arch, const void *object, Trial **trials);

#endif
