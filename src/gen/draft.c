/* Lays out a finished draft in the stored format. */
#include "gen/draft.h"

#include <string.h>

void tj_draft_store(const Draft *draft, const Subject *subject, TemplateKind kind, bool has_next,
                    Buffer *out)
{
    size_t types_bytes = subject->result_types.size + 1;
    Template t = {
        .clobbers = draft->clobbers,
        .code_bytes = (uint32_t)draft->code.size,
        .data_bytes = (uint32_t)draft->data.size,
        .text_bytes = (uint32_t)(types_bytes + draft->names.size),
        .num_register_holes = (uint16_t)BUFFER_COUNT(draft->register_holes, RegisterHole),
        .num_holes = (uint16_t)BUFFER_COUNT(draft->holes, Hole),
        .kind = (uint8_t)kind,
        .effects = subject->effects,
        .num_inputs = subject->num_inputs,
        .num_results = subject->num_results,
        .num_scratch = (uint8_t)draft->num_scratch,
        .data_align_log2 = (uint8_t)draft->data_align_log2,
        .has_next = has_next,
        .num_instructions = draft->num_instructions < 255 ? (uint8_t)draft->num_instructions : 255,
        .by_address = subject->by_address,
        .numbers = {draft->numbers[0], draft->numbers[1]},
    };
    size_t start = out->size;
    tj_buffer_add(out, NULL, sizeof t);
    tj_buffer_add(out, draft->operands, tj_template_num_operands(&t) * sizeof(Operand));
    tj_buffer_add(out, draft->register_holes.at, draft->register_holes.size);
    tj_buffer_add(out, draft->code.at, draft->code.size);
    tj_buffer_align(out, 4);
    Hole *holes = tj_buffer_add(out, draft->holes.at, draft->holes.size);
    for (unsigned i = 0; i < t.num_holes; i++)
        if (holes[i].source == HOLE_SYMBOL || holes[i].source == HOLE_SYMBOL_SLOT)
            holes[i].name += (uint32_t)types_bytes;
    tj_buffer_add(out, draft->data.at, draft->data.size);
    tj_buffer_add(out, subject->result_types.at, types_bytes);
    tj_buffer_add(out, draft->names.at, draft->names.size);
    tj_buffer_align(out, 8);
    t.size_bytes = (uint32_t)(out->size - start);
    memcpy(out->at + start, &t, sizeof t);
}

void tj_draft_free(Draft *draft)
{
    tj_buffer_free(&draft->code);
    tj_buffer_free(&draft->data);
    tj_buffer_free(&draft->holes);
    tj_buffer_free(&draft->register_holes);
    tj_buffer_free(&draft->names);
}
