/* machine_call(Registers *, code), and the two ways back from the code, which tell the caller
 * apart by the carry flag. machine_stub jumps to the address in the eight bytes after it. */
    .text
    .globl machine_call, machine_exits, machine_stub
#ifdef __x86_64__
    .intel_syntax noprefix
.macro each_general op
    \op 0, rax; \op 1, rcx; \op 2, rdx; \op 3, rbx; \op 5, rbp; \op 6, rsi
    \op 8, r8; \op 9, r9; \op 10, r10; \op 11, r11; \op 12, r12; \op 13, r13; \op 14, r14; \op 15, r15
.endm
.macro load n, reg
    mov \reg, [rdi + 8 * \n]
.endm
.macro store n, reg
    mov [rdi + 8 * \n], \reg
.endm

.macro vectors op, kind, numbers:vararg
    .irp n, \numbers
    \op \n, \kind\n
    .endr
.endm
.macro load_sse n, reg
    movups \reg, [rdi + 256 + 64 * \n]
.endm
.macro store_sse n, reg
    movups [rdi + 256 + 64 * \n], \reg
.endm
.macro load_avx n, reg
    vmovups \reg, [rdi + 256 + 64 * \n]
.endm
.macro store_avx n, reg
    vmovups [rdi + 256 + 64 * \n], \reg
.endm
.macro load_mask n, reg
    kmovq \reg, [rdi + 128 + 8 * \n]
.endm
.macro store_mask n, reg
    kmovq [rdi + 128 + 8 * \n], \reg
.endm
#define LOW 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
.macro each_vector op
    cmp qword ptr [rdi + 2312], 32
    je 2f
    ja 3f
    vectors \op\()_sse, xmm, LOW
    jmp 4f
2:  vectors \op\()_avx, ymm, LOW
    jmp 4f
3:  vectors \op\()_avx, zmm, LOW, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    vectors \op\()_mask, k, 0, 1, 2, 3, 4, 5, 6, 7
4:
.endm

machine_call:
    .irp reg, rbx, rbp, r12, r13, r14, r15, rax, rdi, rsi
    push \reg
    .endr
    each_vector load
    each_general load
    load 7, rdi
    call [rsp]
    xchg rdi, [rsp + 8]
    setc [rdi + 2304]
    each_general store
    each_vector store
    cmp qword ptr [rdi + 2312], 16
    je 5f
    vzeroupper
5:  pop rax
    pop [rdi + 56]
    .irp reg, rax, r15, r14, r13, r12, rbp, rbx
    pop \reg
    .endr
    ret

    .balign 8
machine_exits:
    clc
    ret
    .balign 8
    stc
    ret
    .balign 8
machine_stub:
    jmp [rip + 1f]
    .balign 8
    .skip 8
1:
#elif defined(__riscv)
.macro each_register op, kind, at, size, numbers:vararg
    .irp n, \numbers
    \op \kind\n, \at + \size * \n(ra)
    .endr
.endm
#define MIDDLE 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27
#define GENERAL 5, MIDDLE, 28, 29, 30, 31
#define SAVED 8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27
    .option norvc
    .option norelax

machine_call:
    addi sp, sp, -512
    .irp n, 1, 10, 11, SAVED
    sd x\n, 8 * \n(sp)
    .endr
    .irp n, SAVED
    fsd f\n, 256 + 8 * \n(sp)
    .endr
    addi ra, a0, 1024
    each_register fld, f, 256 - 1024, 64, 0, 1, 2, 3, 4, GENERAL
    each_register ld, x, -1024, 8, GENERAL
    ld ra, 88(sp)
    jalr ra
    li ra, 0 /* there are no flags, so a branch that is taken returns past this */
    snez ra, ra
    sd ra, 0(sp)
    ld ra, 80(sp)
    addi ra, ra, 1024
    each_register sd, x, -1024, 8, GENERAL
    each_register fsd, f, 256 - 1024, 64, 0, 1, 2, 3, 4, GENERAL
    ld t0, 0(sp)
    sd t0, 2304 - 1024(ra)
    .irp n, 1, SAVED
    ld x\n, 8 * \n(sp)
    .endr
    .irp n, SAVED
    fld f\n, 256 + 8 * \n(sp)
    .endr
    addi sp, sp, 512
    ret

machine_exits:
    ret
    nop
    jr 4(ra)
    nop
machine_stub:
    auipc t3, 0
    ld t3, 16(t3)
    jr t3
    nop
#else
.macro each_register op, kind, at, size, numbers:vararg
    .irp n, \numbers
    \op \kind\n, [x0, \at + \size * \n]
    .endr
.endm
#define LOW 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18
#define SAVED 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29

machine_call:
    sub sp, sp, 256
    .irp n, 0, SAVED, 30
    str x\n, [sp, 8 * \n]
    .endr
    .irp n, 8, 9, 10, 11, 12, 13, 14, 15
    str d\n, [sp, 8 * \n]
    .endr
    mov x30, x1
    each_register ldr, q, 256, 64, 0, LOW, SAVED, 30, 31
    each_register ldr, x, 0, 8, LOW, SAVED, 0
    blr x30
    mov x30, x0
    ldr x0, [sp]
    str x30, [x0]
    cset x30, cs
    str x30, [x0, 2304]
    each_register str, x, 0, 8, LOW, SAVED
    each_register str, q, 256, 64, 0, LOW, SAVED, 30, 31
    .irp n, SAVED, 30
    ldr x\n, [sp, 8 * \n]
    .endr
    .irp n, 8, 9, 10, 11, 12, 13, 14, 15
    ldr d\n, [sp, 8 * \n]
    .endr
    add sp, sp, 256
    ret

machine_exits:
    cmn xzr, xzr
    ret
    cmp xzr, xzr
    ret
machine_stub:
    ldr x16, 1f
    br x16
    .skip 8
1:
#endif
    .section .note.GNU-stack, "", %progbits
