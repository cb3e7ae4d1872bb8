/* A structured op with a start or a finish, as up to three that have neither. */
#include "lower/kernel/blocks.h"
#include "lower/kernel/threads.h"

/* The loops that move the output. The others have one trip. */
static Structured over_output(Lowerer *l, const Structured *s, Value *trips)
{
    const Access *output = &s->operands[s->num_inputs];
    for (uint32_t i = 0; i < s->num_loops; i++) {
        int64_t stride;
        trips[i] =
            tj_is_const(l, output->strides[i], &stride) && !stride ? tj_i64(l, 1) : s->trips[i];
    }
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

static bool emit_stages(Lowerer *l, const Structured *s)
{
    if (tj_emit_in_blocks(l, s))
        return !tj_failed(l->diag);
    Structured plain = *s;
    plain.start = NULL;
    plain.finish = NULL;
    return (!s->start || tj_emit_start(l, s)) && tj_emit_kernel(l, &plain) &&
           (!s->finish || tj_emit_finish(l, s));
}

bool tj_emit_structured(Lowerer *l, const Structured *s)
{
    return tj_emit_in_chunks(l, s, emit_stages);
}
