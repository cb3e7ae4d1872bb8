/* Writes a structured op as what it means: its own loops, in their order, on scalars. */
#include "lower/kernel/nest.h"

typedef struct Plain {
    Lowerer *l;
    const Structured *s;
    uint32_t num_operands;
    bool is_unrolled;
    /* The outputs are loaded before this loop and stored after it, as none from it on moves them.
     */
    uint32_t first_summed;
    TypedValue *args; /* of the body; the outputs' are the sums so far */
} Plain;

static bool moves(const Plain *p, uint32_t operand, uint32_t loop)
{
    const Access *access = &p->s->operands[operand];
    return !access->scalar.type && tj_known_or(p->l, access->strides[loop], 1) != 0;
}

static Address stepped(const Plain *p, uint32_t operand, uint32_t loop, Address from)
{
    const Access *access = &p->s->operands[operand];
    return tj_address_step(p->l, from, tj_i64(p->l, 1), access->strides[loop], access->element);
}

static void write_body(const Plain *p, const Address *addresses)
{
    Lowerer *l = p->l;
    const Structured *s = p->s;
    for (uint32_t i = 0; i < s->num_inputs; i++) {
        const Access *input = &s->operands[i];
        p->args[i] = input->scalar.type
                         ? input->scalar
                         : tj_load(l, input->element, addresses[i].base, addresses[i].offset, 0);
    }
    TypedValue *results = TJ_NEW(&l->local, TypedValue, s->num_outputs);
    if (results && !tj_failed(l->diag) && s->body.build(l, &s->body, p->args, results))
        memcpy(p->args + s->num_inputs, results, s->num_outputs * sizeof *results);
}

static void write_from(const Plain *p, uint32_t loop, const Address *addresses);

static void write_trips(const Plain *p, uint32_t loop, Address *addresses)
{
    int64_t trips = tj_known_or(p->l, p->s->trips[loop], 0);
    for (int64_t trip = 0; trip < trips; trip++) {
        p->args[p->num_operands + loop] = tj_typed(p->l->index, tj_i64(p->l, trip));
        write_from(p, loop + 1, addresses);
        for (uint32_t i = 0; trip + 1 < trips && i < p->num_operands; i++)
            if (moves(p, i, loop))
                addresses[i] = stepped(p, i, loop, addresses[i]);
    }
}

/* It carries any sums, and then the addresses that it moves. */
static void write_loop(const Plain *p, uint32_t loop, Address *addresses)
{
    Lowerer *l = p->l;
    TypedValue *sums = p->args + p->s->num_inputs;
    uint32_t num_sums = loop >= p->first_summed ? p->s->num_outputs : 0;
    TypedValue *list = TJ_NEW(&l->local, TypedValue, num_sums + p->num_operands);
    if (!list)
        return;
    TypedValues carried = {list, num_sums};
    memcpy(list, sums, num_sums * sizeof *sums);
    for (uint32_t i = 0; i < p->num_operands; i++)
        if (moves(p, i, loop))
            list[carried.count++] = tj_typed(l->i64, tj_address_value(l, addresses[i]));
    CountedLoop counted = tj_counting_loop(l, p->s->trips[loop]);
    if (tj_failed(l->diag) || !tj_begin_loop(l, &counted, carried))
        return;
    p->args[p->num_operands + loop] = counted.params[0];
    memcpy(sums, counted.params + 1, num_sums * sizeof *sums);
    for (uint32_t i = 0, k = num_sums; i < p->num_operands; i++)
        if (moves(p, i, loop))
            addresses[i] = (Address){counted.params[1 + k++].one, 0};
    write_from(p, loop + 1, addresses);
    memcpy(list, sums, num_sums * sizeof *sums);
    for (uint32_t i = 0, k = num_sums; i < p->num_operands; i++)
        if (moves(p, i, loop))
            list[k++].one = tj_address_value(l, stepped(p, i, loop, addresses[i]));
    if (!tj_failed(l->diag) && tj_end_loop(l, &counted, &carried))
        memcpy(sums, carried.at, num_sums * sizeof *sums);
}

static void write_from(const Plain *p, uint32_t loop, const Address *addresses)
{
    Lowerer *l = p->l;
    const Structured *s = p->s;
    for (uint32_t i = s->num_inputs; loop == p->first_summed && i < p->num_operands; i++) {
        TypeRef element = s->operands[i].element;
        p->args[i] = s->body.reads_outputs
                         ? tj_load(l, element, addresses[i].base, addresses[i].offset, 0)
                         : tj_undef(l, element);
    }
    if (loop == s->num_loops) {
        write_body(p, addresses);
    } else {
        Address *own = tj_arena_copy(&l->local, addresses, p->num_operands * sizeof *addresses);
        bool is_unrolled = p->is_unrolled || tj_known_or(l, s->trips[loop], 0) == 1;
        if (own)
            (is_unrolled ? write_trips : write_loop)(p, loop, own);
    }
    for (uint32_t i = s->num_inputs; loop == p->first_summed && i < p->num_operands; i++)
        if (!tj_failed(l->diag))
            tj_store(l, p->args[i], addresses[i].base, addresses[i].offset, 0);
}

static bool moves_an_output(const Plain *p, uint32_t loop)
{
    for (uint32_t i = p->s->num_inputs; i < p->num_operands; i++)
        if (moves(p, i, loop))
            return true;
    return false;
}

void tj_write_plain_loops(Lowerer *l, const Structured *structured, unsigned flags)
{
    Plain p = {.l = l,
               .s = structured,
               .num_operands = structured->num_inputs + structured->num_outputs,
               .is_unrolled = flags & PLAIN_UNROLLED,
               .first_summed = structured->num_loops};
    while (flags & PLAIN_KEEPS_SUMS && p.first_summed && !moves_an_output(&p, p.first_summed - 1))
        p.first_summed--;
    p.args = TJ_NEW_ZEROED(&l->local, TypedValue, p.num_operands + structured->num_loops);
    Address *addresses = TJ_NEW(&l->local, Address, p.num_operands);
    if (!p.args || !addresses)
        return;
    for (uint32_t i = 0; i < p.num_operands; i++)
        addresses[i] = (Address){structured->operands[i].address, 0};
    write_from(&p, 0, addresses);
}
