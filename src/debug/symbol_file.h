/* An ELF file that tells a debugger about loaded code: names, frames and source lines. */
#ifndef TJ_DEBUG_SYMBOL_FILE_H
#define TJ_DEBUG_SYMBOL_FILE_H

#include "base/bytes.h"
#include "base/source_map.h"
#include "object/image.h"

typedef struct LoadedCode {
    const Module *module;
    const Image *image;
    uintptr_t address;
    SourceMap *sources;         /* of Image.marks; only unwinders need none */
    const uintptr_t *addresses; /* by SymbolId */
} LoadedCode;

Bytes tj_symbol_file(const LoadedCode *code, Arena *arena);

static inline bool tj_symbol_has_code(const Symbol *symbol)
{
    return (symbol->kind == SYMBOL_FUNCTION || symbol->kind == SYMBOL_KERNEL) && symbol->code_bytes;
}

#endif
