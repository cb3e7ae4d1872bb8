/* Lays out a pack: entries sorted by key, behind a hash index. */
#include "gen/pack_writer.h"

#include "base/hash.h"

#include <stdlib.h>

void tj_pack_writer_add(PackWriter *writer, EntryKind kind, const char *key, size_t key_bytes,
                        const void *payload, size_t payload_bytes)
{
    PackEntry entry = {kind, (uint32_t)payload_bytes, (uint32_t)key_bytes};
    tj_buffer_add(&writer->offsets, &writer->entries.size, sizeof(size_t));
    tj_buffer_add(&writer->entries, &entry, sizeof entry);
    tj_buffer_add(&writer->entries, key, key_bytes);
    tj_buffer_align(&writer->entries, 8);
    tj_buffer_add(&writer->entries, payload, payload_bytes);
    tj_buffer_align(&writer->entries, 8);
}

void tj_pack_writer_copy(PackWriter *writer, const PackEntry *entry)
{
    tj_pack_writer_add(writer, entry->kind, entry->key, entry->key_bytes, tj_pack_payload(entry),
                       entry->payload_bytes);
}

static int compare_keys(const PackEntry *a, const PackEntry *b)
{
    int order = memcmp(a->key, b->key, a->key_bytes < b->key_bytes ? a->key_bytes : b->key_bytes);
    return order ? order : (a->key_bytes > b->key_bytes) - (a->key_bytes < b->key_bytes);
}

static int compare_entries(const void *left, const void *right)
{
    const PackEntry *a = *(const PackEntry *const *)left;
    const PackEntry *b = *(const PackEntry *const *)right;
    int order = compare_keys(a, b);
    return order ? order : (a > b) - (a < b);
}

/* The caller frees the array. */
static const PackEntry **sorted_entries(const PackWriter *writer)
{
    size_t count = BUFFER_COUNT(writer->offsets, size_t);
    const PackEntry **sorted = (const PackEntry **)tj_gen_alloc(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = (const void *)(writer->entries.at + BUFFER_ITEMS(writer->offsets, size_t)[i]);
    qsort((void *)sorted, count, sizeof *sorted, compare_entries);
    return sorted;
}

const PackEntry *tj_pack_writer_conflict(const PackWriter *writer)
{
    const PackEntry **sorted = sorted_entries(writer);
    const PackEntry *conflict = NULL;
    for (size_t i = 1; i < BUFFER_COUNT(writer->offsets, size_t) && !conflict; i++) {
        const PackEntry *a = sorted[i - 1];
        const PackEntry *b = sorted[i];
        if (compare_keys(a, b) == 0 &&
            (a->payload_bytes != b->payload_bytes ||
             memcmp(tj_pack_payload(a), tj_pack_payload(b), a->payload_bytes) != 0))
            conflict = b;
    }
    free((void *)sorted);
    return conflict;
}

static void append_entry(Buffer *out, const PackEntry *entry)
{
    Pack *pack = (Pack *)out->at;
    uint64_t hash = tj_hash_bytes(entry->key, entry->key_bytes);
    uint32_t mask = pack->num_slots - 1;
    uint32_t slot = (uint32_t)hash & mask;
    while (pack->slots[slot].entry)
        slot = (slot + 1) & mask;
    pack->slots[slot] = (PackSlot){(uint32_t)(hash >> 32), (uint32_t)out->size};
    const char *end = (const char *)tj_pack_payload(entry) + tj_pack_padded(entry->payload_bytes);
    tj_buffer_add(out, entry, (size_t)(end - (const char *)entry));
}

Pack *tj_pack_writer_finish(PackWriter *writer)
{
    const PackEntry **sorted = sorted_entries(writer);
    size_t count = 0;
    for (size_t i = 0; i < BUFFER_COUNT(writer->offsets, size_t); i++)
        if (!count || compare_keys(sorted[count - 1], sorted[i]) != 0)
            sorted[count++] = sorted[i];

    Pack header = {.version = PACK_VERSION, .level = writer->cpu->pack_level, .num_slots = 1};
    memcpy(header.magic, TJ_PACK_MAGIC, sizeof header.magic);
    while (header.num_slots <= count + count / 2)
        header.num_slots *= 2;
    Buffer out = {0};
    tj_buffer_add(&out, &header, sizeof header);
    tj_buffer_add(&out, NULL, header.num_slots * sizeof(PackSlot));
    for (size_t i = 0; i < count; i++)
        append_entry(&out, sorted[i]);
    tj_buffer_add(&out, NULL, PACK_SPARE_BYTES);

    Pack *pack = (Pack *)out.at;
    pack->size_bytes = (uint32_t)out.size;
    pack->checksum = tj_pack_checksum(pack);
    free((void *)sorted);
    tj_buffer_free(&writer->entries);
    tj_buffer_free(&writer->offsets);
    return pack;
}
