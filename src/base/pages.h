/* Memory for large data that is filled once, while a module is read, and then used where it lies.
 * An arena keeps it only until the loaded module takes it over. */
#ifndef TJ_BASE_PAGES_H
#define TJ_BASE_PAGES_H

#include "base/arena.h"

/* Zeroed, and aligned to at least 64. NULL after an error. */
uint8_t *tj_arena_pages(Arena *arena, uint64_t size_bytes, uint32_t align_bytes, bool is_writable);

/* Protects what is not to be written, and leaves the arena with none. NULL is an empty list. */
Pages *tj_arena_take_pages(Arena *arena);
void tj_pages_free(Pages *pages);

#endif
