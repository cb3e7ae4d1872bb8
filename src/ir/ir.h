/* The IR of one function: SSA over machine types, in blocks with arguments.
 *
 * A value is the index of the op that makes it. MLIR values with several parts (i128, structs,
 * memrefs, long vectors) are split before they get here. Only ops that a pass or a fused form
 * must understand have an opcode; every other op is OP_TEMPLATE. */
#ifndef TJ_IR_IR_H
#define TJ_IR_IR_H

#include "template/type.h"

typedef uint32_t Value;   /* index into Function.ops; 0 is none */
typedef uint32_t BlockId; /* index into Function.blocks; 0 is none */
typedef uint32_t ListId;  /* index into Function.lists; 0 is the empty list */

enum { ENTRY_BLOCK = 1 };

/* In the order of arith.cmpi. */
typedef enum IntPredicate {
    ICMP_EQ,
    ICMP_NE,
    ICMP_SLT,
    ICMP_SLE,
    ICMP_SGT,
    ICMP_SGE,
    ICMP_ULT,
    ICMP_ULE,
    ICMP_UGT,
    ICMP_UGE,
    NUM_ICMP
} IntPredicate;

/* In the order of arith.cmpf. The builder folds the first and the last away. */
typedef enum FloatPredicate {
    FCMP_FALSE,
    FCMP_OEQ,
    FCMP_OGT,
    FCMP_OGE,
    FCMP_OLT,
    FCMP_OLE,
    FCMP_ONE,
    FCMP_ORD,
    FCMP_UEQ,
    FCMP_UGT,
    FCMP_UGE,
    FCMP_ULT,
    FCMP_ULE,
    FCMP_UNE,
    FCMP_UNO,
    FCMP_TRUE,
    NUM_FCMP
} FloatPredicate;

/* What holds for every op of an opcode. */
enum {
    IS_FLOATING = 1, /* belongs to no block, wherever it lies, and is usable everywhere */
    IS_COMMUTATIVE = 2,
    HAS_LIST = 4, /* `b` is a list of further operands */
    IS_TERMINATOR = 8,
    IS_CALL = 16, /* of `a`, with the arguments `b` and the SignatureId `c` */
};

/* What one op may do, in Op.effects. An op with none can be moved, merged or dropped. */
enum {
    EFFECT_READS = 1,
    EFFECT_WRITES = 2,
    EFFECT_TRAPS = 4,          /* may be dropped when unused, but not run on more paths */
    EFFECT_ORDERED = 8,        /* volatile, atomic or control: never moved, merged or dropped */
    EFFECT_RETURNS_TWICE = 16, /* a call of setjmp or its like */
    EFFECT_ANY = EFFECT_READS | EFFECT_WRITES | EFFECT_TRAPS | EFFECT_ORDERED,
    EFFECT_KEPT = EFFECT_WRITES | EFFECT_ORDERED,
};

/* Op.aux of OP_BRANCH. */
enum { BRANCH_UNKNOWN, BRANCH_LIKELY, BRANCH_UNLIKELY };

/* Op.aux of float arithmetic: what its fast-math flags permit. */
enum { FLOAT_REASSOCIATE = 1, FLOAT_CONTRACT = 2 };

/* Op.aux of OP_ADD, OP_SUB, OP_MUL and OP_SHL: a result that wraps is poison. */
enum { WRAP_NO_SIGNED = 1, WRAP_NO_UNSIGNED = 2 };

/* Op.aux of OP_LOAD and OP_STORE: the program moves a pointer, and not an integer or bytes. */
enum { ACCESS_POINTER = 1 };

/* Op.aux of OP_RECEIVE: `b` is a PadId, and the results are the exception and its selector. */
enum { RECEIVE_EXCEPTION = 1 };

/* X(opcode, name, how many of a, b, c are values, traits, effects).
 * Integer ops take I8 to I64. Only AND, OR, XOR, SELECT, ICMP eq and ne, and the casts take I1.
 *
 * FREEZE gives one definite value, and hides how its operand was made: from something undefined,
 * with a flag that it broke, or by sums that leave the object where they began.
 *
 * INVOKE is a call that returns along edge 0 and throws along edge 1. Each edge is the only one to
 * its block, which starts with a RECEIVE. */
