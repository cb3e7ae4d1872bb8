#include "front/bytecode/file.h"

enum { FORMAT_VERSION = 6, MAGIC_BYTES = 4, PADDING_BYTE = 0xCB, MAX_ALIGN_BYTES = 1 << 30 };

enum { SECTION_IS_ALIGNED = 0x80 };

Text tj_take_bytes(Stream *s, uint64_t length)
{
    s->is_cut |= length > tj_bytes_left(s);
    Text bytes = {(const char *)s->at, s->is_cut ? 0 : length};
    s->at += bytes.length;
    return bytes;
}

uint64_t tj_take_long_number(Stream *s)
{
    uint8_t first = tj_take_byte(s);
    if (first & 1)
        return first >> 1;
    unsigned more = first ? (unsigned)__builtin_ctz(first) : 8;
    uint64_t word = 0;
    for (unsigned i = 0; i < more; i++)
        word |= (uint64_t)tj_take_byte(s) << 8 * i;
    return first ? (word << 8 | first) >> (more + 1) : word;
}

Text tj_take_string(const BytecodeFile *file, Stream *s)
{
    uint64_t index = tj_take_number(s);
    s->is_cut |= index >= file->strings.count;
    return s->is_cut ? (Text){"", 0} : file->strings.at[index];
}

static Stream stream_of(Text bytes)
{
    return (Stream){(const uint8_t *)bytes.at, (const uint8_t *)bytes.at + bytes.length, false};
}

bool tj_damaged(const BytecodeFile *file, const Stream *s, const char *what)
{
    return tj_fail(file->diag, TJIT_ERR_INPUT, TJ_NO_SOURCE,
                   "the bytecode is damaged or cut short: %s, near byte %td", what,
                   s->at - file->start);
}

/* The producer's name, after the magic number and the version. */
static Text take_header(Stream *s, uint64_t *version)
{
    tj_take_bytes(s, MAGIC_BYTES);
    *version = tj_take_number(s);
    const uint8_t *end = memchr(s->at, 0, tj_bytes_left(s));
    return tj_take_bytes(s, end ? (uint64_t)(end + 1 - s->at) : UINT64_MAX);
}

bool tj_is_native_bytecode(Text bytes)
{
    Stream s = stream_of(bytes);
    uint64_t version;
    Text producer = take_header(&s, &version);
    return s.is_cut || (version == FORMAT_VERSION && tj_starts_with(producer, "MLIR22."));
}

static void align(const BytecodeFile *file, Stream *s, uint64_t align_bytes)
{
    s->is_cut |= align_bytes > MAX_ALIGN_BYTES || __builtin_popcountll(align_bytes) != 1;
    while (!s->is_cut && (size_t)(s->at - file->start) % align_bytes)
        s->is_cut |= tj_take_byte(s) != PADDING_BYTE;
}

Stream tj_take_section(const BytecodeFile *file, Stream *s, unsigned id)
{
    unsigned first = tj_take_byte(s);
    uint64_t length = tj_take_number(s);
    s->is_cut |= (first & ~(unsigned)SECTION_IS_ALIGNED) != id;
    if (first & SECTION_IS_ALIGNED)
        align(file, s, tj_take_number(s));
    return stream_of(tj_take_bytes(s, length));
}

/* The sizes come in reverse order, and count a zero byte after each string. */
static bool read_strings(BytecodeFile *file, Stream s)
{
    uint32_t count = tj_take_count(&s);
    if (!TJ_RESERVE(file->arena, file->strings, count))
        return false;
    for (uint32_t i = count; i-- && !s.is_cut;) {
        uint32_t size_bytes = tj_take_count(&s);
        s.is_cut |= !size_bytes;
        s.end -= size_bytes;
        file->strings.at[i] = (Text){(const char *)s.end, size_bytes - 1};
    }
    file->strings.count = count;
    return (!s.is_cut && s.at == s.end) || tj_damaged(file, &s, "its strings");
}

/* A string's index with a flag in its lowest bit. */
static Text take_flagged_string(const BytecodeFile *file, Stream *s, bool *flag)
{
    uint64_t number = tj_take_number(s);
    *flag = number & 1;
    s->is_cut |= number >> 1 >= file->strings.count;
    return s->is_cut ? (Text){"", 0} : file->strings.at[number >> 1];
}

static Text take_dialect(const BytecodeFile *file, Stream *s)
{
    uint64_t index = tj_take_number(s);
    s->is_cut |= index >= file->dialects.count;
    return s->is_cut ? (Text){"", 0} : file->dialects.at[index];
}

static bool read_dialects(BytecodeFile *file, Stream s)
{
    for (uint32_t count = tj_take_count(&s); count-- && !s.is_cut;) {
        bool has_version;
        if (!TJ_PUSH(file->arena, file->dialects, take_flagged_string(file, &s, &has_version)))
            return false;
        if (has_version)
            tj_take_section(file, &s, SECTION_DIALECT_VERSION);
    }
    tj_take_number(&s); /* of op names in all */
    while (s.at < s.end && !s.is_cut) {
        OpName name = {.dialect = take_dialect(file, &s)};
        for (uint32_t count = tj_take_count(&s); count-- && !s.is_cut;) {
            name.name = take_flagged_string(file, &s, &name.is_registered);
            if (!TJ_PUSH(file->arena, file->op_names, name))
                return false;
        }
    }
    return !s.is_cut || tj_damaged(file, &s, "its dialects");
}

