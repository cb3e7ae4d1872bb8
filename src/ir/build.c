/* Appends ops, blocks and edges to the function under construction. */
#include "ir/build.h"

#include "base/hash.h"
#include "ir/fold.h"

#include <string.h>

/* Room that is not touched costs nothing, and growing costs a copy. */
enum { GUESSED_OPS = 256, GUESSED_BLOCKS = 32 };

/* Makes room for `more` items in one of the function's arrays. */
#define RESERVE(builder, array, count, capacity, more)                                             \
    (TJ_LIKELY((size_t)(builder)->function.count + (more) <= (builder)->capacity) ||               \
     tj_array_grow((builder)->scratch, (void *)&(builder)->function.array,                         \
                   (builder)->function.count, &(builder)->capacity,                                \
                   (size_t)(builder)->function.count + (more), sizeof *(builder)->function.array))

bool tj_ir_grow_ops(IrBuilder *builder)
{
    Function *function = &builder->function;
    uint32_t source_capacity = builder->op_capacity;
    size_t wanted = function->num_ops ? (size_t)function->num_ops + 1 : GUESSED_OPS;
    return tj_array_grow(builder->scratch, (void *)&function->sources, function->num_ops,
                         &source_capacity, wanted, sizeof(uint32_t)) &&
           tj_array_grow(builder->scratch, (void *)&function->ops, function->num_ops,
                         &builder->op_capacity, wanted, sizeof(Op));
}

static void clear_function(IrBuilder *builder)
{
    Function *function = &builder->function;
    function->num_ops = function->num_blocks = function->num_list_words = 1;
    function->num_edges = function->num_slots = 0;
    builder->block = 0;
    builder->has_aliases = false;
}

bool tj_ir_init(IrBuilder *builder, Module *module, Arena *scratch)
{
    *builder = (IrBuilder){.module = module, .scratch = scratch};
    if (!tj_ir_grow_ops(builder) ||
        !RESERVE(builder, blocks, num_blocks, block_capacity, GUESSED_BLOCKS) ||
        !RESERVE(builder, edges, num_edges, edge_capacity, 2 * GUESSED_BLOCKS) ||
        !RESERVE(builder, lists, num_list_words, list_capacity, GUESSED_OPS))
        return false;
    Function *function = &builder->function;
    function->ops[0] = (Op){.code = OP_NOP};
    function->sources[0] = TJ_NO_SOURCE;
    function->blocks[0] = (Block){0};
    function->lists[0] = 0;
    clear_function(builder);
    return true;
}

void tj_ir_begin(IrBuilder *builder, SignatureId signature)
{
    clear_function(builder);
    builder->function.signature = signature;
    tj_ir_begin_block(builder, tj_ir_new_block(builder));
}

static void copy_arrays(Function *copy, const Function *from, Arena *arena)
{
    copy->ops = tj_arena_copy(arena, from->ops, from->num_ops * sizeof(Op));
    copy->blocks = tj_arena_copy(arena, from->blocks, from->num_blocks * sizeof(Block));
    copy->edges = tj_arena_copy(arena, from->edges, from->num_edges * sizeof(Edge));
    copy->lists = tj_arena_copy(arena, from->lists, from->num_list_words * sizeof(uint32_t));
    copy->slots = tj_arena_copy(arena, from->slots, from->num_slots * sizeof(Slot));
    copy->sources = tj_arena_copy(arena, from->sources, from->num_ops * sizeof(uint32_t));
}

void tj_ir_reopen(IrBuilder *builder, const Function *function)
{
    Function copy = *function;
    clear_function(builder);
    copy_arrays(&copy, function, builder->scratch);
    if (tj_failed(builder->module->diag))
        return;
    builder->function = copy;
    builder->op_capacity = copy.num_ops;
    builder->block_capacity = copy.num_blocks;
    builder->edge_capacity = copy.num_edges;
    builder->list_capacity = copy.num_list_words;
    builder->slot_capacity = copy.num_slots;
}

