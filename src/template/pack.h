/* A pack: keyed entries for one CPU level, used where they lie, in a mapped file or in the binary.
 *
 *   Pack | PackSlot... | entry... | 16 spare bytes
 *   entry:  PackEntry | key | pad to 8 | payload | pad to 8
 *
 * It is little-endian, holds no pointers and is aligned to 8. */
#ifndef TJ_TEMPLATE_PACK_H
#define TJ_TEMPLATE_PACK_H

#include "template/template.h"

#define TJ_PACK_MAGIC "tjitpack"
enum { PACK_VERSION = 1, PACK_SPARE_BYTES = 16 };

/* Open addressing with linear probing, from the low bits of tj_hash_bytes(key). */
typedef struct PackSlot {
    uint32_t hash;  /* the high half */
    uint32_t entry; /* offset from the start of the pack; 0 when the slot is empty */
} PackSlot;

typedef struct Pack {
    char magic[8];
    uint64_t checksum; /* tj_hash_bytes of all that follows it */
    uint32_t version;
    uint32_t level; /* Cpu.pack_level */
    uint32_t size_bytes;
    uint32_t num_slots; /* a power of two, above the number of entries */
    PackSlot slots[];
} Pack;

typedef enum EntryKind {
    ENTRY_TEMPLATES, /* one template, or a chain of them */
    ENTRY_BYTES,     /* anything else that is kept by key */
} EntryKind;

typedef struct PackEntry {
    uint32_t kind; /* EntryKind */
    uint32_t payload_bytes;
    uint32_t key_bytes;
    char key[];
} PackEntry;
_Static_assert(sizeof(Pack) == 32 && sizeof(PackEntry) == 12, "stored format");

static inline size_t tj_pack_padded(size_t size_bytes)
{
    return (size_bytes + 7) & ~(size_t)7;
}

static inline const void *tj_pack_payload(const PackEntry *entry)
{
    return (const char *)entry + tj_pack_padded(sizeof *entry + entry->key_bytes);
}

static inline const PackEntry *tj_pack_entry_at(const Pack *pack, size_t offset)
{
    return (const PackEntry *)((const char *)pack + offset);
}

static inline size_t tj_pack_first_offset(const Pack *pack)
{
    return sizeof *pack + (size_t)pack->num_slots * sizeof(PackSlot);
}

static inline size_t tj_pack_entry_size(const PackEntry *entry)
{
    return tj_pack_padded(sizeof *entry + entry->key_bytes) + tj_pack_padded(entry->payload_bytes);
}

uint64_t tj_pack_checksum(const Pack *pack);

/* These take only packs that are built in or have been checked. */
const PackEntry *tj_pack_entry(const Pack *pack, const char *key, size_t length);
/* The first template of `key`, or NULL. */
const Template *tj_pack_find(const Pack *pack, const char *key, size_t length);
/* The entries in stored order: the first for NULL, and NULL after the last. */
const PackEntry *tj_pack_next(const Pack *pack, const PackEntry *entry);

#endif
