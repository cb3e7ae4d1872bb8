/* Writes a stitched module as a relocatable ELF file, for the system's linker. */
#ifndef TJ_OBJECT_RELOCATABLE_H
#define TJ_OBJECT_RELOCATABLE_H

#include "object/layout.h"

/* The file's bytes, in `scratch`. NULL after an error. For `is_plain`, see
 * TJIT_COMPILE_PLAIN_OBJECT. */
const uint8_t *tj_write_object(const Module *module, const Image *image, const Layout *layout,
                               bool is_plain, Arena *scratch, size_t *size_bytes);

#endif
