/* Nodes that pass over the same rows one after another, as those of a softmax or a layer norm do,
 * run together on a *band* of rows at a time, while that is in the cache. What only they reach
 * needs memory for just one band, and threads share whole bands. They all run at the last one. */
#include "lower/kernel/threads.h"
#include "lower/parallel/parallel.h"
#include "lower/plan/plan.h"
#include "lower/tensor/kept.h"

enum {
    MAX_PASSES = 16,
    MAX_ROW_BUFFERS = 32,
    BAND_BYTES = 48 << 10, /* of the largest operand */
    MIN_BYTES = 256 << 10, /* less stays in the cache anyway */
    WHOLE_ROWS = 16,       /* fill the vectors of an ordered sum, which has a lane for each row */
};

/* A buffer that the passes reach. */
typedef struct RowBuffer {
    uint32_t life, num_uses;
    Value address;
    int64_t row_bytes; /* 0 unless every use starts at that address, and keeps to its own row */
    bool is_written, is_private;
} RowBuffer;

typedef struct Bands {
    uint32_t num_passes, num_buffers;
    Node *passes[MAX_PASSES];
    uint32_t loops[MAX_PASSES]; /* of each, over the rows */
    RowBuffer buffers[MAX_ROW_BUFFERS];
    int64_t rows; /* of a band */
} Bands;

/* The outermost of its output; or -1. */
static int find_row_loop(const Plan *p, const Node *node)
{
    const Structured *s = &node->s;
    int best = -1;
    int64_t most = 0;
    for (uint32_t loop = 0; s->num_outputs && loop < s->num_loops; loop++) {
        int64_t stride = tj_known_or(p->l, s->operands[s->num_inputs].strides[loop], 0);
        if (stride > most && tj_known_or(p->l, s->trips[loop], 0) != 1) {
            best = (int)loop;
            most = stride;
        }
    }
    return s->body.is_product || s->body.is_scalar || node->shifts || !node->reads ? -1 : best;
}

/* As RowBuffer.row_bytes, for one access. */
static int64_t row_bytes_of(const Plan *p, const Structured *s, const Access *access, uint32_t row)
{
    int64_t row_stride = tj_known_or(p->l, access->strides[row], 0);
    double reach = 0;
    for (uint32_t loop = 0; loop < s->num_loops; loop++) {
        int64_t stride = tj_known_or(p->l, access->strides[loop], -1);
        int64_t trips = tj_known_or(p->l, s->trips[loop], 0);
        if (loop != row && trips != 1 && (stride < 0 || (stride && trips <= 0)))
            return 0;
        reach += loop != row ? (double)stride * (double)(trips - 1) : 0;
    }
    return reach < (double)row_stride && row_stride <= INT32_MAX
               ? row_stride * (int64_t)access->element->size_bytes
               : 0;
}

static bool is_output(const Node *node, uint32_t index)
{
    const Structured *s = &node->s;
    return (index >= s->num_inputs && index < s->num_inputs + s->num_outputs) ||
           (s->finish && index + 1 == tj_num_node_accesses(node));
}

static RowBuffer *find_buffer(Bands *b, uint32_t life)
{
    RowBuffer *buffer = b->buffers;
    while (buffer < b->buffers + b->num_buffers && buffer->life != life)
        buffer++;
    return buffer < b->buffers + b->num_buffers ? buffer : NULL;
}

/* False if rows could see each other's writes. */
static bool add_use(const Plan *p, Bands *b, const Node *node, uint32_t index, uint32_t row)
{
    const Access *access = tj_node_access(node, index);
    uint32_t life = access->scalar.type ? IN_CONSTANT : tj_owner_of(p, access->address);
    if (life == IN_CONSTANT)
        return !is_output(node, index);
    int64_t row_bytes = row_bytes_of(p, &node->s, access, row);
    RowBuffer *buffer = find_buffer(b, life);
    if (!life || p->lives.at[life].is_used_early || (!buffer && b->num_buffers == MAX_ROW_BUFFERS))
        return false;
    if (!buffer)
        *(buffer = &b->buffers[b->num_buffers++]) =
            (RowBuffer){.life = life, .address = access->address, .row_bytes = row_bytes};
    if (buffer->address != access->address || buffer->row_bytes != row_bytes)
        buffer->row_bytes = 0;
    buffer->num_uses++;
    buffer->is_written |= is_output(node, index);
    return buffer->row_bytes || !buffer->is_written;
}

