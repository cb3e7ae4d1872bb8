/* Plain loops, for an op that is no kernel's: its body does more than compute, or a subscript is
 * not of a kind that strides describe. The passes may still vectorise them. */
#include "dialects/linalg/body.h"

/* The innermost trip. */
typedef struct Trip {
    CountedLoop *loops;
    TypedValue *args; /* as a BodyBuilder takes them */
    Address *addresses;
} Trip;

static bool linear_subscripts(Lowerer *l, const IndexingMap *map, const TypedValue *indices,
                              TypedValues *subscripts)
{
    TypedValue *values = TJ_NEW(&l->local, TypedValue, map->rank);
    for (uint32_t dim = 0; values && dim < map->rank; dim++) {
        const int64_t *form = tj_subscript_form(map, dim);
        Value sum = tj_i64(l, form[map->num_loops]);
        for (uint32_t loop = 0; loop < map->num_loops; loop++)
            sum = tj_index_add(l, sum, tj_ir_scaled(&l->ir, indices[loop].one, form[loop]));
        values[dim] = tj_typed(l->index, sum);
    }
    *subscripts = (TypedValues){values, map->rank};
    return values != NULL;
}

/* sizes.c could not check how far these reach. */
static bool other_subscripts(Lowerer *l, const LoopOperand *operand, TypedValue *indices,
                             TypedValues *subscripts)
{
    const IndexingMap *map = operand->map;
    Operation program = {.operands = {indices, map->num_loops, map->num_loops},
                         .numbers = {map->program.at, map->program.count, map->program.count}};
    if (!tj_affine_run(l, &program, subscripts))
        return false;
    for (uint32_t dim = 0; dim < map->rank; dim++) {
        Value index = subscripts->at[dim].one, size = operand->view.sizes[dim];
        if (map->loops[dim] == NO_LOOP)
            tj_stop_unless(l, tj_index_compare(l, ICMP_ULT, index, size), OUT_OF_BOUNDS, index,
                           size);
    }
    return true;
}

static bool find_element(Lowerer *l, const LoopOperand *operand, TypedValue *indices,
                         Address *address)
{
    const IndexingMap *map = operand->map;
    const Access *access = &operand->access;
    *address = (Address){access->address, 0};
    if (tj_is_strided(operand)) {
        for (uint32_t loop = 0; loop < map->num_loops; loop++)
            *address = tj_address_step(l, *address, indices[loop].one, access->strides[loop],
                                       access->element);
        return true;
    }
    TypedValues subscripts;
    if (!(map->forms ? linear_subscripts(l, map, indices, &subscripts)
                     : other_subscripts(l, operand, indices, &subscripts)))
        return false;
    if (operand->mapped)
        return tj_element_address(l, operand->mapped, subscripts, address);
    for (uint32_t dim = 0; dim < map->rank; dim++)
        *address = tj_address_step(l, *address, subscripts.at[dim].one, operand->view.strides[dim],
                                   access->element);
    return true;
}

static bool begin_trip(Lowerer *l, const Loops *loops, Trip *trip)
{
    uint32_t count = loops->num_inputs + loops->num_outputs;
    *trip = (Trip){TJ_NEW(&l->local, CountedLoop, loops->num_loops),
                   TJ_NEW(&l->local, TypedValue, count + loops->num_loops),
                   TJ_NEW(&l->local, Address, count)};
    if (tj_failed(l->diag))
        return false;
    TypedValue *indices = trip->args + count;
    for (uint32_t i = 0; i < loops->num_loops; i++) {
        trip->loops[i] = tj_counting_loop(l, loops->trips[i]);
        if (!tj_begin_loop(l, &trip->loops[i], (TypedValues){0}))
            return false;
        indices[i] = trip->loops[i].params[0];
    }
    for (uint32_t i = 0; i < count; i++) {
        const LoopOperand *operand = &loops->operands[i];
        Address *at = &trip->addresses[i];
        if (operand->access.scalar.type)
            trip->args[i] = operand->access.scalar;
        else if (!find_element(l, operand, indices, at))
            return false;
        else if (operand->is_read)
            trip->args[i] = tj_load(l, operand->access.element, at->base, at->offset, 0);
        else
            trip->args[i] = tj_undef(l, operand->access.element);
    }
    return true;
}

static bool end_trip(Lowerer *l, const Loops *loops, const Trip *trip, const TypedValue *results)
{
    const Address *outputs = trip->addresses + loops->num_inputs;
    for (uint32_t i = 0; i < loops->num_outputs; i++)
        tj_store(l, results[i], outputs[i].base, outputs[i].offset, 0);
    for (uint32_t i = loops->num_loops; i--;)
        if (!tj_end_loop(l, &trip->loops[i], &(TypedValues){0}))
            return false;
    return true;
}

bool tj_linalg_loop_over_body(Lowerer *l, const Loops *loops, const Body *body)
{
    Trip trip;
    TypedValue *results = TJ_NEW(&l->local, TypedValue, loops->num_outputs);
    return begin_trip(l, loops, &trip) && body->build(l, body, trip.args, results) &&
           end_trip(l, loops, &trip, results);
}

static void resolve(Lowerer *l, const TypedValue *placeholder, const TypedValue *value)
{
    for (uint32_t i = 0; placeholder->type && i < placeholder->type->num_parts; i++)
        if (!placeholder->type->parts[i].is_fixed)
            tj_ir_resolve(&l->ir, tj_parts(placeholder)[i], tj_parts(value)[i]);
}

bool tj_linalg_loop_over_blocks(Lowerer *l, const Loops *loops, const Reading *reading)
{
    Trip trip;
    uint32_t count = loops->num_inputs + loops->num_outputs;
    if (!begin_trip(l, loops, &trip))
        return false;
    for (uint32_t i = 0; i < count; i++)
        resolve(l, &reading->args[i], &trip.args[i]);
    for (uint32_t i = 0; i < loops->num_loops; i++)
        resolve(l, &reading->indices[i], &trip.args[count + i]);
    tj_ir_jump(&l->ir, tj_plain_edge(reading->first));
    tj_ir_begin_block(&l->ir, reading->after);
    return end_trip(l, loops, &trip, reading->yielded.at);
}
