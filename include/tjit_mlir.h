/* Compiles an in-memory MLIR module, for a host that already has MLIR. It lies wholly in this
 * header, over tjit.h and MLIR's C API (MLIRCAPIIR), so libtjit does not depend on MLIR.
 *
 * It walks the module and calls the builder. A module with something that the builder has no call
 * for is printed and read instead; docs/builder.md lists those. Only tjit_compile_mlir() is public.
 */
#ifndef TJIT_MLIR_H
#define TJIT_MLIR_H

#include "tjit.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>
#include <mlir-c/IR.h>
#include <stdlib.h>
#include <string.h>

enum { TJ_MLIR_MAX_LIST = 64, TJ_MLIR_MAX_DEPTH = 64 };

/* From MLIR's addresses to our handles. A key is one address, or two. */
typedef struct tj_mlir_entry {
    const void *key, *subkey;
    const void *handle;
} tj_mlir_entry;

typedef struct tj_mlir_walk {
    tjit_context *context;
    tjit_builder *builder;
    MlirContext mlir;
    tj_mlir_entry *entries;
    size_t num_entries, capacity;
    char *text;
    size_t length, text_capacity;
    unsigned depth;
    bool gave_up, is_out_of_memory;
} tj_mlir_walk;

typedef struct tj_mlir_values {
    tjit_value at[TJ_MLIR_MAX_LIST];
    size_t count;
} tj_mlir_values;

static inline tj_mlir_entry *tj_mlir_probe(const tj_mlir_walk *w, const void *key,
                                           const void *subkey)
{
    for (size_t i = ((uintptr_t)key + 31 * (uintptr_t)subkey) * 0x9e3779b97f4a7c15U >> 32;; i++) {
        tj_mlir_entry *entry = &w->entries[i & (w->capacity - 1)];
        if (!entry->key || (entry->key == key && entry->subkey == subkey))
            return entry;
    }
}

static inline const void *tj_mlir_find(const tj_mlir_walk *w, const void *key, const void *subkey)
{
    return w->capacity ? tj_mlir_probe(w, key, subkey)->handle : NULL;
}

static inline bool tj_mlir_grow(tj_mlir_walk *w)
{
    tj_mlir_walk grown = *w;
    grown.capacity = w->capacity ? 4 * w->capacity : 1024;
    grown.entries = (tj_mlir_entry *)calloc(grown.capacity, sizeof *grown.entries);
    if (!grown.entries)
        return false;
    for (const tj_mlir_entry *old = w->entries; w->capacity--; old++)
        if (old->key)
            *tj_mlir_probe(&grown, old->key, old->subkey) = *old;
    free(w->entries);
    *w = grown;
    return true;
}

static inline const void *tj_mlir_keep(tj_mlir_walk *w, const void *key, const void *subkey,
                                       const void *handle)
{
    if (!handle || (2 * w->num_entries++ >= w->capacity && !tj_mlir_grow(w))) {
        w->gave_up = true;
        return NULL;
    }
    tj_mlir_entry entry = {key, subkey, handle};
    *tj_mlir_probe(w, key, subkey) = entry;
    return handle;
}

/* Adds to the walk's text, which stays NUL-terminated. */
static inline void tj_mlir_append(MlirStringRef piece, void *walk)
{
    tj_mlir_walk *w = (tj_mlir_walk *)walk;
    if (w->length + piece.length >= w->text_capacity) {
        size_t capacity = 2 * (w->length + piece.length) + 256;
        char *text = (char *)realloc(w->text, capacity);
        if (!text) {
            w->gave_up = w->is_out_of_memory = true;
            return;
        }
        w->text = text;
        w->text_capacity = capacity;
    }
    if (piece.length)
        memcpy(w->text + w->length, piece.data, piece.length);
    w->length += piece.length;
    w->text[w->length] = '\0';
}

static inline void tj_mlir_start_text(tj_mlir_walk *w, const char *text)
{
    w->length = 0;
    tj_mlir_append(mlirStringRefCreate(text, strlen(text)), w);
}

static inline bool tj_mlir_is(MlirStringRef name, const char *text)
{
    return name.length == strlen(text) && memcmp(name.data, text, name.length) == 0;
}

