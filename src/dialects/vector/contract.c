/* vector.contract. For each point of the reduced dimensions in turn, both operands are spread to
 * the result's shape, multiplied and added on. A large one does that in loops, a row at a time. */
#include "dialects/vector/contract.h"

#include "dialects/dialect.h"

/* Past this many steps of one part, the operands do not fit in registers anyway. */
enum { MAX_STEPS = 512 };

static bool parse_contract(Parser *p, Operation *op)
{
    const char *start = p->at;
    Attr traits = tj_parse_untyped_attr(p);
    if (traits && *start == '{' && !tj_verify_dictionary(p->l, start, p->at))
        return false;
    for (AttrWalk walk = tj_attr_walk(p->l, traits); tj_attr_next(p->l, &walk);)
        if (!TJ_PUSH(p->l->scratch, op->attrs,
                     (NamedAttr){walk.name.at, walk.name.length, walk.value}))
            return false;
    return traits && tj_parse_operands(p, op) && tj_parse_attr_dict(p, op) &&
           tj_require_operands(p->l, op, 3) && tj_resolve(p, op, LEFT, tj_parse_colon_type(p)) &&
           tj_expect(p, ',') && tj_resolve(p, op, RIGHT, tj_parse_type(p)) &&
           tj_expect_word(p, "into") && tj_resolve(p, op, ACCUMULATOR, tj_parse_type(p));
}

static bool add_operand(Lowerer *l, Contraction *c, unsigned which, TypeRef type, Attr map)
{
    Ints dims;
    int64_t strides[MAX_RANK];
    if (!tj_attr_permutation(l, map, c->rank, &dims))
        return false;
    bool ok = dims.count == type->rank && (type->kind == TYPE_VECTOR || !dims.count);
    tj_row_major_strides(type, strides);
    for (uint32_t i = 0; ok && i < dims.count; i++) {
        int64_t dim = dims.at[i];
        if (dim < 0 || (c->sizes[dim] && c->sizes[dim] != type->shape[i])) {
            ok = false;
            break;
        }
        c->sizes[dim] = type->shape[i];
        c->strides[which][dim] = strides[i];
        if (which == ACCUMULATOR) {
            c->has_batch |= c->strides[LEFT][dim] && c->strides[RIGHT][dim];
            c->reduced_dims &= ~(UINT64_C(1) << dim);
        }
    }
    c->result_dims = dims;
    return ok || tj_op_error(l, "has an indexing map that does not fit %s", tj_type_text(l, type));
}

static bool find_contraction(Lowerer *l, const Operation *op, Contraction *c)
{
    *c = (Contraction){0};
    AttrWalk walk = tj_attr_walk(l, tj_require_attr(l, op, "iterator_types"));
    while (c->rank < MAX_RANK && tj_attr_next(l, &walk))
        c->reduced_dims |= UINT64_C(1) << c->rank++;
    walk = tj_attr_walk(l, tj_require_attr(l, op, "indexing_maps"));
    for (unsigned i = LEFT; i <= ACCUMULATOR; i++) {
        if (!tj_attr_next(l, &walk))
            return tj_op_error(l, "needs three indexing maps");
        if (!add_operand(l, c, i, op->operands.at[i].type, walk.value))
            return false;
    }
    int64_t num_points = 1;
    for (uint32_t dim = c->rank; dim--;) {
        c->strides[MASK][dim] = num_points;
        if (!c->sizes[dim] || __builtin_mul_overflow(num_points, c->sizes[dim], &num_points))
            return tj_op_error(l, "has a dimension that no operand has");
    }
    return true;
}

int64_t tj_num_reduced_points(const Contraction *c)
{
    int64_t count = 1;
    for (uint32_t dim = 0; dim < c->rank; dim++)
        count *= c->reduced_dims >> dim & 1 ? c->sizes[dim] : 1;
    return count;
}

Dims tj_reduced_dims(const Contraction *c, unsigned which)
{
    Dims reduced = {.rank = 0};
    for (uint32_t dim = 0; dim < c->rank; dim++) {
        reduced.shape[reduced.rank] = c->sizes[dim];
        reduced.strides[reduced.rank] = c->strides[which][dim];
        reduced.rank += c->reduced_dims >> dim & 1;
    }
    return reduced;
}

