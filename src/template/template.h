/* A template, as it lies in a pack and in memory. It holds no pointers and is aligned to 8.
 *
 *   Template | Operand... | RegisterHole... | code | pad to 4 | Hole... | data | text | pad to 8
 *
 * The stitcher copies code 16 bytes at a time, so whatever holds templates ends in 16 spare bytes.
 */
#ifndef TJ_TEMPLATE_TEMPLATE_H
#define TJ_TEMPLATE_TEMPLATE_H

#include "template/type.h"

#include <stddef.h>

typedef enum TemplateKind {
    /* Copied at each use. It falls out at its end or takes its branch hole, makes no call, leaves
     * the stack alone, and may change the flags. It writes no input that is not tied. */
    TEMPLATE_INLINE,
    /* A C function that starts at its first byte and is copied once for a module, aligned to 16.
     * It has no register holes and no scratch operands, and its results fit in registers. */
    TEMPLATE_KERNEL,
} TemplateKind;

/* Where a template may run, on a CPU that has a streaming mode. */
typedef enum TemplateMode {
    TEMPLATE_ORDINARY, /* outside streaming mode */
    TEMPLATE_ANY_MODE,
    TEMPLATE_OWN_MODE, /* it was made for its function's mode, whose vector length it uses */
} TemplateMode;

/* What a template may need beyond its CPU level. Each target numbers its own FEATURE_ bits, and a
 * released number never changes. These are the first of a target that has scalable vectors, and
 * mean something else outside CpuFamily.scalable_features. */
enum {
    FEATURE_SVE = 1,
    FEATURE_SVE2 = 2,
    FEATURE_I8MM = 4,
    FEATURE_BF16 = 8,
    FEATURE_F32MM = 16,
    FEATURE_F64MM = 32,
    FEATURE_SME = 64,
    FEATURE_SME2 = 128,
    FEATURE_SME_F64F64 = 256,
    FEATURE_SME_I16I64 = 512,
};

/* A mask register counts modulo 16, and an inline template has at most this many of them. */
enum { MAX_MASK_OPERANDS = 7 };

enum { MAX_INLINE_OPERANDS = 16, NOT_TIED = 255 };

/* Inputs come first, then results, then scratch registers. Results and scratch registers all
 * differ from one another. */
typedef struct Operand {
    uint32_t allowed; /* the proved registers of its class, by number; none is in `clobbers` */
    uint16_t avoids;  /* of a result or scratch: the inputs, by bit, read after it is written */
    uint8_t type;     /* Type; that of a whole register, for a scratch one */
    uint8_t tied;     /* of a result: the input whose register it must have, or NOT_TIED */
} Operand;

/* The bits of one byte that name a register. The code is stored as if every operand were register
 * 0, so a patch is: code[at] ^= rotate_left_8(number in its class, rotation) & mask. */
typedef struct RegisterHole {
    uint16_t at;
    uint8_t operand_and_rotation; /* operand << 3 | rotation */
    uint8_t mask;
} RegisterHole;

/* What a hole receives. The first two also index Template.numbers. */
typedef enum HoleSource {
    HOLE_IMMEDIATE,    /* sign-extended from the op's type */
    HOLE_DISPLACEMENT, /* added to an address */
    HOLE_BRANCH,       /* the address that is jumped to when the condition holds */
    HOLE_DATA,         /* the address of the template's own data */
    HOLE_SYMBOL,       /* the address of a named function, or of a stub that jumps to it */
    HOLE_SYMBOL_SLOT,  /* the address of eight bytes that hold a named symbol's address */
} HoleSource;

/* Receives (negated ? -source : source) + addend. */
typedef struct Hole {
    uint32_t at;
    int32_t addend;
    uint32_t name;  /* of a symbol: its offset in the text */
    uint8_t source; /* HoleSource */
    uint8_t kind;   /* index into Target.hole_kinds */
    uint8_t negated;
    uint8_t unused;
} Hole;

/* The numbers for which a template is right. */
typedef struct NumberRange {
    int32_t min, max;
    uint8_t zero_bits; /* a mask of low bits that must be clear */
    uint8_t by_trial;  /* not a range, as AArch64's bit masks: any number that its holes accept */
    uint8_t unused[2];
} NumberRange;

typedef struct Template {
    uint64_t clobbers; /* RegisterSet: fixed registers that it writes */
    uint32_t size_bytes;
    uint32_t code_bytes, data_bytes;
    uint32_t text_bytes; /* C strings: the MLIR result types, as "i8, f32"; then symbol names */
    uint16_t num_register_holes, num_holes;
    uint8_t kind;    /* TemplateKind */
    uint8_t effects; /* as Op.effects */
    uint8_t num_inputs, num_results, num_scratch;
    uint8_t data_align_log2;
    /* Another template of the same key follows, for numbers that this one refuses. All of one key
     * have the same inputs and results; the cheapest is first. In a stored answer, the next is for
     * a CPU that lacks this one's features. */
    uint8_t has_next;
    uint8_t num_instructions; /* saturates at 255 */
    /* A kernel `void(arg0 *, ..., result0 *, ...)`, each value in LLVM's memory layout. */
    uint8_t by_address;
    uint8_t mode;           /* TemplateMode */
    uint16_t features;      /* FEATURE_ bits */
    NumberRange numbers[2]; /* 0 to 0 when it takes none */
    Operand operands[];
} Template;
_Static_assert(sizeof(Template) == 64 && sizeof(Operand) == 8 && sizeof(Hole) == 16,
               "stored format");

static inline unsigned tj_template_num_operands(const Template *t)
{
    return (unsigned)t->num_inputs + t->num_results + t->num_scratch;
}

static inline const RegisterHole *tj_template_register_holes(const Template *t)
{
    return (const RegisterHole *)(t->operands + tj_template_num_operands(t));
}

static inline const uint8_t *tj_template_code(const Template *t)
{
    return (const uint8_t *)(tj_template_register_holes(t) + t->num_register_holes);
}

static inline const Hole *tj_template_holes(const Template *t)
{
    return (const Hole *)(tj_template_code(t) + ((t->code_bytes + 3) & ~3U));
}

static inline const uint8_t *tj_template_data(const Template *t)
{
    return (const uint8_t *)(tj_template_holes(t) + t->num_holes);
}

static inline const char *tj_template_text(const Template *t)
{
    return (const char *)tj_template_data(t) + t->data_bytes;
}

static inline const Template *tj_template_next(const Template *t)
{
    return t->has_next ? (const Template *)((const uint8_t *)t + t->size_bytes) : NULL;
}

static inline int64_t tj_hole_value(const Hole *hole, int64_t source)
{
    uint64_t value = hole->negated ? 0 - (uint64_t)source : (uint64_t)source;
    return (int64_t)(value + (uint64_t)(int64_t)hole->addend);
}

static inline uint8_t tj_register_hole_bits(const RegisterHole *hole, unsigned reg)
{
    unsigned rotated = ((reg & 31) * 0x101) >> (8 - (hole->operand_and_rotation & 7));
    return (uint8_t)(rotated & hole->mask);
}

/* `registers` has one for each operand; only its number within its class counts. */
static inline void tj_template_patch_registers(const Template *t, uint8_t *code,
                                               const uint8_t *registers)
{
    const RegisterHole *hole = tj_template_register_holes(t);
    for (const RegisterHole *end = hole + t->num_register_holes; hole != end; hole++)
        code[hole->at] ^= tj_register_hole_bits(hole, registers[hole->operand_and_rotation >> 3]);
}

#endif
