/* Makes test values, and compares results. */
#include "values.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

uint64_t random_bits(void)
{
    static uint64_t state; /* SplitMix64 */
    uint64_t bits = state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

unsigned random_below(unsigned limit)
{
    return (unsigned)(random_bits() % limit);
}

static uint64_t random_integer(unsigned bits, uint64_t near)
{
    uint64_t step = (uint64_t)random_below(3) - 1;
    switch (random_below(7)) {
    case 0: return step;
    case 1: return (UINT64_C(1) << (bits - 1)) + step;
    case 2: return (UINT64_C(1) << random_below(bits)) + step;
    case 3: return random_below(bits);
    case 4: return random_bits();
    default: return near + step;
    }
}

static uint64_t float_bits(double wide, unsigned bits)
{
    float narrow = (float)wide;
    uint64_t value = 0;
    memcpy(&value, bits == 32 ? (void *)&narrow : (void *)&wide, bits / 8);
    return value;
}

static uint64_t random_float(unsigned bits)
{
    static const double edges[] = {0,      0.5,      1,         1.5,      2.5,
                                   255,    0x1p23,   0x1p31,    0x1p32,   0x1p63,
                                   0x1p64, 0x1p-149, 0x1p-1074, INFINITY, NAN};
    unsigned index = random_below(24);
    double wide =
        index < sizeof edges / sizeof *edges ? edges[index] : random_below(1 << 20) / 37.0;
    return float_bits(random_below(2) ? wide : -wide, bits);
}

static void set_lane(uint64_t value[WORDS], unsigned at, unsigned bits, uint64_t lane)
{
    uint64_t mask = UINT64_MAX >> (64 - bits) << at % 64;
    value[at / 64] = (value[at / 64] & ~mask) | (lane << at % 64 & mask);
}

void random_value(Type type, uint64_t near, uint64_t value[WORDS])
{
    for (unsigned i = 0; i < WORDS; i++)
        value[i] = random_bits();
    if (type == TY_BITS)
        return;
    bool is_float = tj_type_is_vector(type) ? random_below(2) : !tj_type_is_int(type);
    unsigned bits = tj_type_bits(type);
    if (tj_type_is_vector(type))
        bits = is_float ? 32U << random_below(2) : 8U << random_below(4);
    for (unsigned at = 0; at < tj_type_bits(type); at += bits) {
        uint64_t lane = is_float ? random_float(bits) : random_integer(bits, near);
        set_lane(value, at, bits, is_float && !random_below(5) ? near : lane);
    }
}

void small_lanes(uint64_t value[WORDS])
{
    unsigned bits = 32U << random_below(2);
    for (unsigned at = 0; at < 64 * WORDS; at += bits)
        set_lane(value, at, bits, (uint64_t)random_below(17) - 8);
}

void make_edge(Type type, unsigned index, uint64_t value[WORDS])
{
    static const double floats[NUM_EDGES] = {0,   -0.0,     1,        -1,        0.5,    -2.5,
                                             NAN, 0x1p-149, INFINITY, -INFINITY, 0x1p31, -0x1p63};
    unsigned bits = tj_type_bits(type);
    if (bits > 64 || type == TY_BITS)
        return;
    uint64_t min = UINT64_C(1) << (bits - 1);
    const uint64_t integers[NUM_EDGES] = {0,       1,       2,        -1,   -2,  min,
                                          min + 1, min - 1, bits - 1, bits, 255, UINT32_MAX};
    set_lane(value, 0, bits,
             tj_type_is_int(type) ? integers[index] : float_bits(floats[index], bits));
}

static int64_t random_mask(Type type)
{
    unsigned period = random_below(2) ? tj_type_bits(type) : 2U << random_below(5);
    uint64_t mask = random_below(2) ? 1 : UINT64_MAX >> (63 - random_below(period - 1));
    for (; period < 64; period *= 2)
        mask |= mask << period;
    unsigned rotation = random_below(64);
    return tj_sign_extend(type, (int64_t)(mask << rotation | mask >> (-rotation & 63)));
}

int64_t random_number(const NumberRange *range, unsigned round, Type type)
{
    if (range->by_trial)
        return random_mask(type);
    int64_t number = round == 0 ? range->min : range->max;
    if (round >= 2)
        number = round == 2 ? 0 : (int32_t)random_bits() % ((int64_t)range->max - range->min + 1);
    if (round > 2 && (number < range->min || number > range->max))
        number = -number;
    number = number < range->min ? range->min : number;
    return (number > range->max ? range->max : number) & ~(int64_t)range->zero_bits;
}

/* Reads a type such as i7, f32 or vector<2xf32>; the rest are 64 bits wide. */
static Shape parse_shape(const char *text)
{
    unsigned lanes = 1;
    char *end;
    if (strncmp(text, "vector<", strlen("vector<")) == 0) {
        lanes = (unsigned)strtoul(text + strlen("vector<"), &end, 10);
        text = end + 1;
    }
    text += *text == 'b';
    if (!isdigit((unsigned char)text[1]))
        return (Shape){64 * lanes, 0};
    unsigned bits = (unsigned)strtoul(text + 1, &end, 10);
    return (Shape){bits * lanes, *text == 'f' && (bits == 32 || bits == 64) ? bits : 0};
}

void result_shapes(const Template *t, Shape *shapes)
{
    const char *text = tj_template_text(t);
    for (unsigned i = 0; i < t->num_results; i++) {
        shapes[i] = parse_shape(text);
        if (shapes[i].bits > 64 && t->operands[t->num_inputs + i].type == TY_I64) {
            shapes[i + 1] = (Shape){shapes[i].bits - 64, 0};
            shapes[i++].bits = 64;
        }
        text += strcspn(text, " ");
        text += *text == ' ';
    }
}

static bool is_nan(uint64_t lane, unsigned bits)
{
    return bits == 32 ? ((uint32_t)lane & INT32_MAX) > 0x7f800000
                      : (lane & INT64_MAX) > 0x7ff0000000000000;
}

bool same_result(Shape shape, const uint64_t *a, const uint64_t *b)
{
    unsigned step = shape.float_bits ? shape.float_bits : 64;
    for (unsigned at = 0; at < shape.bits; at += step) {
        uint64_t x = a[at / 64] >> at % 64;
        uint64_t y = b[at / 64] >> at % 64;
        unsigned bits = shape.bits - at < step ? shape.bits - at : step;
        if ((x ^ y) << (64 - bits) && !(shape.float_bits && is_nan(x, step) && is_nan(y, step)))
            return false;
    }
    return true;
}
