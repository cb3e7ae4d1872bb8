/* Copies a sum's input in another type or layout. */
#include "lower/floats/formula.h"
#include "lower/sums/sum.h"

enum { MAX_GROUP = 4 };

static bool build_float_cast(Lowerer *l, const Body *body, const TypedValue *args,
                             TypedValue *results)
{
    TypeRef element = body->context;
    bool widens = element->bits > tj_element_type(args->type)->bits;
    *results = tj_apply_cast(l, widens ? CAST_FPEXT : CAST_FPTRUNC, *args, element);
    return !tj_failed(l->diag);
}

Body tj_float_cast_body(TypeRef element)
{
    return (Body){.build = build_float_cast,
                  .context = element,
                  .key = {(const char *)&element->id, sizeof element->id},
                  .cost = 2};
}

/* Joins its inputs, the first lowest. It has no padding, since it is its body's key. */
typedef struct Joining {
    TypeRef lane, element;
    uint32_t count;
    uint16_t is_unsigned, flips;
} Joining;

static bool build_joining(Lowerer *l, const Body *body, const TypedValue *args, TypedValue *results)
{
    const Joining *j = body->context;
    int64_t flipped = 0;
    for (uint32_t i = 0; i < j->count; i++) {
        TypedValue part =
            tj_apply_cast(l, j->is_unsigned ? CAST_ZEXT : CAST_SEXT, args[i], j->lane);
        part = tj_apply_cast(l, CAST_ZEXT, part, j->element);
        *results = i ? tj_apply_int(l, INT_OR, *results,
                                    with(l, part, INT_SHL, (int64_t)i * j->lane->bits))
                     : part;
        flipped |= (int64_t)j->flips << ((i + 1) * j->lane->bits - 1);
    }
    if (flipped)
        *results = with(l, *results, INT_XOR, flipped);
    return !tj_failed(l->diag);
}

static void emit_map(const Sum *sum, Body body, const Access *operands, uint32_t count)
{
    Structured map =
        tj_map_over(sum, tj_loops_moving(sum, &operands[count - 1]), body, operands, count);
    tj_emit_structured(sum->l, &map);
}

/* Each element of `to` gets `count` neighbours, and zeros after them. */
static void join(const Sum *sum, const Conversion *c, uint32_t count, Access from, Access to)
{
    Lowerer *l = sum->l;
    Joining joining = {c->lane, to.element, count, c->is_unsigned, c->flips};
    const char *kept = tj_arena_copy(&l->local, &joining, sizeof joining);
    Value *strides = tj_copy_strides(sum, from.strides);
    strides[c->loop] = tj_ir_scaled(&l->ir, strides[c->loop], count);
    Access operands[MAX_GROUP + 1];
    for (uint32_t i = 0; i < count; i++) {
        operands[i] = from;
        tj_move_access(sum, &operands[i], c->loop, tj_i64(l, i));
        operands[i].strides = strides;
    }
    operands[count] = to;
    emit_map(sum, (Body){build_joining, kept, {kept, sizeof joining}, .cost = 2 * count}, operands,
             count + 1);
}

/* Where the groups lie end to end on both sides, the lanes can be taken one by one. */
static void copy_lanes(Sum sum, const Conversion *c, int64_t count, Access from, Access to)
{
    Value *strides = tj_copy_strides(&sum, to.strides);
    for (int loop = 0; loop < (int)sum.num_loops; loop++)
        if (loop != c->loop)
            strides[loop] = tj_ir_scaled(&sum.l->ir, strides[loop], c->group);
    sum.trips[c->loop] = tj_i64(sum.l, count);
    join(&sum, c, 1, from, (Access){c->lane, to.address, strides, {0}});
}

