/* Ops that compute nothing: debug records, facts for an optimizer, and empty inline assembly. */
#include "dialects/llvm/llvm.h"

static bool parse_assume(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_llvm_parse_bundles(p, op) &&
           tj_resolve(p, op, 0, tj_parse_colon_type(p)) && tj_parse_attr_dict(p, op);
}

/* `#variable #expression = %value : T` */
static bool parse_debug_value(Parser *p, Operation *op)
{
    if (*p->at == '<')
        return tj_error_at(p->l, p->at, "expected #llvm.di_local_variable");
    return tj_llvm_parse_metadata(p, op, "varInfo", "llvm.di_local_variable") &&
           (*p->at == '=' || tj_llvm_parse_metadata(p, op, "locationExpr", "llvm.di_expression")) &&
           tj_expect(p, '=') && tj_parse_operand(p, op) &&
           tj_resolve(p, op, 0, tj_parse_colon_type(p)) && tj_parse_attr_dict(p, op);
}

static bool parse_label(Parser *p, Operation *op)
{
    return tj_llvm_parse_metadata(p, op, "label", "llvm.di_label") && tj_parse_attr_dict(p, op);
}

static bool parse_scope(Parser *p, Operation *op)
{
    return tj_llvm_parse_metadata(p, op, "scope", "llvm.alias_scope") && tj_parse_attr_dict(p, op);
}

static bool parse_probability(Parser *p, Operation *op)
{
    return tj_parse_operands(p, op) && tj_expect(p, ',') && tj_llvm_parse_attr(p, op, "prob") &&
           tj_parse_attr_dict(p, op) && tj_resolve_from(p, op, 0, tj_parse_colon_type(p));
}

/* `SIZE, %address : T`; the start also has a result. */
static bool parse_invariant_range(Parser *p, Operation *op)
{
    return tj_llvm_parse_attr(p, op, "size") && tj_expect(p, ',') && tj_parse_operand(p, op) &&
           tj_parse_attr_dict(p, op) &&
           tj_resolve(p, op, op->operands.count - 1, tj_parse_colon_type(p));
}

/* MLIR 21 and older gave a size first. */
static bool parse_lifetime(Parser *p, Operation *op)
{
    return *p->at == '%' ? tj_parse_typed_operands(p, op) : parse_invariant_range(p, op);
}

static bool parse_invariant_end(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_resolve(p, op, 0, p->l->ptr) && tj_expect(p, ',') &&
           parse_invariant_range(p, op);
}

static bool lower_invariant_start(Lowerer *l, Operation *op)
{
    return tj_result(l, op, tj_zero(l, l->ptr));
}

static bool lower_is_constant(Lowerer *l, Operation *op)
{
    int64_t bits;
    if (!tj_llvm_check_operands(l, op, "a"))
        return false;
    TypedValue value = op->operands.at[0];
    bool is_constant = value.type->bits && value.type->machine && tj_is_const(l, value.one, &bits);
    return tj_result(l, op, tj_int_const(l, l->i1, is_constant));
}

static bool lower_prefetch(Lowerer *l, Operation *op)
{
    return tj_llvm_check_operands(l, op, "p") &&
           tj_ir_named(&l->ir, "llvm.intr.prefetch", &op->operands.at[0].one);
}

static bool skip_setting(Parser *p, Operation *op, const char *name)
{
    if (!tj_eat_word(p, name))
        return true;
    if (!tj_expect(p, '='))
        return false;
    return tj_word_at(p->at).length ? tj_llvm_parse_keyword(p, op, name)
                                    : tj_llvm_parse_attr(p, op, name);
}

static bool parse_assembly(Parser *p, Operation *op)
{
    tj_eat_word(p, "has_side_effects");
    tj_eat_word(p, "is_align_stack");
    return skip_setting(p, op, "tail_call_kind") && skip_setting(p, op, "asm_dialect") &&
           skip_setting(p, op, "operand_attrs") && tj_parse_attr_dict(p, op) &&
           tj_llvm_parse_attr(p, op, "asm_string") && tj_expect(p, ',') &&
           tj_llvm_parse_attr(p, op, "constraints") && tj_parse_operands(p, op) &&
           tj_expect(p, ':') && tj_parse_function_type(p, op, 0);
}

