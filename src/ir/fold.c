/* Folds one op by looking at its operands and no further, so it takes constant time.
 * Making a constant may move the ops, so they are held by value here. */
#include "ir/fold.h"

#include <string.h>

/* Keeps a symbol's folded offset well within the reach of every target's relocations. */
enum { MAX_FOLDED_OFFSET = 1 << 24 };

static Value make_int(IrBuilder *builder, Type type, uint64_t bits)
{
    return tj_ir_const(builder, type, tj_sign_extend(type, (int64_t)bits));
}

static Value make_bool(IrBuilder *builder, bool truth)
{
    return tj_ir_const(builder, TY_I1, truth ? -1 : 0);
}

static Value make_float(IrBuilder *builder, Type type, double number)
{
    int64_t bits = 0;
    float narrow = (float)number;
    if (type == TY_F32)
        memcpy(&bits, &narrow, sizeof narrow);
    else
        memcpy(&bits, &number, sizeof number);
    return tj_ir_const(builder, type, bits);
}

static double float_value(const Op *op)
{
    int64_t bits = tj_const_bits(op);
    float narrow;
    double wide;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return op->type == TY_F32 ? narrow : wide;
}

static bool is_power_of_two(uint64_t number)
{
    return number && !(number & (number - 1));
}

/* Makes `op` into `a code constant`. Returns 0, which asks the caller to build it. */
static Value rewrite(IrBuilder *builder, Op *op, Opcode code, Value a, uint64_t constant)
{
    op->code = code;
    op->effects = 0;
    op->a = a;
    op->b = make_int(builder, op->type, constant);
    return 0;
}

static Value evaluate_division(IrBuilder *builder, const Op *op, int64_t a, int64_t b)
{
    Type type = op->type;
    uint64_t ua = tj_zero_extend(type, a);
    uint64_t ub = tj_zero_extend(type, b);
    if (!b || !ub)
        return 0;
    if (op->code == OP_UDIV || op->code == OP_UREM)
        return make_int(builder, type, op->code == OP_UDIV ? ua / ub : ua % ub);
    if (b == -1 && ua == (uint64_t)1 << (tj_type_bits(type) - 1))
        return 0;
    return make_int(builder, type, (uint64_t)(op->code == OP_SDIV ? a / b : a % b));
}

static Value evaluate_int(IrBuilder *builder, const Op *op, int64_t a, int64_t b)
{
    Type type = op->type;
    unsigned width = tj_type_bits(type);
    uint64_t ua = tj_zero_extend(type, a);
    uint64_t ub = tj_zero_extend(type, b);
    unsigned shift = ub & (width - 1); /* a longer one is poison */
    switch (op->code) {
    case OP_ADD: return make_int(builder, type, ua + ub);
    case OP_SUB: return make_int(builder, type, ua - ub);
    case OP_MUL: return make_int(builder, type, ua * ub);
    case OP_SMULH: return make_int(builder, type, (uint64_t)((__int128)a * b >> width));
    case OP_UMULH: return make_int(builder, type, (uint64_t)((unsigned __int128)ua * ub >> width));
    case OP_AND: return make_int(builder, type, ua & ub);
    case OP_OR: return make_int(builder, type, ua | ub);
    case OP_XOR: return make_int(builder, type, ua ^ ub);
    case OP_SHL: return make_int(builder, type, ua << shift);
    case OP_LSHR: return make_int(builder, type, ua >> shift);
    case OP_ASHR: return make_int(builder, type, (uint64_t)(a >> shift));
    case OP_ROTR: return make_int(builder, type, ua >> shift | ua << ((width - shift) % width));
    default: return evaluate_division(builder, op, a, b);
    }
}

/* Whether `op` is `something code constant`. */
static bool has_constant(const IrBuilder *builder, const Op *op, Opcode code, int64_t *constant)
{
    if (op->code != code || tj_ir_op(builder, op->b)->code != OP_CONST)
        return false;
    *constant = tj_const_bits(tj_ir_op(builder, op->b));
    return true;
}

