/* Writes the loops of a nest. Each carries the addresses that it moves, so that no pass need find
 * them, and one that is known to make a single trip is no loop at all. */
#include "lower/kernel/nest.h"

Address tj_moved(const LoopNest *nest, uint32_t array, Address from, int loop, Value count)
{
    const Array *moved = &nest->arrays[array];
    if (!(moved->loops & tj_loop_bit(loop)) || tj_known_or(nest->l, count, 1) == 0)
        return from;
    return tj_address_step(nest->l, from, count, moved->strides[loop], nest->l->i8);
}

void tj_move(LoopNest *nest, int loop, Value count)
{
    for (uint32_t i = 0; i < nest->num_arrays; i++)
        nest->at.addresses[i] = tj_moved(nest, i, nest->at.addresses[i], loop, count);
    nest->at.indices[loop] = tj_index_add(nest->l, nest->at.indices[loop], count);
}

/* The position, the sums, and then the addresses that the loop moves, each `count` trips on. */
static TypedValues list_carried(const LoopNest *nest, int loop, Value position, Value count,
                                TypedValue *list)
{
    Lowerer *l = nest->l;
    uint32_t length = 0;
    list[length++] = tj_typed(l->i64, position);
    for (uint32_t i = 0; i < nest->sums.count; i++)
        list[length++] = nest->sums.at[i];
    for (uint32_t i = 0; i < nest->num_arrays; i++)
        if (nest->arrays[i].loops & tj_loop_bit(loop)) {
            Address address = tj_moved(nest, i, nest->at.addresses[i], loop, count);
            list[length++] = tj_typed(l->i64, tj_address_value(l, address));
        }
    return (TypedValues){list, length};
}

/* Returns its parameters, which are like `passed`; NULL after an error. */
static const TypedValue *begin_block(Lowerer *l, BlockId block, TypedValues passed)
{
    TypedValue *params = tj_arena_copy(&l->local, passed.at, passed.count * sizeof *params);
    return params && tj_begin_block(l, block, params, passed.count) ? params : NULL;
}

/* As tj_begin_loop, but a whole loop needs no guard, and only the sums leave it. */
static bool begin_loop(LoopNest *nest, Walk *walk)
{
    Lowerer *l = nest->l;
    IrBuilder *b = &l->ir;
    Value first = walk->position;
    Value runs = tj_index_compare(l, ICMP_SLT, first, walk->end);
    bool is_whole = walk->end == nest->trips[walk->loop] && tj_known_or(l, first, 1) == 0;
    walk->has_guard = !is_whole && !tj_known_or(l, runs, false);
    walk->body = tj_ir_new_block(b);
    walk->exit = tj_ir_new_block(b);
    if (walk->has_guard) {
        BlockId preheader = tj_ir_new_block(b);
        tj_ir_branch(b, runs, tj_plain_edge(preheader), tj_edge(l, walk->exit, nest->sums));
        tj_ir_begin_block(b, preheader);
    }
    TypedValue list[1 + MAX_SUMS + MAX_ARRAYS];
    TypedValues carried = list_carried(nest, walk->loop, first, first, list);
    tj_ir_jump(b, tj_edge(l, walk->body, carried));
    const TypedValue *param = begin_block(l, walk->body, carried);
    if (!param)
        return false;
    walk->position = param++->one;
    nest->sums.at = param;
    param += nest->sums.count;
    for (uint32_t i = 0; i < nest->num_arrays; i++)
        if (nest->arrays[i].loops & tj_loop_bit(walk->loop))
            nest->at.addresses[i] = (Address){param++->one, 0};
    nest->at.indices[walk->loop] = tj_index_add(l, nest->at.indices[walk->loop], walk->position);
    return true;
}

static void end_loop(LoopNest *nest, const Walk *walk)
{
    Lowerer *l = nest->l;
    TypedValue list[1 + MAX_SUMS + MAX_ARRAYS];
    Value next = tj_index_add(l, walk->position, walk->step);
    Successor again =
        tj_edge(l, walk->body, list_carried(nest, walk->loop, next, walk->step, list));
    TypedValues leaving = {nest->sums.at, walk->has_guard ? nest->sums.count : 0};
    Successor leave = tj_edge(l, walk->exit, leaving);
    tj_ir_branch(&l->ir, tj_index_compare(l, ICMP_SLT, next, walk->end), again, leave);
    if (!leaving.count) {
        tj_ir_begin_block(&l->ir, walk->exit);
        return;
    }
    const TypedValue *sums = begin_block(l, walk->exit, leaving);
    nest->sums.at = sums ? sums : nest->sums.at;
}

bool tj_begin_walk(LoopNest *nest, Walk *walk, int loop, Value first, Value end, Value step)
{
    Lowerer *l = nest->l;
    int64_t length = first == end ? 0 : tj_known_or(l, tj_index_sub(l, end, first), DYNAMIC);
    if (tj_failed(l->diag) || (length != DYNAMIC && length <= 0))
        return false;
    *walk = (Walk){.nest = nest,
                   .loop = loop,
                   .position = first,
                   .step = step,
                   .end = end,
                   .before = nest->at,
                   .trips_before = nest->trips[loop]};
    if (length == DYNAMIC || length > tj_known_or(l, step, 0))
        return begin_loop(nest, walk);
    tj_move(nest, loop, first);
    return true;
}

void tj_end_walk(const Walk *walk)
{
    LoopNest *nest = walk->nest;
    if (walk->body && !tj_failed(nest->l->diag))
        end_loop(nest, walk);
    nest->at = walk->before;
    nest->trips[walk->loop] = walk->trips_before;
}

