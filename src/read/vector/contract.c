/* vector.contract, when it is small enough to stay in registers. For each point of the reduced
 * dimensions in turn, both operands are spread to the result's shape, multiplied and added on. */
#include "read/loops/affine_map.h"
#include "read/vector/vector.h"

/* Past this many steps of one part, a kernel is smaller, and no slower. */
enum { MAX_STEPS = 1024 };
enum { LEFT, RIGHT, ACCUMULATOR, MASK };

/* The iteration space, and how far each of its dimensions moves through each operand. */
typedef struct Contraction {
    uint32_t rank;
    int64_t sizes[MAX_RANK];
    int64_t strides[MASK + 1][MAX_RANK];
    uint64_t reduced_dims; /* a bit for each */
    Ints result_dims;
    bool has_batch; /* some dimension is in all three operands */
} Contraction;

static bool parse_contract(Reader *r, Operation *op)
{
    Attr traits = tj_parse_untyped_attr(r);
    for (AttrWalk walk = tj_attr_walk(r, traits); tj_attr_next(r, &walk);)
        if (!TJ_PUSH(r->scratch, op->attrs,
                     (NamedAttr){walk.name.at, walk.name.length, walk.value}))
            return false;
    return traits && tj_parse_operands(r, op) && tj_parse_attr_dict(r, op) &&
           tj_require_operands(r, op, 3) && tj_resolve(r, op, LEFT, tj_parse_colon_type(r)) &&
           tj_expect(r, ',') && tj_resolve(r, op, RIGHT, tj_parse_type(r)) &&
           tj_expect_word(r, "into") && tj_resolve(r, op, ACCUMULATOR, tj_parse_type(r));
}

static bool add_operand(Reader *r, Contraction *c, unsigned which, TypeRef type, Attr map)
{
    Ints dims;
    int64_t strides[MAX_RANK];
    if (!tj_attr_permutation(r, map, c->rank, &dims))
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
    return ok || tj_op_error(r, "has an indexing map that does not fit %s", tj_type_text(r, type));
}

static bool find_contraction(Reader *r, const Operation *op, Contraction *c)
{
    *c = (Contraction){0};
    AttrWalk walk = tj_attr_walk(r, tj_require_attr(r, op, "iterator_types"));
    while (c->rank < MAX_RANK && tj_attr_next(r, &walk))
        c->reduced_dims |= UINT64_C(1) << c->rank++;
    walk = tj_attr_walk(r, tj_require_attr(r, op, "indexing_maps"));
    for (unsigned i = LEFT; i <= ACCUMULATOR; i++) {
        if (!tj_attr_next(r, &walk))
            return tj_op_error(r, "needs three indexing maps");
        if (!add_operand(r, c, i, op->operands.at[i].type, walk.value))
            return false;
    }
    int64_t num_points = 1;
    for (uint32_t dim = c->rank; dim--;) {
        c->strides[MASK][dim] = num_points;
        if (!c->sizes[dim] || __builtin_mul_overflow(num_points, c->sizes[dim], &num_points))
            return tj_op_error(r, "has a dimension that no operand has");
    }
    return true;
}

static int64_t num_reduced_points(const Contraction *c)
{
    int64_t count = 1;
    for (uint32_t dim = 0; dim < c->rank; dim++)
        count *= c->reduced_dims >> dim & 1 ? c->sizes[dim] : 1;
    return count;
}

/* What operand `which` gives each element of the result at one point of the reduced dimensions. */
static Val spread(Reader *r, const Contraction *c, unsigned which, Val source, TypeRef like,
                  int64_t point)
{
    Dims reduced = {.rank = 0};
    int64_t strides[MAX_RANK];
    for (uint32_t dim = 0; dim < c->rank; dim++) {
        reduced.shape[reduced.rank] = c->sizes[dim];
        reduced.strides[reduced.rank] = c->strides[which][dim];
        reduced.rank += c->reduced_dims >> dim & 1;
    }
    int64_t first = tj_dims_offset(&reduced, point);
    if (like->kind != TYPE_VECTOR)
        return tj_get_lane(r, source, (uint32_t)first);
    for (uint32_t i = 0; i < like->rank; i++)
        strides[i] = c->strides[which][c->result_dims.at[i]];
    TypeRef type = tj_type_like(r, like, source.type->element);
    return type ? tj_pick_strided(r, type, source, first, strides) : source;
}

static Val widen(Reader *r, Val value, TypeRef element)
{
    TypeRef type = tj_type_like(r, value.type, element);
    if (!type || type == value.type)
        return value;
    CastOp cast = element->kind == TYPE_FLOAT ? CAST_FPEXT : CAST_SEXT;
    return tj_apply(r, tj_lower_cast, cast, type, (Vals){&value, 1});
}

static bool check_mask(Reader *r, const Contraction *c, const Masking *masking)
{
    return !masking ||
           tj_check_type(r, masking->mask.type, tj_native_vector(r, r->i1, c->rank, c->sizes));
}

static bool lower_contract(Reader *r, Operation *op)
{
    const Val *args = op->operands.at;
    TypeRef type = args[ACCUMULATOR].type;
    TypeRef element = type->kind == TYPE_VECTOR ? type->element : type;
    Contraction c;
    Combiner combiner;
    if (!tj_check_vector(r, args[LEFT].type) || !tj_check_vector(r, args[RIGHT].type) ||
        !tj_combining_kind(r, op, element, &combiner) || !find_contraction(r, op, &c))
        return false;
    int64_t num_points = num_reduced_points(&c);
    Masking *masking = tj_take_masking(r);
    if (!masking && num_points > MAX_STEPS / type->num_parts)
        return tj_decline(r);
    if (!check_mask(r, &c, masking))
        return false;

    /* MLIR sums the products of a matrix product first, and adds the accumulator last. */
    bool adds_last = combiner == COMBINE_ADDF && !masking && !c.has_batch && type->rank &&
                     type->rank <= 2 && c.rank == type->rank + 1;
    Val left = widen(r, args[LEFT], element);
    Val right = widen(r, args[RIGHT], element);
    Val sum = adds_last ? tj_zero(r, type) : args[ACCUMULATOR];
    for (int64_t point = 0; point < num_points && !tj_failed(r->diag); point++) {
        Val factor = spread(r, &c, LEFT, left, type, point);
        Val product =
            tj_apply_combiner(r, element->kind == TYPE_FLOAT ? COMBINE_MULF : COMBINE_MULI, factor,
                              spread(r, &c, RIGHT, right, type, point));
        Val next = tj_apply_combiner(r, combiner, sum, product);
        sum = masking
                  ? tj_apply_select(r, spread(r, &c, MASK, masking->mask, type, point), next, sum)
                  : next;
    }
    if (adds_last)
        sum = tj_apply_combiner(r, combiner, sum, args[ACCUMULATOR]);
    return tj_masked_result(r, op, masking, sum);
}

const OpDef tj_vector_contract_ops[] = {
    {"vector.contract", parse_contract, lower_contract, 3, 0, 0},
    {0},
};
