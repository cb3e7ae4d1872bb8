/* The vector dialect's loads, stores and transfers of one scalable row of adjacent elements. Any
 * other is declined, and MLIR then lowers the module. */
#include "read/loops/affine_map.h"
#include "read/scalable/scalable.h"
#include "read/vector/vector.h"

typedef struct Row {
    const Val *memref;
    Vals indices;
    Val values; /* to store; for a load, those of the inactive lanes */
    Val mask;   /* has no type if every lane is active */
    bool is_store;
} Row;

static bool is_plain(const Reader *r, TypeRef memref, TypeRef vector)
{
    return memref->kind == TYPE_MEMREF && vector->kind == TYPE_VECTOR && vector->scalable &&
           memref->rank && memref->element == vector->element &&
           memref->strides[memref->rank - 1] == 1 && vector->element != r->i1 &&
           vector->element->signedness == SIGNLESS &&
           vector->element->bits == 8 * vector->element->size_bytes;
}

static bool is_zero(const Reader *r, Val vector)
{
    int64_t bits = 0;
    for (uint32_t i = 0; i < vector.type->num_parts; i++)
        if (!tj_is_const(r, tj_parts(&vector)[i], &bits) || bits)
            return false;
    return true;
}

static Val move_masked(Reader *r, const Row *row, Val address)
{
    Val values = row->values;
    if (values.type->element == r->index)
        values.type = tj_type_like(r, values.type, r->i64);
    if (!values.type)
        return row->values;
    if (row->is_store)
        TJ_APPLY(r, NULL,
                 "llvm.intr.masked.store %a0, %a1, %a2 {alignment = 1 : i32} : $0, $2 into $1",
                 values, address, row->mask);
    else if (is_zero(r, values)) /* which the instruction gives by itself */
        values = TJ_APPLY(r, values.type,
                          "%k = llvm.mlir.zero : $R %r:1 = llvm.intr.masked.load %a0, %a1, %k "
                          "{alignment = 1 : i32} : ($0, $1, $R) -> $R",
                          address, row->mask);
    else
        values = TJ_APPLY(r, values.type,
                          "%r:1 = llvm.intr.masked.load %a0, %a1, %a2 {alignment = 1 : i32} : "
                          "($0, $1, $2) -> $R",
                          address, row->mask, values);
    values.type = row->values.type;
    return values;
}

/* A load replaces the row's values. */
static bool move_row(Reader *r, Row *row)
{
    Address start;
    if (!tj_element_address(r, row->memref, row->indices, &start) ||
        (row->mask.type &&
         !tj_check_type(r, row->mask.type, tj_type_like(r, row->values.type, r->i1))))
        return false;
    Value address = tj_address_value(r, start);
    if (row->mask.type)
        row->values = move_masked(r, row, tj_val(r->ptr, address));
    else if (row->is_store)
        tj_store_scalable(r, row->values, address, 0);
    else
        row->values = tj_load_scalable(r, row->values.type, address, 0);
    return !tj_failed(r->diag);
}

/* The operands are `memref, indices`, after the values of a plain store, or before a mask and
 * values. */
bool tj_lower_scalable_access(Reader *r, Operation *op)
{
    bool is_masked = strstr(op->def->name, "masked") != NULL;
    Row row = {.is_store = strstr(op->def->name, "store") != NULL};
    uint32_t before = row.is_store && !is_masked;
    uint32_t after = is_masked ? 2 : 0;
    if (!tj_require_operands(r, op, before + 1 + after))
        return false;
    const Val *args = op->operands.at;
    const Val *end = args + op->operands.count;
    row.memref = args + before;
    row.indices = (Vals){row.memref + 1, op->operands.count - before - 1 - after};
    row.values = is_masked ? end[-1] : before ? args[0] : (Val){.type = tj_result_type(r, op)};
    row.mask = is_masked ? end[-2] : (Val){0};
    if (!is_plain(r, row.memref->type, row.values.type))
        return tj_decline(r);
    return move_row(r, &row) && (row.is_store || tj_result(r, op, row.values));
}

static bool is_along_last_dimension(Reader *r, const Operation *op, TypeRef memref)
{
    Attr map = tj_find_attr(op, "permutation_map");
    Ints dims;
    return !map || (tj_attr_permutation(r, map, memref->rank, &dims) && dims.count == 1 &&
                    dims.at[0] == memref->rank - 1);
}

/* Leaves out the lanes that lie past the memref's end. */
static bool keep_in_bounds(Reader *r, Row *row)
{
    uint32_t last = row->memref->type->rank - 1;
    TypeRef type = tj_type_like(r, row->values.type, r->i1);
    if (!type || (row->mask.type && !tj_check_type(r, row->mask.type, type)))
        return false;
    Value room = tj_index_sub(r, tj_memref_size(r, row->memref, last), row->indices.at[last].one);
    Val inside = tj_scalable_prefix_mask(r, type, room);
    row->mask = row->mask.type
                    ? TJ_APPLY(r, type, "%r:1 = arith.andi %a0, %a1 : $R", inside, row->mask)
                    : inside;
    return true;
}

/* The operands' groups are as in transfer.c. */
bool tj_lower_scalable_transfer(Reader *r, Operation *op)
{
    bool is_write = op->def->code;
    if (op->segments.count != 4 || tj_segment(op, 0).count != 1 ||
        tj_segment(op, is_write ? 1 : 2).count != 1)
        return tj_decline(r);
    Row row = {.memref = &op->operands.at[is_write],
               .indices = tj_segment(op, is_write + 1),
               .values = is_write ? op->operands.at[0] : (Val){.type = tj_result_type(r, op)},
               .is_store = is_write};
    TypeRef type = row.values.type;
    if (!is_plain(r, row.memref->type, type) || row.indices.count != row.memref->type->rank ||
        !is_along_last_dimension(r, op, row.memref->type))
        return tj_decline(r);
    Masking *masking = tj_take_masking(r);
    if (masking || tj_segment(op, 3).count)
        row.mask = masking ? masking->mask : tj_segment(op, 3).at[0];
    AttrWalk in_bounds = tj_attr_walk(r, tj_find_attr(op, "in_bounds"));
    if (!tj_check_indices(r, row.indices) ||
        !((tj_attr_next(r, &in_bounds) && tj_is_word(in_bounds.value, "true")) ||
          keep_in_bounds(r, &row)))
        return false;
    if (is_write)
        return move_row(r, &row);
    Val padding = tj_segment(op, 2).at[0];
    if (!tj_check_type(r, padding.type, type->element))
        return false;
    row.values = tj_scalable_splat(r, type, padding);
    return move_row(r, &row) && tj_masked_result(r, op, masking, row.values);
}
