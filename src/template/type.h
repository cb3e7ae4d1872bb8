/* The machine types of templates' operands, and so of the IR's values. Templates store these
 * numbers. */
#ifndef TJ_TEMPLATE_TYPE_H
#define TJ_TEMPLATE_TYPE_H

#include <stdbool.h>
#include <stdint.h>

/* A register's bits above its value's type are unspecified, so a truncation costs nothing.
 * Pointers and `index` are I64. f16 and bf16 travel as I16; f80 and f128 as V128. */
typedef enum Type {
    TY_VOID,
    TY_I1,
    TY_I8,
    TY_I16,
    TY_I32,
    TY_I64,
    TY_F32,
    TY_F64,
    TY_V128,
    /* One register of a scalable vector, and one of a scalable mask. Only constants, parameters,
     * templates and calls have them. Their sizes are the largest that a CPU may choose. */
    TY_SCALABLE,
    TY_MASK,
    TY_V256,
    TY_V512,
    TY_BITS, /* a mask register of AVX-512, with a bit for each lane */
    NUM_TYPES
} Type;

static inline bool tj_type_is_int(Type type)
{
    return type >= TY_I1 && type <= TY_I64;
}

static inline bool tj_type_is_scalable(Type type)
{
    return type == TY_SCALABLE || type == TY_MASK;
}

/* Sets of types. */
enum {
    WIDE_TYPES = 1 << TY_V256 | 1 << TY_V512,
    VECTOR_TYPES = 1 << TY_V128 | WIDE_TYPES, /* of a fixed length */
    MASK_TYPES = 1 << TY_MASK | 1 << TY_BITS,
};

enum { MAX_VECTOR_BYTES = 64 };

static inline bool tj_type_is_vector(Type type)
{
    return VECTOR_TYPES >> type & 1;
}

static inline bool tj_type_is_wide(Type type)
{
    return WIDE_TYPES >> type & 1;
}

static inline bool tj_type_is_mask(Type type)
{
    return MASK_TYPES >> type & 1;
}

/* The narrowest that holds so many bytes, or else the widest. */
static inline Type tj_vector_register(uint64_t size_bytes)
{
    return size_bytes <= 16 ? TY_V128 : size_bytes <= 32 ? TY_V256 : TY_V512;
}

static inline unsigned tj_type_bits(Type type)
{
    static const uint16_t bits[NUM_TYPES] = {0,  1,   8,    16,  32,  64,  32,
                                             64, 128, 2048, 256, 256, 512, 64};
    return bits[type];
}

static inline unsigned tj_type_bytes(Type type)
{
    return (tj_type_bits(type) + 7) / 8;
}

static inline int64_t tj_sign_extend(Type type, int64_t bits)
{
    unsigned unused = 64 - tj_type_bits(type);
    return (int64_t)((uint64_t)bits << unused) >> unused;
}

static inline uint64_t tj_zero_extend(Type type, int64_t bits)
{
    return (uint64_t)bits & UINT64_MAX >> (64 - tj_type_bits(type));
}

const char *tj_type_name(Type type);

#endif
