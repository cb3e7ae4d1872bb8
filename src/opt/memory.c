/* Simplifies loads, stores, and the library calls that stand for them. */
#include "opt/alias.h"
#include "opt/call_graph.h"
#include "opt/simplify.h"

#include <string.h>

enum {
    MAX_STORES_SKIPPED = 12,
    MAX_ADDRESS_DEPTH = 5,
    MAX_DATA_ADDRESSES = 64, /* they are searched in turn */
    MAX_EXPANDED_BYTES = 64,
    MAX_OFFSET = 1 << 24,
};

/* Narrow arithmetic is looked into only if it cannot wrap. */
static bool is_linear(const Op *op, unsigned depth)
{
    return depth < MAX_ADDRESS_DEPTH && (op->type == TY_I64 || op->aux & WRAP_NO_SIGNED);
}

/* The constant term of `value`, sign-extended to I64. */
// NOLINTNEXTLINE(misc-no-recursion): at most MAX_ADDRESS_DEPTH deep
static uint64_t constant_term(const Graph *graph, Value value, unsigned depth)
{
    uint64_t term = 0;
    for (uint64_t scale = 1;; value = operand(graph, value, 0)) {
        const Op *op = op_at(graph, value);
        int64_t constant;
        if (!is_linear(op, depth++))
            return term;
        if (op->code == OP_ADD) {
            Value b = resolve(graph, op->b);
            term += scale * (is_const(graph, b, &constant) ? (uint64_t)constant
                                                           : constant_term(graph, b, depth));
        } else if (is_with_const(graph, value, OP_SHL, &constant)) {
            scale <<= constant & 63;
        } else if (is_with_const(graph, value, OP_MUL, &constant)) {
            scale *= (uint64_t)constant;
        } else if (op->code != OP_SEXT || type_of(graph, op->a) != TY_I32) {
            return term;
        }
    }
}

/* Builds `value` as an I64 without that term. */
// NOLINTNEXTLINE(misc-no-recursion): at most MAX_ADDRESS_DEPTH deep
static Value put_rest(Graph *graph, Value value, unsigned depth)
{
    Op op = *op_at(graph, value);
    int64_t constant;
    if (is_linear(&op, depth) && ((op.code == OP_SEXT && type_of(graph, op.a) == TY_I32) ||
                                  is_with_const(graph, value, OP_ADD, &constant)))
        return put_rest(graph, resolve(graph, op.a), depth + 1);
    if (!constant_term(graph, value, depth))
        return tj_put_unary(graph, OP_SEXT, TY_I64, value);
    Value b = resolve(graph, op.b);
    Value a = put_rest(graph, resolve(graph, op.a), depth + 1);
    b = is_const(graph, b, &constant) ? tj_graph_const(graph, TY_I64, constant)
                                      : put_rest(graph, b, depth + 1);
    return tj_put_binary(graph, op.code, a, b);
}

bool tj_simplify_address(Graph *graph, Value access)
{
    Value address = op_at(graph, access)->a;
    if (op_at(graph, address)->code != OP_ADD)
        return false;
    uint64_t constant = constant_term(graph, address, 0);
    int64_t offset = (int64_t)(constant + (uint64_t)(int64_t)(int32_t)op_at(graph, access)->c);
    if (!constant || offset < -MAX_OFFSET || offset > MAX_OFFSET)
        return false;
    address = put_rest(graph, address, 0);
    op_at(graph, access)->a = address;
    op_at(graph, access)->c = (uint32_t)offset;
    return true;
}

