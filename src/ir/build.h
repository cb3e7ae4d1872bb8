/* Appends ops to a function, one block after another, folding constants on the way.
 * After an error every call is harmless and returns 0, which is a valid index to read. */
#ifndef TJ_IR_BUILD_H
#define TJ_IR_BUILD_H

#include "ir/module.h"

enum { FLOATING_CACHE_SIZE = 512 };

/* Op.aux of a function's OP_PARAM: memory that is written, and reached through it, is reached
 * through no other pointer during the call. */
enum { PARAM_NO_ALIAS = 1 };

typedef struct IrBuilder {
    Module *module;
    Arena *scratch;    /* holds the arrays below, which serve one function after another */
    Function function; /* readable at any time; a push may move its arrays */
    uint32_t op_capacity, block_capacity, edge_capacity, list_capacity, slot_capacity;
    BlockId block;   /* being filled; 0 after its terminator */
    uint32_t source; /* given to each new op; the caller keeps it current */
    bool has_aliases;
    Value floating[FLOATING_CACHE_SIZE]; /* equal constants are usually, not always, one value */
} IrBuilder;

/* Where a terminator leads. */
typedef struct Successor {
    BlockId block;
    uint32_t num_args;
    const Value *args;
} Successor;

typedef struct SwitchCase {
    int64_t value;      /* sign-extended from the selector's type */
    uint32_t successor; /* index into the switch's successors */
} SwitchCase;

bool tj_ir_init(IrBuilder *builder, Module *module, Arena *scratch);
/* Starts a function and begins ENTRY_BLOCK, whose parameters the caller adds next. */
void tj_ir_begin(IrBuilder *builder, SignatureId signature);
/* Starts from a copy of a finished function, to add blocks to it. */
void tj_ir_reopen(IrBuilder *builder, const Function *function);
/* Resolves aliases and copies the function into `arena`. NULL after an error. */
Function *tj_ir_finish(IrBuilder *builder, Arena *arena);

static inline const Op *tj_ir_op(const IrBuilder *builder, Value value)
{
    return &builder->function.ops[value];
}

static inline Type tj_ir_type(const IrBuilder *builder, Value value)
{
    return (Type)builder->function.ops[value].type;
}

bool tj_ir_grow_ops(IrBuilder *builder);

/* Appends `op` as it is. */
static inline Value tj_ir_copy(IrBuilder *builder, const Op *op)
{
    Function *function = &builder->function;
    if (TJ_UNLIKELY(function->num_ops == builder->op_capacity) && !tj_ir_grow_ops(builder))
        return 0;
    /* Field by field: one wide load of fields that were just stored apart would wait for them. */
    Value value = function->num_ops++;
    Op *to = &function->ops[value];
    function->sources[value] = builder->source;
    to->code = op->code;
    to->type = op->type;
    to->aux = op->aux;
    to->effects = op->effects;
    to->a = op->a;
    to->b = op->b;
    to->c = op->c;
    return value;
}

static inline Value tj_ir_raw(IrBuilder *builder, Op op)
{
    return tj_ir_copy(builder, &op);
}

/* Arithmetic, a compare, a select or a cast. It may change `op`. */
Value tj_ir_folded(IrBuilder *builder, Op *op);
ListId tj_ir_list(IrBuilder *builder, const uint32_t *items, uint32_t count);

/* Blocks. One can be a successor before it is begun. Parameters come first, with no op between. */
BlockId tj_ir_new_block(IrBuilder *builder);
void tj_ir_begin_block(IrBuilder *builder, BlockId block);
Value tj_ir_param(IrBuilder *builder, Type type);

/* Floating values, which need no current block. */
Value tj_ir_const(IrBuilder *builder, Type type, int64_t bits);
Value tj_ir_undef(IrBuilder *builder, Type type);
Value tj_ir_vector(IrBuilder *builder, Type type, SymbolId symbol, uint32_t offset);
Value tj_ir_symbol(IrBuilder *builder, SymbolId symbol, int32_t offset);
Value tj_ir_slot(IrBuilder *builder, uint32_t size_bytes, uint32_t align_bytes); /* a new one */
Value tj_ir_slot_address(IrBuilder *builder, uint32_t slot, int32_t offset);
/* For a floating op that was appended as it is: an earlier equal one, or else itself. */
Value tj_ir_share(IrBuilder *builder, Value floating);
/* Stands for a value that comes later in the text. Each must be resolved before the finish. */
Value tj_ir_forward(IrBuilder *builder, Type type);
void tj_ir_resolve(IrBuilder *builder, Value forward, Value value);

/* These fold, so the result may be a constant or an earlier value. */
Value tj_ir_binary(IrBuilder *builder, Opcode code, Value a, Value b);
Value tj_ir_flagged(IrBuilder *builder, Opcode code, unsigned aux, Value a, Value b);
Value tj_ir_scaled(IrBuilder *builder, Value index, int64_t scale); /* an I64 times a number */
/* OP_FNEG or a cast. A cast to the value's own type gives the value. */
Value tj_ir_unary(IrBuilder *builder, Opcode code, Type type, Value a);
Value tj_ir_compare(IrBuilder *builder, Opcode code, unsigned predicate, Value a, Value b);
Value tj_ir_select(IrBuilder *builder, Value condition, Value if_true, Value if_false);

Value tj_ir_freeze(IrBuilder *builder, Value a);

/* Any alignment will do. I1 is not a memory type. `effects` is 0, or EFFECT_ORDERED for volatile.
 */
Value tj_ir_load(IrBuilder *builder, Type type, Value address, int64_t offset, unsigned effects);
Value tj_ir_store(IrBuilder *builder, Value value, Value address, int64_t offset, unsigned effects);

/* These return the first result; result k is that value plus k. */
Value tj_ir_call(IrBuilder *builder, Value callee, SignatureId signature, const Value *args,
                 unsigned effects);
/* The same for a call that may throw to `unwind`, a block that the caller begins with
 * tj_ir_landing. It leaves open a new block, in which the call has returned. */
Value tj_ir_invoke(IrBuilder *builder, Value callee, SignatureId signature, const Value *args,
                   BlockId unwind);
/* Returns the exception's address, and the selector follows. */
Value tj_ir_landing(IrBuilder *builder, BlockId unwind, SignatureId signature, PadId pad);
/* `use` comes from tj_module_use_template. A kernel becomes a call. */
Value tj_ir_template(IrBuilder *builder, uint32_t use, const Value *args);
/* The same by key, such as "math.sqrt.f64". A key that the store lacks is an error. */
Value tj_ir_named(IrBuilder *builder, const char *key, const Value *args);

/* Terminators. Each ends the current block. */
void tj_ir_terminator(IrBuilder *builder, Op op, const Successor *successors, uint32_t count);
void tj_ir_jump(IrBuilder *builder, Successor successor);
void tj_ir_branch(IrBuilder *builder, Value condition, Successor if_true, Successor if_false);
void tj_ir_return(IrBuilder *builder, const Value *values, uint32_t count);
void tj_ir_trap(IrBuilder *builder);
/* Becomes compares and jump tables. Successor 0 is the default. Sorts `cases`; of two with one
 * value, the lower successor wins. */
void tj_ir_switch(IrBuilder *builder, Value selector, SwitchCase *cases, uint32_t num_cases,
                  const Successor *successors, uint32_t num_successors);

#endif
