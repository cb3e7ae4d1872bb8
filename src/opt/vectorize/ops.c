/* Finds the steps that do what a scalar op does. */
#include "opt/reciprocal.h"
#include "opt/vectorize/plan.h"

#include <string.h>

static const uint8_t simd_codes[NUM_OPCODES] = {
    [OP_ADD] = SIMD_ADD,   [OP_SUB] = SIMD_SUB,   [OP_MUL] = SIMD_MUL,     [OP_AND] = SIMD_AND,
    [OP_OR] = SIMD_OR,     [OP_XOR] = SIMD_XOR,   [OP_SHL] = SIMD_SHL,     [OP_LSHR] = SIMD_LSHR,
    [OP_ASHR] = SIMD_ASHR, [OP_FADD] = SIMD_ADDF, [OP_FSUB] = SIMD_SUBF,   [OP_FMUL] = SIMD_MULF,
    [OP_FDIV] = SIMD_DIVF, [OP_FNEG] = SIMD_NEGF, [OP_SMULH] = SIMD_SMULH, [OP_UMULH] = SIMD_UMULH};

/* What follows `word` and a dot in `key`, or NULL. */
static const char *after_word(const char *key, const char *word)
{
    size_t length = strlen(word);
    return key && !strncmp(key, word, length) && key[length] == '.' ? key + length + 1 : NULL;
}

static bool is_last_word(const char *key, Type type)
{
    return key && !strcmp(key, tj_type_name(type));
}

/* The keys are those of templates/scalar.mlir. */
static void name_template(Step *step, const char *key, Type from)
{
    static const char conversions[][8] = {"uitofp", "sitofp", "fptoui", "fptosi", "extf", "truncf"};
    const char *name = after_word(key, "math") ? after_word(key, "math") : key;
    for (unsigned code = SIMD_ABS; code <= SIMD_NEARBYINT; code++) {
        if (is_last_word(after_word(name, tj_simd_ops[code].name), step->type)) {
            step->kind = STEP_LANEWISE;
            step->code = (uint8_t)code;
            return;
        }
    }
    name = after_word(key, "arith");
    for (unsigned i = 0; name && i < sizeof conversions / sizeof *conversions; i++) {
        const char *types = after_word(name, conversions[i]);
        if (is_last_word(after_word(types, tj_type_name(from)), step->type)) {
            step->kind = STEP_CONVERT;
            step->code = i % 2;
        }
    }
    if (name && (!strcmp(name, "extf.f16.f32") || !strcmp(name, "truncf.f32.f16")))
        step->kind = STEP_HALVES;
}

static StepId rotate(Plan *plan, StepId x, StepId amount)
{
    Type type = plan->steps[x].type;
    int64_t last_bit = tj_type_bits(type) - 1;
    int64_t known;
    StepId right;
    StepId left;
    if (is_known_step(plan, amount, &known)) {
        right = tj_step_constant(plan, type, known & last_bit);
        left = tj_step_constant(plan, type, -(known & last_bit) & last_bit);
    } else {
        right = tj_step_with(plan, SIMD_AND, amount, last_bit);
        left = tj_step_binary(plan, SIMD_SUB, tj_step_constant(plan, type, 0), amount);
        left = tj_step_with(plan, SIMD_AND, left, last_bit);
    }
    StepId low = tj_step_binary(plan, SIMD_LSHR, x, right);
    return tj_step_binary(plan, SIMD_OR, low, tj_step_binary(plan, SIMD_SHL, x, left));
}

/* As `expand` divides an I64, since lanes have no wider type to multiply in for free. */
static StepId unsigned_quotient(Plan *plan, StepId x, uint64_t divisor, unsigned bits)
{
    Reciprocal r = tj_reciprocal(divisor, bits, bits);
    StepId high = tj_step_with(plan, SIMD_UMULH, x, (int64_t)r.multiplier);
    if (!(r.multiplier >> bits))
        return tj_step_with(plan, SIMD_LSHR, high, r.shift - bits);
    StepId half = tj_step_with(plan, SIMD_LSHR, tj_step_binary(plan, SIMD_SUB, x, high), 1);
    return tj_step_with(plan, SIMD_LSHR, tj_step_binary(plan, SIMD_ADD, half, high),
                        r.shift - bits - 1);
}

