/* Writes the kernel that walks a sum's blocks. To be passed to it, the op is *flattened*: its own
 * operands, its start and those of its finish become one list. */
#include "lower/kernel/blocks.h"
#include "lower/kernel/tiles.h"

enum { MAX_OPERANDS = 2 * MAX_ARRAYS };

/* What the flat op's body stands for. */
typedef struct Parts {
    Blocking blocking;
    Body sum, finish;
    uint32_t num_inputs; /* of the sum */
    uint32_t has_start;
    uint32_t num_last; /* operands of the finish */
} Parts;

/* The flat op over one block. Each step takes a copy, and narrows it. */
typedef struct Portion {
    Lowerer *l;
    const Parts *parts;
    uint32_t num_loops, num_operands;
    Value trips[MAX_LOOPS];
    Access operands[MAX_OPERANDS];
    Access panel, scratch; /* with no address if there is none */
} Portion;

typedef void Step(Portion block);

static void *lasting(Lowerer *l, const void *bytes, size_t size_bytes)
{
    return tj_arena_copy(&l->local, bytes, size_bytes);
}

static void move_block(Portion *b, int loop, Value count)
{
    for (Access *access = b->operands; access < b->operands + b->num_operands; access++) {
        if (access->scalar.type)
            continue;
        Value step =
            tj_ir_scaled(&b->l->ir, access->strides[loop], (int64_t)access->element->size_bytes);
        access->address = tj_index_add(b->l, access->address, tj_index_mul(b->l, count, step));
    }
}

static void walk_blocks(Portion b, LoopSet loops, Step *step)
{
    Lowerer *l = b.l;
    int loop = tj_first_loop(loops);
    if (loop == NO_LOOP) {
        step(b);
        return;
    }
    loops &= ~tj_loop_bit(loop);
    int64_t size = b.parts->blocking.sizes[loop];
    if (!size) {
        walk_blocks(b, loops, step);
        return;
    }
    Value all = b.trips[loop], whole = tj_i64(l, size);
    int64_t known = size == 1 ? 1 : tj_known_or(l, all, 0);
    CountedLoop walk = tj_index_loop(l, tj_i64(l, 0), all, whole);
    if (!tj_begin_loop(l, &walk, (TypedValues){0}))
        return;
    move_block(&b, loop, walk.params[0].one);
    Value left = tj_index_sub(l, all, walk.params[0].one);
    Branches branches;
    b.trips[loop] = known ? whole : tj_least(l, left, whole);
    if (tj_begin_then(l, &branches,
                      known % size ? tj_index_compare(l, ICMP_SGE, left, whole) : tj_true(l)))
        walk_blocks(b, loops, step);
    b.trips[loop] = tj_i64(l, known % size);
    if (tj_begin_else(l, &branches))
        walk_blocks(b, loops, step);
    tj_end_branches(l, &branches);
    tj_end_loop(l, &walk, &(TypedValues){0});
}

/* It points into the block, and into `finish`. */
static Structured op_of(const Portion *b, Finish *finish)
{
    const Parts *parts = b->parts;
    const Access *rest = b->operands + parts->num_inputs + 1;
    *finish = (Finish){parts->finish, parts->num_last - 1, rest + parts->has_start};
    return (Structured){.num_loops = b->num_loops,
                        .trips = b->trips,
                        .num_inputs = parts->num_inputs,
                        .num_outputs = 1,
                        .operands = b->operands,
                        .body = parts->sum,
                        .start = parts->has_start ? rest : NULL,
                        .finish = parts->num_last ? finish : NULL};
}

static void pack(Portion *b)
{
    const Blocking *blocking = &b->parts->blocking;
    if (!blocking->pitch)
        return;
    Access *input = &b->operands[blocking->packed];
    Value trips[MAX_LOOPS];
    for (uint32_t loop = 0; loop < b->num_loops; loop++)
        trips[loop] =
            tj_known_or(b->l, b->panel.strides[loop], 0) ? b->trips[loop] : tj_i64(b->l, 1);
    tj_emit_kernel(b->l, &(Structured){.num_loops = b->num_loops,
                                       .trips = trips,
                                       .num_inputs = 1,
                                       .num_outputs = 1,
                                       .operands = (Access[]){*input, b->panel},
                                       .body = tj_copying_body()});
    *input = b->panel;
}

