/* The bits of numbers in each float format. */
#ifndef TJ_MLIR_FLOATS_H
#define TJ_MLIR_FLOATS_H

#include "mlir/type.h"

void tj_encode_float(FloatFormat format, double value, uint8_t *bytes);
/* Of a format of up to 64 bits that is not FLOAT_OTHER. */
double tj_decode_float(FloatFormat format, const uint8_t *bytes);

/* The formats of FLOAT_OTHER. */
uint32_t tj_small_float_bits(Text name); /* 0 if it names none */
/* False if the format has no such number, even roughly. */
bool tj_encode_small_float(TypeRef type, double value, uint32_t *bits);

#endif
