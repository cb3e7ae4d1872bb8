/* Starts with every operand in a register of its own, and tries what each outcome suggests:
 * tying a result where LLVM made a copy, another base register where an address came out short,
 * and giving up the fixed registers that an instruction needs. */
#include "gen/plan.h"

#include "gen/registers.h"

#include <stdlib.h>
#include <string.h>

/* A tie costs a move only when its input lives on. An input that refuses the frame pointer costs
 * one whenever it is the address of a slot. */
enum {
    COST_INSTRUCTION = 4,
    COST_TIE = 2,
    COST_ACCUMULATOR_TIE = 1,
    COST_CLOBBER = 2,
    COST_SCRATCH = 1,
    COST_NO_FRAME_POINTER = 6,
    COST_NARROW_CHOICE = 2,
    COST_SLOW_BASE = 3,
};

static unsigned num_pinned(const Subject *s)
{
    return (unsigned)s->num_inputs + s->num_results;
}

static bool is_accumulator(const Subject *s, unsigned input)
{
    return s->accumulator != NO_ARGUMENT && input == s->accumulator_input;
}

static void propose(PlanSearch *search, const Plan *plan, Buffer *queue)
{
    if (search->num_trials == MAX_PLANS)
        return;
    for (unsigned i = 0; i < search->num_trials; i++) {
        const Plan *tried = &search->trials[i]->plan;
        if (tried->kept == plan->kept && tried->is_fenced == plan->is_fenced &&
            memcmp(tried->pins, plan->pins, sizeof plan->pins) == 0)
            return;
    }
    Trial *trial = tj_gen_alloc(1, sizeof *trial);
    trial->subject = search->subject;
    trial->plan = *plan;
    memcpy(trial->numbers, search->numbers, sizeof trial->numbers);
    search->trials[search->num_trials++] = trial;
    tj_queue_trial(queue, trial);
}

/* Whatever had `reg` takes the operand's old register. */
static Plan repinned(const Subject *s, Plan plan, unsigned operand, Register reg)
{
    Register old = plan.pins[operand];
    for (unsigned i = 0; i < num_pinned(s); i++)
        if (plan.pins[i] == old || plan.pins[i] == reg)
            plan.pins[i] ^= old ^ reg;
    return plan;
}

void tj_plan_start(const Compiler *compiler, PlanSearch *search, Buffer *queue)
{
    const Arch *arch = compiler->arch;
    const Subject *s = search->subject;
    Plan plan = {0};
    unsigned used[NUM_CLASSES] = {0};
    for (unsigned i = 0; i < num_pinned(s); i++) {
        unsigned class = tj_gen_type_class(s->types[i]);
        if (i == MAX_INLINE_OPERANDS || used[class] == arch->num_pins[class]) {
            search->error = "it has too many operands";
            return;
        }
        plan.pins[i] = arch->pins[class][used[class]++];
    }
    /* Each register that is kept slows LLVM, and integer ops seldom want a vector register. */
    plan.kept = used[1] ? arch->kept : tj_gen_class_mask(arch->kept, 0);
    if (arch->base_pin != NO_REGISTER && s->num_inputs && tj_type_is_int(s->types[s->base_input]))
        plan = repinned(s, plan, s->base_input, arch->base_pin);
    propose(search, &plan, queue);
}

static uint32_t missing_registers(const Compiler *c, const Draft *draft, unsigned operand)
{
    if (!tj_type_is_int(draft->operands[operand].type))
        return 0;
    WideSet all = (UINT64_C(1) << c->cpu->num_registers[CLASS_GENERAL]) - 1;
    WideSet wanted = all & ~tj_gen_register_bit(c->arch->stack_pointer) & ~draft->clobbers;
    return (uint32_t)wanted & ~draft->operands[operand].allowed;
}

static unsigned cost_of(const Compiler *c, const Trial *trial)
{
    const Arch *arch = c->arch;
    const Draft *draft = &trial->draft;
    unsigned cost = COST_INSTRUCTION * draft->num_instructions + COST_SCRATCH * draft->num_scratch +
                    COST_CLOBBER * (unsigned)__builtin_popcountll(draft->clobbers);
    for (unsigned i = 0; i < num_pinned(trial->subject); i++) {
        uint32_t missing = missing_registers(c, draft, i);
        if (draft->operands[i].tied != NOT_TIED)
            cost += is_accumulator(trial->subject, draft->operands[i].tied) ? COST_ACCUMULATOR_TIE
                                                                            : COST_TIE;
        else if (missing & tj_gen_register_bit(arch->frame_pointer))
            cost += COST_NO_FRAME_POINTER;
        else if (missing)
            cost += COST_NARROW_CHOICE;
        if (i < trial->subject->num_inputs && trial->plan.pins[i] == arch->slow_base_pin)
            cost += COST_SLOW_BASE;
    }
    return cost;
}

