/* Writes GCC's "language-specific data area", which the routines of C, C++ and Rust all read:
 *
 *   for each function: | header | call sites | actions |      and once: | types | filters |
 *
 * Types count back from where the filters start, and each header gives the distance to there. */
#include "object/catch_tables.h"

enum { DW_EH_PE_ABSPTR = 0, DW_EH_PE_ULEB128 = 1, DW_EH_PE_OMIT = 0xff };
enum { DISTANCE_AT = 2, DISTANCE_BYTES = 5 };

typedef struct Writer {
    const Module *module;
    Arena *scratch;
    Bytes sites, actions; /* of one function */
    struct KnownAction {
        SymbolId function;
        uint32_t action;
    } *known; /* by PadId */
} Writer;

/* 0 for a clean-up alone; else 1 plus where the pad's clauses are among the actions. */
static uint32_t action_of(Writer *writer, SymbolId function, PadId id)
{
    const LandingPad *pad = &writer->module->exceptions.pads.at[id];
    struct KnownAction *known = &writer->known[id];
    if (!pad->clauses[0] || known->function == function)
        return known->action;
    *known = (struct KnownAction){function, writer->actions.count + 1};
    for (uint32_t i = 0; i < pad->num_clauses; i++) {
        tj_bytes_sleb(writer->scratch, &writer->actions, pad->clauses[i]);
        tj_bytes_sleb(writer->scratch, &writer->actions, i + 1 < pad->num_clauses);
    }
    return known->action;
}

static void add_range(Writer *writer, uint32_t start, uint32_t end, uint32_t landing,
                      uint32_t action)
{
    const uint32_t fields[] = {start, end - start, landing, action};
    for (size_t i = 0; start < end && i < sizeof fields / sizeof *fields; i++)
        tj_bytes_uleb(writer->scratch, &writer->sites, fields[i]);
}

/* A routine looks up the last byte of a call. An address that no range holds would end the program,
 * so there are ranges without a landing between the sites. */
static void add_function(Writer *writer, const Image *image, const FrameRecord *record,
                         Bytes *tables)
{
    const Symbol *symbol = &writer->module->symbols.at[record->symbol];
    uint32_t covered = 0;
    writer->sites.count = writer->actions.count = 0;
    for (uint32_t i = record->first_site; i < record->end_site; i++) {
        const CallSite *site = &image->call_sites.at[i];
        uint32_t end = site->at - symbol->code_offset;
        add_range(writer, covered, end - 1, 0, 0);
        add_range(writer, end - 1, end, site->landing - symbol->code_offset,
                  action_of(writer, record->symbol, site->pad));
        covered = end;
    }
    add_range(writer, covered, symbol->code_bytes, 0, 0);
    Arena *arena = writer->module->arena;
    TJ_BYTES(arena, tables, DW_EH_PE_OMIT, DW_EH_PE_ABSPTR);
    tj_bytes_append(arena, tables, NULL, DISTANCE_BYTES);
    TJ_BYTES(arena, tables, DW_EH_PE_ULEB128);
    tj_bytes_uleb(arena, tables, writer->sites.count);
    tj_bytes_append(arena, tables, writer->sites.at, writer->sites.count);
    tj_bytes_append(arena, tables, writer->actions.at, writer->actions.count);
}

/* In LEB128, padded to a fixed length. */
static void set_distance(uint8_t *field, uint32_t distance)
{
    for (unsigned i = 0; i < DISTANCE_BYTES; i++, distance >>= 7)
        field[i] = (uint8_t)((distance & 0x7f) | (i + 1 < DISTANCE_BYTES ? 0x80 : 0));
}

static bool has_sites(const FrameRecord *record)
{
    return record->first_site != record->end_site;
}

static bool add_types(Module *module, Image *image, Bytes *tables, Arena *scratch)
{
    const Exceptions *exceptions = &module->exceptions;
    size_t types_bytes = exceptions->types.count * sizeof(uint64_t);
    tj_bytes_append(module->arena, tables, NULL,
                    (0 - tables->count) % sizeof(uint64_t) + types_bytes);
    uint32_t base =
        tj_bytes_append(module->arena, tables, exceptions->filters.at, exceptions->filters.count);
    DataAddress *addresses = TJ_NEW(scratch, DataAddress, exceptions->types.count);
    if (tj_failed(module->diag))
        return false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < exceptions->types.count; i++)
        if (exceptions->types.at[i])
            addresses[count++] =
                (DataAddress){base - (i + 1) * sizeof(uint64_t), exceptions->types.at[i], 0};
    for (const FrameRecord *record = image->frames.at;
         record < image->frames.at + image->frames.count; record++) {
        uint32_t at = record->catch_table_at + DISTANCE_AT;
        if (has_sites(record))
            set_distance(tables->at + at, base - (at + DISTANCE_BYTES));
    }
    image->catch_tables = tj_module_add_addresses(module, tables->count, addresses, count);
    if (image->catch_tables)
        module->symbols.at[image->catch_tables].data->bytes = tables->at;
    return image->catch_tables != 0;
}

bool tj_add_catch_tables(Module *module, Image *image, Arena *scratch)
{
    if (!image->call_sites.count)
        return true;
    Writer writer = {.module = module,
                     .scratch = scratch,
                     .known =
                         TJ_NEW_ZEROED(scratch, struct KnownAction, module->exceptions.pads.count)};
    Bytes tables = {0};
    for (uint32_t i = 0; writer.known && i < image->frames.count; i++) {
        FrameRecord *record = &image->frames.at[i];
        record->catch_table_at = tables.count;
        if (has_sites(record))
            add_function(&writer, image, record, &tables);
    }
    return add_types(module, image, &tables, scratch);
}
