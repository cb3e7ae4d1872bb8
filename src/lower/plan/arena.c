/* Temporaries of a known size, which never leave their function, share one block of memory. Two
 * get the same bytes only if the ranges of ops over which they are live do not meet.
 *
 * A small block is part of the frame. A larger one is taken from those that the module has kept
 * from earlier calls, so a steady call allocates nothing, and each thread has its own. */
#include "lower/parallel/parallel.h"
#include "lower/plan/plan.h"
#include "lower/tensor/kept.h"

#include <stdlib.h>

enum { MAX_FRAME_BYTES = 4096, MAX_GAPS = 64 };

typedef struct Gap {
    uint64_t offset, size_bytes;
} Gap;

/* The gaps are in order, and none touches another or the top. */
typedef struct Layout {
    uint64_t top, size_bytes;
    uint32_t num_gaps;
    Gap gaps[MAX_GAPS];
} Layout;

/* A recursion would hold a block for each level, and a tail call would not give it back. */
bool tj_may_have_arena(const Plan *p)
{
    for (const Op *op = p->f->ops + 1; op < p->f->ops + p->num_ops; op++)
        if (op->code == OP_TAIL_CALL || (op->code == OP_SYMBOL && op->b == p->l->function))
            return false;
    return !p->l->options->keeps_ops_apart;
}

bool tj_suits_arena(const Plan *p, const Life *life, uint64_t *size_bytes)
{
    int64_t bytes;
    if (life->is_shared || life->is_lent || life->first_pass || life->num_takes ||
        tj_is_in_parallel(p->l, life->buffer) || !tj_is_helper_call(p, life->buffer, HELPER_NEW) ||
        !tj_is_const(p->l, tj_list(p->f, p->f->ops[life->buffer].b).at[0], &bytes) ||
        (uint64_t)bytes > MAX_KEPT_BYTES)
        return false;
    *size_bytes = ((uint64_t)bytes + ELEMENTS_ALIGN_BYTES - 1) & -(uint64_t)ELEMENTS_ALIGN_BYTES;
    return true;
}

static void remove_gap(Layout *layout, Gap *gap)
{
    memmove(gap, gap + 1, (size_t)(layout->gaps + --layout->num_gaps - gap) * sizeof *gap);
}

static uint64_t take(Layout *layout, uint64_t size_bytes)
{
    Gap *best = NULL;
    for (Gap *gap = layout->gaps; gap < layout->gaps + layout->num_gaps; gap++)
        if (gap->size_bytes >= size_bytes && (!best || gap->size_bytes < best->size_bytes))
            best = gap;
    if (!best) {
        layout->top += size_bytes;
        layout->size_bytes = layout->top > layout->size_bytes ? layout->top : layout->size_bytes;
        return layout->top - size_bytes;
    }
    uint64_t offset = best->offset;
    *best = (Gap){offset + size_bytes, best->size_bytes - size_bytes};
    if (!best->size_bytes)
        remove_gap(layout, best);
    return offset;
}

/* Past the limit on gaps, the space is not used again. */
static void give_back(Layout *layout, Gap freed)
{
    Gap *next = layout->gaps;
    while (next < layout->gaps + layout->num_gaps && next->offset < freed.offset)
        next++;
    if (next < layout->gaps + layout->num_gaps && next->offset == freed.offset + freed.size_bytes) {
        freed.size_bytes += next->size_bytes;
        remove_gap(layout, next);
    }
    if (next > layout->gaps && next[-1].offset + next[-1].size_bytes == freed.offset) {
        next--;
        freed = (Gap){next->offset, next->size_bytes + freed.size_bytes};
        remove_gap(layout, next);
    }
    if (freed.offset + freed.size_bytes == layout->top) {
        layout->top = freed.offset;
    } else if (layout->num_gaps < MAX_GAPS) {
        memmove(next + 1, next, (size_t)(layout->gaps + layout->num_gaps++ - next) * sizeof *next);
        *next = freed;
    }
}

