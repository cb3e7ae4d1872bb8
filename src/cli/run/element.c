/* Moves single numbers between memory, text and other types. Both targets are little-endian. */
#include "cli/run/element.h"

#include "runtime/support.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NumPy has no bf16: the packages that add it save it as two bytes of no type. */
static const Element elements[] = {
    {"i1", ELEMENT_BOOL, 1, "b1", "bool"},
    {"i8", ELEMENT_SIGNLESS, 1, "i1", "int8_t"},
    {"i16", ELEMENT_SIGNLESS, 2, "i2", "int16_t"},
    {"i32", ELEMENT_SIGNLESS, 4, "i4", "int32_t"},
    {"i64", ELEMENT_SIGNLESS, 8, "i8", "int64_t"},
    {"index", ELEMENT_SIGNLESS, 8, "i8", "int64_t"},
    {"si8", ELEMENT_SIGNED, 1, "i1", "int8_t"},
    {"si16", ELEMENT_SIGNED, 2, "i2", "int16_t"},
    {"si32", ELEMENT_SIGNED, 4, "i4", "int32_t"},
    {"si64", ELEMENT_SIGNED, 8, "i8", "int64_t"},
    {"ui8", ELEMENT_UNSIGNED, 1, "u1", "uint8_t"},
    {"ui16", ELEMENT_UNSIGNED, 2, "u2", "uint16_t"},
    {"ui32", ELEMENT_UNSIGNED, 4, "u4", "uint32_t"},
    {"ui64", ELEMENT_UNSIGNED, 8, "u8", "uint64_t"},
    {"si1", ELEMENT_BOOL, 1, "b1", "bool"},
    {"ui1", ELEMENT_BOOL, 1, "b1", "bool"},
    {"f16", ELEMENT_FLOAT, 2, "f2", "uint16_t"},
    {"bf16", ELEMENT_BFLOAT, 2, "V2", "uint16_t"},
    {"f32", ELEMENT_FLOAT, 4, "f4", "float"},
    {"f64", ELEMENT_FLOAT, 8, "f8", "double"},
    {"complex<f32>", ELEMENT_COMPLEX, 8, "c8", "tjit_complex_f32"},
    {"complex<f64>", ELEMENT_COMPLEX, 16, "c16", "tjit_complex_f64"},
    {"!llvm.ptr", ELEMENT_POINTER, 8, "u8", "void *"},
    {0},
};

const Element *parse_element(const char **text)
{
    for (const Element *element = elements; element->name; element++) {
        size_t length = strlen(element->name);
        if (strncmp(*text, element->name, length) == 0 &&
            !isalnum((unsigned char)(*text)[length])) {
            *text += length;
            return element;
        }
    }
    return NULL;
}

const Element *element_named(const char *name)
{
    return parse_element(&name);
}

const Element *element_from_numpy(const char *code, size_t length)
{
    for (const Element *element = elements; element->name; element++)
        if (strlen(element->numpy) == length && memcmp(element->numpy, code, length) == 0)
            return element;
    return NULL;
}

const Element *element_part(const Element *element)
{
    if (element->kind != ELEMENT_COMPLEX)
        return element;
    return element_named(element->size_bytes == 8 ? "f32" : "f64");
}

bool is_integer(const Element *element)
{
    return element->kind <= ELEMENT_UNSIGNED || element->kind == ELEMENT_POINTER;
}

bool has_same_bits(const Element *to, const Element *from)
{
    return strcmp(to->numpy, from->numpy) == 0 ||
           (to->kind == ELEMENT_SIGNLESS && from->kind == ELEMENT_UNSIGNED &&
            to->size_bytes == from->size_bytes);
}

typedef union Bits {
    uint64_t u64;
    uint32_t u32;
    uint16_t f16;
    float f32;
    double f64;
} Bits;

static long double load_real(ElementKind kind, unsigned size_bytes, const void *at)
{
    Bits bits = {0};
    memcpy(&bits, at, size_bytes);
    unsigned unused = 64 - 8 * size_bytes;
    switch (kind) {
    case ELEMENT_BOOL: return bits.u64 & 1;
    case ELEMENT_SIGNLESS:
    case ELEMENT_SIGNED: return (int64_t)(bits.u64 << unused) >> unused;
    case ELEMENT_FLOAT:
        return size_bytes == 2   ? tj_support_from_f16(bits.f16)
               : size_bytes == 4 ? bits.f32
                                 : bits.f64;
    case ELEMENT_BFLOAT: return (Bits){.u32 = bits.u32 << 16}.f32;
    default: return bits.u64;
    }
}

/* The nearest float. An integer out of range becomes some other value. */
static void store_real(ElementKind kind, unsigned size_bytes, void *at, long double value)
{
    Bits bits = {0};
    if (kind == ELEMENT_BFLOAT) {
        bits.f32 = (float)value;
        bits.u32 = isnan(value) ? 0x7fc0 : (bits.u32 + 0x7fff + (bits.u32 >> 16 & 1)) >> 16;
    } else if (kind != ELEMENT_FLOAT) {
        if (value >= -0x1p63L && value < 0x1p64L)
            bits.u64 = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    } else if (size_bytes == 2) {
        bits.f16 = tj_support_to_f16((double)value);
    } else if (size_bytes == 4) {
        bits.f32 = (float)value;
    } else {
        bits.f64 = (double)value;
    }
    memcpy(at, &bits, size_bytes);
}

