/* Ops that go through a scalable vector one lane at a time, because no instruction does them, or
 * none that is legal in streaming mode. */
#include "lower/flow.h"
#include "lower/scalable/scalable.h"
#include "lower/vector/vector.h"

#include <stdio.h>

static bool is_scalable_row(TypeRef type)
{
    return type->kind == TYPE_VECTOR && type->scalable;
}

static bool begin_lanes(Lowerer *l, CountedLoop *loop, TypeRef vector, TypedValues carried)
{
    *loop = tj_counting_loop(l, tj_times_vscale(l, vector->count));
    return tj_begin_loop(l, loop, carried);
}

static TypedValue get_lane(Lowerer *l, const CountedLoop *loop, TypedValue vector)
{
    return TJ_APPLY(l, vector.type->element, "%r:1 = vector.extract %a0[%a1] : $R from $0", vector,
                    loop->params[0]);
}

static TypedValue set_lane(Lowerer *l, const CountedLoop *loop, TypedValue vector,
                           TypedValue element)
{
    return TJ_APPLY(l, vector.type, "%r:1 = vector.insert %a0, %a1[%a2] : $0 into $R", element,
                    vector, loop->params[0]);
}

/* For a loop that carries one value: gives it the next, and returns the last. */
static TypedValue end_lanes(Lowerer *l, const CountedLoop *loop, TypedValue next)
{
    TypedValues carried = {&next, 1};
    return tj_end_loop(l, loop, &carried) ? carried.at[0] : next;
}

bool tj_print_scalable(Lowerer *l, TypedValue vector)
{
    CountedLoop loop;
    TypedValues none = {0};
    tj_call_runtime(l, "printOpen", TY_VOID, NULL, 0);
    if (!begin_lanes(l, &loop, vector.type, none))
        return false;
    Guard later =
        tj_begin_guard(l, tj_index_compare(l, ICMP_NE, loop.params[0].one, tj_i64(l, 0)), NULL, 0);
    tj_call_runtime(l, "printComma", TY_VOID, NULL, 0);
    tj_end_guard(l, later);
    if (!tj_print_scalar(l, get_lane(l, &loop, vector)) || !tj_end_loop(l, &loop, &none))
        return false;
    tj_call_runtime(l, "printClose", TY_VOID, NULL, 0);
    return true;
}

bool tj_lower_lane_by_lane(Lowerer *l, Operation *op)
{
    enum { MAX_OPERANDS = 2 };
    TypeRef type = op->operands.at[0].type;
    TypedValue vectors[MAX_OPERANDS];
    uint32_t count = op->operands.count;
    for (uint32_t i = 0; i < count; i++) {
        TypeRef operand = op->operands.at[i].type;
        if (i == MAX_OPERANDS || !is_scalable_row(type) ||
            (operand->kind == TYPE_VECTOR && (!operand->scalable || operand->count != type->count)))
            return tj_decline(l);
        vectors[i] = op->operands.at[i];
    }
    CountedLoop loop;
    if (!begin_lanes(l, &loop, type, (TypedValues){vectors, 1}))
        return false;
    TypedValue elements[MAX_OPERANDS];
    for (uint32_t i = 0; i < count; i++)
        elements[i] =
            is_scalable_row(vectors[i].type) ? get_lane(l, &loop, vectors[i]) : vectors[i];
    TypedValue element = tj_apply_row(l, op->def, type->element, (TypedValues){elements, count});
    return !tj_failed(l->diag) &&
           tj_result(l, op, end_lanes(l, &loop, set_lane(l, &loop, loop.params[1], element)));
}

/* In order. `mask` may be NULL, and `limit`, the number of lanes that count, may be 0. */
static TypedValue reduce_lanes(Lowerer *l, Combiner combiner, TypedValue start, TypedValue vector,
                               const TypedValue *mask, Value limit)
{
    CountedLoop loop;
    if (!begin_lanes(l, &loop, vector.type, (TypedValues){&start, 1}))
        return start;
    TypedValue so_far = loop.params[1];
    TypedValue next = tj_combine(l, combiner, so_far, get_lane(l, &loop, vector));
    if (mask)
        next = tj_select(l, get_lane(l, &loop, *mask).one, next, so_far);
    if (limit)
        next = tj_select(l, tj_index_compare(l, ICMP_ULT, loop.params[0].one, limit), next, so_far);
    return end_lanes(l, &loop, next);
}

/* SVE has no product, and its sum in order is illegal in streaming mode. */
static bool lacks_instruction(Lowerer *l, const Operation *op, Combiner combiner, TypeRef element)
{
    if (combiner != COMBINE_ADDF)
        return combiner == COMBINE_MULF || combiner == COMBINE_MULI;
    return element->format == FLOAT_BF16 ||
           (tj_may_be_streaming(l) && !(tj_fast_math(l, op) & FLOAT_REASSOCIATE));
}

