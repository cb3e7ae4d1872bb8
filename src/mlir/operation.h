/* The form in which an op passes from its source to its lowering.
 *
 *     custom text ── OpDef.parse ──┐
 *     generic text ────────────────┼─► Operation ── OpDef.lower ──► IR
 *     bytecode, the builder ───────┘
 *
 * A parser builds no IR and a lowering reads no syntax. Functions that return bool return false,
 * and those that return a pointer NULL, once an error is recorded or the op is declined. Those that
 * return a TypedValue always return one of the right type, so a lowering need not check each step.
 */
#ifndef TJ_MLIR_OPERATION_H
#define TJ_MLIR_OPERATION_H

#include "ir/build.h"
#include "mlir/attr.h"

typedef struct Parser Parser;
typedef struct Operation Operation;
typedef struct RegionCall RegionCall;

/* An MLIR value. Read its machine values with tj_parts(), or `one` if the type has one part. */
typedef struct TypedValue {
    TypeRef type; /* NULL for an operand defined further on, until tj_resolve gives it one */
    union {
        Value one;
        const Value *many; /* never changed once the value is made; lasts for the function */
        void *data;        /* under RegionCall.lower: whatever that keeps */
    };
} TypedValue;

static inline const Value *tj_parts(const TypedValue *value)
{
    return value->type->num_parts == 1 ? &value->one : value->many;
}

static inline TypedValue tj_typed(TypeRef type, Value one)
{
    return (TypedValue){.type = type, .one = one};
}

/* A `%name` that the op's own syntax declares for its region. */
typedef struct RegionArg {
    const char *name; /* at the `%` */
    TypeRef type;     /* may be NULL: it is then whatever the lowering passes */
    uint32_t id;      /* the name's NameId, or 0 if it has not been looked up */
} RegionArg;

typedef struct Region Region;
/* Lowers the region's ops, once more. With no `call` it is a module's, and has no values. */
typedef bool RegionReader(Lowerer *l, const Operation *op, const Region *region, RegionCall *call);

struct Region {
    RegionReader *read;
    void *source;                 /* for `read` */
    const void *at;               /* in that source */
    uint32_t first_arg, num_args; /* in Operation.region_args */
    Value first_value;            /* the first that its op may make; 0 if that is not known */
    bool is_empty;                /* it has no block */
};

typedef struct OpSuccessor {
    uint32_t label;
    uint32_t first_operand, num_operands; /* set by custom syntax only */
} OpSuccessor;

enum {
    PASS_SIGN_EXTEND = 1,
    PASS_ZERO_EXTEND = 2,
    PASS_BY_VALUE = 4,
    PASS_RESULT_ADDRESS = 8,
    PASS_NO_ALIAS = 16,    /* only for the passes */
    PASS_BARE = 32,        /* a memref as one pointer */
    PASS_IN_PIECES = 64,   /* a struct of C's, in the registers that its target gives it */
    PASS_IN_MEMORY = 128,  /* a struct of C's, by its address */
    PASS_VARIADIC = 256,   /* on a parameter of a `func.func` that may be given more */
    PASS_NEST = 512,       /* a static chain, which is passed as any other argument */
    PASS_READ_ONLY = 1024, /* a tensor that a declared function does not write to */
    PASS_WRITABLE = 2048,  /* a tensor that a host lets its function write to */
    PASS_UNNAMED = 4096,   /* as ABI_UNNAMED */
    PASS_NOT_IN_SIGNATURE = PASS_NO_ALIAS | PASS_READ_ONLY | PASS_WRITABLE,
};

/* What a parameter's attributes say about how it is passed. All zero is plain. */
typedef struct Passing {
    uint32_t size_bytes; /* of a `byval` copy */
    uint16_t flags;
    uint16_t align_log2; /* of a `byval` copy, or from `alignstack` */
} Passing;

typedef enum TailKind { TAIL_NEVER, TAIL_IF_ABLE, TAIL_ALWAYS } TailKind;

/* How a call is made, apart from its arguments. */
typedef struct Manner {
    uint8_t effects;
    uint8_t convention;    /* Convention */
    uint8_t tail;          /* TailKind */
    bool passes_copies;    /* set by a tail call: see Target.passes_in_words */
    BlockId unwind;        /* for tj_ir_invoke; 0 for a plain call */
    SignatureId signature; /* set by the call */
} Manner;

typedef struct OpDef OpDef;