static inline MlirStringRef tj_mlir_name(MlirOperation op)
{
    return mlirIdentifierStr(mlirOperationGetName(op));
}

static inline MlirAttribute tj_mlir_attr(MlirOperation op, const char *name)
{
    return mlirOperationGetAttributeByName(op, mlirStringRefCreate(name, strlen(name)));
}

static inline bool tj_mlir_has(MlirOperation op, const char *name)
{
    return tj_mlir_attr(op, name).ptr != NULL;
}

static inline tjit_type tj_mlir_type(tj_mlir_walk *w, MlirType type)
{
    const void *known = tj_mlir_find(w, type.ptr, NULL);
    if (known)
        return (tjit_type)(uintptr_t)known;
    tjit_type found = TJIT_TYPE_OTHER;
    tj_mlir_start_text(w, "");
    mlirTypePrint(type, tj_mlir_append, w);
    /* The descriptor of an unranked result would have to move to the caller's frame. */
    if (!w->gave_up && !mlirTypeIsAUnrankedMemRef(type))
        tjit_context_type(w->context, w->text, &found);
    tj_mlir_keep(w, type.ptr, NULL, (const void *)(uintptr_t)found);
    return found;
}

static inline size_t tj_mlir_count(tj_mlir_walk *w, intptr_t count)
{
    w->gave_up |= count > TJ_MLIR_MAX_LIST;
    return w->gave_up ? 0 : (size_t)count;
}

/* A value that is defined further on is NULL, which fails the builder. */
static inline void tj_mlir_operands(tj_mlir_walk *w, MlirOperation op, tj_mlir_values *values)
{
    values->count = tj_mlir_count(w, mlirOperationGetNumOperands(op));
    for (size_t i = 0; i < values->count; i++)
        values->at[i] =
            (tjit_value)tj_mlir_find(w, mlirOperationGetOperand(op, (intptr_t)i).ptr, NULL);
}

static inline size_t tj_mlir_argument_types(tj_mlir_walk *w, MlirBlock block, tjit_type *types)
{
    size_t count = tj_mlir_count(w, mlirBlockGetNumArguments(block));
    for (size_t i = 0; i < count; i++)
        types[i] = tj_mlir_type(w, mlirValueGetType(mlirBlockGetArgument(block, (intptr_t)i)));
    return count;
}

static inline void tj_mlir_bind_arguments(tj_mlir_walk *w, MlirBlock block, tjit_block built)
{
    for (intptr_t i = 0; i < mlirBlockGetNumArguments(block); i++)
        tj_mlir_keep(w, mlirBlockGetArgument(block, i).ptr, NULL,
                     tjit_build_argument(w->builder, built, (size_t)i));
}

static inline tjit_type tj_mlir_result_type(tj_mlir_walk *w, MlirOperation op)
{
    MlirType types[TJ_MLIR_MAX_LIST];
    intptr_t count = (intptr_t)tj_mlir_count(w, mlirOperationGetNumResults(op));
    for (intptr_t i = 0; i < count; i++)
        types[i] = mlirValueGetType(mlirOperationGetResult(op, i));
    if (!count)
        return TJIT_TYPE_NONE;
    return tj_mlir_type(w, count == 1 ? types[0] : mlirTupleTypeGet(w->mlir, count, types));
}

static inline void tj_mlir_bind_results(tj_mlir_walk *w, MlirOperation op, tjit_value value)
{
    intptr_t count = mlirOperationGetNumResults(op);
    for (intptr_t i = 0; i < count; i++)
        tj_mlir_keep(w, mlirOperationGetResult(op, i).ptr, NULL,
                     count == 1 ? value : tjit_build_member(w->builder, value, (size_t)i));
}

