/* Answers for an op with regions, whatever they hold, with what the user's passes lower it to.
 *
 * The request's detail is one whole instance of the op, in which each region that the key leaves
 * out starts with a marker. That region's body becomes a call, which the passes cannot see into.
 * The answer is `(operands) -> (results) (inputs) -> () { region }`, where each call has become
 *
 *     "tjit.region"(arguments) {index, type, names, terminator, order}
 *
 * `type` has the types that the body itself knows. `names` has N for each block argument that is
 * spelled %vN, or -1. `order` has the terminator's operand numbers, in the order of its syntax. */
#include "gen/serve/session.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MARKER "tjit.region"

typedef struct Recipe {
    Session *session;
    Isolated isolated;
    Buffer source;
    Buffer slots; /* MlirAttribute: the dictionary for each region that is left out */
} Recipe;

static MlirAttribute integers(MlirContext context, Buffer values)
{
    MlirAttribute array = mlirDenseI64ArrayGet(context, (intptr_t)BUFFER_COUNT(values, int64_t),
                                               BUFFER_ITEMS(values, int64_t));
    tj_buffer_free(&values);
    return array;
}

static Buffer argument_names(const Recipe *recipe, MlirBlock block)
{
    Buffer names = {0};
    for (intptr_t i = 0; i < mlirBlockGetNumArguments(block); i++) {
        unsigned line;
        unsigned column;
        int64_t name = -1;
        if (tj_location_place(mlirValueGetLocation(mlirBlockGetArgument(block, i)), &line,
                              &column) &&
            line == 1 && strncmp(recipe->source.at + column - 1, "%v", 2) == 0)
            name = strtol(recipe->source.at + column + 1, NULL, 10);
        tj_buffer_add(&names, &name, sizeof name);
    }
    return names;
}

/* Its operands are the results of one op, so the printer spells operand k as `%name#k`. */
static Buffer syntax_order(MlirOperation terminator)
{
    Buffer text = {0};
    Buffer order = {0};
    MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
    mlirOpPrintingFlagsAssumeVerified(flags);
    mlirOperationPrintWithFlags(terminator, flags, tj_buffer_add_mlir, &text);
    mlirOpPrintingFlagsDestroy(flags);
    for (const char *at = strchr(text.at, '%'); at; at = strchr(at + 1, '%')) {
        const char *end = at + 1 + strspn(at + 1, "0123456789");
        int64_t operand = *end == '#' ? strtol(end + 1, NULL, 10) : 0;
        tj_buffer_add(&order, &operand, sizeof operand);
    }
    tj_buffer_free(&text);
    return order;
}

/* Users come after what they use, so the last goes first. */
static void erase_before(MlirOperation stop)
{
    Buffer ops = {0};
    MlirOperation op = mlirBlockGetFirstOperation(mlirOperationGetBlock(stop));
    for (; !mlirOperationEqual(op, stop); op = mlirOperationGetNextInBlock(op))
        tj_buffer_add(&ops, &op, sizeof op);
    for (size_t i = BUFFER_COUNT(ops, MlirOperation); i--;)
        mlirOperationDestroy(BUFFER_ITEMS(ops, MlirOperation)[i]);
    tj_buffer_free(&ops);
}

static MlirAttribute declare_slot(Recipe *recipe, MlirAttribute type)
{
    MlirContext context = recipe->session->context;
    char name[32];
    snprintf(name, sizeof name, MARKER ".%zu", BUFFER_COUNT(recipe->slots, MlirAttribute));
    MlirOperation function = tj_append_region_op(recipe->isolated.module, "func.func");
    tj_op_set_attr(function, "sym_name", mlirStringAttrGet(context, tj_ref(name)));
    tj_op_set_attr(function, "sym_visibility", mlirStringAttrGet(context, tj_ref("private")));
    tj_op_set_attr(function, "function_type", type);
    return mlirFlatSymbolRefAttrGet(context, tj_ref(name));
}