/* Where an entry starts. Only weights take a file past 4 GiB, so its high half is kept apart. */
static inline bool set_offset(BytecodeFile *file, uint32_t entry, uint64_t offset)
{
    file->entry_offsets[entry] = (uint32_t)offset;
    while (TJ_UNLIKELY(offset >> 32 > file->wraps.count))
        if (!TJ_PUSH(file->arena, file->wraps, entry))
            return false;
    return true;
}

static bool read_entries(BytecodeFile *file, Stream s, Stream data)
{
    file->num_attrs = tj_take_count(&s);
    file->num_types = tj_take_count(&s);
    uint32_t total = file->num_attrs + file->num_types, entry = 0;
    uint32_t *offsets = file->entry_offsets = TJ_NEW(file->arena, uint32_t, (size_t)total + 1);
    uint8_t *encodings = file->encodings = TJ_NEW(file->arena, uint8_t, total);
    if (!offsets || !encodings)
        return false;
    uint64_t offset = (uint64_t)(data.at - file->start), limit = offset + tj_bytes_left(&data);
    while (entry < total && !s.is_cut) {
        Text dialect = take_dialect(file, &s);
        Encoding own = tj_text_is(dialect, "builtin") ? ENCODED_BUILTIN
                       : tj_text_is(dialect, "llvm")  ? ENCODED_LLVM
                       : tj_text_is(dialect, "quant") ? ENCODED_QUANT
                                                      : ENCODED_OTHER;
        uint32_t count = tj_take_count(&s);
        s.is_cut |= count > total - entry;
        for (uint32_t end = s.is_cut ? entry : entry + count; entry < end; entry++) {
            uint64_t number = tj_take_small_number(&s);
            if (!set_offset(file, entry, offset))
                return false;
            encodings[entry] = number & 1 ? own : ENCODED_TEXT;
            offset += number >> 1;
            if (offset > limit)
                return tj_damaged(file, &s, "its attributes and types");
        }
    }
    return s.is_cut ? tj_damaged(file, &s, "its attributes and types")
                    : set_offset(file, total, offset);
}

static bool read_properties(BytecodeFile *file, Stream s)
{
    for (uint32_t count = s.at < s.end ? tj_take_count(&s) : 0; count-- && !s.is_cut;)
        if (!TJ_PUSH(file->arena, file->properties, tj_take_bytes(&s, tj_take_number(&s))))
            return false;
    return !s.is_cut || tj_damaged(file, &s, "its properties");
}

/* Those of dialects are numbered in the order that they come. */
static bool read_resource_group(BytecodeFile *file, Stream *s, Stream *data, bool is_of_dialect)
{
    enum { BLOB };
    uint64_t owner = tj_take_number(s);
    bool is_builtin = is_of_dialect && owner < file->dialects.count &&
                      tj_text_is(file->dialects.at[owner], "builtin");
    for (uint32_t count = tj_take_count(s); count-- && !s->is_cut;) {
        tj_take_string(file, s);
        Stream own = stream_of(tj_take_bytes(data, tj_take_number(s)));
        Text blob = {0};
        bool is_blob = tj_take_byte(s) == BLOB;
        file->has_other_resources |= !is_builtin || !is_blob;
        if (is_blob && own.at < own.end) {
            uint64_t align_bytes = tj_take_number(&own), size_bytes = tj_take_number(&own);
            align(file, &own, align_bytes);
            blob = tj_take_bytes(&own, size_bytes);
        }
        s->is_cut |= own.is_cut || data->is_cut;
        if (is_of_dialect && !TJ_PUSH(file->arena, file->resources, blob))
            return false;
    }
    return !s->is_cut || tj_damaged(file, s, "its resources");
}

static bool read_resources(BytecodeFile *file, Stream s, Stream data)
{
    for (uint32_t num_external = s.at < s.end ? tj_take_count(&s) : 0; s.at < s.end;) {
        if (!read_resource_group(file, &s, &data, !num_external))
            return false;
        num_external -= num_external != 0;
    }
    return !s.is_cut || tj_damaged(file, &s, "its resources");
}

bool tj_open_bytecode(BytecodeFile *file, Text bytes)
{
    enum { REQUIRED = (1 << (SECTION_IR + 1)) - 1 };
    Stream s = stream_of(bytes), *sections = file->sections;
    uint64_t version;
    unsigned seen = 0;
    file->start = s.at;
    for (unsigned id = 0; id < NUM_SECTION_KINDS; id++)
        sections[id] = (Stream){s.at, s.at, false};
    take_header(&s, &version);
    while (s.at < s.end && !s.is_cut) {
        unsigned id = *s.at & ~(unsigned)SECTION_IS_ALIGNED;
        if (id >= NUM_SECTION_KINDS || seen >> id & 1)
            return tj_damaged(file, &s, "a section's kind");
        seen |= 1U << id;
        sections[id] = tj_take_section(file, &s, id);
        if (tj_bytes_left(&sections[id]) > INT32_MAX && id != SECTION_ENTRIES &&
            id != SECTION_RESOURCES)
            return tj_fail(file->diag, TJIT_ERR_RANGE, TJ_NO_SOURCE,
                           "the program is larger than 2 GiB without its constants");
    }
    if (s.is_cut || (seen & REQUIRED) != REQUIRED)
        return tj_damaged(file, &s, "its sections");
    return read_strings(file, sections[SECTION_STRINGS]) &&
           read_dialects(file, sections[SECTION_DIALECTS]) &&
           read_entries(file, sections[SECTION_ENTRY_SIZES], sections[SECTION_ENTRIES]) &&
           read_properties(file, sections[SECTION_PROPERTIES]) &&
           read_resources(file, sections[SECTION_RESOURCE_SIZES], sections[SECTION_RESOURCES]);
}
