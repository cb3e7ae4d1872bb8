/* A valid program is never refused for how it is written. What the reader does not take goes to
 * MLIR, which first lowers only what the reader is known to lack, and failing that everything. */
#include "front/program.h"

#include "base/pages.h"
#include "dialects/older/older.h"
#include "front/bytecode/origin.h"
#include "front/weights.h"
#include "lower/stop.h"
#include "mlir/limits.h"

#include <stdio.h>

typedef struct Attempt {
    Module *module;
    Arena *scratch;
    const ReadOptions *options;
    ReadResult *result;
    char what[112];       /* for Question.what */
    const char *declared; /* for ReadOptions */
    Stripped stripped;
    bool is_stripped, has_stand_ins; /* it has been tried; the latest answer is about that */
} Attempt;

static uint32_t unstripped(const Attempt *a, uint32_t offset)
{
    return a->has_stand_ins ? tj_unstripped_offset(&a->stripped, offset) : offset;
}

static uint32_t original_offset(const Attempt *a, const Answer *answer, uint32_t offset)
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
    return low && offset != TJ_NO_SOURCE ? unstripped(a, places[low - 1].original) : TJ_NO_SOURCE;
}

static void restore_offsets(const Attempt *a, const Answer *answer)
{
    Module *module = a->module;
    Stops *stops = a->result->stops;
    for (uint32_t i = 0; stops && i < stops->sites.count; i++)
        stops->sites.at[i].source = original_offset(a, answer, stops->sites.at[i].source);
    for (SymbolId id = 1; id < module->symbols.count; id++) {
        Symbol *symbol = &module->symbols.at[id];
        symbol->source = original_offset(a, answer, symbol->source);
        const Function *function = symbol->kind == SYMBOL_FUNCTION ? symbol->function : NULL;
        for (Value op = 1; function && op < function->num_ops; op++)
            function->sources[op] = original_offset(a, answer, function->sources[op]);
    }
}

/* The answer goes before the module is compiled. */
static bool keep_labels(const Attempt *a, const Answer *answer)
{
    size_t start = tj_answer_text_length(answer) + ANSWER_PADDING;
    if (start >= answer->text_bytes)
        return true;
    Text labels = {tj_answer_text(answer) + start, answer->text_bytes - start};
    a->result->labels = (Text){tj_padded_copy(a->module->arena, labels), labels.length};
    return a->result->labels.at != NULL;
}

static bool read_rewritten(const Attempt *a, const Answer *answer)
{
    Module *module = a->module;
    ReadOptions options = *a->options;
    options.text = tj_answer_text(answer);
    options.length = tj_answer_text_length(answer);
    options.is_padded = options.is_verified = true;
    options.stand_ins = a->has_stand_ins ? &a->stripped.stand_ins : NULL;
    options.declared = a->declared;
    options.adds_callers |= a->declared && *a->declared;
    options.is_strict = false; /* the generator has seen to that */
    _Static_assert((int)ANSWER_PADDING >= (int)TEXT_PADDING, "the reader looks this far ahead");
    tj_arena_reset(a->scratch);
    *a->result = (ReadResult){0};
    bool is_read = tj_module_reset(module) && tj_read(module, a->scratch, &options, a->result);
    if (is_read)
        restore_offsets(a, answer);
    else
        module->diag->source = original_offset(a, answer, module->diag->source);
    return keep_labels(a, answer) && is_read;
}

static const Answer *ask_about(const Attempt *a, const char *kind, Text program, Question question)
{
    const Passes *passes = tj_store_passes(a->module->store);
    size_t strict_bytes = a->options->is_strict ? sizeof STRICT_FLAG : 0;
    size_t length = strlen(kind) + passes->flags_bytes + strict_bytes + 1 + program.length;
    tj_arena_reset(a->scratch);
    char *key = length <= INT32_MAX ? tj_arena_alloc(a->scratch, length) : NULL;
    if (!key)
        return NULL;
    char *end = stpcpy(key, kind);
    if (passes->flags)
        end = mempcpy(end, passes->flags, passes->flags_bytes);
    end = mempcpy(end, STRICT_FLAG, strict_bytes);
    *end++ = 0;
    if (program.length)
        memcpy(end, program.at, program.length);
    question.key = key;
    question.key_bytes = (uint32_t)length;
    question.is_transient = true;
    return tj_store_ask(a->module->store, &question, a->module->diag);
}

