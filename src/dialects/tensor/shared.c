#include "dialects/tensor/tensor.h"

bool tj_parse_tensor_conversion(Parser *p, Operation *op, const char *keyword)
{
    return tj_parse_attr_dict(p, op) && tj_resolve(p, op, 0, tj_parse_colon_type(p)) &&
           tj_expect_word(p, keyword) && tj_add_result_type(p->l, op, tj_parse_type(p));
}

const Value *tj_sizes_with(Lowerer *l, TypeRef type, TypedValues dynamic)
{
    Memref memref;
    return tj_check_tensor(l, type) && tj_memref_set_sizes(l, &memref, type, dynamic)
               ? tj_arena_copy(&l->local, memref.sizes, type->rank * sizeof(Value))
               : NULL;
}

bool tj_wrong_result(Lowerer *l, const Operation *op)
{
    return tj_op_error(l, "does not give a result of type %s",
                       tj_type_text(l, tj_result_type(l, op)));
}

bool tj_check_same_element(Lowerer *l, TypeRef a, TypeRef b)
{
    return a->element == b->element || tj_op_error(l, "needs the same elements in %s and %s",
                                                   tj_type_text(l, a), tj_type_text(l, b));
}

bool tj_may_have_same_shape(TypeRef a, TypeRef b)
{
    if (!tj_is_ranked(a) || !tj_is_ranked(b))
        return true;
    bool fits = a->rank == b->rank;
    for (uint32_t i = 0; fits && i < a->rank; i++)
        fits = a->shape[i] == b->shape[i] || a->shape[i] == DYNAMIC || b->shape[i] == DYNAMIC;
    return fits;
}

bool tj_begin_index_nest(Lowerer *l, IndexNest *nest, uint32_t depth, const Value *sizes)
{
    *nest = (IndexNest){depth, TJ_NEW(&l->local, CountedLoop, depth), tj_new_values(l, depth),
                        TJ_NEW(&l->local, TypedValue, depth)};
    if (!nest->loops || !nest->typed)
        return false;
    for (uint32_t i = 0; i < depth; i++) {
        nest->loops[i] = tj_counting_loop(l, sizes[i]);
        if (!tj_begin_loop(l, &nest->loops[i], (TypedValues){0}))
            return false;
        nest->typed[i] = nest->loops[i].params[0];
        nest->indices[i] = nest->typed[i].one;
    }
    return true;
}

bool tj_end_index_nest(Lowerer *l, const IndexNest *nest)
{
    for (uint32_t i = nest->depth; i--;)
        if (!tj_end_loop(l, &nest->loops[i], &(TypedValues){0}))
            return false;
    return true;
}

bool tj_parse_flag(Parser *p, Operation *op, const char *name)
{
    return !tj_eat_word(p, name) || tj_add_attr(p->l, op, name, UNIT_ATTR);
}

Value *tj_zeros(Lowerer *l, uint32_t count)
{
    Value *values = tj_new_values(l, count);
    for (uint32_t i = 0; i < count; i++)
        values[i] = tj_i64(l, 0);
    return values;
}

bool tj_copy_into(Lowerer *l, const View *whole, const Value *offsets, const View *part)
{
    View to = tj_slice(l, whole, offsets, part->sizes, NULL);
    return tj_copy_view(l, &to, part);
}

Value tj_declared_size(Lowerer *l, TypeRef type, uint32_t dim, Value size, bool is_static)
{
    return type->shape[dim] == DYNAMIC ? size
                                       : tj_agree(l, tj_i64(l, type->shape[dim]), size, is_static);
}
