/* Takes the weights out of text, token by token, so that it need not be valid. */
#include "front/weights.h"

#include "base/pages.h"
#include "syntax/blobs.h"
#include "syntax/extent.h"

/* `dense<"0x..."` or `dense_resource<key`, up to its `>`. */
typedef struct Mention {
    const char *start;
    Text inside;
    bool is_resource;
} Mention;

typedef struct Stripper {
    Arena *arena, *scratch;
    Stripped *out;
    const char *text, *copied; /* the first character that the new text has yet to get */
    TJ_ARRAY(Mention) mentions;
    const char *section; /* of the resources */
    NameMap resource_numbers;
    TJ_ARRAY(Text) resources;
    uint32_t *stand_ins; /* by resource: 1 + its index, once it has one */
} Stripper;

static Text token_at(const char *at)
{
    return (Text){at, (size_t)(tj_token_end(at) - at)};
}

static Text token_after(Text token)
{
    return token_at(tj_skip_space(token.at + token.length));
}

static bool is_hex_string(Text token)
{
    return tj_starts_with(token, "\"0x") && token.length % 2 == 0 &&
           token.at[token.length - 1] == '"';
}

/* MLIR lowers a vector's elements only if it has them. A memref.global leaves the type out. */
static bool may_be_resource(Text closer)
{
    Text next = token_after(closer);
    return *next.at != ':' || tj_text_is(token_after(next), "tensor");
}

/* Returns the last token that it has taken. */
static Text note_mention(Stripper *s, Text word)
{
    Text opener = token_after(word), inside = token_after(opener), closer = token_after(inside);
    bool is_resource = tj_text_is(word, "dense_resource");
    if (*opener.at != '<' || *closer.at != '>')
        return word;
    if (is_resource || (inside.length > 2 * (size_t)MIN_WEIGHTS_BYTES && is_hex_string(inside) &&
                        may_be_resource(closer)))
        TJ_PUSH(s->scratch, s->mentions, (Mention){word.at, inside, is_resource});
    return closer;
}

/* False unless the section ends the text and has only the builtin dialect's resources. */
static bool note_resources(Stripper *s, const char *end)
{
    Text token = token_at(tj_skip_space(s->section + strlen("{-#")));
    for (const char *words = "dialect_resources : { builtin : {"; *words;
         token = token_after(token))
        if (!tj_same_text(token, tj_next_word(&words)))
            return false;
    while (*token.at != '}') {
        Text colon = token_after(token), string = token_after(colon);
        if (*colon.at != ':' || !is_hex_string(string) ||
            tj_map_find(&s->resource_numbers, 0, token) ||
            !TJ_PUSH(s->scratch, s->resources, string) ||
            !tj_map_add(&s->resource_numbers, s->scratch, 0, token, s->resources.count))
            return false;
        token = token_after(string);
        token = *token.at == ',' ? token_after(token) : token;
    }
    Text last = token_after(token);
    const char *closer = tj_skip_space(last.at + last.length);
    return *last.at == '}' && strncmp(closer, "#-}", 3) == 0 && tj_skip_space(closer + 3) == end;
}

static bool find_weights(Stripper *s, const char *end)
{
    for (Text token = token_at(tj_skip_space(s->text)); token.length; token = token_after(token)) {
        if (strncmp(token.at, "{-#", 3) == 0) {
            s->section = token.at;
            return note_resources(s, end);
        }
        if (tj_text_is(token, "dense") || tj_text_is(token, "dense_resource"))
            token = note_mention(s, token);
    }
    s->section = end;
    return true;
}

/* Returns 1 + the index of its stand-in; 0 if it cannot have one. */
static uint32_t decode(Stripper *s, Text string, bool is_resource)
{
    size_t skipped = strlen("\"0x") + (is_resource ? 2 * RESOURCE_HEADER_BYTES : 0);
    if (string.length <= skipped)
        return 0;
    size_t size_bytes = (string.length - skipped) / 2;
    uint8_t *bytes = tj_arena_pages(s->arena, size_bytes, 1, false);
    Weights weights = {
        {(const char *)bytes, size_bytes}, is_resource ? ATTR_RESOURCE : ATTR_DENSE, true};
    return bytes && tj_decode_hex(string.at + skipped, size_bytes, bytes) &&
                   TJ_PUSH(s->arena, s->out->stand_ins.list, weights)
               ? s->out->stand_ins.list.count
               : 0;
}

static bool copy_up_to(Stripper *s, const char *end)
{
    return tj_append(s->arena, &s->out->program, (Text){s->copied, (size_t)(end - s->copied)});
}

static bool replace(Stripper *s, const Mention *mention)
{
    uint32_t resource =
        mention->is_resource ? tj_map_find(&s->resource_numbers, 0, mention->inside) : 0;
    if (mention->is_resource &&
        !resource) /* it is elided already, unless it is spelled otherwise */
        return *mention->inside.at != '"' || !s->resources.count;
    uint32_t number = s->stand_ins[resource];
    if (!resource)
        number = decode(s, mention->inside, false);
    else if (!number)
        number = s->stand_ins[resource] = decode(s, s->resources.at[resource - 1], true);
    Chars *program = &s->out->program;
    if (!number || !copy_up_to(s, mention->start) ||
        !tj_append_string(s->arena, program, "dense_resource<") ||
        !tj_append_stand_in(s->arena, program, number - 1))
        return false;
    s->copied = mention->inside.at + mention->inside.length;
    return TJ_PUSH(s->arena, s->out->shifts,
                   (Shift){program->count, (size_t)(s->copied - s->text)});
}

static bool strip(Stripper *s, const char *end)
{
    if (!find_weights(s, end) ||
        !(s->stand_ins = TJ_NEW_ZEROED(s->scratch, uint32_t, s->resources.count + 1)))
        return false;
    for (uint32_t i = 0; i < s->mentions.count; i++)
        if (!replace(s, &s->mentions.at[i]))
            return false;
    return s->out->stand_ins.list.count && copy_up_to(s, s->section);
}

bool tj_strip_text(const ReadOptions *options, Arena *arena, Arena *scratch, Stripped *out)
{
    Text given = {options->text, options->length};
    if (!memmem(given.at, given.length, "\"0x", 3))
        return true;
    const char *text = options->is_padded ? given.at : tj_padded_copy(scratch, given);
    Stripper s = {arena, scratch, out, text, .copied = text};
    if (text && !strip(&s, text + given.length))
        *out = (Stripped){0};
    return !tj_failed(arena->diag);
}

uint32_t tj_unstripped_offset(const Stripped *stripped, uint32_t offset)
{
    uint32_t low = 0;
    for (uint32_t high = stripped->shifts.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (stripped->shifts.at[middle].stripped <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low || offset == TJ_NO_SOURCE)
        return offset;
    const Shift *shift = &stripped->shifts.at[low - 1];
    size_t original = shift->original + (offset - shift->stripped);
    return original < TJ_NO_SOURCE ? (uint32_t)original : TJ_NO_SOURCE;
}
