/* Builds random functions without undefined behaviour: any control flow, many live values, calls
 * with long signatures. Each takes the address of the shared memory first. */
#ifndef TJ_TESTS_GENERATE_H
#define TJ_TESTS_GENERATE_H

#include "interpret.h"
#include "ir/build.h"

enum {
    NUM_FUNCTIONS = 3,
    MAX_BLOCKS = 14,
    MAX_SUCCESSORS = 5,
    MAX_PARAMS = 26,
    MAX_VALUES = 256, /* of a block */
    FUEL_OFFSET = 0,  /* of the count of back edges that may still be taken */
    DATA_OFFSET = 16,
    DATA_BYTES = 40000,
    MEMORY_BYTES = DATA_OFFSET + DATA_BYTES + 1024,
};

typedef struct Shape {
    BlockId id;
    Type params[MAX_PARAMS];
    unsigned num_params;
    unsigned successors[MAX_SUCCESSORS]; /* only the first may lead backwards */
    unsigned num_successors;
    unsigned dominators; /* a bit for each, its own too */
    Value values[MAX_VALUES];
    unsigned num_values;
} Shape;

typedef struct Generator {
    IrBuilder builder;
    uint64_t state;
    SymbolId functions[NUM_FUNCTIONS];
    SignatureId signatures[NUM_FUNCTIONS];
    unsigned num_callees;
    Shape shapes[MAX_BLOCKS];
    unsigned num_blocks, current;
    Value memory, slot;
} Generator;

static uint64_t random_bits(Generator *g)
{
    g->state = g->state * 6364136223846793005U + 1442695040888963407U;
    return (g->state ^ g->state >> 29) * 0xbf58476d1ce4e5b9U;
}

static unsigned below(Generator *g, unsigned limit)
{
    return (unsigned)(random_bits(g) >> 33) % limit;
}

static Type random_int_type(Generator *g)
{
    return (Type[]){TY_I8, TY_I16, TY_I32, TY_I32, TY_I64, TY_I64}[below(g, 6)];
}

static unsigned last_type(const Generator *g)
{
    return g->builder.module->platform.vector_bytes ? TY_V128 : TY_F64;
}

static Type random_type(Generator *g)
{
    return below(g, 2) ? random_int_type(g) : (Type)(TY_I1 + below(g, last_type(g)));
}

static Value number(Generator *g, Type type, int64_t bits)
{
    return tj_ir_const(&g->builder, type, bits);
}

/* Mostly near a power of two, where immediates stop fitting. */
static Value random_constant(Generator *g, Type type)
{
    uint64_t bits = below(g, 4) ? ((uint64_t)1 << below(g, below(g, 2) ? 14 : 64)) + below(g, 4) - 2
                                : random_bits(g);
    return number(g, type, (int64_t)(below(g, 3) ? bits : 0 - bits));
}

static Value pick(Generator *g, Type type)
{
    for (int tries = 0; tries < 40 && below(g, 40); tries++) {
        unsigned block = below(g, 2) ? g->current : below(g, g->current + 1);
        const Shape *shape = &g->shapes[block];
        if (!(g->shapes[g->current].dominators >> block & 1) || !shape->num_values)
            continue;
        Value value =
            shape->values[below(g, 3) ? below(g, shape->num_values) : shape->num_values - 1];
        if (tj_ir_type(&g->builder, value) == type)
            return value;
    }
    return random_constant(g, type);
}

static Value pick_operand(Generator *g, Type type)
{
    return below(g, 3) ? pick(g, type) : random_constant(g, type);
}

static void keep(Generator *g, Value value)
{
    Shape *shape = &g->shapes[g->current];
    if (shape->num_values < MAX_VALUES)
        shape->values[shape->num_values++] = value;
}

static Value binary(Generator *g, Opcode code, Value a, Value b)
{
    return tj_ir_binary(&g->builder, code, a, b);
}

