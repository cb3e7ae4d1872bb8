/* Values that cross a call in another type than their own. */
#ifndef TJ_LOWER_COERCE_H
#define TJ_LOWER_COERCE_H

#include "mlir/lowerer.h"

enum { PASS_COERCED = PASS_BARE | PASS_IN_PIECES | PASS_IN_MEMORY };

static inline bool tj_passing_has(const Passing *passing, TypeRef function, unsigned flags)
{
    for (uint32_t i = 0; passing && i < function->num_members; i++)
        if (passing[i].flags & flags)
            return true;
    return false;
}

/* The function type in which its values are passed; mostly itself. NULL after an error. */
TypeRef tj_coerced_function(Lowerer *l, TypeRef function, const Passing *passing);

/* Converts values to the members of `function` from `first` on, in either direction. The result is
 * in Lowerer.local; NULL after an error. */
TypedValue *tj_coerce_all(Lowerer *l, TypedValues values, TypeRef function, uint32_t first);

/* Changes the `passing` of a function's structs to how C passes them. */
bool tj_pass_structs_as_c(Lowerer *l, TypeRef function, Passing *passing);

#endif
