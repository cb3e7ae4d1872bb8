/* The types that memref ops may have. A lowering takes the sizes and strides that the result's type
 * fixes on trust, so a type that MLIR would not infer must not get past. */
#include "dialects/dialect.h"
#include "lower/descriptor.h"

#include <inttypes.h>

static TypeRef source_of(const Operation *op)
{
    return op->operands.at->type;
}

static TypeRef result_of(const Operation *op)
{
    return op->results.at->type;
}

static bool does_not_give(Lowerer *l, const Operation *op)
{
    return tj_op_error(l, "does not give a result of type %s", tj_type_text(l, result_of(op)));
}

static int64_t product(int64_t a, int64_t b)
{
    if (!a || !b)
        return 0;
    return a == DYNAMIC || b == DYNAMIC ? DYNAMIC : (int64_t)((uint64_t)a * (uint64_t)b);
}

static int64_t sum(int64_t a, int64_t b)
{
    return a == DYNAMIC || b == DYNAMIC ? DYNAMIC : (int64_t)((uint64_t)a + (uint64_t)b);
}

static bool may_equal(int64_t a, int64_t b)
{
    return a == b || a == DYNAMIC || b == DYNAMIC;
}

/* MLIR's strides for a memref with no elements follow no useful rule. */
static bool is_empty(TypeRef type)
{
    for (uint32_t i = 0; i < type->rank; i++)
        if (!type->shape[i])
            return true;
    return false;
}

static bool verify_same_space(Lowerer *l, const Operation *op)
{
    TypeRef from = source_of(op);
    TypeRef to = result_of(op);
    return (from->memory_space == to->memory_space &&
            strcmp(from->name ? from->name : "", to->name ? to->name : "") == 0) ||
           tj_op_error(l, "cannot change the memory space; use 'memref.memory_space_cast'");
}

static bool verify_cast(Lowerer *l, const Operation *op)
{
    TypeRef from = source_of(op);
    TypeRef to = result_of(op);
    bool fits = from->kind == TYPE_MEMREF || to->kind == TYPE_MEMREF;
    if (from->kind == to->kind && fits && !is_empty(from) && !is_empty(to)) {
        fits = may_equal(from->offset, to->offset);
        for (uint32_t i = 0; i < from->rank; i++)
            fits &= from->shape[i] == 1 || to->shape[i] == 1 ||
                    may_equal(from->strides[i], to->strides[i]);
    }
    return fits
               ? verify_same_space(l, op)
               : tj_op_error(l, "cannot cast %s to %s", tj_type_text(l, from), tj_type_text(l, to));
}

static bool verify_space_cast(Lowerer *l, const Operation *op)
{
    TypeRef from = source_of(op);
    TypeRef to = result_of(op);
    bool is_same =
        from->kind == to->kind && from->has_layout == to->has_layout && from->offset == to->offset;
    for (uint32_t i = 0; is_same && i < from->rank; i++)
        is_same = from->shape[i] == to->shape[i] && from->strides[i] == to->strides[i];
    return is_same || tj_op_error(l, "can change only the memory space; use 'memref.cast'");
}

static bool verify_dim(Lowerer *l, const Operation *op)
{
    if (source_of(op)->kind == TYPE_UNRANKED) /* its size is loaded, and yet a symbol */
        return tj_note_affine_input(l, op->results.at->one, true);
    return source_of(op)->rank || tj_op_error(l, "needs a memref that has a dimension");
}

static bool verify_ranked(Lowerer *l, const Operation *op)
{
    for (uint32_t i = 0; i < op->operands.count; i++)
        if (!tj_check_ranked(l, op->operands.at[i].type))
            return false;
    return tj_require_operands(l, op, 1);
}

static bool verify_assumed_alignment(Lowerer *l, const Operation *op)
{
    int64_t bytes;
    return tj_attr_int(l, tj_require_attr(l, op, "alignment"), &bytes) &&
           ((bytes > 0 && bytes <= INT32_MAX && !(bytes & (bytes - 1))) ||
            tj_op_error(l, "needs an alignment that is a power of two")) &&
           verify_ranked(l, op);
}

typedef struct Slice {
    Ints offsets, sizes, strides;
} Slice;