/* A user's passes may want to see the weights. */
static bool strip_weights(Attempt *a)
{
    Module *module = a->module;
    if (a->is_stripped)
        return true;
    a->is_stripped = true;
    tj_pages_free(tj_arena_take_pages(module->arena)); /* of the reading that failed */
    tj_arena_reset(a->scratch);
    return a->options->length < MIN_WEIGHTS_BYTES ||
           tj_store_passes(module->store)->scope != PASSES_NONE ||
           (tj_is_bytecode(a->options) ? tj_strip_bytecode : tj_strip_text)(
               a->options, module->arena, a->scratch, &a->stripped);
}

/* The whole program goes only if there is no answer without its weights. */
static const Answer *ask(Attempt *a, const char *kind, Question question)
{
    Diag *diag = a->module->diag;
    Text whole = {a->options->text, a->options->length};
    if (!strip_weights(a))
        return NULL;
    if (!a->stripped.stand_ins.list.count)
        return ask_about(a, kind, whole, question);
    Text stripped = {a->stripped.program.at, a->stripped.program.count};
    const Answer *answer = ask_about(a, kind, stripped, question);
    a->has_stand_ins = answer && answer->kind != ANSWER_FAILED;
    if (a->has_stand_ins || (tj_failed(diag) && diag->status != TJIT_ERR_GENERATOR))
        return answer;
    diag->status = TJIT_OK;
    return ask_about(a, kind, whole, question);
}

static void take_error(const Attempt *a, const Answer *answer, uint32_t source)
{
    Diag *diag = a->module->diag;
    if (answer->source != TJ_NO_SOURCE && keep_labels(a, answer))
        source = unstripped(a, answer->source);
    tj_fail(diag, answer->kind == ANSWER_INVALID ? TJIT_ERR_INPUT : TJIT_ERR_UNSUPPORTED, source,
            "%s%s", tj_answer_text(answer), tj_option(diag, answer->option));
}

typedef enum Outcome { READ, NOT_REWRITTEN, NOT_READ } Outcome;

/* Starts from the error of the last attempt, and leaves the best one so far. */
static Outcome try_rewriting(Attempt *a, const char *kind)
{
    Diag *diag = a->module->diag;
    const Diag before = *diag;
    if (a->result->is_final)
        return NOT_REWRITTEN;
    if (before.status != TJIT_ERR_INPUT && before.status != TJIT_ERR_UNSUPPORTED &&
        before.status != TJIT_ERR_GENERATOR)
        return NOT_REWRITTEN;
    diag->status = TJIT_OK;
    /* After a miss that could not be filled, an earlier run's rewriting may still serve. */
    Question question = {.what = a->what,
                         .source = before.source,
                         .only_if_kept = before.status == TJIT_ERR_GENERATOR};
    const Answer *answer = ask(a, kind, question);
    if (answer && answer->kind == ANSWER_TEXT)
        return read_rewritten(a, answer) ? READ : NOT_READ;
    if (!a->result->needs_rewrite || (!answer && !tj_failed(diag)))
        *diag = before; /* the reader's own complaint stands */
    else if (answer)
        take_error(a, answer, before.source);
    return NOT_REWRITTEN;
}

/* Names the op or type at `source`, for the messages about a rewriting that it made necessary. */
static void describe_cause(Attempt *a, uint32_t source)
{
    const char *at = a->options->text + (source < a->options->length ? source : a->options->length);
    const char *end = a->options->text + a->options->length;
    at += at < end && (*at == '"' || *at == '!');
    int length = 0;
    while (at + length < end && length < 64 && tj_char_is(at[length], CHAR_WORD))
        length++;
    if (length)
        snprintf(a->what, sizeof a->what, "the module as rewritten for '%.*s'", length, at);
    else
        snprintf(a->what, sizeof a->what, "the rewritten module");
}

