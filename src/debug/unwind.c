/* Writes .eh_frame (Linux Standard Base Core, "Exception Frames"; DWARF 5, 6.4). A function has
 * two rows, its entry and its body, so the table is exact everywhere but inside a prologue or an
 * epilogue, where no call is. */
#include "debug/unwind.h"

enum {
    DW_CFA_ADVANCE_LOC1 = 0x02,
    DW_CFA_OFFSET_EXTENDED = 0x05,
    DW_CFA_DEF_CFA = 0x0c,
    DW_EH_PE_ABSPTR = 0,
    DW_EH_PE_PCREL_SDATA4 = 0x1b,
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

static void add_common_entry(Arena *arena, Bytes *table, const Glue *glue, uint8_t encoding)
{
    FrameRules at_entry;
    glue->describe_frame(&(Frame){0}, &at_entry);
    tj_bytes_append(arena, table, NULL, 8); /* the length, and the id that marks this kind */
    TJ_BYTES(arena, table, 1, 'z', 'R', 0, 1);
    tj_bytes_sleb(arena, table, -WORD_BYTES);
    TJ_BYTES(arena, table, at_entry.return_column, 1, encoding);
    add_rules(arena, table, &at_entry);
    close_entry(arena, table, 0);
}

static Bytes write_table(const Module *module, const Image *image, uintptr_t code, uint32_t *fields,
                         Arena *arena)
{
    const Glue *glue = module->target->glue;
    size_t address_bytes = fields ? sizeof(int32_t) : sizeof(uint64_t);
    Bytes table = {0};
    add_common_entry(arena, &table, glue, fields ? DW_EH_PE_PCREL_SDATA4 : DW_EH_PE_ABSPTR);
    for (uint32_t i = 0; i < image->frames.count; i++) {
        const FrameRecord *record = &image->frames.at[i];
        const Symbol *symbol = &module->symbols.at[record->symbol];
        uint32_t start = tj_bytes_append(arena, &table, NULL, sizeof(uint32_t));
        tj_bytes_number(arena, &table, table.count,
                        sizeof(uint32_t)); /* back to the common entry */
        if (fields)
            fields[i] = table.count;
        tj_bytes_number(arena, &table, fields ? 0 : code + symbol->code_offset, address_bytes);
        tj_bytes_number(arena, &table, symbol->code_bytes, address_bytes);
        TJ_BYTES(arena, &table, 0, DW_CFA_ADVANCE_LOC1,
                 (uint8_t)(record->body - symbol->code_offset));
        FrameRules rules;
        glue->describe_frame(&record->frame, &rules);
        add_rules(arena, &table, &rules);
        close_entry(arena, &table, start);
    }
    return table;
}

Bytes tj_unwind_table(const Module *module, const Image *image, uintptr_t code, Arena *arena)
{
    return write_table(module, image, code, NULL, arena);
}

Bytes tj_unwind_relative_table(const Module *module, const Image *image, uint32_t *fields,
                               Arena *arena)
{
    return write_table(module, image, 0, fields, arena);
}
