/* Masked, strided, gathered and compressed memory accesses. None touches an inactive element.
 * When the active ones are not known, the code tests for all of them, and otherwise uses the
 * CPU's masked moves or loops. */
#include "lower/flow.h"
#include "lower/vector/vector.h"

static Address element_address(Lowerer *l, const LaneAccess *access, TypeRef element, Value index)
{
    if (access->stride_bytes)
        return tj_address_step(l, access->start, index, access->stride_bytes, l->i8);
    return tj_address_step(l, access->start, index, tj_i64(l, 1), element);
}

static Address gathered_address(Lowerer *l, const LaneAccess *access, TypeRef element,
                                TypedValue position)
{
    if (!access->start.base)
        return (Address){position.one, 0};
    return element_address(l, access, element, tj_int_cast(l, position, l->i64, true).one);
}

static bool is_contiguous(const Lowerer *l, const LaneAccess *access, TypeRef type)
{
    int64_t stride;
    return !access->positions && tj_is_array_like(type) &&
           (!access->stride_bytes || (tj_is_const(l, access->stride_bytes, &stride) &&
                                      (uint64_t)stride == type->element->size_bytes));
}

static bool is_known_active(Lowerer *l, const TypedValue *mask, uint32_t index)
{
    int64_t bit;
    return !mask || (tj_is_const(l, tj_get_lane(l, *mask, index).one, &bit) && bit);
}

/* `mask` is NULL or a constant. */
static bool access_known(Lowerer *l, const LaneAccess *access, const TypedValue *mask,
                         int64_t limit, TypedValue *row)
{
    TypeRef type = row->type;
    bool is_whole = limit >= (int64_t)type->count && is_contiguous(l, access, type);
    for (uint32_t i = 0; is_whole && mask && i < type->count; i++)
        is_whole = is_known_active(l, mask, i);
    if (is_whole) {
        if (access->is_store)
            tj_store_vector(l, *row, access->start.base, access->start.offset, 0);
        else
            *row = tj_load_vector(l, type, access->start.base, access->start.offset, 0);
        return true;
    }
    TypedValue *elements = TJ_NEW(&l->local, TypedValue, type->count);
    int64_t position = 0;
    for (uint32_t i = 0; elements && i < type->count; i++) {
        if (i >= limit || !is_known_active(l, mask, i)) {
            elements[i] = access->is_store ? (TypedValue){0} : tj_get_lane(l, *row, i);
            position += !access->is_compressed;
            continue;
        }
        Address at =
            access->positions
                ? gathered_address(l, access, type->element, tj_get_lane(l, *access->positions, i))
                : element_address(l, access, type->element, tj_i64(l, position++));
        if (access->is_store)
            tj_store(l, tj_get_lane(l, *row, i), at.base, at.offset, 0);
        else
            elements[i] = tj_load(l, type->element, at.base, at.offset, 0);
    }
    if (elements && !access->is_store)
        *row = tj_vector_of(l, type, elements);
    return elements != NULL;
}

static Value num_visited(Lowerer *l, const LaneAccess *access, TypeRef type)
{
    TypedValue count = tj_int_const(l, l->i64, (int64_t)type->count);
    if (access->limit)
        count = tj_int_binary(l, INT_SMIN, count, tj_typed(l->i64, access->limit));
    return count.one;
}

static bool access_in_loop(Lowerer *l, const LaneAccess *access, TypedValue *row)
{
    TypeRef type = row->type;
    Value elements = tj_spill(l, *row);
    Value mask = access->mask ? tj_spill(l, *access->mask) : 0;
    Value positions = access->positions ? tj_spill(l, *access->positions) : 0;

    TypedValue num_moved = tj_zero(l, l->index);
    TypedValues carried = {&num_moved, access->is_compressed};
    CountedLoop loop = tj_counting_loop(l, num_visited(l, access, type));
    if (!tj_begin_loop(l, &loop, carried))
        return false;
    Value index = loop.params[0].one;
    num_moved = loop.params[carried.count]; /* the index itself, unless compressed */
    Guard active = {0};
    if (access->mask)
        active = tj_begin_guard(l, tj_get_spilled(l, access->mask->type, mask, index).one,
                                &num_moved.one, carried.count);
    Address at =
        access->positions
            ? gathered_address(l, access, type->element,
                               tj_get_spilled(l, access->positions->type, positions, index))
            : element_address(l, access, type->element, num_moved.one);
    if (access->is_store)
        tj_store(l, tj_get_spilled(l, type, elements, index), at.base, at.offset, 0);
    else
        tj_set_spilled(l, type, elements, index, tj_load(l, type->element, at.base, at.offset, 0));
    if (access->is_compressed)
        num_moved.one = tj_index_add(l, num_moved.one, tj_i64(l, 1));
    if (access->mask)
        tj_end_guard(l, active);
    if (!tj_end_loop(l, &loop, &carried))
        return false;
    if (!access->is_store)
        *row = tj_unspill(l, type, elements);
    return true;
}