static void describe_bytecode(Attempt *a, uint32_t source)
{
    Text bytes = {a->options->text, a->options->length};
    Diag own = {.allocator = a->module->diag->allocator};
    Arena arena = {.diag = &own};
    BytecodeFile file = {.diag = &own, .arena = &arena};
    Origin origin = source != TJ_NO_SOURCE && tj_open_bytecode(&file, bytes)
                        ? tj_bytecode_origin(&file, source, &(Chars){0})
                        : (Origin){0};
    if (origin.op_length)
        snprintf(a->what, sizeof a->what, "the module as rewritten for '%.*s'",
                 (int)(origin.op_length < 64 ? origin.op_length : 64), origin.op);
    else
        snprintf(a->what, sizeof a->what,
                 "the module as rewritten for its bytecode, which MLIR 22 did not write");
    tj_arena_free(&arena);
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

static bool demand_rewriting(Attempt *a)
{
    snprintf(a->what, sizeof a->what, "the module as rewritten for %s",
             tj_option(a->module->diag, OPTION_PASSES));
    *a->result = (ReadResult){.needs_rewrite = true};
    a->module->diag->status = TJIT_OK;
    return tj_fail(a->module->diag, TJIT_ERR_UNSUPPORTED, TJ_NO_SOURCE, "%s is needed", a->what);
}

/* MLIR would add the module, so only the reader can tell that the text has none. */
static bool lacks_module(const Attempt *a)
{
    ReadOptions options = *a->options;
    options.is_strict = false;
    return options.needs_module && !tj_read(a->module, a->scratch, &options, a->result) &&
           a->module->diag->status == TJIT_ERR_ARGUMENT;
}

static bool read_as_written(Attempt *a)
{
    Store *store = a->module->store;
    PassScope scope = tj_store_passes(store)->scope;
    if (scope == PASSES_ON_MODULE || (scope == PASSES_ON_OPS && a->options->is_strict))
        return !lacks_module(a) && demand_rewriting(a);
    uint32_t questions = tj_store_questions(store);
    if (!tj_read(a->module, a->scratch, a->options, a->result)) {
        (tj_is_bytecode(a->options) ? describe_bytecode : describe_cause)(a,
                                                                          a->module->diag->source);
        return false;
    }
    /* If no op has gone through the passes, they would not run at all. */
    return scope == PASSES_NONE || tj_store_questions(store) != questions || demand_rewriting(a);
}

/* A function that MLIR lowers loses the memrefs of its type, which a binding needs. */
static void read_declarations(Attempt *a)
{
    Module *module = a->module;
    const Diag before = *module->diag;
    ReadOptions options = *a->options;
    ReadResult result;
    options.skips_bodies = true;
    module->diag->status = TJIT_OK;
    tj_arena_reset(a->scratch);
    if (tj_module_reset(module) && tj_read(module, a->scratch, &options, &result))
        a->declared = result.interface;
    if (module->diag->status != TJIT_ERR_MEMORY)
        *module->diag = before;
}

static bool may_have_tensors(const ReadOptions *options)
{
    return tj_is_bytecode(options) ||
           memmem(options->text, options->length, "tensor", strlen("tensor"));
}

bool tj_read_program(Module *module, Arena *scratch, const ReadOptions *options, ReadResult *result,
                     bool *is_rewritten)
{
    *is_rewritten = false;
    Attempt a = {module, scratch, options, result, .what = ""};
    if (read_as_written(&a))
        return true;
    if (options->binding && result->needs_rewrite)
        read_declarations(&a);
    bool has_tensors = may_have_tensors(options);
    Outcome outcome = try_rewriting(&a, has_tensors ? TENSOR_MODULE_KEY : MODULE_KEY);
    if (outcome == NOT_READ)
        outcome = try_rewriting(&a, has_tensors ? LLVM_TENSOR_MODULE_KEY : LLVM_MODULE_KEY);
    *is_rewritten = outcome == READ;
    if (*is_rewritten)
        module->diag->message[0] = 0;
    else if (!tj_is_bytecode(options))
        explain(module->diag, options);
    return *is_rewritten;
}