static bool follows(const Bands *b, const Node *node, uint32_t row)
{
    const Node *last = b->passes[b->num_passes - 1];
    return b->num_passes < MAX_PASSES && node->stretch == last->stretch &&
           node->num_touches == last->num_touches &&
           node->s.trips[row] == last->s.trips[b->loops[b->num_passes - 1]];
}

static bool add_pass(const Plan *p, Bands *b, Node *node)
{
    int row = find_row_loop(p, node);
    if (row < 0 || (b->num_passes && !follows(b, node, (uint32_t)row)))
        return false;
    Bands grown = *b;
    for (uint32_t i = 0; i < tj_num_node_accesses(node); i++)
        if (!add_use(p, &grown, node, i, (uint32_t)row))
            return false;
    grown.passes[grown.num_passes] = node;
    grown.loops[grown.num_passes++] = (uint32_t)row;
    *b = grown;
    return true;
}

static bool reduces(const Plan *p, const Structured *s)
{
    for (uint32_t loop = 0; loop < s->num_loops; loop++)
        if (!tj_known_or(p->l, s->operands[s->num_inputs].strides[loop], 1) &&
            tj_known_or(p->l, s->trips[loop], 0) != 1)
            return true;
    return false;
}

/* 0 if bands would not pay. */
static int64_t choose_rows(const Plan *p, const Bands *b)
{
    int64_t all = tj_known_or(p->l, b->passes[0]->s.trips[b->loops[0]], INT32_MAX);
    int64_t longest = 0, unit = 1;
    bool has_sum = false;
    for (const RowBuffer *buffer = b->buffers; buffer < b->buffers + b->num_buffers; buffer++) {
        longest = buffer->row_bytes > longest ? buffer->row_bytes : longest;
        unit = buffer->is_written && buffer->row_bytes < LINE_BYTES ? WHOLE_ROWS : unit;
    }
    for (uint32_t i = 0; i < b->num_passes; i++)
        has_sum |= reduces(p, &b->passes[i]->s);
    if (!has_sum || (double)longest * (double)all < MIN_BYTES)
        return 0;
    int64_t rows = BAND_BYTES / longest,
            share = all / (2 * (int64_t)p->l->options->num_threads + 1);
    rows = (rows < share ? rows : share) / unit * unit;
    rows = rows ? rows : unit;
    return 2 * rows <= all && (all < INT32_MAX || rows * longest <= MIN_BYTES) ? rows : 0;
}

static bool settle_bands(Plan *p, Bands *b, const uint32_t *num_uses)
{
    if (b->num_passes < 2 || !(b->rows = choose_rows(p, b)))
        return true;
    Node *last = b->passes[b->num_passes - 1];
    for (RowBuffer *buffer = b->buffers; buffer < b->buffers + b->num_buffers; buffer++) {
        Life *life = &p->lives.at[buffer->life];
        buffer->is_private = buffer->is_written && !life->is_accessed &&
                             buffer->num_uses == num_uses[buffer->life] &&
                             tj_is_helper_call(p, life->buffer, HELPER_NEW);
        life->is_accessed |= !buffer->is_private;
        if (!tj_add_event(p, EVENT_USES_IN_NODE, life->buffer, last))
            return false;
    }
    for (uint32_t i = 0; i < b->num_passes; i++)
        b->passes[i]->is_absorbed = true;
    return (last->bands = tj_arena_copy(&p->l->local, b, sizeof *b));
}

static uint32_t *count_uses(Plan *p)
{
    uint32_t *counts = TJ_NEW_ZEROED(&p->l->local, uint32_t, p->lives.count);
    for (const Node *node = p->t->nodes.at; node < p->t->nodes.at + p->t->nodes.count; node++)
        for (uint32_t i = 0; counts && !node->is_absorbed && i < tj_num_node_accesses(node); i++) {
            const Access *access = tj_node_access(node, i);
            uint32_t life = access->scalar.type ? 0 : tj_owner_of(p, access->address);
            counts[life == IN_CONSTANT ? 0 : life]++;
        }
    return counts;
}

