/* Terminators with successors, and the moves along their edges. */
#include "stitch/emit.h"
#include "stitch/select.h"

static bool is_dirty(const Stitcher *s, Register reg)
{
    return (s->dirty & tj_register_set(reg)) != 0;
}

static bool is_live_into(const Stitcher *s, const BlockState *target, Register reg)
{
    return target->live_in >> s->lanes[s->owner[reg]] & 1;
}

static void hand_over(Stitcher *s, BlockState *target)
{
    if (!TJ_RESERVE(s->arena, s->residents, NUM_REGISTERS))
        return;
    target->first_resident = s->residents.count;
    for (RegisterSet left = s->occupied; left; left &= left - 1) {
        Register reg = tj_lowest_register(left);
        if (is_live_into(s, target, reg))
            s->residents.at[s->residents.count++] =
                (Resident){s->owner[reg], reg, is_dirty(s, reg)};
    }
    target->end_resident = s->residents.count;
}

/* The same for the very next block, which needs no record. */
static void hand_over_in_place(Stitcher *s, const BlockState *target)
{
    const BlockState *block = &s->blocks[s->position];
    s->is_cache_inherited = true;
    if (block->live_out == target->live_in && !block->passes_args)
        return;
    for (RegisterSet left = s->occupied; left; left &= left - 1) {
        Register reg = tj_lowest_register(left);
        s->values[s->owner[reg]].next_use = 0;
        if (!is_live_into(s, target, reg))
            tj_cache_forget(s, reg);
    }
}

static void pass_arguments(Stitcher *s, const Edge *edge, Value param)
{
    List args = tj_list(s->function, edge->args);
    for (uint32_t i = 0; i < args.count; i++, param++) {
        Value from = tj_stitch_resolve(s, args.at[i]);
        if (!(s->values[param].flags & VALUE_PASSED) || s->ops[from].code == OP_UNDEF)
            continue;
        Register home = s->globals.at[s->values[param].global].param_home;
        if (home != NO_REGISTER || from != param || is_dirty(s, s->values[from].reg))
            tj_moves_add(s, (MoveEnd){param, home}, from);
    }
}

/* What the join does not expect in a register alone must be in its slot. */
static void move_residents_home(Stitcher *s, const BlockState *target)
{
    RegisterSet unsaved = s->dirty;
    for (const Resident *resident = s->residents.at + target->first_resident,
                        *end = s->residents.at + target->end_resident;
         resident != end; resident++) {
        Register reg = s->values[resident->value].reg;
        if (TJ_UNLIKELY(reg != resident->reg)) {
            tj_moves_add(s, (MoveEnd){.reg = resident->reg}, resident->value);
            if (reg == NO_REGISTER)
                continue;
        }
        unsaved &= ~((RegisterSet)resident->is_dirty << reg);
    }
    for (; unsaved; unsaved &= unsaved - 1) {
        Register reg = tj_lowest_register(unsaved);
        if (is_live_into(s, target, reg))
            tj_moves_add(s, (MoveEnd){s->owner[reg], NO_REGISTER}, s->owner[reg]);
    }
}

/* Lists the moves that the edge needs, and returns its target's position. */
static uint32_t collect_edge(Stitcher *s, const Edge *edge)
{
    uint32_t position = tj_stitch_position(s, edge);
    BlockState *target = &s->blocks[position];
    if (target->is_join) {
        move_residents_home(s, target);
        pass_arguments(s, edge, target->block->first);
    } else {
        hand_over(s, target);
    }
    return position;
}

static void follow_edge(Stitcher *s, const Edge *edge)
{
    uint32_t position = tj_stitch_position(s, edge);
    bool falls_through = position == s->position + 1;
    if (falls_through && !s->blocks[position].is_join) {
        hand_over_in_place(s, &s->blocks[position]);
        return;
    }
    collect_edge(s, edge);
    tj_moves_flush(s);
    if (!falls_through)
        tj_code_jump(s, position);
}

