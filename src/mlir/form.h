/* The attributes of an op that has no text, checked once for all the ops that share them. */
#ifndef TJ_MLIR_FORM_H
#define TJ_MLIR_FORM_H

#include "mlir/verify.h"

typedef struct Form {
    uint32_t num_attrs, num_segments;
    uint32_t *segment_ends; /* as in Operation.segments */
    NamedAttr attrs[];      /* without those that say nothing */
} Form;

/* For the current op, whose `attrs` has them all, and is left with the form's. NULL after an error.
 */
const Form *tj_new_form(Lowerer *l, Operation *op);

/* Fails unless the last ends with the operands. */
bool tj_set_segments(Lowerer *l, Operation *op, const uint32_t *ends, uint32_t count);
/* The same by the op's `operandSegmentSizes`, if it has that. */
bool tj_find_segments(Lowerer *l, Operation *op);

/* Gives the op its attributes and segments, once it has its operands. */
static inline bool tj_apply_form(Lowerer *l, Operation *op, const Form *form)
{
    op->attrs.count = op->segments.count = 0;
    if (!TJ_RESERVE(l->scratch, op->attrs, form->num_attrs))
        return false;
    for (uint32_t i = 0; i < form->num_attrs; i++)
        op->attrs.at[i] = form->attrs[i];
    op->attrs.count = form->num_attrs;
    return !form->num_segments || tj_set_segments(l, op, form->segment_ends, form->num_segments);
}

#endif
