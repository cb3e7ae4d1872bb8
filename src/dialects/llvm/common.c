/* The pieces of syntax and the checks that several ops of the `llvm` dialect have in common. */
#include "dialects/llvm/llvm.h"
#include "dialects/older/older.h"

LlvmState *tj_llvm_state(Lowerer *l)
{
    if (!l->llvm)
        l->llvm = TJ_NEW_ZEROED(l->scratch, LlvmState, 1);
    return l->llvm;
}

static const char *unmet_kind(char kind, TypeRef type)
{
    switch (kind) {
    case 'p': return type->kind == TYPE_POINTER ? NULL : "a pointer";
    case 'i': return type->kind == TYPE_INTEGER ? NULL : "an integer";
    case 'f': return type->kind == TYPE_FLOAT && type->format != FLOAT_OTHER ? NULL : "a float";
    default: return NULL;
    }
}

bool tj_llvm_check_operands(Lowerer *l, const Operation *op, const char *kinds)
{
    for (uint32_t i = 0; kinds[i]; i++) {
        if (i == op->operands.count)
            return tj_op_error(l, "needs %zu operands, not %u", strlen(kinds), i);
        TypeRef type = op->operands.at[i].type;
        const char *wanted = unmet_kind(kinds[i], type);
        if (wanted)
            return tj_op_error(l, "needs %s as operand %u, not %s", wanted, i,
                               tj_type_text(l, type));
    }
    return true;
}

bool tj_llvm_parse_nothing(Parser *p, Operation *op)
{
    return tj_parse_attr_dict(p, op);
}

bool tj_llvm_parse_keyword(Parser *p, Operation *op, const char *name)
{
    Text word = tj_word_at(p->at);
    if (!word.length)
        return tj_expected(p, "a keyword");
    tj_advance(p, word.length);
    return tj_add_attr(p->l, op, name, tj_text_attr(word.at));
}

bool tj_llvm_parse_attr(Parser *p, Operation *op, const char *name)
{
    Attr value = tj_attr_here(p);
    if (*p->at == '<')
        return tj_skip_brackets(p) && tj_add_attr(p->l, op, name, value);
    return tj_add_attr(p->l, op, name, tj_parse_untyped_attr(p));
}

bool tj_llvm_parse_metadata(Parser *p, Operation *op, const char *name, const char *kind)
{
    Attr start = tj_attr_here(p);
    if (!tj_needs_verifying(p->l, start))
        return tj_llvm_parse_attr(p, op, name);
    if (*p->at == '<')
        return tj_add_attr(p->l, op, name, start) && tj_verify_body(p, kind);
    Attr value = tj_parse_untyped_attr(p);
    return tj_add_attr(p->l, op, name, value) && (value != start || tj_verify_attr(p->l, value)) &&
           (tj_is_dialect_attr(value, (Text){kind, strlen(kind)}) ||
            tj_error_at(p->l, start, "expected #%s", kind));
}

bool tj_llvm_parse_comdat(Parser *p, Operation *op)
{
    return !tj_eat_word(p, "comdat") ||
           (tj_expect(p, '(') && tj_parse_symbol_attr(p, op, "comdat") && tj_expect(p, ')'));
}

bool tj_llvm_parse_dereferenceable(Parser *p, Operation *op)
{
    return !tj_eat_word(p, "dereferenceable") ||
           tj_llvm_parse_metadata(p, op, "dereferenceable", "llvm.dereferenceable");
}

/* The others only tell an optimizer or a checker about the call. */
bool tj_llvm_check_bundle(Lowerer *l, Text tag)
{
    static const char changing[] = "ptrauth clang.arc.attachedcall preallocated funclet gc-live "
                                   "gc-transition cfguardtarget deactivation-symbol";
    return tj_word_index(tag, changing) < 0 ||
           tj_refuse(l, "cannot follow the operand bundle '%.*s'", (int)tag.length, tag.at);
}

static bool parse_bundle(Parser *p, Operation *op)
{
    Text tag;
    uint32_t first = op->operands.count;
    if (!tj_parse_string(p, &tag) || !tj_llvm_check_bundle(p->l, tag) || !tj_expect(p, '(') ||
        !tj_parse_operands(p, op))
        return false;
    if (op->operands.count > first && !(tj_expect(p, ':') && tj_parse_operand_types(p, op, first)))
        return false;
    op->operands.count = first;
    return tj_expect(p, ')');
}

bool tj_llvm_parse_bundles(Parser *p, Operation *op)
{
    if (!tj_eat(p, '[') || tj_eat(p, ']'))
        return true;
    do {
        if (!parse_bundle(p, op))
            return false;
    } while (tj_eat(p, ','));
    return tj_expect(p, ']');
}

bool tj_llvm_find_numbers(Lowerer *l, Operation *op, const char *name)
{
    if (!op->is_generic || op->numbers.count)
        return true;
    Ints ints;
    Attr attr = tj_find_attr(op, "structIndices"); /* MLIR 15's rawConstantIndices */
    attr = attr ? attr : tj_require_attr(l, op, name);
    if (!attr || !tj_attr_ints(l, attr, &ints) || !TJ_RESERVE(l->scratch, op->numbers, ints.count))
        return false;
    for (uint32_t i = 0; i < ints.count; i++)
        op->numbers.at[op->numbers.count++] = ints.at[i];
    return true;
}

TypeRef tj_llvm_element_type(Lowerer *l, Operation *op)
{
    if (!op->type)
        op->type = tj_attr_as_type(l, tj_require_attr(l, op, "elem_type"));
    return op->type && tj_llvm_check_sized(l, op->type) ? op->type : NULL;
}

uint32_t tj_llvm_alignment(Lowerer *l, const Operation *op, TypeRef type)
{
    Attr attr = tj_find_attr(op, "alignment");
    int64_t bytes = 0;
    if (attr && !tj_attr_int(l, attr, &bytes))
        return 0;
    if (bytes < 0 || bytes > INT32_MAX || (bytes & (bytes - 1)))
        return tj_op_error(l, "needs an alignment that is a power of two below 2^31");
    if (bytes)
        return (uint32_t)bytes;
    return type->align_bytes ? type->align_bytes : 1;
}

bool tj_llvm_lower_nothing(Lowerer *l, Operation *op)
{
    (void)l;
    (void)op;
    return true;
}

bool tj_llvm_lower_identity(Lowerer *l, Operation *op)
{
    return tj_llvm_check_operands(l, op, "a") && tj_result(l, op, op->operands.at[0]);
}

bool tj_llvm_pointer_result(Lowerer *l, Operation *op, Value address)
{
    TypedValue result = tj_typed(tj_result_type(l, op), address);
    return tj_llvm_check_pointer(l, result) && tj_result(l, op, result);
}

bool tj_llvm_pair_result(Lowerer *l, Operation *op, TypedValue first, TypedValue second)
{
    TypeRef pair = tj_type_struct(l, (TypeRef[]){first.type, second.type}, 2, false);
    return pair &&
           tj_result(l, op, tj_insert(l, tj_insert(l, tj_undef(l, pair), 0, first), 1, second));
}
