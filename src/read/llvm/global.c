/* Globals and aliases, and the ops of a module that only a linker would read. */
#include "read/foreign/extent.h"
#include "read/llvm/llvm.h"
#include "read/verify/verify.h"

/* From the optional dictionary to the end. A string gives the type, so that may be left out. */
static bool parse_type_and_region(Reader *r, Operation *op)
{
    if (!tj_parse_attr_dict(r, op))
        return false;
    if (!tj_eat(r, ':'))
        return true;
    op->type = tj_parse_type(r);
    return op->type && (*r->at != '{' || tj_parse_last_region(r, op));
}

static bool parse_global(Reader *r, Operation *op)
{
    if (!tj_llvm_parse_linkage(r, op) || !tj_llvm_parse_flag(r, op, "constant", "constant") ||
        !tj_parse_symbol_attr(r, op, "sym_name") || !tj_expect(r, '('))
        return false;
    if (*r->at != ')' && !tj_add_attr(r, op, "value", tj_parse_attr(r)))
        return false;
    return tj_expect(r, ')') && tj_llvm_parse_comdat(r, op) && parse_type_and_region(r, op);
}

static TypeRef global_type(Reader *r, const Operation *op, Attr value)
{
    Text string;
    if (op->type)
        return op->type;
    if (!op->is_generic && value && *value == '"')
        return tj_attr_string(r, value, &string) ? tj_type_array(r, r->i8, string.length) : NULL;
    Attr attr = tj_require_attr(r, op, "global_type");
    return attr ? tj_attr_as_type(r, attr) : NULL;
}

static SymbolId declare(Reader *r, const Operation *op, TypeRef type, int linkage, bool is_defined)
{
    Attr name = tj_require_attr(r, op, "sym_name");
    if (op->is_generic && !tj_require_attr(r, op, "linkage"))
        return 0;
    SymbolId symbol = name && type && linkage >= 0 ? tj_declare_symbol(r, name, type) : 0;
    if (symbol)
        r->module->symbols.at[symbol].flags |= tj_llvm_linkage_flags(r, op, linkage, is_defined);
    return tj_failed(r->diag) ? 0 : symbol;
}

/* LLVM keeps its own lists in such globals. Of those, only the ones that keep symbols alive are not
 * ops of their own in MLIR. */
static bool check_appending(Reader *r, LlvmState *state, Symbol *symbol)
{
    Text name = {symbol->name, symbol->name_length};
    if (tj_word_index(name, "llvm.global_ctors llvm.global_dtors") >= 0)
        return tj_refuse(r, "cannot list such functions; use the op 'llvm.mlir.%s'",
                         name.at + strlen("llvm."));
    if (strncmp(name.at, "llvm.", strlen("llvm.")) == 0) {
        symbol->flags |= SYMBOL_PRIVATE;
        return true;
    }
    if (tj_map_find(&state->appended, 0, name))
        return tj_refuse(r, "cannot be appended to another module's global");
    return tj_map_add(&state->appended, r->scratch, 0, name, 1);
}

/* With no value, a global is a declaration or else undefined. What is only borrowed must not
 * change, or it would differ from the real one. */
static bool defines_global(const Operation *op, int linkage)
{
    bool has_value = tj_find_attr(op, "value") || !tj_region_is_empty(op, 0);
    if (linkage == LINKAGE_AVAILABLE_EXTERNALLY)
        return has_value && tj_find_attr(op, "constant");
    return has_value || (linkage != LINKAGE_EXTERNAL && linkage != LINKAGE_EXTERN_WEAK);
}

static bool read_global_attrs(Reader *r, const Operation *op, SymbolId id, int linkage)
{
    Symbol *symbol = &r->module->symbols.at[id];
    Attr section = tj_find_attr(op, "section");
    if (tj_attr_length(r, tj_find_attr(op, "target_specific_attrs")))
        return tj_refuse(r, "cannot follow the attribute 'target_specific_attrs'");
    if (symbol->flags & SYMBOL_THREAD_LOCAL)
        return true;
    if (tj_find_attr(op, "constant") && !tj_find_attr(op, "externally_initialized"))
        symbol->flags |= SYMBOL_READ_ONLY;
    return (linkage != LINKAGE_APPENDING || check_appending(r, r->llvm, symbol)) &&
           (!section || tj_llvm_put_in_section(r, id, section));
}

