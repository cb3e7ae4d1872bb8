/* The reader's state, and the form in which an op passes from its syntax to its lowering.
 *
 *     custom text ── OpDef.parse ──┐
 *                                  ├─► Operation ── OpDef.lower ──► IR
 *     generic text ── the core ────┘
 *
 * A parser builds no IR and a lowering reads no syntax. Functions that return bool return false,
 * and those that return a pointer NULL, once an error is recorded or the op is declined. Those that
 * return a Val always return one of the right type, so a lowering need not check each step. */
#ifndef TJ_READ_READER_H
#define TJ_READ_READER_H

#include "ir/build.h"
#include "read/read.h"

/* An MLIR value. Read its machine values with tj_parts(), or `one` if the type has one part. */
typedef struct Val {
    TypeRef type; /* NULL for an operand defined further on, until tj_resolve gives it one */
    union {
        Value one;
        const Value *many; /* never changed once the value is made; lasts for the function */
        void *data;        /* under RegionCall.lower: whatever that keeps */
    };
} Val;

static inline const Value *tj_parts(const Val *value)
{
    return value->type->num_parts == 1 ? &value->one : value->many;
}

static inline Val tj_val(TypeRef type, Value one)
{
    return (Val){.type = type, .one = one};
}

/* An attribute is its own text, with an alias at its start resolved; attr.h decodes it on demand.
 * NULL is an absent one. */
typedef const char *Attr;

typedef struct NamedAttr {
    const char *name;
    size_t length;
    Attr value;
} NamedAttr;

/* A `%name` that the op's own syntax declares for its region. */
typedef struct RegionArg {
    const char *name; /* at the `%` */
    TypeRef type;     /* may be NULL: it is then whatever the lowering passes */
    uint32_t id;      /* the name's NameId, or 0 if it has not been looked up */
} RegionArg;

typedef struct Region {
    const char *text;             /* at its `{` */
    uint32_t first_arg, num_args; /* in Operation.region_args */
    Value first_value;            /* the first that its op may make; 0 if that is not known */
} Region;

typedef struct OpSuccessor {
    uint32_t label;
    uint32_t first_operand, num_operands; /* set by custom syntax only */
} OpSuccessor;

enum {
    PASS_SIGN_EXTEND = 1,
    PASS_ZERO_EXTEND = 2,
    PASS_BY_VALUE = 4,
    PASS_RESULT_ADDRESS = 8,
    PASS_NO_ALIAS = 16,   /* only for the passes: it is no part of a signature */
    PASS_BARE = 32,       /* a memref as one pointer */
    PASS_IN_PIECES = 64,  /* a struct of C's, in the registers that its target gives it */
    PASS_IN_MEMORY = 128, /* a struct of C's, by its address */
    PASS_VARIADIC = 256,  /* on a parameter of a `func.func` that may be given more */
    PASS_NEST = 512,      /* a static chain, which is passed as any other argument */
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
    BlockId unwind;        /* for tj_build_invoke; 0 for a plain call */
    SignatureId signature; /* set by the call */
} Manner;

typedef struct OpDef OpDef;

/* Its arrays serve one op after another, and stay put while the op's regions are read. */
typedef struct Operation {
    const OpDef *def;  /* NULL for a foreign op */
    const char *start; /* of its name, which is quoted in the generic form */
    bool is_generic;
    uint32_t num_named_results; /* how many values the text before `=` asks for */
    TJ_ARRAY(Val) operands;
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
    TJ_ARRAY(Passing) passing; /* of a function or call: each parameter's, then each result's */
    TJ_ARRAY(Val) results;     /* from the lowering; the core checks and names them */
    struct Operation *next_spare;
} Operation;

/* OpDef.traits */
enum {
    OP_ENDS_BLOCK = 1,  /* a terminator or a yield */
    OP_IN_MODULE = 2,   /* belongs in a module; every other op belongs in a function */
    OP_ELEMENTWISE = 4, /* with a vector operand or result it goes to tj_lower_elementwise */
    OP_ANY_TYPE = 8,    /* is lowered even if an operand or result type is not native */
    OP_HAS_REGIONS = 16,
    OP_HAS_SUCCESSORS = 32,
    OP_HAS_RULES = 64, /* in verify/, which apply to ordinary types too */
};

enum { VARIADIC = -1 };

