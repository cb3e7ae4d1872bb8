/* Branches and switches, for cf and llvm alike. */
#include "lower/lower.h"

/* The generic form has its operands in groups instead. */
static TypedValues successor_operands(const Operation *op, uint32_t index)
{
    const OpSuccessor *successor = &op->successors.at[index];
    return (TypedValues){op->operands.at + successor->first_operand, successor->num_operands};
}

static bool check_successors(Lowerer *l, const Operation *op, uint32_t count)
{
    return op->successors.count == count ||
           tj_op_error(l, "takes %u successor%s, not %u", count, count == 1 ? "" : "s",
                       op->successors.count);
}

bool tj_lower_br(Lowerer *l, Operation *op)
{
    if (!check_successors(l, op, 1))
        return false;
    tj_ir_jump(&l->ir, tj_successor_edge(l, op, 0, tj_operands_from(op, 0)));
    return true;
}

/* Empty if the op has none. */
static Ints read_weights(Lowerer *l, const Operation *op)
{
    Attr attr = tj_find_attr(op, "branch_weights");
    Ints weights = {0};
    if (!attr || !tj_attr_ints(l, attr, &weights) || !weights.count ||
        !tj_needs_verifying(l, op->start))
        return weights;
    bool has_weight = false;
    for (uint32_t i = 0; i < weights.count; i++)
        has_weight |= weights.at[i] != 0;
    if (weights.count != op->successors.count || !has_weight)
        tj_op_error(l, "needs a weight for each successor, and one that is not 0");
    return weights;
}

static unsigned likelihood(Lowerer *l, const Operation *op)
{
    enum { LOPSIDED = 8 };
    Ints weights = read_weights(l, op);
    if (weights.count != 2)
        return BRANCH_UNKNOWN;
    uint32_t taken = (uint32_t)weights.at[0];
    uint32_t not_taken = (uint32_t)weights.at[1];
    if (taken / LOPSIDED > not_taken)
        return BRANCH_LIKELY;
    return not_taken / LOPSIDED > taken ? BRANCH_UNLIKELY : BRANCH_UNKNOWN;
}

static bool check_groups(Lowerer *l, const Operation *op)
{
    return !op->is_generic || (op->segments.count == 3 && op->segments.at[0] == 1) ||
           tj_op_error(l, "needs 'operandSegmentSizes' with three sizes, of which the first is 1");
}

bool tj_lower_cond_br(Lowerer *l, Operation *op)
{
    if (!check_successors(l, op, 2) || !check_groups(l, op) || !tj_check_operand(l, op, 0, l->i1))
        return false;
    Successor edges[2];
    for (uint32_t i = 0; i < 2; i++)
        edges[i] = tj_successor_edge(
            l, op, i, op->is_generic ? tj_segment(op, i + 1) : successor_operands(op, i));
    Op branch = {.code = OP_BRANCH, .aux = (uint8_t)likelihood(l, op), .a = op->operands.at[0].one};
    tj_ir_terminator(&l->ir, branch, edges, 2);
    return true;
}

static bool generic_edges(Lowerer *l, const Operation *op, Successor *edges)
{
    Ints sizes;
    TypedValues rest = tj_segment(op, 2);
    if (!tj_attr_ints(l, tj_require_attr(l, op, "case_operand_segments"), &sizes))
        return false;
    edges[0] = tj_successor_edge(l, op, 0, tj_segment(op, 1));
    for (uint32_t i = 0; i + 1 < op->successors.count; i++) {
        if (i >= sizes.count || (uint64_t)sizes.at[i] > rest.count)
            return tj_op_error(l, "has operands that 'case_operand_segments' does not describe");
        uint32_t size = (uint32_t)sizes.at[i];
        edges[i + 1] = tj_successor_edge(l, op, i + 1, (TypedValues){rest.at, size});
        rest = (TypedValues){rest.at + size, rest.count - size};
    }
    return true;
}

static bool read_case_values(Lowerer *l, const Operation *op, TypeRef type, uint8_t *bytes)
{
    uint32_t num_cases = op->successors.count - 1;
    if (op->is_generic) {
        Attr values =
            (num_cases ? tj_require_attr(l, op, "case_values") : tj_find_attr(op, "case_values"));
        return (!num_cases && !values) || (tj_attr_bytes(l, values, type, num_cases, bytes) &&
                                           tj_verify_element_count(l, values, num_cases));
    }
    for (uint32_t i = 0; i < num_cases; i++) {
        Attr number = tj_text_attr((const char *)op->numbers.at[i]);
        int64_t value; /* MLIR cuts a case to the selector's width */
        if (type->num_parts > 1 ? !tj_attr_bytes(l, number, type, 1, bytes)
                                : !tj_attr_int(l, number, &value))
            return false;
        if (type->num_parts == 1)
            memcpy(bytes, &value, type->size_bytes);
        bytes += type->size_bytes;
    }
    return true;
}

static void build_compares(Lowerer *l, TypedValue selector, const uint8_t *bytes,
                           const Successor *edges, uint32_t num_cases)
{
    for (uint32_t i = 0; i < num_cases; i++) {
        TypedValue value =
            tj_typed_of_bytes(l, selector.type, bytes + i * selector.type->size_bytes);
        Successor next = {.block = tj_ir_new_block(&l->ir)};
        tj_ir_branch(&l->ir, tj_int_compare(l, ICMP_EQ, selector, value), edges[i + 1], next);
        tj_ir_begin_block(&l->ir, next.block);
    }
    tj_ir_jump(&l->ir, edges[0]);
}

static bool build_switch(Lowerer *l, TypedValue selector, const uint8_t *bytes,
                         const Successor *edges, uint32_t num_cases)
{
    TypeRef type = selector.type;
    SwitchCase *cases = TJ_NEW(&l->local, SwitchCase, num_cases);
    if (!cases)
        return false;
    unsigned unused = 64 - type->bits;
    for (uint32_t i = 0; i < num_cases; i++) {
        uint64_t word = 0;
        memcpy(&word, bytes + i * type->size_bytes, type->size_bytes);
        cases[i] = (SwitchCase){(int64_t)(word << unused) >> unused, i + 1};
    }
    if (type->bits == 1 || type->bits != tj_type_bits(type->machine))
        selector = tj_int_cast(l, selector, l->i64, true);
    tj_ir_switch(&l->ir, selector.one, cases, num_cases, edges, num_cases + 1);
    return true;
}

bool tj_lower_switch(Lowerer *l, Operation *op)
{
    uint32_t count = op->successors.count;
    if (!check_groups(l, op) || (!count && !check_successors(l, op, 1)))
        return false;
    TypedValue selector = op->operands.at[0];
    if (selector.type->kind != TYPE_INTEGER)
        return tj_op_error(l, "needs an integer, not %s", tj_type_text(l, selector.type));
    Successor *edges = TJ_NEW(&l->local, Successor, count);
    uint8_t *bytes = tj_arena_alloc(&l->local, count * selector.type->size_bytes);
    if (!edges || !bytes || (op->is_generic && !generic_edges(l, op, edges)))
        return false;
    for (uint32_t i = 0; !op->is_generic && i < count; i++)
        edges[i] = tj_successor_edge(l, op, i, successor_operands(op, i));
    read_weights(l, op);
    if (!read_case_values(l, op, selector.type, bytes) || tj_failed(l->diag))
        return false;
    if (selector.type->num_parts == 1)
        return build_switch(l, selector, bytes, edges, count - 1);
    build_compares(l, selector, bytes, edges, count - 1);
    return true;
}
