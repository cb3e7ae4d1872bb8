// The SME support routines of AAPCS64 that clang's code calls, and GCC 12's libgcc lacks.
        .arch armv9-a+sme
        .text
        .globl __arm_sme_state, __arm_tpidr2_save, __arm_tpidr2_restore, __arm_get_current_vg
        .hidden __arm_sme_state, __arm_tpidr2_save, __arm_tpidr2_restore, __arm_get_current_vg

__arm_sme_state:
        mrs x0, svcr
        orr x0, x0, #0xc000000000000000
        mrs x1, tpidr2_el0
        ret

__arm_get_current_vg:
        cntd x0
        ret

        .macro each_row instruction, block
        ldrh w14, [\block, #8]
        ldr x16, [\block]
        mov w15, #0
1:      \instruction za[w15, 0], [x16]
        addsvl x16, x16, #1
        add w15, w15, #1
        cmp w15, w14
        b.lo 1b
        .endm

__arm_tpidr2_save:
        mrs x16, tpidr2_el0
        cbz x16, 2f
        each_row str, x16
2:      ret

__arm_tpidr2_restore:
        each_row ldr, x0
        ret

        .section .note.GNU-stack, "", %progbits
