/* One op's text among the builder's calls. */
#include "front/text/text.h"

#include "front/builder/transcript.h"
#include "syntax/extent.h"

/* A name that is repeated is that of several results. Returns how many it has taken, or 0. */
static size_t bind_name(tjit_builder *b, Parser *p, const char *const *names,
                        const tjit_value *values, size_t count)
{
    if (!*names || **names != '%')
        return TJ_MISUSE(b, "a value's name must start with '%%'");
    size_t num_same = 1;
    while (num_same < count && names[num_same] && strcmp(names[num_same], *names) == 0)
        num_same++;
    TypedValues operands;
    const char *kept = p->at = tj_padded_copy(&b->scratch, tj_text_of(*names));
    NameId id = kept && tj_builder_use_all(b, values, num_same, &operands) ? tj_parse_name(p) : 0;
    return id && (!*p->at || tj_expected(p, "the end of a value's name")) &&
                   tj_define_name(p, id, kept, operands.at, operands.count)
               ? num_same
               : 0;
}

/* The op that has just been read is the first spare one. */
static const Operation *latest_op(const Lowerer *l)
{
    return l->spare_ops;
}

/* The builder's blocks have no names, so any that the text gives is of none. */
static bool check_successors(tjit_builder *b)
{
    return !latest_op(tj_lowerer_of(b))->successors.count ||
           TJ_INVALID(b, "an op's text has no blocks to branch to; use tjit_build_operation()");
}

static bool read_text(tjit_builder *b, Parser *p, Text text)
{
    Lowerer *l = p->l;
    uint32_t first_use = l->uses.count, misses_before = tj_store_misses(l->module->store);
    p->at = tj_skip_space(text.at);
    l->ir.source = tj_builder_source(b, tj_op_name_at(p->at));
    l->checked_start = (uintptr_t)text.at;
    l->checked_bytes = text.length;
    bool is_read = tj_read_op(p) && tj_check_forwards(p) && check_successors(b) &&
                   (!*p->at || tj_expected(p, "the end of the op"));
    tj_have_no_text(l);
    b->num_misses += tj_store_misses(l->module->store) - misses_before;
    for (uint32_t i = first_use; i < l->uses.count; i++)
        l->uses.at[i].place = tj_builder_place(b);
    l->ir.source = b->location - 1;
    return is_read;
}

tjit_value tjit_build_text(tjit_builder *builder, const char *text, const char *const *names,
                           const tjit_value *values, size_t count)
{
    if (!tj_in_block(builder) || !(text || TJ_MISUSE(builder, "an op needs its text")) ||
        !tj_builder_has_array(builder, names, count) ||
        !tj_builder_has_array(builder, values, count))
        return NULL;
    Lowerer *l = tj_lowerer_of(builder);
    Text kept = {tj_padded_copy(&builder->scratch, tj_text_of(text)), strlen(text)};
    Parser *p = TJ_PARSER_AT(l, kept.at);
    if (!kept.at || !tj_begin_text(p, kept.length))
        return NULL;
    for (size_t i = 0, taken; i < count; i += taken)
        if (!(taken = bind_name(builder, p, names + i, values + i, count - i)))
            return NULL;
    if (!read_text(builder, p, kept))
        return NULL;
    if (tj_is_recording(builder))
        tj_record_text(builder, kept.at, names, values, count, latest_op(l)->results.count);
    return tj_builder_name_results(builder, latest_op(l));
}
