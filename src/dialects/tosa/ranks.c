/* Operands of unranked types. Mostly their rank is known from where they were made, or follows from
 * the op or its result. Otherwise the op is *open*: its operands get sizes of 1 up to OPEN_RANK,
 * which its result loses again. These come first, as broadcasting has them, unless it has an axis.
 */
#include "dialects/tosa/tosa.h"
#include "lower/tensor/state.h"

enum { OPEN_RANK = 8 }; /* the specification's levels allow 6 */

int tj_known_rank(Lowerer *l, const TypedValue *tensor)
{
    if (tensor->type->kind != TYPE_UNRANKED_TENSOR)
        return (int)tensor->type->rank;
    const View *known = tj_known_view(l, tensor);
    return known ? (int)known->rank : ANY_RANK;
}

TypeRef tj_dynamic_tensor(Lowerer *l, TypeRef element, uint32_t rank)
{
    int64_t shape[MAX_RANK];
    for (uint32_t k = 0; k < rank && k < MAX_RANK; k++)
        shape[k] = DYNAMIC;
    return tj_type_tensor(l, element, rank, shape);
}

bool tj_with_rank(Lowerer *l, TypedValue *tensor, uint32_t rank)
{
    TypeRef type = tj_dynamic_tensor(l, tensor->type->element, rank);
    if (type)
        *tensor = tj_ranked_tensor(l, tensor, type);
    return !tj_failed(l->diag);
}

static bool drops_axis(const Operation *op)
{
    return tj_is_op_among(op->def, "tosa.argmax");
}

int tj_implied_rank(const Lowerer *l, const Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    return type->kind == TYPE_TENSOR ? (int)type->rank + drops_axis(op) : ANY_RANK;
}

/* How many of the first operands decide the result's rank. */
static uint32_t count_deciding(const Operation *op)
{
    if (tj_is_op_among(op->def, "tosa.negate tosa.rescale tosa.table"))
        return 1;
    uint32_t most = tj_is_op_among(op->def, "tosa.mul") ? 2 : 3;
    return op->operands.count < most ? op->operands.count : most;
}

bool tj_is_open(Lowerer *l, const Operation *op)
{
    static const char ranked[] =
        "tosa.reshape tosa.slice tosa.tile tosa.pad tosa.transpose tosa.conv "
        "tosa.depthwise tosa.fully tosa.matmul tosa.max_pool tosa.avg_pool tosa.gather "
        "tosa.scatter "
        "tosa.resize tosa.fft tosa.rfft tosa.variable";
    if (tj_result_type(l, op)->kind == TYPE_TENSOR)
        return false;
    for (uint32_t i = 0; i < count_deciding(op); i++)
        if (tj_known_rank(l, &op->operands.at[i]) == ANY_RANK)
            return !tj_is_op_among(op->def, ranked);
    return false;
}

Value tj_open_rank(Lowerer *l, const Operation *op)
{
    TypedValue rank = tj_typed(l->i64, tj_i64(l, 0));
    for (uint32_t i = 0; i < count_deciding(op); i++)
        if (tj_is_tensor(op->operands.at[i].type))
            rank = tj_int_binary(l, INT_SMAX, rank,
                                 tj_typed(l->i64, tj_tensor_rank(l, &op->operands.at[i])));
    return rank.one;
}

/* How many sizes of 1 come before those of a tensor of this rank. */
static Value count_leading(Lowerer *l, const Operation *op, Value rank)
{
    return tj_find_attr(op, "axis") ? tj_i64(l, 0) : tj_index_sub(l, tj_i64(l, OPEN_RANK), rank);
}

bool tj_open_view(Lowerer *l, const Operation *op, const TypedValue *tensor, View *view)
{
    Value rank = tj_tensor_rank(l, tensor), leading = count_leading(l, op, rank);
    tj_stop_unless(l, tj_index_compare(l, ICMP_ULE, rank, tj_i64(l, OPEN_RANK)),
                   "has an unranked tensor of rank %ld, and takes at most %ld", rank,
                   tj_i64(l, OPEN_RANK));
    if (!tj_flat_view(l, tensor, view))
        return false;
    Value own = tj_tensor_sizes(l, tensor), *sizes = tj_new_values(l, OPEN_RANK);
    for (int64_t k = 0; k < OPEN_RANK; k++) {
        Value dim = tj_index_sub(l, tj_i64(l, k), leading);
        sizes[k] = tj_i64(l, 1);
        Guard has_it = tj_begin_guard(l, tj_index_compare(l, ICMP_ULT, dim, rank), &sizes[k], 1);
        sizes[k] = tj_ir_load(&l->ir, TY_I64,
                              tj_index_add(l, own, tj_index_mul(l, dim, tj_i64(l, 8))), 0, 0);
        tj_end_guard(l, has_it);
    }
    *view = tj_reshaped(l, view, OPEN_RANK, sizes);
    return true;
}

TypedValue tj_open_result(Lowerer *l, const Operation *op, TypeRef type, const View *view)
{
    View dense = *view;
    if (!tj_is_dense(l, view) &&
        !(tj_new_buffer(l, view->element, view->rank, view->sizes, &dense) &&
          tj_copy_view(l, &dense, view)))
        return tj_undef(l, type);
    Value rank = tj_open_rank(l, op);
    Value skipped = tj_index_mul(l, count_leading(l, op, rank), tj_i64(l, 8));
    Value sizes = tj_index_add(l, tj_words(l, view->sizes, view->rank), skipped);
    return tj_unranked_tensor(l, type, &dense, tj_offset_address(l, rank, -drops_axis(op)), sizes);
}
