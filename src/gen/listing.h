/* The disassembler behind `mlir-tjit --dump=asm`. */
#ifndef TJ_GEN_LISTING_H
#define TJ_GEN_LISTING_H

#include "target/gen/arch.h"

/* Copies standard input to standard output, decoding the lines that api/listing.c describes.
 * Returns the exit status. */
int tj_gen_listing(const char *target);

enum { MAX_SPELLED_BYTES = 128 };

/* Spells one instruction with LLVM. False if it cannot, or if Capstone is enough for the target. */
bool tj_gen_spell(const Arch *arch, const uint8_t *instruction, char text[MAX_SPELLED_BYTES]);

#endif
