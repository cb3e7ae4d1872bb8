/* Functions and their attributes. The core places parameters; see call.h. */
#include "read/llvm/llvm.h"
#include "read/verify/verify.h"

bool tj_llvm_parse_convention(Reader *r, Operation *op, const char *others)
{
    Text word = tj_word_at(r->at);
    return !word.length || tj_word_index(word, others) >= 0 ||
           tj_llvm_parse_keyword(r, op, "CConv");
}

int tj_llvm_convention(Reader *r, const Operation *op)
{
    Attr attr = tj_find_attr(op, "CConv");
    if (!attr)
        return CONVENTION_C;
    const char *bracket = *attr == '#' ? strchr(attr, '<') : NULL;
    Text word = tj_word_at(bracket ? tj_skip_space(bracket + 1) : attr);
    int convention = tj_word_index(word, "ccc preserve_mostcc preserve_nonecc tailcc");
    if (convention >= 0)
        return convention;
    /* These differ from C's only in what LLVM may change when it sees both sides. */
    if (tj_word_index(word, "fastcc coldcc") >= 0)
        return CONVENTION_C;
    tj_refuse(r, "cannot follow the calling convention '%.*s'; use C's", (int)word.length, word.at);
    return -1;
}

static bool skip_vscale_range(Reader *r)
{
    int64_t bound;
    return !tj_eat_word(r, "vscale_range") ||
           (tj_expect(r, '(') && tj_parse_int(r, &bound) && tj_expect(r, ',') &&
            tj_parse_int(r, &bound) && tj_expect(r, ')'));
}

static bool parse_function(Reader *r, Operation *op)
{
    return tj_llvm_parse_linkage(r, op) && tj_llvm_parse_convention(r, op, "") &&
           tj_parse_signature(r, op, true) && skip_vscale_range(r) && tj_llvm_parse_comdat(r, op) &&
           tj_parse_attr_dict_with_keyword(r, op) && (*r->at != '{' || tj_parse_last_region(r, op));
}

static bool lower_function(Reader *r, Operation *op)
{
    LlvmState *state = tj_llvm_state(r);
    int convention = tj_llvm_convention(r, op);
    if (!state || convention < 0)
        return false;
    /* LLVM's code for it pops its own arguments, and ours leaves that to the caller. */
    if (convention == CONVENTION_TAIL && tj_region_is_empty(op, 0))
        return tj_refuse(r, "cannot follow 'tailcc' for a function that is defined elsewhere");
    SymbolId symbol = tj_declare_function(r, op, 0);
    if (!symbol || !tj_verify_llvm_type(r, op->type) || !tj_llvm_read_function_attrs(r, op, symbol))
        return false;
    tj_symbol_info(r, symbol)->convention = (uint8_t)(convention % CONVENTION_TAIL);
    state->function = symbol;
    state->personality = tj_find_attr(op, "personality");
    state->target_cpu = tj_find_attr(op, "target_cpu");
    state->target_features = tj_find_attr(op, "target_features");
    return tj_define_function(r, op, symbol);
}

/* As in LLVM, a function's own features and CPU replace the host's. Clang lists every feature of
 * the CPU that it names. */
bool tj_fuses_multiply_add(Reader *r)
{
    const LlvmState *state = r->llvm;
    if (!state || state->function != r->function || !state->target_features)
        return r->options->has_fma;
    const char *list = strchr(state->target_features, '[');
    bool fuses = !state->target_cpu && r->options->has_fma;
    Text feature;
    for (AttrWalk walk = tj_attr_walk(r, list);
         tj_attr_next(r, &walk) && tj_attr_string(r, walk.value, &feature);) {
        if (tj_word_index(feature, "+fma +fma4 +avx512f +fp-armv8 +neon") >= 0)
            return true;
        fuses &= !tj_text_is(feature, "-fma");
    }
    return fuses;
}

const OpDef tj_llvm_function_ops[] = {
    {"llvm.func", parse_function, lower_function, 0, OP_IN_MODULE | OP_HAS_REGIONS, 0},
    {"llvm.return", tj_parse_typed_operands, tj_lower_return, VARIADIC, OP_ENDS_BLOCK, 0},
    {0},
};
