/* Takes the weights out of bytecode, of this MLIR or an earlier one. It writes the sections of
 * strings, attributes and resources anew, and copies the others. */
#include "front/weights.h"

#include "base/bytes.h"
#include "front/bytecode/file.h"

/* These have their sections, attributes and resources in one form. */
enum { FIRST_VERSION = 4, LAST_VERSION = 6 };
enum { CODE_TENSOR = 13, CODE_ENCODED_TENSOR = 14 };

typedef struct Stripper {
    BytecodeFile file;
    Arena *arena, *scratch;
    StandIns *stand_ins; /* each is the resource of the same number */
    bool is_lent;
    Bytes sections[NUM_SECTION_KINDS];
} Stripper;

/* Any number may have the longest form. */
static void put_number(Stripper *s, Bytes *to, uint64_t number)
{
    if (number >= 128)
        tj_bytes_number(s->scratch, to, 0, 1);
    tj_bytes_number(s->scratch, to, number < 128 ? number << 1 | 1 : number, number < 128 ? 1 : 8);
}

static void put_rest(Stripper *s, Bytes *to, Stream from)
{
    tj_bytes_append(s->scratch, to, from.at, tj_bytes_left(&from));
}

static bool is_tensor_type(const BytecodeFile *file, uint64_t index)
{
    if (index >= file->num_types || file->encodings[file->num_attrs + index] != ENCODED_BUILTIN)
        return false;
    Stream type = tj_entry_stream(file, file->num_attrs + (uint32_t)index);
    uint64_t code = tj_take_number(&type);
    return code == CODE_TENSOR || code == CODE_ENCODED_TENSOR;
}

/* Returns the size of what it has written. */
static uint32_t put_entry(Stripper *s, uint32_t entry)
{
    const BytecodeFile *file = &s->file;
    Bytes *to = &s->sections[SECTION_ENTRIES];
    uint32_t start = to->count;
    Stream whole = tj_entry_stream(file, entry), rest = whole;
    uint64_t code = tj_take_number(&rest), type = tj_take_number(&rest);
    Text bytes = tj_take_bytes(&rest, tj_take_number(&rest));
    if (entry < file->num_attrs && file->encodings[entry] == ENCODED_BUILTIN &&
        code == CODE_DENSE && bytes.length >= MIN_WEIGHTS_BYTES && is_tensor_type(file, type)) {
        put_number(s, to, CODE_RESOURCE);
        put_number(s, to, type);
        put_number(s, to, s->stand_ins->list.count);
        TJ_PUSH(s->arena, s->stand_ins->list, (Weights){bytes, ATTR_DENSE, s->is_lent});
    } else {
        put_rest(s, to, whole);
    }
    return to->count - start;
}

static uint64_t copy_number(Stripper *s, Bytes *to, Stream *from)
{
    uint64_t number = tj_take_number(from);
    put_number(s, to, number);
    return number;
}

/* Opening the file has checked these counts. */
static void put_entries(Stripper *s)
{
    Stream old = s->file.sections[SECTION_ENTRY_SIZES];
    Bytes *sizes = &s->sections[SECTION_ENTRY_SIZES];
    uint64_t total = copy_number(s, sizes, &old);
    total += copy_number(s, sizes, &old);
    for (uint32_t entry = 0; entry < total;) {
        copy_number(s, sizes, &old); /* the group's dialect */
        for (uint64_t count = copy_number(s, sizes, &old); count--; entry++)
            put_number(s, sizes, (uint64_t)put_entry(s, entry) << 1 | (tj_take_number(&old) & 1));
    }
}

/* The new strings come last, so their sizes come first. */
static bool put_names(Stripper *s)
{
    Stream old = s->file.sections[SECTION_STRINGS];
    Bytes *to = &s->sections[SECTION_STRINGS];
    uint32_t count = s->stand_ins->list.count;
    Chars names = {0};
    put_number(s, to, tj_take_number(&old) + count);
    for (uint32_t i = count; i--; names.count = 0) {
        tj_append_stand_in(s->scratch, &names, i);
        put_number(s, to, names.count + 1);
    }
    put_rest(s, to, old);
    for (uint32_t i = 0; i < count && tj_append_stand_in(s->scratch, &names, i); i++) {
        tj_bytes_string(s->scratch, to, names.at);
        names.count = 0;
    }
    return !tj_failed(s->scratch->diag);
}

static void declare_resources(Stripper *s, uint32_t dialect)
{
    enum { BLOB };
    Bytes *to = &s->sections[SECTION_RESOURCE_SIZES];
    put_number(s, to, 0); /* groups that are of no dialect */
    put_number(s, to, dialect);
    put_number(s, to, s->stand_ins->list.count);
    for (uint32_t i = 0; i < s->stand_ins->list.count; i++) {
        put_number(s, to, s->file.strings.count + i);
        put_number(s, to, 0);
        tj_bytes_number(s->scratch, to, BLOB, 1);
    }
}

static bool join_sections(Stripper *s, Text header, Chars *program)
{
    Bytes whole = {0};
    tj_bytes_append(s->scratch, &whole, header.at, header.length);
    for (unsigned id = 0; id < NUM_SECTION_KINDS; id++) {
        Bytes *section = &s->sections[id];
        if (!section->count && id != SECTION_RESOURCES)
            put_rest(s, section, s->file.sections[id]);
        if (!section->count && id != SECTION_RESOURCES)
            continue;
        tj_bytes_number(s->scratch, &whole, id, 1);
        put_number(s, &whole, section->count);
        tj_bytes_append(s->scratch, &whole, section->at, section->count);
    }
    return !tj_failed(s->scratch->diag) &&
           tj_append(s->arena, program, (Text){(const char *)whole.at, whole.count});
}

static bool has_known_version(Text bytes)
{
    enum { VERSION_AT = 4 };
    uint8_t version = bytes.length > VERSION_AT ? (uint8_t)bytes.at[VERSION_AT] : 0;
    return version & 1 && version >> 1 >= FIRST_VERSION && version >> 1 <= LAST_VERSION;
}

bool tj_strip_bytecode(const ReadOptions *options, Arena *arena, Arena *scratch, Stripped *out)
{
    Text bytes = {options->text, options->length};
    Diag damage = {0}; /* which MLIR will report */
    Stripper s = {{.diag = &damage, .arena = scratch},
                  arena,
                  scratch,
                  &out->stand_ins,
                  .is_lent = options->is_lent};
    if (!has_known_version(bytes) || !tj_open_bytecode(&s.file, bytes) ||
        s.file.has_other_resources)
        return !tj_failed(scratch->diag);
    uint32_t builtin = 0;
    while (builtin < s.file.dialects.count && !tj_text_is(s.file.dialects.at[builtin], "builtin"))
        builtin++;
    for (uint32_t i = 0; i < s.file.resources.count; i++)
        TJ_PUSH(arena, out->stand_ins.list,
                (Weights){s.file.resources.at[i], ATTR_RESOURCE, s.is_lent});
    put_entries(&s);
    if (!out->stand_ins.list.count)
        return !tj_failed(scratch->diag);
    declare_resources(&s, builtin);
    Text header = {bytes.at, strlen(bytes.at) + 1}; /* it ends with the name of its producer */
    return put_names(&s) && join_sections(&s, header, &out->program);
}
