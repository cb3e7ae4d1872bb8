/* Atomic accesses and fences, through the few templates of templates/llvm.mlir. */
#include "dialects/llvm/llvm.h"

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

int tj_llvm_ordering(Lowerer *l, Attr attr)
{
    return attr ? tj_attr_enum(l, attr, orderings) : -1;
}

bool tj_llvm_parse_ordering(Parser *p, Operation *op, const char *name)
{
    if (tj_eat_word(p, "syncscope") &&
        !(tj_expect(p, '(') && tj_llvm_parse_attr(p, op, "syncscope") && tj_expect(p, ')')))
        return false;
    return tj_llvm_parse_keyword(p, op, name);
}

/* The integer type of the same size; NULL, with the op declined, if no template takes that. */
static TypeRef access_type(Lowerer *l, TypeRef type)
{
    uint32_t bits = type->bits;
    if (bits >= 8 && bits <= 128 && !(bits & (bits - 1)))
        return tj_type_integer(l, bits, SIGNLESS);
    tj_decline(l);
    return NULL;
}

static TypedValue compare_and_swap(Lowerer *l, Value address, TypedValue expected,
                                   TypedValue desired)
{
    TypeRef type = expected.type;
    Value args[5] = {address};
    memcpy(args + 1, tj_parts(&expected), type->num_parts * sizeof(Value));
    memcpy(args + 1 + type->num_parts, tj_parts(&desired), type->num_parts * sizeof(Value));
    Value old = tj_typed_template(l, "llvm.cmpxchg", type, NULL, args);
    return tj_typed_of_parts(l, type, (Value[]){old, old ? old + 1 : 0});
}

static TypedValue updated(Lowerer *l, Update update, TypedValue old, TypedValue operand)
{
    if (plain_updates[update].is_float)
        return tj_float_op(l, plain_updates[update].code, 0, (TypedValue[]){old, operand});
    TypeRef type = old.type;
    switch (update) {
    case EXCHANGE: return operand;
    case NAND:
        return tj_int_binary(l, INT_XOR, tj_int_binary(l, INT_AND, old, operand),
                             tj_int_const(l, type, -1));
    case UINC_WRAP:
        return tj_select(l, tj_int_compare(l, ICMP_UGE, old, operand), tj_zero(l, type),
                         tj_int_binary(l, INT_ADD, old, tj_int_const(l, type, 1)));
    case UDEC_WRAP: /* zero wraps to the largest number, so both limits are one minimum */
        return tj_int_binary(l, INT_UMIN, operand,
                             tj_int_binary(l, INT_SUB, old, tj_int_const(l, type, 1)));
    case USUB_COND:
        return tj_select(l, tj_int_compare(l, ICMP_UGE, old, operand),
                         tj_int_binary(l, INT_SUB, old, operand), old);
    default: return tj_int_binary(l, plain_updates[update].code, old, operand);
    }
}

/* Returns the bits that were replaced. */
static TypedValue update_in_loop(Lowerer *l, Update update, Value address, TypedValue operand,
                                 TypeRef bits)
{
    IrBuilder *builder = &l->ir;
    BlockId retry = tj_ir_new_block(builder);
    BlockId done = tj_ir_new_block(builder);
    TypedValue guess = tj_load(l, bits, address, 0, EFFECT_ORDERED);
    tj_ir_jump(builder, tj_edge(l, retry, (TypedValues){&guess, 1}));
    if (!tj_begin_block(l, retry, &guess, 1))
        return guess;
    TypedValue desired = updated(l, update, tj_bitcast(l, guess, operand.type), operand);
    TypedValue old = compare_and_swap(l, address, guess, tj_bitcast(l, desired, bits));
    Value is_swapped = tj_int_compare(l, ICMP_EQ, old, guess);
    tj_ir_branch(builder, is_swapped, (Successor){.block = done},
                 tj_edge(l, retry, (TypedValues){&old, 1}));
    tj_ir_begin_block(builder, done);
    return old;
}

static TypedValue update_memory(Lowerer *l, Update update, Value address, TypedValue operand,
                                TypeRef bits)
{
    if (update > SUB || bits->num_parts > 1)
        return update_in_loop(l, update, address, operand, bits);
    if (update == SUB)
        operand = tj_int_binary(l, INT_SUB, tj_zero(l, bits), operand);
    const char *name = update == EXCHANGE ? "llvm.atomicrmw.xchg" : "llvm.atomicrmw.add";
    Value args[] = {address, tj_bitcast(l, operand, bits).one};
    return tj_typed(bits, tj_typed_template(l, name, bits, NULL, args));
}

bool tj_llvm_lower_atomic_load(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    int ordering = tj_llvm_ordering(l, tj_find_attr(op, "ordering"));
    TypeRef bits = ordering < 0 ? NULL : access_type(l, type);
    if (!bits)
        return false;
    Value address = op->operands.at[0].one;
    TypedValue value;
    if (bits->num_parts > 1)
        value = compare_and_swap(l, address, tj_zero(l, bits), tj_zero(l, bits));
    else if (ordering <= MONOTONIC)
        value = tj_load(l, bits, address, 0, EFFECT_ORDERED);
    else
        value = tj_typed(bits, tj_typed_template(l, "llvm.load.seq_cst", bits, NULL, &address));
    return tj_result(l, op, tj_bitcast(l, value, type));
}