bool tj_find_bands(Plan *p)
{
    Node *nodes = p->t->nodes.at, *end = nodes + p->t->nodes.count, *node = nodes;
    while (node < end && (node->is_absorbed || !node->s.num_outputs || node->s.body.is_product ||
                          !reduces(p, &node->s)))
        node++;
    uint32_t *num_uses = node < end ? count_uses(p) : NULL;
    Bands b = {0};
    for (node = nodes; num_uses && node < end; node++) {
        if (node->is_absorbed || add_pass(p, &b, node))
            continue;
        if (!settle_bands(p, &b, num_uses))
            return false;
        b.num_passes = b.num_buffers = 0;
        add_pass(p, &b, node);
    }
    return !tj_failed(p->l->diag) && settle_bands(p, &b, num_uses);
}

/* Gives each private buffer an address in one block. */
static void place_buffers(Lowerer *l, Bands *b, Scratch *scratch)
{
    int64_t offsets[MAX_ROW_BUFFERS], size_bytes = 0;
    for (uint32_t i = 0; i < b->num_buffers; i++) {
        offsets[i] = size_bytes;
        if (b->buffers[i].is_private)
            size_bytes += (b->rows * b->buffers[i].row_bytes + LINE_BYTES - 1) & -LINE_BYTES;
    }
    Value block = size_bytes ? tj_take_scratch(l, scratch, tj_i64(l, size_bytes)) : 0;
    for (uint32_t i = 0; i < b->num_buffers; i++)
        if (b->buffers[i].is_private)
            b->buffers[i].address = tj_offset_address(l, block, offsets[i]);
}

static void emit_pass(Plan *p, Bands *b, uint32_t index, Value first, Value rows)
{
    Lowerer *l = p->l;
    const Node *pass = b->passes[index];
    Node moved = *pass;
    if (!tj_move_op(l, &moved.s, b->loops[index], first))
        return;
    uint32_t added = moved.s.num_inputs - pass->s.num_inputs; /* for an index */
    for (uint32_t i = 0; i < tj_num_node_accesses(pass); i++) {
        const Access *access = tj_node_access(pass, i);
        const RowBuffer *buffer =
            access->scalar.type ? NULL : find_buffer(b, tj_owner_of(p, access->address));
        if (buffer && buffer->is_private)
            tj_node_access(&moved, i + (i >= pass->s.num_inputs ? added : 0))->address =
                buffer->address;
    }
    *l->op = (Operation){.def = pass->def, .start = pass->start};
    l->ir.source = p->f->sources[pass->slot];
    tj_emit_chunk(l, tj_with_trips(l, moved.s, b->loops[index], rows), tj_emit_on_one_thread);
}

static void emit_band(Plan *p, Bands *b, Value first, Value rows)
{
    for (uint32_t i = 0; i < b->num_passes; i++)
        emit_pass(p, b, i, first, rows);
}

static int64_t band_work(Lowerer *l, const Bands *b)
{
    double work = 0;
    for (uint32_t i = 0; i < b->num_passes; i++) {
        Structured s = tj_with_trips(l, b->passes[i]->s, b->loops[i], tj_i64(l, b->rows));
        work += tj_estimate_work(l, &s);
    }
    return work < MAX_WORK ? (int64_t)work : MAX_WORK;
}

bool tj_emit_bands(Plan *p, Bands *b)
{
    Lowerer *l = p->l;
    Value all = b->passes[0]->s.trips[b->loops[0]], rows = tj_i64(l, b->rows);
    int64_t known = tj_known_or(p->l, all, 0);
    CountedLoop loop = tj_index_loop(l, tj_i64(l, 0), all, rows);
    if (!tj_begin_loop(l, &loop, (TypedValues){0}))
        return false;
    if (tj_has_threads(l))
        tj_mark_chunks(l, &loop, tj_i64(l, band_work(l, b)));
    Scratch scratch = {0};
    place_buffers(l, b, &scratch);
    Value first = loop.params[0].one, left = tj_index_sub(l, all, first);
    Branches branches;
    if (tj_begin_then(l, &branches,
                      known % b->rows ? tj_index_compare(l, ICMP_SGE, left, rows) : tj_true(l)))
        emit_band(p, b, first, known ? rows : tj_least(l, left, rows));
    if (tj_begin_else(l, &branches))
        emit_band(p, b, first, tj_i64(l, known % b->rows));
    tj_end_branches(l, &branches);
    tj_return_scratch(l, &scratch);
    return tj_end_loop(l, &loop, &(TypedValues){0});
}
