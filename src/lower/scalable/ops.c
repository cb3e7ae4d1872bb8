/* Sends each op on scalable values its way. Most are declined, and so become a template under
 * their own spelling. Those here only move values, or have numbers that must stay out of a key. */
#include "lower/floats/floats.h"
#include "lower/scalable/scalable.h"
#include "lower/vector/vector.h"

static bool by_row(Lowerer *l, Operation *op)
{
    return op->def->lower(l, op);
}

static bool lower_constant(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    TypeRef vector = type;
    while (vector->kind == TYPE_ARRAY)
        vector = vector->element;
    Attr attr = tj_require_attr(l, op, "value");
    if (!attr || vector->kind != TYPE_VECTOR || !tj_attr_is_splat(attr))
        return tj_op_error(l, "needs one value for all the elements of a scalable vector");
    uint8_t bytes[8] = {0};
    return tj_attr_bytes(l, attr, vector->element, 1, bytes) &&
           tj_result(l, op,
                     tj_scalable_splat(l, type, tj_typed_of_bytes(l, vector->element, bytes)));
}

static bool lower_broadcast(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    if (type->kind != TYPE_VECTOR || op->operands.at[0].type != type->element)
        return tj_decline(l);
    return tj_result(l, op, tj_scalable_splat(l, type, op->operands.at[0]));
}

/* The first half of LLVM's splat. The other lanes are poison, so they may have the element too. */
static bool lower_insert_element(Lowerer *l, Operation *op)
{
    const TypedValue *args = op->operands.at;
    if (args[0].type->kind != TYPE_VECTOR || args[1].type != args[0].type->element ||
        !tj_is_integer(args[2].type))
        return tj_decline(l);
    for (uint32_t i = 0; i < args[0].type->num_parts; i++)
        if (tj_ir_op(&l->ir, tj_parts(&args[0])[i])->code != OP_UNDEF)
            return tj_decline(l);
    return tj_result(l, op, tj_scalable_splat(l, args[0].type, args[1]));
}

static Value at_least_zero(Lowerer *l, Value number)
{
    Value zero = tj_i64(l, 0);
    return tj_ir_select(&l->ir, tj_index_compare(l, ICMP_SGT, number, zero), number, zero);
}

TypedValue tj_scalable_prefix_mask(Lowerer *l, TypeRef type, Value count)
{
    return TJ_APPLY(l, type,
                    "%k = llvm.mlir.constant(0) : i64 "
                    "%r:1 = llvm.intr.get.active.lane.mask %k, %a0 : i64, i64 to $R",
                    tj_typed(l->i64, at_least_zero(l, count)));
}

static bool lower_create_mask(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    if (type->element != l->i1 || op->operands.count != 1 || op->operands.at[0].type != l->index)
        return tj_decline(l);
    return tj_result(l, op, tj_scalable_prefix_mask(l, type, op->operands.at[0].one));
}

/* LLVM selects no aggregate of scalable vectors. */
static TypedValue select_members(Lowerer *l, TypedValue condition, TypedValue a, TypedValue b)
{
    if (!a.type->is_scalable)
        return tj_select(l, condition.one, a, b);
    if (a.type->kind == TYPE_VECTOR)
        return TJ_APPLY(l, a.type, "%r:1 = arith.select %a0, %a1, %a2 : $R", condition, a, b);
    uint64_t count = a.type->kind == TYPE_ARRAY ? a.type->count : a.type->num_members;
    for (uint64_t i = 0; i < count; i++)
        a = tj_insert(l, a, i,
                      select_members(l, condition, tj_extract(l, a, i), tj_extract(l, b, i)));
    return a;
}

static bool lower_select(Lowerer *l, Operation *op)
{
    const TypedValue *args = op->operands.at;
    if (args[0].type != l->i1 || args[1].type != args[2].type || args[1].type->kind == TYPE_VECTOR)
        return tj_decline(l);
    return tj_result(l, op, select_members(l, args[0], args[1], args[2]));
}

/* The two types must have the same elements in the same places. */
static bool lower_cast(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    TypeRef from = op->operands.count == 1 ? op->operands.at[0].type : l->none;
    if (from->kind == TYPE_VECTOR && type->kind == TYPE_VECTOR && from->count == type->count &&
        from->element->bits == type->element->bits)
        return by_row(l, op);
    return tj_needs_rewrite(l, op->start, "casts between types that are held differently");
}

static const struct {
    const char *names;
    bool (*lower)(Lowerer *l, Operation *op);
} ways[] = {
    {"func.call func.call_indirect llvm.call llvm.invoke scf.for scf.if scf.while "
     "scf.execute_region scf.index_switch affine.for affine.if llvm.extractvalue llvm.insertvalue "
     "llvm.mlir.undef llvm.mlir.poison llvm.mlir.zero ub.poison llvm.freeze llvm.load llvm.store "
     "vector.print vector.mask",
     by_row},
    {"arith.constant llvm.mlir.constant", lower_constant},
    {"vector.load vector.store vector.maskedload vector.maskedstore", tj_lower_scalable_access},
    {"vector.transfer_read vector.transfer_write", tj_lower_scalable_transfer},
    {"vector.broadcast", lower_broadcast},
    {"vector.create_mask", lower_create_mask},
    {"vector.reduction", tj_lower_scalable_reduction},
    {"llvm.insertelement", lower_insert_element},
    {"llvm.select", lower_select},
    {"llvm.intr.masked.gather llvm.intr.masked.scatter", tj_lower_scalable_gather},
    {"llvm.intr.vector.reduce.fadd llvm.intr.vector.reduce.fmul llvm.intr.vector.reduce.mul "
     "llvm.intr.vp.reduce.fadd llvm.intr.vp.reduce.fmul llvm.intr.vp.reduce.mul",
     tj_lower_llvm_scalable_reduction},
    {"builtin.unrealized_conversion_cast", lower_cast},
    {"math.ipowi math.fpowi llvm.intr.powi", tj_lower_lane_by_lane},
};

static bool has_only_native_types(const Operation *op)
{
    bool is_native = true;
    for (uint32_t i = 0; i < op->operands.count; i++)
        is_native &= op->operands.at[i].type->is_native;
    for (uint32_t i = 0; i < op->result_types.count; i++)
        is_native &= op->result_types.at[i]->is_native;
    return is_native;
}

bool tj_lower_scalable(Lowerer *l, Operation *op)
{
    const OpDef *def = op->def;
    if (!l->function_type)
        return tj_op_error(l, "cannot have a scalable vector outside a function");
    if (!has_only_native_types(op))
        return tj_has_scalable_feature(l, FEATURE_SME) || tj_require_scalable(l)
                   ? tj_needs_rewrite(l, op->start, tj_quoted_op_name(l, op))
                   : false;
    if (!tj_require_scalable(l))
        return false;
    if (def->traits & (TRAIT_ENDS_BLOCK | TRAIT_SUCCESSORS))
        return by_row(l, op);
    if (tj_family(def) == FAMILY_FLOAT && tj_calls_library(def->code))
        return tj_lower_lane_by_lane(l, op);
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        if (tj_word_index((Text){def->name, strlen(def->name)}, ways[i].names) >= 0)
            return ways[i].lower(l, op);
    return tj_decline(l);
}
