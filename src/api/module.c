/* Copies out of the compiler's arenas what a module's user can still ask for. */
#include "api/module.h"

#include "api/linking.h"
#include "runtime/pool.h"
#include "runtime/profile.h"
#include "runtime/support.h"

#include "base/hash.h"
#include "base/pages.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

tjit_type tj_public_type(TypeRef type)
{
    if (type->kind == TYPE_POINTER)
        return TJIT_TYPE_POINTER;
    if (type->kind == TYPE_FLOAT && (type->format == FLOAT_F32 || type->format == FLOAT_F64))
        return type->format == FLOAT_F32 ? TJIT_TYPE_F32 : TJIT_TYPE_F64;
    switch (tj_is_integer(type) ? type->bits : 0) {
    case 1: return TJIT_TYPE_I1;
    case 8: return TJIT_TYPE_I8;
    case 16: return TJIT_TYPE_I16;
    case 32: return TJIT_TYPE_I32;
    case 64: return TJIT_TYPE_I64;
    default: return TJIT_TYPE_OTHER;
    }
}

static TypeRef function_type(const Module *module, const ReadResult *read, SymbolId id)
{
    bool is_function = module->symbols.at[id].kind == SYMBOL_FUNCTION;
    return is_function && id < read->num_symbol_types ? read->symbol_types[id] : NULL;
}

static const Signature *signature_of(const Module *module, SymbolId id)
{
    return &module->signatures.at[module->symbols.at[id].function->signature];
}

static void *take(char **next, size_t size_bytes)
{
    void *memory = *next;
    *next += tj_align_up(size_bytes, 8);
    return memory;
}

static void *take_copy(char **next, const void *bytes, size_t size_bytes)
{
    return size_bytes ? memcpy(take(next, size_bytes), bytes, size_bytes) : *next;
}

static bool is_spelled(const Module *module, SymbolId id, TypeRef type, bool spells_all)
{
    return type && (spells_all || module->symbols.at[id].flags & SYMBOL_KEEP);
}

static size_t spelling_bytes(TypeRef type)
{
    return tj_type_print(type, NULL, 0) + 1;
}

static size_t all_spelling_bytes(TypeRef function)
{
    size_t size_bytes = 0;
    for (uint32_t i = 0; i < function->num_members; i++)
        size_bytes += sizeof(char *) + tj_align_up(spelling_bytes(function->members[i].type), 8);
    return size_bytes;
}

static const char *const *spell_members(char **next, TypeRef function)
{
    char **spellings = take(next, function->num_members * sizeof(char *));
    for (uint32_t i = 0; i < function->num_members; i++) {
        size_t size_bytes = spelling_bytes(function->members[i].type);
        spellings[i] = take(next, size_bytes);
        tj_type_print(function->members[i].type, spellings[i], size_bytes);
    }
    return (const char *const *)spellings;
}

static uint32_t function_flags(const Signature *signature, TypeRef type)
{
    uint32_t flags = type->is_variadic ? TJIT_FUNCTION_VARIADIC : 0;
    flags |= signature->convention == CONVENTION_PRESERVE_NONE ? TJIT_FUNCTION_OTHER_CONVENTION : 0;
    /* A function with results of its own may have a hidden parameter for them. */
    unsigned copying = ABI_BY_VALUE | (tj_num_results(type) ? 0 : ABI_RESULT_ADDRESS);
    for (uint32_t i = 0; i < signature->num_params; i++) {
        const AbiValue *param = &signature->params[i];
        if (param->flags & copying || (param->type == TY_I64 && param->size_bytes))
            flags |= TJIT_FUNCTION_COPIES_STRUCTS;
    }
    return flags;
}

/* At least what export_symbol takes. */
static size_t export_bytes(const Module *module, SymbolId id, TypeRef type)
{
    size_t size_bytes = sizeof(Export) + tj_align_up(module->symbols.at[id].name_length + 1, 8);
    if (!type)
        return size_bytes;
    const Signature *signature = signature_of(module, id);
    return size_bytes + tj_align_up(type->num_members, 8) +
           tj_align_up(tj_call_layout_bytes(type), 8) + 16 +
           sizeof(AbiValue) * (signature->num_params + signature->num_results);
}

static Export export_symbol(char **next, const Module *module, SymbolId id, TypeRef type)
{
    const Symbol *symbol = &module->symbols.at[id];
    Export export = {.name = take_copy(next, symbol->name, symbol->name_length + 1),
                     .symbol = id,
                     .is_weak = symbol->flags & SYMBOL_WEAK,
                     .is_hidden = symbol->flags & SYMBOL_HIDDEN};
    if (!type)
        return export;
    uint8_t *types = take(next, type->num_members);
    for (uint32_t i = 0; i < type->num_members; i++)
        types[i] = tj_public_type(type->members[i].type);
    export.is_function = true;
    export.shape = tj_shape_of(type);
    export.mode = module->features ? symbol->mode : 0;
    export.function = (tjit_function){types,
                                      types + type->num_inputs,
                                      type->num_inputs,
                                      tj_num_results(type),
                                      symbol->source,
                                      NULL,
                                      function_flags(signature_of(module, id), type)};
    export.call_layout = tj_call_layout_of(type, take(next, tj_call_layout_bytes(type)));
    Signature *signature = &export.signature;
    *signature = *signature_of(module, id);
    signature->params =
        take_copy(next, signature->params, sizeof(AbiValue) * signature->num_params);
    signature->results =
        take_copy(next, signature->results, sizeof(AbiValue) * signature->num_results);
    return export;
}

