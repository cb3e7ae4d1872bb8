/* Part of tjit_mlir.h: recipes for ops without regions. The common ones are known by their name and
 * one attribute at most; any other is spelled, once for each set of attributes. */
#ifndef TJIT_MLIR_OPS_H
#define TJIT_MLIR_OPS_H

#include "types.h"

/* The handle for the walk's text, which is kept under the op's name and `subkey`. */
static inline tjit_op tj_mlir_spelled_op(tj_mlir_walk *w, const void *subkey)
{
    tjit_op handle;
    tj_mlir_check_look_up(w, tjit_context_op(w->context, tj_mlir_text(w), &handle));
    return (tjit_op)tj_mlir_keep(w, &w->known, mlirOperationGetName(w->site.op).ptr, subkey,
                                 handle);
}

static inline tjit_op tj_mlir_known_op(const tj_mlir_walk *w, const void *subkey)
{
    return (tjit_op)tj_mlir_find(&w->known, mlirOperationGetName(w->site.op).ptr, subkey);
}

/* The op without its attributes. */
static inline tjit_op tj_mlir_bare_op(tj_mlir_walk *w)
{
    tjit_op handle = tj_mlir_known_op(w, w);
    if (handle)
        return handle;
    tj_mlir_start_text(w, tj_mlir_name(w->site.op));
    return tj_mlir_spelled_op(w, w);
}

static inline tjit_op tj_mlir_whole_op(tj_mlir_walk *w)
{
    MlirOperation op = w->site.op;
    intptr_t count = mlirOperationGetNumAttributes(op);
    if (!count)
        return tj_mlir_bare_op(w);
    MlirNamedAttribute *list =
        (MlirNamedAttribute *)tj_mlir_reserve(w, &w->attributes, (size_t)count * sizeof *list);
    if (!list)
        return NULL;
    for (intptr_t i = 0; i < count; i++)
        list[i] = mlirOperationGetAttribute(op, i);
    MlirAttribute attrs = mlirDictionaryAttrGet(mlirOperationGetContext(op), count, list);
    tjit_op handle = tj_mlir_known_op(w, attrs.ptr);
    if (handle)
        return handle;
    tj_mlir_start_text(w, tj_mlir_name(op));
    mlirAttributePrint(attrs, tj_mlir_append, w);
    if (strchr(tj_mlir_text(w), '@') || strstr(tj_mlir_text(w), "dense_resource"))
        tjit_mlir_refuse(&w->site, "names a symbol or a resource, which needs a recipe");
    return tj_mlir_spelled_op(w, attrs.ptr);
}

static inline tjit_value tj_mlir_by_handle(tj_mlir_walk *w, tjit_op handle)
{
    return tjit_build_op(w->site.builder, handle, tj_mlir_result_type(w, tjit_build_tuple_type),
                         w->site.operands, w->site.num_operands);
}

static inline tjit_value tj_mlir_any_op(tjit_mlir_site *site)
{
    tj_mlir_walk *w = tj_mlir_walk_of(site);
    if (mlirOperationGetNumRegions(site->op) || mlirOperationGetNumSuccessors(site->op))
        return tjit_mlir_refuse(site, "has regions or successors; only tjit_compile() takes that");
    return tj_mlir_by_handle(w, tj_mlir_whole_op(w));
}

/* The flags of these two kinds only promise something, so they are left out. */
static inline tjit_value tj_mlir_plain_op(tjit_mlir_site *site)
{
    return tj_mlir_by_handle(tj_mlir_walk_of(site), tj_mlir_bare_op(tj_mlir_walk_of(site)));
}

static inline tjit_value tj_mlir_binary(tjit_mlir_site *site)
{
    return tjit_build_binary(site->builder, tj_mlir_bare_op(tj_mlir_walk_of(site)),
                             site->operands[0], site->operands[1]);
}

