/* The pieces of syntax and the checks that several ops of the `llvm` dialect have in common. */
#include "read/llvm/llvm.h"
#include "read/older/older.h"
#include "read/verify/verify.h"

LlvmState *tj_llvm_state(Reader *r)
{
    if (!r->llvm)
        r->llvm = TJ_NEW_ZEROED(r->scratch, LlvmState, 1);
    return r->llvm;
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

bool tj_llvm_check_operands(Reader *r, const Operation *op, const char *kinds)
{
    for (uint32_t i = 0; kinds[i]; i++) {
        if (i == op->operands.count)
            return tj_op_error(r, "needs %zu operands, not %u", strlen(kinds), i);
        TypeRef type = op->operands.at[i].type;
        const char *wanted = unmet_kind(kinds[i], type);
        if (wanted)
            return tj_op_error(r, "needs %s as operand %u, not %s", wanted, i,
                               tj_type_text(r, type));
    }
    return true;
}

bool tj_llvm_parse_nothing(Reader *r, Operation *op)
{
    return tj_parse_attr_dict(r, op);
}

bool tj_llvm_parse_keyword(Reader *r, Operation *op, const char *name)
{
    Text word = tj_word_at(r->at);
    if (!word.length)
        return tj_expected(r, "a keyword");
    tj_advance(r, word.length);
    return tj_add_attr(r, op, name, word.at);
}

bool tj_llvm_parse_attr(Reader *r, Operation *op, const char *name)
{
    Attr value = r->at;
    if (*value == '<')
        return tj_skip_brackets(r) && tj_add_attr(r, op, name, value);
    return tj_add_attr(r, op, name, tj_parse_untyped_attr(r));
}

bool tj_llvm_parse_metadata(Reader *r, Operation *op, const char *name, const char *kind)
{
    Attr start = r->at;
    if (!tj_needs_verifying(r, start))
        return tj_llvm_parse_attr(r, op, name);
    if (*start == '<')
        return tj_add_attr(r, op, name, start) && tj_verify_body(r, kind);
    Attr value = tj_parse_untyped_attr(r);
    return tj_add_attr(r, op, name, value) && (value != start || tj_verify_attr(r, value)) &&
           (tj_is_dialect_attr(value, (Text){kind, strlen(kind)}) ||
            tj_error_at(r, start, "expected #%s", kind));
}

bool tj_llvm_parse_comdat(Reader *r, Operation *op)
{
    return !tj_eat_word(r, "comdat") ||
           (tj_expect(r, '(') && tj_parse_symbol_attr(r, op, "comdat") && tj_expect(r, ')'));
}

bool tj_llvm_parse_dereferenceable(Reader *r, Operation *op)
{
    return !tj_eat_word(r, "dereferenceable") ||
           tj_llvm_parse_metadata(r, op, "dereferenceable", "llvm.dereferenceable");
}

/* The others only tell an optimizer or a checker about the call. */
bool tj_llvm_check_bundle(Reader *r, Text tag)
{
    static const char changing[] = "ptrauth clang.arc.attachedcall preallocated funclet gc-live "
                                   "gc-transition cfguardtarget deactivation-symbol";
    return tj_word_index(tag, changing) < 0 ||
           tj_refuse(r, "cannot follow the operand bundle '%.*s'", (int)tag.length, tag.at);
}

static bool parse_bundle(Reader *r, Operation *op)
{
    Text tag;
    uint32_t first = op->operands.count;
    if (!tj_parse_string(r, &tag) || !tj_llvm_check_bundle(r, tag) || !tj_expect(r, '(') ||
        !tj_parse_operands(r, op))
        return false;
    if (op->operands.count > first && !(tj_expect(r, ':') && tj_parse_operand_types(r, op, first)))
        return false;
    op->operands.count = first;
    return tj_expect(r, ')');
}

bool tj_llvm_parse_bundles(Reader *r, Operation *op)
{
    if (!tj_eat(r, '[') || tj_eat(r, ']'))
        return true;
    do {
        if (!parse_bundle(r, op))
            return false;
    } while (tj_eat(r, ','));
    return tj_expect(r, ']');
}

bool tj_llvm_find_numbers(Reader *r, Operation *op, const char *name)
{
    if (!op->is_generic || op->numbers.count)
        return true;
    Ints ints;
    Attr attr = tj_find_attr(op, "structIndices"); /* MLIR 15's rawConstantIndices */
    attr = attr ? attr : tj_require_attr(r, op, name);
    if (!attr || !tj_attr_ints(r, attr, &ints) || !TJ_RESERVE(r->scratch, op->numbers, ints.count))
        return false;
    for (uint32_t i = 0; i < ints.count; i++)
        op->numbers.at[op->numbers.count++] = ints.at[i];
    return true;
}

bool tj_llvm_check_sized(Reader *r, TypeRef type)
{
    return (type->is_native && type->kind != TYPE_FUNCTION && type->kind != TYPE_NONE) ||
           tj_op_error(r, "needs a type whose size is known, not %s", tj_type_text(r, type));
}

TypeRef tj_llvm_element_type(Reader *r, Operation *op)
{
    if (!op->type) {
        Attr attr = tj_find_attr(op, "elem_type");
        op->type = attr ? tj_attr_as_type(r, attr) : tj_older_pointee(r, op, NULL);
    }
    return op->type && tj_llvm_check_sized(r, op->type) ? op->type : NULL;
}

uint32_t tj_llvm_alignment(Reader *r, const Operation *op, TypeRef type)
{
    Attr attr = tj_find_attr(op, "alignment");
    int64_t bytes = 0;
    if (attr && !tj_attr_int(r, attr, &bytes))
        return 0;
    if (bytes < 0 || bytes > INT32_MAX || (bytes & (bytes - 1)))
        return tj_op_error(r, "needs an alignment that is a power of two below 2^31");
    if (bytes)
        return (uint32_t)bytes;
    return type->align_bytes ? type->align_bytes : 1;
}

bool tj_llvm_lower_nothing(Reader *r, Operation *op)
{
    (void)r;
    (void)op;
    return true;
}

bool tj_llvm_lower_identity(Reader *r, Operation *op)
{
    return tj_llvm_check_operands(r, op, "a") && tj_result(r, op, op->operands.at[0]);
}

bool tj_llvm_pointer_result(Reader *r, Operation *op, Value address)
{
    Val result = tj_val(tj_result_type(r, op), address);
    return tj_llvm_check_pointer(r, result) && tj_result(r, op, result);
}

bool tj_llvm_pair_result(Reader *r, Operation *op, Val first, Val second)
{
    TypeRef pair = tj_type_struct(r, (TypeRef[]){first.type, second.type}, 2, false);
    return pair &&
           tj_result(r, op, tj_insert(r, tj_insert(r, tj_undef(r, pair), 0, first), 1, second));
}
