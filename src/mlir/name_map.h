/* A hash table from a piece of text, within a numbered scope, to a number that is not 0. */
#ifndef TJ_MLIR_NAME_MAP_H
#define TJ_MLIR_NAME_MAP_H

#include "mlir/words.h"

typedef struct NameEntry {
    const char *at;
    uint64_t head; /* its first eight characters */
    uint32_t length, scope, hash, value;
} NameEntry;

/* All zero is empty. */
typedef struct NameMap {
    NameEntry *entries;
    uint32_t count, capacity;
} NameMap;

uint32_t tj_map_find(const NameMap *map, uint32_t scope, Text name); /* 0 if absent */
/* The name's number, to be set at once if it is 0. NULL when out of memory. */
uint32_t *tj_map_entry(NameMap *map, Arena *arena, uint32_t scope, Text name);
/* The same, and faster, for a name that has eight readable bytes. */
uint32_t *tj_map_padded_entry(NameMap *map, Arena *arena, uint32_t scope, Text name);
/* The name must be absent, and its bytes must last as long as the map. */
bool tj_map_add(NameMap *map, Arena *arena, uint32_t scope, Text name, uint32_t value);

#endif
