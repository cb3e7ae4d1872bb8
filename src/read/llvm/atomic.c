/* Atomic accesses and fences, through the few templates of templates/llvm.mlir. */
#include "read/llvm/llvm.h"

static const char orderings[] = "not_atomic unordered monotonic - acquire release acq_rel seq_cst";

typedef enum Update {
    EXCHANGE,
    ADD,
    SUB,
    AND,
    NAND,
    OR,
    XOR,
    SMAX,
    SMIN,
    UMAX,
    UMIN,
    FADD,
    FSUB,
    FMAX,
    FMIN,
    UINC_WRAP,
    UDEC_WRAP,
    USUB_COND,
    USUB_SAT,
    FMAXIMUM,
    FMINIMUM,
} Update;
static const char updates[] = "xchg add sub _and nand _or _xor max min umax umin fadd fsub fmax "
                              "fmin uinc_wrap udec_wrap usub_cond usub_sat fmaximum fminimum";

static const struct {
    bool is_float;
    uint8_t code; /* IntOp or FloatOp */
} plain_updates[FMINIMUM + 1] = {
    [ADD] = {false, INT_ADD},        [SUB] = {false, INT_SUB},
    [AND] = {false, INT_AND},        [OR] = {false, INT_OR},
    [XOR] = {false, INT_XOR},        [SMAX] = {false, INT_SMAX},
    [SMIN] = {false, INT_SMIN},      [UMAX] = {false, INT_UMAX},
    [UMIN] = {false, INT_UMIN},      [USUB_SAT] = {false, INT_USUB_SAT},
    [FADD] = {true, FP_ADD},         [FSUB] = {true, FP_SUB},
    [FMAX] = {true, FP_MAXNUM},      [FMIN] = {true, FP_MINNUM},
    [FMAXIMUM] = {true, FP_MAXIMUM}, [FMINIMUM] = {true, FP_MINIMUM},
};

int tj_llvm_ordering(Reader *r, Attr attr)
{
    return attr ? tj_attr_enum(r, attr, orderings) : -1;
}

bool tj_llvm_parse_ordering(Reader *r, Operation *op, const char *name)
{
    if (tj_eat_word(r, "syncscope") &&
        !(tj_expect(r, '(') && tj_llvm_parse_attr(r, op, "syncscope") && tj_expect(r, ')')))
        return false;
    return tj_llvm_parse_keyword(r, op, name);
}

/* The integer type of the same size; NULL, with the op declined, if no template takes that. */
static TypeRef access_type(Reader *r, TypeRef type)
{
    uint32_t bits = type->bits;
    if (bits >= 8 && bits <= 128 && !(bits & (bits - 1)))
        return tj_type_integer(r, bits, SIGNLESS);
    tj_decline(r);
    return NULL;
}

static Val compare_and_swap(Reader *r, Value address, Val expected, Val desired)
{
    TypeRef type = expected.type;
    Value args[5] = {address};
    memcpy(args + 1, tj_parts(&expected), type->num_parts * sizeof(Value));
    memcpy(args + 1 + type->num_parts, tj_parts(&desired), type->num_parts * sizeof(Value));
    Value old = tj_typed_template(r, "llvm.cmpxchg", type, NULL, args);
    return tj_val_of_parts(r, type, (Value[]){old, old ? old + 1 : 0});
}

static Val updated(Reader *r, Update update, Val old, Val operand)
{
    if (plain_updates[update].is_float)
        return tj_float_op(r, plain_updates[update].code, 0, (Val[]){old, operand});
    TypeRef type = old.type;
    switch (update) {
    case EXCHANGE: return operand;
    case NAND:
        return tj_int_binary(r, INT_XOR, tj_int_binary(r, INT_AND, old, operand),
                             tj_int_const(r, type, -1));
    case UINC_WRAP:
        return tj_select(r, tj_int_compare(r, ICMP_UGE, old, operand), tj_zero(r, type),
                         tj_int_binary(r, INT_ADD, old, tj_int_const(r, type, 1)));
    case UDEC_WRAP: /* zero wraps to the largest number, so both limits are one minimum */
        return tj_int_binary(r, INT_UMIN, operand,
                             tj_int_binary(r, INT_SUB, old, tj_int_const(r, type, 1)));
    case USUB_COND:
        return tj_select(r, tj_int_compare(r, ICMP_UGE, old, operand),
                         tj_int_binary(r, INT_SUB, old, operand), old);
    default: return tj_int_binary(r, plain_updates[update].code, old, operand);
    }
}

