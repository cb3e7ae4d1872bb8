/* Finds, builds and prints ops through MLIR's C interface. */
#include "gen/serve/ops.h"

#include "gen/serve/beyond_c.h"
#include "gen/serve/program.h"
#include "gen/serve/wide_floats.h"

#include <string.h>

bool tj_starts_with_any(MlirStringRef text, const char *prefixes)
{
    for (const char *at = prefixes; *at; at += *at == ' ') {
        size_t length = strcspn(at, " ");
        if (length <= text.length && memcmp(text.data, at, length) == 0)
            return true;
        at += length;
    }
    return false;
}

bool tj_op_is_any(MlirOperation op, const char *prefixes)
{
    return tj_starts_with_any(tj_op_name(op), prefixes);
}

bool tj_op_is_named(MlirOperation op, const char *name)
{
    return mlirStringRefEqual(tj_op_name(op), tj_ref(name));
}

typedef struct Search {
    const char *prefixes;
    Buffer found;
} Search;

static MlirWalkResult collect(MlirOperation op, void *user)
{
    Search *search = user;
    if (!search->prefixes || tj_op_is_any(op, search->prefixes))
        tj_buffer_add(&search->found, &op, sizeof op);
    return MlirWalkResultAdvance;
}

Buffer tj_collect_ops(MlirOperation root, const char *prefixes)
{
    Search search = {.prefixes = prefixes};
    mlirOperationWalk(root, collect, &search, MlirWalkPostOrder);
    return search.found;
}

bool tj_has_op(MlirOperation root, const char *prefixes)
{
    Buffer ops = tj_collect_ops(root, prefixes);
    bool found = ops.size != 0;
    tj_buffer_free(&ops);
    return found;
}

MlirOperation tj_find_symbol_op(MlirModule module, const char *name)
{
    MlirSymbolTable table = mlirSymbolTableCreate(mlirModuleGetOperation(module));
    MlirOperation op = mlirSymbolTableLookup(table, tj_ref(name));
    mlirSymbolTableDestroy(table);
    return op;
}

static void add_value(Buffer *values, MlirValue value)
{
    tj_buffer_add(values, &value, sizeof value);
}

Buffer tj_operands_of(MlirOperation op)
{
    Buffer values = {0};
    for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++)
        add_value(&values, mlirOperationGetOperand(op, i));
    return values;
}

Buffer tj_results_of(MlirOperation op)
{
    Buffer values = {0};
    for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++)
        add_value(&values, mlirOperationGetResult(op, i));
    return values;
}

Buffer tj_arguments_of(MlirBlock block)
{
    Buffer values = {0};
    for (intptr_t i = 0; i < mlirBlockGetNumArguments(block); i++)
        add_value(&values, mlirBlockGetArgument(block, i));
    return values;
}

Buffer tj_types_of(Buffer values)
{
    Buffer types = {0};
    for (size_t i = 0; i < BUFFER_COUNT(values, MlirValue); i++) {
        MlirType type = mlirValueGetType(BUFFER_ITEMS(values, MlirValue)[i]);
        tj_buffer_add(&types, &type, sizeof type);
    }
    tj_buffer_free(&values);
    return types;
}

MlirType tj_function_type_of(MlirContext context, Buffer inputs, Buffer results)
{
    Buffer in = tj_types_of(inputs);
    Buffer out = tj_types_of(results);
    MlirType type = mlirFunctionTypeGet(
        context, (intptr_t)BUFFER_COUNT(in, MlirType), BUFFER_ITEMS(in, MlirType),
        (intptr_t)BUFFER_COUNT(out, MlirType), BUFFER_ITEMS(out, MlirType));
    tj_buffer_free(&in);
    tj_buffer_free(&out);
    return type;
}

