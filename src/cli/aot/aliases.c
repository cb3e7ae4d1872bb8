/* An alias spells each byte but letters, digits and `_` in hexadecimal: `a-b` is `__tjit.a.2db`. */
#include "cli/aot/aliases.h"

#include "cli/aot/c_names.h"
#include "cli/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ALIAS_PREFIX "__tjit."

static bool needs_alias(const char *symbol)
{
    return !strspn(symbol, C_LETTERS) || symbol[strspn(symbol, C_LETTERS C_DIGITS ".$")] ||
           is_library_function(symbol);
}

char *assembler_name(const char *symbol)
{
    if (!needs_alias(symbol))
        return format_text("%s", symbol);
    char *alias = resize(NULL, sizeof ALIAS_PREFIX + 3 * strlen(symbol));
    char *end = stpcpy(alias, ALIAS_PREFIX);
    for (const char *at = symbol; *at; at++)
        end += sprintf(end, strchr(C_LETTERS C_DIGITS, *at) ? "%c" : ".%02x", (unsigned char)*at);
    return alias;
}

static Buffer copy_section(const Elf *object, unsigned section)
{
    Buffer copy = {0};
    put_bytes(&copy, tj_elf_section_bytes(object, section), object->sections[section].sh_size);
    return copy;
}

/* The new contents go at the file's end, so that nothing else moves within it. */
static void replace_section(Elf *object, Buffer *file, unsigned section, const Buffer *contents)
{
    size_t start = align_up(object->size_bytes, sizeof(Elf64_Addr));
    object->sections[section].sh_offset = start;
    object->sections[section].sh_size = contents->count;
    put_bytes(file, NULL, start - file->count);
    put_bytes(file, contents->at, contents->count);
    tj_elf_open(object, file->at, file->count);
}

void add_aliases(Elf *object, Buffer *file)
{
    unsigned table_section = tj_elf_find_section(object, ".symtab");
    unsigned names_section = object->sections[table_section].sh_link;
    Buffer table = copy_section(object, table_section);
    Buffer names = copy_section(object, names_section);
    ElfSymbols symbols = tj_elf_symbols(object, ".symtab");
    for (size_t i = object->sections[table_section].sh_info; i < symbols.count; i++) {
        Elf64_Sym symbol = symbols.at[i];
        const char *name = symbols.names + symbol.st_name;
        if (!symbol.st_shndx || ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || !needs_alias(name))
            continue;
        char *alias = assembler_name(name);
        symbol.st_name = put_string(&names, alias);
        put_bytes(&table, &symbol, sizeof symbol);
        free(alias);
    }
    if (table.count > symbols.count * sizeof(Elf64_Sym)) {
        replace_section(object, file, table_section, &table);
        replace_section(object, file, names_section, &names);
    }
    free(table.at);
    free(names.at);
}
