/* Spells attributes as MLIR does, so that an op has the same key from any source. */
#include "mlir/floats.h"
#include "mlir/hooks.h"

#include <math.h>
#include <stdio.h>

/* Past this, an attribute is no part of a key or a type. */
enum { MAX_SPELLING_BYTES = 16 << 20 };

static bool add(Lowerer *l, Chars *chars, const char *text)
{
    return tj_append_string(&l->local, chars, text);
}

bool tj_append_hex(Arena *arena, Chars *chars, Text bytes)
{
    static const char digits[] = "0123456789ABCDEF";
    if (!TJ_RESERVE(arena, *chars, 2 * bytes.length))
        return false;
    for (size_t i = 0; i < bytes.length; i++) {
        chars->at[chars->count++] = digits[(uint8_t)bytes.at[i] >> 4];
        chars->at[chars->count++] = digits[bytes.at[i] & 15];
    }
    return true;
}

bool tj_append_quoted(Arena *arena, Chars *chars, Text string)
{
    bool ok = tj_append_string(arena, chars, "\"");
    for (const char *at = string.at; ok && at < string.at + string.length; at++) {
        if (*at == '\\')
            ok = tj_append_string(arena, chars, "\\\\");
        else if (*at >= ' ' && *at <= '~' && *at != '"')
            ok = tj_append(arena, chars, (Text){at, 1});
        else
            ok = tj_append_string(arena, chars, "\\") && tj_append_hex(arena, chars, (Text){at, 1});
    }
    return ok && tj_append_string(arena, chars, "\"");
}

static bool add_bits(Lowerer *l, Chars *chars, Text bytes)
{
    bool ok = add(l, chars, "0x");
    for (size_t i = bytes.length; ok && i--;)
        ok = tj_append_hex(&l->local, chars, (Text){bytes.at + i, 1});
    return ok;
}

/* With six decimals if those give it back, and otherwise by its bits. */
static bool add_float(Lowerer *l, Chars *chars, TypeRef type, Text bytes)
{
    double value =
        type->format <= FLOAT_F64 ? tj_decode_float(type->format, (const uint8_t *)bytes.at) : NAN;
    char printed[32], text[sizeof printed + TEXT_PADDING] = {0};
    uint8_t again[sizeof value];
    if (!isfinite(value) || snprintf(printed, sizeof printed, "%e", value) < 0)
        return add_bits(l, chars, bytes);
    /* The point is the one thing that a locale changes. */
    size_t whole = strspn(printed, "-0123456789");
    snprintf(text, sizeof text, "%.*s.%s", (int)whole, printed, strchr(printed, 'e') - 6);
    return tj_text_bytes(l, text, type, 1, again) &&
           (memcmp(again, bytes.at, bytes.length) == 0 ? add(l, chars, text)
                                                       : add_bits(l, chars, bytes));
}

static bool add_number(Lowerer *l, Chars *chars, TypeRef type, Text bytes)
{
    if (type->kind == TYPE_FLOAT)
        return add_float(l, chars, type, bytes);
    if (type->bits == 1)
        return add(l, chars, *bytes.at & 1 ? "true" : "false");
    if (type->bits > 64 || (type->bits == 64 && type->signedness == UNSIGNED && bytes.at[7] & 0x80))
        return add_bits(l, chars, bytes);
    uint64_t word = 0;
    unsigned unused = type->signedness == UNSIGNED ? 0 : 64 - type->bits;
    memcpy(&word, bytes.at, bytes.length);
    return tj_append_integer(&l->local, chars, (int64_t)(word << unused) >> unused);
}

static bool add_array(Lowerer *l, Chars *chars, const AttrRecord *array)
{
    size_t each = (array->type->bits + 7) / 8;
    bool ok = add(l, chars, "array<") && tj_append_type(&l->local, chars, array->type);
    for (size_t i = 0; ok && i < array->num_elements; i++)
        ok = add(l, chars, i ? ", " : ": ") &&
             add_number(l, chars, array->type, (Text){array->bytes.at + i * each, each});
    return ok && add(l, chars, ">");
}

static bool add_dense(Lowerer *l, Chars *chars, const AttrRecord *dense)
{
    if (dense->is_splat && dense->element->bits)
        return add(l, chars, "dense<") && add_number(l, chars, dense->element, dense->bytes) &&
               add(l, chars, ">");
    return add(l, chars, "dense<\"0x") && tj_append_hex(&l->local, chars, dense->bytes) &&
           add(l, chars, "\">");
}

static bool add_list(Lowerer *l, Chars *chars, const AttrRecord *list)
{
    bool ok = add(l, chars, "[");
    for (uint32_t i = 0; ok && i < list->count; i++) {
        const AttrRecord *item = tj_attr_record(list->items[i].value);
        bool implies_type = item && item->kind == ATTR_NUMBER && item->type == l->i64;
        ok = add(l, chars, i ? ", " : "") &&
             (implies_type ? add_number(l, chars, item->type, item->bytes)
                           : tj_append_attr(l, chars, list->items[i].value));
    }
    return ok && add(l, chars, "]");
}

bool tj_is_bare_name(Text name)
{
    size_t length = 0;
    while (length < name.length && tj_char_is(name.at[length], length ? CHAR_WORD : CHAR_LETTER))
        length++;
    return length && length == name.length;
}

bool tj_append_entries(Lowerer *l, Chars *chars, const NamedAttr *entries, uint32_t count)
{
    bool ok = add(l, chars, "{");
    for (uint32_t i = 0; ok && i < count; i++) {
        Text name = {entries[i].name, entries[i].length};
        ok = add(l, chars, i ? ", " : "") &&
             (tj_is_bare_name(name) ? tj_append(&l->local, chars, name)
                                    : tj_append_quoted(&l->local, chars, name)) &&
             (tj_attr_kind(entries[i].value) == ATTR_UNIT ||
              (add(l, chars, " = ") && tj_append_attr(l, chars, entries[i].value)));
    }
    return ok && add(l, chars, "}");
}

static bool add_own_type(Lowerer *l, Chars *chars, const AttrRecord *record)
{
    return !record->type || record->type == l->i1 ||
           (add(l, chars, " : ") && tj_append_type(&l->local, chars, record->type));
}

bool tj_append_attr(Lowerer *l, Chars *chars, Attr attr)
{
    const AttrRecord *record = tj_attr_record(attr);
    AttrKind kind = tj_attr_kind(attr);
    if (kind == ATTR_SYMBOL || kind == ATTR_RESOURCE ||
        chars->count + (record ? record->bytes.length : 0) > MAX_SPELLING_BYTES)
        return false;
    if (!record)
        return tj_append(&l->local, chars, tj_text_extent(l, tj_attr_text(attr))) &&
               !tj_failed(l->diag);
    switch (kind) {
    case ATTR_NUMBER:
        return add_number(l, chars, record->type, record->bytes) && add_own_type(l, chars, record);
    case ATTR_STRING:
        return tj_append_quoted(&l->local, chars, record->bytes) && add_own_type(l, chars, record);
    case ATTR_TYPE: return tj_append_type(&l->local, chars, record->type);
    case ATTR_LIST: return add_list(l, chars, record);
    case ATTR_DICTIONARY: return tj_append_entries(l, chars, record->items, record->count);
    case ATTR_ARRAY: return add_array(l, chars, record);
    case ATTR_DENSE: return add_dense(l, chars, record) && add_own_type(l, chars, record);
    default: return false;
    }
}
