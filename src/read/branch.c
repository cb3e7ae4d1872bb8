/* Branches and switches, for cf and llvm alike. */
#include "read/core.h"
#include "read/verify/verify.h"

/* The generic form has its operands in groups instead. */
static Vals successor_operands(const Operation *op, uint32_t index)
{
    const OpSuccessor *successor = &op->successors.at[index];
    return (Vals){op->operands.at + successor->first_operand, successor->num_operands};
}

static bool check_successors(Reader *r, const Operation *op, uint32_t count)
{
    return op->successors.count == count ||
           tj_op_error(r, "takes %u successor%s, not %u", count, count == 1 ? "" : "s",
                       op->successors.count);
}

bool tj_parse_br(Reader *r, Operation *op)
{
    return tj_parse_successor(r, op) && tj_parse_attr_dict(r, op);
}

bool tj_lower_br(Reader *r, Operation *op)
{
    if (!check_successors(r, op, 1))
        return false;
    tj_build_jump(&r->builder, tj_successor_edge(r, op, 0, tj_operands_from(op, 0)));
    return true;
}

bool tj_parse_cond_br(Reader *r, Operation *op)
{
    if (!tj_parse_operand(r, op) || !tj_resolve(r, op, 0, r->i1))
        return false;
    if (tj_eat_word(r, "weights") &&
        !(tj_expect(r, '(') && tj_add_attr(r, op, "branch_weights", tj_parse_attr(r)) &&
          tj_expect(r, ')')))
        return false;
    return tj_expect(r, ',') && tj_parse_successor(r, op) && tj_expect(r, ',') &&
           tj_parse_successor(r, op) && tj_parse_attr_dict(r, op);
}

/* Empty if the op has none. */
static Ints read_weights(Reader *r, const Operation *op)
{
    Attr attr = tj_find_attr(op, "branch_weights");
    Ints weights = {0};
    if (!attr || !tj_attr_ints(r, attr, &weights) || !weights.count ||
        !tj_needs_verifying(r, op->start))
        return weights;
    bool has_weight = false;
    for (uint32_t i = 0; i < weights.count; i++)
        has_weight |= weights.at[i] != 0;
    if (weights.count != op->successors.count || !has_weight)
        tj_op_error(r, "needs a weight for each successor, and one that is not 0");
    return weights;
}

static unsigned likelihood(Reader *r, const Operation *op)
{
    enum { LOPSIDED = 8 };
    Ints weights = read_weights(r, op);
    if (weights.count != 2)
        return BRANCH_UNKNOWN;
    uint32_t taken = (uint32_t)weights.at[0];
    uint32_t not_taken = (uint32_t)weights.at[1];
    if (taken / LOPSIDED > not_taken)
        return BRANCH_LIKELY;
    return not_taken / LOPSIDED > taken ? BRANCH_UNLIKELY : BRANCH_UNKNOWN;
}

static bool check_groups(Reader *r, const Operation *op)
{
    return !op->is_generic || (op->segments.count == 3 && op->segments.at[0] == 1) ||
           tj_op_error(r, "needs 'operandSegmentSizes' with three sizes, of which the first is 1");
}

bool tj_lower_cond_br(Reader *r, Operation *op)
{
    if (!check_successors(r, op, 2) || !check_groups(r, op) || !tj_resolve(r, op, 0, r->i1))
        return false;
    Successor edges[2];
    for (uint32_t i = 0; i < 2; i++)
        edges[i] = tj_successor_edge(
            r, op, i, op->is_generic ? tj_segment(op, i + 1) : successor_operands(op, i));
    Op branch = {.code = OP_BRANCH, .aux = (uint8_t)likelihood(r, op), .a = op->operands.at[0].one};
    tj_build_terminator(&r->builder, branch, edges, 2);
    return true;
}

/* Each case is kept as the offset of its number in the text, which may be of any width. */
static bool parse_case(Reader *r, Operation *op)
{
    return TJ_PUSH(r->scratch, op->numbers, r->at - r->text) && tj_parse_untyped_attr(r) &&
           tj_expect(r, ':') && tj_parse_successor(r, op);
}

/* cf: `%x : T, [default: ^a, 1: ^b]`. llvm: `%x : T, ^a [1: ^b]`. */
bool tj_parse_switch(Reader *r, Operation *op)
{
    if (!tj_parse_operand(r, op) || !tj_resolve(r, op, 0, tj_parse_colon_type(r)) ||
        !tj_expect(r, ','))
        return false;
    bool has_more;
    if (!tj_is_llvm_op(op->def)) {
        if (!tj_expect(r, '[') || !tj_expect_word(r, "default") || !tj_expect(r, ':') ||
            !tj_parse_successor(r, op))
            return false;
        has_more = tj_eat(r, ',');
    } else {
        if (!tj_parse_successor(r, op) || !tj_expect(r, '['))
            return false;
        has_more = *r->at != ']';
    }
    for (; has_more; has_more = tj_eat(r, ','))
        if (!parse_case(r, op))
            return false;
    return tj_expect(r, ']') && tj_parse_attr_dict(r, op);
}

