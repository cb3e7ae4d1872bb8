/* Intrinsics that compute a number, and calls of any intrinsic by its name in LLVM.
 * One that is not here is declined, and so generated on first use. */
#include "dialects/llvm/llvm.h"
#include "lower/floats/floats.h"

#include <stdio.h>

/* Checks the operands as `kinds` says, and that they share one type. */
static bool check_alike(Lowerer *l, const Operation *op, const char *kinds)
{
    if (!tj_llvm_check_operands(l, op, kinds))
        return false;
    for (uint32_t i = 1; kinds[i]; i++)
        if (op->operands.at[i].type != op->operands.at[0].type)
            return tj_op_error(l, "needs operands of one type");
    return true;
}

static TypeRef integer_result(Lowerer *l, const Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    if (type->kind == TYPE_INTEGER)
        return type;
    tj_op_error(l, "needs an integer result, not %s", tj_type_text(l, type));
    return NULL;
}

/* Its flag only adds poison, so it is ignored. */
static bool lower_flagged_unary(Lowerer *l, Operation *op)
{
    return tj_llvm_check_operands(l, op, "i") &&
           tj_result(l, op, tj_int_unary(l, op->def->code, op->operands.at[0]));
}

enum { IS_SIGNED = 0x100 };

static bool lower_overflow(Lowerer *l, Operation *op)
{
    if (!check_alike(l, op, "ii"))
        return false;
    Value wrapped;
    TypedValue value = tj_int_overflow(l, op->def->code & ~IS_SIGNED, op->def->code & IS_SIGNED,
                                       op->operands.at[0], op->operands.at[1], &wrapped);
    return tj_llvm_pair_result(l, op, value, tj_typed(l->i1, wrapped));
}

static bool lower_three_way(Lowerer *l, Operation *op)
{
    TypeRef type = integer_result(l, op);
    if (!type || !check_alike(l, op, "ii"))
        return false;
    TypedValue a = op->operands.at[0];
    TypedValue b = op->operands.at[1];
    TypedValue is_less = tj_typed(l->i1, tj_int_compare(l, op->def->code, a, b));
    TypedValue is_greater = tj_typed(l->i1, tj_int_compare(l, op->def->code, b, a));
    return tj_result(l, op,
                     tj_int_binary(l, INT_SUB, tj_int_cast(l, is_greater, type, false),
                                   tj_int_cast(l, is_less, type, false)));
}

static bool lower_pointer_mask(Lowerer *l, Operation *op)
{
    if (!tj_llvm_check_operands(l, op, "pi"))
        return false;
    Value mask = tj_llvm_index(l, op->operands.at[1], false);
    return tj_llvm_pointer_result(l, op,
                                  tj_ir_binary(&l->ir, OP_AND, op->operands.at[0].one, mask));
}

static bool lower_power(Lowerer *l, Operation *op)
{
    return tj_llvm_check_operands(l, op, "fi") &&
           tj_result(l, op, tj_float_powi(l, op->operands.at[0], op->operands.at[1]));
}

static bool lower_float_class(Lowerer *l, Operation *op)
{
    int64_t mask;
    if (!tj_llvm_check_operands(l, op, "f"))
        return false;
    if (op->operands.count == 1 || !tj_is_const(l, op->operands.at[1].one, &mask)) {
        Attr attr = tj_require_attr(l, op, "bit");
        if (!attr || !tj_attr_int(l, attr, &mask))
            return false;
    }
    return tj_result(l, op,
                     tj_typed(l->i1, tj_float_is_class(l, op->operands.at[0], (unsigned)mask)));
}

typedef enum Library { LROUND, LRINT, LDEXP, FREXP, MODF } Library;

/* A float in a type that libm has. */
static TypedValue widened(Lowerer *l, TypedValue value)
{
    return value.type->bits < 32 ? tj_float_cast(l, value, l->f32) : value;
}

