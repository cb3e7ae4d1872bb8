/* The host's own source locations. The `source` of an op in the IR is an index among them. */
#include "front/builder/builder.h"

uint32_t tj_builder_source(tjit_builder *b, Text op)
{
    Origin origin = b->location ? b->origins.at[b->location - 1] : (Origin){.file = ""};
    origin.op = op.at;
    origin.op_length = op.length;
    if (!TJ_RESERVE(&b->scratch, b->origins, 2))
        return TJ_NO_SOURCE;
    uint32_t source = b->origins.count++;
    b->origins.at[source] = origin;
    /* As in text, what follows has later sources. That tells which function an op was in. */
    if (b->location) {
        b->origins.at[b->origins.count++] = b->origins.at[b->location - 1];
        b->location = b->origins.count;
    }
    return source;
}

void tj_builder_claim_ops(tjit_builder *b, tjit_op op, Value first)
{
    const Function *function = &tj_lowerer_of(b)->ir.function;
    uint32_t source = tj_builder_source(b, (Text){op->name, (size_t)op->name_length});
    for (Value value = first; value < function->num_ops && !tj_failed(&b->diag); value++)
        function->sources[value] = source;
    tj_lowerer_of(b)->ir.source = b->location - 1;
}

/* One copy of each name. */
static Text keep_file(tjit_builder *b, const char *file)
{
    const Origin *last = b->location ? &b->origins.at[b->location - 1] : NULL;
    if (!last || strcmp(last->file, file) != 0) {
        uint32_t known = tj_map_find(&b->files, 0, tj_text_of(file));
        last = known ? &b->origins.at[known - 1] : NULL;
    }
    if (last)
        return (Text){last->file, last->file_length};
    Text kept = {tj_arena_string(&b->scratch, file, strlen(file)), strlen(file)};
    return kept.at && tj_map_add(&b->files, &b->scratch, 0, kept, b->origins.count + 1) ? kept
                                                                                        : (Text){0};
}

void tjit_build_location(tjit_builder *builder, const char *file, uint32_t line, uint32_t column)
{
    if (!tj_in_module(builder))
        return;
    Text kept = file ? keep_file(builder, file) : (Text){0};
    Origin origin = {"", 0, kept.at, kept.length, line, column};
    builder->location = kept.at && TJ_PUSH(&builder->scratch, builder->origins, origin)
                            ? builder->origins.count
                            : 0;
    tj_lowerer_of(builder)->ir.source = builder->location - 1;
    _Static_assert(TJ_NO_SOURCE == UINT32_MAX, "no location is no source");
}
