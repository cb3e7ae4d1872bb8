/* Masked, strided, gathered and compressed memory accesses. None touches an inactive element.
 * A mask goes to the CPU's own instructions where it has them. Otherwise, and for a limit, which
 * mostly leaves the whole row active, the code first tests for that. */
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

static bool has_unit_stride(const Lowerer *l, const LaneAccess *access, TypeRef type)
{
    int64_t stride;
    return !access->stride_bytes || (tj_is_const(l, access->stride_bytes, &stride) &&
                                     (uint64_t)stride == type->element->size_bytes);
}

static bool is_contiguous(const Lowerer *l, const LaneAccess *access, TypeRef type)
{
    return !access->positions && tj_is_array_like(type) && has_unit_stride(l, access, type);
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

/* Fills in all but the address and the rows' parts. False if the CPU cannot do it. */
static bool plan_for_cpu(Lowerer *l, const LaneAccess *access, TypeRef type, RowAccess *plan)
{
    Lanes lanes = tj_lanes(type);
    if (!lanes.type || !tj_is_array_like(type))
        return false;
    *plan = (RowAccess){.mask = {NULL, tj_int_lane(lanes.bytes), lanes.row_length},
                        .is_compressed = access->is_compressed,
                        .is_store = access->is_store};
    if (access->positions) {
        Type lane = tj_exact_lane(access->positions->type);
        if (!lane || !access->start.base || lanes.bytes < 4)
            return false;
        plan->mask.lane = lane > plan->mask.lane ? lane : plan->mask.lane;
        plan->indices = plan->mask;
    }
    return has_unit_stride(l, access, type) &&
           tj_row_can_access(tj_simd_of(l), plan, (Row){NULL, lanes.type, lanes.row_length});
}

static Row active_lanes(Lowerer *l, const LaneAccess *access, Row like)
{
    Simd *s = tj_simd_of(l);
    Value limit = access->limit ? access->limit : tj_i64(l, like.length);
    if (!access->mask)
        return tj_mask_prefix(s, like.lane, like.length, limit);
    Row mask = tj_mask_of_row(l, access->mask, 0, like.lane);
    if (!access->limit && like.length % tj_row_lanes_per_part(s, like) == 0)
        return mask;
    return tj_mask_bitwise(s, SIMD_AND, mask, tj_mask_prefix(s, like.lane, like.length, limit));
}

/* Whether the inactive lanes of a load may be zeros. */
static bool is_blank(const Lowerer *l, const TypedValue *row)
{
    for (uint32_t i = 0; i < row->type->num_parts; i++) {
        const Op *op = tj_ir_op(&l->ir, tj_parts(row)[i]);
        if (op->code != OP_UNDEF && (op->code != OP_CONST || tj_const_bits(op)))
            return false;
    }
    return true;
}

static bool access_by_cpu(Lowerer *l, const LaneAccess *access, RowAccess plan, TypedValue *row)
{
    Simd *s = tj_simd_of(l);
    TypedValue given = *row;
    Row lanes = tj_packed_row(&given, 0);
    plan.address = tj_address_value(l, access->start);
    plan.mask = active_lanes(l, access, plan.mask);
    if (access->positions)
        plan.indices = tj_row_repack(s, tj_packed_row(access->positions, 0), plan.indices.lane);
    Row loaded = tj_row_access(s, &plan, lanes);
    if (access->is_store)
        return loaded.parts != NULL;
    if (access->is_compressed || (!is_blank(l, &given) && (access->mask || access->limit))) {
        Row mask = tj_mask_resize(s, plan.mask, tj_int_lane(tj_type_bytes(lanes.lane)));
        loaded = tj_row_select(s, mask, loaded, lanes);
    }
    if (loaded.parts)
        *row = tj_typed_of_parts(l, given.type, loaded.parts);
    return loaded.parts != NULL;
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
    RowAccess plan;
    if (!(plan_for_cpu(l, access, row->type, &plan) ? access_by_cpu(l, access, plan, row)
                                                    : access_in_loop(l, access, row)))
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
    bool is_known = (!plain.limit || tj_is_const(l, plain.limit, &limit)) &&
                    (!plain.mask || tj_is_constant_vector(l, *plain.mask));
    bool is_irregular =
        plain.positions ? !tj_is_constant_vector(l, *plain.positions) : plain.mask && !is_known;
    RowAccess plan;
    /* Without mask registers, some CPUs are so slow to store that a branch around it pays. */
    bool is_cheap = length && !is_known && (!plain.is_store || tj_lanes(row->type).reg == TY_V512);
    if ((is_irregular || is_cheap) && plan_for_cpu(l, &plain, row->type, &plan))
        return access_by_cpu(l, &plain, plan, row);
    return is_known ? access_known(l, &plain, plain.mask, limit, row)
                    : access_unknown(l, &plain, row);
}

bool tj_lower_lane_access(Lowerer *l, Operation *op, const LaneAccess *access, TypedValue row)
{
    return tj_check_row(l, row.type) &&
           (!access->mask || tj_check_mask(l, access->mask->type, row.type)) &&
           tj_access_lanes(l, access, &row) && (access->is_store || tj_result(l, op, row));
}
