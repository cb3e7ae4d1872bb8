/* Walks the function backwards and turns live ops into instructions. Records for each use where
 * the next one is, and which blocks read each value that comes from another. */
#include "stitch/select.h"

static uint32_t global_of(Stitcher *s, Value value)
{
    ValueState *state = &s->values[value];
    if (!state->global && TJ_RESERVE(s->arena, s->globals, 1)) {
        state->global = s->globals.count++;
        s->globals.at[state->global] = (Global){.value = value,
                                                .web = state->global,
                                                .slot_owner = state->global,
                                                .web_home = NO_REGISTER,
                                                .home = NO_REGISTER,
                                                .param_home = NO_REGISTER};
    }
    return state->global;
}

static void add_read(Stitcher *s, Value value)
{
    uint32_t index = global_of(s, value);
    Global *global = &s->globals.at[index];
    TJ_PUSH(s->arena, s->reads, (Read){.value = value});
    if (!global->last_position)
        global->last_position = s->position;
    global->weight += s->blocks[s->position].frequency;
}

static void count_pressure(Stitcher *s, BlockState *block, ValueState *state)
{
    unsigned class = tj_type_is_vector_class(state->type);
    state->flags |= VALUE_COUNTED;
    if (++s->pressure[class] > block->pressure[class] && block->pressure[class] < UINT8_MAX)
        block->pressure[class]++;
}

/* Notes that instruction `index` uses a resolved value. Returns the use after it in the block. */
static inline uint32_t note_use(Stitcher *s, Value value, uint32_t index)
{
    BlockState *block = &s->blocks[s->position];
    ValueState *state = &s->values[value];
    uint32_t next = state->next_use;
    state->next_use = index;
    if (next >= block->last_insn - 1) {
        if (next < s->last_call && index != s->last_call)
            state->flags |= VALUE_CROSSES_CALL;
        return next;
    }
    if (state->flags & VALUE_FLOATING) {
        if (block->in_hot_loop && value != FRAME && index != block->last_insn - 1)
            add_read(s, value);
    } else if (value < block->block->first || value >= block->block->end) {
        add_read(s, value);
    } else if (block->in_hot_loop && !next && index != block->last_insn - 1 &&
               s->ops[value].code != OP_PARAM) {
        count_pressure(s, block, state);
    }
    return 0;
}

static inline Insn *add_insn(Stitcher *s, Value op)
{
    Insn *insn = &s->insns[s->num_insns++];
    *insn = (Insn){.op = op, .first_use = s->num_uses};
    return insn;
}

static inline Value add_use(Stitcher *s, Insn *insn, Value value)
{
    value = tj_stitch_resolve(s, value);
    s->uses[s->num_uses++] = (Use){value, note_use(s, value, s->num_insns - 1)};
    insn->num_uses++;
    return value;
}

/* Arguments and results would rather be made where the convention wants them. */
static void add_placed_uses(Stitcher *s, Insn *insn, ListId id, const AbiValue *places)
{
    List list = tj_list(s->function, id);
    for (uint32_t i = 0; i < list.count; i++)
        s->values[add_use(s, insn, list.at[i])].home = places[i].reg;
}

static void note_stack_arguments(Stitcher *s, const Signature *signature)
{
    s->passes_on_stack = true;
    if (signature->stack_align_bytes > 16 && signature->stack_align_bytes > s->frame.align_bytes &&
        s->glue->align_stack)
        s->frame.align_bytes = signature->stack_align_bytes;
}

static void select_call(Stitcher *s, Value value)
{
    const Op *op = &s->ops[value];
    Insn *insn = add_insn(s, value);
    const Signature *signature = &s->module->signatures.at[op->c];
    add_placed_uses(s, insn, op->b, signature->params);
    /* A lazily bound stub keeps only the arguments of C's convention. */
    if (s->ops[op->a].code != OP_SYMBOL || s->ops[op->a].c || op->code == OP_TAIL_CALL ||
        signature->convention == CONVENTION_PRESERVE_NONE)
        s->values[add_use(s, insn, op->a)].home = s->glue->callee_register;
    if (TJ_UNLIKELY(signature->stack_bytes))
        note_stack_arguments(s, signature);
    if (op->code == OP_TAIL_CALL) {
        s->rewrites_incoming |= signature->stack_bytes != 0;
        return;
    }
    /* An argument that is used again is alive across this call too. */
    for (const Use *use = s->uses + insn->first_use; use < s->uses + s->num_uses; use++)
        if (use->next && use->next != s->num_insns - 1)
            s->values[use->value].flags |= VALUE_CROSSES_CALL;
    s->last_call = s->num_insns - 1;
    s->blocks[s->position].has_calls = true;
    s->frame.has_calls = true;
    s->returns_twice |= (op->effects & EFFECT_RETURNS_TWICE) != 0;
}

static void select_named(Stitcher *s, Value value)
{
    const Op *op = &s->ops[value];
    Insn *insn = add_insn(s, value);
    insn->template = s->module->templates.at[op->c].template;
    s->blocks[s->position].clobbers |= insn->template->clobbers;
    List list = tj_list(s->function, op->b);
    for (uint32_t i = 0; i < list.count; i++)
        add_use(s, insn, list.at[i]);
}

