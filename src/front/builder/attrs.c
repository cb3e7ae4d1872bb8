/* The caller's attributes, as records that last until the builder is reset. */
#include "base/pages.h"
#include "front/builder/builder.h"
#include "mlir/data.h"
#include "syntax/attr.h"

BuiltAttr *tj_builder_attr(tjit_builder *b, tjit_attr attr)
{
    uintptr_t index = tj_handle_index(attr, b->module_serial);
    if (TJ_LIKELY(index < b->attrs.count))
        return &b->attrs.at[index];
    TJ_MISUSE(b, attr ? "an attribute belongs to another module" : "an attribute is NULL");
    return NULL;
}

static tjit_attr name_attr(tjit_builder *b, Attr attr)
{
    if (!attr || tj_failed(&b->diag) || !TJ_PUSH(&b->scratch, b->attrs, (BuiltAttr){.attr = attr}))
        return NULL;
    return tj_handle(b->module_serial, b->attrs.count - 1);
}

/* Its `at` is NULL after an error. */
static Text keep(tjit_builder *b, const void *bytes, size_t size_bytes)
{
    if (size_bytes > INT32_MAX)
        tj_past_limit(tj_lowerer_of(b), "an attribute is larger than 2 GiB");
    else if (!bytes && size_bytes)
        TJ_MISUSE(b, "the %zu bytes of an attribute are NULL", size_bytes);
    else
        return (Text){size_bytes ? tj_arena_copy(&b->scratch, bytes, size_bytes) : "", size_bytes};
    return (Text){0};
}

tjit_attr tjit_build_attr(tjit_builder *builder, const char *spelling)
{
    if (!tj_in_module(builder) ||
        !(spelling || TJ_MISUSE(builder, "an attribute needs a spelling")))
        return NULL;
    return name_attr(builder, tj_spelled_attr(tj_lowerer_of(builder), tj_text_of(spelling)));
}

tjit_attr tjit_build_int_attr(tjit_builder *builder, tjit_type type, int64_t value)
{
    TypeRef found = tj_in_module(builder) ? tj_builder_type(builder, type) : NULL;
    if (found && (!tj_is_integer(found) || found->bits - 1 >= 64))
        TJ_INVALID(builder, "tjit_build_int_attr() takes integers of up to 64 bits, not %s",
                   tj_type_text(tj_lowerer_of(builder), found));
    else if (found)
        return name_attr(builder, tj_integer_attr(tj_lowerer_of(builder), found, value));
    return NULL;
}

/* Large elements are copied straight to where the module will use them. */
static Text keep_apart(tjit_builder *b, const void *bytes, size_t size_bytes)
{
    uint8_t *copy = tj_arena_pages(&b->module_arena, size_bytes, 1, false);
    return (Text){copy ? memcpy(copy, bytes, size_bytes) : NULL, size_bytes};
}

static tjit_attr build_data(tjit_builder *builder, tjit_data_kind kind, tjit_type type, Text bytes,
                            bool is_lent)
{
    static const AttrKind kinds[] = {[TJIT_DATA_NUMBER] = ATTR_NUMBER,
                                     [TJIT_DATA_ARRAY] = ATTR_ARRAY,
                                     [TJIT_DATA_DENSE] = ATTR_DENSE,
                                     [TJIT_DATA_RESOURCE] = ATTR_RESOURCE};
    TypeRef found = tj_in_module(builder) ? tj_builder_any_type(builder, type) : NULL;
    if (!found ||
        !((unsigned)kind <= TJIT_DATA_RESOURCE || TJ_MISUSE(builder, "unknown kind of data")))
        return NULL;
    Lowerer *l = tj_lowerer_of(builder);
    if (kind <= TJIT_DATA_ARRAY && !tj_is_integer(found) && found->kind != TYPE_FLOAT)
        TJ_INVALID(builder, "a number cannot have the type %s", tj_type_text(l, found));
    bool is_large = kind >= TJIT_DATA_DENSE && bytes.at && bytes.length >= MIN_APART_BYTES;
    if (!is_large)
        bytes = keep(builder, bytes.at, bytes.length);
    else if (!is_lent)
        bytes = keep_apart(builder, bytes.at, bytes.length);
    if (!bytes.at || tj_failed(l->diag))
        return NULL;
    return name_attr(builder, tj_stored_attr(l, kinds[kind], found, bytes, is_large));
}

