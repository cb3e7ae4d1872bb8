/* Checks an op's attributes against its schema, and remembers the text that has passed. */
#include "mlir/verify.h"

#include "base/hash.h"
#include "mlir/hooks.h"

Verifier *tj_new_verifier(Lowerer *l)
{
    enum { TEXT_BYTES_PER_ENTRY = 1024, MOST_ENTRIES = 4096 };
    uint32_t count = 16;
    while (count < MOST_ENTRIES && count < (l->end - l->text) / TEXT_BYTES_PER_ENTRY)
        count *= 2;
    l->verifier = tj_arena_zeroed(l->scratch, sizeof(Verifier) + count * sizeof(Passed));
    if (l->verifier)
        l->verifier->mask = count - 1;
    return l->verifier;
}

static inline Passed *entry_for(Verifier *verifier, const void *owner, const char *at,
                                size_t length)
{
    uint64_t hash = (uintptr_t)owner + length + (uint8_t)*at;
    for (size_t i = 0; i + 8 < length; i += 8)
        hash = hash * 33 + tj_eight_chars(at + i);
    hash =
        tj_hash_mix(hash, length < 8 ? (uint8_t)at[length / 2] : tj_eight_chars(at + length - 8));
    return &verifier->passed[tj_hash_mix(hash, 0) & verifier->mask];
}

static inline bool holds(const Passed *entry, const void *owner, const char *at, size_t length)
{
    return entry->length == length && entry->owner == owner && memcmp(entry->at, at, length) == 0;
}

Passed *tj_unless_passed(Verifier *verifier, const Passed *passed)
{
    Passed *entry = entry_for(verifier, passed->owner, passed->at, passed->length);
    return holds(entry, passed->owner, passed->at, passed->length) ? NULL : entry;
}

bool tj_is_op_among(const OpDef *def, const char *prefixes)
{
    while (*prefixes) {
        Text prefix = tj_next_word(&prefixes);
        if (strncmp(def->name, prefix.at, prefix.length) == 0)
            return true;
    }
    return false;
}

const OpSchema *tj_schema_of(Lowerer *l, const OpDef *def)
{
    Verifier *verifier = def && !(def->traits & TRAIT_OLDER) ? tj_verifier(l) : NULL;
    KnownRow *known = verifier ? tj_known_row(verifier, def) : NULL;
    if (known && !known->has_schema) {
        known->schema = tj_find_schema(tj_text_of(def->name));
        known->has_schema = true;
    }
    return known ? known->schema : NULL;
}

bool tj_verify_attr(Lowerer *l, Attr attr)
{
    return !tj_needs_verifying(l, attr) || tj_attr_record(attr) ||
           tj_text_verify(l, tj_attr_text(attr));
}

bool tj_verify_entry(Lowerer *l, Text name, Attr value)
{
    const OpDef *def = l->op->def;
    const AttrRule *rule = tj_find_attr_rule(tj_schema_of(l, def), name);
    return !rule || tj_follows_rule(l, value, rule) ||
           tj_error_at(l, name.at, "'%s' needs '%.*s' to be %s", def->name, (int)name.length,
                       name.at, tj_schema_text(rule->what));
}

bool tj_verify_entries(Lowerer *l, Attr dictionary)
{
    for (AttrWalk walk = tj_attr_walk(l, dictionary); tj_attr_next(l, &walk);)
        if (!tj_verify_entry(l, walk.name, walk.value))
            return false;
    return !tj_failed(l->diag);
}

bool tj_verify_named(Lowerer *l, const char *name, Attr value)
{
    return !tj_needs_verifying(l, value) ||
           (tj_verify_attr(l, value) && tj_verify_entry(l, tj_text_of(name), value));
}

bool tj_verify_required(Lowerer *l, const Operation *op)
{
    const OpSchema *schema = tj_schema_of(l, op->def);
    const AttrSchema *attrs = schema ? tj_schema_attrs(schema) : NULL;
    for (uint32_t i = 0; attrs && i < schema->num_attrs; i++) {
        const AttrSchema *attr = &attrs[i];
        if (attr->flags & SCHEMA_REQUIRED && !tj_require_attr(l, op, tj_schema_text(attr->name)))
            return false;
    }
    return !tj_failed(l->diag);
}
