/* Hooks that nothing implements yet: each refuses. */
#include "read/core.h"

#define WEAK __attribute__((weak))

WEAK void tj_split_vector(Reader *r, SourceType *type)
{
    (void)r, (void)type;
}

WEAK Val tj_load_vector(Reader *r, TypeRef type, Value address, int64_t offset, unsigned effects)
{
    (void)address, (void)offset, (void)effects;
    tj_unsupported(r, "cannot load vectors");
    return tj_undef(r, type);
}

WEAK void tj_store_vector(Reader *r, Val value, Value address, int64_t offset, unsigned effects)
{
    (void)value, (void)address, (void)offset, (void)effects;
    tj_unsupported(r, "cannot store vectors");
}

WEAK Val tj_vector_constant(Reader *r, Attr attr, TypeRef type)
{
    (void)attr;
    tj_unsupported(r, "cannot make vectors");
    return tj_undef(r, type);
}

WEAK bool tj_print_vector(Reader *r, Val value)
{
    (void)value;
    return tj_decline(r);
}

WEAK bool tj_lower_elementwise(Reader *r, Operation *op)
{
    (void)op;
    return tj_decline(r);
}
