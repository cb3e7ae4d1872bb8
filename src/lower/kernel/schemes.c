/* Writes a structured op by the best scheme, beside the plain loops for when that cannot be used.
 */
#include "lower/kernel/tiles.h"

enum {
    GUESSED_TRIPS = 1000,
    TINY_OPS = 24,              /* about what a call of a kernel and the kernel's loop would take */
    TINY_VECTOR_BYTES = 32,     /* of an op that is one or two vectors */
    MIN_ITERATIONS = 4,         /* for vectors */
    MIN_TESTED_ITERATIONS = 32, /* for vectors that need a test for overlap, and plain loops too */
    OPTIMIZED_ITERATIONS = 4096, /* from here on, plain loops are worth all the passes */
};

double tj_count_iterations(const Lowerer *l, const Structured *structured)
{
    double count = 1;
    for (uint32_t loop = 0; loop < structured->num_loops; loop++)
        count *= (double)tj_known_or(l, structured->trips[loop], GUESSED_TRIPS);
    return count;
}

static void write_planned(LoopNest nest, const Plan *plan)
{
    (plan->folds ? tj_write_fold : tj_write_strips)(&nest, plan);
}

/* An I1. */
static Value has_few_rows(const LoopNest *nest, const Plan *plan)
{
    Lowerer *l = nest->l;
    Value rows = tj_i64(l, 1);
    FOR_EACH_LOOP (loop, plan->inner) {
        if (tj_known_or(l, nest->trips[loop], 0) > plan->rows / 2)
            return tj_ir_const(&l->ir, TY_I1, 0);
        rows = tj_index_mul(l, rows, nest->trips[loop]);
    }
    return tj_index_compare(l, ICMP_SLE, rows, tj_i64(l, plan->rows / 2));
}

static Value is_long_enough(const LoopNest *nest, const Plan *plan)
{
    Lowerer *l = nest->l;
    return tj_index_compare(l, ICMP_SGE, nest->trips[plan->lane_loop],
                            tj_i64(l, plan->folds ? plan->lanes : 0));
}

/* With very few rows or columns, copying a product's inputs costs more than it saves. */
static void write_tiled(const LoopNest *nest, const Plan *plan)
{
    Lowerer *l = nest->l;
    Plan other;
    if (!plan->packs || plan->wrapped_loop != NO_LOOP || !tj_plan(nest, false, &other)) {
        write_planned(*nest, plan);
        return;
    }
    Value is_few = has_few_rows(nest, plan);
    Value columns = nest->trips[plan->lane_loop];
    if (!tj_known_or(l, columns, 0))
        is_few = tj_ir_binary(&l->ir, OP_OR, is_few,
                              tj_index_compare(l, ICMP_SLT, columns, tj_i64(l, plan->lanes)));
    Branches branches;
    if (tj_begin_then(l, &branches,
                      other.folds ? tj_both(l, is_few, is_long_enough(nest, &other)) : is_few))
        write_planned(*nest, &other);
    if (tj_begin_else(l, &branches))
        write_planned(*nest, plan);
    tj_end_branches(l, &branches);
}

static unsigned plain_flags(const Structured *structured)
{
    return structured->may_overlap ? 0 : PLAIN_KEEPS_SUMS;
}

/* Without vectors, independence still lets a sum stay in its register. */
static bool sums_innermost(const Lowerer *l, const Structured *s)
{
    return s->may_overlap && !s->body.is_scalar && s->num_loops &&
           tj_known_or(l, s->operands[s->num_inputs].strides[s->num_loops - 1], 1) == 0;
}

/* Returns whether it may take vectors. */
static bool write_nest(const LoopNest *nest, const Structured *structured)
{
    Lowerer *l = nest->l;
    Plan plan;
    bool has_plan = tj_plan(nest, true, &plan);
    Value holds = tj_ir_const(&l->ir, TY_I1, 0);
    if (has_plan || sums_innermost(l, structured))
        holds = tj_is_independent(nest, structured->may_overlap);
    if (has_plan && plan.folds)
        holds = tj_both(l, holds, is_long_enough(nest, &plan));
    Branches branches;
    if (tj_begin_then(l, &branches, holds)) {
        if (has_plan)
            write_tiled(nest, &plan);
        else
            tj_write_plain_loops(l, structured, PLAIN_KEEPS_SUMS);
    }
    if (tj_begin_else(l, &branches))
        tj_write_plain_loops(l, structured, plain_flags(structured));
    tj_end_branches(l, &branches);
    return has_plan;
}

