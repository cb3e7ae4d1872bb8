/* Float ops. f32 and f64 use opcodes and templates; narrower ones use the formulas in floats/;
 * whatever LLVM leaves to libm is a direct call of it. */
#include "base/hash.h"
#include "lower/floats/floats.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

enum { NUM_CACHED = 64, MAX_KEY_BYTES = 128, NUM_LIBM_FORMATS = 4 };

typedef struct Cached {
    const char *name;
    TypeRef type, second;
    uint32_t use;
} Cached;

typedef struct Scalars {
    Cached templates[NUM_CACHED];
    SymbolId libm[NUM_FLOAT_OPS][NUM_LIBM_FORMATS];
} Scalars;

static const struct {
    char name[12];
    uint8_t num_operands;
} float_ops[] = {
#define X(code, name, num_operands) {name, num_operands},
    TJ_FLOAT_OPS(X)
#undef X
};

/* Made on first use, which a small integer program never pays for. */
static Scalars *scalars(Lowerer *l)
{
    if (!l->scalars)
        l->scalars = TJ_NEW_ZEROED(l->scratch, Scalars, 1);
    return l->scalars;
}

static uint32_t find_template(Lowerer *l, const char *name, TypeRef type, TypeRef second)
{
    char key[MAX_KEY_BYTES];
    size_t length = strnlen(name, MAX_KEY_BYTES / 2 - 1);
    memcpy(key, name, length);
    for (unsigned i = 0; i < (second ? 2 : 1); i++) {
        key[length++] = '.';
        tj_type_print(i ? second : type, key + length, MAX_KEY_BYTES / 4);
        length += strlen(key + length);
    }
    const Template *t = tj_store_find(l->module->store, key, length);
    if (!t)
        return tj_unsupported(l, "cannot be compiled for %s: there is no template '%s'",
                              l->module->target->name, key);
    return tj_module_use_template(l->module, t, key, length);
}

Value tj_typed_template(Lowerer *l, const char *name, TypeRef type, TypeRef second,
                        const Value *args)
{
    if (!type || !scalars(l) || tj_failed(l->diag))
        return 0;
    uint64_t hash =
        tj_hash_mix((uintptr_t)name, (uint64_t)type->id << 32 | (second ? second->id : 0));
    Cached *cached = &l->scalars->templates[tj_hash_mix(hash, 0) % NUM_CACHED];
    if (cached->name != name || cached->type != type || cached->second != second)
        *cached = (Cached){name, type, second, find_template(l, name, type, second)};
    return tj_ir_template(&l->ir, cached->use, args);
}

/* A template's results follow one another. */
static TypedValue results_of(Lowerer *l, TypeRef type, Value first)
{
    if (TJ_LIKELY(type->num_parts == 1))
        return tj_typed(type, first);
    return first ? tj_typed_of_parts(l, type, (Value[]){first, first + 1}) : tj_undef(l, type);
}

/* Returns the end. A float has one part, or two where an f128 is kept in general registers. */
static Value *list_parts(Value *to, const TypedValue *values, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        for (uint32_t k = 0; k < values[i].type->num_parts; k++)
            *to++ = tj_parts(&values[i])[k];
    return to;
}

unsigned tj_float_arity(FloatOp code)
{
    return float_ops[code].num_operands;
}

static bool is_machine_float(TypeRef type)
{
    return type->machine == TY_F32 || type->machine == TY_F64;
}

static bool is_known(const Lowerer *l, TypedValue a, double *value)
{
    int64_t bits;
    float narrow;
    if (!is_machine_float(a.type) || !tj_is_const(l, a.one, &bits))
        return false;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(value, &bits, sizeof *value);
    *value = a.type->machine == TY_F32 ? narrow : *value;
    return !isnan(*value);
}

TypedValue tj_float_const(Lowerer *l, TypeRef type, double value)
{
    uint8_t bytes[16] = {0};
    uint32_t bits;
    if (type->format != FLOAT_OTHER)
        tj_encode_float(type->format, value, bytes);
    else if (tj_encode_small_float(type, value, &bits))
        memcpy(bytes, &bits, sizeof bits);
    else
        tj_refuse(l, "needs the constant %g, which %s does not have", value, type->name);
    return tj_typed_of_bytes(l, type, bytes);
}

bool tj_has_half_casts(const Lowerer *l)
{
    static const char key[] = "arith.extf.f16.f32";
    return tj_store_find(l->module->store, key, sizeof key - 1);
}

