/* Part of tjit_mlir.h: MLIR's types as the builder's. Each is converted once a module. */
#ifndef TJIT_MLIR_TYPES_H
#define TJIT_MLIR_TYPES_H

#include "walk.h"

/* As MLIR has it, whatever the host would make of it. */
static inline tjit_type tj_mlir_spelled_type(tj_mlir_walk *w, MlirType type)
{
    tjit_type known = (tjit_type)(uintptr_t)tj_mlir_find(&w->known, type.ptr, w);
    if (known)
        return known;
    tj_mlir_start_text(w, tj_mlir_string(""));
    mlirTypePrint(type, tj_mlir_append, w);
    known = tjit_build_type(w->site.builder, tj_mlir_text(w));
    tj_mlir_keep(w, &w->known, type.ptr, w, (const void *)(uintptr_t)known);
    return known;
}

/* Only a call is bound lazily, which libtjit-engine relies on; so no address of MLIR's is taken. */
static inline MlirType tj_mlir_input(MlirType function, intptr_t index)
{
    return mlirFunctionTypeGetInput(function, index);
}

static inline MlirType tj_mlir_output(MlirType function, intptr_t index)
{
    return mlirFunctionTypeGetResult(function, index);
}

static inline MlirType tj_mlir_member(MlirType tuple, intptr_t index)
{
    return mlirTupleTypeGetType(tuple, index);
}

/* Of a tuple's members, or a function's inputs or results. The caller frees them. */
static inline tjit_type *tj_mlir_inner_types(tj_mlir_walk *w, MlirType whole, intptr_t count,
                                             MlirType (*get)(MlirType, intptr_t))
{
    tjit_type *types = (tjit_type *)tj_mlir_allocate(w, (size_t)count, sizeof *types);
    for (intptr_t i = 0; types && i < count; i++)
        types[i] = tjit_mlir_type(&w->site, get(whole, i));
    return types;
}

static inline tjit_type tj_mlir_function_type(tj_mlir_walk *w, MlirType type)
{
    intptr_t num_inputs = mlirFunctionTypeGetNumInputs(type),
             num_results = mlirFunctionTypeGetNumResults(type);
    tjit_type *inputs = tj_mlir_inner_types(w, type, num_inputs, tj_mlir_input);
    tjit_type *results = tj_mlir_inner_types(w, type, num_results, tj_mlir_output);
    tjit_type function = tjit_build_function_type(w->site.builder, inputs, (size_t)num_inputs,
                                                  results, (size_t)num_results);
    free(inputs);
    free(results);
    return function;
}

static inline tjit_type tj_mlir_tuple_type(tj_mlir_walk *w, MlirType type)
{
    intptr_t count = mlirTupleTypeGetNumTypes(type);
    tjit_type *members = tj_mlir_inner_types(w, type, count, tj_mlir_member);
    tjit_type tuple = tjit_build_struct_type(w->site.builder, members, (size_t)count);
    free(members);
    return tuple;
}

static inline tjit_type tj_mlir_integer_type(tj_mlir_walk *w, MlirType type)
{
    switch (mlirIntegerTypeIsSignless(type) ? mlirIntegerTypeGetWidth(type) : 0) {
    case 1: return TJIT_TYPE_I1;
    case 8: return TJIT_TYPE_I8;
    case 16: return TJIT_TYPE_I16;
    case 32: return TJIT_TYPE_I32;
    case 64: return TJIT_TYPE_I64;
    default: return tj_mlir_spelled_type(w, type);
    }
}

TJ_MLIR_RARE tjit_type tj_mlir_convert_type(tj_mlir_walk *w, MlirType type)
{
    tjit_type own = TJIT_TYPE_OTHER;
    if (mlirTypeIsAInteger(type))
        return tj_mlir_integer_type(w, type);
    if (mlirTypeIsAF32(type) || mlirTypeIsAF64(type))
        return mlirTypeIsAF32(type) ? TJIT_TYPE_F32 : TJIT_TYPE_F64;
    if (mlirTypeIsATuple(type))
        return tj_mlir_tuple_type(w, type);
    if (mlirTypeIsAFunction(type))
        return w->has_dialect ? TJIT_TYPE_POINTER : tj_mlir_function_type(w, type);
    if (mlirTypeIsAIndex(type))
        tj_mlir_check_look_up(w, tjit_context_type(w->context, "index", &own));
    else if (w->dialect.convert_type)
        own = w->dialect.convert_type(&w->site, type);
    return own != TJIT_TYPE_OTHER ? own : tj_mlir_spelled_type(w, type);
}

static inline tjit_type tjit_mlir_type(tjit_mlir_site *site, MlirType type)
{
    tj_mlir_walk *w = tj_mlir_walk_of(site);
    tjit_type found = (tjit_type)(uintptr_t)tj_mlir_find(&w->known, type.ptr, NULL);
    if (found || !tj_mlir_descend(w))
        return found;
    found = tj_mlir_convert_type(w, type);
    w->depth--;
    tj_mlir_keep(w, &w->known, type.ptr, NULL, (const void *)(uintptr_t)found);
    return found;
}

static inline tjit_type tj_mlir_type_of(tj_mlir_walk *w, MlirValue value)
{
    return tjit_mlir_type(&w->site, mlirValueGetType(value));
}

/* Puts the types of a block's arguments in the walk's list, from `first` on. Returns the list. */
static inline tjit_type *tj_mlir_argument_types(tj_mlir_walk *w, MlirBlock block, size_t first,
                                                size_t count)
{
    tjit_type *types = (tjit_type *)tj_mlir_reserve(w, &w->types, (first + count) * sizeof *types);
    for (size_t i = 0; types && i < count; i++)
        types[first + i] = tj_mlir_type_of(w, mlirBlockGetArgument(block, (intptr_t)i));
    return types;
}

#endif
