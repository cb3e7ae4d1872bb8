/* The hash of names and keys. Template packs store it, so it is part of their format. */
#ifndef TJ_BASE_HASH_H
#define TJ_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t tj_hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 32);
}

static inline uint64_t tj_hash_bytes(const void *bytes, size_t size_bytes)
{
    const uint8_t *at = bytes;
    uint64_t hash = size_bytes;
    uint64_t word;
    for (; size_bytes >= sizeof word; size_bytes -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = tj_hash_mix(hash, word);
    }
    for (word = 0; size_bytes; size_bytes--)
        word = word << 8 | at[size_bytes - 1];
    return tj_hash_mix(tj_hash_mix(hash, word), 0);
}

#endif