/* The label to branch to: the edge's target, or a detour that makes its moves first. */
static uint32_t label_for_edge(Stitcher *s, const Edge *edge, Value op)
{
    uint32_t position = collect_edge(s, edge);
    if (!tj_moves_pending(s))
        return position;
    TJ_PUSH(s->arena, s->detours,
            (Detour){s->first_move, s->moves.count - s->first_move, position, op});
    s->first_move = s->moves.count;
    return s->cfg.num_ordered + s->detours.count - 1;
}

void tj_emit_jump(Stitcher *s)
{
    follow_edge(s, tj_stitch_edges(s, &s->blocks[s->position]));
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
    bool needs_relay = false;
    for (unsigned i = 0; i < t->num_holes; i++) {
        if (is_short_branch(s, &holes[i]))
            needs_relay = true;
        else if (holes[i].source == HOLE_BRANCH)
            tj_code_fix_up(s, code + holes[i].at, holes[i].kind, holes[i].addend, label);
    }
    if (TJ_UNLIKELY(needs_relay))
        relay_short_branches(s, t, code, label);
}

/* Makes the pending moves into empty registers now, and drops them all. Returns whether any is
 * left for the edge. */
static bool move_early(Stitcher *s, const BlockState *target)
{
    bool any_left = false;
    for (uint32_t i = s->first_move; i < s->moves.count; i++) {
        const Move *move = &s->moves.at[i];
        Register from = move->from.reg;
        if (tj_register_set(move->to.reg) & tj_cache_free(s) && from != NO_REGISTER &&
            s->values[move->from.value].reg == from && !(REGISTER_BIT(from) & target->planned))
            tj_cache_transfer(s, move->to.reg, from);
        else
            any_left = true;
    }
    s->moves.count = s->first_move;
    return any_left;
}

/* A detour would put two taken jumps into each trip, so a back edge with moves is not the one
 * that the template takes. */
static void keep_back_edge_inline(Stitcher *s, Insn *insn, const Edge *taken)
{
    tj_code_reserve(s, 0);
    bool has_moves = move_early(s, &s->blocks[collect_edge(s, taken)]);
    Choice choice = {.immediate = insn->immediate, .displacement = insn->displacement};
    if (has_moves && tj_choice_try(s, &choice, tj_form_negated(insn->form))) {
        insn->stencil = choice.stencil;
        insn->template = choice.stencil->template;
        insn->shape = choice.stencil->shape;
        insn->form = choice.form;
        insn->commutes = !insn->commutes;
    }
}

void tj_emit_branch(Stitcher *s, const Insn *insn)
{
    const Edge *edges = tj_stitch_edges(s, &s->blocks[s->position]);
    Insn branch = *insn;
    if (tj_stitch_position(s, &edges[branch.commutes]) <= s->position)
        keep_back_edge_inline(s, &branch, &edges[branch.commutes]);
    uint8_t *code = tj_emit_template(s, &branch);
    aim_branch(s, branch.template, code, label_for_edge(s, &edges[branch.commutes], insn->op));
    follow_edge(s, &edges[!branch.commutes]);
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
        labels[i] = label_for_edge(s, tj_stitch_edges(s, block) + i, insn->op);
    tj_code_mark(s, insn->op, NULL);
    int32_t table = (int32_t)tj_code_offset(s, s->at);
    for (uint32_t i = 0; i < entries.count; i++, s->at += sizeof(int64_t))
        TJ_PUSH(s->arena, s->fixups,
                (Fixup){.at = tj_code_offset(s, s->at),
                        .label = labels[entries.at[i]],
                        .addend = -table,
                        .is_table_entry = true});
}

void tj_emit_detours(Stitcher *s)
{
    for (uint32_t i = 0; i < s->detours.count; i++) {
        const Detour *detour = &s->detours.at[i];
        tj_code_mark(s, detour->op, "edge");
        s->labels[s->cfg.num_ordered + i] = tj_code_offset(s, s->at);
        tj_moves_emit(s, s->moves.at + detour->first_move, detour->num_moves);
        tj_code_jump(s, detour->position);
    }
}