static StepId signed_quotient(Plan *plan, StepId x, uint64_t divisor, unsigned bits)
{
    StepId sign = tj_step_with(plan, SIMD_ASHR, x, bits - 1);
    if (!(divisor & (divisor - 1))) {
        StepId bias = tj_step_with(plan, SIMD_AND, sign, (int64_t)divisor - 1);
        return tj_step_with(plan, SIMD_ASHR, tj_step_binary(plan, SIMD_ADD, x, bias),
                            __builtin_ctzll(divisor));
    }
    Reciprocal r = tj_reciprocal(divisor, bits - 1, bits);
    StepId high = tj_step_with(plan, SIMD_SMULH, x, (int64_t)r.multiplier);
    if (r.multiplier >> (bits - 1))
        high = tj_step_binary(plan, SIMD_ADD, high, x);
    return tj_step_binary(plan, SIMD_SUB, tj_step_with(plan, SIMD_ASHR, high, r.shift - bits),
                          sign);
}

/* Any other division might trap in a lane that the scalar loop skips. */
static StepId divide(Plan *plan, const Op *op, StepId x, StepId by)
{
    bool is_signed = op->code == OP_SDIV || op->code == OP_SREM;
    unsigned bits = tj_type_bits(op->type);
    int64_t divisor;
    if (!is_known_step(plan, by, &divisor) || divisor < 2 ||
        (!is_signed && !(divisor & (divisor - 1))))
        return tj_step_add(plan, (Step){.type = op->type});
    StepId quotient =
        (is_signed ? signed_quotient : unsigned_quotient)(plan, x, (uint64_t)divisor, bits);
    if (op->code == OP_SDIV || op->code == OP_UDIV)
        return quotient;
    return tj_step_binary(plan, SIMD_SUB, x, tj_step_binary(plan, SIMD_MUL, quotient, by));
}

/* One step, which can fall back on the op itself. */
static StepId plain_step(Plan *plan, Value value, const StepId *in)
{
    const Op *op = op_at(plan->graph, value);
    Step step = {
        .kind = STEP_SCALAR, .type = op->type, .in = {in[0], in[1], in[2]}, .value = value};
    step.may_reassociate = !tj_type_is_int(op->type) && op->aux & FLOAT_REASSOCIATE;
    if (simd_codes[op->code]) {
        step.kind = STEP_LANEWISE;
        step.code = simd_codes[op->code];
    } else if (op->code == OP_BITCAST) {
        step.kind = STEP_BITCAST;
    } else if (op->code == OP_TEMPLATE && !op->effects && !has_more_results(plan->graph, value)) {
        name_template(&step, plan->graph->builder.module->templates.at[op->c].key,
                      plan->steps[in[0]].type);
    } else {
        step.kind = STEP_OPAQUE;
    }
    return tj_step_add(plan, step);
}

StepId tj_step_of_op(Plan *plan, Value value, const StepId *inputs)
{
    Op op = *op_at(plan->graph, value);
    switch (op.code) {
    case OP_ADD:
    case OP_AND:
    case OP_OR:
    case OP_XOR: return tj_step_binary(plan, simd_codes[op.code], inputs[0], inputs[1]);
    case OP_SDIV:
    case OP_UDIV:
    case OP_SREM:
    case OP_UREM: return divide(plan, &op, inputs[0], inputs[1]);
    case OP_ROTR: return rotate(plan, inputs[0], inputs[1]);
    case OP_ICMP:
    case OP_FCMP: return tj_step_compare(plan, op.aux, inputs[0], inputs[1]);
    case OP_SELECT: return tj_step_select(plan, inputs[0], inputs[1], inputs[2]);
    case OP_TRUNC:
    case OP_SEXT:
    case OP_ZEXT: return tj_step_resize(plan, inputs[0], op.type, op.code == OP_SEXT);
    case OP_FREEZE:
        /* No step relies on a flag, so only what is undefined needs to be frozen. */
        return plan->steps[inputs[0]].kind == STEP_FIXED ? plain_step(plan, value, inputs)
                                                         : inputs[0];
    default: return plain_step(plan, value, inputs);
    }
}