/* An alias that is unresolved, or that leads back to itself in unreachable code, is undefined. */
static Value resolve_alias(Function *function, Value value)
{
    Op *ops = function->ops;
    Value root = value;
    for (uint32_t steps = 0; ops[root].code == OP_ALIAS; steps++) {
        if (!ops[root].a || steps == function->num_ops)
            ops[root] = (Op){.code = OP_UNDEF, .type = ops[root].type};
        else
            root = ops[root].a;
    }
    while (ops[value].code == OP_ALIAS) {
        Value next = ops[value].a;
        ops[value].a = root;
        value = next;
    }
    return root;
}

static void resolve_list(Function *function, ListId id)
{
    List list = tj_list(function, id);
    for (uint32_t i = 0; i < list.count; i++)
        list.at[i] = resolve_alias(function, list.at[i]);
}

static void resolve_aliases(Function *function)
{
    Op *end = function->ops + function->num_ops;
    for (Op *op = function->ops; op < end; op++) {
        for (unsigned i = 0; i < tj_opcodes[op->code].num_values; i++)
            op->in[i] = resolve_alias(function, op->in[i]);
        if (tj_op_is(op, HAS_LIST))
            resolve_list(function, op->b);
    }
    for (uint32_t i = 0; i < function->num_edges; i++)
        resolve_list(function, function->edges[i].args);
    for (Op *op = function->ops; op < end; op++)
        if (op->code == OP_ALIAS)
            *op = (Op){.code = OP_NOP};
}

Function *tj_ir_finish(IrBuilder *builder, Arena *arena)
{
    Function *built = &builder->function;
    if (tj_failed(builder->module->diag))
        return NULL;
    if (builder->has_aliases)
        resolve_aliases(built);
    Function *copy = tj_arena_copy(arena, built, sizeof *built);
    if (!copy)
        return NULL;
    copy_arrays(copy, built, arena);
    return tj_failed(arena->diag) ? NULL : copy;
}

ListId tj_ir_list(IrBuilder *builder, const uint32_t *items, uint32_t count)
{
    if (!count || !RESERVE(builder, lists, num_list_words, list_capacity, (size_t)count + 1))
        return 0;
    Function *function = &builder->function;
    ListId list = function->num_list_words;
    uint32_t *words = function->lists + list;
    function->num_list_words += count + 1;
    *words++ = count;
    for (size_t i = 0; i < count; i++)
        words[i] = items[i];
    return list;
}

BlockId tj_ir_new_block(IrBuilder *builder)
{
    if (!RESERVE(builder, blocks, num_blocks, block_capacity, 1))
        return 0;
    builder->function.blocks[builder->function.num_blocks] = (Block){0};
    return builder->function.num_blocks++;
}

void tj_ir_begin_block(IrBuilder *builder, BlockId block)
{
    Function *function = &builder->function;
    builder->block = block;
    function->blocks[block].first = function->blocks[block].end = function->num_ops;
}

Value tj_ir_param(IrBuilder *builder, Type type)
{
    return tj_ir_raw(builder, (Op){.code = OP_PARAM, .type = type});
}

static inline Value *floating_entry(IrBuilder *builder, Opcode code, Type type, uint64_t bits)
{
    uint64_t hash = tj_hash_mix((uint64_t)(code << 4 | type) << 20, bits);
    return &builder->floating[(hash >> 40) % FLOATING_CACHE_SIZE];
}

/* An entry may be left from another function: it counts only if that op is the same. */
static inline bool is_floating(const IrBuilder *builder, Value value, Opcode code, Type type,
                               uint64_t bits)
{
    if (value >= builder->function.num_ops)
        return false;
    const Op *op = tj_ir_op(builder, value);
    return (uint64_t)tj_const_bits(op) == bits && op->code == code && op->type == type;
}

TJ_APART static Value add_floating(IrBuilder *builder, Opcode code, Type type, uint64_t bits,
                                   Value *entry)
{
    Op op = {.code = code, .type = type, .b = (uint32_t)bits, .c = (uint32_t)(bits >> 32)};
    return *entry = tj_ir_copy(builder, &op);
}

/* No Op is made to compare with: reading back fields that were just stored apart would stall. */
static inline Value build_floating(IrBuilder *builder, Opcode code, Type type, uint32_t b,
                                   uint32_t c)
{
    uint64_t bits = (uint64_t)c << 32 | b;
    Value *entry = floating_entry(builder, code, type, bits);
    return is_floating(builder, *entry, code, type, bits)
               ? *entry
               : add_floating(builder, code, type, bits, entry);
}

