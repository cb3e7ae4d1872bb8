/* Gives each spelling of a `%value` or `^block` one number for the whole file. Numbered names find
 * it in an array, short ones in a table keyed by their characters, and the rest in a NameMap. */
#ifndef TJ_SYNTAX_NAME_IDS_H
#define TJ_SYNTAX_NAME_IDS_H

#include "mlir/name_map.h"
#include "syntax/lex.h"

typedef uint32_t NameId; /* 0 is none */

typedef struct ShortName {
    uint64_t chars; /* up to eight, after the `%`; 0 in an empty entry */
    NameId id;
} ShortName;

typedef TJ_ARRAY(NameId) NumberedNames;

typedef struct NameIds {
    NumberedNames values, blocks; /* %7 and ^bb7 */
    uint32_t max_number;          /* bounds those by the size of the text */
    ShortName *shorts;
    uint32_t short_mask, num_shorts;
    NameMap others;
    NameMap stems; /* see paged_id; 1 + an index into `pages` */
    TJ_ARRAY(NameId *) pages;
} NameIds;

bool tj_name_ids_init(NameIds *ids, Arena *arena, size_t text_bytes);
/* With its sigil. */
Text tj_name_at(const char *at);
/* Takes the name at the cursor. Its id is to be set at once if it is 0. NULL after an error. */
NameId *tj_take_name(Parser *p, NameIds *ids);

/* Up to seven digits, without a branch for each: the lengths of names are hard to predict. Gives
 * UINT32_MAX for none, for more, and for a leading zero. */
static inline uint32_t tj_name_number(const char *at, size_t *length)
{
    uint64_t digits = tj_eight_chars(at) ^ EACH_BYTE('0');
    uint64_t others = (digits | (digits + EACH_BYTE(0x80 - 10))) & EACH_BYTE(0x80);
    *length = others ? (size_t)__builtin_ctzll(others) / 8 : 0;
    if (TJ_UNLIKELY(!*length || ((*at == '0') & (*length > 1))))
        return UINT32_MAX;
    digits <<= 64 - *length * 8;
    digits = (digits * (1 + (10 << 8))) >> 8 & 0x00FF00FF00FF00FF;
    digits = (digits * (1 + (100 << 16))) >> 16 & 0x0000FFFF0000FFFF;
    return (uint32_t)((digits * (1 + (10000ULL << 32))) >> 32);
}

/* The characters of a name that starts at `at`, or 0 if it has more than eight. */
static inline uint64_t tj_short_name(const char *at, size_t *length)
{
    SixteenChars c = tj_sixteen_chars(at);
    SixteenChars in_name = (SixteenChars)(((SixteenChars)((c | 32) - 'a') <= 'z' - 'a') |
                                          (((SixteenChars)(c - '-') <= '9' - '-') & (c != '/')) |
                                          (c == '_') | (c == '$'));
    uint64_t others = ~((TwoWords)in_name)[0];
    if (TJ_UNLIKELY(!others)) {
        *length = 8;
        return tj_char_is(at[8], CHAR_NAME) ? 0 : tj_eight_chars(at);
    }
    *length = (size_t)__builtin_ctzll(others) / 8;
    return tj_eight_chars(at) & ((others & -others) - 1);
}

/* Its entry, or the empty one where it belongs. */
static inline ShortName *tj_short_entry(const NameIds *ids, uint64_t chars)
{
    for (uint64_t i = (chars ^ chars >> 29) * 0x9e3779b97f4a7c15U >> 37;; i++) {
        ShortName *entry = &ids->shorts[i & ids->short_mask];
        if (TJ_LIKELY(entry->chars == chars) || !entry->chars)
            return entry;
    }
}

/* The id of the `%name` at `at`, and its end, if it is numbered or short and not new. Else 0. */
__attribute__((always_inline)) static inline NameId tj_peek_name(const NameIds *ids, const char *at,
                                                                 const char **end)
{
    size_t length;
    NameId id;
    if (at[1] <= '9') {
        uint32_t number = tj_name_number(at + 1, &length);
        id = number < ids->values.count ? ids->values.at[number] : 0;
    } else {
        id = tj_short_entry(ids, tj_short_name(at + 1, &length))->id;
    }
    *end = at + 1 + length;
    return id;
}

#endif
