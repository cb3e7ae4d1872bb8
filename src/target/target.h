/* What differs between architectures. Shared code asks the descriptor, never which one it is. */
#ifndef TJ_TARGET_TARGET_H
#define TJ_TARGET_TARGET_H

#include "ir/ir.h"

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
} Signature;

typedef enum CKind { C_INTEGER, C_FLOAT, C_VECTOR, C_X87 } CKind;

typedef struct CLeaf {
    uint8_t offset, size_bytes;
    uint8_t kind; /* CKind */
} CLeaf;

/* A struct of C's, with its scalars and vectors in order unless it is larger than this. */
enum { MAX_LISTED_STRUCT_BYTES = 64, MAX_C_PIECES = 4 };
typedef struct CStruct {
    uint64_t size_bytes;
    uint32_t align_bytes, num_leaves;
    CLeaf *leaves;
} CStruct;

/* How a call passes one. Its pieces follow each other in its memory. */
typedef struct CPlan {
    enum { C_IN_PIECES, C_ON_STACK, C_BY_ADDRESS } way;
    uint32_t num_pieces;
    CLeaf pieces[MAX_C_PIECES];
} CPlan;

/* One way to put a number or an address into an instruction. */
typedef struct HoleKind {
    const char *name;
    /* `place` is the address that `at` will run from. Returns false, changing nothing, when the
     * value does not fit. Touches at most 8 bytes, and replaces whatever the field held. */
    bool (*patch)(uint8_t *at, int64_t value, uint64_t place);
    uint32_t elf_relocation;      /* for an address; 0 for a number */
    uint32_t elf_slot_relocation; /* the same through a slot of the global offset table, or 0 */
    uint8_t reach_log2;           /* of a branch: it reaches less than this far, either way */
} HoleKind;

/* Where a va_list keeps one class of register. While the int32 at `offset_at` is below its limit,
 * the next argument lies that far from the address at `area_at`. */
typedef struct VaListClass {
    uint8_t offset_at, area_at, offset_limit, register_bytes;
} VaListClass;

/* For an object file: a C function that returns the address of a thread-local, by the model that
 * suits any ELF file. The system's linker shortens it where it can. */
typedef struct ThreadAccessor {
    const void *code;
    uint32_t code_bytes;
    const char *helper; /* the C library's function that it calls, or NULL */
    struct AccessorRelocation {
        uint8_t at;
        bool is_of_helper; /* else of the variable */
        int8_t addend;
        uint32_t type; /* 0 ends the list */
    } relocations[5];
} ThreadAccessor;

enum { STUB_BYTES = 16 };

typedef struct Glue Glue;

typedef struct Target {
    const char *name;         /* "x86_64" or "aarch64" */
    const char *triple_names; /* how a triple for it may start, between spaces */
    uint16_t elf_machine;
    uint32_t elf_address_relocation;  /* a whole 64-bit address in data */
    uint32_t elf_stub_relocation;     /* for an external's stub; 0 if each hole's own will do */
    uint32_t elf_distance_relocation; /* a 32-bit distance in data */
    const HoleKind *hole_kinds;
    uint32_t num_hole_kinds;
    uint32_t va_list_bytes, va_list_stack_at;
    VaListClass va_list_general, va_list_vector;
    const Register *preserve_none_args;
    uint32_t num_preserve_none_args;
    /* From a frame pointer to where its caller's is kept, and to the return address. */
    int8_t outer_frame_at, return_address_at;
    bool returns_result_address;
    /* Every vector of up to 64 bits is passed in the low half of a vector register, even one of a
     * single integer. Integer elements are widened to fill it. */
    bool has_half_vectors;
    bool (*results_fit)(const AbiValue *results, uint32_t count);
    void (*place)(Signature *signature);
    CPlan (*plan_struct)(const CStruct *layout, bool is_result);
    /* Writes STUB_BYTES that jump to `destination`, however far. */
    void (*write_stub)(uint8_t *at, uint64_t destination);
    ThreadAccessor thread_accessor;
    const Glue *glue; /* registers, frames and moves, for the stitcher */
} Target;

extern const Target tj_target_x86_64, tj_target_aarch64;

#endif
