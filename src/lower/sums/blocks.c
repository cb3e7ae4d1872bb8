/* Writes the kernel that walks a sum's blocks. Each step is a kernel of its own:
 *
 *     for each block of the rows, or of all the parallel loops unless it is a product
 *       for each block of the depth, in order
 *         for each block of the columns: copy the packed input to the *panel*, unless it lies well
 *           for each *group* of rows: start, sum, finish
 *
 * A block's columns lie end to end in the panel, however they lay in the input. Sums that are
 * started and finished in one step stay on the stack. */
#include "lower/kernel/tiles.h"
#include "lower/sums/sum.h"

/* The context of the kernel's body. */
typedef struct Job {
    Blocking blocking;
    Parts parts;
    LoopSet parallel, depth;
} Job;

/* The sum over one block. Each step takes a copy, and narrows it. */
typedef struct Portion {
    Sum sum;
    const Blocking *blocking;
    Value is_first, is_last; /* I1s, of the block along the depth */
    Access panel, scratch;   /* with no address if there is none */
} Portion;

typedef void Step(Portion block);

static void note_place(Portion *b, Value position, Value left, Value whole)
{
    Lowerer *l = b->sum.l;
    b->is_first = tj_both(l, b->is_first, tj_index_compare(l, ICMP_EQ, position, tj_i64(l, 0)));
    b->is_last = tj_both(l, b->is_last, tj_index_compare(l, ICMP_SLE, left, whole));
}

static void walk(Portion b, LoopSet loops, const int64_t *sizes, Step *step)
{
    Lowerer *l = b.sum.l;
    int loop = tj_first_loop(loops);
    if (loop == NO_LOOP) {
        step(b);
        return;
    }
    loops &= ~tj_loop_bit(loop);
    int64_t size = sizes[loop];
    if (!size || tj_known_or(l, b.sum.trips[loop], INT64_MAX) <= size) {
        walk(b, loops, sizes, step);
        return;
    }
    Value all = b.sum.trips[loop], whole = tj_i64(l, size);
    int64_t known = size == 1 ? 1 : tj_known_or(l, all, 0);
    CountedLoop counted = tj_index_loop(l, tj_i64(l, 0), all, whole);
    if (!tj_begin_loop(l, &counted, (TypedValues){0}))
        return;
    tj_move_sum(&b.sum, loop, counted.params[0].one);
    Value left = tj_index_sub(l, all, counted.params[0].one);
    if (b.sum.depth & tj_loop_bit(loop))
        note_place(&b, counted.params[0].one, left, whole);
    Branches branches;
    b.sum.trips[loop] = known ? whole : tj_least(l, left, whole);
    if (tj_begin_then(l, &branches,
                      known % size ? tj_index_compare(l, ICMP_SGE, left, whole) : tj_true(l)))
        walk(b, loops, sizes, step);
    b.sum.trips[loop] = tj_i64(l, known % size);
    if (tj_begin_else(l, &branches))
        walk(b, loops, sizes, step);
    tj_end_branches(l, &branches);
    tj_end_loop(l, &counted, &(TypedValues){0});
}

/* A start that is one number goes straight to the tiles' registers. */
static void call_sum(const Portion *b, Structured s, bool from_number)
{
    Lowerer *l = b->sum.l;
    Structured simple;
    if (b->blocking->tile_rows) {
        Access operands[] = {s.operands[0], s.operands[1], b->sum.operands[b->sum.num_operands - 1],
                             s.operands[2]};
        s.operands = tj_arena_copy(&l->local, operands, sizeof operands);
        s.num_inputs++;
    }
    s.start = from_number ? s.start : NULL;
    s.finish = NULL;
    if (!tj_failed(l->diag) && tj_simplify_structured(l, &s, &simple))
        tj_call_kernel(l, &simple,
                       b->blocking->roles.columns ? tj_write_product_block : tj_write_structured);
}

static void write_group(Portion b)
{
    Lowerer *l = b.sum.l;
    if (b.scratch.address)
        *tj_sums_of(&b.sum) = b.scratch;
    Structured s = tj_sum_as_op(&b.sum);
    if (tj_failed(l->diag))
        return;
    bool from_number = s.start && s.start->scalar.type;
    Branches first, last;
    if (tj_begin_then(l, &first, s.start ? b.is_first : tj_ir_const(&l->ir, TY_I1, 0))) {
        if (!from_number)
            tj_emit_start(l, &s);
        call_sum(&b, s, from_number);
    }
    if (tj_begin_else(l, &first))
        call_sum(&b, s, false);
    tj_end_branches(l, &first);
    if (!s.finish)
        return;
    if (tj_begin_then(l, &last, b.is_last))
        tj_emit_finish(l, &s);
    tj_begin_else(l, &last);
    tj_end_branches(l, &last);
}

static void pack(Portion *b)
{
    Access *input = &b->sum.operands[b->blocking->roles.packed];
    Body body = input->element == b->panel.element ? tj_copying_body()
                                                   : tj_float_cast_body(b->panel.element);
    Structured copy = tj_map_over(&b->sum, tj_loops_moving(&b->sum, &b->panel), body,
                                  (Access[]){*input, b->panel}, 2);
    if (copy.operands)
        tj_emit_kernel(b->sum.l, &copy);
    *input = b->panel;
}

/* An operand of bytes to prefetch, which passes once over the next strip while the tiles use this
 * one. So the weights come from memory at an even pace, and no tile waits for them. */
