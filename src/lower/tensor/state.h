/* What the files of this folder share, and what the core calls in them. Each function of the second
 * kind is for a module whose Lowerer.tensors is set, or a value that is a tensor. */
#ifndef TJ_LOWER_TENSOR_STATE_H
#define TJ_LOWER_TENSOR_STATE_H

#include "lower/flow.h"
#include "lower/tensor/tensor.h"

/* A buffer is one block from malloc:
 *
 *     | owners | held | home | padding | elements, aligned to 64 bytes |
 *
 * With no owners it is never written or freed, which suits constants and borrowed arguments. The
 * *box* of an unranked tensor has a descriptor for elements, and is an owner of the buffer `held`.
 * `home` is the `allocated` pointer that a host may be given: the buffer itself, what the host lent
 * as writable, or NO_HOME. */
enum { BUFFER_OWNERS = 0, BUFFER_HELD = 8, BUFFER_HOME = 16, BUFFER_HEADER_BYTES = 24 };
enum { ELEMENTS_ALIGN_BYTES = 64, NO_HOME = -1 };

enum { TENSOR_BUFFER, TENSOR_RANK, TENSOR_DESCRIPTOR }; /* the parts of an unranked tensor */

/* ---- helpers.c: private functions of the module, so that an object needs only the C library ----
 */

typedef enum Helper {
    HELPER_NEW,        /* (bytes) -> buffer */
    HELPER_RETAIN,     /* (buffer) -> buffer */
    HELPER_RELEASE,    /* (buffer) */
    HELPER_COPY,       /* (buffer, address, bytes, bytes to keep) -> another; releases the first */
    HELPER_OWN,        /* the same, unless the buffer has one owner */
    HELPER_BOX,        /* (buffer, address, rank, sizes) -> box; retains the buffer */
    HELPER_COUNT,      /* (rank, sizes) -> their product */
    HELPER_KEEP_ARENA, /* (buffer) */
    HELPER_TAKE_ARENA, /* (bytes) -> a buffer at least so large; see plan/arena.c */
    HELPER_FIND_KEPT,  /* (place) -> the buffer that is kept there, or 0 */
    HELPER_KEEP,       /* (place, buffer) -> the buffer that was kept there first */
    HELPER_GATHER,     /* (to, from, element's bytes, rank, sizes, strides) -> the end of `to` */
    NUM_HELPERS
} Helper;

Value tj_call_helper(Lowerer *l, Helper helper, const Value *args);
/* These make a call of an op that was kept for it. */
void tj_put_helper_call(Lowerer *l, Value slot, Helper helper, const Value *args);
void tj_put_call(Lowerer *l, Value slot, SymbolId callee, const Value *args, uint32_t count,
                 bool has_result);
/* A private function whose parameters and result are I64s. */
SymbolId tj_new_private_function(Lowerer *l, const char *name);
const Value *tj_begin_private_function(Lowerer *l, SymbolId symbol, uint32_t count,
                                       bool has_result);
bool tj_end_private_function(Lowerer *l, Value result);
bool tj_define_helpers(Lowerer *l);
/* At the end of the module: frees what it has kept, when it is itself freed. */
bool tj_finish_tensors(Lowerer *l);

/* ---- events.c ---- */

typedef enum EventKind {
    EVENT_MAKES,    /* the buffer is defined, with one owner */
    EVENT_SHARES,   /* it is defined, and may have other owners */
    EVENT_RECEIVES, /* it is a block's parameter */
    EVENT_USES,     /* `slot` releases it, if this is its last use */
    EVENT_TAKES,    /* what follows consumes it, so `slot` retains it unless this is its last use */
    EVENT_USES_IN_NODE, /* a use by the node whose `slot` it is */
    EVENT_VIEWS,        /* `slot` is an address in it */
    EVENT_ASKS,         /* `slot` is an I1 that says whether it has one owner */
    EVENT_ALIASES,      /* something has become a further owner */
    EVENT_LENDS,        /* to a memref, which may outlive the function */
    EVENT_ESCAPES,      /* it is not to be freed here */
} EventKind;

typedef struct Event {
    Value buffer, slot;
    BlockId block;
    uint32_t kind;
} Event;

/* A tensor that is known as a view, and has a buffer of its own only if something needs that. */
typedef struct Deferred {
    const Value *parts; /* of the tensor; another may have the same buffer and another shape */
    View view;
    Value slot;    /* its buffer, which is undefined unless it is needed */
    Value args[4]; /* for HELPER_BOX; or else its bytes */
    bool is_box;
    /* Unless it is a box or undefined: the dense tensor, and where the view is copied to it. */
    View whole;
    Value copy_slot;
    BlockId block;
    const OpDef *def;
} Deferred;

/* A call of HELPER_OWN, whose results are those that it was given if it is sure to be in place. */
typedef struct Takeover {
    uint32_t event;        /* that takes the old buffer */
    Value buffer, address; /* the second selects between the old address and a new one */
} Takeover;

typedef struct Loan {
    Value buffer;
    const RegionCall *region;
    bool is_in_later_block;
} Loan;

