/* One answer with its key, as it lies on disk. A file of the store is one record; a pack is any
 * number of them, end to end. docs/store.md describes the format.
 *
 *   Record | Answer... | key | pad to 8
 */
#ifndef TJ_STORE_RECORD_H
#define TJ_STORE_RECORD_H

#include "store/answer.h"

/* The last byte is the version of the format. */
#define RECORD_MAGIC "\x89tjitrc1"

/* Raised by hand, and only when stored answers would now be wrong, since users' stores and packs
 * must outlive a release. */
enum { ANSWER_VERSION = 1 };

/* Whom a record serves. Names are padded with zeros, so that bytes can be compared. */
typedef struct Flavour {
    char target[16], cpu[16];
    uint64_t answer_version;
} Flavour;

typedef struct Record {
    char magic[8];
    uint64_t checksum; /* of everything after it */
    Flavour flavour;
    uint64_t extensions; /* a digest of the user's dialects; 0 without any */
    uint32_t answer_bytes, key_bytes;
} Record;
_Static_assert(sizeof(Record) == 72, "stored format");

static inline const Answer *tj_record_answer(const Record *record)
{
    return (const Answer *)(record + 1);
}

static inline const char *tj_record_key(const Record *record)
{
    return (const char *)(record + 1) + record->answer_bytes;
}

static inline size_t tj_record_size(const Record *record)
{
    return (sizeof *record + (size_t)record->answer_bytes + record->key_bytes + 7) & ~(size_t)7;
}

/* What a record's file is called. */
uint64_t tj_record_name(const char *key, size_t length, const Flavour *flavour,
                        uint64_t extensions);
/* Sets the magic number and the checksum of a record that is otherwise complete. */
void tj_record_seal(Record *record);
/* Whether `bytes` begin with a header whose record ends within them. Reads nothing else. */
bool tj_record_fits(const void *bytes, size_t size_bytes);
/* Whether `bytes` begin with a header of another format, or for another version of the answers. */
bool tj_record_is_of_other_version(const void *bytes, size_t size_bytes);
/* Whether a record that fits is undamaged, and all its parts lie within it. */
bool tj_record_is_sound(const Record *record);
bool tj_record_has_key(const Record *record, const char *key, size_t length);

#endif
