/* The start and the end of a module's lowering. */
#include "lower/binding.h"
#include "lower/caller.h"
#include "lower/coerce.h"
#include "lower/parallel/parallel.h"
#include "lower/tensor/state.h"

void tj_have_no_text(Lowerer *l)
{
    static const char nowhere;
    l->text = l->end = &nowhere;
    l->checked_start = 1;
    l->checked_bytes = UINTPTR_MAX - 1;
}

bool tj_lowerer_init(Lowerer *l, Hindsight *hindsight)
{
    if (!tj_ir_init(&l->ir, l->module, l->scratch))
        return false;
    l->ir.source = TJ_NO_SOURCE;
    return tj_types_init(l) && tj_symbols_init(l, hindsight) && tj_calls_init(l) &&
           TJ_PUSH(l->scratch, l->labels, (Label){0});
}

/* The type by which a host knows the function. */
static TypeRef exported_type(Lowerer *l, SymbolId id, const SymbolInfo *info)
{
    if (info->type->passes_tensors)
        return tj_host_function_type(l, info->type, info->has_body);
    if (TJ_LIKELY(!info->passing) ||
        !tj_passing_has(info->passing, info->type, PASS_COERCED | PASS_VARIADIC))
        return info->type;
    if (info->uses & USED_AS_VALUE)
        tj_fail(l->diag, TJIT_ERR_UNSUPPORTED, info->first_use,
                "@%s cannot be a value, since its type does not show its convention",
                l->module->symbols.at[id].name);
    l->ir.source = l->module->symbols.at[id].source;
    return tj_coerced_function(l, info->type, info->passing);
}

static bool finish_symbols(Lowerer *l)
{
    uint32_t count = tj_num_symbol_infos(l);
    TypeRef *types = TJ_NEW(l->module->arena, TypeRef, count);
    if (!types)
        return false;
    for (SymbolId id = 0; id < count; id++) {
        const SymbolInfo *info = tj_symbol_info(l, id);
        if (info->is_used && !info->is_declared)
            return tj_fail(l->diag, TJIT_ERR_INPUT, info->first_use,
                           "@%s is not declared in this module", l->module->symbols.at[id].name);
        if (info->is_declared && l->checked_bytes && !tj_verify_symbol(l, id))
            return false;
        types[id] =
            info->type && info->type->kind == TYPE_FUNCTION ? exported_type(l, id, info) : NULL;
    }
    l->result->symbol_types = types;
    l->result->num_symbol_types = count;
    return !tj_failed(l->diag);
}

bool tj_finish_module(Lowerer *l)
{
    tj_hindsight(l)->is_within_limits = true;
    return finish_symbols(l) && tj_verify_references(l) &&
           (!l->options->adds_callers || tj_define_callers(l)) && tj_link_modules(l) &&
           (!l->sharing || tj_share_loops(l)) && tj_llvm_finish_module(l) &&
           (!l->tensors || tj_finish_tensors(l)) &&
           (!l->options->binding || tj_finish_for_binding(l));
}