static bool lower_global(Reader *r, Operation *op)
{
    LlvmState *state = tj_llvm_state(r);
    Attr value = tj_find_attr(op, "value");
    TypeRef type = global_type(r, op, value);
    int linkage = tj_llvm_linkage(r, op);
    bool is_defined = defines_global(op, linkage);
    SymbolId symbol = state ? declare(r, op, type, linkage, is_defined) : 0;
    if (!symbol)
        return false;
    if (tj_find_attr(op, "thread_local_")) {
        r->module->symbols.at[symbol].flags |= SYMBOL_THREAD_LOCAL;
        state->has_thread_locals = true;
    }
    bool has_region = !tj_region_is_empty(op, 0);
    if (type->kind == TYPE_NONE)
        return tj_op_error(r, "cannot hold %s", tj_type_text(r, type));
    if (!tj_verify_llvm_type(r, type))
        return false;
    if (value && *value != 'd' && *value != '"' && !tj_verify_attr(r, value))
        return false;
    if (value && has_region)
        return tj_op_error(r, "has both a value and an initializer region");
    if (!is_defined)
        return true;
    uint32_t align_bytes = tj_llvm_alignment(r, op, type);
    if (!align_bytes || !tj_llvm_check_sized(r, type) ||
        !tj_llvm_define_data(r, symbol, type->size_bytes, align_bytes) ||
        !read_global_attrs(r, op, symbol, linkage))
        return false;
    return (!value && !has_region) || tj_llvm_initialize(r, op, symbol, type, value);
}

bool tj_llvm_define_data(Reader *r, SymbolId symbol, uint64_t size_bytes, uint32_t align_bytes)
{
    Data *data = TJ_NEW(r->module->arena, Data, 1);
    if (!data || !symbol)
        return false;
    *data = (Data){.size_bytes = size_bytes, .align_bytes = align_bytes};
    r->module->symbols.at[symbol].kind = SYMBOL_DATA;
    r->module->symbols.at[symbol].data = data;
    return true;
}

static bool parse_alias(Reader *r, Operation *op)
{
    return tj_llvm_parse_linkage(r, op) && tj_parse_symbol_attr(r, op, "sym_name") &&
           parse_type_and_region(r, op);
}

static bool lower_alias(Reader *r, Operation *op)
{
    SymbolId symbol = declare(r, op, r->ptr, tj_llvm_linkage(r, op), true);
    SymbolId aliasee;
    int32_t offset;
    if (!symbol || !tj_llvm_evaluate_alias(r, op, &aliasee, &offset))
        return false;
    Symbol *symbols = r->module->symbols.at;
    for (SymbolId link = aliasee;; link = symbols[link].alias.symbol) {
        if (link == symbol)
            return tj_op_error(r, "leads back to itself");
        if (symbols[link].kind != SYMBOL_ALIAS)
            break;
    }
    symbols[symbol].kind = SYMBOL_ALIAS;
    symbols[symbol].alias.symbol = aliasee;
    symbols[symbol].alias.offset = offset;
    return true;
}

static const char *const symbol_attrs[] = {"global_name", "function_name"};

static bool parse_address(Reader *r, Operation *op)
{
    return tj_parse_symbol_attr(r, op, symbol_attrs[op->def->code]) && tj_parse_result_only(r, op);
}

static bool lower_address(Reader *r, Operation *op)
{
    Attr name = tj_require_attr(r, op, symbol_attrs[op->def->code]);
    SymbolId symbol = name ? tj_use_symbol(r, name, NULL) : 0;
    uint32_t space = tj_result_type(r, op)->memory_space;
    tj_symbol_info(r, symbol)->uses |= space ? 0 : USED_IN_FIRST_SPACE;
    return symbol && (!space || tj_refer(r, (Reference){TO_ADDRESS_SPACE, symbol, space, name})) &&
           tj_llvm_pointer_result(r, op, tj_build_symbol(&r->builder, symbol, 0));
}

