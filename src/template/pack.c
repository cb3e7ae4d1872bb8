/* Looks up keys in a pack. */
#include "template/pack.h"

#include "base/hash.h"

const PackEntry *tj_pack_entry(const Pack *pack, const char *key, size_t length)
{
    uint64_t hash = tj_hash_bytes(key, length);
    uint32_t mask = pack->num_slots - 1;
    for (uint32_t i = (uint32_t)hash & mask; pack->slots[i].entry; i = (i + 1) & mask) {
        if (pack->slots[i].hash != hash >> 32)
            continue;
        const PackEntry *entry = tj_pack_entry_at(pack, pack->slots[i].entry);
        if (entry->key_bytes == length && memcmp(entry->key, key, length) == 0)
            return entry;
    }
    return NULL;
}

const Template *tj_pack_find(const Pack *pack, const char *key, size_t length)
{
    const PackEntry *entry = tj_pack_entry(pack, key, length);
    return entry && entry->kind == ENTRY_TEMPLATES ? tj_pack_payload(entry) : NULL;
}

const PackEntry *tj_pack_next(const Pack *pack, const PackEntry *entry)
{
    size_t offset =
        entry ? (size_t)((const char *)entry - (const char *)pack) + tj_pack_entry_size(entry)
              : tj_pack_first_offset(pack);
    return offset < pack->size_bytes - PACK_SPARE_BYTES ? tj_pack_entry_at(pack, offset) : NULL;
}

uint64_t tj_pack_checksum(const Pack *pack)
{
    size_t skipped = offsetof(Pack, version);
    return tj_hash_bytes((const char *)pack + skipped, pack->size_bytes - skipped);
}