/* Calls the row's function for the type of the first argument, which is `widened`. */
static TypedValue call_library(Lowerer *l, const Operation *op, TypedValues args,
                               TypeRef result_type)
{
    static const char stems[][8] = {"lround", "lrint", "ldexp", "frexp", "modf"};
    static const char suffixes[FLOAT_OTHER][5] = {
        [FLOAT_F32] = "f", [FLOAT_F80] = "l", [FLOAT_F128] = "f128"};
    char name[sizeof *stems + sizeof *suffixes];
    TypedValue result = tj_undef(l, result_type);
    TypeRef type = tj_call_type(l, args, &result_type, 1, false);
    if (type && snprintf(name, sizeof name, "%s%s", stems[op->def->code],
                         suffixes[args.at[0].type->format]) > 0)
        tj_call(l, tj_runtime_symbol(l, name), type, NULL, args.at, &result,
                &(Manner){.effects = EFFECT_ANY});
    return result;
}

static bool lower_round_to_integer(Lowerer *l, Operation *op)
{
    TypeRef type = integer_result(l, op);
    if (!type || !tj_llvm_check_operands(l, op, "f"))
        return false;
    TypedValue value = widened(l, op->operands.at[0]);
    TypedValue rounded = call_library(l, op, (TypedValues){&value, 1}, l->i64);
    return tj_result(l, op, tj_int_cast(l, rounded, type, true));
}

static bool lower_scale(Lowerer *l, Operation *op)
{
    if (!tj_llvm_check_operands(l, op, "fi"))
        return false;
    TypedValue value = op->operands.at[0];
    TypedValue exponent = op->operands.at[1];
    if (exponent.type->bits > 32) {
        exponent = tj_int_binary(l, INT_SMIN, exponent, tj_int_const(l, exponent.type, INT32_MAX));
        exponent = tj_int_binary(l, INT_SMAX, exponent, tj_int_const(l, exponent.type, INT32_MIN));
    }
    TypedValue args[] = {widened(l, value), tj_int_cast(l, exponent, l->i32, true)};
    TypedValue scaled = call_library(l, op, (TypedValues){args, 2}, args[0].type);
    return tj_result(l, op, tj_float_cast(l, scaled, value.type));
}

/* `frexp` and `modf`, which give their second result through a pointer. */
static bool lower_split(Lowerer *l, Operation *op)
{
    if (!tj_llvm_check_operands(l, op, "f"))
        return false;
    TypeRef type = op->operands.at[0].type;
    TypeRef pair = tj_result_type(l, op);
    bool has_exponent = op->def->code == FREXP;
    if (pair->num_members != 2 || (has_exponent && pair->members[1].type->kind != TYPE_INTEGER))
        return tj_op_error(l, "cannot give %s", tj_type_text(l, pair));
    TypedValue args[] = {widened(l, op->operands.at[0]),
                         tj_typed(l->ptr, tj_frame_memory(l, 16, 16))};
    TypedValue first = call_library(l, op, (TypedValues){args, 2}, args[0].type);
    TypedValue second = tj_load(l, has_exponent ? l->i32 : first.type, args[1].one, 0, 0);
    second = has_exponent ? tj_int_cast(l, second, pair->members[1].type, true)
                          : tj_float_cast(l, second, type);
    return tj_llvm_pair_result(l, op, tj_float_cast(l, first, type), second);
}

static bool lower_sine_cosine(Lowerer *l, Operation *op)
{
    if (!tj_llvm_check_operands(l, op, "f"))
        return false;
    unsigned liberties = tj_liberties(l, op);
    TypedValue sine = tj_apply_float(l, FP_SIN, liberties, op->operands.at);
    return tj_llvm_pair_result(l, op, sine, tj_apply_float(l, FP_COS, liberties, op->operands.at));
}

static bool lower_saturating_cast(Lowerer *l, Operation *op)
{
    TypeRef type = integer_result(l, op);
    if (!type || !tj_llvm_check_operands(l, op, "f"))
        return false;
    TypedValue value = op->operands.at[0];
    if ((value.type != l->f32 && value.type != l->f64) || type->bits > 64)
        return tj_decline(l);
    bool is_signed = op->def->code == IS_SIGNED;
    uint64_t max = UINT64_MAX >> (64 - type->bits) >> is_signed;
    double limit = max ? 2 * (double)(max - (max >> 1)) : 1; /* max + 1, exactly */
    TypedValue low = tj_float_const(l, value.type, is_signed ? -limit : 0);
    TypedValue high = tj_float_const(l, value.type, limit);
    TypedValue result = tj_float_to_int(l, value, type, is_signed);
    result = tj_select(l, tj_float_compare(l, FCMP_OLT, value, low),
                       tj_int_const(l, type, is_signed ? (int64_t)~max : 0), result);
    result = tj_select(l, tj_float_compare(l, FCMP_OGE, value, high),
                       tj_int_const(l, type, (int64_t)max), result);
    return tj_result(
        l, op, tj_select(l, tj_float_compare(l, FCMP_UNO, value, value), tj_zero(l, type), result));
}

