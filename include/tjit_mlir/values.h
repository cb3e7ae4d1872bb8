/* Part of tjit_mlir.h: the builder's values and blocks for MLIR's, and where each op came from. */
#ifndef TJIT_MLIR_VALUES_H
#define TJIT_MLIR_VALUES_H

#include "types.h"

/* Defines it, also for the uses that came first. */
static inline void tj_mlir_bind(tj_mlir_walk *w, MlirValue value, tjit_value built)
{
    tjit_value forward =
        w->num_forward ? (tjit_value)tj_mlir_find(&w->local, value.ptr, NULL) : NULL;
    if (forward && tj_mlir_find(&w->local, forward, w)) {
        tjit_build_resolve(w->site.builder, forward, built);
        tj_mlir_keep(w, &w->local, forward, w, NULL);
        w->num_forward--;
    }
    tj_mlir_keep(w, &w->local, value.ptr, NULL, built);
}

static inline tjit_value tj_mlir_value(tj_mlir_walk *w, MlirValue value)
{
    tjit_value built = (tjit_value)tj_mlir_find(&w->local, value.ptr, NULL);
    if (built || !(built = tjit_build_forward(w->site.builder, tj_mlir_type_of(w, value))))
        return built;
    w->num_forward++;
    tj_mlir_keep(w, &w->local, built, w, w);
    return (tjit_value)tj_mlir_keep(w, &w->local, value.ptr, NULL, built);
}

/* A region may be built twice, and the second time must not see the values of the first. */
static inline void tj_mlir_forget_values(tj_mlir_walk *w, MlirBlock block)
{
    for (intptr_t i = 0; i < mlirBlockGetNumArguments(block); i++)
        tj_mlir_keep(w, &w->local, mlirBlockGetArgument(block, i).ptr, NULL, NULL);
    for (MlirOperation op = mlirBlockGetFirstOperation(block); op.ptr;
         op = mlirOperationGetNextInBlock(op))
        for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++)
            tj_mlir_keep(w, &w->local, mlirOperationGetResult(op, i).ptr, NULL, NULL);
}

/* The blocks after a region's first, to which any of its ops may branch. */
static inline void tj_mlir_make_blocks(tj_mlir_walk *w, MlirBlock first)
{
    for (MlirBlock block = first; (block = mlirBlockGetNextInRegion(block)).ptr;) {
        if (tj_mlir_find(&w->local, block.ptr, NULL))
            tj_mlir_forget_values(w, block);
        size_t count = (size_t)mlirBlockGetNumArguments(block);
        tj_mlir_keep(w, &w->local, block.ptr, NULL,
                     tjit_build_block(w->site.builder, 0,
                                      tj_mlir_argument_types(w, block, 0, count), count));
    }
}

/* MLIR 20's C API cannot take a location apart. */
#if LLVM_VERSION_MAJOR >= 21
/* Its first position in a file: the callee's of a call site, or the first part's of a fusion. */
static inline bool tj_mlir_take_position(tj_mlir_walk *w, MlirLocation location, unsigned *budget)
{
    if (!*budget || !--*budget)
        return false;
    if (mlirLocationIsAFileLineColRange(location)) {
        tjit_build_location(
            w->site.builder,
            mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(location)).data,
            (uint32_t)mlirLocationFileLineColRangeGetStartLine(location),
            (uint32_t)mlirLocationFileLineColRangeGetStartColumn(location));
        return true;
    }
    if (mlirLocationIsAName(location))
        return tj_mlir_take_position(w, mlirLocationNameGetChildLoc(location), budget);
    if (mlirLocationIsACallSite(location))
        return tj_mlir_take_position(w, mlirLocationCallSiteGetCallee(location), budget) ||
               tj_mlir_take_position(w, mlirLocationCallSiteGetCaller(location), budget);
    size_t count = mlirLocationIsAFused(location) ? mlirLocationFusedGetNumLocations(location) : 0;
    MlirLocation *parts = count ? (MlirLocation *)tj_mlir_allocate(w, count, sizeof *parts) : NULL;
    bool is_found = false;
    if (parts)
        mlirLocationFusedGetLocations(location, parts);
    for (size_t i = 0; parts && i < count && !is_found; i++)
        is_found = tj_mlir_take_position(w, parts[i], budget);
    free(parts);
    return is_found;
}

static inline void tj_mlir_locate(tj_mlir_walk *w, MlirOperation op)
{
    MlirLocation location = mlirOperationGetLocation(op);
    unsigned budget = TJ_MLIR_MAX_DEPTH;
    if (location.ptr != w->location.ptr && !tj_mlir_take_position(w, location, &budget))
        tjit_build_location(w->site.builder, NULL, 0, 0);
    w->location = location;
}
#else
#define tj_mlir_locate(w, op) ((void)0)
#endif

#endif
