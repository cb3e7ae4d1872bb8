/* Tells accesses apart by their offsets from one value, or by the objects that they lie in. */
#include "opt/alias.h"

#include "opt/call_graph.h"

enum { MAX_DEPTH = 6 };

typedef enum ObjectKind {
    OBJECT_UNKNOWN,
    OBJECT_ARGUMENT, /* whatever the caller passed: it is older than any slot or allocation */
    OBJECT_SYMBOL,
    OBJECT_SLOT,
    OBJECT_ALLOCATION,
    OBJECT_RESTRICTED, /* an argument that is `noalias` */
} ObjectKind;

typedef struct Object {
    ObjectKind kind;
    uint32_t id;
} Object;

/* Pointers are integers here, so a sum's base is the operand that is not an index. A pointer that
 * the program makes from an integer is frozen, and so has no known base. */
static bool is_index(const Graph *graph, Value value)
{
    int64_t constant;
    if (is_with_const(graph, value, OP_ADD, &constant))
        value = operand(graph, value, 0);
    Opcode code = op_at(graph, value)->code;
    return code == OP_CONST || code == OP_SHL || code == OP_MUL || code == OP_SEXT ||
           code == OP_ZEXT;
}

static Object object_of(const Graph *graph, Value address)
{
    for (unsigned depth = 0; depth < MAX_DEPTH && op_at(graph, address)->code == OP_ADD; depth++) {
        Value left = operand(graph, address, 0);
        Value right = operand(graph, address, 1);
        if (is_index(graph, right))
            address = left;
        else if (is_index(graph, left))
            address = right;
        else
            break;
    }
    const Op *op = op_at(graph, address);
    if (op->code == OP_SLOT)
        return (Object){OBJECT_SLOT, op->b};
    if (op->code == OP_SYMBOL) {
        /* An external, a weak symbol or an alias may be another name for any global. */
        const Symbol *symbol = &graph->builder.module->symbols.at[op->b];
        bool is_own = symbol->kind == SYMBOL_DATA && tj_symbol_is_settled(symbol);
        return (Object){is_own ? OBJECT_SYMBOL : OBJECT_ARGUMENT, op->b};
    }
    if (op->code == OP_CALL &&
        tj_library_role(graph->call_graph, op_at(graph, resolve(graph, op->a))) == ROLE_ALLOCATE)
        return (Object){OBJECT_ALLOCATION, address};
    bool is_argument = op->code == OP_PARAM && graph->nodes[address].block == ENTRY_BLOCK;
    if (is_argument && op->aux == PARAM_NO_ALIAS)
        return (Object){OBJECT_RESTRICTED, address};
    return (Object){is_argument ? OBJECT_ARGUMENT : OBJECT_UNKNOWN, 0};
}

bool tj_distinct_objects(const Graph *graph, Value a, Value b)
{
    Object first = object_of(graph, a);
    if (first.kind == OBJECT_UNKNOWN)
        return false;
    Object second = object_of(graph, b);
    if (second.kind == OBJECT_UNKNOWN)
        return false;
    if (first.kind == OBJECT_ARGUMENT || second.kind == OBJECT_ARGUMENT)
        return first.kind >= OBJECT_SLOT || second.kind >= OBJECT_SLOT;
    return first.kind != second.kind || first.id != second.id;
}

/* Whether the distance from access `a` to access `b` is known. */
static bool find_distance(const Graph *graph, Value a, Value b, int64_t *distance)
{
    const Op *first = op_at(graph, operand(graph, a, 0));
    const Op *second = op_at(graph, operand(graph, b, 0));
    *distance = (int64_t)(int32_t)op_at(graph, b)->c - (int32_t)op_at(graph, a)->c;
    if (first == second)
        return true;
    *distance += (int64_t)(int32_t)second->c - (int32_t)first->c;
    return (first->code == OP_SLOT || first->code == OP_SYMBOL) && first->code == second->code &&
           first->b == second->b;
}

bool tj_may_alias(const Graph *graph, Value a, Value b)
{
    int64_t distance;
    if (find_distance(graph, a, b, &distance))
        return distance < tj_type_bytes(access_type(graph, a)) &&
               -distance < tj_type_bytes(access_type(graph, b));
    return !tj_distinct_objects(graph, operand(graph, a, 0), operand(graph, b, 0));
}

bool tj_same_address(const Graph *graph, Value a, Value b)
{
    int64_t distance;
    return find_distance(graph, a, b, &distance) && !distance;
}

bool tj_cannot_fault(const Graph *graph, Value load)
{
    const Op *address = op_at(graph, operand(graph, load, 0));
    int64_t offset = (int64_t)(int32_t)address->c + (int32_t)op_at(graph, load)->c;
    uint64_t size_bytes = 0;
    if (address->code == OP_SLOT) {
        size_bytes = graph->builder.function.slots[address->b].size_bytes;
    } else if (address->code == OP_SYMBOL) {
        const Symbol *symbol = &graph->builder.module->symbols.at[address->b];
        size_bytes = symbol->kind == SYMBOL_DATA && tj_symbol_is_settled(symbol)
                         ? symbol->data->size_bytes
                         : 0;
    }
    return offset >= 0 && (uint64_t)offset + tj_type_bytes(type_of(graph, load)) <= size_bytes;
}
