/* Turns a template's register holes into multipliers. */
#include "stitch/stencil.h"

#include <string.h>

enum { NUMBER_BITS = 5, HIGH_BIT = 3 };

static bool find_fields(const Template *t, unsigned operand, Fields *fields)
{
    uint64_t changed_by[NUMBER_BITS] = {0};
    const RegisterHole *holes = tj_template_register_holes(t);
    for (unsigned i = 0; i < t->num_register_holes; i++) {
        if (holes[i].operand_and_rotation >> 3 != operand)
            continue;
        if (holes[i].at >= sizeof(uint64_t))
            return false;
        for (unsigned bit = 0; bit < NUMBER_BITS; bit++)
            changed_by[bit] ^= (uint64_t)tj_register_hole_bits(&holes[i], 1U << bit)
                               << 8 * holes[i].at;
    }
    *fields = (Fields){changed_by[0], changed_by[HIGH_BIT]};
    bool has_top_bit = t->operands[operand].allowed > UINT16_MAX;
    bool overlaps = fields->low & (fields->low << 1 | fields->low << 2) ||
                    (has_top_bit && fields->high & fields->high << 1);
    return !overlaps && changed_by[1] == fields->low << 1 && changed_by[2] == fields->low << 2 &&
           (!has_top_bit || changed_by[HIGH_BIT + 1] == fields->high << 1);
}

static void fill(Stencil *stencil, const Template *t)
{
    *stencil = (Stencil){.template = t,
                         .next = t->has_next ? stencil + 1 : NULL,
                         .holes = tj_template_holes(t),
                         .end_of_holes = tj_template_holes(t) + t->num_holes};
    if (t->clobbers || t->num_scratch || t->num_results > 1 || !t->num_inputs ||
        t->num_inputs > MAX_PLAIN_INPUTS || t->code_bytes > PLAIN_CODE_BYTES)
        return;
    for (unsigned i = 0; i < tj_template_num_operands(t); i++)
        if (!find_fields(t, i, &stencil->fields[i]))
            return;
    memcpy(stencil->code, tj_template_code(t), PLAIN_CODE_BYTES);
    stencil->shape = TJ_STENCIL_SHAPE(t->num_inputs, t->num_results);
}

const Stencil *tj_stencil_create(const Template *t, Arena *arena)
{
    unsigned count = 0;
    for (const Template *variant = t; variant; variant = tj_template_next(variant))
        count++;
    Stencil *stencils = TJ_NEW(arena, Stencil, count);
    for (unsigned i = 0; stencils && i < count; i++, t = tj_template_next(t))
        fill(&stencils[i], t);
    return stencils;
}
