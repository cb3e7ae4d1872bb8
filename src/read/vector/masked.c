/* Masked, strided, gathered and compressed memory accesses. None touches an inactive element.
 * When the active ones are not known, the code tests for all of them, and otherwise loops. */
#include "read/loops/flow.h"
#include "read/vector/vector.h"

static Address element_address(Reader *r, const LaneAccess *access, TypeRef element, Value index)
{
    if (access->stride_bytes)
        return tj_address_step(r, access->start, index, access->stride_bytes, r->i8);
    return tj_address_step(r, access->start, index, tj_i64(r, 1), element);
}

static bool is_contiguous(const Reader *r, const LaneAccess *access, TypeRef type)
{
    int64_t stride;
    return !access->addresses && tj_is_array_like(type) &&
           (!access->stride_bytes || (tj_is_const(r, access->stride_bytes, &stride) &&
                                      (uint64_t)stride == type->element->size_bytes));
}

static bool is_known_active(Reader *r, const Val *mask, uint32_t index)
{
    int64_t bit;
    return !mask || (tj_is_const(r, tj_get_lane(r, *mask, index).one, &bit) && bit);
}

/* `mask` is NULL or a constant. */
static bool access_known(Reader *r, const LaneAccess *access, const Val *mask, int64_t limit,
                         Val *row)
{
    TypeRef type = row->type;
    bool is_whole = limit >= (int64_t)type->count && is_contiguous(r, access, type);
    for (uint32_t i = 0; is_whole && mask && i < type->count; i++)
        is_whole = is_known_active(r, mask, i);
    if (is_whole) {
        if (access->is_store)
            tj_store_vector(r, *row, access->start.base, access->start.offset, 0);
        else
            *row = tj_load_vector(r, type, access->start.base, access->start.offset, 0);
        return true;
    }
    Val *elements = TJ_NEW(&r->local, Val, type->count);
    int64_t position = 0;
    for (uint32_t i = 0; elements && i < type->count; i++) {
        if (i >= limit || !is_known_active(r, mask, i)) {
            elements[i] = access->is_store ? (Val){0} : tj_get_lane(r, *row, i);
            position += !access->is_compressed;
            continue;
        }
        Address at = access->addresses
                         ? (Address){tj_get_lane(r, *access->addresses, i).one, 0}
                         : element_address(r, access, type->element, tj_i64(r, position++));
        if (access->is_store)
            tj_store(r, tj_get_lane(r, *row, i), at.base, at.offset, 0);
        else
            elements[i] = tj_load(r, type->element, at.base, at.offset, 0);
    }
    if (elements && !access->is_store)
        *row = tj_vector_of(r, type, elements);
    return elements != NULL;
}

static bool access_in_loop(Reader *r, const LaneAccess *access, Val *row)
{
    TypeRef type = row->type;
    Value elements = tj_spill(r, *row);
    Value mask = access->mask ? tj_spill(r, *access->mask) : 0;
    Value addresses = access->addresses ? tj_spill(r, *access->addresses) : 0;
    Val count = tj_int_const(r, r->index, (int64_t)type->count);
    if (access->limit)
        count = tj_int_binary(r, INT_SMIN, count, tj_val(r->index, access->limit));

    Val num_moved = tj_zero(r, r->index);
    Vals carried = {&num_moved, access->is_compressed};
    Loop loop = tj_counting_loop(r, count.one);
    if (!tj_begin_loop(r, &loop, carried))
        return false;
    Value index = loop.params[0].one;
    num_moved = loop.params[carried.count]; /* the index itself, unless compressed */
    Guard active = {0};
    if (access->mask)
        active = tj_begin_guard(r, tj_get_spilled(r, access->mask->type, mask, index).one,
                                &num_moved.one, carried.count);
    Address at =
        access->addresses
            ? (Address){tj_get_spilled(r, access->addresses->type, addresses, index).one, 0}
            : element_address(r, access, type->element, num_moved.one);
    if (access->is_store)
        tj_store(r, tj_get_spilled(r, type, elements, index), at.base, at.offset, 0);
    else
        tj_set_spilled(r, type, elements, index, tj_load(r, type->element, at.base, at.offset, 0));
    if (access->is_compressed)
        num_moved.one = tj_index_add(r, num_moved.one, tj_i64(r, 1));
    if (access->mask)
        tj_end_guard(r, active);
    if (!tj_end_loop(r, &loop, &carried))
        return false;
    if (!access->is_store)
        *row = tj_unspill(r, type, elements);
    return true;
}

bool tj_access_lanes(Reader *r, const LaneAccess *access, Val *row)
{
    Builder *b = &r->builder;
    int64_t count = (int64_t)row->type->count;
    int64_t limit = count;
    if ((!access->limit || tj_is_const(r, access->limit, &limit)) &&
        (!access->mask || tj_is_constant_vector(r, *access->mask)))
        return access_known(r, access, access->mask, limit, row);

    Value is_full = access->mask ? tj_all_true(r, *access->mask) : tj_build_const(b, TY_I1, 1);
    if (access->limit)
        is_full = tj_build_binary(b, OP_AND, is_full,
                                  tj_index_compare(r, ICMP_SGE, access->limit, tj_i64(r, count)));
    BlockId full = tj_build_new_block(b);
    BlockId partial = tj_build_new_block(b);
    BlockId join = tj_build_new_block(b);
    uint32_t num_results = !access->is_store;
    tj_build_branch(b, is_full, tj_plain_edge(full), tj_plain_edge(partial));

    Val whole = *row;
    tj_build_begin_block(b, full);
    if (!access_known(r, access, NULL, count, &whole))
        return false;
    tj_build_jump(b, tj_edge(r, join, (Vals){&whole, num_results}));

    tj_build_begin_block(b, partial);
    if (!access_in_loop(r, access, row))
        return false;
    tj_build_jump(b, tj_edge(r, join, (Vals){row, num_results}));
    return tj_begin_block(r, join, row, num_results);
}

bool tj_lower_lane_access(Reader *r, Operation *op, const LaneAccess *access, Val row)
{
    return tj_check_row(r, row.type) &&
           (!access->mask || tj_check_mask(r, access->mask->type, row.type)) &&
           tj_access_lanes(r, access, &row) && (access->is_store || tj_result(r, op, row));
}
