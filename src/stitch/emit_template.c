/* Gives one template its registers, then copies and patches it. */
#include "stitch/emit.h"

#include <string.h>

/* Compiled once for each shape of plain template, so that loops over operands unroll. */
#define SHAPED __attribute__((always_inline)) static inline

typedef struct Binding {
    const Template *template;
    Register registers[MAX_INLINE_OPERANDS];
    RegisterSet inputs;
    RegisterSet written; /* clobbers, results and scratch registers */
} Binding;

static void vacate_clobbers(Stitcher *s, RegisterSet clobbers)
{
    s->touched |= clobbers;
    for (RegisterSet left = clobbers & s->occupied; left; left &= left - 1)
        tj_cache_vacate(s, tj_lowest_register(left), ~clobbers);
}

/* Whether a tied result would save a copy by starting from the second input. */
static bool should_swap(const Stitcher *s, const Insn *insn, const Use *uses)
{
    unsigned tied = insn->template->operands[insn->template->num_inputs].tied;
    if (tied > 1 || uses[0].value == uses[1].value)
        return false;
    const Use *kept = &uses[tied];
    const Use *other = &uses[!tied];
    return tj_cache_is_last_use(s, other->value, other->next) &&
           (!tj_cache_is_last_use(s, kept->value, kept->next) ||
            (s->values[other->value].reg == s->values[insn->op].home &&
             s->values[insn->op].home != NO_REGISTER));
}

SHAPED void bind_inputs(Stitcher *s, Binding *binding, const Use *uses, unsigned num_inputs)
{
    const Template *t = binding->template;
#pragma GCC unroll 3
    for (unsigned i = 0; i < num_inputs; i++) {
        RegisterSet allowed = tj_emit_allowed(s, &t->operands[i]);
        Register reg = s->values[uses[i].value].reg;
        if (!(tj_register_set(reg) & allowed))
            reg = tj_cache_bring(s, uses[i].value, allowed & ~binding->inputs);
        binding->registers[i] = reg;
        binding->inputs |= REGISTER_BIT(reg);
    }
}

static inline RegisterSet registers_of(const Binding *binding, unsigned inputs)
{
    RegisterSet set = 0;
    for (; inputs; inputs &= inputs - 1)
        set |= REGISTER_BIT(binding->registers[__builtin_ctz(inputs)]);
    return set;
}

/* Uses the input's own register if its value ends here, and otherwise a copy. */
static Register bind_tied(Stitcher *s, Binding *binding, const Operand *operand,
                          const ValueState *state)
{
    Register *input = &binding->registers[operand->tied];
    RegisterSet allowed = tj_emit_allowed(s, operand) &
                          tj_emit_allowed(s, &binding->template->operands[operand->tied]) &
                          ~binding->written;
    RegisterSet read_later = registers_of(binding, operand->avoids & ~(1U << operand->tied));
    if (REGISTER_BIT(*input) & allowed & s->glue->allocatable & ~(s->occupied | read_later))
        return *input;
    Register reg = tj_cache_take(s, state, allowed & ~binding->inputs);
    s->at = s->glue->move(s->at, binding->template->operands[operand->tied].type, reg, *input);
    binding->inputs |= REGISTER_BIT(reg);
    *input = reg;
    return reg;
}

SHAPED Register bind_untied(Stitcher *s, const Binding *binding, const Operand *operand,
                            const ValueState *state)
{
    RegisterSet held = binding->inputs & s->occupied;
    return tj_cache_take(s, state,
                         tj_emit_allowed(s, operand) &
                             ~(binding->written | held | registers_of(binding, operand->avoids)));
}

SHAPED void bind_output(Stitcher *s, Binding *binding, unsigned index, const ValueState *state)
{
    const Operand *operand = &binding->template->operands[index];
    Register reg = operand->tied == NOT_TIED ? bind_untied(s, binding, operand, state)
                                             : bind_tied(s, binding, operand, state);
    binding->registers[index] = reg;
    binding->written |= REGISTER_BIT(reg);
}

/* Backwards, since a value that is used twice has its true next use in the first. */
SHAPED void pass_uses(Stitcher *s, const Use *uses, unsigned count)
{
#pragma GCC unroll 3
    for (unsigned i = 1; i <= count; i++)
        tj_cache_pass(s, &uses[count - i]);
}

SHAPED void patch_holes(Stitcher *s, const Insn *insn, const Hole *hole, const Hole *end,
                        uint8_t *code)
{
    for (; hole != end; hole++) {
        if (hole->source <= HOLE_DISPLACEMENT) {
            int64_t number = hole->source == HOLE_IMMEDIATE ? insn->immediate : insn->displacement;
            if (TJ_UNLIKELY(!s->target->hole_kinds[hole->kind].patch(
                    code + hole->at, tj_hole_value(hole, number), 0)))
                tj_fail(s->module->diag, TJIT_ERR_STORE, s->function->sources[insn->op],
                        "a template refuses a number within its range");
        } else if (hole->source != HOLE_BRANCH) {
            tj_code_relocate_hole(s, insn->template, hole, code);
        }
    }
}

