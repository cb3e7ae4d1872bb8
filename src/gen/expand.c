/* Expands a templates file as text, remembering the source line of each line that it writes. */
#include "gen/expand.h"

#include "gen/levels.h"

#include <ctype.h>
#include <mlir-c/Diagnostics.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAMES = 8, MAX_DEPTH = 16 };

typedef struct Text {
    const char *at;
    size_t length;
} Text;

typedef struct Binding {
    Text name, value;
} Binding;

typedef struct Expander {
    const char *path;
    const Cpu *cpu;
    Buffer lines;    /* Text: of the source */
    Buffer bindings; /* Binding: the innermost is last */
    Buffer lists;    /* Buffer: the values of `list` directives */
    Buffer out;
    Buffer origins; /* size_t: for each line of `out`, its index in `lines` */
    Buffer *error;
} Expander;

static bool fail(Expander *e, size_t line, const char *message)
{
    if (!e->error->size)
        tj_buffer_print(e->error, "%s:%zu: %s", e->path, line + 1, message);
    return false;
}

static bool equal(Text a, Text b)
{
    return a.length == b.length && memcmp(a.at, b.at, a.length) == 0;
}

static bool is_word(Text text, const char *word)
{
    return equal(text, (Text){word, strlen(word)});
}

/* Takes from `rest` up to the next separator outside quotes. */
static Text take(Text *rest, char separator)
{
    size_t length = 0;
    for (bool quoted = false; length < rest->length && (quoted || rest->at[length] != separator);)
        quoted ^= rest->at[length++] == '"';
    Text taken = {rest->at, length};
    length += length < rest->length;
    *rest = (Text){rest->at + length, rest->length - length};
    return taken;
}

static Text take_word(Text *rest)
{
    Text word = take(rest, ' ');
    while (!word.length && rest->length)
        word = take(rest, ' ');
    return word;
}

static Text unquoted(Text text)
{
    bool is_quoted = text.length >= 2 && text.at[0] == '"' && text.at[text.length - 1] == '"';
    return is_quoted ? (Text){text.at + 1, text.length - 2} : text;
}

static const Binding *look_up(const Expander *e, Text name)
{
    for (size_t i = BUFFER_COUNT(e->bindings, Binding); i--;)
        if (equal(BUFFER_ITEMS(e->bindings, Binding)[i].name, name))
            return &BUFFER_ITEMS(e->bindings, Binding)[i];
    return NULL;
}

/* A `$` that starts no bound name is left as it is: MLIR allows it in names. */
static void substitute(const Expander *e, Text text, Buffer *out)
{
    const char *end = text.at + text.length;
    tj_buffer_add(out, NULL, 0);
    for (const char *at = text.at; at < end;) {
        const Binding *binding = NULL;
        const char *after = at + 1;
        if (*at == '$') {
            bool is_braced = after < end && *after == '{';
            const char *name = after += is_braced;
            while (after < end && (isupper((unsigned char)*after) ||
                                   isdigit((unsigned char)*after) || *after == '_'))
                after++;
            binding = look_up(e, (Text){name, (size_t)(after - name)});
            after += is_braced && after < end;
        }
        tj_buffer_add(out, binding ? binding->value.at : at, binding ? binding->value.length : 1);
        at = binding ? after : at + 1;
    }
}

static Text line_at(const Expander *e, size_t line)
{
    return BUFFER_ITEMS(e->lines, Text)[line];
}

/* A comment in prose may begin with a directive's word, so the next word has to fit too. */
static bool is_directive(Text line, const char *word, Text *rest)
{
    if (!is_word(take(&line, ' '), "//") || !is_word(take(&line, ' '), word))
        return false;
    *rest = line;
    Text first = take_word(&line);
    if (strcmp(word, "only") == 0)
        return first.length && (memchr(first.at, '6', first.length) || *first.at == '$');
    return first.length && isupper((unsigned char)*first.at) &&
           is_word(take_word(&line), strcmp(word, "for") == 0 ? "in" : "=");
}

static bool names_level(Expander *e, size_t line, Text levels)
{
    Buffer expanded = {0};
    substitute(e, levels, &expanded);
    bool found = false;
    Text rest = {expanded.at, expanded.size};
    for (Text word = take_word(&rest); word.length; word = take_word(&rest)) {
        const Cpu *cpu = tj_gen_level_named(word.at, word.length);
        if (!cpu) {
            Buffer message = {0};
            tj_buffer_print(&message, "the CPU levels are %s", tj_gen_level_names("and"));
            fail(e, line, message.at);
            tj_buffer_free(&message);
        }
        found |= cpu == e->cpu;
    }
    tj_buffer_free(&expanded);
    return found;
}

