/* Chooses how an op or a type that the reader does not know is taken. */
#include "read/foreign/foreign.h"

#include "read/foreign/extent.h"
#include "read/scalable/scalable.h"

#include <stdio.h>

/* What these mean depends on the rest of the module, so asking for one op is a waste. */
static bool is_of_whole_module(Text name)
{
    const char *dot = name.length ? memchr(name.at, '.', name.length) : NULL;
    return !dot ||
           tj_word_index((Text){name.at, (size_t)(dot - name.at)},
                         "async bufferization func gpu omp quant shape sparse_tensor tensor "
                         "tosa transform") >= 0;
}

static bool starts_with(Text text, const char *prefix)
{
    return text.length >= strlen(prefix) && memcmp(text.at, prefix, strlen(prefix)) == 0;
}

Question tj_question_of(const Spelling *spelling)
{
    return (Question){.key = spelling->key.at,
                      .key_bytes = spelling->key.count,
                      .what = tj_quoted_op_name(spelling->r, spelling->op),
                      .source = tj_source(spelling->r, spelling->op->start)};
}

const Answer *tj_ask(Reader *r, const Question *question)
{
    const Answer *answer = tj_store_ask(r->module->store, question, r->diag);
    if (!answer || answer->kind != ANSWER_FAILED)
        return answer;
    tj_fail(r->diag, TJIT_ERR_GENERATOR, question->source, "cannot generate %s: %s", question->what,
            tj_answer_text(answer));
    return NULL;
}

bool tj_rewrite_for(Reader *r, const Operation *op)
{
    return tj_needs_rewrite(r, op->start, tj_quoted_op_name(r, op));
}

TypeRef tj_parse_answer_type(Reader *r, const char **text)
{
    const char *saved = tj_enter_attr(r, *text);
    TypeRef type = tj_parse_type(r);
    *text = r->at;
    r->at = saved;
    return type;
}

bool tj_retype(Val *value, TypeRef type)
{
    TypeRef old = value->type;
    if (!type->is_native || old->num_parts != type->num_parts || old->is_boxed != type->is_boxed ||
        old->size_bytes != type->size_bytes)
        return false;
    for (uint32_t i = 0; i < type->num_parts; i++)
        if (old->parts[i].type != type->parts[i].type)
            return false;
    value->type = type;
    return true;
}

/* `*is_done` stays false if this op's kernel must know its shapes. */
static bool read_for_any_shape(Spelling *spelling, Operation *op, bool *is_done)
{
    Reader *r = spelling->r;
    if (!tj_spell(spelling, "shapes ", SPELL_ANY_SHAPE))
        return false;
    if (!spelling->has_plain_memrefs)
        return true;
    Question question = tj_question_of(spelling);
    const Answer *answer = tj_ask(r, &question);
    if (!answer || answer->kind != ANSWER_TEMPLATE)
        return answer != NULL;
    const char *text = tj_answer_text(answer);
    TypeRef type = tj_parse_answer_type(r, &text);
    *is_done = true;
    /* For sizes that disagree, MLIR has the message. */
    return type && (tj_shapes_agree(spelling, text) ? tj_use_template(spelling, op, answer, type)
                                                    : tj_rewrite_for(r, op));
}

bool tj_use_spelling(const Spelling *spelling, Operation *op)
{
    Reader *r = spelling->r;
    Question question = tj_question_of(spelling);
    const Answer *answer = tj_ask(r, &question);
    if (!answer)
        return false;
    if (answer->kind != ANSWER_TEMPLATE) {
        r->result->needs_rewrite = true;
        return tj_fail(r->diag, TJIT_ERR_UNSUPPORTED, question.source, "cannot compile %s: %s",
                       question.what, tj_answer_text(answer));
    }
    const char *text = tj_answer_text(answer);
    TypeRef type = tj_parse_answer_type(r, &text);
    return type && tj_require_features(r, tj_answer_template(answer)->features) &&
           tj_use_template(spelling, op, answer, type);
}

static bool read_as_spelled(Spelling *spelling, Operation *op)
{
    return tj_is_scalable_spelling(spelling) ? tj_read_scalable_op(spelling, op)
                                             : tj_use_spelling(spelling, op);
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
    Reader *r = spelling->r;
    Chars old = spelling->key;
    const char *body = (const char *)memchr(old.at, '{', old.count) + strlen("{ ");
    const char *name = *body == '%' ? body + strlen("%r:1 = ") : body;
    spelling->key = (Chars){0};
    return tj_add_to_key(r, &spelling->key, old.at, (size_t)(body - old.at)) &&
           tj_add_to_key(r, &spelling->key, "%void = ", strlen("%void = ")) &&
           tj_add_to_key(r, &spelling->key, name,
                         (size_t)(old.at + old.count - strlen(ending) - name)) &&
           tj_add_to_key(r, &spelling->key, "!llvm.void }", strlen("!llvm.void }"));
}

