/* MLIR's types: what each is, how LLVM lays it out in memory, and its machine parts.
 * Types are interned, so two are equal exactly when their addresses are. */
#ifndef TJ_MLIR_TYPE_H
#define TJ_MLIR_TYPE_H

#include "ir/ir.h"

#include "mlir/words.h"

typedef struct Lowerer Lowerer;
typedef const struct SourceType *TypeRef;

#define DYNAMIC INT64_MIN /* `?` as a size, stride or offset */

enum {
    MAX_PARTS = 64,            /* a struct or array with more is boxed */
    MAX_SCALABLE_PARTS = 1024, /* the same for one that is scalable */
    MAX_RANK = 64,
    MAX_INTEGER_BITS = 4096, /* wider integers are not native */
};

typedef enum TypeKind {
    TYPE_NONE, /* `none` and `!llvm.void` */
    TYPE_INTEGER,
    TYPE_INDEX,
    TYPE_FLOAT,
    TYPE_POINTER,
    TYPE_FUNCTION, /* also `!llvm.func`, whose void result is no result; a value is an address */
    TYPE_COMPLEX,  /* like a struct of two members */
    TYPE_STRUCT,
    TYPE_ARRAY,
    TYPE_TUPLE,
    TYPE_VECTOR,
    TYPE_MEMREF,          /* parts: allocated, aligned, offset, sizes, strides */
    TYPE_UNRANKED,        /* parts: rank, address of a descriptor */
    TYPE_TENSOR,          /* parts: as a memref with no layout; an encoding is in `name` */
    TYPE_UNRANKED_TENSOR, /* parts: buffer, rank, address of a descriptor */
    TYPE_FOREIGN,         /* known only by its spelling, in `name` */
} TypeKind;

typedef enum Signedness { SIGNLESS, SIGNED, UNSIGNED } Signedness;

/* FLOAT_OTHER is one of the small formats such as f8E5M2, which travel as integers; see `name`. */
typedef enum FloatFormat {
    FLOAT_F16,
    FLOAT_BF16,
    FLOAT_F32,
    FLOAT_F64,
    FLOAT_F80,
    FLOAT_F128,
    FLOAT_OTHER
} FloatFormat;

/* SourceType.ordinariness. An ordinary type is native and no vector, so that an op's own lowering
 * takes it. */
enum { ORDINARY = 1, ORDINARY_IN_LLVM };

enum {
    PART_HALF_VECTOR = 64, /* see Target.has_half_vectors */
    PART_HALF = 128,       /* an f16 or bf16, which calls pass in a float register */
};

/* One machine value of a type. An integer has the next native width, or above 64 bits I64 parts,
 * lowest first; the bits above its own width are unspecified. */
typedef struct Part {
    uint8_t type;  /* Type */
    uint8_t abi;   /* ABI_WIDE_LOW, ABI_X87 or a PART_ flag */
    bool is_fixed; /* a memref's static size, stride or offset: always the constant `fixed` */
    int64_t fixed;
} Part;

typedef struct Member {
    TypeRef type;
    uint64_t offset_bytes;
    uint32_t first_part; /* unless the whole is boxed */
} Member;

/* A memref's layout, as an affine map whose inputs are its indices and then symbols. */
typedef struct LayoutMap {
    const char *spelling;
    const int64_t *program; /* see lower/affine.h */
    uint32_t length, num_symbols, num_results;
} LayoutMap;

