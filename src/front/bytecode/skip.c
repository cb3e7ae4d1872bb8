/* Passes over a region without lowering it: to reach the next, or to learn its values' types. */
#include "front/bytecode/decoder.h"

typedef struct TypeSink {
    Numbered *slots;
    uint32_t count;
} TypeSink;

static void note_type(Stream *s, TypeSink *sink, uint64_t type)
{
    if (!sink->slots || (s->is_cut |= !sink->count || type >= UINT32_MAX))
        return;
    sink->slots++->type = (uint32_t)type + 1;
    sink->count--;
}

static void skip_numbers(Stream *s, uint64_t count)
{
    while (count-- && !s->is_cut)
        tj_skip_number(s);
}

void tj_skip_use_orders(Stream *s, uint32_t num_values)
{
    for (uint32_t count = num_values > 1 ? tj_take_count(s) : 1; count-- && !s->is_cut;) {
        skip_numbers(s, num_values > 1);
        skip_numbers(s, tj_take_number(s) >> 1);
    }
}

static bool skip_op(Decoder *d, Stream *s, TypeSink *sink)
{
    tj_take_number(s);
    unsigned has = tj_take_byte(s);
    skip_numbers(s, 1U + !!(has & HAS_ATTRS) + !!(has & HAS_PROPERTIES));
    uint32_t num_results = has & HAS_RESULTS ? tj_take_count(s) : 0;
    for (uint32_t i = 0; i < num_results; i++)
        note_type(s, sink, tj_take_number(s));
    skip_numbers(s, has & HAS_OPERANDS ? tj_take_count(s) : 0);
    skip_numbers(s, has & HAS_SUCCESSORS ? tj_take_count(s) : 0);
    if (has & HAS_USE_ORDERS)
        tj_skip_use_orders(s, num_results);
    uint64_t regions = has & HAS_REGIONS ? tj_take_number(s) : 0;
    if (regions & 1)
        tj_take_section(&d->file, s, SECTION_IR);
    for (uint64_t count = regions & 1 ? 0 : regions >> 1; count--;)
        if (!tj_skip_encoded_region(d, s, NULL, 0))
            return false;
    return true;
}

bool tj_skip_encoded_op(Decoder *d, Stream *s)
{
    return (skip_op(d, s, &(TypeSink){0}) && !s->is_cut) || tj_decoder_damaged(d, s, "an op");
}

static bool skip_block(Decoder *d, Stream *s, TypeSink *sink)
{
    uint64_t header = tj_take_number(s);
    uint32_t num_args = header & 1 ? tj_take_count(s) : 0;
    for (uint32_t i = 0; i < num_args; i++) {
        uint64_t type = tj_take_number(s);
        note_type(s, sink, type >> 1);
        skip_numbers(s, type & 1);
    }
    if (header & 1 && tj_take_byte(s))
        tj_skip_use_orders(s, num_args);
    for (uint64_t count = header >> 1; count-- && !s->is_cut;)
        if (!skip_op(d, s, sink))
            return false;
    return true;
}

bool tj_skip_encoded_region(Decoder *d, Stream *s, Numbered *slots, uint32_t count)
{
    TypeSink sink = {slots, count};
    uint32_t num_blocks = tj_take_count(s);
    skip_numbers(s, num_blocks != 0);
    if (!tj_descend(d->l, NULL))
        return false;
    while (num_blocks-- && !s->is_cut)
        if (!skip_block(d, s, &sink))
            return false;
    d->l->depth--;
    return (!s->is_cut && !sink.count) || tj_decoder_damaged(d, s, "a region");
}
