/* Functions, calls and variadic arguments. The core places parameters; see call.h. */
#include "read/llvm/llvm.h"
#include "read/verify/verify.h"

/* These differ from C's convention only in what LLVM may change when it sees both sides. */
static const char c_like_conventions[] = "ccc fastcc coldcc tailcc";

/* The keyword of a calling convention, unless the next word is one of `others`. */
static bool parse_convention(Reader *r, Operation *op, const char *others)
{
    Text word = tj_word_at(r->at);
    return !word.length || tj_word_index(word, others) >= 0 ||
           tj_llvm_parse_keyword(r, op, "CConv");
}

static bool check_convention(Reader *r, const Operation *op)
{
    Attr attr = tj_find_attr(op, "CConv");
    if (!attr)
        return true;
    const char *bracket = *attr == '#' ? strchr(attr, '<') : NULL;
    Text word = tj_word_at(bracket ? tj_skip_space(bracket + 1) : attr);
    return tj_word_index(word, c_like_conventions) >= 0 ||
           tj_unsupported(r, "cannot follow the calling convention '%.*s'; use C's",
                          (int)word.length, word.at);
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
    return tj_llvm_parse_linkage(r, op) && parse_convention(r, op, "") &&
           tj_parse_signature(r, op, true) && skip_vscale_range(r) && tj_llvm_parse_comdat(r, op) &&
           tj_parse_attr_dict_with_keyword(r, op) && (*r->at != '{' || tj_parse_last_region(r, op));
}

typedef struct Traits {
    unsigned flags; /* for Symbol.flags */
    bool returns_twice;
} Traits;

static void note_trait(Traits *traits, Text name)
{
    if (tj_text_is(name, "no_inline") || tj_text_is(name, "noinline"))
        traits->flags |= SYMBOL_NO_INLINE;
    else if (tj_text_is(name, "always_inline") || tj_text_is(name, "alwaysinline"))
        traits->flags |= SYMBOL_ALWAYS_INLINE;
    else if (tj_text_is(name, "cold") || tj_text_is(name, "noreturn"))
        traits->flags |= SYMBOL_COLD;
    else if (tj_text_is(name, "returns_twice"))
        traits->returns_twice = true;
}

/* LLVM's attributes are unit attributes where MLIR knows them, and else `passthrough` strings. */
static Traits function_traits(Reader *r, const Operation *op)
{
    Traits traits = {0};
    for (uint32_t i = 0; i < op->attrs.count; i++)
        if (op->attrs.at[i].value == tj_unit_attr)
            note_trait(&traits, (Text){op->attrs.at[i].name, op->attrs.at[i].length});
    for (AttrWalk walk = tj_attr_walk(r, tj_find_attr(op, "passthrough")); tj_attr_next(r, &walk);)
        if (*walk.value == '"')
            note_trait(&traits, tj_word_at(walk.value + 1));
    return traits;
}