static void select_glue(Stitcher *s, Value value)
{
    const Op *op = &s->ops[value];
    Insn *insn = add_insn(s, value);
    if (tj_opcodes[op->code].num_values)
        add_use(s, insn, op->a);
    if (op->code == OP_RETURN)
        add_placed_uses(s, insn, op->b, s->module->signatures.at[s->function->signature].results);
    s->frame.has_calls |= op->code == OP_FRAME; /* so that it has a frame record */
    s->needs_varargs |= op->code == OP_VA_LIST;
    s->frame.moves_stack |= op->code == OP_ALLOCA || op->code == OP_STACK_RESTORE;
}

static void report_missing(Stitcher *s, Form form, Value value)
{
    char key[MAX_FORM_KEY_BYTES];
    tj_form_key(s->forms, form, key);
    tj_fail(s->module->diag, TJIT_ERR_INTERNAL, s->function->sources[value],
            "the built-in library has no template '%s' for %s", key, s->target->name);
}

static inline void add_choice(Stitcher *s, Value value, const Choice *choice)
{
    if (TJ_UNLIKELY(!choice->stencil)) {
        report_missing(s, choice->form, value);
        return;
    }
    Insn *insn = &s->insns[s->num_insns++];
    *insn = (Insn){.template = choice->stencil->template,
                   .stencil = choice->stencil,
                   .immediate = choice->immediate,
                   .displacement = (int32_t)choice->displacement,
                   .form = choice->form,
                   .op = value,
                   .first_use = s->num_uses,
                   .shape = choice->far_base ? 0 : choice->stencil->shape,
                   .commutes = choice->commutes,
                   .far_base = choice->far_base,
                   .base_use = choice->base_use};
    s->blocks[s->position].clobbers |= insn->template->clobbers;
    for (unsigned i = 0; i < choice->num_inputs; i++)
        add_use(s, insn, choice->inputs[i]);
    if (s->values[value].home != NO_REGISTER)
        tj_stitch_pass_home_back(s, insn);
}

static inline void select_op(Stitcher *s, Value value)
{
    const Op *op = &s->ops[value];
    Choice choice = {0};
    switch (op->code) {
    case OP_LOAD: tj_select_load(s, &choice, value); break;
    case OP_STORE: tj_select_store(s, &choice, value); break;
    case OP_ICMP:
    case OP_FCMP: tj_select_compare(s, &choice, value); break;
    case OP_SELECT: tj_select_select(s, &choice, value); break;
    case OP_BRANCH: tj_select_branch(s, &choice, value); break;
    case OP_SEXT:
    case OP_ZEXT: tj_select_extension(s, &choice, value); break;
    case OP_FNEG:
    case OP_BITCAST:
    case OP_FREEZE:
        choice.form = tj_form(op->code == OP_FREEZE ? OP_SEXT : op->code, op->type);
        tj_choice_add(&choice, op->a);
        tj_choice_try(s, &choice, choice.form);
        break;
    case OP_TEMPLATE:
        if (tj_select_named_form(s, &choice, value))
            break;
        select_named(s, value);
        return;
    case OP_CALL:
    case OP_INVOKE:
    case OP_TAIL_CALL: select_call(s, value); return;
    case OP_RECEIVE:
    case OP_FRAME:
    case OP_ALLOCA:
    case OP_STACK_SAVE:
    case OP_STACK_RESTORE:
    case OP_VA_LIST:
    case OP_JUMP:
    case OP_TABLE:
    case OP_RETURN:
    case OP_TRAP: select_glue(s, value); return;
    default: tj_select_binary(s, &choice, value); break;
    }
    add_choice(s, value, &choice);
}

/* A value that is read in a loop, and defined before it, lives to that loop's end. Definitions are
 * met last to first, so a loop that one climb has passed is passed by every later one. */
static uint32_t end_of_life(Stitcher *s, uint32_t last_read)
{
    const Loop *loops = s->cfg.loops;
    uint32_t *outer = s->outer_loops;
    uint32_t loop = s->blocks[last_read].loop;
    if (loops[loop].first <= s->position)
        return last_read;
    uint32_t top = loop;
    while (outer[top] || loops[loops[top].parent].first > s->position)
        top = outer[top] ? outer[top] : loops[top].parent;
    for (uint32_t next; loop != top; loop = next) {
        next = outer[loop] ? outer[loop] : loops[loop].parent;
        outer[loop] = top;
    }
    return loops[top].end - 1;
}

static void define_global(Stitcher *s, ValueState *state)
{
    const BlockState *block = &s->blocks[s->position];
    Global *global = &s->globals.at[state->global];
    global->def_position = s->position;
    global->next_defined = s->first_defined;
    s->first_defined = state->global;
    global->weight += block->frequency;
    if (global->last_position)
        global->last_position = end_of_life(s, global->last_position);
    if (block->has_calls && (global->last_position || state->flags & VALUE_CROSSES_CALL)) {
        state->flags |= VALUE_CROSSES_CALL;
        global->call_cost += block->frequency;
    }
}

