/* What the generator must be told about a target: how to ask LLVM for it, where to pin
 * operands, and which numbers to try. Nothing here encodes an instruction. */
#ifndef TJ_TARGET_GEN_ARCH_H
#define TJ_TARGET_GEN_ARCH_H

#include "target/targets.h"

/* Beside NO_REGISTER, for flags and the like: one that an inline template cannot describe. */
enum { UNSUPPORTED_REGISTER = 254 };

/* Unlike the stitcher, the generator gives mask registers numbers of their own: a third class. */
enum { CLASS_SIZE = 32, FIRST_MASK = 64, NUM_WIDE_REGISTERS = 96 };
typedef unsigned __int128 WideSet;

/* Numbers that LLVM is expected to treat alike. */
typedef struct Band {
    uint8_t source;    /* HOLE_IMMEDIATE or HOLE_DISPLACEMENT */
    uint8_t type_bits; /* the one width that it is for, or 0 */
    bool by_trial;     /* whatever its holes accept, rather than a range */
    uint32_t kinds;    /* the hole kinds that may hold it, by bit */
    int64_t min, max;
    /* Unremarkable numbers, largest first, up to a 0. The first few that fit the type are used. */
    int64_t samples[14];
} Band;

/* None is a power of two or, among the first three, a product that needs no multiply. */
#define SMALL_SAMPLES 107, 86, 59, 29, 22, 13, 11, 6, 7, 5

typedef struct RegisterName {
    char text[8];
} RegisterName;

enum { NO_CAPSTONE = -1 };

typedef struct Arch {
    const Target *target;
    void (*initialize_llvm)(void);
    const char *triple;
    const char *features;             /* those of every level, as LLVM spells them */
    const char *streaming_features;   /* what is left of those in streaming mode; NULL if no such */
    int capstone_arch, capstone_mode; /* or NO_CAPSTONE, and LLVM's decoder is the only one */
    /* With these features LLVM spells the instructions that Capstone cannot, or that it misreads.
     */
    const char *spelling_features;
    bool spells_in_second_syntax; /* of LLVM's for the target; whichever is like Capstone's */
    bool (*capstone_misreads)(unsigned instruction_id, const uint8_t *bytes);
    /* Without Capstone: whether an instruction that reads one register only copies it. */
    bool (*is_move)(const char *opcode_name, const uint8_t *bytes);
    /* The FEATURE_ bits that an instruction needs, by LLVM's name for its opcode. NULL if LLVM's
     * assembler checks that itself. */
    unsigned (*features_of)(const char *opcode_name, const uint8_t *bytes);
    /* LLVM's features that have no FEATURE_ bit, between spaces, so that an error can name them. */
    const char *other_features;
    /* Of relocations that differ only in what a linker may make of them, the one that a hole kind
     * names. NULL if there are no such. */
    uint32_t (*plain_relocation)(uint32_t type);
    /* Whether a bit of an instruction must stay as it is, though LLVM's decoder gives it a meaning.
     * NULL if there are no such. */
    bool (*is_reserved_bit)(const uint8_t *instruction, unsigned bit);
    unsigned instruction_align;
    Register stack_pointer, frame_pointer;
    Type mask_type;
    /* With these FEATURE_ bits there are CLASS_SIZE vector registers of MAX_VECTOR_BYTES, in
     * instructions that Capstone misreads. */
    unsigned widest_features;
    WideSet reserved; /* the stitcher's own */
    /* Registers whose encoding has room for any other. Operands are pinned in this order. */
    Register pins[NUM_CLASSES][MAX_INLINE_OPERANDS];
    unsigned num_pins[NUM_CLASSES];
    /* Those that LLVM is kept away from, by being live across the op. */
    WideSet kept;
    /* Pins that force the longest form of an address: the usual one, and one that costs more. */
    Register base_pin, slow_base_pin;
    const char *jump;        /* the mnemonic */
    unsigned far_skip_bytes; /* enough to force the longest conditional branch */
    const Band *bands;
    unsigned num_bands;
    /* Takes LLVM's or Capstone's name, in lower case. */
    Register (*register_named)(const char *name);
    bool (*is_wide)(const char *name); /* more of the register than a V128; may be NULL */
    RegisterName (*register_name)(Register reg, Type type);
} Arch;

#define TJ_DECLARE_ARCH(name) extern const Arch tj_##name##_arch;
TJ_TARGETS(TJ_DECLARE_ARCH, )

#define TJ_INITIALIZE_LLVM(Name)                                                                   \
    LLVMInitialize##Name##TargetInfo(), LLVMInitialize##Name##Target(),                            \
        LLVMInitialize##Name##TargetMC(), LLVMInitialize##Name##AsmPrinter(),                      \
        LLVMInitialize##Name##AsmParser(), LLVMInitialize##Name##Disassembler()

/* NULL if no target has that name. */
const Arch *tj_gen_arch(const char *target);

/* Gives a csh, which is 0 if the target has NO_CAPSTONE. False if Capstone lacks the target. */
bool tj_gen_open_capstone(const Arch *arch, size_t *capstone);

static inline WideSet tj_gen_register_bit(Register reg)
{
    return reg < NUM_WIDE_REGISTERS ? (WideSet)1 << reg : 0;
}

static inline Register tj_gen_lowest_register(WideSet set)
{
    return (Register)((uint64_t)set ? __builtin_ctzll((uint64_t)set)
                                    : FIRST_MASK + __builtin_ctzll((uint64_t)(set >> FIRST_MASK)));
}

/* The type of a register that holds no operand. */
static inline Type tj_gen_register_type(const Arch *arch, Register reg)
{
    Type vector = arch->target->cpus->levels->vector_bytes ? TY_V128 : TY_F64;
    return reg < FIRST_VECTOR_REGISTER ? TY_I64 : reg < FIRST_MASK ? vector : arch->mask_type;
}

static inline unsigned tj_gen_type_class(Type type)
{
    return !tj_type_is_int(type) + tj_type_is_mask(type);
}

/* The part of `set` in one class, by number within it. */
static inline uint32_t tj_gen_class_mask(WideSet set, unsigned class)
{
    return (uint32_t)(set >> (class * CLASS_SIZE));
}

#endif
