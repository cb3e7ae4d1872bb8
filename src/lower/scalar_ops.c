/* The lowerings that scalar ops of several dialects share: they check types, and call scalar.h. */
#include "lower/floats/floats.h"

#define INT_PREDICATES "eq ne slt sle sgt sge ult ule ugt uge"
#define FLOAT_PREDICATES "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno"

static bool is_of_kind(TypeRef type, TypeKind kind)
{
    if (kind == TYPE_POINTER && type->kind == TYPE_POINTER)
        return true;
    if (kind == TYPE_POINTER || kind == TYPE_INTEGER)
        return tj_is_integer(type) && type->signedness == SIGNLESS;
    return type->kind == kind;
}

bool tj_check_operands(Lowerer *l, const Operation *op, TypeKind kind)
{
    if (!op->operands.count)
        return tj_op_error(l, "needs operands");
    TypeRef type = op->operands.at[0].type;
    if (!is_of_kind(type, kind))
        return tj_op_error(l, "takes %s, not %s",
                           kind == TYPE_FLOAT     ? "floats"
                           : kind == TYPE_INDEX   ? "'index' values"
                           : kind == TYPE_COMPLEX ? "complex numbers"
                                                  : "signless integers",
                           tj_type_text(l, type));
    for (uint32_t i = 1; i < op->operands.count; i++)
        if (op->operands.at[i].type != type)
            return tj_op_error(l, "takes operands of one type, not %s and %s",
                               tj_type_text(l, type), tj_type_text(l, op->operands.at[i].type));
    return true;
}

bool tj_lower_int(Lowerer *l, Operation *op)
{
    if (!tj_check_operands(l, op, TYPE_INTEGER))
        return false;
    IntOp code = op->def->code;
    const TypedValue *in = op->operands.at;
    if (code >= INT_FSHL)
        return tj_result(l, op, tj_int_funnel(l, code, in[0], in[1], in[2]));
    if (code == INT_BSWAP && in->type->bits % 16)
        return tj_op_error(l, "needs an even number of bytes");
    if (code >= INT_ABS)
        return tj_result(l, op, tj_int_unary(l, code, in[0]));
    int64_t divisor;
    /* Every difference of C pointers is such a division. */
    if (code == INT_SDIV && tj_find_attr(op, "isExact") &&
        in->type->bits == tj_type_bits(in->type->machine) && tj_is_const(l, in[1].one, &divisor) &&
        divisor > 0 && !(divisor & (divisor - 1)))
        return tj_result(
            l, op,
            tj_int_binary(l, INT_ASHR, in[0],
                          tj_int_const(l, in->type, __builtin_ctzll((uint64_t)divisor))));
    unsigned wrap = tj_attr_flags(l, tj_find_attr(op, "overflowFlags"), "nsw nuw");
    return tj_result(
        l, op, tj_int_flagged(l, code, wrap & (WRAP_NO_SIGNED | WRAP_NO_UNSIGNED), in[0], in[1]));
}

Attr tj_fast_math_attr(const Operation *op)
{
    Attr attr = tj_find_attr(op, "fastmath");
    return attr ? attr : tj_find_attr(op, "fastmathFlags");
}

unsigned tj_fast_math(Lowerer *l, const Operation *op)
{
    unsigned flags = tj_attr_flags(l, tj_fast_math_attr(op), "reassoc contract fast");
    return flags & 4 ? FLOAT_REASSOCIATE | FLOAT_CONTRACT : flags & 3;
}

bool tj_lower_float(Lowerer *l, Operation *op)
{
    FloatOp code = op->def->code;
    const TypedValue *in = op->operands.at;
    return tj_check_operands(l, op, TYPE_FLOAT) &&
           tj_result(l, op,
                     tj_has_polynomial(code) ? tj_apply_float(l, code, tj_liberties(l, op), in)
                                             : tj_float_op(l, code, tj_fast_math(l, op), in));
}

bool tj_is_valid_cast(CastOp code, TypeRef from, TypeRef to)
{
    bool from_int = is_of_kind(from, TYPE_INTEGER);
    bool to_int = is_of_kind(to, TYPE_INTEGER);
    bool are_ints = from_int && to_int && from->kind == TYPE_INTEGER && to->kind == TYPE_INTEGER;
    bool are_floats = from->kind == TYPE_FLOAT && to->kind == TYPE_FLOAT;
    switch (code) {
    case CAST_TRUNC: return are_ints && from->bits > to->bits;
    case CAST_SEXT:
    case CAST_ZEXT: return are_ints && from->bits < to->bits;
    case CAST_SIGNED:
    case CAST_UNSIGNED:
        return from->bits && to->bits && from->kind != TYPE_FLOAT && to->kind != TYPE_FLOAT;
    case CAST_FPTRUNC: return are_floats && from->bits > to->bits;
    case CAST_FPEXT: return are_floats && from->bits < to->bits;
    case CAST_FPTOSI:
    case CAST_FPTOUI: return from->kind == TYPE_FLOAT && to_int;
    case CAST_SITOFP:
    case CAST_UITOFP: return from_int && to->kind == TYPE_FLOAT;
    default: return from->bits && from->bits == to->bits;
    }
}

