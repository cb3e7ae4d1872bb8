/* Resources that have no data: those that stand in for weights while MLIR rewrites a program, and
 * those that an export has left out. The values made up for these depend only on the seed and the
 * type, so text, bytecode and a builder agree, and are of a size that keeps a deep network finite.
 */
#include "base/options.h"
#include "mlir/data.h"
#include "mlir/floats.h"
#include "mlir/hooks.h"

/* Each element is one of so many values, so that a random byte picks it. */
enum { NUM_CHOICES = 256 };

/* MLIR may add to a name that it has seen before, and never takes from it. */
#define STAND_IN "tjit_weights_"

bool tj_append_stand_in(Arena *arena, Chars *chars, uint32_t index)
{
    return tj_append_string(arena, chars, STAND_IN) && tj_append_integer(arena, chars, index);
}

Attr tj_resolve_stand_in(Lowerer *l, Attr attr)
{
    static const char start[] = "dense_resource<" STAND_IN; /* as MLIR prints it */
    const StandIns *all = l->options->stand_ins;
    const char *text = tj_attr_text(attr);
    int64_t index;
    if (!all || strncmp(text, start, strlen(start)) != 0 ||
        !tj_plain_decimal(text + strlen(start), &index) || index >= all->list.count)
        return attr;
    TypeRef type = tj_attr_type(l, attr);
    if (type == l->none && l->op && l->op->type) /* a memref.global leaves it out */
        type = l->op->type;
    const Weights *weights = &all->list.at[index];
    return type ? tj_stored_attr(l, weights->kind, type, weights->bytes, weights->is_lasting)
                : NULL;
}

bool tj_is_elided(Lowerer *l, Attr attr)
{
    const AttrRecord *record = tj_attr_record(attr);
    return record ? record->kind == ATTR_RESOURCE && !record->bytes.at
                  : tj_text_is_elided(l, tj_attr_text(attr));
}

bool tj_allow_elided(Lowerer *l, Attr attr)
{
    if (l->options->fills_elided)
        return true;
    l->result->is_final |= !tj_failed(l->diag);
    const char *option = tj_option(l->diag, OPTION_FILL_ELIDED);
    const char *bracket = strchr(tj_attr_text(attr), '<');
    if (!bracket)
        return tj_error_at(l, attr, "the file has no data for a resource; %s makes some up",
                           option);
    return tj_error_at(l, attr, "the file has no data for the resource '%.*s'; %s makes some up",
                       (int)strcspn(bracket + 1, ">\n"), bracket + 1, option);
}

/* How many elements one output of a layer sums, if its outputs lie along the longer of the first
 * and last dimensions. 1 for a list, such as a bias or a variance. */
static uint64_t fan_in(const Shape *shape)
{
    uint64_t count = tj_shape_count(shape), longest = 1;
    for (uint32_t i = 0; i < shape->rank; i++)
        if ((uint64_t)shape->sizes[i] == count)
            return 1;
    if (shape->rank) {
        int64_t first = shape->sizes[0], last = shape->sizes[shape->rank - 1];
        longest = (uint64_t)(first > last ? first : last);
    }
    return count / longest;
}

/* Within a factor of 1.5 of sqrt(3 / terms), the bound at which a sum keeps its inputs' variance.
 */
static double weight_bound(uint64_t terms)
{
    double bound = 1;
    for (; terms > 4; terms /= 2)
        bound *= 0.7071067811865476;
    return bound;
}

static void encode(Lowerer *l, TypeRef type, uint64_t terms, unsigned choice, uint8_t *bytes)
{
    if (type->kind != TYPE_FLOAT) { /* a narrow weight; or perhaps an index, a size or a shift */
        bool is_weight = terms > 1 && type->bits > 1 && type->bits <= 8;
        unsigned weight = choice % 15 - (type->signedness == UNSIGNED ? 0 : 7);
        *bytes = (uint8_t)(is_weight ? weight & ((1U << type->bits) - 1) : choice & 1);
        return;
    }
    double unit = (choice + 0.5) / NUM_CHOICES;
    double value = terms > 1 ? (2 * unit - 1) * weight_bound(terms) : 0.5 + unit;
    uint32_t bits = 0;
    if (type->format != FLOAT_OTHER)
        tj_encode_float(type->format, value, bytes);
    else if (tj_encode_small_float(type, value, &bits) || tj_encode_small_float(type, 1, &bits))
        memcpy(bytes, &bits, type->size_bytes);
    else
        tj_refuse(l, "cannot make up elements of %s", tj_type_text(l, type));
}

/* SplitMix64. */
static uint64_t next_random(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

TJ_WITHIN static inline void pick(uint8_t *bytes, uint64_t count, const uint8_t *choices,
                                  size_t size_bytes, uint64_t state)
{
    for (uint64_t i = 0, random = 0; i < count; i++, random >>= 8) {
        if (i % sizeof random == 0)
            random = next_random(&state);
        memcpy(bytes + i * size_bytes, choices + random % NUM_CHOICES * size_bytes, size_bytes);
    }
}

bool tj_elided_bytes(Lowerer *l, const Shape *shape, TypeRef element, uint64_t count,
                     uint8_t *bytes)
{
    if (element->kind == TYPE_COMPLEX)
        return tj_elided_bytes(l, shape, element->element, 2 * count, bytes);
    if (!element->bits || !element->is_native)
        return tj_refuse(l, "cannot make up elements of %s", tj_type_text(l, element));
    size_t size_bytes = element->size_bytes;
    uint8_t *choices = TJ_NEW_ZEROED(&l->local, uint8_t, NUM_CHOICES *size_bytes);
    if (!choices || !count)
        return choices != NULL;
    uint64_t terms = fan_in(shape), state = l->options->elided_seed;
    for (unsigned choice = 0; choice < NUM_CHOICES; choice++)
        encode(l, element, terms, choice, choices + choice * size_bytes);
    for (uint32_t i = 0; i < shape->rank; i++)
        state = next_random(&state) + (uint64_t)shape->sizes[i];
    if (size_bytes == sizeof(float)) /* a known size makes each copy one instruction */
        pick(bytes, count, choices, sizeof(float), state);
    else
        pick(bytes, count, choices, size_bytes, state);
    return !tj_failed(l->diag);
}
