/* Aggregates too large for registers, which live in frame memory.
 *
 * A chain of n insertions would take n copies. So an insertion writes in place when it is the only
 * open use of a box made in the same block, on the guess that it is also the last. If the old value
 * is used after all, the text is read again without guessing. Such a box's address is an OP_ALIAS
 * of its own, whose spare fields hold what is known about it. */
#include "lower/lower.h"

enum { SPENT = UINT32_MAX };

static Op *record_of(Lowerer *l, TypedValue box)
{
    Op *op = &l->ir.function.ops[box.one];
    return op->code == OP_ALIAS && op->c ? op : NULL;
}

/* `b` counts its uses, or is SPENT; `c` is its block. */
static TypedValue owned_box(Lowerer *l, TypeRef type, Value memory)
{
    TypedValue box = tj_typed(type, tj_ir_forward(&l->ir, TY_I64));
    tj_ir_resolve(&l->ir, box.one, memory);
    if (box.one)
        l->ir.function.ops[box.one].c = l->ir.block;
    return box;
}

TypedValue tj_new_box(Lowerer *l, TypeRef type)
{
    return owned_box(l, type, tj_frame_memory(l, type->size_bytes, 16));
}

static Op *counted_record_of(Lowerer *l, TypedValue box)
{
    return l->function_type && !tj_only_evaluates(l->region) ? record_of(l, box) : NULL;
}

void tj_note_box_use(Lowerer *l, TypedValue box)
{
    Op *record = counted_record_of(l, box);
    if (record && record->b == SPENT)
        tj_hindsight(l)->copies_boxes = tj_hindsight(l)->is_news = true;
    else if (record)
        record->b++;
}

void tj_end_box_use(Lowerer *l, TypedValue box)
{
    Op *record = counted_record_of(l, box);
    if (record && record->b && record->b != SPENT)
        record->b--;
}

TypedValue tj_insert_in_box(Lowerer *l, TypedValue box, uint64_t offset_bytes, TypedValue member)
{
    const Op *record = record_of(l, box);
    if (!record || record->b > 1 || record->c != l->ir.block || tj_hindsight(l)->copies_boxes)
        box = tj_load(l, box.type, box.one, 0, 0);
    Op *spent = record_of(l, box);
    if (!spent) /* after an error */
        return box;
    Value memory = spent->a;
    spent->b = SPENT;
    tj_store(l, member, memory, (int64_t)offset_bytes, 0);
    return owned_box(l, box.type, memory);
}
