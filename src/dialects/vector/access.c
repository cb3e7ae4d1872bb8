/* The vector dialect's loads and stores, but for transfers. */
#include "dialects/dialect.h"
#include "lower/bounds.h"
#include "lower/tensor/tensor.h"
#include "lower/vector/vector.h"

/* OpDef.code */
enum { STORES = 1, COMPRESSED = 2 };

/* `%memref[%i, %j]` */
static bool parse_element(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_parse_operands_in(p, op, '[', p->l->index);
}

static bool parse_plain(Parser *p, Operation *op)
{
    uint32_t memref = op->def->code & STORES;
    if ((memref && (!tj_parse_operand(p, op) || !tj_expect(p, ','))) || !parse_element(p, op) ||
        !tj_parse_attr_dict(p, op) || !tj_parse_memref_type(p, op, memref) || !tj_expect(p, ','))
        return false;
    TypeRef type = tj_parse_type(p);
    return memref ? tj_resolve(p, op, 0, type) : tj_add_result_type(p->l, op, type);
}

/* The vector's dimensions are the memref's last. */
static Address row_address(Lowerer *l, const TypedValue *memref, Address start, TypeRef type,
                           int64_t row)
{
    for (uint32_t back = 2; back <= type->rank; back++) {
        int64_t size = type->shape[type->rank - back];
        start =
            tj_address_step(l, start, tj_i64(l, row % size),
                            tj_memref_stride(l, memref, memref->type->rank - back), type->element);
        row /= size;
    }
    return start;
}

static bool lower_plain(Lowerer *l, Operation *op)
{
    bool is_store = op->def->code & STORES;
    if (!tj_require_operands(l, op, is_store + 1))
        return false;
    const TypedValue *memref = &op->operands.at[is_store];
    TypeRef type = is_store ? op->operands.at[0].type : tj_result_type(l, op);
    Address start;
    if (!tj_check_vector(l, type) ||
        !tj_element_address(l, memref, tj_operands_from(op, is_store + 1), &start))
        return false;
    /* A memref of such vectors holds each as a whole. */
    TypeRef piece = type;
    if (memref->type->element != type) {
        if (type->rank > 1 && type->rank > memref->type->rank)
            return tj_op_error(l, "needs a memref of at least the vector's rank");
        piece = tj_row_type(l, type->element, tj_lanes(type).row_length);
        if (!piece || !tj_check_element(l, memref->type, type->element))
            return false;
    }
    if (tj_checks_bounds(l))
        tj_check_footprint(l, &(Footprint){memref, tj_operands_from(op, is_store + 1), type,
                                           .rank = memref->type->element == type ? 0 : type->rank});
    TypedValue result;
    Value *parts = tj_new_typed(l, &result, type);
    for (uint32_t i = 0; parts && i < type->count / piece->count; i++) {
        Address at = piece == type ? start : row_address(l, memref, start, type, i);
        if (is_store)
            tj_store(l, tj_get_row(l, op->operands.at[0], piece, i), at.base, at.offset, 0);
        else
            tj_put_row(parts, i, tj_load(l, piece, at.base, at.offset, 0));
    }
    return parts && (is_store || tj_result(l, op, result));
}

/* `, %mask, %values attr-dict : memref, T, ...`, where the types are those of the last operands;
 * then for a load `into result`. */
static bool parse_masked_tail(Parser *p, Operation *op, uint32_t first_typed)
{
    if (!tj_expect(p, ',') || !tj_parse_operands(p, op) || !tj_parse_attr_dict(p, op) ||
        !tj_resolve(p, op, 0, tj_parse_colon_type(p)) || !tj_expect(p, ',') ||
        !tj_parse_operand_types(p, op, first_typed))
        return false;
    if (op->def->code & STORES)
        return !tj_eat_text(p, "->") || tj_add_result_type(p->l, op, tj_parse_type(p));
    return tj_expect_word(p, "into") && tj_add_result_type(p->l, op, tj_parse_type(p));
}

static bool parse_masked(Parser *p, Operation *op)
{
    return parse_element(p, op) && parse_masked_tail(p, op, op->operands.count);
}

/* The operands are the memref, its indices, and `num_others` that end with a mask and values. */
static bool begin_masked(Lowerer *l, const Operation *op, uint32_t num_others, LaneAccess *access)
{
    if (!tj_require_operands(l, op, 1 + num_others))
        return false;
    const TypedValue *args = op->operands.at;
    const TypedValue *values = &args[op->operands.count - 1];
    *access = (LaneAccess){.mask = values - 1,
                           .is_compressed = op->def->code & COMPRESSED,
                           .is_store = op->def->code & STORES};
    TypedValues indices = {args + 1, op->operands.count - 1 - num_others};
    return tj_element_address(l, args, indices, &access->start) &&
           tj_check_mask(l, access->mask->type, values->type) &&
           tj_check_element(l, args[0].type, values->type->element);
}

static bool check_lanes(Lowerer *l, const TypedValue *memref, const LaneAccess *access)
{
    return !tj_checks_bounds(l) ||
           tj_check_footprint(l, &(Footprint){.memref = memref,
                                              .indices = {memref + 1, memref->type->rank},
                                              .tile = access->mask->type,
                                              .rank = 1,
                                              .mask = access->mask,
                                              .positions = access->positions,
                                              .is_compressed = access->is_compressed});
}

