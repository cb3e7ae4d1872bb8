/* Notes what a function does with buffers while it is read, for ownership.c. */
#include "lower/tensor/state.h"

Tensors *tj_tensors(Lowerer *l)
{
    return l->tensors ? l->tensors : (l->tensors = TJ_NEW_ZEROED(l->scratch, Tensors, 1));
}

Value tj_new_slot(Lowerer *l)
{
    return tj_ir_raw(&l->ir, (Op){.code = OP_NOP, .effects = EFFECT_WRITES});
}

void tj_note(Lowerer *l, EventKind kind, Value buffer, Value slot)
{
    Tensors *t = tj_tensors(l);
    if (!t || !l->ir.block || tj_ir_op(&l->ir, buffer)->code == OP_SYMBOL) /* it has no owners */
        return;
    if (kind == EVENT_USES || kind == EVENT_TAKES)
        slot = tj_new_slot(l);
    t->has_loans |= kind == EVENT_LENDS;
    TJ_PUSH(l->scratch, t->events, (Event){buffer, slot, l->ir.block, kind});
}

void tj_keep(Lowerer *l, Value buffer)
{
    Tensors *t = tj_tensors(l);
    if (t && buffer)
        TJ_PUSH(l->scratch, t->in_use, buffer);
}

Value tj_define_buffer(Lowerer *l, EventKind kind, Value buffer)
{
    tj_note(l, kind, buffer, 0);
    tj_keep(l, buffer);
    return buffer;
}

void tj_end_uses(Lowerer *l, uint32_t first)
{
    Tensors *t = l->tensors;
    for (uint32_t i = first; i < t->in_use.count; i++)
        tj_note(l, EVENT_USES, t->in_use.at[i], 0);
    t->in_use.count = first;
}

/* The use frees one that nothing else uses. */
static void define_all(Lowerer *l, EventKind kind, TypedValues values)
{
    for (const TypedValue *value = values.at; value < values.at + values.count; value++) {
        if (!tj_is_tensor(value->type))
            continue;
        tj_note(l, kind, value->many[TENSOR_BUFFER], 0);
        tj_note(l, EVENT_USES, value->many[TENSOR_BUFFER], 0);
    }
}

void tj_receive_tensors(Lowerer *l, TypedValues params)
{
    define_all(l, EVENT_RECEIVES, params);
}

void tj_share_tensors(Lowerer *l, TypedValues values)
{
    define_all(l, EVENT_SHARES, values);
}

void tj_take_tensors(Lowerer *l, TypedValues values)
{
    for (const TypedValue *value = values.at; value < values.at + values.count; value++)
        if (tj_is_tensor(value->type))
            tj_note(l, EVENT_TAKES, value->many[TENSOR_BUFFER], 0);
}

void tj_lend(Lowerer *l, Value buffer)
{
    tj_note(l, EVENT_LENDS, buffer, 0);
    if (l->tensors)
        TJ_PUSH(l->scratch, l->tensors->loans, (Loan){buffer, l->region, l->region->has_labels});
}

static bool yields_memref(const RegionCall *region)
{
    for (uint32_t i = 0; i < region->yielded.count; i++)
        if (region->yielded.at[i].type->kind == TYPE_MEMREF ||
            region->yielded.at[i].type->kind == TYPE_UNRANKED)
            return true;
    return false;
}

/* One from the region's first block dominates each of its ends. Any other is never freed. */
void tj_end_loans(Lowerer *l, const RegionCall *region, bool is_last)
{
    Tensors *t = l->tensors;
    uint32_t first = t->loans.count;
    for (; first && t->loans.at[first - 1].region == region; first--) {
        const Loan *loan = &t->loans.at[first - 1];
        if (!loan->is_in_later_block && !yields_memref(region))
            tj_note(l, EVENT_USES, loan->buffer, 0);
        else if (is_last)
            TJ_PUSH(l->scratch, t->events, (Event){loan->buffer, 0, 0, EVENT_ESCAPES});
    }
    if (is_last)
        t->loans.count = first;
}