static bool generic_edges(Reader *r, const Operation *op, Successor *edges)
{
    Ints sizes;
    Vals rest = tj_segment(op, 2);
    if (!tj_attr_ints(r, tj_require_attr(r, op, "case_operand_segments"), &sizes))
        return false;
    edges[0] = tj_successor_edge(r, op, 0, tj_segment(op, 1));
    for (uint32_t i = 0; i + 1 < op->successors.count; i++) {
        if (i >= sizes.count || (uint64_t)sizes.at[i] > rest.count)
            return tj_op_error(r, "has operands that 'case_operand_segments' does not describe");
        uint32_t size = (uint32_t)sizes.at[i];
        edges[i + 1] = tj_successor_edge(r, op, i + 1, (Vals){rest.at, size});
        rest = (Vals){rest.at + size, rest.count - size};
    }
    return true;
}

static bool read_case_values(Reader *r, const Operation *op, TypeRef type, uint8_t *bytes)
{
    uint32_t num_cases = op->successors.count - 1;
    if (op->is_generic) {
        Attr values =
            (num_cases ? tj_require_attr(r, op, "case_values") : tj_find_attr(op, "case_values"));
        return (!num_cases && !values) || (tj_attr_bytes(r, values, type, num_cases, bytes) &&
                                           tj_verify_element_count(r, values, num_cases));
    }
    for (uint32_t i = 0; i < num_cases; i++) {
        Attr number = r->text + op->numbers.at[i];
        int64_t value; /* MLIR cuts a case to the selector's width */
        if (type->num_parts > 1 ? !tj_attr_bytes(r, number, type, 1, bytes)
                                : !tj_attr_int(r, number, &value))
            return false;
        if (type->num_parts == 1)
            memcpy(bytes, &value, type->size_bytes);
        bytes += type->size_bytes;
    }
    return true;
}

static void build_compares(Reader *r, Val selector, const uint8_t *bytes, const Successor *edges,
                           uint32_t num_cases)
{
    for (uint32_t i = 0; i < num_cases; i++) {
        Val value = tj_val_of_bytes(r, selector.type, bytes + i * selector.type->size_bytes);
        Successor next = {.block = tj_build_new_block(&r->builder)};
        tj_build_branch(&r->builder, tj_int_compare(r, ICMP_EQ, selector, value), edges[i + 1],
                        next);
        tj_build_begin_block(&r->builder, next.block);
    }
    tj_build_jump(&r->builder, edges[0]);
}

static bool build_switch(Reader *r, Val selector, const uint8_t *bytes, const Successor *edges,
                         uint32_t num_cases)
{
    TypeRef type = selector.type;
    SwitchCase *cases = TJ_NEW(&r->local, SwitchCase, num_cases);
    if (!cases)
        return false;
    unsigned unused = 64 - type->bits;
    for (uint32_t i = 0; i < num_cases; i++) {
        uint64_t word = 0;
        memcpy(&word, bytes + i * type->size_bytes, type->size_bytes);
        cases[i] = (SwitchCase){(int64_t)(word << unused) >> unused, i + 1};
    }
    if (type->bits == 1 || type->bits != tj_type_bits(type->machine))
        selector = tj_int_cast(r, selector, r->i64, true);
    tj_build_switch(&r->builder, selector.one, cases, num_cases, edges, num_cases + 1);
    return true;
}

bool tj_lower_switch(Reader *r, Operation *op)
{
    uint32_t count = op->successors.count;
    if (!check_groups(r, op) || (!count && !check_successors(r, op, 1)))
        return false;
    Val selector = op->operands.at[0];
    if (selector.type->kind != TYPE_INTEGER)
        return tj_op_error(r, "needs an integer, not %s", tj_type_text(r, selector.type));
    Successor *edges = TJ_NEW(&r->local, Successor, count);
    uint8_t *bytes = tj_arena_alloc(&r->local, count * selector.type->size_bytes);
    if (!edges || !bytes || (op->is_generic && !generic_edges(r, op, edges)))
        return false;
    for (uint32_t i = 0; !op->is_generic && i < count; i++)
        edges[i] = tj_successor_edge(r, op, i, successor_operands(op, i));
    read_weights(r, op);
    if (!read_case_values(r, op, selector.type, bytes) || tj_failed(r->diag))
        return false;
    if (selector.type->num_parts == 1)
        return build_switch(r, selector, bytes, edges, count - 1);
    build_compares(r, selector, bytes, edges, count - 1);
    return true;
}