static uint32_t *find_bucket(const tjit_module *loaded, const char *name)
{
    for (uint64_t i = tj_hash_bytes(name, strlen(name));; i++) {
        uint32_t *bucket = &loaded->buckets[i & (loaded->num_buckets - 1)];
        if (!*bucket || strcmp(loaded->exports[*bucket - 1].name, name) == 0)
            return bucket;
    }
}

Export *tj_loaded_find(const tjit_module *loaded, const char *name)
{
    uint32_t number = loaded && name ? *find_bucket(loaded, name) : 0;
    return number ? &loaded->exports[number - 1] : NULL;
}

static int compare_uses(const void *variable, const void *use)
{
    SymbolId a = *(const SymbolId *)variable;
    SymbolId b = ((const ThreadLocalUse *)use)->variable;
    return (a > b) - (a < b);
}

ThreadLocal *tj_loaded_thread_local(const tjit_module *loaded, const Module *module,
                                    SymbolId variable)
{
    const ThreadLocalUse *use =
        loaded->thread_locals ? bsearch(&variable, module->thread_locals.at,
                                        module->thread_locals.count, sizeof *use, compare_uses)
                              : NULL;
    return use ? loaded->thread_locals + (use - module->thread_locals.at) : NULL;
}

static void export_if_thread_local(const tjit_module *loaded, const Module *module, SymbolId id,
                                   Export *export)
{
    int64_t offset = 0;
    export->thread_local =
        tj_loaded_thread_local(loaded, module, tj_module_aliasee(module, id, &offset));
    if (export->thread_local)
        export->address = (void *)offset;
}

static void add_exports(tjit_module *loaded, char *next, const Module *module,
                        const ReadResult *read, const uintptr_t *addresses, bool spells_all)
{
    for (SymbolId id = 1; id < module->symbols.count; id++) {
        const Symbol *symbol = &module->symbols.at[id];
        if (!tj_symbol_is_exported(symbol))
            continue;
        TypeRef type = function_type(module, read, id);
        Export export = export_symbol(&next, module, id, type);
        if (is_spelled(module, id, type, spells_all))
            export.function.spellings = spell_members(&next, type);
        export.address = (void *)addresses[id];
        if (loaded->thread_locals)
            export_if_thread_local(loaded, module, id, &export);
        loaded->exports[loaded->num_exports++] = export;
        /* Nested modules may repeat a name: the entry wins, then the outermost module. */
        uint32_t *bucket = find_bucket(loaded, symbol->name);
        if (!*bucket || symbol->flags & SYMBOL_KEEP ||
            tj_module_find_symbol(module, symbol->name, symbol->name_length) == id)
            *bucket = loaded->num_exports;
    }
}

tjit_module *tj_loaded_create(const Module *module, const ReadResult *read,
                              const uintptr_t *addresses, bool spells_all)
{
    size_t num_startup = (size_t)module->constructors.count + module->destructors.count;
    size_t size_bytes = sizeof(tjit_module) + num_startup * sizeof(uintptr_t);
    uint32_t num_exports = 0;
    for (SymbolId id = 1; id < module->symbols.count; id++) {
        if (tj_symbol_is_exported(&module->symbols.at[id])) {
            num_exports++;
            TypeRef type = function_type(module, read, id);
            size_bytes += export_bytes(module, id, type);
            size_bytes += is_spelled(module, id, type, spells_all) ? all_spelling_bytes(type) : 0;
        }
    }
    uint32_t num_buckets = 2;
    while (num_buckets < 2 * num_exports)
        num_buckets *= 2;
    char *next = calloc(1, size_bytes + num_buckets * sizeof(uint32_t));
    if (!next) {
        tj_fail(module->diag, TJIT_ERR_MEMORY, TJ_NO_SOURCE, "out of memory");
        return NULL;
    }
    tjit_module *loaded = take(&next, sizeof *loaded);
    loaded->exports = take(&next, num_exports * sizeof(Export));
    loaded->buckets = take(&next, num_buckets * sizeof(uint32_t));
    loaded->startup = take(&next, num_startup * sizeof(uintptr_t));
    loaded->num_buckets = num_buckets;
    atomic_init(&loaded->num_holders, 1);
    uintptr_t *startup = loaded->startup;
    for (uint32_t i = module->num_initializers; i < module->constructors.count; i++)
        startup[loaded->num_constructors++] = addresses[module->constructors.at[i].function];
    startup += loaded->num_constructors;
    for (; loaded->num_destructors < module->destructors.count; loaded->num_destructors++)
        *startup++ = addresses[module->destructors.at[loaded->num_destructors].function];
    if (loaded->num_destructors &&
        module->destructors.at[loaded->num_destructors - 1].priority == PRIORITY_INITIALIZER)
        loaded->free_globals = (void (*)(void))startup[-1];
    loaded->num_thread_locals = module->thread_locals.count;
    if (module->thread_descriptors)
        loaded->thread_locals = (ThreadLocal *)addresses[module->thread_descriptors];
    add_exports(loaded, next, module, read, addresses, spells_all);
    tj_pool_hold();
    return loaded;
}