static MlirNamedAttribute named(MlirContext context, const char *name, MlirAttribute value)
{
    return mlirNamedAttributeGet(mlirIdentifierGet(context, tj_ref(name)), value);
}

static void leave_out(Recipe *recipe, MlirBlock block, MlirOperation marker)
{
    MlirContext context = recipe->session->context;
    MlirOperation last = mlirBlockGetTerminator(block);
    /* An unregistered op might be a terminator, as far as MLIR knows. */
    bool has_terminator =
        !mlirOperationIsNull(last) && mlirContextIsRegisteredOperation(context, tj_op_name(last));
    if (!has_terminator) {
        MlirOperationState state =
            mlirOperationStateGet(tj_ref(MARKER), mlirOperationGetLocation(marker));
        last = mlirOperationCreate(&state);
        mlirBlockAppendOwnedOperation(block, last);
    }
    MlirAttribute index = tj_op_attr(marker, "index");
    MlirAttribute type =
        mlirTypeAttrGet(tj_function_type_of(context, tj_arguments_of(block), tj_operands_of(last)));
    MlirOperation call =
        tj_insert_op(last, "func.call", tj_arguments_of(block), tj_types_of(tj_operands_of(last)));
    tj_op_set_attr(call, "callee", declare_slot(recipe, type));
    for (intptr_t i = 0; i < mlirOperationGetNumOperands(last); i++)
        mlirOperationSetOperand(last, i, mlirOperationGetResult(call, i));
    erase_before(call);
    MlirNamedAttribute slot[] = {
        named(context, "index", index),
        named(context, "type", type),
        named(context, "names", integers(context, argument_names(recipe, block))),
        named(context, "terminator", mlirStringAttrGet(context, tj_op_name(last))),
        named(context, "order", integers(context, syntax_order(last))),
    };
    MlirAttribute dictionary = mlirDictionaryAttrGet(context, COUNT_OF(slot), slot);
    tj_buffer_add(&recipe->slots, &dictionary, sizeof dictionary);
    if (!has_terminator)
        mlirOperationDestroy(last);
}

static void leave_out_regions(Recipe *recipe)
{
    for (intptr_t i = 0; i < mlirOperationGetNumRegions(recipe->isolated.op); i++) {
        MlirBlock block = mlirRegionGetFirstBlock(mlirOperationGetRegion(recipe->isolated.op, i));
        MlirOperation first =
            mlirBlockIsNull(block) ? (MlirOperation){0} : mlirBlockGetFirstOperation(block);
        if (!mlirOperationIsNull(first) && tj_op_is_named(first, MARKER))
            leave_out(recipe, block, first);
    }
    /* What only the bodies used comes last among the arguments. */
    MlirBlock entry = tj_op_body(recipe->isolated.function);
    for (intptr_t i = mlirBlockGetNumArguments(entry) - 1; i >= 0; i--) {
        if (!mlirOpOperandIsNull(mlirValueGetFirstUse(mlirBlockGetArgument(entry, i))))
            break;
        mlirBlockEraseArgument(entry, (unsigned)i);
    }
}

static bool restore_slot(const Recipe *recipe, MlirOperation call)
{
    MlirAttribute callee = tj_op_attr(call, "callee");
    if (mlirAttributeIsNull(callee) || !mlirAttributeIsAFlatSymbolRef(callee))
        return false;
    MlirStringRef name = mlirFlatSymbolRefAttrGetValue(callee);
    if (!tj_starts_with_any(name, MARKER "."))
        return false;
    size_t number = strtoul(name.data + strlen(MARKER "."), NULL, 10);
    if (number >= BUFFER_COUNT(recipe->slots, MlirAttribute))
        return false;
    MlirAttribute slot = BUFFER_ITEMS(recipe->slots, MlirAttribute)[number];
    MlirOperation op =
        tj_insert_op(call, MARKER, tj_operands_of(call), tj_types_of(tj_results_of(call)));
    for (intptr_t i = 0; i < mlirDictionaryAttrGetNumElements(slot); i++) {
        MlirNamedAttribute item = mlirDictionaryAttrGetElement(slot, i);
        mlirOperationSetAttributeByName(op, mlirIdentifierStr(item.name), item.attribute);
    }
    tj_replace_op(call, op);
    return true;
}

