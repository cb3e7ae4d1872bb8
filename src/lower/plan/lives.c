/* Gathers a function's events by buffer. */
#include "lower/plan/plan.h"

Value tj_unaliased(const Plan *p, Value value)
{
    /* The bound stops at a circle of uses before definitions, which is reported later. */
    for (uint32_t steps = p->num_ops; steps && p->f->ops[value].code == OP_ALIAS; steps--)
        value = p->f->ops[value].a;
    return value;
}

bool tj_add_event(Plan *p, EventKind kind, Value buffer, const Node *node)
{
    return TJ_PUSH(p->l->scratch, p->t->events,
                   (Event){buffer, node ? node->slot : 0, node ? node->block : 0, kind});
}

bool tj_is_helper_call(const Plan *p, Value value, Helper helper)
{
    const Op *op = &p->f->ops[value];
    return op->code == OP_CALL && p->f->ops[op->a].code == OP_SYMBOL &&
           p->f->ops[op->a].b == p->t->helpers[helper];
}

bool tj_stops_program(const Plan *p, BlockId id)
{
    Block block = p->f->blocks[id];
    return block.end > block.first && p->f->ops[block.end - 1].code == OP_TRAP;
}

static bool find_definitions(Plan *p)
{
    const Event *events = p->t->events.at;
    for (const Event *event = events; event < events + p->t->events.count; event++) {
        if (event->kind > EVENT_RECEIVES || p->f->ops[event->buffer].code == OP_ALIAS)
            continue;
        p->numbers[event->buffer] = p->lives.count;
        Life life = {.buffer = event->buffer,
                     .block = event->block,
                     .is_param = event->kind == EVENT_RECEIVES,
                     .is_shared = event->kind == EVENT_SHARES};
        if (!TJ_PUSH(&p->l->local, p->lives, life))
            return false;
    }
    return true;
}

static void link_events(Plan *p)
{
    for (uint32_t i = 0; i < p->t->events.count; i++) {
        const Event *event = &p->t->events.at[i];
        Life *life = &p->lives.at[tj_life_of(p, event->buffer)];
        p->earlier_events[i] = life->last_event;
        life->last_event = i + 1;
        life->num_uses += tj_is_use(event);
        life->num_takes += event->kind == EVENT_TAKES;
        life->is_shared |= event->kind == EVENT_ALIASES;
        life->is_lent |= event->kind == EVENT_LENDS;
        life->escapes |= event->kind == EVENT_ESCAPES;
    }
}

static void find_passes(Plan *p, BlockId from, uint32_t index)
{
    Edge edge = p->f->edges[index];
    List args = tj_list(p->f, edge.args);
    for (uint32_t k = 0; k < args.count; k++) {
        uint32_t receiver = p->numbers[p->f->blocks[edge.target].first + k];
        uint32_t number = tj_life_of(p, args.at[k]);
        Life *life = &p->lives.at[number];
        if (!p->lives.at[receiver].is_param) {
            life->escapes |= life->is_lent;
        } else if (!number) {
            p->lives.at[receiver].is_shared = true;
        } else if (TJ_PUSH(&p->l->local, p->passes,
                           (Pass){from, index, receiver, life->first_pass})) {
            life->first_pass = p->passes.count;
            life->num_uses++;
        }
    }
}

bool tj_find_lives(Plan *p)
{
    Arena *arena = &p->l->local;
    p->lives.count = p->passes.count = 0;
    p->numbers = p->numbers ? memset(p->numbers, 0, p->num_ops * sizeof *p->numbers)
                            : TJ_NEW_ZEROED(arena, uint32_t, p->num_ops);
    p->earlier_events = TJ_NEW(arena, uint32_t, p->t->events.count);
    if (!TJ_PUSH(arena, p->lives, (Life){0}) || tj_failed(p->l->diag) || !find_definitions(p))
        return false;
    link_events(p);
    for (BlockId id = 1; id < p->num_blocks; id++) {
        Block block = p->f->blocks[id];
        for (uint32_t i = 0; i < block.num_edges; i++)
            find_passes(p, id, block.first_edge + i);
    }
    return !tj_failed(p->l->diag);
}

static void let_escape(Plan *p, Value value)
{
    Life *life = &p->lives.at[tj_life_of(p, value)];
    life->escapes |= life->is_lent;
}

static bool is_call_of_free(const Plan *p, const Op *op)
{
    const Op *callee = &p->f->ops[op->a];
    return op->code == OP_CALL && callee->code == OP_SYMBOL &&
           strcmp(p->l->module->symbols.at[callee->b].name, "free") == 0;
}

/* Whether a memref may come back from it. */
static bool has_long_result(const Plan *p, const Op *call)
{
    const Signature *signature = &p->l->module->signatures.at[call->c];
    return signature->num_results > 1 ||
           (signature->num_params && signature->params[0].flags & ABI_RESULT_ADDRESS);
}

/* Every view of a memref has its `allocated`, so only that value need be followed. A copy in the
 * frame, which is how a memref is printed, matters only if a memref is freed or returned. */
void tj_follow_loans(Plan *p)
{
    bool frame_escapes = false;
    for (uint32_t i = 0; i < tj_num_results(p->l->function_type); i++)
        frame_escapes |= tj_function_result(p->l->function_type, i)->num_parts > 1 &&
                         !tj_is_tensor(tj_function_result(p->l->function_type, i));
    for (Value value = 1; value < p->num_ops; value++)
        frame_escapes |= is_call_of_free(p, &p->f->ops[value]);
    for (const Op *op = p->f->ops + 1; op < p->f->ops + p->num_ops; op++) {
        if (op->code == OP_SELECT)
            let_escape(p, op->c);
        if (op->code == OP_SELECT ||
            (op->code == OP_STORE && (frame_escapes || p->f->ops[op->a].code != OP_SLOT)))
            let_escape(p, op->b);
        bool passes_on = op->code == OP_RETURN || is_call_of_free(p, op) ||
                         (tj_op_is(op, IS_CALL) && has_long_result(p, op));
        List list = tj_list(p->f, passes_on ? op->b : 0);
        for (uint32_t k = 0; k < list.count; k++)
            let_escape(p, list.at[k]);
    }
}