static bool lower_function(Reader *r, Operation *op)
{
    LlvmState *state = tj_llvm_state(r);
    int linkage = tj_llvm_linkage(r, op);
    if (!state || linkage < 0 || !check_convention(r, op))
        return false;
    Traits traits = function_traits(r, op);
    SymbolId symbol = tj_declare_function(r, op, traits.flags | tj_llvm_linkage_flags(linkage));
    if (!symbol || !tj_verify_llvm_type(r, op->type))
        return false;
    tj_symbol_info(r, symbol)->returns_twice |= traits.returns_twice;
    state->function = symbol;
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

static bool parse_call(Reader *r, Operation *op)
{
    static const char tail_kinds[] = "tail musttail notail none";
    if (*r->at != '@') {
        if (!parse_convention(r, op, tail_kinds))
            return false;
        tj_eat_one_of(r, tail_kinds);
    }
    bool is_indirect = *r->at == '%';
    if (!(is_indirect ? tj_parse_operand(r, op) : tj_parse_symbol_attr(r, op, "callee")) ||
        !tj_parse_operands_in(r, op, '(', NULL))
        return false;
    if (tj_eat_word(r, "vararg")) {
        op->type = tj_expect(r, '(') ? tj_parse_type(r) : NULL;
        if (!op->type || !tj_expect(r, ')'))
            return false;
    }
    if (!tj_llvm_parse_bundles(r, op) || !tj_parse_attr_dict(r, op) || !tj_expect(r, ':'))
        return false;
    if (is_indirect && !(tj_resolve(r, op, 0, tj_parse_type(r)) && tj_expect(r, ',')))
        return false;
    return tj_parse_call_type(r, op, is_indirect);
}

/* The generic form lists the operands of bundles after the arguments. */
static void drop_bundles(Operation *op)
{
    if (op->segments.count)
        op->operands.count = op->segments.at[0];
}

static bool find_variadic_type(Reader *r, const Operation *op, Call *call)
{
    Attr attr = tj_find_attr(op, "var_callee_type");
    call->variadic = attr ? tj_attr_as_type(r, attr) : op->type;
    if (!call->variadic)
        return !attr;
    return call->variadic->is_variadic ||
           tj_op_error(r, "needs a variadic function type after 'vararg'");
}

static bool lower_call(Reader *r, Operation *op)
{
    drop_bundles(op);
    Attr callee = tj_find_attr(op, "callee");
    Call call = {.args = tj_operands_from(op, !callee)};
    if (op->result_types.count > 1 && tj_needs_verifying(r, op->start))
        return tj_op_error(r, "has at most one result; return a struct");
    if (!check_convention(r, op) || !find_variadic_type(r, op, &call))
        return false;
    if (!callee) {
        if (!tj_llvm_check_operands(r, op, "p"))
            return false;
        call.address = op->operands.at[0].one;
        return tj_lower_call(r, op, &call);
    }
    const char *name = callee + 1 + (callee[1] == '"');
    if (memcmp(name, "llvm.", strlen("llvm.")) == 0)
        return tj_llvm_lower_named_intrinsic(r, op, tj_word_at(name));
    call.symbol = tj_use_symbol(r, callee, NULL);
    return call.symbol && tj_lower_call(r, op, &call);
}

static bool parse_intrinsic_call(Reader *r, Operation *op)
{
    return tj_llvm_parse_attr(r, op, "intrin") && tj_parse_operands_in(r, op, '(', NULL) &&
           tj_llvm_parse_bundles(r, op) && tj_parse_attr_dict(r, op) && tj_expect(r, ':') &&
           tj_parse_call_type(r, op, 0);
}

static bool lower_intrinsic_call(Reader *r, Operation *op)
{
    Text name;
    Attr attr = tj_require_attr(r, op, "intrin");
    drop_bundles(op);
    return attr && tj_attr_string(r, attr, &name) && tj_llvm_lower_named_intrinsic(r, op, name);
}

static bool lower_va_start(Reader *r, Operation *op)
{
    if (!tj_llvm_check_operands(r, op, "p"))
        return false;
    if (!r->function_type || !r->function_type->is_variadic)
        return tj_op_error(r, "must be in a variadic function");
    Op list = {.code = OP_VA_LIST, .type = TY_I64, .effects = EFFECT_ORDERED};
    tj_copy_bytes(r, op->operands.at[0].one, tj_build_raw(&r->builder, list),
                  r->module->target->va_list_bytes);
    return true;
}

static bool parse_va_copy(Reader *r, Operation *op)
{
    if (!tj_parse_operand(r, op) || !tj_expect_word(r, "to") || !tj_parse_operand(r, op) ||
        !tj_parse_attr_dict(r, op) || !tj_expect(r, ':') || !tj_parse_operand_types(r, op, 0))
        return false;
    tj_llvm_swap_operands(op);
    return true;
}

static bool lower_va_copy(Reader *r, Operation *op)
{
    if (!tj_llvm_check_operands(r, op, "pp"))
        return false;
    tj_copy_bytes(r, op->operands.at[0].one, op->operands.at[1].one,
                  r->module->target->va_list_bytes);
    return true;
}

/* Takes the next register of the class if one is left, and else the next stack word. */
static Value next_argument(Reader *r, Value list, const VaListClass *class)
{
    Builder *builder = &r->builder;
    uint32_t stack_at = r->module->target->va_list_stack_at;
    Value offset = tj_build_load(builder, TY_I32, list, class->offset_at, 0);
    Value area = tj_build_load(builder, TY_I64, list, class->area_at, 0);
    Value stack = tj_build_load(builder, TY_I64, list, stack_at, 0);
    Value is_saved = tj_build_compare(builder, OP_ICMP, ICMP_SLT, offset,
                                      tj_build_const(builder, TY_I32, class->offset_limit));
    Value next = tj_build_binary(builder, OP_ADD, offset,
                                 tj_build_const(builder, TY_I32, class->register_bytes));
    tj_build_store(builder, tj_build_select(builder, is_saved, next, offset), list,
                   class->offset_at, 0);
    tj_build_store(builder,
                   tj_build_select(builder, is_saved, stack, tj_offset_address(r, stack, 8)), list,
                   stack_at, 0);
    Value saved =
        tj_build_binary(builder, OP_ADD, area, tj_build_unary(builder, OP_SEXT, TY_I64, offset));
    return tj_build_select(builder, is_saved, saved, stack);
}

static bool lower_va_arg(Reader *r, Operation *op)
{
    const Target *target = r->module->target;
    TypeRef type = tj_result_type(r, op);
    if (!tj_llvm_check_operands(r, op, "p"))
        return false;
    if (!type->bits || type->bits > 64)
        return tj_op_error(r, "takes only scalars of up to 64 bits, not %s", tj_type_text(r, type));
    const VaListClass *class =
        type->kind == TYPE_FLOAT ? &target->va_list_vector : &target->va_list_general;
    Value address = next_argument(r, op->operands.at[0].one, class);
    return tj_result(r, op, tj_load(r, type, address, 0, 0));
}

const OpDef tj_llvm_function_ops[] = {
    {"llvm.func", parse_function, lower_function, 0, OP_IN_MODULE | OP_HAS_REGIONS, 0},
    {"llvm.return", tj_parse_typed_operands, tj_lower_return, VARIADIC, OP_ENDS_BLOCK, 0},
    {"llvm.call", parse_call, lower_call, VARIADIC, 0, 0},
    {"llvm.call_intrinsic", parse_intrinsic_call, lower_intrinsic_call, VARIADIC, 0, 0},
    {"llvm.intr.vastart", tj_parse_typed_operands, lower_va_start, 1, 0, 0},
    {"llvm.intr.vacopy", parse_va_copy, lower_va_copy, 2, 0, 0},
    {"llvm.intr.vaend", tj_parse_typed_operands, tj_llvm_lower_nothing, 1, OP_HAS_RULES, 0},
    {"llvm.va_arg", tj_parse_functional, lower_va_arg, 1, 0, 0},
    {0},
};