static void add_prefetch(Portion *b)
{
    enum { LIKELY_ROWS = 64 };
    Sum *sum = &b->sum;
    Lowerer *l = sum->l;
    const Roles *roles = &b->blocking->roles;
    Access ahead = sum->operands[roles->packed];
    int64_t step_bytes = tj_trips_of(sum, roles->lane) * tj_bytes_of(&ahead);
    int64_t rows =
        tj_are_known(sum, roles->rows) ? (int64_t)tj_count_points(sum, roles->rows) : LIKELY_ROWS;
    tj_move_access(sum, &ahead, tj_first_loop(roles->columns), tj_i64(l, 1));
    Value *strides = tj_copy_strides(sum, NULL);
    int64_t each = (step_bytes * b->blocking->tile_rows - 1) / rows + 1;
    int64_t strip_bytes = step_bytes * (int64_t)tj_count_points(sum, sum->depth);
    tj_make_dense(sum, sum->depth, tj_i64(l, each < step_bytes ? each : step_bytes), strides);
    tj_make_dense(sum, roles->rows, tj_i64(l, strip_bytes / rows), strides);
    sum->operands[sum->num_operands++] =
        (Access){.element = l->i8, .address = ahead.address, .strides = strides};
}

static void write_columns(Portion b)
{
    if (b.panel.address)
        pack(&b);
    if (b.blocking->tile_rows)
        add_prefetch(&b);
    walk(b, b.blocking->roles.rows, b.blocking->group, write_group);
}

static void write_layer(Portion b)
{
    walk(b, b.blocking->roles.columns, b.blocking->sizes, write_columns);
}

static void write_rows(Portion b)
{
    walk(b, b.sum.depth, b.blocking->sizes, write_layer);
}

/* Lines of `pitch` elements, or with 0 of no more than they need. `block` has a block's trips. */
static Access take_lines(const Sum *block, LoopSet lines, LoopSet along, int64_t pitch,
                         Scratch *scratch)
{
    enum { MAX_STACK_BYTES = 32 << 10 };
    Lowerer *l = block->l;
    TypeRef element = tj_sums_of(block)->element;
    Value *strides = tj_copy_strides(block, NULL);
    Value length = tj_make_dense(block, along, tj_i64(l, 1), strides);
    Value count = tj_make_dense(block, lines, pitch ? tj_i64(l, pitch) : length, strides);
    int64_t size_bytes = tj_known_or(l, count, 0) * (int64_t)element->size_bytes;
    Value address = size_bytes <= MAX_STACK_BYTES
                        ? tj_frame_memory(l, (uint64_t)size_bytes, LINE_BYTES)
                        : tj_take_scratch(l, scratch, tj_i64(l, size_bytes));
    return (Access){.element = element, .address = address, .strides = strides};
}

static void take_memory(Portion *b, Scratch *scratch)
{
    const Blocking *blocking = b->blocking;
    LoopSet rows = blocking->roles.rows;
    Sum block = b->sum;
    for (uint32_t loop = 0; loop < block.num_loops; loop++) {
        int64_t size = blocking->group[loop] ? blocking->group[loop] : blocking->sizes[loop];
        block.trips[loop] = size ? tj_i64(block.l, size) : block.trips[loop];
    }
    if (blocking->pitch)
        b->panel =
            take_lines(&block, block.depth, blocking->roles.columns, blocking->pitch, scratch);
    if (block.parts.has_start && block.parts.num_last && !blocking->cuts_depth)
        b->scratch = take_lines(&block, rows, block.parallel & ~rows, 0, scratch);
}

static bool write_blocks(Lowerer *l, const Structured *flat)
{
    const Job *job = flat->body.context;
    Portion b = {.sum = {l, job->parts, flat->num_loops, flat->num_inputs, job->parallel,
                         .depth = job->depth},
                 .blocking = &job->blocking,
                 .is_first = tj_true(l),
                 .is_last = tj_true(l)};
    memcpy(b.sum.trips, flat->trips, flat->num_loops * sizeof(Value));
    memcpy(b.sum.operands, flat->operands, flat->num_inputs * sizeof(Access));
    Scratch scratch = {0};
    take_memory(&b, &scratch);
    walk(b, job->parallel & ~job->blocking.roles.columns, job->blocking.sizes, write_rows);
    tj_return_scratch(l, &scratch);
    return true;
}

static void add_body_to_key(Lowerer *l, Chars *key, const Body *body)
{
    uint64_t header[] = {(uintptr_t)body->build, body->key.length};
    tj_append(&l->local, key, (Text){(const char *)header, sizeof header});
    if (body->key.length)
        tj_append(&l->local, key, body->key);
}

/* The blocking follows from the rest of a kernel's key. */
void tj_emit_in_blocks(const Sum *sum, const Blocking *blocking)
{
    Lowerer *l = sum->l;
    const Parts *parts = &sum->parts;
    Job job = {*blocking, *parts, sum->parallel, sum->depth};
    Chars key = {0};
    uint32_t counts[] = {parts->num_inputs, parts->has_start, parts->num_last, sum->parallel};
    tj_append(&l->local, &key, (Text){(const char *)counts, sizeof counts});
    add_body_to_key(l, &key, &parts->body);
    add_body_to_key(l, &key, &parts->finish);
    Structured flat = tj_sum_as_op(sum);
    flat = (Structured){.num_loops = flat.num_loops,
                        .trips = flat.trips,
                        .num_inputs = sum->num_operands,
                        .operands = flat.operands,
                        .body = {.context = tj_arena_copy(&l->local, &job, sizeof job),
                                 .key = {key.at, key.count}}};
    if (!tj_failed(l->diag))
        tj_call_kernel(l, &flat, write_blocks);
}
