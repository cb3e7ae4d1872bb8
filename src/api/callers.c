/* Packed callers: each is a small module of its own, built on first request, or a further function
 * of a module that goes into an object file. */
#include "api/callers.h"

#include "api/context.h"
#include "api/module.h"
#include "ir/build.h"
#include "lower/caller.h"

#include <string.h>

size_t tj_call_layout_bytes(TypeRef function)
{
    size_t count = 0;
    for (uint32_t i = 0; i < function->num_members; i++)
        count += function->members[i].type->num_parts;
    return count;
}

CallLayout tj_call_layout_of(TypeRef function, uint8_t *parts)
{
    if (!tj_passes_words(function))
        return (CallLayout){0};
    CallLayout call_layout = {.parts = parts};
    for (uint32_t i = 0; i < function->num_members; i++) {
        TypeRef type = function->members[i].type;
        for (uint32_t k = 0; k < type->num_parts; k++)
            *parts++ = (type->parts[k].type == TY_I1 ? TY_I8 : type->parts[k].type) |
                       (k && type->kind == TYPE_COMPLEX ? CALL_IMAGINARY : 0);
        *(i < function->num_inputs ? &call_layout.num_params : &call_layout.num_results) +=
            type->num_parts;
    }
    return call_layout;
}

/* Calls widen some integers, and pass an f16 or bf16 in the low bits of an F32. */
static Value convert(IrBuilder *builder, Value value, Type to)
{
    Type from = tj_ir_type(builder, value);
    if (from == to)
        return value;
    if (to == TY_F32)
        return tj_ir_unary(builder, OP_BITCAST, to, convert(builder, value, TY_I32));
    if (from == TY_F32)
        return convert(builder, tj_ir_unary(builder, OP_BITCAST, TY_I32, value), to);
    return tj_ir_unary(builder, to > from ? OP_ZEXT : OP_TRUNC, to, value);
}

static Value load_pointer(IrBuilder *builder, Value pointers, uint32_t index)
{
    return tj_ir_load(builder, TY_I64, pointers, (int64_t)index * 8, 0);
}

static void store_results(IrBuilder *builder, const CallLayout *call_layout, Value first,
                          Value address)
{
    uint64_t offset = 0;
    for (uint32_t i = 0; i < call_layout->num_results; i++) {
        Type type = call_layout->parts[call_layout->num_params + i] & ~CALL_IMAGINARY;
        offset = tj_align_up(offset, tj_type_bytes(type));
        tj_ir_store(builder, convert(builder, first + i, type), address, (int64_t)offset, 0);
        offset += tj_type_bytes(type);
    }
}

/* `mode` is the callee's, which an address does not tell the stitcher. */
static void build_call(IrBuilder *builder, Value pointers, Value callee, SignatureId id,
                       const CallLayout *call_layout, uint8_t mode)
{
    const Signature *signature = &builder->module->signatures.at[id];
    Value *args = TJ_NEW(builder->scratch, Value, signature->num_params);
    if (!args || tj_failed(builder->module->diag))
        return;
    /* Results that overflow the registers go through a first parameter that the source lacks. */
    uint32_t num_hidden = signature->num_params - call_layout->num_params;
    uint32_t next = 0;
    for (uint32_t i = 0; i < call_layout->num_params; i++) {
        bool is_imaginary = call_layout->parts[i] & CALL_IMAGINARY;
        Type type = call_layout->parts[i] & ~CALL_IMAGINARY;
        next += !is_imaginary;
        Value value = tj_ir_load(builder, type, load_pointer(builder, pointers, next - 1),
                                 is_imaginary ? tj_type_bytes(type) : 0, 0);
        args[num_hidden + i] = convert(builder, value, signature->params[num_hidden + i].type);
    }
    if (num_hidden)
        args[0] = load_pointer(builder, pointers, next);
    Value first = tj_ir_call(builder, callee, id, args, EFFECT_ANY);
    if (first)
        builder->function.ops[first].aux = mode;
    if (call_layout->num_results && !num_hidden && !tj_failed(builder->module->diag))
        store_results(builder, call_layout, first, load_pointer(builder, pointers, next));
}

/* Returns its parameter. */
static Value begin_caller(IrBuilder *builder)
{
    Signature packed = {.params = &(AbiValue){.type = TY_I64}, .num_params = 1};
    tj_ir_begin(builder, tj_module_add_signature(builder->module, &packed));
    return tj_ir_param(builder, TY_I64);
}

static SymbolId finish_caller(IrBuilder *builder, const char *name)
{
    Module *module = builder->module;
    tj_ir_return(builder, NULL, 0);
    Function *function = tj_ir_finish(builder, module->arena);
    SymbolId id = tj_add_caller_symbol(module, name, builder->source);
    if (!function || !id)
        return 0;
    Symbol *symbol = &module->symbols.at[id];
    symbol->kind = SYMBOL_FUNCTION;
    symbol->function = function;
    return id;
}

static SymbolId build_caller(Module *module, Arena *scratch, const Export *export)
{
    IrBuilder builder;
    if (!tj_ir_init(&builder, module, scratch))
        return 0;
    module->features = export->mode & (MODE_STREAMING | MODE_SHARES_ZA) ? FEATURE_SME : 0;
    Value pointers = begin_caller(&builder);
    build_call(&builder, pointers, tj_ir_const(&builder, TY_I64, (intptr_t)export->address),
               tj_module_add_signature(module, &export->signature), &export->call_layout,
               export->mode);
    return finish_caller(&builder, "packed");
}

