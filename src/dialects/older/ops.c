/* Ops as older releases wrote them. Each is put into today's terms and lowered by today's row. */
#include "dialects/older/older.h"

#include "dialects/llvm/llvm.h"
#include "lower/descriptor.h"
#include "lower/vector/vector.h"

static Attr find_pointee(const Parser *p, const Operation *op)
{
    static const char typed[] = "!llvm.ptr<";
    const char *at = op->start < p->at && tj_needs_verifying(p->l, op->start)
                         ? memmem(op->start, (size_t)(p->at - op->start), typed, strlen(typed))
                         : NULL;
    at = at ? tj_skip_space(at + strlen(typed)) : NULL;
    return at && !tj_char_is(*at, CHAR_DIGIT) ? tj_text_attr(at) : NULL;
}

TypeRef tj_older_pointee(Parser *p, const Operation *op, const char *missing)
{
    Attr pointee = find_pointee(p, op);
    return pointee || tj_expected(p, missing) ? tj_attr_as_type(p->l, pointee) : NULL;
}

bool tj_add_older_element_type(Parser *p, Operation *op, const OpSchema *schema)
{
    bool lacks_it =
        tj_find_attr_rule(schema, tj_text_of("elem_type")) && !tj_find_attr(op, "elem_type");
    Attr pointee = lacks_it ? find_pointee(p, op) : NULL;
    return !pointee || tj_add_attr(p->l, op, "elem_type", pointee);
}

static const OpDef *row_named(const char *name)
{
    return tj_find_row((Text){name, strlen(name)});
}

static bool lower_as(Lowerer *l, Operation *op, const char *name)
{
    op->def = row_named(name);
    op->segments.count = tj_find_attr(op, "operand_segment_sizes") ? 0 : op->segments.count;
    return tj_lower_generic(l, op);
}

static bool lower_as_today(Lowerer *l, Operation *op)
{
    return lower_as(l, op, op->def->name);
}

static bool rename_attr(Lowerer *l, Operation *op, const char *old, const char *new)
{
    return tj_add_attr(l, op, new, tj_require_attr(l, op, old));
}

/* By OpDef.code. */
static const char *const new_names[] = {"llvm.mlir.zero",
                                        "math.absf",
                                        "llvm.intr.stepvector",
                                        "llvm.intr.vector.interleave2",
                                        "llvm.intr.vector.deinterleave2",
                                        "vector.broadcast"};

static bool lower_renamed(Lowerer *l, Operation *op)
{
    return lower_as(l, op, new_names[op->def->code]);
}

/* The flags of these intrinsics were operands, as they still are in a call by name. */
static bool lower_with_flag_operands(Lowerer *l, Operation *op)
{
    op->def = row_named(op->def->name);
    return tj_lower_op(l, op);
}

/* `%value, %address : !llvm.ptr<T>` */
static bool parse_store(Parser *p, Operation *op)
{
    return tj_llvm_parse_flag(p, op, "volatile", "volatile_") && tj_parse_operands(p, op) &&
           tj_parse_attr_dict(p, op) && tj_resolve(p, op, 1, tj_parse_colon_type(p)) &&
           tj_resolve(p, op, 0, tj_older_pointee(p, op, "','"));
}

static bool parse_bare_pointer(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_resolve(p, op, 0, p->l->ptr) && tj_parse_attr_dict(p, op);
}

/* An indirect call did not state its callee's type, and no call had `vararg`. */
static bool parse_call(Parser *p, Operation *op)
{
    bool is_indirect = *p->at == '%';
    return (is_indirect ? tj_parse_operand(p, op) && tj_resolve(p, op, 0, p->l->ptr)
                        : tj_parse_symbol_attr(p, op, "callee")) &&
           tj_parse_operands_in(p, op, '(', NULL) && tj_parse_attr_dict(p, op) &&
           tj_expect(p, ':') && tj_parse_call_type(p, op, is_indirect);
}

