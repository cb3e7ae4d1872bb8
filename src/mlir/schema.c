#include "mlir/schema.h"

#include "mlir/hooks.h"

/* Defines `texts`, `rules`, `attrs`, `ops`, which is sorted by name, and `extra_attrs`. */
#include "op_schemas.inc"

const OpSchema *tj_find_schema(Text op)
{
    size_t low = 0;
    for (size_t high = sizeof ops / sizeof *ops; low < high;) {
        size_t middle = low + (high - low) / 2;
        const char *name = texts + ops[middle].name;
        int order = strncmp(name, op.at, op.length);
        if (!order && strlen(name) == op.length)
            return &ops[middle];
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

const OpSchema *tj_schema_at(size_t index)
{
    return index < sizeof ops / sizeof *ops ? &ops[index] : NULL;
}

const AttrSchema *tj_schema_attrs(const OpSchema *schema)
{
    return &attrs[schema->first_attr];
}

const AttrRule *tj_schema_rule(unsigned index)
{
    return &rules[index];
}

const char *tj_schema_text(unsigned offset)
{
    return texts + offset;
}

static const AttrRule *search(const AttrSchema *list, size_t count, Text name)
{
    for (const AttrSchema *attr = list; attr < list + count; attr++)
        if (tj_same_text((Text){texts + attr->name, attr->name_length}, name))
            return &rules[attr->rule];
    return NULL;
}

const AttrRule *tj_find_attr_rule(const OpSchema *schema, Text name)
{
    const AttrRule *rule = schema ? search(tj_schema_attrs(schema), schema->num_attrs, name) : NULL;
    return rule ? rule : search(extra_attrs, sizeof extra_attrs / sizeof *extra_attrs, name);
}

static bool is_case(const char *words, int64_t number)
{
    Text word = tj_next_word(&words);
    for (; number > 0 && word.length; number--)
        word = tj_next_word(&words);
    return !number && word.length && *word.at != '-';
}

static bool has_bits(TypeRef type, unsigned bits)
{
    if (type && bits == ANY_BITS)
        return tj_is_integer(type);
    if (!type || bits == INDEX_BITS)
        return type && type->kind == TYPE_INDEX;
    return type->kind == TYPE_INTEGER && type->bits == bits && type->signedness == SIGNLESS;
}

static bool is_allowed_number(Lowerer *l, Attr attr, const AttrRule *rule)
{
    int64_t number;
    if (!rule->bits)
        return true;
    if (!has_bits(tj_attr_type(l, attr), rule->bits) || !tj_attr_int(l, attr, &number))
        return false;
    unsigned broken = (number < 0 ? BOUND_NOT_NEGATIVE : 0) | (!number ? BOUND_NOT_ZERO : 0) |
                      (__builtin_popcountll((uint64_t)number) > 1 ? BOUND_POWER_OF_TWO : 0) |
                      (number > rule->maximum ? BOUND_MAXIMUM : 0);
    return !(broken & rule->bounds) && (!rule->words || is_case(texts + rule->words, number));
}

static bool is_allowed_string(Lowerer *l, Attr attr, const AttrRule *rule)
{
    Text string;
    return !rule->words ||
           (tj_attr_string(l, attr, &string) && tj_word_index(string, texts + rule->words) >= 0);
}

static bool has_allowed_items(Lowerer *l, Attr list, const AttrRule *rule)
{
    if (!rule->item)
        return true;
    for (AttrWalk walk = tj_attr_walk(l, list); tj_attr_next(l, &walk);)
        if (!tj_follows_rule(l, walk.value, &rules[rule->item]))
            return false;
    return true;
}

bool tj_follows_rule(Lowerer *l, Attr attr, const AttrRule *rule)
{
    AttrKind kind = tj_attr_kind(attr);
    const AttrRecord *record = tj_attr_record(attr);
    if (!(rule->kinds >> kind & 1))
        return false;
    switch (kind) {
    case ATTR_NUMBER: return is_allowed_number(l, attr, rule);
    case ATTR_STRING: return is_allowed_string(l, attr, rule);
    case ATTR_LIST: return has_allowed_items(l, attr, rule);
    case ATTR_ARRAY:
        return !rule->bits ||
               has_bits(record ? record->type : tj_text_array_type(l, tj_attr_text(attr)),
                        rule->bits);
    case ATTR_DIALECT:
        return !rule->name || tj_is_dialect_attr(attr, tj_text_of(texts + rule->name));
    default: return true;
    }
}
