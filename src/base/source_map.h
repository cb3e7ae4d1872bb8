/* What the back end may ask about a `source` in the IR, whether the program was text, bytecode or
 * a builder's calls. front/origins.h gives the answers. */
#ifndef TJ_BASE_SOURCE_MAP_H
#define TJ_BASE_SOURCE_MAP_H

#include "base/arena.h"

/* All zero is nothing known. */
typedef struct SourcePlace {
    const char *op; /* its name, which lasts until the next question */
    size_t op_length;
    uint32_t text_line, text_column; /* in the program, if that is text */
    uint32_t file, line, column;     /* of its location; the first is 1 + an index of `files` */
} SourcePlace;

typedef struct SourceMap {
    const char *name;             /* of the program */
    bool has_text;                /* a `source` is an offset in it */
    TJ_ARRAY(const char *) files; /* each that a place has named so far, once */
    /* A failure is in the module's Diag. */
    SourcePlace (*find)(struct SourceMap *map, uint32_t source);
} SourceMap;

static inline SourcePlace tj_find_source(SourceMap *map, uint32_t source)
{
    return source == TJ_NO_SOURCE ? (SourcePlace){0} : map->find(map, source);
}

#endif
