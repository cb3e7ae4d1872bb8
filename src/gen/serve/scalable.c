/* Scalable vectors and SME: the CPU features and mode that an op's template is made for, and the
 * passes that a whole program needs before the stock ones. */
#include "gen/serve/scalable.h"

#include "ir/ir.h"

#include <string.h>

enum {
    SVE_EXTRAS = FEATURE_I8MM | FEATURE_BF16 | FEATURE_F32MM | FEATURE_F64MM,
    SME_EXTRAS = FEATURE_SME | FEATURE_SME_F64F64 | FEATURE_SME_I16I64,
};

/* Only an op that stands for an instruction is offered more than its mode's baseline. Any other
 * could come to need a feature that it can do without. */
static const struct {
    const char *word;
    unsigned ordinary, streaming;
    const char *passes;
} special_ops[] = {
    {"arm_sme.intr.", SME_EXTRAS, SME_EXTRAS, NULL},
    {"arm_sme.", SME_EXTRAS, SME_EXTRAS, "func.func(convert-arm-sme-to-llvm)"},
    {"llvm.aarch64.sme.", SME_EXTRAS, SME_EXTRAS | FEATURE_SME2, NULL},
    {"llvm.aarch64.sve.", SVE_EXTRAS | FEATURE_SVE2, FEATURE_I8MM | FEATURE_SME2, NULL},
    {"arm_sve.masked.", 0, 0, "convert-vector-to-llvm{enable-arm-sve}"},
    {"arm_sve.", SVE_EXTRAS, FEATURE_I8MM | FEATURE_SME2, "convert-vector-to-llvm{enable-arm-sve}"},
};

static bool mentions(const Session *session, const char *word)
{
    return memmem(session->subject.data, session->subject.length, word, strlen(word)) != NULL;
}

static AnswerKind answer_for(Session *session, unsigned needed, const char *mode)
{
    size_t i = 0;
    while (i < COUNT_OF(special_ops) && !mentions(session, special_ops[i].word))
        i++;
    session->scalable = (Scalable){.needed = needed, .mode = mode};
    if (i < COUNT_OF(special_ops)) {
        session->scalable.offered =
            ~needed & (needed == FEATURE_SME ? special_ops[i].streaming : special_ops[i].ordinary);
        session->first_passes = special_ops[i].passes;
    }
    bool is_sme = session->scalable.offered & FEATURE_SME_F64F64;
    if (is_sme) /* so it needs no SVE, in any mode */
        session->scalable = (Scalable){FEATURE_SME, session->scalable.offered & ~FEATURE_SME, mode};
    AnswerKind kind = tj_answer_op(session);
    /* LLVM does not count ZA as memory. */
    if (kind == ANSWER_TEMPLATE && is_sme && !mentions(session, ".cnts") &&
        !mentions(session, "streaming_vl"))
        ((Template *)session->templates.at)->effects = EFFECT_ANY;
    session->scalable = (Scalable){0};
    session->first_passes = NULL;
    return kind;
}

AnswerKind tj_answer_sve(Session *session)
{
    return answer_for(session, FEATURE_SVE, NULL);
}

AnswerKind tj_answer_streaming(Session *session)
{
    return answer_for(session, FEATURE_SME, "aarch64_pstate_sm_enabled");
}

AnswerKind tj_answer_compatible(Session *session)
{
    return answer_for(session, FEATURE_SVE, "aarch64_pstate_sm_compatible");
}

/* The most scalable dimensions that an operand or result of `op` has. */
static int scalable_dims_of(MlirOperation op)
{
    int most = 0;
    intptr_t num_operands = mlirOperationGetNumOperands(op);
    for (intptr_t i = 0; i < num_operands + mlirOperationGetNumResults(op); i++) {
        MlirType type =
            mlirValueGetType(i < num_operands ? mlirOperationGetOperand(op, i)
                                              : mlirOperationGetResult(op, i - num_operands));
        int count = 0;
        for (intptr_t dim = 0; mlirTypeIsAVector(type) && dim < mlirShapedTypeGetRank(type); dim++)
            count += mlirVectorTypeIsDimScalable(type, dim);
        most = count > most ? count : most;
    }
    return most;
}

/* The same for all the ops in `root` that match `prefixes`. */
static int scalable_dims_in(MlirOperation root, const char *prefixes)
{
    Buffer ops = tj_collect_ops(root, prefixes);
    int most = 0;
    for (size_t i = 0; i < BUFFER_COUNT(ops, MlirOperation); i++) {
        int count = scalable_dims_of(BUFFER_ITEMS(ops, MlirOperation)[i]);
        most = count > most ? count : most;
    }
    tj_buffer_free(&ops);
    return most;
}

