/* Text that is written out of order: a passage may quote another, which is filled in later. */
#ifndef TJ_FRONT_BUILDER_PASSAGE_H
#define TJ_FRONT_BUILDER_PASSAGE_H

#include "mlir/words.h"

typedef struct Quotation {
    uint32_t at; /* in the characters of the passage that has it */
    const struct Passage *passage;
} Quotation;

/* All zero is empty. */
typedef struct Passage {
    Chars chars;
    TJ_ARRAY(Quotation) quotations;
} Passage;

static inline void tj_quote_passage(Arena *arena, Passage *to, const Passage *passage)
{
    TJ_PUSH(arena, to->quotations, (Quotation){to->chars.count, passage});
}

/* It recurses as deep as the quotations go. */
static inline void tj_dump_passage(const Passage *passage, const tjit_compile_options *options)
{
    for (uint32_t i = 0, start = 0; i <= passage->quotations.count; i++) {
        const Quotation *next = i < passage->quotations.count ? &passage->quotations.at[i] : NULL;
        uint32_t end = next ? next->at : passage->chars.count;
        if (end > start)
            options->dump(options->user, TJIT_DUMP_MLIR, passage->chars.at + start, end - start);
        if (next)
            tj_dump_passage(next->passage, options);
        start = end;
    }
}

#endif
