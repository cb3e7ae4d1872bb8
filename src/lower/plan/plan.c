#include "lower/plan/plan.h"

#include <stdlib.h>

static bool materialize(Plan *p, const Deferred *deferred)
{
    Lowerer *l = p->l;
    l->ir.source = p->f->sources[deferred->slot];
    tj_put_helper_call(l, deferred->slot, deferred->is_box ? HELPER_BOX : HELPER_NEW,
                       deferred->args);
    if (deferred->is_box)
        return tj_add_event(p, EVENT_ALIASES, deferred->args[0], NULL);
    if (deferred->view.is_undefined)
        return true;
    Access operands[2];
    Structured copy = tj_copy_of(&deferred->whole, &deferred->view, operands);
    if (!tj_add_node(l, &copy, deferred->copy_slot, deferred->block))
        return false;
    p->t->nodes.at[p->t->nodes.count - 1].def = deferred->def;
    return true;
}

/* Last first, since one may be needed only by a later one. Each has one use, by the op that made
 * it. */
static bool settle_deferred(Plan *p)
{
    for (uint32_t i = p->t->deferred.count; i--;) {
        const Deferred *deferred = &p->t->deferred.at[i];
        if (deferred->copy_slot)
            p->f->ops[deferred->copy_slot].effects = 0;
        if (p->lives.at[p->numbers[deferred->slot]].num_uses > 1) {
            if (deferred->is_box)
                p->lives.at[tj_life_of(p, deferred->args[0])].is_shared = true;
            if (!materialize(p, deferred))
                return false;
            continue;
        }
        if (deferred->is_box)
            p->lives.at[tj_life_of(p, deferred->args[0])].num_uses--;
        if (!tj_add_event(p, EVENT_ESCAPES, deferred->slot, NULL)) /* there is nothing to free */
            return false;
    }
    return true;
}

static int compare_nodes(const void *left, const void *right)
{
    Value a = ((const Node *)left)->slot, b = ((const Node *)right)->slot;
    return (a > b) - (a < b);
}

static bool plan(Plan *p)
{
    Tensors *t = p->t;
    uint32_t num_read = t->nodes.count;
    if (!tj_find_lives(p) || !settle_deferred(p) || !tj_find_lines(p))
        return false;
    if (t->nodes.count != num_read)
        qsort(t->nodes.at, t->nodes.count, sizeof(Node), compare_nodes);
    tj_resolve_takeovers(p);
    if (t->nodes.count > 1 && !p->l->options->keeps_ops_apart &&
        !(tj_find_versions(p) && tj_drop_unused_outputs(p) && tj_fuse(p) && tj_choose_layouts(p) &&
          tj_find_bands(p) && tj_drop_unused_buffers(p)))
        return false;
    if (!tj_find_lives(p))
        return false;
    if (t->has_loans)
        tj_follow_loans(p);
    return tj_settle_owners(p) && tj_lay_out_arena(p) && tj_emit_nodes(p);
}

bool tj_plan_function(Lowerer *l)
{
    Tensors *t = l->tensors;
    Function *f = &l->ir.function;
    uint32_t source = l->ir.source;
    Plan p = {.l = l,
              .t = t,
              .f = f,
              .num_ops = f->num_ops,
              .num_blocks = f->num_blocks,
              .num_edges = f->num_edges};
    bool is_planned = !(t->events.count || t->nodes.count) || plan(&p);
    for (const Event *event = t->events.at; event < t->events.at + t->events.count; event++)
        if (f->ops[event->slot].code == OP_NOP)
            f->ops[event->slot].effects = 0;
    l->ir.source = source;
    t->events.count = t->in_use.count = t->deferred.count = t->loans.count = 0;
    t->nodes.count = t->takeovers.count = 0;
    t->deferred_numbers = (NameMap){0};
    t->words = t->entry_slot = 0;
    t->has_loans = false;
    return is_planned && !tj_failed(l->diag);
}