TypedValue tj_float_cast(Lowerer *l, TypedValue a, TypeRef type)
{
    double known;
    if (a.type == type)
        return a;
    if (is_known(l, a, &known) && type->format != FLOAT_OTHER)
        return tj_float_const(l, type, known);
    /* Any wider type may have a template that gives f16, which may be one instruction. */
    if (tj_is_narrow_float(a.type) ||
        (tj_is_narrow_float(type) && (type->format != FLOAT_F16 || !tj_has_half_casts(l))))
        return tj_narrow_cast(l, a, type, ROUND_TO_EVEN);
    const char *name = a.type->bits < type->bits ? "arith.extf" : "arith.truncf";
    return results_of(l, type, tj_typed_template(l, name, a.type, type, tj_parts(&a)));
}

/* Rounds to nearest, and then moves the magnitude's bits by one if that went the wrong way. */
TypedValue tj_float_truncate(Lowerer *l, TypedValue a, TypeRef type, Rounding rounding)
{
    IrBuilder *b = &l->ir;
    if (tj_is_narrow_float(type))
        return tj_narrow_cast(l, a, type, rounding);
    TypedValue nearest = tj_float_cast(l, a, type);
    TypeRef bits_type = rounding ? tj_type_integer(l, type->bits, SIGNLESS) : NULL;
    if (!bits_type)
        return nearest;
    TypedValue bits = tj_bitcast(l, nearest, bits_type);
    TypedValue one = tj_int_const(l, bits_type, 1);
    TypedValue larger = tj_bitcast(l, tj_int_binary(l, INT_ADD, bits, one), type);
    TypedValue rounded = tj_float_cast(l, nearest, a.type);
    if (rounding == ROUND_AWAY) {
        TypedValue below = tj_float_op(l, FP_SUB, 0, (TypedValue[]){a, rounded});
        TypedValue above =
            tj_float_op(l, FP_SUB, 0, (TypedValue[]){tj_float_cast(l, larger, a.type), a});
        return tj_select(l, tj_float_compare(l, FCMP_OEQ, below, above), larger, nearest);
    }
    Value is_negative = tj_float_compare(l, FCMP_OLT, a, tj_float_const(l, a.type, 0));
    Value is_above = tj_float_compare(l, FCMP_OGT, rounded, a);
    Value is_below = tj_float_compare(l, FCMP_OLT, rounded, a);
    Value has_grown = tj_ir_select(b, is_negative, is_below, is_above);
    Value is_wrong = rounding == ROUND_TO_ZERO ? has_grown
                     : rounding == ROUND_UP    ? is_below
                                               : is_above;
    TypedValue smaller = tj_bitcast(l, tj_int_binary(l, INT_SUB, bits, one), type);
    return tj_select(l, is_wrong, tj_select(l, has_grown, smaller, larger), nearest);
}

/* The symbol is the library's even if the program has one of that name. */
static TypedValue call_libm(Lowerer *l, FloatOp code, const TypedValue *args)
{
    static const char suffixes[NUM_LIBM_FORMATS][5] = {"f", "", "l", "f128"};
    static const char renamed[FP_POW + 1][9] = {
        [FP_REM] = "fmod",         [FP_ABS] = "fabs",    [FP_MINIMUM] = "fminimum",
        [FP_MAXIMUM] = "fmaximum", [FP_MINNUM] = "fmin", [FP_MAXNUM] = "fmax",
        [FP_POW] = "pow"};
    TypedValue result = args[0];
    unsigned format = result.type->format - FLOAT_F32;
    TypedValues operands = {args, float_ops[code].num_operands};
    TypeRef type = tj_call_type(l, operands, &result.type, 1, false);
    if (!type || !scalars(l))
        return result;
    SymbolId *symbol = &l->scalars->libm[code][format];
    if (!*symbol) {
        char name[MAX_KEY_BYTES];
        const char *stem = code <= FP_POW && *renamed[code] ? renamed[code] : float_ops[code].name;
        if (snprintf(name, sizeof name, "%s%s", stem, suffixes[format]) > 0)
            *symbol = tj_module_add_symbol(l->module, name, strlen(name), l->ir.source);
    }
    tj_call(l, tj_ir_symbol(&l->ir, *symbol, 0), type, NULL, args, &result, &(Manner){0});
    return result;
}

static bool has_template(FloatOp code, TypeRef type)
{
    if (code <= FP_DIV || code == FP_NEG || code == FP_ABS)
        return true;
    return is_machine_float(type) &&
           ((code >= FP_COPYSIGN && code <= FP_SQRT) || (code >= FP_CEIL && code <= FP_NEARBYINT));
}

