/* Tests that an op's iterations do not depend on each other through memory. With known strides,
 * only a comparison of addresses is left for run time. */
#include "lower/kernel/nest.h"

/* The bytes from `low` up to `high`, counted from `start`, and how far each loop moves in all. */
typedef struct Extent {
    Value start, low, high;
    Value spans[MAX_LOOPS];
} Extent;

static Value either(Lowerer *l, Value a, Value b)
{
    return tj_ir_binary(&l->ir, OP_OR, a, b);
}

static Value magnitude(Lowerer *l, Value number)
{
    return tj_greatest(l, number, tj_index_sub(l, tj_i64(l, 0), number));
}

static Value add_if(Lowerer *l, Value holds, Value sum, Value term)
{
    return tj_index_add(l, sum, tj_ir_select(&l->ir, holds, term, tj_i64(l, 0)));
}

static Extent extent_of(const LoopNest *nest, uint32_t index)
{
    Lowerer *l = nest->l;
    const Array *array = &nest->arrays[index];
    Value zero = tj_i64(l, 0);
    Extent extent = {.start = nest->at.addresses[index].base,
                     .low = zero,
                     .high = tj_i64(l, (int64_t)array->element->size_bytes)};
    FOR_EACH_LOOP (loop, array->loops) {
        Value stride = array->strides[loop];
        Value span = tj_index_mul(l, tj_index_sub(l, nest->trips[loop], tj_i64(l, 1)), stride);
        Value is_backward = tj_index_compare(l, ICMP_SLT, stride, zero);
        extent.spans[loop] = span;
        extent.low = add_if(l, is_backward, extent.low, span);
        extent.high = tj_index_add(l, extent.high, tj_ir_select(&l->ir, is_backward, zero, span));
    }
    return extent;
}

/* Each loop must step over all that the loops with no longer strides reach. */
static Value has_distinct_elements(const LoopNest *nest, const Array *array)
{
    Lowerer *l = nest->l;
    Value one = tj_i64(l, 1);
    Value holds = tj_true(l);
    Value strides[MAX_LOOPS] = {0};
    Value spans[MAX_LOOPS] = {0};
    FOR_EACH_LOOP (loop, array->loops) {
        strides[loop] = magnitude(l, array->strides[loop]);
        spans[loop] = tj_index_mul(l, tj_index_sub(l, nest->trips[loop], one), strides[loop]);
    }
    FOR_EACH_LOOP (loop, array->loops) {
        Value reach = tj_i64(l, 0);
        FOR_EACH_LOOP (other, array->loops & ~tj_loop_bit(loop))
            reach = add_if(l, tj_index_compare(l, ICMP_SLE, strides[other], strides[loop]), reach,
                           spans[other]);
        holds = tj_both(l, holds,
                        either(l, tj_index_compare(l, ICMP_SGT, strides[loop], reach),
                               tj_index_compare(l, ICMP_EQ, nest->trips[loop], one)));
    }
    return holds;
}

/* The length of the extent without the loops that move by `pitch`: that of a matrix's row. */
static Value row_bytes(const LoopNest *nest, const Array *array, const Extent *extent, Value pitch)
{
    Lowerer *l = nest->l;
    Value skipped = extent->low;
    FOR_EACH_LOOP (loop, array->loops)
        skipped = add_if(l, tj_index_compare(l, ICMP_EQ, array->strides[loop], pitch), skipped,
                         extent->spans[loop]);
    return tj_index_sub(l, extent->high, skipped);
}

/* Blocks of one matrix may lie side by side, as in a blocked factorisation. The second starts
 * `distance` after the first. */
static Value or_side_by_side(const LoopNest *nest, const Extent *extents, uint32_t first,
                             uint32_t second, Value distance, Value are_apart)
{
    Lowerer *l = nest->l;
    Value pitch = tj_i64(l, 1);
    FOR_EACH_LOOP (loop, nest->parallel)
        pitch = tj_greatest(l, pitch, nest->arrays[second].strides[loop]);
    Value a = row_bytes(nest, &nest->arrays[first], &extents[first], pitch);
    Value b = row_bytes(nest, &nest->arrays[second], &extents[second], pitch);
    if (!tj_known_or(l, tj_index_compare(l, ICMP_SLE, tj_index_add(l, a, b), pitch), true))
        return are_apart;
    Guard guard = tj_begin_rare_guard(l, are_apart, &are_apart, 1);
    Value gap = tj_index_mod(l, distance, pitch);
    are_apart = tj_both(l, tj_index_compare(l, ICMP_SLE, a, gap),
                        tj_index_compare(l, ICMP_SLE, tj_index_add(l, gap, b), pitch));
    tj_end_guard(l, guard);
    return are_apart;
}

/* In place, each iteration reads only the element that it then writes. */
static Value is_in_place(const LoopNest *nest, const Extent *extents, uint32_t first,
                         uint32_t second)
{
    Lowerer *l = nest->l;
    const Array *input = &nest->arrays[first];
    const Array *output = &nest->arrays[second];
    if (nest->reduced || first >= nest->num_inputs || input->loops != output->loops ||
        input->element->size_bytes != output->element->size_bytes)
        return tj_ir_const(&l->ir, TY_I1, 0);
    Value same = tj_index_compare(l, ICMP_EQ, extents[first].start, extents[second].start);
    FOR_EACH_LOOP (loop, input->loops)
        same = tj_both(
            l, same,
            tj_index_compare(l, ICMP_EQ, extents[first].spans[loop], extents[second].spans[loop]));
    return same;
}

static Value are_apart(const LoopNest *nest, const Extent *extents, uint32_t first, uint32_t second)
{
    Lowerer *l = nest->l;
    const Extent *a = &extents[first];
    const Extent *b = &extents[second];
    Value in_place = is_in_place(nest, extents, first, second);
    if (tj_known_or(l, in_place, false))
        return in_place;
    Value shift = tj_ir_binary(&l->ir, OP_SUB, b->start, a->start);
    Value apart = either(l, tj_index_compare(l, ICMP_SGE, shift, tj_index_sub(l, a->high, b->low)),
                         tj_index_compare(l, ICMP_SLE, shift, tj_index_sub(l, a->low, b->high)));
    apart = either(l, apart, in_place);
    if (__builtin_popcount(nest->parallel) != 2)
        return apart;
    Value distance = tj_index_add(l, shift, tj_index_sub(l, b->low, a->low));
    return or_side_by_side(nest, extents, first, second, distance, apart);
}

Value tj_is_independent(const LoopNest *nest, bool may_overlap)
{
    Lowerer *l = nest->l;
    Extent extents[MAX_ARRAYS];
    Value holds = tj_true(l);
    for (uint32_t i = nest->num_inputs; i < nest->num_arrays; i++)
        holds = tj_both(l, holds, has_distinct_elements(nest, &nest->arrays[i]));
    for (uint32_t i = 0; may_overlap && i < nest->num_arrays; i++) {
        if (nest->arrays[i].scalar.type)
            continue;
        extents[i] = extent_of(nest, i);
        for (uint32_t other = 0; i >= nest->num_inputs && other < i; other++)
            if (!nest->arrays[other].scalar.type)
                holds = tj_both(l, holds, are_apart(nest, extents, other, i));
    }
    return holds;
}
