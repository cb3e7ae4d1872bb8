/* Functions that have scalable values, streaming mode or ZA state. Stitcher.modes is NULL in all
 * others, which then pay nothing. */
#ifndef TJ_STITCH_MODES_H
#define TJ_STITCH_MODES_H

#include "stitch/state.h"

/* Before selection, in a module that has features: chooses the function's glue and registers. */
void tj_modes_prepare(Stitcher *s, SymbolId id);
/* Before a block's first instruction, and in the entry block once it has its arguments. */
void tj_modes_begin_block(Stitcher *s);
/* Before each further one: ends what the last one needed, and sets up what this one does. */
void tj_modes_step(Stitcher *s, const Insn *next);
/* Before the moves of edges that come after the last block. */
void tj_modes_begin_detours(Stitcher *s);
/* Before the prologue is written. */
void tj_modes_finish(Stitcher *s);

#endif
