/* Messages about the program. */
#include "mlir/limits.h"
#include "mlir/symbol.h"

#include <stdarg.h>
#include <stdio.h>

enum { MAX_TYPE_TEXT = 200 };

__attribute__((format(printf, 5, 0))) static bool
report(Lowerer *l, tjit_status status, const void *at, Text op, const char *format, va_list args)
{
    char message[sizeof l->diag->message];
    if (vsnprintf(message, sizeof message, format, args) < 0)
        message[0] = 0;
    if (!op.length)
        return tj_fail(l->diag, status, tj_source(l, at), "%s", message);
    return tj_fail(l->diag, status, tj_source(l, at), "'%.*s' %s", (int)op.length, op.at, message);
}

static const char *op_place(const Lowerer *l)
{
    return l->op ? l->op->start : NULL;
}

static Text op_name(const Lowerer *l)
{
    if (!l->op)
        return (Text){0};
    if (l->op->def)
        return (Text){l->op->def->name, strlen(l->op->def->name)};
    return tj_word_at(l->op->start + (*l->op->start == '"'));
}

#define REPORT(status, at, op)                                                                     \
    va_list args;                                                                                  \
    va_start(args, format);                                                                        \
    report(l, status, at, op, format, args);                                                       \
    va_end(args)

bool tj_error_at(Lowerer *l, const void *at, const char *format, ...)
{
    REPORT(TJIT_ERR_INPUT, at, (Text){0});
    return false;
}

bool tj_op_error(Lowerer *l, const char *format, ...)
{
    REPORT(TJIT_ERR_INPUT, op_place(l), op_name(l));
    return false;
}

bool tj_unsupported(Lowerer *l, const char *format, ...)
{
    REPORT(TJIT_ERR_UNSUPPORTED, op_place(l), op_name(l));
    return false;
}

bool tj_refuse(Lowerer *l, const char *format, ...)
{
    l->result->is_final |= !tj_failed(l->diag);
    REPORT(TJIT_ERR_UNSUPPORTED, op_place(l), op_name(l));
    return false;
}

bool tj_past_limit(Lowerer *l, const char *format, ...)
{
    REPORT(TJIT_ERR_RANGE, op_place(l), (Text){0});
    return false;
}

const char *tj_type_text(Lowerer *l, TypeRef type)
{
    char *text = type ? tj_arena_alloc(l->scratch, MAX_TYPE_TEXT) : NULL;
    if (!text)
        return "?";
    if (tj_type_print(type, text, MAX_TYPE_TEXT) >= MAX_TYPE_TEXT)
        memcpy(text + MAX_TYPE_TEXT - sizeof "...", "...", sizeof "...");
    return text;
}

bool tj_decline(Lowerer *l)
{
    l->is_declined = true;
    return false;
}

bool tj_needs_rewrite(Lowerer *l, const void *at, const char *why)
{
    if (!tj_failed(l->diag))
        l->result->needs_rewrite = true;
    return tj_fail(l->diag, TJIT_ERR_UNSUPPORTED, tj_source(l, at),
                   "cannot compile %s, even as MLIR lowers it", why);
}

bool tj_descend(Lowerer *l, const void *at)
{
    if (l->depth >= MAX_DEPTH)
        return tj_too_deep(l->diag, tj_source(l, at));
    l->depth++;
    return true;
}

bool tj_refuse_type(Lowerer *l, const void *at, TypeRef type)
{
    char why[MAX_TYPE_TEXT + sizeof "values of type "];
    if (snprintf(why, sizeof why, "values of type %s", tj_type_text(l, type)) < 0)
        why[0] = 0;
    return tj_needs_rewrite(l, at, why);
}

const char *tj_quoted_op_name(Lowerer *l, const Operation *op)
{
    Text name = tj_word_at(op->start + (*op->start == '"'));
    char *quoted = tj_arena_zeroed(&l->local, name.length + 3);
    if (!quoted)
        return "an op";
    memcpy(quoted + 1, name.at, name.length);
    quoted[0] = quoted[name.length + 1] = '\'';
    return quoted;
}