/* Returns the bits that were replaced. */
static Val update_in_loop(Reader *r, Update update, Value address, Val operand, TypeRef bits)
{
    Builder *builder = &r->builder;
    BlockId retry = tj_build_new_block(builder);
    BlockId done = tj_build_new_block(builder);
    Val guess = tj_load(r, bits, address, 0, EFFECT_ORDERED);
    tj_build_jump(builder, tj_edge(r, retry, (Vals){&guess, 1}));
    if (!tj_begin_block(r, retry, &guess, 1))
        return guess;
    Val desired = updated(r, update, tj_bitcast(r, guess, operand.type), operand);
    Val old = compare_and_swap(r, address, guess, tj_bitcast(r, desired, bits));
    Value is_swapped = tj_int_compare(r, ICMP_EQ, old, guess);
    tj_build_branch(builder, is_swapped, (Successor){.block = done},
                    tj_edge(r, retry, (Vals){&old, 1}));
    tj_build_begin_block(builder, done);
    return old;
}

static Val update_memory(Reader *r, Update update, Value address, Val operand, TypeRef bits)
{
    if (update > SUB || bits->num_parts > 1)
        return update_in_loop(r, update, address, operand, bits);
    if (update == SUB)
        operand = tj_int_binary(r, INT_SUB, tj_zero(r, bits), operand);
    const char *name = update == EXCHANGE ? "llvm.atomicrmw.xchg" : "llvm.atomicrmw.add";
    Value args[] = {address, tj_bitcast(r, operand, bits).one};
    return tj_val(bits, tj_typed_template(r, name, bits, NULL, args));
}

bool tj_llvm_lower_atomic_load(Reader *r, Operation *op)
{
    TypeRef type = tj_result_type(r, op);
    int ordering = tj_llvm_ordering(r, tj_find_attr(op, "ordering"));
    TypeRef bits = ordering < 0 ? NULL : access_type(r, type);
    if (!bits)
        return false;
    Value address = op->operands.at[0].one;
    Val value;
    if (bits->num_parts > 1)
        value = compare_and_swap(r, address, tj_zero(r, bits), tj_zero(r, bits));
    else if (ordering <= MONOTONIC)
        value = tj_load(r, bits, address, 0, EFFECT_ORDERED);
    else
        value = tj_val(bits, tj_typed_template(r, "llvm.load.seq_cst", bits, NULL, &address));
    return tj_result(r, op, tj_bitcast(r, value, type));
}

bool tj_llvm_lower_atomic_store(Reader *r, Operation *op)
{
    int ordering = tj_llvm_ordering(r, tj_find_attr(op, "ordering"));
    TypeRef bits = ordering < 0 ? NULL : access_type(r, op->operands.at[0].type);
    if (!bits)
        return false;
    Value address = op->operands.at[1].one;
    Val value = tj_bitcast(r, op->operands.at[0], bits);
    if (bits->num_parts > 1)
        update_in_loop(r, EXCHANGE, address, value, bits);
    else if (ordering <= MONOTONIC)
        tj_store(r, value, address, 0, EFFECT_ORDERED);
    else
        tj_typed_template(r, ordering == RELEASE ? "llvm.store.release" : "llvm.store.seq_cst",
                          bits, NULL, (Value[]){address, value.one});
    return true;
}