int tj_rounding(Lowerer *l, const Operation *op)
{
    Attr mode = op->def->code == CAST_FPTRUNC ? tj_find_attr(op, "roundingmode") : NULL;
    return mode ? tj_attr_enum(l, mode, ROUNDING_MODES) : ROUND_TO_EVEN;
}

/* A pointer made from an integer may lead to any object whose address went into that. */
static bool lower_int_to_pointer(Lowerer *l, Operation *op, TypedValue pointer)
{
    int64_t known;
    if (tj_is_const(l, pointer.one, &known))
        tj_note_raw_pointer(l, (uint64_t)known, false);
    return tj_result(l, op, tj_typed(pointer.type, tj_ir_freeze(&l->ir, pointer.one)));
}

bool tj_lower_cast(Lowerer *l, Operation *op)
{
    CastOp code = op->def->code;
    TypedValue a = op->operands.at[0];
    TypeRef type = tj_result_type(l, op);
    if (a.type->kind == TYPE_MEMREF && type->kind == TYPE_MEMREF)
        return tj_decline(l);
    if (!tj_is_valid_cast(code, a.type, type) ||
        (code > CAST_ZEXT && *op->def->name && tj_checks_types_at(l, op->start) &&
         tj_is_cast_forbidden(op->def, a.type, type)))
        return tj_op_error(l, "cannot cast %s to %s", tj_type_text(l, a.type),
                           tj_type_text(l, type));
    if (code == CAST_UNSIGNED && type->kind == TYPE_POINTER && a.type->kind != TYPE_POINTER)
        return lower_int_to_pointer(l, op, tj_int_cast(l, a, type, false));
    if (code <= CAST_UNSIGNED)
        return tj_result(l, op, tj_int_cast(l, a, type, code == CAST_SEXT || code == CAST_SIGNED));
    if (code == CAST_BITS)
        return tj_result(l, op, tj_bitcast(l, a, type));
    int rounding = tj_rounding(l, op);
    /* The next f80 is not always the next bit pattern. */
    if (a.type->bits > 128 || type->bits > 128 || (rounding && type->format == FLOAT_F80))
        return tj_decline(l);
    if (rounding)
        return rounding > 0 && tj_result(l, op, tj_float_truncate(l, a, type, (Rounding)rounding));
    if (code <= CAST_FPEXT)
        return tj_result(l, op, tj_float_cast(l, a, type));
    return tj_result(l, op,
                     code <= CAST_FPTOUI ? tj_float_to_int(l, a, type, code == CAST_FPTOSI)
                                         : tj_int_to_float(l, a, type, code == CAST_SITOFP));
}

bool tj_lower_int_compare(Lowerer *l, Operation *op)
{
    int predicate = tj_attr_enum(l, tj_require_attr(l, op, "predicate"), INT_PREDICATES);
    const TypedValue *in = op->operands.at;
    bool takes_pointers = tj_is_llvm_op(op->def) || !tj_checks_types(l);
    return predicate >= 0 &&
           tj_check_operands(l, op, takes_pointers ? TYPE_POINTER : TYPE_INTEGER) &&
           tj_result(l, op,
                     tj_typed(l->i1, tj_int_compare(l, (IntPredicate)predicate, in[0], in[1])));
}

int tj_float_predicate(Lowerer *l, const Operation *op)
{
    Attr attr = tj_require_attr(l, op, "predicate");
    bool is_llvm = attr && strncmp(tj_attr_text(attr), "\"_", 2) == 0;
    return tj_attr_enum(
        l, attr, is_llvm ? "_false " FLOAT_PREDICATES " _true" : "false " FLOAT_PREDICATES " true");
}

bool tj_lower_float_compare(Lowerer *l, Operation *op)
{
    int predicate = tj_float_predicate(l, op);
    const TypedValue *in = op->operands.at;
    return predicate >= 0 && tj_check_operands(l, op, TYPE_FLOAT) &&
           tj_result(l, op,
                     tj_typed(l->i1, tj_float_compare(l, (FloatPredicate)predicate, in[0], in[1])));
}

bool tj_lower_select(Lowerer *l, Operation *op)
{
    return tj_check_operand(l, op, 0, l->i1) &&
           tj_check_operand(l, op, 2, op->operands.at[1].type) &&
           tj_result(l, op,
                     tj_select(l, op->operands.at[0].one, op->operands.at[1], op->operands.at[2]));
}

bool tj_lower_constant(Lowerer *l, Operation *op)
{
    return tj_result(l, op, tj_constant(l, tj_require_attr(l, op, "value"), tj_result_type(l, op)));
}

bool tj_lower_undef(Lowerer *l, Operation *op)
{
    return tj_result(l, op, tj_undef(l, tj_result_type(l, op)));
}

bool tj_lower_fmuladd(Lowerer *l, Operation *op)
{
    if (!tj_check_operands(l, op, TYPE_FLOAT))
        return false;
    const TypedValue *args = op->operands.at;
    unsigned flags = tj_fast_math(l, op);
    FloatFormat format = args[0].type->format;
    if ((format == FLOAT_F32 || format == FLOAT_F64) && tj_fuses_multiply_add(l))
        return tj_result(l, op, tj_float_op(l, FP_FMA, flags, args));
    TypedValue sum[] = {tj_float_op(l, FP_MUL, flags, args), args[2]};
    return tj_result(l, op, tj_float_op(l, FP_ADD, flags, sum));
}