static bool string_attr(Lowerer *l, const Operation *op, const char *name, Text *string)
{
    Attr attr = tj_require_attr(l, op, name);
    return attr && tj_attr_string(l, attr, string);
}

/* The operand whose constraint is the number `output`, which shares that output's register. */
static const TypedValue *tied_input(const Operation *op, Text constraints, uint32_t output)
{
    uint32_t operand = 0;
    const char *end = constraints.at + constraints.length;
    for (const char *at = constraints.at; at < end && operand < op->operands.count; at++) {
        const char *start = at;
        uint32_t number = 0;
        for (; at < end && tj_char_is(*at, CHAR_DIGIT); at++)
            number = number * 10 + (uint32_t)(*at - '0');
        if (at != start && number == output)
            return &op->operands.at[operand];
        while (at < end && *at != ',')
            at++;
        operand += *start != '=' || memchr(start, '*', (size_t)(at - start));
    }
    return NULL;
}

/* Empty assembly is how C programs hide a value from the compiler, or order its memory accesses. */
static bool lower_assembly(Lowerer *l, Operation *op)
{
    Text code;
    Text constraints;
    if (!string_attr(l, op, "asm_string", &code) ||
        !string_attr(l, op, "constraints", &constraints))
        return false;
    if (code.length)
        return tj_decline(l);
    TypeRef type = tj_result_type(l, op);
    TypedValue result = tj_undef(l, type);
    bool is_struct = type->kind == TYPE_STRUCT;
    uint32_t num_outputs = is_struct ? type->num_members : type->kind != TYPE_NONE;
    for (uint32_t i = 0; i < num_outputs; i++) {
        const TypedValue *input = tied_input(op, constraints, i);
        if (!input || input->type != (is_struct ? type->members[i].type : type))
            return tj_decline(l);
    }
    for (uint32_t i = 0; i < num_outputs; i++) {
        TypedValue input = tj_llvm_freeze(l, *tied_input(op, constraints, i));
        result = is_struct ? tj_insert(l, result, i, input) : input;
    }
    if (memmem(constraints.at, constraints.length, "{memory}", strlen("{memory}")))
        tj_llvm_compiler_barrier(l);
    return !op->result_types.count || tj_result(l, op, result);
}

#define DROPPED(name, parse)                                                                       \
    {"llvm.intr." name,                                                                            \
     parse,                                                                                        \
     tj_llvm_lower_nothing,                                                                        \
     VARIADIC,                                                                                     \
     TRAIT_ANY_TYPE | TRAIT_RULES | TRAIT_LLVM,                                                    \
     0}
#define IDENTITY(name, parse, count)                                                               \
    {"llvm.intr." name, parse, tj_llvm_lower_identity, count, TRAIT_RULES | TRAIT_LLVM, 0}

const OpDef tj_llvm_hint_ops[] = {
    DROPPED("lifetime.start", parse_lifetime),
    DROPPED("lifetime.end", parse_lifetime),
    DROPPED("assume", parse_assume),
    DROPPED("dbg.declare", parse_debug_value),
    DROPPED("dbg.value", parse_debug_value),
    DROPPED("dbg.label", parse_label),
    DROPPED("experimental.noalias.scope.decl", parse_scope),
    DROPPED("invariant.end", parse_invariant_end),
    DROPPED("var.annotation", NULL),
    IDENTITY("expect", tj_parse_same_type, 2),
    IDENTITY("expect.with.probability", parse_probability, 2),
    IDENTITY("ssa.copy", tj_parse_same_type, 1),
    IDENTITY("launder.invariant.group", tj_parse_same_type, 1),
    IDENTITY("strip.invariant.group", tj_parse_same_type, 1),
    IDENTITY("annotation", NULL, 4),
    IDENTITY("ptr.annotation", NULL, 5),
    IDENTITY("threadlocal.address", NULL, 1), /* see thread_local.c */
    {"llvm.intr.invariant.start", parse_invariant_range, lower_invariant_start, 1,
     TRAIT_RULES | TRAIT_LLVM, 0},
    {"llvm.intr.is.constant", NULL, lower_is_constant, 1, TRAIT_LLVM, 0},
    {"llvm.intr.prefetch", NULL, lower_prefetch, 1, TRAIT_LLVM, 0},
    {"llvm.inline_asm", parse_assembly, lower_assembly, VARIADIC, TRAIT_LLVM, 0},
    {0},
};