static bool read_slice(Lowerer *l, const Operation *op, Slice *slice)
{
    MixedCursor cursor = {0};
    if (!tj_take_numbers(l, op, "static_offsets", &cursor, &slice->offsets) ||
        !tj_take_numbers(l, op, "static_sizes", &cursor, &slice->sizes) ||
        !tj_take_numbers(l, op, "static_strides", &cursor, &slice->strides))
        return false;
    if (op->is_generic && (tj_segment(op, 0).count != 1 ||
                           tj_segment(op, 1).count != tj_num_dynamic(slice->offsets) ||
                           tj_segment(op, 2).count != tj_num_dynamic(slice->sizes)))
        return tj_op_error(l, "has the wrong groups of operands");
    for (uint32_t i = 0; i < slice->offsets.count + slice->sizes.count; i++) {
        int64_t number = i < slice->offsets.count ? slice->offsets.at[i]
                                                  : slice->sizes.at[i - slice->offsets.count];
        if (number < 0 && number != DYNAMIC)
            return tj_op_error(l, "cannot take %" PRId64 " as an offset or a size", number);
    }
    return verify_same_space(l, op);
}

static bool stays_inside(const Slice *slice, uint32_t dim, int64_t limit)
{
    int64_t offset = slice->offsets.at[dim];
    int64_t size = slice->sizes.at[dim];
    if (limit == DYNAMIC || offset == DYNAMIC)
        return true;
    if (size == DYNAMIC || slice->strides.at[dim] == DYNAMIC)
        return offset < limit;
    return offset < limit && offset + (__int128)(size - 1) * slice->strides.at[dim] < limit;
}

static bool verify_subview(Lowerer *l, const Operation *op)
{
    TypeRef from = source_of(op);
    TypeRef to = result_of(op);
    Slice slice;
    if (!read_slice(l, op, &slice))
        return false;
    int64_t offset = from->offset;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < from->rank; i++) {
        if (!stays_inside(&slice, i, from->shape[i]))
            return tj_op_error(l, "goes past the end of dimension %u of %s", i,
                               tj_type_text(l, from));
        offset = sum(offset, product(slice.offsets.at[i], from->strides[i]));
        kept += kept < to->rank && to->shape[kept] == slice.sizes.at[i] &&
                to->strides[kept] == product(from->strides[i], slice.strides.at[i]);
    }
    return (kept == to->rank && offset == to->offset) || is_empty(from) || is_empty(to) ||
           does_not_give(l, op);
}

static bool verify_reinterpret_cast(Lowerer *l, const Operation *op)
{
    TypeRef to = result_of(op);
    Slice slice;
    if (!read_slice(l, op, &slice))
        return false;
    bool fits = to->offset == DYNAMIC || to->offset == slice.offsets.at[0];
    for (uint32_t i = 0; i < to->rank; i++)
        fits &= (to->shape[i] == DYNAMIC || to->shape[i] == slice.sizes.at[i]) &&
                (to->strides[i] == DYNAMIC || to->strides[i] == slice.strides.at[i]);
    return fits || is_empty(to) || does_not_give(l, op);
}

static bool verify_no_layouts(Lowerer *l, const Operation *op)
{
    return (!source_of(op)->has_layout && !result_of(op)->has_layout) ||
           tj_op_error(l, "needs memrefs with no layout");
}

static bool verify_view(Lowerer *l, const Operation *op)
{
    return verify_no_layouts(l, op) && verify_same_space(l, op);
}

static bool verify_transpose(Lowerer *l, const Operation *op)
{
    TypeRef from = source_of(op);
    TypeRef to = result_of(op);
    Ints dims;
    if (!tj_attr_permutation(l, tj_find_attr(op, "permutation"), from->rank, &dims))
        return false;
    bool fits = from->offset == to->offset;
    for (uint32_t i = 0; i < to->rank; i++)
        fits &=
            to->shape[i] == from->shape[dims.at[i]] && to->strides[i] == from->strides[dims.at[i]];
    return (fits || is_empty(to) || does_not_give(l, op)) && verify_same_space(l, op);
}

/* The dimensions [first, end) of `fine`, which make up dimension `whole` of `coarse`. */
typedef struct Group {
    TypeRef fine, coarse;
    uint32_t first, end, whole;
} Group;

static bool has_size_of_parts(Group group)
{
    int64_t size = 1;
    bool is_dynamic = false;
    for (uint32_t i = group.first; i < group.end; i++) {
        is_dynamic |= group.fine->shape[i] == DYNAMIC;
        size = product(size, group.fine->shape[i]);
    }
    return group.coarse->shape[group.whole] == (is_dynamic ? DYNAMIC : size);
}

