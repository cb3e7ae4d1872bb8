/* Finds resources in `{-# section: { dialect: { key: "0x...", ... } } #-}`. The walk stops at the
 * one that is wanted. MLIR writes them in order of use, so by the time that it goes on, that one
 * has been decoded and its end is known. */
#include "syntax/attr.h"
#include "syntax/blobs.h"

typedef struct Resources {
    NameMap numbers;
    TJ_ARRAY(const char *) quotes;
    const char *at; /* where the walk has come to */
    bool is_at_value;
} Resources;

static bool parse_key(Parser *p, Text *key)
{
    if (*p->at == '"')
        return tj_parse_string(p, key);
    *key = tj_word_at(p->at);
    tj_advance(p, key->length);
    return key->length || tj_expected(p, "the name of a resource");
}

static bool enter_section(Parser *p)
{
    const char *end = p->l->end;
    for (const char *at = p->at; (at = memchr(at, '{', (size_t)(end - at))); at++) {
        if (at[1] == '-' && at[2] == '#') {
            p->at = tj_skip_space(at + 3);
            return true;
        }
    }
    p->at = end;
    return false;
}

/* From the start of the text or a value, to the next value. False at the end. */
static bool next_value(Parser *p, bool is_at_value, Text *key)
{
    if (is_at_value && !tj_eat(p, '{') && !tj_parse_untyped_attr(p))
        return false;
    for (bool is_inside = is_at_value; is_inside || enter_section(p); is_inside = false) {
        while (tj_eat(p, '}') || tj_eat(p, ','))
            ;
        if ((*p->at == '"' || tj_char_is(*p->at, CHAR_LETTER)) && parse_key(p, key) &&
            tj_eat(p, ':'))
            return true;
    }
    return false;
}

static bool note(Lowerer *l, Resources *all, Text key, const char *quote)
{
    if (*quote != '"' || tj_map_find(&all->numbers, 0, key))
        return true;
    key.at = tj_arena_copy(l->scratch, key.at, key.length);
    return key.at && TJ_PUSH(l->scratch, all->quotes, quote) &&
           tj_map_add(&all->numbers, l->scratch, 0, key, all->quotes.count);
}

const char *tj_parse_resource(Parser *p)
{
    Lowerer *l = p->l;
    Text wanted, key;
    if (!parse_key(p, &wanted))
        return NULL;
    if (!l->resources)
        l->resources = tj_arena_copy(l->scratch, &(Resources){.at = l->text}, sizeof(Resources));
    Resources *all = l->resources;
    while (all) {
        uint32_t number = tj_map_find(&all->numbers, 0, wanted);
        if (number)
            return all->quotes.at[number - 1];
        Parser *walk = TJ_PARSER_AT(l, all->at);
        all->is_at_value = next_value(walk, all->is_at_value, &key);
        all->at = walk->at;
        if (!all->is_at_value || !note(l, all, key, all->at))
            break;
    }
    return NULL;
}
