/* Notes the loops that might be shared, while their function is read. */
#include "lower/parallel/state.h"
#include "lower/tensor/state.h"

enum { MAX_MARKED_DEPTH = 4 }; /* a body is surveyed once for each mark around it */

static Sharing *sharing_of(Lowerer *l)
{
    if (!l->sharing)
        l->sharing = TJ_NEW_ZEROED(l->scratch, Sharing, 1);
    return l->sharing;
}

static bool add_mark(Lowerer *l, const CountedLoop *loop, Value trip_work)
{
    Mark mark = {l->function, loop->body, l->ir.function.num_slots, l->num_lasting_allocas,
                 trip_work};
    return sharing_of(l) && TJ_PUSH(l->scratch, l->sharing->marks, mark);
}

/* No frame memory for passing values may serve both inside and outside. */
static void forget_scratch(Lowerer *l)
{
    if (l->tensors)
        l->tensors->words = 0;
}

uint32_t tj_begin_parallel(Lowerer *l, const CountedLoop *loop)
{
    Sharing *sharing = sharing_of(l);
    if (!sharing || sharing->depth == MAX_MARKED_DEPTH || !add_mark(l, loop, 0))
        return 0;
    if (sharing->function != l->function)
        sharing->spans.count = 0;
    sharing->function = l->function;
    if (!sharing->depth && !TJ_PUSH(l->scratch, sharing->spans, (Span){l->ir.function.num_ops, 0}))
        return 0;
    sharing->depth++;
    forget_scratch(l);
    return sharing->marks.count;
}

void tj_end_parallel(Lowerer *l, uint32_t number)
{
    if (!number)
        return;
    Sharing *sharing = l->sharing;
    Mark *mark = &sharing->marks.at[number - 1];
    if (mark->num_lasting_allocas != l->num_lasting_allocas)
        mark->header = 0;
    if (!--sharing->depth && sharing->spans.count)
        sharing->spans.at[sharing->spans.count - 1].end = l->ir.function.num_ops;
    forget_scratch(l);
}

bool tj_is_in_parallel(const Lowerer *l, Value op)
{
    const Sharing *sharing = l->sharing;
    if (!sharing || sharing->function != l->function)
        return false;
    uint32_t low = 0;
    for (uint32_t high = sharing->spans.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (sharing->spans.at[middle].first <= op)
            low = middle + 1;
        else
            high = middle;
    }
    return low && op < sharing->spans.at[low - 1].end;
}

void tj_mark_chunks(Lowerer *l, const CountedLoop *loop, Value trip_work)
{
    add_mark(l, loop, trip_work);
}

static SymbolId called_kernel(const Lowerer *l, Value value)
{
    const Function *f = &l->ir.function;
    SymbolId id = f->ops[value].code == OP_CALL ? tj_callee_of(l->module, f, &f->ops[value]) : 0;
    return l->module->symbols.at[id].is_kernel ? id : 0;
}

void tj_note_kernel_work(Lowerer *l, Value first, double work)
{
    static const Text nameless = {"", 0};
    if (!l->sharing)
        return;
    uint32_t count = 0;
    for (Value value = first; value < l->ir.function.num_ops; value++)
        count += called_kernel(l, value) != 0;
    for (Value value = first; value < l->ir.function.num_ops; value++) {
        SymbolId id = called_kernel(l, value);
        if (id && !tj_map_find(&l->sharing->kernel_works, id, nameless))
            tj_map_add(&l->sharing->kernel_works, l->scratch, id, nameless,
                       (uint32_t)(work < MAX_WORK ? work : MAX_WORK) / count + 1);
    }
}