TypedValue tj_float_op(Lowerer *l, FloatOp code, unsigned flags, const TypedValue *args)
{
    TypeRef type = args[0].type;
    if (is_machine_float(type) && code <= FP_DIV)
        return tj_typed(type,
                        tj_ir_flagged(&l->ir, OP_FADD + code, flags, args[0].one, args[1].one));
    if (is_machine_float(type) && code == FP_NEG)
        return tj_typed(type, tj_ir_unary(&l->ir, OP_FNEG, type->machine, args[0].one));
    if (tj_is_narrow_float(type))
        return tj_narrow_op(l, code, 0, args);
    if (tj_is_expanded(code))
        return tj_expand_float(l, code, args[0]);
    if (!has_template(code, type))
        return call_libm(l, code, args);
    Value machine[4] = {0};
    list_parts(machine, args, float_ops[code].num_operands);
    Value result = tj_typed_template(l, float_ops[code].name, type, NULL, machine);
    if (code == FP_FMA && tj_ir_op(&l->ir, result)->code == OP_TEMPLATE)
        l->ir.function.ops[result].aux = (uint8_t)flags;
    return results_of(l, type, result);
}

TypedValue tj_float_powi(Lowerer *l, TypedValue base, TypedValue exponent)
{
    TypeRef type = base.type;
    Value args[3];
    Value *power = list_parts(args, &base, 1);
    *power = tj_int_cast(l, exponent, l->i32, true).one;
    int64_t known;
    if (tj_is_const(l, *power, &known))
        return tj_constant_power(l, base, known);
    if (!tj_is_narrow_float(type))
        return results_of(l, type, tj_typed_template(l, "math.fpowi", type, NULL, args));
    TypedValue wide = tj_float_cast(l, base, type->format == FLOAT_OTHER ? l->f64 : l->f32);
    return tj_float_cast(l, tj_float_powi(l, wide, exponent), type);
}

Value tj_float_compare(Lowerer *l, FloatPredicate predicate, TypedValue a, TypedValue b)
{
    static const char names[NUM_FCMP][9] = {"",         "cmpf.oeq", "cmpf.ogt", "cmpf.oge",
                                            "cmpf.olt", "cmpf.ole", "cmpf.one", "cmpf.ord",
                                            "cmpf.ueq", "cmpf.ugt", "cmpf.uge", "cmpf.ult",
                                            "cmpf.ule", "cmpf.une", "cmpf.uno"};
    if (tj_is_narrow_float(a.type)) {
        a = tj_float_cast(l, a, l->f32);
        b = tj_float_cast(l, b, l->f32);
    }
    if (is_machine_float(a.type))
        return tj_ir_compare(&l->ir, OP_FCMP, predicate, a.one, b.one);
    if (predicate == FCMP_FALSE || predicate == FCMP_TRUE)
        return tj_ir_const(&l->ir, TY_I1, -(predicate == FCMP_TRUE));
    Value args[4];
    list_parts(args, (TypedValue[]){a, b}, 2);
    return tj_typed_template(l, names[predicate], a.type, NULL, args);
}

static TypedValue shifted_const(Lowerer *l, TypeRef type, int64_t value, uint32_t amount)
{
    return tj_int_binary(l, INT_SHL, tj_int_const(l, type, value), tj_int_const(l, type, amount));
}

/* An f64 of the same class: the format's least normal number becomes that of f64. */
static TypedValue same_class_in_f64(Lowerer *l, TypedValue a)
{
    const SmallFloat *format = tj_small_float(a.type);
    int least_exponent = (format->fraction_bits != 0) - format->bias;
    TypedValue factors[] = {tj_float_cast(l, a, l->f64),
                            tj_float_const(l, l->f64, ldexp(DBL_MIN, -least_exponent))};
    return tj_float_op(l, FP_MUL, 0, factors);
}

