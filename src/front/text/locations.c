/* Ops are told apart as in syntax/extent.c, with no knowledge of their syntax. In every kind of
 * location, the position that counts is the one that is written first. */
#include "front/text/locations.h"

#include "mlir/name_map.h"
#include "syntax/extent.h"

#include <stdlib.h>

/* From `start` until the next, the innermost op is this one. */
typedef struct Span {
    uint32_t start, op;
} Span;

/* A region, or the whole file. */
typedef struct Level {
    uint32_t op;               /* the latest in it */
    uint32_t brackets, angles; /* that are open within that op */
} Level;

struct Locations {
    const char *text;
    size_t length;
    Arena *arena;
    TJ_ARRAY(Span) spans;
    /* By op, from 1: the offset of its `loc` and, after the pass, of its file's name; or 0. */
    TJ_ARRAY(uint32_t) positions;
    NameMap aliases; /* the same for each that has a position */
    TJ_ARRAY(Level) levels;
};

static const char *next_token(const char *at)
{
    return tj_skip_space(tj_token_end(at));
}

static uint32_t offset_of(const Locations *all, const char *at)
{
    return (uint32_t)(at - all->text);
}

static bool is_location(const char *at)
{
    return tj_is_word(at, "loc") && *next_token(at) == '(';
}

/* Of the one token at `at`. */
static uint32_t position_at(const Locations *all, const char *at)
{
    if (*at == '#')
        return tj_map_find(&all->aliases, 0, tj_sigil_name_at(at));
    return *at == '"' && *next_token(at) == ':' ? offset_of(all, at) : 0;
}

/* What is in `<...>` is a fusion's metadata. */
static uint32_t first_position(const Locations *all, const char *location)
{
    const char *end = tj_after_brackets(next_token(location));
    long angles = 0;
    for (const char *at = location; at < end; at = next_token(at)) {
        angles += (*at == '<') - (*at == '>');
        uint32_t position = angles ? 0 : position_at(all, at);
        if (position)
            return position;
    }
    return 0;
}

static bool enter_op(Locations *all, const char *at, uint32_t op)
{
    all->levels.at[all->levels.count - 1].op = op;
    return TJ_PUSH(all->arena, all->spans, (Span){offset_of(all, at), op});
}

/* These return the next token to look at, or NULL when out of memory. */

static const char *take_alias(Locations *all, const char *at)
{
    const char *meaning = next_token(next_token(at));
    bool is_whole = is_location(meaning);
    uint32_t position = is_whole          ? first_position(all, meaning)
                        : *meaning == '#' ? position_at(all, meaning)
                                          : 0;
    uint32_t *entry =
        position ? tj_map_entry(&all->aliases, all->arena, 0, tj_sigil_name_at(at)) : NULL;
    if (entry)
        *entry = position;
    if ((position && !entry) || !enter_op(all, at, 0))
        return NULL;
    return is_whole ? tj_after_brackets(next_token(meaning)) : meaning;
}

static const char *take_location(Locations *all, const char *at, uint32_t op)
{
    const char *next = tj_after_brackets(next_token(at));
    /* In `affine.for %i loc(...) = 0 to 8`, it is the counter's. */
    if (op && *next != '=' && !all->positions.at[op])
        all->positions.at[op] = offset_of(all, at);
    return next;
}

static const char *take_op(Locations *all, const char *at, Text name)
{
    if (!enter_op(all, at, all->positions.count) || !TJ_PUSH(all->arena, all->positions, 0))
        return NULL;
    const char *next = next_token(name.at - (name.at > at && name.at[-1] == '"'));
    /* As in `llvm.call_intrinsic "llvm.trap"()`, a string just after the name is the op's own. */
    return *next == '"' && !memchr(name.at, '\n', (size_t)(next - name.at)) ? next_token(next)
                                                                            : next;
}

