/* Part of tjit_mlir.h: the walk. Every op goes to the builder in the same way, unless the host has
 * a recipe for it. */
#ifndef TJIT_MLIR_OPS_H
#define TJIT_MLIR_OPS_H

#include "kinds.h"
#include "text.h"

/* The op whose regions the builder asks for. */
typedef struct tj_mlir_owner {
    tj_mlir_walk *w;
    MlirOperation op;
} tj_mlir_owner;

static inline void tj_mlir_region(void *user, tjit_builder *builder, size_t index,
                                  tjit_block entry);

static inline bool tj_mlir_find_operands(tj_mlir_walk *w, MlirOperation op)
{
    size_t count = (size_t)mlirOperationGetNumOperands(op);
    tjit_value *values = (tjit_value *)tj_mlir_reserve(w, &w->operands, count * sizeof(tjit_value));
    w->site.operands = values;
    w->site.num_operands = count;
    for (size_t i = 0; values && i < count; i++)
        if (!(values[i] = tj_mlir_value(w, mlirOperationGetOperand(op, (intptr_t)i))))
            return false;
    return values != NULL;
}

static inline void tj_mlir_describe(tj_mlir_walk *w, MlirOperation op, const tj_mlir_kind *kind,
                                    tjit_operation *operation)
{
    memset(operation, 0, sizeof *operation);
    operation->size = sizeof *operation;
    operation->flags = w->has_dialect ? TJIT_OPERATION_HOST_TYPES : 0;
    operation->op = kind->handle;
    operation->attrs = tj_mlir_attrs_of(w, op, kind);
}

static inline void tj_mlir_add_successors(tj_mlir_walk *w, MlirOperation op,
                                          tjit_operation *operation)
{
    size_t count = operation->num_successors;
    tjit_block *blocks =
        (tjit_block *)tj_mlir_reserve(w, &w->successors, count * sizeof(tjit_block));
    for (size_t i = 0; blocks && i < count; i++)
        blocks[i] = (tjit_block)tj_mlir_find(&w->local,
                                             mlirOperationGetSuccessor(op, (intptr_t)i).ptr, NULL);
    operation->successors = blocks;
}

/* The types of their arguments follow those of the results, in the walk's list. */
TJ_MLIR_RARE tjit_value tj_mlir_build_with_regions(tj_mlir_walk *w, MlirOperation op,
                                                   tjit_operation *operation)
{
    tj_mlir_owner owner = {w, op};
    tjit_region *regions =
        (tjit_region *)tj_mlir_allocate(w, operation->num_regions, sizeof *regions);
    size_t num_types = operation->num_results;
    for (size_t i = 0; regions && i < operation->num_regions; i++) {
        MlirBlock first = mlirRegionGetFirstBlock(mlirOperationGetRegion(op, (intptr_t)i));
        regions[i].build = first.ptr ? tj_mlir_region : NULL;
        regions[i].user = &owner;
        regions[i].num_arguments = first.ptr ? (size_t)mlirBlockGetNumArguments(first) : 0;
        tj_mlir_argument_types(w, first, num_types, regions[i].num_arguments);
        num_types += regions[i].num_arguments;
    }
    const tjit_type *types = operation->result_types = (const tjit_type *)w->types.at;
    types += operation->num_results;
    for (size_t i = 0; !w->is_out_of_memory && i < operation->num_regions;
         types += regions[i++].num_arguments)
        regions[i].argument_types = types;
    operation->regions = regions;
    tjit_value result = tjit_build_operation(w->site.builder, operation);
    free(regions);
    return result;
}

static inline tjit_value tj_mlir_build(tj_mlir_walk *w, MlirOperation op, const tj_mlir_kind *kind,
                                       size_t num_results)
{
    tjit_operation operation;
    size_t num_regions = (size_t)mlirOperationGetNumRegions(op);
    if (kind->needs_text || (num_regions && !kind->is_built_in && op.ptr != w->function.ptr))
        return tj_mlir_build_text(w, op);
    tj_mlir_describe(w, op, kind, &operation);
    tjit_type *types = (tjit_type *)tj_mlir_reserve(w, &w->types, num_results * sizeof *types);
    for (size_t i = 0; types && i < num_results; i++)
        types[i] = tj_mlir_type_of(w, mlirOperationGetResult(op, (intptr_t)i));
    operation.operands = w->site.operands;
    operation.num_operands = w->site.num_operands;
    operation.result_types = types;
    operation.num_results = num_results;
    operation.num_regions = num_regions;
    if ((operation.num_successors = (size_t)mlirOperationGetNumSuccessors(op)))
        tj_mlir_add_successors(w, op, &operation);
    return num_regions && types ? tj_mlir_build_with_regions(w, op, &operation)
                                : tjit_build_operation(w->site.builder, &operation);
}

