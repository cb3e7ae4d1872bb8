/* The least DWARF that gives a debugger lines: one unit of version 2, and its line program. */
#include "debug/symbol_file.h"

#include "object/elf_file.h"
#include "object/unwind.h"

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
    DW_LNS_SET_FILE = 4,
    DW_LNE_END_SEQUENCE = 1,
    DW_LNE_SET_ADDRESS = 2,
};

typedef struct Row {
    uint32_t at, file, line;
} Row;

/* File 1 is the program, and those of its locations follow. */
static Row row_of(const LoadedCode *code, const CodeMark *mark)
{
    SourcePlace place = tj_find_source(code->sources, mark->source);
    return (Row){mark->at, 1 + place.file, place.file ? place.line : place.text_line};
}

static void add_row(Bytes *to, Row last, Row next, Arena *arena)
{
    TJ_BYTES(arena, to, DW_LNS_ADVANCE_PC);
    tj_bytes_uleb(arena, to, next.at - last.at);
    TJ_BYTES(arena, to, DW_LNS_ADVANCE_LINE);
    tj_bytes_sleb(arena, to, (int64_t)next.line - last.line);
    if (next.file != last.file) {
        TJ_BYTES(arena, to, DW_LNS_SET_FILE);
        tj_bytes_uleb(arena, to, next.file);
    }
    TJ_BYTES(arena, to, DW_LNS_COPY);
}

static Bytes line_rows(const LoadedCode *code, Arena *arena)
{
    Bytes rows = {0};
    Row last = {.file = 1, .line = 1};
    TJ_BYTES(arena, &rows, 0, 9, DW_LNE_SET_ADDRESS);
    tj_bytes_number(arena, &rows, code->address, sizeof(uint64_t));
    for (uint32_t i = 0; i < code->image->marks.count; i++) {
        Row next = row_of(code, &code->image->marks.at[i]);
        if (i && next.line == last.line && next.file == last.file)
            continue;
        add_row(&rows, last, next, arena);
        last = next;
    }
    TJ_BYTES(arena, &rows, DW_LNS_ADVANCE_PC);
    tj_bytes_uleb(arena, &rows, code->image->code_bytes - last.at);
    TJ_BYTES(arena, &rows, 0, 1, DW_LNE_END_SEQUENCE);
    return rows;
}

static void add_file(Bytes *to, const char *name, Arena *arena)
{
    tj_bytes_string(arena, to, *name ? name : "?"); /* an empty name ends the list */
    TJ_BYTES(arena, to, 0, 0, 0);                   /* its folder, time and size */
}

static void add_line_program(const LoadedCode *code, Bytes *to, Arena *arena)
{
    Bytes rows = line_rows(code, arena);   /* which finds the files */
    TJ_BYTES(arena, to, 0, 0, 0, 0, 2, 0); /* length, version */
    uint32_t header_length = tj_bytes_append(arena, to, NULL, sizeof(uint32_t));
    /* Steps of one byte, all statements, no special opcodes; the four standard ones that are
     * used, with their operand counts; no folders. */
    TJ_BYTES(arena, to, 1, 1, 0, 1, DW_LNS_SET_FILE + 1, 0, 1, 1, 1, 0);
    add_file(to, code->sources->name, arena);
    for (uint32_t i = 0; i < code->sources->files.count; i++)
        add_file(to, code->sources->files.at[i], arena);
    TJ_BYTES(arena, to, 0);
    tj_bytes_close_length(to, header_length);
    tj_bytes_append(arena, to, rows.at, rows.count);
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
    tj_bytes_string(arena, info, code->sources->name);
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
    add_unit(code, sections, arena);
    return tj_elf_join(
        &(ElfFile){ET_EXEC, code->module->target, NUM_HEADERS, STRTAB, headers, sections}, arena);
}