static Value fold_add_constant(IrBuilder *builder, Op *op, const Op *a, int64_t constant)
{
    int64_t inner;
    if (!constant)
        return op->a;
    if (a->code == OP_SYMBOL || a->code == OP_SLOT) {
        int64_t offset = (int64_t)((uint64_t)constant + (uint64_t)(int64_t)(int32_t)a->c);
        if (offset < -MAX_FOLDED_OFFSET || offset > MAX_FOLDED_OFFSET)
            return 0;
        return a->code == OP_SYMBOL ? tj_ir_symbol(builder, a->b, (int32_t)offset)
                                    : tj_ir_slot_address(builder, a->b, (int32_t)offset);
    }
    if (!has_constant(builder, a, OP_ADD, &inner))
        return 0;
    int64_t sum;
    bool wraps =
        __builtin_add_overflow(inner, constant, &sum) || sum != tj_sign_extend(op->type, sum);
    if (!tj_sign_extend(op->type, sum))
        return a->a;
    op->aux &= wraps ? 0 : a->aux & WRAP_NO_SIGNED;
    return rewrite(builder, op, OP_ADD, a->a, (uint64_t)sum);
}

static Value fold_multiply_constant(IrBuilder *builder, Op *op, int64_t constant)
{
    uint64_t magnitude = tj_zero_extend(op->type, constant);
    if (constant == 0 || constant == 1)
        return constant ? op->a : op->b;
    if (!is_power_of_two(magnitude))
        return 0;
    if (constant < 0)
        op->aux = 0;
    return rewrite(builder, op, OP_SHL, op->a, (uint64_t)__builtin_ctzll(magnitude));
}

static Value fold_divide_constant(IrBuilder *builder, Op *op, int64_t constant)
{
    uint64_t magnitude = tj_zero_extend(op->type, constant);
    if (constant == 1)
        return op->code == OP_SDIV || op->code == OP_UDIV ? op->a : make_int(builder, op->type, 0);
    if (op->code == OP_UDIV && is_power_of_two(magnitude))
        return rewrite(builder, op, OP_LSHR, op->a, (uint64_t)__builtin_ctzll(magnitude));
    if (op->code == OP_UREM && is_power_of_two(magnitude))
        return rewrite(builder, op, OP_AND, op->a, magnitude - 1);
    if (constant && constant != -1)
        op->effects = 0; /* it cannot trap */
    return 0;
}

static Value fold_xor_constant(IrBuilder *builder, Op *op, const Op *a, int64_t constant)
{
    int64_t inner;
    if (!constant)
        return op->a;
    if (a->code == OP_ICMP || a->code == OP_FCMP) {
        *op = *a;
        op->aux = (uint8_t)tj_predicate_negated(a->code, a->aux);
    } else if (has_constant(builder, a, OP_XOR, &inner)) {
        return inner == constant ? a->a
                                 : rewrite(builder, op, OP_XOR, a->a, (uint64_t)(inner ^ constant));
    }
    return 0;
}

static Value fold_int_constant(IrBuilder *builder, Op *op, const Op *a, int64_t constant)
{
    switch (op->code) {
    case OP_SUB: {
        int64_t negated = tj_sign_extend(op->type, (int64_t)(0 - (uint64_t)constant));
        op->aux &= negated == constant ? 0 : WRAP_NO_SIGNED;
        rewrite(builder, op, OP_ADD, op->a, (uint64_t)negated);
        return fold_add_constant(builder, op, a, negated);
    }
    case OP_ADD: return fold_add_constant(builder, op, a, constant);
    case OP_MUL: return fold_multiply_constant(builder, op, constant);
    case OP_SMULH:
    case OP_UMULH: return constant ? 0 : op->b;
    case OP_AND:
        if (constant == 0 || constant == -1)
            return constant ? op->a : op->b;
        return 0;
    case OP_OR:
        if (constant == 0 || constant == -1)
            return constant ? op->b : op->a;
        return 0;
    case OP_XOR: return fold_xor_constant(builder, op, a, constant);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
    case OP_ROTR: {
        int64_t amount = constant & (int64_t)(tj_type_bits(op->type) - 1);
        if (!amount)
            return op->a;
        return amount == constant ? 0 : rewrite(builder, op, op->code, op->a, (uint64_t)amount);
    }
    default: return fold_divide_constant(builder, op, constant);
    }
}

static Value fold_int(IrBuilder *builder, Op *op, const Op *a, const Op *b)
{
    if (b->code == OP_CONST)
        return a->code == OP_CONST ? evaluate_int(builder, op, tj_const_bits(a), tj_const_bits(b))
                                   : fold_int_constant(builder, op, a, tj_const_bits(b));
    if (op->a != op->b)
        return 0;
    if (op->code == OP_SUB || op->code == OP_XOR)
        return make_int(builder, op->type, 0);
    return op->code == OP_AND || op->code == OP_OR ? op->a : 0;
}