/* False if it has surely failed. */
static inline bool tj_mlir_op(tj_mlir_walk *w, MlirOperation op)
{
    tjit_builder *b = w->site.builder;
    w->site.op = op;
    if (!w->skips_locations || op.ptr == w->function.ptr)
        tj_mlir_locate(w, op);
    const tj_mlir_kind *kind = tj_mlir_kind_of(w, op);
    if (!kind || !tj_mlir_find_operands(w, op))
        return false;
    const tjit_mlir_recipe *recipe = kind->recipe;
    if (recipe && w->site.num_operands < recipe->min_operands)
        return tjit_mlir_refuse(&w->site, "has too few operands");
    size_t count = (size_t)mlirOperationGetNumResults(op);
    tjit_value value = recipe ? recipe->expand(&w->site) : tj_mlir_build(w, op, kind, count);
    for (size_t i = 0; value && i < count; i++)
        tj_mlir_bind(w, mlirOperationGetResult(op, (intptr_t)i),
                     count == 1 ? value
                     : recipe   ? tjit_build_member(b, value, i)
                                : tjit_build_result(b, i));
    return value || !count || tjit_mlir_refuse(&w->site, "was given no result");
}

/* A call may come before its function, whose attributes may say how it is called. */
static inline void tj_mlir_announce(tj_mlir_walk *w, MlirOperation op)
{
    tjit_operation function;
    w->site.op = w->function = op;
    const tj_mlir_kind *kind = tj_mlir_kind_of(w, op);
    if (!kind || !kind->is_function ||
        (!mlirOperationGetInherentAttributeByName(op, tj_mlir_string("arg_attrs")).ptr &&
         !mlirOperationGetNumDiscardableAttributes(op)))
        return;
    tj_mlir_describe(w, op, kind, &function);
    tjit_build_announce(w->site.builder, &function);
}

static inline void tj_mlir_module_body(tj_mlir_walk *w, MlirBlock body)
{
    MlirOperation op;
    if (mlirBlockGetNextInRegion(body).ptr)
        tjit_mlir_refuse(&w->site, "has several blocks");
    for (op = mlirBlockGetFirstOperation(body); op.ptr; op = mlirOperationGetNextInBlock(op))
        tj_mlir_announce(w, op);
    for (op = mlirBlockGetFirstOperation(body); op.ptr && !tj_mlir_has_failed(w);
         op = mlirOperationGetNextInBlock(op)) {
        w->function = op;
        tj_mlir_op(w, op);
        tj_mlir_clear(&w->local);
        tj_mlir_forget_names(w);
    }
}

static inline void tj_mlir_region(void *user, tjit_builder *builder, size_t index, tjit_block entry)
{
    const tj_mlir_owner *owner = (const tj_mlir_owner *)user;
    tj_mlir_walk *w = owner->w;
    MlirBlock first = mlirRegionGetFirstBlock(mlirOperationGetRegion(owner->op, (intptr_t)index));
    if (!entry) {
        tj_mlir_module_body(w, first);
        return;
    }
    tj_mlir_make_blocks(w, first);
    for (MlirBlock block = first; block.ptr && !tj_mlir_has_failed(w);
         block = mlirBlockGetNextInRegion(block)) {
        tjit_block built =
            block.ptr == first.ptr ? entry : (tjit_block)tj_mlir_find(&w->local, block.ptr, NULL);
        if (built != entry)
            tjit_build_enter(builder, built);
        for (intptr_t i = 0, count = mlirBlockGetNumArguments(block); i < count; i++)
            tj_mlir_bind(w, mlirBlockGetArgument(block, i),
                         tjit_build_argument(builder, built, (size_t)i));
        MlirOperation op = mlirBlockGetFirstOperation(block);
        while (op.ptr && tj_mlir_op(w, op))
            op = mlirOperationGetNextInBlock(op);
    }
}

#endif