static bool wants_caller(const Module *module, SymbolId id, TypeRef type, bool wants_all)
{
    const Symbol *symbol = &module->symbols.at[id];
    if (!type || symbol->kind != SYMBOL_FUNCTION || !tj_symbol_is_exported(symbol))
        return false;
    bool is_simple = tj_num_results(type) <= 1;
    for (uint32_t i = 0; i < type->num_members; i++)
        is_simple &= tj_public_type(type->members[i].type) != TJIT_TYPE_OTHER;
    /* Nested modules may repeat a name. */
    return (wants_all || !is_simple || symbol->flags & SYMBOL_KEEP) &&
           tj_find_function(module, symbol->name, symbol->name_length) == id;
}

static void add_caller(IrBuilder *builder, SymbolId id, TypeRef type)
{
    Symbol callee = builder->module->symbols.at[id];
    const char *name = tj_caller_name(builder->scratch, callee.name);
    uint8_t *parts = tj_arena_alloc(builder->scratch, tj_call_layout_bytes(type));
    CallLayout call_layout = name && parts ? tj_call_layout_of(type, parts) : (CallLayout){0};
    if (!call_layout.parts || (callee.mode & MODE_SHARES_ZA && !(callee.flags & SYMBOL_KEEP)))
        return;
    builder->source = callee.source;
    Value pointers = begin_caller(builder);
    build_call(builder, pointers, tj_ir_symbol(builder, id, 0), callee.function->signature,
               &call_layout, 0);
    finish_caller(builder, name);
}

bool tj_add_packed_callers(Module *module, const ReadResult *read, bool for_all, Arena *scratch)
{
    IrBuilder builder;
    if (!tj_ir_init(&builder, module, scratch))
        return false;
    for (SymbolId id = 1; id < read->num_symbol_types; id++)
        if (wants_caller(module, id, read->symbol_types[id], for_all))
            add_caller(&builder, id, read->symbol_types[id]);
    return !tj_failed(module->diag);
}

static SymbolId add_private_caller(IrBuilder *builder, SymbolId callee, TypeRef type)
{
    static const char name[] = "tjit.packed";
    Module *module = builder->module;
    uint8_t *parts = tj_arena_alloc(builder->scratch, tj_call_layout_bytes(type));
    CallLayout call_layout = parts ? tj_call_layout_of(type, parts) : (CallLayout){0};
    if (!call_layout.parts)
        return 0;
    builder->source = TJ_NO_SOURCE;
    Value pointers = begin_caller(builder);
    build_call(builder, pointers, tj_ir_symbol(builder, callee, 0),
               module->symbols.at[callee].function->signature, &call_layout, 0);
    tj_ir_return(builder, NULL, 0);
    Function *function = tj_ir_finish(builder, module->arena);
    SymbolId id = function ? tj_module_add_symbol(module, name, strlen(name), TJ_NO_SOURCE) : 0;
    if (id) {
        module->symbols.at[id].kind = SYMBOL_FUNCTION;
        module->symbols.at[id].flags = SYMBOL_PRIVATE;
        module->symbols.at[id].function = function;
    }
    return id;
}

bool tj_add_private_callers(Module *module, const ReadResult *read, Arena *scratch,
                            SymbolId *callers)
{
    IrBuilder builder;
    if (!tj_ir_init(&builder, module, scratch))
        return false;
    for (SymbolId id = 1; id < read->num_symbol_types; id++) {
        const Symbol *symbol = &module->symbols.at[id];
        if (read->symbol_types[id] && symbol->kind == SYMBOL_FUNCTION &&
            tj_symbol_is_exported(symbol) && !(symbol->mode & MODE_SHARES_ZA))
            callers[id] = add_private_caller(&builder, id, read->symbol_types[id]);
    }
    return !tj_failed(module->diag);
}

static void compile_caller(tjit_context *context, Export *export)
{
    Module module;
    Image image;
    Layout layout;
    Arena *scratch = &context->scratch;
    tj_arena_reset(&context->module_arena);
    tj_arena_reset(scratch);
    if (!tj_store_new_module(context->store, &module, &context->module_arena))
        return;
    SymbolId id = build_caller(&module, scratch, export);
    if (!id || !tj_stitch(&image, &module, context->forms, scratch, &(StitchOptions){0}) ||
        !tj_lay_out(&layout, &module, &image, scratch))
        return;
    LinkOptions options = {.pool = &context->pool, .resolver = &context->resolver};
    const uintptr_t *addresses =
        tj_link(&export->caller_memory, &module, &image, &layout, scratch, &options);
    if (!addresses)
        return;
    LoadedCode code = {
        .module = &module, .image = &image, .address = (uintptr_t)export->caller_memory.code};
    if (tj_announce_to_unwinders(&export->caller_announcement, &context->unwinders, &code, scratch))
        export->packed = (tjit_packed_function)addresses[id];
    else
        tj_memory_release(&export->caller_memory);
}

/* One that was made with the module is code with no type, unlike whatever else has such a name. */
static void find_caller(const tjit_module *module, tjit_context *context, Export *export)
{
    tj_arena_reset(&context->scratch);
    const Export *caller = tj_loaded_find(module, tj_caller_name(&context->scratch, export->name));
    if (caller && !caller->is_function && !caller->thread_local &&
        (uintptr_t)caller->address - (uintptr_t)module->memory.code < module->stats.code_bytes)
        export->packed = (tjit_packed_function)caller->address;
    else
        tj_fail(&context->diag, TJIT_ERR_UNSUPPORTED, TJ_NO_SOURCE,
                "'%s' takes or returns more than scalars and memrefs; call it through its address, "
                "or compile with TJIT_COMPILE_PACKED",
                export->name);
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
    else if (!export->packed && export->call_layout.parts)
        compile_caller(context, export);
    else if (!export->packed)
        find_caller(module, context, export);
    *out = tj_failed(diag) ? NULL : export->packed;
    return tj_context_end_call(context, NULL);
}
