/* Symbols, and the start and the end of a function, where what spans its blocks is checked. */
#include "front/builder/transcript.h"
#include "lower/coerce.h"

enum { MAX_GLOBAL_ALIGN_BYTES = 4096 };

Passing tj_builder_passing(TypeRef type)
{
    bool is_bool = type->kind == TYPE_INTEGER && type->bits == 1;
    return (Passing){.flags = is_bool ? PASS_ZERO_EXTEND : 0};
}

SymbolId tj_builder_symbol(tjit_builder *b, tjit_symbol symbol)
{
    uintptr_t id = tj_handle_index(symbol, b->module_serial);
    if (id && id < b->lowering.module.symbols.count)
        return (SymbolId)id;
    return TJ_MISUSE(b, symbol ? "a symbol belongs to another module" : "a symbol is NULL");
}

static SymbolId add_symbol(tjit_builder *b, const char *name, uint32_t flags, uint32_t known_flags)
{
    Lowerer *l = tj_lowerer_of(b);
    if (!name || !*name)
        return TJ_MISUSE(b, "a symbol needs a name");
    if (flags & ~known_flags)
        return TJ_MISUSE(b, "@%s has a flag that is unknown, or for another kind of symbol", name);
    SymbolId id = tj_symbol_named(l, tj_text_of(name), l->ir.source);
    SymbolInfo *info = tj_symbol_info(l, id);
    if (tj_failed(&b->diag))
        return 0;
    if (info->is_declared)
        return TJ_INVALID(b, "@%s is already declared", name);
    info->is_declared = info->is_hosts = true;
    l->module->symbols.at[id].flags |= (flags & TJIT_SYMBOL_PRIVATE ? SYMBOL_PRIVATE : 0) |
                                       (flags & TJIT_SYMBOL_NO_INLINE ? SYMBOL_NO_INLINE : 0) |
                                       (flags & TJIT_SYMBOL_READ_ONLY ? SYMBOL_READ_ONLY : 0);
    return id;
}

static TypeRef function_type(tjit_builder *b, tjit_type result, const tjit_type *params,
                             size_t count, bool is_variadic)
{
    Lowerer *l = tj_lowerer_of(b);
    uint32_t base = l->types->stack.count;
    for (size_t i = 0; i < count + (result != TJIT_TYPE_NONE); i++)
        if (!tj_push_member(l, tj_builder_type(b, i < count ? params[i] : result)))
            return NULL;
    SourceType key = {
        .kind = TYPE_FUNCTION, .num_inputs = (uint32_t)count, .is_variadic = is_variadic};
    return tj_type_of_members(l, key, base);
}

tjit_symbol tjit_build_declare(tjit_builder *builder, const char *name, uint32_t flags,
                               tjit_type result, const tjit_type *params, size_t count)
{
    if (!tj_in_module(builder) || !tj_builder_has_array(builder, params, count))
        return NULL;
    SymbolId id = add_symbol(builder, name, flags,
                             TJIT_SYMBOL_PRIVATE | TJIT_SYMBOL_VARIADIC | TJIT_SYMBOL_NO_INLINE |
                                 TJIT_SYMBOL_C_STRUCTS);
    TypeRef type =
        id ? function_type(builder, result, params, count, flags & TJIT_SYMBOL_VARIADIC) : NULL;
    Passing *passing = type ? TJ_NEW(&builder->scratch, Passing, type->num_members) : NULL;
    if (!passing)
        return NULL;
    for (uint32_t i = 0; i < type->num_members; i++)
        passing[i] = tj_builder_passing(type->members[i].type);
    if (flags & TJIT_SYMBOL_C_STRUCTS &&
        !tj_pass_structs_as_c(tj_lowerer_of(builder), type, passing))
        return NULL;
    SymbolInfo *info = tj_symbol_info(tj_lowerer_of(builder), id);
    if (info->is_called_early || (info->type && !tj_same_signature(info->type, type))) {
        TJ_INVALID(builder, "@%s must be declared before an operation calls it", name);
        return NULL;
    }
    info->type = type;
    info->passing = passing;
    if (tj_is_recording(builder))
        tj_record_declaration(builder, id, flags);
    return tj_handle(builder->module_serial, id);
}

