/* Ops in a builder's transcript: in their generic form, or as the host's own text. */
#include "front/builder/transcript.h"
#include "syntax/extent.h"

#include <stdlib.h>

static Text name_of(tjit_op op)
{
    return (Text){op->name, (size_t)op->name_length};
}

void tj_record_op(tjit_builder *b, tjit_value result, uint32_t num_results, tjit_op op,
                  const tjit_value *operands, size_t count)
{
    Passage *to = b->transcript->pen.ops;
    TypeRef type = result ? tj_built_value(b, result).type : NULL;
    if (num_results > 1)
        tj_write(b, to, "$>%n$u:$u = ", tj_new_text_name(b), num_results);
    else
        tj_write(b, to, result ? "$>$v = " : "$>", result);
    tj_write(b, to, "$q($V)", name_of(op), operands, count);
    tj_write_attrs(b, to, op, NULL);
    tj_write(b, to, " : ($T) -> (", operands, count);
    for (uint32_t i = 0; type && i < num_results; i++)
        tj_write(b, to, i ? ", $t" : "$t", num_results > 1 ? type->members[i].type : type);
    tj_write(b, to, ")$.");
    if (num_results > 1)
        tj_record_aggregate(b, result, NULL, num_results);
}

/* One that is never read must still differ from an empty one. */
static void write_regions(tjit_builder *b, const tjit_operation *given, Passage *regions)
{
    Passage *to = b->transcript->pen.ops;
    for (size_t i = 0; i < given->num_regions; i++) {
        bool is_empty = !given->regions[i].build;
        tj_write(b, &regions[i], is_empty ? "" : "$>^body:\n");
        tj_write(b, to, "$s{$s$p", i ? ", " : " (", is_empty ? "" : "\n", &regions[i]);
        tj_write(b, to, is_empty ? "}$s" : "$>}$s", i + 1 == given->num_regions ? ")" : "");
    }
}

Blanks tj_record_operation(tjit_builder *b, const tjit_operation *given, const Operation *op)
{
    Passage *to = b->transcript->pen.ops;
    Passage *all = TJ_NEW_ZEROED(&b->scratch, Passage, 1 + given->num_regions);
    if (!all)
        return (Blanks){0};
    Blanks blanks = {all, all + 1};
    /* Its ops are the builder's own. */
    if (b->num_open == 1 && given->num_regions &&
        tj_text_is(name_of(given->op), "builtin.module")) {
        tj_write(b, to, "$p", blanks.regions);
        return blanks;
    }
    tj_write(b, to, "$>$p$q($V)", blanks.results, name_of(given->op), given->operands,
             given->num_operands);
    for (size_t i = 0; i < given->num_successors; i++)
        tj_write(b, to, "$s$b$s", i ? ", " : "[", given->successors[i],
                 i + 1 == given->num_successors ? "]" : "");
    write_regions(b, given, blanks.regions);
    tj_write_attrs(b, to, given->op, given->attrs);
    tj_write(b, to, " : ($T) -> (", given->operands, given->num_operands);
    for (uint32_t i = 0; i < op->result_types.count; i++)
        tj_write(b, to, i ? ", $t" : "$t", op->result_types.at[i]);
    tj_write(b, to, ")$.");
    return blanks;
}

void tj_record_results(tjit_builder *b, Passage *to, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        tj_write(b, to, i + 1 < count ? "%$u, " : "%$u = ", b->values.count + i);
}

Pen tj_record_region(tjit_builder *b, Passage *region, const RegionCall *call, tjit_block entry)
{
    Pen *pen = &b->transcript->pen, outer = *pen;
    Passage *start = TJ_NEW_ZEROED(&b->scratch, Passage, 1);
    if (call) {
        *region = (Passage){0};
        tj_write(b, region, "$>$b$A:\n", entry, entry);
        pen->constants = call->parent ? pen->constants : start;
    } else {
        pen->declarations = start;
    }
    tj_write(b, region, "$p", start);
    pen->depth += region->chars.count != 0;
    pen->ops = region;
    return outer;
}

/* The op's own results are given our names. */
static const char *after_results(const char *at)
{
    if (*at != '%')
        return at;
    while (*at != '=')
        at = tj_skip_space(tj_token_end(at));
    return tj_skip_space(at + 1);
}

/* `given` leads from a name to 1 + its first index in `values`. Any other is of the op's regions.
 */
static void write_name(tjit_builder *b, Text token, const NameMap *given, const tjit_value *values,
                       size_t count, uint32_t prefix)
{
    Passage *to = b->transcript->pen.ops;
    const char *hash = memchr(token.at, '#', token.length);
    size_t number =
        tj_map_find(given, 0, (Text){token.at, hash ? (size_t)(hash - token.at) : token.length});
    size_t index = number - 1 + (hash ? strtoul(hash + 1, NULL, 10) : 0);
    if (number && index < count) {
        tj_write(b, to, "$v", values[index]);
    } else {
        tj_write(b, to, "%n$u.", prefix);
        tj_append(&b->scratch, &to->chars, (Text){token.at + 1, token.length - 1});
    }
}

void tj_record_text(tjit_builder *b, const char *text, const char *const *names,
                    const tjit_value *values, size_t count, uint32_t num_results)
{
    Passage *to = b->transcript->pen.ops;
    uint32_t prefix = tj_new_text_name(b);
    NameMap given = {0};
    for (size_t i = 0; i < count; i++) {
        uint32_t *entry = tj_map_entry(&given, &b->scratch, 0, tj_text_of(names[i]));
        if (entry && !*entry)
            *entry = (uint32_t)i + 1;
    }
    tj_write(b, to, "$>");
    tj_record_results(b, to, num_results);
    bool has_location = false;
    for (const char *at = after_results(tj_skip_space(text)), *next; *at; at = next) {
        Text token = {at, (size_t)(tj_token_end(at) - at)};
        next = tj_skip_space(at + token.length);
        has_location |= tj_text_is(token, "loc");
        if (*at == '%')
            write_name(b, token, &given, values, count, prefix);
        else
            tj_append(&b->scratch, &to->chars, token);
        if (*next) /* a last comment would take the location with it */
            tj_append(&b->scratch, &to->chars,
                      (Text){at + token.length, (size_t)(next - at) - token.length});
    }
    tj_write(b, to, has_location ? "\n" : "$.");
}