/* A start that is one number goes straight to the tiles' registers. */
static void sum(const Portion *b, bool starts)
{
    Finish finish;
    Structured s = op_of(b, &finish), simple;
    if (starts && s.start && !s.start->scalar.type)
        tj_emit_start(b->l, &s);
    s.start = starts && s.start && s.start->scalar.type ? s.start : NULL;
    s.finish = NULL;
    if (s.start && !(s.start = lasting(b->l, s.start, sizeof *s.start)))
        return;
    if (tj_simplify_structured(b->l, &s, &simple))
        tj_call_kernel(b->l, &simple,
                       b->parts->blocking.columns ? tj_write_product_block : tj_write_structured);
}

static void finish(const Portion *b)
{
    Finish last;
    Structured s = op_of(b, &last);
    if (s.finish)
        tj_emit_finish(b->l, &s);
}

static void write_rows(Portion b)
{
    if (b.scratch.address)
        b.operands[b.parts->num_inputs] = b.scratch;
    sum(&b, true);
    finish(&b);
}

static void write_shallow(Portion b)
{
    pack(&b);
    walk_blocks(b, b.parts->blocking.rows, write_rows);
}

static void write_layer(Portion b)
{
    pack(&b);
    sum(&b, false);
}

static void write_deep(Portion b)
{
    Finish last;
    Structured s = op_of(&b, &last);
    if (s.start)
        tj_emit_start(b.l, &s);
    walk_blocks(b, b.parts->blocking.depth, write_layer);
    finish(&b);
}

/* Lays out a block's `loops` densely, in steps of `stride`. Returns the room that they take. */
static int64_t lay_out(const Portion *b, LoopSet loops, int64_t stride, Value *strides)
{
    for (int loop; loops; loops &= ~tj_loop_bit(loop)) {
        loop = tj_last_loop(loops);
        int64_t size = b->parts->blocking.sizes[loop];
        strides[loop] = tj_i64(b->l, stride);
        stride *= size ? size : tj_known_or(b->l, b->trips[loop], 1);
    }
    return stride;
}

/* Lines of `pitch` elements, or with 0 of no more than they need. */
static Access take_stack(const Portion *b, TypeRef element, LoopSet lines, LoopSet along,
                         int64_t pitch)
{
    Value *strides = tj_new_values(b->l, b->num_loops);
    for (uint32_t loop = 0; loop < b->num_loops; loop++)
        strides[loop] = tj_i64(b->l, 0);
    int64_t length = lay_out(b, along, 1, strides);
    int64_t count = lay_out(b, lines, pitch ? pitch : length, strides);
    return (Access){.element = element,
                    .address =
                        tj_frame_memory(b->l, (uint64_t)count * element->size_bytes, LINE_BYTES),
                    .strides = strides};
}

static LoopSet loops_moving(const Portion *b, const Access *access)
{
    LoopSet loops = 0;
    for (uint32_t loop = 0; loop < b->num_loops; loop++)
        loops |= tj_known_or(b->l, access->strides[loop], 1) ? tj_loop_bit((int)loop) : 0;
    return loops;
}

static bool write_blocks(Lowerer *l, const Structured *flat)
{
    const Parts *parts = flat->body.context;
    const Blocking *blocking = &parts->blocking;
    Portion b = {.l = l, .parts = parts, .num_loops = flat->num_loops};
    b.num_operands = flat->num_inputs;
    memcpy(b.trips, flat->trips, b.num_loops * sizeof *b.trips);
    memcpy(b.operands, flat->operands, b.num_operands * sizeof *b.operands);
    const Access *packed = &b.operands[blocking->packed];
    if (blocking->pitch)
        b.panel = take_stack(&b, packed->element, blocking->depth & loops_moving(&b, packed),
                             blocking->columns, blocking->pitch);
    if (parts->has_start && parts->num_last && !blocking->cuts_depth)
        b.scratch = take_stack(&b, b.operands[parts->num_inputs].element, blocking->rows,
                               blocking->outer, 0);
    walk_blocks(b, blocking->outer, blocking->cuts_depth ? write_deep : write_shallow);
    return true;
}

