/* Dialects' types that are held as another: each is a TYPE_FOREIGN whose `element` is that. */
#ifndef TJ_MLIR_HELD_TYPES_H
#define TJ_MLIR_HELD_TYPES_H

#include "mlir/lowerer.h"

/* A dimension along which the scale and zero point change. */
typedef struct QuantizedAxis {
    int64_t dim, block_size;
} QuantizedAxis;

typedef enum Granularity { PER_LAYER, PER_AXIS, PER_BLOCK } Granularity;

/* The parameters of a `!quant.uniform`, which is held as a signless integer. */
typedef struct Quantization {
    Granularity granularity;
    uint32_t bits;
    bool is_unsigned;
    int64_t least, greatest;
    TypeRef expressed;
    uint32_t num_axes;
    const QuantizedAxis *axes;
    /* The tables below, in row-major order. Their rank is 0 per layer, 1 per axis, and the
     * tensor's per block. */
    uint32_t rank, count;
    const int64_t *shape;
    const double *scales;
    const int64_t *zero_points;
} Quantization;

/* Checks and copies the parameters. NULL after an error, which is at `place`. */
TypeRef tj_type_quantized(Lowerer *l, const Quantization *parameters, const void *place);

/* The range of the storage type, whose width must be valid. */
int64_t tj_least_stored(const Quantization *parameters);
int64_t tj_greatest_stored(const Quantization *parameters);

enum { MAX_STORAGE_BITS = 32 };

/* `!tosa.shape<N>`, which is held as an array of i64. Past MAX_PARTS it is not native. */
TypeRef tj_type_shape(Lowerer *l, int64_t length);

static inline bool tj_is_shape(TypeRef type)
{
    return type->kind == TYPE_FOREIGN && type->element &&
           tj_starts_with(tj_text_of(type->name), "!tosa.shape<");
}

#endif
