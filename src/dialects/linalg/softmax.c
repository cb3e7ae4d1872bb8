/* linalg.softmax, as the four ops into which MLIR decomposes it. Each is a script of its own. */
#include "dialects/linalg/body.h"

typedef struct Softmax {
    View input, output;
    View totals; /* one for each row, broadcast along it */
} Softmax;

/* `first(in, total)`, and then `second` of that if there is one. With `folds` it gives the total.
 */
static bool run(Lowerer *l, const Softmax *s, const View *in, bool folds, const char *first,
                const char *second)
{
    TypeRef type = in->element;
    uint16_t flags = l->options->is_fast_math ? FLOAT_REASSOCIATE : 0;
    uint16_t last = second ? 3 : 2;
    Script *script = TJ_NEW(&l->local, Script, 1);
    Step *steps = TJ_NEW(&l->local, Step, last + 2);
    if (!script || !steps)
        return false;
    steps[0] = (Step){.kind = STEP_INPUT, .type = type};
    steps[1] = (Step){.kind = folds ? STEP_OUTPUT : STEP_INPUT, .type = type, .number = !folds};
    steps[2] = (Step){tj_row_named(first), type, .operands = {0, 1}, 2, STEP_APPLY, flags};
    if (second)
        steps[3] = (Step){tj_row_named(second), type, .operands = {2}, 1, STEP_APPLY, flags};
    steps[last + 1] = (Step){NULL, type, .operands = {last}, 1, STEP_YIELD, 0};
    *script = (Script){{steps, last + 2, last + 2}, folds ? 1 : 2, 1};
    Access operands[] = {tj_access(in), tj_access(&s->totals), tj_access(&s->output)};
    return tj_run_structured(l, &(Structured){.num_loops = in->rank,
                                              .trips = s->output.sizes,
                                              .num_inputs = script->num_inputs,
                                              .num_outputs = 1,
                                              .operands = operands,
                                              .body = tj_script_body(script),
                                              .may_overlap = !folds && !s->output.buffer});
}

static bool reset(Lowerer *l, const View *totals, Combiner combiner)
{
    TypedValue identity = tj_combiner_identity(l, combiner, totals->element);
    View splat = tj_splat_view(l, identity, totals->rank, totals->sizes);
    return tj_copy_view(l, totals, &splat);
}

static bool compute(Lowerer *l, Softmax *s, uint32_t along)
{
    uint32_t rank = s->output.rank;
    Value *sizes = tj_new_values(l, rank);
    int64_t dims[MAX_RANK];
    for (uint32_t dim = 0; dim < rank; dim++) {
        sizes[dim] = dim == along ? tj_i64(l, 1) : s->output.sizes[dim];
        dims[dim] = dim == along ? -1 : (int64_t)dim;
    }
    View totals;
    if (!tj_new_buffer(l, s->output.element, rank, sizes, &totals))
        return false;
    s->totals = tj_rearranged(l, &totals, rank, dims, s->output.sizes);
    return reset(l, &totals, COMBINE_MAXNUMF) &&
           run(l, s, &s->input, true, "arith.maxnumf", NULL) &&
           run(l, s, &s->input, false, "arith.subf", "math.exp") &&
           reset(l, &totals, COMBINE_ADDF) && run(l, s, &s->output, true, "arith.addf", NULL) &&
           run(l, s, &s->output, false, "arith.divf", NULL);
}

static bool check_softmax(Lowerer *l, const Operation *op, int64_t *along)
{
    TypeRef in = op->operands.at[0].type, out = op->operands.at[1].type;
    if (!tj_is_ranked(in) || !tj_is_ranked(out) || in->rank != out->rank ||
        in->element != out->element || in->element->kind != TYPE_FLOAT)
        return tj_op_error(l, "needs an input and an output of one rank and one float type");
    if (in->is_mapped || out->is_mapped)
        return tj_refuse(l, "needs memrefs whose layouts are strided");
    if (op->result_types.count != (out->kind == TYPE_TENSOR))
        return tj_op_error(l, "has a result exactly if its output is a tensor");
    return tj_attr_int(l, tj_require_attr(l, op, "dimension"), along) &&
           ((uint64_t)*along < in->rank ||
            tj_op_error(l, "needs a dimension below %u, not %lld", in->rank, (long long)*along));
}

static bool lower_softmax(Lowerer *l, Operation *op)
{
    const TypedValue *in = &op->operands.at[0], *out = &op->operands.at[1];
    int64_t along;
    Softmax s;
    if (!check_softmax(l, op, &along) || !tj_view(l, in, &s.input))
        return false;
    if (s.input.is_undefined)
        s.input = tj_splat_view(l, tj_zero(l, s.input.element), s.input.rank, s.input.sizes);
    const Value *sizes = tj_sizes_of(l, out);
    for (uint32_t dim = 0; sizes && dim < s.input.rank; dim++)
        tj_agree(l, s.input.sizes[dim], sizes[dim],
                 in->type->shape[dim] != DYNAMIC && out->type->shape[dim] != DYNAMIC);
    return tj_writable(l, out, false, &s.output) && compute(l, &s, (uint32_t)along) &&
           (out->type->kind != TYPE_TENSOR ||
            tj_result(l, op, tj_tensor_of(l, out->type, &s.output)));
}

static bool parse_softmax(Parser *p, Operation *op)
{
    return tj_parse_attr_dict(p, op) && tj_linalg_parse_parameter(p, op, "dimension") &&
           tj_linalg_parse_operands(p, op);
}

const OpDef tj_linalg_softmax_ops[] = {
    {"linalg.softmax", parse_softmax, lower_softmax, 2, TRAIT_BUFFERS, 0},
    {0},
};
