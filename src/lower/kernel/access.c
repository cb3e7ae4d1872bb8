/* Loads and stores the lanes of a vector, at any stride. */
#include "lower/floats/formula.h"
#include "lower/kernel/tiles.h"

bool tj_has_vectors_of(TypeRef element)
{
    bool is_whole = element->bits == 8 * element->size_bytes;
    return element->size_bytes <= 8 &&
           (tj_is_integer(element) ? is_whole || element->bits < 8
                                   : is_whole && element->kind == TYPE_FLOAT);
}

/* NULL after any error. */
static TypeRef row_of(Lowerer *l, TypeRef element, uint32_t lanes)
{
    return tj_failed(l->diag) ? NULL : tj_row_type(l, element, lanes);
}

TypedValue tj_spread(Lowerer *l, TypedValue scalar, uint32_t lanes)
{
    TypeRef type = lanes > 1 ? row_of(l, scalar.type, lanes) : NULL;
    return type ? tj_splat(l, type, scalar) : scalar;
}

/* In memory an integer of under eight bits has a byte, which it has not in a vector. */
static TypeRef stored_type(const Lowerer *l, const Array *array)
{
    return array->element->bits < 8 ? l->i8 : array->element;
}

static Address past(Address at, int64_t bytes)
{
    return (Address){at.base, (int64_t)((uint64_t)at.offset + (uint64_t)bytes)};
}

static Address lane_address(Lowerer *l, const Array *array, Address at, int loop, uint32_t lane)
{
    if (array->lane_offsets)
        return (Address){tj_index_add(l, at.base, array->lane_offsets[lane]), at.offset};
    return lane ? tj_address_step(l, at, tj_i64(l, lane), array->strides[loop], l->i8) : at;
}

static TypedValue load_run(Lowerer *l, TypeRef type, Address at)
{
    return tj_load(l, type, at.base, at.offset, 0);
}

static TypedValue reverse(Lowerer *l, TypedValue run)
{
    return tj_pick_strided(l, run.type, run, (int64_t)run.type->count - 1, (int64_t[]){-1});
}

/* The second half starts one element early, so as to end on the last one wanted. */
static TypedValue load_alternate(Lowerer *l, TypeRef type, Address at)
{
    int64_t lanes = (int64_t)type->count;
    int64_t picks[MAX_LANES];
    for (int64_t i = 0; i < lanes; i++)
        picks[i] = 2 * i + (2 * i >= lanes);
    TypedValue low = load_run(l, type, at);
    TypedValue high = load_run(l, type, past(at, (lanes - 1) * (int64_t)type->element->size_bytes));
    return tj_pick(l, type, low, high, picks);
}

static TypedValue gather(Lowerer *l, const Array *array, TypeRef type, Address at, int loop)
{
    TypedValue vector = tj_undef(l, type);
    TypedValue elements[MAX_LANES];
    uint32_t per_block = BLOCK_BYTES / (uint32_t)type->element->size_bytes;
    TypeRef block = type->count > per_block ? row_of(l, type->element, per_block) : type;
    /* A block at a time, so that each load is near the op that it can fuse into. */
    for (uint32_t first = 0; block && first < type->count; first += per_block) {
        for (uint32_t i = 0; i < block->count; i++)
            elements[i] = load_run(l, type->element, lane_address(l, array, at, loop, first + i));
        TypedValue piece = tj_vector_of(l, block, elements);
        vector = block == type ? piece : tj_place_run(l, vector, piece, first);
    }
    return vector;
}

static TypedValue load_stored(const LoopNest *nest, const Array *array, TypeRef type, Address at,
                              int loop)
{
    Lowerer *l = nest->l;
    switch (tj_layout(nest, array, loop)) {
    case RUN: return load_run(l, type, at);
    case REVERSED: {
        Address last = lane_address(l, array, at, loop, (uint32_t)type->count - 1);
        return reverse(l, load_run(l, type, last));
    }
    case ALTERNATE: return load_alternate(l, type, at);
    default: return gather(l, array, type, at, loop);
    }
}