/* Each class is a range of the magnitude's bits. */
Value tj_float_is_class(Lowerer *l, TypedValue a, unsigned mask)
{
    enum { ZERO, SUBNORMAL, NORMAL, INFINITE, SIGNALLING, QUIET, NUM_RANGES };
    static const uint8_t fraction_bits[] = {10, 7, 23, 52, 64, 112};
    static const uint16_t positive[] = {64, 128, 256, 512, 1, 2};
    static const uint16_t negative[] = {32, 16, 8, 4, 1, 2};
    IrBuilder *b = &l->ir;
    if (a.type->format == FLOAT_OTHER)
        a = same_class_in_f64(l, a);
    TypeRef type = tj_type_integer(l, a.type->bits, SIGNLESS);
    if (!type || tj_failed(l->diag))
        return 0;
    uint32_t fraction = fraction_bits[a.type->format];
    uint32_t explicit_one = a.type->format == FLOAT_F80;
    TypedValue bits = tj_bitcast(l, a, type);
    TypedValue one = tj_int_const(l, type, 1);
    TypedValue sign = shifted_const(l, type, 1, type->bits - 1);
    TypedValue magnitude = tj_int_binary(l, INT_AND, bits, tj_int_binary(l, INT_SUB, sign, one));
    TypedValue infinity =
        tj_int_binary(l, INT_SUB, sign, shifted_const(l, type, 1, fraction - explicit_one));
    TypedValue starts[] = {tj_int_const(l, type, 0),
                           one,
                           shifted_const(l, type, 1, fraction),
                           infinity,
                           tj_int_binary(l, INT_ADD, infinity, one),
                           tj_int_binary(l, INT_ADD, infinity,
                                         shifted_const(l, type, 1, fraction - explicit_one - 1))};
    Value is_negative = tj_int_compare(l, ICMP_SLT, bits, starts[ZERO]);
    Value result = 0;
    for (unsigned i = 0; i < NUM_RANGES; i++) {
        Value holds = tj_ir_select(b, is_negative, tj_ir_const(b, TY_I1, (mask & negative[i]) != 0),
                                   tj_ir_const(b, TY_I1, (mask & positive[i]) != 0));
        if (i && holds != result)
            holds =
                tj_ir_select(b, tj_int_compare(l, ICMP_UGE, magnitude, starts[i]), holds, result);
        result = holds;
    }
    return result;
}

/* The type of a conversion's template. A signed one that has room serves the unsigned too. */
static TypeRef converted_type(Lowerer *l, TypeRef type, bool *is_signed)
{
    uint32_t bits = type->bits + (!*is_signed && type->bits < 64);
    *is_signed |= bits > type->bits;
    if (bits > 128)
        tj_unsupported(l, "cannot convert between floats and integers of more than 128 bits");
    return bits <= 32 ? l->i32 : bits <= 64 ? l->i64 : tj_type_integer(l, 128, SIGNLESS);
}

TypedValue tj_float_to_int(Lowerer *l, TypedValue a, TypeRef type, bool is_signed)
{
    double known;
    if (is_known(l, a, &known) && fabs(known) < 0x1p63)
        return tj_int_const(l, type, (int64_t)known);
    if (tj_is_narrow_float(a.type))
        a = tj_float_cast(l, a, l->f32);
    TypeRef converted = converted_type(l, type, &is_signed);
    Value low = converted ? tj_typed_template(l, is_signed ? "arith.fptosi" : "arith.fptoui",
                                              a.type, converted, tj_parts(&a))
                          : 0;
    if (!low)
        return tj_undef(l, type);
    return tj_int_cast(l, tj_typed_of_parts(l, converted, (Value[]){low, low + 1}), type, false);
}

TypedValue tj_int_to_float(Lowerer *l, TypedValue a, TypeRef type, bool is_signed)
{
    if (tj_is_narrow_float(type))
        return tj_int_to_narrow(l, a, type, is_signed);
    bool converts_signed = is_signed;
    TypeRef converted = converted_type(l, a.type, &converts_signed);
    if (!converted)
        return tj_undef(l, type);
    a = tj_int_cast(l, a, converted, is_signed);
    int64_t known;
    if (converts_signed && converted->bits <= 64 && tj_is_const(l, a.one, &known) &&
        known == (int32_t)known)
        return tj_float_const(l, type, (double)known);
    const char *name = converts_signed ? "arith.sitofp" : "arith.uitofp";
    return results_of(l, type, tj_typed_template(l, name, converted, type, tj_parts(&a)));
}

TypedValue tj_bitcast(Lowerer *l, TypedValue a, TypeRef type)
{
    if ((a.type->machine == TY_V128) != (type->machine == TY_V128)) {
        Value memory = tj_frame_memory(l, 16, 16);
        tj_store(l, a, memory, 0, 0);
        return tj_load(l, type, memory, 0, 0);
    }
    if (type->num_parts == 1)
        a.one = tj_ir_unary(&l->ir, OP_BITCAST, type->machine, a.one);
    a.type = type;
    return a;
}