void tj_loaded_forget_offsets(tjit_module *loaded)
{
    for (uint32_t i = 0; i < loaded->num_exports; i++)
        loaded->exports[i].function.offset = SIZE_MAX;
}

void tj_loaded_finish_data(const tjit_module *loaded, const Module *module,
                           const uintptr_t *addresses)
{
    for (uint32_t i = 0; loaded->is_runnable && i < module->num_initializers; i++)
        ((void (*)(void))addresses[module->constructors.at[i].function])();
}

void tjit_module_initialize_with(tjit_module *module, int argc, char **argv)
{
    if (!module || !module->is_runnable || module->state != MODULE_LOADED)
        return;
    module->state = MODULE_INITIALIZED;
    for (uint32_t i = 0; i < module->num_constructors; i++)
        if (module->startup[i]) /* a weak one may be absent */
            ((void (*)(int, char **, char **))module->startup[i])(argc, argv, environ);
}

void tjit_module_initialize(tjit_module *module)
{
    static char *no_arguments[] = {NULL};
    tjit_module_initialize_with(module, 0, no_arguments);
}

static void run_exit_handlers(const tjit_module *module)
{
    if (module->has_exit_handlers)
        tj_run_exit_handlers(module->memory.code);
}

void tjit_module_finalize(tjit_module *module)
{
    if (!module || module->state != MODULE_INITIALIZED)
        return;
    module->state = MODULE_FINISHED;
    tj_support_wait_for_tasks();
    run_exit_handlers(module);
    const uintptr_t *destructors = module->startup + module->num_constructors;
    for (uint32_t i = 0; i < module->num_destructors; i++)
        if (destructors[i])
            ((void (*)(void))destructors[i])();
}

static void unload(tjit_module *module)
{
    tjit_module_finalize(module);
    tj_pool_let_go(); /* a thread that ends may still run the module's code */
    tj_support_free_private_copies(module->memory.data, module->memory.data_bytes);
    run_exit_handlers(module);
    if (module->free_globals && module->is_runnable)
        module->free_globals();
    if (module->thread_locals && module->is_runnable)
        tj_release_thread_locals(module->thread_locals, module->num_thread_locals);
    tj_profile_release(module->profile);
    for (uint32_t i = 0; i < module->num_exports; i++) {
        tj_withdraw(&module->exports[i].caller_announcement);
        tj_memory_release(&module->exports[i].caller_memory);
    }
    tj_withdraw(&module->announcement);
    tj_memory_release(&module->memory);
    tj_pages_free(module->pages);
    free(module->places);
    free(module->descriptions);
}

tjit_module *tj_loaded_hold(tjit_module *loaded)
{
    atomic_fetch_add(&loaded->num_holders, 1);
    return loaded;
}

static void let_go(tjit_module *module, tjit_module **unheld)
{
    if (module && atomic_fetch_sub(&module->num_holders, 1) == 1) {
        module->next_unheld = *unheld;
        *unheld = module;
    }
}

/* A chain of modules may be longer than the stack is deep. */
void tjit_module_free(tjit_module *module)
{
    tjit_module *unheld = NULL;
    let_go(module, &unheld);
    while ((module = unheld)) {
        unheld = module->next_unheld;
        unload(module);
        for (uint32_t i = 0; i < module->num_callees; i++)
            let_go(module->callees[i], &unheld);
        free((void *)module->callees);
        free(module);
    }
}

void *tjit_module_lookup(const tjit_module *module, const char *name)
{
    const Export *export = tj_loaded_find(module, name);
    if (!export || !module->is_runnable)
        return NULL;
    if (!export->thread_local)
        return export->address;
    char *copy = tj_thread_local(export->thread_local);
    return copy ? copy + (intptr_t)export->address : NULL;
}

const tjit_function *tjit_module_function(const tjit_module *module, const char *name)
{
    const Export *export = tj_loaded_find(module, name);
    return export && export->is_function ? &export->function : NULL;
}

const tjit_stats *tjit_module_stats(const tjit_module *module)
{
    return module ? &module->stats : NULL;
}

void tjit_module_profile(tjit_module *module, tjit_site_visitor visit, void *user)
{
    if (module && module->profile && visit)
        tj_profile_visit(module->profile, visit, user);
}

const void *tjit_module_code(const tjit_module *module)
{
    return module ? module->memory.code : NULL;
}

const tjit_code_place *tjit_module_locate(const tjit_module *module, const void *address)
{
    return module && module->places ? tj_places_find(module->places, (uintptr_t)address) : NULL;
}