tjit_symbol tjit_build_global(tjit_builder *builder, const char *name, uint32_t flags,
                              const void *bytes, size_t size_bytes, size_t align_bytes)
{
    if (!tj_in_module(builder))
        return NULL;
    if (align_bytes > MAX_GLOBAL_ALIGN_BYTES || __builtin_popcountl(align_bytes) != 1) {
        TJ_MISUSE(builder, "a global's alignment must be a power of two up to %d, not %zu",
                  MAX_GLOBAL_ALIGN_BYTES, align_bytes);
        return NULL;
    }
    Arena *arena = &builder->module_arena;
    SymbolId id = add_symbol(builder, name, flags, TJIT_SYMBOL_PRIVATE | TJIT_SYMBOL_READ_ONLY);
    Data data = {.bytes = id && bytes ? tj_arena_copy(arena, bytes, size_bytes) : NULL,
                 .size_bytes = size_bytes,
                 .align_bytes = (uint32_t)align_bytes};
    Data *kept = tj_arena_copy(arena, &data, sizeof data);
    if (tj_failed(&builder->diag))
        return NULL;
    Symbol *symbol = &builder->lowering.module.symbols.at[id];
    symbol->kind = SYMBOL_DATA;
    symbol->data = kept;
    if (tj_is_recording(builder))
        tj_record_global(builder, id, kept);
    return tj_handle(builder->module_serial, id);
}

tjit_symbol tjit_build_external(tjit_builder *builder, const char *name)
{
    SymbolId id = tj_in_module(builder) ? add_symbol(builder, name, 0, 0) : 0;
    if (id && tj_is_recording(builder))
        tj_record_global(builder, id, NULL);
    return id ? tj_handle(builder->module_serial, id) : NULL;
}

bool tj_builder_check_blocks(tjit_builder *b)
{
    for (uint32_t i = 0; b->num_early && i < b->values.count; i++) {
        if (b->values.at[i].early_use) {
            b->op_number = b->values.at[i].early_use;
            return TJ_INVALID(b, "a value from tjit_build_forward() is never resolved");
        }
    }
    for (const BuiltBlock *block = b->blocks.at; block < b->blocks.at + b->blocks.count; block++) {
        if (block->first_use && !block->is_entered) {
            b->op_number = block->first_use;
            return TJ_INVALID(b, "an edge leads to a block that is never entered");
        }
    }
    return true;
}

void tj_builder_begin_values(tjit_builder *b)
{
    Lowerer *l = tj_lowerer_of(b);
    l->result->num_ops += b->op_number;
    b->function_serial = tj_builder_serial(b);
    b->values.count = b->blocks.count = b->op_number = b->num_results = 0;
    l->labels.count = 1;
    l->uses.count = 0;
    l->needs_dominance = true;
}

bool tj_builder_end_function(tjit_builder *b)
{
    Lowerer *l = tj_lowerer_of(b);
    if (b->num_open)
        return TJ_MISUSE(b, "this call cannot be made from a region's callback");
    if (!l->function_type)
        return true;
    if (b->nesting)
        return TJ_INVALID(b, "a loop or a choice is still open; call tjit_build_end()");
    if (l->ir.block)
        return TJ_INVALID(b, "the last block needs a terminator, such as tjit_build_return()");
    if (!tj_builder_check_blocks(b) || !tj_end_function(l))
        return false;
    l->region = NULL;
    if (b->transcript)
        b->transcript->pen = b->transcript->outermost;
    tj_builder_begin_values(b);
    tj_arena_reset(&l->local);
    return true;
}

tjit_block tjit_build_function(tjit_builder *builder, tjit_symbol function)
{
    if (!tj_in_module(builder) || !tj_builder_end_function(builder))
        return NULL;
    Lowerer *l = tj_lowerer_of(builder);
    SymbolId id = tj_builder_symbol(builder, function);
    const Symbol *symbol = &l->module->symbols.at[id];
    SymbolInfo info = *tj_symbol_info(l, id);
    if (!info.type || symbol->kind != SYMBOL_EXTERNAL) {
        TJ_INVALID(builder, "@%s is already defined", id ? symbol->name : "");
        return NULL;
    }
    tj_builder_begin_values(builder);
    /* Without labels, a lowering may assume that it runs once. */
    builder->region = (RegionCall){.terminator = "func.return",
                                   .may_have_blocks = true,
                                   .has_labels = true,
                                   .first_nested = UINT32_MAX};
    l->region = &builder->region;
    l->module->symbols.at[id].source = tj_builder_source(builder, (Text){0});
    l->ir.source = builder->location - 1;
    TypedValue *args = tj_begin_function(l, id, info.type, info.passing, CONVENTION_C);
    tjit_block entry =
        args ? tj_builder_name_block(builder, (TypedValues){args, info.type->num_inputs}) : NULL;
    if (tj_is_recording(builder))
        tj_record_function(builder, id, entry);
    return entry;
}