static bool lower_call(Lowerer *l, Operation *op)
{
    Attr callee = tj_find_attr(op, "callee");
    SymbolId symbol = callee ? tj_use_symbol(l, callee, NULL) : 0;
    TypeRef declared = tj_symbol_info(l, symbol)->type;
    op->type = declared && declared->is_variadic ? declared : NULL;
    return lower_as_today(l, op);
}

static bool parse_metadata(Parser *p, Operation *op)
{
    return tj_parse_symbol_attr(p, op, "sym_name") && tj_parse_attr_dict_with_keyword(p, op) &&
           tj_parse_region(p, op);
}

/* `%scalar : vector<...>` */
static bool parse_splat(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_parse_result_only(p, op) &&
           tj_check_vector(p->l, tj_result_type(p->l, op)) &&
           tj_resolve(p, op, 0, tj_result_type(p->l, op)->element);
}

/* `%vector[%i : T] : V`, with `%element,` first for an insertion. OpDef.code counts those. */
static bool parse_element(Parser *p, Operation *op)
{
    uint32_t vector = op->def->code - 1;
    if (!tj_parse_operands(p, op) || !tj_expect(p, '[') ||
        (*p->at != ']' &&
         !(tj_parse_operand(p, op) && tj_resolve(p, op, vector + 1, tj_parse_colon_type(p)))) ||
        !tj_expect(p, ']') || !tj_parse_attr_dict(p, op))
        return false;
    TypeRef type = tj_parse_colon_type(p);
    return tj_resolve(p, op, vector, type) && tj_check_vector(p->l, type) &&
           (!vector || tj_resolve(p, op, 0, type->element)) &&
           tj_add_result_type(p->l, op, vector ? type : type->element);
}

static const char *const position_ops[] = {NULL, "vector.extract", "vector.insert"};

static bool lower_element(Lowerer *l, Operation *op)
{
    bool has_position = op->operands.count == op->def->code + 1U;
    if (has_position) {
        TypedValue *position = &op->operands.at[op->def->code];
        if (!tj_check_integer(l, position->type))
            return false;
        *position = tj_int_cast(l, *position, l->index, false);
    }
    op->is_generic = false;
    return tj_add_number(l, op, has_position) && (!has_position || tj_add_number(l, op, DYNAMIC)) &&
           lower_as(l, op, position_ops[op->def->code]);
}

/* `%vector[0, 1] : V`, with no result type. */
static bool parse_extract(Parser *p, Operation *op)
{
    if (!tj_parse_operand(p, op) || !tj_parse_mixed_list(p, op, '[') || !tj_parse_attr_dict(p, op))
        return false;
    TypeRef type = tj_parse_colon_type(p);
    uint32_t depth = (uint32_t)op->numbers.at[0];
    if (!tj_resolve(p, op, 0, type) || !tj_check_vector(p->l, type))
        return false;
    return tj_add_result_type(
        p->l, op,
        depth >= type->rank
            ? type->element
            : tj_type_vector(p->l, type->element, type->rank - depth, type->shape + depth));
}

static bool lower_at_position(Lowerer *l, Operation *op)
{
    return (!op->is_generic || rename_attr(l, op, "position", "static_position")) &&
           lower_as_today(l, op);
}

static bool lower_transpose(Lowerer *l, Operation *op)
{
    return rename_attr(l, op, "transp", "permutation") && lower_as_today(l, op);
}

/* Of `affine_map<(d0, d1)[s0] -> ...>`. */
static uint32_t count_map_inputs(Attr attr)
{
    const char *map = tj_attr_text(attr);
    uint32_t count = 0;
    for (const char *at = map + strcspn(map, "("); *at && *at != '-';) {
        size_t length = tj_word_at(at).length;
        count += length != 0;
        at += length ? length : 1;
    }
    return count;
}