Value tj_constant_load(Graph *graph, Value load)
{
    Op op = *op_at(graph, load);
    const Op *address = op_at(graph, op.a);
    if (address->code != OP_SYMBOL || tj_type_is_vector(op.type))
        return 0;
    const Symbol *symbol = &graph->builder.module->symbols.at[address->b];
    if (!(symbol->flags & SYMBOL_READ_ONLY) || !tj_cannot_fault(graph, load) ||
        symbol->data->num_addresses > MAX_DATA_ADDRESSES)
        return 0;
    const Data *data = symbol->data;
    uint64_t offset = (uint64_t)((int64_t)(int32_t)address->c + (int32_t)op.c);
    unsigned size = tj_type_bytes(op.type);
    for (uint32_t i = 0; i < data->num_addresses; i++) {
        const DataAddress *entry = &data->addresses[i];
        if (entry->offset >= offset + size || entry->offset + 8 <= offset)
            continue;
        if (entry->offset != offset || op.type != TY_I64 || entry->addend < 0 ||
            entry->addend > MAX_OFFSET)
            return 0;
        return tj_graph_floating(graph, (Op){.code = OP_SYMBOL,
                                             .type = TY_I64,
                                             .b = entry->symbol,
                                             .c = (uint32_t)entry->addend});
    }
    int64_t bits = 0;
    if (data->bytes)
        memcpy(&bits, data->bytes + offset, size);
    return tj_graph_const(graph, op.type, bits);
}

/* What a load of `type` gives from where `stored` was just put, or 0. */
static Value reinterpret(Graph *graph, Value stored, Type type)
{
    Type from = type_of(graph, stored);
    if (tj_type_bits(from) == tj_type_bits(type))
        return tj_put_unary(graph, OP_BITCAST, type, stored);
    return tj_type_is_int(from) && type < from ? tj_put_unary(graph, OP_TRUNC, type, stored) : 0;
}

/* `value`, which may be 0, is what an earlier access moved. */
static Value as_loaded(Graph *graph, Value load, Value access, Value value)
{
    return value && puns_pointer(op_at(graph, load), op_at(graph, access))
               ? tj_put_freeze(graph, value)
               : value;
}

Value tj_known_load(Graph *graph, Value load, Value earlier)
{
    Value memory = graph->nodes[load].mark;
    for (unsigned i = 0; i < MAX_STORES_SKIPPED; i++, memory = graph->nodes[memory].mark) {
        const Op *writer = op_at(graph, memory);
        if (earlier && graph->nodes[earlier].mark == memory)
            return as_loaded(graph, load, earlier, earlier);
        if (writer->code != OP_STORE || clobbers_memory(writer))
            return 0;
        if (tj_may_alias(graph, load, memory))
            return tj_same_address(graph, load, memory)
                       ? as_loaded(
                             graph, load, memory,
                             reinterpret(graph, operand(graph, memory, 1), type_of(graph, load)))
                       : 0;
    }
    return 0;
}

static unsigned piece_bytes(uint32_t left)
{
    return left >= 8 ? 8 : 1U << (31 - __builtin_clz(left));
}

/* Every load comes before the first store, as memmove needs. */
static void expand(Graph *graph, LibraryRole role, Value to, Value from, uint32_t size)
{
    Value pieces[MAX_EXPANDED_BYTES / 8 + 3];
    unsigned count = 0;
    uint64_t pattern = (op_at(graph, from)->b & 255) * (UINT64_MAX / 255);
    for (uint32_t at = 0; at < size; at += piece_bytes(size - at)) {
        Type type = int_type(piece_bytes(size - at));
        pieces[count++] = role == ROLE_FILL ? tj_graph_const(graph, type, (int64_t)pattern)
                                            : tj_put_load(graph, type, from, at);
    }
    for (uint32_t at = 0, i = 0; i < count; at += piece_bytes(size - at))
        tj_put_store(graph, pieces[i++], to, at);
}

bool tj_expand_library_call(Graph *graph, Value call)
{
    const Op *op = op_at(graph, call);
    LibraryRole role = tj_library_role(graph->call_graph, op_at(graph, op->a));
    List args = list_at(graph, op->b);
    int64_t size;
    if ((role != ROLE_COPY && role != ROLE_FILL) || args.count != 3 ||
        !is_const(graph, args.at[2], &size) || (uint64_t)size > MAX_EXPANDED_BYTES ||
        has_more_results(graph, call))
        return false;
    Value to = args.at[0];
    Value from = args.at[1];
    if (type_of(graph, to) != TY_I64 || (op->type != TY_VOID && op->type != TY_I64) ||
        (role == ROLE_FILL ? op_at(graph, from)->code != OP_CONST : type_of(graph, from) != TY_I64))
        return false;
    expand(graph, role, to, from, (uint32_t)size);
    replace_op(graph, call, to);
    return true;
}