tjit_attr tjit_build_data_attr(tjit_builder *builder, tjit_data_kind kind, tjit_type type,
                               const void *bytes, size_t size_bytes)
{
    return build_data(builder, kind, type, (Text){bytes, size_bytes}, false);
}

tjit_attr tjit_build_lent_attr(tjit_builder *builder, tjit_data_kind kind, tjit_type type,
                               const void *bytes, size_t size_bytes)
{
    return build_data(builder, kind, type, (Text){bytes, size_bytes}, true);
}

static tjit_attr build_text(tjit_builder *b, AttrKind kind, const char *text, size_t length)
{
    Text kept = tj_in_module(b) ? keep(b, text, length) : (Text){0};
    return kept.at ? name_attr(b, tj_new_attr(tj_lowerer_of(b),
                                              (AttrRecord){.kind = kind, .bytes = kept}))
                   : NULL;
}

tjit_attr tjit_build_string_attr(tjit_builder *builder, const char *string, size_t length)
{
    return build_text(builder, ATTR_STRING, string, length);
}

tjit_attr tjit_build_symbol_attr(tjit_builder *builder, const char *name, size_t length)
{
    return build_text(builder, ATTR_SYMBOL, name, length);
}

tjit_attr tjit_build_type_attr(tjit_builder *builder, tjit_type type)
{
    TypeRef found = tj_in_module(builder) ? tj_builder_any_type(builder, type) : NULL;
    return found ? name_attr(builder, tj_new_attr(tj_lowerer_of(builder),
                                                  (AttrRecord){.kind = ATTR_TYPE, .type = found}))
                 : NULL;
}

static bool name_item(tjit_builder *b, NameMap *seen, const char *name, NamedAttr *item)
{
    if (!name || !*name)
        return TJ_MISUSE(b, "an entry of a dictionary needs a name");
    Text kept = keep(b, name, strlen(name));
    *item = (NamedAttr){kept.at, kept.length, item->value};
    uint32_t *entry = kept.at ? tj_map_entry(seen, &tj_lowerer_of(b)->local, 0, kept) : NULL;
    return entry && (!(*entry)++ || TJ_INVALID(b, "a dictionary has '%s' twice", name));
}

/* `names` is NULL for a list. */
static tjit_attr build_items(tjit_builder *b, AttrKind kind, const char *const *names,
                             const tjit_attr *values, size_t count)
{
    if (!tj_in_module(b) || !tj_builder_has_array(b, values, count) ||
        (kind == ATTR_DICTIONARY && !tj_builder_has_array(b, names, count)))
        return NULL;
    NamedAttr *items = TJ_NEW(&b->scratch, NamedAttr, count);
    NameMap seen = {0};
    for (size_t i = 0; items && i < count; i++) {
        const BuiltAttr *value = tj_builder_attr(b, values[i]);
        items[i] = (NamedAttr){"", 0, value ? value->attr : NULL};
        if (!value || (names && !name_item(b, &seen, names[i], &items[i])))
            return NULL;
    }
    AttrRecord record = {.kind = kind, .count = (uint32_t)count, .items = items};
    return items ? name_attr(b, tj_new_attr(tj_lowerer_of(b), record)) : NULL;
}

tjit_attr tjit_build_list_attr(tjit_builder *builder, const tjit_attr *items, size_t count)
{
    return build_items(builder, ATTR_LIST, NULL, items, count);
}

tjit_attr tjit_build_dictionary(tjit_builder *builder, const char *const *names,
                                const tjit_attr *values, size_t count)
{
    return build_items(builder, ATTR_DICTIONARY, names, values, count);
}