static bool names_a_symbol(MlirOperation op)
{
    for (intptr_t i = 0; i < mlirOperationGetNumAttributes(op); i++)
        if (mlirAttributeIsASymbolRef(mlirOperationGetAttribute(op, i).attribute))
            return true;
    return false;
}

/* Makes the function's body a region that stands on its own. */
static bool detach_body(const Recipe *recipe, MlirOperation function, MlirStringRef original)
{
    Buffer ops = tj_collect_ops(function, NULL);
    bool ok = true;
    for (size_t i = 0; ok && i + 1 < BUFFER_COUNT(ops, MlirOperation); i++) {
        MlirOperation op = BUFFER_ITEMS(ops, MlirOperation)[i];
        if (mlirStringRefEqual(tj_op_name(op), original))
            ok = tj_session_fail_naming(recipe->session, op, "is not lowered by ", OPTION_PASSES);
        else if (tj_op_is_any(op, "func.return llvm.return"))
            tj_replace_op(op, tj_insert_op(op, "tjit.yield", tj_operands_of(op), (Buffer){0}));
        else if (names_a_symbol(op) && !restore_slot(recipe, op))
            ok = tj_session_fail_at(recipe->session, op, "in the op's lowering names a symbol");
    }
    tj_buffer_free(&ops);
    return ok;
}

static bool cook(Recipe *recipe)
{
    Session *session = recipe->session;
    MlirModule module = recipe->isolated.module;
    leave_out_regions(recipe);
    if (!tj_return_results(&recipe->isolated))
        return false;
    MlirStringRef original = tj_op_name(recipe->isolated.op);
    MlirAttribute type = tj_op_attr(recipe->isolated.function, "function_type");
    if (tj_op_is_any(recipe->isolated.op, "linalg.")
            ? !tj_session_run(session, module, "convert-linalg-to-loops")
            : !tj_session_apply_extensions(session, module))
        return false;
    MlirOperation function = tj_find_symbol_op(module, "op");
    if (mlirOperationIsNull(function) || !detach_body(recipe, function, original))
        return false;

    /* First the op's own type, then the types that its operands have become. */
    mlirAttributePrint(type, tj_buffer_add_mlir, &session->text);
    tj_buffer_print(&session->text, " ");
    mlirTypePrint(
        tj_function_type_of(session->context, tj_arguments_of(tj_op_body(function)), (Buffer){0}),
        tj_buffer_add_mlir, &session->text);
    MlirOperation holder = tj_append_region_op(module, "tjit.recipe");
    mlirRegionTakeBody(mlirOperationGetRegion(holder, 0), mlirOperationGetRegion(function, 0));
    Buffer text = {0};
    tj_print_op(holder, true, &text);
    const char *region = strchr(text.at, '{');
    tj_buffer_print(&session->text, " %.*s", (int)(strrchr(region, '}') + 1 - region), region);
    tj_buffer_free(&text);
    return true;
}

AnswerKind tj_answer_recipe(Session *session)
{
    bool allowed = mlirContextGetAllowUnregisteredDialects(session->context);
    mlirContextSetAllowUnregisteredDialects(session->context, true);
    Recipe recipe = {.session = session};
    /* A body that cannot be read says nothing about the key, so that answer must not be kept. */
    AnswerKind kind = ANSWER_INVALID;
    if (tj_isolate(session, session->detail, &recipe.source, &recipe.isolated))
        kind = cook(&recipe) ? ANSWER_TEXT : ANSWER_DECLINED;
    if (!mlirModuleIsNull(recipe.isolated.module))
        mlirModuleDestroy(recipe.isolated.module);
    tj_buffer_free(&recipe.source);
    tj_buffer_free(&recipe.slots);
    mlirContextSetAllowUnregisteredDialects(session->context, allowed);
    return kind;
}
