/* Checks templates and packs that came from a file. */
#ifndef TJ_STORE_CHECK_H
#define TJ_STORE_CHECK_H

#include "target/targets.h"

/* Whether a chain of templates fills `size_bytes`, and the stitcher can follow each. */
bool tj_templates_are_sound(const Template *first, size_t size_bytes, const Cpu *cpu);

/* NULL when the bytes, aligned to 8, are a whole and undamaged pack of this version; else what is
 * wrong with them. */
const char *tj_pack_check(const void *bytes, size_t size_bytes);

#endif
