/* The lowerings that scalar ops of several dialects share: they check types, and call scalar.h. */
#include "read/core.h"
#include "read/verify/verify.h"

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

bool tj_check_operands(Reader *r, const Operation *op, TypeKind kind)
{
    if (!op->operands.count)
        return tj_op_error(r, "needs operands");
    TypeRef type = op->operands.at[0].type;
    if (!is_of_kind(type, kind))
        return tj_op_error(r, "takes %s, not %s",
                           kind == TYPE_FLOAT     ? "floats"
                           : kind == TYPE_INDEX   ? "'index' values"
                           : kind == TYPE_COMPLEX ? "complex numbers"
                                                  : "signless integers",
                           tj_type_text(r, type));
    for (uint32_t i = 1; i < op->operands.count; i++)
        if (op->operands.at[i].type != type)
            return tj_op_error(r, "takes operands of one type, not %s and %s",
                               tj_type_text(r, type), tj_type_text(r, op->operands.at[i].type));
    return kind != TYPE_FLOAT || type->format != FLOAT_OTHER || tj_decline(r);
}

bool tj_lower_int(Reader *r, Operation *op)
{
    if (!tj_check_operands(r, op, TYPE_INTEGER))
        return false;
    IntOp code = op->def->code;
    const Val *in = op->operands.at;
    if (code >= INT_FSHL)
        return tj_result(r, op, tj_int_funnel(r, code, in[0], in[1], in[2]));
    if (code == INT_BSWAP && in->type->bits % 16)
        return tj_op_error(r, "needs an even number of bytes");
    if (code >= INT_ABS)
        return tj_result(r, op, tj_int_unary(r, code, in[0]));
    int64_t divisor;
    /* Every difference of C pointers is such a division. */
    if (code == INT_SDIV && tj_find_attr(op, "isExact") &&
        in->type->bits == tj_type_bits(in->type->machine) && tj_is_const(r, in[1].one, &divisor) &&
        divisor > 0 && !(divisor & (divisor - 1)))
        return tj_result(
            r, op,
            tj_int_binary(r, INT_ASHR, in[0],
                          tj_int_const(r, in->type, __builtin_ctzll((uint64_t)divisor))));
    unsigned wrap = tj_attr_flags(r, tj_find_attr(op, "overflowFlags"), "nsw nuw");
    return tj_result(
        r, op, tj_int_flagged(r, code, wrap & (WRAP_NO_SIGNED | WRAP_NO_UNSIGNED), in[0], in[1]));
}

unsigned tj_fast_math(Reader *r, const Operation *op)
{
    Attr attr = tj_find_attr(op, "fastmath");
    attr = attr ? attr : tj_find_attr(op, "fastmathFlags");
    unsigned flags = tj_attr_flags(r, attr, "reassoc contract fast");
    return flags & 4 ? FLOAT_REASSOCIATE | FLOAT_CONTRACT : flags & 3;
}

bool tj_lower_float(Reader *r, Operation *op)
{
    return tj_check_operands(r, op, TYPE_FLOAT) &&
           tj_result(r, op, tj_float_op(r, op->def->code, tj_fast_math(r, op), op->operands.at));
}

static bool is_valid_cast(CastOp code, TypeRef from, TypeRef to)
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

static bool is_unusual(TypeRef type)
{
    return type->bits > 128 || (type->kind == TYPE_FLOAT && type->format == FLOAT_OTHER);
}