void tj_convert(const Sum *sum, const Conversion *c, int64_t count, Access from, Access to)
{
    Lowerer *l = sum->l;
    if (c->group > 1 && c->element != l->i32) { /* floats are grouped by their bits */
        Conversion of_bits = *c;
        to.element = of_bits.element = l->i32;
        from.element = c->lane;
        tj_convert(sum, &of_bits, count, from, to);
        return;
    }
    if (c->group == 1) {
        emit_map(sum,
                 from.element == to.element ? tj_copying_body() : tj_float_cast_body(to.element),
                 (Access[]){from, to}, 2);
        return;
    }
    int64_t rest = count % c->group;
    if (!rest && tj_stride_of(sum, &from, c->loop) == 1 && tj_stride_of(sum, &to, c->loop) == 1) {
        copy_lanes(*sum, c, count, from, to);
        return;
    }
    Sum part = *sum;
    part.trips[c->loop] = tj_i64(l, count / c->group);
    join(&part, c, c->group, from, to);
    if (!rest)
        return;
    tj_move_access(sum, &from, c->loop, tj_i64(l, count - rest));
    tj_move_access(sum, &to, c->loop, part.trips[c->loop]);
    part.trips[c->loop] = tj_i64(l, 1);
    join(&part, c, (uint32_t)rest, from, to);
}

/* A dimension of the copy: loops that step through the same run of elements, as a window's do. */
typedef struct Extent {
    int first;       /* the loop with the least stride, which stands for them all */
    int64_t reach;   /* in steps of that one; 0 if no other loop can join */
    Value positions; /* the same */
} Extent;

static int least_loop(const Sum *sum, const Access *access, LoopSet loops)
{
    int best = NO_LOOP;
    uint64_t least = 0;
    FOR_EACH_LOOP (loop, loops) {
        uint64_t stride = (uint64_t)tj_stride_of(sum, access, loop); /* DYNAMIC is large */
        if (best == NO_LOOP || stride < least) {
            best = loop;
            least = stride;
        }
    }
    return best;
}

/* How many steps of the extent's first loop a step of this one is; or 0 if it must be apart. */
static int64_t steps_within(const Sum *sum, const Access *access, const Extent *extent, int loop)
{
    int64_t unit = tj_stride_of(sum, access, extent->first);
    int64_t stride = tj_stride_of(sum, access, loop);
    return extent->reach && unit > 0 && stride > 0 && stride % unit == 0 &&
                   stride / unit <= extent->reach
               ? stride / unit
               : 0;
}

Access tj_converted(const Sum *sum, const Conversion *c, int64_t count, Access from,
                    Scratch *scratch)
{
    Lowerer *l = sum->l;
    Sum extents = *sum;
    Value *strides = tj_copy_strides(sum, NULL), *of_copy = tj_copy_strides(sum, NULL);
    Value size = tj_i64(l, 1);
    for (LoopSet rest = tj_loops_moving(sum, &from); rest;) {
        int first = least_loop(sum, &from, rest);
        Extent extent = {first, first == c->loop ? 0 : tj_known_or(l, sum->trips[first], 0),
                         sum->trips[first]};
        rest &= ~tj_loop_bit(first);
        strides[first] = of_copy[first] = size;
        for (int loop; (loop = least_loop(sum, &from, rest & ~tj_loop_bit(c->loop))) != NO_LOOP;) {
            int64_t steps = steps_within(sum, &from, &extent, loop);
            if (!steps)
                break;
            rest &= ~tj_loop_bit(loop);
            strides[loop] = tj_ir_scaled(&l->ir, size, steps);
            Value further = tj_ir_scaled(&l->ir, tj_offset_address(l, sum->trips[loop], -1), steps);
            extent.positions = tj_index_add(l, extent.positions, further);
            extent.reach = tj_known_or(l, extent.positions, 0);
        }
        extents.trips[first] = extent.positions = tj_greatest(l, extent.positions, tj_i64(l, 0));
        size = tj_index_mul(l, size, extent.positions);
    }
    Value address =
        tj_take_scratch(l, scratch, tj_ir_scaled(&l->ir, size, (int64_t)c->element->size_bytes));
    tj_convert(&extents, c, count, from, (Access){c->element, address, of_copy, {0}});
    return (Access){c->element, address, strides, {0}};
}
