/* Between a structured op and a Sum, and the ways to change one. */
#include "lower/sums/sum.h"

#include "lower/kernel/tiles.h"

static void *lasting(Lowerer *l, const void *bytes, size_t size_bytes)
{
    return tj_arena_copy(&l->local, bytes, size_bytes);
}

Value *tj_copy_strides(const Sum *sum, const Value *strides)
{
    Value *copy = tj_new_values(sum->l, MAX_LOOPS);
    for (uint32_t loop = 0; loop < MAX_LOOPS; loop++)
        copy[loop] = strides && loop < sum->num_loops ? strides[loop] : tj_i64(sum->l, 0);
    return copy;
}

static bool list_operands(const Structured *s, Sum *sum)
{
    sum->parts = (Parts){.body = s->body,
                         .num_inputs = s->num_inputs,
                         .has_start = s->start != NULL,
                         .num_last = s->finish ? s->finish->num_inputs + 1 : 0};
    uint32_t count = s->num_inputs + 1;
    sum->num_operands = count + sum->parts.has_start + sum->parts.num_last;
    if (sum->num_operands + 2 > MAX_OPERANDS) /* a start and a prefetch may be added */
        return false;
    memcpy(sum->operands, s->operands, count * sizeof(Access));
    if (s->start)
        sum->operands[count++] = *s->start;
    if (s->finish) {
        sum->parts.finish = s->finish->body;
        memcpy(sum->operands + count, s->finish->operands, sum->parts.num_last * sizeof(Access));
    }
    for (uint32_t i = 0; i < sum->num_operands; i++)
        if (!tj_has_vectors_of(sum->operands[i].element))
            return false;
    return true;
}

static const Value *in_nest_order(const LoopNest *nest, const Value *numbers)
{
    Value *sorted = tj_new_values(nest->l, nest->num_loops);
    for (uint32_t loop = 0; loop < nest->num_loops; loop++)
        sorted[loop] = numbers[nest->positions[loop]];
    return sorted;
}

/* `flat` has every operand as an input. */
static bool sort_loops(Lowerer *l, const Structured *s, Structured *flat, bool *is_distinct)
{
    Structured core = *flat;
    core.num_inputs = s->num_inputs;
    core.num_outputs = 1;
    LoopNest nest;
    if (!tj_open_nest(l, &core, &nest) || !nest.parallel || !nest.reduced)
        return false;
    *is_distinct = tj_known_or(l, tj_is_independent(&nest, false), false);
    flat->trips = in_nest_order(&nest, flat->trips);
    for (Access *a = (Access *)flat->operands; a < flat->operands + flat->num_inputs; a++)
        a->strides = in_nest_order(&nest, a->strides);
    return true;
}

bool tj_open_sum(Lowerer *l, const Structured *s, Sum *sum)
{
    sum->l = l;
    sum->has_depth = false;
    if (s->num_outputs != 1 || s->body.has_indices || s->body.is_scalar || !s->body.reads_outputs ||
        !list_operands(s, sum))
        return false;
    Structured whole = {.num_loops = s->num_loops,
                        .trips = s->trips,
                        .num_inputs = sum->num_operands,
                        .operands = sum->operands};
    Structured sorted, flat;
    if (!tj_simplify_structured(l, &whole, &sorted) ||
        !sort_loops(l, s, &sorted, &sum->is_distinct) || !tj_simplify_structured(l, &sorted, &flat))
        return false;
    sum->num_loops = flat.num_loops;
    memcpy(sum->trips, flat.trips, flat.num_loops * sizeof(Value));
    memcpy(sum->operands, flat.operands, sum->num_operands * sizeof(Access));
    sum->parallel = tj_loops_moving(sum, tj_sums_of(sum));
    sum->depth = (tj_loop_bit((int)sum->num_loops) - 1) & ~sum->parallel;
    for (uint32_t loop = 0; loop < sum->num_loops; loop++)
        if (tj_trips_of(sum, (int)loop) <= 0 || tj_trips_of(sum, (int)loop) > INT32_MAX)
            return false;
    return !tj_failed(l->diag);
}

Structured tj_sum_as_op(const Sum *sum)
{
    Lowerer *l = sum->l;
    const Parts *parts = &sum->parts;
    const Access *operands = lasting(l, sum->operands, sum->num_operands * sizeof(Access));
    const Value *trips = lasting(l, sum->trips, sizeof sum->trips);
    if (!operands || !trips)
        return (Structured){0};
    const Access *rest = operands + parts->num_inputs + 1;
    Finish finish = {parts->finish, parts->num_last - 1, rest + parts->has_start};
    return (Structured){.num_loops = sum->num_loops,
                        .trips = trips,
                        .num_inputs = parts->num_inputs,
                        .num_outputs = 1,
                        .operands = operands,
                        .body = parts->body,
                        .start = parts->has_start ? rest : NULL,
                        .finish = parts->num_last ? lasting(l, &finish, sizeof finish) : NULL};
}

bool tj_find_roles(const Sum *sum, Roles *roles)
{
    if (!sum->parts.body.is_product || sum->operands[0].scalar.type || sum->operands[1].scalar.type)
        return false;
    for (uint32_t i = 2; i < sum->parts.num_inputs; i++)
        if (!sum->operands[i].scalar.type)
            return false;
    LoopSet moving[] = {tj_loops_moving(sum, &sum->operands[0]),
                        tj_loops_moving(sum, &sum->operands[1])};
    int lane = tj_last_loop(sum->parallel);
    uint32_t packed = !(moving[0] & tj_loop_bit(lane));
    *roles = (Roles){lane, packed, sum->parallel & moving[packed] & ~moving[!packed],
                     sum->parallel & ~moving[packed]};
    return roles->columns & tj_loop_bit(lane) && tj_stride_of(sum, tj_sums_of(sum), lane) == 1 &&
           !(sum->depth & ~(moving[0] & moving[1]));
}