static bool lower_masked(Lowerer *l, Operation *op)
{
    LaneAccess access;
    return begin_masked(l, op, 2, &access) && check_lanes(l, op->operands.at, &access) &&
           tj_lower_lane_access(l, op, &access, access.mask[1]);
}

static bool parse_gathered(Parser *p, Operation *op)
{
    return parse_element(p, op) && tj_expect(p, '[') && tj_parse_operand(p, op) &&
           tj_expect(p, ']') && parse_masked_tail(p, op, op->operands.count - 1);
}

static TypedValue flatten(Lowerer *l, TypedValue vector)
{
    TypeRef type = tj_row_type(l, vector.type->element, vector.type->count);
    return type ? tj_pick_run(l, type, vector, 0) : vector;
}

static bool lower_gathered_in_memref(Lowerer *l, Operation *op)
{
    LaneAccess access;
    if (!begin_masked(l, op, 3, &access))
        return false;
    const TypedValue *memref = op->operands.at;
    TypedValue offsets = access.mask[-1];
    TypedValue values = access.mask[1];
    if (!tj_check_mask(l, access.mask->type, offsets.type) ||
        !tj_check_integer(l, offsets.type->element))
        return false;
    TypedValue mask = *access.mask;
    Masking *masking = access.is_store ? NULL : tj_take_masking(l);
    if (masking) { /* as in MLIR, the enclosing mask replaces the op's own */
        mask = masking->mask;
        values = masking->passthru ? *masking->passthru : tj_zero(l, values.type);
        if (!tj_check_type(l, mask.type, access.mask->type) ||
            !tj_check_type(l, values.type, access.mask[1].type))
            return false;
    }

    uint32_t rank = memref->type->rank;
    if (rank)
        access.stride_bytes = tj_index_mul(l, tj_memref_stride(l, memref, rank - 1),
                                           tj_i64(l, (int64_t)values.type->element->size_bytes));
    offsets = flatten(l, offsets);
    TypedValue row = flatten(l, values);
    mask = flatten(l, mask);
    access.mask = &mask;
    access.positions = &offsets;
    return !tj_failed(l->diag) && check_lanes(l, memref, &access) &&
           tj_access_lanes(l, &access, &row) &&
           (access.is_store ||
            tj_masked_result(l, op, masking, tj_pick_run(l, values.type, row, 0)));
}

static bool lower_gathered(Lowerer *l, Operation *op)
{
    if (!op->operands.count || op->operands.at->type->kind != TYPE_TENSOR)
        return lower_gathered_in_memref(l, op);
    TypedValue tensor = op->operands.at[0];
    bool is_store = op->def->code & STORES;
    View view;
    if (!(is_store ? tj_writable_inline : tj_dense_view)(l, &tensor, &view))
        return false;
    op->operands.at[0] = tj_memref_of(l, &view);
    return lower_gathered_in_memref(l, op) &&
           (!is_store || tj_result(l, op, tj_tensor_of(l, tensor.type, &view)));
}

/* A memref's dimensions, and then those of the vector that it holds. */
static int64_t whole_size(TypeRef memref, uint32_t dim)
{
    return dim < memref->rank ? memref->shape[dim] : memref->element->shape[dim - memref->rank];
}

static TypeRef scalar_in(TypeRef memref)
{
    return memref->element->kind == TYPE_VECTOR ? memref->element->element : memref->element;
}

static bool hold_the_same(TypeRef a, TypeRef b)
{
    uint32_t rank = a->rank + a->element->rank;
    if (scalar_in(a) != scalar_in(b) || rank != b->rank + b->element->rank)
        return false;
    for (uint32_t i = 0; i < rank; i++)
        if (whole_size(a, i) != whole_size(b, i))
            return false;
    return true;
}

static bool lower_type_cast(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    Memref view;
    if (!tj_check_ranked(l, op->operands.at[0].type) || !tj_check_ranked(l, type))
        return false;
    if (!hold_the_same(op->operands.at[0].type, type))
        return tj_op_error(l, "cannot change the elements or their shape");
    tj_memref_unpack(l, &op->operands.at[0], &view);
    if (!tj_memref_set_sizes(l, &view, type, (TypedValues){0}))
        return false;
    tj_memref_set_row_major(l, &view, type->rank);
    return tj_result(l, op, tj_memref_pack(l, type, &view));
}

const OpDef tj_vector_access_ops[] = {
    {"vector.load", parse_plain, lower_plain, VARIADIC, 0, 0},
    {"vector.store", parse_plain, lower_plain, VARIADIC, 0, STORES},
    {"vector.maskedload", parse_masked, lower_masked, VARIADIC, 0, 0},
    {"vector.maskedstore", parse_masked, lower_masked, VARIADIC, 0, STORES},
    {"vector.expandload", parse_masked, lower_masked, VARIADIC, 0, COMPRESSED},
    {"vector.compressstore", parse_masked, lower_masked, VARIADIC, 0, COMPRESSED | STORES},
    {"vector.gather", parse_gathered, lower_gathered, VARIADIC, 0, 0},
    {"vector.scatter", parse_gathered, lower_gathered, VARIADIC, 0, STORES},
    {"vector.type_cast", tj_parse_cast, lower_type_cast, 1, 0, 0},
    {0},
};