Value tj_ir_share(IrBuilder *builder, Value floating)
{
    const Op *op = tj_ir_op(builder, floating);
    uint64_t bits = (uint64_t)tj_const_bits(op);
    Value *entry = floating_entry(builder, op->code, op->type, bits);
    if (!is_floating(builder, *entry, op->code, op->type, bits))
        *entry = floating;
    return *entry;
}

Value tj_ir_const(IrBuilder *builder, Type type, int64_t bits)
{
    if (type != TY_I64 && tj_type_is_int(type))
        bits = tj_sign_extend(type, bits);
    else if (type == TY_F32)
        bits = (uint32_t)bits;
    return build_floating(builder, OP_CONST, type, (uint32_t)bits,
                          (uint32_t)((uint64_t)bits >> 32));
}

Value tj_ir_undef(IrBuilder *builder, Type type)
{
    return build_floating(builder, OP_UNDEF, type, 0, 0);
}

Value tj_ir_vector(IrBuilder *builder, Type type, SymbolId symbol, uint32_t offset)
{
    return build_floating(builder, OP_VECTOR, type, symbol, offset);
}

Value tj_ir_symbol(IrBuilder *builder, SymbolId symbol, int32_t offset)
{
    return build_floating(builder, OP_SYMBOL, TY_I64, symbol, (uint32_t)offset);
}

Value tj_ir_slot(IrBuilder *builder, uint32_t size_bytes, uint32_t align_bytes)
{
    if (!RESERVE(builder, slots, num_slots, slot_capacity, 1))
        return 0;
    Function *function = &builder->function;
    function->slots[function->num_slots] = (Slot){size_bytes, align_bytes};
    return tj_ir_slot_address(builder, function->num_slots++, 0);
}

Value tj_ir_slot_address(IrBuilder *builder, uint32_t slot, int32_t offset)
{
    return build_floating(builder, OP_SLOT, TY_I64, slot, (uint32_t)offset);
}

Value tj_ir_forward(IrBuilder *builder, Type type)
{
    builder->has_aliases = true;
    return tj_ir_raw(builder, (Op){.code = OP_ALIAS, .type = type});
}

void tj_ir_resolve(IrBuilder *builder, Value forward, Value value)
{
    if (forward)
        builder->function.ops[forward].a = value;
}

/* An operand is 0 only after an error, and has no type to fold by. */
static Value build_folded(IrBuilder *builder, Op *op)
{
    if (TJ_UNLIKELY(tj_failed(builder->module->diag)))
        return 0;
    Value folded = tj_fold(builder, op);
    if (folded)
        return folded;
    op->effects = tj_opcodes[op->code].effects;
    return tj_ir_copy(builder, op);
}

Value tj_ir_binary(IrBuilder *builder, Opcode code, Value a, Value b)
{
    return tj_ir_flagged(builder, code, 0, a, b);
}

TJ_APART static Value build_foldable(IrBuilder *builder, Opcode code, unsigned aux, Value a,
                                     Value b)
{
    return build_folded(
        builder,
        &(Op){.code = code, .type = tj_ir_type(builder, a), .aux = (uint8_t)aux, .a = a, .b = b});
}

static inline Value build_unfolded(IrBuilder *builder, Opcode code, unsigned aux, Value a, Value b)
{
    if (TJ_UNLIKELY(tj_failed(builder->module->diag)))
        return 0;
    return tj_ir_raw(builder, (Op){.code = code,
                                   .type = tj_ir_type(builder, a),
                                   .aux = (uint8_t)aux,
                                   .effects = tj_opcodes[code].effects,
                                   .a = a,
                                   .b = b});
}

Value tj_ir_flagged(IrBuilder *builder, Opcode code, unsigned aux, Value a, Value b)
{
    return tj_may_fold_pair(builder, a, b) ? build_foldable(builder, code, aux, a, b)
                                           : build_unfolded(builder, code, aux, a, b);
}

