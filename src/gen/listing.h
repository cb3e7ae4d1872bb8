/* The disassembler behind `mlir-tjit --dump=asm`. */
#ifndef TJ_GEN_LISTING_H
#define TJ_GEN_LISTING_H

#include <stdbool.h>
#include <stdint.h>

/* Copies standard input to standard output, decoding the lines that api/listing.c describes.
 * Returns the exit status. */
int tj_gen_listing(const char *target);

enum { MAX_SPELLED_BYTES = 128 };

/* Spells one AArch64 instruction with LLVM, which knows SVE and SME as Capstone 4 does not. */
bool tj_gen_spell_aarch64(const uint8_t *instruction, char text[MAX_SPELLED_BYTES]);

#endif