static inline void note_definition(Stitcher *s, ValueState *state)
{
    if (state->next_use < s->last_call)
        state->flags |= VALUE_CROSSES_CALL;
    if (state->flags & VALUE_COUNTED)
        s->pressure[tj_type_is_vector_class(state->type)]--;
    if (state->global)
        define_global(s, state);
}

/* Arguments are used at the very end of the block, which has an instruction index of its own. */
static void select_edges(Stitcher *s, BlockState *block)
{
    const Edge *edges = tj_stitch_edges(s, block);
    for (uint32_t i = 0; i < block->block->num_edges; i++) {
        List args = tj_list(s->function, edges[i].args);
        Value first_param = s->function->blocks[edges[i].target].first;
        bool is_forward = tj_stitch_position(s, &edges[i]) > s->position;
        for (uint32_t k = 0; k < args.count; k++) {
            if (is_forward && !s->values[first_param + k].next_use)
                continue;
            note_use(s, tj_stitch_resolve(s, args.at[k]), block->last_insn - 1);
            block->passes_args = true;
            uint32_t param = global_of(s, first_param + k);
            s->globals.at[param].weight += block->frequency / (float)block->block->num_edges;
        }
    }
}

static void finish_reads(Stitcher *s, BlockState *block)
{
    block->end_read = s->reads.count;
    for (Read *read = s->reads.at + block->first_read; read < s->reads.at + block->end_read;
         read++) {
        ValueState *state = &s->values[read->value];
        read->first_use = state->next_use;
        if (state->next_use < s->last_call) {
            state->flags |= VALUE_CROSSES_CALL;
            s->globals.at[state->global].call_cost += block->frequency;
        }
    }
}

static void select_block(Stitcher *s, BlockState *block)
{
    block->last_insn = ++s->num_insns;
    block->first_read = s->reads.count;
    s->last_call = 0;
    select_edges(s, block);
    bool has_used_result = false;
    for (Value value = block->block->end, first = block->block->first; value-- > first;) {
        const Op *op = &s->ops[value];
        ValueState *state = &s->values[value];
        if (state->flags & VALUE_FLOATING ||
            !(state->next_use || op->effects & EFFECT_KEPT || has_used_result))
            continue;
        if (op->code == OP_PARAM) {
            global_of(s, value);
            state->flags |= VALUE_PASSED;
        }
        if (state->next_use)
            note_definition(s, state);
        has_used_result = op->code == OP_RESULT;
        if (op->code != OP_PARAM && op->code != OP_RESULT)
            select_op(s, value);
    }
    block->first_insn = s->num_insns - 1;
    finish_reads(s, block);
}

static bool allocate(Stitcher *s)
{
    const Function *function = s->function;
    s->values = TJ_NEW(s->arena, ValueState, function->num_ops);
    s->slot_offsets = TJ_NEW_ZEROED(s->arena, int32_t, function->num_slots);
    s->outer_loops = TJ_NEW_ZEROED(s->arena, uint32_t, s->cfg.num_loops);
    if (!s->values || !s->slot_offsets || !s->outer_loops)
        return false;
    size_t num_insns = 2 + s->cfg.num_ordered;
    size_t num_uses = 0;
    uint32_t types = 0;
    const Opcode first_conversion = s->word == TY_I64 ? OP_TRUNC : OP_SEXT;
    for (Value value = 0; value < function->num_ops; value++) {
        Op *op = &function->ops[value];
        if (op->code >= first_conversion && op->code <= OP_FREEZE)
            tj_select_drop_conversion(s, op);
        unsigned traits = tj_opcodes[op->code].traits;
        s->values[value] = (ValueState){.reg = NO_REGISTER,
                                        .home = NO_REGISTER,
                                        .flags = traits & IS_FLOATING ? VALUE_FLOATING : 0,
                                        .type = op->type};
        num_insns += !(traits & IS_FLOATING);
        types |= 1U << op->type;
        if (traits & HAS_LIST)
            num_uses += function->lists[op->b];
    }
    s->types = types;
    s->values[FRAME].reg = s->glue->frame_pointer;
    s->values[FRAME].flags |= VALUE_LIVE_OUT;
    s->insns = TJ_NEW(s->arena, Insn, num_insns);
    s->uses = TJ_NEW(s->arena, Use, num_uses + 4 * num_insns);
    s->num_insns = 1;
    /* Growing these by doubling would cost more than the pages that are never touched. */
    return s->insns && s->uses && TJ_RESERVE(s->arena, s->globals, num_insns / 2) &&
           TJ_RESERVE(s->arena, s->reads, num_insns) &&
           TJ_PUSH(s->arena, s->globals, (Global){.param_home = NO_REGISTER});
}

void tj_stitch_select(Stitcher *s)
{
    if (!allocate(s))
        return;
    for (s->position = s->cfg.num_ordered; s->position--;) {
        BlockState *block = &s->blocks[s->position];
        /* Planning takes this back if the loop turns out to have calls. */
        block->in_hot_loop = block->loop && s->cfg.loops[block->loop].is_innermost;
        select_block(s, block);
    }
}
