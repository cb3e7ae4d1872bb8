/* A foreign op that has no text. The store knows ops by their spelling, so this one is spelled in
 * the generic form. */
#include "base/hash.h"
#include "foreign/foreign.h"

/* An op that the module has used on these types, which need not be spelled again. */
typedef struct KnownForeign {
    const void *form;
    TypeRef use_type, answer_type;
    const Answer *answer;
} KnownForeign;

enum { NUM_KNOWN_FOREIGN = 32 };

static void add(Spelling *s, const char *text)
{
    tj_append_string(&s->l->local, &s->key, text);
}

static void add_number(Spelling *s, const char *before, uint32_t number, const char *after)
{
    add(s, before);
    tj_append_integer(&s->l->local, &s->key, number);
    add(s, after);
}

static void add_operands(Spelling *s, bool with_names, bool with_types)
{
    add(s, "(");
    for (uint32_t i = 0; i < s->operands.count; i++) {
        add(s, i ? ", " : "");
        if (with_names)
            add_number(s, "%a", i, with_types ? ": " : "");
        if (with_types)
            tj_append_type(&s->l->local, &s->key, s->operands.at[i].type);
    }
    add(s, ")");
}

static bool spell(Spelling *s, Text name)
{
    const Operation *op = s->op;
    uint32_t num_results = op->result_types.count;
    add(s, "op ");
    add_operands(s, true, true);
    add(s, " { ");
    if (num_results)
        add_number(s, "%r:", num_results, " = ");
    add(s, "\"");
    tj_append(&s->l->local, &s->key, name);
    add(s, "\"");
    add_operands(s, true, false);
    add(s, op->attrs.count ? " " : "");
    if (op->attrs.count && !tj_append_entries(s->l, &s->key, op->attrs.at, op->attrs.count))
        return tj_rewrite_for(s->l, op);
    add(s, " : ");
    add_operands(s, false, true);
    add(s, num_results == 1 ? " -> " : " -> (");
    for (uint32_t i = 0; i < num_results; i++) {
        add(s, i ? ", " : "");
        tj_append_type(&s->l->local, &s->key, op->result_types.at[i]);
    }
    add(s, num_results == 1 ? " }" : ") }");
    return !tj_failed(s->l->diag);
}

/* Fills in the answer and its type. */
static bool ask(const Spelling *spelling, KnownForeign *known)
{
    Lowerer *l = spelling->l;
    Question question = tj_question_of(spelling);
    const Answer *answer = known->answer = tj_ask(l, &question);
    if (!answer)
        return false;
    const char *text = tj_answer_text(answer);
    if (answer->kind != ANSWER_TEMPLATE) {
        l->result->needs_rewrite = true;
        return tj_fail(l->diag,
                       answer->kind == ANSWER_INVALID ? TJIT_ERR_INPUT : TJIT_ERR_UNSUPPORTED,
                       question.source, "cannot compile %s: %s%s", question.what, text,
                       tj_option(l->diag, answer->option));
    }
    known->answer_type = tj_parse_answer_type(l, &text);
    return known->answer_type != NULL;
}

static bool can_be_spelled(Lowerer *l, const Operation *op, Text name)
{
    bool has_parts = true;
    for (uint32_t i = 0; i < op->operands.count; i++)
        has_parts &= op->operands.at[i].type->is_native && !tj_is_tensor(op->operands.at[i].type);
    return has_parts && tj_may_stand_alone(l, name) && !op->regions.count && !op->successors.count;
}

bool tj_lower_foreign(Lowerer *l, Operation *op, const void *form)
{
    Text name = tj_word_at(op->start);
    l->is_declined = false;
    op->def = NULL;
    op->results.count = 0;
    if (!can_be_spelled(l, op, name))
        return tj_check_op_name(l, op) && tj_rewrite_for(l, op);
    for (uint32_t i = 0; i < op->operands.count; i++)
        l->result->keeps_addresses |= op->operands.at[i].type->kind == TYPE_MEMREF;
    Spelling spelling = {
        .l = l, .op = op, .operands = {op->operands.at, op->operands.count, op->operands.count}};
    TypeRef type = tj_call_type(l, tj_operands_from(op, 0), op->result_types.at,
                                op->result_types.count, false);
    if (!l->known_foreign)
        l->known_foreign = TJ_NEW_ZEROED(l->scratch, KnownForeign, NUM_KNOWN_FOREIGN);
    if (!type || !l->known_foreign)
        return false;
    KnownForeign *known =
        &l->known_foreign[(tj_hash_mix(type->hash, (uintptr_t)form) >> 32) % NUM_KNOWN_FOREIGN];
    if (!form || known->form != form || known->use_type != type) {
        if (!tj_check_op_name(l, op) || !spell(&spelling, name))
            return false;
        /* The keys of these depend on more than the form and the types. */
        if (tj_is_machine_op(name))
            return tj_use_machine_op(&spelling, op, name);
        if (tj_is_scalable_spelling(&spelling))
            return tj_read_scalable_op(&spelling, op);
        *known = (KnownForeign){.form = form, .use_type = type};
        if (!ask(&spelling, known))
            return false;
    }
    return tj_use_template(&spelling, op, tj_answer_template(known->answer), known->answer_type);
}