/* Its arrays serve one op after another, and stay put while the op's regions are read. */
struct Operation {
    const OpDef *def;           /* NULL for a foreign op */
    const char *start;          /* of its name, which is quoted in generic text */
    bool is_generic;            /* it has no custom syntax, so all is in its attributes */
    uint32_t num_named_results; /* how many values the text before `=` asks for */
    TJ_ARRAY(TypedValue) operands;
    TJ_ARRAY(uint32_t) segments; /* where each group of operands ends; see tj_segment */
    /* As the text gives them. Custom syntax that infers them may leave this empty. */
    TJ_ARRAY(TypeRef) result_types;
    TJ_ARRAY(NamedAttr) attrs; /* properties too, under their generic names */
    TJ_ARRAY(OpSuccessor) successors;
    TJ_ARRAY(Region) regions;
    TJ_ARRAY(RegionArg) region_args;
    /* What custom syntax has decoded already, for its own lowering. Cleared for each op. */
    TypeRef type;
    TJ_ARRAY(int64_t) numbers;
    TJ_ARRAY(Passing) passing;    /* of a function or call: each parameter's, then each result's */
    TJ_ARRAY(TypedValue) results; /* from the lowering; the core checks and names them */
    Operation *next_spare;
};

/* OpDef.traits */
enum {
    TRAIT_ENDS_BLOCK = 1,  /* a terminator or a yield */
    TRAIT_IN_MODULE = 2,   /* belongs in a module; every other op belongs in a function */
    TRAIT_ELEMENTWISE = 4, /* with a vector operand or result it goes to tj_lower_elementwise */
    TRAIT_ANY_TYPE = 8,    /* is lowered even if an operand or result type is not native */
    TRAIT_REGIONS = 16,
    TRAIT_SUCCESSORS = 32,
    TRAIT_RULES = 64, /* its dialect's rules apply to ordinary types too */
    TRAIT_LLVM = 128, /* of that dialect */
    TRAIT_NO_FAST_MATH =
        1 << 11,           /* takes no such flags, though its syntax is that of one that does */
    TRAIT_OLDER = 1 << 12, /* as an earlier MLIR had it, so today's schema does not apply */
    TRAIT_TAKES_VECTORS = 1 << 13, /* element-wise, and its lowering takes vectors of one shape */
    TRAIT_BUFFERS = 1 << 14,       /* may call tj_new_buffer though none of its types is a tensor */
};

/* Also among the traits: ops that mean the same in several dialects, and share a lowering. */
typedef enum Family {
    FAMILY_INT = 1 << 8,   /* OpDef.code is an IntOp */
    FAMILY_FLOAT = 2 << 8, /* a FloatOp */
    FAMILY_CAST = 3 << 8,  /* a CastOp */
    FAMILY_INT_COMPARE = 4 << 8,
    FAMILY_FLOAT_COMPARE = 5 << 8,
    FAMILY_SELECT = 6 << 8,
    FAMILY_MULTIPLY_ADD = 7 << 8,
    FAMILY_MASK = 7 << 8
} Family;

enum { VARIADIC = -1 };

/* A row of a dialect's table. A table ends with `{0}` and is listed in dialect.h. */
struct OpDef {
    const char *name; /* whole, as "arith.addi" */
    /* Reads the custom syntax after the name, and resolves every operand. NULL: generic only. */
    bool (*parse)(Parser *p, Operation *op);
    /* Checks what the op requires of its types, builds IR and calls tj_result for each result. */
    bool (*lower)(Lowerer *l, Operation *op);
    int8_t num_operands; /* the core checks it, unless VARIADIC */
    uint16_t traits;
    uint16_t code; /* for a `parse` or `lower` that serves several rows */
};

static inline Family tj_family(const OpDef *def)
{
    return def->traits & FAMILY_MASK;
}

static inline bool tj_is_llvm_op(const OpDef *def)
{
    return def->traits & TRAIT_LLVM;
}

static inline Attr tj_find_attr(const Operation *op, const char *name)
{
    for (uint32_t i = 0; i < op->attrs.count; i++)
        if (tj_text_is((Text){op->attrs.at[i].name, op->attrs.at[i].length}, name))
            return op->attrs.at[i].value;
    return NULL;
}

/* True for `{}` and for a region that the op does not have. */
static inline bool tj_region_is_empty(const Operation *op, uint32_t index)
{
    return index >= op->regions.count || op->regions.at[index].is_empty;
}

static inline void tj_clear_operation(Operation *op)
{
    op->operands.count = op->segments.count = op->result_types.count = op->attrs.count = 0;
    op->successors.count = op->regions.count = op->region_args.count = 0;
    op->numbers.count = op->passing.count = op->results.count = 0;
    op->type = NULL;
}

typedef struct TypedValues {
    const TypedValue *at;
    uint32_t count;
} TypedValues;

/* Group `index` of the operands, from tj_end_segment or `operandSegmentSizes`; else empty. */
static inline TypedValues tj_segment(const Operation *op, uint32_t index)
{
    if (index >= op->segments.count)
        return (TypedValues){op->operands.at, 0};
    uint32_t first = index ? op->segments.at[index - 1] : 0;
    return (TypedValues){op->operands.at + first, op->segments.at[index] - first};
}

/* The operands from `first` on. */
static inline TypedValues tj_operands_from(const Operation *op, uint32_t first)
{
    if (first >= op->operands.count)
        return (TypedValues){op->operands.at, 0};
    return (TypedValues){op->operands.at + first, op->operands.count - first};
}

#endif