/* A double has more than twice a float's precision, so rounding twice changes nothing. */
static Value evaluate_float(IrBuilder *builder, const Op *op, double a, double b)
{
    switch (op->code) {
    case OP_FADD: return make_float(builder, op->type, a + b);
    case OP_FSUB: return make_float(builder, op->type, a - b);
    case OP_FMUL: return make_float(builder, op->type, a * b);
    default: return make_float(builder, op->type, a / b);
    }
}

bool tj_has_exact_reciprocal(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    double magnitude = __builtin_fabs(number);
    return !(bits << 12) && magnitude >= 0x1p-126 && magnitude <= 0x1p126;
}

static Value fold_float(IrBuilder *builder, Op *op, const Op *a, const Op *b)
{
    if (b->code != OP_CONST || tj_type_is_vector(op->type))
        return 0;
    double number = float_value(b);
    if (a->code == OP_CONST)
        return evaluate_float(builder, op, float_value(a), number);
    if (op->code == OP_FADD || op->code == OP_FSUB)
        return number == 0 && (tj_const_bits(b) != 0) == (op->code == OP_FADD) ? op->a : 0;
    if (number == 1)
        return op->a;
    if (op->code == OP_FDIV && tj_has_exact_reciprocal(number)) {
        op->code = OP_FMUL;
        op->b = make_float(builder, op->type, 1 / number);
    }
    return 0;
}

/* Sign extension keeps the unsigned order too. */
bool tj_compare_ints(IntPredicate predicate, int64_t a, int64_t b)
{
    switch (predicate) {
    case ICMP_EQ: return a == b;
    case ICMP_NE: return a != b;
    case ICMP_SLT: return a < b;
    case ICMP_SLE: return a <= b;
    case ICMP_SGT: return a > b;
    case ICMP_SGE: return a >= b;
    case ICMP_ULT: return (uint64_t)a < (uint64_t)b;
    case ICMP_ULE: return (uint64_t)a <= (uint64_t)b;
    case ICMP_UGT: return (uint64_t)a > (uint64_t)b;
    default: return (uint64_t)a >= (uint64_t)b;
    }
}

/* Compares with a constant a value that is 0 or `if_set`, as the I1 `bit` says. */
static Value fold_bit_compare(IrBuilder *builder, Op *op, Value bit, int64_t if_set,
                              int64_t constant)
{
    bool when_set = tj_compare_ints(op->aux, if_set, constant);
    if (when_set == tj_compare_ints(op->aux, 0, constant))
        return make_bool(builder, when_set);
    if (when_set)
        return bit;
    op->aux = 0;
    rewrite(builder, op, OP_XOR, bit, 1);
    return fold_xor_constant(builder, op, tj_ir_op(builder, bit), -1);
}

static Value fold_int_compare(IrBuilder *builder, Op *op, const Op *a, const Op *b)
{
    if (b->code != OP_CONST)
        return op->a == op->b ? make_bool(builder, tj_compare_ints(op->aux, 0, 0)) : 0;
    int64_t constant = tj_const_bits(b);
    if (a->code == OP_CONST)
        return make_bool(builder, tj_compare_ints(op->aux, tj_const_bits(a), constant));
    if (a->type == TY_I1)
        return fold_bit_compare(builder, op, op->a, -1, constant);
    if ((a->code == OP_ZEXT || a->code == OP_SEXT) && tj_ir_type(builder, a->a) == TY_I1)
        return fold_bit_compare(builder, op, a->a, a->code == OP_ZEXT ? 1 : -1, constant);
    if (constant || op->aux < ICMP_ULT)
        return 0;
    if (op->aux == ICMP_ULT || op->aux == ICMP_UGE)
        return make_bool(builder, op->aux == ICMP_UGE);
    op->aux = op->aux == ICMP_ULE ? ICMP_EQ : ICMP_NE;
    return 0;
}

static Value fold_float_compare(IrBuilder *builder, const Op *op, const Op *a, const Op *b)
{
    enum { EQUAL = 1, GREATER = 2, LESS = 4, UNORDERED = 8 };
    static const uint8_t holds_when[NUM_FCMP] = {0, 1,  2,  3,  4,  5,  6, 7,
                                                 9, 10, 11, 12, 13, 14, 8, 15};
    if (op->aux == FCMP_FALSE || op->aux == FCMP_TRUE)
        return make_bool(builder, op->aux == FCMP_TRUE);
    if (a->code != OP_CONST || b->code != OP_CONST || tj_type_is_vector(a->type))
        return 0;
    double x = float_value(a);
    double y = float_value(b);
    unsigned relation = (x == y ? EQUAL : 0) | (x > y ? GREATER : 0) | (x < y ? LESS : 0);
    return make_bool(builder, holds_when[op->aux] & (relation ? relation : UNORDERED));
}

