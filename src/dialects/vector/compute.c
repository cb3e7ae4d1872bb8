/* The vector dialect's arithmetic, reductions and masks. Floats are combined in the order of MLIR's
 * own lowering, so that they round alike. */
#include "dialects/dialect.h"
#include "lower/vector/vector.h"

static const char mask_name[] = "vector.mask";

Masking *tj_take_masking(Lowerer *l)
{
    const Operation *owner = l->region->owner;
    if (!owner || !owner->def || owner->def->name != mask_name)
        return NULL;
    Masking *masking = l->region->context;
    masking->is_used = true;
    if (masking->passthru && strcmp(l->op->def->name, "vector.gather") != 0 &&
        strcmp(l->op->def->name, "vector.transfer_read") != 0)
        tj_op_error(l, "takes no value for the lanes that its mask leaves out");
    return masking;
}

bool tj_masked_result(Lowerer *l, Operation *op, Masking *masking, TypedValue result)
{
    if (masking)
        masking->result = result;
    return tj_result(l, op, result);
}

static bool parse_mask(Parser *p, Operation *op)
{
    if (!tj_parse_operands(p, op) || !tj_parse_region(p, op) || !tj_parse_attr_dict(p, op) ||
        !tj_resolve(p, op, 0, tj_parse_colon_type(p)) || !tj_parse_arrow_types(p, op))
        return false;
    return op->operands.count == 1 || tj_resolve(p, op, 1, tj_result_type(p->l, op));
}

static bool lower_mask(Lowerer *l, Operation *op)
{
    if (!tj_require_operands(l, op, 1))
        return false;
    const TypedValue *args = op->operands.at;
    Masking masking = {.mask = args[0], .passthru = op->operands.count > 1 ? &args[1] : NULL};
    RegionCall body = {.terminator = "vector.yield", .may_omit_yield = true, .context = &masking};
    if (!tj_check_mask(l, args[0].type, args[0].type) || !tj_read_region(l, op, 0, &body))
        return false;
    if (!masking.is_used)
        return tj_needs_rewrite(l, op->start, "this use of vector.mask");
    return !masking.result.type || tj_result(l, op, masking.result);
}

static bool parse_create_mask(Parser *p, Operation *op)
{
    return tj_parse_operands(p, op) && tj_resolve_from(p, op, 0, p->l->index) &&
           tj_parse_result_only(p, op);
}

static bool check_num_counts(Lowerer *l, TypeRef type, uint32_t count)
{
    return tj_check_mask(l, type, type) &&
           (count == (type->rank ? type->rank : 1) ||
            tj_op_error(l, "needs a size for each dimension of %s", tj_type_text(l, type)));
}

static bool lower_create_mask(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    Value counts[MAX_RANK];
    if (!check_num_counts(l, type, op->operands.count) ||
        !tj_check_indices(l, tj_operands_from(op, 0)))
        return false;
    for (uint32_t i = 0; i < op->operands.count; i++)
        counts[i] = op->operands.at[i].one;
    return tj_result(l, op, tj_box_mask(l, type, counts));
}

static bool parse_constant_mask(Parser *p, Operation *op)
{
    return tj_add_attr(p->l, op, "mask_dim_sizes", tj_parse_untyped_attr(p)) &&
           tj_parse_result_only(p, op);
}

static bool lower_constant_mask(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    Value counts[MAX_RANK];
    Ints sizes;
    if (!tj_attr_ints(l, tj_require_attr(l, op, "mask_dim_sizes"), &sizes) ||
        !check_num_counts(l, type, sizes.count))
        return false;
    for (uint32_t i = 0; i < sizes.count; i++)
        counts[i] = tj_i64(l, sizes.at[i]);
    return tj_result(l, op, tj_box_mask(l, type, counts));
}

bool tj_lower_vector_fma(Lowerer *l, Operation *op)
{
    const TypedValue *args = op->operands.at;
    TypeRef type = args[0].type;
    return tj_check_vector(l, type) && tj_check_combiner(l, COMBINE_MULF, type->element) &&
           tj_check_type(l, args[1].type, type) && tj_check_type(l, args[2].type, type) &&
           tj_result(l, op, tj_multiply_add(l, args[0], args[1], args[2]));
}