Value tj_ir_scaled(IrBuilder *builder, Value index, int64_t scale)
{
    if (scale == 1)
        return index;
    if (scale <= 0 || tj_ir_op(builder, index)->code == OP_CONST)
        return tj_ir_binary(builder, OP_MUL, index, tj_ir_const(builder, TY_I64, scale));
    bool shifts = !(scale & (scale - 1));
    Value by = tj_ir_const(builder, TY_I64, shifts ? __builtin_ctzll((uint64_t)scale) : scale);
    return build_unfolded(builder, shifts ? OP_SHL : OP_MUL, 0, index, by);
}

Value tj_ir_unary(IrBuilder *builder, Opcode code, Type type, Value a)
{
    if (code != OP_FNEG && tj_ir_type(builder, a) == type)
        return a;
    return build_folded(builder, &(Op){.code = code, .type = type, .a = a});
}

Value tj_ir_compare(IrBuilder *builder, Opcode code, unsigned predicate, Value a, Value b)
{
    if (code == OP_FCMP && (predicate == FCMP_FALSE || predicate == FCMP_TRUE))
        return tj_ir_const(builder, TY_I1, predicate == FCMP_TRUE);
    return build_folded(
        builder, &(Op){.code = code, .type = TY_I1, .aux = (uint8_t)predicate, .a = a, .b = b});
}

Value tj_ir_folded(IrBuilder *builder, Op *op)
{
    return build_folded(builder, op);
}

Value tj_ir_select(IrBuilder *builder, Value condition, Value if_true, Value if_false)
{
    return build_folded(builder, &(Op){.code = OP_SELECT,
                                       .type = tj_ir_type(builder, if_true),
                                       .a = condition,
                                       .b = if_true,
                                       .c = if_false});
}

static inline Value build_access(IrBuilder *builder, Op *op, int64_t offset)
{
    if (TJ_LIKELY(offset == (int32_t)offset))
        op->c = (uint32_t)offset;
    else
        op->a = tj_ir_binary(builder, OP_ADD, op->a, tj_ir_const(builder, TY_I64, offset));
    op->effects |= tj_opcodes[op->code].effects;
    return tj_ir_copy(builder, op);
}

Value tj_ir_freeze(IrBuilder *builder, Value a)
{
    return build_folded(builder, &(Op){.code = OP_FREEZE, .type = tj_ir_type(builder, a), .a = a});
}

Value tj_ir_load(IrBuilder *builder, Type type, Value address, int64_t offset, unsigned effects)
{
    return build_access(
        builder, &(Op){.code = OP_LOAD, .type = type, .effects = (uint8_t)effects, .a = address},
        offset);
}

Value tj_ir_store(IrBuilder *builder, Value value, Value address, int64_t offset, unsigned effects)
{
    return build_access(
        builder, &(Op){.code = OP_STORE, .effects = (uint8_t)effects, .a = address, .b = value},
        offset);
}

static void add_result(IrBuilder *builder, Value producer, unsigned index, Type type)
{
    tj_ir_raw(builder, (Op){.code = OP_RESULT, .type = type, .aux = (uint8_t)index, .a = producer});
}

/* Callers add to the first result, so either every result exists or the first is 0. */
static Value first_result(const IrBuilder *builder, Value producer)
{
    return tj_failed(builder->module->diag) ? 0 : producer;
}

/* Appends `op` with the results of its signature. */
static inline Value build_with_results(IrBuilder *builder, Op op)
{
    const Signature *placed = &builder->module->signatures.at[op.c];
    op.type = placed->num_results ? placed->results[0].type : TY_VOID;
    Value first = tj_ir_raw(builder, op);
    for (unsigned i = 1; i < placed->num_results; i++)
        add_result(builder, first, i, placed->results[i].type);
    return first_result(builder, first);
}

static ListId list_arguments(IrBuilder *builder, SignatureId signature, const Value *args)
{
    return tj_ir_list(builder, args, builder->module->signatures.at[signature].num_params);
}

Value tj_ir_call(IrBuilder *builder, Value callee, SignatureId signature, const Value *args,
                 unsigned effects)
{
    return build_with_results(builder, (Op){.code = OP_CALL,
                                            .effects = (uint8_t)effects,
                                            .a = callee,
                                            .b = list_arguments(builder, signature, args),
                                            .c = signature});
}