/* What operand `which` gives each element of the result at one point of the reduced dimensions. */
static TypedValue spread(Lowerer *l, const Contraction *c, unsigned which, TypedValue source,
                         TypeRef like, int64_t point)
{
    Dims reduced = tj_reduced_dims(c, which);
    int64_t strides[MAX_RANK];
    int64_t first = tj_dims_offset(&reduced, point);
    if (like->kind != TYPE_VECTOR)
        return tj_get_lane(l, source, (uint32_t)first);
    for (uint32_t i = 0; i < like->rank; i++)
        strides[i] = c->strides[which][c->result_dims.at[i]];
    TypeRef type = tj_type_like(l, like, source.type->element);
    return type ? tj_pick_strided(l, type, source, first, strides) : source;
}

static TypedValue widen(Lowerer *l, TypedValue value, TypeRef element)
{
    TypeRef type = tj_type_like(l, value.type, element);
    if (!type || type == value.type)
        return value;
    CastOp cast = element->kind == TYPE_FLOAT ? CAST_FPEXT : CAST_SEXT;
    return tj_apply(l, FAMILY_CAST, cast, type, (TypedValues){&value, 1});
}

static bool check_mask(Lowerer *l, const Contraction *c, const Masking *masking)
{
    return !masking ||
           tj_check_type(l, masking->mask.type, tj_native_vector(l, l->i1, c->rank, c->sizes));
}

static unsigned num_operands(const Contraction *c)
{
    return c->is_masked ? MASK + 1 : MASK;
}

/* Adds one product to the accumulator. All the values have one shape. */
static TypedValue accumulate(Lowerer *l, const Contraction *c, const TypedValue *values)
{
    Combiner multiply = tj_combiners[c->combiner].is_float ? COMBINE_MULF : COMBINE_MULI;
    TypedValue product = tj_apply_combiner(l, multiply, values[LEFT], values[RIGHT]);
    TypedValue sum = tj_apply_combiner(l, c->combiner, values[ACCUMULATOR], product);
    return c->is_masked ? tj_apply_select(l, values[MASK], sum, values[ACCUMULATOR]) : sum;
}

static TypedValue contract_unrolled(Lowerer *l, const Contraction *c, const TypedValue *operands)
{
    TypedValue values[] = {[ACCUMULATOR] = operands[ACCUMULATOR], [MASK] = {0}};
    TypeRef type = operands[ACCUMULATOR].type;
    int64_t num_points = tj_num_reduced_points(c);
    for (int64_t point = 0; point < num_points && !tj_failed(l->diag); point++) {
        for (unsigned k = LEFT; k < num_operands(c); k++)
            if (k != ACCUMULATOR)
                values[k] = spread(l, c, k, operands[k], type, point);
        values[ACCUMULATOR] = accumulate(l, c, values);
    }
    return values[ACCUMULATOR];
}

/* An operand's elements, one after another in the frame. */
typedef struct Stream {
    TypeRef flat, row;
    Value memory;
    LaneAccess access;
} Stream;

static bool open_stream(Lowerer *l, Stream *stream, TypedValue operand, int64_t row_length,
                        int64_t stride)
{
    TypeRef element = operand.type->kind == TYPE_VECTOR ? operand.type->element : operand.type;
    stream->flat = tj_row_type(l, element, element == operand.type ? 1 : operand.type->count);
    stream->row = tj_row_type(l, element, (uint64_t)row_length);
    if (!stream->flat || !stream->row)
        return false;
    stream->memory =
        tj_spill(l, element == operand.type ? tj_splat(l, stream->flat, operand)
                                            : tj_pick_run(l, stream->flat, operand, 0));
    stream->access = (LaneAccess){.start = {stream->memory, 0},
                                  .stride_bytes = tj_i64(l, stride * (int64_t)element->size_bytes)};
    return true;
}

static TypedValue read_stream(Lowerer *l, const Stream *stream, int64_t stride)
{
    Address at = stream->access.start;
    if (!stride)
        return tj_splat(l, stream->row, tj_load(l, stream->row->element, at.base, at.offset, 0));
    TypedValue row = tj_undef(l, stream->row);
    tj_access_lanes(l, &stream->access, &row);
    return row;
}

