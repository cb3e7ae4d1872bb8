/* The llvm dialect's masked intrinsics, and the predicated ones, `llvm.intr.vp.*`, which also take
 * the number of active elements. */
#include "read/vector/vector.h"

/* OpDef.code of a memory access. */
enum { STORES = 1, COMPRESSED = 2, STRIDED = 4, HAS_LENGTH = 8, GATHERED = 16 };

static bool parse_masked_load(Reader *r, Operation *op)
{
    return tj_parse_operands(r, op) && tj_parse_attr_dict(r, op) && tj_expect(r, ':') &&
           tj_parse_function_type(r, op, 0);
}

static bool parse_masked_store(Reader *r, Operation *op)
{
    return tj_parse_operands(r, op) && tj_parse_attr_dict(r, op) && tj_require_operands(r, op, 3) &&
           tj_resolve(r, op, 0, tj_parse_colon_type(r)) && tj_expect(r, ',') &&
           tj_resolve(r, op, 2, tj_parse_type(r)) && tj_expect_word(r, "into") &&
           tj_resolve(r, op, 1, tj_parse_type(r));
}

/* The last operand, as a signed I64; 0 after an error. */
static Value find_length(Reader *r, const Operation *op)
{
    Val length = op->operands.at[op->operands.count - 1];
    return tj_check_type(r, length.type, r->i32) ? tj_int_cast(r, length, r->i64, false).one : 0;
}

static bool find_memory(Reader *r, const Val *address, unsigned code, TypeRef row,
                        LaneAccess *access)
{
    TypeRef type = address->type;
    if (code & GATHERED ? !tj_same_shape(type, row) || type->element->kind != TYPE_POINTER
                        : type->kind != TYPE_POINTER)
        return tj_op_error(r, "cannot address %s through %s", tj_type_text(r, row),
                           tj_type_text(r, type));
    if (code & GATHERED)
        access->positions = address;
    else
        access->start.base = address->one;
    if (!(code & STRIDED))
        return true;
    if (!tj_check_integer(r, address[1].type))
        return false;
    access->stride_bytes = tj_int_cast(r, address[1], r->i64, true).one;
    return true;
}

/* The operands are: a stored value, the address, a stride, the mask, then a length or the values
 * for inactive elements. */
static bool lower_access(Reader *r, Operation *op)
{
    unsigned code = op->def->code;
    uint32_t mask = (code & STORES) + (code & STRIDED ? 2 : 1);
    if (!tj_require_operands(r, op, mask + 1))
        return false;
    const Val *args = op->operands.at;
    LaneAccess access = {
        .mask = &args[mask], .is_compressed = code & COMPRESSED, .is_store = code & STORES};
    TypeRef type = access.is_store ? args[0].type : tj_result_type(r, op);
    if (!tj_check_row(r, type) || !find_memory(r, &args[code & STORES], code, type, &access) ||
        (code & HAS_LENGTH && !(access.limit = find_length(r, op))))
        return false;
    if (access.is_store)
        return tj_lower_lane_access(r, op, &access, args[0]);
    bool has_passthru = !(code & HAS_LENGTH) && op->operands.count > mask + 1;
    Val passthru = has_passthru ? args[mask + 1] : tj_zero(r, type);
    return tj_check_type(r, passthru.type, type) && tj_lower_lane_access(r, op, &access, passthru);
}

/* Operand `index` is the mask. */
static bool find_active(Reader *r, const Operation *op, uint32_t index, TypeRef type, Val *active)
{
    Val mask = op->operands.at[index];
    Value length = find_length(r, op);
    if (!length || !tj_check_row(r, type) || !tj_check_mask(r, mask.type, type))
        return false;
    *active = tj_apply_int(r, INT_AND, mask, tj_prefix_mask(r, mask.type, length));
    return true;
}

/* Inactive elements of the result are poison, so they are computed like the rest. */
static bool lower_unmasked(Reader *r, Operation *op, Lowering lower)
{
    TypeRef type = tj_result_type(r, op);
    Vals args = {op->operands.at, op->operands.count - 2};
    return tj_check_mask(r, op->operands.at[args.count].type, type) &&
           tj_result(r, op, tj_apply(r, lower, op->def->code, type, args));
}

static bool lower_int(Reader *r, Operation *op)
{
    return lower_unmasked(r, op, tj_lower_int);
}

static bool lower_float(Reader *r, Operation *op)
{
    return lower_unmasked(r, op, tj_lower_float);
}

static bool lower_cast(Reader *r, Operation *op)
{
    return lower_unmasked(r, op, tj_lower_cast);
}

/* An inactive element must not trap, so it is divided by one. */
static bool lower_division(Reader *r, Operation *op)
{
    Val *divisor = &op->operands.at[1];
    Val active;
    if (!find_active(r, op, 2, divisor->type, &active) ||
        !tj_check_integer(r, divisor->type->element))
        return false;
    Val ones = tj_splat(r, divisor->type, tj_int_const(r, divisor->type->element, 1));
    *divisor = tj_apply_select(r, active, *divisor, ones);
    return lower_int(r, op);
}

static bool lower_select(Reader *r, Operation *op)
{
    const Val *args = op->operands.at;
    return tj_check_mask(r, args[0].type, args[1].type) &&
           tj_result(r, op, tj_apply_select(r, args[0], args[1], args[2]));
}

