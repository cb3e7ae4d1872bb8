/* Part of tjit_mlir.h: one op that the library knows only by its text, as that is its key in the
 * store. */
#ifndef TJIT_MLIR_TEXT_H
#define TJIT_MLIR_TEXT_H

#include "values.h"

/* The values from outside an op, and their names, each followed by a zero byte in the walk's text.
 */
typedef struct tj_mlir_captures {
    tj_mlir_walk *w;
    const void *key; /* under which each is marked as seen */
    size_t count;
} tj_mlir_captures;

static inline void tj_mlir_capture(tj_mlir_captures *captures, MlirValue value)
{
    tj_mlir_walk *w = captures->w;
    size_t start = w->length;
    tjit_value *values =
        (tjit_value *)tj_mlir_reserve(w, &w->operands, (captures->count + 1) * sizeof(tjit_value));
    mlirValuePrintAsOperand(value, w->names, tj_mlir_append, w);
    if (w->is_out_of_memory)
        return;
    w->length = start + strcspn(tj_mlir_text(w) + start, "#");
    tj_mlir_append(mlirStringRefCreate("", 1), w);
    values[captures->count++] = (tjit_value)tj_mlir_find(&w->local, value.ptr, NULL);
    tj_mlir_keep(w, &w->local, value.ptr, captures->key, w);
}

/* Results may share a name, so all of an op's are taken together. */
static inline MlirWalkResult tj_mlir_capture_operands(MlirOperation op, void *user)
{
    tj_mlir_captures *captures = (tj_mlir_captures *)user;
    const tj_mlir_table *local = &captures->w->local;
    for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++) {
        MlirValue value = mlirOperationGetOperand(op, i);
        if (!tj_mlir_find(local, value.ptr, NULL) || tj_mlir_find(local, value.ptr, captures->key))
            continue;
        if (!mlirValueIsAOpResult(value))
            tj_mlir_capture(captures, value);
        for (intptr_t k = 0; mlirValueIsAOpResult(value) &&
                             k < mlirOperationGetNumResults(mlirOpResultGetOwner(value));
             k++)
            tj_mlir_capture(captures, mlirOperationGetResult(mlirOpResultGetOwner(value), k));
    }
    return MlirWalkResultAdvance;
}

static inline void tj_mlir_name_values(tj_mlir_walk *w)
{
    MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
    mlirOpPrintingFlagsUseLocalScope(flags);
    mlirOpPrintingFlagsAssumeVerified(flags);
    w->names = mlirAsmStateCreateForOperation(w->function, flags);
    mlirOpPrintingFlagsDestroy(flags);
}

static inline void tj_mlir_forget_names(tj_mlir_walk *w)
{
    if (w->names.ptr)
        mlirAsmStateDestroy(w->names);
    w->names.ptr = NULL;
}

TJ_MLIR_RARE tjit_value tj_mlir_build_text(tj_mlir_walk *w, MlirOperation op)
{
    tj_mlir_captures captures = {w, tj_mlir_new_key(w), 0};
    if (!w->names.ptr)
        tj_mlir_name_values(w);
    tj_mlir_start_text(w, tj_mlir_string(""));
    mlirOperationWalk(op, tj_mlir_capture_operands, &captures, MlirWalkPreOrder);
    mlirOperationPrintWithState(op, w->names, tj_mlir_append, w);
    const char **names = (const char **)tj_mlir_allocate(w, captures.count, sizeof *names);
    const char *text = tj_mlir_text(w);
    for (size_t i = 0; !w->is_out_of_memory && i < captures.count; i++, text += strlen(text) + 1)
        names[i] = text;
    /* MLIR may print a decimal for one of these, which it would read back as a double. */
    if (strstr(text, ": f80") || strstr(text, ": f128") || strstr(text, "xf80>") ||
        strstr(text, "xf128>"))
        tjit_mlir_refuse(&w->site,
                         "is not built in, and may hold a constant that its text would round");
    tjit_value result = tjit_build_text(w->site.builder, text, names,
                                        (const tjit_value *)w->operands.at, captures.count);
    free((void *)names);
    return result;
}

#endif
