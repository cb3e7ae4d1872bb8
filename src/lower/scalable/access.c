/* The vector dialect's loads, stores and transfers of one scalable row of adjacent elements. Any
 * other is declined, and MLIR then lowers the module. */
#include "lower/affine.h"
#include "lower/bounds.h"
#include "lower/scalable/scalable.h"
#include "lower/vector/vector.h"

typedef struct ScalableRow {
    const TypedValue *memref;
    TypedValues indices;
    TypedValue values; /* to store; for a load, those of the inactive lanes */
    TypedValue mask;   /* has no type if every lane is active */
    bool is_store;
} ScalableRow;

static bool is_plain(const Lowerer *l, TypeRef memref, TypeRef vector)
{
    return memref->kind == TYPE_MEMREF && vector->kind == TYPE_VECTOR && vector->scalable &&
           memref->rank && memref->element == vector->element &&
           memref->strides[memref->rank - 1] == 1 && vector->element != l->i1 &&
           vector->element->signedness == SIGNLESS &&
           vector->element->bits == 8 * vector->element->size_bytes;
}

static bool is_zero(const Lowerer *l, TypedValue vector)
{
    int64_t bits = 0;
    for (uint32_t i = 0; i < vector.type->num_parts; i++)
        if (!tj_is_const(l, tj_parts(&vector)[i], &bits) || bits)
            return false;
    return true;
}

static TypedValue move_masked(Lowerer *l, const ScalableRow *row, TypedValue address)
{
    TypedValue values = row->values;
    if (values.type->element == l->index)
        values.type = tj_type_like(l, values.type, l->i64);
    if (!values.type)
        return row->values;
    if (row->is_store)
        TJ_APPLY(l, NULL,
                 "llvm.intr.masked.store %a0, %a1, %a2 {alignment = 1 : i32} : $0, $2 into $1",
                 values, address, row->mask);
    else if (is_zero(l, values)) /* which the instruction gives by itself */
        values = TJ_APPLY(l, values.type,
                          "%k = llvm.mlir.zero : $R %r:1 = llvm.intr.masked.load %a0, %a1, %k "
                          "{alignment = 1 : i32} : ($0, $1, $R) -> $R",
                          address, row->mask);
    else
        values = TJ_APPLY(l, values.type,
                          "%r:1 = llvm.intr.masked.load %a0, %a1, %a2 {alignment = 1 : i32} : "
                          "($0, $1, $2) -> $R",
                          address, row->mask, values);
    values.type = row->values.type;
    return values;
}

/* A load replaces the row's values. */
static bool move_row(Lowerer *l, ScalableRow *row)
{
    Address start;
    if (!tj_element_address(l, row->memref, row->indices, &start) ||
        (row->mask.type &&
         !tj_check_type(l, row->mask.type, tj_type_like(l, row->values.type, l->i1))))
        return false;
    Footprint footprint = {row->memref, row->indices, row->values.type, 1,
                           .mask = row->mask.type ? &row->mask : NULL};
    if (tj_checks_bounds(l) && !tj_check_footprint(l, &footprint))
        return false;
    Value address = tj_address_value(l, start);
    if (row->mask.type)
        row->values = move_masked(l, row, tj_typed(l->ptr, address));
    else if (row->is_store)
        tj_store_scalable(l, row->values, address, 0);
    else
        row->values = tj_load_scalable(l, row->values.type, address, 0);
    return !tj_failed(l->diag);
}

/* The operands are `memref, indices`, after the values of a plain store, or before a mask and
 * values. */
bool tj_lower_scalable_access(Lowerer *l, Operation *op)
{
    bool is_masked = strstr(op->def->name, "masked") != NULL;
    ScalableRow row = {.is_store = strstr(op->def->name, "store") != NULL};
    uint32_t before = row.is_store && !is_masked;
    uint32_t after = is_masked ? 2 : 0;
    if (!tj_require_operands(l, op, before + 1 + after))
        return false;
    const TypedValue *args = op->operands.at;
    const TypedValue *end = args + op->operands.count;
    row.memref = args + before;
    row.indices = (TypedValues){row.memref + 1, op->operands.count - before - 1 - after};
    row.values = is_masked ? end[-1]
                 : before  ? args[0]
                           : (TypedValue){.type = tj_result_type(l, op)};
    row.mask = is_masked ? end[-2] : (TypedValue){0};
    if (!is_plain(l, row.memref->type, row.values.type))
        return tj_decline(l);
    return move_row(l, &row) && (row.is_store || tj_result(l, op, row.values));
}

static bool is_along_last_dimension(Lowerer *l, const Operation *op, TypeRef memref)
{
    Attr map = tj_find_attr(op, "permutation_map");
    Ints dims;
    return !map || (tj_attr_permutation(l, map, memref->rank, &dims) && dims.count == 1 &&
                    dims.at[0] == memref->rank - 1);
}

/* Leaves out the lanes that lie past the memref's end. */
static bool keep_in_bounds(Lowerer *l, ScalableRow *row)
{
    uint32_t last = row->memref->type->rank - 1;
    TypeRef type = tj_type_like(l, row->values.type, l->i1);
    if (!type || (row->mask.type && !tj_check_type(l, row->mask.type, type)))
        return false;
    Value room = tj_index_sub(l, tj_memref_size(l, row->memref, last), row->indices.at[last].one);
    TypedValue inside = tj_scalable_prefix_mask(l, type, room);
    row->mask = row->mask.type
                    ? TJ_APPLY(l, type, "%r:1 = arith.andi %a0, %a1 : $R", inside, row->mask)
                    : inside;
    return true;
}

/* The operands' groups are as in transfer.c. */
bool tj_lower_scalable_transfer(Lowerer *l, Operation *op)
{
    bool is_write = op->def->code;
    if (op->segments.count != 4 || tj_segment(op, 0).count != 1 ||
        tj_segment(op, is_write ? 1 : 2).count != 1)
        return tj_decline(l);
    ScalableRow row = {.memref = &op->operands.at[is_write],
                       .indices = tj_segment(op, is_write + 1),
                       .values = is_write ? op->operands.at[0]
                                          : (TypedValue){.type = tj_result_type(l, op)},
                       .is_store = is_write};
    TypeRef type = row.values.type;
    if (!is_plain(l, row.memref->type, type) || row.indices.count != row.memref->type->rank ||
        !is_along_last_dimension(l, op, row.memref->type))
        return tj_decline(l);
    Masking *masking = tj_take_masking(l);
    if (masking || tj_segment(op, 3).count)
        row.mask = masking ? masking->mask : tj_segment(op, 3).at[0];
    AttrWalk in_bounds = tj_attr_walk(l, tj_find_attr(op, "in_bounds"));
    if (!tj_check_indices(l, row.indices) ||
        !((tj_attr_next(l, &in_bounds) && tj_attr_is_true(l, in_bounds.value)) ||
          keep_in_bounds(l, &row)))
        return false;
    if (is_write)
        return move_row(l, &row);
    TypedValue padding = tj_segment(op, 2).at[0];
    if (!tj_check_type(l, padding.type, type->element))
        return false;
    row.values = tj_scalable_splat(l, type, padding);
    return move_row(l, &row) && tj_masked_result(l, op, masking, row.values);
}