static Value has_trips(Lowerer *l, const Structured *structured)
{
    Value holds = tj_true(l);
    for (uint32_t loop = 0; loop < structured->num_loops; loop++)
        holds =
            tj_both(l, holds, tj_index_compare(l, ICMP_SGT, structured->trips[loop], tj_i64(l, 0)));
    return holds;
}

static void write_from_start(LoopNest *nest, const Plan *plan, const Structured *structured)
{
    if (structured->start)
        nest->start = structured->start->scalar;
    tj_write_strips(nest, plan);
}

static bool write_without_prefetch(Lowerer *l, Structured s)
{
    s.operands = (Access[]){s.operands[0], s.operands[1], s.operands[s.num_inputs]};
    s.num_inputs = 2;
    return tj_write_structured(l, &s);
}

bool tj_write_in_order(Lowerer *l, const Structured *structured)
{
    Branches branches;
    if (tj_begin_then(l, &branches, has_trips(l, structured)))
        tj_write_plain_loops(l, structured, plain_flags(structured));
    tj_begin_else(l, &branches);
    tj_end_branches(l, &branches);
    return true;
}

/* Its depth is known, so with no trips it has no sums to start. */
bool tj_write_product_block(Lowerer *l, const Structured *structured)
{
    LoopNest nest;
    Plan plan;
    if (!tj_open_nest(l, structured, &nest) || !tj_plan_product_block(&nest, &plan))
        return write_without_prefetch(l, *structured);
    Branches branches;
    if (tj_begin_then(l, &branches, has_trips(l, structured)))
        write_from_start(&nest, &plan, structured);
    tj_begin_else(l, &branches);
    tj_end_branches(l, &branches);
    return true;
}

/* Only if each tile surely runs, and takes the whole depth. */
static bool write_if_tiles_start(Lowerer *l, const Structured *structured)
{
    LoopNest nest;
    Plan plan;
    if (!tj_known_or(l, has_trips(l, structured), false) || !tj_open_nest(l, structured, &nest) ||
        !tj_plan(&nest, true, &plan) || plan.folds || plan.deep)
        return false;
    write_from_start(&nest, &plan, structured);
    return true;
}

bool tj_write_structured(Lowerer *l, const Structured *structured)
{
    if (structured->start && write_if_tiles_start(l, structured))
        return true;
    if (structured->start)
        tj_emit_start(l, structured);
    double iterations = tj_count_iterations(l, structured);
    bool is_tiled = false;
    LoopNest nest;
    Branches branches;
    if (tj_begin_then(l, &branches, has_trips(l, structured))) {
        if (iterations >= (structured->may_overlap ? MIN_TESTED_ITERATIONS : MIN_ITERATIONS) &&
            tj_open_nest(l, structured, &nest))
            is_tiled = write_nest(&nest, structured);
        else
            tj_write_plain_loops(l, structured, plain_flags(structured));
    }
    tj_begin_else(l, &branches);
    tj_end_branches(l, &branches);
    return is_tiled || (iterations < OPTIMIZED_ITERATIONS && !structured->body.is_scalar);
}

static bool is_one_strip(const Lowerer *l, const Structured *s, double iterations)
{
    if (s->num_loops != 1 || s->may_overlap || s->body.is_scalar || iterations < MIN_ITERATIONS)
        return false;
    for (uint32_t i = 0; i < s->num_inputs + s->num_outputs; i++) {
        const Access *access = &s->operands[i];
        int64_t stride = access->scalar.type ? 0 : tj_known_or(l, access->strides[0], DYNAMIC);
        if (!tj_has_vectors_of(access->element) ||
            (stride != 1 && (stride || i >= s->num_inputs)) ||
            iterations * (double)access->element->size_bytes > TINY_VECTOR_BYTES)
            return false;
    }
    return true;
}

bool tj_write_if_tiny(Lowerer *l, const Structured *structured)
{
    double iterations = tj_count_iterations(l, structured);
    double ops = 1.0 + structured->body.cost + structured->num_inputs + structured->num_outputs;
    if (2 * ops <= TINY_OPS && is_one_strip(l, structured, iterations))
        tj_write_structured(l, structured);
    else if (iterations == 1 || iterations * ops <= TINY_OPS)
        tj_write_plain_loops(l, structured, plain_flags(structured) | PLAIN_UNROLLED);
    else
        return false;
    return true;
}