void tj_begin_walks(LoopNest *nest, Walks *walks, LoopSet loops)
{
    Lowerer *l = nest->l;
    walks->count = 0;
    FOR_EACH_LOOP (loop, loops)
        walks->count += tj_begin_walk(nest, &walks->at[walks->count], loop, tj_i64(l, 0),
                                      nest->trips[loop], tj_i64(l, 1));
}

void tj_end_walks(const Walks *walks)
{
    for (uint32_t i = walks->count; i--;)
        tj_end_walk(&walks->at[i]);
}

/* A size that divides the trips keeps everything inside the block known. */
static Value block_size(Lowerer *l, Value trips, Value room, int64_t unit)
{
    int64_t total = tj_known_or(l, trips, 0);
    int64_t most;
    if (!tj_is_const(l, room, &most))
        return tj_greatest(l, room, tj_i64(l, 1));
    if (total && total <= most)
        return trips;
    most = most < unit ? 1 : most - most % unit;
    for (int64_t size = most; total && 2 * size > most; size -= unit)
        if (total % size == 0)
            return tj_i64(l, size);
    return tj_i64(l, most);
}

static Value trips_in_block(const Walk *walk)
{
    Lowerer *l = walk->nest->l;
    int64_t total = tj_known_or(l, walk->trips_before, 0);
    int64_t size = tj_known_or(l, walk->step, 0);
    if (size == 1 || (total && size && total % size == 0))
        return walk->step;
    return tj_least(l, tj_index_sub(l, walk->trips_before, walk->position), walk->step);
}

/* A loop that is cut leaves no room, so those around it go one trip at a time. */
void tj_begin_blocks(LoopNest *nest, Walks *walks, LoopSet loops, int64_t room, int64_t unit)
{
    Lowerer *l = nest->l;
    Value sizes[MAX_LOOPS] = {0};
    Value left = tj_i64(l, room);
    for (LoopSet rest = loops; rest; unit = 1) {
        int loop = tj_last_loop(rest);
        rest &= ~tj_loop_bit(loop);
        sizes[loop] = block_size(l, nest->trips[loop], left, unit);
        if (rest && tj_known_or(l, left, 1))
            left = tj_ir_binary(&l->ir, OP_UDIV, left, nest->trips[loop]);
    }
    walks->count = 0;
    FOR_EACH_LOOP (loop, loops) {
        Walk *walk = &walks->at[walks->count];
        if (!tj_begin_walk(nest, walk, loop, tj_i64(l, 0), nest->trips[loop], sizes[loop]))
            return;
        walks->count++;
        nest->trips[loop] = trips_in_block(walk);
    }
}

void tj_plan_stages(LoopNest *nest, Stages *stages, int loop, uint32_t size, bool by_halves)
{
    int64_t trips = loop == NO_LOOP ? 1 : tj_known_or(nest->l, nest->trips[loop], 0);
    *stages = (Stages){.nest = nest, .loop = loop, .sizes = {size}, .done = tj_i64(nest->l, 0)};
    if (trips)
        stages->sizes[1] = (uint32_t)(trips % size);
    for (uint32_t i = 0; !trips && 1U << i < size && i < (by_halves ? MAX_STAGES - 1 : 1); i++)
        stages->sizes[MAX_STAGES - 1 - i] = 1U << i;
}

static Value end_of_steps(Lowerer *l, Value first, Value trips, uint32_t size)
{
    if (size == 1)
        return trips;
    Value rest = tj_ir_binary(&l->ir, OP_UREM, tj_index_sub(l, trips, first), tj_i64(l, size));
    return tj_index_sub(l, trips, rest);
}

bool tj_next_stage(Stages *stages)
{
    LoopNest *nest = stages->nest;
    if (stages->loop == NO_LOOP) {
        stages->size = 1;
        return !stages->next++;
    }
    if (stages->size)
        tj_end_walk(&stages->walk);
    while (stages->next < MAX_STAGES) {
        Value first = stages->done;
        if (!(stages->size = stages->sizes[stages->next++]))
            continue;
        stages->done = end_of_steps(nest->l, first, nest->trips[stages->loop], stages->size);
        if (tj_begin_walk(nest, &stages->walk, stages->loop, first, stages->done,
                          tj_i64(nest->l, stages->size)))
            return true;
    }
    return false;
}

bool tj_begin_then(Lowerer *l, Branches *branches, Value condition)
{
    int64_t known;
    *branches = (Branches){.condition = condition};
    if (tj_is_const(l, condition, &known))
        return known;
    BlockId then = tj_ir_new_block(&l->ir);
    branches->otherwise = tj_ir_new_block(&l->ir);
    branches->join = tj_ir_new_block(&l->ir);
    tj_ir_branch(&l->ir, condition, tj_plain_edge(then), tj_plain_edge(branches->otherwise));
    tj_ir_begin_block(&l->ir, then);
    return !tj_failed(l->diag);
}

bool tj_begin_else(Lowerer *l, const Branches *branches)
{
    if (!branches->join)
        return !tj_known_or(l, branches->condition, true);
    tj_ir_jump(&l->ir, tj_plain_edge(branches->join));
    tj_ir_begin_block(&l->ir, branches->otherwise);
    return !tj_failed(l->diag);
}

void tj_end_branches(Lowerer *l, const Branches *branches)
{
    if (!branches->join)
        return;
    tj_ir_jump(&l->ir, tj_plain_edge(branches->join));
    tj_ir_begin_block(&l->ir, branches->join);
}