/* `names` ends with NULL. Its first is added unless the function has one of them. */
static void default_attribute(MlirOperation function, const char *const *names)
{
    for (const char *const *name = names; *name; name++)
        if (!mlirAttributeIsNull(tj_op_attr(function, *name)))
            return;
    tj_op_set_attr(function, names[0], mlirUnitAttrGet(mlirOperationGetContext(function)));
}

/* As MLIR's enable-arm-streaming does for a function with tiles, but keeping what it says itself.
 */
static void enable_streaming(MlirOperation root)
{
    static const char *const modes[] = {"arm_locally_streaming", "arm_streaming",
                                        "arm_streaming_compatible", NULL};
    static const char *const states[] = {"arm_new_za",   "arm_in_za",        "arm_out_za",
                                         "arm_inout_za", "arm_preserves_za", NULL};
    Buffer functions = tj_collect_ops(root, "func.func");
    for (size_t i = 0; i < BUFFER_COUNT(functions, MlirOperation); i++) {
        MlirOperation function = BUFFER_ITEMS(functions, MlirOperation)[i];
        if (scalable_dims_in(function, "arm_sme.") > 1) {
            default_attribute(function, modes);
            default_attribute(function, states);
        }
    }
    tj_buffer_free(&functions);
}

/* In the order of MLIR's own test-lower-to-arm-sme. */
static bool lower_tiles(Session *session, MlirModule module)
{
    if (!tj_session_run(session, module,
                        "convert-linalg-to-loops,lower-affine,arm-sme-vector-legalization,"
                        "canonicalize,cse,convert-arith-to-arm-sme,convert-vector-to-arm-sme,"
                        "func.func(arm-sme-outer-product-fusion),convert-arm-sme-to-scf,"
                        "convert-vector-to-scf{full-unroll}"))
        return false;
    enable_streaming(mlirModuleGetOperation(module));
    return tj_session_run(session, module,
                          "convert-scf-to-cf,func.func(convert-arm-sme-to-llvm),canonicalize,cse");
}

static bool reduces_scalable_dim(MlirOperation reduction)
{
    MlirType type = mlirValueGetType(mlirOperationGetOperand(reduction, 0));
    MlirAttribute dims = tj_op_attr(reduction, "reduction_dims");
    for (intptr_t i = 0; i < mlirDenseArrayGetNumElements(dims); i++)
        if (mlirVectorTypeIsDimScalable(type, mlirDenseI64ArrayGetElement(dims, i)))
            return true;
    return false;
}

/* The stock way would make a scalable dimension that is reduced the outer one, which cannot be. So
 * a function with such a reduction takes the other way. */
static bool reduce_along_rows(Session *session, MlirModule module)
{
    static const char script[] =
        "%f = transform.structured.match attributes{tjit.along_rows} in %root : (!op) -> !op "
        "transform.apply_patterns to %f { "
        "transform.apply_patterns.vector.lower_multi_reduction lowering_strategy = innerreduction "
        "} : !op";
    Buffer ops = tj_collect_ops(mlirModuleGetOperation(module), "vector.multi_reduction");
    bool has_any = false;
    for (size_t i = 0; i < BUFFER_COUNT(ops, MlirOperation); i++) {
        MlirOperation op = BUFFER_ITEMS(ops, MlirOperation)[i];
        if (!reduces_scalable_dim(op))
            continue;
        while (!tj_op_is_any(op, "func.func llvm.func builtin.module"))
            op = mlirOperationGetParentOperation(op);
        tj_op_set_attr(op, "tjit.along_rows", mlirUnitAttrGet(session->context));
        has_any = true;
    }
    tj_buffer_free(&ops);
    return !has_any || tj_session_transform(session, module, script);
}

bool tj_lower_scalable_ops(Session *session, MlirModule module)
{
    /* The stock way, by dot products, would have to unroll a scalable dimension. */
    static const char contract_by_outer_products[] =
        "%f = transform.structured.match ops{[\"func.func\"]} in %root : (!op) -> !op "
        "transform.apply_patterns to %f { "
        "transform.apply_patterns.vector.lower_contraction lowering_strategy = outerproduct "
        "} : !op";
    MlirOperation root = mlirModuleGetOperation(module);
    int dims = scalable_dims_in(root, NULL);
    bool has_sme = dims > 1 || tj_has_op(root, "arm_sme.");
    if (!dims && !has_sme)
        return true;
    return tj_session_run(session, module, "func.func(lower-vector-mask)") &&
           (!scalable_dims_in(root, "vector.contract") ||
            tj_session_transform(session, module, contract_by_outer_products)) &&
           reduce_along_rows(session, module) && (!has_sme || lower_tiles(session, module)) &&
           tj_session_run(session, module,
                          "func.func(lower-vector-multi-reduction),"
                          "convert-vector-to-scf,func.func(arm-sve-legalize-vector-storage),"
                          "expand-strided-metadata,convert-vector-to-llvm{enable-arm-sve}");
}