static inline tjit_value tj_mlir_float_binary(tjit_mlir_site *site)
{
    tj_mlir_walk *w = tj_mlir_walk_of(site);
    MlirAttribute flags = tj_mlir_attr(site->op, "fastmath");
    if (flags.ptr && !w->exact_math.ptr)
        w->exact_math = mlirAttributeParseGet(mlirOperationGetContext(site->op),
                                              tj_mlir_string("#arith.fastmath<none>"));
    return !flags.ptr || flags.ptr == w->exact_math.ptr ? tj_mlir_binary(site)
                                                        : tj_mlir_any_op(site);
}

static inline tjit_value tj_mlir_compare(tjit_mlir_site *site, const char (*predicates)[7],
                                         size_t count)
{
    tj_mlir_walk *w = tj_mlir_walk_of(site);
    uint64_t number = (uint64_t)tjit_mlir_integer(site, "predicate");
    if (number >= count)
        return tjit_mlir_refuse(site, "has an unknown predicate");
    tjit_op handle = tj_mlir_known_op(w, predicates[number]);
    if (!handle) {
        tj_mlir_start_text(w, tj_mlir_name(site->op));
        tj_mlir_append(tj_mlir_string(predicates[number]), w);
        handle = tj_mlir_spelled_op(w, predicates[number]);
    }
    return tjit_build_binary(site->builder, handle, site->operands[0], site->operands[1]);
}

static inline tjit_value tj_mlir_int_compare(tjit_mlir_site *site)
{
    static const char predicates[][7] = {" eq",  " ne",  " slt", " sle", " sgt",
                                         " sge", " ult", " ule", " ugt", " uge"};
    return tj_mlir_compare(site, predicates, sizeof predicates / sizeof *predicates);
}

static inline tjit_value tj_mlir_float_compare(tjit_mlir_site *site)
{
    static const char predicates[][7] = {" false", " oeq", " ogt", " oge", " olt", " ole",
                                         " one",   " ord", " ueq", " ugt", " uge", " ult",
                                         " ule",   " une", " uno", " true"};
    return tj_mlir_compare(site, predicates, sizeof predicates / sizeof *predicates);
}

/* The C API gives an integer's upper words only as the bytes of dense elements. */
static inline tjit_value tj_mlir_constant_128(tjit_mlir_site *site, MlirAttribute value,
                                              MlirType type)
{
    MlirType tensor = mlirRankedTensorTypeGet(0, NULL, type, mlirAttributeGetNull());
    int64_t words[2];
    memcpy(words, mlirDenseElementsAttrGetRawData(mlirDenseElementsAttrSplatGet(tensor, value)),
           sizeof words);
    tjit_value members[] = {tjit_build_int(site->builder, TJIT_TYPE_I64, words[0]),
                            tjit_build_int(site->builder, TJIT_TYPE_I64, words[1])};
    return tjit_build_aggregate(site->builder, tjit_mlir_type(site, type), members, 2);
}

/* One of up to 64 bits belongs to no block, so it is built once a function. */
static inline tjit_value tj_mlir_constant(tjit_mlir_site *site)
{
    tj_mlir_walk *w = tj_mlir_walk_of(site);
    MlirAttribute value = tj_mlir_attr(site->op, "value");
    MlirType type = mlirValueGetType(mlirOperationGetResult(site->op, 0));
    tjit_value built = (tjit_value)tj_mlir_find(&w->local, value.ptr, type.ptr);
    if (built)
        return built;
    if (mlirAttributeGetType(value).ptr != type.ptr)
        return tj_mlir_any_op(site);
    if (mlirAttributeIsAInteger(value)) {
        bool is_index = mlirTypeIsAIndex(type);
        unsigned bits = is_index ? 64 : mlirIntegerTypeGetWidth(type);
        if (bits == 128)
            return tj_mlir_constant_128(site, value, type);
        if (bits > 64 || !(is_index || mlirIntegerTypeIsSignless(type)))
            return tj_mlir_any_op(site);
        built = tjit_build_int(site->builder, tjit_mlir_type(site, type),
                               mlirIntegerAttrGetValueInt(value));
    } else if (mlirAttributeIsAFloat(value) && (mlirTypeIsAF32(type) || mlirTypeIsAF64(type))) {
        built = tjit_build_float(site->builder, tjit_mlir_type(site, type),
                                 mlirFloatAttrGetValueDouble(value));
    } else {
        return tj_mlir_any_op(site);
    }
    return (tjit_value)tj_mlir_keep(w, &w->local, value.ptr, type.ptr, built);
}

