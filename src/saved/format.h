/* The bytes of a saved module, which docs/saving.md promises to load in every later release.
 *
 *     | SavedHeader | table | contents | checksum |
 *
 * Each part is whole 8-byte words. The table is LEB128 numbers and strings, in the order of
 * write.c. The contents are the code, and then the bytes of each data symbol that has any.
 *
 * No number of the compiler's own is in it: kinds of hole, CPUs and features go by name, frames are
 * in DWARF's terms, and packed callers are code. What that code assumes of the library is part of
 * the format too: the functions of src/runtime/, ThreadLocal and Profile. Give a function a new
 * name when its type or meaning changes, and keep the old. */
#ifndef TJ_SAVED_FORMAT_H
#define TJ_SAVED_FORMAT_H

#include "base/hash.h"
#include "ir/module.h"

enum { SAVED_VERSION = 1, SAVED_WORD_BYTES = 8 };

/* Every version starts with the magic and the version. */
typedef struct SavedHeader {
    char magic[8];
    uint64_t version;
    uint64_t size_bytes, table_bytes;
} SavedHeader;

_Static_assert(sizeof(SavedHeader) == 32, "files hold it");
_Static_assert(sizeof TJIT_SAVED_MAGIC - 1 == 8, "it fills its field");

typedef enum SavedKind {
    SAVED_EXTERNAL, /* also a symbol that nothing needs, which keeps only its number */
    SAVED_FUNCTION, /* it has no code if it was always inlined */
    SAVED_KERNEL,
    SAVED_DATA,
    SAVED_ALIAS,
    NUM_SAVED_KINDS
} SavedKind;

typedef enum SavedContents {
    SAVED_ZEROS,
    SAVED_BYTES,
    SAVED_APART, /* see Data.is_apart */
    NUM_SAVED_CONTENTS
} SavedContents;

/* The flags that linking reads, by their bit in the file. */
static const uint16_t tj_saved_flags[] = {SYMBOL_OPTIONAL,   SYMBOL_READ_ONLY, SYMBOL_WEAK,
                                          SYMBOL_EQUIVALENT, SYMBOL_HIDDEN,    SYMBOL_THREAD_LOCAL,
                                          SYMBOL_BORROWED,   SYMBOL_STAND_IN};

enum { NUM_SAVED_FLAGS = sizeof tj_saved_flags / sizeof *tj_saved_flags };

/* Of its bytes in the file. Data that is apart can then be used where it lies in a mapping. */
static inline uint64_t tj_saved_alignment(const Data *data)
{
    enum { LEAST = 64, MOST = 4096 };
    if (!data->is_apart)
        return SAVED_WORD_BYTES;
    return data->align_bytes < LEAST ? LEAST : data->align_bytes > MOST ? MOST : data->align_bytes;
}

/* Each step is reversible, so a change to any one word always shows. */
static inline uint64_t tj_saved_checksum(uint64_t sum, const uint8_t *words, size_t size_bytes)
{
    for (size_t at = 0; at < size_bytes; at += SAVED_WORD_BYTES) {
        uint64_t word;
        memcpy(&word, words + at, sizeof word);
        sum = tj_hash_mix(sum + 1, word);
    }
    return sum;
}

#endif
