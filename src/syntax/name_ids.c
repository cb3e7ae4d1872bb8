/* Adds names, and finds those that tj_peek_name does not. */
#include "syntax/name_ids.h"

enum { FIRST_SHORT_CAPACITY = 128, MANY_NAMES = 4096, PAGE_NAMES = 100 };

static bool resize_shorts(NameIds *ids, Arena *arena, uint32_t capacity)
{
    const ShortName *old = ids->shorts;
    uint32_t old_capacity = old ? ids->short_mask + 1 : 0;
    ShortName *entries = TJ_NEW_ZEROED(arena, ShortName, capacity);
    if (!entries)
        return false;
    ids->shorts = entries;
    ids->short_mask = capacity - 1;
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old[i].chars)
            *tj_short_entry(ids, old[i].chars) = old[i];
    return true;
}

bool tj_name_ids_init(NameIds *ids, Arena *arena, size_t text_bytes)
{
    *ids = (NameIds){.max_number = (uint32_t)(text_bytes / 8 + 64)};
    return resize_shorts(ids, arena, text_bytes ? FIRST_SHORT_CAPACITY : 2);
}

Text tj_name_at(const char *at)
{
    unsigned rest = tj_char_is(at[1], CHAR_DIGIT) ? CHAR_DIGIT : CHAR_NAME;
    size_t length = 1;
    while (tj_char_is(at[length], rest))
        length++;
    return (Text){at, length};
}

static NameId *numbered_id(Arena *arena, NumberedNames *names, uint32_t number)
{
    if (number >= names->count) {
        if (!TJ_RESERVE(arena, *names, number + 1 - names->count))
            return NULL;
        memset(names->at + names->count, 0, (names->capacity - names->count) * sizeof(NameId));
        names->count = names->capacity;
    }
    return &names->at[number];
}

static NameId *short_id(Arena *arena, NameIds *ids, uint64_t chars)
{
    uint32_t capacity = ids->short_mask + 1;
    if (ids->num_shorts >= capacity / 2 && !resize_shorts(ids, arena, capacity * 2))
        return NULL;
    ShortName *entry = tj_short_entry(ids, chars);
    ids->num_shorts += !entry->chars;
    entry->chars = chars;
    return &entry->id;
}

/* A program that prints a million names counts them: %v1200, %v1201... Hashed, each would miss the
 * cache, so those that differ only in their last two digits share a page. */
static NameId *paged_id(Arena *arena, NameIds *ids, Text name)
{
    const char *digits = name.at + name.length - 2;
    uint32_t *page = tj_map_padded_entry(&ids->stems, arena, 0, (Text){name.at, name.length - 2});
    if (page && !*page) {
        NameId *fresh = TJ_NEW_ZEROED(arena, NameId, PAGE_NAMES);
        *page = fresh && TJ_PUSH(arena, ids->pages, fresh) ? ids->pages.count : 0;
    }
    return page && *page ? &ids->pages.at[*page - 1][(digits[0] - '0') * 10 + (digits[1] - '0')]
                         : NULL;
}

static bool ends_in_two_digits(Text name)
{
    return tj_char_is(name.at[name.length - 1], CHAR_DIGIT) &&
           tj_char_is(name.at[name.length - 2], CHAR_DIGIT);
}

/* `chars` is from tj_short_name, or 0. */
static NameId *spelled_id(Arena *arena, NameIds *ids, Text name, uint64_t chars)
{
    if (ids->num_shorts + ids->others.count >= MANY_NAMES && ends_in_two_digits(name) &&
        !(chars ? tj_short_entry(ids, chars)->id : tj_map_find(&ids->others, 0, name)))
        return paged_id(arena, ids, name);
    return chars ? short_id(arena, ids, chars) : tj_map_padded_entry(&ids->others, arena, 0, name);
}

NameId *tj_take_name(Parser *p, NameIds *ids)
{
    const char *at = p->at;
    size_t length;
    if (at[0] == '%' && at[1] > '9') {
        uint64_t chars = tj_short_name(at + 1, &length);
        if (chars) {
            tj_advance(p, 1 + length);
            return spelled_id(p->l->scratch, ids, (Text){at, 1 + length}, chars);
        }
    } else if (at[0] == '%' || memcmp(at, "^bb", 3) == 0) {
        bool is_value = at[0] == '%';
        const char *digits = at + (is_value ? 1 : 3);
        uint32_t number = tj_name_number(digits, &length);
        if (number <= ids->max_number && (is_value || !tj_char_is(digits[length], CHAR_NAME))) {
            p->at = tj_skip_space(digits + length);
            return numbered_id(p->l->scratch, is_value ? &ids->values : &ids->blocks, number);
        }
    }
    Text name = tj_name_at(at);
    if (name.length == 1) {
        tj_error_at(p->l, at, "expected a name after '%c'", *at);
        return NULL;
    }
    tj_advance(p, name.length);
    return spelled_id(p->l->scratch, ids, name, 0);
}
