/* Writes a structured op's body on vectors: the same ops, with the same flags, lane by lane. */
#include "gen/serve/kernel/approximate.h"
#include "gen/serve/kernel/nest.h"

#include <string.h>

/* Costs are roughly in instructions. */
enum { LIGHT_COST = 12, CALL_COST = 16 };

/* These may trap in a spare lane, or lower to loops that take no vectors. */
static const char scalar_only[] = "arith.divsi arith.divui arith.remsi arith.remui arith.ceildiv "
                                  "arith.floordiv arith.scaling_ math.ipowi math.fpowi";
static const char cheap_math[] =
    "math.abs math.sqrt math.rsqrt math.fma math.floor math.copysign math.clampf";
/* MLIR's sine and cosine are poor for large arguments. */
static const char approximable[] = "math.exp math.log math.tanh math.erf";
/* What --fast-math adds. NaNs, infinities and zeros' signs keep their meaning. */
static const char relaxations[] = "reassoc,contract,afn";

typedef struct Binding {
    MlirValue value;
    Name name;
} Binding;

typedef struct Body {
    const Nest *nest;
    const Arguments *arguments;
    Buffer bindings;
} Body;

#define FOR_EACH_BODY_OP(op, nest)                                                                 \
    for (MlirOperation op = mlirBlockGetFirstOperation(tj_op_body((nest)->op));                    \
         !tj_op_is_named(op, "linalg.yield"); (op) = mlirOperationGetNextInBlock(op))

static const char *keep_text(Writer *w, Buffer text)
{
    const char *kept = tj_string(w, "%s", text.at);
    tj_buffer_free(&text);
    return kept;
}

const char *tj_type_text(Writer *w, MlirType type)
{
    Buffer text = {0};
    mlirTypePrint(type, tj_buffer_add_mlir, &text);
    return keep_text(w, text);
}

static const char *attribute_text(Writer *w, MlirAttribute attribute)
{
    Buffer text = {0};
    mlirAttributePrint(attribute, tj_buffer_add_mlir, &text);
    return keep_text(w, text);
}

/* As between the brackets of `fastmath<...>`. */
static const char *flags_of(const Nest *nest, MlirOperation op)
{
    MlirAttribute attribute = tj_op_attr(op, "fastmath");
    if (mlirAttributeIsNull(attribute))
        return "none";
    const char *own = strchr(attribute_text(nest->w, attribute), '<') + 1;
    own = tj_string(nest->w, "%.*s", (int)strcspn(own, ">"), own);
    if (!nest->is_fast_math)
        return own;
    return strcmp(own, "none") == 0 ? relaxations : tj_string(nest->w, "%s,%s", own, relaxations);
}

bool tj_permits(const Nest *nest, MlirOperation op, const char *flag)
{
    const char *flags = flags_of(nest, op);
    return strstr(flags, flag) || strstr(flags, "fast");
}

/* MLIR's polynomials are full of fused multiplies and adds, which are calls without FMA. */
static void approximate(const Nest *nest)
{
    Buffer ops = tj_collect_ops(nest->op, approximable);
    for (size_t i = 0; nest->cpu->has_fma && i < BUFFER_COUNT(ops, MlirOperation); i++)
        if (tj_permits(nest, BUFFER_ITEMS(ops, MlirOperation)[i], "afn"))
            tj_approximate(BUFFER_ITEMS(ops, MlirOperation)[i]);
    tj_buffer_free(&ops);
}

static bool is_narrow_float(MlirType type)
{
    return mlirTypeIsAF16(type) || mlirTypeIsABF16(type);
}

static bool are_elements(Buffer values)
{
    bool all = true;
    for (size_t i = 0; i < BUFFER_COUNT(values, MlirValue); i++) {
        MlirType type = mlirValueGetType(BUFFER_ITEMS(values, MlirValue)[i]);
        all &= mlirTypeIsAIndex(type) || mlirTypeIsAF32(type) || mlirTypeIsAF64(type) ||
               is_narrow_float(type) ||
               (mlirTypeIsAInteger(type) && mlirIntegerTypeGetWidth(type) <= 64);
    }
    tj_buffer_free(&values);
    return all;
}

static int cost_of(MlirOperation op)
{
    bool is_call = tj_op_is_any(op, "math. arith.remf") && !tj_op_is_any(op, cheap_math);
    if (is_call || is_narrow_float(mlirValueGetType(mlirOperationGetResult(op, 0))))
        return CALL_COST;
    return !tj_op_is_named(op, "arith.constant");
}

bool tj_inspect_body(Nest *nest)
{
    approximate(nest);
    int cost = 0;
    FOR_EACH_BODY_OP (op, nest) {
        if (!tj_op_is_any(op, "arith. math. linalg.index") || tj_op_is_any(op, scalar_only) ||
            mlirOperationGetNumResults(op) != 1 || !are_elements(tj_operands_of(op)) ||
            !are_elements(tj_results_of(op)))
            return false;
        nest->has_index |= tj_op_is_named(op, "linalg.index");
        cost += cost_of(op);
    }
    nest->is_heavy = cost > LIGHT_COST;
    return true;
}