// clang-format off
#define TJ_OPCODES(X)                                                                              \
    X(NOP,           "nop",           0, IS_FLOATING, 0)                                           \
    X(CONST,         "const",         0, IS_FLOATING, 0) /* b, c: see tj_const_bits */             \
    X(UNDEF,         "undef",         0, IS_FLOATING, 0)                                           \
    X(SYMBOL,        "symbol",        0, IS_FLOATING, 0) /* address of symbol b, plus int32 c */   \
    X(SLOT,          "slot",          0, IS_FLOATING, 0) /* address of slot b, plus int32 c */     \
    X(VECTOR,        "vector",        0, IS_FLOATING, 0) /* the constant at symbol b, plus c */    \
    X(ALIAS,         "alias",         0, IS_FLOATING, 0) /* stands for a; gone once built */       \
    X(PARAM,         "param",         0, 0, 0)           /* a block starts with its own */         \
    X(RESULT,        "result",        1, 0, 0)           /* a further result: they follow a */     \
    X(ADD,           "add",           2, IS_COMMUTATIVE, 0)                                        \
    X(SUB,           "sub",           2, 0, 0)                                                     \
    X(MUL,           "mul",           2, IS_COMMUTATIVE, 0)                                        \
    X(SMULH,         "smulh",         2, IS_COMMUTATIVE, 0) /* high half of the product */         \
    X(UMULH,         "umulh",         2, IS_COMMUTATIVE, 0)                                        \
    X(SDIV,          "sdiv",          2, 0, EFFECT_TRAPS)                                          \
    X(UDIV,          "udiv",          2, 0, EFFECT_TRAPS)                                          \
    X(SREM,          "srem",          2, 0, EFFECT_TRAPS)                                          \
    X(UREM,          "urem",          2, 0, EFFECT_TRAPS)                                          \
    X(AND,           "and",           2, IS_COMMUTATIVE, 0)                                        \
    X(OR,            "or",            2, IS_COMMUTATIVE, 0)                                        \
    X(XOR,           "xor",           2, IS_COMMUTATIVE, 0)                                        \
    X(SHL,           "shl",           2, 0, 0)                                                     \
    X(LSHR,          "lshr",          2, 0, 0)                                                     \
    X(ASHR,          "ashr",          2, 0, 0)                                                     \
    X(ROTR,          "rotr",          2, 0, 0)           /* I32 or I64, by b modulo the width */   \
    X(FADD,          "fadd",          2, IS_COMMUTATIVE, 0)                                        \
    X(FSUB,          "fsub",          2, 0, 0)                                                     \
    X(FMUL,          "fmul",          2, IS_COMMUTATIVE, 0)                                        \
    X(FDIV,          "fdiv",          2, 0, 0)                                                     \
    X(FNEG,          "fneg",          1, 0, 0)                                                     \
    X(ICMP,          "icmp",          2, 0, 0)           /* aux: IntPredicate */                   \
    X(FCMP,          "fcmp",          2, 0, 0)           /* aux: FloatPredicate */                 \
    X(SELECT,        "select",        3, 0, 0)           /* a ? b : c, of any type */              \
    X(TRUNC,         "trunc",         1, 0, 0)                                                     \
    X(SEXT,          "sext",          1, 0, 0)                                                     \
    X(ZEXT,          "zext",          1, 0, 0)                                                     \
    X(FREEZE,        "freeze",        1, 0, 0)                                                     \
    X(BITCAST,       "bitcast",       1, 0, 0)           /* I32 and F32, or I64 and F64 */         \
    X(LOAD,          "load",          1, 0, EFFECT_READS | EFFECT_TRAPS) /* at a + int32 c */      \
    X(STORE,         "store",         2, 0, EFFECT_WRITES | EFFECT_TRAPS) /* b at a + int32 c */   \
    X(TEMPLATE,      "template",      0, HAS_LIST, 0)    /* c: index into Module.templates */      \
    X(CALL,          "call",          1, IS_CALL | HAS_LIST, EFFECT_ANY)                           \
    X(RECEIVE,       "receive",       0, 0, EFFECT_ANY)  /* c: the SignatureId of its invoke */    \
    X(ALLOCA,        "alloca",        1, 0, EFFECT_ORDERED) /* a bytes, a multiple of 16 */        \
    X(STACK_SAVE,    "stack_save",    0, 0, EFFECT_ORDERED)                                        \
    X(STACK_RESTORE, "stack_restore", 1, 0, EFFECT_ORDERED)                                        \
    X(FRAME,         "frame",         0, 0, EFFECT_ORDERED) /* the frame pointer */                \
    X(VA_LIST,       "va_list",       0, 0, EFFECT_ORDERED) /* address of a list to copy from */   \
    X(JUMP,          "jump",          0, IS_TERMINATOR, EFFECT_ORDERED)                            \
    X(BRANCH,        "branch",        1, IS_TERMINATOR, EFFECT_ORDERED) /* a ? edge 0 : edge 1 */  \
    X(TABLE,         "table",         1, IS_TERMINATOR, EFFECT_ORDERED) /* edge (list c)[a] */     \
    X(INVOKE,        "invoke",        1, IS_TERMINATOR | IS_CALL | HAS_LIST, EFFECT_ANY)           \
    X(TAIL_CALL,     "tail_call",     1, IS_TERMINATOR | IS_CALL | HAS_LIST, EFFECT_ANY)           \
    X(RETURN,        "return",        0, IS_TERMINATOR | HAS_LIST, EFFECT_ORDERED)                 \
    X(TRAP,          "trap",          0, IS_TERMINATOR, EFFECT_ORDERED) /* also `unreachable` */
