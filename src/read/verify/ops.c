/* Finds an op's rule, and has those of arithmetic. A rule runs after the lowering, which has
 * checked the numbers of operands and results. */
#include "read/llvm/llvm.h"
#include "read/vector/vector.h"
#include "read/verify/verify.h"

bool tj_verify_llvm_type(Reader *r, TypeRef type)
{
    return type->is_llvm_compatible || !r->unverified_bytes ||
           tj_op_error(r, "takes only types that LLVM has, not %s", tj_type_text(r, type));
}

static bool verify_llvm_value(Reader *r, TypeRef type)
{
    return type->kind == TYPE_FUNCTION ? tj_llvm_check_sized(r, type)
                                       : tj_verify_llvm_type(r, type);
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

bool tj_is_cast_forbidden(const OpDef *def, TypeRef from, TypeRef to)
{
    bool from_pointer = from->kind == TYPE_POINTER;
    bool to_pointer = to->kind == TYPE_POINTER;
    if (def->code == CAST_SIGNED || def->code == CAST_UNSIGNED) {
        if (!tj_is_llvm_op(def))
            return from_pointer || to_pointer || from->signedness || to->signedness;
        char first = def->name[strlen("llvm.")]; /* inttoptr, ptrtoint or addrspacecast */
        return from_pointer != (first != 'i') || to_pointer != (first != 'p');
    }
    return from->kind == TYPE_INDEX || to->kind == TYPE_INDEX || from->signedness ||
           to->signedness || from_pointer != to_pointer ||
           (from_pointer && (!tj_is_llvm_op(def) || from != to));
}

static TypeRef element_of(TypeRef type)
{
    return type->kind == TYPE_VECTOR ? type->element : type;
}

/* Whole vectors are cast without the scalar lowering, which asks the same of scalars. */
static bool verify_cast(Reader *r, const Operation *op)
{
    TypeRef from = type_at(op, 0);
    TypeRef to = type_at(op, 1);
    bool may_reshape = op->def->code == CAST_BITS && tj_is_llvm_op(op->def) &&
                       element_of(from)->kind != TYPE_POINTER;
    bool keeps_shape = from->kind == TYPE_VECTOR
                           ? to->kind == TYPE_VECTOR && tj_same_shape(from, to)
                           : to->kind != TYPE_VECTOR;
    bool is_allowed = op->def->code <= CAST_ZEXT ||
                      !tj_is_cast_forbidden(op->def, element_of(from), element_of(to));
    return (is_allowed && (keeps_shape || may_reshape)) ||
           tj_op_error(r, "cannot cast %s to %s", tj_type_text(r, from), tj_type_text(r, to));
}

static bool verify_no_index(Reader *r, const Operation *op)
{
    return (type_at(op, 0) != r->index && type_at(op, 1) != r->index) ||
           tj_op_error(r, "cannot cast an index");
}

static const OpRule arithmetic_rules[] = {
    {"arith.select", NULL},
    {"arith.", verify_all_vectors},
    {"math.", verify_all_vectors},
    {"complex.bitcast", verify_no_index},
    {0},
};

static OpCheck *find_check(const OpDef *def)
{
    if (def->lower == tj_lower_cast)
        return verify_cast;
    const OpRule *const tables[] = {arithmetic_rules, tj_llvm_rules, tj_module_rules,
                                    tj_memref_rules,  tj_loop_rules, tj_vector_rules};
    for (size_t i = 0; i < sizeof tables / sizeof(void *); i++)
        for (const OpRule *rule = tables[i]; rule->prefix; rule++)
            if (*def->name == *rule->prefix &&
                strncmp(def->name, rule->prefix, strlen(rule->prefix)) == 0)
                return rule->verify;
    bool is_lane_by_lane = def->lower == tj_lower_int || def->lower == tj_lower_float ||
                           def->parse == tj_parse_compare;
    return is_lane_by_lane ? verify_all_vectors : NULL;
}

bool tj_verify_op(Reader *r, const Operation *op)
{
    if (!tj_needs_verifying(r, op->start))
        return true;
    Verifier *verifier = tj_verifier(r);
    if (!verifier)
        return false;
    if (verifier->open_comdat)
        return tj_verify_selector(r, op);
    for (uint32_t i = 0; tj_is_llvm_op(op->def) && i < num_types(op); i++)
        if (!verify_llvm_value(r, type_at(op, i)))
            return false;
    KnownCheck *known = &verifier->checks[tj_known_index(op->def)];
    if (known->def != op->def)
        *known = (KnownCheck){op->def, find_check(op->def)};
    return !known->verify || known->verify(r, op);
}
