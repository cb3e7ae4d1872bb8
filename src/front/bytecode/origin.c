#include "front/bytecode/origin.h"

/* Locations may share their parts, so a search of them all could take any time. */
enum { MAX_VISITS = 64 };

/* The rest of a builtin attribute after its code; cut if the entry is none. */
static Stream open_attr(const BytecodeFile *file, uint64_t index, uint64_t *code)
{
    if (index >= file->num_attrs || file->encodings[index] != ENCODED_BUILTIN)
        return (Stream){file->start, file->start, true};
    Stream s = tj_entry_stream(file, (uint32_t)index);
    *code = tj_take_number(&s);
    return s;
}

static bool take_position(const BytecodeFile *file, Stream *s, bool is_range, Origin *origin)
{
    uint64_t code = 0;
    Stream string = open_attr(file, tj_take_number(s), &code);
    Text name = tj_take_string(file, &string);
    uint64_t count = is_range ? tj_take_number(s) : 2;
    origin->line = count > 0 ? (uint32_t)tj_take_number(s) : 0;
    origin->column = count > 1 ? (uint32_t)tj_take_number(s) : 0;
    origin->file = name.at;
    origin->file_length = code == CODE_STRING && !s->is_cut ? name.length : 0;
    return origin->file_length != 0;
}

/* The first position in a file: the callee's of a call site, or the first part's of a fusion. */
static bool find_position(const BytecodeFile *file, uint64_t index, unsigned *visits,
                          Origin *origin)
{
    uint64_t code = CODE_UNKNOWN_LOCATION;
    Stream s = open_attr(file, index, &code);
    uint32_t num_parts = 0;
    switch (code) {
    case CODE_FILE_POSITION:
    case CODE_FILE_RANGE: return take_position(file, &s, code == CODE_FILE_RANGE, origin);
    case CODE_CALL_SITE: num_parts = 2; break;
    case CODE_FUSED:
    case CODE_FUSED_WITH_METADATA: num_parts = tj_take_count(&s); break;
    case CODE_NAMED_LOCATION:
        tj_take_number(&s);
        num_parts = 1;
        break;
    }
    while (num_parts-- && ++*visits < MAX_VISITS)
        if (find_position(file, tj_take_number(&s), visits, origin))
            return true;
    return false;
}

Origin tj_bytecode_origin(const BytecodeFile *file, uint32_t source, Chars *name)
{
    Origin origin = {.op = "", .file = ""};
    Stream s = file->sections[SECTION_IR];
    if (source >= tj_bytes_left(&s))
        return origin;
    s.at += source;
    uint64_t index = tj_take_number(&s);
    name->count = 0;
    if (index < file->op_names.count &&
        tj_append(file->arena, name, file->op_names.at[index].dialect) &&
        tj_append_string(file->arena, name, ".") &&
        tj_append(file->arena, name, file->op_names.at[index].name)) {
        origin.op = name->at;
        origin.op_length = name->count;
    }
    tj_take_byte(&s);
    if (!find_position(file, tj_take_number(&s), &(unsigned){0}, &origin))
        origin.line = origin.column = 0;
    return origin;
}
