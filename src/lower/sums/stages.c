/* Chooses how a structured op is done. One with a start or a finish that is not taken in blocks
 * becomes up to three that have neither. */
#include "lower/kernel/threads.h"
#include "lower/sums/sum.h"

enum {
    MIN_ITERATIONS = 2048, /* that are worth more than one kernel */
    MIN_PACKED_ROWS = 2,   /* one row reads each weight once, so no layout is better */
};

/* The loops that move the output. The others have one trip. */
static Structured over_output(Lowerer *l, const Structured *s, Value *trips)
{
    const Access *output = &s->operands[s->num_inputs];
    for (uint32_t i = 0; i < s->num_loops; i++)
        trips[i] = tj_known_or(l, output->strides[i], 1) ? s->trips[i] : tj_i64(l, 1);
    return (Structured){.num_loops = s->num_loops, .trips = trips, .num_outputs = 1};
}

bool tj_emit_start(Lowerer *l, const Structured *s)
{
    Structured copy = over_output(l, s, tj_new_values(l, s->num_loops));
    Access operands[] = {*s->start, s->operands[s->num_inputs]};
    copy.num_inputs = 1;
    copy.operands = tj_arena_copy(&l->local, operands, sizeof operands);
    copy.body = tj_copying_body();
    return copy.operands && tj_emit_kernel(l, &copy);
}

bool tj_emit_finish(Lowerer *l, const Structured *s)
{
    const Finish *finish = s->finish;
    Structured last = over_output(l, s, tj_new_values(l, s->num_loops));
    Access *operands = TJ_NEW(&l->local, Access, finish->num_inputs + 2);
    if (!operands)
        return false;
    operands[0] = s->operands[s->num_inputs];
    memcpy(operands + 1, finish->operands, (finish->num_inputs + 1) * sizeof *operands);
    last.num_inputs = finish->num_inputs + 1;
    last.operands = operands;
    last.body = finish->body;
    return tj_emit_kernel(l, &last);
}

static bool is_large_sum(Lowerer *l, const Structured *s)
{
    return s->num_outputs == 1 && s->body.reads_outputs && l->module->platform.vector_bytes &&
           tj_count_iterations(l, s) >= MIN_ITERATIONS;
}

bool tj_emit_on_one_thread(Lowerer *l, const Structured *s)
{
    Sum sum;
    Blocking blocking;
    bool is_sum = is_large_sum(l, s) && tj_open_sum(l, s, &sum);
    if (is_sum && sum.is_distinct && !s->may_overlap && tj_choose_blocks(&sum, &blocking)) {
        tj_emit_in_blocks(&sum, &blocking);
        return !tj_failed(l->diag);
    }
    Structured rest = *s;
    if (is_sum)
        tj_emit_wide_part(&sum, &rest);
    Structured plain = rest;
    plain.start = NULL;
    plain.finish = NULL;
    return (!s->start || tj_emit_start(l, &rest)) && tj_emit_kernel(l, &plain) &&
           (!s->finish || tj_emit_finish(l, &rest));
}

void tj_emit_sum(const Sum *sum)
{
    Structured s = tj_sum_as_op(sum);
    if (!tj_failed(sum->l->diag))
        tj_emit_in_chunks(sum->l, &s, tj_emit_on_one_thread);
}

static void emit_product(Sum *sum, const Roles *roles)
{
    const Access *packed = &sum->operands[roles->packed];
    if (tj_emit_narrow_floats(sum, roles) || tj_emit_narrow_integers(sum, roles))
        return;
    if (tj_is_constant_input(sum, packed) && tj_can_pack(sum, roles) &&
        packed->element == tj_sums_of(sum)->element &&
        tj_count_points(sum, roles->rows) >= MIN_PACKED_ROWS)
        tj_emit_packed(sum, &(Packing){*roles, .conversion = tj_plain_conversion(packed->element)});
    else
        tj_emit_sum(sum);
}

static void emit_other_sum(Sum *sum)
{
    Scratch scratch = {0};
    tj_turn_inputs(sum, &scratch);
    tj_emit_sum(sum);
    tj_return_scratch(sum->l, &scratch);
}

/* A product on memrefs is tested for overlap first. */
static bool emit_if_apart(Lowerer *l, const Structured *s, Sum *sum, const Roles *roles)
{
    LoopNest nest;
    if (!tj_open_nest(l, s, &nest))
        return tj_emit_in_chunks(l, s, tj_emit_on_one_thread);
    Branches branches;
    if (tj_begin_then(l, &branches, tj_is_independent(&nest, true)))
        emit_product(sum, roles);
    if (tj_begin_else(l, &branches))
        tj_call_kernel(l, s, tj_write_in_order);
    tj_end_branches(l, &branches);
    return !tj_failed(l->diag);
}

bool tj_emit_structured(Lowerer *l, const Structured *s)
{
    Sum sum;
    Roles roles;
    if (tj_failed(l->diag))
        return false;
    if (!is_large_sum(l, s) || !tj_open_sum(l, s, &sum) || !sum.is_distinct)
        return tj_emit_in_chunks(l, s, tj_emit_on_one_thread);
    bool is_product = tj_find_roles(&sum, &roles);
    if (s->may_overlap)
        return is_product && tj_are_known(&sum, sum.depth | tj_loop_bit(roles.lane))
                   ? emit_if_apart(l, s, &sum, &roles)
                   : tj_emit_in_chunks(l, s, tj_emit_on_one_thread);
    if (is_product)
        emit_product(&sum, &roles);
    else
        emit_other_sum(&sum);
    return !tj_failed(l->diag);
}
