/* Sends each op on scalable values its way. Most are declined, and so become a template under
 * their own spelling. Those here only move values, or have numbers that must stay out of a key. */
#include "read/core.h"
#include "read/scalable/scalable.h"
#include "read/vector/vector.h"

static bool by_row(Reader *r, Operation *op)
{
    return op->def->lower(r, op);
}

static bool lower_constant(Reader *r, Operation *op)
{
    TypeRef type = tj_result_type(r, op);
    TypeRef vector = type;
    while (vector->kind == TYPE_ARRAY)
        vector = vector->element;
    Attr attr = tj_require_attr(r, op, "value");
    if (!attr || vector->kind != TYPE_VECTOR || !tj_attr_is_splat(attr))
        return tj_op_error(r, "needs one value for all the elements of a scalable vector");
    uint8_t bytes[8] = {0};
    return tj_attr_bytes(r, attr, vector->element, 1, bytes) &&
           tj_result(r, op, tj_scalable_splat(r, type, tj_val_of_bytes(r, vector->element, bytes)));
}

static bool lower_broadcast(Reader *r, Operation *op)
{
    TypeRef type = tj_result_type(r, op);
    if (type->kind != TYPE_VECTOR || op->operands.at[0].type != type->element)
        return tj_decline(r);
    return tj_result(r, op, tj_scalable_splat(r, type, op->operands.at[0]));
}

/* The first half of LLVM's splat. The other lanes are poison, so they may have the element too. */
static bool lower_insert_element(Reader *r, Operation *op)
{
    const Val *args = op->operands.at;
    if (args[0].type->kind != TYPE_VECTOR || args[1].type != args[0].type->element ||
        !tj_is_integer(args[2].type))
        return tj_decline(r);
    for (uint32_t i = 0; i < args[0].type->num_parts; i++)
        if (tj_build_op(&r->builder, tj_parts(&args[0])[i])->code != OP_UNDEF)
            return tj_decline(r);
    return tj_result(r, op, tj_scalable_splat(r, args[0].type, args[1]));
}

static Value at_least_zero(Reader *r, Value number)
{
    Value zero = tj_i64(r, 0);
    return tj_build_select(&r->builder, tj_index_compare(r, ICMP_SGT, number, zero), number, zero);
}

Val tj_scalable_prefix_mask(Reader *r, TypeRef type, Value count)
{
    return TJ_APPLY(r, type,
                    "%k = llvm.mlir.constant(0) : i64 "
                    "%r:1 = llvm.intr.get.active.lane.mask %k, %a0 : i64, i64 to $R",
                    tj_val(r->i64, at_least_zero(r, count)));
}

static bool lower_create_mask(Reader *r, Operation *op)
{
    TypeRef type = tj_result_type(r, op);
    if (type->element != r->i1 || op->operands.count != 1 || op->operands.at[0].type != r->index)
        return tj_decline(r);
    return tj_result(r, op, tj_scalable_prefix_mask(r, type, op->operands.at[0].one));
}

/* LLVM selects no aggregate of scalable vectors. */
static Val select_members(Reader *r, Val condition, Val a, Val b)
{
    if (!a.type->is_scalable)
        return tj_select(r, condition.one, a, b);
    if (a.type->kind == TYPE_VECTOR)
        return TJ_APPLY(r, a.type, "%r:1 = arith.select %a0, %a1, %a2 : $R", condition, a, b);
    uint64_t count = a.type->kind == TYPE_ARRAY ? a.type->count : a.type->num_members;
    for (uint64_t i = 0; i < count; i++)
        a = tj_insert(r, a, i,
                      select_members(r, condition, tj_extract(r, a, i), tj_extract(r, b, i)));
    return a;
}

static bool lower_select(Reader *r, Operation *op)
{
    const Val *args = op->operands.at;
    if (args[0].type != r->i1 || args[1].type != args[2].type || args[1].type->kind == TYPE_VECTOR)
        return tj_decline(r);
    return tj_result(r, op, select_members(r, args[0], args[1], args[2]));
}

/* The two types must have the same elements in the same places. */
static bool lower_cast(Reader *r, Operation *op)
{
    TypeRef type = tj_result_type(r, op);
    TypeRef from = op->operands.count == 1 ? op->operands.at[0].type : r->none;
    if (from->kind == TYPE_VECTOR && type->kind == TYPE_VECTOR && from->count == type->count &&
        from->element->bits == type->element->bits)
        return by_row(r, op);
    return tj_needs_rewrite(r, op->start, "casts between types that are held differently");
}

static const struct {
    const char *names;
    Lowering lower;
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

/* The C library has these for scalars only. */
static bool calls_library(const OpDef *def)
{
    return def->lower == tj_lower_float && (def->code == FP_REM || def->code == FP_CBRT ||
                                            def->code == FP_POW || def->code >= FP_EXP);
}

static bool has_only_native_types(const Operation *op)
{
    bool is_native = true;
    for (uint32_t i = 0; i < op->operands.count; i++)
        is_native &= op->operands.at[i].type->is_native;
    for (uint32_t i = 0; i < op->result_types.count; i++)
        is_native &= op->result_types.at[i]->is_native;
    return is_native;
}

bool tj_lower_scalable(Reader *r, Operation *op)
{
    const OpDef *def = op->def;
    if (!r->function_type)
        return tj_op_error(r, "cannot have a scalable vector outside a function");
    if (!has_only_native_types(op))
        return tj_store_features(r->module->store) & FEATURE_SME || tj_require_scalable(r)
                   ? tj_needs_rewrite(r, op->start, tj_quoted_op_name(r, op))
                   : false;
    if (!tj_require_scalable(r))
        return false;
    if (def->traits & (OP_ENDS_BLOCK | OP_HAS_SUCCESSORS))
        return by_row(r, op);
    if (calls_library(def))
        return tj_lower_lane_by_lane(r, op);
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        if (tj_word_index((Text){def->name, strlen(def->name)}, ways[i].names) >= 0)
            return ways[i].lower(r, op);
    return tj_decline(r);
}
