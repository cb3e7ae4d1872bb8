/* Checks the elements that a vector op reaches: by its corners, or under a mask lane by lane. */
#include "lower/bounds.h"

#include "lower/flow.h"
#include "lower/scalable/scalable.h"
#include "lower/vector/vector.h"

static uint32_t dim_of(const Footprint *f, uint32_t k)
{
    return f->dims ? f->dims[k] : f->indices.count - f->rank + k;
}

static Value num_lanes(Lowerer *l, TypeRef type, uint64_t count)
{
    return type->scalable ? tj_times_vscale(l, count) : tj_i64(l, (int64_t)count);
}

static void check_corners(Lowerer *l, const Footprint *f)
{
    Value counts[MAX_RANK] = {0};
    for (uint32_t k = 0; k < f->rank; k++)
        counts[dim_of(f, k)] = num_lanes(l, f->tile, (uint64_t)f->tile->shape[k]);
    for (uint32_t dim = 0; dim < f->indices.count; dim++) {
        Value first = f->indices.at[dim].one;
        Value size = tj_memref_size(l, f->memref, dim);
        if (f->clipped >> dim & 1)
            tj_stop_unless(l, tj_index_compare(l, ICMP_SGE, first, tj_i64(l, 0)), OUT_OF_BOUNDS,
                           first, size);
        else if (counts[dim])
            tj_check_run(l, first, counts[dim], tj_i64(l, 1), size);
        else
            tj_check_index(l, first, size);
    }
}

/* A vector whose lanes a loop can read. */
typedef struct Indexed {
    TypedValue row;
    Value spilled; /* 0 if it is scalable */
} Indexed;

static Indexed indexed(Lowerer *l, TypedValue vector)
{
    if (vector.type->scalable)
        return (Indexed){vector, 0};
    TypeRef type = tj_row_type(l, vector.type->element, vector.type->count);
    TypedValue row = type ? tj_pick_run(l, type, vector, 0) : vector;
    return (Indexed){row, tj_spill(l, row)};
}

static TypedValue lane_of(Lowerer *l, Indexed vector, TypedValue lane)
{
    TypeRef type = vector.row.type;
    if (!type->scalable)
        return tj_get_spilled(l, type, vector.spilled, lane.one);
    return TJ_APPLY(l, type->element, "%r:1 = vector.extract %a0[%a1] : $R from $0", vector.row,
                    lane);
}

static void check_lane(Lowerer *l, const Footprint *f, Value lane)
{
    TypedValue indices[MAX_RANK];
    for (uint32_t dim = 0; dim < f->indices.count; dim++)
        indices[dim] = f->indices.at[dim];
    Value is_reached = tj_ir_const(&l->ir, TY_I1, 1);
    for (uint32_t k = f->rank; k--;) {
        uint32_t dim = dim_of(f, k);
        Value size = tj_i64(l, f->tile->shape[k]);
        Value index = tj_index_add(l, indices[dim].one, k ? tj_index_mod(l, lane, size) : lane);
        lane = k ? tj_index_floor_div(l, lane, size) : 0;
        indices[dim].one = index;
        if (f->clipped >> dim & 1)
            is_reached = tj_ir_binary(
                &l->ir, OP_AND, is_reached,
                tj_index_compare(l, ICMP_SLT, index, tj_memref_size(l, f->memref, dim)));
    }
    Guard reached = tj_begin_guard(l, is_reached, NULL, 0);
    tj_check_subscripts(l, f->memref, (TypedValues){indices, f->indices.count});
    tj_end_guard(l, reached);
}

static bool is_row_major(TypeRef memref)
{
    int64_t stride = 1;
    for (uint32_t i = memref->rank; memref->has_layout && i--;)
        if (memref->strides[i] != stride ||
            (i && (memref->shape[i] == DYNAMIC ||
                   __builtin_mul_overflow(stride, memref->shape[i], &stride))))
            return false;
    return true;
}

/* Programs, and MLIR's own vectoriser, let a row of lanes run on into the rows that follow. */
static bool runs_on(const Footprint *f)
{
    return f->rank == 1 && !f->dims && is_row_major(f->memref->type);
}

static void check_position(Lowerer *l, const Footprint *f, Value position)
{
    const TypedValue *memref = f->memref;
    for (uint32_t dim = 0; dim < f->indices.count; dim++)
        position = tj_index_add(
            l, position, tj_index_mul(l, f->indices.at[dim].one, tj_memref_stride(l, memref, dim)));
    tj_check_index(l, position, tj_memref_count(l, memref));
}

static bool check_active_lanes(Lowerer *l, const Footprint *f)
{
    Indexed mask = indexed(l, *f->mask);
    Indexed positions = f->positions ? indexed(l, *f->positions) : mask;
    TypedValue num_active = tj_zero(l, l->index);
    TypedValues carried = {&num_active, 1};
    CountedLoop loop = tj_counting_loop(l, num_lanes(l, f->mask->type, f->mask->type->count));
    if (!tj_begin_loop(l, &loop, carried))
        return false;
    TypedValue lane = loop.params[0];
    num_active = loop.params[1];
    Guard active = tj_begin_guard(l, lane_of(l, mask, lane).one, &num_active.one, 1);
    Value position = f->positions ? tj_int_cast(l, lane_of(l, positions, lane), l->i64, true).one
                     : f->is_compressed ? num_active.one
                                        : lane.one;
    (runs_on(f) ? check_position : check_lane)(l, f, position);
    num_active.one = tj_index_add(l, num_active.one, tj_i64(l, 1));
    tj_end_guard(l, active);
    return tj_end_loop(l, &loop, &carried);
}

bool tj_check_footprint(Lowerer *l, const Footprint *footprint)
{
    if (footprint->mask)
        return check_active_lanes(l, footprint);
    if (!runs_on(footprint)) {
        check_corners(l, footprint);
        return true;
    }
    tj_check_subscripts(l, footprint->memref, footprint->indices);
    check_position(l, footprint,
                   tj_offset_address(l, num_lanes(l, footprint->tile, footprint->tile->count), -1));
    return true;
}