static inline uint8_t *copy_code(Stitcher *s, const Template *t)
{
    enum { STEP = 16 };
    uint8_t *code = s->at;
    const uint8_t *from = tj_template_code(t);
    memcpy(code, from, STEP);
    for (uint32_t done = STEP; done < t->code_bytes; done += STEP)
        memcpy(code + done, from + done, STEP);
    s->at += t->code_bytes;
    return code;
}

static void mark(Stitcher *s, const Insn *insn)
{
    char key[MAX_FORM_KEY_BYTES];
    if (insn->form)
        tj_code_add_mark(
            s, insn->op,
            tj_arena_string(s->module->arena, key, tj_form_key(s->forms, insn->form, key)));
    else
        tj_code_add_mark(s, insn->op, s->module->templates.at[s->ops[insn->op].c].key);
}

static uint8_t *emit_any(Stitcher *s, Insn insn, const Use *uses)
{
    static const ValueState temporary = {.home = NO_REGISTER};
    const Template *t = insn.template;
    if (!tj_code_reserve(s, t->code_bytes))
        return s->at;
    Binding binding = {.template = t, .written = t->clobbers};
    vacate_clobbers(s, t->clobbers);
    bind_inputs(s, &binding, uses, t->num_inputs);
    if (insn.far_base) {
        Register *base = &binding.registers[insn.base_use];
        s->at = s->glue->address(s->at, s->glue->scratch, *base, insn.displacement);
        *base = s->glue->scratch;
        insn.displacement = 0;
    }
    pass_uses(s, uses, t->num_inputs);
    for (unsigned k = 0; k < (unsigned)t->num_results + t->num_scratch; k++)
        bind_output(s, &binding, t->num_inputs + k,
                    k < t->num_results ? &s->values[insn.op + k] : &temporary);
    uint8_t *code = copy_code(s, t);
    tj_template_patch_registers(t, code, binding.registers);
    patch_holes(s, &insn, tj_template_holes(t), tj_template_holes(t) + t->num_holes, code);
    s->touched |= binding.written;
    for (unsigned k = 0; k < t->num_results; k++)
        tj_cache_define(s, binding.registers[t->num_inputs + k], insn.op + k);
    return code;
}

SHAPED uint8_t *emit_plain(Stitcher *s, const Insn *insn, const Use *uses, unsigned num_inputs,
                           unsigned num_results)
{
    const Stencil *stencil = insn->stencil;
    Binding binding;
    binding.template = insn->template;
    binding.inputs = binding.written = 0;
    bind_inputs(s, &binding, uses, num_inputs);
    pass_uses(s, uses, num_inputs);
    if (num_results)
        bind_output(s, &binding, num_inputs, &s->values[insn->op]);
    uint64_t words[] = {stencil->code[0], stencil->code[1]};
#pragma GCC unroll 4
    for (unsigned i = 0; i < num_inputs + num_results; i++)
        words[0] ^= tj_stencil_register_bits(&stencil->fields[i], binding.registers[i]);
    uint8_t *code = s->at;
    s->at += binding.template->code_bytes;
    memcpy(code, &words[0], sizeof words[0]);
    memcpy(code + sizeof words[0], &words[1], sizeof words[1]);
    patch_holes(s, insn, stencil->holes, stencil->end_of_holes, code);
    if (num_results)
        tj_cache_define(s, binding.registers[num_inputs], insn->op);
    return code;
}

/* A sum that one trip updates several times stays in its home, so that the back edge moves nothing.
 */
static void inherit_home(Stitcher *s, const Insn *insn, const Use *uses)
{
    ValueState *result = &s->values[insn->op];
    if (!insn->template->num_results || !tj_type_is_vector_class(result->type))
        return;
    for (unsigned i = 0; i < insn->num_uses && result->home == NO_REGISTER; i++) {
        const ValueState *input = &s->values[uses[i].value];
        if (input->type == result->type && input->reg == input->home &&
            tj_cache_is_last_use(s, uses[i].value, uses[i].next))
            result->home = input->home;
    }
}

uint8_t *tj_emit_template(Stitcher *s, const Insn *insn)
{
    tj_code_reserve(s, 0);
    if (TJ_UNLIKELY(s->options.with_marks))
        mark(s, insn);
    Use *uses = s->uses + insn->first_use;
    if (TJ_UNLIKELY(s->is_tiled))
        inherit_home(s, insn, uses);
    if (insn->commutes && insn->template->num_results && should_swap(s, insn, uses)) {
        Use first = uses[0];
        uses[0] = uses[1];
        uses[1] = first;
    }
    switch (insn->shape) {
    case TJ_STENCIL_SHAPE(1, 0): return emit_plain(s, insn, uses, 1, 0);
    case TJ_STENCIL_SHAPE(1, 1): return emit_plain(s, insn, uses, 1, 1);
    case TJ_STENCIL_SHAPE(2, 0): return emit_plain(s, insn, uses, 2, 0);
    case TJ_STENCIL_SHAPE(2, 1): return emit_plain(s, insn, uses, 2, 1);
    case TJ_STENCIL_SHAPE(3, 0): return emit_plain(s, insn, uses, 3, 0);
    case TJ_STENCIL_SHAPE(3, 1): return emit_plain(s, insn, uses, 3, 1);
    default: return emit_any(s, *insn, uses);
    }
}
