/* Spells a builder's values, blocks, symbols and attributes for its transcript. */
#include "front/builder/transcript.h"
#include "mlir/hooks.h"

#include <stdarg.h>

enum { MAX_INDENTED_DEPTH = 16 };

static void add(tjit_builder *b, Passage *to, const char *text)
{
    tj_append_string(&b->scratch, &to->chars, text);
}

static void add_value(tjit_builder *b, Passage *to, tjit_value value)
{
    const Transcript *t = b->transcript;
    uint32_t index = (uint32_t)(uintptr_t)value;
    if (index < t->forwards.count && t->forwards.at[index].function_serial == b->function_serial)
        tj_quote_passage(&b->scratch, to, t->forwards.at[index].name);
    else
        tj_write(b, to, "%$u", index);
}

static void add_values(tjit_builder *b, Passage *to, const tjit_value *values, size_t count,
                       bool are_types)
{
    for (size_t i = 0; i < count; i++) {
        add(b, to, i ? ", " : "");
        if (are_types)
            tj_write(b, to, "$t", tj_built_value(b, values[i]).type);
        else
            add_value(b, to, values[i]);
    }
}

static void add_edge(tjit_builder *b, Passage *to, tjit_edge edge)
{
    tj_write(b, to, edge.num_arguments ? "$b($V : $T)" : "$b", edge.block, edge.arguments,
             edge.num_arguments, edge.arguments, edge.num_arguments);
}

static void add_arguments(tjit_builder *b, Passage *to, tjit_block block)
{
    const BuiltBlock *built = &b->blocks.at[(uint32_t)(uintptr_t)block];
    for (uint32_t i = 0, value = built->first_arg; i < built->num_args; i++, value++)
        tj_write(b, to, "$s%$u: $t$s", i ? ", " : "(", value, b->values.at[value].val.type,
                 i + 1 == built->num_args ? ")" : "");
}

static void add_location(tjit_builder *b, Passage *to)
{
    const Origin *origin = b->location ? &b->origins.at[b->location - 1] : NULL;
    if (origin)
        tj_write(b, to, " loc($q:$u:$u)", (Text){origin->file, origin->file_length}, origin->line,
                 origin->column);
    add(b, to, "\n");
}

/* A resource has a byte for each i1, where `dense` has a bit. */
static Text pack_bits(tjit_builder *b, Text bytes)
{
    size_t size_bytes = (bytes.length + 7) / 8;
    uint8_t *bits = tj_arena_zeroed(&b->scratch, size_bytes);
    for (size_t i = 0; bits && i < bytes.length; i++)
        bits[i / 8] |= (uint8_t)((bytes.at[i] & 1) << i % 8);
    return (Text){(const char *)bits, bits ? size_bytes : 0};
}

static void add_elements(tjit_builder *b, Passage *to, const AttrRecord *record)
{
    bool has_bytes = record->kind == ATTR_RESOURCE && record->element->bits == 1;
    Text bytes = has_bytes ? pack_bits(b, record->bytes) : record->bytes;
    add(b, to, bytes.length ? "dense<\"0x" : "dense<");
    tj_append_hex(&b->scratch, &to->chars, bytes);
    tj_write(b, to, bytes.length ? "\"> : $t" : "> : $t", record->type);
}

static void add_items(tjit_builder *b, Passage *to, const NamedAttr *items, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        Text name = {items[i].name, items[i].length};
        add(b, to, i ? ", " : "");
        if (tj_is_bare_name(name))
            tj_append(&b->scratch, &to->chars, name);
        else if (name.length)
            tj_write(b, to, "$q", name);
        tj_write(b, to, name.length ? " = $a" : "$a", items[i].value);
    }
}