static const char *take_other(Locations *all, const char *at)
{
    Level *level = &all->levels.at[all->levels.count - 1];
    if (*at == '{' && tj_opens_region(at))
        return TJ_PUSH(all->arena, all->levels, (Level){.op = level->op}) ? next_token(at) : NULL;
    if (*at == '}' && !level->brackets && all->levels.count > 1) {
        all->levels.count--;
        return enter_op(all, at, level[-1].op) ? next_token(at) : NULL;
    }
    level->brackets += (*at == '(' || *at == '[' || *at == '{');
    level->brackets -= (*at == ')' || *at == ']' || *at == '}') && level->brackets;
    if (!level->brackets)
        level->angles += (*at == '<' && at > all->text && !tj_char_is(at[-1], CHAR_SPACE)) -
                         (*at == '>' && level->angles);
    return next_token(at);
}

/* `last` starts the token before. */
static const char *take_token(Locations *all, const char *at, char last)
{
    const Level *level = &all->levels.at[all->levels.count - 1];
    if (level->brackets || level->angles || last == ',')
        return take_other(all, at);
    if (all->levels.count == 1 && (*at == '#' || *at == '!') && *next_token(at) == '=')
        return take_alias(all, at);
    if (is_location(at))
        return take_location(all, at, level->op);
    Text name = tj_op_name_at(at);
    return name.length ? take_op(all, at, name) : take_other(all, at);
}

static bool scan(Locations *all)
{
    if (!TJ_PUSH(all->arena, all->levels, (Level){0}) || !TJ_PUSH(all->arena, all->positions, 0))
        return false;
    const char *at = tj_skip_space(all->text);
    for (char last = 0; at && *at && at < all->text + all->length;) {
        char first = *at;
        at = take_token(all, at, last);
        last = first;
    }
    /* Only now is every alias known. */
    for (uint32_t op = 1; op < all->positions.count; op++)
        if (all->positions.at[op])
            all->positions.at[op] = first_position(all, all->text + all->positions.at[op]);
    return at != NULL;
}

Locations *tj_find_locations(Text text, bool is_padded, Arena *arena)
{
    Locations *all = TJ_NEW(arena, Locations, 1);
    if (!all)
        return NULL;
    *all = (Locations){.text = is_padded ? text.at : tj_padded_copy(arena, text),
                       .length = text.length,
                       .arena = arena};
    return all->text && (!memmem(all->text, all->length, "loc", strlen("loc")) || scan(all)) ? all
                                                                                             : NULL;
}

static uint32_t op_around(const Locations *all, uint32_t source)
{
    uint32_t low = 0;
    for (uint32_t high = all->spans.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (all->spans.at[middle].start <= source)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? all->spans.at[low - 1].op : 0;
}

/* `:number`, or 0. */
static uint32_t take_number(const char **at)
{
    if (**at != ':')
        return 0;
    const char *digits = next_token(*at);
    *at = next_token(digits);
    bool is_hex = digits[0] == '0' && digits[1] == 'x';
    return tj_char_is(*digits, CHAR_DIGIT) ? (uint32_t)strtoul(digits, NULL, is_hex ? 16 : 10) : 0;
}

Origin tj_text_origin(const Locations *locations, uint32_t source, Chars *buffer)
{
    if (source >= locations->length)
        return (Origin){0};
    const char *at = locations->text + source;
    Text name = tj_word_at(at + (*at == '"'));
    Origin origin = {.op = name.at, .op_length = name.length};
    uint32_t op = op_around(locations, source);
    if (!op || !locations->positions.at[op])
        return origin;
    const char *quote = locations->text + locations->positions.at[op];
    const char *end = tj_token_end(quote) - 1;
    buffer->count = 0;
    if (end <= quote || !TJ_RESERVE(locations->arena, *buffer, (size_t)(end - quote)))
        return origin;
    origin.file = buffer->at;
    tj_unescape(quote + 1, end, buffer->at, &origin.file_length);
    at = next_token(quote);
    origin.line = take_number(&at);
    origin.column = take_number(&at);
    return origin;
}