static TypedValue as_loaded(Lowerer *l, const Array *array, TypedValue stored)
{
    return array->element->bits < 8 && !tj_failed(l->diag)
               ? tj_apply_cast(l, CAST_TRUNC, stored, array->element)
               : stored;
}

TypedValue tj_load_lanes(const LoopNest *nest, const Array *array, Address at, int loop,
                         uint32_t lanes)
{
    Lowerer *l = nest->l;
    if (array->scalar.type)
        return tj_spread(l, array->scalar, lanes);
    if (lanes == 1 || tj_layout(nest, array, loop) == SAME)
        return tj_spread(l, load_run(l, array->element, at), lanes);
    TypeRef type = row_of(l, stored_type(l, array), lanes);
    return type ? as_loaded(l, array, load_stored(nest, array, type, at, loop))
                : tj_undef(l, array->element);
}

void tj_store_lanes(const LoopNest *nest, const Array *array, Address at, int loop,
                    TypedValue value)
{
    Lowerer *l = nest->l;
    bool is_vector = value.type->kind == TYPE_VECTOR;
    if (is_vector && array->element->bits < 8)
        value = tj_apply_cast(l, CAST_ZEXT, value, l->i8);
    if (tj_failed(l->diag))
        return;
    Layout layout = is_vector ? tj_layout(nest, array, loop) : RUN;
    if (layout == REVERSED) {
        at = lane_address(l, array, at, loop, (uint32_t)value.type->count - 1);
        value = reverse(l, value);
    }
    if (layout == RUN || layout == REVERSED) {
        tj_store(l, value, at.base, at.offset, 0);
        return;
    }
    for (uint32_t lane = 0; lane < value.type->count; lane++) {
        Address home = lane_address(l, array, at, loop, lane);
        tj_store(l, tj_get_lane(l, value, lane), home.base, home.offset, 0);
    }
}

typedef struct Squares {
    Lowerer *l;
    const Array *array;
    Address at;
    int loop;
    uint32_t side;
} Squares;

/* The runs of `side` elements at every `side`th lane from `first` on, end to end. */
static TypedValue load_runs(const Squares *s, uint32_t first, uint32_t lanes)
{
    Lowerer *l = s->l;
    TypeRef type = row_of(l, stored_type(l, s->array), lanes);
    if (!type)
        return tj_undef(l, s->array->element);
    if (lanes == s->side)
        return load_run(l, type, lane_address(l, s->array, s->at, s->loop, first));
    TypedValue low = load_runs(s, first, lanes / 2);
    TypedValue high = load_runs(s, first + lanes / 2, lanes / 2);
    int64_t picks[MAX_LANES];
    for (uint32_t i = 0; i < lanes; i++)
        picks[i] = i;
    return tj_failed(l->diag) ? low : tj_pick(l, type, low, high, picks);
}

/* Each square is transposed where it lies, since shuffles within 128 bits are the cheap ones.
 * Interleaving rows i and i + count / 2, log2(count) times, does it. */
void tj_load_transposed(const LoopNest *nest, const Array *array, Address at, int loop,
                        uint32_t lanes, TypedValue *vectors, uint32_t count)
{
    Lowerer *l = nest->l;
    for (uint32_t row = 0; row < count; row++)
        vectors[row] = load_runs(&(Squares){l, array, at, loop, count}, row, lanes);
    for (uint32_t round = 1; round < count && !tj_failed(l->diag); round *= 2) {
        TypedValue next[MAX_SQUARE];
        for (uint32_t row = 0; row < count; row++) {
            int64_t picks[MAX_LANES];
            for (uint32_t i = 0; i < lanes; i++)
                picks[i] = i - i % count + (row % 2 * count + i % count) / 2 + i % 2 * lanes;
            next[row] =
                tj_pick(l, vectors[0].type, vectors[row / 2], vectors[(row + count) / 2], picks);
        }
        memcpy(vectors, next, count * sizeof *next);
    }
    for (uint32_t row = 0; row < count; row++)
        vectors[row] = as_loaded(l, array, vectors[row]);
}
