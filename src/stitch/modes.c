/* Keeps the CPU in the mode that each instruction needs.
 *
 * Every block starts and ends in the function's own mode. In between, a call or a template that
 * needs the other one switches to it, and the CPU stays there until something needs it back. A
 * switch clears every vector register, so it first empties them into their slots. Those have room
 * for the longest vector, and so lie in the same place in both modes. */
#include "stitch/modes.h"

#include "stitch/cache.h"

typedef enum Mode { ORDINARY, STREAMING, UNKNOWN /* whichever the caller was in */ } Mode;

struct Modes {
    Glue glue;
    const ScalableGlue *scalable;
    unsigned traits; /* the function's Symbol.mode */
    Mode own, now;
    int32_t mode_note, za_block; /* in the frame; 0 until needed */
    bool is_za_lent;
    bool loses_scalable;
};

static Mode mode_at_entry(const Stitcher *s, unsigned traits)
{
    if (traits & MODE_STREAMING)
        return STREAMING;
    return traits & MODE_COMPATIBLE && s->module->features & FEATURE_SME ? UNKNOWN : ORDINARY;
}

static bool has_za(unsigned traits)
{
    return traits & (MODE_SHARES_ZA | MODE_NEW_ZA);
}

/* NULL for a call through an address, whose Op.aux stands for Symbol.mode. */
static const Symbol *callee_of(const Stitcher *s, const Op *call)
{
    const Op *callee = &s->ops[call->a];
    int32_t offset = 0;
    return callee->code == OP_SYMBOL
               ? &s->module->symbols.at[tj_module_final_symbol(s->module, callee->b, &offset)]
               : NULL;
}

static unsigned callee_traits(const Stitcher *s, const Op *call)
{
    const Symbol *callee = callee_of(s, call);
    if (callee && callee->kind == SYMBOL_KERNEL)
        return callee->kernel->mode == TEMPLATE_ORDINARY ? 0 : MODE_COMPATIBLE;
    return callee ? callee->mode : call->aux;
}

static bool needs_modes(const Stitcher *s, unsigned traits)
{
    for (const Op *op = s->ops + 1; !traits && op < s->ops + s->function->num_ops; op++)
        if (tj_type_is_scalable(op->type) ||
            (tj_op_is(op, IS_CALL) && callee_traits(s, op) & (MODE_STREAMING | MODE_SHARES_ZA)))
            return true;
    return traits;
}

/* A CPU may have SME without SVE, and then has scalable instructions only while it streams. */
static void note_mode(Stitcher *s, Mode mode)
{
    Modes *m = s->modes;
    m->now = mode;
    VectorInstructions legal = mode == ORDINARY ? FIXED_VECTORS : NO_VECTORS;
    m->scalable->adapt(&m->glue, mode == STREAMING || s->module->features & FEATURE_SVE
                                     ? SCALABLE_VECTORS
                                     : legal);
}

/* The reader knew the mode of the function's body, but not that of its callees. */
static void check_passing(const Stitcher *s, SignatureId signature, Value op)
{
    if (s->module->signatures.at[signature].is_scalable && s->modes->now != STREAMING &&
        !(s->module->features & FEATURE_SVE))
        tj_fail(s->module->diag, TJIT_ERR_UNSUPPORTED, s->function->sources[op],
                "passing a scalable vector outside streaming mode needs the CPU feature 'sve'");
}

void tj_modes_prepare(Stitcher *s, SymbolId id)
{
    unsigned traits = s->module->symbols.at[id].mode;
    const ScalableGlue *scalable = s->target->glue->scalable;
    s->modes = needs_modes(s, traits) ? TJ_NEW_ZEROED(s->arena, Modes, 1) : NULL;
    if (!s->modes) {
        tj_stitch_use_glue(s, s->target->glue, 0);
        return;
    }
    s->modes->scalable = scalable;
    s->modes->traits = traits;
    s->modes->own = traits & MODE_LOCALLY_STREAMING ? STREAMING : mode_at_entry(s, traits);
    note_mode(s, mode_at_entry(s, traits));
    tj_stitch_use_glue(s, &s->modes->glue, scalable->masks);
}

