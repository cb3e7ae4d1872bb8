/* The top of a file: what kind it is, its aliases, and its outermost ops. */
#include "front/read.h"
#include "front/text/text.h"

static bool starts_with(const char *at, const char *prefix)
{
    return strncmp(at, prefix, strlen(prefix)) == 0;
}

static bool is_llvm_ir(const char *at)
{
    return *at == ';' || (*at == '@' && strchr(at, '=')) ||
           tj_word_index(tj_word_at(at), "source_filename target define declare") >= 0;
}

static bool check_format(Parser *p)
{
    const char *text = p->l->text;

    if (starts_with(text, "\xFF\xFE") || starts_with(text, "\xFE\xFF") ||
        (p->l->end - text >= 2 && (!text[0] || !text[1])))
        return tj_error_at(p->l, text, "this file is UTF-16 or UTF-32; save it as UTF-8");
    p->at = tj_skip_space(text + (starts_with(text, "\xEF\xBB\xBF") ? 3 : 0));
    if (starts_with(text, "BC\xC0\xDE") || is_llvm_ir(p->at))
        return tj_error_at(
            p->l, p->at,
            "this is LLVM IR, not MLIR; convert it with 'mlir-translate --import-llvm'");
    return true;
}

/* `{-# ... #-}` holds resources, which are looked up when an attribute names one. */
static bool read_file(Parser *p)
{
    Hindsight *hindsight = tj_hindsight(p->l);
    bool has_ops = false;
    while (p->at < p->l->end) {
        if (*p->at == '#' || *p->at == '!') {
            p->l->ir.source = tj_source(p->l, p->at);
            if (!tj_parse_alias_definition(p))
                return false;
        } else if (starts_with(p->at, "{-#")) {
            const char *start = p->at;
            if (!tj_skip_region(p))
                return false;
            if (p->at == p->l->end && !p->l->options->is_verified)
                p->l->result->trailer_bytes = (size_t)(p->at - start);
        } else if (has_ops && p->l->options->needs_module) {
            return tj_refuse_implicit_module(p->l, p->at);
        } else if (has_ops && p->l->has_outer_module) {
            hindsight->is_wrapped = hindsight->is_news = true;
            return true;
        } else {
            p->l->is_outermost = !has_ops && !hindsight->is_wrapped;
            has_ops = true;
            if (!tj_read_op(p))
                return false;
        }
        tj_arena_reset(&p->l->local);
    }
    if (p->l->options->needs_module && !p->l->has_outer_module)
        return tj_refuse_implicit_module(p->l, tj_skip_space(p->l->text));
    if (p->l->has_older_syntax && p->l->renumbered_kind)
        return tj_error_at(p->l, p->l->renumbered_kind,
                           "this file is for an older MLIR, whose kinds had other numbers; print "
                           "it in custom form");
    return tj_verify_end(p->l) && tj_finish_module(p->l);
}

bool tj_begin_text(Parser *p, size_t text_bytes)
{
    KnownOps *kept = p->l->options->known_ops;
    p->known_ops = kept ? kept : TJ_NEW_ZEROED(p->l->scratch, KnownOps, 1);
    p->read_region = tj_read_text_region;
    return p->known_ops && tj_names_init(p, text_bytes);
}

bool tj_read_text(Lowerer *l)
{
    Parser *p = TJ_PARSER_AT(l, l->text);
    return tj_begin_text(p, l->options->length) && check_format(p) && read_file(p);
}