/* An entry of a table that holds distances from its own start. */
static bool lower_load_relative(Lowerer *l, Operation *op)
{
    IrBuilder *builder = &l->ir;
    if (!tj_llvm_check_operands(l, op, "pi"))
        return false;
    Value table = op->operands.at[0].one;
    Value entry = tj_ir_binary(builder, OP_ADD, table, tj_llvm_index(l, op->operands.at[1], true));
    Value distance =
        tj_ir_unary(builder, OP_SEXT, TY_I64, tj_ir_load(builder, TY_I32, entry, 0, 0));
    return tj_llvm_pointer_result(l, op, tj_ir_binary(builder, OP_ADD, table, distance));
}

/* Programs use it to measure the stack. LLVM allows null for a frame that cannot be found. */
/* Outer frames are found by their frame pointers, which other code may not keep. */
static Value frame_of(Lowerer *l, const Operation *op)
{
    enum { MAX_LEVEL = 255 };
    int64_t level;
    if (!tj_llvm_check_operands(l, op, "i"))
        return 0;
    if (!tj_llvm_is_constant(l, op->operands.at[0], &level) || level < 0 || level > MAX_LEVEL)
        return tj_op_error(l, "needs a constant from 0 to %d", MAX_LEVEL);
    Value frame =
        tj_ir_raw(&l->ir, (Op){.code = OP_FRAME, .type = TY_I64, .effects = EFFECT_ORDERED});
    while (level--)
        frame =
            tj_ir_load(&l->ir, TY_I64, frame, l->module->target->outer_frame_at, EFFECT_ORDERED);
    return frame;
}

static bool lower_frame_address(Lowerer *l, Operation *op)
{
    Value frame = frame_of(l, op);
    return frame && tj_llvm_pointer_result(l, op, frame);
}

static bool lower_return_address(Lowerer *l, Operation *op)
{
    Value frame = frame_of(l, op);
    return frame &&
           tj_llvm_pointer_result(l, op,
                                  tj_ir_load(&l->ir, TY_I64, frame,
                                             l->module->target->return_address_at, EFFECT_ORDERED));
}

/* "Unknown", which is 0 when operand 1 asks for a lower bound. */
static bool lower_object_size(Lowerer *l, Operation *op)
{
    TypeRef type = integer_result(l, op);
    if (!type || !tj_llvm_check_operands(l, op, "pi"))
        return false;
    Value is_lower = tj_int_cast(l, op->operands.at[1], l->i1, false).one;
    return tj_result(l, op, tj_select(l, is_lower, tj_zero(l, type), tj_int_const(l, type, -1)));
}

#define IN_FAMILY(family, name, lower, count, code)                                                \
    {"llvm.intr." name,                                                                            \
     tj_parse_functional,                                                                          \
     lower,                                                                                        \
     count,                                                                                        \
     TRAIT_ELEMENTWISE | TRAIT_LLVM | (family),                                                    \
     code}
#define ROW(name, lower, count, code) IN_FAMILY(0, name, lower, count, code)
#define INT(name, count, code) IN_FAMILY(FAMILY_INT, name, tj_lower_int, count, code)
#define FLOAT(name, count, code) IN_FAMILY(FAMILY_FLOAT, name, tj_lower_float, count, code)

