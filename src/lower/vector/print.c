/* Prints a vector as nested lists, with a loop for each dimension. */
#include "lower/flow.h"
#include "lower/scalable/scalable.h"
#include "lower/vector/vector.h"

static void print_mark(Lowerer *l, const char *function)
{
    tj_call_runtime(l, function, TY_VOID, NULL, 0);
}

bool tj_print_vector(Lowerer *l, TypedValue value)
{
    TypeRef type = value.type;
    if (type->is_scalable)
        return tj_print_scalable(l, value);
    uint32_t depth = type->rank ? type->rank : 1;
    CountedLoop *loops = TJ_NEW(&l->local, CountedLoop, depth);
    if (!loops)
        return false;
    Value memory = tj_spill(l, value);
    Value row = tj_i64(l, 0);
    Value position = row;
    TypedValues none = {0};
    for (uint32_t i = 0; i < depth; i++) {
        print_mark(l, "printOpen");
        Value length = tj_i64(l, type->rank ? type->shape[i] : 1);
        loops[i] = tj_counting_loop(l, length);
        if (!tj_begin_loop(l, &loops[i], none))
            return false;
        position = loops[i].params[0].one;
        if (i + 1 < depth)
            row = tj_index_add(l, tj_index_mul(l, row, length), position);
        Guard later =
            tj_begin_guard(l, tj_index_compare(l, ICMP_NE, position, tj_i64(l, 0)), NULL, 0);
        print_mark(l, "printComma");
        tj_end_guard(l, later);
    }
    if (!tj_print_scalar(l,
                         tj_get_spilled(l, type, tj_spilled_row(l, type, memory, row), position)))
        return false;
    for (uint32_t i = depth; i--;) {
        if (!tj_end_loop(l, &loops[i], &none))
            return false;
        print_mark(l, "printClose");
    }
    return true;
}
