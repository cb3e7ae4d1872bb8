/* An op's properties, which only its schema can take apart. */
#include "front/bytecode/decoder.h"

/* NULL for one that is absent, and after an error. */
static Attr take_property(Decoder *d, Stream *s, Storage storage)
{
    if (storage == STORED_FLAG)
        return tj_take_byte(s) ? UNIT_ATTR : NULL;
    uint64_t number = tj_take_number(s);
    if (storage == STORED_NUMBER)
        return number ? tj_integer_attr(d->l, d->l->i32, (int64_t)number) : NULL;
    if (storage == STORED_OPTIONAL)
        return number & 1 ? tj_attr_at(d, s, number >> 1) : NULL;
    return tj_attr_at(d, s, number);
}

/* Either the first sizes in order, or those that are not zero, each above its index. */
static void take_sizes(Stream *s, uint32_t *sizes, uint32_t count)
{
    uint64_t first = tj_take_number(s);
    bool is_sparse = first & 1;
    uint64_t index_bits = is_sparse && first >> 1 ? tj_take_number(s) : 0;
    s->is_cut |= first >> 1 > count || index_bits > 8;
    for (uint64_t i = 0; i < first >> 1 && !s->is_cut; i++) {
        uint64_t number = tj_take_number(s);
        uint64_t index = is_sparse ? number & ((1U << index_bits) - 1) : i;
        if (!(s->is_cut |= index >= count || number >> index_bits > INT32_MAX / count))
            sizes[index] = (uint32_t)(number >> index_bits);
    }
}

static bool decode_segments(Decoder *d, Stream *s, Form *form)
{
    Lowerer *l = d->l;
    uint32_t count = form->num_segments;
    uint32_t *sizes = TJ_NEW_ZEROED(l->scratch, uint32_t, 2 * (size_t)count);
    if (!sizes)
        return false;
    take_sizes(s, sizes, count);
    form->segment_ends = sizes + count;
    for (uint32_t i = 0, end = 0; i < count; i++)
        form->segment_ends[i] = end += sizes[i];
    Attr attr =
        tj_numbers_attr(l, ATTR_ARRAY, l->i32, (Text){(const char *)sizes, count * sizeof *sizes});
    form->attrs[form->num_attrs++] =
        (NamedAttr){"operandSegmentSizes", strlen("operandSegmentSizes"), attr};
    return attr != NULL;
}

static bool decode_attrs(Decoder *d, Stream *s, const OpSchema *schema, Form *form)
{
    Lowerer *l = d->l;
    const AttrSchema *attrs = tj_schema_attrs(schema);
    for (const AttrSchema *attr = attrs; attr < attrs + schema->num_attrs && !tj_failed(l->diag);
         attr++) {
        Text name = {tj_schema_text(attr->name), attr->name_length};
        Attr value = take_property(d, s, attr->storage);
        if (value && (!l->op->def || tj_verify_entry(l, name, value)))
            form->attrs[form->num_attrs++] = (NamedAttr){name.at, name.length, value};
    }
    return !tj_failed(l->diag);
}

const Form *tj_decode_form(Decoder *d, const Stream *s, const KnownName *name, uint64_t index)
{
    const OpSchema *schema = name->schema;
    if (index >= d->file.properties.count) {
        tj_decoder_damaged(d, s, "the number of an op's properties");
        return NULL;
    }
    for (const Form *form = d->forms[index]; form; form = form->next)
        if (form->name == name)
            return form;
    Text bytes = d->file.properties.at[index];
    Stream own = {(const uint8_t *)bytes.at, (const uint8_t *)bytes.at + bytes.length, false};
    Form *form = tj_arena_alloc(d->l->scratch,
                                sizeof *form + (schema->num_attrs + 1U) * sizeof *form->attrs);
    if (!form)
        return NULL;
    *form = (Form){.name = name, .next = d->forms[index], .num_segments = schema->num_segments};
    if (!decode_attrs(d, &own, schema, form) ||
        (form->num_segments && !decode_segments(d, &own, form)))
        return NULL;
    if (own.is_cut || own.at != own.end) {
        tj_decoder_damaged(d, &own, "an op's properties");
        return NULL;
    }
    return d->forms[index] = form;
}