static bool lower_merge(Reader *r, Operation *op)
{
    const Val *args = op->operands.at;
    Val active;
    return find_active(r, op, 0, args[1].type, &active) &&
           tj_result(r, op, tj_apply_select(r, active, args[1], args[2]));
}

static bool lower_reduce(Reader *r, Operation *op)
{
    const Val *start = &op->operands.at[0];
    Val row = op->operands.at[1];
    Val active;
    if (!find_active(r, op, 2, row.type, &active) ||
        !tj_check_type(r, start->type, row.type->element) ||
        !tj_check_combiner(r, op->def->code, start->type))
        return false;
    row = tj_neutralize(r, op->def->code, active, row);
    return tj_result(r, op, tj_reduce(r, op->def->code, start, row, false));
}

#define VP(name, lower, num_operands, code)                                                        \
    {"llvm.intr.vp." name, tj_parse_functional, lower, num_operands, 0, code}

const OpDef tj_llvm_masked_ops[] = {
    {"llvm.intr.masked.load", parse_masked_load, lower_access, VARIADIC, 0, 0},
    {"llvm.intr.masked.store", parse_masked_store, lower_access, 3, 0, STORES},
    {"llvm.intr.masked.gather", parse_masked_load, lower_access, VARIADIC, 0, GATHERED},
    {"llvm.intr.masked.scatter", parse_masked_store, lower_access, 3, 0, GATHERED | STORES},
    {"llvm.intr.masked.expandload", tj_parse_functional, lower_access, 3, 0, COMPRESSED},
    {"llvm.intr.masked.compressstore", tj_parse_functional, lower_access, 3, 0,
     COMPRESSED | STORES},
    {"llvm.intr.experimental.vp.strided.load", tj_parse_functional, lower_access, 4, 0,
     HAS_LENGTH | STRIDED},
    {"llvm.intr.experimental.vp.strided.store", tj_parse_functional, lower_access, 5, 0,
     HAS_LENGTH | STRIDED | STORES},
    VP("load", lower_access, 3, HAS_LENGTH),
    VP("store", lower_access, 4, HAS_LENGTH | STORES),
    VP("select", lower_select, 4, 0),
    VP("merge", lower_merge, 4, 0),
    VP("fneg", lower_float, 3, FP_NEG),
    VP("fma", lower_float, 5, FP_FMA),
    VP("fmuladd", tj_lower_vector_fma, 5, 0),
    VP("add", lower_int, 4, INT_ADD),
    VP("sub", lower_int, 4, INT_SUB),
    VP("mul", lower_int, 4, INT_MUL),
    VP("and", lower_int, 4, INT_AND),
    VP("or", lower_int, 4, INT_OR),
    VP("xor", lower_int, 4, INT_XOR),
    VP("shl", lower_int, 4, INT_SHL),
    VP("lshr", lower_int, 4, INT_LSHR),
    VP("ashr", lower_int, 4, INT_ASHR),
    VP("smin", lower_int, 4, INT_SMIN),
    VP("smax", lower_int, 4, INT_SMAX),
    VP("umin", lower_int, 4, INT_UMIN),
    VP("umax", lower_int, 4, INT_UMAX),
    VP("sdiv", lower_division, 4, INT_SDIV),
    VP("udiv", lower_division, 4, INT_UDIV),
    VP("srem", lower_division, 4, INT_SREM),
    VP("urem", lower_division, 4, INT_UREM),
    VP("fadd", lower_float, 4, FP_ADD),
    VP("fsub", lower_float, 4, FP_SUB),
    VP("fmul", lower_float, 4, FP_MUL),
    VP("fdiv", lower_float, 4, FP_DIV),
    VP("frem", lower_float, 4, FP_REM),
    VP("trunc", lower_cast, 3, CAST_TRUNC),
    VP("sext", lower_cast, 3, CAST_SEXT),
    VP("zext", lower_cast, 3, CAST_ZEXT),
    VP("fptrunc", lower_cast, 3, CAST_FPTRUNC),
    VP("fpext", lower_cast, 3, CAST_FPEXT),
    VP("fptosi", lower_cast, 3, CAST_FPTOSI),
    VP("fptoui", lower_cast, 3, CAST_FPTOUI),
    VP("sitofp", lower_cast, 3, CAST_SITOFP),
    VP("uitofp", lower_cast, 3, CAST_UITOFP),
    VP("ptrtoint", lower_cast, 3, CAST_UNSIGNED),
    VP("inttoptr", lower_cast, 3, CAST_UNSIGNED),
    VP("reduce.add", lower_reduce, 4, COMBINE_ADDI),
    VP("reduce.mul", lower_reduce, 4, COMBINE_MULI),
    VP("reduce.and", lower_reduce, 4, COMBINE_AND),
    VP("reduce.or", lower_reduce, 4, COMBINE_OR),
    VP("reduce.xor", lower_reduce, 4, COMBINE_XOR),
    VP("reduce.smax", lower_reduce, 4, COMBINE_MAXS),
    VP("reduce.smin", lower_reduce, 4, COMBINE_MINS),
    VP("reduce.umax", lower_reduce, 4, COMBINE_MAXU),
    VP("reduce.umin", lower_reduce, 4, COMBINE_MINU),
    VP("reduce.fadd", lower_reduce, 4, COMBINE_ADDF),
    VP("reduce.fmul", lower_reduce, 4, COMBINE_MULF),
    VP("reduce.fmax", lower_reduce, 4, COMBINE_MAXNUMF),
    VP("reduce.fmin", lower_reduce, 4, COMBINE_MINNUMF),
    {0},
};