Value tj_ir_invoke(IrBuilder *builder, Value callee, SignatureId signature, const Value *args,
                   BlockId unwind)
{
    Successor ways[] = {{.block = tj_ir_new_block(builder)}, {.block = unwind}};
    Op invoke = {.code = OP_INVOKE,
                 .a = callee,
                 .b = list_arguments(builder, signature, args),
                 .c = signature};
    tj_ir_terminator(builder, invoke, ways, 2);
    tj_ir_begin_block(builder, ways[0].block);
    return build_with_results(builder,
                              (Op){.code = OP_RECEIVE, .effects = EFFECT_ANY, .c = signature});
}

Value tj_ir_landing(IrBuilder *builder, BlockId unwind, SignatureId signature, PadId pad)
{
    tj_ir_begin_block(builder, unwind);
    Value exception = tj_ir_raw(builder, (Op){.code = OP_RECEIVE,
                                              .type = TY_I64,
                                              .aux = RECEIVE_EXCEPTION,
                                              .effects = EFFECT_ANY,
                                              .b = pad,
                                              .c = signature});
    add_result(builder, exception, 1, TY_I32);
    return first_result(builder, exception);
}

Value tj_ir_template(IrBuilder *builder, uint32_t use, const Value *args)
{
    const TemplateUse *named = &builder->module->templates.at[use];
    const Template *t = named->template;
    if (!t)
        return 0;
    if (t->kind == TEMPLATE_KERNEL)
        return tj_ir_call(builder, tj_ir_symbol(builder, named->kernel, 0), named->signature, args,
                          t->effects);
    const Operand *results = t->operands + t->num_inputs;
    Op op = {.code = OP_TEMPLATE, .effects = t->effects, .c = use};
    op.type = t->num_results ? results[0].type : TY_VOID;
    op.b = tj_ir_list(builder, args, t->num_inputs);
    Value value = tj_ir_raw(builder, op);
    for (unsigned i = 1; i < t->num_results; i++)
        add_result(builder, value, i, results[i].type);
    return first_result(builder, value);
}

Value tj_ir_named(IrBuilder *builder, const char *key, const Value *args)
{
    Module *module = builder->module;
    size_t length = strlen(key);
    const Template *t = tj_pack_find(module->platform.library, key, length);
    if (!t) {
        tj_fail(module->diag, TJIT_ERR_UNSUPPORTED, builder->source,
                "the built-in library has no template '%s' for %s", key, module->platform.name);
        return 0;
    }
    return tj_ir_template(builder, tj_module_use_template(module, t, key, length), args);
}

void tj_ir_terminator(IrBuilder *builder, Op op, const Successor *successors, uint32_t count)
{
    Function *function = &builder->function;
    op.effects = EFFECT_ORDERED;
    tj_ir_raw(builder, op);
    Block *block = &function->blocks[builder->block];
    builder->block = 0;
    if (!RESERVE(builder, edges, num_edges, edge_capacity, count))
        return;
    block->end = function->num_ops;
    block->first_edge = function->num_edges;
    block->num_edges = count;
    for (uint32_t i = 0; i < count; i++)
        function->edges[function->num_edges++] = (Edge){
            successors[i].block, tj_ir_list(builder, successors[i].args, successors[i].num_args)};
}

void tj_ir_jump(IrBuilder *builder, Successor successor)
{
    tj_ir_terminator(builder, (Op){.code = OP_JUMP}, &successor, 1);
}

void tj_ir_branch(IrBuilder *builder, Value condition, Successor if_true, Successor if_false)
{
    Successor successors[] = {if_true, if_false};
    tj_ir_terminator(builder, (Op){.code = OP_BRANCH, .a = condition}, successors, 2);
}

void tj_ir_return(IrBuilder *builder, const Value *values, uint32_t count)
{
    Op op = {.code = OP_RETURN, .b = tj_ir_list(builder, values, count)};
    tj_ir_terminator(builder, op, NULL, 0);
}

void tj_ir_trap(IrBuilder *builder)
{
    tj_ir_terminator(builder, (Op){.code = OP_TRAP}, NULL, 0);
}
