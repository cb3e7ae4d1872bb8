/* Intrinsics and assembly, which LLVM takes only in the right form. */
#include "foreign/foreign.h"

bool tj_is_machine_op(Text name)
{
    return tj_starts_with(name, "llvm.intr.") ||
           tj_word_index(name, "llvm.inline_asm llvm.call_intrinsic") >= 0;
}

static bool ends_with(Chars key, const char *end)
{
    return key.count >= strlen(end) &&
           memcmp(key.at + key.count - strlen(end), end, strlen(end)) == 0;
}

/* MLIR puts the attributes of assembly's operands in the right places only if it has a result, if
 * only a void one. The generator returns nothing for that. */
static bool spell_void_result(Spelling *spelling, const char *ending)
{
    Lowerer *l = spelling->l;
    Chars old = spelling->key;
    const char *body = (const char *)memchr(old.at, '{', old.count) + strlen("{ ");
    const char *name = *body == '%' ? body + strlen("%r:1 = ") : body;
    spelling->key = (Chars){0};
    return tj_add_to_key(l, &spelling->key, old.at, (size_t)(body - old.at)) &&
           tj_add_to_key(l, &spelling->key, "%void = ", strlen("%void = ")) &&
           tj_add_to_key(l, &spelling->key, name,
                         (size_t)(old.at + old.count - strlen(ending) - name)) &&
           tj_add_to_key(l, &spelling->key, "!llvm.void }", strlen("!llvm.void }"));
}

/* LLVM may also end the generator over an operand that is not constant, which no store remembers.
 */
static bool needs_constants(const Spelling *plain, const Spelling *with_constants)
{
    Lowerer *l = plain->l;
    Question question = tj_question_of(with_constants);
    question.only_if_kept = true;
    if (tj_store_ask(l->module->store, &question, l->diag) || tj_failed(l->diag))
        return true;
    question = tj_question_of(plain);
    const Answer *answer = tj_store_ask(l->module->store, &question, l->diag);
    if (l->diag->status == TJIT_ERR_GENERATOR)
        l->diag->status = TJIT_OK;
    return !answer || answer->kind != ANSWER_TEMPLATE;
}

/* Constants join the key only if the op needs them, since each then has a template of its own. */
bool tj_use_machine_op(Spelling *spelling, Operation *op, Text name)
{
    if (tj_is_scalable_spelling(spelling))
        return tj_read_scalable_op(spelling, op);
    bool is_assembly = tj_text_is(name, "llvm.inline_asm");
    Lowerer *l = spelling->l;
    bool is_void = is_assembly && ends_with(spelling->key, "!llvm.void }");
    if (is_void || (is_assembly && ends_with(spelling->key, "() }")))
        spell_void_result(spelling, is_void ? "!llvm.void }" : "() }");
    Spelling with_constants = *spelling;
    if (!tj_failed(l->diag) && tj_spell_constants(&with_constants, NULL) &&
        needs_constants(spelling, &with_constants))
        *spelling = with_constants;
    return !tj_failed(l->diag) && tj_use_spelling(spelling, op) &&
           (!is_void || tj_result(l, op, tj_undef(l, l->none)));
}
