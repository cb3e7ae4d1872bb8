/* Packed callers of functions that pass structs, vectors, odd integers and the like. */
#include "lower/caller.h"

#include "lower/coerce.h"
#include "lower/lower.h"

static bool is_words(TypeRef type)
{
    switch (type->kind) {
    case TYPE_INTEGER: return type->machine && tj_type_bits(type->machine) == type->bits;
    case TYPE_FLOAT: return type->format <= FLOAT_F64;
    case TYPE_COMPLEX: return is_words(type->element);
    case TYPE_INDEX:
    case TYPE_POINTER:
    case TYPE_MEMREF:
    case TYPE_UNRANKED: return true;
    default: return false;
    }
}

bool tj_passes_words(TypeRef function)
{
    for (uint32_t i = 0; i < function->num_members; i++)
        if (!is_words(function->members[i].type))
            return false;
    return true;
}

const char *tj_caller_name(Arena *arena, const char *callee)
{
    char *name = tj_arena_alloc(arena, sizeof CALLER_PREFIX + strlen(callee));
    if (name)
        stpcpy(stpcpy(name, CALLER_PREFIX), callee);
    return name;
}

SymbolId tj_add_caller_symbol(Module *module, const char *name, uint32_t source)
{
    SymbolId id = name ? tj_module_symbol(module, name, strlen(name), source) : 0;
    const Symbol *symbol = &module->symbols.at[id];
    if (id && symbol->kind != SYMBOL_EXTERNAL)
        return tj_fail(module->diag, TJIT_ERR_SYMBOL, symbol->source,
                       "the name '%s' is needed for a packed caller; choose another", name);
    return id;
}

typedef struct Addresses {
    Value list;
    int64_t count; /* of those that have been taken */
} Addresses;

static Value next_address(Lowerer *l, Addresses *addresses)
{
    return tj_ir_load(&l->ir, TY_I64, addresses->list, 8 * addresses->count++, 0);
}

/* Each word of a descriptor is an argument of its own. */
static TypedValue load_argument(Lowerer *l, TypeRef type, Addresses *addresses)
{
    if (type->kind != TYPE_MEMREF && type->kind != TYPE_UNRANKED)
        return tj_load(l, type, next_address(l, addresses), 0, 0);
    TypedValue memref;
    Value *parts = tj_new_typed(l, &memref, type);
    for (uint32_t i = 0; parts && i < type->num_parts; i++)
        parts[i] = tj_ir_load(&l->ir, TY_I64, next_address(l, addresses), 0, 0);
    return memref;
}

/* How the values of the type that a host knows are passed: it has been coerced already. */
static const Passing *host_passing(Lowerer *l, const Passing *own, uint32_t count)
{
    Passing *passing = own ? tj_arena_copy(&l->local, own, count * sizeof *own) : NULL;
    for (uint32_t i = 0; passing && i < count; i++)
        passing[i].flags &= ~PASS_BARE;
    return passing;
}

static bool define_caller(Lowerer *l, SymbolId callee, TypeRef type)
{
    const SymbolInfo info = *tj_symbol_info(l, callee);
    const Symbol symbol = l->module->symbols.at[callee];
    l->ir.source = symbol.source;
    TypeRef packed =
        tj_call_type(l, (TypedValues){&(TypedValue){.type = l->ptr}, 1}, NULL, 0, false);
    SymbolId id =
        tj_add_caller_symbol(l->module, tj_caller_name(l->scratch, symbol.name), symbol.source);
    TypedValue *list = packed && id ? tj_begin_function(l, id, packed, NULL, CONVENTION_C) : NULL;
    TypedValue *values = TJ_NEW(&l->local, TypedValue, type->num_members);
    TypeRef layout = tj_results_as_struct(l, type);
    if (!list || !values || !layout)
        return false;
    Addresses addresses = {.list = list->one};
    for (uint32_t i = 0; i < type->num_inputs; i++)
        values[i] = load_argument(l, type->members[i].type, &addresses);
    TypedValue *results = values + type->num_inputs;
    if (!tj_call(l, tj_ir_symbol(&l->ir, callee, 0), type,
                 host_passing(l, info.passing, type->num_members), values, results,
                 &(Manner){.effects = EFFECT_ANY, .convention = info.convention}))
        return false;
    Value address = tj_num_results(type) ? next_address(l, &addresses) : 0;
    for (uint32_t i = 0; i < tj_num_results(type); i++)
        tj_store(l, results[i], address, (int64_t)layout->members[i].offset_bytes, 0);
    return tj_return(l, (TypedValues){0}) && tj_end_function(l);
}

/* The type that a host knows would not show a C struct, or a short vector beside a bare pointer. */
static bool is_disguised(const SymbolInfo *info)
{
    unsigned flags = info->type->is_widened_in_calls ? PASS_COERCED | PASS_VARIADIC
                                                     : PASS_IN_PIECES | PASS_IN_MEMORY;
    return tj_passing_has(info->passing, info->type, flags);
}

static bool needs_caller(Lowerer *l, SymbolId id, TypeRef type)
{
    const Symbol *symbol = &l->module->symbols.at[id];
    return type && symbol->kind == SYMBOL_FUNCTION && !(symbol->flags & SYMBOL_PRIVATE) &&
           !tj_passes_words(type) && !type->passes_scalable && !(symbol->mode & MODE_SHARES_ZA) &&
           !is_disguised(tj_symbol_info(l, id)) &&
           tj_find_function(l->module, symbol->name, symbol->name_length) == id;
}

bool tj_define_callers(Lowerer *l)
{
    for (SymbolId id = 1; id < l->result->num_symbol_types; id++) {
        TypeRef type = l->result->symbol_types[id];
        if (needs_caller(l, id, type) && !define_caller(l, id, type))
            return false;
    }
    return true;
}
