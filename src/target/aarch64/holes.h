/* The fields of AArch64 instructions that can be patched. Packs store these numbers. */
#ifndef TJ_TARGET_AARCH64_HOLES_H
#define TJ_TARGET_AARCH64_HOLES_H

#include "target/target.h"

enum {
    A64_JUMP26,
    A64_CALL26,
    A64_BRANCH19,
    A64_BRANCH14,
    A64_PAGE21,
    A64_ADD_LOW12,
    A64_LOAD8_LOW12,
    A64_LOAD16_LOW12,
    A64_LOAD32_LOW12,
    A64_LOAD64_LOW12,
    A64_LOAD128_LOW12,
    A64_BIT_MASK32,
    A64_BIT_MASK64,
    A64_ROTATE,     /* of extr, and so of ror */
    A64_UNSIGNED12, /* of add, sub, cmp, and loads and stores of a byte */
    A64_UNSIGNED12_X2,
    A64_UNSIGNED12_X4,
    A64_UNSIGNED12_X8,
    A64_UNSIGNED12_X16,
    A64_SIGNED9,
    A64_SHIFT_LEFT,
    A64_SHIFT_RIGHT,
    A64_TESTED_BIT, /* of tbz and tbnz; the value is a mask of that one bit */
    A64_LANE_SHIFT, /* of shl, ushr and sshr on vectors; negative for a shift to the right */
    A64_NUM_HOLE_KINDS
};

extern const HoleKind tj_aarch64_hole_kinds[A64_NUM_HOLE_KINDS];

#endif