/* MLIR keeps one copy of each name, so the address of its bytes is a symbol's key. */
static inline tjit_symbol tj_mlir_known_symbol(const tj_mlir_walk *w, MlirStringRef name)
{
    return (tjit_symbol)tj_mlir_find(&w->known, name.data, &w->known);
}

static inline tjit_symbol tj_mlir_declare(tj_mlir_walk *w, MlirStringRef name, uint32_t flags,
                                          tjit_type result, const tjit_type *params, size_t count)
{
    tjit_symbol symbol = tjit_build_declare(w->site.builder, tj_mlir_start_text(w, name), flags,
                                            result, params, count);
    return (tjit_symbol)tj_mlir_keep(w, &w->known, name.data, &w->known, symbol);
}

static inline tjit_symbol tj_mlir_declare_as(tj_mlir_walk *w, MlirStringRef name, uint32_t flags,
                                             MlirType type)
{
    intptr_t count = mlirFunctionTypeGetNumInputs(type);
    tjit_type result = tj_mlir_returned_type(w, type);
    return tj_mlir_declare(w, name, flags, result,
                           tj_mlir_inner_types(w, type, count, mlirFunctionTypeGetInput), count);
}

static inline tjit_value tj_mlir_function_address(tjit_mlir_site *site)
{
    tj_mlir_walk *w = tj_mlir_walk_of(site);
    MlirStringRef name = mlirFlatSymbolRefAttrGetValue(tj_mlir_attr(site->op, "value"));
    tjit_symbol symbol = tj_mlir_known_symbol(w, name);
    if (!symbol)
        symbol =
            tj_mlir_declare_as(w, name, 0, mlirValueGetType(mlirOperationGetResult(site->op, 0)));
    return tjit_build_address(site->builder, symbol);
}

/* An external function gets its type from its first use. */
static inline tjit_value tj_mlir_call(tjit_mlir_site *site)
{
    tj_mlir_walk *w = tj_mlir_walk_of(site);
    MlirAttribute callee = tj_mlir_attr(site->op, "callee");
    tjit_type result = tj_mlir_result_type(w, tjit_build_struct_type);
    size_t count = site->num_operands;
    if (!callee.ptr)
        return tjit_build_call(site->builder, site->operands[0], result, site->operands + 1,
                               count - 1);
    MlirStringRef name = mlirFlatSymbolRefAttrGetValue(callee);
    tjit_symbol symbol = tj_mlir_known_symbol(w, name);
    if (!symbol)
        symbol = tj_mlir_declare(w, name, 0, result,
                                 tj_mlir_value_types(w, count, mlirOperationGetOperand), count);
    return tjit_build_call(site->builder, tjit_build_address(site->builder, symbol), result,
                           site->operands, count);
}

/* The lowering of the func dialect heeds a callee's attributes, but not a call's. */
static inline tjit_value tj_mlir_llvm_call(tjit_mlir_site *site)
{
    if (tj_mlir_has(site->op, "var_callee_type") || tj_mlir_has(site->op, "arg_attrs") ||
        tj_mlir_has(site->op, "res_attrs"))
        return tjit_mlir_refuse(
            site, "is variadic or has argument attributes; only tjit_compile() takes that");
    return tj_mlir_call(site);
}

static inline tjit_value tj_mlir_text_only(tjit_mlir_site *site)
{
    return tjit_mlir_refuse(site, "is an op that only tjit_compile() takes");
}

#endif