bool tj_combining_kind(Lowerer *l, const Operation *op, TypeRef element, Combiner *combiner)
{
    static const uint8_t combiners[] = {
        COMBINE_ADDI, COMBINE_MULI,     COMBINE_MINU,    COMBINE_MINS, COMBINE_MINNUMF,
        COMBINE_MAXU, COMBINE_MAXS,     COMBINE_MAXNUMF, COMBINE_AND,  COMBINE_OR,
        COMBINE_XOR,  COMBINE_MINIMUMF, COMBINE_MAXIMUMF};
    Attr attr = tj_find_attr(op, "kind");
    int kind = attr ? tj_attr_enum(l, attr,
                                   "add mul minui minsi minnumf maxui maxsi maxnumf and or xor "
                                   "minimumf maximumf")
                    : 0;
    if (kind < 0)
        return false;
    *combiner = combiners[kind];
    if (element->kind == TYPE_FLOAT && kind < 2)
        *combiner = kind ? COMBINE_MULF : COMBINE_ADDF;
    return tj_check_combiner(l, *combiner, element);
}

/* `<add>, %a, %b` */
static bool parse_kind_and_operands(Parser *p, Operation *op)
{
    Attr kind = tj_attr_here(p);
    if (*p->at == '<' ? !tj_verify_body(p, "vector.kind") : !(kind = tj_parse_untyped_attr(p)))
        return false;
    return tj_add_attr(p->l, op, "kind", kind) && tj_expect(p, ',') && tj_parse_operands(p, op);
}

/* `: source KEYWORD result`; an accumulator has the result's type. */
static bool parse_reduced_types(Parser *p, Operation *op, const char *keyword)
{
    return tj_resolve(p, op, 0, tj_parse_colon_type(p)) && tj_expect_word(p, keyword) &&
           tj_add_result_type(p->l, op, tj_parse_type(p)) &&
           tj_resolve_from(p, op, 1, tj_result_type(p->l, op));
}

/* Operand 0, with whatever a vector.mask leaves out made neutral. */
static bool find_reduced(Lowerer *l, const Operation *op, const Masking *masking,
                         Combiner *combiner, TypedValue *source)
{
    *source = op->operands.at[0];
    if (!tj_check_vector(l, source->type) ||
        !tj_combining_kind(l, op, source->type->element, combiner) ||
        (masking && !tj_check_mask(l, masking->mask.type, source->type)))
        return false;
    if (masking)
        *source = tj_neutralize(l, *combiner, masking->mask, *source);
    return true;
}

static bool parse_reduction(Parser *p, Operation *op)
{
    return parse_kind_and_operands(p, op) && tj_parse_modifiers(p, op) &&
           parse_reduced_types(p, op, "into");
}

static bool lower_reduction(Lowerer *l, Operation *op)
{
    Masking *masking = tj_take_masking(l);
    Combiner combiner;
    TypedValue row;
    if (!tj_require_operands(l, op, 1) || !find_reduced(l, op, masking, &combiner, &row) ||
        !tj_check_row(l, row.type))
        return false;
    TypeRef element = row.type->element;
    const TypedValue *start = op->operands.count > 1 ? &op->operands.at[1] : NULL;
    TypedValue zero = tj_zero(l, element);
    if (!start && combiner == COMBINE_ADDF)
        start = &zero;
    return (!start || tj_check_type(l, start->type, element)) &&
           tj_masked_result(l, op, masking,
                            tj_reduce(l, combiner, start, row, tj_reduction_flags(l, op)));
}

static bool parse_multi_reduction(Parser *p, Operation *op)
{
    return parse_kind_and_operands(p, op) && tj_parse_attr_dict(p, op) &&
           tj_add_attr(p->l, op, "reduction_dims", tj_parse_untyped_attr(p)) &&
           parse_reduced_types(p, op, "to");
}

