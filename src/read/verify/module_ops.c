/* The rules of modules, functions, globals and comdats that their lowerings do not need. */
#include "read/llvm/llvm.h"
#include "read/verify/verify.h"

static bool verify_module(Reader *r, const Operation *op)
{
    for (const NamedAttr *attr = op->attrs.at; attr < op->attrs.at + op->attrs.count; attr++) {
        Text name = {attr->name, attr->length};
        if (!memchr(name.at, '.', name.length) &&
            tj_word_index(name, "sym_name sym_visibility") < 0)
            return tj_op_error(r, "needs a dialect before the attribute '%.*s'", (int)name.length,
                               name.at);
    }
    return true;
}

static bool verify_function(Reader *r, const Operation *op)
{
    if (op->is_generic)
        return tj_verify_parameter_lists(r, op);
    /* The attributes of custom syntax have names that are not in the text. */
    for (const NamedAttr *attr = op->attrs.at; attr < op->attrs.at + op->attrs.count; attr++) {
        Text name = {attr->name, attr->length};
        if (tj_needs_verifying(r, name.at) &&
            tj_word_index(name, "sym_name sym_visibility function_type") >= 0)
            return tj_op_error(r, "has '%.*s' from its syntax", (int)name.length, name.at);
    }
    return true;
}

static bool refuse_linkage(Reader *r)
{
    return tj_op_error(r, "cannot have this linkage");
}

static bool verify_llvm_function(Reader *r, const Operation *op)
{
    int linkage = tj_llvm_linkage(r, op);
    bool is_external = linkage == LINKAGE_EXTERNAL || linkage == LINKAGE_EXTERN_WEAK;
    bool has_body = !tj_region_is_empty(op, 0);
    if (linkage == LINKAGE_COMMON || (!has_body && !is_external))
        return refuse_linkage(r);
    if (tj_num_results(op->type) > 1)
        return tj_op_error(r, "has at most one result; return a struct");
    bool is_kept_apart = tj_find_attr(op, "no_inline");
    if (has_body && tj_find_attr(op, is_kept_apart ? "always_inline" : "optimize_none"))
        return tj_op_error(r, is_kept_apart ? "cannot be both 'no_inline' and 'always_inline'"
                                            : "needs 'no_inline' beside 'optimize_none'");
    return (!op->is_generic || tj_verify_parameter_lists(r, op)) &&
           tj_refer_to_comdat(r, tj_find_attr(op, "comdat"));
}

static bool is_all_zero(const Data *data)
{
    for (uint64_t i = 0; data->bytes && i < data->size_bytes; i++)
        if (data->bytes[i])
            return false;
    return true;
}

static bool verify_global(Reader *r, const Operation *op)
{
    int linkage = tj_llvm_linkage(r, op);
    SymbolId id = tj_use_symbol(r, tj_find_attr(op, "sym_name"), NULL);
    Attr space = tj_find_attr(op, "addr_space");
    int64_t number = 0;
    if (!id || (space && !tj_attr_int(r, space, &number)))
        return false;
    if (number < 0)
        return tj_op_error(r, "cannot have a negative 'addr_space'");
    SymbolInfo *info = tj_symbol_info(r, id);
    info->address_space = (uint32_t)number;
    if (linkage == LINKAGE_COMMON && tj_find_attr(op, "value") &&
        !is_all_zero(r->module->symbols.at[id].data))
        return tj_op_error(r, "must start as zero to be 'common'");
    if (linkage == LINKAGE_APPENDING && info->type->kind != TYPE_ARRAY)
        return tj_op_error(r, "must be an array to be 'appending'");
    return tj_refer_to_comdat(r, tj_find_attr(op, "comdat"));
}

static bool verify_alias(Reader *r, const Operation *op)
{
    int linkage = tj_llvm_linkage(r, op);
    TypeRef type = op->is_generic ? tj_attr_as_type(r, tj_find_attr(op, "alias_type")) : op->type;
    if (!type || type->kind == TYPE_NONE)
        return tj_op_error(r, "needs the type of what it names");
    if (linkage == LINKAGE_EXTERN_WEAK || linkage >= LINKAGE_APPENDING)
        return refuse_linkage(r);
    return tj_verify_llvm_type(r, type);
}

static bool verify_structors(Reader *r, const Operation *op)
{
    for (AttrWalk walk = tj_attr_walk(r, tj_find_attr(op, "data")); tj_attr_next(r, &walk);)
        if (*walk.value != '@' && !tj_is_word(walk.value, "#llvm.zero"))
            return tj_op_error(r, "needs a symbol or '#llvm.zero' as each function's data");
    Attr functions = tj_find_attr(op, op->def->code ? "dtors" : "ctors");
    for (AttrWalk walk = tj_attr_walk(r, functions); tj_attr_next(r, &walk);)
        if (!tj_refer(
                r, (Reference){TO_DEFINITION, tj_use_symbol(r, walk.value, NULL), 0, walk.value}))
            return false;
    return true;
}

/* Its region is read here, since only these checks need it. */
static bool verify_comdat(Reader *r, const Operation *op)
{
    Verifier *verifier = r->verifier;
    if (tj_region_is_empty(op, 0))
        return tj_op_error(r, "needs a selector");
    verifier->open_comdat = tj_declare_table(r, tj_find_attr(op, "sym_name"));
    bool is_read = verifier->open_comdat && tj_read_module_region(r, op->regions.at);
    verifier->open_comdat = 0;
    return is_read;
}

bool tj_verify_selector(Reader *r, const Operation *op)
{
    if (strcmp(op->def->name, "llvm.comdat_selector") != 0)
        return tj_op_error(r, "cannot be in a comdat, which holds only selectors");
    return tj_attr_enum(r, tj_require_attr(r, op, "comdat"),
                        "any exactmatch largest nodeduplicate samesize") >= 0 &&
           tj_declare_selector(r, tj_require_attr(r, op, "sym_name"));
}

const OpRule tj_module_rules[] = {
    {"builtin.module", verify_module},
    {"func.func", verify_function},
    {"llvm.func", verify_llvm_function},
    {"llvm.mlir.global_", verify_structors},
    {"llvm.mlir.global", verify_global},
    {"llvm.mlir.alias", verify_alias},
    {"llvm.comdat_selector", NULL},
    {"llvm.comdat", verify_comdat},
    {0},
};
