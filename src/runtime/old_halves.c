/* What GCC's run-time library has for f16 only from version 12. LLVM passes an f16 in the low bits
 * of a float's register. */
#include "runtime/support.h"
#include "target/host.h"

#ifdef HOST_NEEDS_OLD_HALVES
#include <math.h>

typedef union Carrier {
    float value;
    uint32_t bits;
} Carrier;

static float widen(float half)
{
    return tj_support_from_f16((uint16_t)(Carrier){half}.bits);
}

/* Every tie is a float, so a double that was rounded to one is moved off it again. */
static float narrow(Quad value)
{
    double nearest = (double)value;
    if (nearest != value && (float)nearest == nearest)
        nearest = nextafter(nearest, value > nearest ? INFINITY : -INFINITY);
    return (Carrier){.bits = tj_support_to_f16(nearest)}.value;
}

#define CONVERSIONS(Number, from_half, to_half)                                                    \
    Number from_half(float half)                                                                   \
    {                                                                                              \
        return (Number)widen(half);                                                                \
    }                                                                                              \
    float to_half(Number value)                                                                    \
    {                                                                                              \
        return narrow((Quad)value);                                                                \
    }

CONVERSIONS(float, __extendhfsf2, __truncsfhf2)
CONVERSIONS(double, __extendhfdf2, __truncdfhf2)
CONVERSIONS(long double, __extendhfxf2, __truncxfhf2)
CONVERSIONS(Quad, __extendhftf2, __trunctfhf2)
CONVERSIONS(__int128, __fixhfti, __floattihf)
CONVERSIONS(unsigned __int128, __fixunshfti, __floatuntihf)
#endif