static Value random_arithmetic(Generator *g)
{
    Opcode code = (Opcode)(OP_ADD + below(g, OP_FDIV - OP_ADD + 1));
    Type type = code >= OP_FADD ? (Type)(TY_F32 + below(g, 2)) : random_int_type(g);
    if (code == OP_SMULH || code == OP_UMULH || code == OP_ROTR)
        type = (Type)(TY_I32 + below(g, 2));
    Value a = pick(g, type);
    Value b = pick_operand(g, type);
    if (code >= OP_SDIV && code <= OP_UREM)
        b = binary(g, OP_OR, binary(g, OP_LSHR, b, number(g, type, 1)),
                   number(g, type, 1 + below(g, 2)));
    else if (code >= OP_SHL && code <= OP_ASHR)
        b = binary(g, OP_AND, b, number(g, type, tj_type_bits(type) - 1));
    return binary(g, code, a, b);
}

static Value random_condition(Generator *g)
{
    if (!below(g, 6))
        return pick(g, TY_I1);
    bool is_float = !below(g, 4);
    Type type = is_float ? (Type)(TY_F32 + below(g, 2)) : random_int_type(g);
    Value a = pick(g, type);
    if (!is_float && !below(g, 6))
        return tj_ir_compare(&g->builder, OP_ICMP, below(g, 2),
                             binary(g, OP_AND, a, random_constant(g, type)), number(g, type, 0));
    Value b = pick_operand(g, type);
    return tj_ir_compare(&g->builder, is_float ? OP_FCMP : OP_ICMP,
                         below(g, is_float ? NUM_FCMP : NUM_ICMP), a, b);
}

/* A NaN's sign and payload are not promised, so none may be seen. */
static Value without_nan(Generator *g, Value value)
{
    Type type = tj_ir_type(&g->builder, value);
    if (type != TY_F32 && type != TY_F64)
        return value;
    Value is_number = tj_ir_compare(&g->builder, OP_FCMP, FCMP_ORD, value, value);
    return tj_ir_select(&g->builder, is_number, value, number(g, type, 1));
}

static Value random_cast(Generator *g)
{
    Type from = (Type)(TY_I1 + below(g, TY_F64));
    Type to = (Type)(TY_I1 + below(g, TY_I64));
    Value value = without_nan(g, pick(g, from));
    if (from >= TY_F32 || (from >= TY_I32 && to == from))
        return tj_ir_unary(&g->builder, OP_BITCAST, from >= TY_F32 ? from - 2 : from + 2, value);
    return tj_ir_unary(&g->builder,
                       to < from     ? OP_TRUNC
                       : below(g, 2) ? OP_SEXT
                                     : OP_ZEXT,
                       to, value);
}

static Value random_address(Generator *g, int64_t *offset)
{
    bool is_local = !below(g, 4);
    Value address = is_local ? g->slot : g->memory;
    *offset = is_local ? below(g, 3) * 8 : DATA_OFFSET + below(g, below(g, 4) ? 64 : DATA_BYTES);
    if (below(g, 2))
        return address;
    Value index = binary(g, OP_AND, pick(g, TY_I64), number(g, TY_I64, is_local ? 1 : 63));
    index = binary(g, OP_ADD, index, number(g, TY_I64, below(g, 2)));
    return binary(g, OP_ADD, address, binary(g, OP_SHL, index, number(g, TY_I64, below(g, 4))));
}

static void observe(Generator *g, Value value)
{
    if (tj_ir_type(&g->builder, value) == TY_I1)
        value = tj_ir_unary(&g->builder, OP_ZEXT, TY_I8, value);
    int64_t offset;
    value = without_nan(g, value);
    Value address = random_address(g, &offset);
    tj_ir_store(&g->builder, value, address, offset, 0);
}

static Value random_load(Generator *g)
{
    int64_t offset;
    Value address = random_address(g, &offset);
    return tj_ir_load(&g->builder, (Type)(TY_I8 + below(g, last_type(g) - TY_I1)), address, offset,
                      0);
}

static void add_call(Generator *g)
{
    unsigned callee = below(g, g->num_callees);
    Signature signature = g->builder.module->signatures.at[g->signatures[callee]];
    Value args[MAX_PARAMS] = {g->memory};
    for (uint32_t i = 1; i < signature.num_params; i++)
        args[i] = pick(g, signature.params[i].type);
    Value address = tj_ir_symbol(&g->builder, g->functions[callee], 0);
    Value first = tj_ir_call(&g->builder, address, g->signatures[callee], args, EFFECT_ANY);
    for (uint32_t i = 0; i < signature.num_results; i++)
        keep(g, first + i);
}

