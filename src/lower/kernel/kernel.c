/* A structured op as plain loops. */
#include "lower/kernel/kernel.h"

#include "lower/flow.h"

static bool build_copy(Lowerer *l, const Body *body, const TypedValue *args, TypedValue *results)
{
    (void)l, (void)body;
    results[0] = args[0];
    return true;
}

Body tj_copying_body(void)
{
    return (Body){.build = build_copy, .key = {"", 0}};
}

bool tj_run_structured(Lowerer *l, const Structured *s)
{
    uint32_t count = s->num_inputs + s->num_outputs;
    CountedLoop *loops = TJ_NEW(&l->local, CountedLoop, s->num_loops);
    Address *at = TJ_NEW(&l->local, Address, count);
    TypedValue *args = TJ_NEW(&l->local, TypedValue, count + s->num_loops + s->num_outputs);
    TypedValues none = {0};
    if (!loops || !at || !args)
        return false;
    for (uint32_t i = 0; i < count; i++)
        at[i] = (Address){s->operands[i].address, 0};
    for (uint32_t k = 0; k < s->num_loops; k++) {
        loops[k] = tj_counting_loop(l, s->trips[k]);
        if (!tj_begin_loop(l, &loops[k], none))
            return false;
        args[count + k] = loops[k].params[0];
        for (uint32_t i = 0; i < count; i++)
            if (!s->operands[i].scalar.type)
                at[i] = tj_address_step(l, at[i], args[count + k].one, s->operands[i].strides[k],
                                        s->operands[i].element);
    }
    for (uint32_t i = 0; i < count; i++)
        args[i] = s->operands[i].scalar.type
                      ? s->operands[i].scalar
                      : tj_load(l, s->operands[i].element, at[i].base, at[i].offset, 0);
    TypedValue *results = args + count + s->num_loops;
    if (!s->body.build(l, &s->body, args, results))
        return false;
    for (uint32_t i = s->num_inputs; i < count; i++)
        tj_store(l, *results++, at[i].base, at[i].offset, 0);
    for (uint32_t k = s->num_loops; k--;)
        if (!tj_end_loop(l, &loops[k], &none))
            return false;
    return true;
}

bool tj_define_kernels(Lowerer *l)
{
    return !tj_failed(l->diag);
}
