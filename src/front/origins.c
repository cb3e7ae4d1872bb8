#include "front/origins.h"

#include "front/bytecode/origin.h"
#include "front/read.h"
#include "front/text/locations.h"

/* The part of the text that a `source` can be in. */
static Text text_of_ops(const Origins *o)
{
    size_t length = o->program.length - o->read->trailer_bytes;
    return (Text){o->program.at, length < TJ_NO_SOURCE ? length : TJ_NO_SOURCE};
}

static Origin find_in_text(Origins *o, Text text, uint32_t source)
{
    if (!o->locations)
        o->locations = tj_find_locations(text, o->is_padded && o->map.has_text, o->arena);
    return o->locations ? tj_text_origin(o->locations, source, &o->name) : (Origin){0};
}

static Origin find_in_bytecode(Origins *o, uint32_t source)
{
    if (!o->bytecode && (o->bytecode = TJ_NEW(o->arena, BytecodeFile, 1))) {
        Diag own = {0}; /* the module's may hold the very error that is being placed */
        *o->bytecode = (BytecodeFile){.diag = &own, .arena = o->arena};
        if (!tj_is_native_bytecode(o->program) || !tj_open_bytecode(o->bytecode, o->program))
            *o->bytecode = (BytecodeFile){0};
        o->bytecode->diag = NULL;
    }
    return o->bytecode && o->bytecode->start ? tj_bytecode_origin(o->bytecode, source, &o->name)
                                             : (Origin){0};
}

static Origin find_origin(Origins *o, uint32_t source)
{
    if (o->map.has_text)
        return find_in_text(o, text_of_ops(o), source);
    if (o->read->labels.at)
        return find_in_text(o, o->read->labels, source);
    if (o->program.at)
        return find_in_bytecode(o, source);
    return source < o->read->num_origins ? o->read->origins[source] : (Origin){0};
}

static bool index_lines(Origins *o)
{
    const char *end = o->program.at + text_of_ops(o).length;
    for (const char *at = o->program.at; at;) {
        if (!TJ_PUSH(o->arena, o->line_starts, (uint32_t)(at - o->program.at))) {
            o->line_starts.count = 0;
            return false;
        }
        at = memchr(at, '\n', (size_t)(end - at));
        at = at ? at + 1 : NULL;
    }
    return true;
}

static void find_line(Origins *o, uint32_t source, SourcePlace *place)
{
    if (source >= o->program.length || !(o->line_starts.count || index_lines(o)))
        return;
    uint32_t low = 0;
    for (uint32_t high = o->line_starts.count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(o->line_starts.at[middle] <= source ? &low : &high) = middle;
    }
    place->text_line = low + 1;
    place->text_column = source - o->line_starts.at[low] + 1;
}

/* Callers take a name as a C string, so it ends at any zero byte. 0 for none. */
static uint32_t number_file(Origins *o, const Origin *origin)
{
    Text name = {origin->file,
                 origin->file_length ? strnlen(origin->file, origin->file_length) : 0};
    uint32_t number = name.length ? tj_map_find(&o->file_numbers, 0, name) : 0;
    if (number || !name.length)
        return number;
    name.at = tj_arena_string(o->arena, name.at, name.length);
    return name.at && TJ_PUSH(o->arena, o->map.files, name.at) &&
                   tj_map_add(&o->file_numbers, o->arena, 0, name, o->map.files.count)
               ? o->map.files.count
               : 0;
}

static SourcePlace find(SourceMap *map, uint32_t source)
{
    _Static_assert(offsetof(Origins, map) == 0, "the origins start with it");
    Origins *o = (Origins *)map;
    Origin origin = find_origin(o, source);
    SourcePlace place = {.op = origin.op, .op_length = origin.op_length};
    if (map->has_text)
        find_line(o, source, &place);
    /* Importers give line 0 to what has no line. */
    if (origin.line && (place.file = number_file(o, &origin))) {
        place.line = origin.line;
        place.column = origin.column;
    }
    return place;
}

Origins tj_origins(const char *name, Text program, const ReadResult *read, Arena *arena)
{
    bool has_text =
        program.at && !tj_is_bytecode(&(ReadOptions){.text = program.at, .length = program.length});
    return (Origins){.map = {.name = name, .has_text = has_text, .find = find},
                     .program = program,
                     .read = read,
                     .arena = arena};
}
