/* Simplifies a script, finds what a kernel may assume of it, and builds it. */
#include "dialects/linalg/body.h"

#include "lower/floats/formula.h"

enum { DIVISION_COST = 8, LIBRARY_COST = 20 };

static const OpDef multiply_add = {
    "", NULL, tj_lower_fmuladd, 3, TRAIT_ELEMENTWISE | FAMILY_MULTIPLY_ADD, 0};

static bool is_op(const Step *step, Family family, unsigned code)
{
    return step->kind == STEP_APPLY && tj_family(step->def) == family && step->def->code == code;
}

static const Step *operand_of(const Script *script, const Step *step, uint32_t index)
{
    return &script->steps.at[step->operands[index]];
}

/* ---- Simplifying ---- */

static void fuse(Script *script, Step *sum)
{
    for (uint32_t side = 2; side--;) {
        const Step *product = operand_of(script, sum, side);
        if (!is_op(product, FAMILY_FLOAT, FP_MUL) || !(product->flags & FLOAT_CONTRACT))
            continue;
        sum->operands[2] = sum->operands[!side];
        sum->operands[0] = product->operands[0];
        sum->operands[1] = product->operands[1];
        sum->num_operands = 3;
        sum->def = &multiply_add;
        return;
    }
}

static void mark_needed(const Script *script, bool *is_needed)
{
    for (uint32_t i = script->steps.count; i--;) {
        const Step *step = &script->steps.at[i];
        is_needed[i] |= step->kind == STEP_YIELD;
        for (uint32_t k = 0; is_needed[i] && k < step->num_operands; k++)
            is_needed[step->operands[k]] = true;
    }
}

void tj_simplify_script(const Lowerer *l, Script *script, uint32_t *sources)
{
    Step *steps = script->steps.at;
    for (uint32_t i = 0; l->options->has_fma && i < script->steps.count; i++)
        if (is_op(&steps[i], FAMILY_FLOAT, FP_ADD) && steps[i].flags & FLOAT_CONTRACT &&
            (steps[i].type == l->f32 || steps[i].type == l->f64))
            fuse(script, &steps[i]);
    bool is_needed[MAX_STEPS];
    uint16_t numbers[MAX_STEPS];
    memset(is_needed, 0, script->steps.count);
    mark_needed(script, is_needed);
    uint16_t count = 0;
    script->num_inputs = 0;
    for (uint32_t i = 0; i < script->steps.count; i++) {
        Step step = steps[i];
        if (!is_needed[i])
            continue;
        for (uint32_t k = 0; k < step.num_operands; k++)
            step.operands[k] = numbers[step.operands[k]];
        if (step.kind == STEP_INPUT) {
            sources[script->num_inputs] = step.number;
            step.number = script->num_inputs++;
        }
        numbers[i] = count;
        steps[count++] = step;
    }
    script->steps.count = count;
}

/* ---- Building ---- */

/* As `<reassoc,afn,>`, which lowerings read as they do the op's own attribute. */
static Attr spell_flags(unsigned flags, char *text)
{
    char *at = text;
    *at++ = '<';
    for (const char *words = FAST_MATH_WORDS; *words; flags >>= 1) {
        Text word = tj_next_word(&words);
        if (flags & 1) {
            at = mempcpy(at, word.at, word.length);
            *at++ = ',';
        }
    }
    *at = '>';
    return tj_text_attr(text);
}

static const char *attr_of_number(const Step *step)
{
    Family family = tj_family(step->def);
    if (family == FAMILY_INT_COMPARE || family == FAMILY_FLOAT_COMPARE)
        return "predicate";
    if (tj_is_op_among(step->def, "index.cmp"))
        return "pred";
    return step->number ? "roundingmode" : NULL;
}

/* `results` has room for two. */
static bool apply(Lowerer *l, const Step *step, TypeRef type, const TypedValue *values,
                  TypedValue *results)
{
    TypedValue operands[MAX_STEP_OPERANDS];
    NamedAttr attrs[3];
    char flags[sizeof FAST_MATH_WORDS + 2 + TEXT_PADDING] = "";
    Operation op = {.def = step->def,
                    .start = step->def->name,
                    .is_generic = true,
                    .operands = {operands, step->num_operands, MAX_STEP_OPERANDS},
                    .result_types = {&type, 1, 1},
                    .attrs = {attrs, 0, sizeof attrs / sizeof *attrs},
                    .results = {results, 0, 2}};
    for (uint32_t i = 0; i < step->num_operands; i++)
        operands[i] = values[step->operands[i]];
    const char *name = attr_of_number(step);
    return (!name || tj_add_attr(l, &op, name, tj_integer_attr(l, l->i64, step->number))) &&
           (!step->flags || tj_add_attr(l, &op, "fastmath", spell_flags(step->flags, flags))) &&
           tj_lower_op(l, &op);
}

