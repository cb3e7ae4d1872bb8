/* Part of tjit_mlir.h: the two ways in. */
#ifndef TJIT_MLIR_MODULE_H
#define TJIT_MLIR_MODULE_H

#include "ops.h"

static inline tjit_status tj_mlir_build_module(tjit_context *context, tjit_builder *builder,
                                               MlirModule module, const tjit_mlir_dialect *dialect,
                                               bool skips_locations)
{
    tj_mlir_walk w;
    memset(&w, 0, sizeof w);
    w.context = context;
    w.skips_locations = skips_locations;
    w.has_dialect = dialect != NULL;
    if (dialect)
        w.dialect = *dialect;
    w.site.builder = builder;
    w.site.user = w.dialect.user;
    w.function = mlirModuleGetOperation(module);
    tj_mlir_op(&w, w.function);
    void *held[] = {
        w.known.entries, w.dictionaries.entries, w.local.entries, w.kinds.at, w.operands.at,
        w.types.at,      w.successors.at,        w.text.at};
    for (size_t i = 0; i < sizeof held / sizeof *held; i++)
        free(held[i]);
    tjit_build_location(builder, NULL, 0, 0);
    return tjit_builder_error(builder)->status;
}

static inline tjit_status tjit_build_mlir(tjit_context *context, tjit_builder *builder,
                                          MlirModule module, const tjit_mlir_dialect *dialect)
{
    if (!builder)
        return TJIT_ERR_ARGUMENT;
    if (!context || !module.ptr ||
        (dialect &&
         (dialect->size != sizeof *dialect || (dialect->num_recipes && !dialect->recipes)))) {
        tjit_builder_fail(builder, TJIT_ERR_ARGUMENT,
                          "tjit_build_mlir() needs a context, a module, and a dialect that has its "
                          "size and its recipes");
        return tjit_builder_error(builder)->status;
    }
    return tj_mlir_build_module(context, builder, module, dialect, false);
}

static inline MlirWalkResult tj_mlir_find_changed(MlirOperation op, void *is_found)
{
    *(bool *)is_found |= tj_mlir_has_changed(tj_mlir_name(op));
    return MlirWalkResultAdvance;
}

/* A module that MLIR itself must rewrite, such as one with sparse tensors, goes to the generator as
 * bytecode. Version 4 has attributes in place of properties, whose encoding each release changes.
 */
static inline void tj_mlir_write_bytecode(MlirModule module, MlirStringCallback write, void *user)
{
    MlirBytecodeWriterConfig config = mlirBytecodeWriterConfigCreate();
    if (LLVM_VERSION_MAJOR < 22)
        mlirBytecodeWriterConfigDesiredEmitVersion(config, 4);
    mlirOperationWriteBytecodeWithConfig(mlirModuleGetOperation(module), config, write, user);
    mlirBytecodeWriterConfigDestroy(config);
}

static inline tjit_status tj_mlir_compile_bytecode(tjit_context *context, MlirModule module,
                                                   const tjit_compile_options *options,
                                                   tjit_module **out)
{
    tj_mlir_walk w;
    memset(&w, 0, sizeof w);
    tj_mlir_write_bytecode(module, tj_mlir_append, &w);
    /* These flags would be about bytes that are not the caller's. */
    bool has_flags = options && options->size >= offsetof(tjit_compile_options, name);
    tjit_compile_options *own =
        has_flags ? (tjit_compile_options *)malloc(sizeof *own + options->size) : NULL;
    if (own) {
        memcpy(own, options, options->size);
        own->flags &= ~(uint64_t)(TJIT_COMPILE_LENT | TJIT_COMPILE_PADDED);
    }
    tjit_status status =
        w.is_out_of_memory || (has_flags && !own)
            ? TJIT_ERR_MEMORY
            : tjit_compile(context, tj_mlir_text(&w), w.length, own ? own : options, out);
    free(own);
    free(w.text.at);
    return status;
}

static inline bool tj_mlir_may_be_rewritten(MlirModule module, tjit_status status)
{
    bool has_changed = false;
    if (status != TJIT_ERR_INPUT && status != TJIT_ERR_UNSUPPORTED && status != TJIT_ERR_GENERATOR)
        return false;
    mlirOperationWalk(mlirModuleGetOperation(module), tj_mlir_find_changed, &has_changed,
                      MlirWalkPreOrder);
    return !has_changed;
}

static inline tjit_status tjit_compile_mlir(tjit_context *context, MlirModule module,
                                            const tjit_compile_options *options, tjit_module **out)
{
    if (out)
        *out = NULL;
    tjit_builder *builder = NULL;
    tjit_status status = module.ptr ? tjit_builder_create(context, &builder) : TJIT_ERR_ARGUMENT;
    if (status != TJIT_OK)
        return status;
    bool keeps_text = options && options->size >= offsetof(tjit_compile_options, dump) &&
                      options->dumps & TJIT_DUMP_MLIR;
    if (keeps_text)
        tjit_builder_keep_text(builder, 1);
    /* Locations cost a tenth of the walk. An error gets its own from the bytecode. */
    bool skips_locations =
        !options || !(keeps_text || options->flags & (TJIT_COMPILE_PLACES | TJIT_COMPILE_PROFILE |
                                                      TJIT_COMPILE_GDB));
    status = tj_mlir_may_be_rewritten(
                 module, tj_mlir_build_module(context, builder, module, NULL, skips_locations))
                 ? tj_mlir_compile_bytecode(context, module, options, out)
                 : tjit_builder_compile(builder, options, out);
    tjit_builder_free(builder);
    return status;
}

#endif
