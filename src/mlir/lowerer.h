/* The state of one module while its ops are lowered, whatever their source, and its errors. */
#ifndef TJ_MLIR_LOWERER_H
#define TJ_MLIR_LOWERER_H

#include "base/origin.h"
#include "ir/dominance.h"
#include "mlir/name_map.h"
#include "mlir/operation.h"
#include "store/store.h"

/* An index of the dialects' tables by name, filled in as names are met. It says nothing about any
 * one text, so it may serve one after another. All zero is empty. */
enum { NUM_KNOWN_OPS = 128 };

typedef struct KnownOp {
    uint64_t first, second; /* the name's first sixteen characters */
    size_t length;
    const struct OpDef *def;
} KnownOp;

typedef struct KnownOps {
    KnownOp at[NUM_KNOWN_OPS];
} KnownOps;

typedef struct ReadOptions {
    const char *text;
    size_t length;
    bool is_padded;       /* TEXT_PADDING zero bytes follow the text; otherwise it is copied */
    bool has_fma;         /* the CPU that the code is for fuses multiply and add */
    bool is_fast_math;    /* every op may be approximated, as with the flag afn */
    bool checks_bounds;   /* the program checks each access and view */
    bool keeps_ops_apart; /* tensor ops are not fused, and their buffers share no memory */
    bool needs_module;    /* the text must be one module op, with none implied around it */
    bool is_strict;       /* the text must be lowered, and in today's syntax */
    bool is_verified;     /* by MLIR, which printed it */
    bool is_lent;         /* the text outlives the module */
    bool fills_elided;    /* a resource that has no data gets some, from the seed */
    bool adds_callers;    /* see lower/caller.h */
    bool skips_bodies;    /* of functions, for their types alone; see lower/binding.c */
    const char *declared; /* the ReadResult.interface of such a reading, or NULL */
    uint64_t elided_seed;
    uint32_t num_threads;             /* that may share a kernel or a parallel loop; 0 is 1 */
    const struct StandIns *stand_ins; /* see data.h; may be NULL */
    const struct Binding *binding;    /* see runtime/binding.h; may be NULL */
    KnownOps *known_ops;              /* may be NULL */
} ReadOptions;

/* A pointer that is a constant number. */
typedef struct RawPointer {
    uint64_t address;
    uint32_t source;
    bool is_hosts; /* the host has said that it is an address */
} RawPointer;

typedef struct ReadResult {
    uint32_t num_ops;
    /* The error is that the text cannot be taken op by op: real MLIR must rewrite it first. */
    bool needs_rewrite;
    bool is_final;        /* the error is one that no rewriting would mend */
    bool keeps_addresses; /* what a call allocates may be in use after it, other than as a result */
    bool empties_cells;   /* a global's tensor may be gone between a load and a store */
    /* By SymbolId: a function's TYPE_FUNCTION, else NULL. Later symbols have no entry. */
    TypeRef *symbol_types;
    uint32_t num_symbol_types;
    /* From the builder: what each `source` stands for. */
    const Origin *origins;
    uint32_t num_origins;
    Text labels; /* for bytecode that MLIR rewrote: each `source` is an offset here; see answer.h */
    size_t trailer_bytes; /* of the resources that end the text, where no op is */
    uint64_t expansion, data_bytes, largest_data_bytes; /* see limits.h */
    const char *interface;                              /* see runtime/binding.h */
    struct Stops *stops;                                /* NULL if the program checks nothing */
    TJ_ARRAY(RawPointer) raw_pointers;
} ReadResult;

typedef struct KnownPassing {
    const Passing *passing;
    uint32_t count;
} KnownPassing;

/* What one pass over the program learned too late. It is read again with this known; that is rare.
 */
typedef struct Hindsight {
    bool is_wrapped;       /* the first `module` has siblings, so it is not the outermost */
    bool copies_boxes;     /* see box.c */
    bool is_within_limits; /* see tj_admit_data */
    bool is_news;
    NameMap callees; /* by scope and name: an index into `passings`, plus 1 */
    TJ_ARRAY(KnownPassing) passings;
    struct AllDecoded *decoded; /* see data.c */
} Hindsight;

/* On the module of a builder's transcript, whose text is read by the builder's rules; and there, on
 * a function or a call that passes structs as C does. */
#define BUILT_ATTR "tjit.built"
#define C_STRUCTS_ATTR "tjit.c_structs"

struct Lowerer {
    Operation *op;      /* the innermost being lowered */
    RegionCall *region; /* the innermost being read; NULL directly in a module */
    Module *module;
    Diag *diag;
    Arena *scratch; /* lasts for the whole module */
    Arena local;    /* reset after each op of a module, such as a function */
    const ReadOptions *options;
    ReadResult *result;

    const char *text, *end; /* the program, if it is text: a place in it is an offset */
    /* What lies here is checked by MLIR's rules. That leaves out what the generator has written. */
    uintptr_t checked_start, checked_bytes;
    /* The ops are a host's, whose types need not be MLIR's: a pointer may be an integer or a
     * function, and the `llvm` dialect mixes with any other. */
    bool is_lenient;
    bool widens_bools;  /* an i1 is passed as C's bool, whatever its attributes */
    bool is_transcript; /* its module has BUILT_ATTR */
    bool is_declined;
    bool is_defining_needed; /* see tj_define_needed_functions */
    bool has_older_syntax;
    bool is_outermost;     /* a `module` here would be the whole program; its source says so */
    bool has_outer_module; /* the first op was a `module`, which is taken to be the whole program */
    Attr renumbered_kind;  /* a kind of reduction whose number meant another before MLIR 22 */
    TypeRef none, i1, i8, i16, i32, i64, index, f32, f64, ptr;

