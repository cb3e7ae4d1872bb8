/* The ub dialect: poison, and code that is never reached. */
#include "dialects/dialect.h"
#include "lower/tensor/tensor.h"

static bool parse_poison(Parser *p, Operation *op)
{
    return tj_parse_attr_dict(p, op) && (*p->at != '<' || tj_skip_brackets(p)) &&
           tj_parse_result_only(p, op);
}

/* A tensor may still be passed on and copied, so it has elements; a size that is not known is 0. */
static bool lower_poison(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    if (!tj_is_tensor(type))
        return tj_lower_undef(l, op);
    Value sizes[MAX_RANK];
    for (uint32_t i = 0; i < type->rank; i++)
        sizes[i] = tj_i64(l, type->shape[i] == DYNAMIC ? 0 : type->shape[i]);
    View view = tj_undefined_view(l, type->element, type->rank, sizes);
    return tj_result(l, op, tj_tensor_of(l, type, &view));
}

static bool parse_unreachable(Parser *p, Operation *op)
{
    return tj_parse_attr_dict(p, op);
}

static bool lower_unreachable(Lowerer *l, Operation *op)
{
    (void)op;
    tj_ir_trap(&l->ir);
    return true;
}

const OpDef tj_ub_ops[] = {
    {"ub.poison", parse_poison, lower_poison, 0, 0, 0},
    {"ub.unreachable", parse_unreachable, lower_unreachable, 0, TRAIT_ENDS_BLOCK, 0},
    {0},
};
