/* Part of tjit_mlir.h: the walk over a module's functions, which picks each op's recipe. */
#ifndef TJIT_MLIR_MODULE_H
#define TJIT_MLIR_MODULE_H

#include "control.h"
#include "ops.h"

static inline const tjit_mlir_recipe *tj_mlir_search(const tjit_mlir_recipe *recipes, size_t count,
                                                     const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (recipes[i].name[0] == name[0] && strcmp(recipes[i].name, name) == 0)
            return &recipes[i];
    return NULL;
}

/* MLIR keeps one copy of each op's name, so only the first op of a name is searched for. */
static inline const tjit_mlir_recipe *tj_mlir_recipe_of(tj_mlir_walk *w, MlirOperation op)
{
    static const tjit_mlir_recipe other = {"", 0, tj_mlir_any_op};
    static const tjit_mlir_recipe recipes[] = {
        {"arith.constant", 0, tj_mlir_constant},
        {"arith.cmpi", 2, tj_mlir_int_compare},
        {"arith.addi", 2, tj_mlir_binary},
        {"arith.subi", 2, tj_mlir_binary},
        {"arith.muli", 2, tj_mlir_binary},
        {"arith.andi", 2, tj_mlir_binary},
        {"arith.ori", 2, tj_mlir_binary},
        {"arith.xori", 2, tj_mlir_binary},
        {"arith.shli", 2, tj_mlir_binary},
        {"arith.shrui", 2, tj_mlir_binary},
        {"arith.shrsi", 2, tj_mlir_binary},
        {"arith.divsi", 2, tj_mlir_binary},
        {"arith.divui", 2, tj_mlir_binary},
        {"arith.extui", 1, tj_mlir_plain_op},
        {"arith.trunci", 1, tj_mlir_plain_op},
        {"arith.cmpf", 2, tj_mlir_float_compare},
        {"arith.addf", 2, tj_mlir_float_binary},
        {"arith.subf", 2, tj_mlir_float_binary},
        {"arith.mulf", 2, tj_mlir_float_binary},
        {"arith.divf", 2, tj_mlir_float_binary},
        {"cf.br", 0, tj_mlir_jump},
        {"cf.cond_br", 1, tj_mlir_branch},
        {"func.call", 0, tj_mlir_call},
        {"func.call_indirect", 1, tj_mlir_call},
        {"func.constant", 0, tj_mlir_function_address},
        {"func.return", 0, tj_mlir_return},
        {"llvm.blocktag", 0, tj_mlir_text_only},
        {"llvm.br", 0, tj_mlir_jump},
        {"llvm.call", 0, tj_mlir_llvm_call},
        {"llvm.cond_br", 1, tj_mlir_branch},
        {"llvm.intr.vastart", 0, tj_mlir_text_only},
        {"llvm.mlir.constant", 0, tj_mlir_constant},
        {"llvm.return", 0, tj_mlir_return},
        {"llvm.unreachable", 0, tj_mlir_unreachable},
        {"memref.atomic_yield", 1, tj_mlir_yield},
        {"memref.generic_atomic_rmw", 1, tj_mlir_atomic_update},
        {"scf.condition", 1, tj_mlir_yield},
        {"scf.for", 3, tj_mlir_for},
        {"scf.if", 1, tj_mlir_if},
        {"scf.while", 0, tj_mlir_while},
        {"scf.yield", 0, tj_mlir_yield},
    };
    MlirIdentifier id = mlirOperationGetName(op);
    const tjit_mlir_recipe *recipe =
        (const tjit_mlir_recipe *)tj_mlir_find(&w->known, id.ptr, NULL);
    if (recipe)
        return recipe;
    const char *name = tj_mlir_start_text(w, mlirIdentifierStr(id));
    recipe = tj_mlir_search(w->dialect.recipes, w->dialect.num_recipes, name);
    if (recipe && (mlirOperationGetNumRegions(op) || mlirOperationGetNumSuccessors(op)))
        recipe = &other;
    if (!recipe)
        recipe = tj_mlir_search(recipes, sizeof recipes / sizeof *recipes, name);
    if (!recipe)
        recipe = &other;
    tj_mlir_keep(w, &w->known, id.ptr, NULL, recipe);
    return recipe;
}

