/* The fields of RISC-V instructions that can be patched. Packs store these numbers. */
#ifndef TJ_TARGET_RISCV64_HOLES_H
#define TJ_TARGET_RISCV64_HOLES_H

#include "target/target.h"

enum {
    RISCV_BRANCH,
    RISCV_JUMP,
    RISCV_CALL, /* an auipc, and the jalr just after it */
    RISCV_HIGH20,
    RISCV_LOW12,       /* of an addi or a load */
    RISCV_STORE_LOW12, /* a store's field is in two pieces */
    RISCV_SIGNED12,
    RISCV_STORE_SIGNED12,
    RISCV_SHIFT_BACK, /* by the width less the number: one half of a rotate */
    RISCV_SHIFT,
    RISCV_NUM_HOLE_KINDS
};

extern const HoleKind tj_riscv64_hole_kinds[RISCV_NUM_HOLE_KINDS];

#endif
