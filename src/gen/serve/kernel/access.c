/* Writes loads and stores of vectors. None touches memory beyond its first and last elements. */
#include "gen/serve/kernel/nest.h"

#include <string.h>

static Name convert(Writer *w, const char *verb, Name value, const char *from, const char *to,
                    int lanes)
{
    if (strcmp(from, to) == 0)
        return value;
    return tj_write(w, "llvm.%s %%%d : %s to %s", verb, value, tj_vector_type(w, from, lanes),
                    tj_vector_type(w, to, lanes));
}

Name tj_load_run(const Nest *nest, const Array *array, Name address, int lanes)
{
    Name stored = tj_read(nest->w, address, tj_vector_type(nest->w, array->stored, lanes));
    return convert(nest->w, "trunc", stored, array->stored, array->element, lanes);
}

void tj_store_run(const Nest *nest, const Array *array, Name address, Name value, int lanes)
{
    Name stored = convert(nest->w, "zext", value, array->element, array->stored, lanes);
    tj_put(nest->w, address, stored, tj_vector_type(nest->w, array->stored, lanes));
}

Name tj_load_splat(const Nest *nest, const Array *array, Name address, int lanes)
{
    return tj_splat(nest->w, tj_load_run(nest, array, address, 1), array->element, lanes);
}

Name tj_load_alternate(const Nest *nest, const Array *array, Name address, int lanes)
{
    Writer *w = nest->w;
    /* The second half starts one element early, so as to end on the last one wanted. */
    Name later = tj_offset(w, address, tj_number(w, (int64_t)(lanes - 1) * array->element_bytes));
    Name low = tj_load_run(nest, array, address, lanes);
    Name high = tj_load_run(nest, array, later, lanes);
    int picks[MAX_LANES];
    for (int i = 0; i < lanes; i++)
        picks[i] = 2 * i + (2 * i >= lanes);
    return tj_shuffle(w, low, high, tj_vector_type(w, array->element, lanes), picks, lanes);
}

Name tj_gather(const Nest *nest, const Array *array, Name address, const Name *offsets, int lanes)
{
    Writer *w = nest->w;
    const char *type = tj_vector_type(w, array->element, lanes);
    Name vector = tj_write(w, "llvm.mlir.poison : %s", type);
    for (int i = 0; i < lanes; i++) {
        Name element = tj_load_run(nest, array, tj_offset(w, address, offsets[i]), 1);
        vector = tj_write(w, "llvm.insertelement %%%d, %%%d[%%%d : i64] : %s", element, vector,
                          tj_number(w, i), type);
    }
    return vector;
}

void tj_scatter(const Nest *nest, const Array *array, Name address, const Name *offsets, Name value,
                int lanes)
{
    Writer *w = nest->w;
    for (int i = 0; i < lanes; i++) {
        Name element = tj_write(w, "llvm.extractelement %%%d[%%%d : i64] : %s", value,
                                tj_number(w, i), tj_vector_type(w, array->element, lanes));
        tj_store_run(nest, array, tj_offset(w, address, offsets[i]), element, 1);
    }
}

/* The runs of `count` elements at every `count`th offset, end to end. */
static Name load_runs(const Nest *nest, const Array *array, Name address, const Name *offsets,
                      int lanes, int count)
{
    Writer *w = nest->w;
    if (lanes == count)
        return tj_load_run(nest, array, tj_offset(w, address, *offsets), count);
    int half = lanes / 2;
    Name low = load_runs(nest, array, address, offsets, half, count);
    Name high = load_runs(nest, array, address, offsets + half, half, count);
    int picks[MAX_LANES];
    for (int i = 0; i < lanes; i++)
        picks[i] = i;
    return tj_shuffle(w, low, high, tj_vector_type(w, array->element, half), picks, lanes);
}

/* Each square of `count` by `count` is transposed where it lies, since shuffles that stay within
 * 128 bits are the cheap ones. Interleaving rows i and i + count / 2, log2(count) times, does it.
 */
void tj_load_transposed(const Nest *nest, const Array *array, Name address, const Name *offsets,
                        int lanes, Name *vectors, int count)
{
    const char *type = tj_vector_type(nest->w, array->element, lanes);
    for (int row = 0; row < count; row++)
        vectors[row] = load_runs(nest, array, address, offsets + row, lanes, count);
    for (int round = 1; round < count; round *= 2) {
        Name next[MAX_LANES];
        for (int row = 0; row < count; row++) {
            int picks[MAX_LANES];
            for (int i = 0; i < lanes; i++)
                picks[i] = i - i % count + (row % 2 * count + i % count) / 2 + i % 2 * lanes;
            next[row] = tj_shuffle(nest->w, vectors[row / 2], vectors[(row + count) / 2], type,
                                   picks, lanes);
        }
        memcpy(vectors, next, (size_t)count * sizeof *next);
    }
}
