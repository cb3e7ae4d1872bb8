/* Turns a module's functions into position-independent machine code. */
#ifndef TJ_STITCH_STITCH_H
#define TJ_STITCH_STITCH_H

#include "object/image.h"

typedef struct StitchOptions {
    bool with_marks;
    /* For measuring what each is worth, and for tests. */
    bool no_register_cache, no_immediates, no_fused_forms, few_registers;
} StitchOptions;

/* Which template serves each form. It saves look-ups across the modules of one library. */
typedef struct FormCache FormCache;
FormCache *tj_form_cache_create(const Pack *library, Arena *arena);

/* The image lives in the module's arena. May add symbols. Resets `scratch`. */
bool tj_stitch(Image *image, Module *module, FormCache *forms, Arena *scratch,
               const StitchOptions *options);

#endif
