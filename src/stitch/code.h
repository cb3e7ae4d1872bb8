/* The code buffer, and the holes in it that wait for a label or a symbol. */
#ifndef TJ_STITCH_CODE_H
#define TJ_STITCH_CODE_H

#include "stitch/state.h"

/* Room for one instruction's glue, even if every register is spilled and each operand reloaded. */
enum { CODE_MARGIN_BYTES = 4096 };

/* After a failure the buffer starts over, so that writing within the margin stays harmless. */
bool tj_code_grow(Stitcher *s, size_t size_bytes);

static inline bool tj_code_reserve(Stitcher *s, size_t size_bytes)
{
    return TJ_LIKELY((size_t)(s->limit - s->at) >= size_bytes + CODE_MARGIN_BYTES) ||
           tj_code_grow(s, size_bytes);
}

static inline uint32_t tj_code_offset(const Stitcher *s, const uint8_t *at)
{
    return (uint32_t)(at - s->image->code);
}

/* islands.c. The first takes a conditional branch's first fix-up. The second comes before
 * `size_bytes` more code, or after all of a function's if `is_last`. */
void tj_islands_watch(Stitcher *s, uint32_t fixup);
void tj_islands_place(Stitcher *s, size_t size_bytes, bool is_last);

void tj_code_align(Stitcher *s, unsigned align_bytes);
void tj_code_add_mark(Stitcher *s, Value op, const char *what);
void tj_code_fix_up(Stitcher *s, const uint8_t *at, unsigned kind, int32_t addend, uint32_t label);
void tj_code_jump(Stitcher *s, uint32_t label);
void tj_code_relocate(Stitcher *s, const GlueHoles *holes, SymbolId symbol, int32_t addend,
                      bool through_slot);
/* Eight bytes of data, which are not all zero. */
SymbolId tj_code_pool(Stitcher *s, int64_t bits);
/* For a template's HOLE_DATA, HOLE_SYMBOL or HOLE_SYMBOL_SLOT; `code` is where it was copied. */
void tj_code_relocate_hole(Stitcher *s, const Template *t, const Hole *hole, const uint8_t *code);

static inline void tj_code_mark(Stitcher *s, Value op, const char *what)
{
    if (TJ_UNLIKELY(s->options.with_marks))
        tj_code_add_mark(s, op, what);
}

#endif
