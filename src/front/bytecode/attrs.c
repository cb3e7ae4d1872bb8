/* Attributes, as records whose strings and numbers stay where they lie in the file. */
#include "front/bytecode/decoder.h"
#include "syntax/attr.h"

static bool take_name(Decoder *d, Stream *s, Text *name)
{
    Attr attr = tj_take_attr(d, s);
    return attr && (tj_attr_kind(attr) == ATTR_STRING || tj_decoder_damaged(d, s, "a name")) &&
           tj_attr_string(d->l, attr, name);
}

/* A symbol has its name before the rest of its path, and each item of a dictionary has one. */
static Attr decode_items(Decoder *d, Stream *s, AttrKind kind)
{
    AttrRecord record = {.kind = kind};
    if (kind == ATTR_SYMBOL && !take_name(d, s, &record.bytes))
        return NULL;
    record.count = tj_take_count(s);
    NamedAttr *items = TJ_NEW(d->l->scratch, NamedAttr, record.count);
    for (uint32_t i = 0; items && i < record.count; i++) {
        Text name = {"", 0};
        Attr value = kind != ATTR_DICTIONARY || take_name(d, s, &name) ? tj_take_attr(d, s) : NULL;
        if (!value)
            return NULL;
        items[i] = (NamedAttr){name.at, name.length, value};
    }
    record.items = items;
    return items ? tj_new_attr(d->l, record) : NULL;
}

/* Up to 8 bits are a byte, up to 64 one number, and more are as many words as are not zero. */
static Attr decode_number(Decoder *d, Stream *s, bool is_float)
{
    TypeRef type = tj_take_type(d, s);
    if (!type || (is_float ? type->kind != TYPE_FLOAT : !tj_is_integer(type))) {
        tj_decoder_damaged(d, s, "a number's type");
        return NULL;
    }
    if (!type->bits) {
        tj_needs_rewrite(d->l, NULL, "a number of such a type");
        return NULL;
    }
    uint32_t num_words = (type->bits + 63) / 64;
    uint64_t *words = tj_charge(d, num_words * sizeof *words)
                          ? TJ_NEW_ZEROED(d->l->scratch, uint64_t, num_words)
                          : NULL;
    uint32_t count = num_words > 1 ? tj_take_count(s) : 1;
    if (!words || (s->is_cut |= count > num_words))
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        words[i] = type->bits <= 8 ? tj_take_byte(s) : (uint64_t)tj_take_signed(s);
    words[num_words - 1] &= UINT64_MAX >> (64 * num_words - type->bits);
    return tj_numbers_attr(d->l, ATTR_NUMBER, type,
                           (Text){(const char *)words, (type->bits + 7) / 8});
}

static Attr decode_elements(Decoder *d, Stream *s, AttrKind kind)
{
    TypeRef type = tj_take_type(d, s);
    uint64_t number = tj_take_number(s);
    Text stored = {0};
    if (kind != ATTR_RESOURCE)
        stored = tj_take_bytes(s, kind == ATTR_ARRAY ? tj_take_number(s) : number);
    else if (!(s->is_cut |= number >= d->file.resources.count))
        stored = d->file.resources.at[number];
    return type && !s->is_cut ? tj_stored_attr(d->l, kind, type, stored, d->l->options->is_lent)
                              : NULL;
}

/* Only text has a decoder for these, which are rare. */
static Attr decode_sparse(Decoder *d, Stream *s)
{
    Lowerer *l = d->l;
    TypeRef type = tj_take_type(d, s);
    Attr positions = type ? tj_take_attr(d, s) : NULL;
    Attr values = positions ? tj_take_attr(d, s) : NULL;
    Ints indices;
    Chars dense = {0}, text = {0};
    if (!values || !tj_attr_ints(l, positions, &indices) ||
        !tj_charge(d, indices.count * sizeof *indices.at))
        return NULL;
    if (!tj_attr_record(values) || tj_attr_kind(values) != ATTR_DENSE ||
        !tj_append_attr(l, &dense, values)) {
        tj_needs_rewrite(l, NULL, "such sparse elements");
        return NULL;
    }
    const char *body = dense.at + strlen("dense<");
    tj_append_string(&l->local, &text, "sparse<");
    for (uint32_t i = 0; i < indices.count; i++) {
        tj_append_string(&l->local, &text, i ? ", " : "[");
        tj_append_integer(&l->local, &text, indices.at[i]);
    }
    if (indices.count) {
        tj_append_string(&l->local, &text, "], ");
        tj_append(&l->local, &text, (Text){body, strcspn(body, ">")});
    }
    tj_append_string(&l->local, &text, "> : ");
    return tj_append_type(&l->local, &text, type) && tj_charge(d, dense.count + text.count)
               ? tj_spelled_attr(l, (Text){text.at, text.count})
               : NULL;
}

