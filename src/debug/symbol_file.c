/* The least DWARF that gives a debugger lines: one unit of version 2, and its line program. */
#include "debug/symbol_file.h"

#include "object/elf_file.h"
#include "object/unwind.h"

#include <string.h>

enum { TEXT = 1, EH_FRAME, DEBUG_ABBREV, DEBUG_INFO, DEBUG_LINE, SYMTAB, STRTAB, NUM_HEADERS };

enum {
    DW_TAG_COMPILE_UNIT = 0x11,
    DW_AT_NAME = 0x03,
    DW_AT_STMT_LIST = 0x10,
    DW_AT_LOW_PC = 0x11,
    DW_AT_HIGH_PC = 0x12,
    DW_FORM_ADDR = 0x01,
    DW_FORM_DATA4 = 0x06,
    DW_FORM_STRING = 0x08,
    DW_LNS_COPY = 1,
    DW_LNS_ADVANCE_PC = 2,
    DW_LNS_ADVANCE_LINE = 3,
    DW_LNE_END_SEQUENCE = 1,
    DW_LNE_SET_ADDRESS = 2,
};

typedef TJ_ARRAY(uint32_t) LineStarts;

static LineStarts find_line_starts(const LoadedCode *code, Arena *arena)
{
    LineStarts starts = {0};
    const char *end = code->text + code->length;
    for (const char *at = code->text; at && TJ_PUSH(arena, starts, (uint32_t)(at - code->text));) {
        at = memchr(at, '\n', (size_t)(end - at));
        at = at ? at + 1 : NULL;
    }
    return starts;
}

static uint32_t line_of(const LineStarts *starts, uint32_t source)
{
    uint32_t low = 0;
    for (uint32_t high = starts->count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        if (starts->at[middle] <= source)
            low = middle;
        else
            high = middle;
    }
    return low + 1;
}

static void add_line_rows(const LoadedCode *code, Bytes *to, Arena *arena)
{
    LineStarts starts = find_line_starts(code, arena);
    uint32_t at = 0;
    uint32_t line = 1;
    TJ_BYTES(arena, to, 0, 9, DW_LNE_SET_ADDRESS);
    tj_bytes_number(arena, to, code->address, sizeof(uint64_t));
    for (uint32_t i = 0; i < code->image->marks.count; i++) {
        const CodeMark *mark = &code->image->marks.at[i];
        uint32_t next_line = mark->source < code->length ? line_of(&starts, mark->source) : 0;
        TJ_BYTES(arena, to, DW_LNS_ADVANCE_PC);
        tj_bytes_uleb(arena, to, mark->at - at);
        TJ_BYTES(arena, to, DW_LNS_ADVANCE_LINE);
        tj_bytes_sleb(arena, to, (int64_t)next_line - line);
        if (next_line != line || !i)
            TJ_BYTES(arena, to, DW_LNS_COPY);
        at = mark->at;
        line = next_line;
    }
    TJ_BYTES(arena, to, DW_LNS_ADVANCE_PC);
    tj_bytes_uleb(arena, to, code->image->code_bytes - at);
    TJ_BYTES(arena, to, 0, 1, DW_LNE_END_SEQUENCE);
}

static void add_line_program(const LoadedCode *code, Bytes *to, Arena *arena)
{
    TJ_BYTES(arena, to, 0, 0, 0, 0, 2, 0); /* length, version */
    uint32_t header_length = tj_bytes_append(arena, to, NULL, sizeof(uint32_t));
    /* Steps of one byte, all statements, no special opcodes; the three standard ones that are
     * used, with their operand counts; no folders. */
    TJ_BYTES(arena, to, 1, 1, 0, 1, DW_LNS_ADVANCE_LINE + 1, 0, 1, 1, 0);
    tj_bytes_string(arena, to, code->file);
    TJ_BYTES(arena, to, 0, 0, 0, 0); /* its folder, time and size; no more files */
    tj_bytes_close_length(to, header_length);
    add_line_rows(code, to, arena);
    tj_bytes_close_length(to, 0);
}

static void add_unit(const LoadedCode *code, Bytes *sections, Arena *arena)
{
    TJ_BYTES(arena, &sections[DEBUG_ABBREV], 1, DW_TAG_COMPILE_UNIT, 0, DW_AT_NAME, DW_FORM_STRING,
             DW_AT_LOW_PC, DW_FORM_ADDR, DW_AT_HIGH_PC, DW_FORM_ADDR, DW_AT_STMT_LIST,
             DW_FORM_DATA4, 0, 0, 0);
    Bytes *info = &sections[DEBUG_INFO];
    /* Length, version, offset of the abbreviations, size of an address; abbreviation 1. */
    TJ_BYTES(arena, info, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, sizeof(uint64_t), 1);
    tj_bytes_string(arena, info, code->file);
    tj_bytes_number(arena, info, code->address, sizeof(uint64_t));
    tj_bytes_number(arena, info, code->address + code->image->code_bytes, sizeof(uint64_t));
    tj_bytes_number(arena, info, 0, sizeof(uint32_t));
    tj_bytes_close_length(info, 0);
    add_line_program(code, &sections[DEBUG_LINE], arena);
}

static void add_symbols(const LoadedCode *code, Bytes *sections, Arena *arena)
{
    tj_bytes_append(arena, &sections[SYMTAB], NULL, sizeof(Elf64_Sym));
    for (SymbolId id = 1; id < code->module->symbols.count; id++) {
        const Symbol *symbol = &code->module->symbols.at[id];
        if (!tj_symbol_has_code(symbol))
            continue;
        Elf64_Sym entry = {.st_name = tj_bytes_string(arena, &sections[STRTAB], symbol->name),
                           .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                           .st_shndx = TEXT,
                           .st_value = code->address + symbol->code_offset,
                           .st_size = symbol->code_bytes};
        tj_bytes_append(arena, &sections[SYMTAB], &entry, sizeof entry);
    }
}

Bytes tj_symbol_file(const LoadedCode *code, Arena *arena)
{
    static const char names[NUM_HEADERS][16] = {
        "",        ".text",  ".eh_frame", ".debug_abbrev", ".debug_info", ".debug_line",
        ".symtab", ".strtab"};
    Bytes sections[NUM_HEADERS] = {0};
    Elf64_Shdr headers[NUM_HEADERS] = {
        [TEXT] = {.sh_type = SHT_NOBITS,
                  .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                  .sh_addr = code->address,
                  .sh_size = code->image->code_bytes},
        [SYMTAB] = {.sh_type = SHT_SYMTAB,
                    .sh_link = STRTAB,
                    .sh_info = 1,
                    .sh_entsize = sizeof(Elf64_Sym)},
        [STRTAB] = {.sh_type = SHT_STRTAB},
    };
    for (unsigned section = 0; section < NUM_HEADERS; section++) {
        headers[section].sh_name = tj_bytes_string(arena, &sections[STRTAB], names[section]);
        if (section >= EH_FRAME && section <= DEBUG_LINE)
            headers[section].sh_type = SHT_PROGBITS;
    }
    sections[EH_FRAME] = tj_unwind_table(code->module, code->image, code->address, NULL, arena);
    add_symbols(code, sections, arena);
    if (code->text)
        add_unit(code, sections, arena);
    return tj_elf_join(&(ElfFile){ET_EXEC, code->module->target->elf_machine, NUM_HEADERS, STRTAB,
                                  headers, sections},
                       arena);
}
