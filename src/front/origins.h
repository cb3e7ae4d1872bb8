/* The SourceMap of any program. Nothing is read or allocated before the first question. */
#ifndef TJ_FRONT_ORIGINS_H
#define TJ_FRONT_ORIGINS_H

#include "base/source_map.h"
#include "mlir/lowerer.h"

/* Make it with tj_origins(). */
typedef struct Origins {
    SourceMap map;
    Text program;   /* text or bytecode; `at` is NULL for a builder's */
    bool is_padded; /* as in ReadOptions; false unless it is set afterwards */
    const ReadResult *read;
    Arena *arena;
    NameMap file_numbers;
    Chars name;
    TJ_ARRAY(uint32_t) line_starts;
    struct Locations *locations;
    struct BytecodeFile *bytecode;
} Origins;

/* Ask only once `*read` is filled in. `arena` holds the names of files, and must last as long. */
Origins tj_origins(const char *name, Text program, const ReadResult *read, Arena *arena);

#endif