static inline bool tj_mlir_find_operands(tj_mlir_walk *w, MlirOperation op)
{
    size_t count = (size_t)mlirOperationGetNumOperands(op);
    tjit_value *values = (tjit_value *)tj_mlir_reserve(w, &w->operands, count * sizeof(tjit_value));
    w->site.operands = values;
    w->site.num_operands = count;
    for (size_t i = 0; values && i < count; i++) {
        values[i] =
            (tjit_value)tj_mlir_find(&w->local, mlirOperationGetOperand(op, (intptr_t)i).ptr, NULL);
        if (!values[i])
            return tjit_mlir_refuse(&w->site, "uses a value that is not built before it");
    }
    return values != NULL;
}

/* Builds ops from `w->next` to the end of its block, with all that they hold. After an error the
 * builder gives no more values, which soon ends the walk. */
static inline bool tj_mlir_run(tj_mlir_walk *w)
{
    while (w->next.ptr) {
        MlirOperation op = w->site.op = w->next;
        w->next = mlirOperationGetNextInBlock(op);
        const tjit_mlir_recipe *recipe = tj_mlir_recipe_of(w, op);
        if (!tj_mlir_find_operands(w, op))
            return false;
        if (w->site.num_operands < recipe->min_operands)
            return tjit_mlir_refuse(&w->site, "has too few operands");
        tjit_value value = recipe->expand(&w->site);
        intptr_t count = value ? mlirOperationGetNumResults(op) : 0;
        for (intptr_t i = 0; i < count; i++)
            tj_mlir_bind(w, mlirOperationGetResult(op, i),
                         count == 1 ? value : tjit_build_member(w->site.builder, value, (size_t)i));
    }
    return !tj_mlir_has_failed(w);
}

static inline void tj_mlir_body(tj_mlir_walk *w, MlirBlock first, tjit_symbol symbol)
{
    tjit_block built = tjit_build_function(w->site.builder, symbol);
    tj_mlir_clear(&w->local);
    for (MlirBlock block = first; (block = mlirBlockGetNextInRegion(block)).ptr;)
        tj_mlir_keep(w, &w->local, block.ptr, NULL, tj_mlir_block_like(w, block));
    for (MlirBlock block = first; block.ptr; block = mlirBlockGetNextInRegion(block)) {
        if (block.ptr != first.ptr) {
            built = (tjit_block)tj_mlir_find(&w->local, block.ptr, NULL);
            tjit_build_enter(w->site.builder, built);
        }
        tj_mlir_go_into(w, block, built);
        if (!tj_mlir_run(w))
            return;
    }
}

static inline MlirType tj_mlir_function_type(MlirOperation function)
{
    return mlirTypeAttrGetValue(tj_mlir_attr(function, "function_type"));
}

static inline MlirStringRef tj_mlir_symbol_name(MlirOperation function)
{
    return mlirStringAttrGetValue(tj_mlir_attr(function, "sym_name"));
}

/* `_mlir_ciface_NAME`, which takes each memref by address. */
static inline void tj_mlir_interface(tj_mlir_walk *w, MlirOperation op)
{
    tjit_builder *b = w->site.builder;
    MlirBlock body = tj_mlir_entry_block(op, 0);
    tjit_type result = tj_mlir_returned_type(w, tj_mlir_function_type(op));
    size_t count = (size_t)mlirBlockGetNumArguments(body);
    tjit_value *args = (tjit_value *)tj_mlir_reserve(w, &w->operands, count * sizeof(tjit_value));
    tjit_type *params = tj_mlir_type_list(w, count);
    if (!args || !params)
        return;
    for (size_t i = 0; i < count; i++) {
        MlirType type = mlirValueGetType(mlirBlockGetArgument(body, (intptr_t)i));
        params[i] = mlirTypeIsAMemRef(type) ? TJIT_TYPE_POINTER : tjit_mlir_type(&w->site, type);
    }
    tj_mlir_start_text(w, tj_mlir_string("_mlir_ciface_"));
    tj_mlir_append(tj_mlir_symbol_name(op), w);
    tjit_block entry =
        tjit_build_function(b, tjit_build_declare(b, tj_mlir_text(w), 0, result, params, count));
    for (size_t i = 0; i < count; i++) {
        tjit_type type = tj_mlir_type_of(w, mlirBlockGetArgument(body, (intptr_t)i));
        args[i] = tjit_build_argument(b, entry, i);
        if (params[i] != type)
            args[i] = tjit_build_load(b, type, args[i], 0);
    }
    tjit_value callee = tjit_build_address(b, tj_mlir_known_symbol(w, tj_mlir_symbol_name(op)));
    tjit_build_return(b, tjit_build_call(b, callee, result, args, count));
}

