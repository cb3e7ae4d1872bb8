/* The only hand-written machine code: frames, moves, spills, jumps and calls.
 * Each function writes at `at` and returns the end. None keeps the flags. Only `constant` may
 * change the scratch registers, and only when its destination is a vector register. */
#ifndef TJ_TARGET_GLUE_H
#define TJ_TARGET_GLUE_H

#include "target/target.h"

#define REGISTER_BIT(reg) ((RegisterSet)1 << (reg))
#define GENERAL_REGISTERS ((RegisterSet)UINT32_MAX)
#define VECTOR_REGISTERS (~GENERAL_REGISTERS)

enum { MAX_GLUE_BYTES = 320, PROBE_BYTES = 4096 };

/* The holes that a piece of glue leaves for one address. */
typedef struct GlueHoles {
    unsigned count;
    struct {
        uint8_t *at;
        uint8_t kind;
        int8_t addend;
    } hole[2];
} GlueHoles;

typedef struct Frame {
    uint32_t local_bytes;    /* slots and spills, a multiple of 16 */
    RegisterSet saved;       /* the callee-saved registers that the function writes */
    RegisterSet saved_whole; /* the same, where the convention preserves scalable registers */
    bool loses_scalable;     /* and there, a call or a switch of mode may write any of them */
    /* If not 0, the body's stack pointer is a multiple of `align_bytes`, with `aligned_bytes` of
     * spills just above it. */
    uint32_t align_bytes, aligned_bytes;
    bool has_calls;
    bool moves_stack;    /* the body may leave the stack pointer lower */
    bool reads_incoming; /* the body starts by reading stack arguments */
    bool has_varargs;    /* or with save_varargs */
} Frame;

enum { MAX_FRAME_SAVES = 36 };

/* A frame for an unwinder, in DWARF's register numbers. Depths count down from the stack pointer
 * that the caller had, which is `base` + `base_offset`. */
typedef struct FrameRules {
    uint8_t base, return_column;
    uint8_t num_saves;
    uint32_t base_offset;
    struct FrameSave {
        uint8_t reg;
        uint32_t depth;
    } saves[MAX_FRAME_SAVES];
} FrameRules;

typedef enum VectorInstructions { FIXED_VECTORS, SCALABLE_VECTORS, NO_VECTORS } VectorInstructions;

/* For src/stitch/modes.c. A `note` is 8 bytes of the frame, and a `block` is 16. These may change
 * the scratch registers; begin_za and reclaim_za also those in which no value enters or returns. */
typedef struct ScalableGlue {
    RegisterSet masks;     /* the vector numbers that stand for mask registers instead */
    RegisterSet preserved; /* whole, by a function whose signature is scalable */
    Register mask_scratch;
    /* Fills in glue that takes the scalable types, and moves vectors with these instructions. */
    void (*adapt)(Glue *glue, VectorInstructions legal);

    /* These three clear every vector and mask register. */
    uint8_t *(*set_streaming)(uint8_t *at, bool is_on);
    uint8_t *(*leave_unknown_mode)(uint8_t *at, bool to_streaming, int32_t note);
    uint8_t *(*resume_unknown_mode)(uint8_t *at, bool from_streaming, int32_t note);

    /* Saves any ZA state that a caller has lent, and starts with zeros. */
    uint8_t *(*begin_za)(uint8_t *at);
    uint8_t *(*end_za)(uint8_t *at);
    /* Takes room on the stack, where a callee can save the ZA state that is lent to it. */
    uint8_t *(*make_za_buffer)(uint8_t *at, int32_t block);
    uint8_t *(*lend_za)(uint8_t *at, int32_t block);
    uint8_t *(*reclaim_za)(uint8_t *at, int32_t block);
} ScalableGlue;

/* For functions with vectors wider than a V128, or BITS. */
typedef struct WideGlue {
    RegisterSet masks;  /* the general numbers that stand for mask registers instead */
    RegisterSet widest; /* vector registers that come with those, and suit only a V512 */
    Register mask_scratch;
    void (*adapt)(Glue *glue); /* fills in glue that takes those types */
    uint8_t *(*load_symbol)(uint8_t *at, Type type, Register to, GlueHoles *holes);
    /* Repeats the eight bytes at a symbol throughout a vector register. */
    uint8_t *(*repeat)(uint8_t *at, Type type, Register to, GlueHoles *holes);
    /* Clears all but the V128 of each register, as code that is not wide expects. */
    uint8_t *(*clean)(uint8_t *at);
} WideGlue;