static TypedValue constant_of(Lowerer *l, const Step *step, TypeRef type)
{
    Value parts[MAX_CONSTANT_PARTS];
    for (uint32_t i = 0; i < step->type->num_parts; i++)
        parts[i] = tj_ir_const(&l->ir, step->type->parts[i].type, step->bits[i]);
    TypedValue scalar = tj_typed_of_parts(l, step->type, parts);
    return type == step->type ? scalar : tj_splat(l, type, scalar);
}

static bool build(Lowerer *l, const Body *body, const TypedValue *args, TypedValue *results)
{
    const Script *script = body->context;
    const TypedValue *outputs = args + script->num_inputs;
    TypedValue *values = TJ_NEW(&l->local, TypedValue, script->steps.count + 1);
    for (uint32_t i = 0; values && i < script->steps.count; i++) {
        const Step *step = &script->steps.at[i];
        TypeRef type = args->type ? tj_type_like(l, args->type, step->type) : step->type;
        if (!type)
            return false;
        switch (step->kind) {
        case STEP_INPUT: values[i] = args[step->number]; break;
        case STEP_OUTPUT: values[i] = outputs[step->number]; break;
        case STEP_INDEX: values[i] = outputs[script->num_outputs + step->number]; break;
        case STEP_CONSTANT: values[i] = constant_of(l, step, type); break;
        case STEP_YIELD: *results++ = values[step->operands[0]]; break;
        case STEP_SECOND: break;
        default:
            if (!apply(l, step, type, values, &values[i]))
                return false;
        }
    }
    return !tj_failed(l->diag);
}

/* ---- What a kernel may assume ---- */

bool tj_script_reads_output(const Script *script, uint32_t output)
{
    /* They come before any op. */
    for (uint32_t i = 0; i < script->steps.count && script->steps.at[i].kind <= STEP_OUTPUT; i++)
        if (script->steps.at[i].kind == STEP_OUTPUT && script->steps.at[i].number == output)
            return true;
    return false;
}

static bool is_division(const Step *step)
{
    unsigned code = step->def->code;
    return tj_family(step->def) == FAMILY_INT &&
           ((code >= INT_SDIV && code <= INT_UREM) ||
            (code >= INT_CEIL_SDIV && code <= INT_FLOOR_SDIV));
}

static bool has_lanes(TypeRef type)
{
    if (type->kind == TYPE_FLOAT)
        return type->format <= FLOAT_F64;
    return tj_is_integer(type) && (type->bits == 1 || type->bits == tj_type_bits(type->machine));
}

static bool takes_vectors(const Script *script, const Step *step)
{
    if (!has_lanes(step->type) || step->kind != STEP_APPLY)
        return has_lanes(step->type);
    if (is_division(step)) {
        const Step *divisor = operand_of(script, step, 1);
        return divisor->kind == STEP_CONSTANT && divisor->bits[0] > 0;
    }
    return step->def->traits & TRAIT_ELEMENTWISE && !is_op(step, FAMILY_INT, INT_POW) &&
           !tj_is_op_among(step->def, "math.fpowi");
}

static uint32_t cost_of(const Step *step)
{
    if (step->kind != STEP_APPLY)
        return 0;
    if (tj_family(step->def) == FAMILY_FLOAT && tj_calls_library(step->def->code))
        return LIBRARY_COST;
    return is_division(step) ? DIVISION_COST : 1;
}

/* The input that the step is, perhaps after casts; or -1. */
static int64_t input_behind(const Script *script, const Step *step)
{
    while (step->kind == STEP_APPLY && tj_family(step->def) == FAMILY_CAST)
        step = operand_of(script, step, 0);
    return step->kind == STEP_INPUT ? (int64_t)step->number : -1;
}

/* Steps past the subtraction of a zero point, if there is one. */
static const Step *find_zero_point(const Script *script, const Step *step, Multiplicand *m)
{
    const Step *zero = is_op(step, FAMILY_INT, INT_SUB) ? operand_of(script, step, 1) : NULL;
    if (zero && zero->kind == STEP_CONSTANT)
        m->zero_point = (int32_t)zero->bits[0];
    else if (zero && zero->kind == STEP_INPUT && zero->number >= 2 && zero->number <= UINT8_MAX)
        m->zero_input = (uint8_t)zero->number;
    else
        return step;
    return operand_of(script, step, 0);
}

static bool is_extended_input(const Script *script, const Step *step)
{
    bool extends = is_op(step, FAMILY_CAST, CAST_SEXT) || is_op(step, FAMILY_CAST, CAST_ZEXT) ||
                   is_op(step, FAMILY_CAST, CAST_FPEXT);
    return (extends ? operand_of(script, step, 0) : step)->kind == STEP_INPUT;
}

static void find_multiplicands(const Script *script, const Step *term, Body *body)
{
    unsigned inputs = 0;
    bool are_plain = true;
    for (uint32_t side = 0; side < 2; side++) {
        Multiplicand m = {0};
        const Step *step = find_zero_point(script, operand_of(script, term, side), &m);
        int64_t input = input_behind(script, step);
        if (input != 0 && input != 1)
            return;
        inputs |= 1U << input;
        are_plain &= is_extended_input(script, step);
        m.is_unsigned = is_op(step, FAMILY_CAST, CAST_ZEXT);
        body->multiplicands[input] = m;
    }
    body->is_product = inputs == 3;
    body->has_multiplicands = body->is_product && are_plain;
}