bool tj_lower_cast(Reader *r, Operation *op)
{
    CastOp code = op->def->code;
    Val a = op->operands.at[0];
    TypeRef type = tj_result_type(r, op);
    if (a.type->kind == TYPE_MEMREF && type->kind == TYPE_MEMREF)
        return tj_decline(r);
    if (!is_valid_cast(code, a.type, type) ||
        (code > CAST_ZEXT && *op->def->name && tj_needs_verifying(r, op->start) &&
         tj_is_cast_forbidden(op->def, a.type, type)))
        return tj_op_error(r, "cannot cast %s to %s", tj_type_text(r, a.type),
                           tj_type_text(r, type));
    /* A pointer made from an integer may lead to any object whose address went into that. */
    if (code == CAST_UNSIGNED && type->kind == TYPE_POINTER && a.type->kind != TYPE_POINTER)
        return tj_result(
            r, op, tj_val(type, tj_build_freeze(&r->builder, tj_int_cast(r, a, type, false).one)));
    if (code <= CAST_UNSIGNED)
        return tj_result(r, op, tj_int_cast(r, a, type, code == CAST_SEXT || code == CAST_SIGNED));
    if (code == CAST_BITS)
        return tj_result(r, op, tj_bitcast(r, a, type));
    Attr mode = code == CAST_FPTRUNC ? tj_find_attr(op, "roundingmode") : NULL;
    int rounding = mode ? tj_attr_enum(r, mode, ROUNDING_MODES) : ROUND_TO_EVEN;
    /* The next f80 is not always the next bit pattern. */
    if (is_unusual(a.type) || is_unusual(type) || (rounding && type->format == FLOAT_F80))
        return tj_decline(r);
    if (rounding)
        return rounding > 0 && tj_result(r, op, tj_float_truncate(r, a, type, (Rounding)rounding));
    if (code <= CAST_FPEXT)
        return tj_result(r, op, tj_float_cast(r, a, type));
    return tj_result(r, op,
                     code <= CAST_FPTOUI ? tj_float_to_int(r, a, type, code == CAST_FPTOSI)
                                         : tj_int_to_float(r, a, type, code == CAST_SITOFP));
}

bool tj_parse_compare(Reader *r, Operation *op)
{
    const char *predicate = r->at;
    Text word = tj_word_at(predicate + (*predicate == '"'));
    if (*predicate != '"' && tj_is_llvm_op(op->def))
        return tj_expected(r, "a predicate in quotes");
    if (!word.length || (*predicate == '"' && word.at[word.length] != '"'))
        return tj_expected(r, "a predicate");
    tj_advance(r, word.length + (*predicate == '"' ? 2 : 0));
    if (!tj_is_llvm_op(op->def) && !tj_expect(r, ','))
        return false;
    if (!tj_add_attr(r, op, "predicate", predicate) || !tj_parse_same_type(r, op))
        return false;
    op->result_types.at[0] = tj_type_like(r, op->result_types.at[0], r->i1);
    return op->result_types.at[0] != NULL;
}

bool tj_lower_int_compare(Reader *r, Operation *op)
{
    int predicate = tj_attr_enum(r, tj_require_attr(r, op, "predicate"), INT_PREDICATES);
    const Val *in = op->operands.at;
    bool takes_pointers = *op->def->name != 'a' || !r->unverified_bytes; /* not arith.cmpi */
    return predicate >= 0 &&
           tj_check_operands(r, op, takes_pointers ? TYPE_POINTER : TYPE_INTEGER) &&
           tj_result(r, op,
                     tj_val(r->i1, tj_int_compare(r, (IntPredicate)predicate, in[0], in[1])));
}

bool tj_lower_float_compare(Reader *r, Operation *op)
{
    Attr attr = tj_require_attr(r, op, "predicate");
    bool is_llvm = attr && *attr == '"' && attr[1] == '_';
    int predicate = tj_attr_enum(
        r, attr, is_llvm ? "_false " FLOAT_PREDICATES " _true" : "false " FLOAT_PREDICATES " true");
    const Val *in = op->operands.at;
    return predicate >= 0 && tj_check_operands(r, op, TYPE_FLOAT) &&
           tj_result(r, op,
                     tj_val(r->i1, tj_float_compare(r, (FloatPredicate)predicate, in[0], in[1])));
}

bool tj_lower_select(Reader *r, Operation *op)
{
    return tj_resolve(r, op, 0, r->i1) && tj_resolve(r, op, 2, op->operands.at[1].type) &&
           tj_result(r, op,
                     tj_select(r, op->operands.at[0].one, op->operands.at[1], op->operands.at[2]));
}

bool tj_lower_constant(Reader *r, Operation *op)
{
    return tj_result(r, op, tj_constant(r, tj_require_attr(r, op, "value"), tj_result_type(r, op)));
}

bool tj_lower_undef(Reader *r, Operation *op)
{
    return tj_result(r, op, tj_undef(r, tj_result_type(r, op)));
}