int64_t tj_dims_offset(const Dims *dims, int64_t point)
{
    int64_t offset = 0;
    for (uint32_t dim = dims->rank; dim--; point /= dims->shape[dim])
        offset += point % dims->shape[dim] * dims->strides[dim];
    return offset;
}

static bool split_dims(Lowerer *l, TypeRef type, Ints chosen, Dims *reduced, Dims *kept)
{
    int64_t strides[MAX_RANK];
    tj_row_major_strides(type, strides);
    reduced->rank = kept->rank = 0;
    for (uint32_t dim = 0; dim < type->rank; dim++) {
        Dims *dims = kept;
        for (uint32_t i = 0; i < chosen.count; i++)
            dims = chosen.at[i] == dim ? reduced : dims;
        dims->shape[dims->rank] = type->shape[dim];
        dims->strides[dims->rank++] = strides[dim];
    }
    return reduced->rank == chosen.count ||
           tj_op_error(l, "names a dimension twice, or one that %s lacks", tj_type_text(l, type));
}

/* Combines one slice after another into the accumulator. */
static bool lower_multi_reduction(Lowerer *l, Operation *op)
{
    Masking *masking = tj_take_masking(l);
    Combiner combiner;
    TypedValue source;
    Ints chosen;
    Dims reduced, kept;
    if (!find_reduced(l, op, masking, &combiner, &source) ||
        !tj_attr_ints(l, tj_require_attr(l, op, "reduction_dims"), &chosen) ||
        !split_dims(l, source.type, chosen, &reduced, &kept))
        return false;
    TypeRef element = source.type->element;
    TypeRef type = tj_native_vector(l, element, kept.rank, kept.shape);
    TypedValue sum = op->operands.at[1];
    if (!type || !tj_check_type(l, sum.type, kept.rank || sum.type == type ? type : element))
        return false;
    if (source.type->rank == 2 && kept.rank == 1 && reduced.strides[0] == 1 &&
        kept.strides[0] > 1) {
        source = tj_transpose(l, source); /* so that each slice is a row */
        reduced.strides[0] = kept.shape[0];
        kept.strides[0] = 1;
    }
    for (uint64_t slice = 0; slice < source.type->count / type->count; slice++) {
        int64_t first = tj_dims_offset(&reduced, (int64_t)slice);
        TypedValue term = tj_pick_strided(l, type, source, first, kept.strides);
        term.type = sum.type; /* a vector of rank 0 has its element's parts */
        sum = tj_apply_combiner(l, combiner, term, sum);
    }
    return tj_masked_result(l, op, masking, sum);
}

static bool parse_scan(Parser *p, Operation *op)
{
    return parse_kind_and_operands(p, op) && tj_parse_attr_dict(p, op) && tj_expect(p, ':') &&
           tj_parse_operand_types(p, op, 0);
}

/* Gives each running total, and then the last. Only an exclusive scan uses the initial value. */
static bool lower_scan(Lowerer *l, Operation *op)
{
    Combiner combiner;
    TypedValue source;
    int64_t dim, is_inclusive;
    Dims scanned, kept;
    if (!find_reduced(l, op, NULL, &combiner, &source) ||
        !tj_attr_int(l, tj_require_attr(l, op, "reduction_dim"), &dim) ||
        !tj_attr_int(l, tj_require_attr(l, op, "inclusive"), &is_inclusive) ||
        !split_dims(l, source.type, (Ints){&dim, 1}, &scanned, &kept))
        return false;
    TypedValue total = op->operands.at[1];
    if (!tj_check_type(l, total.type,
                       tj_native_vector(l, source.type->element, kept.rank, kept.shape)))
        return false;
    TypedValue totals = source;
    for (int64_t i = 0; i < scanned.shape[0]; i++) {
        int64_t newest = is_inclusive ? i : i - 1;
        if (newest >= 0) {
            TypedValue term = tj_pick_strided(l, total.type, source,
                                              tj_dims_offset(&scanned, newest), kept.strides);
            total = i ? tj_apply_combiner(l, combiner, total, term) : term;
        }
        totals = tj_place_strided(l, totals, total, tj_dims_offset(&scanned, i), kept.strides);
    }
    return tj_result(l, op, totals) && tj_result(l, op, total);
}

