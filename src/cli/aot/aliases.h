/* A C compiler hands a symbol's name to its assembler as it is, where `a-b` is a difference, and it
 * takes a call of the symbol `sqrt` for a square root. So a function with such a name gets a second
 * one, by which the header declares it. */
#ifndef TJ_CLI_AOT_ALIASES_H
#define TJ_CLI_AOT_ALIASES_H

#include "cli/aot/buffer.h"
#include "object/elf_view.h"

/* The symbol's own name if that is safe to call it by, and otherwise its alias. In new memory. */
char *assembler_name(const char *symbol);
/* Adds the aliases to an object, which is a view of `file`. Its bytes may move. */
void add_aliases(Elf *object, Buffer *file);

#endif
