/* The bits of numbers in each float format. */
#ifndef TJ_MLIR_FLOATS_H
#define TJ_MLIR_FLOATS_H

#include "mlir/type.h"

void tj_encode_float(FloatFormat format, double value, uint8_t *bytes);
/* Of a format of up to 64 bits that is not FLOAT_OTHER. */
double tj_decode_float(FloatFormat format, const uint8_t *bytes);

/* What a format has beyond its finite numbers. */
typedef enum Specials {
    SPECIALS_IEEE,         /* infinities and NaNs */
    SPECIALS_NAN_ALL_ONES, /* too large a number becomes NaN, here and in the next */
    SPECIALS_NAN_FOR_MINUS_ZERO,
    SPECIALS_NONE, /* too large a number becomes the largest */
} Specials;

typedef struct SmallFloat {
    char name[14];
    uint8_t exponent_bits, fraction_bits, bias, specials;
} SmallFloat;

/* Of a float type with fewer than 32 bits. */
const SmallFloat *tj_small_float(TypeRef type);

/* The formats of FLOAT_OTHER. */
TypeRef tj_type_small_float(Lowerer *l, const char *name); /* which must name one */
uint32_t tj_small_float_bits(Text name);                   /* 0 if it names none */
/* False if the format has no such number, even roughly. */
bool tj_encode_small_float(TypeRef type, double value, uint32_t *bits);

#endif