/* A row of a dialect's table. A table ends with `{0}` and is listed in dialect.h. */
struct OpDef {
    const char *name; /* whole, as "arith.addi" */
    /* Reads the custom syntax after the name, and resolves every operand. NULL: generic only. */
    bool (*parse)(Reader *r, Operation *op);
    /* Checks what the op requires of its types, builds IR and calls tj_result for each result. */
    bool (*lower)(Reader *r, Operation *op);
    int8_t num_operands; /* the core checks it, unless VARIADIC */
    uint8_t traits;
    uint16_t code; /* for a `parse` or `lower` that serves several rows */
};

typedef struct RegionCall RegionCall;

struct Reader {
    const char *at;   /* the next token: white space and comments are always skipped already */
    const char *text; /* followed by TEXT_PADDING zero bytes */
    const char *end;
    size_t unverified_bytes; /* of the text: all, or none if it needs no checks; see verify/ */
    Operation *op;           /* the innermost being read */
    RegionCall *region;      /* the innermost being read; NULL directly in a module */
    Module *module;
    Diag *diag;
    Arena *scratch; /* lasts for the whole read */
    Arena local;    /* reset after each op of a module, such as a function */
    const ReadOptions *options;
    ReadResult *result;
    bool is_declined;
    bool has_older_syntax;
    Attr renumbered_kind;  /* a kind of reduction whose number meant another before MLIR 22 */
    bool has_outer_module; /* the file began with a `module`, which is taken to be all of it */
    TypeRef none, i1, i8, i16, i32, i64, index, f32, f64, ptr;

    /* The function being defined. */
    TypeRef function_type; /* NULL outside one */
    SymbolId function;
    /* Stack allocations so far that no scope has released: memrefs', and those of `llvm.alloca`. */
    uint32_t num_scoped_allocas, num_lasting_allocas;
    void *llvm, *vectors, *foreign; /* each for its dialects' own state; NULL at first */
    struct TypeTable *types;
    struct Aliases *aliases;
    struct Names *names;
    struct NameMap *resources;
    struct Symbols *symbols;
    KnownOps *known_ops;
    Operation *spare_ops; /* a list; each has served an op that has ended */
    struct Scalars *scalars;
    struct Calls *calls;
    struct Verifier *verifier;
    uint32_t depth; /* of regions, types and attributes together */
    Builder builder;
};

/* A level of regions takes about 600 bytes of stack. */
enum { MAX_DEPTH = 1024 };

/* Errors in the program: at a place in its text, or at the current op, whose name is prefixed. */
__attribute__((format(printf, 3, 4), cold)) bool tj_error_at(Reader *r, const char *at,
                                                             const char *format, ...);
__attribute__((format(printf, 2, 3), cold)) bool tj_op_error(Reader *r, const char *format, ...);
/* "expected WHAT, found ..." at the cursor. */
__attribute__((cold)) bool tj_expected(Reader *r, const char *what);
/* The type's spelling, for a message. Never NULL. */
const char *tj_type_text(Reader *r, TypeRef type);

/* Gives the current op to tj_read_foreign, from its start. Call it before building any IR, and
 * return its result, which is false. */
bool tj_decline(Reader *r);
/* Fails with ReadResult.needs_rewrite set. `why` is a noun phrase, such as "tensor values". */
__attribute__((cold)) bool tj_needs_rewrite(Reader *r, const char *at, const char *why);

/* Guards recursion: false past MAX_DEPTH. Pair a true result with `r->depth--`. */
bool tj_descend(Reader *r);

static inline uint32_t tj_source(const Reader *r, const char *at)
{
    uintptr_t offset = (uintptr_t)at - (uintptr_t)r->text;
    return offset <= (uintptr_t)(r->end - r->text) ? (uint32_t)offset : r->builder.source;
}

static inline bool tj_result(Reader *r, Operation *op, Val value)
{
    return TJ_PUSH(r->scratch, op->results, value);
}

/* The first declared result type, or `none`. */
static inline TypeRef tj_result_type(const Reader *r, const Operation *op)
{
    return op->result_types.count ? op->result_types.at[0] : r->none;
}

typedef struct Vals {
    const Val *at;
    uint32_t count;
} Vals;

/* Group `index` of the operands, from tj_end_segment or `operandSegmentSizes`; else empty. */
static inline Vals tj_segment(const Operation *op, uint32_t index)
{
    if (index >= op->segments.count)
        return (Vals){op->operands.at, 0};
    uint32_t first = index ? op->segments.at[index - 1] : 0;
    return (Vals){op->operands.at + first, op->segments.at[index] - first};
}

/* The operands from `first` on. */
static inline Vals tj_operands_from(const Operation *op, uint32_t first)
{
    if (first >= op->operands.count)
        return (Vals){op->operands.at, 0};
    return (Vals){op->operands.at + first, op->operands.count - first};
}

#endif
