/* The rules of functions, globals and comdats that their lowerings do not need. */
#include "dialects/llvm/llvm.h"

static bool refuse_linkage(Lowerer *l)
{
    return tj_op_error(l, "cannot have this linkage");
}

static bool verify_llvm_function(Lowerer *l, const Operation *op)
{
    int linkage = tj_llvm_linkage(l, op);
    bool is_external = linkage == LINKAGE_EXTERNAL || linkage == LINKAGE_EXTERN_WEAK;
    bool has_body = !tj_region_is_empty(op, 0);
    if (linkage == LINKAGE_COMMON || (!has_body && !is_external))
        return refuse_linkage(l);
    if (tj_num_results(op->type) > 1)
        return tj_op_error(l, "has at most one result; return a struct");
    bool is_kept_apart = tj_find_attr(op, "no_inline");
    if (has_body && tj_find_attr(op, is_kept_apart ? "always_inline" : "optimize_none"))
        return tj_op_error(l, is_kept_apart ? "cannot be both 'no_inline' and 'always_inline'"
                                            : "needs 'no_inline' beside 'optimize_none'");
    return (!op->is_generic || tj_verify_parameter_lists(l, op)) &&
           tj_refer_to_comdat(l, tj_find_attr(op, "comdat"));
}

static bool is_all_zero(const Data *data)
{
    for (uint64_t i = 0; data->bytes && i < data->size_bytes; i++)
        if (data->bytes[i])
            return false;
    return true;
}

static bool verify_global(Lowerer *l, const Operation *op)
{
    int linkage = tj_llvm_linkage(l, op);
    SymbolId id = tj_use_symbol(l, tj_find_attr(op, "sym_name"), NULL);
    Attr space = tj_find_attr(op, "addr_space");
    int64_t number = 0;
    if (!id || (space && !tj_attr_int(l, space, &number)))
        return false;
    if (number < 0)
        return tj_op_error(l, "cannot have a negative 'addr_space'");
    SymbolInfo *info = tj_symbol_info(l, id);
    info->address_space = (uint32_t)number;
    if (linkage == LINKAGE_COMMON && tj_find_attr(op, "value") &&
        !is_all_zero(l->module->symbols.at[id].data))
        return tj_op_error(l, "must start as zero to be 'common'");
    if (linkage == LINKAGE_APPENDING && info->type->kind != TYPE_ARRAY)
        return tj_op_error(l, "must be an array to be 'appending'");
    return tj_refer_to_comdat(l, tj_find_attr(op, "comdat"));
}

static bool verify_alias(Lowerer *l, const Operation *op)
{
    int linkage = tj_llvm_linkage(l, op);
    TypeRef type = op->is_generic ? tj_attr_as_type(l, tj_find_attr(op, "alias_type")) : op->type;
    if (!type || type->kind == TYPE_NONE)
        return tj_op_error(l, "needs the type of what it names");
    if (linkage == LINKAGE_EXTERN_WEAK || linkage >= LINKAGE_APPENDING)
        return refuse_linkage(l);
    return tj_verify_llvm_type(l, type);
}

static bool verify_structors(Lowerer *l, const Operation *op)
{
    for (AttrWalk walk = tj_attr_walk(l, tj_find_attr(op, "data")); tj_attr_next(l, &walk);)
        if (tj_attr_kind(walk.value) != ATTR_SYMBOL &&
            !tj_is_word(tj_attr_text(walk.value), "#llvm.zero"))
            return tj_op_error(l, "needs a symbol or '#llvm.zero' as each function's data");
    Attr functions = tj_find_attr(op, op->def->code ? "dtors" : "ctors");
    for (AttrWalk walk = tj_attr_walk(l, functions); tj_attr_next(l, &walk);)
        if (!tj_refer(l, (Reference){TO_DEFINITION, tj_use_symbol(l, walk.value, NULL), 0,
                                     walk.value, 0}))
            return false;
    return true;
}

bool tj_verify_selector(Lowerer *l, const Operation *op)
{
    if (strcmp(op->def->name, "llvm.comdat_selector") != 0)
        return tj_op_error(l, "cannot be in a comdat, which holds only selectors");
    return tj_declare_selector(l, tj_require_attr(l, op, "sym_name"));
}

const OpRule tj_llvm_symbol_rules[] = {
    {"llvm.func", verify_llvm_function},
    {"llvm.mlir.global_", verify_structors},
    {"llvm.mlir.global", verify_global},
    {"llvm.mlir.alias", verify_alias},
    {0},
};