/* LLVM may also end the generator over an operand that is not constant, which no store remembers.
 */
static bool needs_constants(const Spelling *plain, const Spelling *with_constants)
{
    Reader *r = plain->r;
    Question question = tj_question_of(with_constants);
    question.only_if_kept = true;
    if (tj_store_ask(r->module->store, &question, r->diag) || tj_failed(r->diag))
        return true;
    question = tj_question_of(plain);
    const Answer *answer = tj_store_ask(r->module->store, &question, r->diag);
    if (r->diag->status == TJIT_ERR_GENERATOR)
        r->diag->status = TJIT_OK;
    return !answer || answer->kind != ANSWER_TEMPLATE;
}

/* Constants join the key only if the op needs them, since each then has a template of its own. */
static bool read_machine_op(Spelling *spelling, Operation *op, bool is_assembly)
{
    Reader *r = spelling->r;
    bool is_void = is_assembly && ends_with(spelling->key, "!llvm.void }");
    if (is_void || (is_assembly && ends_with(spelling->key, "() }")))
        spell_void_result(spelling, is_void ? "!llvm.void }" : "() }");
    Spelling with_constants = *spelling;
    if (!tj_failed(r->diag) && tj_spell_constants(&with_constants, NULL) &&
        needs_constants(spelling, &with_constants))
        *spelling = with_constants;
    return !tj_failed(r->diag) && tj_use_spelling(spelling, op) &&
           (!is_void || tj_result(r, op, tj_undef(r, r->none)));
}

static bool names_a_symbol(const char *at)
{
    for (const char *end = tj_op_end(at); at < end; at = tj_skip_space(tj_token_end(at)))
        if (*at == '@')
            return true;
    return false;
}

static bool read_op(Spelling *spelling, Operation *op, Text name)
{
    /* A kernel cannot reach the program's symbols, but loops from a recipe can. */
    bool is_linalg = starts_with(name, "linalg.") && !names_a_symbol(op->start);
    bool is_done = false;
    if (is_linalg && !read_for_any_shape(spelling, op, &is_done))
        return false;
    if (is_done)
        return true;
    /* The region of these is a part of the op. Any other holds the user's program. */
    if (is_linalg || starts_with(name, "vector."))
        return tj_spell(spelling, "op ", SPELL_EXACT) && read_as_spelled(spelling, op);
    if (!tj_spell(spelling, "op ", SPELL_OUTLINE))
        return false;
    if ((starts_with(name, "llvm.intr.") ||
         tj_word_index(name, "llvm.inline_asm llvm.call_intrinsic") >= 0) &&
        !tj_is_scalable_spelling(spelling))
        return read_machine_op(spelling, op, tj_text_is(name, "llvm.inline_asm"));
    if (!spelling->regions.count)
        return read_as_spelled(spelling, op);
    return tj_spell(spelling, "recipe ", SPELL_OUTLINE) && tj_expand_recipe(spelling, op);
}

bool tj_read_foreign(Reader *r, Operation *op)
{
    if (tj_is_recipe_op(r, op))
        return tj_read_recipe_op(r, op);
    Text name = tj_op_name_at(op->start);
    if (!r->function_type || is_of_whole_module(name) || starts_with(name, "llvm.intr.coro."))
        return tj_rewrite_for(r, op);
    Spelling spelling = {.r = r, .op = op};
    if (!read_op(&spelling, op, name))
        return false;
    r->at = spelling.end;
    return true;
}

void tj_split_foreign(Reader *r, SourceType *type)
{
    Text name = tj_word_at(type->name + 1);
    if (*type->name != '!' || is_of_whole_module(name) || starts_with(name, "llvm."))
        return;
    size_t size_bytes = sizeof "type " + strlen(type->name);
    char *key = tj_arena_alloc(r->scratch, size_bytes);
    if (!key)
        return;
    snprintf(key, size_bytes, "type %s", type->name);
    Question question = {.key = key,
                         .key_bytes = (uint32_t)size_bytes - 1,
                         .what = key,
                         .source = tj_source(r, r->at)};
    const Answer *answer = tj_ask(r, &question);
    if (!answer || answer->kind != ANSWER_TEXT)
        return;
    const char *text = tj_answer_text(answer);
    TypeRef lowered = tj_parse_answer_type(r, &text);
    if (!lowered || !lowered->is_native)
        return;
    type->element = lowered;
    type->machine = lowered->machine;
    type->is_boxed = lowered->is_boxed;
    type->num_parts = lowered->num_parts;
    type->parts = lowered->parts;
    type->size_bytes = lowered->size_bytes;
    type->align_bytes = lowered->align_bytes;
    type->is_native = true;
}