static bool has_expanded_strides(Group group)
{
    int64_t stride = group.coarse->strides[group.whole];
    for (uint32_t i = group.end; i-- > group.first; stride = product(stride, group.fine->shape[i]))
        if (group.fine->strides[i] != stride)
            return false;
    return true;
}

/* The innermost dimension that is not of size 1 gives the stride, and the rest must follow on. */
static bool has_collapsed_stride(Group group)
{
    TypeRef fine = group.fine;
    uint32_t inner = group.end - 1;
    while (inner > group.first && fine->shape[inner] == 1)
        inner--;
    bool is_known = inner == group.first || fine->shape[inner] != DYNAMIC;
    int64_t stride = is_known ? fine->strides[inner] : DYNAMIC;
    if (group.coarse->strides[group.whole] != stride)
        return false;
    for (uint32_t i = inner; i > group.first; i--) {
        stride = product(stride, fine->shape[i]);
        if (fine->shape[i - 1] != 1 && !may_equal(stride, fine->strides[i - 1]))
            return false;
    }
    return true;
}

static bool verify_groups(Lowerer *l, const Operation *op, Group group, bool (*has_strides)(Group))
{
    bool has_layout = source_of(op)->has_layout;
    bool fits =
        has_layout == result_of(op)->has_layout && group.fine->offset == group.coarse->offset;
    AttrWalk walk = tj_attr_walk(l, tj_find_attr(op, "reassociation"));
    for (Ints dims; tj_attr_next(l, &walk) && tj_attr_ints(l, walk.value, &dims); group.whole++) {
        group.first = group.end;
        group.end += dims.count;
        fits &=
            has_size_of_parts(group) && (!has_layout || is_empty(group.fine) || has_strides(group));
    }
    for (uint32_t i = group.end; i < group.fine->rank; i++)
        fits &= group.fine->shape[i] == 1 &&
                (group.fine == source_of(op) || group.fine->strides[i] == 1);
    return (fits || does_not_give(l, op)) && verify_same_space(l, op);
}

static bool verify_expand_shape(Lowerer *l, const Operation *op)
{
    return verify_groups(l, op, (Group){.fine = result_of(op), .coarse = source_of(op)},
                         has_expanded_strides);
}

static bool verify_collapse_shape(Lowerer *l, const Operation *op)
{
    return verify_groups(l, op, (Group){.fine = source_of(op), .coarse = result_of(op)},
                         has_collapsed_stride);
}

static bool verify_atomic_update(Lowerer *l, const Operation *op)
{
    TypeRef type = result_of(op);
    return (type->kind != TYPE_INDEX && type->signedness == SIGNLESS) ||
           tj_op_error(l, "needs a signless integer or a float, not %s", tj_type_text(l, type));
}

static bool verify_allocation(Lowerer *l, const Operation *op)
{
    return result_of(op)->has_layout || tj_segment(op, 0).count == op->operands.count ||
           tj_op_error(l, "needs all its operands as sizes, in the first group");
}

static bool verify_global(Lowerer *l, const Operation *op)
{
    Attr value = tj_find_attr(op, "initial_value");
    return tj_verify_named(l, "sym_visibility", tj_find_attr(op, "sym_visibility")) &&
           (!value ||
            1 << tj_attr_kind(value) &
                (1 << ATTR_UNIT | 1 << ATTR_DENSE | 1 << ATTR_RESOURCE | 1 << ATTR_SPARSE) ||
            tj_op_error(l, "needs elements, such as 'dense<0>', as its value"));
}

const OpRule tj_memref_rules[] = {
    {"memref.cast", verify_cast},
    {"memref.memory_space_cast", verify_space_cast},
    {"memref.dim", verify_dim},
    {"memref.assume_alignment", verify_assumed_alignment},
    {"memref.distinct_objects", verify_ranked},
    {"memref.subview", verify_subview},
    {"memref.reinterpret_cast", verify_reinterpret_cast},
    {"memref.view", verify_view},
    {"memref.reshape", verify_no_layouts},
    {"memref.transpose", verify_transpose},
    {"memref.expand_shape", verify_expand_shape},
    {"memref.collapse_shape", verify_collapse_shape},
    {"memref.realloc", verify_same_space},
    {"memref.atomic_rmw", verify_atomic_update},
    {"memref.generic_atomic_rmw", verify_atomic_update},
    {"memref.alloca_scope", NULL},
    {"memref.alloc", verify_allocation},
    {"memref.global", verify_global},
    {0},
};
