/* Decodes attributes that are records, and hands those that are text to the parser. */
#include "mlir/hooks.h"
#include "mlir/limits.h"

const char tj_unit_text[TEXT_PADDING] = "unit";
const char tj_no_text[TEXT_PADDING];

Attr tj_new_attr(Lowerer *l, AttrRecord record)
{
    enum { MAX_WEIGHT = 1 << 25 };
    uint64_t weight = record.count;
    for (uint32_t i = 0; i < record.count; i++) {
        const AttrRecord *item = tj_attr_record(record.items[i].value);
        weight += item ? item->weight : 0;
        record.depth = item && item->depth >= record.depth ? item->depth + 1 : record.depth;
    }
    if (record.depth > MAX_DEPTH)
        tj_too_deep(l->diag, l->ir.source);
    else if (weight > MAX_WEIGHT)
        tj_past_limit(l, "an attribute has more than 32 million parts");
    record.weight = (uint32_t)weight;
    return tj_failed(l->diag) ? NULL
                              : tj_record_attr(tj_arena_copy(l->scratch, &record, sizeof record));
}

Attr tj_integer_attr(Lowerer *l, TypeRef type, int64_t value)
{
    struct Integer {
        AttrRecord record;
        uint64_t bits;
    } *made = TJ_NEW(l->scratch, struct Integer, 1);
    if (!made)
        return NULL;
    made->bits = (uint64_t)value << (64 - type->bits) >> (64 - type->bits);
    made->record = (AttrRecord){.kind = ATTR_NUMBER,
                                .type = type,
                                .bytes = {(const char *)&made->bits, (type->bits + 7) / 8},
                                .element = type,
                                .num_elements = 1,
                                .is_splat = true};
    return tj_record_attr(&made->record);
}

static AttrKind kind_of_keyword(const char *at)
{
    static const AttrKind kinds[] = {ATTR_DENSE,  ATTR_ARRAY,      ATTR_NUMBER,     ATTR_NUMBER,
                                     ATTR_UNIT,   ATTR_AFFINE_MAP, ATTR_AFFINE_SET, ATTR_RESOURCE,
                                     ATTR_SPARSE, ATTR_OTHER,      ATTR_OTHER,      ATTR_OTHER};
    int index = tj_word_index(tj_word_at(at), "dense array true false unit affine_map affine_set "
                                              "dense_resource sparse loc strided distinct");
    return index < 0 ? ATTR_TYPE : kinds[index];
}

AttrKind tj_attr_kind(Attr attr)
{
    const AttrRecord *record = tj_attr_record(attr);
    if (record)
        return record->kind;
    switch (*tj_attr_text(attr)) {
    case '-':
    case '0' ... '9': return ATTR_NUMBER;
    case '"': return ATTR_STRING;
    case '@': return ATTR_SYMBOL;
    case '[': return ATTR_LIST;
    case '{': return ATTR_DICTIONARY;
    case '#':
    case '<': return ATTR_DIALECT;
    default: return kind_of_keyword(tj_attr_text(attr));
    }
}

bool tj_is_dialect_attr(Attr attr, Text name)
{
    const AttrRecord *record = tj_attr_record(attr);
    if (record)
        return record->kind == ATTR_DIALECT && tj_same_text(record->bytes, name);
    return tj_text_is_dialect_attr(tj_attr_text(attr), name);
}

static bool is_of_kind(Lowerer *l, const AttrRecord *record, AttrKind kind, const char *what)
{
    return record->kind == kind || tj_op_error(l, "needs %s as an attribute", what);
}

static bool record_int(Lowerer *l, const AttrRecord *record, int64_t *value)
{
    if (record->kind != ATTR_NUMBER || !tj_is_integer(record->type))
        return tj_op_error(l, "needs an integer as an attribute");
    uint32_t bits = record->type->bits;
    uint64_t word = 0;
    memcpy(&word, record->bytes.at, record->bytes.length < 8 ? record->bytes.length : 8);
    unsigned unused = bits > 1 && bits < 64 && record->type->signedness != UNSIGNED ? 64 - bits : 0;
    *value = (int64_t)(word << unused) >> unused;
    for (size_t i = sizeof word; i + 1 < record->bytes.length; i++)
        if (record->bytes.at[i] != (char)(*value >> 63))
            return tj_op_error(l, "needs an integer of at most 64 bits as an attribute");
    return true;
}

bool tj_attr_int(Lowerer *l, Attr attr, int64_t *value)
{
    const AttrRecord *record = tj_attr_record(attr);
    *value = 0;
    return record ? record_int(l, record, value)
                  : tj_attr_is_present(l, attr) && tj_text_int(l, tj_attr_text(attr), value);
}

bool tj_attr_is_true(Lowerer *l, Attr attr)
{
    int64_t value;
    return attr && tj_attr_kind(attr) == ATTR_NUMBER && tj_attr_int(l, attr, &value) && value;
}

bool tj_attr_string(Lowerer *l, Attr attr, Text *string)
{
    const AttrRecord *record = tj_attr_record(attr);
    *string = record && record->kind == ATTR_STRING ? record->bytes : (Text){"", 0};
    return record ? is_of_kind(l, record, ATTR_STRING, "a string")
                  : tj_attr_is_present(l, attr) && tj_text_string(l, tj_attr_text(attr), string);
}

