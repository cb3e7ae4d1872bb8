/* Ops of other dialects that meet a tensor. An element-wise one becomes a kernel. */
#include "lower/kernel/kernel.h"
#include "lower/op.h"
#include "lower/stop.h"
#include "lower/tensor/state.h"

enum { MAX_OPERANDS = 3, MAX_RESULTS = 2, MAX_KEY_TEXT = 128, CALL_COST = 20 };

/* The op, without its operands. */
typedef struct Pattern {
    Operation op;
    uint32_t num_inputs, num_results;
    TypeRef elements[MAX_RESULTS];
} Pattern;

static bool build_body(Lowerer *l, const Body *body, const TypedValue *args, TypedValue *results)
{
    const Pattern *pattern = body->context;
    TypedValue operands[MAX_OPERANDS];
    TypeRef types[MAX_RESULTS];
    memcpy(operands, args, pattern->num_inputs * sizeof *args);
    for (uint32_t i = 0; i < pattern->num_results; i++)
        if (!(types[i] = tj_type_like(l, args->type, pattern->elements[i])))
            return false;
    Operation op = pattern->op, *outer = l->op;
    op.operands.at = operands;
    op.operands.count = op.operands.capacity = pattern->num_inputs;
    op.result_types.at = types;
    op.result_types.count = op.result_types.capacity = pattern->num_results;
    l->op = &op;
    bool is_built = tj_lower_op(l, &op) && tj_check_each_result(l, &op) && tj_verify_op(l, &op);
    if (!is_built)
        tj_op_error(l, "does not take such elements");
    l->op = outer;
    if (is_built)
        memcpy(results, op.results.at, pattern->num_results * sizeof *results);
    return is_built;
}

/* No attribute of these ops has a `%` or a `}`. What else comes along only keeps two ops apart. */
static bool add_attr_to_key(Lowerer *l, Chars *key, const NamedAttr *attr)
{
    const char *text = tj_attr_text(attr->value);
    size_t length = 0;
    while (length < MAX_KEY_TEXT && text[length] && text[length] != '%' && text[length] != '}')
        length++;
    bool is_whole = length && length < MAX_KEY_TEXT;
    return tj_append(&l->local, key, (Text){attr->name, attr->length}) &&
           tj_append(&l->local, key,
                     is_whole ? (Text){text, length}
                              : (Text){(const char *)&attr->value, sizeof(Attr)});
}

static bool is_division(const OpDef *def)
{
    IntOp code = def->code;
    return tj_family(def) == FAMILY_INT &&
           ((code >= INT_SDIV && code <= INT_UREM) ||
            (code >= INT_CEIL_SDIV && code <= INT_FLOOR_SDIV) || code == INT_POW);
}

static bool make_body(Lowerer *l, const Operation *op, Body *body)
{
    Pattern *pattern = TJ_NEW_ZEROED(&l->local, Pattern, 1);
    if (!pattern)
        return false;
    pattern->op = (Operation){.def = op->def, .start = op->start, .is_generic = op->is_generic};
    pattern->num_inputs = op->operands.count;
    pattern->num_results = op->result_types.count;
    for (uint32_t i = 0; i < pattern->num_results; i++)
        pattern->elements[i] = op->result_types.at[i]->element;
    Chars key = {0};
    tj_append_string(&l->local, &key, op->def->name);
    for (const NamedAttr *attr = op->attrs.at; attr < op->attrs.at + op->attrs.count; attr++)
        if (!add_attr_to_key(l, &key, attr) || !TJ_PUSH(&l->local, pattern->op.attrs, *attr))
            return false;
    bool is_cheap =
        tj_family(op->def) != FAMILY_FLOAT || (op->def->code <= FP_SQRT && op->def->code != FP_REM);
    *body = (Body){.build = build_body,
                   .context = pattern,
                   .key = {key.at, key.count},
                   .cost = is_cheap ? 1 : CALL_COST,
                   .is_scalar = is_division(op->def)};
    return !tj_failed(l->diag);
}

static bool check_shapes(Lowerer *l, const Operation *op)
{
    TypeRef first = tj_result_type(l, op);
    if (op->operands.count > MAX_OPERANDS || op->result_types.count > MAX_RESULTS ||
        !tj_is_tensor(first))
        return tj_op_error(l, "needs a tensor as its result");
    for (uint32_t i = 0; i < op->operands.count + op->result_types.count; i++) {
        TypeRef type = i < op->operands.count ? op->operands.at[i].type
                                              : op->result_types.at[i - op->operands.count];
        bool fits = type->kind == first->kind && type->rank == first->rank &&
                    type->element->kind != TYPE_VECTOR;
        for (uint32_t k = 0; fits && k < type->rank; k++)
            fits = type->shape[k] == first->shape[k] || type->shape[k] == DYNAMIC ||
                   first->shape[k] == DYNAMIC;
        if (!fits)
            return tj_op_error(l, "needs tensors of scalars with one shape, not %s and %s",
                               tj_type_text(l, type), tj_type_text(l, first));
    }
    return true;
}

static bool view_inputs(Lowerer *l, const Operation *op, Structured *s, Access *operands)
{
    Value *trips = NULL;
    for (uint32_t i = 0; i < op->operands.count; i++) {
        const TypedValue *tensor = &op->operands.at[i];
        View view;
        if (!(tensor->type->kind == TYPE_TENSOR ? tj_view : tj_flat_view)(l, tensor, &view))
            return false;
        operands[i] = tj_access(&view);
        s->trips = trips = trips ? trips : tj_new_values(l, view.rank);
        s->num_loops = view.rank;
        for (uint32_t k = 0; k < view.rank; k++)
            trips[k] = i ? tj_agree(l, trips[k], view.sizes[k], false) : view.sizes[k];
    }
    return true;
}

static bool lower_elementwise(Lowerer *l, Operation *op)
{
    Access operands[MAX_OPERANDS + MAX_RESULTS];
    View outputs[MAX_RESULTS];
    Structured s = {.num_inputs = op->operands.count,
                    .num_outputs = op->result_types.count,
                    .operands = operands};
    if (!check_shapes(l, op) || !make_body(l, op, &s.body) || !view_inputs(l, op, &s, operands))
        return false;
    for (uint32_t i = 0; i < s.num_outputs; i++) {
        if (!tj_new_buffer(l, op->result_types.at[i]->element, s.num_loops, s.trips, &outputs[i]))
            return false;
        operands[s.num_inputs + i] = tj_access(&outputs[i]);
    }
    if (!tj_run_structured(l, &s))
        return false;
    const TypedValue *like = op->operands.at;
    for (uint32_t i = 0; i < s.num_outputs; i++) {
        TypeRef type = op->result_types.at[i];
        tj_result(l, op,
                  type->kind == TYPE_TENSOR
                      ? tj_tensor_of(l, type, &outputs[i])
                      : tj_unranked_tensor(l, type, &outputs[i], tj_tensor_rank(l, like),
                                           tj_tensor_sizes(l, like)));
    }
    return !tj_failed(l->diag);
}

bool tj_lower_tensor_op(Lowerer *l, Operation *op)
{
    const OpDef *def = op->def;
    bool picks_whole = tj_family(def) == FAMILY_SELECT && op->operands.at->type == l->i1;
    if (tj_is_llvm_op(def))
        return tj_op_error(l, "cannot take or give a tensor");
    return def->traits & TRAIT_ELEMENTWISE && !picks_whole ? lower_elementwise(l, op)
                                                           : def->lower(l, op);
}