/* A template for the op inside a vector.mask, together with that. */
static TypedValue reduce_masked(Lowerer *l, const Operation *op, TypedValue mask)
{
    static const char kinds[] =
        "add mul minui minsi minnumf maxui maxsi maxnumf and or xor minimumf maximumf";
    Attr attr = tj_find_attr(op, "kind");
    const char *kind = kinds;
    for (int index = attr ? tj_attr_enum(l, attr, kinds) : 0; index > 0; index--)
        kind = strchr(kind, ' ') + 1;
    char text[160];
    snprintf(
        text, sizeof text,
        "%%r:1 = vector.mask %%a0 { vector.reduction <%.*s>, %%a1%s%s : $1 into $R } : $0 -> $R",
        (int)strcspn(kind, " "), kind, op->operands.count > 1 ? ", %a2" : "",
        tj_fast_math(l, op) & FLOAT_REASSOCIATE ? " fastmath<reassoc>" : "");
    TypedValue args[] = {mask, op->operands.at[0], op->operands.at[op->operands.count - 1]};
    return tj_apply_text(l, args[1].type->element, (TypedValues){args, op->operands.count + 1},
                         text);
}

bool tj_lower_scalable_reduction(Lowerer *l, Operation *op)
{
    const TypedValue *args = op->operands.at;
    if (op->operands.count - 1 > 1 || !is_scalable_row(args[0].type))
        return tj_decline(l);
    TypeRef element = args[0].type->element;
    Masking *masking = tj_take_masking(l);
    Combiner combiner;
    if (!tj_combining_kind(l, op, element, &combiner) ||
        (op->operands.count > 1 && !tj_check_type(l, args[1].type, element)) ||
        (masking && !tj_check_type(l, masking->mask.type, tj_type_like(l, args[0].type, l->i1))))
        return false;
    if (!lacks_instruction(l, op, combiner, element))
        return masking ? tj_masked_result(l, op, masking, reduce_masked(l, op, masking->mask))
                       : tj_decline(l);
    TypedValue start = op->operands.count > 1     ? args[1]
                       : combiner == COMBINE_ADDF ? tj_zero(l, element)
                                                  : tj_combiner_identity(l, combiner, element);
    return tj_masked_result(
        l, op, masking,
        reduce_lanes(l, combiner, start, args[0], masking ? &masking->mask : NULL, 0));
}

/* The operands are the vector; or a start and the vector; or those, a mask and a length. */
bool tj_lower_llvm_scalable_reduction(Lowerer *l, Operation *op)
{
    const TypedValue *args = op->operands.at;
    uint32_t count = op->operands.count;
    Combiner combiner = op->def->code;
    TypedValue vector = args[count > 1];
    if (!is_scalable_row(vector.type) || !lacks_instruction(l, op, combiner, vector.type->element))
        return tj_decline(l);
    TypeRef element = vector.type->element;
    if (!tj_check_combiner(l, combiner, element) ||
        (count > 1 && !tj_check_type(l, args[0].type, element)) ||
        (count > 2 && !(tj_check_type(l, args[2].type, tj_type_like(l, vector.type, l->i1)) &&
                        tj_check_type(l, args[3].type, l->i32))))
        return false;
    TypedValue start = count > 1 ? args[0] : tj_combiner_identity(l, combiner, element);
    Value limit = count > 2 ? tj_int_cast(l, args[3], l->i64, false).one : 0;
    return tj_result(l, op,
                     reduce_lanes(l, combiner, start, vector, count > 2 ? &args[2] : NULL, limit));
}

/* A gather has `addresses, mask, [values]`, and a scatter `values, addresses, mask`. */
bool tj_lower_scalable_gather(Lowerer *l, Operation *op)
{
    bool is_store = strstr(op->def->name, "scatter") != NULL;
    const TypedValue *args = op->operands.at;
    TypeRef type = is_store ? args[0].type : tj_result_type(l, op);
    if (!tj_may_be_streaming(l) || op->operands.count < 2 || !is_scalable_row(type))
        return tj_decline(l);
    TypedValue addresses = args[is_store];
    TypedValue mask = args[is_store + 1];
    TypedValue values = is_store ? args[0] : op->operands.count > 2 ? args[2] : tj_zero(l, type);
    CountedLoop loop;
    if (!tj_check_type(l, addresses.type, tj_type_like(l, type, l->ptr)) ||
        !tj_check_type(l, mask.type, tj_type_like(l, type, l->i1)) ||
        !tj_check_type(l, values.type, type) ||
        !begin_lanes(l, &loop, type, (TypedValues){&values, 1}))
        return false;
    TypedValue element = get_lane(l, &loop, values);
    Guard active = tj_begin_guard(l, get_lane(l, &loop, mask).one, &element.one, 1);
    Value address = get_lane(l, &loop, addresses).one;
    if (is_store)
        tj_store(l, element, address, 0, 0);
    else
        element = tj_load(l, type->element, address, 0, 0);
    tj_end_guard(l, active);
    values = end_lanes(l, &loop, is_store ? values : set_lane(l, &loop, loop.params[1], element));
    return is_store || tj_result(l, op, values);
}
