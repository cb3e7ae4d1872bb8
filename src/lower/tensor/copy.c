/* Copies and fills. */
#include "lower/kernel/kernel.h"

bool tj_copy_view(Lowerer *l, const View *to, const View *from)
{
    if (from->is_undefined)
        return true;
    if (!from->splat.type && tj_is_dense(l, to) && tj_is_dense(l, from)) {
        Value bytes =
            tj_index_mul(l, tj_num_elements(l, to), tj_i64(l, (int64_t)to->element->size_bytes));
        int64_t known;
        if (tj_is_const(l, bytes, &known) && known >= 0)
            tj_copy_bytes(l, to->address, from->address, (uint64_t)known);
        else
            tj_call_runtime(l, "memmove", TY_VOID, (Value[]){to->address, from->address, bytes}, 3);
        return !tj_failed(l->diag);
    }
    Access operands[] = {tj_access(from), tj_access(to)};
    return tj_run_structured(l, &(Structured){.num_loops = to->rank,
                                              .trips = to->sizes,
                                              .num_inputs = 1,
                                              .num_outputs = 1,
                                              .operands = operands,
                                              .body = tj_copying_body()});
}
