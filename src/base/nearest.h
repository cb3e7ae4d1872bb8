/* Finds the name that a mistyped word was most likely meant to be. */
#ifndef TJ_BASE_NEAREST_H
#define TJ_BASE_NEAREST_H

#include <stdbool.h>
#include <stddef.h>

/* Set `word` and `length`, leave the rest zero, and offer each known name. */
typedef struct Nearest {
    const char *word;
    size_t length;
    const char *name; /* the nearest so far, and the first of equals; NULL before any */
    size_t name_length;
    size_t distance; /* characters added, dropped or changed, and neighbours swapped */
} Nearest;

/* `name` is kept, not copied. */
void tj_nearest_offer(Nearest *nearest, const char *name, size_t length);

/* Whether a slip of the fingers would explain the difference. */
static inline bool tj_nearest_is_close(const Nearest *nearest)
{
    enum { CHARS_FOR_EACH_SLIP = 12 };
    return nearest->name && nearest->distance <= 1 + nearest->length / CHARS_FOR_EACH_SLIP;
}

#endif