const OpDef tj_llvm_intrinsic_ops[] = {
    INT("smin", 2, INT_SMIN),
    INT("smax", 2, INT_SMAX),
    INT("umin", 2, INT_UMIN),
    INT("umax", 2, INT_UMAX),
    INT("sadd.sat", 2, INT_SADD_SAT),
    INT("uadd.sat", 2, INT_UADD_SAT),
    INT("ssub.sat", 2, INT_SSUB_SAT),
    INT("usub.sat", 2, INT_USUB_SAT),
    INT("sshl.sat", 2, INT_SSHL_SAT),
    INT("ushl.sat", 2, INT_USHL_SAT),
    INT("ctpop", 1, INT_CTPOP),
    INT("bswap", 1, INT_BSWAP),
    INT("bitreverse", 1, INT_BITREVERSE),
    INT("fshl", 3, INT_FSHL),
    INT("fshr", 3, INT_FSHR),
    IN_FAMILY(FAMILY_INT, "abs", lower_flagged_unary, 1, INT_ABS),
    ROW("ctlz", lower_flagged_unary, 1, INT_CTLZ),
    ROW("cttz", lower_flagged_unary, 1, INT_CTTZ),
    ROW("sadd.with.overflow", lower_overflow, 2, INT_ADD | IS_SIGNED),
    ROW("uadd.with.overflow", lower_overflow, 2, INT_ADD),
    ROW("ssub.with.overflow", lower_overflow, 2, INT_SUB | IS_SIGNED),
    ROW("usub.with.overflow", lower_overflow, 2, INT_SUB),
    ROW("smul.with.overflow", lower_overflow, 2, INT_MUL | IS_SIGNED),
    ROW("umul.with.overflow", lower_overflow, 2, INT_MUL),
    ROW("scmp", lower_three_way, 2, ICMP_SLT),
    ROW("ucmp", lower_three_way, 2, ICMP_ULT),
    ROW("ptrmask", lower_pointer_mask, 2, 0),
    FLOAT("fabs", 1, FP_ABS),
    FLOAT("copysign", 2, FP_COPYSIGN),
    FLOAT("fma", 3, FP_FMA),
    FLOAT("minnum", 2, FP_MINNUM),
    FLOAT("maxnum", 2, FP_MAXNUM),
    FLOAT("minimum", 2, FP_MINIMUM),
    FLOAT("maximum", 2, FP_MAXIMUM),
    FLOAT("sqrt", 1, FP_SQRT),
    FLOAT("pow", 2, FP_POW),
    FLOAT("ceil", 1, FP_CEIL),
    FLOAT("floor", 1, FP_FLOOR),
    FLOAT("trunc", 1, FP_TRUNC),
    FLOAT("round", 1, FP_ROUND),
    FLOAT("roundeven", 1, FP_ROUNDEVEN),
    FLOAT("rint", 1, FP_RINT),
    FLOAT("nearbyint", 1, FP_NEARBYINT),
    FLOAT("exp", 1, FP_EXP),
    FLOAT("exp2", 1, FP_EXP2),
    FLOAT("exp10", 1, FP_EXP10),
    FLOAT("log", 1, FP_LOG),
    FLOAT("log2", 1, FP_LOG2),
    FLOAT("log10", 1, FP_LOG10),
    FLOAT("sin", 1, FP_SIN),
    FLOAT("cos", 1, FP_COS),
    FLOAT("tan", 1, FP_TAN),
    FLOAT("asin", 1, FP_ASIN),
    FLOAT("acos", 1, FP_ACOS),
    FLOAT("atan", 1, FP_ATAN),
    FLOAT("atan2", 2, FP_ATAN2),
    FLOAT("sinh", 1, FP_SINH),
    FLOAT("cosh", 1, FP_COSH),
    FLOAT("tanh", 1, FP_TANH),
    IN_FAMILY(FAMILY_MULTIPLY_ADD, "fmuladd", tj_lower_fmuladd, 3, 0),
    ROW("powi", lower_power, 2, 0),
    ROW("is.fpclass", lower_float_class, 1, 0),
    ROW("lround", lower_round_to_integer, 1, LROUND),
    ROW("llround", lower_round_to_integer, 1, LROUND),
    ROW("lrint", lower_round_to_integer, 1, LRINT),
    ROW("llrint", lower_round_to_integer, 1, LRINT),
    ROW("ldexp", lower_scale, 2, LDEXP),
    ROW("frexp", lower_split, 1, FREXP),
    ROW("sincos", lower_sine_cosine, 1, 0),
    {0},
};

