# The runner's entry point. The C library's own sets the global pointer from a .preinit_array, which
# a shared object may not have, and position-independent code never reads that register.
    .text
    .globl _start
    .type _start, @function
_start:
    .cfi_startproc
    .cfi_undefined ra
    mv a5, a0       # what the dynamic linker wants called at exit
    la a0, main
    ld a1, 0(sp)
    addi a2, sp, 8
    li a3, 0
    li a4, 0
    mv a6, sp
    call __libc_start_main@plt
    ebreak
    .cfi_endproc

    .section .note.GNU-stack, "", @progbits