static Attr decode_builtin(Decoder *d, Stream *s)
{
    AttrRecord record = {.kind = ATTR_OTHER};
    uint64_t code = tj_take_number(s);
    switch (code) {
    case CODE_LIST: return decode_items(d, s, ATTR_LIST);
    case CODE_DICTIONARY: return decode_items(d, s, ATTR_DICTIONARY);
    case CODE_SYMBOL: return decode_items(d, s, ATTR_SYMBOL);
    case CODE_UNIT: return UNIT_ATTR;
    case CODE_INTEGER:
    case CODE_FLOAT: return decode_number(d, s, code == CODE_FLOAT);
    case CODE_RESOURCE: return decode_elements(d, s, ATTR_RESOURCE);
    case CODE_ARRAY: return decode_elements(d, s, ATTR_ARRAY);
    case CODE_DENSE: return decode_elements(d, s, ATTR_DENSE);
    case CODE_SPARSE: return decode_sparse(d, s);
    case CODE_STRING:
    case CODE_TYPED_STRING:
        record = (AttrRecord){.kind = ATTR_STRING, .bytes = tj_take_string(&d->file, s)};
        record.type = code == CODE_STRING ? NULL : tj_take_type(d, s);
        break;
    case CODE_FLAT_SYMBOL:
        record.kind = ATTR_SYMBOL;
        take_name(d, s, &record.bytes);
        break;
    case CODE_TYPE: record = (AttrRecord){.kind = ATTR_TYPE, .type = tj_take_type(d, s)}; break;
    default: s->is_cut |= code > CODE_FILE_RANGE;
    }
    return tj_new_attr(d->l, record);
}

/* Those of LLVMDialectBytecode.td are all for debuggers or optimisers, so only the kind is kept. */
static Attr decode_llvm(Decoder *d, Stream *s)
{
    const char *names =
        "llvm.di_basic_type llvm.di_compile_unit llvm.di_composite_type llvm.di_derived_type "
        "llvm.di_expression_elem llvm.di_expression llvm.di_file llvm.di_global_variable "
        "llvm.di_global_variable_expression llvm.di_imported_entity llvm.di_label "
        "llvm.di_lexical_block "
        "llvm.di_lexical_block_file llvm.di_local_variable llvm.di_namespace llvm.di_subprogram "
        "llvm.di_subrange llvm.di_subroutine_type llvm.loop_annotation";
    Text name = tj_next_word(&names);
    for (uint64_t code = tj_take_number(s); code && name.length; code--)
        name = tj_next_word(&names);
    s->is_cut |= !name.length;
    return tj_new_attr(d->l, (AttrRecord){.kind = ATTR_DIALECT, .bytes = name});
}

/* Metadata is spelled without aliases, so it may be most of the file. Only its kind is kept. */
static Attr decode_text(Decoder *d, const Stream *s)
{
    Text text = {(const char *)s->at, strnlen((const char *)s->at, tj_bytes_left(s))};
    for (const char *names = "#llvm.tbaa_tag< #llvm.alias_scope< #llvm.access_group<"; *names;) {
        Text name = tj_next_word(&names);
        if (text.length > name.length && memcmp(text.at, name.at, name.length) == 0)
            return tj_new_attr(
                d->l, (AttrRecord){.kind = ATTR_DIALECT, .bytes = {name.at + 1, name.length - 2}});
    }
    return tj_spelled_attr(d->l, text);
}

static Attr decode(Decoder *d, Stream *s, Encoding encoding)
{
    switch (encoding) {
    case ENCODED_TEXT: return decode_text(d, s);
    case ENCODED_BUILTIN: return decode_builtin(d, s);
    case ENCODED_LLVM: return decode_llvm(d, s);
    default:
        tj_needs_rewrite(d->l, NULL, "an attribute in its dialect's own encoding");
        return NULL;
    }
}

Attr tj_attr_at(Decoder *d, const Stream *s, uint64_t index)
{
    if (index >= d->file.num_attrs || s->is_cut) {
        tj_decoder_damaged(d, s, "an attribute's number");
        return NULL;
    }
    if (d->attr_numbers[index])
        return d->attrs.at[d->attr_numbers[index] - 1];
    if (tj_failed(d->l->diag) || !tj_descend(d->l, NULL))
        return NULL;
    Stream own = tj_entry_stream(&d->file, (uint32_t)index);
    Attr attr = decode(d, &own, d->file.encodings[index]);
    d->l->depth--;
    if (own.is_cut)
        tj_decoder_damaged(d, &own, "an attribute");
    if (own.is_cut || !attr || !TJ_PUSH(d->l->scratch, d->attrs, attr))
        return NULL;
    d->attr_numbers[index] = d->attrs.count;
    return attr;
}