    /* The function being defined. */
    TypeRef function_type; /* NULL outside one */
    SymbolId function;
    /* Stack allocations so far that no scope has released: memrefs', and those of `llvm.alloca`. */
    uint32_t num_scoped_allocas, num_lasting_allocas;
    TJ_ARRAY(struct Label) labels;
    TJ_ARRAY(BlockUse) uses; /* of values outside their own blocks, each placed by its source */
    bool needs_dominance;    /* without labels or early uses, scopes alone ensure it */
    BlockId results_block;   /* where the results are of an op that has just ended its block */
    /* Reports a use that its value does not dominate. */
    void (*blame_use)(Lowerer *l, const void *place);

    void *llvm, *vectors, *foreign, *linalg,
        *tosa;               /* each for its dialects' own state; NULL at first */
    struct Tensors *tensors; /* these two too */
    struct Kernels *kernels;
    struct Sharing *sharing; /* NULL until a loop might go to other threads */
    struct TypeTable *types;
    struct Aliases *aliases;
    struct Resources *resources;
    struct HexStrings *hex_strings;
    struct Symbols *symbols;
    Operation *spare_ops; /* a list; each has served an op that has ended */
    struct KnownForeign *known_foreign;
    struct Scalars *scalars;
    struct Calls *calls;
    struct Verifier *verifier;
    uint32_t depth;                   /* of regions, types and attributes together */
    Value spare_values[2 * MAX_RANK]; /* stand in for an array when memory runs out */
    IrBuilder ir;
};

/* A level of regions takes about 600 bytes of stack. */
enum { MAX_DEPTH = 1024 };

/* Errors in the program. A place is an address in its text or an Attr; any other stands for the
 * current op. The second function prefixes that op's name. */
__attribute__((format(printf, 3, 4), cold)) bool tj_error_at(Lowerer *l, const void *at,
                                                             const char *format, ...);
__attribute__((format(printf, 2, 3), cold)) bool tj_op_error(Lowerer *l, const char *format, ...);
/* A valid program that cannot be compiled, at the current op. */
__attribute__((format(printf, 2, 3), cold)) bool tj_unsupported(Lowerer *l, const char *format,
                                                                ...);
/* The same where no rewriting by stock MLIR would help, or where that would drop the cause. */
__attribute__((format(printf, 2, 3), cold)) bool tj_refuse(Lowerer *l, const char *format, ...);
/* A function or block has a value of a type that is not native. */
__attribute__((cold)) bool tj_refuse_type(Lowerer *l, const void *at, TypeRef type);
/* A limit was passed. */
__attribute__((format(printf, 2, 3), cold)) bool tj_past_limit(Lowerer *l, const char *format, ...);
/* The type's spelling, for a message. Never NULL. */
const char *tj_type_text(Lowerer *l, TypeRef type);
/* A noun phrase such as "'demo.add'", in Lowerer.local. Never NULL. */
const char *tj_quoted_op_name(Lowerer *l, const Operation *op);

/* Makes the current op a foreign one. Call it before building any IR, and return its result, which
 * is false. */
bool tj_decline(Lowerer *l);
/* Fails with ReadResult.needs_rewrite set. `why` is a noun phrase, such as "tensor values". */
__attribute__((cold)) bool tj_needs_rewrite(Lowerer *l, const void *at, const char *why);

/* Guards recursion: false past MAX_DEPTH. Pair a true result with `l->depth--`. */
bool tj_descend(Lowerer *l, const void *at);

static inline uint32_t tj_source(const Lowerer *l, const void *at)
{
    uintptr_t offset = (uintptr_t)at - (uintptr_t)l->text;
    if (offset > (uintptr_t)(l->end - l->text))
        return l->ir.source;
    return offset < TJ_NO_SOURCE ? (uint32_t)offset : TJ_NO_SOURCE; /* after 4 GiB of weights */
}

static inline bool tj_note_raw_pointer(Lowerer *l, uint64_t address, bool is_hosts)
{
    return TJ_PUSH(l->module->arena, l->result->raw_pointers,
                   (RawPointer){address, l->ir.source, is_hosts});
}

static inline bool tj_result(Lowerer *l, Operation *op, TypedValue value)
{
    return TJ_PUSH(l->scratch, op->results, value);
}

/* The first declared result type, or `none`. */
static inline TypeRef tj_result_type(const Lowerer *l, const Operation *op)
{
    return op->result_types.count ? op->result_types.at[0] : l->none;
}

/* These take NULL for what has failed, so that calls nest. */
static inline bool tj_add_result_type(Lowerer *l, Operation *op, TypeRef type)
{
    return type && TJ_PUSH(l->scratch, op->result_types, type);
}

static inline bool tj_add_attr(Lowerer *l, Operation *op, const char *name, Attr value)
{
    return value && TJ_PUSH(l->scratch, op->attrs, (NamedAttr){name, strlen(name), value});
}

/* As tj_find_attr, but its absence is an error. */
static inline Attr tj_require_attr(Lowerer *l, const Operation *op, const char *name)
{
    Attr attr = tj_find_attr(op, name);
    if (!attr)
        tj_op_error(l, "needs the attribute '%s'", name);
    return attr;
}

#endif
