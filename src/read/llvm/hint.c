/* Ops that compute nothing: debug records, facts for an optimizer, and empty inline assembly. */
#include "read/llvm/llvm.h"

static bool parse_assume(Reader *r, Operation *op)
{
    return tj_parse_operand(r, op) && tj_llvm_parse_bundles(r, op) &&
           tj_resolve(r, op, 0, tj_parse_colon_type(r)) && tj_parse_attr_dict(r, op);
}

/* `#variable #expression = %value : T` */
static bool parse_debug_value(Reader *r, Operation *op)
{
    if (*r->at == '<')
        return tj_error_at(r, r->at, "expected #llvm.di_local_variable");
    return tj_llvm_parse_metadata(r, op, "varInfo", "llvm.di_local_variable") &&
           (*r->at == '=' || tj_llvm_parse_metadata(r, op, "locationExpr", "llvm.di_expression")) &&
           tj_expect(r, '=') && tj_parse_operand(r, op) &&
           tj_resolve(r, op, 0, tj_parse_colon_type(r)) && tj_parse_attr_dict(r, op);
}

static bool parse_label(Reader *r, Operation *op)
{
    return tj_llvm_parse_metadata(r, op, "label", "llvm.di_label") && tj_parse_attr_dict(r, op);
}

static bool parse_scope(Reader *r, Operation *op)
{
    return tj_llvm_parse_metadata(r, op, "scope", "llvm.alias_scope") && tj_parse_attr_dict(r, op);
}

static bool parse_probability(Reader *r, Operation *op)
{
    return tj_parse_operands(r, op) && tj_expect(r, ',') && tj_llvm_parse_attr(r, op, "prob") &&
           tj_parse_attr_dict(r, op) && tj_resolve_from(r, op, 0, tj_parse_colon_type(r));
}

/* `SIZE, %address : T`; the start also has a result. */
static bool parse_invariant_range(Reader *r, Operation *op)
{
    return tj_llvm_parse_attr(r, op, "size") && tj_expect(r, ',') && tj_parse_operand(r, op) &&
           tj_parse_attr_dict(r, op) &&
           tj_resolve(r, op, op->operands.count - 1, tj_parse_colon_type(r));
}

/* MLIR 21 and older gave a size first. */
static bool parse_lifetime(Reader *r, Operation *op)
{
    return *r->at == '%' ? tj_parse_typed_operands(r, op) : parse_invariant_range(r, op);
}

static bool parse_invariant_end(Reader *r, Operation *op)
{
    return tj_parse_operand(r, op) && tj_resolve(r, op, 0, r->ptr) && tj_expect(r, ',') &&
           parse_invariant_range(r, op);
}

static bool lower_invariant_start(Reader *r, Operation *op)
{
    return tj_result(r, op, tj_zero(r, r->ptr));
}

static bool lower_is_constant(Reader *r, Operation *op)
{
    int64_t bits;
    if (!tj_llvm_check_operands(r, op, "a"))
        return false;
    Val value = op->operands.at[0];
    bool is_constant = value.type->bits && value.type->machine && tj_is_const(r, value.one, &bits);
    return tj_result(r, op, tj_int_const(r, r->i1, is_constant));
}

static bool lower_prefetch(Reader *r, Operation *op)
{
    return tj_llvm_check_operands(r, op, "p") &&
           tj_build_named(&r->builder, "llvm.intr.prefetch", &op->operands.at[0].one);
}

static bool skip_setting(Reader *r, Operation *op, const char *name)
{
    if (!tj_eat_word(r, name))
        return true;
    if (!tj_expect(r, '='))
        return false;
    return tj_word_at(r->at).length ? tj_llvm_parse_keyword(r, op, name)
                                    : tj_llvm_parse_attr(r, op, name);
}

static bool parse_assembly(Reader *r, Operation *op)
{
    tj_eat_word(r, "has_side_effects");
    tj_eat_word(r, "is_align_stack");
    return skip_setting(r, op, "tail_call_kind") && skip_setting(r, op, "asm_dialect") &&
           skip_setting(r, op, "operand_attrs") && tj_parse_attr_dict(r, op) &&
           tj_llvm_parse_attr(r, op, "asm_string") && tj_expect(r, ',') &&
           tj_llvm_parse_attr(r, op, "constraints") && tj_parse_operands(r, op) &&
           tj_expect(r, ':') && tj_parse_function_type(r, op, 0);
}

static bool string_attr(Reader *r, const Operation *op, const char *name, Text *string)
{
    Attr attr = tj_require_attr(r, op, name);
    return attr && tj_attr_string(r, attr, string);
}

/* The operand whose constraint is the number `output`, which shares that output's register. */
static const Val *tied_input(const Operation *op, Text constraints, uint32_t output)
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
static bool lower_assembly(Reader *r, Operation *op)
{
    Text code;
    Text constraints;
    if (!string_attr(r, op, "asm_string", &code) ||
        !string_attr(r, op, "constraints", &constraints))
        return false;
    if (code.length)
        return tj_decline(r);
    TypeRef type = tj_result_type(r, op);
    Val result = tj_undef(r, type);
    bool is_struct = type->kind == TYPE_STRUCT;
    uint32_t num_outputs = is_struct ? type->num_members : type->kind != TYPE_NONE;
    for (uint32_t i = 0; i < num_outputs; i++) {
        const Val *input = tied_input(op, constraints, i);
        if (!input || input->type != (is_struct ? type->members[i].type : type))
            return tj_decline(r);
    }
    for (uint32_t i = 0; i < num_outputs; i++) {
        Val input = tj_llvm_freeze(r, *tied_input(op, constraints, i));
        result = is_struct ? tj_insert(r, result, i, input) : input;
    }
    if (memmem(constraints.at, constraints.length, "{memory}", strlen("{memory}")))
        tj_llvm_compiler_barrier(r);
    return !op->result_types.count || tj_result(r, op, result);
}

#define DROPPED(name, parse)                                                                       \
    {"llvm.intr." name, parse, tj_llvm_lower_nothing, VARIADIC, OP_ANY_TYPE | OP_HAS_RULES, 0}
#define IDENTITY(name, parse, count)                                                               \
    {"llvm.intr." name, parse, tj_llvm_lower_identity, count, OP_HAS_RULES, 0}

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
    {"llvm.intr.invariant.start", parse_invariant_range, lower_invariant_start, 1, OP_HAS_RULES, 0},
    {"llvm.intr.is.constant", NULL, lower_is_constant, 1, 0, 0},
    {"llvm.intr.prefetch", NULL, lower_prefetch, 1, 0, 0},
    {"llvm.inline_asm", parse_assembly, lower_assembly, VARIADIC, 0, 0},
    {0},
};