typedef struct SourceType {
    uint8_t kind;       /* TypeKind */
    uint8_t machine;    /* the Type of its only part; TY_VOID if it has none or several */
    uint8_t signedness; /* Signedness */
    uint8_t format;     /* FloatFormat */
    bool is_native;     /* values of it have parts; ops on any other go to tj_read_foreign */
    uint8_t ordinariness;
    bool is_llvm_compatible; /* the llvm dialect's ops take it */
    /* Its one part is the address of frame memory that holds it. It does not change while the value
     * lives. */
    bool is_boxed;
    /* A scalable vector, or an aggregate with one. Its sizes and offsets are for a vscale of 1. */
    bool is_scalable;
    bool passes_scalable; /* a function with such a parameter or result */
    /* A vector whose elements are wider in a call, a type that Target.passes_in_words concerns, or
     * a function that passes either. */
    bool is_widened_in_calls;
    bool passes_tensors; /* a function with such a parameter or result */
    bool is_packed, is_variadic;
    bool is_llvm;    /* spelled `!llvm.func` or `!llvm.void` */
    bool is_opaque;  /* a named struct whose body is not known */
    bool has_layout; /* a memref that is not plain row-major; `strides` holds either way */
    bool is_mapped;  /* but not for this one, whose layout is not strided; see lower/layout.h */
    uint32_t bits;   /* of an integer, index, float or pointer */
    uint32_t num_parts;
    const Part *parts;
    uint64_t size_bytes; /* LLVM's allocation size: from one array element to the next */
    uint32_t align_bytes;

    TypeRef element; /* of a complex, array, vector, memref or tensor */
    uint64_t count;  /* elements of an array or vector */

    const Member *members; /* of a struct, complex or tuple; a function's inputs, then results */
    uint32_t num_members, num_inputs;

    uint32_t rank;
    const int64_t *shape, *strides;
    int64_t offset;
    const LayoutMap *map;  /* of a memref that is mapped, or whose strided map has symbols */
    uint64_t scalable;     /* bit k: dimension k of a vector is scalable */
    uint32_t memory_space; /* of a memref or pointer; other attributes count as 0, see `name` */

    const char *name; /* NUL-terminated, or NULL: a struct's name, a foreign type's spelling */
    const struct Quantization *quantization; /* of a `!quant.uniform`; see mlir/held_types.h */
    uint32_t hash, id;
    uint32_t nesting;   /* how deep its members and elements go */
    uint32_t signature; /* of a function with plain parameters: its SignatureId, once needed */
} SourceType;

/* Constructors return NULL after an error. Lowerer has the commonest types ready. */
TypeRef tj_type_integer(Lowerer *l, uint32_t bits, Signedness signedness);
TypeRef tj_type_float(Lowerer *l, FloatFormat format);
TypeRef tj_type_complex(Lowerer *l, TypeRef element);
TypeRef tj_type_array(Lowerer *l, TypeRef element, uint64_t count);
TypeRef tj_type_struct(Lowerer *l, const TypeRef *members, uint32_t count, bool is_packed);
TypeRef tj_type_vector(Lowerer *l, TypeRef element, uint32_t rank, const int64_t *shape);
TypeRef tj_type_scalable_vector(Lowerer *l, TypeRef element, uint32_t rank, const int64_t *shape,
                                uint64_t scalable);
/* `strides` is NULL for the plain layout. */
TypeRef tj_type_memref(Lowerer *l, TypeRef element, uint32_t rank, const int64_t *shape,
                       const int64_t *strides, int64_t offset, uint32_t memory_space);
TypeRef tj_type_tensor(Lowerer *l, TypeRef element, uint32_t rank, const int64_t *shape);
/* A vector or tensor of the same shape as `like` if that is one; else `element`. */
TypeRef tj_type_like(Lowerer *l, TypeRef like, TypeRef element);

bool tj_same_map(const LayoutMap *a, const LayoutMap *b); /* either may be NULL */

/* Writes it as MLIR does, cut to fit and NUL-terminated. Returns the whole length. */
size_t tj_type_print(TypeRef type, char *buffer, size_t size_bytes);
bool tj_append_type(Arena *arena, Chars *chars, TypeRef type);

static inline bool tj_is_integer(TypeRef type) /* or index */
{
    return type->kind == TYPE_INTEGER || type->kind == TYPE_INDEX;
}

static inline bool tj_is_tensor(TypeRef type)
{
    return type->kind == TYPE_TENSOR || type->kind == TYPE_UNRANKED_TENSOR;
}

static inline uint32_t tj_num_results(TypeRef function)
{
    return function->num_members - function->num_inputs;
}

static inline TypeRef tj_function_result(TypeRef function, uint32_t index)
{
    return function->members[function->num_inputs + index].type;
}

#endif
