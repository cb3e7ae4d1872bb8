/* Globals and aliases, and the ops of a module that only a linker would read. */
#include "dialects/llvm/llvm.h"

/* From the optional dictionary to the end. A string gives the type, so that may be left out. */
static bool parse_type_and_region(Parser *p, Operation *op)
{
    if (!tj_parse_attr_dict(p, op))
        return false;
    if (!tj_eat(p, ':'))
        return true;
    op->type = tj_parse_type(p);
    return op->type && (*p->at != '{' || tj_parse_last_region(p, op));
}

static bool parse_global(Parser *p, Operation *op)
{
    if (!tj_llvm_parse_linkage(p, op) || !tj_llvm_parse_flag(p, op, "constant", "constant") ||
        !tj_parse_symbol_attr(p, op, "sym_name") || !tj_expect(p, '('))
        return false;
    if (*p->at != ')' && !tj_add_attr(p->l, op, "value", tj_parse_attr(p)))
        return false;
    return tj_expect(p, ')') && tj_llvm_parse_comdat(p, op) && parse_type_and_region(p, op);
}

static TypeRef global_type(Lowerer *l, const Operation *op, Attr value)
{
    Text string;
    if (op->type)
        return op->type;
    if (!op->is_generic && value && tj_attr_kind(value) == ATTR_STRING)
        return tj_attr_string(l, value, &string) ? tj_type_array(l, l->i8, string.length) : NULL;
    Attr attr = tj_require_attr(l, op, "global_type");
    return attr ? tj_attr_as_type(l, attr) : NULL;
}

static SymbolId declare(Lowerer *l, const Operation *op, TypeRef type, int linkage, bool is_defined)
{
    Attr name = tj_require_attr(l, op, "sym_name");
    if (op->is_generic && !tj_require_attr(l, op, "linkage"))
        return 0;
    SymbolId symbol = name && type && linkage >= 0 ? tj_declare_symbol(l, name, type) : 0;
    if (symbol)
        l->module->symbols.at[symbol].flags |= tj_llvm_linkage_flags(l, op, linkage, is_defined);
    return tj_failed(l->diag) ? 0 : symbol;
}

/* LLVM keeps its own lists in such globals. Of those, only the ones that keep symbols alive are not
 * ops of their own in MLIR. */
