/* A valid program is never refused for how it is written. What the reader does not take goes to
 * MLIR, which first lowers only what the reader is known to lack, and failing that everything. */
#include "read/foreign/program.h"

#include "read/lex.h"
#include "read/limits.h"
#include "read/older/older.h"

#include <stdio.h>

typedef struct Program {
    Module *module;
    Arena *scratch;
    const ReadOptions *options;
    ReadResult *result;
    char what[112]; /* for Question.what */
} Program;

static bool is_bytecode(const ReadOptions *options)
{
    return options->length >= 4 && memcmp(options->text, "ML\xefR", 4) == 0;
}

static uint32_t original_offset(const Answer *answer, uint32_t offset)
{
    const Place *places = tj_answer_places(answer);
    uint32_t low = 0;
    for (uint32_t high = answer->num_places; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (places[middle].rewritten <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low && offset != TJ_NO_SOURCE ? places[low - 1].original : TJ_NO_SOURCE;
}

static void restore_offsets(Module *module, const Answer *answer)
{
    for (SymbolId id = 1; id < module->symbols.count; id++) {
        Symbol *symbol = &module->symbols.at[id];
        symbol->source = original_offset(answer, symbol->source);
        const Function *function = symbol->kind == SYMBOL_FUNCTION ? symbol->function : NULL;
        for (Value op = 1; function && op < function->num_ops; op++)
            function->sources[op] = original_offset(answer, function->sources[op]);
    }
}

static bool read_rewritten(const Program *p, const Answer *answer)
{
    Module *module = p->module;
    ReadOptions options = *p->options;
    options.text = tj_answer_text(answer);
    options.length = answer->text_bytes;
    options.is_padded = options.is_verified = true;
    options.is_strict = false; /* the generator has seen to that */
    _Static_assert((int)ANSWER_PADDING >= (int)TEXT_PADDING, "the reader looks this far ahead");
    tj_arena_reset(p->scratch);
    *p->result = (ReadResult){0};
    if (tj_module_reset(module) && tj_read(module, p->scratch, &options, p->result)) {
        restore_offsets(module, answer);
        return true;
    }
    module->diag->source = original_offset(answer, module->diag->source);
    return false;
}

static const Answer *ask(const Program *p, const char *kind, Question question)
{
    const Passes *passes = tj_store_passes(p->module->store);
    size_t strict_bytes = p->options->is_strict ? sizeof STRICT_FLAG : 0;
    size_t length = strlen(kind) + passes->flags_bytes + strict_bytes + 1 + p->options->length;
    tj_arena_reset(p->scratch);
    char *key = length < UINT32_MAX ? tj_arena_alloc(p->scratch, length) : NULL;
    if (!key)
        return NULL;
    char *end = stpcpy(key, kind);
    if (passes->flags)
        end = mempcpy(end, passes->flags, passes->flags_bytes);
    end = mempcpy(end, STRICT_FLAG, strict_bytes);
    *end++ = 0;
    if (p->options->length)
        memcpy(end, p->options->text, p->options->length);
    question.key = key;
    question.key_bytes = (uint32_t)length;
    question.is_transient = true;
    return tj_store_ask(p->module->store, &question, p->module->diag);
}

typedef enum Outcome { READ, NOT_REWRITTEN, NOT_READ } Outcome;

/* Starts from the error of the last attempt, and leaves the best one so far. */
static Outcome try_rewriting(const Program *p, const char *kind)
{
    Diag *diag = p->module->diag;
    const Diag before = *diag;
    if (p->result->is_final)
        return NOT_REWRITTEN;
    if (before.status != TJIT_ERR_INPUT && before.status != TJIT_ERR_UNSUPPORTED &&
        before.status != TJIT_ERR_GENERATOR)
        return NOT_REWRITTEN;
    diag->status = TJIT_OK;
    /* After a miss that could not be filled, an earlier run's rewriting may still serve. */
    Question question = {.what = p->what,
                         .source = before.source,
                         .only_if_kept = before.status == TJIT_ERR_GENERATOR};
    const Answer *answer = ask(p, kind, question);
    if (answer && answer->kind == ANSWER_TEXT)
        return read_rewritten(p, answer) ? READ : NOT_READ;
    if (!p->result->needs_rewrite || (!answer && !tj_failed(diag)))
        *diag = before; /* the reader's own complaint stands */
    else if (answer)
        tj_fail(diag, answer->kind == ANSWER_INVALID ? TJIT_ERR_INPUT : TJIT_ERR_UNSUPPORTED,
                answer->source == TJ_NO_SOURCE ? before.source : answer->source, "%s",
                tj_answer_text(answer));
    return NOT_REWRITTEN;
}

/* Names the op or type at `source`, for the messages about a rewriting that it made necessary. */
static void describe_cause(Program *p, uint32_t source)
{
    const char *at = p->options->text + (source < p->options->length ? source : p->options->length);
    const char *end = p->options->text + p->options->length;
    at += at < end && (*at == '"' || *at == '!');
    int length = 0;
    while (at + length < end && length < 64 && tj_char_is(at[length], CHAR_WORD))
        length++;
    if (length)
        snprintf(p->what, sizeof p->what, "the module as rewritten for '%.*s'", length, at);
    else
        snprintf(p->what, sizeof p->what, "the rewritten module");
}

static void explain(Diag *diag, const ReadOptions *options)
{
    static const char marker[] = "// -----";
    tj_blame_nesting(diag, options->text, options->length);
    tj_explain_older_syntax(diag, options->text, options->length);
    bool is_repeated = strstr(diag->message, "already declared") ||
                       strstr(diag->message, "defined twice") ||
                       strstr(diag->message, "redefinition of");
    size_t used = strlen(diag->message);
    if (is_repeated && diag->source < options->length &&
        memmem(options->text, diag->source, marker, strlen(marker)))
        snprintf(diag->message + used, sizeof diag->message - used,
                 "; '%s' is only a comment here, so give each part a file of its own", marker);
}

static bool demand_rewriting(Program *p, const char *cause)
{
    snprintf(p->what, sizeof p->what, "the module as rewritten for %s", cause);
    *p->result = (ReadResult){.needs_rewrite = true};
    p->module->diag->status = TJIT_OK;
    return tj_fail(p->module->diag, TJIT_ERR_UNSUPPORTED, TJ_NO_SOURCE, "%s is needed", p->what);
}

/* MLIR would add the module, so only the reader can tell that the text has none. */
static bool lacks_module(const Program *p)
{
    ReadOptions options = *p->options;
    options.is_strict = false;
    return options.needs_module && !tj_read(p->module, p->scratch, &options, p->result) &&
           p->module->diag->status == TJIT_ERR_ARGUMENT;
}

static bool read_as_written(Program *p)
{
    Store *store = p->module->store;
    PassScope scope = tj_store_passes(store)->scope;
    if (is_bytecode(p->options))
        return demand_rewriting(p, "its bytecode");
    if (scope == PASSES_ON_MODULE || (scope == PASSES_ON_OPS && p->options->is_strict))
        return !lacks_module(p) && demand_rewriting(p, "--pass-pipeline");
    uint32_t questions = tj_store_questions(store);
    if (!tj_read(p->module, p->scratch, p->options, p->result)) {
        describe_cause(p, p->module->diag->source);
        return false;
    }
    /* If no op has gone through the passes, they would not run at all. */
    return scope == PASSES_NONE || tj_store_questions(store) != questions ||
           demand_rewriting(p, "--pass-pipeline");
}

bool tj_read_program(Module *module, Arena *scratch, const ReadOptions *options, ReadResult *result,
                     bool *is_rewritten)
{
    *is_rewritten = false;
    Program p = {module, scratch, options, result, ""};
    if (read_as_written(&p))
        return true;
    Outcome outcome = try_rewriting(&p, MODULE_KEY);
    if (outcome == NOT_READ)
        outcome = try_rewriting(&p, LLVM_MODULE_KEY);
    *is_rewritten = outcome == READ;
    if (*is_rewritten)
        module->diag->message[0] = 0;
    else if (!is_bytecode(options))
        explain(module->diag, options);
    return *is_rewritten;
}