static Value fold_select(IrBuilder *builder, Op *op)
{
    const Op *condition = tj_ir_op(builder, op->a);
    const Op *b = tj_ir_op(builder, op->b);
    const Op *c = tj_ir_op(builder, op->c);
    if (condition->code == OP_CONST)
        return condition->b ? op->b : op->c;
    if (op->b == op->c)
        return op->b;
    if (!tj_type_is_int(op->type) || c->code != OP_CONST)
        return 0;
    if (op->type == TY_I1 && !c->b) {
        *op = (Op){.code = OP_AND, .type = TY_I1, .a = op->a, .b = op->b};
        return fold_int(builder, op, condition, b);
    }
    if (b->code == OP_CONST && tj_const_bits(b) == 1 && !tj_const_bits(c))
        *op = (Op){.code = OP_ZEXT, .type = op->type, .a = op->a};
    return 0;
}

static Value fold_constant_unary(IrBuilder *builder, const Op *op, const Op *a)
{
    int64_t bits = tj_const_bits(a);
    if (op->code == OP_FNEG)
        return tj_ir_const(builder, op->type,
                           (int64_t)((uint64_t)bits ^ (uint64_t)1 << (tj_type_bits(a->type) - 1)));
    if (op->code == OP_ZEXT || !tj_type_is_int(op->type))
        return tj_ir_const(builder, op->type, (int64_t)tj_zero_extend(a->type, bits));
    return make_int(builder, op->type, (uint64_t)bits);
}

static Value fold_unary(IrBuilder *builder, Op *op)
{
    const Op *a = tj_ir_op(builder, op->a);
    if (op->code != OP_FNEG && op->type == a->type)
        return op->a;
    if (a->code == OP_CONST && !tj_type_is_vector(a->type))
        return fold_constant_unary(builder, op, a);
    if (op->code == OP_FNEG || op->code == OP_BITCAST)
        return a->code == op->code ? a->a : 0;
    bool is_extension = a->code == OP_SEXT || a->code == OP_ZEXT;
    if (op->code == OP_TRUNC && is_extension) {
        Type source = tj_ir_type(builder, a->a);
        if (source == op->type)
            return a->a;
        op->code = source < op->type ? a->code : OP_TRUNC;
        op->a = a->a;
    } else if (a->code == op->code || a->code == OP_ZEXT) {
        op->code = a->code;
        op->a = a->a;
    }
    return 0;
}

static Value fold_freeze(IrBuilder *builder, const Op *op)
{
    const Op *a = tj_ir_op(builder, op->a);
    if (a->code == OP_UNDEF)
        return tj_ir_const(builder, op->type, 0);
    return a->code == OP_CONST || a->code == OP_SYMBOL || a->code == OP_SLOT || a->code == OP_FREEZE
               ? op->a
               : 0;
}

Value tj_fold(IrBuilder *builder, Op *op)
{
    if (op->code == OP_SELECT)
        return fold_select(builder, op);
    if (op->code == OP_FNEG || op->code >= OP_TRUNC)
        return op->code == OP_FREEZE ? fold_freeze(builder, op) : fold_unary(builder, op);
    bool is_compare = op->code == OP_ICMP || op->code == OP_FCMP;
    if (tj_ir_op(builder, op->a)->code == OP_CONST &&
        (is_compare || tj_op_is(op, IS_COMMUTATIVE))) {
        Value constant = op->a;
        op->a = op->b;
        op->b = constant;
        if (is_compare)
            op->aux = (uint8_t)tj_predicate_swapped(op->code, op->aux);
    }
    /* If a new constant moves the ops, these still read the same in the arena. */
    const Op *a = tj_ir_op(builder, op->a);
    const Op *b = tj_ir_op(builder, op->b);
    if (op->code < OP_FADD)
        return fold_int(builder, op, a, b);
    if (op->code == OP_ICMP)
        return fold_int_compare(builder, op, a, b);
    return is_compare ? fold_float_compare(builder, op, a, b) : fold_float(builder, op, a, b);
}
