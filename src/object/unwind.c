/* Writes .eh_frame (Linux Standard Base Core, "Exception Frames"; DWARF 5, 6.4). A function has
 * two rows, its entry and its body, so the table is exact everywhere but inside a prologue or an
 * epilogue, where no call is. */
#include "object/unwind.h"

enum {
    DW_CFA_ADVANCE_LOC1 = 0x02,
    DW_CFA_OFFSET_EXTENDED = 0x05,
    DW_CFA_DEF_CFA = 0x0c,
    DW_EH_PE_ABSPTR = 0,
    DW_EH_PE_PCREL_SDATA4 = 0x1b,
    DW_EH_PE_INDIRECT = 0x80,
    WORD_BYTES = 8,
};

static void add_rules(Arena *arena, Bytes *table, const FrameRules *rules)
{
    TJ_BYTES(arena, table, DW_CFA_DEF_CFA, rules->base);
    tj_bytes_uleb(arena, table, rules->base_offset);
    for (unsigned i = 0; i < rules->num_saves; i++) {
        TJ_BYTES(arena, table, DW_CFA_OFFSET_EXTENDED, rules->saves[i].reg);
        tj_bytes_uleb(arena, table, rules->saves[i].depth / WORD_BYTES);
    }
}

/* Zeros are DW_CFA_nop. */
static void close_entry(Arena *arena, Bytes *table, uint32_t start)
{
    tj_bytes_append(arena, table, NULL, (0 - table->count) % WORD_BYTES);
    tj_bytes_close_length(table, start);
}

typedef struct Writer {
    const Module *module;
    const Image *image;
    Arena *arena;
    Bytes table;
    UnwindFields *fields; /* NULL for loaded code, which the next two describe */
    uintptr_t code;
    const uintptr_t *addresses;
    SymbolId personality; /* of the latest common entry that has one */
    uint32_t personal_entry;
} Writer;

static uint8_t address_bytes(const Writer *writer)
{
    return writer->fields ? sizeof(int32_t) : sizeof(uint64_t);
}

/* Symbol 0 stands for the code. */
static void add_address(Writer *writer, SymbolId symbol, uint32_t offset)
{
    uintptr_t address = 0;
    if (writer->fields)
        TJ_PUSH(writer->arena, *writer->fields, (DataAddress){writer->table.count, symbol, offset});
    else
        address = (symbol ? writer->addresses[symbol] : writer->code) + offset;
    tj_bytes_number(writer->arena, &writer->table, address, address_bytes(writer));
}

static uint32_t add_common_entry(Writer *writer, SymbolId personality)
{
    Arena *arena = writer->arena;
    Bytes *table = &writer->table;
    uint8_t encoding = writer->fields ? DW_EH_PE_PCREL_SDATA4 : DW_EH_PE_ABSPTR;
    FrameRules at_entry;
    writer->module->target->glue->describe_frame(&(Frame){0}, &at_entry);
    uint32_t start =
        tj_bytes_append(arena, table, NULL, 8); /* the length, and the id that marks this kind */
    TJ_BYTES(arena, table, 1);
    tj_bytes_string(arena, table, personality ? "zPLR" : "zR");
    TJ_BYTES(arena, table, 1);
    tj_bytes_sleb(arena, table, -WORD_BYTES);
    TJ_BYTES(arena, table, at_entry.return_column, personality ? 3 + address_bytes(writer) : 1);
    if (personality) {
        TJ_BYTES(arena, table, DW_EH_PE_INDIRECT | encoding);
        add_address(writer, personality, 0);
        TJ_BYTES(arena, table, encoding);
    }
    TJ_BYTES(arena, table, encoding);
    add_rules(arena, table, &at_entry);
    close_entry(arena, table, start);
    return start;
}

/* The table starts with the one for functions that catch nothing. */
static uint32_t common_entry_for(Writer *writer, const FrameRecord *record)
{
    SymbolId personality = tj_personality_of(writer->module, writer->image, record);
    if (!personality || !(writer->fields || writer->addresses))
        return 0;
    if (personality != writer->personality)
        writer->personal_entry = add_common_entry(writer, personality);
    writer->personality = personality;
    return writer->personal_entry;
}

static void add_function(Writer *writer, const FrameRecord *record)
{
    Arena *arena = writer->arena;
    Bytes *table = &writer->table;
    const Symbol *symbol = &writer->module->symbols.at[record->symbol];
    uint32_t common = common_entry_for(writer, record);
    uint32_t start = tj_bytes_append(arena, table, NULL, sizeof(uint32_t));
    tj_bytes_number(arena, table, table->count - common, sizeof(uint32_t));
    add_address(writer, 0, symbol->code_offset);
    tj_bytes_number(arena, table, symbol->code_bytes, address_bytes(writer));
    TJ_BYTES(arena, table, common ? address_bytes(writer) : 0);
    if (common)
        add_address(writer, writer->image->catch_tables, record->catch_table_at);
    TJ_BYTES(arena, table, DW_CFA_ADVANCE_LOC1, (uint8_t)(record->body - symbol->code_offset));
    FrameRules rules;
    if (!record->rules)
        writer->module->target->glue->describe_frame(&record->frame, &rules);
    add_rules(arena, table, record->rules ? record->rules : &rules);
    close_entry(arena, table, start);
}

/* LLVM's unwinder reads on only while each function follows its own common entry. */
static Bytes write_table(Writer *writer)
{
    const Image *image = writer->image;
    add_common_entry(writer, 0);
    for (int catches = 0; catches <= (image->catch_tables != 0); catches++)
        for (uint32_t i = 0; i < image->frames.count; i++)
            if ((image->frames.at[i].first_site != image->frames.at[i].end_site) == catches)
                add_function(writer, &image->frames.at[i]);
    return writer->table;
}

Bytes tj_unwind_table(const Module *module, const Image *image, uintptr_t code,
                      const uintptr_t *addresses, Arena *arena)
{
    return write_table(&(Writer){module, image, arena, .code = code, .addresses = addresses});
}

Bytes tj_unwind_relative_table(const Module *module, const Image *image, UnwindFields *fields,
                               Arena *arena)
{
    return write_table(&(Writer){module, image, arena, .fields = fields});
}