/* `: !llvm.ptr, T`, where T is the type of every other operand. */
static bool parse_access_types(Reader *r, Operation *op)
{
    TypeRef first = tj_parse_attr_dict(r, op) ? tj_parse_colon_type(r) : NULL;
    bool has_pointer_type = tj_eat(r, ','); /* MLIR 16 and older left it out */
    return first && tj_resolve(r, op, 0, has_pointer_type ? first : r->ptr) &&
           tj_resolve_from(r, op, 1, has_pointer_type ? tj_parse_type(r) : first);
}

static bool parse_update(Reader *r, Operation *op)
{
    tj_eat_word(r, "volatile");
    return tj_llvm_parse_keyword(r, op, "bin_op") && tj_parse_operands(r, op) &&
           tj_llvm_parse_ordering(r, op, "ordering") && parse_access_types(r, op);
}

static bool lower_update(Reader *r, Operation *op)
{
    Attr attr = tj_require_attr(r, op, "bin_op");
    int update = attr ? tj_attr_enum(r, attr, updates) : -1;
    if (update < 0 || tj_llvm_ordering(r, tj_require_attr(r, op, "ordering")) < 0)
        return false;
    Val operand = op->operands.at[1];
    TypeRef bits = access_type(r, operand.type);
    const char *kinds = plain_updates[update].is_float ? "pf" : "pi";
    if (!bits || !tj_llvm_check_operands(r, op, update == EXCHANGE ? "p" : kinds))
        return false;
    Val old = update_memory(r, (Update)update, op->operands.at[0].one, operand, bits);
    return tj_result(r, op, tj_bitcast(r, old, operand.type));
}

static bool parse_compare_exchange(Reader *r, Operation *op)
{
    tj_eat_word(r, "weak");
    tj_eat_word(r, "volatile");
    return tj_parse_operands(r, op) && tj_llvm_parse_ordering(r, op, "success_ordering") &&
           tj_llvm_parse_keyword(r, op, "failure_ordering") && parse_access_types(r, op);
}

static bool lower_compare_exchange(Reader *r, Operation *op)
{
    const Val *operands = op->operands.at;
    TypeRef type = operands[1].type;
    TypeRef bits = access_type(r, type);
    if (!bits || !tj_llvm_check_operands(r, op, "p") ||
        !tj_check_types(r, tj_operands_from(op, 2), &type, 1, "new values"))
        return false;
    Val expected = tj_bitcast(r, operands[1], bits);
    Val old = compare_and_swap(r, operands[0].one, expected, tj_bitcast(r, operands[2], bits));
    Value is_swapped = tj_int_compare(r, ICMP_EQ, old, expected);
    return tj_llvm_pair_result(r, op, tj_bitcast(r, old, type), tj_val(r->i1, is_swapped));
}

void tj_llvm_compiler_barrier(Reader *r)
{
    tj_build_named(&r->builder, "llvm.fence.singlethread", NULL);
}

static bool parse_fence(Reader *r, Operation *op)
{
    return tj_llvm_parse_ordering(r, op, "ordering") && tj_parse_attr_dict(r, op);
}

static bool lower_fence(Reader *r, Operation *op)
{
    Attr scope = tj_find_attr(op, "syncscope");
    int ordering = tj_llvm_ordering(r, tj_require_attr(r, op, "ordering"));
    if (ordering < ACQUIRE)
        return tj_op_error(r, "needs the ordering acquire, release, acq_rel or seq_cst");
    if (scope && tj_is_word(scope, "\"singlethread\""))
        tj_llvm_compiler_barrier(r);
    else
        tj_build_named(&r->builder,
                       ordering == SEQ_CST ? "llvm.fence.seq_cst" : "llvm.fence.acq_rel", NULL);
    return true;
}

const OpDef tj_llvm_atomic_ops[] = {
    {"llvm.atomicrmw", parse_update, lower_update, 2, OP_HAS_RULES, 0},
    {"llvm.cmpxchg", parse_compare_exchange, lower_compare_exchange, 3, OP_HAS_RULES, 0},
    {"llvm.fence", parse_fence, lower_fence, 0, 0, 0},
    {0},
};
