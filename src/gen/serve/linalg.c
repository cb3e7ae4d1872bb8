/* Reads structured ops' indexing maps: to check shapes, order loops and judge sizes. */
#include "gen/serve/linalg.h"

#include "gen/serve/maps.h"
#include "gen/serve/small_floats.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    /* Below this, loops from the stitcher take microseconds, and a kernel 100 ms to make. */
    KERNEL_FROM_ITERATIONS = 4096,
    ASSUMED_REPEATS = 8,
};

bool tj_linalg_describe_shapes(MlirOperation op, Buffer *out)
{
    Maps maps;
    if (!tj_get_maps(op, &maps))
        return false;
    tj_buffer_print(out, " %" PRIdPTR, maps.num_loops);
    for (intptr_t i = 0; i < maps.count; i++) {
        MlirValue operand = mlirOperationGetOperand(op, i);
        for (intptr_t k = 0; k < mlirAffineMapGetNumResults(tj_map_at(&maps, i)); k++) {
            Subscript subscript;
            if (!mlirTypeIsAMemRef(mlirValueGetType(operand)) ||
                !tj_get_subscript(tj_map_at(&maps, i), k, &subscript))
                return false;
            tj_buffer_print(out, " %" PRIdPTR " %" PRIdPTR " %" PRId64,
                            mlirBlockArgumentGetArgNumber(operand), k, subscript.constant);
            for (intptr_t loop = 0; loop < maps.num_loops; loop++)
                tj_buffer_print(out, " %" PRId64, subscript.factors[loop]);
        }
    }
    return true;
}

static bool has_pure_body(MlirOperation op)
{
    Buffer all = tj_collect_ops(op, NULL);
    Buffer pure = tj_collect_ops(op, "linalg. arith. math. complex. index.");
    bool is_pure = all.size == pure.size;
    tj_buffer_free(&all);
    tj_buffer_free(&pure);
    return is_pure;
}

/* Whether one step of the loop moves every operand to its next element, or not at all. */
static bool is_contiguous(const Maps *maps, intptr_t loop)
{
    for (intptr_t i = 0; i < maps->count; i++) {
        intptr_t rank = mlirAffineMapGetNumResults(tj_map_at(maps, i));
        for (intptr_t k = 0; k < rank; k++) {
            Subscript subscript;
            if (!tj_get_subscript(tj_map_at(maps, i), k, &subscript) ||
                (subscript.factors[loop] && (k != rank - 1 || subscript.factors[loop] != 1)))
                return false;
        }
    }
    return true;
}

/* The loop of the last subscript of the only output, if it is better innermost; else -1. Each
 * element of the output is then still updated in the same order, so sums round the same. */
static intptr_t best_inner_loop(MlirOperation op, const Maps *maps)
{
    intptr_t output = maps->count - 1;
    MlirAffineMap map = tj_map_at(maps, output);
    intptr_t rank = mlirAffineMapGetNumResults(map);
    if (mlirDenseI32ArrayGetElement(tj_op_attr(op, "operandSegmentSizes"), 1) != 1 || !rank ||
        rank == maps->num_loops || !mlirAffineMapIsProjectedPermutation(map) || !has_pure_body(op))
        return -1;
    for (intptr_t i = 0; i < output; i++)
        if (mlirValueEqual(mlirOperationGetOperand(op, i), mlirOperationGetOperand(op, output)))
            return -1;
    intptr_t loop = mlirAffineDimExprGetPosition(mlirAffineMapGetResult(map, rank - 1));
    return is_contiguous(maps, loop) ? loop : -1;
}

static intptr_t new_position(intptr_t loop, intptr_t inner, intptr_t num_loops)
{
    return loop == inner ? num_loops - 1 : loop - (loop > inner);
}

static void renumber_maps(MlirOperation op, const Maps *maps, MlirAffineMap renumbering)
{
    MlirContext context = mlirOperationGetContext(op);
    Buffer all = {0};
    for (intptr_t i = 0; i < maps->count; i++) {
        intptr_t rank = mlirAffineMapGetNumResults(tj_map_at(maps, i));
        MlirAffineExpr *results = tj_gen_alloc((size_t)rank + 1, sizeof *results);
        for (intptr_t k = 0; k < rank; k++)
            results[k] =
                mlirAffineExprCompose(mlirAffineMapGetResult(tj_map_at(maps, i), k), renumbering);
        MlirAttribute map =
            mlirAffineMapAttrGet(mlirAffineMapGet(context, maps->num_loops, 0, rank, results));
        tj_buffer_add(&all, &map, sizeof map);
        free(results);
    }
    tj_op_set_attr(op, "indexing_maps",
                   mlirArrayAttrGet(context, maps->count, BUFFER_ITEMS(all, MlirAttribute)));
    tj_buffer_free(&all);
}

