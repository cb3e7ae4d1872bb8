#include "mlir/form.h"

#include "base/hash.h"

bool tj_set_segments(Lowerer *l, Operation *op, const uint32_t *ends, uint32_t count)
{
    if ((count ? ends[count - 1] : 0) != op->operands.count)
        return tj_op_error(l, "has %u operands, which 'operandSegmentSizes' does not add up to",
                           op->operands.count);
    for (uint32_t i = 0; i < count; i++)
        if (!TJ_PUSH(l->scratch, op->segments, ends[i]))
            return false;
    return true;
}

/* An end past any number of operands stays so. NULL after an error. */
static uint32_t *decode_ends(Lowerer *l, Arena *arena, Attr attr, uint32_t *count)
{
    Ints sizes;
    uint32_t *ends = tj_attr_ints(l, attr, &sizes) ? TJ_NEW(arena, uint32_t, sizes.count) : NULL;
    uint64_t end = 0;
    for (uint32_t i = 0; ends && i < sizes.count; i++) {
        end += (uint64_t)sizes.at[i] > UINT32_MAX ? UINT32_MAX : (uint64_t)sizes.at[i];
        ends[i] = end > UINT32_MAX ? UINT32_MAX : (uint32_t)end;
    }
    *count = sizes.count;
    return ends;
}

bool tj_find_segments(Lowerer *l, Operation *op)
{
    Attr attr = tj_find_attr(op, "operandSegmentSizes");
    if (!attr && (attr = tj_find_attr(op, "operand_segment_sizes"))) /* MLIR 16 and older */
        l->has_older_syntax = true;
    uint32_t count = 0;
    const uint32_t *ends = attr ? decode_ends(l, &l->local, attr, &count) : NULL;
    return !attr || (ends && tj_set_segments(l, op, ends, count));
}

static bool says_nothing(Lowerer *l, const AttrSchema *attr, Attr value)
{
    if (!(attr->flags & SCHEMA_EMPTY_DEFAULT))
        return attr->flags & SCHEMA_INERT;
    if (tj_attr_kind(value) == ATTR_NUMBER)
        return !tj_attr_is_true(l, value);
    Text word = tj_attr_keyword(value);
    return (tj_text_is(word, "none") || tj_text_is(word, "ccc")) && word.at[word.length] == '>';
}

/* Sources give attributes in the schema's order, so the search starts after the last found. */
static const AttrSchema *find_attr(const OpSchema *schema, Text name, uint32_t *next)
{
    const AttrSchema *attrs = schema ? tj_schema_attrs(schema) : NULL;
    for (uint32_t tried = 0; attrs && tried < schema->num_attrs; tried++) {
        const AttrSchema *attr = &attrs[*next];
        *next = *next + 1 == schema->num_attrs ? 0 : *next + 1;
        if (attr->name_length == name.length &&
            (tj_schema_text(attr->name) == name.at ||
             memcmp(tj_schema_text(attr->name), name.at, name.length) == 0))
            return attr;
    }
    return NULL;
}

/* Checks the op's attributes, and drops those that say nothing. */
static bool sift_attrs(Lowerer *l, Operation *op, const OpSchema *schema)
{
    Verifier *verifier = tj_verifier(l);
    if (!verifier ||
        (++verifier->num_forms == FORMS_BEFORE_SUITED &&
         !(verifier->suited = TJ_NEW_ZEROED(l->scratch, SuitedAttr, NUM_SUITED_ATTRS))))
        return false;
    uint32_t next = 0, num_kept = 0;
    for (uint32_t i = 0; i < op->attrs.count; i++) {
        NamedAttr attr = op->attrs.at[i];
        Text name = {attr.name, attr.length};
        const AttrSchema *known = find_attr(schema, name, &next);
        SuitedAttr unkept = {0}, *suited = &unkept;
        if (known && verifier->suited)
            suited = &verifier->suited[tj_hash_mix((uintptr_t)attr.value, (uintptr_t)known << 8) %
                                       NUM_SUITED_ATTRS];
        if (suited->value != attr.value || suited->schema != known) {
            if (op->def &&
                !(known && tj_follows_rule(l, attr.value, tj_schema_rule(known->rule))) &&
                !tj_verify_entry(l, name, attr.value))
                return false;
            *suited =
                (SuitedAttr){attr.value, known, !known || !says_nothing(l, known, attr.value)};
        }
        if (suited->is_kept)
            op->attrs.at[num_kept++] = attr;
    }
    op->attrs.count = num_kept;
    return true;
}

const Form *tj_new_form(Lowerer *l, Operation *op)
{
    const OpSchema *schema = tj_schema_of(l, op->def);
    if (!tj_verify_required(l, op) || !sift_attrs(l, op, schema))
        return NULL;
    Form *form = tj_arena_alloc(l->scratch, sizeof *form + op->attrs.count * sizeof *form->attrs);
    if (!form)
        return NULL;
    *form = (Form){.num_attrs = op->attrs.count};
    for (uint32_t i = 0; i < op->attrs.count; i++)
        form->attrs[i] = op->attrs.at[i];
    Attr sizes = schema && schema->num_segments ? tj_find_attr(op, "operandSegmentSizes") : NULL;
    if (sizes)
        form->segment_ends = decode_ends(l, l->scratch, sizes, &form->num_segments);
    return tj_failed(l->diag) ? NULL : form;
}
