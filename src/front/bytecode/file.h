/* The tables of a bytecode file, as MLIR's "Bytecode Format" gives them for version 6. Everything
 * points into the file. Damage is found where it is read, and never leads outside the file. */
#ifndef TJ_FRONT_BYTECODE_FILE_H
#define TJ_FRONT_BYTECODE_FILE_H

#include "base/diag.h"
#include "mlir/words.h"

/* Reading past its end gives zeros, and marks it. */
typedef struct Stream {
    const uint8_t *at, *end;
    bool is_cut;
} Stream;

static inline size_t tj_bytes_left(const Stream *s)
{
    return (size_t)(s->end - s->at);
}

Text tj_take_bytes(Stream *s, uint64_t length);
uint64_t tj_take_long_number(Stream *s);

static inline uint8_t tj_take_byte(Stream *s)
{
    if (TJ_LIKELY(s->at < s->end))
        return *s->at++;
    s->is_cut = true;
    return 0;
}

/* The trailing zeros of its first byte say how many more it has. Numbers of values and the like
 * change length from one to the next, so this does not branch on that. */
static inline uint64_t tj_take_number(Stream *s)
{
    if (TJ_UNLIKELY(tj_bytes_left(s) < sizeof(uint64_t) || !*s->at))
        return tj_take_long_number(s);
    uint64_t word = tj_eight_chars((const char *)s->at);
    unsigned length = (unsigned)__builtin_ctzll(word) + 1;
    s->at += length;
    return (word & UINT64_MAX >> (64 - 8 * length)) >> length;
}

/* The same, and faster, where it is nearly always below 128. */
static inline uint64_t tj_take_small_number(Stream *s)
{
    return TJ_LIKELY(s->at < s->end && *s->at & 1) ? *s->at++ >> 1 : tj_take_long_number(s);
}

static inline void tj_skip_number(Stream *s)
{
    size_t length = s->at < s->end ? (size_t)__builtin_ctz(*s->at | 0x100) + 1 : 1;
    if (TJ_LIKELY(length <= tj_bytes_left(s)))
        s->at += length;
    else
        s->is_cut = true;
}

static inline int64_t tj_take_signed(Stream *s)
{
    uint64_t zigzag = tj_take_number(s);
    return (int64_t)(zigzag >> 1 ^ (0 - (zigzag & 1)));
}

/* A number of things that take at least a byte each, so one past the end cuts the stream. */
static inline uint32_t tj_take_count(Stream *s)
{
    uint64_t count = tj_take_small_number(s);
    if (TJ_LIKELY(count <= tj_bytes_left(s) && !s->is_cut))
        return (uint32_t)count;
    s->is_cut = true;
    return 0;
}

/* How an attribute or a type is stored: as text, or in its dialect's own encoding. */
typedef enum Encoding {
    ENCODED_TEXT,
    ENCODED_BUILTIN,
    ENCODED_LLVM,
    ENCODED_QUANT,
    ENCODED_OTHER
} Encoding;

typedef struct OpName {
    Text dialect, name;
    bool is_registered; /* where it was written; the properties of any other are one attribute */
} OpName;

enum {
    SECTION_STRINGS,
    SECTION_DIALECTS,
    SECTION_ENTRIES,
    SECTION_ENTRY_SIZES,
    SECTION_IR,
    SECTION_RESOURCES,
    SECTION_RESOURCE_SIZES,
    SECTION_DIALECT_VERSION,
    SECTION_PROPERTIES,
    NUM_SECTION_KINDS
};

typedef struct BytecodeFile {
    const uint8_t *start;
    Diag *diag;
    Arena *arena;
    TJ_ARRAY(Text)
    strings, dialects, properties, resources; /* `at` is NULL for a resource left out */
    TJ_ARRAY(OpName) op_names;
    /* Entries are the attributes and then the types. Each ends where the next starts. */
    uint32_t num_attrs, num_types;
    uint32_t *entry_offsets;  /* their low halves */
    TJ_ARRAY(uint32_t) wraps; /* for each 4 GiB, the first entry after it */
    uint8_t *encodings;
    /* A `source` counts from the start of the IR, since weights may come before that. */
    Stream sections[NUM_SECTION_KINDS];
    bool has_other_resources; /* than the builtin dialect's blobs */
} BytecodeFile;

/* Whether MLIR 22 wrote it, in the one version that is read here. */
bool tj_is_native_bytecode(Text bytes);
/* `file` starts with its `diag` and `arena` set, and otherwise zero. */
bool tj_open_bytecode(BytecodeFile *file, Text bytes);
/* Always false. `what` is a noun phrase. */
__attribute__((cold)) bool tj_damaged(const BytecodeFile *file, const Stream *s, const char *what);

/* Its contents. An `id` other than the one wanted cuts `s`. */
Stream tj_take_section(const BytecodeFile *file, Stream *s, unsigned id);

static inline const uint8_t *tj_entry_start(const BytecodeFile *file, uint32_t entry)
{
    uint64_t high = 0;
    while (TJ_UNLIKELY(high < file->wraps.count) && file->wraps.at[high] <= entry)
        high++;
    return file->start + (high << 32 | file->entry_offsets[entry]);
}

static inline Stream tj_entry_stream(const BytecodeFile *file, uint32_t entry)
{
    return (Stream){tj_entry_start(file, entry), tj_entry_start(file, entry + 1), false};
}

/* The string whose index is next; empty, and `s` is cut, if there is none such. */
Text tj_take_string(const BytecodeFile *file, Stream *s);

/* The codes of BuiltinDialectBytecode.td. */
typedef enum AttrCode {
    CODE_LIST,
    CODE_DICTIONARY,
    CODE_STRING,
    CODE_TYPED_STRING,
    CODE_FLAT_SYMBOL,
    CODE_SYMBOL,
    CODE_TYPE,
    CODE_UNIT,
    CODE_INTEGER,
    CODE_FLOAT,
    CODE_CALL_SITE,
    CODE_FILE_POSITION,
    CODE_FUSED,
    CODE_FUSED_WITH_METADATA,
    CODE_NAMED_LOCATION,
    CODE_UNKNOWN_LOCATION,
    CODE_RESOURCE,
    CODE_ARRAY,
    CODE_DENSE,
    CODE_DENSE_STRINGS,
    CODE_SPARSE,
    CODE_DISTINCT,
    CODE_FILE_RANGE,
} AttrCode;

#endif
