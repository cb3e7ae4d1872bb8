/* Spells a form's key and finds its template. */
#include "stitch/forms.h"

#include <string.h>

enum { PREDICATE_MASK = 31 << FORM_PREDICATE_SHIFT, FIRST_CAPACITY = 128 };
enum { MAX_NAMED = 1 << (FORM_SCALE_SHIFT - FORM_TYPE_SHIFT), MAX_NAMED_KEY_BYTES = 40 };

FormCache *tj_form_cache_create(const Pack *library, Arena *arena)
{
    FormCache *cache = TJ_NEW(arena, FormCache, 1);
    FormEntry *entries = TJ_NEW_ZEROED(arena, FormEntry, FIRST_CAPACITY);
    if (!cache || !entries)
        return NULL;
    *cache = (FormCache){
        .library = library, .arena = arena, .entries = entries, .mask = FIRST_CAPACITY - 1};
    return cache;
}

static Type type_at(Form form, unsigned shift)
{
    return (Type)(form >> shift & 15);
}

static Opcode compare_of(Form form)
{
    Type compared = type_at(form, FORM_COMPARED_SHIFT);
    return tj_type_is_int(compared ? compared : type_at(form, FORM_TYPE_SHIFT)) ? OP_ICMP : OP_FCMP;
}

static unsigned predicate_of(Form form)
{
    return ((form & PREDICATE_MASK) >> FORM_PREDICATE_SHIFT) - 1;
}

Form tj_form_negated(Form form)
{
    return (form & ~(Form)PREDICATE_MASK) |
           tj_form_predicate(tj_predicate_negated(compare_of(form), predicate_of(form)));
}

static char *append(char *at, const char *word)
{
    *at = '.';
    return stpcpy(at + 1, word);
}

static char *spell_stem(const FormCache *cache, Form form, char *at)
{
    static const char families[FAMILY_NAMED - NUM_OPCODES][10] = {
        "br", "brtest", "neg", "not", "madd", "load.sext", "load.zext", "increase"};
    unsigned family = form & 255;
    if (family == FAMILY_NAMED) {
        const PackEntry *entry = cache->named.at[form >> FORM_TYPE_SHIFT & (MAX_NAMED - 1)];
        return mempcpy(at, entry->key, entry->key_bytes);
    }
    at =
        stpcpy(at, family < NUM_OPCODES ? tj_opcodes[family].name : families[family - NUM_OPCODES]);
    if (form & PREDICATE_MASK)
        at = append(at, tj_predicate_name(compare_of(form), predicate_of(form)));
    if (type_at(form, FORM_COMPARED_SHIFT))
        at = append(at, tj_type_name(type_at(form, FORM_COMPARED_SHIFT)));
    return append(at, tj_type_name(type_at(form, FORM_TYPE_SHIFT)));
}

size_t tj_form_key(const FormCache *cache, Form form, char key[MAX_FORM_KEY_BYTES])
{
    static const char scales[][3] = {"x1", "x2", "x4", "x8"};
    unsigned scale = form >> FORM_SCALE_SHIFT & 7;
    unsigned shift = form >> FORM_SHIFT_SHIFT & 3;
    char *at = spell_stem(cache, form, key);
    if (form & FORM_FIRST)
        at = append(at, "first");
    if (form & FORM_MEMORY2)
        at = append(at, "mem2");
    if (form & FORM_MEMORY)
        at = append(at, "mem");
    if (shift)
        at = append(at, tj_opcodes[OP_SHL + shift - 1].name);
    if (form & (FORM_IMMEDIATE | FORM_ZERO))
        at = append(at, form & FORM_ZERO ? "zero" : "imm");
    if (form & FORM_SEXT)
        at = append(at, "sext");
    if (scale)
        at = append(at, scales[scale - 1]);
    return (size_t)(at - key);
}

Form tj_form_named(FormCache *cache, const TemplateUse *use)
{
    const PackEntry *entry = tj_pack_entry(cache->library, use->key, strlen(use->key));
    if (!entry || tj_pack_payload(entry) != use->template || entry->key_bytes > MAX_NAMED_KEY_BYTES)
        return NO_FORM;
    uint32_t index = 0;
    while (index < cache->named.count && cache->named.at[index] != entry)
        index++;
    if (index == MAX_NAMED ||
        (index == cache->named.count && !TJ_PUSH(cache->arena, cache->named, entry)))
        return NO_FORM;
    return FAMILY_NAMED | index << FORM_TYPE_SHIFT;
}

static FormEntry *entry_for(const FormCache *cache, Form form)
{
    uint32_t at = tj_form_hash(form) & cache->mask;
    while (cache->entries[at].form && cache->entries[at].form != form)
        at = (at + 1) & cache->mask;
    return &cache->entries[at];
}

static bool grow(FormCache *cache)
{
    FormCache grown = *cache;
    grown.mask = cache->mask * 4 + 3;
    grown.entries = TJ_NEW_ZEROED(cache->arena, FormEntry, grown.mask + 1);
    if (!grown.entries)
        return false;
    for (uint32_t i = 0; i <= cache->mask; i++)
        if (cache->entries[i].form)
            *entry_for(&grown, cache->entries[i].form) = cache->entries[i];
    *cache = grown;
    return true;
}

const Stencil *tj_form_look_up(FormCache *cache, Form form)
{
    const FormEntry *entry = entry_for(cache, form);
    if (entry->form)
        return entry->stencil;
    char key[MAX_FORM_KEY_BYTES];
    size_t length = tj_form_key(cache, form, key);
    const Template *t = tj_pack_find(cache->library, key, length);
    const Stencil *stencil = t ? tj_stencil_create(t, cache->arena) : NULL;
    if ((t && !stencil) || (cache->count >= cache->mask / 2 && !grow(cache)))
        return NULL;
    cache->count++;
    *entry_for(cache, form) = (FormEntry){form, stencil};
    return stencil;
}

bool tj_form_holes_accept(const Target *target, const Template *t, HoleSource source,
                          int64_t number)
{
    const Hole *holes = tj_template_holes(t);
    for (unsigned i = 0; i < t->num_holes; i++) {
        if (holes[i].source != source)
            continue;
        uint8_t trial[8];
        memcpy(trial, tj_template_code(t) + holes[i].at, sizeof trial);
        if (!target->hole_kinds[holes[i].kind].patch(trial, tj_hole_value(&holes[i], number), 0))
            return false;
    }
    return true;
}
