/* Brings a structured op to a simpler form with the same meaning, in which more ops are equal. */
#include "lower/kernel/nest.h"

static uint32_t num_operands(const Structured *s)
{
    return s->num_inputs + s->num_outputs;
}

static bool carries_on(const Lowerer *l, const Structured *s, const Value *kept, uint32_t loop)
{
    for (uint32_t i = 0; i < num_operands(s); i++, kept += s->num_loops) {
        const Access *access = &s->operands[i];
        if (!access->scalar.type &&
            tj_carries_on(l, *kept, access->strides[loop], s->trips[loop]) != SURELY)
            return false;
    }
    return true;
}

/* What is only copied may as well be an integer, which has vectors. */
static void copy_as_integers(Lowerer *l, const Structured *s, Access *operands)
{
    if (s->body.build != tj_copying_body().build || num_operands(s) != 2 || operands[0].scalar.type)
        return;
    TypeRef integers[] = {[1] = l->i8, [2] = l->i16, [4] = l->i32, [8] = l->i64};
    TypeRef element = operands[0].element;
    if (element->size_bytes <= 8 && integers[element->size_bytes] &&
        element->kind != TYPE_POINTER && element != l->f32 && element != l->f64)
        operands[0].element = operands[1].element = integers[element->size_bytes];
}

bool tj_simplify_structured(Lowerer *l, const Structured *from, Structured *to)
{
    size_t room = from->num_loops;
    Value *trips = TJ_NEW_ZEROED(&l->local, Value, (1 + num_operands(from)) * room);
    Access *operands =
        tj_arena_copy(&l->local, from->operands, num_operands(from) * sizeof *operands);
    if (!trips || !operands)
        return false;
    Value *strides = trips + room;
    uint32_t count = 0;
    bool may_renumber = !from->body.has_indices;
    for (uint32_t loop = 0; loop < from->num_loops; loop++) {
        if (may_renumber && tj_known_or(l, from->trips[loop], 0) == 1)
            continue;
        if (may_renumber && count && carries_on(l, from, strides + count - 1, loop))
            trips[count - 1] = tj_index_mul(l, trips[count - 1], from->trips[loop]);
        else
            trips[count++] = from->trips[loop];
        for (uint32_t i = 0; i < num_operands(from); i++)
            strides[i * room + count - 1] =
                operands[i].scalar.type ? tj_i64(l, 0) : from->operands[i].strides[loop];
    }
    for (uint32_t i = 0; i < num_operands(from); i++)
        operands[i].strides = strides + i * room;
    copy_as_integers(l, from, operands);
    *to = *from;
    to->num_loops = count;
    to->trips = trips;
    to->operands = operands;
    return true;
}

/* A window's stride or dilation multiplies that of its memref. */
static Value without_factor(const Lowerer *l, Value stride, int64_t *factor)
{
    const Op *op = tj_ir_op(&l->ir, stride);
    int64_t known = op->code == OP_MUL || op->code == OP_SHL ? tj_known_or(l, op->b, 0) : 0;
    if (known <= 0 || known > 8) {
        *factor = 1;
        return stride;
    }
    *factor = op->code == OP_MUL ? known : (int64_t)1 << known;
    return op->a;
}

/* 0 if it is known to lie along some loop. A descriptor's strides are made in order, so the latest
 * is most likely that of its last dimension. A wrong guess costs only speed. */
static Value guess_unit_stride(const Lowerer *l, const Structured *s, const Access *access)
{
    Value latest = 0;
    for (uint32_t loop = 0; loop < s->num_loops; loop++) {
        int64_t known;
        if (!tj_is_const(l, access->strides[loop], &known)) {
            Value stride = without_factor(l, access->strides[loop], &known);
            latest = stride > latest ? stride : latest;
        } else if (known && known >= -2 && known <= 2) {
            return 0;
        }
    }
    return latest;
}

Value tj_assume_unit_strides(Lowerer *l, Structured *structured)
{
    Value holds = tj_true(l);
    Access *operands = NULL;
    for (uint32_t i = 0; structured->may_overlap && i < num_operands(structured); i++) {
        const Access *access = &structured->operands[i];
        Value unit = guess_unit_stride(l, structured, access);
        if (!unit)
            continue;
        if (!operands)
            operands = tj_arena_copy(&l->local, structured->operands,
                                     num_operands(structured) * sizeof *operands);
        Value *strides =
            tj_arena_copy(&l->local, access->strides, structured->num_loops * sizeof *strides);
        if (!operands || !strides)
            return holds;
        int64_t factor;
        for (uint32_t loop = 0; loop < structured->num_loops; loop++)
            if (without_factor(l, strides[loop], &factor) == unit)
                strides[loop] = tj_i64(l, factor);
        operands[i].strides = strides;
        structured->operands = operands;
        holds = tj_both(l, holds, tj_index_compare(l, ICMP_EQ, unit, tj_i64(l, 1)));
    }
    return holds;
}