/* Whether its results are what a C interface would return in registers. */
static inline bool tj_mlir_returns_scalar(MlirType type)
{
    if (mlirFunctionTypeGetNumResults(type) != 1)
        return !mlirFunctionTypeGetNumResults(type);
    type = mlirFunctionTypeGetResult(type, 0);
    return mlirTypeIsAInteger(type) || mlirTypeIsAIndex(type) || mlirTypeIsAFloat(type);
}

/* Whether an array of argument or result attributes says only what the builder does anyway, which
 * is to pass an i1 as C's bool. */
static inline bool tj_mlir_passes_plainly(MlirOperation function, const char *name,
                                          MlirType (*get)(MlirType, intptr_t))
{
    MlirAttribute array = tj_mlir_attr(function, name);
    for (intptr_t i = 0; array.ptr && i < mlirArrayAttrGetNumElements(array); i++) {
        MlirAttribute attrs = mlirArrayAttrGetElement(array, i);
        intptr_t count = mlirDictionaryAttrGetNumElements(attrs);
        if (!count)
            continue;
        MlirType type = tj_mlir_function_type(function);
        if (count > 1 || !mlirTypeIsAFunction(type) || !mlirTypeIsAInteger(get(type, i)) ||
            mlirIntegerTypeGetWidth(get(type, i)) != 1 ||
            !mlirDictionaryAttrGetElementByName(attrs, tj_mlir_string("llvm.zeroext")).ptr)
            return false;
    }
    return true;
}

static inline bool tj_mlir_is_plain_function(MlirOperation op, bool is_func)
{
    static const char *const untaken[] = {"target_cpu",
                                          "target_features",
                                          "passthrough",
                                          "returns_twice",
                                          "arm_streaming",
                                          "arm_locally_streaming",
                                          "arm_streaming_compatible",
                                          "arm_new_za",
                                          "arm_in_za",
                                          "arm_out_za",
                                          "arm_inout_za",
                                          "arm_preserves_za"};
    bool has_others = !is_func || mlirOperationGetNumDiscardableAttributes(op);
    for (size_t i = 0; has_others && i < sizeof untaken / sizeof *untaken; i++)
        if (tj_mlir_has(op, untaken[i]))
            return false;
    if (is_func && has_others && tj_mlir_has(op, "llvm.emit_c_interface") &&
        !(tj_mlir_entry_block(op, 0).ptr && tj_mlir_returns_scalar(tj_mlir_function_type(op))))
        return false;
    return tj_mlir_passes_plainly(op, "arg_attrs", mlirFunctionTypeGetInput) &&
           tj_mlir_passes_plainly(op, "res_attrs", mlirFunctionTypeGetResult);
}

static inline bool tj_mlir_is_private(tj_mlir_walk *w, MlirOperation function)
{
    MlirAttribute attr = tj_mlir_attr(function, "linkage");
    if (!attr.ptr) {
        attr = tj_mlir_attr(function, "sym_visibility");
        return attr.ptr && !tj_mlir_is(mlirStringAttrGetValue(attr), "public");
    }
    tj_mlir_start_text(w, tj_mlir_string(""));
    mlirAttributePrint(attr, tj_mlir_append, w);
    const char *linkage = tj_mlir_text(w);
    if (strstr(linkage, "<external>"))
        return false;
    if (!strstr(linkage, "<internal>") && !strstr(linkage, "<private>"))
        tjit_mlir_refuse(&w->site, "has a linkage that only tjit_compile() takes");
    return true;
}

/* The C API cannot take an `!llvm.func` type apart, so the result is that of the first return. */
static inline tjit_type tj_mlir_llvm_result(tj_mlir_walk *w, MlirBlock block)
{
    for (; block.ptr; block = mlirBlockGetNextInRegion(block)) {
        MlirOperation last = mlirBlockGetTerminator(block);
        if (last.ptr && tj_mlir_is(tj_mlir_name(last), "llvm.return"))
            return mlirOperationGetNumOperands(last)
                       ? tj_mlir_type_of(w, mlirOperationGetOperand(last, 0))
                       : TJIT_TYPE_NONE;
    }
    tjit_mlir_refuse(&w->site, "never returns; only tjit_compile() takes that");
    return TJIT_TYPE_NONE;
}

