/* Conversions of f16 and bf16 that GCC 12's run-time library lacks. Every target passes them in
 * the low bits of a float's register, so here they travel inside a float. */
#include "runtime/support.h"
#include "target/host.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static float float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

float tj_support_from_f16(uint16_t bits)
{
    uint32_t sign = (uint32_t)(bits & 0x8000) << 16;
    uint32_t shifted = (uint32_t)(bits & 0x7fff) << 13;
    if ((bits & 0x7c00) == 0x7c00)
        return float_of(sign | 0x7f800000 | shifted);
    /* The product corrects the exponent's bias, for subnormals too. */
    return float_of(sign | bits_of(float_of(shifted) * 0x1p112F));
}

float tj_support_from_bf16(uint16_t bits)
{
    return float_of((uint32_t)bits << 16);
}

static float bf16_to_f32(float carrier)
{
    return tj_support_from_bf16((uint16_t)bits_of(carrier));
}

static float f32_to_bf16(float value)
{
    uint32_t bits = bits_of(value);
    if (isnan(value))
        return float_of(bits >> 16 | 0x40);
    return float_of((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

/* Rounding to an odd f32 first keeps the second rounding from seeing a false tie. */
static float to_odd_f32(Quad value)
{
    float nearest = (float)value;
    if (isnan(nearest) || nearest == value)
        return nearest;
    bool went_outward = signbit(nearest) ? nearest < value : nearest > value;
    return float_of((bits_of(nearest) - went_outward) | 1);
}

static float f128_to_bf16(Quad value)
{
    return f32_to_bf16(to_odd_f32(value));
}

static float f64_to_bf16(double value)
{
    return f128_to_bf16(value);
}

static float f80_to_bf16(long double value)
{
    return f128_to_bf16(value);
}

static uint32_t round_to_f16(float value)
{
    uint32_t sign = bits_of(value) >> 16 & 0x8000;
    uint32_t magnitude = bits_of(fabsf(value));
    if (isnan(value))
        return sign | 0x7e00 | (magnitude >> 13 & 0x3ff);
    if (fabsf(value) >= 0x1p16F)
        return sign | 0x7c00;
    /* The sum's last bit is worth that of a subnormal f16. */
    if (fabsf(value) < 0x1p-14F)
        return sign | (bits_of(fabsf(value) + 0.5F) - bits_of(0.5F));
    return sign | (magnitude - (112U << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
}

uint16_t tj_support_to_f16(double value)
{
    return (uint16_t)round_to_f16(to_odd_f32(value));
}

#ifdef HOST_LACKS_HALVES
static float f16_to_f32(float carrier)
{
    return tj_support_from_f16((uint16_t)bits_of(carrier));
}

static float f32_to_f16(float value)
{
    return float_of(round_to_f16(value));
}

static float f64_to_f16(double value)
{
    return f32_to_f16(to_odd_f32(value));
}

static float f128_to_f16(Quad value)
{
    return f32_to_f16(to_odd_f32(value));
}
#endif

const SupportSymbol tj_support_narrow_floats[] = {
#ifdef HOST_LACKS_HALVES
    TJ_SUPPORT("__extendhfsf2", f16_to_f32),  TJ_SUPPORT("__truncsfhf2", f32_to_f16),
    TJ_SUPPORT("__truncdfhf2", f64_to_f16),   TJ_SUPPORT("__trunctfhf2", f128_to_f16),
#endif
    TJ_SUPPORT("__extendbfsf2", bf16_to_f32), TJ_SUPPORT("__truncsfbf2", f32_to_bf16),
    TJ_SUPPORT("__truncdfbf2", f64_to_bf16),  TJ_SUPPORT("__truncxfbf2", f80_to_bf16),
    TJ_SUPPORT("__trunctfbf2", f128_to_bf16), {0},
};