static void move_innermost(MlirOperation op, const Maps *maps, intptr_t inner)
{
    MlirContext context = mlirOperationGetContext(op);
    intptr_t count = maps->num_loops;
    MlirAffineExpr loops[MAX_LOOPS];
    MlirAttribute iterators[MAX_LOOPS];
    for (intptr_t loop = 0; loop < count; loop++) {
        intptr_t position = new_position(loop, inner, count);
        loops[loop] = mlirAffineDimExprGet(context, position);
        iterators[position] = mlirArrayAttrGetElement(tj_op_attr(op, "iterator_types"), loop);
    }
    renumber_maps(op, maps, mlirAffineMapGet(context, count, 0, count, loops));
    tj_op_set_attr(op, "iterator_types", mlirArrayAttrGet(context, count, iterators));

    Buffer indices = tj_collect_ops(op, "linalg.index");
    for (size_t i = 0; i < BUFFER_COUNT(indices, MlirOperation); i++) {
        MlirOperation index = BUFFER_ITEMS(indices, MlirOperation)[i];
        MlirAttribute loop = tj_op_attr(index, "dim");
        intptr_t position = new_position(mlirIntegerAttrGetValueInt(loop), inner, count);
        tj_op_set_attr(index, "dim", mlirIntegerAttrGet(mlirAttributeGetType(loop), position));
    }
    tj_buffer_free(&indices);
}

void tj_linalg_order_loops(MlirModule module)
{
    Buffer ops = tj_collect_ops(mlirModuleGetOperation(module), "linalg.generic");
    Maps maps;
    if (BUFFER_COUNT(ops, MlirOperation) == 1) {
        MlirOperation op = BUFFER_ITEMS(ops, MlirOperation)[0];
        intptr_t inner = tj_get_maps(op, &maps) ? best_inner_loop(op, &maps) : -1;
        if (inner >= 0)
            move_innermost(op, &maps, inner);
    }
    tj_buffer_free(&ops);
}

/* Whether it is in a region with arguments: a loop's, or a function's that is more than a script.
 */
static bool may_repeat(MlirOperation op)
{
    for (; !mlirBlockIsNull(mlirOperationGetBlock(op)); op = mlirOperationGetParentOperation(op))
        if (mlirBlockGetNumArguments(mlirOperationGetBlock(op)))
            return true;
    return false;
}

static bool deserves_kernel(MlirOperation op, const Maps *maps)
{
    if (tj_has_op(op, "func. llvm.call llvm.mlir.addressof memref.get_global") ||
        tj_computes_on_small_floats(op))
        return false;
    double trips[MAX_LOOPS] = {0};
    for (intptr_t i = 0; i < maps->count; i++) {
        MlirType type = mlirValueGetType(mlirOperationGetOperand(op, i));
        for (intptr_t k = 0; k < mlirAffineMapGetNumResults(tj_map_at(maps, i)); k++) {
            MlirAffineExpr subscript = mlirAffineMapGetResult(tj_map_at(maps, i), k);
            if (mlirAffineExprIsADim(subscript) && !mlirShapedTypeIsDynamicDim(type, k))
                trips[mlirAffineDimExprGetPosition(subscript)] =
                    (double)mlirShapedTypeGetDimSize(type, k);
        }
    }
    double iterations = may_repeat(op) ? ASSUMED_REPEATS : 1;
    for (intptr_t loop = 0; loop < maps->num_loops; loop++)
        iterations *= trips[loop] > 0 ? trips[loop] : KERNEL_FROM_ITERATIONS;
    return iterations >= KERNEL_FROM_ITERATIONS;
}

/* The pass takes every op or none, so a script takes the marked ones. */
static const char expand_marked[] =
    "%ops = transform.structured.match attributes {tjit.small} in %root : (!op) -> !op "
    "%loops = transform.structured.convert_to_loops %ops : (!op) -> !op";

bool tj_linalg_expand_small(Session *session, MlirModule module)
{
    Buffer ops = tj_collect_ops(mlirModuleGetOperation(module), "linalg.");
    bool has_small = false;
    bool has_large = false;
    for (size_t i = 0; i < BUFFER_COUNT(ops, MlirOperation); i++) {
        MlirOperation op = BUFFER_ITEMS(ops, MlirOperation)[i];
        Maps maps;
        if (!tj_get_maps(op, &maps))
            continue;
        if (deserves_kernel(op, &maps)) {
            has_large = true;
        } else {
            has_small = true;
            tj_op_set_attr(op, "tjit.small", mlirUnitAttrGet(session->context));
        }
    }
    tj_buffer_free(&ops);
    if (!has_small)
        return true;
    return has_large ? tj_session_transform(session, module, expand_marked)
                     : tj_session_run(session, module, "convert-linalg-to-loops");
}
