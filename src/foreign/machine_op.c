/* Intrinsics, assembly and the ops of a target's own dialect. LLVM takes them only in the right
 * form, and they may need CPU features. */
#include "foreign/foreign.h"
#include "target/targets.h"

bool tj_is_machine_op(Text name)
{
    for (const Target *const *target = tj_targets; *target; target++)
        if (tj_starts_with(name, (*target)->cpus->dialect))
            return true;
    return tj_starts_with(name, "llvm.intr.") ||
           tj_word_index(name, "llvm.inline_asm llvm.call_intrinsic") >= 0;
}

/* The one target that has the op, or NULL. */
static const Target *owner_of(const Spelling *spelling, Text name)
{
    const Target *const *target = tj_targets;
    for (; *target && !tj_starts_with(name, (*target)->cpus->dialect); target++) {
        const char *intrinsics = (*target)->cpus->intrinsics;
        if (memmem(spelling->key.at, spelling->key.count, intrinsics, strlen(intrinsics)))
            break;
    }
    return *target;
}

static bool refuse_target(Lowerer *l, const Target *owner)
{
    l->result->is_final |= !tj_failed(l->diag);
    return tj_unsupported(l, "needs an %s CPU, and this code is for %s: use %s%s", owner->title,
                          l->module->target->name, tj_option(l->diag, OPTION_TARGET_IS),
                          owner->name);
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

static const Answer *kept_answer(const Spelling *spelling)
{
    Question question = tj_question_of(spelling);
    question.only_if_kept = true;
    return tj_store_ask(spelling->l->module->store, &question, spelling->l->diag);
}

/* LLVM may also end the generator over an operand that is not constant, which no store remembers.
 */
static bool needs_constants(const Spelling *plain, const Spelling *with_constants)
{
    Lowerer *l = plain->l;
    if (kept_answer(with_constants) || tj_failed(l->diag))
        return true;
    Question question = tj_question_of(plain);
    const Answer *answer = tj_store_ask(l->module->store, &question, l->diag);
    if (l->diag->status == TJIT_ERR_GENERATOR)
        l->diag->status = TJIT_OK;
    return !answer || answer->kind > ANSWER_TEXT;
}

/* With or without its constants. */
static bool is_kept(const Spelling *spelling)
{
    Spelling with_constants = *spelling;
    return kept_answer(spelling) ||
           (tj_spell_constants(&with_constants, NULL) && kept_answer(&with_constants));
}

/* Earlier releases kept these ops under the plain key, and knew of no features. Their answers serve
 * only where no other can be had, as from a pack on a machine without the generator. */
static void ask_for_features(Spelling *spelling)
{
    Lowerer *l = spelling->l;
    Spelling machine = *spelling;
    const char *rest = memchr(spelling->key.at, '(', spelling->key.count);
    machine.key = (Chars){0};
    if (tj_add_to_key(l, &machine.key, MACHINE_KEY, strlen(MACHINE_KEY)) &&
        tj_add_to_key(l, &machine.key, rest,
                      (size_t)(spelling->key.at + spelling->key.count - rest)) &&
        (tj_store_can_generate(l->module->store) || is_kept(&machine) || !is_kept(spelling)))
        *spelling = machine;
}

/* Constants join the key only if the op needs them, since each then has a template of its own. */
bool tj_use_machine_op(Spelling *spelling, Operation *op, Text name)
{
    if (tj_is_scalable_spelling(spelling))
        return tj_read_scalable_op(spelling, op);
    bool is_assembly = tj_text_is(name, "llvm.inline_asm");
    Lowerer *l = spelling->l;
    const Target *owner = is_assembly ? l->module->target : owner_of(spelling, name);
    if (owner && owner != l->module->target)
        return refuse_target(l, owner);
    bool is_void = is_assembly && ends_with(spelling->key, "!llvm.void }");
    if (is_void || (is_assembly && ends_with(spelling->key, "() }")))
        spell_void_result(spelling, is_void ? "!llvm.void }" : "() }");
    if (owner && !tj_failed(l->diag))
        ask_for_features(spelling);
    Spelling with_constants = *spelling;
    if (!tj_failed(l->diag) && tj_spell_constants(&with_constants, NULL) &&
        needs_constants(spelling, &with_constants))
        *spelling = with_constants;
    return !tj_failed(l->diag) && tj_use_spelling(spelling, op) &&
           (!is_void || tj_result(l, op, tj_undef(l, l->none)));
}
