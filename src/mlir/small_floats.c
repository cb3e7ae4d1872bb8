/* Rounds numbers to the float formats of 4 to 19 bits, as LLVM's APFloat does. */
#include "mlir/floats.h"

#include "mlir/type_table.h"

#include <math.h>

static const SmallFloat formats[] = {
    {"tf32", 8, 10, 127, SPECIALS_IEEE},
    {"f8E5M2", 5, 2, 15, SPECIALS_IEEE},
    {"f8E4M3", 4, 3, 7, SPECIALS_IEEE},
    {"f8E3M4", 3, 4, 3, SPECIALS_IEEE},
    {"f8E4M3FN", 4, 3, 7, SPECIALS_NAN_ALL_ONES},
    {"f8E8M0FNU", 8, 0, 127, SPECIALS_NAN_ALL_ONES},
    {"f8E5M2FNUZ", 5, 2, 16, SPECIALS_NAN_FOR_MINUS_ZERO},
    {"f8E4M3FNUZ", 4, 3, 8, SPECIALS_NAN_FOR_MINUS_ZERO},
    {"f8E4M3B11FNUZ", 4, 3, 11, SPECIALS_NAN_FOR_MINUS_ZERO},
    {"f6E2M3FN", 2, 3, 1, SPECIALS_NONE},
    {"f6E3M2FN", 3, 2, 3, SPECIALS_NONE},
    {"f4E2M1FN", 2, 1, 1, SPECIALS_NONE},
};

static const SmallFloat *find_format(Text name)
{
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (tj_text_is(name, formats[i].name))
            return &formats[i];
    return NULL;
}

const SmallFloat *tj_small_float(TypeRef type)
{
    static const SmallFloat halves[] = {[FLOAT_F16] = {"f16", 5, 10, 15, SPECIALS_IEEE},
                                        [FLOAT_BF16] = {"bf16", 8, 7, 127, SPECIALS_IEEE}};
    return type->format == FLOAT_OTHER ? find_format((Text){type->name, strlen(type->name)})
                                       : &halves[type->format];
}

TypeRef tj_type_small_float(Lowerer *l, const char *name)
{
    SourceType key = {.kind = TYPE_FLOAT,
                      .format = FLOAT_OTHER,
                      .bits = tj_small_float_bits((Text){name, strlen(name)}),
                      .name = name};
    return tj_type_intern(l, &key);
}

uint32_t tj_small_float_bits(Text name)
{
    const SmallFloat *format = find_format(name);
    /* The one with no fraction has no sign either. */
    return format ? format->exponent_bits + format->fraction_bits + (format->fraction_bits != 0)
                  : 0;
}

/* As if the exponent had no upper bound. A format with no fraction has no subnormals and no zero.
 */
static uint64_t magnitude_bits(const SmallFloat *format, double magnitude)
{
    int has_subnormals = format->fraction_bits != 0;
    int least = has_subnormals - format->bias;
    int exponent;
    if (!isfinite(magnitude))
        return UINT32_MAX;
    (void)frexp(magnitude, &exponent);
    exponent = magnitude == 0 || exponent - 1 < least ? least : exponent - 1;
    uint64_t significand = (uint64_t)roundeven(ldexp(magnitude, format->fraction_bits - exponent));
    if (!has_subnormals)
        return (uint64_t)(exponent - least) + (significand > 1);
    return ((uint64_t)(exponent - least) << format->fraction_bits) + significand;
}

bool tj_encode_small_float(TypeRef type, double value, uint32_t *bits)
{
    const SmallFloat *format = tj_small_float(type);
    uint32_t sign_bit = 1U << (format->exponent_bits + format->fraction_bits);
    uint32_t sign = signbit(value) ? sign_bit : 0;
    uint64_t magnitude = magnitude_bits(format, fabs(value));
    uint32_t limit =
        format->specials == SPECIALS_IEEE ? sign_bit - (1U << format->fraction_bits) : sign_bit - 1;
    if (format->specials == SPECIALS_NAN_FOR_MINUS_ZERO)
        *bits = magnitude > limit ? sign_bit : magnitude ? sign | (uint32_t)magnitude : 0;
    else
        *bits = sign | (magnitude > limit ? limit : (uint32_t)magnitude);
    if (isnan(value) && format->specials == SPECIALS_IEEE)
        *bits |= 1U << (format->fraction_bits - 1);
    return format->fraction_bits || !sign;
}