bool tj_llvm_lower_atomic_store(Lowerer *l, Operation *op)
{
    int ordering = tj_llvm_ordering(l, tj_find_attr(op, "ordering"));
    TypeRef bits = ordering < 0 ? NULL : access_type(l, op->operands.at[0].type);
    if (!bits)
        return false;
    Value address = op->operands.at[1].one;
    TypedValue value = tj_bitcast(l, op->operands.at[0], bits);
    if (bits->num_parts > 1)
        update_in_loop(l, EXCHANGE, address, value, bits);
    else if (ordering <= MONOTONIC)
        tj_store(l, value, address, 0, EFFECT_ORDERED);
    else
        tj_typed_template(l, ordering == RELEASE ? "llvm.store.release" : "llvm.store.seq_cst",
                          bits, NULL, (Value[]){address, value.one});
    return true;
}

/* `: !llvm.ptr, T`, where T is the type of every other operand. */
static bool parse_access_types(Parser *p, Operation *op)
{
    TypeRef first = tj_parse_attr_dict(p, op) ? tj_parse_colon_type(p) : NULL;
    bool has_pointer_type = tj_eat(p, ','); /* MLIR 16 and older left it out */
    return first && tj_resolve(p, op, 0, has_pointer_type ? first : p->l->ptr) &&
           tj_resolve_from(p, op, 1, has_pointer_type ? tj_parse_type(p) : first);
}

static bool parse_update(Parser *p, Operation *op)
{
    tj_eat_word(p, "volatile");
    return tj_llvm_parse_keyword(p, op, "bin_op") && tj_parse_operands(p, op) &&
           tj_llvm_parse_ordering(p, op, "ordering") && parse_access_types(p, op);
}

static bool lower_update(Lowerer *l, Operation *op)
{
    Attr attr = tj_require_attr(l, op, "bin_op");
    int update = attr ? tj_attr_enum(l, attr, updates) : -1;
    if (update < 0 || tj_llvm_ordering(l, tj_require_attr(l, op, "ordering")) < 0)
        return false;
    TypedValue operand = op->operands.at[1];
    TypeRef bits = access_type(l, operand.type);
    const char *kinds = plain_updates[update].is_float ? "pf" : "pi";
    if (!bits || !tj_llvm_check_operands(l, op, update == EXCHANGE ? "p" : kinds))
        return false;
    TypedValue old = update_memory(l, (Update)update, op->operands.at[0].one, operand, bits);
    return tj_result(l, op, tj_bitcast(l, old, operand.type));
}

static bool parse_compare_exchange(Parser *p, Operation *op)
{
    tj_eat_word(p, "weak");
    tj_eat_word(p, "volatile");
    return tj_parse_operands(p, op) && tj_llvm_parse_ordering(p, op, "success_ordering") &&
           tj_llvm_parse_keyword(p, op, "failure_ordering") && parse_access_types(p, op);
}

static bool lower_compare_exchange(Lowerer *l, Operation *op)
{
    const TypedValue *operands = op->operands.at;
    TypeRef type = operands[1].type;
    TypeRef bits = access_type(l, type);
    if (!bits || !tj_llvm_check_operands(l, op, "p") ||
        !tj_check_types(l, tj_operands_from(op, 2), &type, 1, "new values"))
        return false;
    TypedValue expected = tj_bitcast(l, operands[1], bits);
    TypedValue old =
        compare_and_swap(l, operands[0].one, expected, tj_bitcast(l, operands[2], bits));
    Value is_swapped = tj_int_compare(l, ICMP_EQ, old, expected);
    return tj_llvm_pair_result(l, op, tj_bitcast(l, old, type), tj_typed(l->i1, is_swapped));
}

void tj_llvm_compiler_barrier(Lowerer *l)
{
    tj_ir_named(&l->ir, "llvm.fence.singlethread", NULL);
}

static bool parse_fence(Parser *p, Operation *op)
{
    return tj_llvm_parse_ordering(p, op, "ordering") && tj_parse_attr_dict(p, op);
}

static bool lower_fence(Lowerer *l, Operation *op)
{
    Attr scope = tj_find_attr(op, "syncscope");
    int ordering = tj_llvm_ordering(l, tj_require_attr(l, op, "ordering"));
    if (ordering < ACQUIRE)
        return tj_op_error(l, "needs the ordering acquire, release, acq_rel or seq_cst");
    if (tj_attr_is_string(l, scope, "singlethread"))
        tj_llvm_compiler_barrier(l);
    else
        tj_ir_named(&l->ir, ordering == SEQ_CST ? "llvm.fence.seq_cst" : "llvm.fence.acq_rel",
                    NULL);
    return true;
}

const OpDef tj_llvm_atomic_ops[] = {
    {"llvm.atomicrmw", parse_update, lower_update, 2, TRAIT_RULES | TRAIT_LLVM, 0},
    {"llvm.cmpxchg", parse_compare_exchange, lower_compare_exchange, 3, TRAIT_RULES | TRAIT_LLVM,
     0},
    {"llvm.fence", parse_fence, lower_fence, 0, TRAIT_LLVM, 0},
    {0},
};