static void switch_to(Stitcher *s, Mode mode)
{
    Modes *m = s->modes;
    if (m->now == mode)
        return;
    while (s->occupied & VECTOR_REGISTERS)
        tj_cache_evict(s, tj_highest_register(s->occupied));
    s->touched |= s->glue->callee_saved & VECTOR_REGISTERS;
    m->loses_scalable = true;
    if (m->now == UNKNOWN && !m->mode_note)
        m->mode_note = tj_stitch_frame_space(s, 8, 8);
    if (m->now == UNKNOWN)
        s->at = m->scalable->leave_unknown_mode(s->at, mode == STREAMING, m->mode_note);
    else if (mode == UNKNOWN)
        s->at = m->scalable->resume_unknown_mode(s->at, m->now == STREAMING, m->mode_note);
    else
        s->at = m->scalable->set_streaming(s->at, mode == STREAMING);
    note_mode(s, mode);
}

static void enter(Stitcher *s)
{
    Modes *m = s->modes;
    tj_code_reserve(s, 0);
    check_passing(s, s->function->signature, s->blocks[0].block->end - 1);
    if (m->traits & MODE_NEW_ZA)
        s->at = m->scalable->begin_za(s->at);
    if (has_za(m->traits) && s->frame.has_calls) {
        m->za_block = tj_stitch_frame_space(s, 16, 16);
        s->frame.moves_stack = true;
        s->at = m->scalable->make_za_buffer(s->at, m->za_block);
    }
    switch_to(s, m->own);
}

static void before_call(Stitcher *s, const Insn *insn)
{
    Modes *m = s->modes;
    const Op *call = &s->ops[insn->op];
    unsigned traits = callee_traits(s, call);
    Mode mode = mode_at_entry(s, traits);
    if (call->code != OP_CALL && (m->traits | traits) & ~MODE_SCALABLE)
        tj_fail(s->module->diag, TJIT_ERR_UNSUPPORTED, s->function->sources[insn->op],
                "an invoke or a tail call cannot involve streaming mode or ZA state");
    switch_to(s, mode == UNKNOWN ? m->own : mode);
    check_passing(s, call->c, insn->op);
    m->loses_scalable |= !s->module->signatures.at[call->c].is_scalable;
    if (traits & MODE_SHARES_ZA && !has_za(m->traits))
        tj_fail(s->module->diag, TJIT_ERR_INPUT, s->function->sources[insn->op],
                "a function that shares ZA state is called by one that has none: give the "
                "caller the attribute arm_new_za");
    m->is_za_lent = has_za(m->traits) && !(traits & MODE_SHARES_ZA);
    if (m->is_za_lent)
        s->at = m->scalable->lend_za(s->at, m->za_block);
}

static void before_return(Stitcher *s)
{
    Modes *m = s->modes;
    switch_to(s, mode_at_entry(s, m->traits));
    if (m->traits & MODE_NEW_ZA)
        s->at = m->scalable->end_za(s->at);
}

void tj_modes_step(Stitcher *s, const Insn *next)
{
    Modes *m = s->modes;
    const Op *op = &s->ops[next->op];
    tj_code_reserve(s, 0);
    if (m->is_za_lent)
        s->at = m->scalable->reclaim_za(s->at, m->za_block);
    m->is_za_lent = false;
    if (tj_op_is(op, IS_CALL))
        before_call(s, next);
    else if (op->code == OP_RETURN)
        before_return(s);
    else if (tj_op_is(op, IS_TERMINATOR))
        switch_to(s, m->own);
    else if (next->template && next->template->mode != TEMPLATE_ANY_MODE)
        switch_to(s, next->template->mode == TEMPLATE_OWN_MODE ? m->own : ORDINARY);
}

void tj_modes_begin_block(Stitcher *s)
{
    if (s->position)
        note_mode(s, s->modes->own);
    else
        enter(s);
    tj_modes_step(s, s->insns + s->blocks[s->position].first_insn);
}

void tj_modes_begin_detours(Stitcher *s)
{
    note_mode(s, s->modes->own);
}

void tj_modes_finish(Stitcher *s)
{
    const Modes *m = s->modes;
    if (!s->module->signatures.at[s->function->signature].is_scalable)
        return;
    s->frame.saved_whole = s->touched & m->scalable->preserved;
    s->frame.loses_scalable = m->loses_scalable;
    s->frame.moves_stack |= s->frame.saved_whole || m->loses_scalable;
}
