/* The rules of the `llvm` dialect's ops in a function that their lowerings do not need. */
#include "read/llvm/llvm.h"
#include "read/loops/index.h"
#include "read/verify/verify.h"

#define ALLOWS(ordering) (1U << (ordering))

enum {
    FOR_FAILURE = ALLOWS(MONOTONIC) | ALLOWS(ACQUIRE) | ALLOWS(SEQ_CST),
    FOR_LOAD = FOR_FAILURE | ALLOWS(UNORDERED),
    FOR_STORE = ALLOWS(UNORDERED) | ALLOWS(MONOTONIC) | ALLOWS(RELEASE) | ALLOWS(SEQ_CST),
    FOR_UPDATE = FOR_FAILURE | ALLOWS(RELEASE) | ALLOWS(ACQ_REL),
};

static bool verify_ordering(Reader *r, const Operation *op, const char *name, unsigned allowed)
{
    int ordering = tj_llvm_ordering(r, tj_require_attr(r, op, name));
    return ordering >= 0 &&
           (allowed & ALLOWS(ordering) || tj_op_error(r, "cannot have this '%s'", name));
}

bool tj_verify_access(Reader *r, const Operation *op, TypeRef type)
{
    if (!tj_needs_verifying(r, op->start))
        return true;
    if (tj_find_attr(op, "dereferenceable") && type->kind != TYPE_POINTER)
        return tj_op_error(r, "can give only a pointer as 'dereferenceable'");
    if (!tj_llvm_is_atomic(r, op))
        return !tj_find_attr(op, "syncscope") || tj_op_error(r, "has a scope but is not atomic");
    return verify_ordering(r, op, "ordering", op->operands.count == 1 ? FOR_LOAD : FOR_STORE) &&
           tj_require_attr(r, op, "alignment");
}

static bool verify_update(Reader *r, const Operation *op)
{
    TypeRef type = op->results.at->type;
    Attr update = tj_find_attr(op, "bin_op");
    if (type->kind == TYPE_INTEGER && type->bits > 64 && *update != '0' &&
        !tj_is_word(update, "xchg"))
        return tj_op_error(r, "takes integers of up to 64 bits");
    return verify_ordering(r, op, "ordering", FOR_UPDATE);
}

static bool verify_exchange(Reader *r, const Operation *op)
{
    if (op->operands.at[1].type->kind == TYPE_FLOAT)
        return tj_op_error(r, "needs an integer or a pointer, not a float");
    return verify_ordering(r, op, "success_ordering", FOR_UPDATE) &&
           verify_ordering(r, op, "failure_ordering", FOR_FAILURE);
}

static bool verify_integer(Reader *r, const Operation *op)
{
    return tj_llvm_check_operands(r, op, "i");
}

/* MLIR 15 had a size before the pointer. */
static bool verify_last_is_pointer(Reader *r, const Operation *op)
{
    return tj_require_operands(r, op, 1) &&
           tj_llvm_check_pointer(r, op->operands.at[op->operands.count - 1]);
}

static bool verify_condition(Reader *r, const Operation *op)
{
    return tj_require_operands(r, op, 1) &&
           tj_check_types(r, (Vals){op->operands.at, 1}, &r->i1, 1, "conditions");
}

static bool verify_list_constant(Reader *r, Attr list, TypeRef type)
{
    TypeRef innermost = type;
    while (innermost->kind == TYPE_ARRAY)
        innermost = innermost->element;
    if (innermost->kind != TYPE_STRUCT)
        return tj_op_error(r, "needs 'dense<...>', not a list, to give %s", tj_type_text(r, type));
    AttrWalk walk = tj_attr_walk(r, list);
    for (uint32_t i = 0; i < type->num_members && tj_attr_next(r, &walk); i++)
        if (tj_attr_type(r, walk.value) != type->members[i].type)
            return tj_op_error(r, "needs %s as member %u of its value",
                               tj_type_text(r, type->members[i].type), i);
    return true;
}

bool tj_verify_llvm_constant(Reader *r, Attr value, TypeRef type)
{
    if (!tj_needs_verifying(r, value))
        return true;
    if (*value == '[')
        return tj_verify_attr(r, value) && verify_list_constant(r, value, type);
    uint64_t count = 1;
    for (; type->kind == TYPE_ARRAY || type->kind == TYPE_VECTOR; type = type->element)
        count *= type->count;
    return tj_is_word(value, "dense") ? tj_verify_element_count(r, value, count)
                                      : tj_verify_attr(r, value);
}

const OpRule tj_llvm_rules[] = {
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
