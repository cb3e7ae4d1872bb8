/* Decides which of a module's symbols are needed, and where its data lies. */
#ifndef TJ_EXEC_LAYOUT_H
#define TJ_EXEC_LAYOUT_H

#include "stitch/stitch.h"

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
    uint32_t align_bytes; /* suits every section */
} Layout;

static inline uint64_t tj_align_up(uint64_t number, uint64_t power_of_two)
{
    return (number + power_of_two - 1) & ~(power_of_two - 1);
}

/* Whether the module's user may look the symbol up. */
bool tj_symbol_is_exported(const Symbol *symbol);

bool tj_lay_out(Layout *layout, const Module *module, const Image *image, Arena *scratch);

#endif
