/* Applies a body to each element, with tosa's broadcasting: any size that is 1, even only at run
 * time, stretches to that of the other operands. */
#include "dialects/tosa/tosa.h"

View tj_scalar_view(Lowerer *l, TypedValue scalar)
{
    return tj_splat_view(l, scalar, 0, tj_new_values(l, 0));
}

static Value broadcast_size(Lowerer *l, Value a, Value b)
{
    IrBuilder *ir = &l->ir;
    if (a == b || tj_is_number(l, b, 1))
        return a;
    if (tj_is_number(l, a, 1))
        return b;
    Value stretches = tj_ir_binary(ir, OP_OR, tj_has_value(l, a, 1), tj_has_value(l, b, 1));
    tj_tosa_require(l, tj_ir_binary(ir, OP_OR, stretches, tj_index_compare(l, ICMP_EQ, a, b)),
                    "cannot broadcast the sizes %ld and %ld", a, b);
    int64_t known;
    return tj_is_const(l, b, &known) ? b : tj_ir_select(ir, tj_has_value(l, a, 1), b, a);
}

/* `sizes` are as the inputs gave them, so one that is the same value needs no test. With
 * `is_whole`, no input stretches along the last dimension but by a constant size. */
static Access broadcast_access(Lowerer *l, const View *input, uint32_t rank, const Value *sizes,
                               bool is_whole)
{
    Value *strides = tj_new_values(l, rank);
    uint32_t lacking = rank - input->rank;
    for (uint32_t k = 0; k < rank; k++) {
        strides[k] = tj_i64(l, 0);
        Value size = k < lacking ? 0 : input->sizes[k - lacking];
        if (!size || tj_is_number(l, size, 1))
            continue;
        Value own = input->strides[k - lacking];
        bool is_sure = size == sizes[k] || (is_whole && k == rank - 1);
        strides[k] =
            is_sure ? own : tj_ir_select(&l->ir, tj_has_value(l, size, 1), strides[k], own);
    }
    Access access = tj_access(input);
    access.strides = strides;
    return access;
}

typedef struct Mapping {
    Body body;
    const View *out, *inputs;
    uint32_t count;
    const Value *sizes;
} Mapping;

static bool run(Lowerer *l, const Mapping *m, bool is_whole)
{
    Access operands[MAX_MAPPED + 1];
    for (uint32_t i = 0; i < m->count; i++)
        operands[i] = broadcast_access(l, &m->inputs[i], m->out->rank, m->sizes, is_whole);
    operands[m->count] = tj_access(m->out);
    return !tj_failed(l->diag) && tj_run_structured(l, &(Structured){.num_loops = m->out->rank,
                                                                     .trips = m->out->sizes,
                                                                     .num_inputs = m->count,
                                                                     .num_outputs = 1,
                                                                     .operands = operands,
                                                                     .body = m->body});
}

/* Vectors need a last stride that is known, so the usual case gets code of its own. */
static bool run_either_way(Lowerer *l, const Mapping *m)
{
    Value stretches = 0;
    for (const View *input = m->inputs; input < m->inputs + m->count; input++) {
        Value size = input->rank && !input->splat.type ? input->sizes[input->rank - 1] : 0;
        int64_t known;
        if (!size || size == m->sizes[m->out->rank - 1] || tj_is_const(l, size, &known))
            continue;
        Value is_one = tj_has_value(l, size, 1);
        stretches = stretches ? tj_ir_binary(&l->ir, OP_OR, stretches, is_one) : is_one;
    }
    if (!stretches)
        return run(l, m, true);
    BlockId arms[] = {tj_ir_new_block(&l->ir), tj_ir_new_block(&l->ir)};
    BlockId join = tj_ir_new_block(&l->ir);
    tj_ir_branch(&l->ir, stretches, tj_plain_edge(arms[0]), tj_plain_edge(arms[1]));
    for (unsigned i = 0; i < 2; i++) {
        tj_ir_begin_block(&l->ir, arms[i]);
        if (!run(l, m, i))
            return false;
        tj_ir_jump(&l->ir, tj_plain_edge(join));
    }
    tj_ir_begin_block(&l->ir, join);
    return true;
}

bool tj_map_into(Lowerer *l, Body body, const View *out, const View *inputs, uint32_t count)
{
    return run_either_way(l, &(Mapping){body, out, inputs, count, out->sizes});
}

bool tj_tosa_map(Lowerer *l, Operation *op, Body body, const View *inputs, uint32_t count)
{
    View out = {0};
    for (uint32_t i = 0; i < count; i++)
        out.rank = inputs[i].rank > out.rank ? inputs[i].rank : out.rank;
    Value *sizes = tj_new_values(l, out.rank);
    for (uint32_t k = 0; k < out.rank; k++) {
        sizes[k] = tj_i64(l, 1);
        for (const View *input = inputs; input < inputs + count; input++)
            if (k + input->rank >= out.rank)
                sizes[k] = broadcast_size(l, sizes[k], input->sizes[k + input->rank - out.rank]);
    }
    out.sizes = sizes;
    const Step *step = body.context;
    return step &&
           tj_tosa_new_result(l, op, step->element, out.rank, tj_copy_of_sizes(l, &out), &out) &&
           run_either_way(l, &(Mapping){body, &out, inputs, count, sizes}) &&
           tj_tosa_give(l, op, &out);
}

bool tj_tosa_give_sums(Lowerer *l, Operation *op, const View *sums)
{
    Number result;
    if (!tj_tosa_result_number(l, op, &result))
        return false;
    if (result.type == sums->element || result.type->kind != sums->element->kind)
        return tj_tosa_give(l, op, sums);
    Step step = {.compute = tj_compute_conversion, .element = result.type};
    return tj_tosa_map(l, op, tj_step_body(l, step, 2), sums, 1);
}

bool tj_fill_view(Lowerer *l, const View *view, TypedValue element)
{
    View splat = tj_splat_view(l, element, view->rank, view->sizes);
    return !tj_failed(l->diag) && tj_copy_view(l, view, &splat);
}

View tj_inner_view(Lowerer *l, const View *view, uint32_t first, const Value *indices)
{
    Value *offsets = tj_new_values(l, view->rank);
    int64_t dims[MAX_RANK];
    for (uint32_t k = 0; k < view->rank; k++) {
        offsets[k] = k < first ? indices[k] : tj_i64(l, 0);
        dims[k] = k;
    }
    View moved = tj_slice(l, view, offsets, view->sizes, NULL);
    return tj_rearranged(l, &moved, view->rank - first, dims + first, NULL);
}

bool tj_begin_grid(Lowerer *l, Grid *grid, uint32_t rank, const Value *sizes)
{
    grid->rank = rank;
    for (uint32_t k = 0; k < rank; k++) {
        grid->loops[k] = tj_counting_loop(l, sizes[k]);
        if (!tj_begin_loop(l, &grid->loops[k], (TypedValues){0}))
            return false;
        grid->at[k] = grid->loops[k].params[0].one;
    }
    return true;
}

bool tj_end_grid(Lowerer *l, const Grid *grid)
{
    for (uint32_t k = grid->rank; k--;)
        if (!tj_end_loop(l, &grid->loops[k], &(TypedValues){0}))
            return false;
    return true;
}
