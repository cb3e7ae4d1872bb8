/* Sorts a structured op's loops into a nest, and joins those that are one in memory. */
#include "lower/kernel/nest.h"

static bool moves(const Lowerer *l, const Access *access, uint32_t loop)
{
    return !access->scalar.type && tj_known_or(l, access->strides[loop], 1) != 0;
}

/* Loops of higher rank lie further out. */
static uint64_t rank_of(const Lowerer *l, const Access *output, uint32_t loop)
{
    int64_t stride = tj_known_or(l, output->strides[loop], INT64_MAX);
    return stride < 0 ? -(uint64_t)stride : (uint64_t)stride;
}

static void sort_loops(LoopNest *nest, const Access *output)
{
    for (uint32_t loop = 0; loop < nest->num_loops; loop++) {
        uint64_t rank = rank_of(nest->l, output, loop);
        uint32_t at = loop;
        for (; at && rank_of(nest->l, output, nest->positions[at - 1]) < rank; at--)
            nest->positions[at] = nest->positions[at - 1];
        nest->positions[at] = (uint8_t)loop;
    }
}

static void add_array(LoopNest *nest, uint32_t index, const Access *access, LoopSet loops)
{
    Lowerer *l = nest->l;
    Array *array = &nest->arrays[index];
    *array = (Array){.element = access->element, .scalar = access->scalar};
    nest->at.addresses[index] = (Address){access->address, 0};
    for (int loop = 0; loop < MAX_LOOPS; loop++) {
        uint32_t position = nest->positions[loop];
        bool is_moved = loops & tj_loop_bit(loop) && moves(l, access, position);
        array->loops |= is_moved ? tj_loop_bit(loop) : 0;
        array->strides[loop] = is_moved ? tj_ir_scaled(&l->ir, access->strides[position],
                                                       (int64_t)access->element->size_bytes)
                                        : tj_i64(l, 0);
    }
}

bool tj_open_nest(Lowerer *l, const Structured *structured, LoopNest *nest)
{
    uint32_t num_arrays = structured->num_inputs + structured->num_outputs;
    if (structured->num_loops > MAX_LOOPS || num_arrays > MAX_ARRAYS || !structured->num_outputs ||
        structured->num_outputs > MAX_OUTPUTS)
        return false;
    *nest = (LoopNest){.l = l,
                       .body = &structured->body,
                       .num_loops = structured->num_loops,
                       .num_inputs = structured->num_inputs,
                       .num_arrays = num_arrays};
    sort_loops(nest, &structured->operands[nest->num_inputs]);
    LoopSet loops = 0;
    for (uint32_t loop = 0; loop < nest->num_loops; loop++) {
        nest->trips[loop] = structured->trips[nest->positions[loop]];
        nest->at.indices[loop] = tj_i64(l, 0);
        loops |= tj_known_or(l, nest->trips[loop], 0) == 1 ? 0 : tj_loop_bit((int)loop);
    }
    for (uint32_t i = 0; i < num_arrays; i++)
        add_array(nest, i, &structured->operands[i], loops);
    nest->parallel = nest->arrays[nest->num_inputs].loops;
    nest->reduced = loops & ~nest->parallel;
    for (uint32_t i = nest->num_inputs; i < num_arrays; i++)
        if (nest->arrays[i].loops != nest->parallel)
            return false;
    return !tj_failed(l->diag);
}

LoopSet tj_loops_like(const LoopNest *nest, int loop)
{
    LoopSet like = nest->parallel | nest->reduced;
    for (const Array *array = nest->arrays; array < nest->arrays + nest->num_arrays; array++)
        like &= array->loops & tj_loop_bit(loop) ? array->loops : ~array->loops;
    return like;
}

/* A known stride that only luck could make the product of an unknown count is not worth a test. */
Verdict tj_carries_on(const Lowerer *l, Value outer, Value inner, Value trips)
{
    int64_t step = tj_known_or(l, inner, DYNAMIC);
    int64_t count;
    int64_t stride;
    int64_t span;
    if (step == 0)
        return tj_known_or(l, outer, 1) ? NEVER : SURELY;
    if (tj_is_const(l, trips, &count))
        return step != DYNAMIC && tj_is_const(l, outer, &stride) &&
                       !__builtin_mul_overflow(step, count, &span) && span == stride
                   ? SURELY
                   : NEVER;
    if (step == 1 && outer == trips)
        return SURELY;
    return tj_is_const(l, outer, &stride) ? NEVER : PERHAPS;
}

void tj_join_loops(LoopNest *nest, int outer, int inner, Value holds)
{
    Lowerer *l = nest->l;
    Value one = tj_i64(l, 1);
    Value factor = tj_ir_select(&l->ir, holds, nest->trips[outer], one);
    nest->trips[inner] = tj_index_mul(l, nest->trips[inner], factor);
    nest->trips[outer] = tj_ir_select(&l->ir, holds, one, nest->trips[outer]);
    if (tj_known_or(l, nest->trips[outer], 0) == 1) {
        nest->parallel &= ~tj_loop_bit(outer);
        nest->reduced &= ~tj_loop_bit(outer);
    }
}

/* 0 if it never does. */
static Value all_carry_on(const LoopNest *nest, int outer, int inner, Value holds)
{
    Lowerer *l = nest->l;
    for (const Array *array = nest->arrays; array < nest->arrays + nest->num_arrays; array++) {
        const Value *strides = array->strides;
        Verdict verdict = tj_carries_on(l, strides[outer], strides[inner], nest->trips[inner]);
        if (verdict == NEVER)
            return 0;
        if (verdict == PERHAPS) {
            Value end = tj_index_mul(l, strides[inner], nest->trips[inner]);
            holds = tj_both(l, holds, tj_index_compare(l, ICMP_EQ, strides[outer], end));
        }
    }
    return holds;
}

void tj_merge_loops(LoopNest *nest, LoopSet outers, int inner)
{
    Value holds = tj_true(nest->l);
    while (outers && !nest->body->has_indices) {
        int outer = tj_last_loop(outers);
        outers &= ~tj_loop_bit(outer);
        if (!(holds = all_carry_on(nest, outer, inner, holds)))
            return;
        tj_join_loops(nest, outer, inner, holds);
    }
}
