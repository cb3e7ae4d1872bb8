/* Terminators with successors. */
#include "stitch/emit_edge.h"
#include "stitch/select.h"

void tj_emit_jump(Stitcher *s)
{
    tj_edge_follow(s, tj_stitch_edges(s, &s->blocks[s->position]));
}

static void patch_here(Stitcher *s, uint8_t *hole, unsigned kind, int32_t addend)
{
    s->target->hole_kinds[kind].patch(hole, (int64_t)tj_code_offset(s, s->at) + addend,
                                      tj_code_offset(s, hole));
}

static bool is_short_branch(const Stitcher *s, const Hole *hole)
{
    return hole->source == HOLE_BRANCH &&
           s->target->hole_kinds[hole->kind].reach_log2 <= s->far_reach_log2;
}

/* A branch that may not reach goes to a jump just after the template, which the other path skips.
 */
static void relay_short_branches(Stitcher *s, const Template *t, uint8_t *code, uint32_t label)
{
    const Hole *holes = tj_template_holes(t);
    GlueHoles skip;
    s->at = s->glue->jump(s->at, &skip);
    for (unsigned i = 0; i < t->num_holes; i++)
        if (is_short_branch(s, &holes[i]))
            patch_here(s, code + holes[i].at, holes[i].kind, holes[i].addend);
    tj_code_jump(s, label);
    patch_here(s, skip.hole[0].at, skip.hole[0].kind, skip.hole[0].addend);
}

static void aim_branch(Stitcher *s, const Template *t, uint8_t *code, uint32_t label)
{
    const Hole *holes = tj_template_holes(t);
    uint32_t first = s->fixups.count;
    bool needs_relay = false;
    for (unsigned i = 0; i < t->num_holes; i++) {
        if (is_short_branch(s, &holes[i]))
            needs_relay = true;
        else if (holes[i].source == HOLE_BRANCH)
            tj_code_fix_up(s, code + holes[i].at, holes[i].kind, holes[i].addend, label);
    }
    if (TJ_UNLIKELY(needs_relay))
        relay_short_branches(s, t, code, label);
    else if (TJ_UNLIKELY(s->glue->branch_reach_log2))
        tj_islands_watch(s, first);
}

/* Whether the template can be written with no change to any register. */
static bool has_its_inputs(const Stitcher *s, const Insn *insn)
{
    for (uint32_t i = 0; i < insn->num_uses; i++) {
        const Operand *operand = &insn->template->operands[i];
        if (s->values[s->uses[insn->first_use + i].value].reg == NO_REGISTER ||
            s->allocatable & tj_registers_for(s, operand->type) & ~tj_emit_allowed(s, operand))
            return false;
    }
    return insn->shape != 0;
}

/* A detour would put two taken jumps into each trip, so a back edge with moves is not the one
 * that the template takes. */
static void negate(Stitcher *s, Insn *insn)
{
    Choice choice = {.immediate = insn->immediate, .displacement = insn->displacement};
    if (tj_choice_try(s, &choice, tj_form_negated(insn->form))) {
        insn->stencil = choice.stencil;
        insn->template = choice.stencil->template;
        insn->shape = choice.stencil->shape;
        insn->form = choice.form;
        insn->commutes = !insn->commutes;
    }
}

/* Makes a back edge's moves before the branch, where they cost the way out little. Returns whether
 * the edge then needs no more. */
static bool prepare_back_edge(Stitcher *s, Insn *insn, const Edge *taken)
{
    tj_code_reserve(s, 0);
    tj_edge_collect(s, taken);
    if (!tj_moves_pending(s))
        return has_its_inputs(s, insn);
    if (has_its_inputs(s, insn) && tj_edge_move_now(s))
        return true;
    s->moves.count = s->first_move;
    negate(s, insn);
    return false;
}

void tj_emit_branch(Stitcher *s, const Insn *insn)
{
    const Edge *edges = tj_stitch_edges(s, &s->blocks[s->position]);
    Insn branch = *insn;
    uint32_t label = tj_stitch_position(s, &edges[branch.commutes]);
    bool is_ready = label <= s->position && prepare_back_edge(s, &branch, &edges[branch.commutes]);
    uint8_t *code = tj_emit_template(s, &branch);
    if (!is_ready)
        label = tj_edge_label(s, tj_edge_collect(s, &edges[branch.commutes]), insn->op);
    aim_branch(s, branch.template, code, label);
    tj_edge_follow(s, &edges[!branch.commutes]);
}

void tj_emit_table(Stitcher *s, const Insn *insn)
{
    const BlockState *block = &s->blocks[s->position];
    List entries = tj_list(s->function, s->ops[insn->op].c);
    uint32_t *labels = TJ_NEW(s->arena, uint32_t, block->block->num_edges);
    if (!labels || !tj_code_reserve(s, entries.count * sizeof(int64_t)))
        return;
    Register index = tj_emit_in_register(s, s->uses[insn->first_use].value);
    s->at = s->glue->table_jump(s->at, index);
    for (uint32_t i = 0; i < block->block->num_edges; i++)
        labels[i] = tj_edge_label(s, tj_edge_collect(s, tj_stitch_edges(s, block) + i), insn->op);
    tj_code_mark(s, insn->op, NULL);
    int32_t table = (int32_t)tj_code_offset(s, s->at);
    for (uint32_t i = 0; i < entries.count; i++, s->at += sizeof(int64_t))
        TJ_PUSH(s->arena, s->fixups,
                (Fixup){.at = tj_code_offset(s, s->at),
                        .label = labels[entries.at[i]],
                        .addend = -table,
                        .is_table_entry = true});
}