static const char *element_of(const Body *b, MlirValue value)
{
    return tj_type_text(b->nest->w, mlirValueGetType(value));
}

static const char *type_of(const Body *b, MlirValue value)
{
    return tj_vector_type(b->nest->w, element_of(b, value), b->arguments->lanes);
}

static void bind(Body *b, MlirValue value, Name name)
{
    tj_buffer_add(&b->bindings, &(Binding){value, name}, sizeof(Binding));
}

/* What is not bound is a scalar operand, or a value from outside: an argument of the kernel. */
static Name name_of(const Body *b, MlirValue value)
{
    const Binding *bindings = BUFFER_ITEMS(b->bindings, Binding);
    for (size_t i = BUFFER_COUNT(b->bindings, Binding); i--;)
        if (mlirValueEqual(bindings[i].value, value))
            return bindings[i].name;
    if (mlirBlockEqual(mlirBlockArgumentGetOwner(value), tj_op_body(b->nest->op)))
        value = mlirOperationGetOperand(b->nest->op, mlirBlockArgumentGetArgNumber(value));
    const char *element = element_of(b, value);
    Name scalar = tj_write(b->nest->w, "builtin.unrealized_conversion_cast %%a%d : %s to %s",
                           (int)mlirBlockArgumentGetArgNumber(value), element, element);
    return tj_splat(b->nest->w, scalar, element, b->arguments->lanes);
}

/* Overflow flags are dropped, since partial sums may be taken in another order. */
static const char *attributes_of(const Nest *nest, MlirOperation op)
{
    Writer *w = nest->w;
    const char *list = "";
    for (intptr_t i = 0; i < mlirOperationGetNumAttributes(op); i++) {
        MlirNamedAttribute named = mlirOperationGetAttribute(op, i);
        MlirStringRef name = mlirIdentifierStr(named.name);
        if (!tj_starts_with_any(name, "fastmath predicate roundingmode value"))
            continue;
        const char *value = mlirStringRefEqual(name, tj_ref("fastmath"))
                                ? tj_string(w, "#arith.fastmath<%s>", flags_of(nest, op))
                                : attribute_text(w, named.attribute);
        list = tj_string(w, "%s%s%.*s = %s", list, *list ? ", " : "", (int)name.length, name.data,
                         value);
    }
    return list;
}

static Name write_copy(const Body *b, MlirOperation op, const char *result_type)
{
    Writer *w = b->nest->w;
    const char *operands = "";
    const char *types = "";
    for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++) {
        MlirValue operand = mlirOperationGetOperand(op, i);
        operands = tj_string(w, "%s%s%%%d", operands, i ? ", " : "", name_of(b, operand));
        types = tj_string(w, "%s%s%s", types, i ? ", " : "", type_of(b, operand));
    }
    MlirStringRef name = tj_op_name(op);
    return tj_write(w, "\"%.*s\"(%s) {%s} : (%s) -> %s", (int)name.length, name.data, operands,
                    attributes_of(b->nest, op), types, result_type);
}

static Name write_op(const Body *b, MlirOperation op)
{
    Writer *w = b->nest->w;
    int lanes = b->arguments->lanes;
    MlirValue result = mlirOperationGetResult(op, 0);
    const char *element = element_of(b, result);
    if (tj_op_is_named(op, "arith.constant"))
        return tj_splat(w, write_copy(b, op, element), element, lanes);
    if (tj_op_is_named(op, "linalg.index"))
        return tj_write(w, "arith.index_cast %%%d : %s to %s",
                        b->arguments->indices[mlirIntegerAttrGetValueInt(tj_op_attr(op, "dim"))],
                        tj_vector_type(w, "i64", lanes), type_of(b, result));
    if (lanes > 1 && tj_op_is_named(op, "math.exp") && mlirTypeIsAF32(mlirValueGetType(result)))
        return tj_write_exp(b->nest, name_of(b, mlirOperationGetOperand(op, 0)), lanes);
    return write_copy(b, op, type_of(b, result));
}

void tj_write_body(const Nest *nest, Arguments *arguments)
{
    Body b = {nest, arguments, {0}};
    MlirBlock block = tj_op_body(nest->op);
    for (int i = 0; i < nest->num_arrays; i++)
        bind(&b, mlirBlockGetArgument(block, nest->arrays[i].operand), arguments->values[i]);
    FOR_EACH_BODY_OP (op, nest)
        bind(&b, mlirOperationGetResult(op, 0), write_op(&b, op));
    MlirOperation yield = mlirBlockGetTerminator(block);
    for (int i = nest->num_inputs; i < nest->num_arrays; i++)
        arguments->values[i] = name_of(&b, mlirOperationGetOperand(yield, i - nest->num_inputs));
    tj_buffer_free(&b.bindings);
}