static void add_op(Generator *g, bool may_call)
{
    unsigned kind = below(g, 20);
    Type type = random_type(g);
    if (kind < 8) {
        keep(g, random_arithmetic(g));
    } else if (kind < 10) {
        keep(g, random_cast(g));
    } else if (kind < 13) {
        keep(g, random_load(g));
    } else if (kind < 16) {
        observe(g, pick(g, type));
    } else if (kind < 17) {
        keep(g, random_condition(g));
    } else if (kind < 19 || !may_call) {
        Value condition = random_condition(g);
        Value if_true = pick(g, type);
        keep(g, tj_ir_select(&g->builder, condition, if_true, pick(g, type)));
    } else {
        add_call(g);
    }
}

static Value take_fuel(Generator *g)
{
    Value fuel = tj_ir_load(&g->builder, TY_I64, g->memory, FUEL_OFFSET, 0);
    tj_ir_store(&g->builder, binary(g, OP_SUB, fuel, number(g, TY_I64, 1)), g->memory, FUEL_OFFSET,
                0);
    Value mixed = binary(g, OP_AND, fuel, number(g, TY_I64, 3));
    Value goes_on = tj_ir_compare(&g->builder, OP_ICMP, ICMP_SGT, fuel, number(g, TY_I64, 0));
    return binary(
        g, OP_AND, goes_on,
        tj_ir_unary(&g->builder, OP_TRUNC, TY_I1,
                    binary(g, OP_OR, mixed, binary(g, OP_LSHR, mixed, number(g, TY_I64, 1)))));
}

static void add_switch(Generator *g, const Successor *successors, unsigned count)
{
    SwitchCase cases[12];
    Type type = random_int_type(g);
    int64_t spacing = below(g, 3) ? 1 : 9;
    for (unsigned i = 0; i < 12; i++)
        cases[i] = (SwitchCase){(int64_t)below(g, 14) * spacing - 2, below(g, count)};
    Value selector = binary(g, OP_AND, pick(g, type), number(g, type, 15));
    tj_ir_switch(&g->builder, binary(g, OP_SUB, selector, number(g, type, 2)), cases, 12,
                 successors, count);
}

static void add_terminator(Generator *g, const Shape *shape, const Signature *signature)
{
    Value args[MAX_SUCCESSORS][MAX_PARAMS];
    Successor successors[MAX_SUCCESSORS];
    for (unsigned i = 0; i < shape->num_successors; i++) {
        const Shape *target = &g->shapes[shape->successors[i]];
        for (unsigned k = 0; k < target->num_params; k++)
            args[i][k] = pick(g, target->params[k]);
        successors[i] = (Successor){target->id, target->num_params, args[i]};
    }
    if (!shape->num_successors) {
        for (unsigned k = 0; k < 24; k++)
            observe(g, pick(g, random_type(g)));
        for (uint32_t k = 0; k < signature->num_results; k++)
            args[0][k] = pick(g, signature->results[k].type);
        tj_ir_return(&g->builder, args[0], signature->num_results);
    } else if (shape->num_successors == 1) {
        tj_ir_jump(&g->builder, successors[0]);
    } else if (shape->num_successors == 2) {
        tj_ir_branch(&g->builder,
                     shape->successors[0] <= g->current ? take_fuel(g) : random_condition(g),
                     successors[0], successors[1]);
    } else {
        add_switch(g, successors, shape->num_successors);
    }
}

