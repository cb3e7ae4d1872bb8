/* Ops as older releases wrote them. Each is put into today's terms and lowered by today's row. */
#include "read/older/older.h"

#include "read/llvm/llvm.h"
#include "read/memref/descriptor.h"
#include "read/vector/vector.h"
#include "read/verify/verify.h"

TypeRef tj_older_pointee(Reader *r, const Operation *op, const char *missing)
{
    static const char typed[] = "!llvm.ptr<";
    const char *at = op->start < r->at && tj_needs_verifying(r, op->start)
                         ? memmem(op->start, (size_t)(r->at - op->start), typed, strlen(typed))
                         : NULL;
    at = at ? tj_skip_space(at + strlen(typed)) : NULL;
    if (at && !tj_char_is(*at, CHAR_DIGIT))
        return tj_attr_as_type(r, at);
    if (missing)
        tj_expected(r, missing);
    else
        tj_require_attr(r, op, "elem_type");
    return NULL;
}

static const OpDef *row_named(const char *name)
{
    return tj_find_row((Text){name, strlen(name)});
}

static bool lower_as(Reader *r, Operation *op, const char *name)
{
    op->def = row_named(name);
    op->segments.count = tj_find_attr(op, "operand_segment_sizes") ? 0 : op->segments.count;
    return tj_lower_built(r, op);
}

static bool lower_as_today(Reader *r, Operation *op)
{
    return lower_as(r, op, op->def->name);
}

static bool rename_attr(Reader *r, Operation *op, const char *old, const char *new)
{
    return tj_add_attr(r, op, new, tj_require_attr(r, op, old));
}

/* By OpDef.code. */
static const char *const new_names[] = {"llvm.mlir.zero",
                                        "math.absf",
                                        "llvm.intr.stepvector",
                                        "llvm.intr.vector.interleave2",
                                        "llvm.intr.vector.deinterleave2",
                                        "vector.broadcast"};

static bool lower_renamed(Reader *r, Operation *op)
{
    return lower_as(r, op, new_names[op->def->code]);
}

/* The flags of these intrinsics were operands, as they still are in a call by name. */
static bool lower_with_flag_operands(Reader *r, Operation *op)
{
    op->def = row_named(op->def->name);
    return tj_lower_op(r, op);
}

/* `%value, %address : !llvm.ptr<T>` */
static bool parse_store(Reader *r, Operation *op)
{
    return tj_llvm_parse_flag(r, op, "volatile", "volatile_") && tj_parse_operands(r, op) &&
           tj_parse_attr_dict(r, op) && tj_resolve(r, op, 1, tj_parse_colon_type(r)) &&
           tj_resolve(r, op, 0, tj_older_pointee(r, op, "','"));
}

static bool parse_bare_pointer(Reader *r, Operation *op)
{
    return tj_parse_operand(r, op) && tj_resolve(r, op, 0, r->ptr) && tj_parse_attr_dict(r, op);
}

/* An indirect call did not state its callee's type, and no call had `vararg`. */
static bool parse_call(Reader *r, Operation *op)
{
    bool is_indirect = *r->at == '%';
    return (is_indirect ? tj_parse_operand(r, op) && tj_resolve(r, op, 0, r->ptr)
                        : tj_parse_symbol_attr(r, op, "callee")) &&
           tj_parse_operands_in(r, op, '(', NULL) && tj_parse_attr_dict(r, op) &&
           tj_expect(r, ':') && tj_parse_call_type(r, op, is_indirect);
}

static bool lower_call(Reader *r, Operation *op)
{
    Attr callee = tj_find_attr(op, "callee");
    SymbolId symbol = callee ? tj_use_symbol(r, callee, NULL) : 0;
    TypeRef declared = tj_symbol_info(r, symbol)->type;
    op->type = declared && declared->is_variadic ? declared : NULL;
    return lower_as_today(r, op);
}

static bool parse_metadata(Reader *r, Operation *op)
{
    return tj_parse_symbol_attr(r, op, "sym_name") && tj_parse_attr_dict_with_keyword(r, op) &&
           tj_parse_region(r, op);
}

/* `%scalar : vector<...>` */
static bool parse_splat(Reader *r, Operation *op)
{
    return tj_parse_operand(r, op) && tj_parse_result_only(r, op) &&
           tj_check_vector(r, tj_result_type(r, op)) &&
           tj_resolve(r, op, 0, tj_result_type(r, op)->element);
}

