/* Describes the contents of a pack, for people. */
#ifndef TJ_GEN_SHOW_H
#define TJ_GEN_SHOW_H

#include "gen/util.h"
#include "target/cpu.h"

/* One line: the key, the kind of template and its size. */
void tj_gen_list_entry(const PackEntry *entry, Buffer *out);
/* Each template's operands, ranges, disassembly and holes. */
void tj_gen_show_entry(const Cpu *cpu, const PackEntry *entry, Buffer *out);

#endif