/* Ties to `input` the result that is in `wanted`, or else the first free one of its class. */
static void tie(const Subject *s, Plan *plan, unsigned input, WideSet wanted)
{
    unsigned chosen = 0;
    for (unsigned i = s->num_inputs; i < num_pinned(s); i++) {
        if (plan->pins[i] == plan->pins[input])
            return;
        bool is_free = !memchr(plan->pins, plan->pins[i], s->num_inputs) &&
                       tj_gen_type_class(s->types[i]) == tj_gen_type_class(s->types[input]);
        if (is_free && (!chosen || wanted & tj_gen_register_bit(plan->pins[i])))
            chosen = i;
    }
    if (chosen)
        plan->pins[chosen] = plan->pins[input];
}

/* Copies straight into a result are undone together; a copy into scratch is tried by itself. */
static void propose_ties(const Compiler *c, PlanSearch *search, const Trial *trial,
                         const Body *body, Buffer *queue)
{
    const Subject *s = search->subject;
    WideSet results = 0;
    for (unsigned i = s->num_inputs; i < num_pinned(s); i++)
        results |= tj_gen_register_bit(trial->plan.pins[i]);
    Plan together = trial->plan;
    for (unsigned i = 0; i < body->count; i++) {
        const Instruction *move = &body->instructions[i];
        WideSet to = tj_gen_registers_of(move, true);
        for (unsigned input = 0; input < s->num_inputs; input++) {
            if (tj_gen_registers_of(move, false) != tj_gen_register_bit(body->pins[input]) ||
                to & trial->draft.clobbers || !tj_gen_is_move(c, &trial->draft, move))
                continue;
            Plan alone = trial->plan;
            tie(s, to & results ? &together : &alone, input, to);
            propose(search, &alone, queue);
        }
    }
    propose(search, &together, queue);
    if (s->accumulator != NO_ARGUMENT && body->count > 1) {
        Plan accumulating = trial->plan;
        tie(s, &accumulating, s->accumulator_input, 0);
        propose(search, &accumulating, queue);
    }
}

static void propose_bases(const Compiler *c, PlanSearch *search, const Trial *trial, Buffer *queue)
{
    const Arch *arch = c->arch;
    const Subject *s = search->subject;
    for (unsigned i = 0; i < s->num_inputs && arch->base_pin != NO_REGISTER; i++) {
        if (!missing_registers(c, &trial->draft, i))
            continue;
        Register reg = trial->plan.pins[i] == arch->base_pin ? arch->slow_base_pin : arch->base_pin;
        Plan plan = repinned(s, trial->plan, i, reg);
        propose(search, &plan, queue);
        plan = trial->plan;
        tie(s, &plan, i, 0); /* a plain add, where LLVM chose lea */
        propose(search, &plan, queue);
    }
}

/* The plan that might succeed where the trial's failed; the same plan if there is none. */
static Plan repaired(const Arch *arch, const Trial *trial, const Body *body)
{
    Plan plan = trial->plan;
    if (trial->draft.starts_early && !plan.is_fenced && !body->uses_stack)
        plan.is_fenced = true;
    else if (plan.kept & body->written)
        plan.kept &= ~body->written | arch->reserved;
    else if (body->uses_stack)
        plan.kept &= arch->reserved;
    else /* LLVM may have borrowed an input's register and put it back */
        for (unsigned i = 0; i < trial->subject->num_inputs; i++)
            if (body->written & tj_gen_register_bit(plan.pins[i]))
                tie(trial->subject, &plan, i, 0);
    return plan;
}

static void judge(const Compiler *c, PlanSearch *search, Trial *trial, Buffer *queue)
{
    Body body;
    if (!tj_gen_read_body(c, trial, &body) || !tj_gen_find_registers(c, trial, &body)) {
        search->error = trial->draft.error;
        Plan plan = repaired(c->arch, trial, &body);
        if (!body.leaves)
            propose(search, &plan, queue);
        return;
    }
    propose_ties(c, search, trial, &body, queue);
    propose_bases(c, search, trial, queue);
    tj_gen_blank_registers(&trial->draft, &body);
    unsigned cost = cost_of(c, trial);
    if (!search->best || cost < search->best_cost) {
        search->best = trial;
        search->best_cost = cost;
    }
}

void tj_plan_judge(const Compiler *compiler, PlanSearch *search, Buffer *queue)
{
    for (unsigned compiled = search->num_trials; search->num_judged < compiled;)
        judge(compiler, search, search->trials[search->num_judged++], queue);
}

void tj_plan_free(PlanSearch *search)
{
    for (unsigned i = 0; i < search->num_trials; i++) {
        tj_draft_free(&search->trials[i]->draft);
        free(search->trials[i]);
    }
}