static void define_list(Expander *e, Text rest)
{
    Binding binding = {.name = take_word(&rest)};
    Buffer value = {0};
    take_word(&rest);
    substitute(e, rest, &value);
    binding.value = (Text){value.at, value.size};
    tj_buffer_add(&e->lists, &value, sizeof value);
    tj_buffer_add(&e->bindings, &binding, sizeof binding);
}

static bool bind(Expander *e, size_t line, Text names, Text values)
{
    bool has_value = true;
    while (names.length && has_value) {
        const char *end = values.at + values.length;
        Text value = take(&values, ':');
        Binding binding = {take(&names, ':'), unquoted(value)};
        has_value = value.at + value.length != end;
        tj_buffer_add(&e->bindings, &binding, sizeof binding);
    }
    return (!names.length && !has_value) || fail(e, line, "a value needs one part for each name");
}

/* Expands lines [line, end). Each `for` repeats the rest of them, at most MAX_DEPTH deep. */
static void expand_lines(Expander *e, size_t line, size_t end, unsigned depth)
{
    Text rest;
    for (; line < end && !is_directive(line_at(e, line), "for", &rest); line++) {
        if (is_directive(line_at(e, line), "only", &rest) && !names_level(e, line, rest))
            return;
        if (is_directive(line_at(e, line), "list", &rest))
            define_list(e, rest);
        substitute(e, line_at(e, line), &e->out);
        tj_buffer_add(&e->out, "\n", 1);
        tj_buffer_add(&e->origins, &line, sizeof line);
    }
    if (line == end || (depth == MAX_DEPTH && !fail(e, line, "too many `for` directives nest")))
        return;
    Text names = take_word(&rest);
    Buffer values = {0};
    take_word(&rest);
    substitute(e, rest, &values);
    rest = (Text){values.at, values.size};
    size_t outer = e->bindings.size;
    for (Text value = take_word(&rest); value.length; value = take_word(&rest)) {
        if (bind(e, line, names, value))
            expand_lines(e, line + 1, end, depth + 1);
        e->bindings.size = outer;
    }
    tj_buffer_free(&values);
}

static void expand(Expander *e, const char *text)
{
    while (*text) {
        Text line = {text, strcspn(text, "\n")};
        text += line.length + (text[line.length] == '\n');
        while (line.length && isspace((unsigned char)line.at[line.length - 1]))
            line.length--;
        tj_buffer_add(&e->lines, &line, sizeof line);
    }
    size_t count = BUFFER_COUNT(e->lines, Text);
    tj_buffer_add(&e->out, NULL, 0);
    for (size_t first = 0, end = 0; first < count; first = end + 1) {
        for (end = first; end < count && line_at(e, end).length;)
            end++;
        if (!e->cpu->vector_bytes && is_word(line_at(e, first), "// requires vectors"))
            return;
        expand_lines(e, first, end, 0);
    }
}

static MlirLogicalResult on_diagnostic(MlirDiagnostic diagnostic, void *expander)
{
    Expander *e = expander;
    MlirLocation location = mlirDiagnosticGetLocation(diagnostic);
    size_t line = mlirLocationIsAFileLineColRange(location)
                      ? (size_t)mlirLocationFileLineColRangeGetStartLine(location) - 1
                      : 0;
    size_t count = BUFFER_COUNT(e->origins, size_t);
    Buffer message = {0};
    mlirDiagnosticPrint(diagnostic, tj_buffer_add_mlir, &message);
    if (mlirDiagnosticGetSeverity(diagnostic) == MlirDiagnosticError && count)
        fail(e, BUFFER_ITEMS(e->origins, size_t)[line < count ? line : count - 1], message.at);
    tj_buffer_free(&message);
    return mlirLogicalResultSuccess();
}

MlirModule tj_gen_parse_source(MlirContext context, const char *path, const char *text,
                               const Cpu *cpu, Buffer *error)
{
    Expander e = {.path = path, .cpu = cpu, .error = error};
    MlirModule module = {NULL};
    expand(&e, text);
    if (!error->size) {
        MlirDiagnosticHandlerID handler =
            mlirContextAttachDiagnosticHandler(context, on_diagnostic, &e, NULL);
        module = mlirModuleCreateParse(context, mlirStringRefCreate(e.out.at, e.out.size));
        mlirContextDetachDiagnosticHandler(context, handler);
    }
    if (mlirModuleIsNull(module))
        fail(&e, 0, "it is not valid MLIR");
    for (size_t i = 0; i < BUFFER_COUNT(e.lists, Buffer); i++)
        tj_buffer_free(&BUFFER_ITEMS(e.lists, Buffer)[i]);
    Buffer *buffers[] = {&e.lines, &e.bindings, &e.lists, &e.out, &e.origins};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        tj_buffer_free(buffers[i]);
    return module;
}
