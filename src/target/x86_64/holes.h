/* The fields of x86-64 instructions that can be patched. Packs store these numbers. */
#ifndef TJ_TARGET_X86_64_HOLES_H
#define TJ_TARGET_X86_64_HOLES_H

#include "target/target.h"

enum {
    X86_REL32, /* value - place, as in ELF: the addend allows for the rest of the instruction */
    X86_INT8,
    X86_INT16,
    X86_INT32,
    X86_NUM_HOLE_KINDS
};

extern const HoleKind tj_x86_64_hole_kinds[X86_NUM_HOLE_KINDS];

#endif