/* MLIR has no op for these, or spells it differently. */
static const OpDef unlisted[] = {
    ROW("modf", lower_split, 1, MODF),
    ROW("fptosi.sat", lower_saturating_cast, 1, IS_SIGNED),
    ROW("fptoui.sat", lower_saturating_cast, 1, 0),
    {"llvm.intr.load.relative", NULL, lower_load_relative, 2, TRAIT_LLVM, 0},
    {"llvm.intr.frameaddress", NULL, lower_frame_address, 1, TRAIT_LLVM, 0},
    {"llvm.intr.returnaddress", NULL, lower_return_address, 1, TRAIT_LLVM, 0},
    {"llvm.intr.objectsize", NULL, lower_object_size, 4, TRAIT_LLVM, 0},
    {"llvm.intr.arithmetic.fence", NULL, tj_llvm_lower_identity, 1, TRAIT_LLVM, 0},
    {"llvm.intr.donothing", NULL, tj_llvm_lower_nothing, 0, TRAIT_LLVM, 0},
    {"llvm.intr.sideeffect", NULL, tj_llvm_lower_nothing, 0, TRAIT_LLVM, 0},
    {"llvm.intr.fake.use", NULL, tj_llvm_lower_nothing, 0, TRAIT_LLVM, 0},
    {0},
};

/* The op's name for "llvm.va_start.p0" is "llvm.intr.vastart": no underscores, and no types. */
static void spell_as_op(Text name, char *spelled, size_t size_bytes)
{
    size_t length = (size_t)snprintf(spelled, size_bytes, "llvm.intr");
    for (size_t i = strlen("llvm"); i < name.length && length + 1 < size_bytes; i++) {
        const char *at = name.at + i;
        bool is_type = *at == '.' && i + 2 < name.length &&
                       (tj_char_is(at[2], CHAR_DIGIT) || (at[1] == 'b' && at[2] == 'f'));
        if (is_type)
            break;
        if (*at != '_')
            spelled[length++] = *at;
    }
    spelled[length] = '\0';
}

static const OpDef *find_intrinsic(Text name)
{
    const OpDef *const tables[] = {tj_llvm_memory_ops,   tj_llvm_intrinsic_ops, unlisted,
                                   tj_llvm_variadic_ops, tj_llvm_exception_ops, tj_llvm_branch_ops,
                                   tj_llvm_hint_ops};
    char spelled[64];
    spell_as_op(name, spelled, sizeof spelled);
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        for (const OpDef *def = tables[i]; def->name; def++)
            if (strcmp(def->name, spelled) == 0)
                return def;
    return NULL;
}

/* A template would have these act on a frame or registers of its own. */
static bool is_bound_to_frame(Text name)
{
    static const char *const starts[] = {"eh.",
                                         "seh.",
                                         "init.trampoline",
                                         "adjust.trampoline",
                                         "addressofreturnaddress",
                                         "sponentry",
                                         "localescape",
                                         "localrecover",
                                         "localaddress",
                                         "read_register",
                                         "read_volatile_register",
                                         "write_register",
                                         "stackprotector",
                                         "experimental.stackmap",
                                         "experimental.patchpoint",
                                         "experimental.gc.",
                                         "experimental.deoptimize",
                                         "experimental.guard",
                                         "gcroot",
                                         "gcread",
                                         "gcwrite",
                                         "get.dynamic.area.offset",
                                         "call.preallocated.",
                                         "icall.branch.funnel",
                                         "swift.",
                                         "stackaddress",
                                         "x86.seh.",
                                         "callbr."};
    const char *rest = name.at + strlen("llvm.");
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (name.length >= strlen("llvm.") + strlen(starts[i]) &&
            memcmp(rest, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

bool tj_llvm_lower_named_intrinsic(Lowerer *l, Operation *op, Text name)
{
    const OpDef *def = find_intrinsic(name);
    if (!def && is_bound_to_frame(name))
        return tj_refuse(l, "cannot call '%.*s', which depends on LLVM's own frames",
                         (int)name.length, name.at);
    if (!def || (int64_t)op->operands.count < def->num_operands)
        return tj_decline(l);
    op->def = def;
    return tj_lower_op(l, op);
}
