/* Prints a vector as nested lists, with a loop for each dimension. */
#include "read/loops/flow.h"
#include "read/scalable/scalable.h"
#include "read/vector/vector.h"

static void print_mark(Reader *r, const char *function)
{
    tj_call_runtime(r, function, TY_VOID, NULL, 0);
}

bool tj_print_vector(Reader *r, Val value)
{
    TypeRef type = value.type;
    if (type->is_scalable)
        return tj_print_scalable(r, value);
    uint32_t depth = type->rank ? type->rank : 1;
    Loop *loops = TJ_NEW(&r->local, Loop, depth);
    if (!loops)
        return false;
    Value memory = tj_spill(r, value);
    Value row = tj_i64(r, 0);
    Value position = row;
    Vals none = {0};
    for (uint32_t i = 0; i < depth; i++) {
        print_mark(r, "printOpen");
        Value length = tj_i64(r, type->rank ? type->shape[i] : 1);
        loops[i] = tj_counting_loop(r, length);
        if (!tj_begin_loop(r, &loops[i], none))
            return false;
        position = loops[i].params[0].one;
        if (i + 1 < depth)
            row = tj_index_add(r, tj_index_mul(r, row, length), position);
        Guard later =
            tj_begin_guard(r, tj_index_compare(r, ICMP_NE, position, tj_i64(r, 0)), NULL, 0);
        print_mark(r, "printComma");
        tj_end_guard(r, later);
    }
    if (!tj_print_scalar(r,
                         tj_get_spilled(r, type, tj_spilled_row(r, type, memory, row), position)))
        return false;
    for (uint32_t i = depth; i--;) {
        if (!tj_end_loop(r, &loops[i], &none))
            return false;
        print_mark(r, "printClose");
    }
    return true;
}
