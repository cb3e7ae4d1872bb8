/* Embeds the built-in libraries that PACK_NAMES lists, which the build leaves in PACK_DIR, and
 * makes the table of them that src/store/builtin.c reads. */

.macro embed folder, name
    .pushsection .rodata
    .balign 64
1:  .incbin "\folder/\name\().pack"
    .popsection
    /* Apart from the packs, so that finding one touches no page of another. */
    .pushsection .rodata.str1.1, "aMS", %progbits, 1
2:  .asciz "\name"
    .popsection
    .quad 2b, 1b
.endm

    .section .data.rel.ro, "aw"
    .globl tj_embedded_packs
    .hidden tj_embedded_packs
    .balign 8
tj_embedded_packs:
.irp name, PACK_NAMES
    embed PACK_DIR, "\name"
.endr
    .quad 0, 0
    .size tj_embedded_packs, . - tj_embedded_packs

    .section .note.GNU-stack, "", %progbits