struct Glue {
    RegisterSet allocatable;
    RegisterSet callee_saved;      /* of a vector register, only the low 64 bits */
    RegisterSet preserved_by_most; /* by CONVENTION_PRESERVE_MOST too, unless they hold results */
    RegisterSet temporaries;       /* best left for values that stay within a block */
    Register frame_pointer, stack_pointer, scratch, vector_scratch;
    Register callee_register;        /* holds an indirect callee; never an argument */
    Register vector_count_register;  /* tells a variadic callee how many vector arguments it has */
    Register exception_registers[2]; /* where an unwinder leaves the exception and the selector */
    Register incoming_base;          /* at the start of the body, the stack arguments are here, */
    uint8_t incoming_offset;         /* plus this */
    uint8_t incoming_varargs_bytes;  /* and this, in a frame that has_varargs */
    int8_t locals_offset;            /* from the frame pointer; unless positive, locals lie below */
    uint8_t prologue_bytes, epilogue_bytes; /* room to leave; enough for nearly every frame */
    uint8_t loop_align_bytes;
    uint16_t varargs_bytes;
    /* Unless 0: a constant that takes more code is loaded, by a symbol_load that takes either class
     * of register. Any of 32 bits must take no more. */
    uint8_t max_constant_bytes;
    uint8_t branch_reach_log2; /* if that is so short as to need stitch/islands.c; else 0 */
    uint8_t jump_reach_log2;   /* where there is a far_jump */

    /* Between two registers of one class. These and the next three also take a float in a general
     * register, if the convention puts one there. */
    uint8_t *(*move)(uint8_t *at, Type type, Register to, Register from);
    uint8_t *(*load)(uint8_t *at, Type type, Register to, Register base, int32_t offset);
    uint8_t *(*store)(uint8_t *at, Type type, Register from, Register base, int32_t offset);
    uint8_t *(*constant)(uint8_t *at, Type type, Register to, int64_t bits);
    uint8_t *(*extend_word)(uint8_t *at, Register reg); /* for Target.extends_words; else NULL */
    /* to = base + offset. Either may be the stack pointer. */
    uint8_t *(*address)(uint8_t *at, Register to, Register base, int32_t offset);
    uint8_t *(*symbol_address)(uint8_t *at, Register to, GlueHoles *holes);
    uint8_t *(*symbol_load)(uint8_t *at, Register to, GlueHoles *holes);

    uint8_t *(*jump)(uint8_t *at, GlueHoles *holes);
    uint8_t *(*far_jump)(uint8_t *at,
                         GlueHoles *holes); /* NULL if `jump` reaches as far as a call */
    uint8_t *(*call)(uint8_t *at, GlueHoles *holes);
    uint8_t *(*call_indirect)(uint8_t *at);
    /* Jumps through the table that starts at the returned address, a multiple of 8. Its entries
     * are 64-bit distances from its start. */
    uint8_t *(*table_jump)(uint8_t *at, Register index);
    uint8_t *(*trap)(uint8_t *at);
    uint8_t *(*pad)(uint8_t *at, unsigned size_bytes); /* with instructions that do nothing */

    uint8_t *(*prologue)(uint8_t *at, const Frame *frame);
    /* Leaves callee_register as it is, and is followed by `leave`. */
    uint8_t *(*epilogue)(uint8_t *at, const Frame *frame);
    /* Returns, or jumps to the address in callee_register. */
    uint8_t *(*leave)(uint8_t *at, bool is_tail_call);
    /* As the prologue leaves it. */
    void (*describe_frame)(const Frame *frame, FrameRules *rules);
    /* Lowers the stack pointer by a register's value, touching each page on the way. */
    uint8_t *(*lower_stack)(uint8_t *at, Register size);
    /* NULL where nothing on the stack needs more than 16 bytes of alignment. */
    uint8_t *(*align_stack)(uint8_t *at, uint32_t align_bytes);
    /* Saves the argument registers in varargs_bytes of the frame, which then start with a va_list.
     */
    uint8_t *(*save_varargs)(uint8_t *at, const Signature *signature, int32_t frame_offset);
    /* For ABI_X87 results; NULL where there are none. */
    uint8_t *(*push_x87)(uint8_t *at, Register from);
    uint8_t *(*pop_x87)(uint8_t *at, Register to);
    const ScalableGlue *scalable; /* NULL where there are no scalable vectors */
    const WideGlue *wide;         /* likewise */
};

static inline bool tj_is_vector_register(Register reg)
{
    return reg >= FIRST_VECTOR_REGISTER;
}

static inline Register tj_lowest_register(RegisterSet set)
{
    return (Register)__builtin_ctzll(set);
}

static inline Register tj_highest_register(RegisterSet set)
{
    return (Register)(63 - __builtin_clzll(set));
}

/* Gives an argument the next stack position that suits `align_bytes`. */
static inline void tj_place_on_stack(Signature *signature, AbiValue *value, uint32_t size_bytes,
                                     uint32_t align_bytes)
{
    value->reg = NO_REGISTER;
    value->offset = (signature->stack_bytes + align_bytes - 1) & ~(align_bytes - 1);
    signature->stack_bytes = value->offset + size_bytes;
    if (align_bytes > signature->stack_align_bytes)
        signature->stack_align_bytes = align_bytes;
}

#endif