/* The right operand is a row or a scalar. NULL after an error. */
static TypeRef outer_product_type(Lowerer *l, TypeRef left, TypeRef right)
{
    bool is_row = right->kind == TYPE_VECTOR;
    if (!tj_check_row(l, left) || (is_row && !tj_check_row(l, right)) ||
        !tj_check_type(l, is_row ? right->element : right, left->element))
        return NULL;
    int64_t shape[] = {(int64_t)left->count, (int64_t)right->count};
    return tj_native_vector(l, left->element, is_row ? 2 : 1, shape);
}

static bool parse_outer_product(Parser *p, Operation *op)
{
    if (!tj_parse_operands(p, op) || !tj_parse_attr_dict(p, op) ||
        !tj_require_operands(p->l, op, 2) || !tj_resolve(p, op, 0, tj_parse_colon_type(p)) ||
        !tj_expect(p, ',') || !tj_resolve(p, op, 1, tj_parse_type(p)))
        return false;
    if (!op->operands.at[0].type->is_native || !op->operands.at[1].type->is_native)
        return tj_decline(p->l);
    TypeRef type = outer_product_type(p->l, op->operands.at[0].type, op->operands.at[1].type);
    return type && tj_resolve_from(p, op, 2, type);
}

static bool lower_outer_product(Lowerer *l, Operation *op)
{
    Masking *masking = tj_take_masking(l);
    const TypedValue *args = op->operands.at;
    TypeRef type =
        tj_require_operands(l, op, 2) ? outer_product_type(l, args[0].type, args[1].type) : NULL;
    Combiner combiner;
    if (!type || !tj_combining_kind(l, op, type->element, &combiner) ||
        (masking && !tj_check_mask(l, masking->mask.type, type)))
        return false;
    TypedValue left = tj_pick_strided(l, type, args[0], 0, (int64_t[]){1, 0});
    TypedValue right = type->rank == 2 ? tj_pick_strided(l, type, args[1], 0, (int64_t[]){0, 1})
                                       : tj_splat(l, type, args[1]);
    Combiner multiply = type->element->kind == TYPE_FLOAT ? COMBINE_MULF : COMBINE_MULI;
    if (op->operands.count == 2)
        return tj_masked_result(l, op, masking, tj_apply_combiner(l, multiply, left, right));
    if (!tj_check_type(l, args[2].type, type))
        return false;
    TypedValue result =
        combiner == COMBINE_ADDF
            ? tj_multiply_add(l, left, right, args[2])
            : tj_apply_combiner(l, combiner, tj_apply_combiner(l, multiply, left, right), args[2]);
    if (masking)
        result = tj_apply_select(l, masking->mask, result, args[2]);
    return tj_masked_result(l, op, masking, result);
}

const OpDef tj_vector_compute_ops[] = {
    {mask_name, parse_mask, lower_mask, VARIADIC, TRAIT_REGIONS, 0},
    {"vector.yield", tj_parse_typed_operands, tj_lower_yield, VARIADIC, TRAIT_ENDS_BLOCK, 0},
    {"vector.create_mask", parse_create_mask, lower_create_mask, VARIADIC, 0, 0},
    {"vector.constant_mask", parse_constant_mask, lower_constant_mask, 0, 0, 0},
    {"vector.fma", tj_parse_same_type, tj_lower_vector_fma, 3, 0, 0},
    {"vector.reduction", parse_reduction, lower_reduction, VARIADIC, 0, 0},
    {"vector.multi_reduction", parse_multi_reduction, lower_multi_reduction, 2, 0, 0},
    {"vector.scan", parse_scan, lower_scan, 2, 0, 0},
    {"vector.outerproduct", parse_outer_product, lower_outer_product, VARIADIC, 0, 0},
    {0},
};