static bool has_masked_moves(Lowerer *l, const LaneAccess *access, TypeRef type)
{
    Lanes lanes = tj_lanes(type);
    return lanes.type && !access->is_compressed && is_contiguous(l, access, type) &&
           tj_simd_has(l, SIMD_MASKED_LOAD, tj_int_lane(lanes.bytes));
}

static bool access_by_masked_moves(Lowerer *l, const LaneAccess *access, TypedValue *row)
{
    TypeRef type = row->type;
    TypeRef mask_type = tj_type_like(l, type, l->i1);
    if (!mask_type)
        return false;
    /* The lanes past the row's end must be off too, so the masks are combined part by part. */
    TypedValue mask;
    Value *bytes = tj_new_typed(l, &mask, mask_type);
    TypedValue prefix = tj_prefix_mask(l, mask_type, num_visited(l, access, type));
    for (uint32_t i = 0; bytes && i < mask_type->num_parts; i++)
        bytes[i] = access->mask ? tj_simd_bitwise(l, INT_AND, tj_parts(&prefix)[i],
                                                  tj_parts(access->mask)[i])
                                : tj_parts(&prefix)[i];
    const Value *masks = bytes ? tj_widen_mask(l, mask, type) : NULL;
    Type lane = tj_int_lane(tj_lanes(type).bytes);
    TypedValue loaded;
    Value *parts = masks ? tj_new_typed(l, &loaded, type) : NULL;
    for (int64_t i = 0; parts && i < type->num_parts; i++) {
        Value args[] = {
            tj_offset_address(l, access->start.base, access->start.offset + i * PART_BYTES),
            masks[i], tj_parts(row)[i]};
        parts[i] = tj_simd(l, access->is_store ? SIMD_MASKED_STORE : SIMD_MASKED_LOAD, lane, args);
    }
    if (parts && !access->is_store)
        *row = loaded;
    return parts != NULL;
}

static bool access_unknown(Lowerer *l, const LaneAccess *access, TypedValue *row)
{
    IrBuilder *b = &l->ir;
    int64_t count = (int64_t)row->type->count;
    Value is_full = access->mask ? tj_all_true(l, *access->mask) : tj_ir_const(b, TY_I1, 1);
    if (access->limit)
        is_full = tj_ir_binary(b, OP_AND, is_full,
                               tj_index_compare(l, ICMP_SGE, access->limit, tj_i64(l, count)));
    BlockId full = tj_ir_new_block(b);
    BlockId partial = tj_ir_new_block(b);
    BlockId join = tj_ir_new_block(b);
    uint32_t num_results = !access->is_store;
    tj_ir_terminator(b, (Op){.code = OP_BRANCH, .aux = BRANCH_LIKELY, .a = is_full},
                     (Successor[]){tj_plain_edge(full), tj_plain_edge(partial)}, 2);

    TypedValue whole = *row;
    tj_ir_begin_block(b, full);
    if (!access_known(l, access, NULL, count, &whole))
        return false;
    tj_ir_jump(b, tj_edge(l, join, (TypedValues){&whole, num_results}));

    tj_ir_begin_block(b, partial);
    if (!(has_masked_moves(l, access, row->type) ? access_by_masked_moves
                                                 : access_in_loop)(l, access, row))
        return false;
    tj_ir_jump(b, tj_edge(l, join, (TypedValues){row, num_results}));
    return tj_begin_block(l, join, row, num_results);
}

bool tj_access_lanes(Lowerer *l, const LaneAccess *access, TypedValue *row)
{
    LaneAccess plain = *access;
    Value length = access->mask && !access->limit ? tj_prefix_length(l, *access->mask) : 0;
    if (length) {
        plain.mask = NULL;
        plain.limit = length;
    }
    int64_t limit = (int64_t)row->type->count;
    if ((!plain.limit || tj_is_const(l, plain.limit, &limit)) &&
        (!plain.mask || tj_is_constant_vector(l, *plain.mask)))
        return access_known(l, &plain, plain.mask, limit, row);
    return access_unknown(l, &plain, row);
}

bool tj_lower_lane_access(Lowerer *l, Operation *op, const LaneAccess *access, TypedValue row)
{
    return tj_check_row(l, row.type) &&
           (!access->mask || tj_check_mask(l, access->mask->type, row.type)) &&
           tj_access_lanes(l, access, &row) && (access->is_store || tj_result(l, op, row));
}
