/* Replaces a few ops by ones that bufferization takes, or that need fewer buffers. */
#include "gen/serve/tensors.h"

#include "gen/serve/maps.h"

static Buffer values(MlirValue first, MlirValue second)
{
    Buffer list = {0};
    if (!mlirValueIsNull(first))
        tj_buffer_add(&list, &first, sizeof first);
    if (!mlirValueIsNull(second))
        tj_buffer_add(&list, &second, sizeof second);
    return list;
}

static MlirOperation insert(MlirOperation anchor, const char *name, Buffer operands, MlirType type)
{
    Buffer types = {0};
    if (!mlirTypeIsNull(type))
        tj_buffer_add(&types, &type, sizeof type);
    return tj_insert_op(anchor, name, operands, types);
}

static void set_segments(MlirOperation op, const int32_t *sizes, intptr_t count)
{
    tj_op_set_attr(op, "operandSegmentSizes",
                   mlirDenseI32ArrayGet(mlirOperationGetContext(op), count, sizes));
}

static bool is_mutable(MlirModule module, MlirAttribute symbol)
{
    MlirSymbolTable table = mlirSymbolTableCreate(mlirModuleGetOperation(module));
    MlirOperation global = mlirSymbolTableLookup(table, mlirSymbolRefAttrGetRootReference(symbol));
    mlirSymbolTableDestroy(table);
    return mlirOperationIsNull(global) || !mlirAttributeIsNull(tj_op_attr(global, "is_mutable"));
}

/* Bufferization makes a loaded tensor the global's own memory, which a later store would change. */
static void restate_load(MlirModule module, MlirOperation op)
{
    const MlirValue none = {0};
    MlirType type = mlirValueGetType(mlirOperationGetResult(op, 0));
    MlirAttribute symbol = tj_op_attr(op, "global");
    MlirOperation load = insert(op, "ml_program.global_load", values(none, none), type);
    tj_op_set_attr(load, "global", symbol);
    if (mlirTypeIsARankedTensor(type) && is_mutable(module, symbol)) {
        load = insert(op, "bufferization.alloc_tensor",
                      values(mlirOperationGetResult(load, 0), none), type);
        set_segments(load, (const int32_t[]){0, 1, 0}, 3);
    }
    tj_replace_op(op, load);
}

/* MLIR can decompose it only on tensors. */
static void restate_softmax(MlirOperation op)
{
    const MlirValue none = {0};
    MlirValue input = mlirOperationGetOperand(op, 0);
    MlirType memref = mlirValueGetType(input);
    if (!mlirTypeIsAMemRef(memref))
        return;
    Buffer shape = {0};
    for (intptr_t k = 0; k < mlirShapedTypeGetRank(memref); k++)
        tj_buffer_add(&shape, &(int64_t){mlirShapedTypeGetDimSize(memref, k)}, sizeof(int64_t));
    MlirType type =
        mlirRankedTensorTypeGet(mlirShapedTypeGetRank(memref), BUFFER_ITEMS(shape, int64_t),
                                mlirShapedTypeGetElementType(memref), (MlirAttribute){0});
    tj_buffer_free(&shape);
    MlirAttribute unit = mlirUnitAttrGet(mlirOperationGetContext(op));
    MlirOperation view = insert(op, "bufferization.to_tensor", values(input, none), type);
    tj_op_set_attr(view, "restrict", unit);
    MlirValue tensor = mlirOperationGetResult(view, 0);
    MlirOperation softmax = insert(op, "linalg.softmax", values(tensor, tensor), type);
    tj_op_set_attr(softmax, "dimension", tj_op_attr(op, "dimension"));
    Buffer operands = values(mlirOperationGetResult(softmax, 0), mlirOperationGetOperand(op, 1));
    tj_op_set_attr(insert(op, "bufferization.materialize_in_destination", operands, (MlirType){0}),
                   "writable", unit);
    mlirOperationDestroy(op);
}

/* Torch-MLIR transposes a dense layer's weights on every call, which takes ten times as long as one
 * row's product. A kernel can read them as they are. */
static void absorb_transpose(MlirOperation matmul)
{
    MlirValue right = mlirOperationGetOperand(matmul, 1);
    if (!mlirValueIsAOpResult(right))
        return;
    MlirOperation transpose = mlirOpResultGetOwner(right);
    Maps maps;
    if (!tj_op_is_named(transpose, "linalg.transpose") || !tj_get_maps(matmul, &maps) ||
        mlirAffineMapGetNumResults(tj_map_at(&maps, 1)) != 2 ||
        mlirDenseI64ArrayGetElement(tj_op_attr(transpose, "permutation"), 0) != 1)
        return;
    MlirAffineMap swapped = mlirAffineMapGetSubMap(tj_map_at(&maps, 1), 2, (intptr_t[]){1, 0});
    MlirAttribute all[] = {mlirArrayAttrGetElement(maps.all, 0), mlirAffineMapAttrGet(swapped),
                           mlirArrayAttrGetElement(maps.all, 2)};
    tj_op_set_attr(matmul, "indexing_maps",
                   mlirArrayAttrGet(mlirOperationGetContext(matmul), COUNT_OF(all), all));
    mlirOperationSetOperand(matmul, 1, mlirOperationGetOperand(transpose, 0));
    if (mlirOpOperandIsNull(mlirValueGetFirstUse(right)))
        mlirOperationDestroy(transpose);
}

void tj_restate_for_bufferization(MlirModule module)
{
    Buffer ops =
        tj_collect_ops(mlirModuleGetOperation(module), "ml_program.global_load linalg.softmax");
    for (size_t i = 0; i < BUFFER_COUNT(ops, MlirOperation); i++) {
        MlirOperation op = BUFFER_ITEMS(ops, MlirOperation)[i];
        mlirContextGetOrLoadDialect(mlirModuleGetContext(module), tj_ref("bufferization"));
        if (tj_op_is_named(op, "linalg.softmax"))
            restate_softmax(op);
        else if (!tj_op_is_named(op, "ml_program.global_load_graph"))
            restate_load(module, op);
    }
    tj_buffer_free(&ops);
    ops = tj_collect_ops(mlirModuleGetOperation(module), "linalg.matmul");
    for (size_t i = 0; i < BUFFER_COUNT(ops, MlirOperation); i++)
        if (tj_op_is_named(BUFFER_ITEMS(ops, MlirOperation)[i], "linalg.matmul"))
            absorb_transpose(BUFFER_ITEMS(ops, MlirOperation)[i]);
    tj_buffer_free(&ops);
}
