/* Builds an op that the reader does not know. The store knows ops by their spelling, so this one
 * is spelled in the generic form. */
#include "read/foreign/foreign.h"

#include "base/hash.h"
#include "builder/builder.h"
#include "read/scalable/scalable.h"

/* Without printf, which would cost a small module more than its ops do. */
static void add_text(Spelling *s, const char *text, size_t length)
{
    if (!TJ_RESERVE(&s->r->local, s->key, length + 1))
        return;
    memcpy(s->key.at + s->key.count, text, length);
    s->key.count += (uint32_t)length;
    s->key.at[s->key.count] = '\0';
}

static void add(Spelling *s, const char *text)
{
    add_text(s, text, strlen(text));
}

static void add_number(Spelling *s, const char *before, uint32_t number, const char *after)
{
    char digits[10];
    size_t count = 0;
    do
        digits[sizeof digits - ++count] = (char)('0' + number % 10);
    while (number /= 10);
    add(s, before);
    add_text(s, digits + sizeof digits - count, count);
    add(s, after);
}

static void add_type(Spelling *s, TypeRef type)
{
    char none[1];
    size_t length = tj_type_print(type, none, sizeof none);
    if (TJ_RESERVE(&s->r->local, s->key, length + 1))
        s->key.count += (uint32_t)tj_type_print(type, s->key.at + s->key.count, length + 1);
}

static void add_operands(Spelling *s, bool with_names, bool with_types)
{
    add(s, "(");
    for (uint32_t i = 0; i < s->operands.count; i++) {
        add(s, i ? ", " : "");
        if (with_names)
            add_number(s, "%a", i, with_types ? ": " : "");
        if (with_types)
            add_type(s, s->operands.at[i].type);
    }
    add(s, ")");
}

static void spell(Spelling *s, tjit_op handle)
{
    uint32_t num_results = s->op->result_types.count;
    add(s, "op ");
    add_operands(s, true, true);
    add(s, " { ");
    if (num_results)
        add_number(s, "%r:", num_results, " = ");
    add(s, "\"");
    add_text(s, handle->name, (size_t)handle->name_length);
    add(s, "\"");
    add_operands(s, true, false);
    if (handle->attrs) {
        add(s, " ");
        add(s, handle->attrs);
    }
    add(s, " : ");
    add_operands(s, false, true);
    add(s, num_results == 1 ? " -> " : " -> (");
    for (uint32_t i = 0; i < num_results; i++) {
        add(s, i ? ", " : "");
        add_type(s, s->op->result_types.at[i]);
    }
    add(s, num_results == 1 ? " }" : ") }");
}

/* Fills in the answer and its type. */
static bool ask(tjit_builder *b, Spelling *spelling, KnownForeign *known)
{
    Reader *r = tj_reader_of(b);
    Question question = tj_question_of(spelling);
    uint32_t misses_before = tj_store_misses(r->module->store);
    const Answer *answer = known->answer = tj_ask(r, &question);
    b->num_misses += tj_store_misses(r->module->store) - misses_before;
    if (!answer)
        return false;
    const char *text = tj_answer_text(answer);
    if (answer->kind != ANSWER_TEMPLATE)
        return tj_fail(r->diag,
                       answer->kind == ANSWER_INVALID ? TJIT_ERR_INPUT : TJIT_ERR_UNSUPPORTED,
                       TJ_NO_SOURCE, "cannot compile %s: %s", question.what, text);
    known->answer_type = tj_parse_answer_type(r, &text);
    return known->answer_type != NULL;
}

/* Its key depends on more than its name and types, so it is asked for each time. */
static bool build_scalable(tjit_builder *b, Spelling *spelling)
{
    Store *store = spelling->r->module->store;
    uint32_t misses_before = tj_store_misses(store);
    bool is_built = tj_read_scalable_op(spelling, &b->op);
    b->num_misses += tj_store_misses(store) - misses_before;
    return is_built;
}

bool tj_builder_foreign(tjit_builder *b, tjit_op handle)
{
    Reader *r = tj_reader_of(b);
    Operation *op = &b->op;
    r->is_declined = false;
    op->results.count = 0;
    op->is_generic = false; /* its name has no quotes */
    Spelling spelling = {
        .r = r, .op = op, .operands = {op->operands.at, op->operands.count, op->operands.count}};
    TypeRef type = tj_call_type(r, tj_operands_from(op, 0), op->result_types.at,
                                op->result_types.count, false);
    if (!b->known_foreign)
        b->known_foreign = TJ_NEW_ZEROED(&b->scratch, KnownForeign, NUM_KNOWN_FOREIGN);
    if (!type || !b->known_foreign)
        return false;
    KnownForeign *known =
        &b->known_foreign[(tj_hash_mix(type->hash, (uintptr_t)handle) >> 32) % NUM_KNOWN_FOREIGN];
    if (known->handle != handle || known->use_type != type) {
        spell(&spelling, handle);
        if (tj_failed(r->diag))
            return false;
        if (tj_is_scalable_spelling(&spelling))
            return build_scalable(b, &spelling);
        *known = (KnownForeign){.handle = handle, .use_type = type};
        if (!ask(b, &spelling, known))
            return false;
    }
    return tj_use_template(&spelling, op, known->answer, known->answer_type);
}
