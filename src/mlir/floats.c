#include "mlir/floats.h"

#include <math.h>

typedef unsigned __int128 Uint128;

/* An IEEE format, rounded to nearest even. */
static Uint128 encode(double value, int exponent_bits, int fraction_bits)
{
    int bias = (1 << (exponent_bits - 1)) - 1;
    Uint128 infinity = (Uint128)(2 * bias + 1) << fraction_bits;
    Uint128 sign = (Uint128)(signbit(value) != 0) << (exponent_bits + fraction_bits);
    if (isnan(value))
        return sign | infinity | (Uint128)1 << (fraction_bits - 1);
    if (isinf(value) || value == 0)
        return value == 0 ? sign : sign | infinity;
    int exponent;
    (void)frexp(value, &exponent);
    exponent = exponent - 1 < 1 - bias ? 1 - bias : exponent - 1;
    Uint128 significand = (Uint128)roundeven(ldexp(fabs(value), fraction_bits - exponent));
    Uint128 bits = ((Uint128)(unsigned)(exponent + bias - 1) << fraction_bits) + significand;
    return sign | (bits > infinity ? infinity : bits);
}

void tj_encode_float(FloatFormat format, double value, uint8_t *bytes)
{
    float narrow = (float)value;
    Uint128 bits;
    switch (format) {
    case FLOAT_F32: memcpy(bytes, &narrow, sizeof narrow); break;
    case FLOAT_F64: memcpy(bytes, &value, sizeof value); break;
    case FLOAT_F16:
    case FLOAT_BF16:
        bits = format == FLOAT_F16 ? encode(value, 5, 10) : encode(value, 8, 7);
        memcpy(bytes, &bits, 2);
        break;
    case FLOAT_F80: /* its leading one is explicit */
        bits = encode(value, 15, 63);
        bits = bits >> 63 << 64 | (Uint128)(value != 0) << 63 | (bits & INT64_MAX);
        memcpy(bytes, &bits, sizeof bits);
        break;
    default: bits = encode(value, 15, 112); memcpy(bytes, &bits, sizeof bits);
    }
}

static double decode_half(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                       : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                      : ldexp(fraction, -24);
    return bits >> 15 ? -magnitude : magnitude;
}

double tj_decode_float(FloatFormat format, const uint8_t *bytes)
{
    double wide = 0;
    float narrow = 0;
    switch (format) {
    case FLOAT_F16: return decode_half((uint16_t)(bytes[0] | bytes[1] << 8));
    case FLOAT_BF16: memcpy((char *)&narrow + 2, bytes, 2); return narrow;
    case FLOAT_F32: memcpy(&narrow, bytes, sizeof narrow); return narrow;
    default: memcpy(&wide, bytes, sizeof wide); return wide;
    }
}