/* Only the first op with a name and these attributes is spelled. */
static inline tjit_op tj_mlir_op(tj_mlir_walk *w, MlirOperation op)
{
    MlirNamedAttribute list[TJ_MLIR_MAX_LIST];
    intptr_t count = (intptr_t)tj_mlir_count(w, mlirOperationGetNumAttributes(op));
    for (intptr_t i = 0; i < count; i++)
        list[i] = mlirOperationGetAttribute(op, i);
    MlirAttribute attrs = mlirDictionaryAttrGet(w->mlir, count, list);
    MlirIdentifier name = mlirOperationGetName(op);
    tjit_op handle = (tjit_op)tj_mlir_find(w, name.ptr, attrs.ptr);
    if (handle)
        return handle;
    tj_mlir_start_text(w, "");
    tj_mlir_append(mlirIdentifierStr(name), w);
    if (count)
        mlirAttributePrint(attrs, tj_mlir_append, w);
    if (!w->gave_up && !strchr(w->text, '@') && !strstr(w->text, "dense_resource"))
        tjit_context_op(w->context, w->text, &handle);
    return (tjit_op)tj_mlir_keep(w, name.ptr, attrs.ptr, handle);
}

/* NULL unless it is a number that needs no handle of its own. */
static inline tjit_value tj_mlir_constant(tj_mlir_walk *w, MlirOperation op)
{
    MlirAttribute value = tj_mlir_attr(op, "value");
    MlirType type = mlirValueGetType(mlirOperationGetResult(op, 0));
    if (mlirAttributeGetType(value).ptr != type.ptr)
        return NULL;
    if (mlirAttributeIsAFloat(value) && (mlirTypeIsAF32(type) || mlirTypeIsAF64(type)))
        return tjit_build_float(w->builder, tj_mlir_type(w, type),
                                mlirFloatAttrGetValueDouble(value));
    if (mlirAttributeIsAInteger(value) &&
        (mlirTypeIsAIndex(type) ||
         (mlirIntegerTypeIsSignless(type) && mlirIntegerTypeGetWidth(type) <= 64)))
        return tjit_build_int(w->builder, tj_mlir_type(w, type), mlirIntegerAttrGetValueInt(value));
    return NULL;
}

/* Declares the function of this name unless that is done. */
static inline tjit_symbol tj_mlir_symbol(tj_mlir_walk *w, const char *prefix, MlirStringRef name,
                                         uint32_t flags, tjit_type result, const tjit_type *params,
                                         size_t count)
{
    tj_mlir_start_text(w, prefix);
    tj_mlir_append(name, w);
    if (w->gave_up)
        return NULL;
    const void *key = mlirIdentifierGet(w->mlir, mlirStringRefCreate(w->text, w->length)).ptr;
    const void *known = tj_mlir_find(w, key, w);
    if (!known)
        known = tj_mlir_keep(w, key, w,
                             tjit_build_declare(w->builder, w->text, flags, result, params, count));
    return (tjit_symbol)known;
}

/* An external function gets its type from its first call. */
static inline tjit_value tj_mlir_call(tj_mlir_walk *w, MlirOperation op, const tj_mlir_values *in)
{
    MlirAttribute callee = tj_mlir_attr(op, "callee");
    tjit_type result = tj_mlir_result_type(w, op);
    tjit_type params[TJ_MLIR_MAX_LIST];
    w->gave_up |= tj_mlir_has(op, "var_callee_type") || tj_mlir_has(op, "arg_attrs") ||
                  tj_mlir_has(op, "res_attrs");
    if (w->gave_up)
        return NULL;
    if (!callee.ptr)
        return tjit_build_call(w->builder, in->at[0], result, in->at + 1, in->count - 1);
    for (size_t i = 0; i < in->count; i++)
        params[i] = tj_mlir_type(w, mlirValueGetType(mlirOperationGetOperand(op, (intptr_t)i)));
    tjit_symbol symbol =
        tj_mlir_symbol(w, "", mlirFlatSymbolRefAttrGetValue(callee), 0, result, params, in->count);
    return tjit_build_call(w->builder, tjit_build_address(w->builder, symbol), result, in->at,
                           in->count);
}

static inline void tj_mlir_region(tj_mlir_walk *w, MlirOperation op, intptr_t index,
                                  tjit_block entry, tj_mlir_values *yielded);