bool tj_llvm_begin_helper(Reader *r)
{
    LlvmState *state = tj_llvm_state(r);
    if (!state)
        return false;
    if (!state->helper_signature)
        state->helper_signature = tj_module_add_signature(
            r->module, &(Signature){.params = &(AbiValue){0}, .results = &(AbiValue){0}});
    tj_build_begin(&r->builder, state->helper_signature);
    return !tj_failed(r->diag);
}

SymbolId tj_llvm_finish_helper(Reader *r, const char *name)
{
    tj_build_return(&r->builder, NULL, 0);
    Function *function = tj_build_finish(&r->builder, r->module->arena);
    SymbolId id = function ? tj_llvm_private_symbol(r, name) : 0;
    if (id) {
        r->module->symbols.at[id].kind = SYMBOL_FUNCTION;
        r->module->symbols.at[id].function = function;
    }
    return id;
}

SymbolId tj_llvm_private_symbol(Reader *r, const char *name)
{
    SymbolId id = tj_module_add_symbol(r->module, name, strlen(name), r->builder.source);
    if (id)
        r->module->symbols.at[id].flags = SYMBOL_PRIVATE;
    return id;
}

static bool parse_comdat(Reader *r, Operation *op)
{
    return tj_parse_symbol_attr(r, op, "sym_name") && tj_parse_region(r, op) &&
           tj_parse_attr_dict(r, op);
}

/* Every other kind of selector lets any one definition stand for all. */
static bool lower_comdat(Reader *r, Operation *op)
{
    const char *at = op->regions.count ? op->regions.at->text : NULL;
    for (const char *end = at ? tj_after_brackets(at) : NULL; at && at < end;
         at = tj_skip_space(tj_token_end(at)))
        if (tj_is_word(at, "largest"))
            return tj_refuse(r, "cannot choose the largest of several definitions; use 'any'");
    return tj_require_attr(r, op, "sym_name") &&
           (op->regions.count == 1 || tj_op_error(r, "needs one region"));
}

static bool parse_selector(Reader *r, Operation *op)
{
    return tj_parse_symbol_attr(r, op, "sym_name") && tj_llvm_parse_keyword(r, op, "comdat") &&
           tj_parse_attr_dict(r, op);
}

static bool parse_ignored_list(Reader *r, Operation *op)
{
    return tj_parse_untyped_attr(r) && tj_parse_attr_dict(r, op);
}

static bool refuse_resolver(Reader *r, Operation *op)
{
    (void)op;
    return tj_unsupported(r, "is not supported; call through a function pointer instead");
}

enum { DEFINES = OP_IN_MODULE | OP_HAS_REGIONS };

const OpDef tj_llvm_global_ops[] = {
    {"llvm.mlir.global", parse_global, lower_global, 0, DEFINES, 0},
    {"llvm.mlir.alias", parse_alias, lower_alias, 0, DEFINES, 0},
    {"llvm.mlir.addressof", parse_address, lower_address, 0, 0, 0},
    {"llvm.dso_local_equivalent", parse_address, lower_address, 0, 0, 1},
    {"llvm.comdat", parse_comdat, lower_comdat, 0, DEFINES, 0},
    {"llvm.comdat_selector", parse_selector, tj_llvm_lower_nothing, 0, OP_IN_MODULE, 0},
    {"llvm.module_flags", parse_ignored_list, tj_llvm_lower_nothing, 0, OP_IN_MODULE, 0},
    {"llvm.linker_options", parse_ignored_list, tj_llvm_lower_nothing, 0, OP_IN_MODULE, 0},
    {"llvm.mlir.ifunc", refuse_resolver, refuse_resolver, 0, OP_IN_MODULE, 0},
    {0},
};
