/* Compares words by edit distance. */
#include "base/nearest.h"

/* Only so much of a word counts, which bounds the time and the memory. */
enum { MAX_COMPARED = 64 };

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    /* Between the first i characters of `a` and the first j of `b`. */
    unsigned char between[MAX_COMPARED + 1][MAX_COMPARED + 1];
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            size_t distance = i + j;
            if (i && j)
                distance = least(least(between[i - 1][j], between[i][j - 1]) + 1,
                                 between[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                distance = least(distance, between[i - 2][j - 2] + 1);
            between[i][j] = (unsigned char)distance;
        }
    return between[a_length][b_length];
}

void tj_nearest_offer(Nearest *nearest, const char *name, size_t length)
{
    size_t distance = edit_distance(nearest->word, least(nearest->length, MAX_COMPARED), name,
                                    least(length, MAX_COMPARED));
    if (nearest->name && nearest->distance <= distance)
        return;
    nearest->name = name;
    nearest->name_length = length;
    nearest->distance = distance;
}
