/* The rules of the `llvm` dialect's ops in a function that their lowerings do not need. */
#include "dialects/llvm/llvm.h"

#define ALLOWS(ordering) (1U << (ordering))

enum {
    FOR_FAILURE = ALLOWS(MONOTONIC) | ALLOWS(ACQUIRE) | ALLOWS(SEQ_CST),
    FOR_LOAD = FOR_FAILURE | ALLOWS(UNORDERED),
    FOR_STORE = ALLOWS(UNORDERED) | ALLOWS(MONOTONIC) | ALLOWS(RELEASE) | ALLOWS(SEQ_CST),
    FOR_UPDATE = FOR_FAILURE | ALLOWS(RELEASE) | ALLOWS(ACQ_REL),
};

static bool verify_ordering(Lowerer *l, const Operation *op, const char *name, unsigned allowed)
{
    int ordering = tj_llvm_ordering(l, tj_require_attr(l, op, name));
    return ordering >= 0 &&
           (allowed & ALLOWS(ordering) || tj_op_error(l, "cannot have this '%s'", name));
}

bool tj_verify_access(Lowerer *l, const Operation *op, TypeRef type)
{
    if ((op->attrs.count == 1 && tj_find_attr(op, "alignment")) ||
        !tj_needs_verifying(l, op->start))
        return true;
    if (tj_find_attr(op, "dereferenceable") && type->kind != TYPE_POINTER)
        return tj_op_error(l, "can give only a pointer as 'dereferenceable'");
    if (!tj_llvm_is_atomic(l, op))
        return !tj_find_attr(op, "syncscope") || tj_op_error(l, "has a scope but is not atomic");
    return verify_ordering(l, op, "ordering", op->operands.count == 1 ? FOR_LOAD : FOR_STORE) &&
           (l->is_lenient || tj_require_attr(l, op, "alignment"));
}

static bool verify_update(Lowerer *l, const Operation *op)
{
    TypeRef type = op->results.at->type;
    Attr update = tj_find_attr(op, "bin_op");
    if (type->kind == TYPE_INTEGER && type->bits > 64 &&
        !tj_text_is(tj_attr_keyword(update), "xchg") &&
        (tj_attr_kind(update) != ATTR_NUMBER || tj_attr_is_true(l, update)))
        return tj_op_error(l, "takes integers of up to 64 bits");
    return verify_ordering(l, op, "ordering", FOR_UPDATE);
}

static bool verify_exchange(Lowerer *l, const Operation *op)
{
    if (op->operands.at[1].type->kind == TYPE_FLOAT)
        return tj_op_error(l, "needs an integer or a pointer, not a float");
    return verify_ordering(l, op, "success_ordering", FOR_UPDATE) &&
           verify_ordering(l, op, "failure_ordering", FOR_FAILURE);
}

static bool verify_integer(Lowerer *l, const Operation *op)
{
    return tj_llvm_check_operands(l, op, "i");
}

/* MLIR 15 had a size before the pointer. */
static bool verify_last_is_pointer(Lowerer *l, const Operation *op)
{
    return tj_require_operands(l, op, 1) &&
           tj_llvm_check_pointer(l, op->operands.at[op->operands.count - 1]);
}

static bool verify_condition(Lowerer *l, const Operation *op)
{
    return tj_require_operands(l, op, 1) &&
           tj_check_types(l, (TypedValues){op->operands.at, 1}, &l->i1, 1, "conditions");
}

static bool verify_list_constant(Lowerer *l, Attr list, TypeRef type)
{
    TypeRef innermost = type;
    while (innermost->kind == TYPE_ARRAY)
        innermost = innermost->element;
    if (innermost->kind != TYPE_STRUCT)
        return tj_op_error(l, "needs 'dense<...>', not a list, to give %s", tj_type_text(l, type));
    AttrWalk walk = tj_attr_walk(l, list);
    for (uint32_t i = 0; i < type->num_members && tj_attr_next(l, &walk); i++)
        if (tj_attr_type(l, walk.value) != type->members[i].type)
            return tj_op_error(l, "needs %s as member %u of its value",
                               tj_type_text(l, type->members[i].type), i);
    return true;
}

bool tj_verify_llvm_constant(Lowerer *l, Attr value, TypeRef type)
{
    if (!tj_needs_verifying(l, value))
        return true;
    if (tj_attr_kind(value) == ATTR_LIST)
        return tj_verify_attr(l, value) && verify_list_constant(l, value, type);
    uint64_t count = 1;
    for (; type->kind == TYPE_ARRAY || type->kind == TYPE_VECTOR; type = type->element)
        count *= type->count;
    return tj_attr_kind(value) == ATTR_DENSE ? tj_verify_element_count(l, value, count)
                                             : tj_verify_attr(l, value);
}

static bool verify_predicated(Lowerer *l, const Operation *op)
{
    const TypedValue *in = op->operands.at;
    if (in[op->operands.count - 1].type != l->i32)
        return tj_op_error(l, "needs an i32 as its length");
    bool takes_scalar = strstr(op->def->name, "reduce") || strstr(op->def->name, "load");
    return takes_scalar || in->type->kind == TYPE_VECTOR || tj_op_error(l, "needs vectors");
}

static bool verify_aligned(Lowerer *l, const Operation *op)
{
    return tj_require_attr(l, op, "alignment");
}

const OpRule tj_llvm_rules[] = {
    {"llvm.intr.vp.", verify_predicated},
    {"llvm.intr.masked.expandload", NULL},
    {"llvm.intr.masked.compressstore", NULL},
    {"llvm.intr.masked.", verify_aligned},

    {"llvm.atomicrmw", verify_update},
    {"llvm.cmpxchg", verify_exchange},
    {"llvm.intr.expect", verify_integer},
    {"llvm.intr.assume", verify_condition},
    {"llvm.intr.lifetime.", verify_last_is_pointer},
    {"llvm.intr.invariant.", verify_last_is_pointer},
    {"llvm.intr.vaend", verify_last_is_pointer},
    {"llvm.intr.dbg.declare", verify_last_is_pointer},
    {"llvm.intr.launder.", verify_last_is_pointer},
    {"llvm.intr.strip.", verify_last_is_pointer},
    {"llvm.intr.threadlocal.", verify_last_is_pointer},
    {0},
};
