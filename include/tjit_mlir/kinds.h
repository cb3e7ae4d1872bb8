/* Part of tjit_mlir.h: what is known of each op's name, and the dictionary of an op's attributes.
 */
#ifndef TJIT_MLIR_KINDS_H
#define TJIT_MLIR_KINDS_H

#include "attrs.h"

enum { TJ_MLIR_MAX_NAMES = 64 };

typedef struct tj_mlir_kind {
    const tjit_mlir_recipe *recipe; /* the host's, or NULL */
    tjit_op handle;
    bool is_built_in;
    bool is_function;
    bool needs_text; /* only its custom form means the same to every MLIR */
    size_t num_names;
    MlirStringRef names[TJ_MLIR_MAX_NAMES]; /* of its own attributes */
} tj_mlir_kind;

/* MLIR 22 has renumbered the kinds of the first two, and reordered the operands of the third. */
static inline bool tj_mlir_has_changed(MlirStringRef name)
{
    return LLVM_VERSION_MAJOR < 22 &&
           (tj_mlir_is(name, "memref.atomic_rmw") || tj_mlir_is(name, "affine.parallel") ||
            tj_mlir_is(name, "llvm.intr.vector.insert"));
}

TJ_MLIR_RARE void tj_mlir_learn_kind(tj_mlir_walk *w, MlirStringRef name, tj_mlir_kind *kind)
{
    memset(kind, 0, offsetof(tj_mlir_kind, names));
    for (size_t i = 0; i < w->dialect.num_recipes && !kind->recipe; i++)
        kind->recipe = tj_mlir_is(name, w->dialect.recipes[i].name) ? &w->dialect.recipes[i] : NULL;
    if (kind->recipe && !mlirOperationGetNumRegions(w->site.op) &&
        !mlirOperationGetNumSuccessors(w->site.op))
        return;
    kind->recipe = NULL;
    tj_mlir_check_look_up(w,
                          tjit_context_op(w->context, tj_mlir_start_text(w, name), &kind->handle));
    kind->is_built_in = tjit_op_is_built_in(kind->handle);
    kind->is_function = tj_mlir_is(name, "func.func") || tj_mlir_is(name, "llvm.func");
    kind->needs_text = tj_mlir_has_changed(name);
    for (const char *own; kind->num_names < TJ_MLIR_MAX_NAMES &&
                          (own = tjit_op_attr_name(kind->handle, kind->num_names));)
        kind->names[kind->num_names++] = tj_mlir_string(own);
}

/* Valid until the next call. MLIR keeps one copy of each name. NULL when out of memory. */
static inline const tj_mlir_kind *tj_mlir_kind_of(tj_mlir_walk *w, MlirOperation op)
{
    MlirIdentifier name = mlirOperationGetName(op);
    uintptr_t number = (uintptr_t)tj_mlir_find(&w->known, name.ptr, &w->kinds);
    if (!number) {
        if (!tj_mlir_reserve(w, &w->kinds, (w->num_kinds + 1) * sizeof(tj_mlir_kind)))
            return NULL;
        number = ++w->num_kinds;
        tj_mlir_learn_kind(w, mlirIdentifierStr(name), (tj_mlir_kind *)w->kinds.at + number - 1);
        tj_mlir_keep(w, &w->known, name.ptr, &w->kinds, (const void *)number);
    }
    return (const tj_mlir_kind *)w->kinds.at + number - 1;
}

/* One step down a tree whose paths are lists of addresses, so that equal lists lead to one key. */
static inline const void *tj_mlir_step(tj_mlir_walk *w, const void *key, const void *address)
{
    const void *next = tj_mlir_find(&w->known, key, address);
    return next ? next : tj_mlir_keep(w, &w->known, key, address, tj_mlir_new_key(w));
}

/* Of an op that is not built in, so they are spelled, as they are in its key. NULL if it has none.
 */
