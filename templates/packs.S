/* Embeds the built-in libraries, which the build leaves in PACK_DIR. */

.macro embed symbol, folder, name
    .globl \symbol
    .hidden \symbol
    .balign 64
\symbol:
    .incbin "\folder/\name\().pack"
    .size \symbol, . - \symbol
.endm

    .section .rodata
    embed tj_builtin_x86_64, PACK_DIR, "x86_64"
    embed tj_builtin_x86_64_v3, PACK_DIR, "x86_64-v3"
    embed tj_builtin_aarch64, PACK_DIR, "aarch64"

    .section .note.GNU-stack, "", %progbits