static bool check_appending(Lowerer *l, LlvmState *state, Symbol *symbol)
{
    Text name = {symbol->name, symbol->name_length};
    if (tj_word_index(name, "llvm.global_ctors llvm.global_dtors") >= 0)
        return tj_refuse(l, "cannot list such functions; use the op 'llvm.mlir.%s'",
                         name.at + strlen("llvm."));
    if (strncmp(name.at, "llvm.", strlen("llvm.")) == 0) {
        symbol->flags |= SYMBOL_PRIVATE;
        return true;
    }
    if (tj_map_find(&state->appended, 0, name))
        return tj_refuse(l, "cannot be appended to another module's global");
    return tj_map_add(&state->appended, l->scratch, 0, name, 1);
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

static bool read_global_attrs(Lowerer *l, const Operation *op, SymbolId id, int linkage)
{
    Symbol *symbol = &l->module->symbols.at[id];
    Attr section = tj_find_attr(op, "section");
    if (tj_attr_length(l, tj_find_attr(op, "target_specific_attrs")))
        return tj_refuse(l, "cannot follow the attribute 'target_specific_attrs'");
    if (symbol->flags & SYMBOL_THREAD_LOCAL)
        return true;
    if (tj_find_attr(op, "constant") && !tj_find_attr(op, "externally_initialized"))
        symbol->flags |= SYMBOL_READ_ONLY;
    return (linkage != LINKAGE_APPENDING || check_appending(l, l->llvm, symbol)) &&
           (!section || tj_llvm_put_in_section(l, id, section));
}

static bool lower_global(Lowerer *l, Operation *op)
{
    LlvmState *state = tj_llvm_state(l);
    Attr value = tj_find_attr(op, "value");
    TypeRef type = global_type(l, op, value);
    int linkage = tj_llvm_linkage(l, op);
    bool is_defined = defines_global(op, linkage);
    SymbolId symbol = state ? declare(l, op, type, linkage, is_defined) : 0;
    if (!symbol)
        return false;
    if (tj_find_attr(op, "thread_local_")) {
        l->module->symbols.at[symbol].flags |= SYMBOL_THREAD_LOCAL;
        state->has_thread_locals = true;
    }
    bool has_region = !tj_region_is_empty(op, 0);
    if (type->kind == TYPE_NONE)
        return tj_op_error(l, "cannot hold %s", tj_type_text(l, type));
    if (!tj_verify_llvm_type(l, type))
        return false;
    /* The largest kinds are checked as they are decoded. */
    AttrKind kind = value ? tj_attr_kind(value) : ATTR_UNIT;
    if (kind != ATTR_DENSE && kind != ATTR_RESOURCE && kind != ATTR_STRING &&
        !tj_verify_attr(l, value))
        return false;
    if (value && has_region)
        return tj_op_error(l, "has both a value and an initializer region");
    if (!is_defined)
        return true;
    uint32_t align_bytes = tj_llvm_alignment(l, op, type);
    if (!align_bytes || !tj_llvm_check_sized(l, type) ||
        !tj_llvm_define_data(l, symbol, type->size_bytes, align_bytes) ||
        !read_global_attrs(l, op, symbol, linkage))
        return false;
    return (!value && !has_region) || tj_llvm_initialize(l, op, symbol, type, value);
}

bool tj_llvm_define_data(Lowerer *l, SymbolId symbol, uint64_t size_bytes, uint32_t align_bytes)
{
    Data *data = TJ_NEW(l->module->arena, Data, 1);
    if (!data || !symbol)
        return false;
    *data = (Data){.size_bytes = size_bytes, .align_bytes = align_bytes};
    l->module->symbols.at[symbol].kind = SYMBOL_DATA;
    l->module->symbols.at[symbol].data = data;
    return true;
}

static bool parse_alias(Parser *p, Operation *op)
{
    return tj_llvm_parse_linkage(p, op) && tj_parse_symbol_attr(p, op, "sym_name") &&
           parse_type_and_region(p, op);
}

static bool lower_alias(Lowerer *l, Operation *op)
{
    SymbolId symbol = declare(l, op, l->ptr, tj_llvm_linkage(l, op), true);
    SymbolId aliasee;
    int32_t offset;
    if (!symbol || !tj_llvm_evaluate_alias(l, op, &aliasee, &offset))
        return false;
    Symbol *symbols = l->module->symbols.at;
    for (SymbolId link = aliasee;; link = symbols[link].alias.symbol) {
        if (link == symbol)
            return tj_op_error(l, "leads back to itself");
        if (symbols[link].kind != SYMBOL_ALIAS)
            break;
    }
    symbols[symbol].kind = SYMBOL_ALIAS;
    symbols[symbol].alias.symbol = aliasee;
    symbols[symbol].alias.offset = offset;
    return true;
}

static const char *const symbol_attrs[] = {"global_name", "function_name"};

static bool parse_address(Parser *p, Operation *op)
{
    return tj_parse_symbol_attr(p, op, symbol_attrs[op->def->code]) && tj_parse_result_only(p, op);
}

static bool lower_address(Lowerer *l, Operation *op)
{
    Attr name = tj_require_attr(l, op, symbol_attrs[op->def->code]);
    SymbolId symbol = name ? tj_use_symbol(l, name, NULL) : 0;
    uint32_t space = tj_result_type(l, op)->memory_space;
    tj_symbol_info(l, symbol)->uses |= space ? 0 : USED_IN_FIRST_SPACE;
    return symbol &&
           (!space || tj_refer(l, (Reference){TO_ADDRESS_SPACE, symbol, space, name, 0})) &&
           tj_llvm_pointer_result(l, op, tj_ir_symbol(&l->ir, symbol, 0));
}

bool tj_llvm_begin_helper(Lowerer *l)
{
    LlvmState *state = tj_llvm_state(l);
    if (!state)
        return false;
    if (!state->helper_signature)
        state->helper_signature = tj_module_add_signature(
            l->module, &(Signature){.params = &(AbiValue){0}, .results = &(AbiValue){0}});
    tj_ir_begin(&l->ir, state->helper_signature);
    return !tj_failed(l->diag);
}

SymbolId tj_llvm_finish_helper(Lowerer *l, const char *name)
{
    tj_ir_return(&l->ir, NULL, 0);
    Function *function = tj_ir_finish(&l->ir, l->module->arena);
    SymbolId id = function ? tj_llvm_private_symbol(l, name) : 0;
    if (id) {
        l->module->symbols.at[id].kind = SYMBOL_FUNCTION;
        l->module->symbols.at[id].function = function;
    }
    return id;
}

SymbolId tj_llvm_private_symbol(Lowerer *l, const char *name)
{
    SymbolId id = tj_module_add_symbol(l->module, name, strlen(name), l->ir.source);
    if (id)
        l->module->symbols.at[id].flags = SYMBOL_PRIVATE;
    return id;
}

static bool parse_comdat(Parser *p, Operation *op)
{
    return tj_parse_symbol_attr(p, op, "sym_name") && tj_parse_region(p, op) &&
           tj_parse_attr_dict(p, op);
}

static bool lower_comdat(Lowerer *l, Operation *op)
{
    Verifier *verifier = tj_verifier(l);
    if (op->regions.count != 1)
        return tj_op_error(l, "needs one region");
    if (!verifier || tj_region_is_empty(op, 0))
        return tj_op_error(l, "needs a selector");
    verifier->open_comdat = tj_declare_table(l, tj_require_attr(l, op, "sym_name"));
    bool is_read = verifier->open_comdat && tj_read_module_region(l, op);
    verifier->open_comdat = 0;
    return is_read;
}

/* Every other kind lets any one definition stand for all. */
static bool lower_selector(Lowerer *l, Operation *op)
{
    enum { LARGEST = 2 };
    int kind = tj_attr_enum(l, tj_require_attr(l, op, "comdat"),
                            "any exactmatch largest nodeduplicate samesize");
    return kind == LARGEST
               ? tj_refuse(l, "cannot choose the largest of several definitions; use 'any'")
               : kind >= 0;
}

static bool parse_selector(Parser *p, Operation *op)
{
    return tj_parse_symbol_attr(p, op, "sym_name") && tj_llvm_parse_keyword(p, op, "comdat") &&
           tj_parse_attr_dict(p, op);
}

static bool parse_ignored_list(Parser *p, Operation *op)
{
    return tj_parse_untyped_attr(p) && tj_parse_attr_dict(p, op);
}

static bool refuse_resolver(Lowerer *l, Operation *op)
{
    (void)op;
    return tj_unsupported(l, "is not supported; call through a function pointer instead");
}

static bool parse_resolver(Parser *p, Operation *op)
{
    return refuse_resolver(p->l, op);
}

enum { DEFINES = TRAIT_IN_MODULE | TRAIT_REGIONS };

const OpDef tj_llvm_global_ops[] = {
    {"llvm.mlir.global", parse_global, lower_global, 0, DEFINES | TRAIT_LLVM, 0},
    {"llvm.mlir.alias", parse_alias, lower_alias, 0, DEFINES | TRAIT_LLVM, 0},
    {"llvm.mlir.addressof", parse_address, lower_address, 0, TRAIT_LLVM, 0},
    {"llvm.dso_local_equivalent", parse_address, lower_address, 0, TRAIT_LLVM, 1},
    {"llvm.comdat", parse_comdat, lower_comdat, 0, DEFINES | TRAIT_LLVM, 0},
    {"llvm.comdat_selector", parse_selector, lower_selector, 0, TRAIT_IN_MODULE | TRAIT_LLVM, 0},
    {"llvm.module_flags", parse_ignored_list, tj_llvm_lower_nothing, 0,
     TRAIT_IN_MODULE | TRAIT_LLVM, 0},
    {"llvm.linker_options", parse_ignored_list, tj_llvm_lower_nothing, 0,
     TRAIT_IN_MODULE | TRAIT_LLVM, 0},
    {"llvm.mlir.ifunc", parse_resolver, refuse_resolver, 0, TRAIT_IN_MODULE | TRAIT_LLVM, 0},
    {0},
};