/* Each block but the last can reach the next, so a block's dominators all come before it. */
static void plan_blocks(Generator *g)
{
    g->num_blocks = 1 + below(g, MAX_BLOCKS);
    for (unsigned b = 0; b < g->num_blocks; b++) {
        Shape *shape = &g->shapes[b];
        *shape = (Shape){.id = b ? tj_ir_new_block(&g->builder) : ENTRY_BLOCK,
                         .dominators = b ? ~0U : 1};
        shape->num_params = b && below(g, 3) ? below(g, below(g, 4) ? 5 : MAX_PARAMS) : 0;
        for (unsigned k = 0; k < shape->num_params; k++)
            shape->params[k] = random_type(g);
        if (b + 1 == g->num_blocks)
            break;
        shape->num_successors = (unsigned[]){1, 2, 2, 2, 2, MAX_SUCCESSORS}[below(g, 6)];
        for (unsigned i = 0; i < shape->num_successors; i++)
            shape->successors[i] = b + 1 + below(g, g->num_blocks - b - 1);
        bool loops = b && shape->num_successors == 2 && below(g, 2);
        if (loops)
            shape->successors[0] = b - below(g, b < 4 ? b : 4);
        shape->successors[loops ? 1 : below(g, shape->num_successors)] = b + 1;
    }
    for (unsigned round = 0; round < g->num_blocks; round++)
        for (const Shape *shape = g->shapes; shape < g->shapes + g->num_blocks; shape++)
            for (unsigned i = 0; i < shape->num_successors; i++)
                g->shapes[shape->successors[i]].dominators &=
                    shape->dominators | 1U << shape->successors[i];
}

static Signature add_signature(Generator *g, unsigned index)
{
    bool is_entry = index + 1 == NUM_FUNCTIONS;
    AbiValue params[MAX_PARAMS] = {{.type = TY_I64}};
    AbiValue results[2];
    Signature signature = {.params = params, .results = results};
    signature.num_params = is_entry ? 1 : 1 + below(g, MAX_PARAMS);
    signature.num_results = is_entry ? 0 : below(g, 3);
    for (uint32_t i = 1; i < signature.num_params; i++)
        params[i] = (AbiValue){.type = random_type(g)};
    for (uint32_t i = 0; i < signature.num_results; i++)
        results[i] = (AbiValue){.type = random_type(g)};
    g->signatures[index] = tj_module_add_signature(g->builder.module, &signature);
    return g->builder.module->signatures.at[g->signatures[index]];
}

static void begin_entry(Generator *g, const Signature *signature)
{
    g->memory = tj_ir_param(&g->builder, TY_I64);
    for (uint32_t i = 1; i < signature->num_params; i++)
        keep(g, tj_ir_param(&g->builder, signature->params[i].type));
    g->slot = tj_ir_slot(&g->builder, SLOT_BYTES, 16);
    for (int offset = 0; offset < SLOT_BYTES; offset += 8)
        tj_ir_store(&g->builder, pick(g, TY_I64), g->slot, offset, 0);
    for (unsigned count = below(g, 30); count; count--)
        keep(g, random_load(g));
}

static void add_function(Generator *g, unsigned index)
{
    Module *module = g->builder.module;
    Signature signature = add_signature(g, index);
    g->num_callees = index;
    tj_ir_begin(&g->builder, g->signatures[index]);
    plan_blocks(g);
    for (g->current = 0; g->current < g->num_blocks; g->current++) {
        const Shape *shape = &g->shapes[g->current];
        if (g->current)
            tj_ir_begin_block(&g->builder, shape->id);
        else
            begin_entry(g, &signature);
        for (unsigned k = 0; k < shape->num_params; k++)
            keep(g, tj_ir_param(&g->builder, shape->params[k]));
        bool may_call = index && !below(g, 3);
        for (unsigned count = below(g, below(g, 4) ? 12 : 70); count; count--)
            add_op(g, may_call);
        add_terminator(g, shape, &signature);
    }
    g->functions[index] = tj_module_symbol(module, (char[]){'f', (char)('0' + index)}, 2, 0);
    Symbol *symbol = &module->symbols.at[g->functions[index]];
    symbol->kind = SYMBOL_FUNCTION;
    symbol->function = tj_ir_finish(&g->builder, module->arena);
}

/* Returns the entry point. */
static SymbolId generate(Generator *g, Module *module, Arena *scratch, uint64_t seed)
{
    g->state = seed;
    if (!tj_ir_init(&g->builder, module, scratch))
        return 0;
    for (unsigned index = 0; index < NUM_FUNCTIONS; index++)
        add_function(g, index);
    return g->functions[NUM_FUNCTIONS - 1];
}

#endif
