/* A function's parameters and results, and the places that a target gives them. */
#ifndef TJ_IR_SIGNATURE_H
#define TJ_IR_SIGNATURE_H

#include "template/type.h"

/* General registers are 0 to 31 and vector registers 32 to 63, each by its hardware number. */
typedef uint8_t Register;
typedef uint64_t RegisterSet;

enum { FIRST_VECTOR_REGISTER = 32, NUM_REGISTERS = 64, NO_REGISTER = 255 };

enum {
    ABI_RESULT_ADDRESS = 1, /* `sret`. Where Target.returns_result_address, it is a result too */
    ABI_BY_VALUE = 2,       /* `byval`: an address whose `size_bytes` are copied to the stack */
    ABI_WIDE_LOW = 4,       /* the low half of an i128; the high half is next */
    ABI_ARRAY_NEXT = 8,     /* the next value belongs to the same LLVM array argument */
    ABI_X87 = 16,           /* a V128 that holds an f80 */
    ABI_PIECE_NEXT = 32,    /* the next value belongs to the same struct of C's */
    /* These two are set only for targets that tell such values apart. */
    ABI_UNNAMED = 64,   /* beyond a variadic function's own parameters */
    ABI_EXTENDED = 128, /* an I32 that is known to come as Target.extends_words has it */
};

/* One part of a parameter or result. The caller widens narrow integers that need it. */
typedef struct AbiValue {
    uint8_t type;
    uint8_t flags;
    uint8_t align_log2;  /* of a `byval` copy, or of an array that has `alignstack`; else 0 */
    Register reg;        /* set by placing: NO_REGISTER when on the stack, or the x87 stack */
    uint32_t size_bytes; /* of a `byval` copy, or of a value that does not fill its type; else 0 */
    uint32_t offset;     /* set by placing: from the stack pointer at the call */
} AbiValue;

/* LLVM's `preserve_most` has the callee save nearly every general register, and `preserve_none`
 * none, so that more of them can carry arguments. */
typedef enum Convention {
    CONVENTION_C,
    CONVENTION_PRESERVE_MOST,
    CONVENTION_PRESERVE_NONE,
    NUM_CONVENTIONS
} Convention;

/* For a call of a variadic function, `params` has the arguments of that one call. */
typedef struct Signature {
    AbiValue *params, *results;
    uint32_t num_params, num_results;
    uint8_t convention;
    bool is_variadic;
    bool is_scalable; /* set by placing: it has scalable values, and preserves more registers */
    bool overhangs;   /* set by placing: storing a stack argument may write 8 bytes past them all */
    uint8_t general_used, vector_used; /* set by placing: argument registers taken */
    uint32_t stack_bytes;              /* set by placing: a multiple of 8 */
    uint32_t stack_align_bytes;        /* set by placing: the most that a stack argument needs */
} Signature;

#endif