typedef struct Tensors {
    /* Of the function being read. */
    TJ_ARRAY(Event) events;
    TJ_ARRAY(Value) in_use; /* by the ops that are being lowered, the outermost first */
    TJ_ARRAY(Deferred) deferred;
    NameMap deferred_numbers; /* by buffer, as the scope; plus 1 */
    TJ_ARRAY(Takeover) takeovers;
    TJ_ARRAY(struct Node) nodes;
    uint32_t num_open_ops; /* with tensors */
    Value entry_slot;      /* in the entry block, before any buffer is made; or 0 */
    TJ_ARRAY(Loan) loans;
    bool has_loans;
    Value words; /* frame memory for tj_words */
    uint32_t num_words;

    bool has_lent_memory; /* so far, a tensor may be in a memref or a writable argument */
    SymbolId helpers[NUM_HELPERS];
    unsigned defined_helpers;
    NameMap constants;
    SymbolId kept_arenas;
    TJ_ARRAY(SymbolId) kept_places;
    NameMap kept_by_key;
    TJ_ARRAY(SymbolId) adapters; /* to be defined: declared functions that are called */
    uint32_t num_calls;          /* that the program itself has made so far */
    struct Cells *cells;         /* see globals.h */
    void *ml_program;            /* that dialect's own */
} Tensors;

Tensors *tj_tensors(Lowerer *l); /* NULL when out of memory */
/* An op that is kept for later. Until then it counts as a write, so that no load is repeated after
 * it. */
Value tj_new_slot(Lowerer *l);
/* A use gets a slot. */
void tj_note(Lowerer *l, EventKind kind, Value buffer, Value slot);
/* It is used until the current op ends. */
void tj_keep(Lowerer *l, Value buffer);
/* Notes a definition, and keeps it. */
Value tj_define_buffer(Lowerer *l, EventKind kind, Value buffer);
/* Around each op's lowering. */
static inline uint32_t tj_num_in_use(const Lowerer *l)
{
    return l->tensors ? l->tensors->in_use.count : 0;
}
void tj_end_uses(Lowerer *l, uint32_t first);
/* After the parameters of a block. */
void tj_receive_tensors(Lowerer *l, TypedValues params);
/* Before a call or a return. */
void tj_take_tensors(Lowerer *l, TypedValues values);
/* After a call, or as a function begins. */
void tj_share_tensors(Lowerer *l, TypedValues values);
/* The buffer is a memref's `allocated`, and lasts to the end of the current region. */
void tj_lend(Lowerer *l, Value buffer);
/* Before each return, and with `is_last` once the region has been read. */
void tj_end_loans(Lowerer *l, const RegionCall *region, bool is_last);
/* Just before the function is finished; see plan/plan.h. */
bool tj_plan_function(Lowerer *l);

/* ---- buffers.c and deferred.c ---- */

/* Read-only bytes, of which equal ones are shared. */
Value tj_shared_constant(Lowerer *l, const void *bytes, size_t size_bytes);
Value tj_unowned_buffer(Lowerer *l);
/* Of a static tensor whose elements are at the symbol; in constants.c. */
View tj_symbol_view(Lowerer *l, SymbolId symbol, TypeRef type);
Value tj_elements_of(Lowerer *l, Value buffer);
Value tj_view_bytes(Lowerer *l, const View *view); /* -1 if they overflow */
View tj_row_major_view(Lowerer *l, TypeRef element, uint32_t rank, const Value *sizes);
/* The address of these I64s, until the next call of this. */
Value tj_words(Lowerer *l, const Value *values, uint32_t count);
TypedValue tj_select_tensor(Lowerer *l, Value condition, TypedValue if_true, TypedValue if_false);

const View *tj_known_view(Lowerer *l, const TypedValue *tensor); /* or NULL */
/* Gives `tensor`, which is still being made, a buffer that stands for the view. */
void tj_defer(Lowerer *l, TypedValue *tensor, const View *view, const View *whole);
void tj_defer_box(Lowerer *l, TypedValue *tensor, const View *view, const Value *box_args);

/* ---- boundary.c: see there ---- */

typedef enum LoanKind { LOAN_NONE, LOAN_TO_READ, LOAN_TO_WRITE, LOAN_TO_RETURN } LoanKind;

/* The memref's own memory, if it is lent and dense, or else a copy. This notes no event. */
TypedValue tj_tensor_from_memref(Lowerer *l, TypeRef type, const TypedValue *memref, LoanKind loan);
/* The same memory. This notes no event either. */
TypedValue tj_tensor_as_memref(Lowerer *l, TypeRef type, const TypedValue *tensor);
/* With memrefs for its tensors. Results have no layout if it `is_ours`. */
TypeRef tj_host_function_type(Lowerer *l, TypeRef function, bool is_ours);
/* Adds it if it is new. */
SymbolId tj_inner_function(Lowerer *l, SymbolId symbol);
/* Once its inner one is defined; and for one that has no body. */
bool tj_define_outer_function(Lowerer *l, SymbolId symbol);
bool tj_declare_outer_function(Lowerer *l, SymbolId symbol);
/* Takes an owner of each argument, and gives one of each result. `passing` may be NULL. */
bool tj_call_outer(Lowerer *l, Value callee, TypeRef type, const Passing *passing,
                   const TypedValue *args, TypedValue *results, bool frees_results);
/* Defines the helpers, kernels and the like that have been called. Call it between functions. */
bool tj_define_needed_functions(Lowerer *l);

/* ---- elementwise.c ---- */

/* For an op with a tensor among its types. */
bool tj_lower_tensor_op(Lowerer *l, Operation *op);

#endif
