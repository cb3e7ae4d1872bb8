/* Functions and their attributes. The core places parameters; see call.h. */
#include "dialects/llvm/llvm.h"

bool tj_llvm_parse_convention(Parser *p, Operation *op, const char *others)
{
    Text word = tj_word_at(p->at);
    return !word.length || tj_word_index(word, others) >= 0 ||
           tj_llvm_parse_keyword(p, op, "CConv");
}

int tj_llvm_convention(Lowerer *l, const Operation *op)
{
    Attr attr = tj_find_attr(op, "CConv");
    if (!attr)
        return CONVENTION_C;
    Text word = tj_attr_keyword(attr);
    int convention = tj_word_index(word, "ccc preserve_mostcc preserve_nonecc tailcc");
    if (convention >= 0)
        return convention;
    /* These differ from C's only in what LLVM may change when it sees both sides. */
    if (tj_word_index(word, "fastcc coldcc") >= 0)
        return CONVENTION_C;
    tj_refuse(l, "cannot follow the calling convention '%.*s'; use C's", (int)word.length, word.at);
    return -1;
}

static bool skip_vscale_range(Parser *p)
{
    int64_t bound;
    return !tj_eat_word(p, "vscale_range") ||
           (tj_expect(p, '(') && tj_parse_int(p, &bound) && tj_expect(p, ',') &&
            tj_parse_int(p, &bound) && tj_expect(p, ')'));
}

static bool parse_function(Parser *p, Operation *op)
{
    return tj_llvm_parse_linkage(p, op) && tj_llvm_parse_convention(p, op, "") &&
           tj_parse_signature(p, op, true) && skip_vscale_range(p) && tj_llvm_parse_comdat(p, op) &&
           tj_parse_attr_dict_with_keyword(p, op) && (*p->at != '{' || tj_parse_last_region(p, op));
}

static bool lower_function(Lowerer *l, Operation *op)
{
    LlvmState *state = tj_llvm_state(l);
    int convention = tj_llvm_convention(l, op);
    if (!state || convention < 0)
        return false;
    /* LLVM's code for it pops its own arguments, and ours leaves that to the caller. */
    if (convention == CONVENTION_TAIL && tj_region_is_empty(op, 0))
        return tj_refuse(l, "cannot follow 'tailcc' for a function that is defined elsewhere");
    SymbolId symbol = tj_declare_function(l, op, 0);
    if (!symbol || !tj_verify_llvm_type(l, op->type) || !tj_llvm_read_function_attrs(l, op, symbol))
        return false;
    tj_symbol_info(l, symbol)->convention = (uint8_t)(convention % CONVENTION_TAIL);
    state->function = symbol;
    state->personality = tj_find_attr(op, "personality");
    state->target_cpu = tj_find_attr(op, "target_cpu");
    state->target_features = tj_find_attr(op, "target_features");
    return tj_define_function(l, op, symbol);
}

/* As in LLVM, a function's own features and CPU replace the host's. Clang lists every feature of
 * the CPU that it names. */
bool tj_fuses_multiply_add(Lowerer *l)
{
    const LlvmState *state = l->llvm;
    if (!state || state->function != l->function || !state->target_features)
        return l->options->has_fma;
    Attr list = tj_text_attr(strchr(tj_attr_text(state->target_features), '['));
    bool fuses = !state->target_cpu && l->options->has_fma;
    Text feature;
    for (AttrWalk walk = tj_attr_walk(l, list);
         tj_attr_next(l, &walk) && tj_attr_string(l, walk.value, &feature);) {
        if (tj_word_index(feature, "+fma +fma4 +avx512f +fp-armv8 +neon +d") >= 0)
            return true;
        fuses &= !tj_text_is(feature, "-fma");
    }
    return fuses;
}

const OpDef tj_llvm_function_ops[] = {
    {"llvm.func", parse_function, lower_function, 0, TRAIT_IN_MODULE | TRAIT_REGIONS | TRAIT_LLVM,
     0},
    {"llvm.return", tj_parse_typed_operands, tj_lower_return, VARIADIC,
     TRAIT_ENDS_BLOCK | TRAIT_LLVM, 0},
    {0},
};
