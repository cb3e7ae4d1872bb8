/* Open addressing with linear probing, at most half full. */
#include "read/name_map.h"

#include "base/hash.h"

static uint32_t hash_of(uint32_t scope, Text name)
{
    return (uint32_t)tj_hash_mix(tj_hash_bytes(name.at, name.length), scope);
}

uint32_t tj_map_find(const NameMap *map, uint32_t scope, Text name)
{
    if (!map->count)
        return 0;
    uint32_t hash = hash_of(scope, name);
    for (uint32_t i = hash;; i++) {
        const NameEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->value ||
            (entry->hash == hash && entry->scope == scope && entry->length == name.length &&
             memcmp(entry->at, name.at, name.length) == 0))
            return entry->value;
    }
}

static void place(NameMap *map, NameEntry entry)
{
    uint32_t i = entry.hash;
    while (map->entries[i & (map->capacity - 1)].value)
        i++;
    map->entries[i & (map->capacity - 1)] = entry;
    map->count++;
}

bool tj_map_add(NameMap *map, Arena *arena, uint32_t scope, Text name, uint32_t value)
{
    if (map->count >= map->capacity / 2) {
        NameMap grown = {.capacity = map->capacity ? map->capacity * 2 : 32};
        grown.entries = TJ_NEW_ZEROED(arena, NameEntry, grown.capacity);
        if (!grown.entries)
            return false;
        for (uint32_t i = 0; i < map->capacity; i++)
            if (map->entries[i].value)
                place(&grown, map->entries[i]);
        *map = grown;
    }
    place(map, (NameEntry){name.at, (uint32_t)name.length, scope, hash_of(scope, name), value});
    return true;
}