static inline void tj_mlir_declare_function(tj_mlir_walk *w, MlirOperation op)
{
    bool is_func = tj_mlir_is(tj_mlir_name(op), "func.func");
    if (!is_func && !tj_mlir_is(tj_mlir_name(op), "llvm.func")) {
        tjit_mlir_refuse(&w->site,
                         "is in the module and is no function; only tjit_compile() takes that");
        return;
    }
    if (!tj_mlir_is_plain_function(op, is_func))
        tjit_mlir_refuse(&w->site, "has attributes that only tjit_compile() takes");
    MlirBlock body = tj_mlir_entry_block(op, 0);
    uint32_t flags = (body.ptr || !is_func) && tj_mlir_is_private(w, op) ? TJIT_SYMBOL_PRIVATE : 0;
    if (!body.ptr)
        return;
    flags |= tj_mlir_has(op, "no_inline") ? TJIT_SYMBOL_NO_INLINE : 0;
    if (!is_func) {
        tjit_type result = tj_mlir_llvm_result(w, body);
        tj_mlir_declare(w, tj_mlir_symbol_name(op), flags, result, tj_mlir_argument_types(w, body),
                        (size_t)mlirBlockGetNumArguments(body));
        return;
    }
    /* From text, tjit_module_function() lists each result, where the builder has one struct. */
    MlirType type = tj_mlir_function_type(op);
    if (w->can_print && !(flags & TJIT_SYMBOL_PRIVATE) && mlirFunctionTypeGetNumResults(type) > 1)
        tjit_mlir_refuse(&w->site, "has several results");
    tj_mlir_declare_as(w, tj_mlir_symbol_name(op), flags, type);
}

static inline void tj_mlir_define_function(tj_mlir_walk *w, MlirOperation op)
{
    MlirBlock body = tj_mlir_entry_block(op, 0);
    if (!body.ptr)
        return;
    tj_mlir_body(w, body, tj_mlir_known_symbol(w, tj_mlir_symbol_name(op)));
    if (tj_mlir_has(op, "llvm.emit_c_interface") && tj_mlir_is(tj_mlir_name(op), "func.func") &&
        !tj_mlir_has_failed(w))
        tj_mlir_interface(w, op);
}

static inline void tj_mlir_start_walk(tj_mlir_walk *w, tjit_context *context, tjit_builder *builder)
{
    memset(w, 0, sizeof *w);
    w->context = context;
    w->site.builder = builder;
}

static inline tjit_status tj_mlir_module(tj_mlir_walk *w, MlirModule module)
{
    for (int with_bodies = 0; with_bodies < 2; with_bodies++) {
        for (MlirOperation op = mlirBlockGetFirstOperation(mlirModuleGetBody(module));
             op.ptr && !tj_mlir_has_failed(w); op = mlirOperationGetNextInBlock(op)) {
            w->site.op = op;
            (with_bodies ? tj_mlir_define_function : tj_mlir_declare_function)(w, op);
        }
    }
    return tjit_builder_error(w->site.builder)->status;
}

static inline void tj_mlir_end_walk(tj_mlir_walk *w)
{
    void *held[] = {w->known.entries, w->local.entries, w->operands.at, w->types.at,
                    w->attributes.at, w->text.at,       w->open.at};
    for (size_t i = 0; i < sizeof held / sizeof *held; i++)
        free(held[i]);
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
    tj_mlir_walk w;
    tj_mlir_start_walk(&w, context, builder);
    if (dialect)
        w.dialect = *dialect;
    w.site.user = w.dialect.user;
    tjit_status status = tj_mlir_module(&w, module);
    tj_mlir_end_walk(&w);
    return status;
}

static inline tjit_status tj_mlir_compile_printed(tj_mlir_walk *w, MlirModule module,
                                                  const tjit_compile_options *options,
                                                  tjit_module **out)
{
    tjit_compile_options unpadded;
    memset(&unpadded, 0, sizeof unpadded);
    unpadded.size = sizeof unpadded;
    if (options)
        memcpy(&unpadded, options,
               options->size < sizeof unpadded ? options->size : sizeof unpadded);
    unpadded.flags &= ~(uint64_t)TJIT_COMPILE_PADDED;
    tj_mlir_start_text(w, tj_mlir_string(""));
    mlirOperationPrint(mlirModuleGetOperation(module), tj_mlir_append, w);
    return w->is_out_of_memory
               ? TJIT_ERR_MEMORY
               : tjit_compile(w->context, tj_mlir_text(w), w->length, &unpadded, out);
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
    tj_mlir_walk w;
    tj_mlir_start_walk(&w, context, builder);
    w.can_print = true;
    status = tj_mlir_module(&w, module) == TJIT_OK
                 ? tjit_builder_compile(builder, options, out)
                 : tj_mlir_compile_printed(&w, module, options, out);
    tjit_builder_free(builder);
    tj_mlir_end_walk(&w);
    return status;
}

#endif
