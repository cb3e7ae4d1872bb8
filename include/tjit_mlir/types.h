/* Part of tjit_mlir.h: MLIR's types as the builder's. Each is converted once a module. */
#ifndef TJIT_MLIR_TYPES_H
#define TJIT_MLIR_TYPES_H

#include "walk.h"

enum { TJ_MLIR_MAX_TYPE_DEPTH = 64 };

static inline tjit_type tj_mlir_spelled_type(tj_mlir_walk *w, const char *spelling)
{
    tjit_type found;
    tj_mlir_check_look_up(w, tjit_context_type(w->context, spelling, &found));
    return found;
}

static inline tjit_type tj_mlir_integer_type(tj_mlir_walk *w, unsigned bits)
{
    switch (bits) {
    case 1: return TJIT_TYPE_I1;
    case 8: return TJIT_TYPE_I8;
    case 16: return TJIT_TYPE_I16;
    case 32: return TJIT_TYPE_I32;
    case 64: return TJIT_TYPE_I64;
    case 128: return tj_mlir_spelled_type(w, "i128");
    default: break;
    }
    char spelling[16];
    snprintf(spelling, sizeof spelling, "i%u", bits);
    return tj_mlir_spelled_type(w, spelling);
}

/* Room for a list of types, which lasts until the next one. NULL when out of memory. */
static inline tjit_type *tj_mlir_type_list(tj_mlir_walk *w, size_t count)
{
    return (tjit_type *)tj_mlir_reserve(w, &w->types, count * sizeof(tjit_type));
}

/* The types of a tuple's members, or of a function's inputs or results. Converting one of them may
 * need the list, so all are converted before it is filled. */
static inline const tjit_type *tj_mlir_inner_types(tj_mlir_walk *w, MlirType whole, intptr_t count,
                                                   MlirType (*get)(MlirType, intptr_t))
{
    for (intptr_t i = 0; i < count; i++)
        tjit_mlir_type(&w->site, get(whole, i));
    tjit_type *types = tj_mlir_type_list(w, (size_t)count);
    for (intptr_t i = 0; types && i < count; i++)
        types[i] = (tjit_type)(uintptr_t)tj_mlir_find(&w->known, get(whole, i).ptr, NULL);
    return types;
}

static inline tjit_type tj_mlir_convert_type(tj_mlir_walk *w, MlirType type)
{
    if (mlirTypeIsATuple(type)) {
        intptr_t count = mlirTupleTypeGetNumTypes(type);
        return tjit_build_struct_type(
            w->site.builder, tj_mlir_inner_types(w, type, count, mlirTupleTypeGetType), count);
    }
    if (mlirTypeIsAInteger(type) && mlirIntegerTypeIsSignless(type))
        return tj_mlir_integer_type(w, mlirIntegerTypeGetWidth(type));
    if (mlirTypeIsAIndex(type))
        return tj_mlir_spelled_type(w, "index");
    if (mlirTypeIsAF32(type) || mlirTypeIsAF64(type))
        return mlirTypeIsAF32(type) ? TJIT_TYPE_F32 : TJIT_TYPE_F64;
    if (mlirTypeIsAFunction(type))
        return TJIT_TYPE_POINTER;
    tjit_type own = w->dialect.convert_type && !mlirTypeIsAInteger(type)
                        ? w->dialect.convert_type(&w->site, type)
                        : TJIT_TYPE_OTHER;
    if (own != TJIT_TYPE_OTHER)
        return own;
    /* The descriptor of an unranked result would have to move to the caller's frame. */
    if (mlirTypeIsAUnrankedMemRef(type))
        tjit_mlir_refuse(&w->site, "has an unranked memref; only tjit_compile() takes that");
    tj_mlir_start_text(w, tj_mlir_string(""));
    mlirTypePrint(type, tj_mlir_append, w);
    return tj_mlir_spelled_type(w, tj_mlir_text(w));
}

static inline tjit_type tjit_mlir_type(tjit_mlir_site *site, MlirType type)
{
    tj_mlir_walk *w = tj_mlir_walk_of(site);
    const void *known = tj_mlir_find(&w->known, type.ptr, NULL);
    if (known)
        return (tjit_type)(uintptr_t)known;
    if (w->type_depth == TJ_MLIR_MAX_TYPE_DEPTH)
        tjit_mlir_refuse(site, "has a type that nests more than 64 deep");
    if (tj_mlir_has_failed(w))
        return TJIT_TYPE_OTHER;
    w->type_depth++;
    tjit_type found = tj_mlir_convert_type(w, type);
    w->type_depth--;
    tj_mlir_keep(w, &w->known, type.ptr, NULL, (const void *)(uintptr_t)found);
    return found;
}

static inline tjit_type tj_mlir_type_of(tj_mlir_walk *w, MlirValue value)
{
    return tjit_mlir_type(&w->site, mlirValueGetType(value));
}

/* Sets entry `index` of the list of types. A tuple that is converted on the way overwrites the
 * list, so each caller goes over its values twice. */
static inline void tj_mlir_list_type(tj_mlir_walk *w, intptr_t index, MlirValue value)
{
    tjit_type type = tj_mlir_type_of(w, value);
    tjit_type *types = tj_mlir_type_list(w, (size_t)index + 1);
    if (types)
        types[index] = type;
}

static inline const tjit_type *tj_mlir_argument_types(tj_mlir_walk *w, MlirBlock block)
{
    intptr_t count = mlirBlockGetNumArguments(block);
    for (intptr_t i = 0; i < 2 * count; i++)
        tj_mlir_list_type(w, i % count, mlirBlockGetArgument(block, i % count));
    return (const tjit_type *)w->types.at;
}

/* Of the op's operands or results. */
static inline const tjit_type *tj_mlir_value_types(tj_mlir_walk *w, intptr_t count,
                                                   MlirValue (*get)(MlirOperation, intptr_t))
{
    for (intptr_t i = 0; i < 2 * count; i++)
        tj_mlir_list_type(w, i % count, get(w->site.op, i % count));
    return (const tjit_type *)w->types.at;
}

/* tjit_build_tuple_type() for an op, and tjit_build_struct_type() for a call. */
typedef tjit_type tj_mlir_gather(tjit_builder *builder, const tjit_type *members, size_t count);

static inline tjit_type tj_mlir_result_type(tj_mlir_walk *w, tj_mlir_gather *gather)
{
    intptr_t count = mlirOperationGetNumResults(w->site.op);
    if (count == 1)
        return tj_mlir_type_of(w, mlirOperationGetResult(w->site.op, 0));
    if (!count)
        return TJIT_TYPE_NONE;
    return gather(w->site.builder, tj_mlir_value_types(w, count, mlirOperationGetResult), count);
}

/* What a function of this type returns. Several results are one struct, as LLVM has them. */
static inline tjit_type tj_mlir_returned_type(tj_mlir_walk *w, MlirType function)
{
    intptr_t count = mlirFunctionTypeGetNumResults(function);
    if (count <= 1)
        return count ? tjit_mlir_type(&w->site, mlirFunctionTypeGetResult(function, 0))
                     : TJIT_TYPE_NONE;
    return tjit_build_struct_type(
        w->site.builder, tj_mlir_inner_types(w, function, count, mlirFunctionTypeGetResult), count);
}

#endif