/* A loop for each dimension but the result's last, which lies along a row. */
static bool contract_in_loops(Lowerer *l, const Contraction *c, const TypedValue *operands,
                              TypedValue *result)
{
    TypeRef type = operands[ACCUMULATOR].type;
    int64_t along = type->rank ? c->result_dims.at[type->rank - 1] : -1;
    unsigned count = num_operands(c);
    Stream streams[MASK + 1];
    int64_t strides[MASK + 1];
    for (unsigned k = 0; k < count; k++) {
        strides[k] = type->rank ? c->strides[k][along] : 0;
        if (!open_stream(l, &streams[k], operands[k], type->rank ? c->sizes[along] : 1, strides[k]))
            return false;
    }
    CountedLoop *loops = TJ_NEW(&l->local, CountedLoop, c->rank);
    TypedValues none = {0};
    for (uint32_t dim = 0; loops && dim < c->rank; dim++) {
        loops[dim] = tj_counting_loop(l, tj_i64(l, dim == along ? 1 : c->sizes[dim]));
        if (!tj_begin_loop(l, &loops[dim], none))
            return false;
        for (unsigned k = 0; dim != along && k < count; k++)
            streams[k].access.start =
                tj_address_step(l, streams[k].access.start, loops[dim].params[0].one,
                                tj_i64(l, c->strides[k][dim]), streams[k].row->element);
    }
    TypedValue values[MASK + 1] = {0};
    for (unsigned k = 0; k < count; k++)
        values[k] = read_stream(l, &streams[k], strides[k]);
    Stream *sums = &streams[ACCUMULATOR];
    TypedValue row = accumulate(l, c, values);
    for (uint32_t i = 0; !tj_is_array_like(row.type) && i < row.type->count; i++)
        tj_set_spilled(l, sums->flat, tj_address_value(l, sums->access.start), tj_i64(l, i),
                       tj_get_lane(l, row, i));
    if (tj_is_array_like(row.type))
        tj_store(l, row, sums->access.start.base, sums->access.start.offset, 0);
    for (uint32_t dim = c->rank; loops && dim--;)
        if (!tj_end_loop(l, &loops[dim], &none))
            return false;
    TypedValue flat = tj_unspill(l, sums->flat, sums->memory);
    *result = type->kind == TYPE_VECTOR ? tj_pick_run(l, type, flat, 0) : tj_get_lane(l, flat, 0);
    return loops != NULL;
}

/* Turning a matrix once is cheaper than gathering each of its columns. */
static void turn_to_rows(Lowerer *l, Contraction *c, unsigned which, TypedValue *operand)
{
    TypeRef type = operand->type;
    if (type->rank != 2 || !c->result_dims.count || type->shape[1] == 1 ||
        c->strides[which][c->result_dims.at[c->result_dims.count - 1]] != type->shape[1])
        return;
    *operand = tj_transpose(l, *operand);
    for (int64_t *stride = c->strides[which]; stride < c->strides[which] + c->rank; stride++)
        *stride = *stride == 1 ? type->shape[0] : *stride != 0;
}

static bool lower_contract(Lowerer *l, Operation *op)
{
    const TypedValue *args = op->operands.at;
    TypeRef type = args[ACCUMULATOR].type;
    TypeRef element = type->kind == TYPE_VECTOR ? type->element : type;
    Contraction c;
    if (!tj_check_vector(l, args[LEFT].type) || !tj_check_vector(l, args[RIGHT].type) ||
        !find_contraction(l, op, &c) || !tj_combining_kind(l, op, element, &c.combiner))
        return false;
    Masking *masking = tj_take_masking(l);
    c.is_masked = masking != NULL;
    TypedValue sum;
    if (tj_contract_by_dots(l, op, &c, &sum))
        return tj_result(l, op, sum);
    /* MLIR sums the products of a matrix product first, and adds the accumulator last. */
    bool adds_last = c.combiner == COMBINE_ADDF && !masking && !c.has_batch && type->rank &&
                     type->rank <= 2 && c.rank == type->rank + 1;
    TypedValue operands[] = {widen(l, args[LEFT], element), widen(l, args[RIGHT], element),
                             adds_last ? tj_zero(l, type) : args[ACCUMULATOR],
                             masking ? masking->mask : (TypedValue){0}};
    if (tj_failed(l->diag) || !check_mask(l, &c, masking))
        return false;
    turn_to_rows(l, &c, LEFT, &operands[LEFT]);
    turn_to_rows(l, &c, RIGHT, &operands[RIGHT]);
    if (tj_num_reduced_points(&c) <= MAX_STEPS / type->num_parts)
        sum = contract_unrolled(l, &c, operands);
    else if (!contract_in_loops(l, &c, operands, &sum))
        return false;
    if (adds_last)
        sum = tj_apply_combiner(l, c.combiner, sum, args[ACCUMULATOR]);
    return tj_masked_result(l, op, masking, sum);
}

const OpDef tj_vector_contract_ops[] = {
    {"vector.contract", parse_contract, lower_contract, 3, 0, 0},
    {0},
};
