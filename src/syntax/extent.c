/* Newlines mean nothing in MLIR. Outside brackets, an op ends before a closing brace, a block's
 * label, a list of results and `=`, or an op's name. Real MLIR parses whatever is cut out, so a
 * wrong cut costs time and never a wrong answer. */
#include "syntax/extent.h"

static const char *skip_class(const char *at, unsigned classes)
{
    while (tj_char_is(*at, classes))
        at++;
    return at;
}

static const char *string_end(const char *at)
{
    for (at++; *(at += strcspn(at, "\"\\\n")) == '\\';)
        at += at[1] ? 2 : 1;
    return at + (*at == '"');
}

const char *tj_token_end(const char *at)
{
    switch (*at) {
    case 0: return at;
    case '"': return string_end(at);
    case '-': return at + 1 + (at[1] == '>');
    case '@': return at[1] == '"' ? string_end(at + 1) : skip_class(at + 1, CHAR_WORD);
    case '#':
    case '!':
    case '^': return skip_class(at + 1, CHAR_NAME);
    case '%':
        at = skip_class(at + 1, tj_char_is(at[1], CHAR_DIGIT) ? CHAR_DIGIT : CHAR_NAME);
        return *at == '#' ? skip_class(at + 1, CHAR_DIGIT) : at;
    default: return tj_char_is(*at, CHAR_WORD) ? skip_class(at, CHAR_WORD) : at + 1;
    }
}

static const char *next_token(const char *at)
{
    return tj_skip_space(tj_token_end(at));
}

static int nesting(char c)
{
    return (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
}

const char *tj_after_brackets(const char *at)
{
    long depth = 0;
    do {
        depth += nesting(*at);
        at = next_token(at);
    } while (depth > 0 && *at);
    return at;
}

/* The token after `%a, %b:2 =`, or NULL. */
static const char *after_results(const char *at)
{
    while (*at == '%') {
        at = next_token(at);
        if (*at == ':' && tj_char_is(*next_token(at), CHAR_DIGIT))
            at = next_token(next_token(at));
        if (*at != ',')
            return *at == '=' ? next_token(at) : NULL;
        at = next_token(at);
    }
    return NULL;
}

Text tj_op_name_at(const char *at)
{
    bool has_results = *at == '%';
    if (has_results && !(at = after_results(at)))
        return (Text){0};
    if (*at == '"' && tj_token_end(at) - at > 2 && *next_token(at) == '(')
        return (Text){at + 1, (size_t)(tj_token_end(at) - at) - 2};
    Text word = tj_word_at(at);
    const char *bare_names = has_results ? "call call_indirect constant unrealized_conversion_cast"
                                         : "return call call_indirect module";
    bool is_name =
        word.length && (memchr(at, '.', word.length) || tj_word_index(word, bare_names) >= 0);
    return is_name ? word : (Text){0};
}

const char *tj_op_end(const char *at)
{
    const char *name = *at == '%' ? after_results(at) : at;
    if (!name)
        return next_token(at);
    const char *first = at = next_token(name);
    /* As in `llvm.call_intrinsic "llvm.trap"()`, a string just after the name is the op's own. */
    if (*first == '"' && !memchr(name, '\n', (size_t)(first - name)))
        at = next_token(at);
    long angles = 0;
    /* No op starts after a comma, and not looking there keeps a long list of operands linear. */
    for (char last = 0; *at && nesting(*at) >= 0 && *at != '^';) {
        if (!angles && last != ',' && tj_op_name_at(at).length)
            break;
        last = *at;
        /* A `<` that stands apart may be a comparison. */
        angles += (*at == '<' && !tj_char_is(at[-1], CHAR_SPACE)) - (*at == '>' && angles);
        at = nesting(*at) ? tj_after_brackets(at) : next_token(at);
    }
    return at;
}

bool tj_opens_region(const char *at)
{
    at = next_token(at);
    return *at == '^' || *at == '%' ||
           (tj_op_name_at(at).length && !strchr("=,}", *next_token(at)));
}
