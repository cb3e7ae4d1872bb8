/* Division by a constant as a product, after Granlund and Montgomery, "Division by Invariant
 * Integers using Multiplication". */
#ifndef TJ_IR_RECIPROCAL_H
#define TJ_IR_RECIPROCAL_H

#include <stdint.h>

/* floor(x / divisor) is x * multiplier >> shift, for every x of `bits` bits. */
typedef struct Reciprocal {
    unsigned __int128 multiplier;
    unsigned shift;
} Reciprocal;

/* `divisor` is below 2^63, and no power of two. */
static inline Reciprocal tj_reciprocal(uint64_t divisor, unsigned bits, unsigned least_shift)
{
    for (unsigned shift = least_shift;; shift++) {
        unsigned __int128 power = (unsigned __int128)1 << shift;
        unsigned __int128 multiplier = power / divisor + 1;
        if (multiplier * divisor - power <= power >> bits)
            return (Reciprocal){multiplier, shift};
    }
}

#endif
