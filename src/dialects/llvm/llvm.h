/* What the files of the `llvm` dialect share. */
#ifndef TJ_DIALECTS_LLVM_LLVM_H
#define TJ_DIALECTS_LLVM_LLVM_H

#include "dialects/dialect.h"

/* A function to call before the program starts, or after it ends. */
typedef struct Structor {
    SymbolId function;
    SymbolId data; /* it is left out if this gives way to another module's; 0 for none */
    int64_t priority;
    int64_t order; /* among those of one priority */
} Structor;

typedef TJ_ARRAY(Structor) Structors;

typedef struct SectionMember {
    const char *section;
    SymbolId symbol;
    uint32_t order;
} SectionMember;

typedef struct BlockTag {
    int64_t address;
    BlockId block;
} BlockTag;

typedef struct IndirectBranch {
    BlockId block; /* empty until the function ends */
    Value address;
    Successor *successors; /* entry 0 is spare */
    uint32_t num_successors, source;
} IndirectBranch;

/* Where to find what the module's Exceptions already have. */
typedef struct Catching {
    NameMap types, personalities; /* with a SymbolId as the scope */
    /* Of the function being defined. */
    TJ_ARRAY(PadId) pads;      /* by the block that has the `llvm.landingpad` */
    Value exception, selector; /* slots that carry these to that block; 0 until needed */
} Catching;

typedef struct LlvmState {
    SymbolId function; /* the latest `llvm.func` with a body, which the next ones describe */
    Attr target_cpu, target_features, personality;
    Catching catching;
    NameMap addresses; /* of blocks, with a tag's number as the scope */
    TJ_ARRAY(BlockTag) tags;
    TJ_ARRAY(IndirectBranch) indirect_branches;
    TJ_ARRAY(SectionMember) section_members;
    NameMap appended; /* the names of globals with that linkage */
    bool has_thread_locals;

    Structors constructors, destructors;
    SignatureId helper_signature;
} LlvmState;

/* NULL when out of memory. */
LlvmState *tj_llvm_state(Lowerer *l);

static inline bool tj_llvm_check_pointer(Lowerer *l, TypedValue value)
{
    return TJ_LIKELY(value.type->kind == TYPE_POINTER) ||
           tj_op_error(l, "needs a pointer, not %s", tj_type_text(l, value.type));
}

/* Checks the operands against one letter each: `p`ointer, `i`nteger, `f`loat or `a`ny. More may
 * follow: an intrinsic that is called by name has its attributes as further operands. */
bool tj_llvm_check_operands(Lowerer *l, const Operation *op, const char *kinds);

/* An integer of any width as an I64. */
static inline Value tj_llvm_index(Lowerer *l, TypedValue value, bool is_signed)
{
    return value.type->bits == 64 ? value.one : tj_int_cast(l, value, l->i64, is_signed).one;
}

/* Whether an integer of up to 64 bits is a known number, sign-extended. */
static inline bool tj_llvm_is_constant(const Lowerer *l, TypedValue value, int64_t *number)
{
    if (value.type->bits > 64 || !tj_is_const(l, value.one, number))
        return false;
    unsigned unused = 64 - value.type->bits;
    *number = (int64_t)((uint64_t)*number << (unused & 63)) >> (unused & 63);
    return true;
}

/* Takes `word` if it is there, as the unit attribute `name`. */
static inline bool tj_llvm_parse_flag(Parser *p, Operation *op, const char *word, const char *name)
{
    return !tj_eat_word(p, word) || tj_add_attr(p->l, op, name, UNIT_ATTR);
}

/* For syntax that has two operands in the opposite order to the generic form. */
static inline void tj_llvm_swap_operands(Operation *op)
{
    TypedValue first = op->operands.at[0];
    op->operands.at[0] = op->operands.at[1];
    op->operands.at[1] = first;
}

bool tj_llvm_parse_nothing(Parser *p, Operation *op); /* but an optional dictionary */
bool tj_llvm_parse_keyword(Parser *p, Operation *op, const char *name);
bool tj_llvm_parse_attr(Parser *p, Operation *op, const char *name);
/* The dialect's attribute `kind`, such as "llvm.blocktag", which may start at its `<`. */
bool tj_llvm_parse_metadata(Parser *p, Operation *op, const char *name, const char *kind);
/* Optional `comdat(@a::@b)` and `dereferenceable<...>`, as attributes of those names. */
bool tj_llvm_parse_comdat(Parser *p, Operation *op);
bool tj_llvm_parse_dereferenceable(Parser *p, Operation *op);
/* Optional `["tag"(%a : T), ...]`. Its values are checked, and then left out of the operands. */
bool tj_llvm_parse_bundles(Parser *p, Operation *op);
bool tj_llvm_check_bundle(Lowerer *l, Text tag);
/* Fills op->numbers from the attribute `name`, unless custom syntax has. */
bool tj_llvm_find_numbers(Lowerer *l, Operation *op, const char *name);
/* op->type or the attribute `elem_type`, which must have a size. */
TypeRef tj_llvm_element_type(Lowerer *l, Operation *op);
/* The attribute `alignment`, or else the type's; 0 after an error. */
uint32_t tj_llvm_alignment(Lowerer *l, const Operation *op, TypeRef type);
TypedValue tj_llvm_freeze(Lowerer *l, TypedValue value);
bool tj_llvm_lower_nothing(Lowerer *l, Operation *op);
bool tj_llvm_lower_identity(Lowerer *l, Operation *op); /* gives operand 0 */
/* Gives the op this address as its result, which must be a pointer. */
bool tj_llvm_pointer_result(Lowerer *l, Operation *op, Value address);
/* Gives the op its result `struct<(first, second)>`. */
bool tj_llvm_pair_result(Lowerer *l, Operation *op, TypedValue first, TypedValue second);