/* `%vector[%i : T] : V`, with `%element,` first for an insertion. OpDef.code counts those. */
static bool parse_element(Reader *r, Operation *op)
{
    uint32_t vector = op->def->code - 1;
    if (!tj_parse_operands(r, op) || !tj_expect(r, '[') ||
        (*r->at != ']' &&
         !(tj_parse_operand(r, op) && tj_resolve(r, op, vector + 1, tj_parse_colon_type(r)))) ||
        !tj_expect(r, ']') || !tj_parse_attr_dict(r, op))
        return false;
    TypeRef type = tj_parse_colon_type(r);
    return tj_resolve(r, op, vector, type) && tj_check_vector(r, type) &&
           (!vector || tj_resolve(r, op, 0, type->element)) &&
           tj_add_result_type(r, op, vector ? type : type->element);
}

static const char *const position_ops[] = {NULL, "vector.extract", "vector.insert"};

static bool lower_element(Reader *r, Operation *op)
{
    bool has_position = op->operands.count == op->def->code + 1U;
    if (has_position) {
        Val *position = &op->operands.at[op->def->code];
        if (!tj_check_integer(r, position->type))
            return false;
        *position = tj_int_cast(r, *position, r->index, false);
    }
    op->is_generic = false;
    return tj_add_number(r, op, has_position) && (!has_position || tj_add_number(r, op, DYNAMIC)) &&
           lower_as(r, op, position_ops[op->def->code]);
}

/* `%vector[0, 1] : V`, with no result type. */
static bool parse_extract(Reader *r, Operation *op)
{
    if (!tj_parse_operand(r, op) || !tj_parse_mixed_list(r, op, '[') || !tj_parse_attr_dict(r, op))
        return false;
    TypeRef type = tj_parse_colon_type(r);
    uint32_t depth = (uint32_t)op->numbers.at[0];
    if (!tj_resolve(r, op, 0, type) || !tj_check_vector(r, type))
        return false;
    return tj_add_result_type(
        r, op,
        depth >= type->rank
            ? type->element
            : tj_type_vector(r, type->element, type->rank - depth, type->shape + depth));
}

static bool lower_at_position(Reader *r, Operation *op)
{
    return (!op->is_generic || rename_attr(r, op, "position", "static_position")) &&
           lower_as_today(r, op);
}

static bool lower_transpose(Reader *r, Operation *op)
{
    return rename_attr(r, op, "transp", "permutation") && lower_as_today(r, op);
}

/* Of `affine_map<(d0, d1)[s0] -> ...>`. */
static uint32_t count_map_inputs(Attr map)
{
    uint32_t count = 0;
    for (const char *at = map + strcspn(map, "("); *at && *at != '-';) {
        size_t length = tj_word_at(at).length;
        count += length != 0;
        at += length ? length : 1;
    }
    return count;
}

/* The operands had no groups: the maps' inputs decided. */
static bool lower_affine_for(Reader *r, Operation *op)
{
    if (!rename_attr(r, op, "lower_bound", "lowerBoundMap") ||
        !rename_attr(r, op, "upper_bound", "upperBoundMap"))
        return false;
    uint32_t lower = count_map_inputs(tj_find_attr(op, "lower_bound"));
    uint32_t upper = lower + count_map_inputs(tj_find_attr(op, "upper_bound"));
    return tj_require_operands(r, op, upper) && TJ_PUSH(r->scratch, op->segments, lower) &&
           TJ_PUSH(r->scratch, op->segments, upper) && tj_end_segment(r, op) &&
           lower_as_today(r, op);
}

/* `%source [[0, 1]] : T into U`, with no `output_shape`. */
static bool parse_expand_shape(Reader *r, Operation *op)
{
    return tj_parse_operand(r, op) &&
           tj_add_attr(r, op, "reassociation", tj_parse_untyped_attr(r)) &&
           tj_parse_attr_dict(r, op) && tj_parse_memref_type(r, op, 0) &&
           tj_expect_word(r, "into") && tj_add_result_type(r, op, tj_parse_type(r));
}

/* A group had at most one dynamic size, which is what the others leave. */
static bool add_dynamic_size(Reader *r, Operation *op, Ints group, uint32_t source_dim)
{
    TypeRef type = tj_result_type(r, op);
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
        return tj_op_error(r, "needs an 'output_shape'");
    Val whole = tj_val(r->index, tj_memref_size(r, op->operands.at, source_dim));
    Val size = tj_int_binary(r, INT_UDIV, whole, tj_int_const(r, r->index, (int64_t)others));
    return TJ_PUSH(r->scratch, op->operands, size);
}

