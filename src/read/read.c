/* The top of a file: what kind it is, its aliases, and its outermost ops. */
#include "read/core.h"
#include "read/verify/verify.h"

enum { MAX_TEXT_BYTES = INT32_MAX };

static bool starts_with(const char *at, const char *prefix)
{
    return strncmp(at, prefix, strlen(prefix)) == 0;
}

static bool is_llvm_ir(const char *at)
{
    return *at == ';' || (*at == '@' && strchr(at, '=')) ||
           tj_word_index(tj_word_at(at), "source_filename target define declare") >= 0;
}

static bool check_format(Reader *r)
{
    const char *text = r->text;
    if (starts_with(text, "ML\xEFR"))
        return tj_needs_rewrite(r, text, "its ops in bytecode");
    if (starts_with(text, "\xFF\xFE") || starts_with(text, "\xFE\xFF") ||
        (r->end - text >= 2 && (!text[0] || !text[1])))
        return tj_error_at(r, text, "this file is UTF-16 or UTF-32; save it as UTF-8");
    r->at = tj_skip_space(text + (starts_with(text, "\xEF\xBB\xBF") ? 3 : 0));
    if (starts_with(text, "BC\xC0\xDE") || is_llvm_ir(r->at))
        return tj_error_at(
            r, r->at, "this is LLVM IR, not MLIR; convert it with 'mlir-translate --import-llvm'");
    return true;
}

/* Not TJIT_ERR_INPUT, which would have MLIR rewrite the text and add the module. */
static bool refuse_implicit_module(Reader *r, const char *at)
{
    return tj_fail(r->diag, TJIT_ERR_ARGUMENT, (uint32_t)(at - r->text),
                   "source must contain a single top-level operation, a module; wrap it in "
                   "'module { }' or leave out --no-implicit-module");
}

/* `{-# ... #-}` holds resources, which are looked up when an attribute names one. */
static bool read_file(Reader *r)
{
    Hindsight *hindsight = tj_hindsight(r);
    bool has_ops = false;
    while (r->at < r->end) {
        if (*r->at == '#' || *r->at == '!') {
            if (!tj_parse_alias_definition(r))
                return false;
        } else if (starts_with(r->at, "{-#")) {
            if (!tj_skip_region(r))
                return false;
        } else if (has_ops && r->options->needs_module) {
            return refuse_implicit_module(r, r->at);
        } else if (has_ops && r->has_outer_module) {
            hindsight->is_wrapped = hindsight->is_news = true;
            return true;
        } else if (!tj_read_op(r)) {
            return false;
        } else {
            has_ops = true;
        }
        tj_arena_reset(&r->local);
    }
    if (r->options->needs_module && !r->has_outer_module)
        return refuse_implicit_module(r, tj_skip_space(r->text));
    if (r->has_older_syntax && r->renumbered_kind)
        return tj_error_at(r, r->renumbered_kind,
                           "this file is for an older MLIR, whose kinds had other numbers; print "
                           "it in custom form");
    hindsight->is_within_limits = true;
    return tj_verify_end(r) && tj_finish_symbols(r) && tj_verify_references(r) &&
           tj_link_modules(r) && tj_llvm_finish_module(r);
}

static bool read_once(Reader *r, Hindsight *hindsight)
{
    r->known_ops =
        r->options->known_ops ? r->options->known_ops : TJ_NEW_ZEROED(r->scratch, KnownOps, 1);
    bool is_read = r->known_ops && tj_build_init(&r->builder, r->module, r->scratch) &&
                   check_format(r) && tj_types_init(r) && tj_names_init(r) &&
                   tj_symbols_init(r, hindsight) && tj_calls_init(r) && read_file(r);
    tj_arena_free(&r->local);
    return is_read && !tj_failed(r->diag);
}

bool tj_read(Module *module, Arena *scratch, const ReadOptions *options, ReadResult *result)
{
    *result = (ReadResult){0};
    if (options->length > MAX_TEXT_BYTES)
        return tj_fail(module->diag, TJIT_ERR_RANGE, TJ_NO_SOURCE,
                       "the program is larger than 2 GiB");
    const char *text = options->text;
    if (!options->is_padded) {
        char *copy = tj_arena_alloc(scratch, options->length + TEXT_PADDING);
        if (!copy)
            return false;
        if (options->length)
            memcpy(copy, text, options->length);
        memset(copy + options->length, 0, TEXT_PADDING);
        text = copy;
    }
    for (Hindsight hindsight = {0};;) {
        Reader r = {.at = text,
                    .text = text,
                    .end = text + options->length,
                    .unverified_bytes = options->is_verified ? 0 : options->length,
                    .module = module,
                    .diag = module->diag,
                    .scratch = scratch,
                    .local = {.diag = module->diag},
                    .options = options,
                    .result = result};
        if (!read_once(&r, &hindsight))
            return false;
        if (!hindsight.is_news)
            return true;
        hindsight.is_news = false;
        *result = (ReadResult){0};
        if (!tj_module_reset(module))
            return false;
    }
}