/* An op's number, whether a tenant leaves there, and the tenant's number. */
static uint64_t moment(Value op, bool leaves, uint32_t tenant)
{
    return (uint64_t)op << 32 | (uint64_t)leaves << 31 | tenant;
}

static int compare_moments(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static bool place_tenants(Plan *p, Layout *layout)
{
    size_t count = 2 * (size_t)p->tenants.count;
    uint64_t *moments = TJ_NEW(&p->l->local, uint64_t, count);
    if (!moments)
        return false;
    for (uint32_t i = 0; i < p->tenants.count; i++) {
        moments[2 * (size_t)i] = moment(p->tenants.at[i].first, false, i);
        moments[2 * (size_t)i + 1] = moment(p->tenants.at[i].last, true, i);
    }
    qsort(moments, count, sizeof *moments, compare_moments);
    for (size_t i = 0; i < count; i++) {
        Tenant *tenant = &p->tenants.at[moments[i] & INT32_MAX];
        if (tenant->size_bytes && moments[i] >> 31 & 1)
            give_back(layout, (Gap){tenant->offset, tenant->size_bytes});
        else if (tenant->size_bytes)
            tenant->offset = take(layout, tenant->size_bytes);
    }
    return true;
}

/* The terminator moves to a block of its own, after the new slot. */
static Value slot_before_terminator(Plan *p, BlockId id)
{
    IrBuilder *b = &p->l->ir;
    Function *f = p->f;
    Block old = f->blocks[id];
    BlockId moved = tj_ir_new_block(b);
    b->source = f->sources[old.end - 1];
    tj_ir_begin_block(b, moved);
    Value slot = tj_ir_raw(b, (Op){.code = OP_NOP});
    tj_ir_jump(b, tj_plain_edge(moved));
    if (tj_failed(p->l->diag))
        return 0;
    Op jump = f->ops[slot + 1];
    f->ops[slot + 1] = f->ops[old.end - 1];
    f->ops[old.end - 1] = jump;
    f->blocks[id] = (Block){old.first, old.end, f->blocks[moved].first_edge, 1};
    f->blocks[moved] = (Block){slot, slot + 2, old.first_edge, old.num_edges};
    return slot;
}

static Value borrow_block(Plan *p, uint64_t size_bytes)
{
    Value block = p->t->entry_slot ? p->t->entry_slot : slot_before_terminator(p, ENTRY_BLOCK);
    tj_put_helper_call(p->l, block, HELPER_TAKE_ARENA,
                       (Value[]){tj_i64(p->l, (int64_t)size_bytes)});
    for (BlockId id = p->f->num_blocks; id-- > 1;) {
        Block each = p->f->blocks[id];
        if (each.end > each.first && p->f->ops[each.end - 1].code == OP_RETURN)
            tj_put_helper_call(p->l, slot_before_terminator(p, id), HELPER_KEEP_ARENA, &block);
    }
    return block;
}

bool tj_lay_out_arena(Plan *p)
{
    Layout layout = {0};
    if (!p->tenants.count || !place_tenants(p, &layout))
        return !p->tenants.count;
    /* It is laid out as a buffer is, so a tenant finds its elements as any buffer does. */
    Value block =
        layout.size_bytes <= MAX_FRAME_BYTES
            ? tj_frame_memory(p->l, layout.size_bytes + BUFFER_HEADER_BYTES + ELEMENTS_ALIGN_BYTES,
                              16)
            : borrow_block(p, layout.size_bytes);
    for (const Tenant *tenant = p->tenants.at; tenant < p->tenants.at + p->tenants.count;
         tenant++) {
        Op start = {
            .code = OP_ADD, .type = TY_I64, .a = block, .b = tj_i64(p->l, (int64_t)tenant->offset)};
        p->f->ops[tenant->buffer] = start;
    }
    return !tj_failed(p->l->diag);
}
