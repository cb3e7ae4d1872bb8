/* Chooses how an op or a type that the reader does not know is taken. */
#include "foreign/foreign.h"

#include "lower/features.h"
#include "mlir/hooks.h"
#include "syntax/extent.h"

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

bool tj_may_stand_alone(const Lowerer *l, Text name)
{
    return l->function_type && !is_of_whole_module(name) &&
           !tj_starts_with(name, "llvm.intr.coro.");
}

bool tj_drops_scripts(const Lowerer *l)
{
    return !l->options->is_strict && tj_store_passes(l->module->store)->scope == PASSES_NONE;
}

Question tj_question_of(const Spelling *spelling)
{
    return (Question){.key = spelling->key.at,
                      .key_bytes = spelling->key.count,
                      .what = tj_quoted_op_name(spelling->l, spelling->op),
                      .source = tj_source(spelling->l, spelling->op->start)};
}

const Answer *tj_ask(Lowerer *l, const Question *question)
{
    const Answer *answer = tj_store_ask(l->module->store, question, l->diag);
    if (!answer || answer->kind != ANSWER_FAILED)
        return answer;
    tj_fail(l->diag, TJIT_ERR_GENERATOR, question->source, "cannot generate %s: %s%s",
            question->what, tj_answer_text(answer), tj_option(l->diag, answer->option));
    return NULL;
}

bool tj_rewrite_for(Lowerer *l, const Operation *op)
{
    return tj_needs_rewrite(l, op->start, tj_quoted_op_name(l, op));
}

TypeRef tj_parse_answer_type(Lowerer *l, const char **text)
{
    Parser *p = TJ_PARSER_AT(l, *text);
    TypeRef type = tj_parse_type(p);
    *text = p->at;
    return type;
}

bool tj_retype(TypedValue *value, TypeRef type)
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

static int num_missing(const Lowerer *l, const Template *t)
{
    return __builtin_popcount(t->features & ~tj_store_features(l->module->store));
}

/* The first that the CPU can run; or else the nearest, to tell what it lacks. */
static const Template *template_for_cpu(const Lowerer *l, const Answer *answer)
{
    const Template *best = tj_answer_template(answer);
    for (const Template *t = best; (t = tj_template_next(t));)
        best = num_missing(l, t) < num_missing(l, best) ? t : best;
    return best;
}

bool tj_use_spelling(const Spelling *spelling, Operation *op)
{
    Lowerer *l = spelling->l;
    Question question = tj_question_of(spelling);
    const Answer *answer = tj_ask(l, &question);
    if (!answer)
        return false;
    const char *text = tj_answer_text(answer);
    if (answer->kind == ANSWER_TEXT)
        return tj_refuse_feature(l, text);
    if (answer->kind != ANSWER_TEMPLATE) {
        l->result->needs_rewrite = true;
        return tj_fail(l->diag, TJIT_ERR_UNSUPPORTED, question.source, "cannot compile %s: %s%s",
                       question.what, text, tj_option(l->diag, answer->option));
    }
    TypeRef type = tj_parse_answer_type(l, &text);
    return type && tj_use_template(spelling, op, template_for_cpu(l, answer), type);
}

static bool read_as_spelled(Spelling *spelling, Operation *op)
{
    return tj_is_scalable_spelling(spelling) ? tj_read_scalable_op(spelling, op)
                                             : tj_use_spelling(spelling, op);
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
    bool is_linalg = tj_starts_with(name, "linalg.") && !names_a_symbol(op->start);
    /* The region of these is a part of the op. Any other holds the user's program. */
    if (is_linalg || tj_starts_with(name, "vector."))
        return tj_spell(spelling, "op ", SPELL_EXACT) && read_as_spelled(spelling, op);
    if (!tj_spell(spelling, "op ", SPELL_OUTLINE))
        return false;
    if (!spelling->regions.count)
        return tj_is_machine_op(name) ? tj_use_machine_op(spelling, op, name)
                                      : read_as_spelled(spelling, op);
    return tj_spell(spelling, "recipe ", SPELL_OUTLINE) && tj_expand_recipe(spelling, op);
}

bool tj_read_foreign(Parser *p, Operation *op)
{
    if (tj_is_recipe_op(p->l, op))
        return tj_read_recipe_op(p, op);
    if (!tj_check_op_name(p->l, op))
        return false;
    Text name = tj_op_name_at(op->start);
    if (!p->l->region && !op->num_named_results && tj_starts_with(name, "transform.") &&
        tj_drops_scripts(p->l)) {
        p->at = tj_op_end(op->start);
        return true;
    }
    if (!tj_may_stand_alone(p->l, name))
        return tj_rewrite_for(p->l, op);
    Spelling spelling = {.l = p->l, .p = p, .op = op};
    if (!read_op(&spelling, op, name))
        return false;
    p->at = spelling.end;
    return true;
}

/* NULL if it has none. */
static TypeRef ask_for_lowered(Lowerer *l, const SourceType *type)
{
    Text name = tj_word_at(type->name + 1);
    if (*type->name != '!' || is_of_whole_module(name) || tj_starts_with(name, "llvm."))
        return NULL;
    size_t size_bytes = sizeof "type " + strlen(type->name);
    char *key = tj_arena_alloc(l->scratch, size_bytes);
    if (!key)
        return NULL;
    snprintf(key, size_bytes, "type %s", type->name);
    Question question = {
        .key = key, .key_bytes = (uint32_t)size_bytes - 1, .what = key, .source = l->ir.source};
    const Answer *answer = tj_ask(l, &question);
    if (!answer || answer->kind != ANSWER_TEXT)
        return NULL;
    const char *text = tj_answer_text(answer);
    return tj_parse_answer_type(l, &text);
}

void tj_split_foreign(Lowerer *l, SourceType *type)
{
    TypeRef lowered = type->element;
    if (!lowered)
        lowered = strcmp(type->name, ML_PROGRAM_TOKEN) == 0 ? l->i8 : ask_for_lowered(l, type);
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