/* The operands had no groups: the maps' inputs decided. */
static bool lower_affine_for(Lowerer *l, Operation *op)
{
    if (!rename_attr(l, op, "lower_bound", "lowerBoundMap") ||
        !rename_attr(l, op, "upper_bound", "upperBoundMap"))
        return false;
    uint32_t lower = count_map_inputs(tj_find_attr(op, "lower_bound"));
    uint32_t upper = lower + count_map_inputs(tj_find_attr(op, "upper_bound"));
    return tj_require_operands(l, op, upper) && TJ_PUSH(l->scratch, op->segments, lower) &&
           TJ_PUSH(l->scratch, op->segments, upper) &&
           TJ_PUSH(l->scratch, op->segments, op->operands.count) && lower_as_today(l, op);
}

/* `%source [[0, 1]] : T into U`, with no `output_shape`. */
static bool parse_expand_shape(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) &&
           tj_add_attr(p->l, op, "reassociation", tj_parse_untyped_attr(p)) &&
           tj_parse_attr_dict(p, op) && tj_parse_memref_type(p, op, 0) &&
           tj_expect_word(p, "into") && tj_add_result_type(p->l, op, tj_parse_type(p));
}

/* A group had at most one dynamic size, which is what the others leave. */
static bool add_dynamic_size(Lowerer *l, Operation *op, Ints group, uint32_t source_dim)
{
    TypeRef type = tj_result_type(l, op);
    uint64_t others = 1;
    uint32_t num_dynamic = 0;
    for (uint32_t i = 0; i < group.count; i++) {
        int64_t size = (uint64_t)group.at[i] < type->rank ? type->shape[group.at[i]] : 1;
        num_dynamic += size == DYNAMIC;
        others *= size == DYNAMIC ? 1 : (uint64_t)size;
    }
    if (!num_dynamic)
        return true;
    if (num_dynamic > 1 || !others || source_dim >= op->operands.at->type->rank)
        return tj_op_error(l, "needs an 'output_shape'");
    TypedValue whole = tj_typed(l->index, tj_memref_size(l, op->operands.at, source_dim));
    TypedValue size = tj_int_binary(l, INT_UDIV, whole, tj_int_const(l, l->index, (int64_t)others));
    return TJ_PUSH(l->scratch, op->operands, size);
}

static bool lower_expand_shape(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    if (tj_find_attr(op, "static_output_shape") || !tj_check_ranked(l, op->operands.at->type) ||
        !tj_check_ranked(l, type) || !tj_add_number(l, op, type->rank))
        return false;
    for (uint32_t i = 0; i < type->rank; i++)
        if (!tj_add_number(l, op, type->shape[i]))
            return false;
    AttrWalk walk = tj_attr_walk(l, tj_require_attr(l, op, "reassociation"));
    Ints group;
    for (uint32_t dim = 0; tj_attr_next(l, &walk); dim++)
        if (!tj_attr_ints(l, walk.value, &group) || !add_dynamic_size(l, op, group, dim))
            return false;
    op->is_generic = false;
    return lower_as_today(l, op);
}

/* `(%a) : T {...}` for each result, and then `scf.yield`. */
static bool parse_reductions(Parser *p, Operation *op)
{
    do {
        if (!tj_parse_operands_in(p, op, '(', NULL) ||
            !tj_resolve(p, op, op->operands.count - 1, tj_parse_colon_type(p)) ||
            !tj_parse_region(p, op) || !tj_skip_location(p))
            return false;
    } while (tj_eat_word(p, "scf.reduce"));
    tj_eat_word(p, "scf.yield");
    return true;
}

static bool lower_parallel_yield(Lowerer *l, Operation *op)
{
    return lower_as(l, op, "scf.reduce");
}

#define WITH_FLAGS(name, count)                                                                    \
    {"llvm.intr." name, NULL, lower_with_flag_operands, count, TRAIT_LLVM | TRAIT_OLDER, 0}

