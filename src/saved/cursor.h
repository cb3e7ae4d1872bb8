/* Reads the parts of a saved module, and never past their ends. The first error sticks. After it a
 * number is 0 and a string empty, which callers must take without harm. */
#ifndef TJ_SAVED_CURSOR_H
#define TJ_SAVED_CURSOR_H

#include "base/diag.h"

typedef struct Cursor {
    Diag *diag;
    const uint8_t *at, *end; /* in the table */
    const uint8_t *file;
    uint64_t contents_at, contents_end;
} Cursor;

/* Checks the magic, the version, the size and the checksum. */
bool tj_cursor_open(Cursor *cursor, const uint8_t *bytes, size_t size_bytes, Diag *diag);

/* `what` is a noun phrase, such as "a symbol". Returns false. */
__attribute__((cold)) bool tj_cursor_damaged(Cursor *cursor, const char *what);

uint64_t tj_cursor_long_number(Cursor *cursor);

static inline uint64_t tj_cursor_number(Cursor *cursor, uint64_t most)
{
    uint64_t number = TJ_LIKELY(cursor->at < cursor->end && *cursor->at < 128)
                          ? *cursor->at++
                          : tj_cursor_long_number(cursor);
    return TJ_LIKELY(number <= most) ? number : tj_cursor_damaged(cursor, "a number");
}

/* From -1 - most up to most. */
static inline int64_t tj_cursor_signed(Cursor *cursor, uint64_t most)
{
    uint64_t number = tj_cursor_number(cursor, 2 * most + 1);
    return (int64_t)(number >> 1 ^ (0 - (number & 1)));
}

/* One that is stored as its distance from `last`, and must be below `end`. */
static inline uint32_t tj_cursor_step(Cursor *cursor, uint32_t last, uint64_t end)
{
    uint64_t next = (uint64_t)(last + tj_cursor_signed(cursor, UINT32_MAX));
    return TJ_LIKELY(next < end) ? (uint32_t)next : tj_cursor_damaged(cursor, "an offset");
}

/* Of items that each take a byte or more, so that memory is bounded by the file's size. */
static inline uint32_t tj_cursor_count(Cursor *cursor)
{
    return (uint32_t)tj_cursor_number(cursor, (uint64_t)(cursor->end - cursor->at));
}

/* It lies in the file, and a zero byte follows it. `length` may be NULL. */
const char *tj_cursor_string(Cursor *cursor, uint32_t *length);

/* The next of the contents. NULL after an error. */
const uint8_t *tj_cursor_contents(Cursor *cursor, uint64_t size_bytes, uint64_t align_bytes);

#endif