typedef enum Linkage {
    LINKAGE_EXTERNAL,
    LINKAGE_AVAILABLE_EXTERNALLY,
    LINKAGE_INTERNAL,
    LINKAGE_PRIVATE,
    LINKAGE_EXTERN_WEAK,
    LINKAGE_LINKONCE,
    LINKAGE_LINKONCE_ODR,
    LINKAGE_WEAK,
    LINKAGE_WEAK_ODR,
    LINKAGE_APPENDING,
    LINKAGE_COMMON,
} Linkage;

/* The optional linkage, visibility, `thread_local` and `unnamed_addr` before a symbol's name. */
bool tj_llvm_parse_linkage(Parser *p, Operation *op);
int tj_llvm_linkage(Lowerer *l, const Operation *op); /* a Linkage, or -1 after an error */
unsigned tj_llvm_linkage_flags(Lowerer *l, const Operation *op, int linkage, bool is_defined);
/* Of an `llvm.func`, or of a `func.func`, whose attributes MLIR passes on to one. */
bool tj_llvm_read_function_attrs(Lowerer *l, const Operation *op, SymbolId symbol);
bool tj_llvm_put_in_section(Lowerer *l, SymbolId symbol, Attr section);
bool tj_llvm_finish_sections(Lowerer *l, LlvmState *state);

/* Checks an `llvm.insertvalue`, and finds where in memory its member lies. */
bool tj_llvm_check_insert(Lowerer *l, Operation *op, uint64_t *offset_bytes);

SymbolId tj_llvm_private_symbol(Lowerer *l, const char *name); /* a new one */
/* Makes `symbol` data that is all zero. */
bool tj_llvm_define_data(Lowerer *l, SymbolId symbol, uint64_t size_bytes, uint32_t align_bytes);
/* Fills `symbol`, a data symbol, from an attribute; or from the op's region if that is NULL. */
bool tj_llvm_initialize(Lowerer *l, Operation *op, SymbolId symbol, TypeRef type, Attr value);
/* Evaluates the op's region, which must give a symbol's address plus a constant. */
bool tj_llvm_evaluate_alias(Lowerer *l, Operation *op, SymbolId *symbol, int32_t *offset);

/* A private function of the reader's own making, with no parameters. Outside any other. */
bool tj_llvm_begin_helper(Lowerer *l);
SymbolId tj_llvm_finish_helper(Lowerer *l, const char *name);
bool tj_llvm_add_structor(Lowerer *l, Structors *list, SymbolId function, SymbolId data,
                          int64_t priority);
bool tj_llvm_finish_thread_locals(Lowerer *l);

/* The keyword of a calling convention, unless the next word is one of `others`. */
bool tj_llvm_parse_convention(Parser *p, Operation *op, const char *others);
/* LLVM's `tailcc`, which is C's but for its promise of tail calls. */
enum { CONVENTION_TAIL = NUM_CONVENTIONS };
int tj_llvm_convention(Lowerer *l,
                       const Operation *op); /* a Convention or that; -1 after an error */
/* Fills the block that an invoke made by `manner` throws to, and goes on along `edge`. */
bool tj_llvm_build_landing(Lowerer *l, const Manner *manner, Successor edge);
bool tj_llvm_finish_landings(Lowerer *l, Catching *catching);

/* Orderings, as LLVM numbers them. */
enum { UNORDERED = 1, MONOTONIC, ACQUIRE = 4, RELEASE, ACQ_REL, SEQ_CST };

/* `syncscope("...")`, which is optional, and an ordering, as the attribute `name`. */
bool tj_llvm_parse_ordering(Parser *p, Operation *op, const char *name);
int tj_llvm_ordering(Lowerer *l, Attr attr); /* 0 if not atomic, and -1 after an error */

static inline bool tj_llvm_is_atomic(Lowerer *l, const Operation *op)
{
    Attr ordering = tj_find_attr(op, "ordering");
    return ordering && tj_llvm_ordering(l, ordering);
}

bool tj_llvm_lower_atomic_load(Lowerer *l, Operation *op);
bool tj_llvm_lower_atomic_store(Lowerer *l, Operation *op);
/* Keeps the passes from moving memory accesses across this point. */
void tj_llvm_compiler_barrier(Lowerer *l);

/* A call of an intrinsic by LLVM's name for it, such as "llvm.memcpy.p0.p0.i64". */
bool tj_llvm_lower_named_intrinsic(Lowerer *l, Operation *op, Text name);

/* rules.c: for ops that are too common to have TRAIT_RULES. `type` is what is accessed. */
bool tj_verify_access(Lowerer *l, const Operation *op, TypeRef type);
bool tj_verify_llvm_constant(Lowerer *l, Attr value, TypeRef type);

#endif
