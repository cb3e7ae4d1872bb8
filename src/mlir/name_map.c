/* Open addressing with linear probing, at most half full. */
#include "mlir/name_map.h"

#include "base/hash.h"

enum { FIRST_CAPACITY = 16 };

/* Most names have at most eight characters, and this is then all of them. */
static uint64_t head_of(Text name)
{
    if (name.length >= 8)
        return tj_eight_chars(name.at);
    uint64_t head = 0;
    for (size_t i = name.length; i--;)
        head = head << 8 | (uint8_t)name.at[i];
    return head;
}

static inline NameEntry key_of(uint32_t scope, Text name, uint64_t head)
{
    uint64_t hash = name.length > 8 ? tj_hash_bytes(name.at, name.length) : head;
    hash = tj_hash_mix(tj_hash_mix(hash, scope), 0);
    return (NameEntry){name.at, head, (uint32_t)name.length, scope, (uint32_t)hash, 0};
}

/* Its entry, or the empty one where it belongs. */
static inline NameEntry *probe(const NameMap *map, const NameEntry *key)
{
    for (uint32_t i = key->hash;; i++) {
        NameEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->value || (entry->head == key->head && entry->scope == key->scope &&
                              entry->length == key->length &&
                              (key->length <= 8 || (entry->hash == key->hash &&
                                                    memcmp(entry->at, key->at, key->length) == 0))))
            return entry;
    }
}

uint32_t tj_map_find(const NameMap *map, uint32_t scope, Text name)
{
    if (!map->count)
        return 0;
    NameEntry key = key_of(scope, name, head_of(name));
    return probe(map, &key)->value;
}

static bool grow(NameMap *map, Arena *arena)
{
    NameMap grown = {.count = map->count,
                     .capacity = map->capacity ? map->capacity * 2 : FIRST_CAPACITY};
    grown.entries = TJ_NEW_ZEROED(arena, NameEntry, grown.capacity);
    if (!grown.entries)
        return false;
    for (uint32_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value)
            *probe(&grown, &map->entries[i]) = map->entries[i];
    *map = grown;
    return true;
}

static inline uint32_t *enter(NameMap *map, Arena *arena, NameEntry key)
{
    if (TJ_UNLIKELY(map->count >= map->capacity / 2) && !grow(map, arena))
        return NULL;
    NameEntry *entry = probe(map, &key);
    if (!entry->value) {
        *entry = key;
        map->count++;
    }
    return &entry->value;
}

uint32_t *tj_map_entry(NameMap *map, Arena *arena, uint32_t scope, Text name)
{
    return enter(map, arena, key_of(scope, name, head_of(name)));
}

uint32_t *tj_map_padded_entry(NameMap *map, Arena *arena, uint32_t scope, Text name)
{
    uint64_t kept = name.length < 8 ? ((uint64_t)1 << name.length * 8) - 1 : UINT64_MAX;
    return enter(map, arena, key_of(scope, name, tj_eight_chars(name.at) & kept));
}

bool tj_map_add(NameMap *map, Arena *arena, uint32_t scope, Text name, uint32_t value)
{
    uint32_t *entry = tj_map_entry(map, arena, scope, name);
    if (entry)
        *entry = value;
    return entry != NULL;
}
