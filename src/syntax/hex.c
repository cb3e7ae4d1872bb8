/* Scans and decodes hexadecimal strings as fast as memory gives them. */
#include "syntax/blobs.h"

enum { SHORT_STRING_BYTES = 1024 };

typedef int8_t SignedChars __attribute__((vector_size(16)));
typedef uint16_t EightPairs __attribute__((vector_size(16)));

typedef struct HexString {
    const char *quote; /* as bytes, this is also the key */
    const char *end;
} HexString;

typedef struct HexStrings {
    NameMap numbers;
    TJ_ARRAY(HexString *) list;
} HexStrings;

static bool has_any(SignedChars mask)
{
    return (((TwoWords)mask)[0] | ((TwoWords)mask)[1]) != 0;
}

/* Quotes, line ends and the padding all come before '0'. */
static SignedChars may_end(const char *at)
{
    SignedChars chars = (SignedChars)tj_sixteen_chars(at);
    return (chars < '0') | (chars == '\\');
}

static const char *scan(const char *at, size_t most_bytes)
{
    _Static_assert(TEXT_PADDING >= 64, "a step reads so many");
    for (; most_bytes >= 64; most_bytes -= 64, at += 64)
        if (has_any(may_end(at) | may_end(at + 16) | may_end(at + 32) | may_end(at + 48)))
            break;
    return at;
}

static const HexString *find_string(const Lowerer *l, const char *quote)
{
    const HexStrings *all = l->hex_strings;
    uint32_t number =
        all ? tj_map_find(&all->numbers, 0, (Text){(const char *)&quote, sizeof quote}) : 0;
    return number ? all->list.at[number - 1] : NULL;
}

void tj_note_hex_end(Lowerer *l, const char *quote, const char *end)
{
    /* The memory of any other text may be used again. */
    bool is_in_program = (uintptr_t)quote - (uintptr_t)l->text < (uintptr_t)(l->end - l->text);
    if (end - quote <= SHORT_STRING_BYTES || !is_in_program || find_string(l, quote) ||
        !(l->hex_strings || (l->hex_strings = TJ_NEW_ZEROED(l->scratch, HexStrings, 1))))
        return;
    HexStrings *all = l->hex_strings;
    HexString *string = tj_arena_copy(l->scratch, &(HexString){quote, end}, sizeof *string);
    if (string && TJ_PUSH(l->scratch, all->list, string))
        tj_map_add(&all->numbers, l->scratch, 0, (Text){(const char *)&string->quote, sizeof quote},
                   all->list.count);
}

const char *tj_skip_hex(Lowerer *l, const char *quote)
{
    const char *end = scan(quote + 1, SHORT_STRING_BYTES);
    if (end - quote <= SHORT_STRING_BYTES)
        return end;
    const HexString *known = find_string(l, quote);
    if (known)
        return known->end;
    end = scan(end, SIZE_MAX);
    tj_note_hex_end(l, quote, end);
    return end;
}

/* Each pair's byte is in its low half. */
static inline SixteenChars decode_sixteen(const char *at, SignedChars *are_digits)
{
    SixteenChars chars = tj_sixteen_chars(at);
    /* Each range is moved to start at -128, where one signed comparison tests it. */
    SignedChars is_decimal = (SignedChars)(chars + (128 - '0')) < -128 + 10;
    SignedChars is_letter = (SignedChars)((chars | 32) + (128 - 'a')) < -128 + 6;
    *are_digits &= is_decimal | is_letter;
    EightPairs pairs = (EightPairs)((chars & 15) + ((SixteenChars)is_letter & 9));
    return (SixteenChars)(pairs << 4 | pairs >> 8);
}

#define EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30

static inline SixteenChars low_halves(SixteenChars first, SixteenChars second)
{
#ifdef __clang__
    return __builtin_shufflevector(first, second, EVEN_LANES);
#else /* GCC has that only from version 12 */
    return __builtin_shuffle(first, second, (SixteenChars){EVEN_LANES});
#endif
}

bool tj_decode_hex(const char *digits, size_t size_bytes, uint8_t *bytes)
{
    SignedChars are_digits = ~(SignedChars){0};
    size_t i = 0;
    for (; i + 16 <= size_bytes; i += 16) {
        SixteenChars first = decode_sixteen(digits + 2 * i, &are_digits);
        SixteenChars second = decode_sixteen(digits + 2 * i + 16, &are_digits);
        SixteenChars packed = low_halves(first, second);
        memcpy(bytes + i, &packed, sizeof packed);
    }
    for (; i < size_bytes; i++) {
        char high = digits[2 * i], low = digits[2 * i + 1];
        if (!tj_char_is(high, CHAR_HEX) || !tj_char_is(low, CHAR_HEX))
            return false;
        bytes[i] = (uint8_t)(tj_hex_digit(high) << 4 | tj_hex_digit(low));
    }
    return !has_any(~are_digits);
}