Number load_number(const Element *element, const void *at)
{
    unsigned half_bytes = element->size_bytes / 2;
    if (element->kind != ELEMENT_COMPLEX)
        return (Number){load_real(element->kind, element->size_bytes, at), 0};
    return (Number){load_real(ELEMENT_FLOAT, half_bytes, at),
                    load_real(ELEMENT_FLOAT, half_bytes, (const char *)at + half_bytes)};
}

static void store_number(const Element *element, void *at, Number value)
{
    unsigned half_bytes = element->size_bytes / 2;
    if (element->kind != ELEMENT_COMPLEX) {
        store_real(element->kind, element->size_bytes, at, value.real);
        return;
    }
    store_real(ELEMENT_FLOAT, half_bytes, at, value.real);
    store_real(ELEMENT_FLOAT, half_bytes, (char *)at + half_bytes, value.imaginary);
}

Number load_number_like(const Element *element, const Element *like, const void *at)
{
    bool is_unsigned = element->kind == ELEMENT_SIGNLESS && like->kind == ELEMENT_UNSIGNED &&
                       element->size_bytes == like->size_bytes;
    return load_number(is_unsigned ? like : element, at);
}

static bool is_same(long double a, long double b)
{
    return a == b || (isnan(a) && isnan(b));
}

bool convert_number(const Element *to, void *at, const Element *from, const void *source)
{
    if (to == from && to->kind != ELEMENT_BOOL) {
        memcpy(at, source, to->size_bytes);
        return true;
    }
    Number value = load_number(from, source);
    store_number(to, at, value);
    Number kept = load_number_like(to, from, at);
    return is_same(kept.real, value.real) && is_same(kept.imaginary, value.imaginary);
}

/* Takes whatever fits, signed or unsigned, since most of MLIR's integers have no sign. */
static bool parse_integer(const Element *element, const char **text, void *at)
{
    unsigned bits = element->kind == ELEMENT_BOOL ? 1 : 8 * element->size_bytes;
    for (unsigned truth = 0; bits == 1 && truth < 2; truth++) {
        const char *word = truth ? "true" : "false";
        if (strncmp(*text, word, strlen(word)) == 0) {
            *text += strlen(word);
            *(uint8_t *)at = (uint8_t)truth;
            return true;
        }
    }
    bool is_negative = **text == '-';
    const char *digits = *text + (is_negative || **text == '+');
    errno = 0;
    uint64_t magnitude = strtoull(digits, (char **)text, strncmp(digits, "0x", 2) == 0 ? 16 : 10);
    uint64_t all = UINT64_MAX >> (64 - bits);
    uint64_t value = (is_negative ? 0 - magnitude : magnitude) & all;
    memcpy(at, &value, element->size_bytes);
    return isdigit((unsigned char)*digits) && !errno &&
           magnitude <= (is_negative ? all / 2 + 1 : all);
}

static bool parse_real(const Element *element, const char **text, long double *value)
{
    const char *start = *text;
    bool is_single = element_part(element)->size_bytes == 4;
    *value = is_single ? strtof(start, (char **)text) : strtod(start, (char **)text);
    return *text != start;
}

/* A complex number is written as in Python: 1, 2j or 1+2j. */
bool parse_number(const Element *element, const char **text, void *at)
{
    if (is_integer(element))
        return parse_integer(element, text, at);
    Number value = {0};
    if (!parse_real(element, text, &value.real))
        return false;
    if (element->kind == ELEMENT_COMPLEX && **text && strchr("j+-", **text)) {
        if (**text == 'j')
            value = (Number){0, value.real};
        else if (!parse_real(element, text, &value.imaginary) || **text != 'j')
            return false;
        ++*text;
    }
    store_number(element, at, value);
    return true;
}

static int format_real(const Element *element, double value, const char *format, char *text)
{
    /* %g drops trailing zeros, so the digits that the type always has cost nothing. */
    int digits = element->size_bytes == 2 ? 3 : element->size_bytes == 4 ? 6 : 15;
    for (;; digits++) {
        int length =
            snprintf(text, NUMBER_TEXT_BYTES / 2, format, digits, isnan(value) ? NAN : value);
        char again[MAX_ELEMENT_BYTES];
        const char *read = text;
        if (!parse_number(element, &read, again) || digits == 17 ||
            is_same(load_number(element, again).real, value))
            return length;
    }
}

char *format_number(const Element *element, const void *at, char text[NUMBER_TEXT_BYTES])
{
    Number value = load_number(element, at);
    if (is_integer(element)) {
        snprintf(text, NUMBER_TEXT_BYTES, "%.0Lf", value.real);
        return text;
    }
    const Element *part = element_part(element);
    char *end = text + format_real(part, (double)value.real, "%.*g", text);
    if (part != element)
        memcpy(end + format_real(part, (double)value.imaginary, "%+.*g", end), "j", sizeof "j");
    return text;
}
