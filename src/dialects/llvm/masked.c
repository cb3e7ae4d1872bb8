/* The llvm dialect's masked intrinsics, and the predicated ones, `llvm.intr.vp.*`, which also take
 * the number of active elements. */
#include "dialects/dialect.h"
#include "lower/vector/vector.h"

/* OpDef.code of a memory access. */
enum { STORES = 1, COMPRESSED = 2, STRIDED = 4, HAS_LENGTH = 8, GATHERED = 16 };

static bool parse_masked_load(Parser *p, Operation *op)
{
    return tj_parse_operands(p, op) && tj_parse_attr_dict(p, op) && tj_expect(p, ':') &&
           tj_parse_function_type(p, op, 0);
}

static bool parse_masked_store(Parser *p, Operation *op)
{
    return tj_parse_operands(p, op) && tj_parse_attr_dict(p, op) &&
           tj_require_operands(p->l, op, 3) && tj_resolve(p, op, 0, tj_parse_colon_type(p)) &&
           tj_expect(p, ',') && tj_resolve(p, op, 2, tj_parse_type(p)) &&
           tj_expect_word(p, "into") && tj_resolve(p, op, 1, tj_parse_type(p));
}

/* The last operand, as a signed I64; 0 after an error. */
static Value find_length(Lowerer *l, const Operation *op)
{
    TypedValue length = op->operands.at[op->operands.count - 1];
    return tj_check_type(l, length.type, l->i32) ? tj_int_cast(l, length, l->i64, false).one : 0;
}

static bool find_memory(Lowerer *l, const TypedValue *address, unsigned code, TypeRef row,
                        LaneAccess *access)
{
    TypeRef type = address->type;
    if (code & GATHERED ? !tj_same_shape(type, row) || type->element->kind != TYPE_POINTER
                        : type->kind != TYPE_POINTER)
        return tj_op_error(l, "cannot address %s through %s", tj_type_text(l, row),
                           tj_type_text(l, type));
    if (code & GATHERED)
        access->positions = address;
    else
        access->start.base = address->one;
    if (!(code & STRIDED))
        return true;
    if (!tj_check_integer(l, address[1].type))
        return false;
    access->stride_bytes = tj_int_cast(l, address[1], l->i64, true).one;
    return true;
}

/* The operands are: a stored value, the address, a stride, the mask, then a length or the values
 * for inactive elements. */
static bool lower_access(Lowerer *l, Operation *op)
{
    unsigned code = op->def->code;
    uint32_t mask = (code & STORES) + (code & STRIDED ? 2 : 1);
    if (!tj_require_operands(l, op, mask + 1))
        return false;
    const TypedValue *args = op->operands.at;
    LaneAccess access = {
        .mask = &args[mask], .is_compressed = code & COMPRESSED, .is_store = code & STORES};
    TypeRef type = access.is_store ? args[0].type : tj_result_type(l, op);
    if (!tj_check_row(l, type) || !find_memory(l, &args[code & STORES], code, type, &access) ||
        (code & HAS_LENGTH && !(access.limit = find_length(l, op))))
        return false;
    if (access.is_store)
        return tj_lower_lane_access(l, op, &access, args[0]);
    bool has_passthru = !(code & HAS_LENGTH) && op->operands.count > mask + 1;
    TypedValue passthru = has_passthru ? args[mask + 1] : tj_zero(l, type);
    return tj_check_type(l, passthru.type, type) && tj_lower_lane_access(l, op, &access, passthru);
}

/* Operand `index` is the mask. */
static bool find_active(Lowerer *l, const Operation *op, uint32_t index, TypeRef type,
                        TypedValue *active)
{
    TypedValue mask = op->operands.at[index];
    Value length = find_length(l, op);
    if (!length || !tj_check_row(l, type) || !tj_check_mask(l, mask.type, type))
        return false;
    *active = tj_apply_int(l, INT_AND, mask, tj_prefix_mask(l, mask.type, length));
    return true;
}

