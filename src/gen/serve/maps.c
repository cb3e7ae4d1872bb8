/* Takes indexing maps apart. */
#include "gen/serve/maps.h"

#include <mlir-c/Dialect/Linalg.h>

MlirAffineMap tj_map_at(const Maps *maps, intptr_t operand)
{
    return mlirAffineMapAttrGetValue(mlirArrayAttrGetElement(maps->all, operand));
}

bool tj_get_maps(MlirOperation op, Maps *maps)
{
    maps->all = mlirLinalgGetIndexingMapsAttribute(op);
    maps->count = mlirAttributeIsNull(maps->all) ? 0 : mlirArrayAttrGetNumElements(maps->all);
    maps->num_loops = maps->count ? mlirAffineMapGetNumDims(tj_map_at(maps, 0)) : 0;
    return maps->count && maps->count == mlirOperationGetNumOperands(op) &&
           maps->num_loops <= MAX_LOOPS;
}

static bool add_term(MlirAffineExpr term, int64_t scale, Subscript *sum)
{
    if (mlirAffineExprIsAConstant(term)) {
        sum->constant += scale * mlirAffineConstantExprGetValue(term);
        return true;
    }
    if (mlirAffineExprIsADim(term)) {
        sum->factors[mlirAffineDimExprGetPosition(term)] += scale;
        return true;
    }
    if (!mlirAffineExprIsAAdd(term) && !mlirAffineExprIsAMul(term))
        return false;
    MlirAffineExpr left = mlirAffineBinaryOpExprGetLHS(term);
    MlirAffineExpr right = mlirAffineBinaryOpExprGetRHS(term);
    if (mlirAffineExprIsAAdd(term))
        return add_term(left, scale, sum) && add_term(right, scale, sum);
    return mlirAffineExprIsAConstant(right) &&
           add_term(left, scale * mlirAffineConstantExprGetValue(right), sum);
}

bool tj_get_subscript(MlirAffineMap map, intptr_t dimension, Subscript *subscript)
{
    *subscript = (Subscript){0};
    return add_term(mlirAffineMapGetResult(map, dimension), 1, subscript);
}