static bool find_combiner(const Step *step, Combiner *combiner)
{
    for (*combiner = 0; *combiner < NUM_COMBINERS; ++*combiner) {
        CombinerInfo info = tj_combiners[*combiner];
        if (*combiner != COMBINE_ASSIGN &&
            is_op(step, info.is_float ? FAMILY_FLOAT : FAMILY_INT, info.code))
            return true;
    }
    *combiner = COMBINE_ADDF;
    return step->def == &multiply_add;
}

/* Which operand of `fold` is the only use of the output; or -1. */
static int output_operand(const Script *script, const Step *fold)
{
    int found = -1;
    for (const Step *step = script->steps.at; step <= fold; step++)
        for (uint32_t k = 0; k < step->num_operands; k++) {
            if (operand_of(script, step, k)->kind != STEP_OUTPUT)
                continue;
            if (step != fold || found >= 0)
                return -1;
            found = (int)k;
        }
    return found;
}

static void find_fold(const Script *script, Body *body)
{
    const Step *fold = tj_yielded_step(script, 0);
    int output = output_operand(script, fold);
    bool is_fused = fold->def == &multiply_add;
    if (output < 0 || (is_fused && output != 2) || !find_combiner(fold, &body->fold))
        return;
    bool rounds = body->fold == COMBINE_ADDF || body->fold == COMBINE_MULF;
    body->is_order_free = !rounds || fold->flags & FLOAT_REASSOCIATE;
    const Step *term = is_fused ? fold : operand_of(script, fold, !output);
    bool is_sum_of_products = is_fused ||
                              (body->fold == COMBINE_ADDF && is_op(term, FAMILY_FLOAT, FP_MUL)) ||
                              (body->fold == COMBINE_ADDI && is_op(term, FAMILY_INT, INT_MUL));
    body->may_fuse = is_fused || fold->flags & term->flags & FLOAT_CONTRACT;
    if (is_sum_of_products)
        find_multiplicands(script, term, body);
}

bool tj_use_steps(Lowerer *l, Structured *s, Step *steps, uint32_t count, const Access *operands)
{
    Script *script = TJ_NEW(&l->local, Script, 1);
    uint32_t *sources = TJ_NEW(&l->local, uint32_t, s->num_inputs);
    Access *needed = TJ_NEW(&l->local, Access, s->num_inputs + s->num_outputs);
    if (!script || !sources || !needed || !steps)
        return false;
    *script = (Script){{steps, count, count}, s->num_inputs, s->num_outputs};
    tj_simplify_script(l, script, sources);
    for (uint32_t i = 0; i < script->num_inputs; i++)
        needed[i] = operands[sources[i]];
    memcpy(needed + script->num_inputs, operands + s->num_inputs, s->num_outputs * sizeof *needed);
    s->num_inputs = script->num_inputs;
    s->operands = needed;
    s->body = tj_script_body(script);
    return true;
}

static bool drop_output(Lowerer *l, Structured *s, uint32_t output)
{
    const Script *script = s->body.context;
    uint32_t count = script->steps.count - 1, later = s->num_outputs - 1 - output;
    Step *steps = tj_arena_copy(&l->local, script->steps.at, (count + 1) * sizeof *steps);
    Structured rest = *s;
    if (!steps)
        return false;
    memmove(steps + count - later, steps + count - later + 1, later * sizeof *steps);
    Access *operands = tj_arena_copy(&l->local, s->operands,
                                     (s->num_inputs + rest.num_outputs--) * sizeof *operands);
    if (!operands)
        return false;
    memmove(operands + s->num_inputs + output, operands + s->num_inputs + output + 1,
            later * sizeof *operands);
    for (Step *step = steps; step < steps + count; step++)
        if (step->kind == STEP_OUTPUT && step->number >= output)
            step->number = step->number == output ? UINT32_MAX : step->number - 1;
    if (!tj_use_steps(l, &rest, steps, count, operands) ||
        tj_script_reads_output(rest.body.context, UINT32_MAX))
        return false;
    *s = rest;
    return true;
}

Body tj_script_body(const Script *script)
{
    Body body = {.build = build,
                 .context = script,
                 .drop_output = drop_output,
                 .key = {(const char *)script->steps.at, script->steps.count * sizeof(Step)}};
    for (uint32_t i = 0; i < script->steps.count; i++) {
        const Step *step = &script->steps.at[i];
        body.cost += cost_of(step);
        body.has_indices |= step->kind == STEP_INDEX;
        body.reads_outputs |= step->kind == STEP_OUTPUT;
        body.is_scalar |= !takes_vectors(script, step);
    }
    if (script->num_outputs == 1)
        find_fold(script, &body);
    return body;
}
