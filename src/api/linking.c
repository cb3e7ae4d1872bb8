/* A module is bound to what names mean when it is linked, and never again. So holds run only from
 * later modules to earlier ones, and counting them frees everything. */
#include "api/linking.h"

#include "api/module.h"
#include "base/hash.h"

#include <stdlib.h>

uint32_t tj_shape_of(TypeRef function)
{
    if (!function || function->is_variadic)
        return 0;
    uint64_t digest = 1;
    for (uint32_t i = 0; i < function->num_members; i++) {
        TypeRef type = function->members[i].type;
        uint64_t side = i < function->num_inputs ? 0 : 1 << 8;
        for (uint32_t k = 0; k < type->num_parts; k++)
            digest = tj_hash_mix(digest, side | type->parts[k].type);
    }
    return (uint32_t)digest | 1;
}

uint32_t *tj_list_shapes(const Module *module, const ReadResult *read, Arena *arena)
{
    uint32_t *shapes = TJ_NEW_ZEROED(arena, uint32_t, module->symbols.count);
    for (SymbolId id = 1; shapes && id < read->num_symbol_types; id++)
        shapes[id] = tj_shape_of(read->symbol_types[id]);
    return shapes;
}

/* NULL if the use suits the definition. */
static const char *find_mismatch(const Symbol *symbol, uint32_t shape, const Export *export)
{
    if (!(symbol->flags & SYMBOL_THREAD_LOCAL) != !export->thread_local)
        return export->thread_local ? "as a thread-local" : "as no thread-local";
    return shape && export->shape && shape != export->shape ? "with other parameters or results"
                                                            : NULL;
}

/* Its descriptor already has the other's address as its image. */
static void borrow_thread_local(const tjit_module *loaded, const Module *module, SymbolId id)
{
    ThreadLocal *variable = tj_loaded_thread_local(loaded, module, id);
    if (variable)
        variable->name = NULL;
}

bool tj_hold_callees(tjit_context *context, tjit_module *loaded, const Module *module,
                     const Layout *layout, const uintptr_t *addresses, const uint32_t *shapes)
{
    for (uint32_t i = 0; i < layout->num_needed; i++) {
        SymbolId id = layout->needed[i];
        const Symbol *symbol = &module->symbols.at[id];
        const Definition *found =
            tj_definition(&context->resolver.defined, symbol->name, symbol->name_length);
        bool may_be_outside = symbol->kind == SYMBOL_EXTERNAL || symbol->flags & SYMBOL_WEAK;
        if (!may_be_outside || !found || !found->owner || found->address != addresses[id])
            continue;
        const Export *export = tj_loaded_find(found->owner, symbol->name);
        const char *mismatch = find_mismatch(symbol, shapes[id], export);
        if (mismatch)
            return tj_fail(module->diag, TJIT_ERR_SYMBOL, symbol->source,
                           "another module defines '%s' %s; declare it as that one does",
                           symbol->name, mismatch);
        if (!loaded->callees &&
            !(loaded->callees = (tjit_module **)calloc(layout->num_needed - i, sizeof(void *))))
            return tj_fail(module->diag, TJIT_ERR_MEMORY, TJ_NO_SOURCE, "out of memory");
        loaded->callees[loaded->num_callees++] = tj_loaded_hold(found->owner);
        if (export->thread_local)
            borrow_thread_local(loaded, module, id);
    }
    return true;
}

static Definition *definition_of(const tjit_context *context, const char *name)
{
    return tj_definition(&context->resolver.defined, name, strlen(name));
}

/* A part of a thread-local has no descriptor of its own, and an absent symbol no address. */
static uintptr_t shared_address(const tjit_module *module, const Export *export)
{
    if (export->is_hidden || tj_loaded_find(module, export->name) != export)
        return 0;
    if (export->thread_local)
        return export->address ? 0 : (uintptr_t)export->thread_local;
    return (uintptr_t)export->address;
}

/* Every name has its entry before any changes, so that a failure changes none. */
static bool add_entries(tjit_context *context, const tjit_module *module)
{
    const Export *first = module->exports, *end = first + module->num_exports;
    for (const Export *export = first; export < end && !tj_failed(&context->diag); export++)
        if (shared_address(module, export))
            tj_definition_entry(&context->resolver.defined, export->name, strlen(export->name),
                                &context->diag);
    for (const Export *export = first; export < end && tj_failed(&context->diag); export++) {
        Definition *entry = definition_of(context, export->name);
        if (entry && !entry->address)
            tj_definition_remove(&context->resolver.defined, entry);
    }
    return !tj_failed(&context->diag);
}

static void add_module(tjit_context *context, tjit_module *module)
{
    if (!add_entries(context, module))
        return;
    tjit_module_initialize(module);
    context->resolver.defined.let_go = tjit_module_free;
    for (uint32_t i = 0; i < module->num_exports; i++) {
        const Export *export = &module->exports[i];
        uintptr_t address = shared_address(module, export);
        Definition *entry = address ? definition_of(context, export->name) : NULL;
        if (entry && !(export->is_weak && entry->address))
            tj_definition_set(&context->resolver.defined, entry, address, tj_loaded_hold(module));
    }
}

static bool check_module(tjit_context *context, const tjit_module *module)
{
    return (module && module->is_runnable && context->target == tj_host_target()) ||
           tj_fail(&context->diag, TJIT_ERR_ARGUMENT, TJ_NO_SOURCE,
                   "only a module that can run, and a context for this machine, can share names");
}

tjit_status tjit_context_add_module(tjit_context *context, tjit_module *module)
{
    if (!context)
        return TJIT_ERR_ARGUMENT;
    tj_context_begin_call(context);
    if (check_module(context, module))
        add_module(context, module);
    return tj_context_end_call(context, NULL);
}

tjit_status tjit_context_remove_module(tjit_context *context, tjit_module *module)
{
    if (!context)
        return TJIT_ERR_ARGUMENT;
    tj_context_begin_call(context);
    for (uint32_t i = 0; check_module(context, module) && i < module->num_exports; i++) {
        Definition *entry = definition_of(context, module->exports[i].name);
        if (entry && entry->owner == module)
            tj_definition_remove(&context->resolver.defined, entry);
    }
    return tj_context_end_call(context, NULL);
}

tjit_status tjit_context_undefine(tjit_context *context, const char *name)
{
    if (!context)
        return TJIT_ERR_ARGUMENT;
    tj_context_begin_call(context);
    Definition *entry = name ? definition_of(context, name) : NULL;
    if (entry)
        tj_definition_remove(&context->resolver.defined, entry);
    else if (name)
        tj_fail(&context->diag, TJIT_ERR_SYMBOL, TJ_NO_SOURCE, "the context does not define '%s'",
                name);
    else
        tj_fail(&context->diag, TJIT_ERR_ARGUMENT, TJ_NO_SOURCE, "a symbol needs a name");
    return tj_context_end_call(context, NULL);
}
