#include "saved/cursor.h"

#include "object/layout.h"
#include "saved/format.h"

#include <inttypes.h>

#define REFUSE(cursor, status, ...) tj_fail((cursor)->diag, status, TJ_NO_SOURCE, __VA_ARGS__)

bool tj_cursor_damaged(Cursor *cursor, const char *what)
{
    cursor->at = cursor->end;
    return REFUSE(cursor, TJIT_ERR_INPUT, "the saved module is damaged: %s is wrong; save it again",
                  what);
}

static bool check_header(Cursor *cursor, SavedHeader *header, size_t size_bytes)
{
    size_t magic_bytes = size_bytes < sizeof header->magic ? size_bytes : sizeof header->magic;
    if (!size_bytes || memcmp(cursor->file, TJIT_SAVED_MAGIC, magic_bytes) != 0)
        return REFUSE(cursor, TJIT_ERR_INPUT, "this is not a saved module");
    if (size_bytes < sizeof *header + SAVED_WORD_BYTES)
        return REFUSE(cursor, TJIT_ERR_INPUT, "the saved module is cut short: it has %zu bytes",
                      size_bytes);
    memcpy(header, cursor->file, sizeof *header);
    if (header->version != SAVED_VERSION)
        return REFUSE(cursor, TJIT_ERR_UNSUPPORTED,
                      "the saved module has format %" PRIu64 ", and mlir-tjit " TJIT_VERSION_TEXT
                      " reads format %d; save it again with this release",
                      header->version, SAVED_VERSION);
    return header->size_bytes == size_bytes ||
           REFUSE(cursor, TJIT_ERR_INPUT,
                  "the saved module is %s: it has %zu bytes, and should have %" PRIu64,
                  size_bytes < header->size_bytes ? "cut short" : "too long", size_bytes,
                  header->size_bytes);
}

bool tj_cursor_open(Cursor *cursor, const uint8_t *bytes, size_t size_bytes, Diag *diag)
{
    SavedHeader header = {0};
    uint64_t checksum;
    *cursor = (Cursor){.diag = diag, .file = bytes};
    if (!check_header(cursor, &header, size_bytes))
        return false;
    cursor->contents_end = size_bytes - sizeof checksum;
    memcpy(&checksum, bytes + cursor->contents_end, sizeof checksum);
    if (size_bytes % SAVED_WORD_BYTES ||
        checksum != tj_saved_checksum(0, bytes, cursor->contents_end))
        return tj_cursor_damaged(cursor, "its checksum");
    if (header.table_bytes > cursor->contents_end - sizeof header ||
        header.table_bytes > UINT32_MAX)
        return tj_cursor_damaged(cursor, "its header");
    cursor->contents_at = sizeof header + header.table_bytes;
    cursor->at = bytes + sizeof header;
    cursor->end = bytes + cursor->contents_at;
    return true;
}

uint64_t tj_cursor_long_number(Cursor *cursor)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
        number |= (uint64_t)(*cursor->at & 127) << shift;
        if (*cursor->at++ < 128)
            return number;
    }
    return tj_cursor_damaged(cursor, "a number");
}

const char *tj_cursor_string(Cursor *cursor, uint32_t *length)
{
    uint32_t count = tj_cursor_count(cursor);
    const char *string = (const char *)cursor->at;
    bool is_whole =
        (count < cursor->end - cursor->at && !string[count]) || tj_cursor_damaged(cursor, "a name");
    cursor->at += is_whole ? count + 1 : 0;
    if (length)
        *length = is_whole ? count : 0;
    return is_whole ? string : "";
}

const uint8_t *tj_cursor_contents(Cursor *cursor, uint64_t size_bytes, uint64_t align_bytes)
{
    uint64_t start = tj_align_up(cursor->contents_at, align_bytes);
    if (start > cursor->contents_end || size_bytes > cursor->contents_end - start) {
        tj_cursor_damaged(cursor, "a size");
        return NULL;
    }
    cursor->contents_at = start + size_bytes;
    return cursor->file + start;
}