bool tj_attr_is_string(Lowerer *l, Attr attr, const char *string)
{
    Text own;
    return attr && tj_attr_kind(attr) == ATTR_STRING && tj_attr_string(l, attr, &own) &&
           tj_text_is(own, string);
}

bool tj_attr_name(Lowerer *l, Attr attr, Text *name, Text *nested)
{
    const AttrRecord *record = tj_attr_record(attr);
    if (nested)
        *nested = (Text){"", 0};
    if (!record)
        return tj_attr_is_present(l, attr) && tj_text_name(l, tj_attr_text(attr), name, nested);
    *name = record->bytes;
    if (nested && record->kind == ATTR_SYMBOL && record->count)
        return tj_attr_name(l, record->items->value, nested, NULL);
    return record->kind == ATTR_STRING || is_of_kind(l, record, ATTR_SYMBOL, "a symbol");
}

TypeRef tj_attr_as_type(Lowerer *l, Attr attr)
{
    const AttrRecord *record = tj_attr_record(attr);
    if (record)
        return is_of_kind(l, record, ATTR_TYPE, "a type") ? record->type : NULL;
    return tj_attr_is_present(l, attr) ? tj_text_as_type(l, tj_attr_text(attr)) : NULL;
}

TypeRef tj_attr_type(Lowerer *l, Attr attr)
{
    const AttrRecord *record = tj_attr_record(attr);
    if (record)
        return record->type && record->kind != ATTR_TYPE && record->kind != ATTR_ARRAY
                   ? record->type
                   : l->none;
    return tj_attr_is_present(l, attr) ? tj_text_type(l, tj_attr_text(attr)) : NULL;
}

Text tj_attr_keyword(Attr attr)
{
    const AttrRecord *record = tj_attr_record(attr);
    if (record)
        return record->kind == ATTR_STRING ? record->bytes : (Text){"", 0};
    const char *at = tj_text_inside(tj_attr_text(attr));
    return tj_word_at(at + (*at == '"'));
}

static int index_of_number(Lowerer *l, Attr attr, const char *words)
{
    int64_t number;
    if (!tj_attr_int(l, attr, &number) || number < 0)
        return -1;
    for (int64_t skipped = 0; words && skipped < number; skipped++)
        words = strchr(words + 1, ' ');
    return words ? (int)number : -1;
}

int tj_attr_enum(Lowerer *l, Attr attr, const char *words)
{
    if (!tj_attr_is_present(l, attr))
        return -1;
    const AttrRecord *record = tj_attr_record(attr);
    const char *at = tj_text_inside(tj_attr_text(attr));
    bool is_number = record ? record->kind == ATTR_NUMBER : tj_char_is(*at, CHAR_DIGIT);
    int index =
        is_number
            ? index_of_number(l, record ? attr : tj_text_attr(at), words)
            : tj_word_index(record ? tj_attr_keyword(attr) : tj_word_at(at + (*at == '"')), words);
    if (index < 0)
        tj_error_at(l, at, "expected one of: %s", words);
    return index;
}

unsigned tj_attr_flags(Lowerer *l, Attr attr, const char *words)
{
    int64_t flags = 0;
    if (!attr)
        return 0;
    if (!tj_attr_record(attr) && !tj_char_is(*tj_attr_text(attr), CHAR_DIGIT))
        return tj_text_flags(tj_attr_text(attr), words);
    tj_attr_int(l, attr, &flags);
    return (unsigned)flags;
}

AttrWalk tj_attr_walk(Lowerer *l, Attr attr)
{
    const AttrRecord *record = tj_attr_record(attr);
    if (!record)
        return attr ? tj_text_walk(l, tj_attr_text(attr)) : (AttrWalk){0};
    if (record->kind != ATTR_LIST &&
        !is_of_kind(l, record, ATTR_DICTIONARY, "a list or a dictionary"))
        return (AttrWalk){0};
    return (AttrWalk){.item = record->items,
                      .end = record->count ? record->items + record->count : record->items};
}

bool tj_attr_next(Lowerer *l, AttrWalk *walk)
{
    if (walk->item == walk->end)
        return walk->at && *walk->at != walk->closer && tj_text_next(l, walk);
    walk->name = (Text){walk->item->name, walk->item->length};
    walk->value = walk->item++->value;
    return true;
}

bool tj_attr_is_present(Lowerer *l, Attr attr)
{
    return attr || tj_op_error(l, "lacks an attribute that it needs");
}

uint32_t tj_attr_length(Lowerer *l, Attr attr)
{
    uint32_t length = 0;
    for (AttrWalk walk = tj_attr_walk(l, attr); tj_attr_next(l, &walk);)
        length++;
    return length;
}

Attr tj_attr_member(Lowerer *l, Attr attr, const char *name)
{
    for (AttrWalk walk = tj_attr_walk(l, attr); tj_attr_next(l, &walk);)
        if (tj_text_is(walk.name, name))
            return walk.value;
    return NULL;
}
