/* JSON is as in RFC 8259, CSV as in RFC 4180, and UTF-8 as in RFC 3629. */
#include "cli/run/quote.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

/* Of the first character, or 0 if it is not well formed. */
static size_t character_bytes(const char *text)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    uint8_t first = (uint8_t)*text;
    if (first < 0x80)
        return 1;
    if (first < 0xc0 || first >= 0xf8)
        return 0;
    size_t length = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    uint32_t code = first & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[length] || code > 0x10ffff || is_surrogate ? 0 : length;
}

/* Returns the rest of the text. */
static const char *put_character(FILE *out, const char *text)
{
    size_t length = character_bytes(text);
    if (length)
        fwrite(text, 1, length, out);
    else
        fputs(REPLACEMENT_CHARACTER, out);
    return text + (length ? length : 1);
}

void put_json_string(FILE *out, const char *text)
{
    putc('"', out);
    while (*text) {
        if ((uint8_t)*text < ' ' || strchr("\"\\", *text))
            fprintf(out, "\\u%04x", *text++);
        else
            text = put_character(out, text);
    }
    putc('"', out);
}

/* A name's own apostrophe gets one too, so that a program can always take the first one off. */
static bool looks_like_a_value(const char *text)
{
    static const char full_width_signs[] = "\xef\xbc"; /* U+FF00 to U+FF3F */
    const char *digit = text + (*text == '.');
    return (*text && ((uint8_t)*text <= ' ' || strchr("=+-@'#$%(", *text))) ||
           (*digit >= '0' && *digit <= '9') || strncmp(text, full_width_signs, 2) == 0 ||
           strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0;
}

void put_csv_text(FILE *out, const char *text)
{
    /* Some spreadsheets also split at semicolons and tabs. */
    const char *quote = strpbrk(text, ",;\t\"\r\n") ? "\"" : "";
    fprintf(out, "%s%s", quote, looks_like_a_value(text) ? "'" : "");
    while (*text) {
        if (*text == '"')
            putc('"', out);
        text = put_character(out, text);
    }
    fputs(quote, out);
}
