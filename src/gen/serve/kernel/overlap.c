/* Writes the run-time test that an op's iterations do not depend on each other through memory. */
#include "gen/serve/kernel/nest.h"

/* The bytes from `low` up to `high`, and how far each loop moves the array in all. */
typedef struct Extent {
    Name start, low, high;
    Name spans[MAX_LOOPS];
} Extent;

static Name magnitude(Writer *w, Name number)
{
    return tj_greatest(w, number, tj_subtract(w, tj_number(w, 0), number));
}

static Extent extent_of(const Nest *nest, int index)
{
    Writer *w = nest->w;
    const Array *array = &nest->arrays[index];
    Name zero = tj_number(w, 0);
    Name start =
        tj_write(w, "llvm.ptrtoint %%%d : !llvm.ptr to i64", nest->origin.addresses[index]);
    Extent extent = {start, start, tj_add(w, start, tj_number(w, array->element_bytes)), {0}};
    FOR_EACH_LOOP (loop, array->loops) {
        Name steps = tj_subtract(w, nest->trips[loop], tj_number(w, 1));
        Name span = extent.spans[loop] = tj_multiply(w, steps, array->strides[loop]);
        extent.low = tj_add(w, extent.low, tj_least(w, span, zero));
        extent.high = tj_add(w, extent.high, tj_greatest(w, span, zero));
    }
    return extent;
}

/* Each loop must step over all that the loops with no longer strides reach. */
static Name has_distinct_elements(const Nest *nest, const Array *array, const Extent *extent,
                                  Name holds)
{
    Writer *w = nest->w;
    Name zero = tj_number(w, 0);
    Name strides[MAX_LOOPS];
    Name spans[MAX_LOOPS];
    FOR_EACH_LOOP (loop, array->loops) {
        strides[loop] = magnitude(w, array->strides[loop]);
        spans[loop] = magnitude(w, extent->spans[loop]);
    }
    FOR_EACH_LOOP (loop, array->loops) {
        Name reach = zero;
        FOR_EACH_LOOP (other, array->loops & ~tj_loop_bit(loop)) {
            Name is_inside = tj_compare(w, "sle", strides[other], strides[loop]);
            reach = tj_add(w, reach, tj_choose(w, is_inside, spans[other], zero));
        }
        Name is_single = tj_compare(w, "eq", nest->trips[loop], tj_number(w, 1));
        holds =
            tj_both(w, holds, tj_either(w, is_single, tj_compare(w, "sgt", strides[loop], reach)));
    }
    return holds;
}

/* The extent without the loops that move by `pitch`: that of one row, in a matrix. */
static Extent row_of(const Nest *nest, int index, const Extent *whole, Name pitch)
{
    Writer *w = nest->w;
    const Array *array = &nest->arrays[index];
    Name zero = tj_number(w, 0);
    Extent row = *whole;
    FOR_EACH_LOOP (loop, array->loops) {
        Name is_down = tj_compare(w, "eq", array->strides[loop], pitch);
        row.high = tj_subtract(w, row.high, tj_choose(w, is_down, whole->spans[loop], zero));
    }
    return row;
}

/* Blocks of one matrix may lie side by side, as in a blocked factorisation. */
static Name have_other_columns(const Nest *nest, const Extent *extents, int first, int second)
{
    Writer *w = nest->w;
    const Array *output = &nest->arrays[second];
    Name pitch = tj_number(w, 1);
    FOR_EACH_LOOP (loop, output->loops)
        pitch = tj_greatest(w, pitch, output->strides[loop]);
    Extent a = row_of(nest, first, &extents[first], pitch);
    Extent b = row_of(nest, second, &extents[second], pitch);
    Name gap = tj_binary(w, "srem", tj_subtract(w, b.low, a.low), pitch, "i64");
    gap = tj_choose(w, tj_compare(w, "slt", gap, tj_number(w, 0)), tj_add(w, gap, pitch), gap);
    return tj_both(w, tj_compare(w, "sle", tj_subtract(w, a.high, a.low), gap),
                   tj_compare(w, "sle", tj_add(w, gap, tj_subtract(w, b.high, b.low)), pitch));
}

static Name are_apart(const Nest *nest, const Extent *extents, int first, int second)
{
    Writer *w = nest->w;
    const Extent *a = &extents[first];
    const Extent *b = &extents[second];
    Name apart =
        tj_either(w, tj_compare(w, "ule", a->high, b->low), tj_compare(w, "ule", b->high, a->low));
    if (__builtin_popcount(nest->parallel) == 2) {
        Variable outcome = tj_variable(w, "i1", apart);
        tj_if(w, apart);
        tj_else(w);
        tj_set(w, outcome, have_other_columns(nest, extents, first, second));
        tj_end(w, 1);
        apart = tj_get(w, outcome);
    }
    const Array *input = &nest->arrays[first];
    const Array *output = &nest->arrays[second];
    if (nest->reduced || first >= nest->num_inputs || input->loops != output->loops ||
        input->element_bytes != output->element_bytes)
        return apart;
    /* In place, each iteration reads only the element that it then writes. */
    Name same = tj_compare(w, "eq", a->start, b->start);
    FOR_EACH_LOOP (loop, input->loops)
        same = tj_both(w, same, tj_compare(w, "eq", a->spans[loop], b->spans[loop]));
    return tj_either(w, apart, same);
}

Name tj_write_independence(const Nest *nest)
{
    Extent extents[MAX_ARRAYS];
    Name holds = tj_write(nest->w, "llvm.mlir.constant(true) : i1");
    for (int i = 0; i < nest->num_arrays; i++) {
        extents[i] = extent_of(nest, i);
        if (i < nest->num_inputs)
            continue;
        holds = has_distinct_elements(nest, &nest->arrays[i], &extents[i], holds);
        for (int other = 0; other < i; other++)
            holds = tj_both(nest->w, holds, are_apart(nest, extents, other, i));
    }
    return holds;
}