static const OpDef older_ops[] = {
    {"llvm.store", parse_store, lower_as_today, 2, TRAIT_LLVM | TRAIT_OLDER, 0},
    {"llvm.call", parse_call, lower_call, VARIADIC, TRAIT_LLVM | TRAIT_OLDER, 0},
    {"llvm.intr.stackrestore", parse_bare_pointer, lower_as_today, 1, TRAIT_LLVM | TRAIT_OLDER, 0},
    {"llvm.intr.vastart", parse_bare_pointer, lower_as_today, 1, TRAIT_LLVM | TRAIT_OLDER, 0},
    {"llvm.intr.vaend", parse_bare_pointer, lower_as_today, 1, TRAIT_LLVM | TRAIT_OLDER, 0},
    {"llvm.mlir.null", tj_parse_result_only, lower_renamed, 0, TRAIT_LLVM | TRAIT_OLDER, 0},
    {"math.abs", tj_parse_same_type, lower_renamed, 1, TRAIT_OLDER, 1},
    {"llvm.intr.experimental.stepvector", tj_parse_result_only, lower_renamed, 0,
     TRAIT_LLVM | TRAIT_OLDER, 2},
    {"llvm.intr.experimental.vector.interleave2", NULL, lower_renamed, 2, TRAIT_LLVM | TRAIT_OLDER,
     3},
    {"llvm.intr.experimental.vector.deinterleave2", NULL, lower_renamed, 1,
     TRAIT_LLVM | TRAIT_OLDER, 4},
    {"vector.splat", parse_splat, lower_renamed, 1, TRAIT_OLDER, 5},
    WITH_FLAGS("memcpy", 4),
    WITH_FLAGS("memcpy.inline", 4),
    WITH_FLAGS("memmove", 4),
    WITH_FLAGS("memset", 4),
    WITH_FLAGS("abs", 2),
    WITH_FLAGS("ctlz", 2),
    WITH_FLAGS("cttz", 2),
    WITH_FLAGS("is.fpclass", 2),
    WITH_FLAGS("prefetch", 4),
    {"llvm.metadata", parse_metadata, tj_llvm_lower_nothing, 0,
     TRAIT_IN_MODULE | TRAIT_REGIONS | TRAIT_LLVM | TRAIT_OLDER, 0},
    {"llvm.mlir.global_ctors", tj_llvm_parse_nothing, lower_as_today, 0,
     TRAIT_IN_MODULE | TRAIT_LLVM | TRAIT_OLDER, 0},
    {"llvm.mlir.global_dtors", tj_llvm_parse_nothing, lower_as_today, 0,
     TRAIT_IN_MODULE | TRAIT_LLVM | TRAIT_OLDER, 0},
    {"vector.extractelement", parse_element, lower_element, VARIADIC, TRAIT_OLDER, 1},
    {"vector.insertelement", parse_element, lower_element, VARIADIC, TRAIT_OLDER, 2},
    {"vector.extract", parse_extract, lower_at_position, 1, TRAIT_OLDER, 0},
    {"vector.insert", NULL, lower_at_position, 2, TRAIT_OLDER, 0},
    {"vector.transpose", NULL, lower_transpose, 1, TRAIT_OLDER, 0},
    {"affine.for", NULL, lower_affine_for, VARIADIC, TRAIT_REGIONS | TRAIT_OLDER, 0},
    {"memref.assume_alignment", NULL, tj_llvm_lower_nothing, 1, TRAIT_OLDER, 0},
    {"memref.expand_shape", parse_expand_shape, lower_expand_shape, 1, TRAIT_OLDER, 0},
    {"scf.reduce", parse_reductions, lower_as_today, VARIADIC,
     TRAIT_ENDS_BLOCK | TRAIT_REGIONS | TRAIT_OLDER, 0},
    {"scf.yield", tj_parse_typed_operands, lower_parallel_yield, 0, TRAIT_ENDS_BLOCK | TRAIT_OLDER,
     0},
};

const OpDef *tj_find_older_row(Text name)
{
    for (const OpDef *row = tj_older_tosa_ops; tj_starts_with(name, "tosa.") && row->name; row++)
        if (tj_text_is(name, row->name))
            return row;
    for (size_t i = 0; i < sizeof older_ops / sizeof *older_ops; i++)
        if (tj_text_is(name, older_ops[i].name))
            return &older_ops[i];
    for (const OpDef *row = tj_older_linalg_ops; row->name; row++)
        if (tj_text_is(name, row->name))
            return row;
    return NULL;
}
