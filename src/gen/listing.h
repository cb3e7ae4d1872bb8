/* The disassembler behind `mlir-tjit --dump=asm`. */
#ifndef TJ_GEN_LISTING_H
#define TJ_GEN_LISTING_H

/* Copies standard input to standard output, decoding the lines that api/listing.c describes.
 * Returns the exit status. */
int tj_gen_listing(const char *target);

#endif