TJ_MLIR_RARE tjit_attr tj_mlir_foreign_attrs(tj_mlir_walk *w, MlirOperation op)
{
    size_t count = (size_t)mlirOperationGetNumAttributes(op);
    MlirNamedAttribute *entries =
        count ? (MlirNamedAttribute *)tj_mlir_allocate(w, count, sizeof *entries) : NULL;
    if (!entries)
        return NULL;
    const void *key = mlirOperationGetName(op).ptr;
    for (size_t i = 0; i < count; i++) {
        entries[i] = mlirOperationGetAttribute(op, (intptr_t)i);
        key = tj_mlir_step(w, tj_mlir_step(w, key, entries[i].name.ptr), entries[i].attribute.ptr);
    }
    tjit_attr attrs = (tjit_attr)tj_mlir_find(&w->dictionaries, key, NULL);
    if (!attrs)
        attrs = (tjit_attr)tj_mlir_keep(w, &w->dictionaries, key, NULL,
                                        tj_mlir_entries(w, entries, count, tj_mlir_spelled_attr));
    free(entries);
    return attrs;
}

/* `own` has an attribute, or none, for each of the kind's names. */
TJ_MLIR_RARE tjit_attr tj_mlir_convert_attrs(tj_mlir_walk *w, MlirOperation op,
                                             const tj_mlir_kind *kind, const MlirAttribute *own,
                                             size_t num_others)
{
    size_t count = 0, most = kind->num_names + num_others;
    const char **names = (const char **)tj_mlir_allocate(w, most, sizeof *names);
    tjit_attr *values = (tjit_attr *)tj_mlir_allocate(w, most, sizeof(tjit_attr));
    for (size_t i = 0; names && values && i < most; i++) {
        if (i >= kind->num_names) {
            MlirNamedAttribute other =
                mlirOperationGetDiscardableAttribute(op, (intptr_t)(i - kind->num_names));
            names[count] = mlirIdentifierStr(other.name).data;
            values[count++] = tj_mlir_attr(w, other.attribute);
        } else if (own[i].ptr) {
            names[count] = kind->names[i].data;
            values[count++] = tj_mlir_attr(w, own[i]);
        }
    }
    tjit_attr dictionary = tjit_build_dictionary(w->site.builder, names, values, count);
    free((void *)names);
    free((void *)values);
    return dictionary;
}

/* One dictionary serves every op of a kind with the same attributes, and is checked once. Asking
 * for each by name is many times faster than listing them. Those that MLIR calls discardable mean
 * something only on a module's own ops. */
static inline tjit_attr tj_mlir_attrs_of(tj_mlir_walk *w, MlirOperation op,
                                         const tj_mlir_kind *kind)
{
    if (!kind->is_built_in)
        return tj_mlir_foreign_attrs(w, op);
    MlirAttribute own[TJ_MLIR_MAX_NAMES];
    const void *key = kind->handle, *last = NULL;
    for (size_t i = 0; i < kind->num_names; i++) {
        if (!(own[i] = mlirOperationGetInherentAttributeByName(op, kind->names[i])).ptr)
            continue;
        key = last ? tj_mlir_step(w, key, last) : key;
        /* One attribute may have several names, so the index goes in bits that no address has. */
        last = (const void *)((uintptr_t)own[i].ptr ^ (uintptr_t)i << 56);
    }
    size_t num_others =
        op.ptr == w->function.ptr ? (size_t)mlirOperationGetNumDiscardableAttributes(op) : 0;
    for (size_t i = 0; i < num_others; i++) {
        MlirNamedAttribute other = mlirOperationGetDiscardableAttribute(op, (intptr_t)i);
        key = tj_mlir_step(w, tj_mlir_step(w, key, last), other.name.ptr);
        last = other.attribute.ptr;
    }
    tjit_attr attrs = last ? (tjit_attr)tj_mlir_find(&w->dictionaries, key, last) : NULL;
    if (attrs || !last)
        return attrs;
    return (tjit_attr)tj_mlir_keep(w, &w->dictionaries, key, last,
                                   tj_mlir_convert_attrs(w, op, kind, own, num_others));
}

#endif
