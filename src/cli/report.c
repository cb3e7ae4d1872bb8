/* Formats errors as compilers do: the place, the message, the line, and a caret. */
#include "report.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_MESSAGE_BYTES = 1024 };

static void show_excerpt(const tjit_place *place)
{
    char indent[sizeof place->excerpt];
    size_t length = 0;
    for (uint32_t i = 0; i + 1 < place->excerpt_column; i++)
        if ((place->excerpt[i] & 0xc0) != 0x80) /* a UTF-8 character takes one column */
            indent[length++] = place->excerpt[i] == '\t' ? '\t' : ' ';
    fprintf(stderr, "%s\n%.*s^\n", place->excerpt, (int)length, indent);
}

static void show_source(const tjit_diagnostic *diagnostic)
{
    const tjit_location *location = &diagnostic->location;
    show_excerpt(&diagnostic->place);
    if (location->file)
        fprintf(stderr, "%s:%u:%u: note: from here\n", location->file, location->line,
                location->column);
}

void report(const tjit_diagnostic *diagnostic)
{
    const char *message = diagnostic->message;
    const char *severity = diagnostic->severity == TJIT_SEVERITY_ERROR ? "error" : "warning";
    const tjit_place *place = &diagnostic->place;
    if (diagnostic->severity == TJIT_SEVERITY_PROGRESS) {
        if (isatty(STDERR_FILENO))
            fprintf(stderr, "\r\033[K%s%.56s", *message ? "mlir-tjit: generating " : "", message);
    } else if (place->line) {
        fprintf(stderr, "%s:%u:%u: %s: %s\n", diagnostic->file, place->line, place->column,
                severity, message);
        if (place->excerpt_column)
            show_source(diagnostic);
    } else {
        fprintf(stderr, "mlir-tjit: %s: %s\n", severity, message);
    }
}

__attribute__((format(printf, 2, 0))) static void report_formatted(tjit_diagnostic diagnostic,
                                                                   const char *format, va_list list)
{
    char message[MAX_MESSAGE_BYTES];
    vsnprintf(message, sizeof message, format, list);
    diagnostic.message = message;
    report(&diagnostic);
}

void warn(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    report_formatted((tjit_diagnostic){.severity = TJIT_SEVERITY_WARNING}, format, list);
    va_end(list);
}

void complain(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    report_formatted((tjit_diagnostic){.severity = TJIT_SEVERITY_ERROR}, format, list);
    va_end(list);
}

void fail(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    report_formatted((tjit_diagnostic){.severity = TJIT_SEVERITY_ERROR}, format, list);
    va_end(list);
    exit(EXIT_FAILURE);
}

void fail_at(tjit_diagnostic where, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    report_formatted(where, format, list);
    va_end(list);
    exit(EXIT_FAILURE);
}

void *resize(void *memory, size_t size_bytes)
{
    void *resized = realloc(memory, size_bytes);
    if (!resized)
        fail("out of memory");
    return resized;
}

char *format_text(const char *format, ...)
{
    char *text;
    va_list list;
    va_start(list, format);
    int length = vasprintf(&text, format, list);
    va_end(list);
    if (length < 0)
        fail("out of memory");
    return text;
}

void keep_forever(void *memory)
{
    static void **volatile kept;
    void **link = (void **)resize(NULL, 2 * sizeof *link);
    link[0] = memory;
    link[1] = (void *)kept;
    kept = link;
}
