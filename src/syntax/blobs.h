/* Strings of hexadecimal digits, which may be gigabytes long, and the resources that name them. */
#ifndef TJ_SYNTAX_BLOBS_H
#define TJ_SYNTAX_BLOBS_H

#include "syntax/lex.h"

/* ---- hex.c ---- */

/* From a quote that `0x` follows: the first character that could end the string or start an escape,
 * or an earlier one. A long string is scanned only once. */
const char *tj_skip_hex(Lowerer *l, const char *quote);
/* Spares that scan for one that has been decoded. */
void tj_note_hex_end(Lowerer *l, const char *quote, const char *end);
/* False unless all the 2 * size_bytes characters are digits. */
bool tj_decode_hex(const char *digits, size_t size_bytes, uint8_t *bytes);

/* ---- resources.c ---- */

/* A resource's string starts with its alignment. */
enum { RESOURCE_HEADER_BYTES = 4 };

/* The opening quote of the resource whose name is at the cursor. NULL if the file has none such,
 * and after an error. */
const char *tj_parse_resource(Parser *p);

#endif