/* tj_append_attr takes only what may be part of a key. */
static void add_attr(tjit_builder *b, Passage *to, Attr attr)
{
    Lowerer *l = tj_lowerer_of(b);
    const AttrRecord *record = tj_attr_record(attr);
    Chars chars = {0};
    if (!record) {
        tj_append(&b->scratch, &to->chars, tj_text_extent(l, tj_attr_text(attr)));
    } else if (record->kind == ATTR_STRING || record->kind == ATTR_SYMBOL) {
        tj_write(b, to, record->kind == ATTR_SYMBOL ? "@$q" : "$q", record->bytes);
    } else if (record->kind == ATTR_LIST || record->kind == ATTR_DICTIONARY) {
        add(b, to, record->kind == ATTR_LIST ? "[" : "{");
        add_items(b, to, record->items, record->count);
        add(b, to, record->kind == ATTR_LIST ? "]" : "}");
    } else if (record->kind == ATTR_RESOURCE || (record->kind == ATTR_DENSE && !record->is_splat)) {
        add_elements(b, to, record);
    } else if (tj_append_attr(l, &chars, attr)) {
        tj_append(&b->scratch, &to->chars, (Text){chars.at, chars.count});
    } else {
        tj_past_limit(l, "an array attribute is too long to write as text");
    }
}

void tj_write_attrs(tjit_builder *b, Passage *to, tjit_op op, tjit_attr dictionary)
{
    Operation own = {0};
    const AttrRecord *given =
        dictionary ? tj_attr_record(tj_builder_attr(b, dictionary)->attr) : &(AttrRecord){0};
    if (!tj_builder_add_own_attrs(tj_lowerer_of(b), &own, op) || !(own.attrs.count + given->count))
        return;
    add(b, to, " {");
    add_items(b, to, own.attrs.at, own.attrs.count);
    add(b, to, own.attrs.count && given->count ? ", " : "");
    add_items(b, to, given->items, given->count);
    add(b, to, "}");
}

static void add_symbol(tjit_builder *b, Passage *to, SymbolId id)
{
    const Symbol *symbol = &b->lowering.module.symbols.at[id];
    Text name = {symbol->name, symbol->name_length};
    if (tj_is_bare_name(name))
        tj_write(b, to, "@$s", name.at);
    else
        tj_write(b, to, "@$q", name);
}

static void add_field(tjit_builder *b, Passage *to, char letter, va_list *list)
{
    Arena *arena = &b->scratch;
    switch (letter) {
    case 's': add(b, to, va_arg(*list, const char *)); break;
    case 'q': tj_append_quoted(arena, &to->chars, va_arg(*list, Text)); break;
    case 'u': tj_append_integer(arena, &to->chars, va_arg(*list, uint32_t)); break;
    case 'i': tj_append_integer(arena, &to->chars, va_arg(*list, int64_t)); break;
    case 'p': tj_quote_passage(arena, to, va_arg(*list, const Passage *)); break;
    case 't': tj_append_type(arena, &to->chars, va_arg(*list, TypeRef)); break;
    case '@': add_symbol(b, to, va_arg(*list, SymbolId)); break;
    case 'a': add_attr(b, to, va_arg(*list, Attr)); break;
    case 'e': add_edge(b, to, va_arg(*list, tjit_edge)); break;
    case 'A': add_arguments(b, to, va_arg(*list, tjit_block)); break;
    case 'b': tj_write(b, to, "^bb$u", (uint32_t)(uintptr_t)va_arg(*list, tjit_block)); break;
    case 'v': add_value(b, to, va_arg(*list, tjit_value)); break;
    case 'V':
    case 'T': {
        const tjit_value *values = va_arg(*list, const tjit_value *);
        add_values(b, to, values, va_arg(*list, size_t), letter == 'T');
        break;
    }
    case '>':
        for (uint32_t i = 0; i < b->transcript->pen.depth && i < MAX_INDENTED_DEPTH; i++)
            add(b, to, "  ");
        break;
    default: add_location(b, to);
    }
}

void tj_write(tjit_builder *b, Passage *to, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    while (*format && !tj_failed(&b->diag)) {
        size_t length = strcspn(format, "$");
        if (length)
            tj_append(&b->scratch, &to->chars, (Text){format, length});
        else
            add_field(b, to, format[1], &list);
        format += length ? length : 2;
    }
    va_end(list);
}
