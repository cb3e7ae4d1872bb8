/* An op's properties, which only its schema can take apart. */
#include "front/bytecode/decoder.h"

/* NULL for one that is absent, and after an error. */
static Attr take_property(Decoder *d, Stream *s, Storage storage)
{
    if (storage == STORED_FLAG)
        return tj_take_byte(s) ? UNIT_ATTR : NULL;
    uint64_t number = tj_take_small_number(s);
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

static Attr take_segments(Lowerer *l, Stream *s, uint32_t count)
{
    uint32_t *sizes = TJ_NEW_ZEROED(l->scratch, uint32_t, count);
    if (!sizes)
        return NULL;
    take_sizes(s, sizes, count);
    return tj_numbers_attr(l, ATTR_ARRAY, l->i32,
                           (Text){(const char *)sizes, count * sizeof *sizes});
}

static bool add_properties(Decoder *d, const OpSchema *schema, Text bytes)
{
    Lowerer *l = d->l;
    Stream s = {(const uint8_t *)bytes.at, (const uint8_t *)bytes.at + bytes.length, false};
    const AttrSchema *attrs = tj_schema_attrs(schema);
    for (const AttrSchema *attr = attrs; attr < attrs + schema->num_attrs; attr++) {
        Attr value = take_property(d, &s, attr->storage);
        if (value && !TJ_PUSH(l->scratch, l->op->attrs,
                              (NamedAttr){tj_schema_text(attr->name), attr->name_length, value}))
            return false;
    }
    if (schema->num_segments)
        tj_add_attr(l, l->op, "operandSegmentSizes", take_segments(l, &s, schema->num_segments));
    return !tj_failed(l->diag) &&
           ((!s.is_cut && s.at == s.end) || tj_decoder_damaged(d, &s, "an op's properties"));
}

static bool add_dictionary(Decoder *d, const Stream *s, uint64_t index)
{
    const AttrRecord *record = tj_attr_record(tj_attr_at(d, s, index));
    if (!record || record->kind != ATTR_DICTIONARY)
        return tj_decoder_damaged(d, s, "an op's attributes");
    for (uint32_t i = 0; i < record->count; i++)
        if (!TJ_PUSH(d->l->scratch, d->l->op->attrs, record->items[i]))
            return false;
    return true;
}

/* What one look at the op's attributes takes. Text is read a word at a time, and elements have
 * limits of their own. */
static uint64_t cost_of_attrs(const Operation *op, bool counts_text)
{
    uint64_t cost = op->attrs.count * sizeof(NamedAttr), text_bytes = 0;
    for (uint32_t i = 0; i < op->attrs.count; i++) {
        Attr attr = op->attrs.at[i].value;
        const AttrRecord *record = tj_attr_record(attr);
        if (!record) {
            text_bytes += counts_text ? strlen(tj_attr_text(attr)) : 0;
        } else if (record->kind != ATTR_DENSE && record->kind != ATTR_RESOURCE) {
            cost += record->weight;
            text_bytes += counts_text ? record->bytes.length : 0;
        }
    }
    return cost + text_bytes / sizeof(uint64_t);
}

/* Each op looks at its form again, so a costly one is not to be kept, but charged for each. */
static const Form *decode_form(Decoder *d, const Stream *s, const KnownName *name, unsigned has,
                               uint64_t dictionary, uint64_t properties, bool *may_keep)
{
    enum { MAX_KEPT_COST = 4096 };
    Operation *op = d->l->op;
    *may_keep = false;
    if ((has & HAS_PROPERTIES &&
         !add_properties(d, name->schema, d->file.properties.at[properties])) ||
        (has & HAS_ATTRS && !add_dictionary(d, s, dictionary)) ||
        !tj_charge(d, cost_of_attrs(op, false)))
        return NULL;
    const Form *form = tj_new_form(d->l, op);
    uint64_t cost = cost_of_attrs(op, true); /* of those that are left */
    *may_keep = form && cost <= MAX_KEPT_COST;
    return *may_keep || tj_charge(d, cost) ? form : NULL;
}

const Form *tj_look_up_form(Decoder *d, Stream *s, KnownName *name, unsigned has)
{
    bool may_keep;
    if (!has)
        return name->plain = decode_form(d, s, name, 0, 0, 0, &may_keep);
    const uint8_t *start = s->at;
    uint64_t dictionary = has & HAS_ATTRS ? tj_take_number(s) : 0;
    uint64_t properties = has & HAS_PROPERTIES ? tj_take_number(s) : 0;
    if (s->is_cut || (has & HAS_PROPERTIES && properties >= d->file.properties.count)) {
        tj_decoder_damaged(d, s, "the number of an op's properties");
        return NULL;
    }
    KnownForm *latest = has == HAS_PROPERTIES ? &d->latest_forms[properties] : NULL;
    /* Most properties have one user, and so need no place in the map. */
    bool is_mapped = !latest || latest->name;
    uint32_t scope = 2 * (uint32_t)(name - d->names) + (has & HAS_ATTRS);
    Text key = {(const char *)start, (size_t)(s->at - start)};
    uint32_t number = is_mapped ? tj_map_find(&d->form_numbers, scope, key) : 0;
    const Form *form = number ? d->forms.at[number - 1]
                              : decode_form(d, s, name, has, dictionary, properties, &may_keep);
    if (!number && !may_keep)
        return form;
    if (latest)
        *latest = (KnownForm){name, form};
    return number || !is_mapped ||
                   (TJ_PUSH(d->l->scratch, d->forms, form) &&
                    tj_map_add(&d->form_numbers, d->l->scratch, scope, key, d->forms.count))
               ? form
               : NULL;
}