static inline void tj_mlir_structured(tj_mlir_walk *w, MlirOperation op, tj_mlir_values *values)
{
    tjit_builder *b = w->builder;
    const tjit_value *in = values->at;
    if (tj_mlir_is(tj_mlir_name(op), "scf.for") && !tj_mlir_has(op, "unsignedCmp")) {
        tjit_block body = tjit_build_for(b, in[0], in[1], in[2], in + 3, values->count - 3);
        tj_mlir_region(w, op, 0, body, values);
    } else if (tj_mlir_is(tj_mlir_name(op), "scf.if")) {
        tjit_build_if(b, in[0]);
        tj_mlir_region(w, op, 0, NULL, values);
        tjit_build_else(b, values->at, values->count);
        tj_mlir_region(w, op, 1, NULL, values);
    } else {
        w->gave_up = true;
        return;
    }
    tjit_block after = tjit_build_end(b, values->at, values->count);
    for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++)
        tj_mlir_keep(w, mlirOperationGetResult(op, i).ptr, NULL,
                     tjit_build_argument(b, after, (size_t)i));
}

static inline void tj_mlir_body_op(tj_mlir_walk *w, MlirOperation op, tj_mlir_values *in)
{
    MlirStringRef name = tj_mlir_name(op);
    tjit_value value = NULL;
    if (mlirOperationGetNumRegions(op)) {
        tj_mlir_structured(w, op, in);
        return;
    }
    if (tj_mlir_is(name, "func.call") || tj_mlir_is(name, "llvm.call"))
        value = tj_mlir_call(w, op, in);
    else if (tj_mlir_is(name, "llvm.intr.vastart") || tj_mlir_is(name, "llvm.blocktag"))
        w->gave_up = true;
    else if (!(tj_mlir_is(name, "arith.constant") || tj_mlir_is(name, "llvm.mlir.constant")) ||
             !(value = tj_mlir_constant(w, op)))
        value = tjit_build_op(w->builder, tj_mlir_op(w, op), tj_mlir_result_type(w, op), in->at,
                              in->count);
    tj_mlir_bind_results(w, op, value);
}

static inline tjit_edge tj_mlir_edge(tj_mlir_walk *w, MlirOperation op, intptr_t index,
                                     const tjit_value *arguments)
{
    MlirBlock target = mlirOperationGetSuccessor(op, index);
    tjit_edge edge = {(tjit_block)tj_mlir_find(w, target.ptr, NULL), arguments,
                      (size_t)mlirBlockGetNumArguments(target)};
    return edge;
}

static inline bool tj_mlir_is_return(MlirStringRef name)
{
    return tj_mlir_is(name, "func.return") || tj_mlir_is(name, "llvm.return");
}

static inline void tj_mlir_terminator(tj_mlir_walk *w, MlirOperation op, const tj_mlir_values *in)
{
    MlirStringRef name = tj_mlir_name(op);
    if (tj_mlir_is(name, "cf.br") || tj_mlir_is(name, "llvm.br")) {
        tjit_build_jump(w->builder, tj_mlir_edge(w, op, 0, in->at));
    } else if (tj_mlir_is(name, "cf.cond_br") || tj_mlir_is(name, "llvm.cond_br")) {
        tjit_edge taken = tj_mlir_edge(w, op, 0, in->at + 1);
        tjit_build_branch(w->builder, in->at[0], taken,
                          tj_mlir_edge(w, op, 1, in->at + 1 + taken.num_arguments));
    } else if (tj_mlir_is_return(name) && in->count <= 1) {
        tjit_build_return(w->builder, in->count ? in->at[0] : NULL);
    } else if (tj_mlir_is(name, "llvm.unreachable")) {
        tjit_build_unreachable(w->builder);
    } else {
        w->gave_up |= !tj_mlir_is(name, "scf.yield");
    }
}

/* Leaves the operands of the last op in `values`. */
static inline void tj_mlir_block(tj_mlir_walk *w, MlirBlock block, tj_mlir_values *values)
{
    for (MlirOperation op = mlirBlockGetFirstOperation(block); op.ptr;) {
        MlirOperation next = mlirOperationGetNextInBlock(op);
        tj_mlir_operands(w, op, values);
        if (w->gave_up)
            return;
        if (next.ptr)
            tj_mlir_body_op(w, op, values);
        else
            tj_mlir_terminator(w, op, values);
        op = next;
    }
}

static inline MlirBlock tj_mlir_entry_block(MlirOperation op, intptr_t region)
{
    return mlirRegionGetFirstBlock(mlirOperationGetRegion(op, region));
}

