/* The reader's messages. */
#include "read/core.h"
#include "read/limits.h"

#include <stdarg.h>
#include <stdio.h>

enum { MAX_QUOTED = 60, MAX_TYPE_TEXT = 200 };

__attribute__((format(printf, 5, 0))) static bool
report(Reader *r, tjit_status status, const char *at, Text op, const char *format, va_list args)
{
    char message[sizeof r->diag->message];
    if (vsnprintf(message, sizeof message, format, args) < 0)
        message[0] = 0;
    if (!op.length)
        return tj_fail(r->diag, status, tj_source(r, at), "%s", message);
    return tj_fail(r->diag, status, tj_source(r, at), "'%.*s' %s", (int)op.length, op.at, message);
}

static const char *op_place(const Reader *r)
{
    return r->op ? r->op->start : r->at;
}

static Text op_name(const Reader *r)
{
    if (!r->op)
        return (Text){0};
    if (r->op->def)
        return (Text){r->op->def->name, strlen(r->op->def->name)};
    return tj_word_at(r->op->start + r->op->is_generic);
}

#define REPORT(status, at, op)                                                                     \
    va_list args;                                                                                  \
    va_start(args, format);                                                                        \
    report(r, status, at, op, format, args);                                                       \
    va_end(args)

bool tj_error_at(Reader *r, const char *at, const char *format, ...)
{
    REPORT(TJIT_ERR_INPUT, at, (Text){0});
    return false;
}

bool tj_op_error(Reader *r, const char *format, ...)
{
    REPORT(TJIT_ERR_INPUT, op_place(r), op_name(r));
    return false;
}

bool tj_unsupported(Reader *r, const char *format, ...)
{
    REPORT(TJIT_ERR_UNSUPPORTED, op_place(r), op_name(r));
    return false;
}

bool tj_refuse(Reader *r, const char *format, ...)
{
    r->result->is_final |= !tj_failed(r->diag);
    REPORT(TJIT_ERR_UNSUPPORTED, op_place(r), op_name(r));
    return false;
}

bool tj_past_limit(Reader *r, const char *format, ...)
{
    REPORT(TJIT_ERR_RANGE, op_place(r), (Text){0});
    return false;
}

bool tj_expected(Reader *r, const char *what)
{
    const char *at = r->at;
    if (at == r->end)
        return tj_error_at(r, at, "expected %s, found the end of the file", what);
    if ((uint8_t)*at < ' ' || (uint8_t)*at > '~')
        return tj_error_at(r, at, "expected %s, found the byte 0x%02X", what, (uint8_t)*at);
    int length = 1;
    if (tj_char_is(*at, CHAR_WORD) || strchr("%^@#!", *at))
        while (length < MAX_QUOTED && tj_char_is(at[length], CHAR_WORD))
            length++;
    return tj_error_at(r, at, "expected %s, found '%.*s'", what, length, at);
}

bool tj_expected_word(Reader *r, const char *word)
{
    char quoted[MAX_QUOTED];
    return tj_expected(r, snprintf(quoted, sizeof quoted, "'%s'", word) < 0 ? word : quoted);
}

bool tj_expected_char(Reader *r, char c)
{
    return tj_expected_word(r, (char[]){c, 0});
}

const char *tj_type_text(Reader *r, TypeRef type)
{
    char *text = type ? tj_arena_alloc(r->scratch, MAX_TYPE_TEXT) : NULL;
    if (!text)
        return "?";
    if (tj_type_print(type, text, MAX_TYPE_TEXT) >= MAX_TYPE_TEXT)
        memcpy(text + MAX_TYPE_TEXT - sizeof "...", "...", sizeof "...");
    return text;
}

bool tj_decline(Reader *r)
{
    r->is_declined = true;
    return false;
}

bool tj_needs_rewrite(Reader *r, const char *at, const char *why)
{
    if (!tj_failed(r->diag))
        r->result->needs_rewrite = true;
    return tj_fail(r->diag, TJIT_ERR_UNSUPPORTED, tj_source(r, at),
                   "cannot compile %s, even as MLIR lowers it", why);
}

bool tj_descend(Reader *r)
{
    if (r->depth == MAX_DEPTH)
        return tj_too_deep(r->diag, tj_source(r, r->at));
    r->depth++;
    return true;
}

bool tj_refuse_type(Reader *r, const char *at, TypeRef type)
{
    char why[MAX_TYPE_TEXT + sizeof "values of type "];
    if (snprintf(why, sizeof why, "values of type %s", tj_type_text(r, type)) < 0)
        why[0] = 0;
    return tj_needs_rewrite(r, at, why);
}
