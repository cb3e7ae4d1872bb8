/* Decides which of a module's symbols are needed, and where its data lies. */
#ifndef TJ_OBJECT_LAYOUT_H
#define TJ_OBJECT_LAYOUT_H

#include "object/image.h"

#include <string.h>

typedef enum Section {
    SECTION_NONE,
    SECTION_CODE,
    SECTION_CONSTANTS, /* read-only once its addresses are filled in */
    SECTION_DATA,
    SECTION_ZEROS,
    NUM_SECTIONS
} Section;

enum { NEEDS_ADDRESS = 1, NEEDS_STUB = 2, NEEDS_SLOT = 4 };

typedef struct Placement {
    uint64_t offset; /* in its section */
    SymbolId base;   /* the symbol itself, or what an alias finally names */
    uint8_t section; /* SECTION_NONE for an external */
    uint8_t needs;   /* 0 when nothing can reach the symbol */
} Placement;

typedef struct Layout {
    Placement *places; /* by SymbolId */
    SymbolId *needed;
    uint32_t num_needed;
    uint64_t size_bytes[NUM_SECTIONS];
    uint64_t loaded_bytes[NUM_SECTIONS]; /* without the data that is apart, which comes last */
    uint32_t align_bytes;                /* suits every section */
    bool needs_handle;                   /* see MODULE_HANDLE */
} Layout;

static inline uint64_t tj_align_up(uint64_t number, uint64_t power_of_two)
{
    return (number + power_of_two - 1) & ~(power_of_two - 1);
}

static inline bool tj_is_module_handle(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_EXTERNAL && symbol->name_length == strlen(MODULE_HANDLE) &&
           strcmp(symbol->name, MODULE_HANDLE) == 0;
}

/* Whether a process must have only one of it, though libraries have their own: a borrowed
 * definition, or C++'s data that is defined in a header. */
static inline bool tj_symbol_is_unique(const Symbol *symbol)
{
    return symbol->flags & SYMBOL_BORROWED ||
           (symbol->kind == SYMBOL_DATA && strncmp(symbol->name, "_Z", 2) == 0 &&
            (symbol->flags & (SYMBOL_EQUIVALENT | SYMBOL_HIDDEN | SYMBOL_THREAD_LOCAL)) ==
                SYMBOL_EQUIVALENT);
}

/* What the field's address is made from, as code would name it. */
static inline DataAddress tj_final_address(const Module *module, DataAddress field)
{
    int32_t offset = 0;
    field.symbol = tj_module_final_symbol(module, field.symbol, &offset);
    field.addend += offset;
    return field;
}

/* Whether the module's user may look the symbol up. */
bool tj_symbol_is_exported(const Symbol *symbol);

bool tj_lay_out(Layout *layout, const Module *module, const Image *image, Arena *scratch);

#endif