MlirOperation tj_insert_op(MlirOperation anchor, const char *name, Buffer operands,
                           Buffer result_types)
{
    MlirOperationState state =
        mlirOperationStateGet(tj_ref(name), mlirOperationGetLocation(anchor));
    mlirOperationStateAddOperands(&state, (intptr_t)BUFFER_COUNT(operands, MlirValue),
                                  BUFFER_ITEMS(operands, MlirValue));
    mlirOperationStateAddResults(&state, (intptr_t)BUFFER_COUNT(result_types, MlirType),
                                 BUFFER_ITEMS(result_types, MlirType));
    MlirOperation op = mlirOperationCreate(&state);
    mlirBlockInsertOwnedOperationBefore(mlirOperationGetBlock(anchor), anchor, op);
    tj_buffer_free(&operands);
    tj_buffer_free(&result_types);
    return op;
}

MlirOperation tj_append_region_op(MlirModule module, const char *name)
{
    MlirLocation nowhere = mlirLocationUnknownGet(mlirModuleGetContext(module));
    MlirOperationState state = mlirOperationStateGet(tj_ref(name), nowhere);
    MlirRegion region = mlirRegionCreate();
    mlirOperationStateAddOwnedRegions(&state, 1, &region);
    MlirOperation op = mlirOperationCreate(&state);
    mlirBlockAppendOwnedOperation(mlirModuleGetBody(module), op);
    return op;
}

void tj_replace_op(MlirOperation op, MlirOperation replacement)
{
    for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++)
        mlirValueReplaceAllUsesOfWith(mlirOperationGetResult(op, i),
                                      mlirOperationGetResult(replacement, i));
    mlirOperationDestroy(op);
}

bool tj_location_place(MlirLocation location, unsigned *line, unsigned *column)
{
    for (;;) {
        if (tj_marked_place(location, line, column))
            return true;
        if (mlirLocationIsAName(location)) {
            location = mlirLocationNameGetChildLoc(location);
        } else if (mlirLocationIsACallSite(location)) {
            location = mlirLocationCallSiteGetCaller(location);
        } else if (mlirLocationIsAFused(location) && mlirLocationFusedGetNumLocations(location)) {
            Buffer parts = {0};
            size_t size_bytes = mlirLocationFusedGetNumLocations(location) * sizeof location;
            mlirLocationFusedGetLocations(location, tj_buffer_add(&parts, NULL, size_bytes));
            location = BUFFER_ITEMS(parts, MlirLocation)[0];
            tj_buffer_free(&parts);
        } else {
            break;
        }
    }
    /* Any other file name is from a `loc(...)`. */
    if (!mlirLocationIsAFileLineColRange(location) ||
        !mlirStringRefEqual(mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(location)),
                            tj_ref(PARSED_FILE_NAME)))
        return false;
    *line = (unsigned)mlirLocationFileLineColRangeGetStartLine(location);
    *column = (unsigned)mlirLocationFileLineColRangeGetStartColumn(location);
    return true;
}

/* Replaces `text` if it has lost any bit of them. */
static void keep_wide_floats(MlirOperation op, MlirOpPrintingFlags flags, Buffer *text)
{
    Buffer generic = {0};
    Buffer exact = {0};
    mlirOpPrintingFlagsPrintGenericOpForm(flags);
    mlirOperationPrintWithFlags(op, flags, tj_buffer_add_mlir, &generic);
    if (tj_respell_wide_floats(mlirStringRefCreate(generic.at, generic.size), tj_buffer_add_mlir,
                               &exact)) {
        tj_buffer_free(text);
        *text = exact;
    }
    tj_buffer_free(&generic);
}

void tj_print_op(MlirOperation op, bool is_local, Buffer *out)
{
    MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
    mlirOpPrintingFlagsAssumeVerified(flags);
    if (is_local)
        mlirOpPrintingFlagsUseLocalScope(flags);
    mlirOperationPrintWithFlags(op, flags, tj_buffer_add_mlir, out);
    if (strstr(out->at, "f80") || strstr(out->at, "f128"))
        keep_wide_floats(op, flags, out);
    mlirOpPrintingFlagsDestroy(flags);
}