static bool lower_expand_shape(Reader *r, Operation *op)
{
    TypeRef type = tj_result_type(r, op);
    if (tj_find_attr(op, "static_output_shape") || !tj_check_ranked(r, op->operands.at->type) ||
        !tj_check_ranked(r, type) || !tj_add_number(r, op, type->rank))
        return false;
    for (uint32_t i = 0; i < type->rank; i++)
        if (!tj_add_number(r, op, type->shape[i]))
            return false;
    AttrWalk walk = tj_attr_walk(r, tj_require_attr(r, op, "reassociation"));
    Ints group;
    for (uint32_t dim = 0; tj_attr_next(r, &walk); dim++)
        if (!tj_attr_ints(r, walk.value, &group) || !add_dynamic_size(r, op, group, dim))
            return false;
    op->is_generic = false;
    return lower_as_today(r, op);
}

/* `(%a) : T {...}` for each result, and then `scf.yield`. */
static bool parse_reductions(Reader *r, Operation *op)
{
    do {
        if (!tj_parse_operands_in(r, op, '(', NULL) ||
            !tj_resolve(r, op, op->operands.count - 1, tj_parse_colon_type(r)) ||
            !tj_parse_region(r, op) || !tj_skip_location(r))
            return false;
    } while (tj_eat_word(r, "scf.reduce"));
    tj_eat_word(r, "scf.yield");
    return true;
}

static bool lower_parallel_yield(Reader *r, Operation *op)
{
    return lower_as(r, op, "scf.reduce");
}

#define WITH_FLAGS(name, count) {"llvm.intr." name, NULL, lower_with_flag_operands, count, 0, 0}

static const OpDef older_ops[] = {
    {"llvm.store", parse_store, lower_as_today, 2, 0, 0},
    {"llvm.call", parse_call, lower_call, VARIADIC, 0, 0},
    {"llvm.intr.stackrestore", parse_bare_pointer, lower_as_today, 1, 0, 0},
    {"llvm.intr.vastart", parse_bare_pointer, lower_as_today, 1, 0, 0},
    {"llvm.intr.vaend", parse_bare_pointer, lower_as_today, 1, 0, 0},
    {"llvm.mlir.null", tj_parse_result_only, lower_renamed, 0, 0, 0},
    {"math.abs", tj_parse_same_type, lower_renamed, 1, 0, 1},
    {"llvm.intr.experimental.stepvector", tj_parse_result_only, lower_renamed, 0, 0, 2},
    {"llvm.intr.experimental.vector.interleave2", NULL, lower_renamed, 2, 0, 3},
    {"llvm.intr.experimental.vector.deinterleave2", NULL, lower_renamed, 1, 0, 4},
    {"vector.splat", parse_splat, lower_renamed, 1, 0, 5},
    WITH_FLAGS("memcpy", 4),
    WITH_FLAGS("memcpy.inline", 4),
    WITH_FLAGS("memmove", 4),
    WITH_FLAGS("memset", 4),
    WITH_FLAGS("abs", 2),
    WITH_FLAGS("ctlz", 2),
    WITH_FLAGS("cttz", 2),
    WITH_FLAGS("is.fpclass", 2),
    WITH_FLAGS("prefetch", 4),
    {"llvm.metadata", parse_metadata, tj_llvm_lower_nothing, 0, OP_IN_MODULE | OP_HAS_REGIONS, 0},
    {"llvm.mlir.global_ctors", tj_llvm_parse_nothing, lower_as_today, 0, OP_IN_MODULE, 0},
    {"llvm.mlir.global_dtors", tj_llvm_parse_nothing, lower_as_today, 0, OP_IN_MODULE, 0},
    {"vector.extractelement", parse_element, lower_element, VARIADIC, 0, 1},
    {"vector.insertelement", parse_element, lower_element, VARIADIC, 0, 2},
    {"vector.extract", parse_extract, lower_at_position, 1, 0, 0},
    {"vector.insert", NULL, lower_at_position, 2, 0, 0},
    {"vector.transpose", NULL, lower_transpose, 1, 0, 0},
    {"affine.for", NULL, lower_affine_for, VARIADIC, OP_HAS_REGIONS, 0},
    {"memref.assume_alignment", NULL, tj_llvm_lower_nothing, 1, 0, 0},
    {"memref.expand_shape", parse_expand_shape, lower_expand_shape, 1, 0, 0},
    {"scf.reduce", parse_reductions, lower_as_today, VARIADIC, OP_ENDS_BLOCK | OP_HAS_REGIONS, 0},
    {"scf.yield", tj_parse_typed_operands, lower_parallel_yield, 0, OP_ENDS_BLOCK, 0},
};

const OpDef *tj_find_older_row(Text name)
{
    for (size_t i = 0; i < sizeof older_ops / sizeof *older_ops; i++)
        if (tj_text_is(name, older_ops[i].name))
            return &older_ops[i];
    return NULL;
}