/* Inactive elements of the result are poison, so they are computed like the rest. */
static bool lower_unmasked(Lowerer *l, Operation *op, Family family)
{
    TypeRef type = tj_result_type(l, op);
    TypedValues args = {op->operands.at, op->operands.count - 2};
    return tj_check_mask(l, op->operands.at[args.count].type, type) &&
           tj_result(l, op, tj_apply(l, family, op->def->code, type, args));
}

static bool lower_int(Lowerer *l, Operation *op)
{
    return lower_unmasked(l, op, FAMILY_INT);
}

static bool lower_float(Lowerer *l, Operation *op)
{
    return lower_unmasked(l, op, FAMILY_FLOAT);
}

static bool lower_cast(Lowerer *l, Operation *op)
{
    return lower_unmasked(l, op, FAMILY_CAST);
}

/* An inactive element must not trap, so it is divided by one. */
static bool lower_division(Lowerer *l, Operation *op)
{
    TypedValue *divisor = &op->operands.at[1];
    TypedValue active;
    if (!find_active(l, op, 2, divisor->type, &active) ||
        !tj_check_integer(l, divisor->type->element))
        return false;
    TypedValue ones = tj_splat(l, divisor->type, tj_int_const(l, divisor->type->element, 1));
    *divisor = tj_apply_select(l, active, *divisor, ones);
    return lower_int(l, op);
}

static bool lower_select(Lowerer *l, Operation *op)
{
    const TypedValue *args = op->operands.at;
    return tj_check_mask(l, args[0].type, args[1].type) &&
           tj_result(l, op, tj_apply_select(l, args[0], args[1], args[2]));
}

static bool lower_merge(Lowerer *l, Operation *op)
{
    const TypedValue *args = op->operands.at;
    TypedValue active;
    return find_active(l, op, 0, args[1].type, &active) &&
           tj_result(l, op, tj_apply_select(l, active, args[1], args[2]));
}

static bool lower_reduce(Lowerer *l, Operation *op)
{
    const TypedValue *start = &op->operands.at[0];
    TypedValue row = op->operands.at[1];
    TypedValue active;
    if (!find_active(l, op, 2, row.type, &active) ||
        !tj_check_type(l, start->type, row.type->element) ||
        !tj_check_combiner(l, op->def->code, start->type))
        return false;
    row = tj_neutralize(l, op->def->code, active, row);
    return tj_result(l, op, tj_reduce(l, op->def->code, start, row, 0));
}

#define VP(name, lower, num_operands, code)                                                        \
    {"llvm.intr.vp." name, tj_parse_functional, lower, num_operands, TRAIT_LLVM, code}

const OpDef tj_llvm_masked_ops[] = {
    {"llvm.intr.masked.load", parse_masked_load, lower_access, VARIADIC, TRAIT_LLVM, 0},
    {"llvm.intr.masked.store", parse_masked_store, lower_access, 3, TRAIT_LLVM, STORES},
    {"llvm.intr.masked.gather", parse_masked_load, lower_access, VARIADIC, TRAIT_LLVM, GATHERED},
    {"llvm.intr.masked.scatter", parse_masked_store, lower_access, 3, TRAIT_LLVM,
     GATHERED | STORES},
    {"llvm.intr.masked.expandload", tj_parse_functional, lower_access, 3, TRAIT_LLVM, COMPRESSED},
    {"llvm.intr.masked.compressstore", tj_parse_functional, lower_access, 3, TRAIT_LLVM,
     COMPRESSED | STORES},
    {"llvm.intr.experimental.vp.strided.load", tj_parse_functional, lower_access, 4, TRAIT_LLVM,
     HAS_LENGTH | STRIDED},
    {"llvm.intr.experimental.vp.strided.store", tj_parse_functional, lower_access, 5, TRAIT_LLVM,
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
