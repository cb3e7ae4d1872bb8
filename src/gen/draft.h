/* A template in the making. */
#ifndef TJ_GEN_DRAFT_H
#define TJ_GEN_DRAFT_H

#include "gen/subject.h"

/* Start one as zeros. */
typedef struct Draft {
    const char *error; /* why it cannot be used */
    bool starts_early; /* some code comes before the inputs are defined */
    Buffer code, data;
    Buffer holes;          /* Hole; a symbol's `name` is an offset in `names` */
    Buffer register_holes; /* RegisterHole */
    Buffer names;
    unsigned data_align_log2;
    unsigned num_instructions, num_scratch;
    RegisterSet clobbers;
    Operand operands[MAX_OPERANDS];
    NumberRange numbers[2];
} Draft;

static inline uint8_t *tj_draft_code(const Draft *draft)
{
    return (uint8_t *)draft->code.at;
}

/* Appends it to `out` as a Template. */
void tj_draft_store(const Draft *draft, const Subject *subject, TemplateKind kind, bool has_next,
                    Buffer *out);
void tj_draft_free(Draft *draft);

#endif
