/* The attributes of functions, globals and aliases that say how they are linked and compiled. */
#include "dialects/llvm/llvm.h"

enum { MAX_FUNCTION_ALIGN_BYTES = 1 << 16 };

/* In the order of Linkage. */
static const char linkages[] = "external available_externally internal private extern_weak "
                               "linkonce linkonce_odr weak weak_odr appending common";
static const char visibilities[] = "default hidden protected";

static bool parse_one_of(Parser *p, Operation *op, const char *words, const char *name)
{
    Attr word = tj_attr_here(p);
    return *p->at == '@' || tj_eat_one_of(p, words) < 0 || tj_add_attr(p->l, op, name, word);
}

bool tj_llvm_parse_linkage(Parser *p, Operation *op)
{
    if (!parse_one_of(p, op, linkages, "linkage") ||
        !parse_one_of(p, op, visibilities, "visibility_"))
        return false;
    if (*p->at == '@')
        return true;
    /* MLIR has printed these two in either order. */
    bool is_unnamed = tj_eat_one_of(p, "unnamed_addr local_unnamed_addr") >= 0;
    if (!tj_llvm_parse_flag(p, op, "thread_local", "thread_local_"))
        return false;
    if (!is_unnamed)
        tj_eat_one_of(p, "unnamed_addr local_unnamed_addr");
    return true;
}

int tj_llvm_linkage(Lowerer *l, const Operation *op)
{
    Attr attr = tj_find_attr(op, "linkage");
    attr = attr ? attr : tj_find_attr(op, "llvm.linkage");
    return attr ? tj_attr_enum(l, attr, linkages) : LINKAGE_EXTERNAL;
}

static unsigned flags_of_definition(const Operation *op, int linkage)
{
    enum { ONE_OF_MANY = SYMBOL_WEAK | SYMBOL_EQUIVALENT };
    switch (linkage) {
    case LINKAGE_AVAILABLE_EXTERNALLY: return SYMBOL_PRIVATE | SYMBOL_BORROWED | ONE_OF_MANY;
    case LINKAGE_INTERNAL:
    case LINKAGE_PRIVATE: return SYMBOL_PRIVATE;
    case LINKAGE_LINKONCE_ODR:
    case LINKAGE_WEAK_ODR: return ONE_OF_MANY;
    case LINKAGE_LINKONCE:
    case LINKAGE_WEAK: return SYMBOL_WEAK;
    case LINKAGE_COMMON: return SYMBOL_WEAK | SYMBOL_COMMON;
    default: return tj_find_attr(op, "comdat") ? ONE_OF_MANY : 0;
    }
}

unsigned tj_llvm_linkage_flags(Lowerer *l, const Operation *op, int linkage, bool is_defined)
{
    Attr attr = tj_find_attr(op, "visibility_");
    int visibility = attr ? tj_attr_enum(l, attr, visibilities) : 0;
    unsigned flags = visibility == 1 ? SYMBOL_HIDDEN : visibility == 2 ? SYMBOL_PROTECTED : 0;
    if (is_defined)
        return flags | flags_of_definition(op, linkage);
    return flags | (linkage == LINKAGE_EXTERN_WEAK ? SYMBOL_OPTIONAL : 0);
}

/* LLVM's attributes are unit attributes where MLIR knows them, and else `passthrough` strings. */
static void note_trait(Lowerer *l, SymbolId id, Text name)
{
    Symbol *symbol = &l->module->symbols.at[id];
    if (tj_text_is(name, "no_inline") || tj_text_is(name, "noinline"))
        symbol->flags |= SYMBOL_NO_INLINE;
    else if (tj_text_is(name, "always_inline") || tj_text_is(name, "alwaysinline"))
        symbol->flags |= SYMBOL_ALWAYS_INLINE;
    else if (tj_text_is(name, "cold") || tj_text_is(name, "noreturn"))
        symbol->flags |= SYMBOL_COLD;
    else if (tj_text_is(name, "returns_twice"))
        tj_symbol_info(l, id)->returns_twice = true;
    else if (tj_starts_with(name, "no-builtin"))
        l->module->has_own_library = true;
}

/* These change how a function is entered or left, or what it passes where. */
static bool is_refused(Lowerer *l, Text name, Attr value)
{
    if (tj_text_is(name, "use-soft-float"))
        return !tj_attr_is_string(l, value, "false");
    return tj_text_is(name, "naked") || tj_text_is(name, "interrupt") ||
           tj_text_is(name, "no_caller_saved_registers") ||
           tj_text_is(name, "no_callee_saved_registers") || tj_text_is(name, "fentry-call") ||
           tj_text_is(name, "implicit-section-name") ||
           tj_starts_with(name, "instrument-function-") || tj_starts_with(name, "aarch64_");
}

static bool refuse_attr(Lowerer *l, Text name)
{
    return tj_refuse(l, "cannot follow the attribute '%.*s'", (int)name.length, name.at);
}

/* Each item is a name, or a list of a name and a value. */
static bool read_passthrough(Lowerer *l, SymbolId symbol, Attr list)
{
    for (AttrWalk walk = tj_attr_walk(l, list); tj_attr_next(l, &walk);) {
        AttrWalk pair = tj_attr_walk(l, tj_attr_kind(walk.value) == ATTR_LIST ? walk.value : NULL);
        Attr key = tj_attr_next(l, &pair) ? pair.value : walk.value;
        Text name;
        if (tj_attr_kind(key) != ATTR_STRING || !tj_attr_string(l, key, &name))
            continue;
        if (is_refused(l, name, tj_attr_next(l, &pair) ? pair.value : NULL))
            return refuse_attr(l, name);
        note_trait(l, symbol, name);
    }
    return !tj_failed(l->diag);
}

static bool align_function(Lowerer *l, const Operation *op, SymbolId symbol)
{
    uint32_t align_bytes = tj_llvm_alignment(l, op, l->i8);
    if (align_bytes > MAX_FUNCTION_ALIGN_BYTES)
        return tj_past_limit(l, "a function is aligned to more than 64 KiB");
    if (align_bytes)
        l->module->symbols.at[symbol].align_log2 = (uint8_t)__builtin_ctz(align_bytes);
    return align_bytes != 0;
}

bool tj_llvm_read_function_attrs(Lowerer *l, const Operation *op, SymbolId symbol)
{
    int linkage = tj_llvm_linkage(l, op);
    bool is_defined = !tj_region_is_empty(op, 0);
    l->module->symbols.at[symbol].flags |= tj_llvm_linkage_flags(l, op, linkage, is_defined);
    for (const NamedAttr *attr = op->attrs.at; attr < op->attrs.at + op->attrs.count; attr++) {
        Text name = {attr->name, attr->length};
        if (attr->value == UNIT_ATTR)
            note_trait(l, symbol, name);
        else if (tj_text_is(name, "passthrough"))
            read_passthrough(l, symbol, attr->value);
        else if (tj_text_is(name, "alignment"))
            align_function(l, op, symbol);
        else if (tj_text_is(name, "section") && is_defined)
            tj_llvm_put_in_section(l, symbol, attr->value);
        else if (tj_text_is(name, "garbageCollector") ||
                 tj_starts_with(name, "instrument_function_"))
            refuse_attr(l, name);
    }
    return !tj_failed(l->diag);
}
