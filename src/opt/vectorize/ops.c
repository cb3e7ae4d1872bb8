/* Finds the steps that do what a scalar op does. */
#include "opt/vectorize/plan.h"

#include <string.h>

static const uint8_t simd_codes[NUM_OPCODES] = {
    [OP_ADD] = SIMD_ADD,   [OP_SUB] = SIMD_SUB,   [OP_MUL] = SIMD_MUL,     [OP_AND] = SIMD_AND,
    [OP_OR] = SIMD_OR,     [OP_XOR] = SIMD_XOR,   [OP_SHL] = SIMD_SHL,     [OP_LSHR] = SIMD_LSHR,
    [OP_ASHR] = SIMD_ASHR, [OP_FADD] = SIMD_ADDF, [OP_FSUB] = SIMD_SUBF,   [OP_FMUL] = SIMD_MULF,
    [OP_SDIV] = SIMD_SDIV, [OP_UDIV] = SIMD_UDIV, [OP_SREM] = SIMD_SREM,   [OP_UREM] = SIMD_UREM,
    [OP_FDIV] = SIMD_DIVF, [OP_FNEG] = SIMD_NEGF, [OP_SMULH] = SIMD_SMULH, [OP_UMULH] = SIMD_UMULH};

/* What follows `word` and a dot in `key`, or NULL. */
static const char *after_word(const char *key, const char *word)
{
    if (!key)
        return NULL;
    for (; *word && *key == *word; word++)
        key++;
    return !*word && *key == '.' ? key + 1 : NULL;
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

/* Any other might trap in a lane that the scalar loop skips. */
static bool is_safe_divisor(const Plan *plan, StepId id)
{
    int64_t divisor;
    return is_known_step(plan, id, &divisor) && divisor != 0 && divisor != -1;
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
    case OP_UREM:
        return is_safe_divisor(plan, inputs[1]) ? plain_step(plan, value, inputs)
                                                : tj_step_add(plan, (Step){.type = op.type});
    case OP_ROTR:
        return tj_step_add(plan, (Step){.kind = STEP_LANEWISE,
                                        .type = op.type,
                                        .code = SIMD_FSHR,
                                        .in = {inputs[0], inputs[0], inputs[1]}});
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
