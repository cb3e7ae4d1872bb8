/* Packed callers: each is a small module of its own, built on first request. */
#include "api/context.h"
#include "api/module.h"
#include "ir/build.h"

static Type memory_type(Type type)
{
    return type == TY_I1 ? TY_I8 : type;
}

static Value load_pointer(Builder *builder, Value pointers, uint32_t index)
{
    return tj_build_load(builder, TY_I64, pointers, (int64_t)index * 8, 0);
}

static void store_results(Builder *builder, const Signature *signature, Value first, Value address)
{
    uint64_t offset = 0;
    for (uint32_t i = 0; i < signature->num_results; i++) {
        Type type = memory_type(signature->results[i].type);
        offset = tj_align_up(offset, tj_type_bytes(type));
        tj_build_store(builder, tj_build_unary(builder, OP_ZEXT, type, first + i), address,
                       (int64_t)offset, 0);
        offset += tj_type_bytes(type);
    }
}

static void build_body(Builder *builder, const Export *export, Value *args)
{
    const Signature *signature = &export->signature;
    uint32_t results_index = export->function.num_params;
    Value pointers = tj_build_param(builder, TY_I64);
    uint32_t next = 0;
    /* Results that overflow the registers go through a parameter that the source lacks. */
    bool stores_its_results = signature->num_params > export->function.num_params;
    for (uint32_t i = 0; i < signature->num_params; i++) {
        Type type = signature->params[i].type;
        if (stores_its_results && signature->params[i].flags & ABI_RESULT_ADDRESS) {
            args[i] = load_pointer(builder, pointers, results_index);
            continue;
        }
        Value address = load_pointer(builder, pointers, next++);
        Value value = tj_build_load(builder, memory_type(type), address, 0, 0);
        args[i] = tj_build_unary(builder, OP_TRUNC, type, value);
    }
    Value callee = tj_build_const(builder, TY_I64, (intptr_t)export->address);
    Value first = tj_build_call(
        builder, callee, tj_module_add_signature(builder->module, signature), args, EFFECT_ANY);
    if (export->function.num_results && !stores_its_results && !tj_failed(builder->module->diag))
        store_results(builder, signature, first, load_pointer(builder, pointers, results_index));
    tj_build_return(builder, NULL, 0);
}

static SymbolId build_caller(Module *module, Arena *scratch, const Export *export)
{
    Builder builder;
    Value *args = TJ_NEW(scratch, Value, export->signature.num_params);
    if (!args || !tj_build_init(&builder, module, scratch))
        return 0;
    Signature packed = {.params = &(AbiValue){.type = TY_I64}, .num_params = 1};
    tj_build_begin(&builder, tj_module_add_signature(module, &packed));
    build_body(&builder, export, args);
    Function *function = tj_build_finish(&builder, module->arena);
    SymbolId id = tj_module_symbol(module, "packed", sizeof "packed" - 1, TJ_NO_SOURCE);
    if (!function || !id)
        return 0;
    module->symbols.at[id].kind = SYMBOL_FUNCTION;
    module->symbols.at[id].function = function;
    return id;
}

static void compile_caller(tjit_context *context, Export *export)
{
    Module module;
    Image image;
    Layout layout;
    Arena *scratch = &context->scratch;
    tj_arena_reset(&context->module_arena);
    tj_arena_reset(scratch);
    if (!tj_module_init(&module, &context->module_arena, context->target, context->store))
        return;
    SymbolId id = build_caller(&module, scratch, export);
    if (!id || !tj_stitch(&image, &module, context->forms, scratch, &(StitchOptions){0}) ||
        !tj_lay_out(&layout, &module, &image, scratch))
        return;
    LinkOptions options = {.pool = &context->pool, .resolver = &context->resolver};
    const uintptr_t *addresses =
        tj_link(&export->packed_memory, &module, &image, &layout, scratch, &options);
    if (!addresses)
        return;
    LoadedCode code = {
        .module = &module, .image = &image, .address = (uintptr_t)export->packed_memory.code};
    if (!context->unwinder.add ||
        tj_announce_to_unwinder(&export->packed_announcement, &context->unwinder, &code, scratch))
        export->packed = (tjit_packed_function)addresses[id];
    else
        tj_memory_release(&export->packed_memory);
}

static bool has_only_scalars(const tjit_function *function)
{
    /* The results follow the parameters. */
    for (uint32_t i = 0; i < function->num_params + function->num_results; i++)
        if (function->params[i] == TJIT_TYPE_OTHER)
            return false;
    return true;
}

tjit_status tjit_module_lookup_packed(tjit_module *module, tjit_context *context, const char *name,
                                      tjit_packed_function *out)
{
    if (!context || !out)
        return TJIT_ERR_ARGUMENT;
    tj_context_begin_call(context);
    Diag *diag = &context->diag;
    Export *export = tj_loaded_find(module, name);
    if (!module || !name || !module->is_runnable || context->target != tj_host_target())
        tj_fail(diag, TJIT_ERR_ARGUMENT, TJ_NO_SOURCE,
                "a packed call needs a name, a module that can run and a context for this machine");
    else if (!export || !export->is_function)
        tj_fail(diag, TJIT_ERR_SYMBOL, TJ_NO_SOURCE, "the module has no public function '%s'",
                name);
    else if (!has_only_scalars(&export->function))
        tj_fail(diag, TJIT_ERR_UNSUPPORTED, TJ_NO_SOURCE,
                "'%s' takes or returns more than scalars; call it through its address", name);
    else if (!export->packed)
        compile_caller(context, export);
    *out = tj_failed(diag) ? NULL : export->packed;
    return tj_context_end_call(context, NULL);
}
