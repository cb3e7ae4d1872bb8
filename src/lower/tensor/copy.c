/* Copies and fills. */
#include "lower/kernel/kernel.h"

Structured tj_copy_of(const View *to, const View *from, Access operands[2])
{
    operands[0] = tj_access(from);
    operands[1] = tj_access(to);
    return (Structured){.num_loops = to->rank,
                        .trips = to->sizes,
                        .num_inputs = 1,
                        .num_outputs = 1,
                        .operands = operands,
                        .body = tj_copying_body()};
}

bool tj_copy_view(Lowerer *l, const View *to, const View *from)
{
    Access operands[2];
    Structured copy = tj_copy_of(to, from, operands);
    return from->is_undefined || tj_run_structured(l, &copy);
}
