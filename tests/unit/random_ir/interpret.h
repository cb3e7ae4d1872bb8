/* Runs IR one op at a time, as plainly as possible, to be compared with compiled code. */
#ifndef TJ_TESTS_INTERPRET_H
#define TJ_TESTS_INTERPRET_H

#include "ir/module.h"

#include <stdlib.h>
#include <string.h>

/* Integers are kept sign-extended. */
typedef union Datum {
    int64_t bits;
    float f32;
    double f64;
    uint8_t bytes[16];
} Datum;

enum { MAX_CALL_VALUES = 32, SLOT_BYTES = 64 };

static int64_t integer_result(const Op *op, int64_t a, int64_t b)
{
    unsigned width = tj_type_bits(op->type);
    uint64_t ua = tj_zero_extend(op->type, a);
    uint64_t ub = tj_zero_extend(op->type, b);
    switch (op->code) {
    case OP_ADD: return (int64_t)(ua + ub);
    case OP_SUB: return (int64_t)(ua - ub);
    case OP_MUL: return (int64_t)(ua * ub);
    case OP_SMULH: return (int64_t)((__int128)a * b >> width);
    case OP_UMULH: return (int64_t)((unsigned __int128)ua * ub >> width);
    case OP_SDIV: return a / b;
    case OP_UDIV: return (int64_t)(ua / ub);
    case OP_SREM: return a % b;
    case OP_UREM: return (int64_t)(ua % ub);
    case OP_AND: return a & b;
    case OP_OR: return a | b;
    case OP_XOR: return a ^ b;
    case OP_SHL: return (int64_t)(ua << ub);
    case OP_LSHR: return (int64_t)(ua >> ub);
    case OP_ROTR: return (int64_t)(ua >> ub % width | ua << (width - ub % width) % width);
    default: return a >> ub;
    }
}

static double widened(Type type, Datum datum)
{
    return type == TY_F32 ? datum.f32 : datum.f64;
}

/* Rounding twice is exact for these operations, since a double has over twice a float's digits. */
static Datum float_result(const Op *op, double a, double b)
{
    double results[] = {a + b, a - b, a * b, a / b, -a};
    Datum datum = {0};
    if (op->type == TY_F32)
        datum.f32 = (float)results[op->code - OP_FADD];
    else
        datum.f64 = results[op->code - OP_FADD];
    return datum;
}

static bool integers_compare(unsigned predicate, int64_t a, int64_t b)
{
    uint64_t ua = (uint64_t)a;
    uint64_t ub = (uint64_t)b;
    return (bool[]){a == b, a != b,    (a < b),  a <= b,    (a > b),
                    a >= b, (ua < ub), ua <= ub, (ua > ub), ua >= ub}[predicate];
}

static bool floats_compare(unsigned predicate, double a, double b)
{
    bool ordered[] = {false, a == b, (a > b), a >= b, (a < b), a <= b, (a < b) || (a > b)};
    if (predicate < FCMP_ORD)
        return ordered[predicate];
    if (predicate == FCMP_ORD || predicate == FCMP_UNO)
        return __builtin_isunordered(a, b) == (predicate == FCMP_UNO);
    return __builtin_isunordered(a, b) || ordered[predicate - FCMP_UEQ + FCMP_OEQ];
}

static Datum evaluate(const Function *function, const Op *op, const Datum *values)
{
    Datum in[3] = {{0}};
    for (unsigned i = 0; i < tj_opcodes[op->code].num_values; i++)
        in[i] = values[op->in[i]];
    Type from = function->ops[op->a].type;
    Datum out = {0};
    if (op->code < OP_FADD)
        out.bits = integer_result(op, in[0].bits, in[1].bits);
    else if (op->code <= OP_FNEG)
        out = float_result(op, widened(from, in[0]), widened(from, in[1]));
    else if (op->code == OP_ICMP)
        out.bits = integers_compare(op->aux, in[0].bits, in[1].bits);
    else if (op->code == OP_FCMP)
        out.bits = floats_compare(op->aux, widened(from, in[0]), widened(from, in[1]));
    else if (op->code == OP_SELECT)
        out = in[0].bits ? in[1] : in[2];
    else if (op->code == OP_ZEXT)
        out.bits = (int64_t)tj_zero_extend(from, in[0].bits);
    else if (op->code == OP_LOAD)
        memcpy(&out, (char *)in[0].bits + (int32_t)op->c, tj_type_bytes(op->type));
    else if (op->code == OP_STORE)
        memcpy((char *)in[0].bits + (int32_t)op->c, &in[1],
               tj_type_bytes(function->ops[op->b].type));
    else
        out = in[0];
    if (tj_type_is_int(op->type))
        out.bits = tj_sign_extend(op->type, out.bits);
    return out;
}

static void gather(const Function *function, ListId id, const Datum *values, Datum *into)
{
    List list = tj_list(function, id);
    for (uint32_t i = 0; i < list.count; i++)
        into[i] = values[list.at[i]];
}

static void set_floating(const Function *function, Datum *values, const uint8_t *slots)
{
    for (Value value = 1; value < function->num_ops; value++) {
        const Op *op = &function->ops[value];
        if (op->code == OP_SLOT)
            values[value].bits = (int64_t)(slots + op->b * SLOT_BYTES + (int32_t)op->c);
        else if (op->code == OP_CONST)
            memcpy(&values[value], (int64_t[]){tj_const_bits(op), tj_const_bits(op)},
                   sizeof(Datum));
    }
}

static const Edge *edge_taken(const Function *function, const Block *block, const Datum *values)
{
    const Op *op = &function->ops[block->end - 1];
    const Edge *edges = function->edges + block->first_edge;
    if (op->code == OP_TABLE)
        return edges + tj_list(function, op->c).at[values[op->a].bits];
    return edges + (op->code == OP_BRANCH && !values[op->a].bits);
}

/* `passed` holds the arguments, and then the results. */
static void interpret(const Module *module, SymbolId symbol, Datum *passed)
{
    const Function *function = module->symbols.at[symbol].function;
    Datum *values = calloc(function->num_ops, sizeof *values);
    uint8_t *slots = calloc(function->num_slots + 1, SLOT_BYTES);
    set_floating(function, values, slots);
    for (const Block *block = &function->blocks[ENTRY_BLOCK];;) {
        for (Value value = block->first; value + 1 < block->end; value++) {
            const Op *op = &function->ops[value];
            if (op->code == OP_CALL) {
                gather(function, op->b, values, passed);
                interpret(module, function->ops[op->a].b, passed);
            }
            if (op->code == OP_PARAM)
                values[value] = passed[value - block->first];
            else if (op->code == OP_CALL || op->code == OP_RESULT)
                values[value] = passed[op->aux];
            else if (!tj_op_is(op, IS_FLOATING))
                values[value] = evaluate(function, op, values);
        }
        if (!block->num_edges) {
            gather(function, function->ops[block->end - 1].b, values, passed);
            break;
        }
        const Edge *edge = edge_taken(function, block, values);
        gather(function, edge->args, values, passed);
        block = &function->blocks[edge->target];
    }
    free(values);
    free(slots);
}

#endif
