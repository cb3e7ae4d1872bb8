/* Functions with vectors wider than a V128. They get glue of their own, and clean the registers'
 * upper halves before any other code runs, unless they pass it something there. */
#ifndef TJ_STITCH_WIDE_H
#define TJ_STITCH_WIDE_H

#include "stitch/state.h"

/* BlockState.upper_halves. */
enum { UPPER_CLEAN, UPPER_DIRTY_AT_ENTRY, UPPER_IN_USE };

/* After selection. */
void tj_wide_prepare(Stitcher *s);
/* Just before a call or a return, with the values that it passes. */
void tj_wide_leave(Stitcher *s, const AbiValue *passed, uint32_t count);
/* Loads a vector constant. */
void tj_wide_repeat(Stitcher *s, const Op *constant, Register reg);

#endif
