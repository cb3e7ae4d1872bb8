#include "gen/serve/small_floats.h"

#include <mlir-c/Dialect/LLVM.h>
#include <stdio.h>

static const char computing[] = "arith. math. vector.contract vector.fma vector.multi_reduction "
                                "vector.outerproduct vector.print vector.reduction";
static const char moving[] = "arith.bitcast arith.constant arith.select";

static bool is_small_float(MlirType type)
{
    if (mlirTypeIsAVector(type))
        type = mlirShapedTypeGetElementType(type);
    return mlirTypeIsAFloat(type) && (mlirFloatTypeGetWidth(type) < 16 || mlirTypeIsATF32(type));
}

static bool has_small_float(Buffer values)
{
    bool found = false;
    for (size_t i = 0; i < BUFFER_COUNT(values, MlirValue); i++)
        found |= is_small_float(mlirValueGetType(BUFFER_ITEMS(values, MlirValue)[i]));
    tj_buffer_free(&values);
    return found;
}

/* An array of MlirOperation. The scaling ops go through f8E8M0FNU whatever their types. */
static Buffer find_ops(MlirOperation root)
{
    Buffer all = tj_collect_ops(root, computing);
    Buffer found = {0};
    for (size_t i = 0; i < BUFFER_COUNT(all, MlirOperation); i++) {
        MlirOperation op = BUFFER_ITEMS(all, MlirOperation)[i];
        if (!tj_op_is_any(op, moving) &&
            (tj_op_is_any(op, "arith.scaling_") || has_small_float(tj_operands_of(op)) ||
             has_small_float(tj_results_of(op))))
            tj_buffer_add(&found, &op, sizeof op);
    }
    tj_buffer_free(&all);
    return found;
}

bool tj_computes_on_small_floats(MlirOperation root)
{
    Buffer ops = find_ops(root);
    bool found = ops.size != 0;
    tj_buffer_free(&ops);
    return found;
}

typedef struct Name {
    char text[48];
} Name;

static Name name_of(size_t index)
{
    Name name;
    snprintf(name.text, sizeof name.text, "tjit.small_float.%zu", index);
    return name;
}

/* A block of no region, whose arguments are the copy's operands. */
static MlirBlock copy_apart(MlirOperation op)
{
    MlirBlock block = mlirBlockCreate(0, NULL, NULL);
    MlirOperation copy = mlirOperationClone(op);
    for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++) {
        MlirType type = mlirValueGetType(mlirOperationGetOperand(op, i));
        mlirOperationSetOperand(copy, i,
                                mlirBlockAddArgument(block, type, mlirOperationGetLocation(op)));
    }
    mlirBlockAppendOwnedOperation(block, copy);
    return block;
}

static void replace_by_call(MlirModule module, MlirOperation op, const char *name)
{
    MlirContext context = mlirModuleGetContext(module);
    MlirType type = tj_function_type_of(context, tj_operands_of(op), tj_results_of(op));
    MlirOperation function = tj_append_region_op(module, "func.func");
    tj_op_set_attr(function, "sym_name", mlirStringAttrGet(context, tj_ref(name)));
    tj_op_set_attr(function, "sym_visibility", mlirStringAttrGet(context, tj_ref("private")));
    tj_op_set_attr(function, "function_type", mlirTypeAttrGet(type));
    MlirOperation call =
        tj_insert_op(op, "func.call", tj_operands_of(op), tj_types_of(tj_results_of(op)));
    tj_op_set_attr(call, "callee", mlirFlatSymbolRefAttrGet(context, tj_ref(name)));
    tj_replace_op(op, call);
}

Buffer tj_hide_small_float_ops(MlirModule module)
{
    Buffer ops = find_ops(mlirModuleGetOperation(module));
    Buffer hidden = {0};
    for (size_t i = 0; i < BUFFER_COUNT(ops, MlirOperation); i++) {
        MlirOperation op = BUFFER_ITEMS(ops, MlirOperation)[i];
        /* A call cannot be masked. MLIR then fails on this op, so the program is refused. */
        if (tj_op_is_named(mlirOperationGetParentOperation(op), "vector.mask"))
            continue;
        MlirBlock block = copy_apart(op);
        replace_by_call(module, op, name_of(BUFFER_COUNT(hidden, MlirBlock)).text);
        tj_buffer_add(&hidden, &block, sizeof block);
    }
    tj_buffer_free(&ops);
    return hidden;
}

static MlirValue cast_before(MlirOperation anchor, MlirValue value, MlirType type)
{
    if (mlirTypeEqual(mlirValueGetType(value), type))
        return value;
    Buffer operands = {0};
    Buffer types = {0};
    tj_buffer_add(&operands, &value, sizeof value);
    tj_buffer_add(&types, &type, sizeof type);
    return mlirOperationGetResult(
        tj_insert_op(anchor, "builtin.unrealized_conversion_cast", operands, types), 0);
}

/* The op has at most one result. */
static void define(MlirOperation function, MlirOperation op)
{
    MlirType type = mlirTypeAttrGetValue(tj_op_attr(function, "function_type"));
    MlirLocation location = mlirOperationGetLocation(op);
    MlirBlock body = mlirBlockCreate(0, NULL, NULL);
    mlirRegionAppendOwnedBlock(mlirOperationGetRegion(function, 0), body);
    mlirOperationRemoveFromParent(op);
    mlirBlockAppendOwnedOperation(body, op);
    for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++) {
        MlirValue argument =
            mlirBlockAddArgument(body, mlirLLVMFunctionTypeGetInput(type, i), location);
        MlirType wanted = mlirValueGetType(mlirOperationGetOperand(op, i));
        mlirOperationSetOperand(op, i, cast_before(op, argument, wanted));
    }
    MlirOperationState state = mlirOperationStateGet(tj_ref("llvm.return"), location);
    MlirOperation last = mlirOperationCreate(&state);
    mlirBlockAppendOwnedOperation(body, last);
    if (mlirOperationGetNumResults(op)) {
        MlirValue result = cast_before(last, mlirOperationGetResult(op, 0),
                                       mlirLLVMFunctionTypeGetReturnType(type));
        mlirOperationSetOperands(last, 1, &result);
    }
    tj_op_set_attr(
        function, "linkage",
        mlirAttributeParseGet(mlirOperationGetContext(op), tj_ref("#llvm.linkage<internal>")));
}

void tj_restore_small_float_ops(MlirModule module, Buffer hidden)
{
    for (size_t i = 0; i < BUFFER_COUNT(hidden, MlirBlock); i++) {
        MlirBlock block = BUFFER_ITEMS(hidden, MlirBlock)[i];
        MlirOperation function = tj_find_symbol_op(module, name_of(i).text);
        if (!mlirOperationIsNull(function) && tj_op_is_named(function, "llvm.func"))
            define(function, mlirBlockGetFirstOperation(block));
        mlirBlockDestroy(block);
    }
    tj_buffer_free(&hidden);
}
