/* Checks the bf16 and f16 conversions on every value, and on each side of every tie. */
#include "expect.h"
#include "runtime/support.h"

#include <math.h>
#include <string.h>

static uint16_t to_bf16(const char *helper, double value)
{
    uintptr_t address = tj_support_find(helper, strlen(helper));
    float carrier = strcmp(helper, "__truncdfbf2") == 0 ? ((float (*)(double))address)(value)
                                                        : ((float (*)(float))address)((float)value);
    uint16_t bits;
    memcpy(&bits, &carrier, sizeof bits);
    return bits;
}

static void check_rounding(uint16_t bits)
{
    double low = tj_support_from_bf16(bits);
    double high =
        (bits & 0x7fff) == 0x7f7f ? copysign(0x1p128, low) : tj_support_from_bf16(bits + 1);
    double tie = (low + high) / 2;
    EXPECT(to_bf16("__truncsfbf2", low) == bits);
    EXPECT(to_bf16("__truncsfbf2", tie) == bits + (bits & 1));
    EXPECT(to_bf16("__truncdfbf2", tie) == bits + (bits & 1));
    EXPECT(to_bf16("__truncdfbf2", nextafter(tie, low)) == bits);
    EXPECT(to_bf16("__truncdfbf2", nextafter(tie, high)) == bits + 1);
}

int main(void)
{
    for (uint16_t bits = 0; bits < 0x7f80; bits++) {
        check_rounding(bits);
        check_rounding(bits | 0x8000);
    }
    EXPECT(to_bf16("__truncdfbf2", 1e300) == 0x7f80);
    EXPECT(isnan(tj_support_from_bf16(to_bf16("__truncdfbf2", NAN))));
    for (int bits = 0; bits < 0x7c00; bits++) {
        int exponent = bits >> 10;
        double value = exponent ? ldexp(1024 + (bits & 1023), exponent - 25) : ldexp(bits, -24);
        EXPECT(tj_support_from_f16(bits) == value);
        EXPECT(tj_support_from_f16(bits | 0x8000) == -value);
    }
    EXPECT(tj_support_from_f16(0xfc00) == -INFINITY && isnan(tj_support_from_f16(0x7c01)));
    return 0;
}
