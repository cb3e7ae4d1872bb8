/* Rules for ops that have vectors or unusual types, beyond those that their lowerings need. Each
 * runs after the lowering, which has checked the numbers of operands and results. */
#include "base/hash.h"
#include "read/verify/verify.h"

bool tj_verify_llvm_type(Reader *r, TypeRef type)
{
    return type->is_llvm_compatible || !r->unverified_bytes ||
           tj_op_error(r, "takes only types that LLVM has, not %s", tj_type_text(r, type));
}

static TypeRef type_at(const Operation *op, uint32_t index)
{
    return index < op->operands.count ? op->operands.at[index].type
                                      : op->results.at[index - op->operands.count].type;
}

static uint32_t num_types(const Operation *op)
{
    return op->operands.count + op->results.count;
}

static bool verify_all_vectors(Reader *r, const Operation *op)
{
    for (uint32_t i = 1; i < num_types(op); i++)
        if ((type_at(op, i)->kind == TYPE_VECTOR) != (type_at(op, 0)->kind == TYPE_VECTOR))
            return tj_op_error(r, "cannot mix vectors and scalars");
    return true;
}

static bool verify_predicated(Reader *r, const Operation *op)
{
    const Val *in = op->operands.at;
    if (in[op->operands.count - 1].type != r->i32)
        return tj_op_error(r, "needs an i32 as its length");
    bool takes_scalar = strstr(op->def->name, "reduce") || strstr(op->def->name, "load");
    return takes_scalar || in->type->kind == TYPE_VECTOR || tj_op_error(r, "needs vectors");
}

static bool verify_constant_mask(Reader *r, const Operation *op)
{
    TypeRef type = op->results.at->type;
    Ints sizes = {op->numbers.at, op->numbers.count};
    Attr attr = tj_find_attr(op, "mask_dim_sizes");
    if (attr && !tj_attr_ints(r, attr, &sizes))
        return false;
    uint32_t num_empty = 0;
    for (uint32_t i = 0; i < sizes.count; i++) {
        if ((uint64_t)sizes.at[i] > (i < type->rank ? (uint64_t)type->shape[i] : 1))
            return tj_op_error(r, "has a size outside %s", tj_type_text(r, type));
        num_empty += !sizes.at[i];
    }
    return !num_empty || num_empty == sizes.count ||
           tj_op_error(r, "needs every size to be 0 if one is");
}

static bool verify_strided_slice(Reader *r, const Operation *op)
{
    Ints offsets, strides;
    Ints sizes = {0};
    bool inserts = op->operands.count == 2;
    if (!tj_attr_ints(r, tj_require_attr(r, op, "offsets"), &offsets) ||
        !tj_attr_ints(r, tj_require_attr(r, op, "strides"), &strides) ||
        (!inserts && !tj_attr_ints(r, tj_require_attr(r, op, "sizes"), &sizes)))
        return false;
    TypeRef source = op->operands.at->type;
    TypeRef result = op->results.at->type;
    if (inserts ? strides.count != source->rank || offsets.count != result->rank
                : strides.count != offsets.count || sizes.count != offsets.count)
        return tj_op_error(r, "has lists whose lengths do not fit its vectors");
    for (uint32_t i = 0; i < strides.count; i++)
        if (strides.at[i] != 1)
            return tj_op_error(r, "takes only strides of 1");
    for (uint32_t i = 0; !inserts && i < result->rank && i < source->rank; i++)
        if (result->shape[i] != (i < sizes.count ? sizes.at[i] : source->shape[i]))
            return tj_op_error(r, "does not give a result of type %s", tj_type_text(r, result));
    return true;
}

static bool verify_step(Reader *r, const Operation *op)
{
    TypeRef type = op->results.at->type;
    return (type->element == r->index && type->rank == 1) ||
           tj_op_error(r, "gives a row of 'index' values, not %s", tj_type_text(r, type));
}

typedef struct Check {
    const char *prefix;
    OpCheck *verify;
} Check;

static const Check checks[] = {
    {"arith.select", NULL},
    {"arith.", verify_all_vectors},
    {"math.", verify_all_vectors},
    {"llvm.intr.vp.", verify_predicated},
    {"vector.step", verify_step},
    {"vector.constant_mask", verify_constant_mask},
    {"vector.extract_strided_slice", verify_strided_slice},
    {"vector.insert_strided_slice", verify_strided_slice},
};

static OpCheck *find_check(const OpDef *def)
{
    for (size_t i = 0; i < sizeof checks / sizeof *checks; i++)
        if (strncmp(def->name, checks[i].prefix, strlen(checks[i].prefix)) == 0)
            return checks[i].verify;
    bool changes_shape = def->lower == tj_lower_cast && def->code == CAST_BITS;
    bool is_lane_by_lane = def->lower == tj_lower_int || def->lower == tj_lower_float ||
                           def->lower == tj_lower_cast || def->parse == tj_parse_compare;
    return is_lane_by_lane && !changes_shape ? verify_all_vectors : NULL;
}

bool tj_verify_op(Reader *r, const Operation *op)
{
    if (!tj_needs_verifying(r, op->start))
        return true;
    Verifier *verifier = tj_verifier(r);
    if (!verifier)
        return false;
    for (uint32_t i = 0; tj_is_llvm_op(op->def) && i < num_types(op); i++)
        if (!tj_verify_llvm_type(r, type_at(op, i)))
            return false;
    KnownCheck *known = &verifier->checks[tj_hash_mix(0, (uintptr_t)op->def) % NUM_KNOWN_CHECKS];
    if (known->def != op->def)
        *known = (KnownCheck){op->def, find_check(op->def)};
    return !known->verify || known->verify(r, op);
}
