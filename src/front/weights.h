/* A program without its weights, which is what MLIR is given to rewrite. Each large constant
 * becomes a resource that has no data, and whose name says which it stands for; see mlir/data.h. */
#ifndef TJ_FRONT_WEIGHTS_H
#define TJ_FRONT_WEIGHTS_H

#include "mlir/data.h"

/* Less is left in place, since a lowering may need the values of a small table. */
enum { MIN_WEIGHTS_BYTES = 16 << 10 };

/* From `stripped` on, the text is that from `original` on. */
typedef struct Shift {
    size_t stripped, original;
} Shift;

typedef struct Stripped {
    Chars program;
    StandIns stand_ins; /* none if the program must go as it is */
    TJ_ARRAY(Shift) shifts;
} Stripped;

/* Each fills a zeroed `out`, in `arena`, which is the module's. False only when out of memory. */
bool tj_strip_text(const ReadOptions *options, Arena *arena, Arena *scratch, Stripped *out);
bool tj_strip_bytecode(const ReadOptions *options, Arena *arena, Arena *scratch, Stripped *out);

/* The offset in the program of one in the stripped text. */
uint32_t tj_unstripped_offset(const Stripped *stripped, uint32_t offset);

#endif