static inline void tj_mlir_region(tj_mlir_walk *w, MlirOperation op, intptr_t index,
                                  tjit_block entry, tj_mlir_values *yielded)
{
    MlirBlock first = tj_mlir_entry_block(op, index);
    yielded->count = 0;
    w->gave_up |= w->depth == TJ_MLIR_MAX_DEPTH;
    if (!first.ptr || w->gave_up)
        return;
    w->depth++;
    for (MlirBlock block = first; (block = mlirBlockGetNextInRegion(block)).ptr;) {
        tjit_type types[TJ_MLIR_MAX_LIST];
        size_t count = tj_mlir_argument_types(w, block, types);
        tj_mlir_keep(w, block.ptr, NULL,
                     tjit_build_block(w->builder, 0, count ? types : NULL, count));
    }
    for (MlirBlock block = first; block.ptr; block = mlirBlockGetNextInRegion(block)) {
        if (block.ptr != first.ptr) {
            entry = (tjit_block)tj_mlir_find(w, block.ptr, NULL);
            tjit_build_enter(w->builder, entry);
        }
        tj_mlir_bind_arguments(w, block, entry);
        tj_mlir_block(w, block, yielded);
    }
    w->depth--;
}

/* The type of what the function's first return gives. Without a return it gives up. */
static inline tjit_type tj_mlir_returned_type(tj_mlir_walk *w, MlirBlock block)
{
    for (; block.ptr; block = mlirBlockGetNextInRegion(block)) {
        MlirOperation last = mlirBlockGetTerminator(block);
        if (last.ptr && tj_mlir_is_return(tj_mlir_name(last)))
            return mlirOperationGetNumOperands(last)
                       ? tj_mlir_type(w, mlirValueGetType(mlirOperationGetOperand(last, 0)))
                       : TJIT_TYPE_NONE;
    }
    w->gave_up = true;
    return TJIT_TYPE_NONE;
}

static inline bool tj_mlir_is_private(tj_mlir_walk *w, MlirOperation function)
{
    MlirAttribute attr = tj_mlir_attr(function, "linkage");
    if (!attr.ptr) {
        attr = tj_mlir_attr(function, "sym_visibility");
        return attr.ptr && !tj_mlir_is(mlirStringAttrGetValue(attr), "public");
    }
    tj_mlir_start_text(w, "");
    mlirAttributePrint(attr, tj_mlir_append, w);
    if (w->gave_up || strstr(w->text, "<external>"))
        return false;
    w->gave_up |= !strstr(w->text, "<internal>") && !strstr(w->text, "<private>");
    return true;
}

/* `_mlir_ciface_NAME`, which takes each memref by address. */
static inline void tj_mlir_interface(tj_mlir_walk *w, MlirBlock body, MlirStringRef name,
                                     tjit_symbol function, tjit_type result)
{
    tjit_builder *b = w->builder;
    tjit_type types[TJ_MLIR_MAX_LIST];
    tjit_type params[TJ_MLIR_MAX_LIST];
    tjit_value args[TJ_MLIR_MAX_LIST];
    size_t count = tj_mlir_argument_types(w, body, types);
    for (size_t i = 0; i < count; i++) {
        MlirType type = mlirValueGetType(mlirBlockGetArgument(body, (intptr_t)i));
        params[i] = mlirTypeIsAMemRef(type) ? TJIT_TYPE_POINTER : types[i];
    }
    tjit_block entry = tjit_build_function(
        b, tj_mlir_symbol(w, "_mlir_ciface_", name, 0, result, count ? params : NULL, count));
    for (size_t i = 0; i < count; i++) {
        args[i] = tjit_build_argument(b, entry, i);
        if (params[i] != types[i])
            args[i] = tjit_build_load(b, types[i], args[i], 0);
    }
    tjit_build_return(
        b, tjit_build_call(b, tjit_build_address(b, function), result, count ? args : NULL, count));
}