/* With every operand as an input, and as few loops as all of them allow. */
static bool flatten(Lowerer *l, const Structured *s, Parts *parts, Structured *flat)
{
    *parts = (Parts){.sum = s->body,
                     .num_inputs = s->num_inputs,
                     .has_start = s->start != NULL,
                     .num_last = s->finish ? s->finish->num_inputs + 1 : 0};
    Access all[MAX_OPERANDS];
    uint32_t count = s->num_inputs + 1;
    if (count + parts->has_start + parts->num_last > MAX_OPERANDS)
        return false;
    memcpy(all, s->operands, count * sizeof *all);
    if (s->start)
        all[count++] = *s->start;
    if (s->finish) {
        parts->finish = s->finish->body;
        memcpy(all + count, s->finish->operands, parts->num_last * sizeof *all);
    }
    Structured whole = {.num_loops = s->num_loops,
                        .trips = s->trips,
                        .num_inputs = count + parts->num_last,
                        .operands = all};
    return tj_simplify_structured(l, &whole, flat);
}

static const Value *in_nest_order(const LoopNest *nest, const Value *numbers)
{
    Value *sorted = tj_new_values(nest->l, nest->num_loops);
    for (uint32_t loop = 0; loop < nest->num_loops; loop++)
        sorted[loop] = numbers[nest->positions[loop]];
    return sorted;
}

static void add_body_to_key(Lowerer *l, Chars *key, const Body *body)
{
    uint64_t header[] = {(uintptr_t)body->build, body->key.length};
    tj_append(&l->local, key, (Text){(const char *)header, sizeof header});
    if (body->key.length)
        tj_append(&l->local, key, body->key);
}

/* The blocking follows from the rest of a kernel's key. */
static Body body_of(Lowerer *l, const Parts *parts)
{
    Chars key = {0};
    uint32_t counts[] = {parts->num_inputs, parts->has_start, parts->num_last, 0};
    tj_append(&l->local, &key, (Text){(const char *)counts, sizeof counts});
    add_body_to_key(l, &key, &parts->sum);
    add_body_to_key(l, &key, &parts->finish);
    return (Body){.context = lasting(l, parts, sizeof *parts), .key = {key.at, key.count}};
}

static bool has_plain_elements(const Structured *flat)
{
    for (uint32_t i = 0; i < flat->num_inputs; i++)
        if (!tj_has_vectors_of(flat->operands[i].element))
            return false;
    return true;
}

bool tj_emit_in_blocks(Lowerer *l, const Structured *s)
{
    Parts parts;
    Structured flat;
    if (s->may_overlap || s->num_outputs != 1 || s->body.has_indices ||
        !(s->body.is_product || s->start || s->finish) || !flatten(l, s, &parts, &flat) ||
        !has_plain_elements(&flat))
        return false;
    for (uint32_t loop = 0; loop < flat.num_loops; loop++)
        if (tj_known_or(l, flat.trips[loop], 1) <= 0)
            return false;
    Structured core = flat;
    core.num_inputs = s->num_inputs;
    core.num_outputs = 1;
    core.body = s->body;
    LoopNest nest;
    if (!tj_open_nest(l, &core, &nest) ||
        !tj_choose_blocks(&nest, s->start || s->finish, &parts.blocking) ||
        !tj_known_or(l, tj_is_independent(&nest, false), false))
        return false;
    flat.trips = in_nest_order(&nest, flat.trips);
    for (Access *a = (Access *)flat.operands; a < flat.operands + flat.num_inputs; a++)
        a->strides = in_nest_order(&nest, a->strides);
    flat.body = body_of(l, &parts);
    if (!tj_failed(l->diag))
        tj_call_kernel(l, &flat, write_blocks);
    return true;
}
