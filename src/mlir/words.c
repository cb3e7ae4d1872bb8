#include "mlir/words.h"

#define DIGIT (CHAR_DIGIT | CHAR_HEX | CHAR_WORD | CHAR_NAME)
#define SPACE (CHAR_SPACE | CHAR_SKIPPED)
#define LETTER (CHAR_LETTER | CHAR_WORD | CHAR_NAME)

// clang-format off
const uint8_t tj_char_classes[256] = {
    [' '] = SPACE, ['\t'] = SPACE, ['\n'] = SPACE, ['\r'] = SPACE,
    ['0' ... '9'] = DIGIT,
    ['a' ... 'f'] = LETTER | CHAR_HEX, ['g' ... 'z'] = LETTER,
    ['A' ... 'F'] = LETTER | CHAR_HEX, ['G' ... 'Z'] = LETTER, ['_'] = LETTER,
    ['$'] = CHAR_WORD | CHAR_NAME, ['.'] = CHAR_WORD | CHAR_NAME, ['-'] = CHAR_NAME,
    ['('] = CHAR_NESTS, ['['] = CHAR_NESTS, ['{'] = CHAR_NESTS, ['<'] = CHAR_NESTS,
    [')'] = CHAR_NESTS, [']'] = CHAR_NESTS, ['}'] = CHAR_NESTS, ['>'] = CHAR_NESTS,
    ['"'] = CHAR_NESTS, ['/'] = CHAR_NESTS | CHAR_SKIPPED, [0] = CHAR_NESTS,
};
// clang-format on

int tj_word_index(Text word, const char *words)
{
    for (int index = 0; word.length && *words; index++) {
        size_t length = 0;
        while (length < word.length && words[length] == word.at[length] && words[length] > ' ')
            length++;
        if (length == word.length && words[length] <= ' ')
            return index;
        for (words += length; *words > ' ';)
            words++;
        words += *words == ' ';
    }
    return -1;
}

unsigned tj_hex_digit(char c)
{
    return c <= '9' ? (unsigned)c - '0' : ((unsigned)c | 32) - 'a' + 10;
}

Text tj_sigil_name_at(const char *at)
{
    size_t length = 1;
    while (tj_char_is(at[length], CHAR_NAME))
        length++;
    return (Text){at, length};
}

bool tj_append(Arena *arena, Chars *chars, Text text)
{
    if (!TJ_RESERVE(arena, *chars, text.length + TEXT_PADDING))
        return false;
    memset(mempcpy(chars->at + chars->count, text.at, text.length), 0, TEXT_PADDING);
    chars->count += (uint32_t)text.length;
    return true;
}

/* Without printf, which would cost a small module more than its ops do. */
bool tj_append_integer(Arena *arena, Chars *chars, int64_t number)
{
    char digits[sizeof "-9223372036854775808"];
    char *at = digits + sizeof digits;
    uint64_t rest = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    do
        *--at = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        *--at = '-';
    return tj_append(arena, chars, (Text){at, (size_t)(digits + sizeof digits - at)});
}

char *tj_padded_copy(Arena *arena, Text text)
{
    char *copy = tj_arena_alloc(arena, text.length + TEXT_PADDING);
    if (copy)
        memset(mempcpy(copy, text.at, text.length), 0, TEXT_PADDING);
    return copy;
}