/* Whether its results are what a C interface would return in registers. */
static inline bool tj_mlir_returns_scalar(MlirOperation function)
{
    MlirType type = mlirTypeAttrGetValue(tj_mlir_attr(function, "function_type"));
    if (!mlirTypeIsAFunction(type) || mlirFunctionTypeGetNumResults(type) != 1)
        return mlirTypeIsAFunction(type) && !mlirFunctionTypeGetNumResults(type);
    type = mlirFunctionTypeGetResult(type, 0);
    return mlirTypeIsAInteger(type) || mlirTypeIsAIndex(type) || mlirTypeIsAFloat(type);
}

static inline void tj_mlir_function(tj_mlir_walk *w, MlirOperation op, bool with_body)
{
    static const char *const untaken[] = {"arg_attrs",       "res_attrs",   "target_cpu",
                                          "target_features", "passthrough", "returns_twice"};
    bool is_func = tj_mlir_is(tj_mlir_name(op), "func.func");
    w->gave_up |= !is_func && !tj_mlir_is(tj_mlir_name(op), "llvm.func");
    for (size_t i = 0; i < sizeof untaken / sizeof *untaken; i++)
        w->gave_up |= tj_mlir_has(op, untaken[i]);
    if (w->gave_up)
        return;
    MlirBlock body = tj_mlir_entry_block(op, 0);
    bool has_interface = is_func && tj_mlir_has(op, "llvm.emit_c_interface");
    uint32_t flags = tj_mlir_is_private(w, op) ? TJIT_SYMBOL_PRIVATE : 0;
    flags |= tj_mlir_has(op, "no_inline") ? TJIT_SYMBOL_NO_INLINE : 0;
    w->gave_up |= has_interface && !(body.ptr && tj_mlir_returns_scalar(op));
    if (!body.ptr)
        return;
    tjit_type params[TJ_MLIR_MAX_LIST];
    size_t count = tj_mlir_argument_types(w, body, params);
    tjit_type result = tj_mlir_returned_type(w, body);
    MlirStringRef name = mlirStringAttrGetValue(tj_mlir_attr(op, "sym_name"));
    tjit_symbol symbol = tj_mlir_symbol(w, "", name, flags, result, count ? params : NULL, count);
    if (!with_body)
        return;
    tj_mlir_values values;
    tj_mlir_region(w, op, 0, tjit_build_function(w->builder, symbol), &values);
    if (has_interface)
        tj_mlir_interface(w, body, name, symbol, result);
}

/* As tjit_compile(), for a module that MLIR has verified. The module's tjit_stats.read_ns is 0
 * unless it had to be printed.
 * Ownership: `module` is borrowed for the call, and is not changed. */
static inline tjit_status tjit_compile_mlir(tjit_context *context, MlirModule module,
                                            const tjit_compile_options *options, tjit_module **out)
{
    tj_mlir_walk w;
    memset(&w, 0, sizeof w);
    if (out)
        *out = NULL;
    tjit_status status = module.ptr ? tjit_builder_create(context, &w.builder) : TJIT_ERR_ARGUMENT;
    if (status != TJIT_OK)
        return status;
    w.context = context;
    w.mlir = mlirModuleGetContext(module);
    for (int with_bodies = 0; with_bodies < 2; with_bodies++)
        for (MlirOperation op = mlirBlockGetFirstOperation(mlirModuleGetBody(module));
             op.ptr && !w.gave_up; op = mlirOperationGetNextInBlock(op))
            tj_mlir_function(&w, op, with_bodies);
    if (!w.gave_up && tjit_builder_error(w.builder)->status == TJIT_OK) {
        status = tjit_builder_compile(w.builder, options, out);
    } else {
        tjit_compile_options unpadded;
        memset(&unpadded, 0, sizeof unpadded);
        unpadded.size = sizeof unpadded;
        if (options)
            memcpy(&unpadded, options,
                   options->size < sizeof unpadded ? options->size : sizeof unpadded);
        unpadded.flags &= ~(uint64_t)TJIT_COMPILE_PADDED;
        tj_mlir_start_text(&w, "");
        mlirOperationPrint(mlirModuleGetOperation(module), tj_mlir_append, &w);
        status = w.is_out_of_memory ? TJIT_ERR_MEMORY
                                    : tjit_compile(context, w.text, w.length, &unpadded, out);
    }
    tjit_builder_free(w.builder);
    free(w.entries);
    free(w.text);
    return status;
}

#endif