// clang-format on

typedef enum Opcode {
#define X(code, name, num_values, traits, effects) OP_##code,
    TJ_OPCODES(X)
#undef X
        NUM_OPCODES
} Opcode;

typedef struct OpcodeInfo {
    char name[21];
    uint8_t num_values, traits, effects;
} OpcodeInfo;

extern const OpcodeInfo tj_opcodes[NUM_OPCODES];

typedef struct Op {
    uint8_t code; /* Opcode */
    uint8_t type; /* of the first result; TY_VOID when there is none */
    uint8_t aux;
    uint8_t effects;
    union {
        struct {
            uint32_t a, b, c;
        };
        Value in[3];
    };
} Op;
_Static_assert(sizeof(Op) == 16, "four ops to a cache line");

typedef struct Edge {
    BlockId target;
    ListId args; /* one for each OP_PARAM of the target */
} Edge;

/* Ops [first, end): the parameters, the body, and one terminator. Floating ops may lie between,
 * but not among the parameters or an op's results. A block that was never begun is empty. */
typedef struct Block {
    Value first, end;
    uint32_t first_edge, num_edges;
} Block;

/* Frame memory that lasts for the whole call. */
typedef struct Slot {
    uint32_t size_bytes;
    uint32_t align_bytes; /* at most 16 */
} Slot;

/* Counts include the unused entry 0 of ops, blocks and lists. No edge leads to the entry block,
 * whose parameters are the function's. Blocks come in any order and may be unreachable. */
typedef struct Function {
    Op *ops;
    uint32_t *sources; /* for each op, its offset in the program's text */
    Block *blocks;
    Edge *edges;
    uint32_t *lists; /* each is a count, then that many items */
    Slot *slots;
    uint32_t num_ops, num_blocks, num_edges, num_list_words, num_slots;
    uint32_t signature; /* SignatureId */
} Function;

typedef struct List {
    uint32_t *at;
    uint32_t count;
} List;

static inline List tj_list(const Function *function, ListId list)
{
    return (List){function->lists + list + 1, function->lists[list]};
}

static inline bool tj_op_is(const Op *op, unsigned trait)
{
    return (tj_opcodes[op->code].traits & trait) != 0;
}

/* An integer is sign-extended from its type, so I1's true is -1. A float is its bits,
 * zero-extended. A vector repeats these bits. A MASK is 0 or -1. */
static inline int64_t tj_const_bits(const Op *op)
{
    return (int64_t)((uint64_t)op->c << 32 | op->b);
}

/* `compare` is OP_ICMP or OP_FCMP. */
const char *tj_predicate_name(Opcode compare, unsigned predicate);
unsigned tj_predicate_negated(Opcode compare, unsigned predicate);
unsigned tj_predicate_swapped(Opcode compare, unsigned predicate);

#endif
