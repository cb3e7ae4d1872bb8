/* Ops that plain functions define: `@demo.clamp`, or `@demo.clamp.ANYTHING` for each overload,
 * gives the meaning of "demo.clamp". docs/user-dialects.md has the rules. */
#include "gen/serve/session.h"

#include <string.h>

static MlirStringRef symbol_name(MlirOperation op)
{
    MlirAttribute name = tj_op_attr(op, "sym_name");
    return mlirAttributeIsNull(name) ? tj_ref("") : mlirStringAttrGetValue(name);
}

static bool is_named_for(MlirOperation function, MlirOperation op)
{
    MlirStringRef name = symbol_name(function);
    MlirStringRef wanted = tj_op_name(op);
    return tj_op_is_named(function, "func.func") && name.length >= wanted.length &&
           memcmp(name.data, wanted.data, wanted.length) == 0 &&
           (name.length == wanted.length || name.data[wanted.length] == '.');
}

/* What the op gives an argument that is marked `tjit.attribute = "name"`; else a null one. */
static MlirAttribute attribute_for(MlirOperation function, intptr_t argument, MlirOperation op)
{
    MlirAttribute all = tj_op_attr(function, "arg_attrs");
    if (mlirAttributeIsNull(all))
        return all;
    MlirAttribute name = mlirDictionaryAttrGetElementByName(mlirArrayAttrGetElement(all, argument),
                                                            tj_ref("tjit.attribute"));
    if (mlirAttributeIsNull(name) || !mlirAttributeIsAString(name))
        return (MlirAttribute){0};
    return mlirOperationGetAttributeByName(op, mlirStringAttrGetValue(name));
}

static MlirType type_of(MlirOperation function)
{
    return mlirTypeAttrGetValue(tj_op_attr(function, "function_type"));
}

static bool is_constant_of(MlirAttribute value, MlirType type)
{
    return !mlirAttributeIsNull(value) &&
           (mlirAttributeIsAInteger(value) || mlirAttributeIsAFloat(value) ||
            mlirAttributeIsADenseElements(value)) &&
           mlirTypeEqual(mlirAttributeGetType(value), type);
}

static bool fits(MlirOperation function, MlirOperation op)
{
    MlirType type = type_of(function);
    intptr_t num_operands = mlirOperationGetNumOperands(op);
    if (mlirFunctionTypeGetNumInputs(type) < num_operands ||
        mlirFunctionTypeGetNumResults(type) != mlirOperationGetNumResults(op))
        return false;
    for (intptr_t i = 0; i < mlirFunctionTypeGetNumInputs(type); i++) {
        MlirType input = mlirFunctionTypeGetInput(type, i);
        if (i < num_operands
                ? !mlirTypeEqual(input, mlirValueGetType(mlirOperationGetOperand(op, i)))
                : !is_constant_of(attribute_for(function, i, op), input))
            return false;
    }
    for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++)
        if (!mlirTypeEqual(mlirFunctionTypeGetResult(type, i),
                           mlirValueGetType(mlirOperationGetResult(op, i))))
            return false;
    return !mlirOperationGetNumRegions(op) && !mlirOperationGetNumSuccessors(op);
}

static void replace_by_call(MlirOperation op, MlirOperation function)
{
    MlirType type = type_of(function);
    Buffer arguments = tj_operands_of(op);
    for (intptr_t i = mlirOperationGetNumOperands(op); i < mlirFunctionTypeGetNumInputs(type);
         i++) {
        Buffer types = {0};
        *(MlirType *)tj_buffer_add(&types, NULL, sizeof type) = mlirFunctionTypeGetInput(type, i);
        MlirOperation constant = tj_insert_op(op, "arith.constant", (Buffer){0}, types);
        tj_op_set_attr(constant, "value", attribute_for(function, i, op));
        MlirValue value = mlirOperationGetResult(constant, 0);
        tj_buffer_add(&arguments, &value, sizeof value);
    }
    MlirOperation call = tj_insert_op(op, "func.call", arguments, tj_types_of(tj_results_of(op)));
    tj_op_set_attr(call, "callee",
                   mlirFlatSymbolRefAttrGet(mlirOperationGetContext(op), symbol_name(function)));
    tj_replace_op(op, call);
}

static MlirOperation enclosing_module(MlirOperation op)
{
    do
        op = mlirOperationGetParentOperation(op);
    while (!tj_op_is_named(op, "builtin.module"));
    return op;
}

/* Copies a file's symbols into the module as private ones, and returns the copy of `wanted`. A
 * name that the program uses too is changed, unless it is only declared. */