LoopSet tj_loops_moving(const Sum *sum, const Access *access)
{
    LoopSet loops = 0;
    for (int loop = 0; loop < (int)sum->num_loops; loop++)
        loops |= tj_stride_of(sum, access, loop) ? tj_loop_bit(loop) : 0;
    return loops;
}

bool tj_are_known(const Sum *sum, LoopSet loops)
{
    FOR_EACH_LOOP (loop, loops)
        if (!tj_known_or(sum->l, sum->trips[loop], 0))
            return false;
    return true;
}

double tj_count_points(const Sum *sum, LoopSet loops)
{
    double count = 1;
    FOR_EACH_LOOP (loop, loops)
        count *= (double)tj_trips_of(sum, loop);
    return count;
}

int64_t tj_lanes_of(const Sum *sum)
{
    int64_t lanes = sum->l->module->platform.vector_bytes / tj_bytes_of(tj_sums_of(sum));
    return lanes ? lanes : 1;
}

Value tj_make_dense(const Sum *sum, LoopSet loops, Value stride, Value *strides)
{
    for (int loop; loops; loops &= ~tj_loop_bit(loop)) {
        loop = tj_last_loop(loops);
        strides[loop] = stride;
        stride = tj_index_mul(sum->l, stride, sum->trips[loop]);
    }
    return stride;
}

void tj_move_access(const Sum *sum, Access *access, int loop, Value count)
{
    if (!tj_stride_of(sum, access, loop))
        return;
    Lowerer *l = sum->l;
    Value step = tj_ir_scaled(&l->ir, access->strides[loop], tj_bytes_of(access));
    access->address = tj_index_add(l, access->address, tj_index_mul(l, count, step));
}

static bool move_alike(const Sum *sum, const Access *a, const Access *b, int loop)
{
    return a->address == b->address && tj_bytes_of(a) == tj_bytes_of(b) &&
           tj_stride_of(sum, a, loop) && tj_stride_of(sum, b, loop) &&
           a->strides[loop] == b->strides[loop];
}

/* Addresses that were equal stay so, which lets a kernel know that it works in place. */
void tj_move_sum(Sum *sum, int loop, Value count)
{
    Access old[MAX_OPERANDS];
    memcpy(old, sum->operands, sum->num_operands * sizeof *old);
    for (uint32_t i = 0; i < sum->num_operands; i++) {
        uint32_t same = 0;
        while (same < i && !move_alike(sum, &old[same], &old[i], loop))
            same++;
        if (same < i)
            sum->operands[i].address = sum->operands[same].address;
        else
            tj_move_access(sum, &sum->operands[i], loop, count);
    }
}

static LoopSet make_room(LoopSet loops, int loop)
{
    LoopSet upto = tj_loop_bit(loop + 1) - 1;
    return (loops & upto) | (loops & ~(upto >> 1)) << 1;
}

static void insert_after(Value *values, uint32_t count, int loop, Value outer, Value inner)
{
    memmove(values + loop + 1, values + loop, (count - (uint32_t)loop) * sizeof *values);
    values[loop] = outer;
    values[loop + 1] = inner;
}

void tj_split_loop(Sum *sum, int loop, int64_t size)
{
    Lowerer *l = sum->l;
    for (Access *access = sum->operands; access < sum->operands + sum->num_operands; access++) {
        Value *strides = tj_copy_strides(sum, access->scalar.type ? NULL : access->strides);
        insert_after(strides, sum->num_loops, loop, tj_ir_scaled(&l->ir, strides[loop], size),
                     strides[loop]);
        access->strides = strides;
    }
    insert_after(sum->trips, sum->num_loops++, loop,
                 tj_ir_binary(&l->ir, OP_UDIV, sum->trips[loop], tj_i64(l, size)), tj_i64(l, size));
    sum->parallel = make_room(sum->parallel, loop);
    sum->depth = make_room(sum->depth, loop);
}

Structured tj_map_over(const Sum *sum, LoopSet loops, Body body, const Access *operands,
                       uint32_t count)
{
    Value *trips = tj_new_values(sum->l, sum->num_loops);
    for (uint32_t loop = 0; loop < sum->num_loops; loop++)
        trips[loop] = loops & tj_loop_bit((int)loop) ? sum->trips[loop] : tj_i64(sum->l, 1);
    return (Structured){.num_loops = sum->num_loops,
                        .trips = trips,
                        .num_inputs = count - 1,
                        .num_outputs = 1,
                        .operands = lasting(sum->l, operands, count * sizeof *operands),
                        .body = body};
}

Structured tj_finish_as_op(const Sum *sum)
{
    Access operands[MAX_OPERANDS] = {*tj_sums_of(sum)};
    memcpy(operands + 1, tj_sums_of(sum) + 1 + sum->parts.has_start,
           sum->parts.num_last * sizeof *operands);
    return tj_map_over(sum, sum->parallel, sum->parts.finish, operands, 1 + sum->parts.num_last);
}

void tj_drop_start(Sum *sum)
{
    if (sum->parts.has_start)
        memmove(tj_start_of(sum), tj_start_of(sum) + 1, sum->parts.num_last * sizeof(Access));
    sum->num_operands -= sum->parts.has_start;
    sum->parts.has_start = false;
}

void tj_drop_finish(Sum *sum)
{
    sum->num_operands -= sum->parts.num_last;
    sum->parts.num_last = 0;
}
