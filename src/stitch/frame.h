/* The prologue and epilogues, which are written last, when the frame is known. */
#ifndef TJ_STITCH_FRAME_H
#define TJ_STITCH_FRAME_H

#include "stitch/state.h"

/* Fills the room left before `body` and at each return. Returns the entry point's offset. */
uint32_t tj_frame_finish(Stitcher *s, uint32_t body, uint32_t align_bytes);

#endif
