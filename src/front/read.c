/* Picks the source, and reads the program again if it learned something too late. */
#include "front/read.h"

#include "lower/lower.h"

bool tj_is_bytecode(const ReadOptions *options)
{
    return options->length >= 4 && memcmp(options->text, "ML\xefR", 4) == 0;
}

/* `text` is NULL for bytecode. */
static bool read_once(Lowerer *l, const char *text, Hindsight *hindsight)
{
    if (text) {
        l->text = text;
        l->end = text + l->options->length;
        l->checked_start = (uintptr_t)text;
        l->checked_bytes = l->options->is_verified ? 0 : l->options->length;
    } else {
        tj_have_no_text(l);
    }
    bool is_read = tj_lowerer_init(l, hindsight) && (text ? tj_read_text(l) : tj_read_bytecode(l));
    tj_arena_free(&l->local);
    return is_read && !tj_failed(l->diag);
}

bool tj_read(Module *module, Arena *scratch, const ReadOptions *options, ReadResult *result)
{
    *result = (ReadResult){0};
    const char *text = NULL;
    if (!tj_is_bytecode(options) &&
        !(text = options->is_padded
                     ? options->text
                     : tj_padded_copy(
                           scratch, (Text){options->length ? options->text : "", options->length})))
        return false;
    for (Hindsight hindsight = {0};;) {
        Lowerer l = {.module = module,
                     .diag = module->diag,
                     .scratch = scratch,
                     .local = {.diag = module->diag},
                     .options = options,
                     .result = result};
        if (!read_once(&l, text, &hindsight))
            return false;
        if (!hindsight.is_news)
            return true;
        hindsight.is_news = false;
        *result = (ReadResult){0};
        if (!tj_module_reset(module))
            return false;
    }
}

/* Not TJIT_ERR_INPUT, which would have MLIR rewrite the text and add the module. */
bool tj_refuse_implicit_module(Lowerer *l, const char *at)
{
    return tj_fail(l->diag, TJIT_ERR_ARGUMENT, tj_source(l, at),
                   "source must contain a single top-level operation, a module; wrap it in "
                   "'module { }' or leave out %s",
                   tj_option(l->diag, OPTION_EXPLICIT_MODULE));
}
