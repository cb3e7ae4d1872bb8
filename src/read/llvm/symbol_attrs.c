/* The attributes of functions, globals and aliases that say how they are linked and compiled. */
#include "read/llvm/llvm.h"

enum { MAX_FUNCTION_ALIGN_BYTES = 1 << 16 };

/* In the order of Linkage. */
static const char linkages[] = "external available_externally internal private extern_weak "
                               "linkonce linkonce_odr weak weak_odr appending common";
static const char visibilities[] = "default hidden protected";

static bool parse_one_of(Reader *r, Operation *op, const char *words, const char *name)
{
    Attr word = r->at;
    return *word == '@' || tj_eat_one_of(r, words) < 0 || tj_add_attr(r, op, name, word);
}

bool tj_llvm_parse_linkage(Reader *r, Operation *op)
{
    if (!parse_one_of(r, op, linkages, "linkage") ||
        !parse_one_of(r, op, visibilities, "visibility_"))
        return false;
    if (*r->at == '@')
        return true;
    /* MLIR has printed these two in either order. */
    bool is_unnamed = tj_eat_one_of(r, "unnamed_addr local_unnamed_addr") >= 0;
    if (!tj_llvm_parse_flag(r, op, "thread_local", "thread_local_"))
        return false;
    if (!is_unnamed)
        tj_eat_one_of(r, "unnamed_addr local_unnamed_addr");
    return true;
}

int tj_llvm_linkage(Reader *r, const Operation *op)
{
    Attr attr = tj_find_attr(op, "linkage");
    attr = attr ? attr : tj_find_attr(op, "llvm.linkage");
    return attr ? tj_attr_enum(r, attr, linkages) : LINKAGE_EXTERNAL;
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

unsigned tj_llvm_linkage_flags(Reader *r, const Operation *op, int linkage, bool is_defined)
{
    Attr attr = tj_find_attr(op, "visibility_");
    int visibility = attr ? tj_attr_enum(r, attr, visibilities) : 0;
    unsigned flags = visibility == 1 ? SYMBOL_HIDDEN : visibility == 2 ? SYMBOL_PROTECTED : 0;
    if (is_defined)
        return flags | flags_of_definition(op, linkage);
    return flags | (linkage == LINKAGE_EXTERN_WEAK ? SYMBOL_OPTIONAL : 0);
}

static bool starts_with(Text text, const char *start)
{
    return text.length >= strlen(start) && memcmp(text.at, start, strlen(start)) == 0;
}

/* LLVM's attributes are unit attributes where MLIR knows them, and else `passthrough` strings. */
static void note_trait(Reader *r, SymbolId id, Text name)
{
    Symbol *symbol = &r->module->symbols.at[id];
    if (tj_text_is(name, "no_inline") || tj_text_is(name, "noinline"))
        symbol->flags |= SYMBOL_NO_INLINE;
    else if (tj_text_is(name, "always_inline") || tj_text_is(name, "alwaysinline"))
        symbol->flags |= SYMBOL_ALWAYS_INLINE;
    else if (tj_text_is(name, "cold") || tj_text_is(name, "noreturn"))
        symbol->flags |= SYMBOL_COLD;
    else if (tj_text_is(name, "returns_twice"))
        tj_symbol_info(r, id)->returns_twice = true;
    else if (starts_with(name, "no-builtin"))
        r->module->has_own_library = true;
}

/* These change how a function is entered or left, or what it passes where. */
static bool is_refused(Text name, Attr value)
{
    if (tj_text_is(name, "use-soft-float"))
        return !value || !tj_is_word(value, "\"false\"");
    return tj_text_is(name, "naked") || tj_text_is(name, "interrupt") ||
           tj_text_is(name, "no_caller_saved_registers") ||
           tj_text_is(name, "no_callee_saved_registers") || tj_text_is(name, "fentry-call") ||
           tj_text_is(name, "implicit-section-name") || starts_with(name, "instrument-function-") ||
           starts_with(name, "aarch64_");
}

static bool refuse_attr(Reader *r, Text name)
{
    return tj_refuse(r, "cannot follow the attribute '%.*s'", (int)name.length, name.at);
}

/* Each item is a name, or a list of a name and a value. */
static bool read_passthrough(Reader *r, SymbolId symbol, Attr list)
{
    for (AttrWalk walk = tj_attr_walk(r, list); tj_attr_next(r, &walk);) {
        const char *key = *walk.value == '[' ? tj_skip_space(walk.value + 1) : walk.value;
        if (*key != '"')
            continue;
        Text name = {key + 1, strcspn(key + 1, "\"")};
        const char *rest = tj_skip_space(name.at + name.length + 1);
        if (is_refused(name, key != walk.value && *rest == ',' ? tj_skip_space(rest + 1) : NULL))
            return refuse_attr(r, name);
        note_trait(r, symbol, name);
    }
    return !tj_failed(r->diag);
}

static bool align_function(Reader *r, const Operation *op, SymbolId symbol)
{
    uint32_t align_bytes = tj_llvm_alignment(r, op, r->i8);
    if (align_bytes > MAX_FUNCTION_ALIGN_BYTES)
        return tj_past_limit(r, "a function is aligned to more than 64 KiB");
    if (align_bytes)
        r->module->symbols.at[symbol].align_log2 = (uint8_t)__builtin_ctz(align_bytes);
    return align_bytes != 0;
}

bool tj_llvm_read_function_attrs(Reader *r, const Operation *op, SymbolId symbol)
{
    int linkage = tj_llvm_linkage(r, op);
    bool is_defined = !tj_region_is_empty(op, 0);
    r->module->symbols.at[symbol].flags |= tj_llvm_linkage_flags(r, op, linkage, is_defined);
    for (const NamedAttr *attr = op->attrs.at; attr < op->attrs.at + op->attrs.count; attr++) {
        Text name = {attr->name, attr->length};
        if (attr->value == tj_unit_attr)
            note_trait(r, symbol, name);
        else if (tj_text_is(name, "passthrough"))
            read_passthrough(r, symbol, attr->value);
        else if (tj_text_is(name, "alignment"))
            align_function(r, op, symbol);
        else if (tj_text_is(name, "section") && is_defined)
            tj_llvm_put_in_section(r, symbol, attr->value);
        else if (tj_text_is(name, "garbageCollector") || starts_with(name, "instrument_function_"))
            refuse_attr(r, name);
    }
    return !tj_failed(r->diag);
}