static MlirOperation copy_file(MlirModule file, MlirOperation wanted, MlirOperation module)
{
    MlirContext context = mlirOperationGetContext(module);
    MlirOperation copy = mlirOperationClone(mlirModuleGetOperation(file));
    MlirSymbolTable own = mlirSymbolTableCreate(copy);
    MlirSymbolTable table = mlirSymbolTableCreate(module);
    MlirOperation found = mlirSymbolTableLookup(own, symbol_name(wanted));
    mlirSymbolTableDestroy(own);
    Buffer moving = {0};
    MlirOperation op = mlirBlockGetFirstOperation(tj_op_body(copy));
    for (; !mlirOperationIsNull(op); op = mlirOperationGetNextInBlock(op)) {
        MlirStringRef name = symbol_name(op);
        bool is_declaration = mlirOperationGetNumRegions(op) && mlirBlockIsNull(tj_op_body(op));
        Buffer fresh = {0};
        tj_buffer_add(&fresh, name.data, name.length);
        while (!is_declaration &&
               !mlirOperationIsNull(mlirSymbolTableLookup(table, tj_ref(fresh.at))))
            tj_buffer_print(&fresh, "$");
        if (name.length && mlirOperationIsNull(mlirSymbolTableLookup(table, tj_ref(fresh.at)))) {
            mlirSymbolTableReplaceAllSymbolUses(name, tj_ref(fresh.at), copy);
            tj_op_set_attr(op, "sym_name", mlirStringAttrGet(context, tj_ref(fresh.at)));
            tj_op_set_attr(op, "sym_visibility", mlirStringAttrGet(context, tj_ref("private")));
            tj_buffer_add(&moving, &op, sizeof op);
        }
        tj_buffer_free(&fresh);
    }
    for (size_t i = 0; i < BUFFER_COUNT(moving, MlirOperation); i++) {
        mlirOperationRemoveFromParent(BUFFER_ITEMS(moving, MlirOperation)[i]);
        mlirBlockAppendOwnedOperation(tj_op_body(module), BUFFER_ITEMS(moving, MlirOperation)[i]);
    }
    tj_buffer_free(&moving);
    mlirSymbolTableDestroy(table);
    mlirOperationDestroy(copy);
    return found;
}

/* The first function with a body that defines the op. Notes whether any has its name. */
static MlirOperation find_in(MlirOperation module, MlirOperation op, bool *is_named)
{
    MlirOperation function = mlirBlockGetFirstOperation(tj_op_body(module));
    for (; !mlirOperationIsNull(function); function = mlirOperationGetNextInBlock(function)) {
        if (!is_named_for(function, op) || mlirBlockIsNull(tj_op_body(function)))
            continue;
        *is_named = true;
        if (fits(function, op))
            break;
    }
    return function;
}

typedef enum Expansion { EXPANDED, NOT_DEFINED, MISMATCHED } Expansion;

static Expansion expand(Session *session, MlirOperation op)
{
    bool is_named = false;
    for (size_t i = 0; i < BUFFER_COUNT(session->definitions, MlirModule); i++) {
        MlirModule file = BUFFER_ITEMS(session->definitions, MlirModule)[i];
        MlirOperation function = find_in(mlirModuleGetOperation(file), op, &is_named);
        if (mlirOperationIsNull(function))
            continue;
        MlirOperation module = enclosing_module(op);
        MlirOperation copy = find_in(module, op, &is_named);
        replace_by_call(op, mlirOperationIsNull(copy) ? copy_file(file, function, module) : copy);
        return EXPANDED;
    }
    return is_named ? MISMATCHED : NOT_DEFINED;
}

bool tj_expand_definitions(Session *session, MlirModule module)
{
    bool ok = true;
    /* Definitions may use one another. */
    for (bool again = session->definitions.size != 0; again && ok;) {
        again = false;
        Buffer ops = tj_collect_ops(mlirModuleGetOperation(module), NULL);
        for (size_t i = 0; ok && i < BUFFER_COUNT(ops, MlirOperation); i++) {
            MlirOperation op = BUFFER_ITEMS(ops, MlirOperation)[i];
            if (mlirContextIsRegisteredOperation(session->context, tj_op_name(op)))
                continue;
            Expansion expansion = expand(session, op);
            again |= expansion == EXPANDED;
            if (expansion == MISMATCHED)
                ok =
                    tj_session_fail_naming(session, op,
                                           "has no definition with these types and attributes: add "
                                           "one to the file given with ",
                                           OPTION_PACKS);
        }
        tj_buffer_free(&ops);
    }
    return ok;
}
