/* Embeds the built-in libraries, which the build leaves in PACK_DIR. */

/* A library that is left out keeps its symbol; no context can be made for its target. */
#if defined(TJIT_ONE_TARGET) && defined(__x86_64__)
#define HAS_X86_64 1
#define HAS_AARCH64 0
#elif defined(TJIT_ONE_TARGET)
#define HAS_X86_64 0
#define HAS_AARCH64 1
#else
#define HAS_X86_64 1
#define HAS_AARCH64 1
#endif

.macro embed symbol, is_wanted, folder, name
    .globl \symbol
    .hidden \symbol
    .balign 64
\symbol:
    .if \is_wanted
    .incbin "\folder/\name\().pack"
    .endif
    .size \symbol, . - \symbol
.endm

    .section .rodata
    embed tj_builtin_x86_64, HAS_X86_64, PACK_DIR, "x86_64"
    embed tj_builtin_x86_64_v3, HAS_X86_64, PACK_DIR, "x86_64-v3"
    embed tj_builtin_aarch64, HAS_AARCH64, PACK_DIR, "aarch64"

    .section .note.GNU-stack, "", %progbits
