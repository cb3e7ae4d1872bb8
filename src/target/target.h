/* What differs between architectures. Shared code asks the descriptor, never which one it is. */
#ifndef TJ_TARGET_TARGET_H
#define TJ_TARGET_TARGET_H

#include "ir/signature.h"
#include "target/cpu.h"
#include "target/linking.h"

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
    bool has_pointer;
    bool is_unnamed;                      /* as ABI_UNNAMED */
    uint32_t floats_before, words_before; /* machine values among the earlier arguments */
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
 * the next argument lies that far from the address at `area_at`. All zero if a va_list has only the
 * address of the next argument. */
typedef struct VaListClass {
    uint8_t offset_at, area_at, offset_limit, register_bytes;
} VaListClass;

enum { OF_VARIABLE, OF_HELPER, OF_ACCESSOR };

/* For an object file: a C function that returns the address of a thread-local, by the model that
 * suits any ELF file. The system's linker shortens it where it can. */
typedef struct ThreadAccessor {
    const void *code;
    uint32_t code_bytes;
    const char *helper; /* the C library's function that it calls, or NULL */
    struct AccessorRelocation {
        uint8_t at;
        uint8_t symbol; /* OF_VARIABLE... */
        int8_t addend;
        uint32_t type; /* 0 ends the list */
    } relocations[5];
} ThreadAccessor;

enum { STUB_BYTES = 16 }; /* in a file; and the alignment of those in memory */

typedef struct Glue Glue;

typedef struct Target {
    const char *name;         /* its folder's, and what QEMU and a GNU triple call it */
    const char *title;        /* as prose spells it */
    const char *aliases;      /* the other names that the command takes, between spaces */
    const char *triple_names; /* how a triple for it may start, between spaces */
    const CpuFamily *cpus;
    const Linking *linking;
    uint16_t elf_machine;
    uint32_t elf_flags;
    uint8_t elf_mode_mark;            /* in st_other, of a function that has a Symbol.mode */
    uint32_t elf_address_relocation;  /* a whole 64-bit address in data */
    uint32_t elf_stub_relocation;     /* for an external's stub; 0 if each hole's own will do */
    uint32_t elf_distance_relocation; /* a 32-bit distance in data */
    const HoleKind *hole_kinds;
    uint32_t num_hole_kinds;
    /* By bit, the kinds that hold the low bits of a distance from an earlier instruction. Such a
     * hole is listed after that instruction's, and its addend makes up for the gap between them.
     * In ELF its symbol is a label on that instruction. */
    uint32_t completing_kinds;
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
    /* In a register an I32 always has its sign in the upper half, and calls widen narrower integers
     * to that. The machine's compares read all 64 bits. */
    bool extends_words;
    /* Nothing is copied among the stack arguments, and a vector is passed as a struct of integers:
     * whatever is larger than two words goes by the address of a copy. */
    bool passes_in_words;
    uint32_t half_padding; /* the bits above an f16 or bf16 that is passed as an F32 */
    bool (*results_fit)(const AbiValue *results, uint32_t count);
    void (*place)(Signature *signature);
    CPlan (*plan_struct)(const CStruct *layout, bool is_result);
    uint8_t stub_bytes;
    /* Writes stub_bytes that jump to `destination`, however far. */
    void (*write_stub)(uint8_t *at, uint64_t destination);
    ThreadAccessor thread_accessor;
    const Glue *glue; /* registers, frames and moves, for the stitcher */
} Target;

static inline bool tj_kind_completes(const Target *target, const HoleKind *kind)
{
    return kind && target->completing_kinds >> (kind - target->hole_kinds) & 1;
}

/* NULL if no kind of hole has that relocation. */
const HoleKind *tj_kind_of_relocation(const Target *target, uint32_t relocation);

struct Module;

/* A Platform's `place`, for the module's target. */
bool tj_place_signature(struct Module *module, Signature *signature);

#endif
