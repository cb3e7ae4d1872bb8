/* The disassembler behind `mlir-tjit --dump=asm`. */
#ifndef TJ_GEN_LISTING_H
#define TJ_GEN_LISTING_H

#include "target/gen/arch.h"

/* Copies standard input to standard output, decoding the lines that api/listing.c describes.
 * Returns the exit status. */
int tj_gen_listing(const char *target);

enum { MAX_SPELLED_BYTES = 200 };

/* Spells the first instruction with Capstone, or with LLVM where that would be wrong. Returns its
 * size, or 0 if neither knows it. */
size_t tj_gen_spell(const Arch *arch, size_t capstone, const uint8_t *bytes, size_t size_bytes,
                    uint64_t offset, char text[MAX_SPELLED_BYTES]);

#endif
